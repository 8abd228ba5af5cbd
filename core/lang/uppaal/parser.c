#include "core/lang/uppaal/parser.h"

enum { MAX_QUOTED_BYTES = 40 };

void parser_init(struct parser *parser, struct names *names, struct diag *diag)
{
    *parser = (struct parser){
        .reporter = {.diag = diag},
        .names = names,
        .pool = pool_new(),
        .vertices = g_hash_table_new(NULL, NULL),
        .tokens = g_array_new(FALSE, FALSE, sizeof(struct token)),
    };
}

void parser_clear(struct parser *parser)
{
    pool_free(parser->pool);
    g_hash_table_destroy(parser->vertices);
    g_array_free(parser->tokens, TRUE);
}

enum { MAX_TOKENS = 1 << 22 };

/* Stops past the limit. */
static void tokenise(struct parser *parser, struct span text)
{
    struct lexer lexer = lexer_for(text);
    lexer.in_query = parser->in_query;
    lexer.names_have_dots = parser->names_have_dots;
    g_array_set_size(parser->tokens, 0);
    uint32_t last_end = text.begin;
    struct token token = lexer_next(&lexer);
    for (; token.kind != TOKEN_END && ++parser->token_count <= MAX_TOKENS;
         token = lexer_next(&lexer)) {
        if (token.kind == TOKEN_NAME) {
            token.name =
                names_intern(parser->names, lexer.text + token.begin, token.end - token.begin);
        }
        last_end = token.end;
        g_array_append_val(parser->tokens, token);
    }
    /* What is missing at the end is missing right after the last token. */
    token.begin = token.end = last_end;
    g_array_append_val(parser->tokens, token);
    parser->token = &g_array_index(parser->tokens, struct token, 0);
    parser->source = text.source;
    parser->nesting = 0;
}

struct application {
    parser_rule *rule;
    void *target;
};

static void apply(void *context, void *subject)
{
    struct parser *parser = context;
    const struct application *application = subject;
    if (parser->token_count > MAX_TOKENS) {
        parser->reporter.has_given_up = true;
        syntax_error(parser, here(parser),
                     "the text has more than the limit of %d words and symbols", MAX_TOKENS);
    }
    application->rule(parser, application->target);
    if (!at(parser, TOKEN_END)) {
        expected(parser, "the end of the text");
    }
}

bool parse_text(struct parser *parser, struct span text, parser_rule *rule, void *target)
{
    tokenise(parser, text);
    return attempt(&parser->reporter, apply, parser, &(struct application){rule, target});
}

void syntax_error(struct parser *parser, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(&parser->reporter, where, format, arguments);
}

void expected(struct parser *parser, const char *what)
{
    struct span where = here(parser);
    const char *text = parser->source->text + where.begin;
    switch (parser->token->kind) {
    case TOKEN_END:
        syntax_error(parser, where, "expected %s, but the text ends", what);
    case TOKEN_OPEN_COMMENT:
        syntax_error(parser, where, "this comment is never closed");
    case TOKEN_STRING:
        syntax_error(parser, where, "expected %s, but found a string", what);
    case TOKEN_STRAY:
        if (!g_ascii_isgraph(*text)) {
            syntax_error(parser, where, "the character U+%04X may only stand in a comment",
                         g_utf8_get_char(text));
        }
        break;
    default:
        break;
    }
    syntax_error(parser, where, "expected %s, but found '%.*s'", what,
                 (int)MIN(where.end - where.begin, MAX_QUOTED_BYTES), text);
}

bool at_keyword(const struct parser *parser, const char *word)
{
    if (!at_word(parser, word)) {
        return false;
    }
    const struct name *name = parser->token->name;
    return parser->in_query ? !name->binding : !name->is_declared;
}

const struct token *peek(const struct parser *parser, unsigned distance)
{
    const struct token *token = parser->token;
    for (; distance > 0 && token->kind != TOKEN_END; distance--) {
        token++;
    }
    return token;
}

