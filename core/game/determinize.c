/* A win under any rules is final, so the cheap ones come first. A loss is final only on regions. */
#include "core/game/determinize.h"

#include "core/game/spread.h"

enum {
    /* In the algebra's work, of which a core does about a hundred million a second. */
    BUDGET = 12 * 1000 * 1000,
    BUDGET_PER_EDGE = 2000,
    GLANCES = 8,  /* to a budget */
    PATIENCE = 8, /* budgets for a last try */
    /* Up to this constant a game is played to its end, however long that takes. */
    SMALL_CONSTANT = 20,
    HASTE = 8, /* divides the budget */
    SKETCH_ROWS = 2000,
    SKETCH_ROWS_PER_EDGE = 20,
    MOST_SKETCH_ROWS = 20000, /* beside two for each edge */
    SKETCH_ROW_WORK = 5000,
    FEW_LOCATIONS = 32,
    SHRINKAGE = 8,
};

struct contest {
    struct game game;
    struct losses losses;
    enum decision decision;
    uint64_t budget;
    bool keeps_acceptances, is_hasty;
    struct pace *pace;
};

static enum decision play(struct contest *self, enum detail detail, int32_t step, uint64_t budget)
{
    self->game.detail = detail;
    self->game.step = step;
    losses_release(&self->losses);
    return arena_solve(&self->game, budget, self->pace, &self->losses);
}

static bool is_lost_on_samples(struct contest *self)
{
    self->game.is_sampled = true;
    enum decision decision = play(self, DETAIL_ALL, 1, self->budget);
    self->game.is_sampled = false;
    return decision == DECISION_LOST;
}

static uint64_t last_budget(const struct contest *self)
{
    if (self->is_hasty) {
        return self->budget;
    }
    return self->game.max_constant <= SMALL_CONSTANT ? ENDLESS_WORK : PATIENCE * self->budget;
}

/* Steps go down from near the largest constant, through the constants' common divisor. */
static int32_t first_step(const struct game *game)
{
    int32_t step = MAX(game->board->common_divisor, 1);
    while (step <= game->max_constant / 4) {
        step *= 2;
    }
    return step;
}

/* Each step cuts the states that have been lost so far, and only then all. */
static bool wins_with_steps(struct contest *self, struct catalogue *lost)
{
    bool may_cut_all = true;
    for (int32_t step = first_step(&self->game); step >= 1; step /= 2) {
        self->game.stepped = lost;
        enum decision decision = play(self, DETAIL_DIFFERENCES, step, self->budget);
        if (decision != DECISION_LOST) {
            return decision == DECISION_WON;
        }
        catalogue_add_all(lost, &self->losses.states);
        self->game.stepped = NULL;
        decision = may_cut_all ? play(self, DETAIL_DIFFERENCES, step, self->budget) : decision;
        if (decision == DECISION_WON) {
            return true;
        }
        may_cut_all &= decision == DECISION_LOST;
    }
    return false;
}

/* Spare clocks, and sure configurations inside others, only swell most arenas. */
static bool wins_frugally(struct contest *self)
{
    struct game *game = &self->game;
    uint32_t allowed = game->clock_count;
    game->is_frugal = true;
    for (game->clock_count = game->method == METHOD_GAME ? MIN(allowed, 1) : allowed;
         game->clock_count <= allowed; game->clock_count++) {
        if (play(self, DETAIL_DIFFERENCES, 0, self->budget) == DECISION_WON) {
            return true;
        }
    }
    game->clock_count = allowed;
    game->is_frugal = false;
    return false;
}

/* Gives NULL on every rank or on none. */
static struct strategy *follow(struct contest *self, uint64_t budget)
{
    struct strategy *strategy =
        strategy_follow(&self->game, &self->losses, self->keeps_acceptances, budget, self->pace);
    if (!pace_agree(self->pace)) {
        g_clear_pointer(&strategy, strategy_free);
    }
    return strategy;
}

static struct strategy *follow_without_clocks(struct contest *self, uint64_t budget)
{
    self->game.stepped = NULL;
    self->game.detail = DETAIL_NONE;
    self->game.step = 0;
    losses_release(&self->losses);
    return follow(self, budget);
}

/* A budget that ends with no loss in sight says only that the arena is large. */
static bool is_merely_large(const struct contest *self, enum decision decision)
{
    return decision == DECISION_OPEN && self->losses.states.count == 0;
}

/* Such an arena is played to its end, unless it may be the constants that make it large. */
static uint64_t budget_for_large(struct contest *self)
{
    if (last_budget(self) == ENDLESS_WORK) {
        return ENDLESS_WORK;
    }
    struct strategy *untimed = follow_without_clocks(self, self->budget / GLANCES);
    uint64_t budget = untimed ? last_budget(self) : ENDLESS_WORK;
    strategy_free(untimed);
    return budget;
}

