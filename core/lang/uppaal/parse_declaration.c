#include "core/lang/uppaal/parser.h"

static struct type_syntax *parse_type(struct parser *parser);

/* The words that no version of UPPAAL has allowed as names. */
static bool is_reserved_word(const struct name *name)
{
    static const char *const reserved[] = {"and",     "broadcast", "chan", "clock",  "const",
                                           "false",   "imply",     "int",  "not",    "or",
                                           "process", "system",    "true", "urgent", NULL};
    return g_strv_contains(reserved, name->text);
}

struct declaration *parse_declared_name(struct parser *parser, struct declaration_list *list,
                                        enum declaration_kind kind)
{
    struct declaration *declaration = add_declaration(parser, list, kind);
    declaration->where = here(parser);
    declaration->name = expect_name(parser, "a name");
    if (is_reserved_word(declaration->name)) {
        syntax_error(parser, declaration->where, "expected a name, but found the keyword '%s'",
                     declaration->name->text);
    }
    declaration->name->is_declared = true;
    return declaration;
}

/* The token after the bracket that closes the one at `token`. */
static const struct token *after_brackets(const struct token *token)
{
    size_t depth = 0;
    do {
        depth += token->kind == '[';
        depth -= token->kind == ']';
        token++;
    } while (depth > 0 && token->kind != TOKEN_END);
    return token;
}

/* Is this `int[..]` or `scalar[..]`, rather than an element of an array with that name? */
static bool at_sized_type(const struct parser *parser)
{
    return (at_word(parser, "int") || at_word(parser, "scalar")) && peek(parser, 1)->kind == '[' &&
           (at_word(parser, "int") || at_keyword(parser, "scalar") ||
            after_brackets(peek(parser, 1))->kind == TOKEN_NAME);
}

static bool at_struct(const struct parser *parser)
{
    return at_word(parser, "struct") && peek(parser, 1)->kind == '{';
}

static struct node *parse_dimension(struct parser *parser)
{
    if (!at_sized_type(parser)) {
        return parse_expression(parser);
    }
    struct node *node = new_node(parser, NODE_TYPE, here(parser), NULL, NULL);
    node->type = parse_type(parser);
    return node;
}

static struct declaration *parse_declarator(struct parser *parser, struct declaration_list *list,
                                            enum declaration_kind kind, struct type_syntax *type)
{
    bool shares_type = list->last && list->last->type == type;
    struct declaration *declaration = parse_declared_name(parser, list, kind);
    declaration->type = type;
    declaration->shares_type = shares_type;
    struct node *dimensions = new_node(parser, NODE_LIST, here(parser), NULL, NULL);
    unsigned outer_nesting = parser->nesting;
    while (skip(parser, '[')) {
        enter_nesting(parser);
        add_child(parser, dimensions, parse_dimension(parser));
        expect(parser, ']');
    }
    parser->nesting = outer_nesting;
    declaration->dimensions = dimensions->first;
    return declaration;
}

/* type name[..], name[..]; */
static void parse_declarators(struct parser *parser, struct declaration_list *list,
                              enum declaration_kind kind)
{
    struct type_syntax *type = parse_type(parser);
    do {
        parse_declarator(parser, list, kind, type);
    } while (skip(parser, ','));
    expect(parser, ';');
}

static struct declaration *parse_fields(struct parser *parser)
{
    struct declaration_list fields = {0};
    expect(parser, '{');
    do {
        parse_declarators(parser, &fields, DECLARE_VARIABLE);
    } while (!skip(parser, '}'));
    return fields.first;
}

static bool parse_qualifier(struct parser *parser, struct qualifiers *qualifiers)
{
    const struct {
        const char *word;
        bool *flag;
    } words[] = {{"const", &qualifiers->is_const},
                 {"meta", &qualifiers->is_meta},
                 {"urgent", &qualifiers->is_urgent},
                 {"broadcast", &qualifiers->is_broadcast},
                 {"hybrid", &qualifiers->is_hybrid}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++) {
        if (peek(parser, 1)->kind == TOKEN_NAME && skip_word(parser, words[i].word)) {
            *words[i].flag = true;
            return true;
        }
    }
    return false;
}

