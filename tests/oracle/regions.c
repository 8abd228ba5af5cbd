#include "tests/oracle/regions.h"

#include "tests/oracle/actions.h"

#include <string.h>

enum {
    HIGHEST_CEILING = 60, /* every class of a time fits a byte */
    KEY_BYTES = 40,
};

/* Equal for two states exactly when they are in the same region. */
union key {
    int8_t bytes[KEY_BYTES];
    uint64_t words[KEY_BYTES / sizeof(uint64_t)];
};

G_STATIC_ASSERT(TOY_PROCESSES + TOY_CELLS + POINT_CLOCKS * (POINT_CLOCKS - 1) / 2 <= KEY_BYTES);

struct builder {
    struct regions *regions;
    struct interpreter interpreter;
    GHashTable *numbers; /* from a key to its region */
    GArray *actions;
};

static guint hash_key(gconstpointer data)
{
    const union key *key = data;
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(key->words); i++) {
        hash = (hash ^ hash >> 29 ^ key->words[i]) * 0x9e3779b97f4a7c15;
    }
    return hash >> 32;
}

static gboolean keys_are_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, KEY_BYTES) == 0;
}

static GHashTable *new_key_table(void)
{
    return g_hash_table_new_full(hash_key, keys_are_equal, g_free, NULL);
}

static union key discrete_key(const struct point *point)
{
    union key key = {0};
    for (int p = 0; p < TOY_PROCESSES; p++) {
        key.bytes[p] = (int8_t)point->locations[p];
    }
    for (int i = 0; i < TOY_CELLS; i++) {
        key.bytes[TOY_PROCESSES + i] = (int8_t)point->cells[i];
    }
    return key;
}

/* Below their ceilings, the class of two clocks' difference gives the order of their fractions. */
static union key region_key(const struct ceilings *ceilings, const struct point *point)
{
    union key key = discrete_key(point);
    int8_t *next = &key.bytes[TOY_PROCESSES + TOY_CELLS];
    bool is_exact[POINT_CLOCKS] = {true};
    for (int x = 1; x < POINT_CLOCKS; x++) {
        is_exact[x] = !is_above_ceiling(ceilings, point, x);
        for (int y = 0; y < x; y++, next++) {
            int beyond = 2 * ceilings->of[x][y] + 1;
            if (is_exact[x] && is_exact[y]) {
                *next = (int8_t)time_class(point->clocks[x] - point->clocks[y]);
            } else if (beyond > 0) {
                int class = time_class(point->clocks[x] - point->clocks[y]);
                *next = (int8_t)CLAMP(class, -beyond, beyond);
            }
        }
    }
    return key;
}

/* Moves the fractions to 0, 2, 4 and so on, keeping their order and so the region. */
static void spread_fractions(struct point *point)
{
    unsigned taken = 0;
    for (int x = 0; x < POINT_CLOCKS; x++) {
        taken |= 1U << point->clocks[x] % TIME_UNIT;
    }
    for (int x = 1; x < POINT_CLOCKS; x++) {
        int fraction = point->clocks[x] % TIME_UNIT;
        point->clocks[x] += 2 * __builtin_popcount(taken & ((1U << fraction) - 1)) - fraction;
    }
}

static unsigned labels_at(const struct toy *toy, const struct point *point)
{
    unsigned labels = 0;
    for (int p = 0; p < toy->process_count; p++) {
        labels |= toy->processes[p].locations[point->locations[p]].labels;
    }
    return labels;
}

static int number_of(struct builder *builder, const struct point *point)
{
    struct regions *regions = builder->regions;
    union key key = region_key(&regions->ceilings, point);
    gpointer number = NULL;
    if (g_hash_table_lookup_extended(builder->numbers, &key, NULL, &number)) {
        return GPOINTER_TO_INT(number);
    }
    int next = (int)regions->members->len;
    struct region region = {.point = *point, .labels = labels_at(regions->toy, point)};
    spread_fractions(&region.point);
    g_array_append_val(regions->members, region);
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this is how GLib stores an integer. */
    g_hash_table_insert(builder->numbers, g_memdup2(&key, sizeof key), GINT_TO_POINTER(next));
    return next;
}

static void add_arc(struct builder *builder, int from, const struct action *action, unsigned marks)
{
    struct regions *regions = builder->regions;
    marks |= MARK_LABELS * regions_at(regions, from)->labels;
    for (int x = 1; x <= TOY_CLOCKS; x++) {
        marks |= action->lineage.is_assigned[x] ? MARK_ASSIGNS << x : 0;
    }
    digraph_add(&regions->graph, from, number_of(builder, &action->target), marks);
    g_array_append_val(regions->lineages, action->lineage);
}

