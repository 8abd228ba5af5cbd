#include "core/lang/uppaal/lower.h"
#include "core/lang/uppaal/parser.h"
#include "core/lang/uppaal/uppaal.h"

/* A query file is split before its model's language is known, and no UPPAAL query holds "(*". */
static struct lexer query_file_lexer(struct span text)
{
    struct lexer lexer = lexer_for(text);
    lexer.has_st_comments = true;
    return lexer;
}

struct span *uppaal_split_queries(struct pool *pool, const struct source *file, size_t *count)
{
    struct lexer lexer = query_file_lexer((struct span){file, 0, (uint32_t)strlen(file->text)});
    struct span *texts = NULL;
    *count = 0;
    for (struct token token;
         *count <= UPPAAL_MAX_QUERIES && (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (!texts || token.starts_line) {
            *POOL_APPEND(pool, texts, *count) = (struct span){file, token.begin, 0};
        }
        texts[*count - 1].end = token.end;
    }
    return texts;
}

const char *uppaal_query_line(struct pool *pool, struct span *text)
{
    struct lexer lexer = query_file_lexer(*text);
    g_autoptr(GString) line = g_string_new(NULL);
    for (struct token token; (token = lexer_next(&lexer)).kind != TOKEN_END;) {
        if (line->len == 0) {
            text->begin = token.begin;
        } else if (token.begin > text->end) {
            g_string_append_c(line, ' ');
        }
        text->end = token.end;
        size_t length = token.kind == TOKEN_OPEN_COMMENT ? strlen("/*") : token.end - token.begin;
        g_string_append_len(line, lexer.text + token.begin, (gssize)length);
    }
    return pool_strndup(pool, line->str, line->len);
}

static const struct expr *lower_formula(struct lowering *lowering, struct node *node)
{
    if (!node) {
        return expr_constant(lowering->network, 1);
    }
    const struct expr *formula = as_formula(lowering, lower_pure(lowering, node, "a query"));
    if (formula->traits & TRAIT_CLOCK_RATE) {
        reject(lowering, node->where, "a clock rate may only stand in an invariant");
    }
    return formula;
}

static const struct expr *lower_term(struct lowering *lowering, struct node *node,
                                     struct query *query)
{
    struct value value = lower_pure(lowering, node, "a query");
    switch (value.type->kind) {
    case TYPE_CLOCK:
        return EXPR_NEW(lowering->network, (.kind = EXPR_CLOCK_READ, .where = node->where),
                        load(lowering, value));
    case TYPE_CLOCK_TERM:
    case TYPE_DOUBLE:
        query->kind = QUERY_UNSUPPORTED;
        query->reason = "only integers and single clocks can be bounded";
        return nothing(lowering);
    default:
        return as_integer(lowering, value);
    }
}

struct translation {
    struct query_syntax syntax;
    struct query query;
};

static void lower_query(struct lowering *lowering, void *subject)
{
    const struct query_syntax *syntax = &((struct translation *)subject)->syntax;
    struct query *query = &((struct translation *)subject)->query;
    query->kind = syntax->kind;
    query->reason = syntax->unsupported;
    if (syntax->unsupported) {
        return;
    }
    lowering->context.sees_processes = true;
    query->formula = lower_formula(lowering, syntax->formula);
    query->response = syntax->response ? lower_formula(lowering, syntax->response) : NULL;
    if (syntax->deadline) {
        int32_t deadline = lower_constant(lowering, syntax->deadline, "a deadline");
        if (deadline < 0) {
            reject(lowering, syntax->deadline->where, "a deadline cannot be negative");
        }
        query->deadline = expr_constant(lowering->network, deadline);
    }
    size_t text_count = 0;
    for (struct node *term = syntax->terms ? syntax->terms->first : NULL; term; term = term->next) {
        const struct expr *lowered = lower_term(lowering, term, query);
        *POOL_APPEND(lowering->pool, query->terms, query->term_count) = lowered;
        *POOL_APPEND(lowering->pool, query->term_texts, text_count) =
            uppaal_query_line(lowering->pool, &term->where);
    }
}

struct query uppaal_parse_query(struct model *model, struct span text)
{
    struct pool *pool = model->network->pool;
    struct translation translation = {.query = {.where = text}};
    struct query *query = &translation.query;
    query->text = uppaal_query_line(pool, &query->where);
    struct diag diag = {0};
    struct parser parser;
    parser_init(&parser, &model->scope->names, &diag);
    parser.in_query = true;
    parser.names_have_dots = model->scope->is_foreign;
    if (parse_text(&parser, text, parse_query, &translation.syntax)) {
        struct lowering lowering;
        lowering_init(&lowering, model->scope, model->network, &diag);
        lower_guarded(&lowering, lower_query, &translation);
        lowering_clear(&lowering);
    }
    parser_clear(&parser);
    query_take_diagnostics(query, &diag, pool);
    return *query;
}
