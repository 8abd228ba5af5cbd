#include "core/lang/uppaal/parser.h"

enum precedence {
    NOT_AN_OPERATOR,
    ASSIGNMENT,
    CONDITIONAL,
    DISJUNCTION,
    CONJUNCTION,
    BIT_OR,
    BIT_XOR,
    BIT_AND,
    EQUALITY,
    RELATION,
    EXTREMUM,
    SHIFT,
    SUM,
    PRODUCT,
    POWER,
};

static const enum precedence operation_precedence[] = {
    [OP_ADD] = SUM,           [OP_SUBTRACT] = SUM,       [OP_MULTIPLY] = PRODUCT,
    [OP_DIVIDE] = PRODUCT,    [OP_REMAINDER] = PRODUCT,  [OP_POWER] = POWER,
    [OP_MINIMUM] = EXTREMUM,  [OP_MAXIMUM] = EXTREMUM,   [OP_SHIFT_LEFT] = SHIFT,
    [OP_SHIFT_RIGHT] = SHIFT, [OP_BIT_AND] = BIT_AND,    [OP_BIT_OR] = BIT_OR,
    [OP_BIT_XOR] = BIT_XOR,   [OP_LESS] = RELATION,      [OP_LESS_EQUAL] = RELATION,
    [OP_EQUAL] = EQUALITY,    [OP_NOT_EQUAL] = EQUALITY, [OP_GREATER_EQUAL] = RELATION,
    [OP_GREATER] = RELATION,
};

static struct node *parse_unary(struct parser *parser);

static enum precedence next_precedence(const struct parser *parser)
{
    switch (parser->token->kind) {
    case TOKEN_OPERATOR:
        return operation_precedence[parser->token->op];
    case TOKEN_AND:
        return CONJUNCTION;
    case TOKEN_OR:
        return DISJUNCTION;
    case TOKEN_ASSIGN:
    case TOKEN_COMPOUND:
        return ASSIGNMENT;
    case '?':
        /* At the end of a label it marks a receiver. */
        return peek(parser, 1)->kind == TOKEN_END || peek(parser, 1)->kind == ';' ? NOT_AN_OPERATOR
                                                                                  : CONDITIONAL;
    default:
        if (at_word(parser, "or") || at_word(parser, "imply") || at_word(parser, "xor")) {
            return DISJUNCTION;
        }
        return at_word(parser, "and") ? CONJUNCTION : NOT_AN_OPERATOR;
    }
}

/* Atoms. */

struct node *parse_name(struct parser *parser, const char *what)
{
    struct node *node = new_node(parser, NODE_NAME, here(parser), NULL, NULL);
    node->name = expect_name(parser, what);
    return node;
}

static const char *take_text(struct parser *parser)
{
    const struct token *token = take(parser);
    return pool_strndup(parser->pool, parser->source->text + token->begin,
                        token->end - token->begin);
}

static struct node *parse_integer(struct parser *parser, struct span start, bool is_negative)
{
    guint64 magnitude = g_ascii_strtoull(take_text(parser), NULL, 10);
    if (magnitude > (guint64)INT32_MAX + is_negative) {
        syntax_error(parser, since(parser, start), "this number does not fit in 32 bits");
    }
    return new_integer(parser, (int32_t)(is_negative ? -(int64_t)magnitude : (int64_t)magnitude),
                       start);
}

static struct node *parse_bracketed(struct parser *parser)
{
    struct span start = here(parser);
    expect(parser, '(');
    struct node *node = parse_expression(parser);
    expect(parser, ')');
    node->where = since(parser, start);
    node->is_bracketed = true;
    node->has_word_and = node->has_word_or = false;
    return node;
}

static struct node *parse_atom(struct parser *parser)
{
    struct span start = here(parser);
    switch (parser->token->kind) {
    case TOKEN_INTEGER:
        return parse_integer(parser, start, false);
    case TOKEN_REAL: {
        struct node *node = new_node(parser, NODE_REAL, start, NULL, NULL);
        node->real = g_ascii_strtod(take_text(parser), NULL);
        return node;
    }
    case TOKEN_STRING:
        take(parser);
        return new_node(parser, NODE_STRING, start, NULL, NULL);
    case '(':
        return parse_bracketed(parser);
    default:
        return parse_name(parser, "an expression");
    }
}

