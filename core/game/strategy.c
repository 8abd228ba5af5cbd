#include "core/game/strategy.h"

#include "core/game/referee.h"

#include <string.h>

enum { ROW_WORK = 50 };

struct strategy *strategy_new(uint32_t clock_count)
{
    struct strategy *self = g_new0(struct strategy, 1);
    self->clock_count = clock_count;
    self->rows = g_array_new(FALSE, FALSE, (guint)strategy_row_bytes(self));
    self->starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    self->natures = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->blemishes = g_array_new(FALSE, FALSE, sizeof(struct blemish));
    return self;
}

void strategy_free(struct strategy *strategy)
{
    if (strategy) {
        g_array_unref(strategy->rows);
        g_array_unref(strategy->starts);
        g_array_unref(strategy->natures);
        g_array_unref(strategy->blemishes);
        catalogue_release(&strategy->nature_list);
        catalogue_release(&strategy->feat_lists);
        g_free(strategy);
    }
}

void strategy_end_location(struct strategy *strategy, const void *nature, size_t nature_size)
{
    uint32_t item = catalogue_add(&strategy->nature_list, nature, nature_size);
    g_array_append_val(strategy->natures, item);
    g_array_append_val(strategy->starts, strategy->rows->len);
}

struct follower {
    struct referee referee;
    struct strategy *strategy;
    const struct losses *losses;
    struct pace *pace;
    uint64_t budget;
    struct catalogue states; /* by location */
    GArray *nature;          /* int32_t */
    GArray *feats;
};

static bool follower_goes_on(void *context)
{
    const struct follower *self = context;
    return self->referee.algebra.work <= self->budget && pace_goes_on(self->pace);
}

/* Leaves the successor in the referee's writing. */
static uint32_t rank_after(struct follower *self, clock_set answer)
{
    struct writing *writing = &self->referee.writing;
    writing->size = 0;
    referee_write_successor(&self->referee, answer);
    uint32_t loss = catalogue_find(&self->losses->states, writing->bytes, writing->size);
    return loss == NOT_LISTED ? OUT_OF_REACH : self->losses->ranks ? self->losses->ranks[loss] : 0;
}

static clock_set best_answer(struct follower *self)
{
    clock_set answers[MAX_NEW_CLOCKS + 1];
    size_t count = referee_answers(&self->referee, answers);
    size_t best = 0;
    uint32_t highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t rank = rank_after(self, answers[i]);
        if (rank == OUT_OF_REACH) {
            return answers[i];
        }
        best = rank > highest ? i : best;
        highest = MAX(highest, rank);
    }
    rank_after(self, answers[best]);
    return answers[best];
}

/* By rising mark, each once. */
static uint32_t list_feats(struct follower *self)
{
    GArray *feats = g_array_set_size(self->feats, 0);
    for (size_t i = 0; i < self->referee.firing_count; i++) {
        const struct firing *firing = &self->referee.firings[i];
        uint32_t at = 0;
        while (at < feats->len && g_array_index(feats, struct feat, at).mark < firing->edge->mark) {
            at++;
        }
        if (at == feats->len || g_array_index(feats, struct feat, at).mark != firing->edge->mark) {
            g_array_insert_vals(feats, at, &(struct feat){firing->edge->mark, false}, 1);
        }
        g_array_index(feats, struct feat, at).is_sure |= firing->is_sure;
    }
    return 1 + catalogue_add(&self->strategy->feat_lists, feats->data,
                             feats->len * sizeof(struct feat));
}

static bool add_row(void *context, struct referee *referee)
{
    struct follower *self = context;
    struct strategy *strategy = self->strategy;
    clock_set answer = best_answer(self);
    g_array_set_size(strategy->rows, strategy->rows->len + 1);
    struct row *row = strategy_row(strategy, strategy->rows->len - 1);
    row->letter = referee->letter;
    row->target = catalogue_add(&self->states, referee->writing.bytes, referee->writing.size);
    row->feats = referee->game->board->has_marks ? list_feats(self) : 0;
    row->resets = answer;
    memcpy(row->box, referee->cutter.box, strategy->clock_count * sizeof *row->box);
    referee->algebra.work += ROW_WORK;
    return true;
}

/* By the bounds of the birth that the state's own zone lacks. */
static void add_acceptance(struct follower *self, const struct milestone *accepting)
{
    const struct algebra *algebra = &self->referee.algebra;
    const struct zone *birth = algebra_zone(algebra, accepting->birth);
    const struct zone *future = algebra_zone(algebra, self->referee.future);
    size_t count_at = self->nature->len + 2;
    g_array_append_vals(self->nature, (int32_t[]){(int32_t)accepting->mark, accepting->is_sure, 0},
                        3);
    for (int32_t x = 0; x <= (int32_t)self->strategy->clock_count; x++) {
        for (int32_t y = 1; y <= (int32_t)self->strategy->clock_count; y++) {
            size_t row = x ? algebra->first_new + x - 1 : 0;
            dbm_bound bound = zone_get(algebra->space, birth, row, algebra->first_new + y - 1);
            if (bound < zone_get(algebra->space, future, row, algebra->first_new + y - 1)) {
                int32_t test[] = {x, y, (int32_t)CLAMP(bound, INT32_MIN, INT32_MAX)};
                g_array_append_vals(self->nature, test, G_N_ELEMENTS(test));
                g_array_index(self->nature, int32_t, count_at)++;
            }
        }
    }
}

