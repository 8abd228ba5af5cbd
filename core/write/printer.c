#include "core/write/printer.h"

#include "core/write/naming.h"

enum level {
    LEVEL_CHOICE,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_BITS, /* and the other operators whose precedence few readers know */
    LEVEL_COMPARISON,
    LEVEL_SUM,
    LEVEL_PRODUCT,
    LEVEL_SIGN,
    LEVEL_ATOM,
};

static void print_at(struct printer *self, const struct expr *expr, enum level least);

static enum level level_of_operation(enum operation op)
{
    if (op == OP_ADD || op == OP_SUBTRACT) {
        return LEVEL_SUM;
    }
    if (op == OP_MULTIPLY || op == OP_DIVIDE || op == OP_REMAINDER) {
        return LEVEL_PRODUCT;
    }
    return operation_compares(op) ? LEVEL_COMPARISON : LEVEL_BITS;
}

static enum level level_of(const struct expr *expr)
{
    switch (expr->kind) {
    case EXPR_CONSTANT:
        return expr->value < 0 ? LEVEL_SIGN : LEVEL_ATOM;
    case EXPR_BINARY:
        return level_of_operation(expr->op);
    case EXPR_NOT:
        return LEVEL_SIGN;
    case EXPR_AND:
        return LEVEL_AND;
    case EXPR_OR:
        return LEVEL_OR;
    case EXPR_CONDITIONAL:
    case EXPR_TEMPORAL:
        return LEVEL_CHOICE;
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_RATE:
        return LEVEL_COMPARISON;
    default:
        return LEVEL_ATOM;
    }
}

struct printer printer_new(struct draft *draft)
{
    size_t count = draft->network->process_count;
    return (struct printer){.draft = draft,
                            .process_names = POOL_NEW(draft->pool, const char *, count),
                            .location_names = POOL_NEW(draft->pool, const char **, count)};
}

static void put(struct printer *self, const char *text)
{
    g_string_append(self->out, text);
}

void print_number(GString *out, int32_t value)
{
    if (value == INT32_MIN) {
        g_string_append_printf(out, "(%d - 1)", value + 1);
    } else {
        g_string_append_printf(out, "%d", value);
    }
}

static void print_name(struct printer *self, const struct symbol_name *name)
{
    if (self->is_in_query && name->owner != GLOBAL) {
        g_string_append_printf(self->out, "%s.", self->process_names[name->owner]);
    }
    put(self, name->text);
}

static void print_index(struct printer *self, const struct expr *index)
{
    put(self, "[");
    print_expression(self, index);
    put(self, "]");
}

static void print_address(struct printer *self, const struct expr *address)
{
    struct place place = place_of(self->draft, address);
    const struct array *array = place.array;
    if (array->element_names) {
        put(self, array->element_names[place_position(self->draft, place, false)->value]);
        return;
    }
    print_name(self, &array->name);
    if (self->draft->dialect == DIALECT_UPPAAL) {
        for (size_t d = 0; d < array->dimension_count; d++) {
            print_index(self, place.indices[d]);
        }
    } else if (array->dimension_count) {
        print_index(self, place_position(self->draft, place, false));
    }
}

void print_handle(struct printer *self, const struct expr *operand, enum variable_kind kind)
{
    print_address(self, handle_address(self->draft, operand, kind));
}

static void print_list(struct printer *self, const struct expr *expr, const char *separator,
                       enum level least)
{
    for (size_t i = 0; i < expr->count; i++) {
        put(self, i ? separator : "");
        print_at(self, expr->operands[i], least);
    }
}

static void print_binary(struct printer *self, const struct expr *expr)
{
    enum level level = level_of_operation(expr->op);
    bool chains = level == LEVEL_SUM || level == LEVEL_PRODUCT;
    enum level tighter = level == LEVEL_BITS ? LEVEL_ATOM : level + 1;
    print_at(self, expr->operands[0], chains ? level : tighter);
    g_string_append_printf(self->out, " %s ", operation_symbol(expr->op));
    print_at(self, expr->operands[1], tighter);
}

