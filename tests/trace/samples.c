#include "tests/trace/samples.h"

#include "tests/oracle/logic.h"
#include "tests/oracle/printer.h"
#include "tests/oracle/trial.h"

static const struct profile profiles[] = {
    {"uppaal", WITH_CHANNELS, (WITH_TCHECKER - 1) & ~WITH_SCALE},
    {"blocking", WITH_CHANNELS | WITH_BROADCAST | WITH_GUARDED_RECEIVERS,
     WITH_PRIORITIES | WITH_DIAGONALS | WITH_HASTE | WITH_URGENT_CHANNELS | WITH_OFFSETS},
    {"tchecker", WITH_TCHECKER | WITH_CHANNELS,
     WITH_HASTE | WITH_OFFSETS | WITH_DIAGONALS | WITH_COPIES | WITH_CROWD | WITH_CODE},
};

static const struct profile *profile_of(uint32_t seed)
{
    return &profiles[seed % G_N_ELEMENTS(profiles)];
}

/* By region, the fewest arcs with the mark on a path from the start. */
static int *distances(const struct regions *regions, unsigned mark)
{
    int *distance = g_new0(int, regions->members->len);
    for (int r = regions->initial_count; r < (int)regions->members->len; r++) {
        distance[r] = UNREACHABLE;
    }
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < regions->graph.arcs->len; i++) {
            const struct arc *arc = digraph_arc(&regions->graph, i);
            int through = distance[arc->from] + ((arc->marks & mark) != 0);
            has_changed |= through < distance[arc->to];
            distance[arc->to] = MIN(distance[arc->to], through);
        }
    }
    return distance;
}

/* False if there are too many regions to tell. */
static bool find_optimum(const struct oracle *oracle, const struct regions *regions,
                         const struct term *formula, struct optimum *best)
{
    if (!regions) {
        return false;
    }
    struct inquiry inquiry;
    inquiry_begin(&inquiry, regions, false);
    g_autofree bool *holds = inquiry_satisfying(&inquiry, formula->operands[0]);
    if (inquiry.interpreter.ceilings_rose) {
        struct regions *finer = regions_build(regions->toy, oracle->starts,
                                              &inquiry.interpreter.ceilings, oracle->limit);
        bool is_known = find_optimum(oracle, finer, formula, best);
        regions_free(finer);
        return is_known;
    }
    int *steps = distances(regions, MARK_ACTION);
    int *ticks = distances(regions, MARK_TICK);
    best->steps = best->time = UNREACHABLE;
    for (int r = 0; r < inquiry.count; r++) {
        if (holds[r] == (formula->op == OP_EF)) {
            bool has_fraction = regions_at(regions, r)->point.clocks[TICK_CLOCK] != 0;
            best->steps = MIN(best->steps, steps[r]);
            best->time = MIN(best->time, 2 * ticks[r] + has_fraction);
        }
    }
    g_free(steps);
    g_free(ticks);
    return true;
}

static struct sample sample_of(const struct toy *toy)
{
    return (struct sample){toy->is_tchecker ? toy_as_tchecker(toy) : toy_as_xta(toy),
                           toy->is_tchecker ? ".tck" : ".xta",
                           g_array_new(FALSE, FALSE, sizeof(struct optimum))};
}

struct sample sample_with_optima(uint32_t seed)
{
    struct trial trial;
    trial_draw(&trial, profile_of(seed), seed);
    struct sample sample = sample_of(trial.toy);
    struct oracle *oracle = oracle_new(trial.toy, 0, TRIAL_REGIONS);
    for (int i = 0; i < trial.question_count; i++) {
        const struct question *question = &trial.questions[i];
        struct optimum best;
        if (question->kind <= ASK_DEADLOCK && !question->non_zeno &&
            find_optimum(oracle, oracle->ticking, question->formula, &best)) {
            best.query = question_as_text(trial.toy, question);
            g_array_append_val(sample.optima, best);
        }
    }
    oracle_free(oracle);
    toy_free(trial.toy);
    return sample;
}

struct sample sample_of_any_kind(uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const struct profile *profile = profile_of(seed);
    struct generator generator = {
        .random = random, .features = profile->always | (profile->sometimes & g_rand_int(random))};
    generate_toy(&generator);
    struct sample sample = sample_of(generator.toy);
    toy_free(generator.toy);
    return sample;
}

void sample_clear(struct sample *sample)
{
    for (size_t i = 0; i < sample->optima->len; i++) {
        g_free(g_array_index(sample->optima, struct optimum, i).query);
    }
    g_array_unref(sample->optima);
    g_free(sample->text);
}
