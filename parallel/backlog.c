#include "parallel/backlog.h"

#include "parallel/store.h"

enum { MOST_CANDIDATES = 512, MOST_WORDS = 8 << 10 };

static bool make_room(struct backlog *backlog, struct arena *arena)
{
    size_t list_words = words_for(MOST_CANDIDATES * sizeof *backlog->candidates);
    uint64_t *room = arena_allocate(arena, list_words + MOST_WORDS + words_for(SIGNATURE_SLACK));
    if (room) {
        backlog->candidates = (struct candidate *)room;
        backlog->words = room + list_words;
    }
    return room != NULL;
}

bool backlog_add(struct backlog *backlog, struct arena *arena, const struct candidate *candidate,
                 size_t words, const struct probe *probe)
{
    if (backlog->count == MOST_CANDIDATES || backlog->used_words + words > MOST_WORDS ||
        (!backlog->candidates && !make_room(backlog, arena))) {
        return false;
    }
    uint64_t *copy = backlog->words + backlog->used_words;
    copy_words(copy, candidate->words, words);
    backlog->used_words += words;
    backlog->candidates[backlog->count] = *candidate;
    backlog->candidates[backlog->count++].words = copy;
    backlog->shard_number = shard_number(candidate->hash);
    backlog->shard = probe->shard;
    return true;
}