static void print_junction(struct printer *self, const struct expr *junction)
{
    /* With one operand there is no symbol to make the number 0 or 1. */
    if (junction->count == 1 && !(junction->traits & ~TRAIT_EFFECT)) {
        print_expression(self, operate(self->draft, OP_NOT_EQUAL, junction->operands[0],
                                       number(self->draft, 0)));
    } else if (junction->kind == EXPR_AND) {
        print_list(self, junction, " && ", LEVEL_AND);
    } else {
        print_list(self, junction, " || ", LEVEL_BITS);
    }
}

static void print_clock_test(struct printer *self, const struct expr *test)
{
    print_handle(self, test->operands[0], VARIABLE_CLOCK);
    if (!expr_is(test->operands[1], 0)) {
        put(self, " - ");
        print_handle(self, test->operands[1], VARIABLE_CLOCK);
    }
    g_string_append_printf(self->out, " %s ", operation_symbol(test->op));
    print_at(self, test->operands[2], LEVEL_SUM);
}

static void print_temporal(struct printer *self, const struct expr *expr)
{
    static const char *const openings[] = {
        [TEMPORAL_EF] = "EF (", [TEMPORAL_AG] = "AG (", [TEMPORAL_EG] = "EG (",
        [TEMPORAL_AF] = "AF (", [TEMPORAL_EX] = "EX (", [TEMPORAL_AX] = "AX (",
        [TEMPORAL_EU] = "E(",   [TEMPORAL_AU] = "A("};
    put(self, openings[expr->temporal]);
    print_list(self, expr, " U ", expr->count == 1 ? LEVEL_CHOICE : LEVEL_ATOM);
    put(self, ")");
}

static void print_choice(struct printer *self, const struct expr *choice)
{
    struct network *network = self->draft->network;
    const struct expr *const *parts = choice->operands;
    /* UPPAAL's ?: takes no clock constraints. */
    if (choice->traits & ~TRAIT_EFFECT) {
        print_expression(self,
                         expr_and(network, expr_or(network, expr_not(network, parts[0]), parts[1]),
                                  expr_or(network, parts[0], parts[2])));
        return;
    }
    print_at(self, parts[0], LEVEL_OR);
    put(self, " ? ");
    print_at(self, parts[1], LEVEL_OR);
    put(self, " : ");
    print_at(self, parts[2], LEVEL_CHOICE);
}

static void print_location(struct printer *self, const struct expr *at)
{
    if (!self->is_in_query) {
        refuse(self->draft, at->where, "only a query can test a location, and not in a call");
        return;
    }
    g_string_append_printf(self->out, "%s.%s", self->process_names[at->at.process],
                           self->location_names[at->at.process][at->at.location]);
}

void print_expression(struct printer *self, const struct expr *expr)
{
    if (!draft_step(self->draft)) {
        put(self, "...");
        return;
    }
    switch (expr->kind) {
    case EXPR_CONSTANT:
        print_number(self->out, expr->value);
        break;
    case EXPR_LOAD:
        print_address(self, expr->operands[0]);
        break;
    case EXPR_BINARY:
        print_binary(self, expr);
        break;
    case EXPR_NOT:
        put(self, "!");
        print_at(self, expr->operands[0], LEVEL_ATOM);
        break;
    case EXPR_AND:
    case EXPR_OR:
        print_junction(self, expr);
        break;
    case EXPR_CONDITIONAL:
        print_choice(self, expr);
        break;
    case EXPR_CALL:
        print_name(self, &draft_routine(self->draft, expr->function)->name);
        put(self, "(");
        print_list(self, expr, ", ", LEVEL_CHOICE);
        put(self, ")");
        break;
    case EXPR_AT:
        print_location(self, expr);
        break;
    case EXPR_CLOCK_TEST:
        print_clock_test(self, expr);
        break;
    case EXPR_CLOCK_RATE:
        print_handle(self, expr->operands[0], VARIABLE_CLOCK);
        put(self, "' == ");
        print_at(self, expr->operands[1], LEVEL_SUM);
        break;
    case EXPR_CLOCK_READ:
        print_handle(self, expr->operands[0], VARIABLE_CLOCK);
        break;
    case EXPR_TEMPORAL:
        print_temporal(self, expr);
        break;
    default:
        put(self, "deadlock");
    }
}

static void print_at(struct printer *self, const struct expr *expr, enum level least)
{
    bool needs_brackets = level_of(expr) < least;
    put(self, needs_brackets ? "(" : "");
    print_expression(self, expr);
    put(self, needs_brackets ? ")" : "");
}

