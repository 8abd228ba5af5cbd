/* Records are written one after another, and all are forgotten when there is no more room. */
#include "core/semantics/memo.h"

#include "core/semantics/emit.h"
#include "parallel/hash.h"
#include "parallel/region.h"

enum {
    SLOT_BITS = 12,
    SLOT_TAG_BITS = 16,
    /* The room that is used grows with the search, so that a small one touches little memory. */
    LEAST_WORDS = 24 << 10,
    MOST_WORDS = 256 << 10,
    EXPANSIONS_TO_A_WORD = 2,
    /* Making a record pays if about half of the states have been met lately. */
    MOST_WARMTH = 256,
    LONGEST_ITEM = sizeof(struct clock_limits), /* in the lists of a clock_step */
};

struct slot {
    uint64_t tag : SLOT_TAG_BITS;
    uint64_t start : 64 - SLOT_TAG_BITS; /* of its record, counting the forgotten words; or 0 */
};

/* It is followed by the source's words, and then by its steps. */
struct record {
    uint32_t step_count;
    bool needs_zone; /* then it has no steps */
    uint64_t words[];
};

/* It is followed by the target's words, and then by the lists of `clocks`. */
struct step {
    struct clock_step clocks;
    uint32_t words_to_next;
    uint16_t level;
    bool keeps_zone;
    uint64_t target[];
};

struct memo {
    struct expander *expander;
    struct slot *slots;
    uint64_t *words;
    uint64_t forgotten; /* words; at least 1 */
    size_t used, room;
    struct record *open; /* the one being made */
    uint64_t expansions;
    int warmth;
};

struct memo *memo_new(struct expander *expander)
{
    struct memo *memo = g_new(struct memo, 1);
    *memo = (struct memo){.expander = expander, .warmth = -MOST_WARMTH, .forgotten = 1};
    memo->slots = g_new0(struct slot, 1 << SLOT_BITS);
    return memo;
}

void memo_free(struct memo *memo)
{
    g_free(memo->slots);
    g_free(memo->words);
    g_free(memo);
}

/* The lists are too short for a call to memcpy to pay. */
static inline const void *copy_to(char **next, const void *items, size_t count, size_t item_bytes)
{
    char *copy = *next;
    for (size_t i = 0; i < count; i++) {
        memcpy(copy + i * item_bytes, (const char *)items + i * item_bytes, item_bytes);
        __asm__("");
    }
    *next += count * item_bytes;
    return copy;
}

static bool note_step(struct expander *expander)
{
    struct memo *self = expander->context;
    const struct clock_step *from = &expander->step;
    size_t target_bytes = expander->system->words * sizeof(uint64_t);
    size_t most_items = (size_t)from->guard_count + from->assignment_count + from->change_count +
                        from->ceiling_count + from->stopped_count;
    size_t words = words_for(sizeof(struct step) + target_bytes + most_items * LONGEST_ITEM);
    if (self->used + words > MOST_WORDS) {
        return false;
    }
    struct step *step = (struct step *)(self->words + self->used);
    step->clocks = *from;
    step->level = (uint16_t)step_level(expander);
    step->keeps_zone = step_keeps_zone(expander);
    copy_words(step->target, expander->target, expander->system->words);
    char *next = (char *)step->target + target_bytes;
    step->clocks.guards = copy_to(&next, from->guards, from->guard_count, sizeof *from->guards);
    step->clocks.assignments =
        copy_to(&next, from->assignments, from->assignment_count, sizeof *from->assignments);
    step->clocks.changes = copy_to(&next, from->changes, from->change_count, sizeof *from->changes);
    step->clocks.ceilings =
        copy_to(&next, from->ceilings, from->ceiling_count, sizeof *from->ceilings);
    step->clocks.stopped =
        copy_to(&next, from->stopped, from->stopped_count, sizeof *from->stopped);
    step->words_to_next = (uint32_t)words_for((size_t)(next - (char *)step));
    self->used += step->words_to_next;
    self->open->step_count++;
    return true;
}

/* Leaves at least a quarter of the words for the next record. */
static void make_room(struct memo *self)
{
    if (self->used < self->room) {
        return;
    }
    self->room = MIN(LEAST_WORDS + self->expansions / EXPANSIONS_TO_A_WORD, MOST_WORDS * 3 / 4);
    if (!self->words) {
        self->words = g_new(uint64_t, MOST_WORDS);
    }
    if (self->used >= self->room - self->room / 8) {
        self->forgotten += self->used;
        self->used = 0;
    }
}

static const struct record *make_record(struct memo *self, struct slot *slot)
{
    struct expander *expander = self->expander;
    size_t source_words = expander->system->words;
    make_room(self);
    slot->start = self->forgotten + self->used;
    struct record *record = self->open = (struct record *)(self->words + self->used);
    *record = (struct record){0};
    copy_words(record->words, expander->source, source_words);
    size_t first_step = self->used += words_for(sizeof *record) + source_words;
    expander->context = self;
    if (!expander_each_step(expander, note_step)) {
        *record = (struct record){.needs_zone = true};
        self->used = first_step;
    }
    return record;
}

/* NULL if there is none, and making one would not pay. */
static inline const struct record *find_record(struct memo *self)
{
    const uint64_t *source = self->expander->source;
    size_t words = self->expander->system->words;
    uint64_t hash = hash_key(source, words);
    struct slot *slot = &self->slots[hash % (1 << SLOT_BITS)];
    uint32_t tag = (uint32_t)(hash >> SLOT_BITS) % (1 << SLOT_TAG_BITS);
    bool has_record = slot->tag == tag && slot->start >= self->forgotten;
    bool would_have = slot->tag == tag && slot->start == 0;
    const struct record *record =
        has_record ? (const struct record *)(self->words + (slot->start - self->forgotten)) : NULL;
    self->warmth += (record && !record->needs_zone) || would_have ? 1 : -1;
    self->warmth = CLAMP(self->warmth, -MOST_WARMTH, MOST_WARMTH);
    self->expansions++;
    if (record && same_key(record->words, source, words)) {
        return record;
    }
    *slot = (struct slot){.tag = tag};
    bool pays = self->warmth > 0 && words < LEAST_WORDS;
    return pays ? make_record(self, slot) : NULL;
}

static inline bool may_hold(const struct stepper *stepper, const struct clock_step *step)
{
    for (size_t i = 0; i < step->guard_count; i++) {
        if (!stepper_admits(stepper, step->guards[i])) {
            return false;
        }
    }
    return true;
}

bool memo_expand(struct memo *memo, const uint64_t *key, const void *signature, struct batch *out)
{
    struct expander *expander = memo->expander;
    const struct system *system = expander->system;
    system_state_words(system, key, signature, expander->source);
    expander->out = out;
    const struct record *record = find_record(memo);
    if (!record || record->needs_zone) {
        return expander_expand(expander, key, signature, out);
    }
    expander_load_zone(expander, (const char *)signature + system_tag_bytes(system));
    const uint64_t *next = record->words + system->words;
    for (size_t left = record->step_count; left > 0; left--) {
        const struct step *step = (const struct step *)next;
        next += step->words_to_next;
        if (may_hold(expander->stepper, &step->clocks) &&
            !emit_successor(expander, step->keeps_zone ? NULL : &step->clocks, step->target,
                            step->level)) {
            break;
        }
    }
    return true;
}
