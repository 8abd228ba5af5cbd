/* The system as a bag of facts. */
#include "core/eval/forecast.h"
#include "core/reduce/painter.h"

/* A sort with a wider cell in the state is taken for numbers. */
enum { WIDEST_SPAN = 1023 };

struct studio {
    struct painter painter;
    const struct observations *observations;
    struct portrait *portrait;
    struct pool *pool;
    GHashTable *settled; /* by tree */
    GArray *facts;
};

/* The tree with the value of each variable that has only one, such as a parameter. */
static const struct expr *settle(struct network *scratch, const struct layout *layout,
                                 const struct expr *tree)
{
    if (tree->kind == EXPR_LOAD && tree->operands[0]->kind == EXPR_CELL) {
        const struct field *field = &layout->cells[tree->operands[0]->value];
        bool is_fixed = field->kind == FIELD_PACKED && field->span == 0;
        return is_fixed ? expr_constant(scratch, field->low) : tree;
    }
    g_autofree const struct expr **operands = g_new(const struct expr *, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        operands[i] = settle(scratch, layout, tree->operands[i]);
    }
    return expr_with_operands(scratch, tree, operands);
}

static uint32_t paint_code(struct studio *self, const struct expr *tree, uint32_t use)
{
    struct painter *painter = &self->painter;
    const struct expr *settled = g_hash_table_lookup(self->settled, tree);
    if (tree && !settled && !painter_gives_up(painter)) {
        settled = settle(&painter->scratch, &painter->system->program->layout, tree);
        g_hash_table_insert(self->settled, (void *)tree, (void *)settled);
    }
    return paint_tree(painter, settled, use);
}

static uint32_t paint_number(struct painter *painter, int64_t number)
{
    return paint_value(painter, SORT_PLAIN, (int32_t)number);
}

static uint32_t paint_event(struct painter *painter, uint32_t process, uint32_t event)
{
    return paint_point(painter, (struct meaning){POINT_OTHER, (int32_t)event}, process + 1);
}

static void add_process(struct studio *self, uint32_t number)
{
    struct painter *painter = &self->painter;
    const struct process *process = &painter->scratch.processes[number];
    uint32_t point = self->portrait->processes[number] = paint_process(painter, number);
    for (uint32_t i = 0; i < process->location_count; i++) {
        const struct location *location = &process->locations[i];
        /* They are run in the order of the processes, and a false one hides a later fault. */
        painter->gives_up |= tree_may_fail(painter->system->program, location->invariant);
        uint32_t kind = paint_number(painter, location->kind);
        numbers_add(self->facts, PAINT(painter, SHAPE_LOCATION, i, point, kind,
                                       paint_code(self, location->invariant, USE_TRUTH)));
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        uint32_t parts[6] = {point, paint_number(painter, edge->source)};
        parts[2] = paint_number(painter, edge->target);
        parts[3] = edge->kind == EDGE_EVENT ? paint_event(painter, number, edge->event)
                                            : paint_code(self, edge->channel, SORT_CHANNEL);
        parts[4] = paint_code(self, edge->guard, USE_TRUTH);
        parts[5] = paint_code(self, edge->update, USE_NONE);
        numbers_add(self->facts, paint_tuple(painter, label_of(SHAPE_EDGE, edge->kind), parts,
                                             G_N_ELEMENTS(parts)));
    }
}

/* The stage of a party within its step. A guard that fails hides those of later parties, and the
 * locations of some of them decide whether it is run. So they all keep their order. */
static uint32_t stage_of_port(struct painter *painter, struct row *row, const struct port *port)
{
    const struct process *process = &painter->scratch.processes[port->process];
    bool may_fail = row->floor > row->start;
    footprint_clear(painter->footprint);
    for (size_t i = 0; i < port->starts[process->location_count]; i++) {
        const struct edge *edge = &process->edges[port->moves[i]->edge];
        footprint_add(painter->footprint, edge->update);
        may_fail |=
            edge->kind == EDGE_EVENT && tree_may_fail(painter->system->program, edge->guard);
        /* The pieces into which such guards cut a zone depend on the order of the receivers. */
        painter->gives_up |= edge->kind == EDGE_RECEIVE && (edge->guard->traits & TRAIT_CLOCK_TEST);
    }
    return row_next_stage(painter, row, may_fail);
}

