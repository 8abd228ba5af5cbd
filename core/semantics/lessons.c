#include "core/semantics/lessons.h"

/* The low half of a lesson is a cell or a bound. The high half is 1 for a cell, and else the number
 * of a pair of clocks, neither of which is the zero clock. */
enum { ABOUT_META = 1, HALF = 32 };

struct lessons lessons_new(const struct network *network)
{
    return (struct lessons){network, g_new0(bool, network->cell_count + 1), clock_uses_new()};
}

void lessons_clear(struct lessons *lessons)
{
    g_free(lessons->kept_meta);
    g_array_unref(lessons->differences);
}

uint64_t lesson_of(const struct fault *fault)
{
    if (fault->kind == FAULT_STALE_META) {
        return (uint64_t)ABOUT_META << HALF | (uint32_t)fault->values[0];
    }
    return fault->kind == FAULT_NEW_DIFFERENCE
               ? (uint64_t)fault->values[0] << HALF | (uint32_t)fault->values[1]
               : 0;
}

/* The rest of its variable is likely to be used alike. */
static bool keep_meta(struct lessons *self, uint32_t cell)
{
    bool is_new = !self->kept_meta[cell];
    for (size_t i = 0; i < self->network->variable_count; i++) {
        const struct variable *variable = &self->network->variables[i];
        for (size_t k = 0;
             cell - variable->first_cell < variable->cell_count && k < variable->cell_count; k++) {
            self->kept_meta[variable->first_cell + k] = true;
        }
    }
    self->kept_meta[cell] = true;
    return is_new;
}

static bool has_value(const struct clock_use *series, int64_t value)
{
    return series->values.low <= value && value <= series->values.high &&
           (value - series->values.low) % series->stride == 0;
}

/* A series that goes on is made twice as long, so that a counter needs few searches. */
static bool prolong(struct clock_use *series, int64_t value)
{
    struct interval *values = &series->values;
    int64_t span = values->high - values->low;
    if (span == 0) {
        series->stride = ABS(value - values->low);
    }
    if (value == values->high + series->stride) {
        values->high = value + span;
    } else if (value == values->low - series->stride) {
        values->low = value - span;
    }
    return has_value(series, value);
}

static bool add_difference(struct lessons *self, uint32_t first, uint32_t second, int64_t value)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (size_t i = 0; i < self->differences->len; i++) {
        struct clock_use *series = &g_array_index(self->differences, struct clock_use, i);
        if (series->first == first && series->second == second) {
            if (has_value(series, value)) {
                return false;
            }
            g_ptr_array_add(known, series);
        }
    }
    for (size_t i = 0; i < known->len; i++) {
        if (prolong(known->pdata[i], value)) {
            return true;
        }
    }
    struct clock_use series = {first, second, .values = interval_point(value), .stride = 1};
    g_array_append_val(self->differences, series);
    return true;
}

bool lessons_learn(struct lessons *lessons, uint64_t lesson)
{
    uint32_t topic = (uint32_t)(lesson >> HALF);
    if (topic == ABOUT_META) {
        return keep_meta(lessons, (uint32_t)lesson);
    }
    return lesson && add_difference(lessons, topic / NETWORK_MAX_CLOCKS, topic % NETWORK_MAX_CLOCKS,
                                    (int32_t)(uint32_t)lesson);
}