/* Postfix operators. */

/* E(p U q) looks like a call, and E[p U q] like an index, up to the U. */
static bool parse_until(struct parser *parser, struct node *node)
{
    const struct node *head = node->first;
    if (!parser->in_query || !at_word(parser, "U") || head->kind != NODE_NAME) {
        return false;
    }
    bool is_existential = strcmp(head->name->text, "E") == 0;
    if (!is_existential && strcmp(head->name->text, "A") != 0) {
        return false;
    }
    take(parser);
    node->kind = NODE_TEMPORAL;
    node->temporal = is_existential ? TEMPORAL_EU : TEMPORAL_AU;
    node->first = head->next;
    add_child(parser, node, parse_expression(parser));
    parser->has_temporal = true;
    return true;
}

static struct node *parse_call(struct parser *parser, struct node *callee)
{
    struct node *node = new_node(parser, NODE_CALL, callee->where, callee, NULL);
    if (!at(parser, ')')) {
        add_child(parser, node, parse_expression(parser));
        if (!parse_until(parser, node)) {
            while (skip(parser, ',')) {
                add_child(parser, node, parse_expression(parser));
            }
        }
    }
    expect(parser, ')');
    return node;
}

static struct node *parse_index(struct parser *parser, struct node *array)
{
    struct node *node = new_node(parser, NODE_INDEX, array->where, array, parse_expression(parser));
    parse_until(parser, node);
    expect(parser, ']');
    return node;
}

static struct node *new_step(struct parser *parser, struct span start, struct node *target,
                             enum operation op)
{
    struct node *node = new_node(parser, NODE_UPDATE, start, target, new_integer(parser, 1, start));
    node->op = op;
    return node;
}

struct node *parse_postfix(struct parser *parser)
{
    struct node *node = parse_atom(parser);
    for (struct span start = node->where;; node->where = since(parser, start)) {
        if (skip(parser, '(')) {
            node = parse_call(parser, node);
        } else if (skip(parser, '[')) {
            node = parse_index(parser, node);
        } else if (skip(parser, '.')) {
            node = new_node(parser, NODE_MEMBER, start, node, NULL);
            node->name = expect_name(parser, "a name");
        } else if (skip(parser, '\'')) {
            node = new_node(parser, NODE_RATE, start, node, NULL);
        } else if (at(parser, TOKEN_STEP)) {
            node = new_step(parser, start, node, take(parser)->op);
            node->gives_old = true;
        } else {
            return node;
        }
    }
}

/* Prefix operators. */

static struct node *parse_quantifier(struct parser *parser)
{
    static const struct {
        const char *word;
        enum node_kind kind;
    } quantifiers[] = {{"forall", NODE_FORALL},
                       {"exists", NODE_EXISTS},
                       {"sum", NODE_SUM},
                       {"foreach", NODE_DYNAMIC}};
    if (peek(parser, 1)->kind != '(' || peek(parser, 3)->kind != ':') {
        return NULL;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(quantifiers); i++) {
        if (at_word(parser, quantifiers[i].word)) {
            struct node *node = new_node(parser, quantifiers[i].kind, here(parser), NULL, NULL);
            take(parser);
            expect(parser, '(');
            node->declarations = parse_binder(parser, &(struct declaration_list){0});
            expect(parser, ')');
            add_child(parser, node, parse_expression(parser));
            return node;
        }
    }
    return NULL;
}

static bool at_path_symbol(const struct parser *parser, const char *letter, bool is_box)
{
    if (!at_word(parser, letter)) {
        return false;
    }
    return is_box ? peek(parser, 1)->kind == '[' && peek(parser, 2)->kind == ']'
                  : token_is_operator(peek(parser, 1), OP_LESS) &&
                        token_is_operator(peek(parser, 2), OP_GREATER);
}

