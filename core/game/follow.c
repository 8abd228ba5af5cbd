/* Reads a strategy off the rules, state by state. */
#include "core/game/referee.h"
#include "core/game/strategy.h"

#include <string.h>

enum { ROW_WORK = 50, OUTPUT_FAVOUR = 4 };

/* A state that a sketch has yet to look at. */
struct candidate_state {
    uint64_t cost;
    uint32_t state;
};

struct follower {
    struct referee referee;
    struct strategy *strategy;
    const struct losses *losses;
    struct pace *pace;
    uint64_t budget;
    struct catalogue states; /* by location */
    GArray *nature;          /* int32_t */
    GArray *feats;

    /* For a sketch. */
    GSequence *candidates; /* cheapest first */
    struct catalogue location_sets;
    GArray *namesakes; /* uint32_t, by set: how many states have it */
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

static bool is_input(const struct follower *self, uint32_t letter)
{
    return self->referee.game->board->automaton->letters[letter].kind == LETTER_INPUT;
}

static int cheapest_first(const void *left, const void *right, void *context G_GNUC_UNUSED)
{
    const struct candidate_state *a = left;
    const struct candidate_state *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost)
                              : (a->state > b->state) - (a->state < b->state);
}

/* For the successor that was last written. Few locations, and new ones, come first. An output
 * cannot be left out as an input can, so its target has the favour. */
static void add_candidate(struct follower *self, uint32_t state, bool is_after_input)
{
    const struct position *position = &self->referee.successor;
    uint32_t *locations = g_new(uint32_t, position->count + 1);
    size_t count = 0;
    for (size_t i = 0; i < position->count; i++) {
        locations[count] = position->configurations[i].location;
        count += count == 0 || locations[count] != locations[count - 1];
    }
    uint32_t set = catalogue_add(&self->location_sets, locations, count * sizeof *locations);
    g_free(locations);
    uint64_t namesakes = ++g_array_index(
        g_array_set_size(self->namesakes, self->location_sets.count), uint32_t, set);
    uint64_t weight = namesakes == 1 ? count : namesakes * position->count;
    struct candidate_state *candidate = g_new(struct candidate_state, 1);
    *candidate =
        (struct candidate_state){weight * count * (is_after_input ? OUTPUT_FAVOUR : 1), state};
    g_sequence_insert_sorted(self->candidates, candidate, cheapest_first, NULL);
}

