/* A vertex is a state of Spoiler: its key is the hash of its bytes, and its signature the bytes.
 *
 * To solve, each move gets an edge for one answer, the first that is not known to lose. The graph
 * grows in rounds. After each, the attractor takes the new losses backwards: a move that has lost
 * its last answer loses its state, and one that has more has its state expanded again. */
#include "core/game/arena_run.h"

#include "parallel/transport.h"

#include <string.h>

enum {
    FIRST_STATE_BYTES = 8 << 10,
    FIRST_QUOTA = 32,
    FIRST_EPOCH = 4096, /* in states */
    ROUND_STATES = 32,  /* a round costs about as much as these */
    ROUND_WORK = 20000,
};

void losses_release(struct losses *losses)
{
    catalogue_release(&losses->states);
    g_clear_pointer(&losses->ranks, g_free);
}

static void pack_standpoint(void *run, struct archive *archive)
{
    struct arena_run *self = run;
    standpoint_pack(&(struct standpoint){&self->losses->states, self->state_bytes, self->epoch},
                    archive);
}

/* Only a game without a budget is worth saving. */
static void unpack_standpoint(struct arena_run *self)
{
    struct checkpoint *checkpoint = self->pace->settings.checkpoint;
    struct standpoint saved = {.lost = &self->losses->states};
    if (checkpoint && self->budget == ENDLESS_WORK &&
        !checkpoint_unpack(checkpoint, game_identity(self->game), standpoint_unpack, &saved)) {
        pace_stop(self->pace, SEARCH_INTERRUPTED);
    } else if (saved.epoch) {
        self->is_resuming = true;
        self->state_bytes = saved.state_bytes;
        self->epoch = saved.epoch;
    }
}

/* A loss has been taken all the way back only once it is listed. */
static void take_up_vertex(void *run, struct vertex *vertex, state_id name G_GNUC_UNUSED)
{
    struct arena_run *self = run;
    struct player *player = self->players->pdata[0];
    if (vertex->value.word == VERTEX_STALE) {
        g_ptr_array_add(player->stale, vertex);
    } else if (vertex->value.word == VERTEX_DOOMED ||
               (vertex->value.word && catalogue_find(&self->losses->states, vertex->words + 1,
                                                     vertex->signature_bytes) == NOT_LISTED)) {
        vertex->value.word = VERTEX_DOOMED;
        g_ptr_array_add(player->doomed, vertex);
    }
}

void arena_open_graph(struct arena_run *self)
{
    struct graph_space space = {{.key_words = 1,
                                 .max_signature_bytes = self->state_bytes,
                                 .order = signature_order(self->game->simd, 1),
                                 .shared = self,
                                 .open = player_call,
                                 .close = player_rest,
                                 .initial = player_start,
                                 .expand = player_expand},
                                GRAPH_WITH_LABELS};
    struct search_settings settings = pace_settings(self->pace, self->budget == ENDLESS_WORK);
    settings.order = self->is_ranking ? ORDER_BFS : ORDER_LEVELS;
    self->luggage = (struct luggage){self, players_gave_every_edge, pack_standpoint,
                                     .starts_afresh = !self->is_resuming};
    settings.luggage = &self->luggage;
    settings.identity =
        self->budget == ENDLESS_WORK && !self->is_ranking ? game_identity(self->game) : 0;
    self->transport = settings.transport;
    self->graph = graph_new(&space, &settings);
    graph_allow_revisits(self->graph);
}

void arena_close_graph(struct arena_run *self)
{
    pace_count(self->pace, graph_statistics(self->graph));
    graph_free(self->graph);
    for (size_t i = 0; i < self->players->len; i++) {
        struct player *player = self->players->pdata[i];
        g_ptr_array_set_size(player->doomed, 0);
        g_ptr_array_set_size(player->stale, 0);
    }
}

