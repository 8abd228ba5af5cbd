/* Looks for one way through a goal whose clock atoms the state admits. */
#include "core/reach/goal_tree.h"
#include "core/semantics/deadlock.h"
#include "core/semantics/delay.h"

enum { FEW_PARTS = 2, CHOICES_BETWEEN_POLLS = 1 << 12 };

struct tester {
    struct expander *expander;
    struct deadlock_finder *deadlocks; /* made on first use */
    enum simd simd;
    const uint64_t *key;
    const void *signature;
    bool is_loaded; /* the zone is loaded only once the discrete parts have not settled it */
    bool needs_deadlocked, needs_live;
    uint32_t choices; /* made in this test, which can be exponentially many */
    bool is_abandoned;
    struct atom_stack ceilings;
    GHashTable *notes; /* by reader */
};

struct tester *tester_new(const struct system *system, enum simd simd)
{
    struct tester *tester = g_new0(struct tester, 1);
    tester->expander = expander_new(system, simd);
    tester->simd = simd;
    tester->notes = g_hash_table_new(NULL, NULL);
    return tester;
}

static void close_notes(void *reader, void *notes, void *context G_GNUC_UNUSED)
{
    ((struct reader *)reader)->close(notes);
}

void tester_free(struct tester *tester)
{
    g_hash_table_foreach(tester->notes, close_notes, NULL);
    g_hash_table_unref(tester->notes);
    g_free(tester->ceilings.items);
    deadlock_finder_free(tester->deadlocks);
    expander_free(tester->expander);
    g_free(tester);
}

struct expander *tester_expander(struct tester *tester)
{
    return tester->expander;
}

void tester_load(struct tester *tester, const uint64_t *key, const void *signature)
{
    tester->key = key;
    tester->signature = signature;
    tester->is_loaded = false;
    system_state_words(tester->expander->system, key, signature, tester->expander->source);
}

static void load_zone(struct tester *self)
{
    if (!self->is_loaded) {
        expander_load(self->expander, self->key, self->signature);
        self->is_loaded = true;
    }
}

enum outcome tester_evaluate(struct tester *tester, entry_point code, int64_t *value)
{
    struct expander *expander = tester->expander;
    *value = machine_run(&expander->machine, code, expander->source);
    if (*value == MACHINE_FAULT) {
        return expander_fail(expander, NULL, NO_PROCESS);
    }
    return *value ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
}

static enum outcome require_tests(struct tester *self, const struct clock_test *tests, size_t count)
{
    struct expander *expander = self->expander;
    if (count == 0) {
        return OUTCOME_TAKEN;
    }
    load_zone(self);
    for (size_t i = 0; i < count; i++) {
        if (!expander_require(expander, tests[i])) {
            return OUTCOME_IMPOSSIBLE;
        }
    }
    return expander_admits(expander) ? OUTCOME_TAKEN : OUTCOME_IMPOSSIBLE;
}

static enum outcome settle_deadlock(struct tester *self)
{
    if (self->needs_deadlocked == self->needs_live) {
        return self->needs_live ? OUTCOME_IMPOSSIBLE : OUTCOME_TAKEN;
    }
    load_zone(self);
    if (!self->deadlocks) {
        self->deadlocks = deadlock_finder_new(self->expander, self->simd);
    }
    return deadlock_finder_test(self->deadlocks, self->needs_deadlocked);
}

/* `deadlock` is settled last, but may be what guards the code that failed. */
static enum outcome fault_if_reached(struct tester *self)
{
    struct failure failure = self->expander->failure;
    enum outcome outcome = settle_deadlock(self);
    if (outcome != OUTCOME_TAKEN) {
        return outcome;
    }
    self->expander->failure = failure;
    return OUTCOME_FAULT;
}

/* The goals that remain to be satisfied on the current way. */
struct agenda {
    struct goal *const *goals;
    size_t count;
    const struct agenda *rest;
};

static enum outcome satisfy(struct tester *self, struct agenda agenda);

static enum outcome satisfy_any(struct tester *self, const struct goal *goal,
                                const struct agenda *rest)
{
    uint32_t height = self->expander->atoms.count;
    bool needed[] = {self->needs_deadlocked, self->needs_live};
    enum outcome outcome = OUTCOME_IMPOSSIBLE;
    self->is_abandoned |= ++self->choices % CHOICES_BETWEEN_POLLS == 0 && !space_work_goes_on();
    for (size_t i = 0; outcome == OUTCOME_IMPOSSIBLE && i < goal->part_count && !self->is_abandoned;
         i++) {
        self->expander->atoms.count = height;
        self->needs_deadlocked = needed[0];
        self->needs_live = needed[1];
        outcome = satisfy(self, (struct agenda){&goal->parts[i], 1, rest});
    }
    return outcome;
}

