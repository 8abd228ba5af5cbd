#include "tests/oracle/trial.h"

enum { FEWEST_DISCRETE_STATES = 5 };

/* How many questions of each kind a toy gets: as they stand, and under non-Zeno. */
static const int question_counts[ASK_KINDS][2] = {
    [ASK_POSSIBLY] = {3, 1}, [ASK_ALWAYS] = {3, 0},  [ASK_DEADLOCK] = {3, 0},
    [ASK_LABELS] = {1, 0},   [ASK_FOREVER] = {1, 1}, [ASK_EVENTUALLY] = {1, 1},
    [ASK_LEADS_TO] = {2, 1}, [ASK_WITHIN] = {1, 1},  [ASK_NESTED] = {2, 1},
    [ASK_BUCHI] = {2, 2},    [ASK_SUP] = {1, 0},     [ASK_INF] = {1, 0},
    [ASK_BOUNDS] = {1, 0},
};

static struct oracle *draw_toy(struct generator *generator)
{
    for (;;) {
        generate_toy(generator);
        struct oracle *oracle = oracle_new(generator->toy, 0, TRIAL_REGIONS);
        if (oracle && regions_count_discrete_states(oracle->regions) >= FEWEST_DISCRETE_STATES) {
            return oracle;
        }
        oracle_free(oracle);
        toy_free(generator->toy);
    }
}

static void add_questions(struct trial *trial, struct generator *generator,
                          const struct oracle *oracle, enum question_kind kind, bool non_zeno)
{
    for (int i = 0; i < question_counts[kind][non_zeno]; i++) {
        g_assert(trial->question_count < TRIAL_QUESTIONS);
        struct question *question = &trial->questions[trial->question_count];
        if (generate_question(generator, oracle, kind, non_zeno, question)) {
            trial->rulings[trial->question_count++] = oracle_rule(oracle, question);
        }
    }
}

void trial_draw(struct trial *trial, const struct profile *profile, uint32_t seed)
{
    const guint32 seeds[] = {seed, g_str_hash(profile->name)};
    struct generator generator = {.random = g_rand_new_with_seed_array(seeds, G_N_ELEMENTS(seeds)),
                                  .features = profile->always};
    for (unsigned feature = 1; feature <= profile->sometimes; feature <<= 1) {
        generator.features |= chance(&generator, 35) ? feature & profile->sometimes : 0;
    }
    struct oracle *oracle = draw_toy(&generator);
    trial->toy = generator.toy;
    trial->discrete_states = regions_count_discrete_states(oracle->regions);
    trial->question_count = 0;
    for (int non_zeno = 0; non_zeno <= 1; non_zeno++) {
        for (int kind = 0; kind < ASK_KINDS; kind++) {
            add_questions(trial, &generator, oracle, kind, non_zeno);
        }
    }
    oracle_free(oracle);
    g_rand_free(generator.random);
}

struct shrinker {
    struct toy *toy;
    struct toy last_failing;
    bool (*still_fails)(void *context);
    void *context;
    bool has_shrunk;
};

/* Keeps or undoes the latest change to the toy. */
static bool try_change(struct shrinker *shrinker)
{
    if (!shrinker->still_fails(shrinker->context)) {
        *shrinker->toy = shrinker->last_failing;
        return false;
    }
    shrinker->last_failing = *shrinker->toy;
    shrinker->has_shrunk = true;
    return true;
}

static void shrink_number(struct shrinker *shrinker, int *number, int plainest)
{
    if (*number != plainest) {
        *number = plainest;
        try_change(shrinker);
    }
}

static void shrink_term(struct shrinker *shrinker, const struct term **place)
{
    const struct term *term = *place;
    if (!term) {
        return;
    }
    const struct term *smaller[] = {NULL, term->operands[0], term->operands[1]};
    int count = term->op == OP_AND || term->op == OP_SEQUENCE ? 3 : 1;
    for (int i = 0; i < count; i++) {
        *place = smaller[i];
        if (try_change(shrinker)) {
            return;
        }
    }
}

static void shrink_process(struct shrinker *shrinker, struct toy_process *process)
{
    for (int e = process->edge_count - 1; e >= 0; e--) {
        process->edges[e] = process->edges[--process->edge_count];
        if (!try_change(shrinker)) {
            shrink_term(shrinker, &process->edges[e].guard);
            shrink_term(shrinker, &process->edges[e].update);
        }
    }
    for (int l = 0; l < process->location_count; l++) {
        shrink_term(shrinker, &process->locations[l].invariant);
        if (process->locations[l].haste != HASTE_NONE) {
            process->locations[l].haste = HASTE_NONE;
            try_change(shrinker);
        }
    }
}

void trial_shrink(struct toy *toy, bool (*still_fails)(void *context), void *context)
{
    struct shrinker shrinker = {toy, *toy, still_fails, context, true};
    while (shrinker.has_shrunk) {
        shrinker.has_shrunk = false;
        shrink_number(&shrinker, &toy->time_scale, 1);
        shrink_number(&shrinker, &toy->idle_clocks, 0);
        for (int p = 0; p < toy->process_count; p++) {
            shrink_process(&shrinker, &toy->processes[p]);
        }
    }
}