const struct token *take(struct parser *parser)
{
    const struct token *token = parser->token;
    parser->token = peek(parser, 1);
    return token;
}

static bool skip_if(struct parser *parser, bool is_there)
{
    if (is_there) {
        take(parser);
    }
    return is_there;
}

bool skip(struct parser *parser, int kind)
{
    return skip_if(parser, at(parser, kind));
}

bool skip_word(struct parser *parser, const char *word)
{
    return skip_if(parser, at_word(parser, word));
}

bool skip_keyword(struct parser *parser, const char *word)
{
    return skip_if(parser, at_keyword(parser, word));
}

bool skip_operator(struct parser *parser, enum operation op)
{
    return skip_if(parser, token_is_operator(parser->token, op));
}

void expect(struct parser *parser, char kind)
{
    if (!skip(parser, kind)) {
        expected(parser, pool_printf(parser->pool, "'%c'", kind));
    }
}

void expect_word(struct parser *parser, const char *word)
{
    if (!skip_word(parser, word)) {
        expected(parser, pool_printf(parser->pool, "'%s'", word));
    }
}

struct name *checked_name(struct parser *parser, struct name *name, struct span where)
{
    /* Each element, member and label repeats the names of all that it is in. */
    enum { MAX_NAME_BYTES = 1000 };
    if (name->length > MAX_NAME_BYTES) {
        syntax_error(parser, where, "this name is longer than the limit of %d bytes",
                     MAX_NAME_BYTES);
    }
    return name;
}

struct name *expect_name(struct parser *parser, const char *what)
{
    if (!at(parser, TOKEN_NAME)) {
        expected(parser, what);
    }
    struct span where = here(parser);
    return checked_name(parser, take(parser)->name, where);
}

struct span here(const struct parser *parser)
{
    return (struct span){parser->source, parser->token->begin, parser->token->end};
}

struct span since(const struct parser *parser, struct span start)
{
    if (parser->token->begin > start.begin) {
        start.end = parser->token[-1].end;
    }
    return start;
}

void note_old_syntax(struct parser *parser, struct span where)
{
    if (!parser->document.old_syntax.source) {
        parser->document.old_syntax = where;
    }
}

void note_new_syntax(struct parser *parser, struct span where)
{
    if (!parser->document.new_syntax.source) {
        parser->document.new_syntax = where;
    }
}

static void check_nesting(struct parser *parser, unsigned depth)
{
    if (depth > MAX_NESTING) {
        syntax_error(parser, here(parser), "this is nested more than %d levels deep", MAX_NESTING);
    }
}

void enter_nesting(struct parser *parser)
{
    check_nesting(parser, ++parser->nesting);
}

void leave_nesting(struct parser *parser)
{
    parser->nesting--;
}

struct node *new_node(struct parser *parser, enum node_kind kind, struct span start,
                      struct node *first, struct node *second)
{
    struct node *node = POOL_NEW(parser->pool, struct node, 1);
    node->kind = kind;
    node->where = since(parser, start);
    add_child(parser, node, first);
    add_child(parser, node, second);
    return node;
}

void add_child(struct parser *parser, struct node *parent, struct node *child)
{
    if (!child) {
        return;
    }
    *(parent->last ? &parent->last->next : &parent->first) = child;
    parent->last = child;
    parent->where = since(parser, parent->where);
    parent->depth = (uint16_t)MAX(parent->depth, child->depth + 1);
    check_nesting(parser, parent->depth);
}

struct node *new_integer(struct parser *parser, int32_t value, struct span start)
{
    struct node *node = new_node(parser, NODE_INTEGER, start, NULL, NULL);
    node->integer = value;
    return node;
}

struct declaration *add_declaration(struct parser *parser, struct declaration_list *list,
                                    enum declaration_kind kind)
{
    struct declaration *declaration = POOL_NEW(parser->pool, struct declaration, 1);
    declaration->kind = kind;
    *(list->last ? &list->last->next : &list->first) = declaration;
    list->last = declaration;
    return declaration;
}