/* Saves trying every choice in the other parts before that one fails. */
static bool has_hopeless_part(struct tester *self, const struct goal *all)
{
    uint32_t height = self->expander->atoms.count;
    bool needed[] = {self->needs_deadlocked, self->needs_live};
    bool is_hopeless = false;
    for (size_t i = FEW_PARTS; !is_hopeless && i < all->part_count; i++) {
        is_hopeless = satisfy(self, (struct agenda){&all->parts[i], 1, NULL}) == OUTCOME_IMPOSSIBLE;
        self->expander->atoms.count = height;
        self->needs_deadlocked = needed[0];
        self->needs_live = needed[1];
    }
    return is_hopeless;
}

static enum outcome satisfy(struct tester *self, struct agenda agenda)
{
    for (;;) {
        while (agenda.count == 0) {
            if (!agenda.rest) {
                return settle_deadlock(self);
            }
            agenda = *agenda.rest;
        }
        const struct goal *goal = *agenda.goals++;
        agenda.count--;
        self->needs_deadlocked |= goal->kind == GOAL_DEADLOCKED;
        self->needs_live |= goal->kind == GOAL_LIVE;
        int64_t value = 0;
        enum outcome outcome = tester_evaluate(self, goal->code, &value);
        if (outcome == OUTCOME_TAKEN && goal->kind == GOAL_LEAF) {
            const struct machine *machine = &self->expander->machine;
            outcome = require_tests(self, machine->tests, machine->test_count);
        }
        if (outcome == OUTCOME_FAULT) {
            return fault_if_reached(self);
        }
        if (outcome == OUTCOME_IMPOSSIBLE && goal->kind == GOAL_ANY) {
            return satisfy_any(self, goal, &agenda);
        }
        if (outcome != OUTCOME_TAKEN) {
            return outcome;
        }
        if (goal->kind == GOAL_ALL) {
            return has_hopeless_part(self, goal)
                       ? OUTCOME_IMPOSSIBLE
                       : satisfy(self, (struct agenda){goal->parts, goal->part_count, &agenda});
        }
    }
}

enum outcome tester_test_where(struct tester *tester, const struct goal *goal,
                               const struct clock_test *tests, size_t count)
{
    tester->expander->atoms.count = 0;
    tester->needs_deadlocked = tester->needs_live = tester->is_abandoned = false;
    tester->choices = 0;
    return require_tests(tester, tests, count) == OUTCOME_TAKEN
               ? satisfy(tester, (struct agenda){(struct goal *const *)&goal, 1, NULL})
               : OUTCOME_IMPOSSIBLE;
}

static void *notes_of(struct tester *self, struct reader *reader)
{
    void *notes = g_hash_table_lookup(self->notes, reader);
    if (!notes) {
        notes = reader->open(reader);
        g_hash_table_insert(self->notes, reader, notes);
    }
    return notes;
}

enum outcome tester_test(struct tester *tester, const struct goal *goal)
{
    enum outcome outcome = tester_test_where(tester, goal, NULL, 0);
    return outcome == OUTCOME_TAKEN && goal->reader
               ? goal->reader->read(notes_of(tester, goal->reader), tester, goal)
               : outcome;
}

bool tester_way_admits(struct tester *tester, struct clock_test test)
{
    uint32_t height = tester->expander->atoms.count;
    bool admits = require_tests(tester, &test, 1) == OUTCOME_TAKEN;
    tester->expander->atoms.count = height;
    return admits && (tester->needs_deadlocked == tester->needs_live ||
                      deadlock_finder_admits(tester->deadlocks, test));
}

bool tester_may_idle(struct tester *tester)
{
    load_zone(tester);
    return !tester->expander->system->has_stopwatches &&
           delay_survey(tester->expander, &tester->ceilings) && tester->ceilings.count == 0;
}

const struct failure *tester_failure(const struct tester *tester)
{
    return &tester->expander->failure;
}

struct way tester_way(const struct tester *tester, enum outcome outcome)
{
    if (outcome == OUTCOME_FAULT) {
        return (struct way){.atoms = &tester->expander->failure_atoms};
    }
    return (struct way){&tester->expander->atoms, tester->needs_deadlocked, tester->needs_live};
}
