/* FOLIOT_PLC_PROGRAMS and FOLIOT_PLC_SEED give a longer run, and where it begins. */
#include "tests/plc/ladder.h"
#include "tests/plc/support.h"

#include "core/report/report.h"

static unsigned setting(const char *name, unsigned otherwise)
{
    return g_getenv(name) ? (unsigned)g_ascii_strtoull(g_getenv(name), NULL, 10) : otherwise;
}

static void compare(struct trial trial, struct truth truth, unsigned seed)
{
    struct result result = ask(trial);
    bool is_measured = trial.trace == TRACE_SHORTEST && truth.scans;
    if (result.verdict != (truth.is_satisfied ? VERDICT_SATISFIED : VERDICT_VIOLATED) ||
        (is_measured && result.scans != truth.scans)) {
        fail_msg("seed %u%s: --cycle %s --assume '%s' -q '%s'\n%s\nexpected %d in %d scans, but "
                 "got %s in %d: %s",
                 seed, trial.is_converted ? ", converted" : "", trial.cycle,
                 trial.assumption ? trial.assumption : "TRUE", trial.query, trial.text,
                 truth.is_satisfied, truth.scans, verdict_name(result.verdict), (int)result.scans,
                 result.reason);
    }
}

static void random_programs_agree_with_a_plain_enumeration(void **state G_GNUC_UNUSED)
{
    unsigned first = setting("FOLIOT_PLC_SEED", 1);
    unsigned count = setting("FOLIOT_PLC_PROGRAMS", 300);
    unsigned satisfied = 0;
    for (unsigned seed = first; seed < first + count; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        struct ladder ladder = ladder_random(random);
        struct truth truth = ladder_enumerate(&ladder);
        g_autofree char *statements = ladder_as_text(&ladder, false);
        g_autofree char *instructions = ladder_as_text(&ladder, true);
        g_autofree char *diagram = ladder_as_xml(&ladder);
        g_autofree char *query = ladder_query(&ladder);
        g_autofree char *assumption =
            ladder.has_assumption ? ladder_predicate(&ladder.predicates[2]) : NULL;
        g_autofree char *cycle =
            g_strdup_printf("%dms..%dms", ladder.least_cycle, ladder.most_cycle);
        struct trial trial = {diagram, .query = query, cycle, assumption, .trace = TRACE_SHORTEST};
        compare(trial, truth, seed);
        compare((struct trial){instructions, .query = query, cycle, assumption,
                               .is_unreduced = true, .threads = seed % 16 ? 1 : 2},
                truth, seed);
        compare((struct trial){statements, .query = query, cycle, assumption, .is_converted = true},
                truth, seed);
        satisfied += truth.is_satisfied;
    }
    assert_in_range(satisfied, count / 4, count - count / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_programs_agree_with_a_plain_enumeration)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
