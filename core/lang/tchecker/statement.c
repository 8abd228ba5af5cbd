#include "core/lang/tchecker/reader.h"

static const struct expr *nothing(struct reader *reader)
{
    return expr_constant(reader->network, 0);
}

static const struct expr *store(struct reader *reader, const struct expr *address,
                                const struct expr *value, struct span where)
{
    return EXPR_NEW(reader->network, (.kind = EXPR_STORE, .where = where), address, value);
}

static const struct expr *read_assignment(struct reader *reader)
{
    struct place target = read_place(reader);
    if (scan_sees(reader, "==")) {
        reader_fail_expecting(reader, "an assignment with a single '='");
    }
    scan_expect(reader, "=");
    struct term source = read_sum(reader);
    struct span where = scan_span_from(reader, target.where.begin);
    if (!target.is_clock) {
        return store(reader, target.address, term_integer(reader, source), where);
    }
    if (source.subtracted_clock) {
        reader_fail(reader, source.where,
                    "a clock can be set only to an integer, or to a clock plus an integer");
    }
    return EXPR_NEW(reader->network, (.kind = EXPR_CLOCK_SET, .where = where),
                    expr_load(reader->network, target.address, target.where),
                    source.clock ? source.clock : expr_constant(reader->network, 0),
                    term_offset(reader, source));
}

static int32_t read_array_size(struct reader *reader)
{
    struct term term = read_sum(reader);
    const struct expr *size = term_integer(reader, term);
    scan_expect(reader, "]");
    if (size->kind != EXPR_CONSTANT) {
        reader_fail(reader, term.where, "the size of a local array must be a constant");
        return 1;
    }
    return size->value;
}

/* A loop, so that the code does not grow with the array. */
static const struct expr *clear_array(struct reader *reader, struct variable array,
                                      struct span name)
{
    struct network *network = reader->network;
    struct array_shape shape = {.length = (int32_t)array.cell_count, .stride = 1};
    struct cell counter = {.max = shape.length - 1, .kind = CELL_LOCAL};
    uint32_t index = variable_allocate(reader, name, 1, &counter).first_cell;
    if (reader->failed) {
        return nothing(reader);
    }
    const struct expr *element = EXPR_NEW(
        network, (.kind = EXPR_ELEMENT, .array = shape, .where = name),
        expr_cell(network, array.first_cell), expr_load(network, expr_cell(network, index), name));
    return EXPR_NEW(network, (.kind = EXPR_FOR_EACH, .value = (int32_t)index, .where = name),
                    store(reader, element, expr_constant(network, 0), name));
}

static const struct expr *read_local(struct reader *reader)
{
    static const struct cell local = {.min = INT32_MIN, .max = INT32_MAX, .kind = CELL_LOCAL};
    struct span name = scan_name(reader, "the name of a local variable");
    const struct variable *other = variable_find(reader, reader->word->str);
    /* TChecker lets a local hide a clock. */
    if (other && other->kind != VARIABLE_CLOCK) {
        reader_fail(reader, name, "variable '%s' is already declared", other->name);
    }
    int32_t size = 1;
    const struct expr *initial = expr_constant(reader->network, 0);
    if (scan_accept(reader, "[")) {
        size = read_array_size(reader);
    } else if (scan_accept(reader, "=")) {
        initial = term_integer(reader, read_sum(reader));
    }
    struct variable variable = variable_allocate(reader, name, size, &local);
    if (reader->failed) {
        return nothing(reader);
    }
    variable_bind(reader, reader->locals, variable);
    g_ptr_array_add(reader->local_names, (char *)variable.name);
    return variable.is_array
               ? clear_array(reader, variable, name)
               : store(reader, expr_cell(reader->network, variable.first_cell), initial, name);
}

void forget_locals(struct reader *reader, unsigned kept)
{
    GPtrArray *names = reader->local_names;
    while (names->len > kept) {
        g_hash_table_remove(reader->locals, g_ptr_array_remove_index(names, names->len - 1));
    }
}

static const struct expr *read_block(struct reader *reader)
{
    if (!reader_descend(reader)) {
        return nothing(reader);
    }
    unsigned outer_locals = reader->local_names->len;
    const struct expr *block = read_statements(reader);
    forget_locals(reader, outer_locals);
    reader_ascend(reader);
    return block;
}

static const struct expr *read_if(struct reader *reader, uint32_t begin)
{
    const struct expr *condition = read_condition(reader);
    struct span where = scan_span_from(reader, begin);
    scan_expect(reader, "then");
    const struct expr *then = read_block(reader);
    const struct expr *otherwise =
        scan_accept(reader, "else") ? read_block(reader) : nothing(reader);
    scan_expect(reader, "end");
    return EXPR_NEW(reader->network, (.kind = EXPR_CONDITIONAL, .where = where), condition, then,
                    otherwise);
}

static const struct expr *read_while(struct reader *reader, uint32_t begin)
{
    const struct expr *condition = read_condition(reader);
    struct span where = scan_span_from(reader, begin);
    scan_expect(reader, "do");
    const struct expr *body = read_block(reader);
    scan_expect(reader, "end");
    return EXPR_NEW(reader->network, (.kind = EXPR_WHILE, .where = where), condition, body);
}

static bool sees_end_of_block(const struct reader *reader)
{
    return !scan_peek(reader) || scan_sees(reader, "end") || scan_sees(reader, "else");
}

static const struct expr *read_statement(struct reader *reader)
{
    uint32_t begin = reader->at;
    if (scan_accept(reader, "nop")) {
        return nothing(reader);
    }
    if (scan_accept(reader, "local")) {
        return read_local(reader);
    }
    if (scan_accept(reader, "if")) {
        return read_if(reader, begin);
    }
    if (scan_accept(reader, "while")) {
        return read_while(reader, begin);
    }
    if (sees_end_of_block(reader) || scan_sees(reader, ";")) {
        reader_fail_expecting(reader, "a statement");
    }
    return read_assignment(reader);
}

const struct expr *read_statements(struct reader *reader)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    do {
        g_ptr_array_add(statements, (void *)read_statement(reader));
    } while (reader_has_room(reader) && scan_accept(reader, ";") && !sees_end_of_block(reader));
    return reader_join(reader, EXPR_SEQUENCE, statements);
}
