/* Converts random models to each language, and compares what foliot then says with the oracle's
 * rulings on the original. FOLIOT_ORACLE_MODELS may set how many models each profile gets. */
#include "tests/oracle/conversion.h"
#include "tests/oracle/printer.h"
#include "tests/oracle/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#include <cmocka.h>

enum {
    DEFAULT_MODELS = 25,
    PORTABLE =
        WITH_HASTE | WITH_VARIABLE_BOUNDS | WITH_OFFSETS | WITH_CLOCK_ARRAYS | WITH_DIAGONALS,
    SYNCHRONY = WITH_CHANNELS | WITH_BROADCAST | WITH_CHANNEL_ARRAYS | WITH_SELECT,
};

static struct profile profiles[] = {
    {"receivers", WITH_CHANNELS | WITH_BROADCAST | WITH_GUARDED_RECEIVERS,
     SYNCHRONY | PORTABLE | WITH_CROWD},
    {"functions", WITH_CODE | WITH_DATA, SYNCHRONY | PORTABLE | WITH_COPIES},
    {"mixed", WITH_CHANNELS, WITH_TCHECKER - 1},
    {"vectors", WITH_TCHECKER | WITH_CHANNELS,
     PORTABLE | WITH_DATA | WITH_CODE | WITH_CROWD | WITH_COPIES},
};

/* A trial as text, with the questions that a query file can hold. */
struct original {
    char *text;
    struct product_query queries[TRIAL_QUESTIONS];
    const struct ruling *rulings[TRIAL_QUESTIONS];
    size_t count;
};

static struct original print_trial(const struct trial *trial)
{
    const struct toy *toy = trial->toy;
    struct original original = {.text = toy->is_tchecker ? toy_as_tchecker(toy) : toy_as_xta(toy)};
    for (int i = 0; i < trial->question_count; i++) {
        const struct question *question = &trial->questions[i];
        if (question->kind != ASK_BUCHI && !question->non_zeno && trial->rulings[i].text[0]) {
            original.rulings[original.count] = &trial->rulings[i];
            original.queries[original.count++] = (struct product_query){
                .text = question_as_text(toy, question), .is_label_list = question->labels != 0};
        }
    }
    return original;
}

/* The ranges of a translation can be wider, and so pass a limit of the search. */
static bool gives_up(const struct ruling *reply)
{
    return g_str_has_prefix(reply->text, "unknown") || g_str_has_prefix(reply->text, "unsupported");
}

static void compare(const struct original *original, int discrete_states, struct conversion written,
                    const char *name)
{
    struct product_run run = {name, written.model, .threads = 1};
    struct ruling count = product_explore(&run);
    if (!gives_up(&count) && strtol(count.text, NULL, 10) != discrete_states) {
        fprintf(stderr, "%s\nbecame\n%s", original->text, written.model);
        fail_msg("%s states, not %d", count.text, discrete_states);
    }
    g_auto(GStrv) lines = g_strsplit(written.queries ? written.queries : "", "\n", -1);
    struct product_query queries[TRIAL_QUESTIONS] = {0};
    size_t asked = 0;
    for (char **line = lines; *line; line++) {
        if (**line && **line != '/') {
            queries[asked++].text = *line;
        }
    }
    assert_int_equal(asked, original->count);
    struct ruling replies[TRIAL_QUESTIONS];
    product_check(&run, queries, asked, replies);
    for (size_t i = 0; i < original->count; i++) {
        const char *reply = replies[i].text;
        if (!gives_up(&replies[i]) && strcmp(reply, original->rulings[i]->text) != 0) {
            fprintf(stderr, "%s%s\nbecame\n%s%s\n", original->text, original->queries[i].text,
                    written.model, queries[i].text);
            fail_msg("%s, not %s", reply, original->rulings[i]->text);
        }
    }
}

static void conversions_keep_the_oracles_rulings(void **state)
{
    const char *wanted = g_getenv("FOLIOT_ORACLE_MODELS");
    uint32_t models = wanted ? (uint32_t)strtoul(wanted, NULL, 10) : DEFAULT_MODELS;
    static const char *const names[] = {"converted.xta", "converted.tck"};
    uint32_t converted[G_N_ELEMENTS(names)] = {0};
    for (uint32_t seed = 1; seed <= models; seed++) {
        struct trial trial;
        trial_draw(&trial, *state, seed);
        struct original original = print_trial(&trial);
        for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
            struct conversion written =
                convert_text(original.text, original.queries, original.count, i == 1);
            if (written.model) {
                compare(&original, trial.discrete_states, written, names[i]);
                converted[i]++;
            }
            /* A language can say whatever was said in it. */
            assert_true(written.model || trial.toy->is_tchecker != (i == 1));
            g_free(written.model);
            g_free(written.queries);
        }
        for (size_t i = 0; i < original.count; i++) {
            g_free((char *)original.queries[i].text);
        }
        g_free(original.text);
        toy_free(trial.toy);
    }
    print_message("of %u models, %u went to UPPAAL and %u to TChecker\n", models, converted[0],
                  converted[1]);
    assert_true(converted[0] > 0 && converted[1] > 0);
}

int main(void)
{
    struct CMUnitTest tests[G_N_ELEMENTS(profiles)];
    for (size_t i = 0; i < G_N_ELEMENTS(profiles); i++) {
        tests[i] = (struct CMUnitTest){.name = profiles[i].name,
                                       .test_func = conversions_keep_the_oracles_rulings,
                                       .initial_state = &profiles[i]};
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
