#include "core/scan/audit.h"

#include "core/scan/table.h"

#include <inttypes.h>

struct auditing {
    const struct scan_program *program;
    const json_t *columns;
    uint32_t *cells; /* by column */
    struct controller *controller;
    struct pace *pace;
    int64_t scans, time;
};

static int64_t number_of(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static char *find_cells(struct auditing *self)
{
    const struct scan_program *program = self->program;
    g_autoptr(GHashTable) cells = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < program->cell_count; i++) {
        if (!program->cells[i].is_hidden) {
            g_hash_table_insert(cells, (char *)program->cells[i].name, (void *)&program->cells[i]);
        }
    }
    for (size_t i = 0; i < json_array_size(self->columns); i++) {
        const char *name =
            json_string_value(json_object_get(json_array_get(self->columns, i), "name"));
        const struct scan_cell *cell = g_hash_table_lookup(cells, name ? name : "");
        if (!cell) {
            return g_strdup_printf("column %zu: the program has no variable '%s'", i + 1,
                                   name ? name : "");
        }
        self->cells[i] = (uint32_t)(cell - program->cells);
    }
    return NULL;
}

static int64_t input_value(const struct scan_program *program, const struct scan_cell *cell,
                           const json_t *value)
{
    for (size_t i = 0; i < cell->enumerator_count; i++) {
        if (g_strcmp0(cell->enumerators[i].name, json_string_value(value)) == 0) {
            return cell->enumerators[i].value;
        }
    }
    return json_is_string(value) ? (int64_t)g_ascii_strtoull(json_string_value(value), NULL, 10)
                                 : json_is_true(value) + json_integer_value(value) /
                                                             (cell->is_time ? program->tick : 1);
}

static const char *scan(struct auditing *self, int64_t delay)
{
    if (self->scans++ > 0 ? !range_holds(self->program->cycle, delay) : delay != 0) {
        return "its time does not fit the cycle";
    }
    if (!pace_affords(self->pace, self->program->code_count * sizeof *self->program->code + 1)) {
        return "the check was cut short";
    }
    self->time += delay;
    uint32_t failure = controller_scan(self->controller, delay);
    return controller_is_assumed(self->controller, failure) ? NULL : "an assumption does not hold";
}

/* The scans before a row repeat the inputs of the one above, with the longer delays first. */
static const char *reach_row(struct auditing *self, const json_t *row)
{
    const json_t *values = json_object_get(row, "values");
    int64_t time = CLAMP(number_of(row, "time") / self->program->tick, 0, SCAN_MAX_AGE);
    const char *fault = number_of(row, "scan") > self->scans ? NULL : "the scans are out of order";
    for (int64_t left; !fault && (left = number_of(row, "scan") - self->scans) > 1;) {
        int64_t span = time -
                       CLAMP(number_of(row, "delay") / self->program->tick, 0, SCAN_MAX_AGE) -
                       self->time;
        fault = scan(self, span / (left - 1) + (span % (left - 1) > 0));
    }
    for (size_t i = 0; !fault && i < json_array_size(self->columns); i++) {
        const struct scan_cell *cell = &self->program->cells[self->cells[i]];
        if (cell->kind == SCAN_INPUT &&
            json_is_true(json_object_get(json_array_get(self->columns, i), "input"))) {
            int64_t value = input_value(self->program, cell, json_array_get(values, i));
            self->controller->inputs[self->cells[i]] = value;
            fault = range_holds(cell->range, value) ? NULL : "an input is outside its range";
        }
    }
    return fault ? fault : scan(self, time - self->time);
}

static char *audit_row(struct auditing *self, const json_t *row)
{
    const char *fault =
        json_object_get(row, "omitted") ? "the table leaves scans out" : reach_row(self, row);
    if (fault) {
        return g_strdup_printf("scan %" PRId64 ": %s", self->scans, fault);
    }
    for (size_t i = 0; i < json_array_size(self->columns); i++) {
        const struct scan_cell *cell = &self->program->cells[self->cells[i]];
        bool is_input = json_is_true(json_object_get(json_array_get(self->columns, i), "input"));
        const int64_t *values = is_input && cell->kind == SCAN_INPUT ? self->controller->inputs
                                                                     : self->controller->values;
        json_auto_t *value = table_value(self->program, cell, values[self->cells[i]]);
        const json_t *saved = json_array_get(json_object_get(row, "values"), i);
        /* Saved reals are rounded. */
        bool is_near =
            json_is_real(value) && ABS(json_real_value(value) - json_number_value(saved)) <=
                                       1e-9 * ABS(json_real_value(value));
        if (!is_near && !json_equal(value, saved)) {
            return g_strdup_printf("scan %" PRId64 ": %s has another value", self->scans,
                                   cell->name);
        }
    }
    return NULL;
}

char *scan_table_audit(const struct scan_program *program, const json_t *table, struct pace *pace)
{
    const json_t *columns = json_object_get(table, "columns");
    const json_t *rows = json_object_get(table, "rows");
    if (number_of(table, "version") != TABLE_VERSION || json_array_size(rows) == 0) {
        return g_strdup("the start: this is no scan table that this version reads");
    }
    g_autofree uint32_t *cells = SCRATCH_NEW(uint32_t, json_array_size(columns) + 1);
    struct scan_question none = {.begin = program->common_end, program->common_end};
    struct auditing self = {program, columns, cells, .controller = controller_new(program, &none),
                            .pace = pace};
    char *fault = find_cells(&self);
    for (size_t i = 0; !fault && i < json_array_size(rows); i++) {
        fault = audit_row(&self, json_array_get(rows, i));
    }
    controller_free(self.controller);
    return fault;
}