static bool add_row(void *context, struct referee *referee)
{
    struct follower *self = context;
    struct strategy *strategy = self->strategy;
    clock_set answer = best_answer(self);
    g_array_set_size(strategy->rows, strategy->rows->len + 1);
    struct row *row = strategy_row(strategy, strategy->rows->len - 1);
    row->letter = referee->letter;
    uint32_t known = self->states.count;
    row->target = catalogue_add(&self->states, referee->writing.bytes, referee->writing.size);
    if (self->candidates && row->target == known) {
        add_candidate(self, known, is_input(self, row->letter));
    }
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

static void open_follower(struct follower *self, const struct game *game, bool keeps_acceptances)
{
    self->strategy = strategy_new(game->clock_count);
    self->nature = g_array_new(FALSE, FALSE, sizeof(int32_t));
    self->feats = g_array_new(FALSE, FALSE, sizeof(struct feat));
    struct referee *referee = &self->referee;
    referee_open(referee, game, follower_goes_on, self);
    referee->milestones =
        keeps_acceptances ? g_array_new(FALSE, FALSE, sizeof(struct milestone)) : NULL;
    referee_write_start(referee);
    catalogue_add(&self->states, referee->writing.bytes, referee->writing.size);
}

static struct strategy *close_follower(struct follower *self)
{
    pace_heed(self->pace, self->referee.algebra.space->fault);
    g_clear_pointer(&self->referee.milestones, g_array_unref);
    referee_close(&self->referee);
    catalogue_release(&self->states);
    g_array_unref(self->nature);
    g_array_unref(self->feats);
    return self->strategy;
}

/* Makes it the next location. False if the budget or the pace ends first. */
static bool add_state(struct follower *self, uint32_t state)
{
    struct referee *referee = &self->referee;
    if (!referee_load(referee, catalogue_item(&self->states, state),
                      catalogue_size(&self->states, state)) ||
        !referee_each_move(referee, add_row, self)) {
        return false;
    }
    end_location(self);
    self->strategy->work = referee->algebra.work;
    return true;
}

struct strategy *strategy_follow(const struct game *game, const struct losses *losses,
                                 bool keeps_acceptances, uint64_t budget, struct pace *pace)
{
    struct follower self = {.losses = losses, .pace = pace, .budget = budget};
    open_follower(&self, game, keeps_acceptances);
    for (uint32_t i = 0; self.strategy && i < self.states.count; i++) {
        if (!add_state(&self, i)) {
            g_clear_pointer(&self.strategy, strategy_free);
        }
    }
    return close_follower(&self);
}

/* Turns the rows' targets from states into locations. `numbers` has those of the states that were
 * added, plus 1. Gives whether there are others. */
static bool link_locations(const struct follower *self, const uint32_t *numbers)
{
    struct strategy *strategy = self->strategy;
    uint32_t *starts = (uint32_t *)strategy->starts->data;
    uint32_t size = strategy_size(strategy);
    uint32_t kept = 0;
    for (uint32_t location = 0, next = 0; location < size; location++) {
        for (; next < starts[location + 1]; next++) {
            struct row *row = strategy_row(strategy, next);
            uint32_t number = numbers[row->target];
            row->target = number ? number - 1 : size;
            if (number || !is_input(self, row->letter)) {
                memmove(strategy_row(strategy, kept++), row, strategy_row_bytes(strategy));
            }
        }
        starts[location + 1] = kept;
    }
    g_array_set_size(strategy->rows, kept);
    return size < self->states.count;
}

static void add_the_unknown(const struct follower *self)
{
    struct strategy *strategy = self->strategy;
    const struct automaton *model = self->referee.game->board->automaton;
    for (uint32_t letter = 0; letter < model->letter_count; letter++) {
        if (model->letters[letter].kind == LETTER_OUTPUT) {
            g_array_set_size(strategy->rows, strategy->rows->len + 1);
            struct row *row = strategy_row(strategy, strategy->rows->len - 1);
            *row = (struct row){letter, .target = strategy_size(strategy)};
            for (size_t clock = 0; clock < strategy->clock_count; clock++) {
                row->box[clock] = (struct units){0, ALL_UNITS};
            }
        }
    }
    int32_t nature[1 + MAX_NEW_CLOCKS] = {false};
    for (size_t clock = 0; clock < strategy->clock_count; clock++) {
        nature[1 + clock] = ALL_UNITS;
    }
    g_array_append_vals(strategy->blemishes,
                        &(struct blemish){strategy_size(strategy), .flaw = FLAW_TRACE}, 1);
    strategy_end_location(strategy, nature, (1 + strategy->clock_count) * sizeof *nature);
}

struct strategy *strategy_sketch(const struct game *game, const struct losses *losses,
                                 size_t most_rows, uint64_t budget, struct pace *pace)
{
    g_autoptr(GSequence) candidates = g_sequence_new(g_free);
    g_autoptr(GArray) numbers = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    g_autoptr(GArray) namesakes = g_array_new(FALSE, TRUE, sizeof(uint32_t));
    struct follower self = {.losses = losses,
                            .pace = pace,
                            .budget = budget,
                            .candidates = candidates,
                            .namesakes = namesakes};
    open_follower(&self, game, true);
    g_sequence_append(candidates, g_new0(struct candidate_state, 1));
    while (!g_sequence_is_empty(candidates) && self.strategy->rows->len < most_rows) {
        uint32_t state =
            ((const struct candidate_state *)g_sequence_get(g_sequence_get_begin_iter(candidates)))
                ->state;
        g_sequence_remove(g_sequence_get_begin_iter(candidates));
        if (!add_state(&self, state)) {
            break;
        }
        g_array_set_size(numbers, self.states.count);
        g_array_index(numbers, uint32_t, state) = strategy_size(self.strategy);
    }
    g_array_set_size(numbers, self.states.count);
    if (link_locations(&self, (const uint32_t *)numbers->data)) {
        add_the_unknown(&self);
        self.strategy->is_partial = true;
    }
    catalogue_release(&self.location_sets);
    return close_follower(&self);
}