void print_constraint(struct printer *self, const struct expr *constraint)
{
    if (constraint->kind == EXPR_CONSTANT) {
        put(self, constraint->value ? "true" : "false");
    } else {
        print_expression(self, constraint);
    }
}

/* Statements. */

static bool names_local(const struct draft *draft, const struct expr *code)
{
    for (size_t i = 0; i < code->count; i++) {
        if (names_local(draft, code->operands[i])) {
            return true;
        }
    }
    return code->kind == EXPR_CELL && draft->network->cells[code->value].kind == CELL_LOCAL;
}

bool is_label_update(const struct draft *draft, const struct expr *statement)
{
    if (statement->kind != EXPR_SEQUENCE) {
        return statement->kind != EXPR_CONDITIONAL && statement->kind != EXPR_WHILE &&
               statement->kind != EXPR_ASSERT && !names_local(draft, statement);
    }
    for (size_t i = 0; i < statement->count; i++) {
        if (!is_label_update(draft, statement->operands[i])) {
            return false;
        }
    }
    return true;
}

static void print_store(struct printer *self, const struct expr *address, const struct expr *value)
{
    const struct cell *cell = &self->draft->network->cells[address_cell(address)];
    print_address(self, address);
    bool is_step = value->kind == EXPR_BINARY && level_of_operation(value->op) == LEVEL_SUM &&
                   expr_is(value->operands[1], 1) && value->operands[0]->kind == EXPR_LOAD &&
                   value->operands[0]->operands[0] == address;
    if (is_step) {
        put(self, value->op == OP_ADD ? "++" : "--");
        return;
    }
    put(self, " = ");
    (cell->is_boolean ? print_constraint : print_expression)(self, value);
}

static void print_action(struct printer *self, const struct expr *statement)
{
    const struct expr *const *parts = statement->operands;
    switch (statement->kind) {
    case EXPR_STORE:
        print_store(self, parts[0], parts[1]);
        break;
    case EXPR_CLOCK_SET:
        print_handle(self, parts[0], VARIABLE_CLOCK);
        put(self, " = ");
        if (!expr_is(parts[1], 0)) {
            print_handle(self, parts[1], VARIABLE_CLOCK);
            if (expr_is(parts[2], 0)) {
                break;
            }
            put(self, " + ");
        }
        print_at(self, parts[2], expr_is(parts[1], 0) ? LEVEL_CHOICE : LEVEL_PRODUCT);
        break;
    case EXPR_RETURN:
        put(self, statement->count ? "return " : "return");
        print_list(self, statement, "", LEVEL_CHOICE);
        break;
    case EXPR_ASSERT:
        put(self, "assert(");
        print_constraint(self, parts[0]);
        put(self, ")");
        break;
    default:
        print_expression(self, statement);
    }
}

void print_label_update(struct printer *self, const struct expr *statement)
{
    if (statement->kind != EXPR_SEQUENCE) {
        print_action(self, statement);
        return;
    }
    const char *separator = "";
    for (size_t i = 0; i < statement->count; i++) {
        if (!is_nothing(statement->operands[i])) {
            put(self, separator);
            print_label_update(self, statement->operands[i]);
            separator = ", ";
        }
    }
}

static void indent(struct printer *self, int level)
{
    g_string_append_printf(self->out, "%*s", 4 * level, "");
}

void print_statement(struct printer *self, const struct expr *statement, int level)
{
    const struct expr *const *parts = statement->operands;
    if (is_nothing(statement) || !draft_step(self->draft)) {
        return;
    }
    if (statement->kind == EXPR_SEQUENCE) {
        for (size_t i = 0; i < statement->count; i++) {
            print_statement(self, parts[i], level);
        }
        return;
    }
    indent(self, level);
    if (statement->kind != EXPR_CONDITIONAL && statement->kind != EXPR_WHILE) {
        print_action(self, statement);
        put(self, ";\n");
        return;
    }
    put(self, statement->kind == EXPR_WHILE ? "while (" : "if (");
    print_constraint(self, parts[0]);
    put(self, ") {\n");
    print_statement(self, parts[1], level + 1);
    if (statement->kind == EXPR_CONDITIONAL && !is_nothing(parts[2])) {
        indent(self, level);
        put(self, "} else {\n");
        print_statement(self, parts[2], level + 1);
    }
    indent(self, level);
    put(self, "}\n");
}

