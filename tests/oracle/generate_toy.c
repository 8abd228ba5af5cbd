/* Random declarations, processes and synchronisations. */
#include "tests/oracle/generator.h"

static const struct toy_process *draw_owner(struct generator *generator, int process)
{
    struct toy *toy = generator->toy;
    return !toy->is_tchecker && chance(generator, 30)
               ? &toy->processes[process % toy->process_count]
               : NULL;
}

static void declare_clocks(struct generator *generator)
{
    struct toy *toy = generator->toy;
    bool needs_two = generator->features & (WITH_DIAGONALS | WITH_COPIES | WITH_CLOCK_ARRAYS);
    int count = chance(generator, 7) ? TOY_CLOCKS : draw(generator, needs_two ? 2 : 1, 3);
    generator->largest = draw(generator, 2, count == TOY_CLOCKS ? 2 : 6 - count);
    if (has_feature(generator, WITH_CLOCK_ARRAYS)) {
        int size = draw(generator, 2, MIN(count, TOY_ARRAY));
        toy_declare(toy, (struct symbol){.sort = SORT_CLOCK, .size = size});
    }
    while (toy->clock_count < count) {
        const struct toy_process *owner = draw_owner(generator, toy->clock_count);
        toy_declare(toy, (struct symbol){.sort = SORT_CLOCK, .owner = owner});
    }
}

/* The first is a global scalar, so that every scope has one. */
static void declare_integers(struct generator *generator)
{
    struct toy *toy = generator->toy;
    int count = draw(generator, 1, has_feature(generator, WITH_DATA) ? 3 : 2);
    count = has_feature(generator, WITH_CROWD) ? 1 : count;
    for (int i = 0; i < count; i++) {
        struct symbol symbol = {.max = draw(generator, count == 1 ? 2 : 1, 3)};
        symbol.min = may_use(generator, WITH_DATA, 25) ? draw(generator, -2, symbol.max - 1) : 0;
        symbol.is_wide = may_use(generator, WITH_DATA, 40);
        symbol.is_counter = symbol.is_wide && chance(generator, 40);
        symbol.size = i == 1 && may_use(generator, WITH_DATA, 60) ? draw(generator, 2, 3) : 0;
        symbol.owner = i > 0 ? draw_owner(generator, i) : NULL;
        for (int e = 0; e < toy_extent(&symbol); e++) {
            symbol.initial[e] =
                e && toy->is_tchecker ? symbol.initial[0] : draw(generator, symbol.min, symbol.max);
        }
        toy_declare(toy, symbol);
    }
}

static void declare_channels(struct generator *generator)
{
    struct toy *toy = generator->toy;
    bool is_crowd = has_feature(generator, WITH_CROWD);
    for (int count = is_crowd ? 1 : draw(generator, 1, 3); count > 0; count--) {
        struct symbol channel = {.sort = SORT_CHANNEL};
        channel.is_broadcast = may_use(generator, WITH_BROADCAST, is_crowd ? 100 : 60);
        channel.is_urgent = may_use(generator, WITH_URGENT_CHANNELS, 50);
        channel.size = may_use(generator, WITH_CHANNEL_ARRAYS, 60) ? 2 : 0;
        toy_declare(toy, channel);
    }
}

static void draw_priorities(struct generator *generator)
{
    struct toy *toy = generator->toy;
    bool of_channels = toy->channel_count > 0 && chance(generator, 70);
    for (int c = 0; of_channels && c < toy->channel_count; c++) {
        toy->channel_priorities[c] = draw(generator, -1, 2);
    }
    bool of_processes = !of_channels || chance(generator, 50);
    for (int p = 1; of_processes && p < toy->process_count; p++) {
        toy->processes[p].priority = toy->processes[p - 1].priority + chance(generator, 70);
    }
}

static int draw_event(struct generator *generator)
{
    return may_use(generator, WITH_CROWD, 80) ? 1 : draw(generator, 1, TOY_EVENTS);
}

static void generate_vector(struct generator *generator, struct toy_vector *vector)
{
    int process_count = generator->toy->process_count;
    vector->party_count = draw(generator, 2, process_count);
    unsigned taken = 0;
    for (int i = 0; i < vector->party_count; i++) {
        struct toy_party *party = &vector->parties[i];
        do {
            party->process = draw(generator, 0, process_count - 1);
        } while (taken >> party->process & 1);
        taken |= 1U << party->process;
        party->event = draw_event(generator);
        party->is_weak = chance(generator, 30);
    }
}

/* Brings the global variables into scope, and those of `process`, which may be NULL. */
static void enter_scope(struct generator *generator, const struct toy_process *process)
{
    generator->scope_count = 0;
    for (int s = 0; s < generator->toy->symbol_count; s++) {
        const struct symbol *symbol = generator->toy->symbols[s];
        if (symbol->storage == STORAGE_STATE && (!symbol->owner || symbol->owner == process)) {
            generator_show(generator, symbol);
        }
    }
    generator->own_clock = process ? generator_pick_sort(generator, SORT_CLOCK) : NULL;
}

static bool may_read_clocks(const struct generator *generator, const struct toy_edge *edge)
{
    const struct symbol *channel = edge->channel ? edge->channel->symbol : NULL;
    return !channel || (!channel->is_urgent && (!channel->is_broadcast || edge->is_sender ||
                                                has_feature(generator, WITH_GUARDED_RECEIVERS)));
}