struct arena_run arena_open(const struct game *game, uint64_t budget, struct pace *pace,
                            struct losses *losses)
{
    return (struct arena_run){game,
                              pace,
                              losses,
                              .budget = budget,
                              .state_bytes = FIRST_STATE_BYTES,
                              .epoch = FIRST_EPOCH,
                              .players = g_ptr_array_new_with_free_func(player_free),
                              .resting = g_async_queue_new()};
}

void arena_close(struct arena_run *self)
{
    g_ptr_array_unref(self->players);
    g_async_queue_unref(self->resting);
    pace_agree(self->pace);
}

static void take_maxima(const struct arena_run *self, uint64_t *values, size_t count)
{
    if (self->transport) {
        self->transport->reduce(self->transport, REDUCE_MAX, values, count);
    }
}

enum growth arena_grow(struct arena_run *self, uint64_t quota)
{
    enum { FAULT, LONGEST, DOOMED, FACTS };
    uint64_t facts[FACTS] = {0};
    pace_stop(self->pace, graph_grow(self->graph, quota)->end);
    if (self->is_resuming && !pace_has_stopped(self->pace)) {
        graph_each_vertex(self->graph, take_up_vertex, self);
    }
    self->is_resuming = false;
    for (size_t i = 0; i < self->players->len; i++) {
        struct player *player = self->players->pdata[i];
        facts[FAULT] = MAX(facts[FAULT], player->referee.algebra.space->fault);
        facts[LONGEST] = MAX(facts[LONGEST], player->longest_state);
        facts[DOOMED] |= player->doomed->len > 0 || player->stale->len > 0;
        player->referee.algebra.work += ROUND_WORK;
    }
    take_maxima(self, facts, FACTS);
    pace_heed(self->pace, (enum zone_fault)facts[FAULT]);
    if (pace_has_stopped(self->pace)) {
        return GROWTH_STOPPED;
    }
    if (facts[LONGEST] > self->state_bytes) {
        self->state_bytes = 4 * facts[LONGEST];
        return GROWTH_CRAMPED;
    }
    return facts[DOOMED] ? GROWTH_DOOMED : GROWTH_QUIET;
}

/* Empties one list of every player. */
static GPtrArray *collect(const struct arena_run *self, size_t list_offset)
{
    GPtrArray *all = g_ptr_array_new();
    for (size_t i = 0; i < self->players->len; i++) {
        GPtrArray *list = G_STRUCT_MEMBER(GPtrArray *, self->players->pdata[i], list_offset);
        g_ptr_array_extend(all, list, NULL, NULL);
        g_ptr_array_set_size(list, 0);
    }
    return all;
}

GPtrArray *arena_attract(struct arena_run *self, struct attractor attractor)
{
    g_autoptr(GPtrArray) doomed = collect(self, offsetof(struct player, doomed));
    attractor.shared = self;
    attractor.open = player_call;
    attractor.close = player_rest;
    pace_stop(self->pace, attractor_run_from(self->graph, &attractor,
                                             (struct vertex *const *)doomed->pdata, doomed->len)
                              .end);
    return collect(self, offsetof(struct player, lost));
}

static enum change fold_loss(void *player, struct vertex *vertex, const struct news *news)
{
    if (news->label && !(vertex->value.word & VERTEX_LOST)) {
        return player_lose(player, vertex, VERTEX_LOST);
    }
    if (!vertex->value.word) {
        vertex->value.word = VERTEX_STALE;
        g_ptr_array_add(((struct player *)player)->stale, vertex);
    }
    return CHANGE_NONE;
}

static void add_losses(struct losses *losses, const GByteArray *records)
{
    for (size_t at = 0; at < records->len;) {
        uint32_t size = 0;
        memcpy(&size, records->data + at, sizeof size);
        catalogue_add(&losses->states, records->data + at + sizeof size, size);
        at += sizeof size + size;
    }
}

