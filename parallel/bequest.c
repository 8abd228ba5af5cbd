#include "parallel/bequest.h"

#include <errno.h>
#include <string.h>

struct bequest bequest_start(const struct checkpoint *checkpoint, const struct snapshot *snapshot,
                             enum part_kind kind, int *fault)
{
    return (struct bequest){checkpoint, snapshot, fault,
                            .part = {snapshot->serial, checkpoint_rank(checkpoint), 0, kind}};
}

bool bequest_fail(const struct bequest *bequest, int fault)
{
    *bequest->fault = *bequest->fault ? *bequest->fault : fault;
    return false;
}

void bequest_close(struct bequest *bequest)
{
    if (bequest->is_open) {
        bequest_fail(bequest, archive_close(&bequest->archive));
        bequest->is_open = false;
    }
}

const uint64_t *bequest_peek(struct bequest *bequest)
{
    struct part *part = &bequest->part;
    while (!*bequest->fault && part->rank < bequest->snapshot->ranks) {
        if (!bequest->is_open) {
            bequest->archive = part_open(bequest->checkpoint, *part);
            bequest->is_open = bequest->is_new_file = true;
        }
        const uint64_t *word = archive_peek(&bequest->archive, 1);
        if (word) {
            return word;
        }
        bequest_close(bequest);
        part->number = (part->number + 1) % bequest->snapshot->parts;
        part->rank += part->number ? 0 : checkpoint_ranks(bequest->checkpoint);
    }
    return NULL;
}

const void *bequest_peek_more(struct bequest *bequest, size_t words)
{
    const void *start = archive_peek(&bequest->archive, words);
    if (!start) {
        bequest_fail(bequest, bequest->archive.fault ? bequest->archive.fault : EBADMSG);
    }
    return start;
}

bool bequest_goes_on(const struct bequest *bequest, const atomic_int *interrupt, bool has_more)
{
    if (interrupt && atomic_load(interrupt)) {
        bequest_fail(bequest, EINTR);
    }
    uint64_t news = checkpoint_reduce(bequest->checkpoint, REDUCE_MAX,
                                      2 * (uint64_t)*bequest->fault + has_more);
    *bequest->fault = (int)(news / 2);
    return news == 1;
}

enum search_end bequest_end(const struct checkpoint *checkpoint, int fault)
{
    if (fault && fault != ENOMEM && fault != EINTR) {
        checkpoint_complain(checkpoint, "cannot read the checkpoint: %s", strerror(fault));
    }
    return !fault ? SEARCH_EXHAUSTED : fault == ENOMEM ? SEARCH_MEMORY_LIMIT : SEARCH_INTERRUPTED;
}
