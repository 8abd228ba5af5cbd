#include "core/trace/simulator.h"

#include "core/trace/explain.h"
#include "core/trace/replay.h"

struct simulator *simulator_new(const struct network *network, uint64_t seed)
{
    struct simulator *self = g_new(struct simulator, 1);
    const guint32 halves[] = {(guint32)seed, (guint32)(seed >> 32)};
    *self = (struct simulator){trace_new(network), interpreter_new(network), NULL,
                               g_rand_new_with_seed_array(halves, G_N_ELEMENTS(halves))};
    return self;
}

static void forget_outlook(struct simulator *self)
{
    g_clear_pointer(&self->outlook, outlook_free);
    self->trace->ending = ENDING_STATE;
    self->trace->remark = NULL;
}

void simulator_free(struct simulator *simulator)
{
    forget_outlook(simulator);
    trace_free(simulator->trace);
    interpreter_free(simulator->interpreter);
    g_rand_free(simulator->random);
    g_free(simulator);
}

/* Puts the interpreter at the end of the run, which is legal. */
static void catch_up(struct simulator *self)
{
    forget_outlook(self);
    g_free(trace_replay_on(self->interpreter, self->trace));
}

static uint32_t next_initial(const struct process *process, uint32_t location)
{
    for (size_t i = 0; i < process->location_count; i++) {
        location = (location + 1) % process->location_count;
        if (process->locations[location].is_initial) {
            break;
        }
    }
    return location;
}

/* Counts on through the combinations. False once it is back at `first`. */
static bool advance_start(const struct network *network, uint32_t *start, const uint32_t *first)
{
    for (size_t p = 0; p < network->process_count; p++) {
        start[p] = next_initial(&network->processes[p], start[p]);
        if (start[p] != first[p]) {
            return true;
        }
    }
    return false;
}

static size_t random_below(struct simulator *self, size_t count)
{
    return (size_t)g_rand_int_range(self->random, 0, (gint32)count);
}

bool simulator_start(struct simulator *simulator, bool is_random, GString *why)
{
    const struct network *network = simulator->trace->network;
    trace_free(simulator->trace);
    simulator->trace = trace_new(network);
    forget_outlook(simulator);
    uint32_t *start = simulator->trace->start;
    for (size_t p = 0; is_random && p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        start[p] =
            next_initial(process, (uint32_t)random_below(simulator, process->location_count));
    }
    const uint32_t *first =
        pool_copy(simulator->trace->pool, start, network->process_count * sizeof *start);
    struct obstacle obstacle;
    do {
        obstacle = interpreter_start(simulator->interpreter, start);
    } while (obstacle.kind == OBSTACLE_INVARIANT && advance_start(network, start, first));
    if (obstacle.kind) {
        explain_obstacle(simulator->interpreter, obstacle,
                         g_string_append(why, "there is no initial state: "));
    }
    return !obstacle.kind;
}

bool simulator_load(struct simulator *simulator, const struct trace *trace, GString *why)
{
    struct trace *copy = trace_copy(trace);
    copy->ending = ENDING_STATE;
    g_autofree char *fault = trace_replay_on(simulator->interpreter, copy);
    trace_free(fault ? copy : simulator->trace);
    if (fault) {
        g_string_append(why, fault);
    } else {
        simulator->trace = copy;
    }
    catch_up(simulator);
    return !fault;
}

const struct outlook *simulator_outlook(struct simulator *simulator)
{
    if (!simulator->outlook) {
        simulator->outlook = outlook_new(simulator->interpreter);
    }
    return simulator->outlook;
}

bool simulator_wait(struct simulator *simulator, const mpq_t delay, GString *why)
{
    if (!replay_delay(simulator->interpreter, delay, why)) {
        catch_up(simulator);
        return false;
    }
    mpq_add(simulator->trace->final_delay, simulator->trace->final_delay, delay);
    forget_outlook(simulator);
    return true;
}

bool simulator_take(struct simulator *simulator, const mpq_t delay, struct action action,
                    GString *why)
{
    struct trace *trace = simulator->trace;
    if (!replay_delay(simulator->interpreter, delay, why) ||
        !replay_action(simulator->interpreter, action, why)) {
        catch_up(simulator);
        return false;
    }
    mpq_add(trace->final_delay, trace->final_delay, delay);
    trace_append(trace, trace->final_delay, action);
    mpq_set_ui(trace->final_delay, 0, 1);
    forget_outlook(simulator);
    return true;
}

void simulator_go_back(struct simulator *simulator, size_t count)
{
    struct trace *trace = simulator->trace;
    if (count > 0 && mpq_sgn(trace->final_delay) > 0) {
        mpq_set_ui(trace->final_delay, 0, 1);
        count--;
    }
    trace_truncate(trace, trace->step_count - MIN(count, trace->step_count));
    catch_up(simulator);
}

/* The simplest delay from a random place in the window on, so that numbers stay small. */
static void choose_delay(struct simulator *self, const struct window *window, mpq_t delay)
{
    enum { PARTS = 8 };
    size_t part = random_below(self, window->excludes_to || window->is_endless ? PARTS : PARTS + 1);
    struct window rest = {.excludes_from = window->excludes_from && part == 0,
                          .excludes_to = window->excludes_to,
                          .is_endless = window->is_endless};
    mpq_inits(rest.from, rest.to, NULL);
    mpq_set(rest.to, window->to);
    mpq_set_ui(rest.from, part, 1);
    if (!window->is_endless) {
        mpq_sub(delay, window->to, window->from);
        mpq_mul(rest.from, rest.from, delay);
        mpq_set_ui(delay, PARTS, 1);
        mpq_div(rest.from, rest.from, delay);
    }
    mpq_add(rest.from, rest.from, window->from);
    window_simplest(&rest, delay);
    mpq_clears(rest.from, rest.to, NULL);
}

bool simulator_step(struct simulator *simulator, GString *why)
{
    const GPtrArray *options = simulator_outlook(simulator)->options;
    if (options->len == 0) {
        simulator->trace->ending = ENDING_DEADLOCK;
        return false;
    }
    const struct option *option = options->pdata[random_below(simulator, options->len)];
    mpq_t delay;
    mpq_init(delay);
    choose_delay(simulator, &option->window, delay);
    bool is_taken = simulator_take(simulator, delay, option->action, why);
    if (!is_taken && simulator_wait(simulator, delay, why)) {
        simulator->trace->ending = ENDING_ERROR;
    }
    mpq_clear(delay);
    return is_taken;
}
