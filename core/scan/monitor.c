#include "core/scan/monitor.h"

#include "core/scan/monitor_data.h"

static const struct expr *clock_test(struct building *self, uint32_t clock, enum operation op,
                                     const struct expr *bound)
{
    return EXPR_NEW(self->network, (.kind = EXPR_CLOCK_TEST, .op = op), number(self, clock),
                    number(self, 0), bound);
}

static const struct expr *clock_reset(struct building *self, uint32_t clock)
{
    return EXPR_NEW(self->network, (.kind = EXPR_CLOCK_SET), number(self, clock), number(self, 0),
                    number(self, 0));
}

static uint32_t add_location(struct building *self, const char *name, enum location_kind kind)
{
    struct pool *pool = self->network->pool;
    uint32_t index = (uint32_t)self->process.location_count;
    *POOL_APPEND(pool, self->process.locations, self->process.location_count) = (struct location){
        kind == LOCATION_COMMITTED ? pool_printf(pool, "%s%u", name, index) : name, kind,
        index == 0, .invariant = number(self, 1)};
    return index;
}

/* Both trees may be NULL. */
static struct edge *add_edge(struct building *self, uint32_t source, uint32_t target,
                             const struct expr *guard, const struct expr *update)
{
    struct edge *edge =
        POOL_APPEND(self->network->pool, self->process.edges, self->process.edge_count);
    *edge = (struct edge){source, target, .event = NO_EVENT, guard ? guard : number(self, 1),
                          update ? update : expr_list(self->network, EXPR_SEQUENCE, NULL, 0)};
    return edge;
}

static const struct expr *sequence(struct building *self, const GPtrArray *statements)
{
    return expr_list(self->network, EXPR_SEQUENCE, (const struct expr *const *)statements->pdata,
                     statements->len);
}

/* Gives the location before the new one. */
static uint32_t go_on(struct building *self, const char *name)
{
    uint32_t before = self->at;
    self->at = add_location(self, name, LOCATION_COMMITTED);
    return before;
}

/* UPPAAL tests locations only in queries, so the plant's edges keep a flag. */
static const struct expr *mirror_location(struct building *self, const struct plant_link *link)
{
    struct network *network = self->network;
    struct process *process = &network->processes[link->process];
    const struct location *location = &process->locations[link->other];
    uint32_t flag = monitor_variable(
        self, pool_printf(network->pool, "%s_at_%s", process->name, location->name),
        (struct range){0, 1}, location->is_initial, true);
    for (size_t e = 0; e < process->edge_count; e++) {
        struct edge *edge = &process->edges[e];
        if ((edge->source == link->other) != (edge->target == link->other)) {
            edge->update =
                EXPR_NEW(network, (.kind = EXPR_SEQUENCE), edge->update,
                         store_to(network, flag, number(self, edge->target == link->other)));
        }
    }
    return load_of(network, flag);
}

static const struct expr *read_link(struct building *self, const struct plant_link *link)
{
    if (link->kind == LINK_INPUT) {
        return load_of(self->network, link->other);
    }
    return self->request->is_sliced ? expr_at(self->network, link->process, link->other)
                                    : mirror_location(self, link);
}