/* UPPAAL's E<> reaches as far right as it can, but the textbooks' EF binds tightly. */
static void refuse_open_scope(struct parser *parser, const struct node *node, const char *word)
{
    const struct node *operand = node->first;
    if (!operand->is_bracketed &&
        (operand->kind == NODE_AND || operand->kind == NODE_OR || operand->kind == NODE_XOR)) {
        syntax_error(parser, node->where,
                     "it is unclear how far %s reaches; write %s (p and q) or (%s p) and q", word,
                     word, word);
    }
}

static struct node *parse_temporal(struct parser *parser)
{
    static const struct {
        const char *word, *letter;
        bool is_box;
    } operators[] = {
        [TEMPORAL_EF] = {"EF", "E", false}, [TEMPORAL_AG] = {"AG", "A", true},
        [TEMPORAL_EG] = {"EG", "E", true},  [TEMPORAL_AF] = {"AF", "A", false},
        [TEMPORAL_EX] = {.word = "EX"},     [TEMPORAL_AX] = {.word = "AX"},
    };
    struct span start = here(parser);
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        bool is_word = at_keyword(parser, operators[i].word);
        if (is_word || (operators[i].letter &&
                        at_path_symbol(parser, operators[i].letter, operators[i].is_box))) {
            parser->token = peek(parser, is_word ? 1 : 3);
            parser->has_temporal = true;
            struct node *node =
                new_node(parser, NODE_TEMPORAL, start, parse_expression(parser), NULL);
            node->temporal = (enum temporal)i;
            if (is_word) {
                refuse_open_scope(parser, node, operators[i].word);
            }
            return node;
        }
    }
    return NULL;
}

static struct node *parse_word_prefix(struct parser *parser)
{
    struct span start = here(parser);
    if (skip_keyword(parser, "not")) {
        struct node *node = new_node(parser, NODE_NOT, start, parse_unary(parser), NULL);
        if (!at(parser, TOKEN_NAME) && next_precedence(parser) != NOT_AN_OPERATOR) {
            report_warning(&parser->reporter, node->where,
                           "'not' applies only to the underlined operand, but UPPAAL 4.0 applied "
                           "it to what follows too; add brackets");
        }
        return node;
    }
    if (peek(parser, 1)->kind == TOKEN_NAME && skip_keyword(parser, "spawn")) {
        return new_node(parser, NODE_DYNAMIC, start, parse_postfix(parser), NULL);
    }
    struct node *node = parser->in_query ? parse_temporal(parser) : NULL;
    node = node ? node : parse_quantifier(parser);
    return node ? node : parse_postfix(parser);
}

static struct node *parse_prefix(struct parser *parser)
{
    struct span start = here(parser);
    if (at(parser, TOKEN_NAME)) {
        return parse_word_prefix(parser);
    }
    if (skip(parser, '!')) {
        return new_node(parser, NODE_NOT, start, parse_unary(parser), NULL);
    }
    enum operation op = parser->token->op;
    if (skip(parser, TOKEN_STEP)) {
        return new_step(parser, start, parse_unary(parser), op);
    }
    if (skip_operator(parser, OP_SUBTRACT) || skip_operator(parser, OP_ADD)) {
        if (at(parser, TOKEN_INTEGER)) {
            return parse_integer(parser, start, op == OP_SUBTRACT);
        }
        struct node *zero = new_integer(parser, 0, start);
        struct node *node = new_node(parser, NODE_BINARY, start, zero, parse_unary(parser));
        node->op = op;
        return node;
    }
    return parse_postfix(parser);
}

static struct node *parse_unary(struct parser *parser)
{
    enter_nesting(parser);
    struct node *node = parse_prefix(parser);
    leave_nesting(parser);
    return node;
}

/* Infix operators. */

static struct node *parse_above(struct parser *parser, enum precedence floor);

static struct span token_span(const struct parser *parser, const struct token *token)
{
    return (struct span){parser->source, token->begin, token->end};
}

static void warn_of_old_grouping(struct parser *parser, const struct token *symbol)
{
    report_warning(&parser->reporter, token_span(parser, symbol),
                   "UPPAAL 4.0 bound this operator more tightly than the 'and', 'or' or 'imply' "
                   "beside it, and later versions do not; add brackets");
}

