/* Records are written one after another, and all are forgotten when there is no more room. */
#include "core/semantics/memo.h"

#include "core/semantics/habits.h"
#include "core/semantics/notebook.h"
#include "parallel/hash.h"

enum {
    SLOT_BITS = 12,
    SLOT_TAG_BITS = 16,
    /* The room that is used grows with the search, so that a small one touches little memory. */
    LEAST_WORDS = 24 << 10,
    MOST_WORDS = 256 << 10,
    EXPANSIONS_TO_A_WORD = 2,
    /* Making a record pays if about half of the states have been met lately. */
    MOST_WARMTH = 256,
    /* While it clearly does not, only one slot in this many is looked at, to keep the cache free.
     */
    COLD_SHARE = 16,
};

struct slot {
    uint64_t tag : SLOT_TAG_BITS;
    /* Of the source's words, which its record follows, counting the forgotten words; or 0. */
    uint64_t start : 64 - SLOT_TAG_BITS;
};

struct memo {
    struct expander *expander;
    struct habits *habits; /* for the states that have no record */
    struct slot *slots;
    struct notebook notebook;
    uint64_t forgotten; /* words; at least 1 */
    size_t room;
    uint64_t expansions;
    int warmth;
};

struct memo *memo_new(struct expander *expander)
{
    struct memo *memo = g_new(struct memo, 1);
    *memo = (struct memo){.expander = expander,
                          .habits = habits_new(expander),
                          .slots = g_new0(struct slot, 1 << SLOT_BITS),
                          .notebook.capacity = MOST_WORDS,
                          .warmth = -MOST_WARMTH,
                          .forgotten = 1};
    return memo;
}

void memo_free(struct memo *memo)
{
    habits_free(memo->habits);
    g_free(memo->slots);
    g_free(memo->notebook.words);
    g_free(memo);
}

/* Leaves at least a quarter of the words for the next record. */
static void make_room(struct memo *self)
{
    struct notebook *notebook = &self->notebook;
    if (notebook->used < self->room) {
        return;
    }
    self->room = MIN(LEAST_WORDS + self->expansions / EXPANSIONS_TO_A_WORD, MOST_WORDS * 3 / 4);
    if (!notebook->words) {
        notebook->words = g_new(uint64_t, MOST_WORDS);
    }
    if (notebook->used >= self->room - self->room / 8) {
        self->forgotten += notebook->used;
        notebook->used = 0;
    }
}

static const struct record *make_record(struct memo *self, struct slot *slot)
{
    struct expander *expander = self->expander;
    struct notebook *notebook = &self->notebook;
    make_room(self);
    slot->start = self->forgotten + notebook->used;
    copy_words(notebook->words + notebook->used, expander->source, expander->system->words);
    notebook->used += expander->system->words;
    return notebook_record(notebook, expander, 0, expander_find_candidates(expander));
}

/* NULL if there is none, and making one would not pay. */
static inline const struct record *find_record(struct memo *self)
{
    const uint64_t *source = self->expander->source;
    size_t words = self->expander->system->words;
    uint64_t hash = hash_key(source, words);
    size_t number = hash % (1 << SLOT_BITS);
    self->expansions++;
    if (self->warmth < -MOST_WARMTH / 2 && number >= (1 << SLOT_BITS) / COLD_SHARE &&
        self->expansions > (1 << SLOT_BITS)) {
        return NULL;
    }
    struct slot *slot = &self->slots[number];
    uint32_t tag = (uint32_t)(hash >> SLOT_BITS) % (1 << SLOT_TAG_BITS);
    bool has_record = slot->tag == tag && slot->start >= self->forgotten;
    bool would_have = slot->tag == tag && slot->start == 0;
    const uint64_t *kept =
        has_record ? self->notebook.words + (slot->start - self->forgotten) : NULL;
    const struct record *record = kept ? (const struct record *)(kept + words) : NULL;
    self->warmth += (record && !record->needs_zone) || would_have ? 1 : -1;
    self->warmth = CLAMP(self->warmth, -MOST_WARMTH, MOST_WARMTH);
    if (kept && same_key(kept, source, words)) {
        return record;
    }
    *slot = (struct slot){.tag = tag};
    bool pays = self->warmth > 0 && words < LEAST_WORDS;
    return pays ? make_record(self, slot) : NULL;
}

bool memo_expand(struct memo *memo, const uint64_t *key, const void *signature, struct batch *out)
{
    struct expander *expander = memo->expander;
    const struct system *system = expander->system;
    system_state_words(system, key, signature, expander->source);
    expander->out = out;
    const struct record *record = find_record(memo);
    expander_load_zone(expander, (const char *)signature + system_tag_bytes(system));
    if (record && !record->needs_zone) {
        record_replay(record, expander);
    } else {
        habits_fire(memo->habits);
    }
    return expander->failure.fault.kind == FAULT_NONE;
}
