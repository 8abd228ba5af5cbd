#include "core/trace/replay.h"

#include "core/trace/explain.h"
#include "core/trace/formula.h"
#include "core/trace/loop.h"
#include "core/trace/outlook.h"
#include "core/trace/rules.h"

bool replay_delay(struct interpreter *interpreter, const mpq_t delay, GString *why)
{
    struct obstacle obstacle = interpreter_delay(interpreter, delay);
    if (obstacle.kind) {
        g_string_append(why, "a delay of ");
        rational_append(why, delay);
        g_string_append(why, " is not allowed: ");
        explain_obstacle(interpreter, obstacle, why);
    }
    return !obstacle.kind;
}

bool replay_action(struct interpreter *interpreter, struct action action, GString *why)
{
    struct obstacle obstacle = interpreter_take(interpreter, action);
    if (obstacle.kind) {
        action_describe(interpreter->network, action, why);
        g_string_append(why, " cannot be taken: ");
        explain_obstacle(interpreter, obstacle, why);
    }
    return !obstacle.kind;
}

static bool take_step(struct interpreter *interpreter, const struct trace_step *step, GString *why)
{
    return replay_delay(interpreter, step->delay, why) &&
           replay_action(interpreter, step->action, why);
}

static bool take_steps(struct interpreter *interpreter, const struct trace *trace, GString *why)
{
    struct loop *loop = NULL;
    bool is_legal = true;
    for (size_t i = 0; is_legal && i < trace->step_count; i++) {
        if (trace->ending == ENDING_LOOP && i == trace->loop_start) {
            loop = loop_new(interpreter);
        }
        is_legal = take_step(interpreter, &trace->steps[i], why);
        if (!is_legal) {
            g_autofree char *place = g_strdup_printf("step %zu: ", i + 1);
            g_string_prepend(why, place);
        } else if (loop) {
            loop_note_action(loop);
        }
    }
    if (is_legal && trace->ending == ENDING_LOOP) {
        g_string_assign(why, loop ? "the end: the loop does not close: "
                                  : "the end: the loop has no step");
        is_legal = loop && loop_closes(loop, why);
    }
    loop_free(loop);
    return is_legal;
}

/* Why the state is not a dead end of this kind, or NULL. */
static const char *refute_dead_end(struct interpreter *interpreter, enum trace_ending ending)
{
    struct outlook *outlook = outlook_new(interpreter);
    const struct window *delays = &outlook->delays;
    const char *why = NULL;
    if (ending == ENDING_IDLE) {
        why = delays->is_endless ? NULL : "time cannot pass for ever";
    } else if (!outlook_is_deadlock(outlook)) {
        why = "an action is still possible";
    } else if (ending == ENDING_TIME_LOCK && (delays->is_endless || mpq_sgn(delays->to) > 0)) {
        why = "time can still pass";
    }
    outlook_free(outlook);
    return why;
}

static bool reach_ending(struct interpreter *interpreter, const struct trace *trace, GString *why)
{
    g_string_assign(why, "the end: ");
    if (!replay_delay(interpreter, trace->final_delay, why)) {
        return false;
    }
    const char *refutation = NULL;
    if (trace->ending == ENDING_ERROR) {
        refutation = rules_meet_fault(interpreter) ? NULL : "there is no run-time error";
    } else if (trace->ending != ENDING_STATE && trace->ending != ENDING_LOOP) {
        refutation = refute_dead_end(interpreter, trace->ending);
    }
    g_string_append(why, refutation ? refutation : "");
    return !refutation;
}

char *trace_replay_on(struct interpreter *interpreter, const struct trace *trace)
{
    GString *why = g_string_new(NULL);
    struct obstacle obstacle = interpreter_start(interpreter, trace->start);
    bool is_legal = obstacle.kind == OBSTACLE_FAULT && trace->ending == ENDING_ERROR &&
                    trace->step_count == 0 && mpq_sgn(trace->final_delay) == 0;
    if (obstacle.kind) {
        g_string_append(why, "the start: ");
        explain_obstacle(interpreter, obstacle, why);
    } else {
        is_legal = take_steps(interpreter, trace, why) && reach_ending(interpreter, trace, why);
    }
    return g_string_free(why, is_legal);
}

char *trace_replay(const struct trace *trace, const struct expr *goal)
{
    struct interpreter *interpreter = interpreter_new(trace->network);
    char *why = trace_replay_on(interpreter, trace);
    if (!why && goal && formula_evaluate(interpreter, goal) != EVALUATION_TRUE) {
        why = g_strdup("the end: the state does not decide the query");
    }
    interpreter_free(interpreter);
    return why;
}

/* Brent's search for a cycle: the loop's start moves up whenever the count of rounds doubles. */
bool trace_close_loop(struct trace *trace, size_t rounds, size_t round_length, const GArray *tests)
{
    struct interpreter *interpreter = interpreter_new(trace->network);
    g_autoptr(GString) why = g_string_new(NULL);
    struct loop *loop = NULL;
    size_t stem = trace->step_count - rounds * round_length;
    bool is_legal = !interpreter_start(interpreter, trace->start).kind;
    bool closes = false;
    size_t next = 0;
    for (; is_legal && next < stem; next++) {
        is_legal = take_step(interpreter, &trace->steps[next], why);
    }
    for (size_t round = 0; is_legal && !closes && round < rounds; round++) {
        if ((round & (round - 1)) == 0) {
            loop_free(loop);
            loop = loop_new(interpreter);
            trace->loop_start = next;
            for (size_t i = 0; i < tests->len; i++) {
                loop_note_test(loop, g_array_index(tests, struct clock_test, i));
            }
        }
        for (size_t i = 0; is_legal && i < round_length; i++) {
            is_legal = take_step(interpreter, &trace->steps[next++], why);
            loop_note_action(loop);
        }
        closes = is_legal && loop_closes(loop, NULL);
    }
    trace_truncate(trace, next);
    loop_free(loop);
    interpreter_free(interpreter);
    return closes;
}