/* `lost` must last as long as the rules that win. */
static enum decision decide(struct contest *self, struct catalogue *lost)
{
    /* Without clocks, no marked edge that has a guard would be sure. */
    if (!self->game.board->has_marks &&
        play(self, DETAIL_NONE, 0, self->budget / GLANCES) == DECISION_WON) {
        return DECISION_WON;
    }
    enum decision on_pins = play(self, DETAIL_PINS, 0, self->budget);
    if (on_pins == DECISION_WON) {
        return DECISION_WON;
    }
    bool are_pins_large = !self->is_hasty && is_merely_large(self, on_pins);
    enum decision on_zones = play(self, DETAIL_DIFFERENCES, 0, self->budget);
    if (on_zones == DECISION_WON) {
        return DECISION_WON;
    }
    if (self->is_hasty && on_zones == DECISION_OPEN) {
        return wins_frugally(self) ? DECISION_WON : DECISION_OPEN;
    }
    bool are_zones_large = is_merely_large(self, on_zones);
    catalogue_release(lost);
    *lost = self->losses.states;
    self->losses.states = (struct catalogue){0};
    if ((are_pins_large && play(self, DETAIL_PINS, 0, budget_for_large(self)) == DECISION_WON) ||
        (on_zones == DECISION_OPEN && wins_frugally(self))) {
        return DECISION_WON;
    }
    if (is_lost_on_samples(self)) {
        return DECISION_LOST;
    }
    if (on_zones == DECISION_OPEN) {
        on_zones = play(self, DETAIL_DIFFERENCES, 0,
                        are_zones_large ? budget_for_large(self) : last_budget(self));
    }
    if (on_zones == DECISION_WON || wins_with_steps(self, lost)) {
        return DECISION_WON;
    }
    self->game.stepped = NULL;
    return play(self, DETAIL_ALL, 1, last_budget(self));
}

struct job {
    const struct determinize_settings *settings;
    struct automaton *model;
    struct contest contest;
    struct catalogue lost;
    uint32_t clock_count; /* that the last game could use */
    bool is_complete;
};

static bool wins(struct job *self, uint32_t clock_count, int32_t max_constant)
{
    struct game *game = &self->contest.game;
    self->clock_count = game->clock_count = clock_count;
    game->max_constant = max_constant;
    game->is_frugal = false;
    game->stepped = NULL;
    if (game->method == METHOD_SKELETON && !self->settings->skeleton) {
        game->skeleton = skeleton_in_turn(self->model, clock_count);
    }
    self->contest.decision = decide(&self->contest, &self->lost);
    self->is_complete &= self->contest.decision != DECISION_OPEN;
    return self->contest.decision == DECISION_WON;
}

/* A higher constant never loses more. `most` wins, and so does the last game that is played. */
static void seek_least_constant(struct job *self, uint32_t clock_count, int32_t least, int32_t most)
{
    while (least < most) {
        int32_t middle = least + (most - least) / 2;
        if (wins(self, clock_count, middle)) {
            most = middle;
        } else {
            least = middle + 1;
        }
    }
    if (self->contest.decision != DECISION_WON) {
        wins(self, clock_count, most);
    }
}

/* Without limits it goes one clock beyond the model's, and to twice its largest constant. */
static bool seek_least(struct job *self, uint32_t clock_count, int32_t max_constant)
{
    const struct determinize_settings *settings = self->settings;
    uint32_t most_clocks = settings->clock_count == DEFAULT_RESOURCE && !settings->skeleton
                               ? MIN(clock_count + 1, MAX_NEW_CLOCKS)
                               : clock_count;
    int32_t highest = settings->max_constant == DEFAULT_RESOURCE
                          ? MIN(2 * max_constant, DBM_MAX_CONSTANT)
                          : max_constant;
    for (uint32_t count = settings->skeleton ? clock_count : MIN(clock_count, 1);
         count <= most_clocks; count++) {
        if (wins(self, count, max_constant)) {
            seek_least_constant(self, count, 0, max_constant);
            return true;
        }
        if (highest > max_constant && wins(self, count, highest)) {
            seek_least_constant(self, count, max_constant + 1, highest);
            return true;
        }
    }
    return false;
}

/* The finest rules whose automaton is not far larger than one that ignores the clocks. */
static struct strategy *lose_well(struct contest *contest)
{
    struct game *game = &contest->game;
    struct strategy *coarsest = follow_without_clocks(contest, ENDLESS_WORK);
    for (enum detail detail = DETAIL_ALL; coarsest && detail > DETAIL_NONE; detail--) {
        if (detail == DETAIL_ALL && game->max_constant > SMALL_CONSTANT) {
            continue;
        }
        game->detail = detail;
        game->step = detail == DETAIL_ALL;
        losses_release(&contest->losses);
        arena_rank(game, contest->budget, contest->pace, &contest->losses);
        struct strategy *finer = follow(contest, contest->budget + PATIENCE * coarsest->work);
        if (finer) {
            strategy_free(coarsest);
            return finer;
        }
    }
    return coarsest;
}

