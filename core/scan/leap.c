#include "core/scan/leap.h"

struct leaping {
    const struct cone *cone;
    const struct controller *controller;
    struct range *ranges; /* by term */
    struct range delay;
};

static struct range cell_range(const struct leaping *self, uint32_t cell, int64_t scans)
{
    const struct controller *controller = self->controller;
    enum scan_cell_kind kind = controller->program->cells[cell].kind;
    int64_t value = kind == SCAN_INPUT ? controller->inputs[cell] : controller->values[cell];
    if (kind != SCAN_AGE) {
        return (struct range){value, value};
    }
    int64_t count = controller->values[cell + AGE_IS_RESTARTED] ? 1 : scans;
    return (struct range){value + self->delay.low, value + count * self->delay.high};
}

static void evaluate(const struct leaping *self, int64_t scans)
{
    const struct terms *terms = &self->cone->circuit->terms;
    for (uint32_t i = 0; i < terms->count; i++) {
        const struct term *term = &terms->items[i];
        if (self->cone->has_term[i]) {
            self->ranges[i] = term->kind == TERM_CELL
                                  ? cell_range(self, (uint32_t)term->value, scans)
                                  : cone_term_range(term, self->ranges);
        }
    }
}

static bool stays(const struct leaping *self, uint32_t cell)
{
    uint32_t next = self->cone->circuit->next[cell];
    return !self->cone->has_term[next] ||
           (range_is_point(self->ranges[next]) &&
            self->ranges[next].low == self->controller->values[cell]);
}

static bool is_idle(const struct leaping *self, const struct table *table)
{
    const struct scan_program *program = self->controller->program;
    bool is_idle = self->ranges[self->cone->failure].high == 0 && stays(self, program->is_assumed);
    for (uint32_t i = 0; is_idle && i < program->cell_count; i++) {
        if (self->cone->has_cell[i] && program->cells[i].kind != SCAN_INPUT) {
            is_idle = stays(self, program->cells[i].kind == SCAN_AGE ? i + AGE_IS_RESTARTED : i);
        }
    }
    size_t count = 0;
    const uint32_t *watched = table_watched(table, &count);
    for (size_t i = 0; is_idle && i < count; i++) {
        is_idle = stays(self, watched[i]);
    }
    return is_idle;
}

int64_t leap_length(const struct cone *cone, const struct controller *controller,
                    const struct table *table, struct range delay, int64_t most)
{
    g_autofree struct range *ranges = SCRATCH_NEW(struct range, cone->circuit->terms.count);
    struct leaping self = {cone, controller, ranges, delay};
    struct range lengths = {0, most};
    for (int64_t scans = most; lengths.low < lengths.high;
         scans = (lengths.low + lengths.high + 1) / 2) {
        evaluate(&self, scans);
        bool is_sure = is_idle(&self, table) && stays(&self, controller->question->first) &&
                       stays(&self, controller->question->second);
        lengths =
            is_sure ? (struct range){scans, lengths.high} : (struct range){lengths.low, scans - 1};
    }
    return lengths.low;
}

void leap_over(struct controller *controller, int64_t time)
{
    for (uint32_t i = 0; i < controller->program->cell_count; i++) {
        if (controller->program->cells[i].kind == SCAN_AGE &&
            !controller->values[i + AGE_IS_RESTARTED]) {
            controller->values[i] = MIN(controller->values[i] + time, SCAN_MAX_AGE);
        }
    }
}