static void read_inputs(struct building *self)
{
    struct network *network = self->network;
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    g_autofree bool *is_linked = SCRATCH_NEW(bool, self->program->cell_count);
    for (size_t i = 0; i < self->request->link_count; i++) {
        const struct plant_link *link = &self->request->links[i];
        if (link->kind != LINK_OUTPUT && self->result.cells[link->cell] != NO_CELL) {
            const struct expr *value = read_link(self, link);
            value = self->program->cells[link->cell].form == FORM_BOOL
                        ? binary(self, OP_NOT_EQUAL, value, number(self, 0))
                        : value;
            g_ptr_array_add(statements,
                            (void *)store_to(network, self->result.cells[link->cell], value));
            is_linked[link->cell] = true;
        }
    }
    if (statements->len > 0) {
        uint32_t before = go_on(self, "read");
        add_edge(self, before, self->at, NULL, sequence(self, statements));
    }
    for (uint32_t i = 0; i < self->program->cell_count && !self->translation.refusal; i++) {
        const struct scan_cell *cell = &self->program->cells[i];
        if (cell->kind != SCAN_INPUT || is_linked[i] || self->result.cells[i] == NO_CELL) {
            continue;
        }
        if ((uint64_t)cell->range.high - (uint64_t)cell->range.low >= MAX_CHOICES ||
            self->process.edge_count > NETWORK_MAX_EDGES / 2) {
            self->translation.refusal = pool_printf(
                network->pool,
                "a network needs an edge for each value of the input %s; narrow it with --input",
                cell->name);
            return;
        }
        uint32_t before = go_on(self, "read");
        for (int64_t value = cell->range.low; value <= cell->range.high; value++) {
            add_edge(self, before, self->at, NULL,
                     store_to(network, self->result.cells[i], number(self, value)));
        }
    }
}

static const struct expr *bound_of(struct building *self, uint32_t term)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    const struct expr *bound = NULL;
    translate_terms(&self->translation, &term, 1, statements, &bound);
    if (statements->len == 0) {
        return bound;
    }
    uint32_t cell = monitor_scratch(self, pool_printf(self->network->pool, "bound%u", self->at),
                                    self->cone->term_ranges[term]);
    g_ptr_array_add(statements, (void *)store_to(self->network, cell, bound));
    uint32_t before = go_on(self, "bound");
    add_edge(self, before, self->at, NULL, sequence(self, statements));
    return load_of(self->network, cell);
}

/* `side` is that of the clock in a TERM_LESS. */
static void compare_clock(struct building *self, uint32_t number_of_term, size_t side)
{
    struct network *network = self->network;
    const struct term *term = &self->circuit->terms.items[number_of_term];
    uint32_t age = age_at(self, term->operands[side]);
    const struct expr *bound = bound_of(self, term->operands[!side]);
    const struct expr *runs = load_of(network, self->result.cells[age + AGE_IS_RUNNING]);
    enum operation strict = side ? OP_GREATER : OP_LESS;
    const struct expr *holds =
        self->is_dense
            ? clock_test(self, self->clocks[age], strict, bound)
            : clock_test(self, self->clocks[age], side ? OP_GREATER_EQUAL : OP_LESS_EQUAL,
                         binary(self, OP_ADD, bound, number(self, side ? 1 : -1)));
    uint32_t flag =
        monitor_scratch(self, pool_printf(network->pool, "test%u", self->at), (struct range){0, 1});
    uint32_t before = go_on(self, "time");
    add_edge(self, before, self->at, expr_not(network, runs), NULL);
    add_edge(self, before, self->at, expr_and(network, runs, holds),
             store_to(network, flag, number(self, 1)));
    add_edge(self, before, self->at,
             expr_and(network, runs,
                      clock_test(self, self->clocks[age], comparison_negated(strict), bound)),
             NULL);
    self->translation.given[number_of_term] = load_of(network, flag);
}

static void compare_clocks(struct building *self)
{
    const struct terms *terms = &self->circuit->terms;
    for (uint32_t i = 0; i < terms->count; i++) {
        bool is_open = self->cone->has_term[i] && terms->items[i].kind == TERM_LESS &&
                       !range_is_point(self->cone->term_ranges[i]);
        for (size_t side = 0; is_open && side < 2; side++) {
            uint32_t age = age_at(self, terms->items[i].operands[side]);
            if (age != NO_CELL && self->clocks[age]) {
                compare_clock(self, i, side);
            }
        }
    }
}