static void add_vector(struct studio *self, const struct sync_vector *vector)
{
    struct painter *painter = &self->painter;
    GArray *parties = numbers_new();
    struct row row = row_begin(painter);
    for (size_t i = 0; i < vector->party_count; i++) {
        struct sync_party party = vector->parties[i];
        const struct port *port = system_event_port(painter->system, party.process, party.event);
        uint32_t stage = port ? stage_of_port(painter, &row, port) : 0;
        uint32_t process = paint_process(painter, party.process);
        numbers_add(parties, PAINT(painter, SHAPE_PARTY, 2 * stage + party.is_weak, process,
                                   paint_event(painter, party.process, party.event)));
    }
    numbers_add(self->facts, paint_bag(painter, label_of(SHAPE_VECTOR, 0), parties));
}

static void add_channel(struct studio *self, uint32_t number)
{
    struct painter *painter = &self->painter;
    const struct channel *channel = &painter->scratch.channels[number];
    const struct port_list *ports = &painter->system->receivers[number];
    GArray *receivers = numbers_new();
    struct row row = row_begin(painter);
    for (size_t i = 0; channel->is_broadcast && i < ports->count; i++) {
        uint32_t stage = stage_of_port(painter, &row, &ports->ports[i]);
        numbers_add(receivers, PAINT(painter, SHAPE_PARTY, stage,
                                     paint_process(painter, ports->ports[i].process)));
    }
    uint32_t order = paint_bag(painter, label_of(SHAPE_VECTOR, 1), receivers);
    numbers_add(self->facts,
                PAINT(painter, SHAPE_CHANNEL, 2U * channel->is_broadcast + channel->is_urgent,
                      order, paint_value(painter, SORT_CHANNEL, (int32_t)number)));
}

/* A signature can only be renamed between clocks with the same limits. */
static void add_limits(struct studio *self, uint32_t clock, const struct limit_source *source)
{
    struct painter *painter = &self->painter;
    bool is_anywhere = source->process == NO_PROCESS;
    size_t count = is_anywhere ? 1 : painter->scratch.processes[source->process].location_count;
    g_autoptr(GArray) parts = numbers_new();
    numbers_add(parts, paint_value(painter, SORT_CLOCK, (int32_t)clock));
    numbers_add(parts,
                is_anywhere ? paint_number(painter, 0) : paint_process(painter, source->process));
    for (size_t i = 0; i < count; i++) {
        numbers_add(parts, paint_number(painter, source->by_location[i].lower));
        numbers_add(parts, paint_number(painter, source->by_location[i].upper));
    }
    numbers_add(self->facts, paint_tuple(painter, label_of(SHAPE_LIMITS, 0),
                                         (const uint32_t *)parts->data, parts->len));
}

static void add_bound(struct studio *self, const struct varying_bound *bound)
{
    struct painter *painter = &self->painter;
    g_autoptr(GArray) parts = numbers_new();
    numbers_add(parts, paint_value(painter, SORT_CLOCK, (int32_t)bound->clock));
    numbers_add(parts, paint_process(painter, bound->process));
    numbers_add(parts, paint_tree(painter, bound->tree, SORT_PLAIN));
    numbers_add(parts, paint_number(painter, bound->top));
    for (size_t i = 0; i < painter->scratch.processes[bound->process].location_count; i++) {
        numbers_add(parts, paint_number(painter, bound->sides[i]));
    }
    numbers_add(self->facts, paint_tuple(painter, label_of(SHAPE_LIMITS, 1),
                                         (const uint32_t *)parts->data, parts->len));
}

static void add_synchronisation(struct studio *self)
{
    struct painter *painter = &self->painter;
    const struct network *network = &painter->scratch;
    for (size_t i = 0; i < network->sync_vector_count && !painter_gives_up(painter); i++) {
        add_vector(self, &network->sync_vectors[i]);
    }
    for (uint32_t i = 0; i < network->channel_count && !painter_gives_up(painter); i++) {
        add_channel(self, i);
    }
    for (uint32_t i = 1; i < network->clock_count && !painter_gives_up(painter); i++) {
        const struct subject *subject = &painter->system->subjects[i];
        add_limits(self, i, &subject->first);
        for (size_t k = 0; k < subject->other_count; k++) {
            add_limits(self, i, &subject->others[k]);
        }
        for (size_t k = 0; k < subject->bound_count; k++) {
            add_bound(self, &subject->bounds[k]);
        }
    }
}

