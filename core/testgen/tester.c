#include "core/testgen/tester.h"

enum {
    MOST_IDLE_WAITS = 4,       /* in a row, before nothing more is expected */
    STEPS_BEFORE_DETOURS = 12, /* without a lower rank */
    SHORTEST_STROLL = 3,
    LONGEST_STROLL = 14,
    STEPS_IN_DOUBT = 8,
    LONG_WAIT_ODDS = 16,
};

/* By whether time is real. */
static const uint64_t ON_LINE_RESTARTS[] = {200, 10}, OFF_LINE_RESTARTS[] = {30, 3};
static const uint64_t EDGE_LAPS[] = {USUAL_COUNT, 2}, STEPS_BEFORE_GIVING_UP[] = {40, 20};

struct tester {
    const struct trial *trial;
    const struct script *script; /* NULL on-line */
    bool goes_on;
    uint64_t laps, restarts;
    struct dialogue dialogue;
    struct planner planner;
    struct test_result result;
    bool is_decided, has_doubted_fault;
    uint64_t idle_waits, steps_in_doubt;
};

static void keep_run(struct tester *self, enum test_verdict verdict, const char *reason)
{
    struct test_result *result = &self->result;
    test_result_clear(result);
    result->verdict = verdict;
    result->reason = g_strdup(reason);
    result->trace = dialogue_trace(&self->dialogue);
    result->allowed = self->dialogue.allowed->len ? g_strdup(self->dialogue.allowed->str) : NULL;
}

static bool has_work(const struct tester *self)
{
    return self->result.steps < self->trial->steps && !self->is_decided;
}

static bool may_restart(const struct tester *self)
{
    return self->result.starts <= self->restarts;
}

/* A run in doubt can no longer fail. */
static bool run_goes_on(const struct tester *self)
{
    return has_work(self) && !self->dialogue.ending && !self->dialogue.is_cut_short &&
           (self->steps_in_doubt < STEPS_IN_DOUBT || !may_restart(self) ||
            (self->script && !self->result.passes));
}

/* Waiting costs nothing in virtual time, and a timeout that no constant foretells shows only so. */
static struct planner *prepared_planner(struct tester *self)
{
    struct planner *planner = &self->planner;
    planner->leeway = dialogue_leeway(&self->dialogue);
    bool is_long = g_rand_int_range(planner->random, 0, LONG_WAIT_ODDS) == 0;
    planner->patience =
        self->trial->time.unit ? 0 : (unsigned)MIN(self->idle_waits / 2 + is_long, 2);
    return planner;
}

static void play(struct tester *self, struct move move)
{
    uint64_t before = self->dialogue.actions;
    dialogue_play(&self->dialogue, move);
    uint64_t actions = self->dialogue.actions - before;
    self->result.steps += MAX(actions, 1);
    self->idle_waits = actions ? 0 : self->idle_waits + 1;
    self->steps_in_doubt += self->dialogue.is_doubtful;
}

/* False at a dead end. */
static bool wander(struct tester *self)
{
    play(self, planner_wander(prepared_planner(self)));
    return !self->planner.is_dead_end ||
           (self->planner.may_change && self->idle_waits < MOST_IDLE_WAITS);
}

/* The last third of the steps is one run, for the faults that take time to build up. */
static void run_on_line(struct tester *self)
{
    while (run_goes_on(self) && wander(self)) {
        if (may_restart(self) && 3 * self->result.steps < 2 * self->trial->steps &&
            curiosity_misses_start(self->planner.curiosity)) {
            break;
        }
    }
}

enum lap { LAP_PASSED, LAP_LOST, LAP_STUCK, LAP_CUT };

static enum lap run_lap(struct tester *self)
{
    bool is_real = self->trial->time.unit != 0;
    uint32_t lowest = NO_RANK;
    for (uint64_t stalls = 0; !self->dialogue.has_accepted; stalls++) {
        struct move move;
        bool may_detour =
            stalls > STEPS_BEFORE_DETOURS && g_rand_int_range(self->planner.random, 0, 3) == 0;
        if (!run_goes_on(self)) {
            return LAP_CUT;
        }
        if (!planner_advance(prepared_planner(self), self->script->ranks, may_detour, &move)) {
            /* A limit also leaves no move in sight. */
            self->dialogue.ending =
                estimate_is_well(self->dialogue.estimate) ? ENDING_NONE : ENDING_STOP;
            return LAP_LOST;
        }
        stalls = self->planner.rank < lowest ? 0 : stalls;
        lowest = MIN(lowest, self->planner.rank);
        if ((stalls > STEPS_BEFORE_GIVING_UP[is_real] &&
             (is_real || self->goes_on || may_restart(self))) ||
            (stalls >= MOST_IDLE_WAITS && self->idle_waits >= MOST_IDLE_WAITS)) {
            return LAP_STUCK;
        }
        play(self, move);
    }
    return LAP_PASSED;
}

static void note_lap(struct tester *self, enum lap lap)
{
    static const char *const reasons[] = {
        [LAP_PASSED] = "the goal was reached",
        [LAP_LOST] = "the implementation's choices, though allowed, put the goal out of reach",
        [LAP_STUCK] = "the implementation did not make the choice that leads to the goal",
        [LAP_CUT] = "the steps were used up before the goal was reached"};
    bool is_news = lap != LAP_CUT || !self->result.reason;
    if (!self->result.passes && !self->has_doubted_fault && is_news) {
        keep_run(self, lap == LAP_PASSED ? TEST_PASS : TEST_INCONC, reasons[lap]);
    }
    self->result.passes += lap == LAP_PASSED;
}