static const struct expr *age_update(struct building *self, uint32_t age,
                                     const struct expr *restarts, const struct expr *runs)
{
    struct network *network = self->network;
    const struct expr *is_zero = expr_or(network, restarts, expr_not(network, runs));
    if (self->clocks[age]) {
        return EXPR_NEW(network, (.kind = EXPR_CONDITIONAL), is_zero,
                        clock_reset(self, self->clocks[age]),
                        expr_list(network, EXPR_SEQUENCE, NULL, 0));
    }
    uint32_t cell = self->result.cells[age];
    const struct expr *older =
        binary(self, OP_MINIMUM, self->translation.given[circuit_cell(self->circuit, age)],
               number(self, network->cells[cell].max));
    return store_to(network, cell,
                    EXPR_NEW(network, (.kind = EXPR_CONDITIONAL), is_zero, number(self, 0), older));
}

static void rule_out(struct building *self, const struct expr *condition, const char *reason,
                     GPtrArray *statements)
{
    if (!expr_is(condition, 0)) {
        g_ptr_array_add(statements,
                        (void *)EXPR_NEW(self->network, (.kind = EXPR_ASSERT, .reason = reason),
                                         expr_not(self->network, condition)));
    }
}

static void run_program(struct building *self)
{
    struct network *network = self->network;
    size_t count = self->program->cell_count;
    g_autofree uint32_t *terms = SCRATCH_NEW(uint32_t, count + 2);
    g_autofree const struct expr **values = SCRATCH_NEW(const struct expr *, count + 2);
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    for (uint32_t i = 0; i < count; i++) {
        bool is_age = self->program->cells[i].kind == SCAN_AGE && self->cone->has_cell[i];
        terms[i] = is_age               ? self->circuit->next[i + AGE_IS_RESTARTED]
                   : self->is_stored[i] ? self->circuit->next[i]
                                        : 0;
    }
    terms[count] = self->cone->overrun;
    terms[count + 1] = self->cone->failure;
    translate_terms(&self->translation, terms, count + 2, statements, values);
    rule_out(self, values[count], self->result.overrun, statements);
    rule_out(self, values[count + 1], "the PLC program divides by zero or has a bad index",
             statements);
    for (uint32_t i = 0; i < count; i++) {
        if (self->program->cells[i].kind == SCAN_AGE && self->cone->has_cell[i]) {
            g_ptr_array_add(statements,
                            (void *)age_update(self, i, values[i], values[i + AGE_IS_RUNNING]));
        } else if (self->is_stored[i]) {
            g_ptr_array_add(statements,
                            (void *)store_to(network, self->result.cells[i], values[i]));
        }
    }
    g_ptr_array_extend(statements, self->clearing, NULL, NULL);
    self->result.running = go_on(self, "ran");
    add_edge(self, self->result.running, self->at, NULL, sequence(self, statements));
}

static const struct expr *flag_of(struct building *self, uint32_t cell)
{
    return load_of(self->network, self->result.cells[cell]);
}

static void announce(struct building *self, struct edge *edge)
{
    const struct channel *channel = plant_scan_channel(self->network);
    if (channel) {
        edge->kind = EDGE_SEND;
        edge->channel = number(self, channel - self->network->channels);
    }
}

static void observe(struct building *self, uint32_t observed)
{
    struct network *network = self->network;
    struct range cycle = self->program->cycle;
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    for (size_t i = 0; i < self->request->link_count; i++) {
        const struct plant_link *link = &self->request->links[i];
        if (link->kind == LINK_OUTPUT) {
            g_ptr_array_add(statements,
                            (void *)store_to(network, link->other, flag_of(self, link->cell)));
        }
    }
    /* The guards of those who hear the signal must see the outputs, so these go first. */
    uint32_t source = self->at;
    const struct expr *guard = flag_of(self, self->program->is_assumed);
    if (statements->len > 0) {
        source = add_location(self, "wrote", LOCATION_COMMITTED);
        add_edge(self, self->at, source, guard, sequence(self, statements));
    }
    for (int64_t gap = cycle.low; gap <= (self->has_gap ? cycle.high : cycle.low); gap++) {
        const struct expr *update = clock_reset(self, self->cycle_clock);
        if (self->has_gap) {
            update = EXPR_NEW(network, (.kind = EXPR_SEQUENCE), update,
                              store_to(network, self->gap, number(self, gap)));
        }
        announce(self, add_edge(self, source, observed, guard, update));
    }
    self->process.locations[observed].invariant =
        clock_test(self, self->cycle_clock, OP_LESS_EQUAL, monitor_delay_bound(self, cycle.high));
    add_edge(
        self, observed, 0,
        clock_test(self, self->cycle_clock, OP_GREATER_EQUAL, monitor_delay_bound(self, cycle.low)),
        NULL);
}

