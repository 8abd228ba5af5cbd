#include "core/write/naming.h"
#include "core/write/uppaal.h"

static void print_range(GString *out, int32_t min, int32_t max)
{
    g_string_append(out, "int[");
    print_number(out, min);
    print_number(g_string_append_c(out, ','), max);
    g_string_append_c(out, ']');
}

static void print_number_type(GString *out, const struct cell *cell)
{
    bool is_plain =
        cell->kind == CELL_CONSTANT || (cell->min == INT16_MIN && cell->max == INT16_MAX);
    if (cell->is_boolean || is_plain) {
        g_string_append(out, cell->is_boolean ? "bool" : "int");
    } else {
        print_range(out, cell->min, cell->max);
    }
}

static void print_type(struct printer *printer, const struct array *array)
{
    const struct cell *cell = array_type(printer->draft, array);
    GString *out = printer->out;
    if (array->kind == VARIABLE_CLOCK) {
        g_string_append(out, "clock");
    } else if (array->kind == VARIABLE_CHANNEL) {
        const struct channel *channel = &printer->draft->network->channels[cell->initial];
        g_string_append_printf(out, "%s%schan", channel->is_urgent ? "urgent " : "",
                               channel->is_broadcast ? "broadcast " : "");
    } else {
        g_string_append(out, cell->kind == CELL_CONSTANT ? "const " : "");
        print_number_type(g_string_append(out, cell->kind == CELL_META ? "meta " : ""), cell);
    }
}

/* A local has none of its own, and UPPAAL wants one within the range. */
static int32_t initial_value(const struct draft *draft, const struct array *array,
                             uint32_t position)
{
    const struct cell *cell = &draft->network->cells[array_cell(array, position)];
    return cell->kind == CELL_LOCAL ? CLAMP(0, cell->min, cell->max) : cell->initial;
}

static bool needs_initialiser(const struct draft *draft, const struct array *array)
{
    bool is_needed = array_type(draft, array)->kind == CELL_CONSTANT;
    for (uint32_t i = 0; i < array->count; i++) {
        is_needed |= initial_value(draft, array, i) != 0;
    }
    return is_needed && array->kind == VARIABLE_DATA;
}

static void print_initialiser(struct printer *printer, const struct array *array, size_t dimension,
                              uint32_t *position)
{
    if (dimension == array->dimension_count) {
        const struct expr *value =
            number(printer->draft, initial_value(printer->draft, array, (*position)++));
        (array_type(printer->draft, array)->is_boolean ? print_constraint
                                                       : print_expression)(printer, value);
        return;
    }
    for (int32_t i = 0; i < array->dimensions[dimension].length; i++) {
        g_string_append(printer->out, i ? ", " : "{");
        print_initialiser(printer, array, dimension + 1, position);
    }
    g_string_append_c(printer->out, '}');
}

static void print_variable(struct printer *printer, const struct array *array)
{
    GString *out = printer->out;
    print_type(printer, array);
    g_string_append_printf(out, " %s", array->name.text);
    for (size_t d = 0; d < array->dimension_count; d++) {
        struct array_shape shape = array->dimensions[d];
        g_string_append_c(out, '[');
        if (shape.first == 0) {
            print_number(out, shape.length);
        } else {
            print_range(out, shape.first, shape.first + (shape.length - 1));
        }
        g_string_append_c(out, ']');
    }
    if (needs_initialiser(printer->draft, array)) {
        g_string_append(out, " = ");
        print_initialiser(printer, array, 0, &(uint32_t){0});
    }
    g_string_append(out, ";\n");
}

static bool ends_with_return(const struct expr *statement)
{
    return statement->kind == EXPR_SEQUENCE
               ? ends_with_return(statement->operands[statement->count - 1])
               : statement->kind == EXPR_RETURN;
}

