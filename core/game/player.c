/* One thread's expansion of Spoiler's states. */
#include "core/game/arena_run.h"

#include "parallel/hash.h"
#include "parallel/region.h"

#include <string.h>

enum { STATE_WORK = 50 };

struct successor_note {
    size_t end; /* in the referee's writing */
    uint32_t label;
    uint32_t distance;
};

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

void player_free(void *player)
{
    struct player *self = player;
    referee_close(&self->referee);
    g_array_unref(self->notes);
    g_ptr_array_unref(self->doomed);
    g_ptr_array_unref(self->lost);
    g_ptr_array_unref(self->stale);
    g_free(self);
}

void *player_call(void *shared)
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

void player_rest(void *player)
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

bool player_start(void *player, struct batch *out)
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

bool player_expand(void *player, const uint64_t *key G_GNUC_UNUSED, const void *signature,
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

bool players_gave_every_edge(void *run)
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

enum change player_lose(struct player *self, struct vertex *vertex, uint64_t value)
{
    vertex->value.word = value;
    g_ptr_array_add(self->lost, vertex);
    return CHANGE_MADE;
}

enum change player_seed_loss(void *player, struct vertex *vertex, state_id name G_GNUC_UNUSED)
{
    return vertex->value.word == VERTEX_DOOMED ? player_lose(player, vertex, VERTEX_LOST)
                                               : CHANGE_NONE;
}