/* Every step starts by writing the meta variable, so none reads a value from an earlier step. */
static const struct term *generate_meta_update(struct generator *generator, struct toy_edge *edge,
                                               const struct symbol *meta)
{
    const struct term *first = NULL;
    if (!edge->channel || edge->is_sender) {
        first = toy_binary(generator->toy, OP_ASSIGN, toy_name(generator->toy, meta, NULL),
                           generate_integer_in(generator, 1, meta->min, meta->max));
    }
    generator_show(generator, meta);
    return toy_join(generator->toy, OP_SEQUENCE, first, generate_update(generator, NULL));
}

static void generate_edge(struct generator *generator, int process, const struct symbol *meta,
                          struct toy_edge *edge)
{
    struct toy *toy = generator->toy;
    int outer_count = generator->scope_count;
    if (may_use(generator, WITH_SELECT, 30)) {
        edge->selector = generator_bind(generator, 0, draw(generator, 1, TOY_ARRAY - 1));
    }
    if (toy->channel_count > 0 && chance(generator, has_feature(generator, WITH_CROWD) ? 90 : 55)) {
        edge->channel = generate_name(generator, generator_pick_sort(generator, SORT_CHANNEL));
        edge->is_sender = chance(generator, edge->channel->symbol->is_broadcast ? 35 : 50);
    }
    edge->event = toy->vector_count > 0 && chance(generator, 70) ? draw_event(generator) : 0;
    bool may_have_guard = !toy_find_party(toy, process, edge->event, true);
    if (may_have_guard) {
        edge->guard = generate_guard(generator, may_read_clocks(generator, edge));
    }
    edge->update = meta ? generate_meta_update(generator, edge, meta)
                        : generate_update(generator, may_have_guard ? &edge->guard : NULL);
    generator->scope_count = outer_count;
}

static void generate_location(struct generator *generator, bool is_first,
                              struct toy_location *location)
{
    location->invariant = generate_invariant(generator);
    if (may_use(generator, WITH_HASTE, is_first ? 8 : 30)) {
        location->haste = chance(generator, 60) ? HASTE_COMMITTED : HASTE_URGENT;
    }
    location->is_initial = is_first || may_use(generator, WITH_TCHECKER, 10);
    for (int label = 0; label < TOY_LABELS; label++) {
        location->labels |= may_use(generator, WITH_TCHECKER, 15) << label;
    }
}

/* A ring of locations, with a few more edges. */
static void generate_process(struct generator *generator, int number, const struct symbol *meta)
{
    struct toy_process *process = &generator->toy->processes[number];
    enter_scope(generator, process);
    int count = draw(generator, 2, TOY_LOCATIONS + 1 - generator->toy->process_count);
    process->location_count = count;
    for (int l = 0; l < count; l++) {
        generate_location(generator, l == 0, &process->locations[l]);
    }
    process->edge_count = count + draw(generator, 0, count);
    for (int e = 0; e < process->edge_count; e++) {
        struct toy_edge *edge = &process->edges[e];
        edge->source = e < count ? e : draw(generator, 0, count - 1);
        edge->target = e < count ? (e + 1) % count : draw(generator, 0, count - 1);
        generate_edge(generator, number, meta, edge);
    }
}

/* The factors put the largest constant on either side of each limit of a zone's lane width. */
static void draw_disguise(struct generator *generator)
{
    static const int scales[][2] = {{7, 40}, {41, 2000}, {2001, 20000}, {20001, 10000000}};
    if (has_feature(generator, WITH_SCALE)) {
        const int *range = scales[draw(generator, 0, G_N_ELEMENTS(scales) - 1)];
        generator->toy->time_scale = draw(generator, range[0], range[1]);
    }
    if (has_feature(generator, WITH_IDLE_CLOCKS)) {
        generator->toy->idle_clocks = draw(generator, 2, chance(generator, 80) ? 20 : 70);
    }
}

void generate_toy(struct generator *generator)
{
    struct toy *toy = generator->toy = toy_new();
    toy->is_tchecker = has_feature(generator, WITH_TCHECKER);
    bool interacts = generator->features & (WITH_CHANNELS | WITH_PRIORITIES);
    toy->process_count = chance(generator, 10) ? 4 : draw(generator, interacts ? 2 : 1, 3);
    toy->process_count = MAX(toy->process_count, has_feature(generator, WITH_CROWD) ? 3 : 1);
    generator->invariant_percent = draw(generator, 20, 95);
    generator->copies_rise = has_feature(generator, WITH_DIAGONALS) && chance(generator, 60);
    declare_clocks(generator);
    declare_integers(generator);
    if (has_feature(generator, WITH_CHANNELS) && !toy->is_tchecker) {
        declare_channels(generator);
    } else if (has_feature(generator, WITH_CHANNELS)) {
        toy->vector_count = draw(generator, 1, TOY_VECTORS);
    }
    for (int v = 0; v < toy->vector_count; v++) {
        generate_vector(generator, &toy->vectors[v]);
    }
    if (has_feature(generator, WITH_PRIORITIES)) {
        draw_priorities(generator);
    }
    enter_scope(generator, NULL);
    if (has_feature(generator, WITH_CODE) && !toy->is_tchecker) {
        for (int count = draw(generator, 2, TOY_FUNCTIONS); count > 0; count--) {
            generate_function(generator);
        }
    }
    const struct symbol *meta =
        has_feature(generator, WITH_META)
            ? toy_declare(toy, (struct symbol){.storage = STORAGE_META, .max = 3})
            : NULL;
    for (int p = 0; p < toy->process_count; p++) {
        generate_process(generator, p, meta);
    }
    draw_disguise(generator);
}
