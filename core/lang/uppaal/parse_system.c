#include "core/lang/uppaal/parser.h"

static struct declaration *add_item(struct parser *parser, enum declaration_kind kind,
                                    struct span where)
{
    struct declaration *item = add_declaration(parser, &parser->document.declarations, kind);
    item->where = where;
    return item;
}

static struct node *parse_ranked_channel(struct parser *parser)
{
    return skip_keyword(parser, "default") ? NULL : parse_postfix(parser);
}

static struct node *parse_ranked_process(struct parser *parser)
{
    struct node *process = parse_name(parser, "a process");
    if (at(parser, '(')) {
        syntax_error(parser, here(parser),
                     "the system line takes only names; first write 'Name = %s(...);'",
                     process->name->text);
    }
    return process;
}

static struct rank *parse_ranks(struct parser *parser, struct node *(*parse_item)(struct parser *))
{
    struct rank *first = NULL;
    int32_t level = 0;
    for (struct rank **end = &first;; end = &(*end)->next) {
        *end = POOL_NEW(parser->pool, struct rank, 1);
        (*end)->item = parse_item(parser);
        (*end)->level = level;
        if (skip_operator(parser, OP_LESS)) {
            level++;
        } else if (!skip(parser, ',')) {
            expect(parser, ';');
            return first;
        }
    }
}

static void parse_instance(struct parser *parser)
{
    struct declaration *instance =
        parse_declared_name(parser, &parser->document.declarations, DECLARE_INSTANCE);
    if (at(parser, '(')) {
        instance->parameters = parse_bracketed_parameters(parser);
    }
    parser->document.binds_with_colon |= parser->source->text[parser->token->begin] == ':';
    if (!skip(parser, TOKEN_ASSIGN)) {
        expected(parser, "'='");
    }
    instance->value = parse_postfix(parser);
    if (instance->value->kind != NODE_CALL || instance->value->first->kind != NODE_NAME) {
        syntax_error(parser, instance->value->where,
                     "expected a template with its arguments, such as P(1); a variable gets its "
                     "first value where it is declared");
    }
    expect(parser, ';');
}

/* Progress measures and Gantt charts do not affect verdicts. Each entry becomes a condition
 * that holds all its expressions, so that they are checked. */

/* `left` alone, or `left SEPARATOR right`. */
static struct node *parse_pair(struct parser *parser, int separator)
{
    struct node *left = parse_expression(parser);
    struct node *right = skip(parser, separator) ? parse_expression(parser) : NULL;
    return new_node(parser, NODE_AND, left->where, left, right);
}

/* i : T, j : U) and then what `parse_body` reads. */
static struct node *parse_bound(struct parser *parser, struct node *(*parse_body)(struct parser *))
{
    enter_nesting(parser);
    struct node *node = new_node(parser, NODE_FORALL, here(parser), NULL, NULL);
    node->declarations = parse_binder(parser, &(struct declaration_list){0});
    if (skip(parser, ',')) {
        add_child(parser, node, parse_bound(parser, parse_body));
    } else {
        expect(parser, ')');
        add_child(parser, node, parse_body(parser));
    }
    leave_nesting(parser);
    return node;
}

static struct node *parse_gantt_colour(struct parser *parser)
{
    if (skip_word(parser, "for")) {
        expect(parser, '(');
        return parse_bound(parser, parse_gantt_colour);
    }
    return parse_pair(parser, TOKEN_ARROW);
}

static struct node *parse_gantt_colours(struct parser *parser)
{
    struct node *colours = new_node(parser, NODE_AND, here(parser), NULL, NULL);
    expect(parser, ':');
    do {
        add_child(parser, colours, parse_gantt_colour(parser));
    } while (skip(parser, ','));
    return colours;
}

static struct node *parse_gantt_row(struct parser *parser)
{
    expect_name(parser, "the name of a row");
    return skip(parser, '(') ? parse_bound(parser, parse_gantt_colours)
                             : parse_gantt_colours(parser);
}

static void parse_display(struct parser *parser, bool is_gantt)
{
    while (!skip(parser, '}')) {
        struct node *entry = is_gantt ? parse_gantt_row(parser) : parse_pair(parser, ':');
        add_item(parser, is_gantt ? DECLARE_DISPLAY : DECLARE_PROGRESS, entry->where)->value =
            entry;
        expect(parser, ';');
    }
}

void add_embedded_query(struct parser *parser, struct span text)
{
    if (!text_is_blank(text)) {
        struct document *document = &parser->document;
        *POOL_APPEND(parser->names->pool, document->queries, document->query_count) = text;
    }
}

/* The query is only marked off here, since a fault in it must not affect the model. */
static void parse_query_block(struct parser *parser)
{
    struct span text = here(parser);
    for (size_t depth = 0; !at(parser, TOKEN_END) && (depth > 0 || !at(parser, '}'));) {
        depth += at(parser, '{');
        depth -= at(parser, '}');
        take(parser);
    }
    text.end = parser->token->begin;
    expect(parser, '}');
    add_embedded_query(parser, text);
}

static void parse_section(struct parser *parser)
{
    struct span where = here(parser);
    const struct token *word = take(parser);
    expect(parser, '{');
    if (token_is_word(word, "gantt") || token_is_word(word, "progress")) {
        parse_display(parser, token_is_word(word, "gantt"));
    } else if (token_is_word(word, "query")) {
        parse_query_block(parser);
    } else if (token_is_word(word, "before_update") || token_is_word(word, "after_update")) {
        enum declaration_kind kind =
            token_is_word(word, "before_update") ? DECLARE_BEFORE_UPDATE : DECLARE_AFTER_UPDATE;
        add_item(parser, kind, where)->value = parse_expressions(parser, NODE_COMMA);
        expect(parser, '}');
    } else {
        syntax_error(parser, where, "expected a declaration, but found '%s'", word->name->text);
    }
}

static void parse_top_level_item(struct parser *parser)
{
    struct document *document = &parser->document;
    struct span where = here(parser);
    int next = peek(parser, 1)->kind;
    if (!at(parser, TOKEN_NAME)) {
        expected(parser, "a declaration");
    } else if (skip_word(parser, "process")) {
        parse_process(parser);
    } else if (skip_word(parser, "system")) {
        if (document->system) {
            syntax_error(parser, where, "the model already has a system line");
        }
        document->system = parse_ranks(parser, parse_ranked_process);
    } else if (at_word(parser, "chan") && token_is_word(peek(parser, 1), "priority") &&
               peek(parser, 2)->kind == TOKEN_NAME) {
        parser->token = peek(parser, 2);
        struct declaration *priority = add_item(parser, DECLARE_PRIORITY, since(parser, where));
        priority->ranks = parse_ranks(parser, parse_ranked_channel);
    } else if (next == TOKEN_STRING && skip_word(parser, "import")) {
        take(parser);
        parse_import(parser, &document->declarations);
    } else if (next == TOKEN_NAME && skip_keyword(parser, "dynamic")) {
        take(parser);
        parse_bracketed_parameters(parser);
        document->has_dynamic_templates = true;
    } else if (next == TOKEN_ASSIGN || next == '(') {
        parse_instance(parser);
    } else if (next == '{' && !at_word(parser, "struct")) {
        parse_section(parser);
    } else {
        parse_declaration(parser, &document->declarations);
    }
}

void parse_top_level(struct parser *parser, void *target)
{
    (void)target;
    while (!at(parser, TOKEN_END)) {
        if (!skip(parser, ';')) {
            parse_top_level_item(parser);
        }
    }
}
