/* Random functions against enumeration. FOLIOT_COVER_SEEDS=FIRST,COUNT tries others. */
#include "core/cover/encode.h"
#include "core/cover/lower.h"
#include "core/cover/solver.h"
#include "tests/cli/program.h"
#include "tests/cover/random_code.h"

#include <string.h>

static struct enumeration found;
static unsigned first_seed = 1, seed_count = CODE_KINDS;

static enum code_kind write_subject(unsigned seed)
{
    enum code_kind kind = seed % CODE_KINDS;
    g_autofree char *code = random_code(seed, kind);
    assert_true(occurrences(code, "\n") < MOST_LINES);
    scratch_write("subject.c", code);
    enumerate(kind, &found);
    return kind;
}

/* -1 for the case of a switch, which the enumeration does not note. */
static int outcome_of(const char *outcome)
{
    return strcmp(outcome, "true") == 0 ? 1 : strcmp(outcome, "false") == 0 ? 0 : -1;
}

static void verdicts_agree_with_enumeration(void **state)
{
    (void)state;
    size_t counts[3] = {0};
    for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++) {
        enum code_kind kind = write_subject(seed);
        const struct run *run = run_expecting(0,
                                              "foliot cover subject.c --function subject -o out "
                                              "--json --time-limit 3 --globals %s; test $? != 2",
                                              kind == CODE_STATE ? "initial" : "any");
        size_t i = 0;
        const json_t *goal = NULL;
        assert_non_null(run->json);
        assert_null(strstr(run->err, "proved infeasible"));
        json_array_foreach (json_object_get(run->json, "goals"), i, goal) {
            int64_t line = count_member(goal, "line");
            int outcome = outcome_of(text_member(goal, "outcome"));
            bool is_infeasible = strcmp(text_member(goal, "status"), "infeasible") == 0;
            bool is_covered = strcmp(text_member(goal, "status"), "covered") == 0;
            counts[is_covered ? 0 : is_infeasible ? 1 : 2]++;
            if (outcome >= 0 &&
                ((is_infeasible && found.is_reached[line][outcome]) ||
                 (is_covered && kind == CODE_PLAIN && !found.is_clean[line][outcome]))) {
                fail_msg("seed %u: line %d is not %s", seed, (int)line,
                         text_member(goal, "status"));
            }
        }
    }
    print_message("%zu covered, %zu infeasible, %zu unknown\n", counts[0], counts[1], counts[2]);
    assert_true(counts[0] + counts[1] > 0);
}

static bool is_refuted(struct solver *solver, const struct encoding_plan *plan)
{
    g_autoptr(GPtrArray) probes = g_ptr_array_new();
    struct encoding *encoding = encode(plan);
    struct question question = {&encoding->terms, encoding->reached,
                                probes,           .blurs = plan->goal % 4 == 0,
                                .effort = 100000, .deadline = plan->deadline};
    uint64_t no_values = 0;
    bool is_proof = !encoding->is_cut && solver_ask(solver, &question, &no_values) == ANSWER_NO;
    encoding_free(encoding);
    return is_proof;
}

/* Returns how many goals it has examined. */
static size_t examine_provers(const struct program *program, const struct unit *unit, unsigned seed)
{
    struct places places = places_new(program, unit);
    struct solver *solver = solver_new();
    struct analysis *analysis =
        analysis_new(program, seed / CODE_KINDS % MODELS_NONE, NULL, G_MAXDOUBLE);
    g_autoptr(GHashTable) none = g_hash_table_new(g_int64_hash, g_int64_equal);
    size_t count = 0;
    for (uint32_t i = 0; i < program->goal_count; i++) {
        const struct goal *goal = &program->goals[i];
        if (outcome_of(goal->outcome) < 0 ||
            !found.is_reached[goal->position.line][outcome_of(goal->outcome)]) {
            continue;
        }
        unsigned variety = seed + (unsigned)count++;
        struct encoding_plan plan = {{.places = &places,
                                      .analysis = variety % 5 ? analysis : NULL,
                                      .is_blurred = variety % 11 == 0},
                                     i,
                                     variety % 3 ? program->driver : goal->function,
                                     1,
                                     1 + variety % 7 / 4,
                                     .unfolded = variety % 2 ? none : NULL,
                                     .depth_limit = 8,
                                     .term_limit = 20000,
                                     .deadline = G_MAXDOUBLE};
        if (!analysis_may_take(analysis, i) || is_refuted(solver, &plan)) {
            fail_msg("seed %u: line %u can be %s, whatever the %s", seed, goal->position.line,
                     goal->outcome, analysis_may_take(analysis, i) ? "formula says" : "ranges say");
        }
    }
    analysis_free(analysis);
    solver_free(solver);
    places_clear(&places);
    return count;
}

/* In a whole run a test mostly comes first, and would hide a wrong proof. */
static void no_prover_refutes_a_branch_that_enumeration_reaches(void **state)
{
    (void)state;
    g_autofree char *path = g_build_filename(scratch_folder(), "subject.c", NULL);
    size_t count = 0;
    for (unsigned seed = first_seed; seed < first_seed + seed_count; seed++) {
        struct pool *pool = pool_new();
        struct diag diag = {0};
        struct cover_options options = {(const char *[]){path}, .file_count = 1,
                                        .function = "subject",
                                        .keeps_initial_globals = write_subject(seed) == CODE_STATE};
        struct build build = {&options, scratch_folder(), LLVMContextCreate(),
                              .deadline = G_MAXDOUBLE};
        struct unit *unit = unit_read(pool, &options, &diag);
        assert_non_null(unit);
        const struct program *program = lower_unit(&build, unit, false, &diag);
        if (!program) {
            fail_msg("%s", diag.text->str);
            return;
        }
        count += examine_provers(program, unit, seed);
        LLVMContextDispose(build.context);
        unit_close(unit);
        pool_free(pool);
    }
    print_message("%zu reached branches examined\n", count);
    assert_true(count > 0);
}

int main(int argc, char **argv)
{
    const char *seeds = g_getenv("FOLIOT_COVER_SEEDS");
    char *rest = NULL;
    if (seeds) {
        first_seed = (unsigned)strtoul(seeds, &rest, 10);
        seed_count = (unsigned)strtoul(rest + (*rest == ','), NULL, 10);
    }
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(verdicts_agree_with_enumeration),
        cmocka_unit_test(no_prover_refutes_a_branch_that_enumeration_reaches),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