/* To test, it is better to know a part of the model well than all of it vaguely. */
static struct strategy *lose_hastily(struct contest *contest)
{
    struct game *game = &contest->game;
    size_t edges = game->board->edge_count;
    size_t rows = SKETCH_ROWS + MIN(SKETCH_ROWS_PER_EDGE * edges, MOST_SKETCH_ROWS + 2 * edges);
    game->stepped = NULL;
    game->detail = DETAIL_DIFFERENCES;
    game->step = 0;
    game->is_frugal = false;
    for (;;) {
        losses_release(&contest->losses);
        arena_rank(game, contest->budget, contest->pace, &contest->losses);
        struct strategy *sketch =
            strategy_sketch(game, &contest->losses, rows, rows * SKETCH_ROW_WORK, contest->pace);
        if (!pace_agree(contest->pace)) {
            strategy_free(sketch);
            return NULL;
        }
        /* A silent cycle can make a few states take it all, the more so the higher the constant. */
        if (!sketch->is_partial || strategy_size(sketch) >= FEW_LOCATIONS ||
            (game->max_constant == 0 && game->detail == DETAIL_PINS)) {
            return sketch;
        }
        strategy_free(sketch);
        game->max_constant /= game->detail == DETAIL_PINS ? SHRINKAGE : 1;
        game->detail = DETAIL_PINS;
    }
}

static struct strategy *find_strategy(struct job *self)
{
    const struct determinize_settings *settings = self->settings;
    uint32_t own_clocks = (uint32_t)CLAMP(self->model->clock_count - 1, 1, MAX_NEW_CLOCKS);
    uint32_t clock_count = settings->skeleton ? settings->skeleton->clock_count
                           : settings->clock_count == DEFAULT_RESOURCE
                               ? own_clocks
                               : (uint32_t)settings->clock_count;
    int64_t own_constant =
        (int64_t)self->contest.game.board->largest_constant * MAX(settings->constant_factor, 1);
    int32_t max_constant = settings->max_constant == DEFAULT_RESOURCE
                               ? (int32_t)MIN(own_constant, DBM_MAX_CONSTANT)
                               : settings->max_constant;
    bool is_won = (settings->seeks_least && seek_least(self, clock_count, max_constant)) ||
                  wins(self, clock_count, max_constant);
    return is_won               ? follow(&self->contest, ENDLESS_WORK)
           : settings->is_hasty ? lose_hastily(&self->contest)
                                : lose_well(&self->contest);
}

static void conclude(struct job *self, const struct strategy *strategy, struct determinized *result)
{
    const struct game *game = &self->contest.game;
    struct pace *pace = self->contest.pace;
    struct strategy *minimal = strategy_minimised(strategy, !game->is_directed, pace);
    result->is_exact = strategy->blemishes->len == 0;
    result->is_complete = self->is_complete || (result->is_exact && !self->settings->seeks_least);
    result->automaton = minimal ? strategy_automaton(minimal, game) : NULL;
    strategy_free(minimal);
    if (result->automaton && !result->is_exact && self->settings->explains) {
        result->excess = excess_find(strategy, game, self->model, result->automaton, pace);
    }
}

bool determinize(struct automaton *model, const struct determinize_settings *settings,
                 struct pace *pace, struct determinized *result, struct diag *diag)
{
    *result = (struct determinized){0};
    bool is_built = automaton_build_reachable(model, settings->simd, pace, diag);
    if (!pace_agree(pace) || !is_built) {
        return false;
    }
    struct board *board = board_new(model, !settings->is_directed);
    uint64_t budget = BUDGET + BUDGET_PER_EDGE * board->edge_count;
    struct job job = {settings,
                      model,
                      {{.board = board,
                        .is_directed = settings->is_directed,
                        .method = settings->method,
                        .skeleton = settings->skeleton,
                        .simd = settings->simd},
                       .budget = settings->is_hasty ? MIN(budget / HASTE, BUDGET) : budget,
                       .keeps_acceptances = settings->keeps_acceptances,
                       .is_hasty = settings->is_hasty,
                       .pace = pace},
                      .is_complete = true};
    struct strategy *strategy = find_strategy(&job);
    if (strategy) {
        conclude(&job, strategy, result);
    }
    result->clock_count = job.clock_count;
    result->max_constant = job.contest.game.max_constant;
    strategy_free(strategy);
    losses_release(&job.contest.losses);
    catalogue_release(&job.lost);
    board_free(board);
    return pace_agree(pace);
}

void determinized_clear(struct determinized *result)
{
    g_clear_pointer(&result->automaton, automaton_free);
    excess_clear(&result->excess);
}
