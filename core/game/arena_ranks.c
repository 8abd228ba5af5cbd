/* While ranking, a value is VERTEX_DOOMED, or a rank times VERTEX_STALE above VERTEX_LOST. On one
 * thread the attractor goes breadth first, so the answer that loses last has the highest rank, and
 * the move that loses first the least. */
#include "core/game/arena_run.h"

#include <string.h>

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
               ? player_lose(player, vertex, *(const uint64_t *)news->bytes + VERTEX_STALE)
               : CHANGE_NONE;
}

static void find_ranks(struct arena_run *self)
{
    g_autoptr(GByteArray) lost_answers = g_byte_array_new();
    self->lost_answers = lost_answers;
    g_autoptr(GPtrArray) lost =
        arena_attract(self, (struct attractor){.seed = player_seed_loss,
                                               .take = tell_rank,
                                               .max_news_bytes = sizeof(uint64_t),
                                               .fold = fold_rank});
    arena_share_losses(self, lost);
    self->losses->ranks = g_new(uint32_t, lost->len);
    for (size_t i = 0; i < lost->len; i++) {
        self->losses->ranks[i] =
            (uint32_t)(((const struct vertex *)lost->pdata[i])->value.word / VERTEX_STALE);
    }
    catalogue_release(&self->moves);
}

void arena_rank(const struct game *game, uint64_t budget, struct pace *pace, struct losses *losses)
{
    struct arena_run run = arena_open(game, budget, pace, losses);
    run.is_ranking = true;
    for (enum growth growth = GROWTH_CRAMPED; growth == GROWTH_CRAMPED;) {
        arena_open_graph(&run);
        growth = arena_grow(&run, GRAPH_WHOLE);
        if (growth == GROWTH_DOOMED && !run.is_spent) {
            find_ranks(&run);
        }
        arena_close_graph(&run);
    }
    arena_close(&run);
}
