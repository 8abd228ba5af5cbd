/* bequest.h: one kind of a snapshot's files, as far as they fall to this rank, read in a row. Each
 * old rank's files are read by one new rank, its heir. */
#pragma once

#include "parallel/checkpoint_state.h"

struct bequest {
    const struct checkpoint *checkpoint;
    const struct snapshot *snapshot;
    /* The reader's first errno value, with ENOMEM for the memory limit and EINTR for an interrupt.
     * Nothing is read once it is set. */
    int *fault;
    struct part part;
    struct archive archive;
    bool is_open, is_new_file; /* the second is the reader's to clear */
};

struct bequest bequest_start(const struct checkpoint *checkpoint, const struct snapshot *snapshot,
                             enum part_kind kind, int *fault);
void bequest_close(struct bequest *bequest);

/* Returns false. */
bool bequest_fail(const struct bequest *bequest, int fault);

/* The next word, or NULL after the last. Pass over words with archive_skip. */
const uint64_t *bequest_peek(struct bequest *bequest);
/* Within the file that bequest_peek has found a word in. To find fewer is a fault. */
const void *bequest_peek_more(struct bequest *bequest, size_t words);

/* Collective: whether any rank has more to send. A fault on one is then a fault on all. */
bool bequest_goes_on(const struct bequest *bequest, const atomic_int *interrupt, bool has_more);
/* How a search ends after that common fault, of which this complains if need be. */
enum search_end bequest_end(const struct checkpoint *checkpoint, int fault);