/* What an edge has done wrong, such as a lost reset, shows only later. False at a dead end. */
static bool stroll(struct tester *self)
{
    int steps = g_rand_int_range(self->planner.random, SHORTEST_STROLL, LONGEST_STROLL + 1);
    bool can_go_on = true;
    for (; steps > 0 && can_go_on && run_goes_on(self); steps--) {
        can_go_on = wander(self);
    }
    self->dialogue.has_accepted = false;
    return can_go_on;
}

static void run_off_line(struct tester *self)
{
    for (bool can_go_on = true; can_go_on;) {
        enum lap lap = run_lap(self);
        note_lap(self, lap);
        can_go_on = self->goes_on && stroll(self) && run_goes_on(self) &&
                    self->result.passes < self->laps &&
                    (lap == LAP_PASSED || (lap == LAP_STUCK && !self->trial->time.unit));
    }
}

/* An implementation that dies of the last input must not pass. */
static void follow_up_last_input(struct tester *self)
{
    struct dialogue *dialogue = &self->dialogue;
    if (!dialogue->time.unit && dialogue->actions && self->idle_waits == 0 &&
        dialogue->automaton->letters[dialogue->last_letter].kind == LETTER_INPUT) {
        dialogue_play(dialogue, (struct move){NO_LETTER, 0, 1});
    }
}

static void note_stop(struct tester *self)
{
    self->result.mishap = estimate_mishap(self->dialogue.estimate);
    g_autofree char *limit = self->result.mishap ? NULL : pace_stop_text(self->trial->pace);
    keep_run(self, TEST_INCONC, self->result.mishap ? self->result.mishap->cause : limit);
    self->result.trouble = self->result.mishap ? TROUBLE_ERROR : TROUBLE_NO_ANSWER;
}

static void note_ending(struct tester *self)
{
    const struct dialogue *dialogue = &self->dialogue;
    bool is_fault = dialogue->ending == ENDING_FAULT || dialogue->ending == ENDING_EXIT;
    if (is_fault && dialogue->is_doubtful) {
        g_autofree char *reason = g_strconcat(
            dialogue->reason->str,
            "; but an input may have come when the specification does not provide for it", NULL);
        keep_run(self, TEST_INCONC, reason);
        self->has_doubted_fault = true;
        return;
    }
    self->is_decided = true;
    if (dialogue->ending == ENDING_STOP) {
        note_stop(self);
        return;
    }
    keep_run(self, is_fault ? TEST_FAIL : TEST_INCONC, dialogue->reason->str);
    self->result.trouble = is_fault                          ? TROUBLE_NONE
                           : dialogue->ending == ENDING_HANG ? TROUBLE_NO_ANSWER
                                                             : TROUBLE_ERROR;
}

static void run_once(struct tester *self)
{
    struct dialogue *dialogue = &self->dialogue;
    self->result.starts++;
    self->idle_waits = self->steps_in_doubt = 0;
    curiosity_restart(self->planner.curiosity);
    dialogue_begin(dialogue);
    if (self->script) {
        run_off_line(self);
    } else {
        run_on_line(self);
    }
    follow_up_last_input(self);
    dialogue_end(dialogue);
    if (dialogue->ending) {
        note_ending(self);
    } else if (!self->script && !self->result.reason) {
        keep_run(self, TEST_PASS, "no fault was seen");
    }
    if (!self->result.log) {
        self->result.log = g_strdup(dialogue->log->str);
    }
}

static struct test_result run_test(struct tester *self, struct automaton *automaton,
                                   const char *name)
{
    const struct trial *trial = self->trial;
    double start = pace_seconds(trial->pace);
    struct estimate *estimate = estimate_new(automaton, trial->simd, trial->pace);
    self->dialogue =
        (struct dialogue){trial->box, trial->time, automaton, estimate, .pace = trial->pace};
    dialogue_open(&self->dialogue);
    self->planner = planner_open(estimate, trial->seed, name);
    do {
        run_once(self);
    } while (has_work(self) && may_restart(self) && self->result.passes < self->laps);
    planner_close(&self->planner);
    dialogue_close(&self->dialogue);
    estimate_free(estimate);
    self->result.seconds = pace_seconds(trial->pace) - start;
    return self->result;
}

static uint64_t given_or(uint64_t given, uint64_t usual)
{
    return given == USUAL_COUNT ? usual : given;
}

struct test_result test_off_line(const struct script *script, const struct suite_test *test,
                                 const struct trial *trial)
{
    bool is_real = trial->time.unit != 0;
    uint64_t laps = given_or(trial->laps, test->goes_on ? EDGE_LAPS[is_real] : 1);
    uint64_t restarts = OFF_LINE_RESTARTS[is_real] + given_or(trial->laps, 1) - 1;
    return run_test(&(struct tester){trial, script, test->goes_on, laps,
                                     .restarts = given_or(trial->restarts, restarts)},
                    script->automaton, test->name);
}

struct test_result test_on_line(struct automaton *specification, const struct trial *trial)
{
    uint64_t restarts = given_or(trial->restarts, ON_LINE_RESTARTS[trial->time.unit != 0]);
    return run_test(&(struct tester){trial, .laps = USUAL_COUNT, .restarts = restarts},
                    specification, ON_LINE_NAME);
}

void test_result_clear(struct test_result *result)
{
    g_clear_pointer(&result->reason, g_free);
    g_clear_pointer(&result->trace, g_free);
    g_clear_pointer(&result->allowed, g_free);
    g_clear_pointer(&result->log, g_free);
}
