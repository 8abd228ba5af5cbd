/* A step seldom changes what invariants read, so their results are kept by those bits alone. */
#include "core/semantics/invariants.h"

#include "core/semantics/atoms.h"
#include "core/semantics/effect.h"
#include "parallel/hash.h"

enum { MOST_SLOTS = 1024, MOST_BYTES = 256 << 10, RUNS_WITHOUT_CACHE = 16 };

/* It is followed by the bits that were read, then by room for a ceiling and a stop for each clock.
 */
struct slot {
    uint16_t ceiling_count, stopped_count;
    bool is_filled;
    uint64_t bits[];
};

struct invariant_cache {
    char *slots; /* NULL at first, since many expanders are little used */
    size_t slot_count, slot_bytes;
    size_t runs;
    bool *is_stopped; /* by clock; false between runs */
    uint64_t bits[];  /* of the target */
};

struct invariant_cache *invariant_cache_new(const struct system *system)
{
    size_t clock_count = system->network->clock_count;
    size_t state_bytes = system->words * sizeof(uint64_t);
    struct invariant_cache *self = g_malloc0(sizeof *self + state_bytes);
    self->slot_bytes = sizeof(struct slot) + state_bytes + clock_count * sizeof(struct clock_atom) +
                       (clock_count + 1) / 2 * sizeof(uint64_t);
    self->slot_count = CLAMP(MOST_BYTES / self->slot_bytes, 1, MOST_SLOTS);
    self->is_stopped = g_new0(bool, clock_count);
    return self;
}

void invariant_cache_free(struct invariant_cache *cache)
{
    g_free(cache->slots);
    g_free(cache->is_stopped);
    g_free(cache);
}

static struct clock_atom *ceilings_of(struct slot *slot, const struct system *system)
{
    return (struct clock_atom *)(slot->bits + system->words);
}

static uint32_t *stopped_of(struct slot *slot, const struct system *system)
{
    return (uint32_t *)(ceilings_of(slot, system) + system->network->clock_count);
}

/* Clears `is_plain` if a test is no ceiling, since that one depends on the step. */
static bool note_invariant(struct expander *self, bool *is_plain)
{
    const struct machine *machine = &self->machine;
    for (size_t i = 0; i < machine->test_count; i++) {
        struct clock_test test = machine->tests[i];
        if (test.second == 0 && test.bound >= DBM_ZERO) {
            atoms_push(&self->ceilings, clock_atom(test.first, true, test.bound));
            continue;
        }
        *is_plain = false;
        if (!expander_require(self, before_assignments(self, test))) {
            return false;
        }
    }
    bool *is_stopped = self->invariants->is_stopped;
    for (size_t i = 0; i < machine->stopped_count; i++) {
        if (!is_stopped[machine->stopped[i]]) {
            is_stopped[machine->stopped[i]] = true;
            self->stopped[self->step.stopped_count++] = machine->stopped[i];
        }
    }
    return true;
}

static enum outcome run_invariants(struct expander *self, bool *is_plain)
{
    const struct system *system = self->system;
    enum outcome outcome = OUTCOME_TAKEN;
    for (size_t i = 0; outcome == OUTCOME_TAKEN && i < system->watcher_count; i++) {
        uint32_t process = system->watchers[i];
        entry_point code = runner_site(&system->runners[process], self->target)->invariant;
        if (code == NO_CODE) {
            continue;
        }
        int64_t holds = machine_run(&self->machine, code, self->target);
        if (holds == MACHINE_FAULT) {
            outcome = effect_failed(self, NULL, process);
        } else if (!holds || !note_invariant(self, is_plain)) {
            self->last_objector = process;
            outcome = OUTCOME_IMPOSSIBLE;
        }
    }
    for (size_t i = 0; i < self->step.stopped_count; i++) {
        self->invariants->is_stopped[self->stopped[i]] = false;
    }
    return outcome;
}

/* NULL while there is no cache. */
static struct slot *find_slot(const struct expander *self)
{
    struct invariant_cache *cache = self->invariants;
    const struct system *system = self->system;
    if (!cache->slots) {
        if (++cache->runs <= RUNS_WITHOUT_CACHE) {
            return NULL;
        }
        cache->slots = g_malloc0_n(cache->slot_count, cache->slot_bytes);
    }
    for (size_t i = 0; i < system->words; i++) {
        cache->bits[i] = self->target[i] & system->watched_bits[i];
    }
    size_t index = (uint32_t)hash_key(cache->bits, system->words) * cache->slot_count >> 32;
    return (struct slot *)(cache->slots + index * cache->slot_bytes);
}

static void recall(struct expander *self, struct slot *slot)
{
    const struct clock_atom *ceilings = ceilings_of(slot, self->system);
    for (size_t i = 0; i < slot->ceiling_count; i++) {
        atoms_push(&self->ceilings, ceilings[i]);
    }
    self->step.stopped_count = slot->stopped_count;
    if (slot->stopped_count) {
        memcpy(self->stopped, stopped_of(slot, self->system),
               slot->stopped_count * sizeof *self->stopped);
    }
}

static void remember(const struct expander *self, struct slot *slot)
{
    const struct system *system = self->system;
    *slot = (struct slot){(uint16_t)self->ceilings.count, (uint16_t)self->step.stopped_count, true};
    copy_words(slot->bits, self->invariants->bits, system->words);
    for (size_t i = 0; i < slot->ceiling_count; i++) {
        ceilings_of(slot, system)[i] = self->ceilings.items[i];
    }
    memcpy(stopped_of(slot, system), self->stopped, slot->stopped_count * sizeof *self->stopped);
}

enum outcome check_invariants(struct expander *expander)
{
    const struct system *system = expander->system;
    struct slot *slot = system->watcher_count ? find_slot(expander) : NULL;
    if (slot && slot->is_filled &&
        same_key(slot->bits, expander->invariants->bits, system->words)) {
        recall(expander, slot);
        return OUTCOME_TAKEN;
    }
    bool is_plain = true;
    enum outcome outcome = run_invariants(expander, &is_plain);
    if (slot && outcome == OUTCOME_TAKEN && is_plain &&
        expander->ceilings.count <= system->network->clock_count) {
        remember(expander, slot);
    }
    return outcome;
}
