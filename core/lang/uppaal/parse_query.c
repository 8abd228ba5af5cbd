#include "core/lang/uppaal/parser.h"

static const char statistical[] = "statistical model checking is not supported";
static const char game[] = "games and strategies are not supported";

/* These kinds have grammars of their own, so they are told by their tokens. */

static const char *unsupported_at(const struct parser *parser, const struct token *token)
{
    bool starts_clause = token == parser->token || token[-1].kind == '}' ||
                         token[-1].kind == TOKEN_ASSIGN || token_is_operator(token - 1, OP_GREATER);
    if (starts_clause && token_is_word(token, "control") && token[1].kind == ':') {
        return game;
    }
    /* The bounds of a run: E[<=9], E[#<=9], E[x<=9](max: n). */
    bool opens_bound =
        token->kind == '[' && (token[1].kind == '#' || token_is_operator(token + 1, OP_LESS_EQUAL));
    bool closes_bound = token->kind == ']' && token[1].kind == '(' && token[2].kind == TOKEN_NAME &&
                        token[3].kind == ':';
    return opens_bound || closes_bound ? statistical : NULL;
}

static const char *unsupported_kind(const struct parser *parser)
{
    static const struct {
        const char *word, *reason;
    } openings[] = {
        {"Pr", statistical},    {"Pmax", statistical},  {"simulate", statistical},
        {"control_t", game},    {"strategy", game},     {"minE", game},
        {"maxE", game},         {"minPr", game},        {"maxPr", game},
        {"loadStrategy", game}, {"saveStrategy", game},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(openings); i++) {
        if (at_keyword(parser, openings[i].word)) {
            return openings[i].reason;
        }
    }
    if (at_word(parser, "sat") && peek(parser, 1)->kind == ':') {
        return "sequence charts are not supported";
    }
    const char *reason = NULL;
    for (const struct token *token = parser->token; !reason && token->kind != TOKEN_END; token++) {
        reason = unsupported_at(parser, token);
    }
    return reason;
}

static bool parse_extremum(struct parser *parser, struct query_syntax *query)
{
    static const struct {
        const char *word;
        enum query_kind kind;
    } kinds[] = {{"sup", QUERY_SUP}, {"inf", QUERY_INF}, {"bounds", QUERY_BOUNDS}};
    int next = peek(parser, 1)->kind;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if ((next == ':' || next == '{') && skip_word(parser, kinds[i].word)) {
            query->kind = kinds[i].kind;
            if (skip(parser, '{')) {
                query->formula = parse_expression(parser);
                expect(parser, '}');
            }
            expect(parser, ':');
            query->terms = new_node(parser, NODE_LIST, here(parser), NULL, NULL);
            do {
                add_child(parser, query->terms, parse_expression(parser));
            } while (skip(parser, ','));
            return true;
        }
    }
    return false;
}

static void parse_formula(struct parser *parser, struct query_syntax *query)
{
    query->formula = parse_expression(parser);
    if (skip(parser, TOKEN_LEADS_TO)) {
        query->kind = QUERY_LEADS_TO;
        query->response = parse_expression(parser);
        query->deadline = skip_word(parser, "within") ? parse_expression(parser) : NULL;
    } else if (!parser->has_temporal && at(parser, TOKEN_END)) {
        syntax_error(parser, query->formula->where,
                     "a query needs E<>, A[], E[], A<>, --> or another temporal operator");
    }
}

void parse_query(struct parser *parser, void *target)
{
    struct query_syntax *query = target;
    query->unsupported = unsupported_kind(parser);
    if (!query->unsupported) {
        struct span start = here(parser);
        if (!parse_extremum(parser, query)) {
            parse_formula(parser, query);
        }
        if (query->kind != QUERY_FORMULA && parser->has_temporal) {
            syntax_error(parser, since(parser, start),
                         "temporal operators cannot be nested in this kind of query");
        }
        query->unsupported = at_word(parser, "under") ? game : NULL;
    }
    if (query->unsupported) {
        query->kind = QUERY_UNSUPPORTED;
        parser->token = peek(parser, parser->tokens->len);
    }
}
