/* Tests the oracle itself, on toys whose answers can be derived on paper. */
#include "tests/oracle/trial.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

enum { LIMIT = 10000 };

/* Every test has two clocks and a process that starts in location 0. */
static struct toy *toy;
static const struct term *x, *y;

static struct toy_process *add_process(void)
{
    struct toy_process *process = &toy->processes[toy->process_count++];
    process->location_count = TOY_LOCATIONS;
    process->locations[0].is_initial = true;
    return process;
}

static const struct term *declared(struct symbol symbol)
{
    return toy_name(toy, toy_declare(toy, symbol), NULL);
}

static int set_up(void **state)
{
    toy = toy_new();
    x = declared((struct symbol){.sort = SORT_CLOCK});
    y = declared((struct symbol){.sort = SORT_CLOCK});
    *state = add_process();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    toy_free(toy);
    return 0;
}

static void add_edge(struct toy_process *process, struct toy_edge edge)
{
    process->edges[process->edge_count++] = edge;
}

static const struct term *is(const struct term *clock, enum op relation, int bound)
{
    return toy_clock_test(toy, clock, NULL, relation, toy_constant(toy, bound));
}

static const struct term *set(const struct term *clock, const struct term *source, int offset)
{
    return toy_ternary(toy, OP_SET_CLOCK, clock, source, toy_constant(toy, offset));
}

static const struct term *at(int location)
{
    return toy_at(toy, 0, location);
}

static const struct term *apply(enum op op, const struct term *formula)
{
    return toy_unary(toy, op, formula);
}

static void expect(const char *expected, struct question question)
{
    struct oracle *oracle = oracle_new(toy, 0, LIMIT);
    assert_non_null(oracle);
    struct ruling ruling = oracle_rule(oracle, &question);
    oracle_free(oracle);
    assert_string_equal(ruling.text, expected);
}

static void expect_formula(const char *expected, const struct term *formula, bool non_zeno)
{
    expect(expected, (struct question){ASK_NESTED, non_zeno, .formula = formula});
}

static void expect_extreme(const char *expected, enum question_kind kind, const struct term *where,
                           const struct term *term)
{
    expect(expected, (struct question){kind, .formula = where, .terms = {term}, .term_count = 1});
}

static void expect_within(const char *expected, const struct term *response, int deadline,
                          bool non_zeno)
{
    expect(expected, (struct question){ASK_WITHIN, non_zeno, .formula = at(0), .response = response,
                                       .deadline = deadline});
}

/* The edge can be taken until x = 2, and the invariant lets x reach 3. */
static void a_deadlock_can_be_part_of_a_location(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].invariant = is(x, OP_AT_MOST, 3);
    add_edge(process, (struct toy_edge){0, 0, .guard = is(x, OP_AT_MOST, 2)});
    expect_extreme("(2,3]", ASK_BOUNDS, apply(OP_DEADLOCK, NULL), x);
}

static void a_time_lock_ends_a_run_but_creeping_does_not(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].invariant = is(x, OP_AT_MOST, 2);
    expect_formula("satisfied", apply(OP_EG, at(0)), false);
    expect_formula("violated", apply(OP_EG, at(0)), true);
    process->locations[0].invariant = is(x, OP_LESS, 2);
    expect_formula("violated", apply(OP_EG, at(0)), false);
}

/* The loop lets time diverge only once it resets x. */
static void a_zeno_loop_counts_unless_time_must_diverge(void **state)
{
    struct toy_process *process = *state;
    process->locations[0] =
        (struct toy_location){is(x, OP_LESS, 1), .is_initial = true, .labels = 1};
    add_edge(process, (struct toy_edge){0});
    expect("satisfied", (struct question){ASK_BUCHI, false, .labels = 1});
    expect("violated", (struct question){ASK_BUCHI, true, .labels = 1});
    process->edges[0].update = set(x, NULL, 0);
    expect("satisfied", (struct question){ASK_BUCHI, true, .labels = 1});
}

static void waiting_for_ever_is_maximal_but_not_a_buchi_run(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].labels = 1;
    add_edge(process, (struct toy_edge){.target = 1});
    expect_formula("violated", apply(OP_AF, at(1)), true);
    expect("violated", (struct question){ASK_BUCHI, false, .labels = 1});
}

/* Location 1 is entered by time 3, and may be entered exactly then. */
static void a_deadline_includes_its_last_instant(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].invariant = is(x, OP_AT_MOST, 3);
    add_edge(process, (struct toy_edge){.target = 1});
    expect_within("satisfied", at(1), 3, false);
    expect_within("violated", at(1), 2, false);
    expect_within("violated", is(x, OP_GREATER, 3), 3, false);
    add_edge(process, (struct toy_edge){0});
    expect_within("violated", at(1), 3, false);
    expect_within("satisfied", at(1), 3, true);
}

