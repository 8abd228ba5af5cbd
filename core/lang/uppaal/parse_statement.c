#include "core/lang/uppaal/parser.h"

static struct node *parse_statement(struct parser *parser);

static struct node *parse_condition(struct parser *parser)
{
    expect(parser, '(');
    struct node *condition = parse_expressions(parser, NODE_COMMA);
    expect(parser, ')');
    return condition;
}

/* Expressions, or NULL if there are none, and then `end`. */
static struct node *parse_optional(struct parser *parser, char end)
{
    struct node *node = at(parser, end) ? NULL : parse_expressions(parser, NODE_COMMA);
    expect(parser, end);
    return node;
}

static struct node *parse_conditional(struct parser *parser, enum node_kind kind, struct span start)
{
    struct node *node = new_node(parser, kind, start, parse_condition(parser), NULL);
    add_child(parser, node, parse_statement(parser));
    if (kind == NODE_IF && skip_word(parser, "else")) {
        add_child(parser, node, parse_statement(parser));
    }
    return node;
}

static struct node *parse_do_while(struct parser *parser, struct span start)
{
    struct node *body = parse_statement(parser);
    expect_word(parser, "while");
    struct node *condition = parse_condition(parser);
    expect(parser, ';');
    return new_node(parser, NODE_DO_WHILE, start, condition, body);
}

static struct node *parse_for(struct parser *parser, struct span start)
{
    expect(parser, '(');
    if (peek(parser, 1)->kind == ':') {
        struct node *loop = new_node(parser, NODE_FOR_EACH, start, NULL, NULL);
        loop->declarations = parse_binder(parser, &(struct declaration_list){0});
        expect(parser, ')');
        add_child(parser, loop, parse_statement(parser));
        return loop;
    }
    if (at_declaration(parser)) {
        syntax_error(parser, here(parser),
                     "declare the loop's variable before the loop, or write 'for (i : int[0, 9])'");
    }
    struct node *first = parse_optional(parser, ';');
    struct node *condition = parse_optional(parser, ';');
    struct node *step = parse_optional(parser, ')');
    struct node *body = new_node(parser, NODE_BLOCK, start, parse_statement(parser), step);
    condition = condition ? condition : new_integer(parser, 1, start);
    return new_node(parser, NODE_BLOCK, start, first,
                    new_node(parser, NODE_WHILE, start, condition, body));
}

static struct node *parse_local_declarations(struct parser *parser)
{
    struct node *node = new_node(parser, NODE_DECLARATIONS, here(parser), NULL, NULL);
    struct declaration_list list = {0};
    parse_declaration(parser, &list);
    node->declarations = list.first;
    if (list.first->kind == DECLARE_FUNCTION) {
        syntax_error(parser, list.first->where,
                     "a function cannot be declared in a function; is a '}' missing?");
    }
    return node;
}

static struct node *parse_simple_statement(struct parser *parser, struct span start)
{
    if (skip_word(parser, "return")) {
        return new_node(parser, NODE_RETURN, start, parse_optional(parser, ';'), NULL);
    }
    if (skip_keyword(parser, "assert")) {
        struct node *node = new_node(parser, NODE_ASSERT, start, parse_expression(parser), NULL);
        expect(parser, ';');
        return node;
    }
    if (at_keyword(parser, "break") || at_keyword(parser, "continue") ||
        at_keyword(parser, "switch")) {
        syntax_error(parser, start, "UPPAAL's language has no '%s' statement",
                     parser->token->name->text);
    }
    if (at_word(parser, "else")) {
        expected(parser, "a statement");
    }
    if (at_declaration(parser)) {
        return parse_local_declarations(parser);
    }
    struct node *node = parse_optional(parser, ';');
    return node ? node : new_node(parser, NODE_BLOCK, start, NULL, NULL);
}

static struct node *parse_any_statement(struct parser *parser, struct span start)
{
    if (at(parser, '{')) {
        return parse_block(parser);
    }
    if (skip_word(parser, "if")) {
        return parse_conditional(parser, NODE_IF, start);
    }
    if (skip_word(parser, "while")) {
        return parse_conditional(parser, NODE_WHILE, start);
    }
    if (skip_word(parser, "do")) {
        return parse_do_while(parser, start);
    }
    return skip_word(parser, "for") ? parse_for(parser, start)
                                    : parse_simple_statement(parser, start);
}

static struct node *parse_statement(struct parser *parser)
{
    enter_nesting(parser);
    struct node *node = parse_any_statement(parser, here(parser));
    leave_nesting(parser);
    return node;
}

struct node *parse_block(struct parser *parser)
{
    struct node *block = new_node(parser, NODE_BLOCK, here(parser), NULL, NULL);
    expect(parser, '{');
    while (!at(parser, '}') && !at(parser, TOKEN_END)) {
        add_child(parser, block, parse_statement(parser));
    }
    expect(parser, '}');
    block->where = since(parser, block->where);
    return block;
}