/* A run that the assumptions cut is no infinite run, so it refutes nothing. */
static void translate_query(struct building *self, const struct scan_question *question,
                            struct query *query, const struct expr *is_observed,
                            const struct expr *is_cut)
{
    static const enum temporal temporals[] = {TEMPORAL_EF, TEMPORAL_AG, TEMPORAL_EG, TEMPORAL_AF};
    struct network *network = self->network;
    const struct expr *is_seen = expr_and(network, is_observed, flag_of(self, question->first));
    const struct expr *is_kept =
        expr_or(network, expr_not(network, is_observed), flag_of(self, question->first));
    if (question->kind == QUESTION_LEADS_TO) {
        query->kind = QUERY_LEADS_TO;
        query->formula = is_seen;
        query->response = expr_or(
            network, expr_and(network, is_observed, flag_of(self, question->second)), is_cut);
        return;
    }
    const struct expr *formulas[] = {is_seen, is_kept,
                                     expr_and(network, is_kept, expr_not(network, is_cut)),
                                     expr_or(network, is_seen, is_cut)};
    query->formula = expr_temporal(network, temporals[question->kind], formulas[question->kind]);
}

static void build(struct building *self)
{
    const struct monitor_request *request = self->request;
    struct network *network = self->network;
    monitor_choose_time(self);
    monitor_add_variables(self);
    add_location(self, "scan", LOCATION_COMMITTED);
    read_inputs(self);
    compare_clocks(self);
    run_program(self);
    if (self->translation.refusal) {
        return;
    }
    uint32_t observed = add_location(self, "observed", LOCATION_NORMAL);
    observe(self, observed);
    const struct expr *is_cut = number(self, 0);
    if (self->circuit->next[self->program->is_assumed] != TERM_TRUE) {
        uint32_t cut = add_location(self, "cut", LOCATION_NORMAL);
        add_edge(self, self->at, cut, expr_not(network, flag_of(self, self->program->is_assumed)),
                 NULL);
        is_cut = expr_at(network, self->result.process, cut);
    }
    *POOL_APPEND(network->pool, network->processes, network->process_count) = self->process;
    for (size_t i = 0; i < request->query_count; i++) {
        if (request->queries[i].kind == QUERY_FORMULA) {
            translate_query(self, &request->questions[i], &request->queries[i],
                            expr_at(network, self->result.process, observed), is_cut);
        }
    }
}

struct monitor monitor_add(const struct monitor_request *request, struct network *network)
{
    const struct scan_program *program = request->program;
    struct pool *pool = network->pool;
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GPtrArray) clearing = g_ptr_array_new();
    struct building self = {request,
                            program,
                            network,
                            .result = {(uint32_t)network->process_count,
                                       .cells = POOL_NEW(pool, uint32_t, program->cell_count)},
                            .process.name = "Scan",
                            .roots = roots,
                            clearing,
                            POOL_NEW(pool, bool, program->cell_count),
                            POOL_NEW(pool, uint32_t, program->cell_count),
                            .is_dense = network->process_count > 0};
    monitor_find_cone(&self);
    self.translation = (struct translation){
        network, self.cone, POOL_NEW(pool, const struct expr *, self.circuit->terms.count),
        pool_strdup(pool, self.cone->unsupported)};
    if (!self.translation.refusal) {
        build(&self);
    }
    self.result.refusal = self.translation.refusal;
    cone_free(self.cone);
    circuit_free(self.circuit);
    return self.result;
}
