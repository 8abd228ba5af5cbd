/* arena_run.h: what the solving of an arena, its ranking and their threads share. */
#pragma once

#include "core/game/arena.h"
#include "core/game/referee.h"
#include "core/game/standpoint.h"
#include "parallel/attractor.h"

/* A label is the move's number above how many answers must lose for the move to; or else 0. */
enum { ANSWER_BITS = 6 };

/* A vertex's value while solving. */
enum { VERTEX_DOOMED = 1, VERTEX_LOST = 2, VERTEX_STALE = 4 };

/* One thread's part. It outlasts the runs of the engine, and so do its caches. */
struct player {
    struct arena_run *run;
    struct referee referee;
    GArray *notes;
    uint32_t move_count;
    bool is_doomed;
    size_t longest_state; /* of those that did not fit */
    GPtrArray *doomed, *lost, *stale;
};

struct arena_run {
    const struct game *game;
    struct pace *pace;
    struct losses *losses;
    struct transport *transport; /* if it is shared */
    uint64_t budget;
    bool is_ranking, is_spent;
    size_t state_bytes;
    uint64_t epoch;
    struct luggage luggage;
    bool is_resuming;
    GPtrArray *players;
    GAsyncQueue *resting;
    struct graph *graph;
    struct catalogue moves;   /* for ranking: a vertex and a label */
    GByteArray *lost_answers; /* by those */
};

/* player.c */

void player_free(void *player);
/* A player is made on the thread that first needs it, to lie in that thread's memory. */
void *player_call(void *shared);
void player_rest(void *player);
bool player_start(void *player, struct batch *out);
/* Once the algebra has stopped, the vertices that still wait stay without edges. */
bool player_expand(void *player, const uint64_t *key G_GNUC_UNUSED, const void *signature,
                   struct batch *out);
/* Otherwise some vertex has been expanded without getting its edges. */
bool players_gave_every_edge(void *run);
enum change player_lose(struct player *self, struct vertex *vertex, uint64_t value);
enum change player_seed_loss(void *player, struct vertex *vertex, state_id name G_GNUC_UNUSED);

/* arena.c */

enum growth { GROWTH_QUIET, GROWTH_DOOMED, GROWTH_CRAMPED, GROWTH_STOPPED };

struct arena_run arena_open(const struct game *game, uint64_t budget, struct pace *pace,
                            struct losses *losses);
void arena_close(struct arena_run *self);
void arena_open_graph(struct arena_run *self);
void arena_close_graph(struct arena_run *self);
/* After GROWTH_CRAMPED, the graph must be begun again, with the room that it now asks for. */
enum growth arena_grow(struct arena_run *self, uint64_t quota);
/* Gives the vertices of this rank that it has found lost. */
GPtrArray *arena_attract(struct arena_run *self, struct attractor attractor);
/* Every rank learns of every loss, so that it can pass over a lost answer without asking. */
void arena_share_losses(struct arena_run *self, const GPtrArray *lost);
