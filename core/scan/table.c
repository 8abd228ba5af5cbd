#include "core/scan/table.h"

#include <math.h>

/* Beyond these, rows in the middle are left out. */
enum { MAX_ROWS = 100 * 1000, MAX_VALUES = 1 << 21, MIN_ROWS = 200 };

struct row {
    int64_t scan, time, delay;
    bool is_before_gap; /* the scans up to the next row are not all like it */
    int64_t values[];
};

struct table {
    const struct controller *controller;
    GArray *cells, *watched;
    bool *is_named;     /* by cell */
    size_t input_count; /* the first columns, which show what was read */
    GPtrArray *rows;
    int64_t scan, time, delay; /* of the last that was added */
};

static bool matters(const struct cone *cone, uint32_t cell)
{
    uint32_t next = cone->circuit->next[cell];
    return cone->has_cell[cell] ||
           (cone->has_term[next] && !term_is_constant(&cone->circuit->terms, next) &&
            cone->circuit->terms.items[next].kind != TERM_CELL);
}

static bool is_unchanged(const struct circuit *circuit, uint32_t cell)
{
    const struct term *next = &circuit->terms.items[circuit->next[cell]];
    return next->kind == TERM_CELL && next->value == cell;
}

struct table *table_new(const struct cone *cone, const struct controller *controller)
{
    const struct scan_program *program = controller->program;
    struct table *table = g_new(struct table, 1);
    *table = (struct table){controller, g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            g_new0(bool, program->cell_count),
                            .rows = g_ptr_array_new_with_free_func(g_free)};
    for (size_t i = 0; i < controller->question->named_count; i++) {
        table->is_named[controller->question->named[i]] = true;
    }
    for (unsigned pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < program->cell_count; i++) {
            const struct scan_cell *cell = &program->cells[i];
            bool is_overwritten = table->is_named[i] && !is_unchanged(cone->circuit, i);
            bool is_due =
                pass == 0 ? cell->kind == SCAN_INPUT : cell->kind != SCAN_INPUT || is_overwritten;
            if (is_due && (table->is_named[i] || (!cell->is_hidden && matters(cone, i)))) {
                table->input_count += pass == 0;
                g_array_append_val(table->cells, i);
                /* An elapsed time changes at every scan. */
                g_array_append_vals(table->watched, &i, !cell->is_time || pass == 0);
            }
        }
    }
    return table;
}

void table_free(struct table *table)
{
    g_array_unref(table->cells);
    g_array_unref(table->watched);
    g_free(table->is_named);
    g_ptr_array_unref(table->rows);
    g_free(table);
}

const uint32_t *table_watched(const struct table *table, size_t *count)
{
    *count = table->watched->len;
    return (const uint32_t *)table->watched->data;
}

static uint32_t cell_of(const struct table *table, size_t column)
{
    return g_array_index(table->cells, uint32_t, column);
}

static const struct scan_cell *about(const struct table *table, size_t column)
{
    return &table->controller->program->cells[cell_of(table, column)];
}

static int64_t shown(const struct table *table, size_t column)
{
    uint32_t cell = cell_of(table, column);
    return column < table->input_count ? table->controller->inputs[cell]
                                       : table->controller->values[cell];
}

static struct row *row_at(const struct table *table, size_t index)
{
    return table->rows->pdata[index];
}

static void add_row(struct table *table)
{
    size_t width = table->cells->len;
    size_t most = CLAMP(MAX_VALUES / (width + 1), MIN_ROWS, MAX_ROWS);
    if (table->rows->len == most) {
        g_ptr_array_remove_range(table->rows, (guint)(most / 2), (guint)(most / 4));
        row_at(table, most / 2 - 1)->is_before_gap = true;
    }
    struct row *row = g_malloc(sizeof *row + width * sizeof *row->values);
    *row = (struct row){table->scan, table->time, table->delay, false};
    for (size_t i = 0; i < width; i++) {
        row->values[i] = shown(table, i);
    }
    g_ptr_array_add(table->rows, row);
}

bool table_add(struct table *table, int64_t scan, int64_t time, int64_t delay, bool must_show)
{
    table->delay = delay;
    table->scan = scan;
    table->time = time;
    bool is_same = table->rows->len > 0 && !must_show;
    for (size_t i = 0; is_same && i < table->cells->len; i++) {
        int64_t above = row_at(table, table->rows->len - 1)->values[i];
        bool may_grow = about(table, i)->is_time && i >= table->input_count;
        is_same = shown(table, i) == above || (may_grow && shown(table, i) > above);
    }
    if (!is_same) {
        add_row(table);
    }
    return is_same;
}

