#include "core/eval/footprint.h"
#include "core/semantics/build.h"
#include "core/semantics/identity.h"

static void gather_subjects(struct system *system, const struct limits *limits)
{
    system->subjects = POOL_NEW(system->pool, struct subject, limits->subject_count);
    for (size_t i = 0; i < limits->table_count; i++) {
        const struct limit_table *table = &limits->tables[i];
        struct subject *subject = &system->subjects[table->subject];
        struct limit_source source = {system->program->layout.locations[table->process],
                                      table->process, table->by_location};
        if (subject->first.by_location) {
            *POOL_APPEND(system->pool, subject->others, subject->other_count) = source;
            subject->is_composite = true;
        } else {
            subject->first = source;
        }
    }
    for (size_t i = 0; i < limits->subject_count; i++) {
        if (!system->subjects[i].first.by_location) {
            /* A field of no bits always picks entry 0. */
            system->subjects[i].first.by_location = &limits->everywhere[i];
            system->subjects[i].first.process = NO_PROCESS;
        }
    }
}

static void gather_bounds(struct system *system, const struct limits *limits)
{
    system->bounds = limits->bounds;
    system->bound_count = limits->bound_count;
    for (size_t i = 0; i < limits->bound_count; i++) {
        struct varying_bound *bound = &system->bounds[i];
        struct subject *subject = &system->subjects[bound->clock];
        bound->location = system->program->layout.locations[bound->process];
        bound->code = program_add(system->program, bound->tree);
        subject->bounds = subject->bounds ? subject->bounds : bound;
        subject->bound_count++;
        subject->is_composite = true;
    }
}

static void find_watched_bits(struct system *system)
{
    enum { MOST_EFFORT = 4 << 20 };
    system->watched_bits = POOL_NEW(system->pool, uint64_t, system->words);
    struct footprint *footprint = footprint_new(system->network, MOST_EFFORT);
    for (size_t i = 0; i < system->watcher_count; i++) {
        const struct process *process = &system->network->processes[system->watchers[i]];
        field_mark(&system->runners[system->watchers[i]].location, system->watched_bits);
        for (size_t k = 0; k < process->location_count; k++) {
            footprint_add(footprint, process->locations[k].invariant);
        }
    }
    footprint_mark_bits(footprint, &system->program->layout, system->watched_bits);
    if (footprint_is_exhausted(footprint)) {
        memset(system->watched_bits, 0xFF, system->words * sizeof *system->watched_bits);
    }
    footprint_free(footprint);
}

static entry_point compile_hook(struct system *system, const struct expr *hook)
{
    return hook ? program_add(system->program, hook) : NO_CODE;
}

static void build(struct system *system, const struct survey *survey)
{
    const struct network *network = system->network;
    struct limits limits;
    limits_find(survey, &system->diagonals, system->pool, &limits);
    system->largest_constant = limits.largest;
    system->time_unit = MAX(limits.smallest, 1);
    system->lane_bytes = signature_lane_bytes(limits.largest);
    const struct lessons *lessons = survey->observations->lessons;
    system->program = program_new(network, survey->ranges, lessons ? lessons->kept_meta : NULL,
                                  system->diagonals.count);
    diagonals_guard_program(&system->diagonals, system->program);
    system->key_words = system->program->layout.key_words;
    system->words = system->program->layout.words;
    system->has_priorities = survey->has_priorities;
    system->has_copies = survey->has_copies;
    system->resets_only_to_zero = !survey->has_copies && survey->largest_assigned == 0;
    system->overstates_deadlock = survey->overstates_deadlock;
    system->has_stopwatches = survey->stopped->len > 0;
    system->has_fixed_delays = !system->has_stopwatches;
    system->before_update = compile_hook(system, network->before_update);
    system->after_update = compile_hook(system, network->after_update);
    gather_subjects(system, &limits);
    gather_bounds(system, &limits);
    system->runners = POOL_NEW(system->pool, struct runner, network->process_count);
    for (size_t p = 0, first = 0, end = 0; p < network->process_count; p++, first = end) {
        while (end < limits.table_count && limits.tables[end].process == p) {
            end++;
        }
        compile_process(system, survey, (uint32_t)p, first < end ? &limits.tables[first] : NULL,
                        end - first);
    }
    find_watched_bits(system);
    note_varying_changes(system);
    wire_processes(system, survey);
    system->identity = system_identity(system, &limits, survey->observations);
}

struct system *system_new(const struct network *network, const struct observations *observations)
{
    struct pool *pool = pool_new();
    struct system *system = POOL_NEW(pool, struct system, 1);
    system->network = network;
    system->pool = pool;
    system->unsupported = network->unsupported;
    if (system->unsupported) {
        return system;
    }
    struct survey survey;
    survey_init(&survey, network, observations);
    system->unsupported = diagonals_find(&survey, pool, &system->diagonals);
    if (!system->unsupported) {
        build(system, &survey);
    }
    survey_clear(&survey);
    return system;
}

void system_free(struct system *system)
{
    if (system->program) {
        program_free(system->program);
        g_hash_table_unref(system->event_ports);
    }
    pool_free(system->pool);
}

size_t system_max_signature_bytes(const struct system *system)
{
    size_t clock_count = system->network->clock_count;
    return system_tag_bytes(system) + clock_count * clock_count * system->lane_bytes;
}

size_t system_column_bytes(const void *system, const uint64_t *key)
{
    const struct system *self = system;
    size_t rows = 1;
    for (size_t clock = 1; clock < self->network->clock_count; clock++) {
        rows += subject_limits(&self->subjects[clock], key).lower != NO_LIMIT;
    }
    return rows * self->lane_bytes;
}

size_t system_signature_bytes(const struct system *system, const uint64_t *key)
{
    size_t columns = 1;
    for (size_t clock = 1; clock < system->network->clock_count; clock++) {
        columns += subject_limits(&system->subjects[clock], key).upper != NO_LIMIT;
    }
    return system_tag_bytes(system) + columns * system_column_bytes(system, key);
}

size_t system_successor_room(const struct system *system)
{
    return sizeof(struct successor) + sizeof(uint64_t) * system->key_words +
           system_max_signature_bytes(system) + SIGNATURE_SLACK;
}
