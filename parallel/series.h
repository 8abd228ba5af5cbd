/* series.h: runs of the attractor on a graph at rest, which a checkpoint may save at any moment.
 *
 * To be saved, a run is suspended. All news is then delivered, so all that the series knows is in
 * the vertices and in the client, who packs it. A state_id means nothing after resuming. */
#pragma once

#include "parallel/graph.h"
#include "parallel/parcel.h"

struct series {
    uint64_t identity; /* among the series on one graph */
    void *context;

    /* What concerns no single vertex. It is packed on every rank, and the first one's is kept. */
    void (*pack_head)(void *context, struct parcel *out);
    void (*unpack_head)(void *context, struct parcel *in);
    /* Several threads may pack at once. Each vertex is unpacked once, after the head. */
    void (*pack)(void *context, const struct vertex *vertex, struct parcel *out);
    void (*unpack)(void *context, struct vertex *vertex, struct parcel *in);
    /* False once the values on this rank are void: the run then ends with SEARCH_FAULT and is not
     * saved. May be NULL. */
    bool (*is_sound)(void *context);

    /* The next run goes on with the one that was saved. A client that starts another clears it. */
    bool is_suspended;
    uint64_t spread; /* of that run so far */
};

/* Collective, before the first run: unpacks what was saved for the graph as it stands, if there is
 * anything. SEARCH_EXHAUSTED means that nothing went wrong. */
enum search_end series_resume(struct series *series, struct graph *graph);