void arena_share_losses(struct arena_run *self, const GPtrArray *lost)
{
    enum { MOST_BYTES = 1 << 26 };
    struct transport *transport = self->transport;
    g_autoptr(GByteArray) records = g_byte_array_new();
    for (unsigned rank = 0; rank < (transport ? transport->size : 1); rank++) {
        size_t next = transport && rank != transport->rank ? lost->len : 0;
        for (uint64_t size = MOST_BYTES; size >= MOST_BYTES;) {
            g_byte_array_set_size(records, 0);
            for (; next < lost->len && records->len < MOST_BYTES; next++) {
                const struct vertex *vertex = lost->pdata[next];
                g_byte_array_append(records, (const guint8 *)&vertex->signature_bytes,
                                    sizeof vertex->signature_bytes);
                g_byte_array_append(records, (const guint8 *)(vertex->words + 1),
                                    vertex->signature_bytes);
            }
            size = records->len;
            if (transport) {
                transport->broadcast(transport, rank, &size, sizeof size);
                g_byte_array_set_size(records, (guint)size);
                transport->broadcast(transport, rank, records->data, size);
            }
            add_losses(self->losses, records);
        }
    }
}

/* Gives whether the first state is lost. */
static bool retreat(struct arena_run *self)
{
    g_autoptr(GPtrArray) lost =
        arena_attract(self, (struct attractor){.seed = player_seed_loss, .fold = fold_loss});
    g_autoptr(GPtrArray) stale = collect(self, offsetof(struct player, stale));
    uint64_t facts[] = {false, false}; /* the first state is lost; there is no memory */
    for (size_t i = 0; i < lost->len && !facts[0]; i++) {
        facts[0] = vertex_is_root(lost->pdata[i]);
    }
    for (size_t i = 0; i < stale->len; i++) {
        const struct vertex *vertex = stale->pdata[i];
        facts[1] |= vertex->value.word == VERTEX_STALE && !graph_revisit(self->graph, vertex);
    }
    take_maxima(self, facts, G_N_ELEMENTS(facts));
    pace_stop(self->pace, facts[1] ? SEARCH_MEMORY_LIMIT : SEARCH_EXHAUSTED);
    if (!pace_has_stopped(self->pace) && !(facts[0] && self->budget == ENDLESS_WORK)) {
        arena_share_losses(self, lost);
    }
    return facts[0];
}

/* What follows a lost state may be of no more use, and a graph cannot tell. So once there have been
 * losses, a graph of `epoch` states gives way to a new one, which avoids them from the start. */
static enum decision solve_epoch(struct arena_run *self)
{
    uint64_t quota = FIRST_QUOTA;
    uint64_t lost_before = self->losses->states.count;
    for (uint64_t rounds = 1;; rounds++) {
        enum growth growth = arena_grow(self, quota);
        uint64_t states = graph_statistics(self->graph).stored;
        if (growth == GROWTH_DOOMED && retreat(self)) {
            return DECISION_LOST;
        }
        if (growth == GROWTH_CRAMPED || self->is_spent || pace_has_stopped(self->pace)) {
            return DECISION_OPEN;
        }
        if (growth == GROWTH_QUIET && graph_is_whole(self->graph)) {
            return DECISION_WON;
        }
        if (self->losses->states.count > lost_before &&
            states + rounds * ROUND_STATES > self->epoch) {
            self->epoch = 2 * MAX(self->epoch, states);
            return DECISION_OPEN;
        }
        quota = MAX(FIRST_QUOTA, growth == GROWTH_QUIET ? MIN(2 * quota, states) : states / 16);
    }
}

enum decision arena_solve(const struct game *game, uint64_t budget, struct pace *pace,
                          struct losses *losses)
{
    struct arena_run run = arena_open(game, budget, pace, losses);
    enum decision decision = DECISION_OPEN;
    unpack_standpoint(&run);
    while (decision == DECISION_OPEN && !run.is_spent && !pace_has_stopped(pace)) {
        arena_open_graph(&run);
        decision = solve_epoch(&run);
        arena_close_graph(&run);
    }
    arena_close(&run);
    return pace_has_stopped(pace) ? DECISION_OPEN : decision;
}