static void add_code(struct studio *self)
{
    struct painter *painter = &self->painter;
    const struct network *network = &painter->scratch;
    memset(painter->functions, 0xFF, network->function_count * sizeof *painter->functions);
    g_array_set_size(self->facts, 0);
    for (uint32_t i = 0; i < network->process_count && !painter_gives_up(painter); i++) {
        add_process(self, i);
    }
    uint32_t before = paint_code(self, network->before_update, USE_NONE);
    numbers_add(self->facts, PAINT(painter, SHAPE_FIXED, 0, before,
                                   paint_code(self, network->after_update, USE_NONE)));
    for (uint32_t i = 0; i < self->observations->goal_count; i++) {
        numbers_add(self->facts, PAINT(painter, SHAPE_FIXED, i + 1,
                                       paint_code(self, self->observations->goals[i], SORT_PLAIN)));
    }
}

static bool is_in_state(const struct field *field)
{
    return field->kind == FIELD_PACKED && field->span > 0;
}

/* A range is the values of its sort that a cell can hold. */
struct range {
    uint32_t sort;
    int32_t low;
    uint32_t span;
    uint32_t term;
    uint32_t *values;
};

static guint hash_range(const void *item)
{
    const struct range *range = item;
    return (guint)colours_mixed(range->sort, label_of(range->span, (uint32_t)range->low));
}

static gboolean are_same_range(const void *left, const void *right)
{
    return memcmp(left, right, offsetof(struct range, term)) == 0;
}

static struct range *range_of(struct studio *self, GHashTable *ranges, uint32_t cell)
{
    const struct field *field = &self->painter.system->program->layout.cells[cell];
    struct range wanted = {sort_of_cell(&self->painter, cell), field->low, field->span,
                           .term = NO_TERM};
    struct range *range = g_hash_table_lookup(ranges, &wanted);
    if (!range) {
        g_hash_table_add(ranges, range = pool_copy(self->pool, &wanted, sizeof wanted));
    }
    return range;
}

static void list_values(struct studio *self, struct range *range)
{
    if (range->sort != SORT_PLAIN && !range->values) {
        range->values = POOL_NEW(self->pool, uint32_t, range->span + 1);
        for (uint32_t i = 0; i <= range->span; i++) {
            range->values[i] = paint_value(&self->painter, range->sort, range->low + (int32_t)i);
        }
        self->painter.effort += range->span;
    }
}

/* Every value that can flow in a sort has a point by now. */
static uint32_t paint_range(struct painter *painter, const struct range *range)
{
    if (range->sort == SORT_PLAIN) {
        return PAINT(painter, SHAPE_RANGE, range->span, paint_number(painter, range->low));
    }
    const GArray *values = painter->values->pdata[range->sort];
    GArray *held = numbers_new();
    for (size_t i = 0; values && i < values->len; i++) {
        if (number_at(values, i) - (uint32_t)range->low <= range->span) {
            numbers_add(held, paint_value(painter, range->sort, (int32_t)number_at(values, i)));
        }
    }
    return paint_bag(painter, label_of(SHAPE_RANGE, 0), held);
}

static void add_cells(struct studio *self)
{
    struct painter *painter = &self->painter;
    const struct field *fields = painter->system->program->layout.cells;
    g_autoptr(GHashTable) ranges = g_hash_table_new(hash_range, are_same_range);
    for (uint32_t i = 0; i < painter->scratch.cell_count && !painter_gives_up(painter); i++) {
        self->portrait->cells[i] = is_in_state(&fields[i]) ? paint_cell(painter, i) : NO_TERM;
        if (painter->cells[i] != NO_TERM && fields[i].kind == FIELD_PACKED) {
            struct range *range = range_of(self, ranges, i);
            list_values(self, range);
            self->portrait->values[i] = range->values;
        }
    }
    for (uint32_t i = 0; i < painter->scratch.cell_count && !painter_gives_up(painter); i++) {
        if (painter->cells[i] != NO_TERM) {
            struct range *range = range_of(self, ranges, i);
            range->term = range->term == NO_TERM ? paint_range(painter, range) : range->term;
            uint32_t storage = 4U * painter->scratch.cells[i].kind + fields[i].kind;
            numbers_add(self->facts,
                        PAINT(painter, SHAPE_CELL, storage, painter->cells[i], range->term));
        }
    }
}

