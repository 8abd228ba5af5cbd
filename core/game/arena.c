/* A vertex is a state of Spoiler: its key is the hash of its bytes, and its signature the bytes.
 *
 * To solve, each move gets an edge for one answer, the first that is not known to lose. The graph
 * grows in rounds. After each, the attractor takes the new losses backwards: a move that has lost
 * its last answer loses its state, and one that has more has its state expanded again. */
#include "core/game/arena.h"

#include "core/game/referee.h"
#include "core/game/standpoint.h"
#include "parallel/attractor.h"
#include "parallel/hash.h"
#include "parallel/region.h"
#include "parallel/transport.h"

#include <string.h>

enum {
    FIRST_STATE_BYTES = 8 << 10,
    FIRST_QUOTA = 32,
    FIRST_EPOCH = 4096, /* in states */
    ROUND_STATES = 32,  /* a round costs about as much as these */
    ROUND_WORK = 20000,
    STATE_WORK = 50,
    /* A label is the move's number above how many answers must lose for the move to; or else 0. */
    ANSWER_BITS = 6,
};

/* A vertex's value while solving. */
enum { VERTEX_DOOMED = 1, VERTEX_LOST = 2, VERTEX_STALE = 4 };

struct successor_note {
    size_t end; /* in the referee's writing */
    uint32_t label;
    uint32_t distance;
};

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

void losses_release(struct losses *losses)
{
    catalogue_release(&losses->states);
    g_clear_pointer(&losses->ranks, g_free);
}

static bool player_goes_on(void *context)
{
    struct player *self = context;
    if (self->referee.algebra.work > self->run->budget) {
        self->run->is_spent = true;
        return false;
    }
    return space_work_goes_on();
}

static struct player *player_new(struct arena_run *run)
{
    struct player *self = g_new0(struct player, 1);
    self->run = run;
    referee_open(&self->referee, run->game, player_goes_on, self);
    self->notes = g_array_new(FALSE, FALSE, sizeof(struct successor_note));
    self->doomed = g_ptr_array_new();
    self->lost = g_ptr_array_new();
    self->stale = g_ptr_array_new();
    return self;
}

static void player_free(void *player)
{
    struct player *self = player;
    referee_close(&self->referee);
    g_array_unref(self->notes);
    g_ptr_array_unref(self->doomed);
    g_ptr_array_unref(self->lost);
    g_ptr_array_unref(self->stale);
    g_free(self);
}

/* A player is made on the thread that first needs it, to lie in that thread's memory. */
static void *call_player(void *shared)
{
    struct arena_run *run = shared;
    g_async_queue_lock(run->resting);
    struct player *player = g_async_queue_try_pop_unlocked(run->resting);
    if (!player) {
        player = player_new(run);
        g_ptr_array_add(run->players, player);
    }
    g_async_queue_unlock(run->resting);
    return player;
}

static void rest_player(void *player)
{
    g_async_queue_push_front(((struct player *)player)->run->resting, player);
}

static void note_successor(struct player *self, uint32_t label, uint32_t distance)
{
    g_array_append_vals(self->notes,
                        &(struct successor_note){self->referee.writing.size, label, distance}, 1);
}

static void forget_successors(struct player *self)
{
    self->referee.writing.size = self->move_count = 0;
    self->is_doomed = false;
    g_array_set_size(self->notes, 0);
}

static void commit_successors(struct player *self, struct batch *out)
{
    const uint8_t *bytes = self->referee.writing.bytes;
    bool goes_on = true;
    for (size_t i = 0, begin = 0; goes_on && i < self->notes->len; i++) {
        struct successor_note note = g_array_index(self->notes, struct successor_note, i);
        size_t size = note.end - begin;
        struct successor *successor = batch_slot(out);
        if (size > self->run->state_bytes) {
            self->longest_state = MAX(self->longest_state, size);
            return;
        }
        *successor = (struct successor){(uint32_t)size, note.distance};
        successor->words[0] = XXH3_64bits(bytes + begin, size);
        successor->words[words_for(size)] = 0;
        memcpy(successor->words + 1, bytes + begin, size);
        goes_on = graph_commit(out, note.label);
        begin = note.end;
    }
}

static bool start(void *player, struct batch *out)
{
    struct player *self = player;
    forget_successors(self);
    referee_write_start(&self->referee);
    note_successor(self, 0, 0);
    commit_successors(self, out);
    return true;
}

/* Spoiler's wins are sought first where little is sure, and before that where an answer has lost
 * already. A revisited state starts from distance 0 too. */
static uint32_t distance_of(const struct referee *referee)
{
    size_t sure = 0;
    for (size_t i = 0; i < referee->firing_count; i++) {
        sure += referee->firings[i].is_sure;
    }
    return sure == 0 ? 1 : sure < referee->firing_count ? 2 : 4;
}

