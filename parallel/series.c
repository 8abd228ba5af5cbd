/* A series is saved like a snapshot, and is good only beside the one of its graph that it names.
 * A part's first file has a struct saved_vertex and the words of each vertex. The second has, in
 * the same order, the length of what the client packed, and then that. The luggage is the head. */
#include "parallel/series.h"

#include "parallel/bequest.h"
#include "parallel/graph_state.h"
#include "parallel/shuffle.h"
#include "parallel/snapshot.h"

#include <errno.h>
#include <stdlib.h>

struct saved_vertex {
    uint32_t signature_bytes;
    uint16_t is_seeded, is_waiting;
    uint64_t words[];
};

static uint64_t key_of(const struct series *series, const struct keeper *keeper)
{
    return IDENTITY_OF('V', keeper->search->settings.identity, series->identity);
}

static size_t vertex_length(const struct graph *graph, size_t signature_bytes)
{
    return words_for(sizeof(struct saved_vertex)) + graph->vertices.key_words +
           words_for(signature_bytes);
}

static void write_parcel(struct archive *archive, struct parcel *parcel)
{
    if (parcel->fault) {
        archive_fail(archive, parcel->fault);
    }
    for (size_t i = 0; i < parcel->length; i++) {
        archive_put(archive, parcel->words[i]);
    }
    parcel->length = 0;
}

struct writer {
    const struct series *series;
    const struct graph *graph;
    struct archive vertices, values;
    struct parcel parcel;
};

static bool write_vertex(void *context, uint64_t reference)
{
    struct writer *self = context;
    const struct graph *graph = self->graph;
    const struct vertex *vertex = vertex_at(&graph->vertices, reference);
    struct saved_vertex saved = {vertex->signature_bytes,
                                 vertex_stamp(vertex_control(vertex)) == graph->attractions,
                                 (vertex_control(vertex) & VERTEX_WAITING) != 0};
    parcel_add(&self->parcel, &saved, sizeof saved);
    parcel_add(&self->parcel, vertex->words, 8 * graph->vertices.key_words + saved.signature_bytes);
    write_parcel(&self->vertices, &self->parcel);

    self->series->pack(self->series->context, vertex, &self->parcel);
    archive_put(&self->values, self->parcel.length);
    write_parcel(&self->values, &self->parcel);
    return !self->vertices.fault && !self->values.fault;
}

static int write_part(const struct keeper *keeper, const struct snapshot *snapshot, unsigned number)
{
    struct part part = {snapshot->serial, checkpoint_rank(keeper->checkpoint), number, PART_STATES};
    struct writer self = {keeper->series, keeper->graph,
                          .vertices = part_create(keeper->checkpoint, part)};
    part.kind = PART_LINKS;
    self.values = part_create(keeper->checkpoint, part);
    for (size_t shard = number; shard < 1 << SHARD_BITS; shard += snapshot->parts) {
        vertices_each_in_shard(&keeper->graph->vertices, shard, write_vertex, &self);
    }
    parcel_free(&self.parcel);
    int fault = archive_close(&self.vertices);
    int other_fault = archive_close(&self.values);
    return fault ? fault : other_fault;
}

static int write_head(const struct keeper *keeper, const struct snapshot *snapshot)
{
    struct parcel head = {0};
    keeper->series->pack_head(keeper->series->context, &head);
    int fault = 0;
    if (checkpoint_rank(keeper->checkpoint) == 0) {
        struct archive archive =
            part_create(keeper->checkpoint, (struct part){snapshot->serial, .kind = PART_LUGGAGE});
        write_parcel(&archive, &head);
        fault = archive_close(&archive);
    }
    parcel_free(&head);
    return fault;
}

bool series_write(const struct keeper *keeper)
{
    struct snapshot snapshot = {
        .has_luggage = true, .explored = keeper->series->spread, .graph_serial = keeper->serial};
    return snapshot_write_parts(keeper, key_of(keeper->series, keeper), &snapshot, write_head,
                                write_part);
}

/* A vertex may have more than a block holds, so its record goes to its owner in pieces: the length,
 * the struct saved_vertex with its words, and what was packed. */
struct reader {
    struct series *series;
    struct graph *graph;
    struct bequest vertices, values;
    int fault;
    struct shuffle shuffle;
    struct parcel record;
    unsigned owner;         /* of that */
    struct parcel *inboxes; /* by heir */
};

/* False after the last. */
static bool read_record(struct reader *self)
{
    const struct saved_vertex *saved = (const struct saved_vertex *)bequest_peek(&self->vertices);
    const uint64_t *value = saved ? bequest_peek(&self->values) : NULL;
    if (!value) {
        return saved && bequest_fail(&self->values, EBADMSG);
    }
    size_t length = vertex_length(self->graph, saved->signature_bytes);
    size_t value_length = *value;
    if (value_length > REFERENCE_MASK) {
        return bequest_fail(&self->values, EBADMSG);
    }
    if (!(saved = bequest_peek_more(&self->vertices, length)) ||
        !(value = bequest_peek_more(&self->values, 1 + value_length))) {
        return false;
    }
    self->owner = owner_of(hash_key(saved->words, self->graph->vertices.key_words),
                           search_is_on_one_rank(self->graph->search) ? 1 : self->shuffle.ranks);
    parcel_compact(&self->record);
    parcel_put(&self->record, length + value_length);
    parcel_add(&self->record, saved, 8 * length);
    parcel_add(&self->record, value + 1, 8 * value_length);
    archive_skip(&self->vertices.archive, length);
    archive_skip(&self->values.archive, 1 + value_length);
    return !self->record.fault || bequest_fail(&self->values, self->record.fault);
}