static void parse_sized_type(struct parser *parser, struct type_syntax *type)
{
    type->kind = token_is_word(take(parser), "int") ? SYNTAX_RANGE : SYNTAX_SCALAR;
    expect(parser, '[');
    if (type->kind == SYNTAX_RANGE) {
        type->low = parse_expression(parser);
        expect(parser, ',');
    }
    type->high = parse_expression(parser);
    expect(parser, ']');
}

static struct type_syntax *parse_type(struct parser *parser)
{
    enter_nesting(parser);
    struct span start = here(parser);
    struct type_syntax *type = POOL_NEW(parser->pool, struct type_syntax, 1);
    while (parse_qualifier(parser, &type->qualifiers)) {
    }
    if (at_sized_type(parser)) {
        parse_sized_type(parser, type);
    } else if (at_struct(parser)) {
        take(parser);
        type->kind = SYNTAX_STRUCT;
        type->fields = parse_fields(parser);
    } else {
        type->name = expect_name(parser, "a type");
    }
    type->where = since(parser, start);
    if (type->qualifiers.is_const) {
        note_new_syntax(parser, type->where);
    }
    leave_nesting(parser);
    return type;
}

/* UPPAAL 3's `const` without a type means `const int`. */
static struct type_syntax *parse_old_const(struct parser *parser)
{
    struct type_syntax *type = POOL_NEW(parser->pool, struct type_syntax, 1);
    type->where = here(parser);
    type->name = names_get(parser->names, "int");
    type->qualifiers.is_const = true;
    note_old_syntax(parser, type->where);
    take(parser);
    return type;
}

struct declaration *parse_binder(struct parser *parser, struct declaration_list *list)
{
    struct declaration *binder = parse_declared_name(parser, list, DECLARE_VARIABLE);
    note_new_syntax(parser, binder->where);
    expect(parser, ':');
    binder->type = parse_type(parser);
    return binder;
}

static const struct token *after_dimensions(const struct token *token)
{
    while (token->kind == '[') {
        token = after_brackets(token);
    }
    return token;
}

/* Is this a name with its dimensions and nothing more, as in a parameter list of UPPAAL 3? */
static bool is_untyped_parameter(const struct token *token)
{
    if (token->kind != TOKEN_NAME || is_reserved_word(token->name)) {
        return false;
    }
    int next = after_dimensions(token + 1)->kind;
    return next == ',' || next == ';' || next == ')' || next == TOKEN_END;
}

struct declaration *parse_parameters(struct parser *parser)
{
    struct declaration_list parameters = {0};
    for (struct type_syntax *type = NULL;;) {
        if (at_word(parser, "const") && is_untyped_parameter(peek(parser, 1))) {
            type = parse_old_const(parser);
        } else if (type && is_untyped_parameter(parser->token)) {
            note_old_syntax(parser, here(parser));
        } else {
            type = parse_type(parser);
        }
        bool is_reference = token_is_operator(parser->token, OP_BIT_AND);
        if (is_reference) {
            note_new_syntax(parser, here(parser));
            take(parser);
        }
        parse_declarator(parser, &parameters, DECLARE_VARIABLE, type)->is_reference = is_reference;
        if (at(parser, ';')) {
            note_old_syntax(parser, here(parser));
        } else if (!at(parser, ',')) {
            return parameters.first;
        }
        take(parser);
    }
}

struct declaration *parse_bracketed_parameters(struct parser *parser)
{
    expect(parser, '(');
    struct declaration *parameters = at(parser, ')') ? NULL : parse_parameters(parser);
    expect(parser, ')');
    return parameters;
}

static struct node *parse_list_item(struct parser *parser)
{
    if (!at(parser, TOKEN_NAME) || peek(parser, 1)->kind != ':') {
        return parse_initialiser(parser);
    }
    struct node *field = parse_name(parser, "a field");
    field->kind = NODE_FIELD;
    expect(parser, ':');
    add_child(parser, field, parse_initialiser(parser));
    return field;
}

