/* What the constructs of both languages mean as words, in the model and in the game's result. */
#include "tests/game/subject.h"

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static void assert_words(struct automaton *automaton, const char *const *words, bool are_accepted)
{
    for (; *words; words++) {
        if (accepts_word(automaton, *words) != are_accepted) {
            fail_msg("'%s' should %sbe accepted", *words, are_accepted ? "" : "not ");
        }
    }
}

static void assert_language(const char *text, struct roles roles, const char *const *accepted,
                            const char *const *rejected)
{
    struct game_subject subject = subject_read(text, roles);
    assert_words(subject.automaton, accepted, true);
    assert_words(subject.automaton, rejected, false);
    struct determinized result = subject_determinize(
        &subject,
        (struct determinize_settings){DEFAULT_RESOURCE, DEFAULT_RESOURCE, .seeks_least = true});
    assert_true(result.is_exact);
    assert_words(result.automaton, accepted, true);
    assert_words(result.automaton, rejected, false);
    determinized_clear(&result);
    subject_free(&subject);
}

static void lone_channels_fire_alone_and_others_need_a_partner(void **state)
{
    (void)state;
    const char *text =
        "chan in, out, link; process P() { clock x; state a, b; init a; trans"
        "  a -> b { sync in?; assign x = 0; }, b -> a { guard x >= 2; sync link!; }; }"
        "process Q() { state c, d; init c; trans c -> d { sync link?; }, d -> c { sync out!; }; }"
        "system P, Q;";
    assert_language(text, (struct roles){0}, WORDS("", "1 in 2 link 0 out"),
                    WORDS("0 link", "1 in 1.5 link", "0 in 2 link 0 in 2 link", "0 in 2 out"));
    assert_language(text, (struct roles){.hidden = WORDS("link", "out")}, WORDS("0 in 2 in"),
                    WORDS("0 in 1.5 in", "0 in 2 link"));
}

static void a_clock_guard_keeps_a_receiver_out_of_a_broadcast(void **state)
{
    (void)state;
    assert_language(
        "broadcast chan go; chan heard, missed; clock x;"
        "process P() { state a, b; init a; trans a -> b { sync go!; }; }"
        "process Q() { state c, d; init c; trans c -> d { guard x > 1 && x < 3; sync go?; },"
        "  d -> d { sync heard!; }, c -> c { sync missed!; }; } system P, Q;",
        (struct roles){0}, WORDS("2 go 0 heard", "1 go 1 missed", "3 go 0 missed"),
        WORDS("2 go 0 missed", "1 go 1 heard", "3 go 0 heard"));
}

static void priorities_block_only_where_the_higher_action_is_possible(void **state)
{
    (void)state;
    assert_language("chan low, high; chan priority low < high; clock x;"
                    "process P() { state a, b; init a; trans a -> b { sync low!; },"
                    "  a -> b { guard x >= 1 && x <= 2; sync high!; }; } system P;",
                    (struct roles){0}, WORDS("1/2 low", "1 high", "2.5 low"),
                    WORDS("1 low", "2 low", "3 high"));
}

static void urgency_stops_time(void **state)
{
    (void)state;
    assert_language("chan a, b; urgent chan c; urgent chan d;"
                    "process P() { state s, t, u, v; commit t; init s; trans s -> t { sync a?; },"
                    "  t -> u { sync b!; }, u -> v { sync c!; }, v -> s { sync d?; }; } system P;",
                    (struct roles){0}, WORDS("3 a 0 b 0 c 5 d"),
                    WORDS("3 a 1/10 b", "3 a 0 b 1 c"));
}

static void arrays_of_channels_and_variables_unfold(void **state)
{
    (void)state;
    const char *text = "chan c[2], done; int[0,3] n; process P() { state s; init s; trans"
                       "  s -> s { guard n < 3; sync c[n % 2]!; assign n++; },"
                       "  s -> s { guard n == 3; sync done!; }; } system P;";
    assert_language(text, (struct roles){0}, WORDS("0 c[0] 1 c[1] 1 c[0] 0 done"),
                    WORDS("0 c[1]", "0 c[0] 0 done"));
    assert_language(text, (struct roles){.hidden = WORDS("c")}, WORDS("0 done"), WORDS("0 c[0]"));
}

static void a_sync_shows_its_first_event_and_any_process_may_accept(void **state)
{
    (void)state;
    assert_language("system:s\nevent:a\nevent:b\nclock:1:x\n"
                    "process:P\nlocation:P:p{initial:}\nlocation:P:q{}\nedge:P:p:q:a{}\n"
                    "process:Q\nlocation:Q:r{initial:}\nlocation:Q:s{labels:accepting}\n"
                    "edge:Q:r:s:b{provided:x>1}\nsync:Q@b:P@a\n",
                    (struct roles){0}, WORDS("2 b"), WORDS("", "2 a", "1 b"));
}

/* P has an edge for a, so it must join the first sync, and can only up to 1. R has no edge,
 * so Q fills the other two alone. */