/* False if there are no more. */
static bool send_records(struct reader *self)
{
    while (parcel_left(&self->record) || read_record(self)) {
        size_t room = shuffle_room(&self->shuffle, self->owner);
        size_t count = room < parcel_left(&self->record) ? room : parcel_left(&self->record);
        if (count == 0) {
            return true;
        }
        memcpy(shuffle_add(&self->shuffle, self->owner, count), parcel_take(&self->record, count),
               8 * count);
    }
    return false;
}

/* Gives an errno value. */
static int unpack_vertex(struct reader *self, struct parcel *record)
{
    struct graph *graph = self->graph;
    const struct saved_vertex *saved = (const struct saved_vertex *)record->words;
    parcel_take(record, vertex_length(graph, saved->signature_bytes));
    uint64_t reference = vertices_find(&graph->vertices, saved->words, saved->signature_bytes);
    if (!reference) {
        return EBADMSG;
    }
    struct vertex *vertex = vertex_at(&graph->vertices, reference);
    atomic_store_explicit(&vertex->control,
                          (vertex_control(vertex) & SAVED_CONTROL) |
                              (saved->is_seeded ? graph->attractions : 0) |
                              (saved->is_waiting ? VERTEX_WAITING : 0),
                          memory_order_relaxed);
    self->series->unpack(self->series->context, vertex, record);
    return record->fault;
}

static void receive_records(struct reader *self, unsigned heir)
{
    struct parcel *inbox = &self->inboxes[heir];
    parcel_add(inbox, shuffle_begin(&self->shuffle, heir),
               8 * (size_t)self->shuffle.in_lengths[heir]);
    bequest_fail(&self->values, inbox->fault);
    while (!self->fault && parcel_left(inbox) &&
           inbox->words[inbox->position] < parcel_left(inbox)) {
        struct parcel record = {.length = parcel_get(inbox)};
        record.words = (uint64_t *)parcel_take(inbox, record.length);
        self->fault = unpack_vertex(self, &record);
    }
    parcel_compact(inbox);
}

/* Gives an errno value. */
static int read_head(struct series *series, const struct checkpoint *checkpoint, uint64_t serial)
{
    struct parcel head = {0};
    struct archive archive = part_open(checkpoint, (struct part){serial, .kind = PART_LUGGAGE});
    for (const uint64_t *word; (word = archive_peek(&archive, 1)); archive_skip(&archive, 1)) {
        parcel_put(&head, *word);
    }
    int fault = archive_close(&archive);
    if (!fault) {
        series->unpack_head(series->context, &head);
        fault = head.fault;
    }
    parcel_free(&head);
    return fault;
}

static int read_all(struct series *series, struct graph *graph, const struct snapshot *snapshot)
{
    const struct checkpoint *checkpoint = graph->settings.checkpoint;
    struct reader self = {series, graph, .fault = read_head(series, checkpoint, snapshot->serial)};
    self.vertices = bequest_start(checkpoint, snapshot, PART_STATES, &self.fault);
    self.values = bequest_start(checkpoint, snapshot, PART_LINKS, &self.fault);
    if (!shuffle_open(&self.shuffle, graph->settings.transport, 0)) {
        bequest_fail(&self.values, ENOMEM);
    }
    self.inboxes = search_allocate(self.shuffle.ranks * sizeof *self.inboxes);
    for (bool has_more = true;
         bequest_goes_on(&self.values, graph->settings.interrupt, has_more);) {
        has_more = send_records(&self);
        shuffle_trade(&self.shuffle);
        for (unsigned heir = 0; heir < self.shuffle.ranks; heir++) {
            receive_records(&self, heir);
        }
    }
    int fault = self.fault;
    for (unsigned heir = 0; heir < self.shuffle.ranks; heir++) {
        parcel_free(&self.inboxes[heir]);
    }
    free(self.inboxes);
    parcel_free(&self.record);
    shuffle_close(&self.shuffle);
    bequest_close(&self.vertices);
    bequest_close(&self.values);
    return fault;
}

enum search_end series_resume(struct series *series, struct graph *graph)
{
    const struct keeper *keeper = graph->search->keeper;
    if (!keeper || !keeper_is_saved(keeper)) {
        return SEARCH_EXHAUSTED;
    }
    struct checkpoint *checkpoint = keeper->checkpoint;
    const struct listing *listing =
        manifest_find(&checkpoint->manifest, checkpoint->step, key_of(series, keeper));
    if (!listing || listing->snapshot.graph_serial != keeper->serial) {
        return SEARCH_EXHAUSTED;
    }
    double start = checkpoint_begin_pause(checkpoint);
    graph_begin_attraction(graph);
    int fault = read_all(series, graph, &listing->snapshot);
    checkpoint_end_pause(checkpoint, start);
    checkpoint->step_is_cut_short |= fault != 0;
    series->is_suspended = true;
    series->spread = listing->snapshot.explored;
    return bequest_end(checkpoint, fault);
}
