/* Compares foliot with the region-graph oracle on random models. The environment may set:
 *   FOLIOT_ORACLE_MODELS    how many models each profile gets
 *   FOLIOT_ORACLE_SEED      the first seed
 *   FOLIOT_ORACLE_THREADS   the threads of each search
 *   FOLIOT_ORACLE_SECONDS   a time limit; queries that reach it are then listed, and do not fail
 *   FOLIOT_ORACLE_RESUME    1 to stop every run many times, and resume it from a checkpoint
 *   FOLIOT_ORACLE_PROFILE   the one profile to run */
#include "tests/oracle/printer.h"
#include "tests/oracle/product.h"
#include "tests/oracle/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>

#include <cmocka.h>

/* Later disagreements are printed as they were drawn, since shrinking is slow. */
enum { DEFAULT_MODELS = 100, MOST_SHRUNK = 3 };

static const char *const kind_names[ASK_KINDS] = {
    [ASK_POSSIBLY] = "E<>",  [ASK_ALWAYS] = "A[]",        [ASK_DEADLOCK] = "deadlock",
    [ASK_LABELS] = "labels", [ASK_FOREVER] = "E[]",       [ASK_EVENTUALLY] = "A<>",
    [ASK_LEADS_TO] = "-->",  [ASK_WITHIN] = "--> within", [ASK_NESTED] = "nested CTL",
    [ASK_BUCHI] = "Buchi",   [ASK_SUP] = "sup",           [ASK_INF] = "inf",
    [ASK_BOUNDS] = "bounds",
};

enum {
    TIMING = WITH_HASTE | WITH_VARIABLE_BOUNDS | WITH_OFFSETS,
    SYNCHRONY = WITH_CHANNELS | WITH_BROADCAST | WITH_URGENT_CHANNELS | WITH_CHANNEL_ARRAYS,
    BASICS = TIMING | SYNCHRONY | WITH_SELECT,
    EVERYTHING = WITH_TCHECKER - 1,
    IN_TCHECKER = TIMING | WITH_DATA | WITH_CLOCK_ARRAYS | WITH_CODE | WITH_DIAGONALS |
                  WITH_COPIES | WITH_SCALE | WITH_CROWD,
};

static struct profile profiles[] = {
    {"clocks", 0, TIMING | WITH_CHANNELS},
    {"channels", WITH_CHANNELS | WITH_BROADCAST, BASICS | WITH_META},
    {"crowds", WITH_CHANNELS | WITH_BROADCAST | WITH_CROWD,
     WITH_HASTE | WITH_SELECT | WITH_GUARDED_RECEIVERS | WITH_PRIORITIES | WITH_META},
    {"urgency", WITH_CHANNELS | WITH_URGENT_CHANNELS | WITH_HASTE, BASICS},
    {"receivers", WITH_CHANNELS | WITH_BROADCAST | WITH_GUARDED_RECEIVERS, BASICS | WITH_DIAGONALS},
    {"priorities", WITH_CHANNELS | WITH_PRIORITIES,
     BASICS | WITH_GUARDED_RECEIVERS | WITH_DIAGONALS},
    {"data", WITH_DATA | WITH_VARIABLE_BOUNDS, BASICS | WITH_CLOCK_ARRAYS | WITH_META},
    {"functions", WITH_CODE | WITH_DATA, BASICS | WITH_CLOCK_ARRAYS | WITH_META},
    {"diagonals", WITH_DIAGONALS, BASICS | WITH_CLOCK_ARRAYS},
    {"copies", WITH_COPIES, BASICS | WITH_DIAGONALS | WITH_CLOCK_ARRAYS | WITH_CODE},
    {"large_constants", WITH_SCALE, EVERYTHING},
    {"many_clocks", WITH_IDLE_CLOCKS, EVERYTHING},
    {"mixed", WITH_CHANNELS, EVERYTHING},
    {"tchecker", WITH_TCHECKER | WITH_CHANNELS, IN_TCHECKER},
};

static struct {
    unsigned asked, satisfied, undecided, compared;
} tallies[ASK_KINDS][2];

static unsigned model_count, time_outs, disagreements;

