#include "core/semantics/habits.h"

#include "core/semantics/notebook.h"
#include "core/semantics/scope.h"
#include "parallel/hash.h"

enum {
    SLOT_BITS = 11,
    NOTEBOOK_WORDS = 32 << 10,
    SCOPE_WORDS = 3, /* of the state; a trigger that touches more is not remembered */
    /* Small searches and rare triggers would not earn back what finding a scope costs. */
    EXPANSIONS_BEFORE_HABITS = 256,
    USES_BEFORE_SCOPE = 64,
    /* A miss costs as much as this many hits save. Without credit, a trigger rests. */
    MISS_COST = 3,
    MOST_CREDIT = 768,
    USES_AT_REST = 16 << 10,
};

struct habit {
    uint64_t masks[SCOPE_WORDS];
    uint16_t words[SCOPE_WORDS];
    bool has_scope;
    int32_t credit;
    uint32_t rest; /* uses until it is looked up again */
};

struct slot {
    uint64_t bits[SCOPE_WORDS];
    uint32_t occasion; /* 0 if the slot is empty */
    uint32_t start;    /* of its record */
};

struct habits {
    struct expander *expander;
    uint64_t expansions_left; /* until the rest is made */
    struct habit *by_trigger;
    struct slot *slots;
    struct notebook notebook;
    struct scopes *scopes;
};

/* An occasion is a trigger, and how many locations stop time, and whether one is committed. */
enum {
    PAUSE_BITS = 5,
    MOST_PAUSES = (1 << PAUSE_BITS) - 1,
    MOST_TRIGGERS = 1 << (30 - PAUSE_BITS)
};

struct habits *habits_new(struct expander *expander)
{
    const struct system *system = expander->system;
    bool may_help = scopes_can_be_found(system) && system->trigger_count < MOST_TRIGGERS &&
                    system->words <= UINT16_MAX;
    struct habits *habits = g_new(struct habits, 1);
    *habits = (struct habits){.expander = expander,
                              .expansions_left = may_help ? EXPANSIONS_BEFORE_HABITS : UINT64_MAX};
    return habits;
}

void habits_free(struct habits *habits)
{
    if (habits->scopes) {
        scopes_free(habits->scopes);
    }
    g_free(habits->by_trigger);
    g_free(habits->slots);
    g_free(habits->notebook.words);
    g_free(habits);
}

static void begin(struct habits *self)
{
    const struct system *system = self->expander->system;
    self->scopes = scopes_new(system);
    self->slots = g_new0(struct slot, 1 << SLOT_BITS);
    self->notebook = (struct notebook){g_new(uint64_t, NOTEBOOK_WORDS), .capacity = NOTEBOOK_WORDS};
    self->by_trigger = g_new(struct habit, system->trigger_count);
    for (size_t i = 0; i < system->trigger_count; i++) {
        self->by_trigger[i] = (struct habit){.rest = USES_BEFORE_SCOPE};
    }
}

static bool find_scope(struct habits *self, struct habit *habit)
{
    const struct system *system = self->expander->system;
    const uint64_t *scope = scope_of(self->scopes, &system->triggers[habit - self->by_trigger]);
    size_t count = 0;
    for (size_t word = 0; scope && word < system->words; word++) {
        if (scope[word] && count++ < SCOPE_WORDS) {
            habit->masks[count - 1] = scope[word];
            habit->words[count - 1] = (uint16_t)word;
        }
    }
    return scope && count <= SCOPE_WORDS;
}

static __attribute__((noinline)) void end_rest(struct habits *self, struct habit *habit)
{
    habit->credit = MOST_CREDIT;
    habit->has_scope = habit->has_scope || find_scope(self, habit);
    habit->rest = habit->has_scope ? 0 : UINT32_MAX;
}

static __attribute__((noinline)) const struct record *
learn(struct habits *self, size_t candidate, struct slot *slot, const struct slot *sought)
{
    struct notebook *notebook = &self->notebook;
    if (notebook->used > NOTEBOOK_WORDS - NOTEBOOK_WORDS / 8) {
        memset(self->slots, 0, sizeof *self->slots << SLOT_BITS);
        notebook->used = 0;
    }
    *slot = *sought;
    slot->start = (uint32_t)notebook->used;
    return notebook_record(notebook, self->expander, candidate, 1);
}

/* NULL if the candidate's steps must be worked out. */
static inline const struct record *recall(struct habits *self, size_t candidate, uint32_t mood)
{
    const uint64_t *source = self->expander->source;
    uint32_t trigger = self->expander->candidates[candidate];
    struct habit *habit = &self->by_trigger[trigger];
    if (habit->rest) {
        if (--habit->rest == 0) {
            end_rest(self, habit);
        }
        return NULL;
    }
    uint64_t first = source[habit->words[0]] & habit->masks[0];
    uint64_t second = source[habit->words[1]] & habit->masks[1];
    uint64_t third = source[habit->words[2]] & habit->masks[2];
    uint32_t occasion = trigger << (PAUSE_BITS + 2) | mood;
    uint64_t hash = fold_product(first ^ HASH_PI, occasion ^ HASH_GOLDEN) + second + 3 * third;
    struct slot *slot = &self->slots[hash * HASH_E >> (64 - SLOT_BITS)];
    const struct record *record = (const struct record *)(self->notebook.words + slot->start);
    if (slot->occasion == occasion && slot->bits[0] == first && slot->bits[1] == second &&
        slot->bits[2] == third && !record->needs_zone) {
        habit->credit += habit->credit < MOST_CREDIT;
        return record;
    }
    if ((habit->credit -= MISS_COST) < 0) {
        habit->rest = USES_AT_REST;
    }
    record = learn(self, candidate, slot, &(struct slot){{first, second, third}, occasion, 0});
    return record->needs_zone ? NULL : record;
}

void habits_fire(struct habits *habits)
{
    struct expander *expander = habits->expander;
    size_t count = expander_find_candidates(expander);
    if (habits->expansions_left && --habits->expansions_left == 0) {
        begin(habits);
    }
    size_t done = 0;
    if (!habits->expansions_left && expander->pauses <= MOST_PAUSES) {
        uint32_t mood = (uint32_t)expander->pauses << 2 | (uint32_t)expander->is_committed << 1 | 1;
        for (size_t i = 0; i < count; i++) {
            const struct record *record = recall(habits, i, mood);
            if (!record) {
                continue;
            }
            if ((done < i && !expander_fire_some(expander, done, i - done)) ||
                !record_replay(record, expander)) {
                return;
            }
            done = i + 1;
        }
    }
    if (done < count) {
        expander_fire_some(expander, done, count - done);
    }
}
