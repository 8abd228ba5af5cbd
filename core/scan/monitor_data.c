#include "core/scan/monitor_data.h"

#include "dbm/bound.h"

/* Elements become scalars: each has a range of its own, and some may be left out. */
static const char *scalar_name(struct building *self, const char *prefix, const char *name)
{
    g_autoptr(GString) text = g_string_new(name);
    g_string_replace(text, "[-", "_m", 0);
    g_string_replace(text, "[", "_", 0);
    g_string_replace(text, "]", "", 0);
    return pool_printf(self->network->pool, "%s%s", prefix, text->str);
}

uint32_t monitor_variable(struct building *self, const char *name, struct range range,
                          int64_t initial, bool is_boolean)
{
    struct network *network = self->network;
    const char *own = scalar_name(self, self->request->link_count ? "plc_" : "", name);
    if (!range_holds(form_range(FORM_I32), initial)) {
        self->translation.refusal =
            "a network has no REAL values, and none beyond 32 bits with a sign";
    }
    uint32_t cell = network_add_cell(
        network, (struct cell){own, (int32_t)CLAMP(range.low, INT32_MIN, INT32_MAX),
                               (int32_t)CLAMP(range.high, INT32_MIN, INT32_MAX), (int32_t)initial,
                               CELL_STATE, is_boolean});
    *POOL_APPEND(network->pool, network->variables, network->variable_count) =
        (struct variable){own, VARIABLE_DATA, cell, 1, false};
    return cell;
}

uint32_t monitor_scratch(struct building *self, const char *name, struct range range)
{
    uint32_t cell = monitor_variable(self, name, range, MAX(range.low, INT32_MIN),
                                     range.low == 0 && range.high == 1);
    g_ptr_array_add(self->clearing,
                    (void *)store_to(self->network, cell, number(self, MAX(range.low, INT32_MIN))));
    return cell;
}

static uint32_t add_clock(struct building *self, const char *name)
{
    struct network *network = self->network;
    const char *own = scalar_name(self, "", name);
    uint32_t cell = network_add_clock(network, own);
    *POOL_APPEND(network->pool, network->variables, network->variable_count) =
        (struct variable){own, VARIABLE_CLOCK, cell, 1, false};
    return (uint32_t)network->clock_count - 1;
}

static void store_cell(struct building *self, uint32_t cell)
{
    self->is_stored[cell] = true;
    g_array_append_val(self->roots, self->circuit->next[cell]);
}

/* Gives whether the ranges show that no loop takes more turns. */
static bool unroll(struct building *self, uint32_t turns)
{
    const struct monitor_request *request = self->request;
    const struct scan_program *program = self->program;
    struct scan_question all = {.begin = program->common_end, (uint32_t)program->code_count};
    g_clear_pointer(&self->cone, cone_free);
    g_clear_pointer(&self->circuit, circuit_free);
    self->circuit = circuit_new(program, &all, turns);
    g_array_set_size(self->roots, 0);
    store_cell(self, program->is_assumed);
    for (size_t i = 0; i < request->query_count; i++) {
        if (request->queries[i].kind == QUERY_FORMULA) {
            store_cell(self, request->questions[i].first);
            store_cell(self, request->questions[i].second);
        }
    }
    for (size_t i = 0; i < request->link_count; i++) {
        if (request->links[i].kind == LINK_OUTPUT) {
            store_cell(self, request->links[i].cell);
        }
    }
    for (uint32_t i = 0; !request->is_sliced && i < program->cell_count; i++) {
        const struct scan_cell *cell = &program->cells[i];
        if (cell->kind == SCAN_STATE && !cell->is_hidden && !cell->is_pin) {
            store_cell(self, i);
        }
    }
    self->cone = cone_new(self->circuit, (const uint32_t *)self->roots->data, self->roots->len);
    self->result.overrun = pool_printf(
        self->network->pool,
        "a loop of the PLC program takes more than the %u turns that its network has", turns);
    return self->cone->unsupported || self->cone->term_ranges[self->cone->overrun].high == 0;
}