static void free_values(void *values)
{
    if (values) {
        g_array_unref(values);
    }
}

static guint hash_wide(const void *key)
{
    return (guint)colours_mixed(GPOINTER_TO_SIZE(key), 0);
}

static struct painter painter_of(const struct system *system, struct pool *pool)
{
    const struct network *network = system->network;
    size_t sort_count = FIRST_CELL_SORT + network->cell_count;
    struct painter painter = {
        .system = system,
        .scratch = *network,
        .sorts = POOL_NEW(pool, uint32_t, sort_count),
        .points = g_hash_table_new(hash_wide, NULL),
        .meanings = g_array_new(FALSE, FALSE, sizeof(struct meaning)),
        .values = g_ptr_array_new_with_free_func(free_values),
        .cells = POOL_NEW(pool, uint32_t, network->cell_count),
        .functions = POOL_NEW(pool, uint32_t, network->function_count),
        .result = NO_TERM,
        .footprint = footprint_new(network, PAINTER_MOST_EFFORT),
        .read_stages = POOL_NEW(pool, uint32_t, resource_count(network)),
        .write_stages = POOL_NEW(pool, uint32_t, resource_count(network)),
    };
    painter.scratch.pool = pool;
    g_ptr_array_set_size(painter.values, (gint)sort_count);
    for (uint32_t i = 0; i < sort_count; i++) {
        const struct field *field =
            i < FIRST_CELL_SORT ? NULL : &system->program->layout.cells[i - FIRST_CELL_SORT];
        painter.sorts[i] =
            field && is_in_state(field) && field->span > WIDEST_SPAN ? SORT_PLAIN : i;
    }
    memset(painter.cells, 0xFF, network->cell_count * sizeof *painter.cells);
    return painter;
}

static void painter_clear(struct painter *painter)
{
    g_hash_table_unref(painter->points);
    g_array_unref(painter->meanings);
    g_ptr_array_unref(painter->values);
    footprint_free(painter->footprint);
}

static void finish(struct studio *self)
{
    struct painter *painter = &self->painter;
    struct portrait *portrait = self->portrait;
    portrait->terms = painter->terms = terms_new();
    add_code(self);
    add_synchronisation(self);
    add_cells(self);
    paint_bag(painter, label_of(SHAPE_SYSTEM, 0), g_array_ref(self->facts));
    const GArray *points = terms_points(portrait->terms);
    portrait->meanings = POOL_NEW(self->pool, struct meaning, terms_count(portrait->terms));
    for (size_t i = 0; i < points->len; i++) {
        portrait->meanings[number_at(points, i)] =
            g_array_index(painter->meanings, struct meaning, i);
    }
}

bool portrait_draw(struct portrait *portrait, const struct system *system,
                   const struct observations *observations, struct pool *pool)
{
    const struct network *network = system->network;
    if (system->has_priorities || system->diagonals.count) {
        return false;
    }
    *portrait = (struct portrait){.processes = POOL_NEW(pool, uint32_t, network->process_count),
                                  .cells = POOL_NEW(pool, uint32_t, network->cell_count),
                                  .values = POOL_NEW(pool, const uint32_t *, network->cell_count)};
    g_autoptr(GHashTable) settled = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) facts = numbers_new();
    struct studio self = {painter_of(system, pool), observations, portrait, pool, settled, facts};
    add_code(&self);
    if (!self.painter.gives_up) {
        finish(&self);
    }
    if (painter_gives_up(&self.painter)) {
        g_clear_pointer(&portrait->terms, terms_free);
    }
    painter_clear(&self.painter);
    return portrait->terms != NULL;
}
