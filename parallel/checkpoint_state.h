/* checkpoint_state.h: what the searches of a run share about its checkpoint. */
#pragma once

#include "parallel/cadence.h"
#include "parallel/manifest.h"
#include "parallel/transport.h"

struct checkpoint {
    struct checkpoint_settings settings;
    int folder;
    struct manifest manifest; /* the same on every rank */
    bool was_on_disk;         /* when it was opened */
    bool is_on_disk, has_unwritten_notes, has_resumed;
    double last_write;
    struct cadence cadence;

    uint64_t step;
    bool step_is_cut_short, earlier_step_was_cut_short; /* so what is saved is needed again */
    _Atomic double patience_end;                        /* once a limit has been seen; or 0 */
    struct keeper *innermost; /* of the searches that are alive and have an identity */
};

enum part_kind { PART_STATES, PART_LINKS, PART_LUGGAGE };

/* One file of a snapshot. It starts with a stamp that tells it from all others. */
struct part {
    uint64_t serial, rank, number;
    enum part_kind kind;
};

enum { PART_NAME_BYTES = 80 };

void part_name(struct part part, char name[PART_NAME_BYTES]);
struct archive part_create(const struct checkpoint *checkpoint, struct part part);
struct archive part_open(const struct checkpoint *checkpoint, struct part part);

/* Counts the parts that the run's manifest does not list. They may be removed only while the one on
 * the disk lists no other snapshots. */
size_t parts_find_strays(const struct checkpoint *checkpoint, bool removes);

void checkpoint_release(struct checkpoint *checkpoint);

/* Before the first parts are written, so that parts without a manifest are a sign of damage. */
void checkpoint_prepare_parts(const struct checkpoint *checkpoint);

/* These are collective. */

uint64_t checkpoint_reduce(const struct checkpoint *checkpoint, enum reduction how, uint64_t value);

static inline int checkpoint_any_fault(const struct checkpoint *checkpoint, int fault)
{
    return (int)checkpoint_reduce(checkpoint, REDUCE_MAX, (uint64_t)fault);
}

/* Lists a snapshot in place of the one with its key, unless some rank had a fault in writing it.
 * Either way, the files that are not listed are removed. False after complaining. */
bool checkpoint_commit(struct checkpoint *checkpoint, uint64_t key, struct snapshot snapshot,
                       int fault);

__attribute__((format(printf, 2, 3))) void checkpoint_complain(const struct checkpoint *checkpoint,
                                                               const char *format, ...);

void checkpoint_refuse_file(const struct checkpoint *checkpoint, const char *name, int fault);

/* Around saving and loading, while no other thread works. The second takes what the first gave, and
 * gives the seconds between them, which count against no limit. */
double checkpoint_begin_pause(const struct checkpoint *checkpoint);
double checkpoint_end_pause(const struct checkpoint *checkpoint, double start);

/* Of the step at hand. */
static inline struct section *checkpoint_section(struct checkpoint *checkpoint)
{
    return manifest_section(&checkpoint->manifest, checkpoint->step);
}

static inline unsigned checkpoint_rank(const struct checkpoint *checkpoint)
{
    return checkpoint->settings.transport ? checkpoint->settings.transport->rank : 0;
}

static inline unsigned checkpoint_ranks(const struct checkpoint *checkpoint)
{
    return checkpoint->settings.transport ? checkpoint->settings.transport->size : 1;
}