static bool is_reached_sooner(struct referee *referee, size_t index)
{
    const struct milestone *all = (const struct milestone *)referee->milestones->data;
    const struct milestone *own = &all[index];
    for (size_t i = 0; i < referee->milestones->len; i++) {
        const struct milestone *other = &all[i];
        bool is_tie = other->birth == own->birth && other->is_sure == own->is_sure;
        if (other->mark == own->mark && other->is_sure >= own->is_sure && (!is_tie || i < index) &&
            algebra_includes(&referee->algebra, other->birth, own->birth)) {
            return true;
        }
    }
    return false;
}

static void end_location(struct follower *self)
{
    struct referee *referee = &self->referee;
    struct strategy *strategy = self->strategy;
    if (referee->flaw) {
        struct blemish blemish = {strategy_size(strategy), referee->flaw, referee->culprit};
        g_array_append_val(strategy->blemishes, blemish);
    }
    g_array_set_size(self->nature, 0);
    g_array_append_vals(self->nature, &(int32_t){referee->is_accepting}, 1);
    g_array_append_vals(self->nature, referee->ceilings, strategy->clock_count);
    for (size_t i = 0; referee->milestones && i < referee->milestones->len; i++) {
        if (!is_reached_sooner(referee, i)) {
            add_acceptance(self, &g_array_index(referee->milestones, struct milestone, i));
        }
    }
    if (referee->milestones) {
        referee->algebra.work += (uint64_t)referee->milestones->len * referee->milestones->len / 8;
        g_array_set_size(referee->milestones, 0);
    }
    strategy_end_location(strategy, self->nature->data, self->nature->len * sizeof(int32_t));
}

struct strategy *strategy_follow(const struct game *game, const struct losses *losses,
                                 bool keeps_acceptances, uint64_t budget, struct pace *pace)
{
    g_autoptr(GArray) nature = g_array_new(FALSE, FALSE, sizeof(int32_t));
    g_autoptr(GArray) feats = g_array_new(FALSE, FALSE, sizeof(struct feat));
    g_autoptr(GArray) milestones = g_array_new(FALSE, FALSE, sizeof(struct milestone));
    struct follower self = {.strategy = strategy_new(game->clock_count),
                            .losses = losses,
                            .pace = pace,
                            .budget = budget,
                            .nature = nature,
                            .feats = feats};
    struct referee *referee = &self.referee;
    referee_open(referee, game, follower_goes_on, &self);
    referee->milestones = keeps_acceptances ? milestones : NULL;
    referee_write_start(referee);
    catalogue_add(&self.states, referee->writing.bytes, referee->writing.size);
    for (uint32_t i = 0; self.strategy && i < self.states.count; i++) {
        if (referee_load(referee, catalogue_item(&self.states, i),
                         catalogue_size(&self.states, i)) &&
            referee_each_move(referee, add_row, &self)) {
            end_location(&self);
            self.strategy->work = referee->algebra.work;
        } else {
            g_clear_pointer(&self.strategy, strategy_free);
        }
    }
    pace_heed(pace, referee->algebra.space->fault);
    referee_close(referee);
    catalogue_release(&self.states);
    return self.strategy;
}

struct predecessors strategy_predecessors(const struct strategy *strategy)
{
    uint32_t size = strategy_size(strategy);
    struct predecessors all = {g_new0(uint32_t, (size_t)size + 1),
                               g_new(uint32_t, strategy->rows->len)};
    for (size_t i = 0; i < strategy->rows->len; i++) {
        all.starts[strategy_row(strategy, i)->target]++;
    }
    for (uint32_t i = 0; i < size; i++) {
        all.starts[i + 1] += all.starts[i];
    }
    for (uint32_t source = 0, i = 0; source < size; source++) {
        for (; i < strategy_first_row(strategy, source + 1); i++) {
            all.sources[--all.starts[strategy_row(strategy, i)->target]] = source;
        }
    }
    return all;
}

void predecessors_release(struct predecessors *predecessors)
{
    g_free(predecessors->starts);
    g_free(predecessors->sources);
}

void strategy_measure(const struct strategy *strategy, uint32_t *distances)
{
    struct predecessors before = strategy_predecessors(strategy);
    uint32_t *queue = g_new(uint32_t, strategy_size(strategy));
    size_t count = 0;
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        queue[count] = i;
        count += distances[i] == 0;
    }
    for (size_t next = 0; next < count; next++) {
        uint32_t target = queue[next];
        for (size_t i = before.starts[target]; i < before.starts[target + 1]; i++) {
            if (distances[before.sources[i]] == OUT_OF_REACH) {
                distances[before.sources[i]] = distances[target] + 1;
                queue[count++] = before.sources[i];
            }
        }
    }
    predecessors_release(&before);
    g_free(queue);
}