/* Turns that are not known to be needed would only swell the network. */
void monitor_find_cone(struct building *self)
{
    for (uint32_t turns = CIRCUIT_FIRST_TURNS; turns <= CIRCUIT_MAX_TURNS;
         turns *= CIRCUIT_TURNS_GROWTH) {
        if (unroll(self, turns)) {
            return;
        }
    }
    unroll(self, CIRCUIT_FIRST_TURNS);
}

/* An age can be a clock if it is only ever compared, and not with another. */
static void choose_clocks(struct building *self)
{
    const struct terms *terms = &self->circuit->terms;
    g_autofree bool *is_data = SCRATCH_NEW(bool, self->program->cell_count);
    for (uint32_t i = 0; i < terms->count; i++) {
        const struct term *term = &terms->items[i];
        for (unsigned k = 0; self->cone->has_term[i] && k < term_arity(term); k++) {
            uint32_t age = age_at(self, term->operands[k]);
            if (age != NO_CELL) {
                is_data[age] |=
                    term->kind != TERM_LESS || age_at(self, term->operands[!k]) != NO_CELL;
            }
        }
        if (self->cone->has_term[i] && age_at(self, i) != NO_CELL) {
            is_data[term->value] |= self->cone->horizons[i] > DBM_MAX_CONSTANT;
        }
    }
    for (uint32_t i = 0; i < self->program->cell_count; i++) {
        if (self->cone->has_cell[i] && self->program->cells[i].kind == SCAN_AGE) {
            self->clocks[i] = is_data[i] ? 0 : add_clock(self, self->program->cells[i].name);
            self->has_gap |= is_data[i];
        }
    }
}

void monitor_choose_time(struct building *self)
{
    const struct monitor_request *request = self->request;
    struct range cycle = self->program->cycle;
    self->cycle_clock = add_clock(self, "since_scan");
    choose_clocks(self);
    /* Between closed guards lie time-locks, which reachability alone does not see. */
    for (size_t i = 0; !self->is_dense && i < request->query_count; i++) {
        self->has_gap |= request->questions[i].kind > QUESTION_ALWAYS;
    }
    self->has_gap &= !range_is_point(cycle);
    if (cycle.high > DBM_MAX_CONSTANT || (self->has_gap && cycle.high - cycle.low >= MAX_CHOICES)) {
        self->translation.refusal = "the cycle is too long or varies too much for a network";
    } else if (self->has_gap) {
        self->gap = monitor_variable(self, "gap", cycle, cycle.low, false);
    }
}

const struct expr *monitor_delay_bound(struct building *self, int64_t otherwise)
{
    return self->has_gap ? load_of(self->network, self->gap) : number(self, otherwise);
}

void monitor_add_variables(struct building *self)
{
    for (uint32_t i = 0; i < self->program->cell_count; i++) {
        const struct scan_cell *cell = &self->program->cells[i];
        bool is_read = self->cone->has_cell[i];
        self->result.cells[i] = NO_CELL;
        if (self->clocks[i] || (!is_read && !self->is_stored[i])) {
            continue;
        }
        uint32_t term = is_read ? circuit_cell(self->circuit, i) : TERM_FALSE;
        struct range range =
            is_read ? self->cone->cell_ranges[i] : self->cone->term_ranges[self->circuit->next[i]];
        if (cell->kind == SCAN_AGE) {
            range.high = self->cone->horizons[term];
        }
        self->is_stored[i] |= cell->kind == SCAN_STATE;
        range = cell->kind == SCAN_INPUT
                    ? range
                    : range_join(range, (struct range){cell->initial, cell->initial});
        self->result.cells[i] = cell->kind == SCAN_INPUT && self->request->is_sliced
                                    ? monitor_scratch(self, cell->name, range)
                                    : monitor_variable(self, cell->name, range,
                                                       CLAMP(cell->initial, range.low, range.high),
                                                       cell->form == FORM_BOOL);
        const struct expr *value = load_of(self->network, self->result.cells[i]);
        if (is_read) {
            self->translation.given[term] =
                cell->kind == SCAN_AGE ? binary(self, OP_ADD, value,
                                                monitor_delay_bound(self, self->program->cycle.low))
                                       : value;
        }
    }
}