json_t *table_value(const struct scan_program *program, const struct scan_cell *cell, int64_t value)
{
    for (size_t i = 0; i < cell->enumerator_count; i++) {
        if (cell->enumerators[i].value == value) {
            return json_string(cell->enumerators[i].name);
        }
    }
    if (form_is_real(cell->form)) {
        double real = real_of_key(value);
        return isfinite(real) ? json_real(real) : json_sprintf("%g", real);
    }
    if (cell->form == FORM_U64 && value < 0) {
        return json_sprintf("%" G_GUINT64_FORMAT, (guint64)value);
    }
    return cell->form == FORM_BOOL
               ? json_boolean(value)
               : json_integer(cell->is_time
                                  ? CLAMP(value, -SCAN_MAX_AGE, SCAN_MAX_AGE) * program->tick
                                  : value);
}

static json_t *column_json(const struct table *table, size_t column)
{
    const struct scan_cell *cell = about(table, column);
    const char *type = cell->form == FORM_BOOL    ? "bool"
                       : cell->is_time            ? "time"
                       : cell->enumerator_count   ? "enumeration"
                       : form_is_real(cell->form) ? "real"
                                                  : "integer";
    bool is_named = table->is_named[cell_of(table, column)];
    json_t *entry = json_pack("{ss ss si sb sb}", "name", cell->name, "type", type, "bits",
                              form_bits(cell->form), "input", column < table->input_count,
                              "in_query", is_named);
    if (cell->enumerator_count) {
        json_t *numbers = json_object();
        for (size_t i = 0; i < cell->enumerator_count; i++) {
            json_object_set_new(numbers, cell->enumerators[i].name,
                                json_integer(cell->enumerators[i].value));
        }
        json_object_set_new(entry, "enumerators", numbers);
    }
    uint32_t writer = table->controller->writer[cell_of(table, column)];
    if (is_named && column >= table->input_count && writer != NO_INSTRUCTION) {
        const struct scan_instruction *instruction = &table->controller->program->code[writer];
        json_object_set_new(entry, "last_written",
                            json_sprintf("%s, line %u", instruction->origin,
                                         span_position(instruction->where).line));
    }
    return entry;
}

/* A variable that never leaves its initial value tells nothing, unless the query names it. */
static bool is_telling(const struct table *table, size_t column)
{
    bool is_telling = table->is_named[cell_of(table, column)] || column < table->input_count;
    for (size_t i = 0; !is_telling && i < table->rows->len; i++) {
        is_telling = row_at(table, i)->values[column] != about(table, column)->initial;
    }
    return is_telling;
}

json_t *table_finish(struct table *table)
{
    const struct scan_program *program = table->controller->program;
    if (row_at(table, table->rows->len - 1)->scan != table->scan) {
        add_row(table);
    }
    json_t *columns = json_array();
    json_t *rows = json_array();
    for (size_t i = 0; i < table->rows->len; i++) {
        const struct row *row = row_at(table, i);
        int64_t skipped = i + 1 < table->rows->len ? row_at(table, i + 1)->scan - row->scan - 1 : 0;
        json_t *entry = json_pack("{sI sI sI s[]}", "scan", (json_int_t)row->scan, "time",
                                  (json_int_t)row->time * program->tick, "delay",
                                  (json_int_t)row->delay * program->tick, "values");
        if (skipped) {
            json_object_set_new(entry, row->is_before_gap ? "omitted" : "repeats",
                                json_integer(skipped));
        }
        json_array_append_new(rows, entry);
    }
    for (size_t column = 0; column < table->cells->len; column++) {
        if (is_telling(table, column)) {
            json_array_append_new(columns, column_json(table, column));
            for (size_t i = 0; i < table->rows->len; i++) {
                json_array_append_new(
                    json_object_get(json_array_get(rows, i), "values"),
                    table_value(program, about(table, column), row_at(table, i)->values[column]));
            }
        }
    }
    return json_pack("{si sI so so}", "version", TABLE_VERSION, "scans", (json_int_t)table->scan,
                     "columns", columns, "rows", rows);
}
