/* A word is sought by seeded walks through the strategy that lean towards its bad states. The
 * model's estimate follows each, and tells exactly whether the model can. */
#include "core/game/excess.h"

#include "core/game/estimate.h"

enum {
    WALKS = 3000,
    WALKS_AFTER_FIND = 200,
    EXTRA_STEPS = 6,
    TRIES = 8,
    FINENESSES = 7,
    MOST_STATES = 1 << 19, /* of the estimate, over all steps */
};

static void clear_turn(void *item)
{
    struct turn *turn = item;
    g_free(turn->action);
    g_free(turn->guard);
    g_free(turn->resets);
}

void excess_clear(struct excess *excess)
{
    g_clear_pointer(&excess->play, g_array_unref);
    g_clear_pointer(&excess->flaw, g_free);
    g_clear_pointer(&excess->word, g_free);
}

static struct turn turn_of(const struct strategy *strategy, const struct automaton *result,
                           const struct row *row)
{
    g_autoptr(GArray) tests = g_array_new(FALSE, FALSE, sizeof(struct clock_test));
    GString *guard = g_string_new(NULL);
    GString *resets = g_string_new(NULL);
    strategy_box_tests(strategy, row->box, tests);
    conjunction_describe(result, (struct conjunction){(struct clock_test *)tests->data, tests->len},
                         guard);
    for (clock_set rest = row->resets; rest; rest &= rest - 1) {
        g_string_append_printf(resets, "%s%s", resets->len ? ", " : "",
                               result->clocks[1 + __builtin_ctz(rest)]);
    }
    return (struct turn){g_strdup(result->letters[row->letter].name), g_string_free(guard, FALSE),
                         g_string_free(resets, FALSE)};
}

static char *describe_flaw(const struct automaton *model, const struct blemish *blemish)
{
    static const char *const doubts[] = {[FLAW_ACCEPTANCE] = "accepts",
                                         [FLAW_TRACE] = "gets this far",
                                         [FLAW_DELAY] = "lets time pass",
                                         [FLAW_INPUT] = "takes an input"};
    const char *name = model->location_count ? model->locations[blemish->culprit]->name : NULL;
    return g_strdup_printf("the new clocks cannot tell whether the model %s%s%s%s",
                           doubts[blemish->flaw], name ? " (in " : "", name ? name : "",
                           name ? ")" : "");
}

static void find_play(struct excess *excess, const struct strategy *strategy,
                      const uint32_t *distances, const struct automaton *model,
                      const struct automaton *result)
{
    uint32_t location = 0;
    excess->play = g_array_new(FALSE, FALSE, sizeof(struct turn));
    g_array_set_clear_func(excess->play, clear_turn);
    while (distances[location] > 0) {
        size_t index = strategy_first_row(strategy, location);
        while (distances[strategy_row(strategy, index)->target] >= distances[location]) {
            index++;
        }
        struct turn turn = turn_of(strategy, result, strategy_row(strategy, index));
        g_array_append_val(excess->play, turn);
        location = strategy_row(strategy, index)->target;
    }
    const struct blemish *blemish = (const struct blemish *)strategy->blemishes->data;
    while (blemish->location != location) {
        blemish++;
    }
    excess->flaw = describe_flaw(model, blemish);
}

struct walker {
    const struct strategy *strategy;
    const struct game *game;
    const uint32_t *distances;
    struct estimate *estimate;
    GRand *random;
    uint64_t states;

    int64_t scale; /* ticks to a unit of time */
    uint32_t location;
    int64_t clocks[MAX_NEW_CLOCKS];
    bool is_alive; /* whether the model has followed */
    GString *word;
    mpq_t delay;
};

/* In ticks, both included. */
struct delays {
    int64_t least, most;
};

static struct delays delays_into(const struct walker *self, const struct units *box)
{
    const int32_t *ceilings = strategy_nature(self->strategy, self->location)->ceilings;
    struct delays delays = {0, INT64_MAX};
    for (uint32_t clock = 0; clock < self->strategy->clock_count; clock++) {
        int32_t from = box ? box[clock].from : 0;
        int32_t to = box ? MIN(box[clock].to, ceilings[clock]) : ceilings[clock];
        delays.least = MAX(delays.least, from / 2 * self->scale + from % 2 - self->clocks[clock]);
        if (to != ALL_UNITS) {
            delays.most = MIN(delays.most, to / 2 * self->scale + to % 2 - 1 - self->clocks[clock]);
        }
    }
    if (delays.most == INT64_MAX) {
        delays.most =
            delays.least + (2 * (int64_t)self->game->board->largest_constant + 2) * self->scale;
    }
    return delays;
}

static int64_t draw(struct walker *self, int64_t count)
{
    return (int64_t)((((uint64_t)g_rand_int(self->random) << 31) ^ g_rand_int(self->random)) %
                     (uint64_t)count);
}