static bool has_word_operator(const struct node *node)
{
    return node->has_word_and || node->has_word_or;
}

/* A chain of one operator becomes one node, so that its length does not count as nesting. */
static struct node *join(struct parser *parser, enum node_kind kind, struct node *left,
                         struct node *right)
{
    if (left->kind != kind || left->is_bracketed) {
        return new_node(parser, kind, left->where, left, right);
    }
    add_child(parser, left, right);
    return left;
}

static struct node *new_junction(struct parser *parser, const struct token *symbol,
                                 struct node *left, struct node *right)
{
    if (token_is_word(symbol, "xor")) {
        return new_node(parser, NODE_XOR, left->where, left, right);
    }
    if (symbol->kind == TOKEN_AND || token_is_word(symbol, "and")) {
        bool has_word_and = left->has_word_and || symbol->kind == TOKEN_NAME;
        struct node *node = join(parser, NODE_AND, left, right);
        node->has_word_and = has_word_and;
        return node;
    }
    bool is_word = symbol->kind == TOKEN_NAME;
    if (!is_word && (left->has_word_and || right->has_word_and)) {
        warn_of_old_grouping(parser, symbol);
    }
    if (token_is_word(symbol, "imply")) {
        struct span premise = left->where;
        left = new_node(parser, NODE_NOT, premise, left, NULL);
        left->where = premise;
    }
    bool has_word_or = left->has_word_or || is_word;
    struct node *node = join(parser, NODE_OR, left, right);
    node->has_word_or = has_word_or;
    node->has_word_and = is_word && right->has_word_and;
    return node;
}

static struct node *parse_right_grouping(struct parser *parser, const struct token *symbol,
                                         struct node *left)
{
    enter_nesting(parser);
    struct node *node = new_node(parser, NODE_ASSIGN, left->where, left, parse_expression(parser));
    if (symbol->kind == '?') {
        node->kind = NODE_CONDITIONAL;
        expect(parser, ':');
        add_child(parser, node, parse_expression(parser));
    } else if (symbol->kind == TOKEN_COMPOUND) {
        node->kind = NODE_UPDATE;
        node->op = symbol->op;
    }
    if (has_word_operator(left) || has_word_operator(node->last)) {
        warn_of_old_grouping(parser, symbol);
    }
    leave_nesting(parser);
    return node;
}

static void check_old_comparison(struct parser *parser, const struct token *symbol)
{
    if (symbol->op == OP_EQUAL || parser->source->text[symbol->begin] != '=') {
        return;
    }
    if (parser->in_query) {
        syntax_error(parser, token_span(parser, symbol),
                     "this is not an operator; write '<=', '>=' or 'imply'");
    }
    note_old_syntax(parser, token_span(parser, symbol));
}

static struct node *parse_above(struct parser *parser, enum precedence floor)
{
    struct node *node = parse_unary(parser);
    for (enum precedence level; (level = next_precedence(parser)) > floor;) {
        const struct token *symbol = take(parser);
        if (level <= CONDITIONAL) {
            node = parse_right_grouping(parser, symbol, node);
        } else if (level <= CONJUNCTION) {
            node = new_junction(parser, symbol, node, parse_above(parser, level));
        } else {
            check_old_comparison(parser, symbol);
            node = new_node(parser, NODE_BINARY, node->where, node, parse_above(parser, level));
            node->op = symbol->op;
        }
    }
    return node;
}

struct node *parse_expression(struct parser *parser)
{
    return parse_above(parser, NOT_AN_OPERATOR);
}

struct node *parse_expressions(struct parser *parser, enum node_kind kind)
{
    struct node *node = parse_expression(parser);
    if (at(parser, ',')) {
        if (kind == NODE_AND) {
            note_old_syntax(parser, here(parser));
        }
        node = new_node(parser, kind, node->where, node, NULL);
        while (skip(parser, ',')) {
            add_child(parser, node, parse_expression(parser));
        }
    }
    return node;
}