/* One model's comparison. */
struct hearing {
    const struct profile *profile;
    uint32_t seed;
    struct trial trial;
    const struct question *question; /* in dispute; NULL for the count of discrete states */
    struct ruling expected, reply;
};

static unsigned setting(const char *name, unsigned fallback)
{
    const char *text = g_getenv(name);
    guint64 value = fallback;
    if (text && !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX, &value, NULL)) {
        fail_msg("%s is not a number: %s", name, text);
    }
    return (unsigned)value;
}

static char *model_text(const struct toy *toy)
{
    return toy->is_tchecker ? toy_as_tchecker(toy) : toy_as_xta(toy);
}

/* With no questions, asks for the count of discrete states. */
static void ask_product(const struct hearing *hearing, const struct question *questions, int count,
                        struct ruling *replies)
{
    const struct toy *toy = hearing->trial.toy;
    g_autofree char *model = model_text(toy);
    g_autofree char *name = g_strdup_printf("%s-%u.%s", hearing->profile->name, hearing->seed,
                                            toy->is_tchecker ? "tck" : "xta");
    struct product_run run = {name,
                              model,
                              setting("FOLIOT_ORACLE_THREADS", 1),
                              hearing->seed,
                              setting("FOLIOT_ORACLE_SECONDS", 0),
                              setting("FOLIOT_ORACLE_RESUME", 0)};
    if (!questions) {
        *replies = product_explore(&run);
        return;
    }
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    struct product_query queries[TRIAL_QUESTIONS];
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(texts, question_as_text(toy, &questions[i]));
        queries[i] = (struct product_query){.text = g_ptr_array_index(texts, i),
                                            .is_label_list = questions[i].labels != 0,
                                            .is_buchi = questions[i].kind == ASK_BUCHI,
                                            .non_zeno = questions[i].non_zeno};
    }
    product_check(&run, queries, count, replies);
}

static bool is_late(const struct ruling *reply)
{
    return setting("FOLIOT_ORACLE_SECONDS", 0) && strstr(reply->text, "time limit");
}

static bool is_wrong(const struct ruling *expected, const struct ruling *reply)
{
    return expected->text[0] && !is_late(reply) && strcmp(expected->text, reply->text) != 0;
}

static struct ruling count_as_ruling(int count)
{
    struct ruling ruling;
    g_snprintf(ruling.text, RULING_BYTES, "%d", count);
    return ruling;
}

/* Asks both again, about the question in dispute alone. */
static bool still_disagree(void *context)
{
    struct hearing *hearing = context;
    struct oracle *oracle = oracle_new(hearing->trial.toy, 0, TRIAL_REGIONS);
    if (!oracle) {
        return false;
    }
    struct ruling expected = hearing->question
                                 ? oracle_rule(oracle, hearing->question)
                                 : count_as_ruling(regions_count_discrete_states(oracle->regions));
    oracle_free(oracle);
    struct ruling reply = expected;
    if (expected.text[0]) {
        ask_product(hearing, hearing->question, 1, &reply);
    }
    if (!is_wrong(&expected, &reply)) {
        return false;
    }
    hearing->expected = expected;
    hearing->reply = reply;
    return true;
}

static void report(struct hearing *hearing, bool may_shrink)
{
    struct toy *toy = hearing->trial.toy;
    const struct question *question = hearing->question;
    /* Each step of shrinking would wait for the time limit again. */
    bool shrinks =
        may_shrink && !g_str_has_prefix(hearing->reply.text, "unknown") && still_disagree(hearing);
    if (shrinks) {
        trial_shrink(toy, still_disagree, hearing);
    }
    g_autofree char *model = model_text(toy);
    g_autofree char *query =
        question ? question_as_text(toy, question) : g_strdup("discrete states");
    printf("\nFOLIOT_ORACLE_PROFILE=%s FOLIOT_ORACLE_SEED=%u FOLIOT_ORACLE_MODELS=1 (%s)\n"
           "%squery:  %s%s%s\noracle: %s\nfoliot: %s\n",
           hearing->profile->name, hearing->seed, shrinks ? "shrunk" : "as drawn", model,
           question && question->kind == ASK_BUCHI ? "Buchi " : "", query,
           question && question->non_zeno ? " (non-Zeno)" : "", hearing->expected.text,
           hearing->reply.text);
    fflush(stdout);
}