struct node *parse_initialiser(struct parser *parser)
{
    if (!at(parser, '{')) {
        return parse_expression(parser);
    }
    enter_nesting(parser);
    struct node *list = new_node(parser, NODE_LIST, here(parser), NULL, NULL);
    take(parser);
    do {
        add_child(parser, list, parse_list_item(parser));
    } while (skip(parser, ','));
    expect(parser, '}');
    list->where = since(parser, list->where);
    leave_nesting(parser);
    return list;
}

/* `const N 5;` or `const N M + 1;`, but not `const T n = 5;` or `const T f() {..}`. */
static bool at_old_constant(const struct parser *parser)
{
    const struct token *name = peek(parser, 1);
    if (!at_word(parser, "const") || name->kind != TOKEN_NAME || is_reserved_word(name->name) ||
        token_is_word(name, "struct") || token_is_word(name, "bool")) {
        return false;
    }
    const struct token *next = after_dimensions(name + 1);
    if (next->kind != TOKEN_NAME) {
        return true;
    }
    int after = after_dimensions(next + 1)->kind;
    return after != TOKEN_ASSIGN && after != '(' && after != TOKEN_NAME &&
           !parser->document.new_syntax.source;
}

static void parse_old_constants(struct parser *parser, struct declaration_list *list)
{
    struct type_syntax *type = parse_old_const(parser);
    do {
        struct declaration *constant = parse_declarator(parser, list, DECLARE_VARIABLE, type);
        if (at(parser, TOKEN_ASSIGN)) {
            syntax_error(parser, constant->where, "a constant needs a type; write 'const int %s'",
                         constant->name->text);
        }
        constant->value = parse_initialiser(parser);
    } while (skip(parser, ','));
    expect(parser, ';');
}

bool at_declaration(const struct parser *parser)
{
    if (!at(parser, TOKEN_NAME) || at_word(parser, "not") || at_keyword(parser, "spawn")) {
        return false;
    }
    const struct token *next = peek(parser, 1);
    if (next->kind == TOKEN_NAME) {
        return !token_is_word(next, "and") && !token_is_word(next, "or") &&
               !token_is_word(next, "imply");
    }
    return at_sized_type(parser) || at_struct(parser);
}

static struct declaration *parse_signature(struct parser *parser, struct declaration_list *list,
                                           struct type_syntax *result)
{
    struct declaration *function = parse_declared_name(parser, list, DECLARE_FUNCTION);
    note_new_syntax(parser, function->where);
    function->type = result;
    function->parameters = parse_bracketed_parameters(parser);
    return function;
}

void parse_declaration(struct parser *parser, struct declaration_list *list)
{
    if (at_old_constant(parser)) {
        parse_old_constants(parser, list);
        return;
    }
    if (at_word(parser, "typedef")) {
        note_new_syntax(parser, here(parser));
        take(parser);
        parse_declarators(parser, list, DECLARE_TYPE);
        return;
    }
    struct type_syntax *type = parse_type(parser);
    if (peek(parser, 1)->kind == '(') {
        struct declaration *function = parse_signature(parser, list, type);
        function->value = parse_block(parser);
        return;
    }
    do {
        struct declaration *variable = parse_declarator(parser, list, DECLARE_VARIABLE, type);
        variable->value = skip(parser, TOKEN_ASSIGN) ? parse_initialiser(parser) : NULL;
    } while (skip(parser, ','));
    expect(parser, ';');
}

static void parse_imported_function(struct parser *parser, struct declaration_list *list)
{
    struct name *alias = NULL;
    if (peek(parser, 1)->kind == TOKEN_ASSIGN) {
        alias = expect_name(parser, "a name");
        take(parser);
    }
    struct declaration *function = parse_signature(parser, list, parse_type(parser));
    function->name = alias ? alias : function->name;
    expect(parser, ';');
}

void parse_import(struct parser *parser, struct declaration_list *list)
{
    if (!skip(parser, '{')) {
        parse_imported_function(parser, list);
        return;
    }
    while (!skip(parser, '}')) {
        parse_imported_function(parser, list);
    }
}