static void each_sync_that_an_action_fills_shows_its_own_event(void **state)
{
    (void)state;
    assert_language("system:s\nevent:a\nevent:b\nevent:c\nevent:d\nclock:1:x\n"
                    "process:P\nlocation:P:p{initial:}\nlocation:P:late{invariant:x<=1}\n"
                    "edge:P:p:late:a{}\n"
                    "process:Q\nlocation:Q:q{initial:}\nedge:Q:q:q:d{}\n"
                    "process:R\nlocation:R:r{initial:}\n"
                    "sync:P@a?:Q@d\nsync:R@b?:Q@d\nsync:R@c?:Q@d\n",
                    (struct roles){0}, WORDS("1 a", "2 b", "2 c"), WORDS("2 a", "2 d"));
}

static void clocks_can_be_set_and_copied(void **state)
{
    (void)state;
    assert_language("system:s\nevent:a\nclock:1:x\nclock:1:z\nprocess:P\n"
                    "location:P:p{initial:}\nlocation:P:q{}\nlocation:P:r{}\n"
                    "location:P:s{labels:accepting}\nedge:P:p:q:a{do:x=2}\n"
                    "edge:P:q:r:a{do:z=1+x}\nedge:P:r:s:a{provided:z==5}\n",
                    (struct roles){0}, WORDS("7 a 1/3 a 5/3 a"), WORDS("7 a 1/3 a 2 a"));
}

/* Without its clocks, the model would count out of its range. */
static void only_states_that_time_allows_are_built(void **state)
{
    (void)state;
    assert_language("clock x, z; int[0,2000000000] n; chan a; process P() { state s; init s;"
                    " trans s -> s { guard x >= 1 && z <= 3; sync a!; assign x = 0, n++; }; }"
                    "system P;",
                    (struct roles){0}, WORDS("1 a 1 a 1 a"), WORDS("1 a 1 a 1 a 1 a"));
}

static void acceptance_by_a_silent_edge_has_a_start(void **state)
{
    (void)state;
    struct game_subject subject = subject_read(
        "system:s\nevent:tau\nclock:1:x\nprocess:P\nlocation:P:p{initial: : invariant:x<=2}\n"
        "location:P:q{labels:accepting}\nedge:P:p:q:tau{provided:x==2}\n",
        (struct roles){.needs_directions = true});
    struct determinized result =
        subject_determinize(&subject, (struct determinize_settings){1, 2, .is_directed = true,
                                                                    .keeps_acceptances = true});
    const struct flat_location *start = result.automaton->locations[0];
    g_autoptr(GString) since = g_string_new(NULL);
    assert_true(result.is_exact);
    assert_int_equal(start->acceptance_count, 1);
    assert_true(start->acceptances->is_sure);
    conjunction_describe(result.automaton, start->acceptances->since, since);
    assert_string_equal(since->str, "y >= 2");
    determinized_clear(&result);
    subject_free(&subject);
}

static void a_name_marks_acceptance_even_without_channels(void **state)
{
    (void)state;
    assert_language("clock x; process P() { state s { x <= 2 }, accepting; init s;"
                    " trans s -> accepting { guard x > 2; }; } system P;",
                    (struct roles){0}, WORDS(NULL), WORDS("", "1"));
}

/* Every answer loses, and there are too many states to rank them all. */
static void a_large_loss_still_follows_the_clocks(void **state)
{
    (void)state;
    struct game_subject subject = subject_read(
        "chan req, ack, go[2]; broadcast chan b; int n; process A() { clock x;"
        "  state idle, w { x <= 3000 }, v { x <= 5000 }, accepting; commit v; init idle; trans"
        "  idle -> w { select i : int[0,1]; sync go[i]?; assign x = 0, n = i; },"
        "  w -> accepting { guard x >= 1000 && n == 1; sync ack!; }, w -> v { guard x > 2000; },"
        "  v -> accepting { sync b!; }, accepting -> idle { sync req?; }; }"
        "process B() { clock y; state s, t; init s; trans s -> t { guard y > 2500; sync b?; },"
        "  t -> s { sync ack!; assign y = 0; }; } system A, B;",
        (struct roles){0});
    struct determinized result = subject_determinize(
        &subject,
        (struct determinize_settings){DEFAULT_RESOURCE, .max_constant = DEFAULT_RESOURCE});
    assert_words(result.automaton, WORDS("8000 go[1] 2001 b 1 req 0 go[0] 3000 b"), true);
    assert_words(result.automaton, WORDS("8000 go[1] 2001 b 1 req 0 go[0] 3001 b"), false);
    determinized_clear(&result);
    subject_free(&subject);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lone_channels_fire_alone_and_others_need_a_partner),
        cmocka_unit_test(a_clock_guard_keeps_a_receiver_out_of_a_broadcast),
        cmocka_unit_test(priorities_block_only_where_the_higher_action_is_possible),
        cmocka_unit_test(urgency_stops_time),
        cmocka_unit_test(arrays_of_channels_and_variables_unfold),
        cmocka_unit_test(a_sync_shows_its_first_event_and_any_process_may_accept),
        cmocka_unit_test(each_sync_that_an_action_fills_shows_its_own_event),
        cmocka_unit_test(clocks_can_be_set_and_copied),
        cmocka_unit_test(only_states_that_time_allows_are_built),
        cmocka_unit_test(acceptance_by_a_silent_edge_has_a_start),
        cmocka_unit_test(a_name_marks_acceptance_even_without_channels),
        cmocka_unit_test(a_large_loss_still_follows_the_clocks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