/* Adds the delay into the next region. Returns whether some positive delay is permitted. */
static bool add_delay(struct builder *builder, int from, const struct point *source)
{
    const struct ceilings *ceilings = &builder->regions->ceilings;
    bool is_instant = false;
    int to_next_integer = TIME_UNIT;
    for (int x = 1; x < POINT_CLOCKS; x++) {
        if (!is_above_ceiling(ceilings, source, x)) {
            is_instant |= source->clocks[x] % TIME_UNIT == 0;
            to_next_integer = MIN(to_next_integer, TIME_UNIT - source->clocks[x] % TIME_UNIT);
        }
    }
    struct action delay = {*source, lineage_unchanged()};
    int *clocks = delay.target.clocks;
    for (int x = 1; x < POINT_CLOCKS; x++) {
        clocks[x] += is_instant ? 1 : to_next_integer;
    }
    bool ticks = ceilings->of[TICK_CLOCK][0] > 0 && clocks[TICK_CLOCK] == TIME_UNIT;
    clocks[TICK_CLOCK] %= TIME_UNIT;
    if (!toy_invariants_hold(&builder->interpreter, &delay.target)) {
        return !is_instant;
    }
    add_arc(builder, from, &delay, MARK_DELAY | (ticks ? MARK_TICK : 0));
    return true;
}

static void expand(struct builder *builder, int from)
{
    struct point source = regions_at(builder->regions, from)->point;
    bool can_delay = toy_actions(&builder->interpreter, &source, builder->actions) &&
                     add_delay(builder, from, &source);
    for (size_t i = 0; i < builder->actions->len; i++) {
        add_arc(builder, from, &g_array_index(builder->actions, struct action, i), MARK_ACTION);
    }
    g_array_index(builder->regions->members, struct region, from).is_stuck =
        !can_delay && builder->actions->len == 0;
}

static bool ceilings_fit(const struct ceilings *ceilings)
{
    for (int x = 0; x < POINT_CLOCKS; x++) {
        for (int y = 0; y < x; y++) {
            if (ceilings->of[x][y] > HIGHEST_CEILING) {
                return false;
            }
        }
    }
    return true;
}

/* One attempt, with the interpreter's ceilings. Returns whether it got to the end. */
static bool explore(struct builder *builder, const GArray *starts, int limit)
{
    struct regions *regions = builder->regions;
    struct interpreter *interpreter = &builder->interpreter;
    regions->ceilings = interpreter->ceilings;
    interpreter->ceilings_rose = false;
    g_array_set_size(regions->members, 0);
    g_array_set_size(regions->lineages, 0);
    g_array_set_size(regions->graph.arcs, 0);
    g_hash_table_remove_all(builder->numbers);
    if (!ceilings_fit(&regions->ceilings)) {
        return false;
    }
    for (size_t i = 0; i < starts->len; i++) {
        const struct point *start = &g_array_index(starts, struct point, i);
        if (toy_invariants_hold(interpreter, start)) {
            number_of(builder, start);
        }
    }
    regions->initial_count = (int)regions->members->len;
    for (int next = 0; !interpreter->ceilings_rose && !interpreter->has_faulted; next++) {
        if (next == (int)regions->members->len || (int)regions->members->len > limit) {
            return next == (int)regions->members->len;
        }
        expand(builder, next);
    }
    return false;
}

struct regions *regions_build(const struct toy *toy, const GArray *starts,
                              const struct ceilings *ceilings, int limit)
{
    struct regions *regions = g_new(struct regions, 1);
    *regions = (struct regions){.toy = toy,
                                .members = g_array_new(false, false, sizeof(struct region)),
                                .lineages = g_array_new(false, false, sizeof(struct lineage)),
                                .graph = digraph_new()};
    struct builder builder = {.regions = regions,
                              .interpreter = {.toy = toy, .ceilings = *ceilings},
                              .numbers = new_key_table(),
                              .actions = g_array_new(false, false, sizeof(struct action))};
    bool is_complete = false;
    do {
        is_complete = explore(&builder, starts, limit);
    } while (builder.interpreter.ceilings_rose && !builder.interpreter.has_faulted);
    g_hash_table_unref(builder.numbers);
    g_array_unref(builder.actions);
    if (!is_complete) {
        regions_free(regions);
        return NULL;
    }
    digraph_finish(&regions->graph, (int)regions->members->len);
    return regions;
}

void regions_free(struct regions *regions)
{
    if (regions) {
        g_array_unref(regions->members);
        g_array_unref(regions->lineages);
        digraph_clear(&regions->graph);
        g_free(regions);
    }
}

static void add_initial_points(const struct toy *toy, struct point point, int p, GArray *points)
{
    if (p == toy->process_count) {
        g_array_append_val(points, point);
        return;
    }
    for (int l = 0; l < toy->processes[p].location_count; l++) {
        if (toy->processes[p].locations[l].is_initial) {
            point.locations[p] = l;
            add_initial_points(toy, point, p + 1, points);
        }
    }
}

GArray *regions_initial_points(const struct toy *toy)
{
    struct point point = {0};
    for (int s = 0; s < toy->symbol_count; s++) {
        const struct symbol *symbol = toy->symbols[s];
        if (symbol->sort == SORT_INTEGER && symbol->storage == STORAGE_STATE) {
            memcpy(&point.cells[symbol->address], symbol->initial,
                   toy_extent(symbol) * sizeof(int));
        }
    }
    GArray *points = g_array_new(false, false, sizeof point);
    add_initial_points(toy, point, 0, points);
    return points;
}

int regions_count_discrete_states(const struct regions *regions)
{
    g_autoptr(GHashTable) keys = new_key_table();
    for (int r = 0; r < regions->graph.vertex_count; r++) {
        union key key = discrete_key(&regions_at(regions, r)->point);
        g_hash_table_add(keys, g_memdup2(&key, sizeof key));
    }
    return (int)g_hash_table_size(keys);
}