/* Favours the ends of the window, and short delays. */
static void wait_within(struct walker *self, struct delays delays)
{
    int64_t length = delays.most - delays.least + 1;
    int64_t offsets[] = {0, length - 1, draw(self, length),
                         draw(self, MIN(length, self->scale + 1))};
    int64_t ticks = delays.least + offsets[draw(self, G_N_ELEMENTS(offsets))];
    for (uint32_t clock = 0; clock < self->strategy->clock_count; clock++) {
        self->clocks[clock] += ticks;
    }
    mpq_set_si(self->delay, ticks, self->scale);
    mpq_canonicalize(self->delay);
    rational_append(g_string_append(self->word, self->word->len ? " " : ""), self->delay);
    self->is_alive = self->is_alive && estimate_wait(self->estimate, self->delay);
}

static const struct row *draw_row(struct walker *self)
{
    uint32_t first = strategy_first_row(self->strategy, self->location);
    uint32_t count = strategy_first_row(self->strategy, self->location + 1) - first;
    bool heads_for_flaw = draw(self, 4) != 0;
    const struct row *best = NULL;
    for (uint32_t i = 0, start = count ? (uint32_t)draw(self, count) : 0; i < count; i++) {
        const struct row *row = strategy_row(self->strategy, first + (start + i) % count);
        struct delays delays = delays_into(self, row->box);
        if (delays.least <= delays.most &&
            (!best ||
             (heads_for_flaw && self->distances[row->target] < self->distances[best->target]))) {
            best = row;
        }
    }
    self->states += count / 16;
    return best;
}

static void take(struct walker *self, const struct row *row)
{
    g_string_append_printf(self->word, " %s",
                           self->game->board->automaton->letters[row->letter].name);
    self->is_alive = self->is_alive && estimate_take(self->estimate, row->letter);
    self->states += 1 + estimate_size(self->estimate);
    self->location = row->target;
    for (uint32_t clock = 0; clock < self->strategy->clock_count; clock++) {
        self->clocks[clock] = row->resets >> clock & 1 ? 0 : self->clocks[clock];
    }
}

static bool is_added(struct walker *self)
{
    if (self->game->is_directed && !self->is_alive) {
        return true;
    }
    return strategy_nature(self->strategy, self->location)->is_accepting &&
           !(self->is_alive && estimate_accepts(self->estimate));
}

/* Gives the number of letters in an added word, or else more than `most`. */
static size_t walk(struct walker *self, size_t most)
{
    estimate_restart(self->estimate);
    g_string_truncate(self->word, 0);
    memset(self->clocks, 0, sizeof self->clocks);
    self->location = 0;
    self->is_alive = true;
    for (size_t length = 0; length <= most && estimate_is_well(self->estimate); length++) {
        struct delays idle = delays_into(self, NULL);
        if (idle.most < 0) {
            break;
        }
        if (is_added(self)) {
            return length;
        }
        const struct row *row = draw_row(self);
        bool ends_idle = self->game->is_directed && (!row || draw(self, TRIES) == 0);
        if (ends_idle) {
            wait_within(self, idle);
            return self->is_alive ? most + 1 : length;
        }
        if (!row) {
            break;
        }
        wait_within(self, delays_into(self, row->box));
        take(self, row);
    }
    return most + 1;
}

static char *find_word(struct walker *self)
{
    size_t most = self->distances[0] + EXTRA_STEPS;
    char *shortest = NULL;
    for (size_t i = 0, end = WALKS; i < end && self->states < MOST_STATES; i++) {
        self->scale = (int64_t)1 << (i / TRIES % FINENESSES);
        size_t length = walk(self, most);
        if (!estimate_is_well(self->estimate)) {
            break;
        }
        if (length <= most) {
            g_free(shortest);
            shortest = g_strdup(self->word->str);
            end = length > self->distances[0] ? i + WALKS_AFTER_FIND : 0;
            most = length - 1;
        }
    }
    return shortest;
}

struct excess excess_find(const struct strategy *strategy, const struct game *game,
                          struct automaton *model, const struct automaton *result,
                          struct pace *pace)
{
    struct excess excess = {0};
    g_autofree uint32_t *distances = g_new(uint32_t, strategy_size(strategy));
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        distances[i] = OUT_OF_REACH;
    }
    for (size_t i = 0; i < strategy->blemishes->len; i++) {
        distances[g_array_index(strategy->blemishes, struct blemish, i).location] = 0;
    }
    strategy_measure(strategy, distances);
    find_play(&excess, strategy, distances, model, result);

    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)pace->settings.seed);
    g_autoptr(GString) word = g_string_new(NULL);
    struct walker walker = {strategy, game,        distances, estimate_new(model, game->simd, pace),
                            random,   .word = word};
    mpq_init(walker.delay);
    excess.word = find_word(&walker);
    mpq_clear(walker.delay);
    estimate_free(walker.estimate);
    return excess;
}