static void collect_new_locals(struct draft *draft, const struct expr *code, GPtrArray *locals)
{
    if (code->kind == EXPR_LOAD || code->kind == EXPR_STORE) {
        struct array *array = array_of(draft, address_cell(code->operands[0]));
        if (array_type(draft, array)->kind == CELL_LOCAL && !array->name.is_used) {
            array->name.is_used = true;
            g_ptr_array_add(locals, array);
        }
    }
    for (size_t i = 0; i < code->count && draft_step(draft); i++) {
        collect_new_locals(draft, code->operands[i], locals);
    }
}

static void mark_all(const GPtrArray *locals, bool is_used)
{
    for (size_t i = 0; i < locals->len; i++) {
        ((struct array *)locals->pdata[i])->name.is_used = is_used;
    }
}

void collect_locals(struct draft *draft, const struct expr *code, GPtrArray *locals)
{
    mark_all(locals, true);
    collect_new_locals(draft, code, locals);
    mark_all(locals, false);
}

/* Queries. */

static void print_formula(struct printer *self, const struct expr *formula)
{
    static const char *const quantifiers[] = {[TEMPORAL_EF] = "E<> ",
                                              [TEMPORAL_AG] = "A[] ",
                                              [TEMPORAL_EG] = "E[] ",
                                              [TEMPORAL_AF] = "A<> "};
    if (formula->kind == EXPR_TEMPORAL && formula->temporal < G_N_ELEMENTS(quantifiers) &&
        !(formula->operands[0]->traits & TRAIT_TEMPORAL)) {
        put(self, quantifiers[formula->temporal]);
        formula = formula->operands[0];
    } else if (!(formula->traits & TRAIT_TEMPORAL)) {
        /* Folding has left a condition on the initial state, but a query needs a quantifier. */
        if (formula->kind == EXPR_CONSTANT) {
            put(self, formula->value ? "E<> " : "A[] ");
        } else {
            struct network *network = self->draft->network;
            formula = expr_and(network, formula,
                               expr_temporal(network, TEMPORAL_EF, number(self->draft, 1)));
        }
    }
    print_constraint(self, formula);
}

static void print_extremes(struct printer *self, const struct query *query)
{
    put(self, query->kind == QUERY_SUP ? "sup" : query->kind == QUERY_INF ? "inf" : "bounds");
    if (!expr_is(query->formula, 1)) {
        put(self, "{");
        print_constraint(self, query->formula);
        put(self, "}");
    }
    for (size_t i = 0; i < query->term_count; i++) {
        put(self, i ? ", " : ": ");
        print_expression(self, query->terms[i]);
    }
}

void print_query(struct printer *self, const struct query *query)
{
    self->is_in_query = true;
    self->draft->where = query->where;
    switch (query->kind) {
    case QUERY_FORMULA:
        print_formula(self, query->formula);
        break;
    case QUERY_LEADS_TO:
        print_constraint(self, query->formula);
        put(self, " --> ");
        print_constraint(self, query->response);
        if (query->deadline) {
            g_string_append_printf(self->out, " within %d", query->deadline->value);
        }
        break;
    case QUERY_BUCHI:
        refuse(self->draft, query->where, "a query file has no form for --buchi");
        break;
    case QUERY_UNSUPPORTED:
    case QUERY_ERROR:
        diag_warning(self->draft->diag, query->where,
                     "this query is copied as it stands, and its names may have changed");
        put(self, query->text);
        /* A comment that is left open must not swallow the queries after it. */
        put(self, g_str_has_suffix(query->text, "/*") ? " unclosed */ /" : "");
        break;
    default:
        print_extremes(self, query);
    }
    self->is_in_query = false;
}

char *print_query_file(struct printer *self)
{
    if (self->draft->query_count == 0) {
        return NULL;
    }
    self->out = g_string_new(NULL);
    for (size_t i = 0; i < self->draft->query_count; i++) {
        put(self, i ? "\n// " : "// ");
        append_comment(self->out, self->draft->queries[i].text);
        print_query(self, &self->draft->queries[i]);
        put(self, "\n");
    }
    return g_string_free(g_steal_pointer(&self->out), FALSE);
}
