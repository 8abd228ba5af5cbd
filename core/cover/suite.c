#include "core/cover/suite.h"

enum { MOST_FINDINGS = 100 };

static void test_clear(void *test)
{
    input_free(((struct test *)test)->input);
    g_free(((struct test *)test)->takes);
}

static void finding_clear(void *finding)
{
    input_free(((struct finding *)finding)->input);
}

struct suite *suite_new(const struct program *program, const struct unit *unit)
{
    struct suite *suite = g_new(struct suite, 1);
    *suite = (struct suite){program,
                            unit,
                            places_new(program, unit),
                            .verdicts = g_new0(struct verdict, program->goal_count + 1),
                            .tests = g_array_new(FALSE, FALSE, sizeof(struct test)),
                            .variety = g_ptr_array_new_with_free_func((GDestroyNotify)input_free),
                            .dead_ends =
                                g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                            .findings = g_array_new(FALSE, FALSE, sizeof(struct finding))};
    suite->defies_proof = program->defies_proof;
    suite->machine = machine_new(&suite->places);
    g_array_set_clear_func(suite->tests, test_clear);
    g_array_set_clear_func(suite->findings, finding_clear);
    EACH_ITEM (verdict, suite->verdicts, program->goal_count) {
        verdict->approach.distance = FAR_AWAY;
    }
    return suite;
}

void suite_free(struct suite *suite)
{
    EACH_ITEM (verdict, suite->verdicts, suite->program->goal_count) {
        input_free(verdict->nearest);
    }
    g_free(suite->verdicts);
    g_array_unref(suite->tests);
    g_ptr_array_unref(suite->variety);
    g_hash_table_unref(suite->dead_ends);
    g_array_unref(suite->findings);
    machine_free(suite->machine);
    places_clear(&suite->places);
    g_free(suite);
}

/* Returns its number, or 0 if the end of this run is no finding. */
static size_t note_finding(struct suite *suite, const struct run *run, const struct input *input)
{
    struct finding found = {.fault = run->fault, .position = run->position};
    if (run->fault == FAULT_UNSUPPORTED && !suite->obstacle) {
        suite->obstacle = pool_printf(suite->program->pool, "%s on line %u", run->unsupported,
                                      run->position.line);
    }
    if (run->fault >= FAULT_ASSUMPTION || g_str_has_suffix(found.position.file, "/" HARNESS_FILE)) {
        return 0;
    }
    for (guint i = 0; i < suite->findings->len; i++) {
        const struct finding *known = &g_array_index(suite->findings, struct finding, i);
        if (known->fault == found.fault && known->position.file == found.position.file &&
            known->position.line == found.position.line) {
            return i + 1;
        }
    }
    if (suite->findings->len == MOST_FINDINGS) {
        return 0;
    }
    found.input = input_copy(input);
    return g_array_append_val(suite->findings, found)->len;
}

static void add_test(struct suite *suite, const struct run *run, const struct input *input)
{
    struct test test = {input_copy(input), g_new0(bool, suite->program->goal_count + 1),
                        .steps = run->steps};
    for (size_t i = 0; i < suite->program->goal_count; i++) {
        test.takes[i] = run->goals[i].hits > 0;
    }
    g_array_append_val(suite->tests, test);
}

static uint32_t count_class(uint32_t hits)
{
    enum { EXACT_COUNTS = 12 };
    return UINT32_C(1) << (hits < EXACT_COUNTS ? hits
                                               : MIN(EXACT_COUNTS + g_bit_storage(hits) - 4, 31));
}

/* Whether the input is now the nearest, and nearer than the last. One that runs long and ends
 * badly is no use to start from. */
static bool come_nearer(const struct suite *suite, struct verdict *verdict, const struct run *run,
                        const struct input *input)
{
    enum { SHORT_RUN = 20000 };
    struct approach approach = run->goals[verdict - suite->verdicts];
    approach.distance = approach.hits > 0 ? 0 : approach.distance;
    bool is_nearer = approach.distance < verdict->approach.distance;
    bool is_shorter = approach.distance == verdict->approach.distance &&
                      run->steps < verdict->nearest_steps / (run->fault ? 4 : 1);
    bool is_unwieldy = run->fault && run->steps > 4 * suite->longest_run + SHORT_RUN;
    if (is_nearer || is_shorter) {
        verdict->approach = approach;
        verdict->nearest_steps = run->steps;
    }
    if ((is_nearer || is_shorter) && !is_unwieldy) {
        input_free(verdict->nearest);
        verdict->nearest = input_copy(input);
    }
    return is_nearer && !is_unwieldy;
}

/* Straight code has no goals to show progress, so ending somewhere new counts as such, where the
 * input only has the wrong sizes or none has got through yet. */
static bool is_new_dead_end(struct suite *suite, const struct run *run)
{
    uint64_t key = (uint64_t)run->position.line << 32 | run->position.column;
    return run->fault && run->fault != FAULT_ENDLESS &&
           (run->fault == FAULT_INPUT_SHAPE || suite->tests->len == 0) &&
           g_hash_table_add(suite->dead_ends, g_memdup2(&key, sizeof key));
}

void suite_withdraw_proofs(struct suite *suite)
{
    suite->defies_proof = "a run that contradicts the analysis";
    suite->is_contradicted = true;
    EACH_ITEM (verdict, suite->verdicts, suite->program->goal_count) {
        if (verdict->status == GOAL_INFEASIBLE) {
            verdict->status = GOAL_OPEN;
            verdict->blame = NULL;
        }
    }
}

const struct run *suite_try(struct suite *suite, struct input *input, const char *layer,
                            uint64_t step_limit)
{
    enum { STEPS_FOR_A_START = 300 };
    const struct run *run = machine_run(suite->machine, input, step_limit);
    bool is_cut_short =
        run->fault == FAULT_ENDLESS && run->steps > step_limit && step_limit < LONGEST_RUN;
    size_t finding = run->fault && !is_cut_short ? note_finding(suite, run, input) : 0;
    bool is_test = !run->fault && suite->tests->len == 0;
    bool is_new = is_new_dead_end(suite, run) || suite->variety->len == 0;
    suite->steps += run->steps + STEPS_FOR_A_START + suite->program->goal_count;
    suite->longest_run = run->fault ? suite->longest_run : MAX(suite->longest_run, run->steps);
    for (size_t i = 0; i < suite->program->goal_count; i++) {
        struct verdict *verdict = &suite->verdicts[i];
        struct approach approach = run->goals[i];
        if (approach.hits > 0 && verdict->status == GOAL_INFEASIBLE) {
            suite_withdraw_proofs(suite);
        }
        if (approach.hits > 0 && !run->fault) {
            is_new |= !(verdict->seen_counts & count_class(approach.hits));
            verdict->seen_counts |= count_class(approach.hits);
            is_test |= verdict->status != GOAL_TAKEN;
            verdict->layer = verdict->status != GOAL_TAKEN ? layer : verdict->layer;
            verdict->status = GOAL_TAKEN;
        } else if (verdict->status == GOAL_OPEN) {
            verdict->finding = approach.hits > 0 && finding ? finding : verdict->finding;
            is_new |= !is_cut_short && come_nearer(suite, verdict, run, input) && approach.hits > 0;
        }
    }
    if (is_test) {
        add_test(suite, run, input);
    }
    if (is_new) {
        g_ptr_array_add(suite->variety, input_copy(input));
    }
    return run;
}

size_t suite_count(const struct suite *suite, enum goal_status status)
{
    size_t count = 0;
    EACH_ITEM (verdict, suite->verdicts, suite->program->goal_count) {
        count += verdict->status == status;
    }
    return count;
}