static bool commit_to_answer(void *player, struct referee *referee)
{
    struct player *self = player;
    struct writing *writing = &referee->writing;
    clock_set answers[MAX_NEW_CLOCKS + 1];
    size_t count =
        referee->flaw || referee_move_is_fatal(referee) ? 0 : referee_answers(referee, answers);
    for (size_t i = 0, begin = writing->size; i < count; i++, writing->size = begin) {
        referee_write_successor(referee, answers[i]);
        if (catalogue_find(&self->run->losses->states, writing->bytes + begin,
                           writing->size - begin) == NOT_LISTED) {
            note_successor(self, i + 1 == count, i ? 0 : distance_of(referee));
            return true;
        }
    }
    self->is_doomed = true;
    return false;
}

static bool offer_all_answers(void *player, struct referee *referee)
{
    struct player *self = player;
    clock_set answers[MAX_NEW_CLOCKS + 1];
    size_t count = referee_answers(referee, answers);
    for (size_t i = 0; i < count; i++) {
        referee_write_successor(referee, answers[i]);
        note_successor(self, self->move_count << ANSWER_BITS | (uint32_t)count, 1);
    }
    self->move_count++;
    return true;
}

/* Once the algebra has stopped, the vertices that still wait stay without edges. */
static bool expand(void *player, const uint64_t *key G_GNUC_UNUSED, const void *signature,
                   struct batch *out)
{
    struct player *self = player;
    struct referee *referee = &self->referee;
    struct vertex *vertex = graph_source(out);
    bool is_ranking = self->run->is_ranking;
    vertex->value.word &= ~(uint64_t)VERTEX_STALE;
    forget_successors(self);
    if (vertex->value.word || referee->algebra.has_stopped ||
        !referee_load(referee, signature, vertex->signature_bytes)) {
        return true;
    }
    if (is_ranking || !referee->flaw) {
        referee_each_move(referee, is_ranking ? offer_all_answers : commit_to_answer, self);
    }
    referee->algebra.work += STATE_WORK * (1 + (uint64_t)self->notes->len);
    if (referee->algebra.has_stopped) {
        return true;
    }
    if (self->is_doomed || referee->flaw) {
        vertex->value.word = VERTEX_DOOMED;
        g_ptr_array_add(self->doomed, vertex);
    }
    if (is_ranking || !vertex->value.word) {
        commit_successors(self, out);
    }
    return true;
}