/* x - y is fixed at the first edge, in (1,2), and is tested long after. */
static void differences_outlast_the_ceilings(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].invariant = is(x, OP_LESS, 2);
    add_edge(process,
             (struct toy_edge){0, 1, .guard = is(x, OP_GREATER, 1), .update = set(y, NULL, 0)});
    add_edge(process, (struct toy_edge){1, 2, .guard = is(y, OP_GREATER, 4)});
    const struct term *two = toy_constant(toy, 2);
    add_edge(process, (struct toy_edge){2, 3, .guard = toy_clock_test(toy, x, y, OP_LESS, two)});
    add_edge(process,
             (struct toy_edge){2, 4, .guard = toy_clock_test(toy, x, y, OP_AT_LEAST, two)});
    expect_extreme("> 5", ASK_INF, at(3), x);
    expect_formula("violated", apply(OP_EF, at(4)), false);
}

/* y is never reset, and location 1 is entered whenever x = 2 and left at once. */
static void a_clock_is_unbounded_only_on_a_cycle_that_keeps_it(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].invariant = is(x, OP_AT_MOST, 2);
    process->locations[1].haste = HASTE_URGENT;
    add_edge(process, (struct toy_edge){0, 1, .guard = is(x, OP_EQUAL, 2)});
    add_edge(process, (struct toy_edge){1, 0, .update = set(x, NULL, 0)});
    expect_extreme("<= 2", ASK_SUP, NULL, x);
    expect_extreme("unbounded", ASK_SUP, at(1), y);
    expect_extreme("[0,inf)", ASK_BOUNDS, at(0), y);
    expect_extreme("[2,2] [4,4]", ASK_BOUNDS, toy_binary(toy, OP_AND, at(1), is(y, OP_LESS, 6)), y);
    expect_extreme("", ASK_BOUNDS, at(1), y);
    expect_extreme("violated", ASK_SUP, at(2), y);
}

static void copies_can_grow_a_clock_while_time_stands(void **state)
{
    struct toy_process *process = *state;
    process->locations[0].haste = HASTE_URGENT;
    add_edge(process, (struct toy_edge){.update = set(x, y, 2)});
    expect_extreme("<= 2", ASK_SUP, NULL, x);
    add_edge(process, (struct toy_edge){.update = set(y, x, 0)});
    expect_extreme("unbounded", ASK_SUP, NULL, x);
}

/* The higher process can move from x = 1 on, but its target's invariant fails after x = 2. */
static void only_a_possible_action_blocks_lower_priorities(void **state)
{
    struct toy_process *low = *state, *high = add_process();
    high->priority = 1;
    high->locations[1].invariant = is(x, OP_AT_MOST, 2);
    add_edge(high, (struct toy_edge){0, 1, .guard = is(x, OP_AT_LEAST, 1)});
    add_edge(low, (struct toy_edge){.target = 1});
    low->locations[1].haste = HASTE_COMMITTED;
    expect_extreme("[0,1) (2,inf)", ASK_BOUNDS, toy_binary(toy, OP_AND, at(1), toy_at(toy, 1, 0)),
                   x);
}

/* The guards hold, so time stops; the target's invariant does not, so nothing can move. */
static void an_urgent_channel_can_cause_a_deadlock(void **state)
{
    struct toy_process *process = *state;
    const struct term *channel =
        declared((struct symbol){.sort = SORT_CHANNEL, .is_broadcast = true, .is_urgent = true});
    process->locations[1].invariant = toy_constant(toy, false);
    add_edge(process, (struct toy_edge){0, 1, .channel = channel, .is_sender = true});
    add_edge(process, (struct toy_edge){0, 2, .guard = is(x, OP_AT_LEAST, 1)});
    expect_formula("satisfied", apply(OP_DEADLOCK, NULL), false);
    expect_formula("satisfied", apply(OP_EG, is(x, OP_EQUAL, 0)), false);
}

/* If the ceilings that the interpreter finds were too low, higher ones would change an answer. */
static void finer_regions_give_the_same_answers(void **state)
{
    (void)state;
    const struct profile profile = {"finer", WITH_DIAGONALS | WITH_COPIES | WITH_OFFSETS,
                                    WITH_VARIABLE_BOUNDS | WITH_PRIORITIES};
    for (uint32_t seed = 0; seed < 40; seed++) {
        struct trial trial;
        trial_draw(&trial, &profile, seed);
        struct oracle *finer = oracle_new(trial.toy, 7, LIMIT);
        for (int i = 0; finer && i < trial.question_count; i++) {
            struct ruling ruling = oracle_rule(finer, &trial.questions[i]);
            if (ruling.text[0] && trial.rulings[i].text[0]) {
                assert_string_equal(ruling.text, trial.rulings[i].text);
            }
        }
        oracle_free(finer);
        toy_free(trial.toy);
    }
}

#define TOY_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TOY_TEST(a_deadlock_can_be_part_of_a_location),
        TOY_TEST(a_time_lock_ends_a_run_but_creeping_does_not),
        TOY_TEST(a_zeno_loop_counts_unless_time_must_diverge),
        TOY_TEST(waiting_for_ever_is_maximal_but_not_a_buchi_run),
        TOY_TEST(a_deadline_includes_its_last_instant),
        TOY_TEST(differences_outlast_the_ceilings),
        TOY_TEST(a_clock_is_unbounded_only_on_a_cycle_that_keeps_it),
        TOY_TEST(copies_can_grow_a_clock_while_time_stands),
        TOY_TEST(only_a_possible_action_blocks_lower_priorities),
        TOY_TEST(an_urgent_channel_can_cause_a_deadlock),
        cmocka_unit_test(finer_regions_give_the_same_answers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