/* Counts the questions, and leaves out those that the oracle could not decide. */
static void keep_decided(struct trial *trial)
{
    int kept = 0;
    for (int i = 0; i < trial->question_count; i++) {
        const struct question *question = &trial->questions[i];
        bool is_decided = trial->rulings[i].text[0];
        tallies[question->kind][question->non_zeno].asked++;
        tallies[question->kind][question->non_zeno].undecided += !is_decided;
        tallies[question->kind][question->non_zeno].satisfied +=
            ruling_is_satisfied(&trial->rulings[i]);
        trial->questions[kept] = *question;
        trial->rulings[kept] = trial->rulings[i];
        kept += is_decided;
    }
    trial->question_count = kept;
}

/* Counts the reply in the hearing. True if it is the oracle's, or excused. */
static bool passes(struct hearing *hearing)
{
    const struct question *question = hearing->question;
    if (is_wrong(&hearing->expected, &hearing->reply)) {
        return false;
    }
    if (is_late(&hearing->reply)) {
        time_outs++;
        report(hearing, false);
    } else if (question) {
        tallies[question->kind][question->non_zeno].compared++;
    }
    return true;
}

/* Leaves the last disagreement in the hearing. */
static unsigned count_disagreements(struct hearing *hearing)
{
    const struct trial *trial = &hearing->trial;
    struct hearing next = *hearing;
    struct ruling replies[TRIAL_QUESTIONS];
    hearing->expected = count_as_ruling(trial->discrete_states);
    ask_product(hearing, NULL, 0, &hearing->reply);
    ask_product(hearing, trial->questions, trial->question_count, replies);
    unsigned count = !passes(hearing);
    for (int i = 0; i < trial->question_count; i++) {
        next.question = &trial->questions[i];
        next.expected = trial->rulings[i];
        next.reply = replies[i];
        if (!passes(&next)) {
            *hearing = next;
            count++;
        }
    }
    return count;
}

static void foliot_agrees_with_the_oracle(void **state)
{
    unsigned first = setting("FOLIOT_ORACLE_SEED", 0), failures = 0;
    unsigned count = setting("FOLIOT_ORACLE_MODELS", DEFAULT_MODELS);
    for (unsigned i = 0; i < count; i++, model_count++) {
        struct hearing hearing = {.profile = *state, .seed = first + i};
        trial_draw(&hearing.trial, hearing.profile, hearing.seed);
        keep_decided(&hearing.trial);
        unsigned found = count_disagreements(&hearing);
        disagreements += found;
        if (found) {
            report(&hearing, failures++ < MOST_SHRUNK);
        }
        toy_free(hearing.trial.toy);
    }
    assert_int_equal(failures, 0);
}

static void print_tallies(void)
{
    printf("%-22s %9s %9s %9s %9s %9s\n", "", "asked", "satisfied", "violated", "too large",
           "compared");
    for (int non_zeno = 0; non_zeno <= 1; non_zeno++) {
        for (int kind = 0; kind < ASK_KINDS; kind++) {
            unsigned asked = tallies[kind][non_zeno].asked;
            unsigned satisfied = tallies[kind][non_zeno].satisfied;
            unsigned undecided = tallies[kind][non_zeno].undecided;
            if (asked > 0) {
                printf("%-12s %-9s %9u %8.0f%% %8.0f%% %8.0f%% %9u\n", kind_names[kind],
                       non_zeno ? "non-Zeno" : "", asked, 100.0 * satisfied / asked,
                       100.0 * (asked - satisfied - undecided) / asked, 100.0 * undecided / asked,
                       tallies[kind][non_zeno].compared);
            }
        }
    }
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(profiles)];
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        tests[i] = (struct CMUnitTest){.name = profiles[i].name,
                                       .test_func = foliot_agrees_with_the_oracle,
                                       .initial_state = &profiles[i]};
    }
    cmocka_set_test_filter(g_getenv("FOLIOT_ORACLE_PROFILE"));
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    print_tallies();
    printf("%u models: %u disagreements, %u at the time limit\n", model_count, disagreements,
           time_outs);
    return failures;
}