/* Otherwise some vertex has been expanded without getting its edges. */
static bool has_every_edge(void *run)
{
    const struct arena_run *self = run;
    bool has = true;
    for (size_t i = 0; i < self->players->len; i++) {
        const struct player *player = self->players->pdata[i];
        const struct algebra *algebra = &player->referee.algebra;
        has &= !algebra->has_stopped && !algebra->space->fault &&
               player->longest_state <= self->state_bytes;
    }
    return has;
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
    if (checkpoint && self->budget == NO_BUDGET &&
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

static void open_graph(struct arena_run *self)
{
    struct graph_space space = {{.key_words = 1,
                                 .max_signature_bytes = self->state_bytes,
                                 .order = signature_order(self->game->simd, 1),
                                 .shared = self,
                                 .open = call_player,
                                 .close = rest_player,
                                 .initial = start,
                                 .expand = expand},
                                GRAPH_WITH_LABELS};
    struct search_settings settings = pace_settings(self->pace, self->budget == NO_BUDGET);
    settings.order = self->is_ranking ? ORDER_BFS : ORDER_LEVELS;
    self->luggage = (struct luggage){self, has_every_edge, pack_standpoint,
                                     .starts_afresh = !self->is_resuming};
    settings.luggage = &self->luggage;
    settings.identity =
        self->budget == NO_BUDGET && !self->is_ranking ? game_identity(self->game) : 0;
    self->transport = settings.transport;
    self->graph = graph_new(&space, &settings);
    graph_allow_revisits(self->graph);
}

static void close_graph(struct arena_run *self)
{
    pace_count(self->pace, graph_statistics(self->graph));
    graph_free(self->graph);
    for (size_t i = 0; i < self->players->len; i++) {
        struct player *player = self->players->pdata[i];
        g_ptr_array_set_size(player->doomed, 0);
        g_ptr_array_set_size(player->stale, 0);
    }
}

static struct arena_run run_open(const struct game *game, uint64_t budget, struct pace *pace,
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

static void run_close(struct arena_run *self)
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

enum growth { GROWTH_QUIET, GROWTH_DOOMED, GROWTH_CRAMPED, GROWTH_STOPPED };

/* After GROWTH_CRAMPED, the graph must be begun again, with the room that it now asks for. */
static enum growth grow(struct arena_run *self, uint64_t quota)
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

/* Gives the vertices of this rank that it has found lost. */
static GPtrArray *attract(struct arena_run *self, struct attractor attractor)
{
    g_autoptr(GPtrArray) doomed = collect(self, offsetof(struct player, doomed));
    attractor.shared = self;
    attractor.open = call_player;
    attractor.close = rest_player;
    pace_stop(self->pace, attractor_run_from(self->graph, &attractor,
                                             (struct vertex *const *)doomed->pdata, doomed->len)
                              .end);
    return collect(self, offsetof(struct player, lost));
}

static enum change lose(struct player *self, struct vertex *vertex, uint64_t value)
{
    vertex->value.word = value;
    g_ptr_array_add(self->lost, vertex);
    return CHANGE_MADE;
}

static enum change seed_loss(void *player, struct vertex *vertex, state_id name G_GNUC_UNUSED)
{
    return vertex->value.word == VERTEX_DOOMED ? lose(player, vertex, VERTEX_LOST) : CHANGE_NONE;
}

static enum change fold_loss(void *player, struct vertex *vertex, const struct news *news)
{
    if (news->label && !(vertex->value.word & VERTEX_LOST)) {
        return lose(player, vertex, VERTEX_LOST);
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

/* Every rank learns of every loss, so that it can pass over a lost answer without asking. */
static void share_losses(struct arena_run *self, const GPtrArray *lost)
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
        attract(self, (struct attractor){.seed = seed_loss, .fold = fold_loss});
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
    if (!pace_has_stopped(self->pace) && !(facts[0] && self->budget == NO_BUDGET)) {
        share_losses(self, lost);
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
        enum growth growth = grow(self, quota);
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
    struct arena_run run = run_open(game, budget, pace, losses);
    enum decision decision = DECISION_OPEN;
    unpack_standpoint(&run);
    while (decision == DECISION_OPEN && !run.is_spent && !pace_has_stopped(pace)) {
        open_graph(&run);
        decision = solve_epoch(&run);
        close_graph(&run);
    }
    run_close(&run);
    return pace_has_stopped(pace) ? DECISION_OPEN : decision;
}

/* A value is now VERTEX_DOOMED, or a rank times VERTEX_STALE above VERTEX_LOST. On one thread the
 * attractor goes breadth first, so the answer that loses last has the highest rank, and the move
 * that loses first the least. */

static size_t tell_rank(void *player G_GNUC_UNUSED, struct vertex *vertex, void *bytes,
                        bool *has_more G_GNUC_UNUSED)
{
    memcpy(bytes, &vertex->value.word, sizeof vertex->value.word);
    return sizeof vertex->value.word;
}

static enum change fold_rank(void *player, struct vertex *vertex, const struct news *news)
{
    struct arena_run *run = ((struct player *)player)->run;
    if (vertex->value.word) {
        return CHANGE_NONE;
    }
    uint64_t name[] = {(uintptr_t)vertex, news->label};
    uint32_t move = catalogue_add(&run->moves, name, sizeof name);
    if (move == run->lost_answers->len) {
        g_byte_array_append(run->lost_answers, &(guint8){0}, 1);
    }
    return ++run->lost_answers->data[move] == news->label % (1 << ANSWER_BITS)
               ? lose(player, vertex, *(const uint64_t *)news->bytes + VERTEX_STALE)
               : CHANGE_NONE;
}

static void find_ranks(struct arena_run *self)
{
    g_autoptr(GByteArray) lost_answers = g_byte_array_new();
    self->lost_answers = lost_answers;
    g_autoptr(GPtrArray) lost = attract(self, (struct attractor){.seed = seed_loss,
                                                                 .take = tell_rank,
                                                                 .max_news_bytes = sizeof(uint64_t),
                                                                 .fold = fold_rank});
    share_losses(self, lost);
    self->losses->ranks = g_new(uint32_t, lost->len);
    for (size_t i = 0; i < lost->len; i++) {
        self->losses->ranks[i] =
            (uint32_t)(((const struct vertex *)lost->pdata[i])->value.word / VERTEX_STALE);
    }
    catalogue_release(&self->moves);
}

void arena_rank(const struct game *game, uint64_t budget, struct pace *pace, struct losses *losses)
{
    struct arena_run run = run_open(game, budget, pace, losses);
    run.is_ranking = true;
    for (enum growth growth = GROWTH_CRAMPED; growth == GROWTH_CRAMPED;) {
        open_graph(&run);
        growth = grow(&run, GRAPH_WHOLE);
        if (growth == GROWTH_DOOMED && !run.is_spent) {
            find_ranks(&run);
        }
        close_graph(&run);
    }
    run_close(&run);
}