static void print_function(struct printer *printer, const struct scope *outer, uint32_t index)
{
    struct draft *draft = printer->draft;
    const struct function *function = &draft->network->functions[index];
    const struct routine *routine = draft_routine(draft, index);
    GString *out = g_string_append_c(printer->out, '\n');
    g_autoptr(GPtrArray) locals = g_ptr_array_new();
    for (size_t i = 0; i < function->parameter_count; i++) {
        g_ptr_array_add(locals, array_of(draft, function->parameters[i]));
    }
    collect_locals(draft, routine->body, locals);
    struct scope scope = scope_open(draft, outer);
    for (size_t i = 0; i < locals->len; i++) {
        struct symbol_name *name = &((struct array *)locals->pdata[i])->name;
        name->text = scope_claim(&scope, local_wish(name->path));
    }
    scope_close(&scope);
    if (function->has_result) {
        print_number_type(out, &draft->network->cells[function->result]);
    }
    g_string_append_printf(out, "%s %s(", function->has_result ? "" : "void", routine->name.text);
    for (size_t i = 0; i < function->parameter_count; i++) {
        const struct array *parameter = locals->pdata[i];
        g_string_append(out, i ? ", " : "");
        print_type(printer, parameter);
        g_string_append_printf(out, " %s", parameter->name.text);
    }
    g_string_append(out, ")\n{\n");
    for (size_t i = function->parameter_count; i < locals->len; i++) {
        g_string_append(out, "    ");
        print_variable(printer, locals->pdata[i]);
    }
    draft->where = function->where;
    print_statement(printer, routine->body, 1);
    if (function->has_result && !ends_with_return(routine->body)) {
        /* Never reached, but UPPAAL looks for it. */
        print_number(g_string_append(out, "    return "),
                     initial_value(draft, array_of(draft, function->result), 0));
        g_string_append(out, ";\n");
    }
    g_string_append(out, "}\n");
}

static int compare_priorities(const void *left, const void *right)
{
    int32_t a = (*(const struct channel *const *)left)->priority;
    int32_t b = (*(const struct channel *const *)right)->priority;
    return (a > b) - (a < b);
}

static void print_priorities(struct printer *printer)
{
    static const struct channel unlisted;
    const struct network *network = printer->draft->network;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    for (size_t i = 0; i < network->channel_count; i++) {
        if (network->channels[i].priority) {
            g_ptr_array_add(listed, &network->channels[i]);
        }
    }
    if (listed->len == 0) {
        return;
    }
    g_ptr_array_add(listed, (void *)&unlisted);
    g_ptr_array_sort(listed, compare_priorities);
    for (size_t i = 0; i < listed->len; i++) {
        const struct channel *channel = listed->pdata[i];
        g_string_append(printer->out, i == 0 ? "chan priority "
                                      : compare_priorities(&listed->pdata[i - 1], &channel) ? " < "
                                                                                            : ", ");
        if (channel == &unlisted) {
            g_string_append(printer->out, "default");
        } else {
            print_handle(printer, number(printer->draft, channel - network->channels),
                         VARIABLE_CHANNEL);
        }
    }
    g_string_append(printer->out, ";\n");
}

static void print_hook(struct printer *printer, const char *word, const struct expr *update)
{
    if (update && !is_nothing(update)) {
        g_string_append_printf(printer->out, "\n%s { ", word);
        print_label_update(printer, update);
        g_string_append(printer->out, " }\n");
    }
}

void print_declarations(struct printer *printer, const struct uppaal_names *names, uint32_t owner)
{
    struct draft *draft = printer->draft;
    const struct network *network = draft->network;
    size_t slot = owner_slot(draft, owner);
    for (size_t i = 0; i < names->members[slot]->len; i++) {
        print_variable(printer, names->members[slot]->pdata[i]);
    }
    if (owner == GLOBAL) {
        print_priorities(printer);
    }
    for (size_t i = 0; i < names->functions[slot]->len; i++) {
        print_function(printer, &names->scopes[slot],
                       g_array_index(names->functions[slot], uint32_t, i));
    }
    if (owner == GLOBAL) {
        print_hook(printer, "before_update", network->before_update);
        print_hook(printer, "after_update", network->after_update);
    }
}
