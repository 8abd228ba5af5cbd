#include "parallel/engine.h"

#include <stdlib.h>
#include <string.h>

/* Copies a state to every rank's scratch, and returns its parent. */
static state_id fetch(struct search *search, state_id state)
{
    unsigned owner = (unsigned)(state >> REFERENCE_BITS);
    size_t key_words = search->space.key_words;
    uint64_t *words = search->scratch->words;
    struct {
        uint64_t parent, signature_bytes;
    } details = {0};
    if (owner == search_rank(search)) {
        struct state_view view = store_view(&search->store, state & REFERENCE_MASK, words);
        details.parent = store_parent(&search->store, state & REFERENCE_MASK);
        details.signature_bytes = view.signature.size;
        memmove(words, view.key, 8 * key_words);
        memmove(words + key_words, view.signature.bytes, view.signature.size);
    }
    struct transport *transport = search->settings.transport;
    if (transport) {
        transport->broadcast(transport, owner, &details, sizeof details);
        transport->broadcast(transport, owner, words, 8 * key_words + details.signature_bytes);
    }
    search->scratch->signature_bytes = (uint32_t)details.signature_bytes;
    return details.parent;
}

static bool append_scratch(const struct search *search, struct search_path *path)
{
    if ((path->length & (path->length - 1)) == 0) {
        struct successor **states =
            reallocarray(path->states, 2 * path->length + 1, sizeof(struct successor *));
        if (!states) {
            return false;
        }
        path->states = states;
    }
    const struct successor *state = search->scratch;
    size_t key_words = search->space.key_words;
    struct successor *copy = calloc(1, successor_bytes(state, key_words) + SIGNATURE_SLACK);
    if (!copy) {
        return false;
    }
    copy->signature_bytes = state->signature_bytes;
    memcpy(copy->words, state->words, 8 * key_words + state->signature_bytes);
    path->states[path->length++] = copy;
    return true;
}

static void reverse(struct search_path *path)
{
    for (size_t i = 0; i < path->length / 2; i++) {
        struct successor *state = path->states[i];
        path->states[i] = path->states[path->length - 1 - i];
        path->states[path->length - 1 - i] = state;
    }
}

/* On any rank. */
static struct search_path unless_failed(struct search *search, struct search_path path,
                                        uint64_t failed)
{
    if (over_ranks(search->settings.transport, REDUCE_MAX, failed)) {
        search_path_free(&path);
    }
    return path;
}

struct search_path search_path_to(struct search *search, state_id state)
{
    struct search_path path = {0};
    uint64_t failed = false;
    while (state != NO_STATE) {
        state = fetch(search, state);
        failed = failed || !append_scratch(search, &path);
    }
    reverse(&path);
    return unless_failed(search, path, failed);
}

struct search_path search_path_along(struct search *search, const state_id *states, size_t count)
{
    struct search_path path = {0};
    uint64_t failed = false;
    for (size_t i = 0; i < count; i++) {
        fetch(search, states[i]);
        failed = failed || !append_scratch(search, &path);
    }
    return unless_failed(search, path, failed);
}

void search_path_free(struct search_path *path)
{
    for (size_t i = 0; i < path->length; i++) {
        free(path->states[i]);
    }
    free(path->states);
    *path = (struct search_path){0};
}
