/* snapshot.h: a search's states in files, in a form that any number of ranks can take up.
 *
 * A part's first file has a record for each state: a struct saved_state, the key and the signature.
 * Expanded states come first, by rising reference. The second file has, for each state in the same
 * order, LINK_IS_PARENT above its parent and then the sources of its other edges. A source with
 * LINK_HAS_LABEL is followed by the label. These are state_ids of the run that wrote them. */
#pragma once

#include "parallel/keeper.h"

enum {
    SAVED_WAITING = 1,
    SAVED_COVERED = 2,
    SAVED_VERTEX = 4,
    SAVED_VALUE = 8,         /* a vertex's word follows its signature */
    SAVED_CONTROL_SHIFT = 4, /* of a vertex's SAVED_CONTROL bits */
    SAVED_MARKED = 64,       /* see struct luggage */
};

#define SAVED_CONTROL (VERTEX_ROOT | VERTEX_FOLLOWS_PARENT)
#define LINK_IS_PARENT (UINT64_C(1) << 63)
#define LINK_HAS_LABEL (UINT64_C(1) << 62)

struct saved_state {
    uint64_t gap; /* of an expanded state: its reference less that of the one before it, or of 0 */
    uint32_t signature_bytes;
    uint16_t level; /* of a waiting state, counted from a little behind the sweep */
    uint16_t flags;
    uint64_t words[];
};

static inline size_t saved_words(size_t key_words, size_t signature_bytes)
{
    return words_for(sizeof(struct saved_state)) + key_words + words_for(signature_bytes);
}

static inline size_t saved_length(const struct saved_state *saved, size_t key_words)
{
    return saved_words(key_words, saved->signature_bytes) + ((saved->flags & SAVED_VALUE) != 0);
}

/* With room for a value. */
static inline size_t largest_saved(const struct space *space)
{
    return saved_words(space->key_words, space->max_signature_bytes + SIGNATURE_SLACK);
}

/* Visits one of `parts` shares of this rank's states, in the order of the files. Only in a recess
 * or at rest. The level of an expanded state is NO_LEVEL, and a state that waits is left out if it
 * is covered or has been expanded before.
 */
void snapshot_each_state(const struct keeper *keeper, unsigned part, unsigned parts,
                         waiting_visitor *visit, void *context);
/* `words` must have room for any successor's. Returns the signature's bytes. */
size_t snapshot_copy_state(const struct search *search, uint64_t state, uint64_t *words);
/* NULL for a state that is covered as usual. `words` are from snapshot_copy_state. */
const struct vertex *snapshot_vertex(const struct keeper *keeper, uint64_t state,
                                     const uint64_t *words, size_t signature_bytes);

/* The rest are collective. Those that write commit, or else complain and give false. */

/* Gives the snapshot its serial, ranks and parts. The writers give an errno value, and the second
 * is called by several threads at once. */
bool snapshot_write_parts(const struct keeper *keeper, uint64_t key, struct snapshot *snapshot,
                          int (*write_luggage)(const struct keeper *, const struct snapshot *),
                          int (*write_part)(const struct keeper *, const struct snapshot *,
                                            unsigned number));
bool snapshot_write(struct keeper *keeper);
/* The keeper's series, once its graph is saved. */
bool series_write(const struct keeper *keeper);
/* Into a search that has no states yet. SEARCH_EXHAUSTED means that nothing went wrong. */
enum search_end snapshot_read(struct worker *first, const struct snapshot *snapshot);
