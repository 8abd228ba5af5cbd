/* monitor_data.h: the variables and clocks in which a monitor keeps a program's cells and time. */
#pragma once

#include "core/scan/monitor.h"
#include "core/scan/translation.h"

enum { MAX_CHOICES = 1 << 16 };

struct building {
    const struct monitor_request *request;
    const struct scan_program *program;
    struct network *network;
    struct circuit *circuit;
    struct cone *cone;
    struct translation translation;
    struct monitor result;
    struct process process;
    GArray *roots;
    GPtrArray *clearing; /* statements that forget what a scan picked */
    bool *is_stored;     /* by cell */
    uint32_t *clocks;    /* by cell: that of an age, or 0 if it is counted */
    uint32_t at;         /* the last location of the row */
    uint32_t cycle_clock, gap;
    bool is_dense; /* there is a plant; without one, clocks have closed guards */
    bool has_gap;  /* each delay is a whole number that is picked beforehand, into `gap` */
};

static inline const struct expr *number(struct building *self, int64_t value)
{
    return expr_constant(self->network, (int32_t)value);
}

static inline const struct expr *binary(struct building *self, enum operation op,
                                        const struct expr *left, const struct expr *right)
{
    return expr_binary(self->network, op, left, right, (struct span){0});
}

static inline uint32_t age_at(const struct building *self, uint32_t term)
{
    const struct term *leaf = &self->circuit->terms.items[term];
    return leaf->kind == TERM_CELL && self->program->cells[leaf->value].kind == SCAN_AGE
               ? (uint32_t)leaf->value
               : NO_CELL;
}

uint32_t monitor_variable(struct building *self, const char *name, struct range range,
                          int64_t initial, bool is_boolean);
uint32_t monitor_scratch(struct building *self, const char *name, struct range range);
/* Sets the circuit too. */
void monitor_find_cone(struct building *self);
void monitor_choose_time(struct building *self);
const struct expr *monitor_delay_bound(struct building *self, int64_t otherwise);
void monitor_add_variables(struct building *self);
