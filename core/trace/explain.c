#include "core/trace/explain.h"

#include "core/trace/condition.h"
#include "core/trace/outlook.h"
#include "core/trace/rules.h"

void explain_value(const struct cell *cell, int32_t value, GString *out)
{
    if (cell->is_boolean) {
        g_string_append(out, value ? "true" : "false");
    } else {
        g_string_append_printf(out, "%d", value);
    }
}

const char *explain_label(struct interpreter *interpreter, struct action action)
{
    const struct network *network = interpreter->network;
    uint32_t event = party_edge(network, action.parties[0])->event;
    int64_t channel = rules_channel(interpreter, action.parties[0]);
    if (channel != NO_CHANNEL) {
        return network->channels[channel].name;
    }
    return event == NO_EVENT ? NULL : network->events[event];
}

static void explain_invariant(struct interpreter *self, uint32_t process, enum side side,
                              GString *out)
{
    const struct location *location = interpreter_site(self, process, side);
    g_string_append_printf(out, "%sthe invariant of %s.%s needs ",
                           side == SIDE_TARGET ? "afterwards " : "",
                           self->network->processes[process].name, location->name);
    condition_describe_failure(self, location->invariant, side, out);
}

static void explain_process(struct interpreter *self, struct obstacle obstacle, GString *out)
{
    uint32_t process = obstacle.culprit.process;
    const char *name = self->network->processes[process].name;
    const struct location *location = interpreter_site(self, process, SIDE_SOURCE);
    if (obstacle.kind == OBSTACLE_NOT_INITIAL) {
        g_string_append_printf(out, "%s does not start in %s", name, location->name);
    } else if (obstacle.kind == OBSTACLE_ELSEWHERE) {
        g_string_append_printf(out, "%s is in %s", name, location->name);
    } else {
        g_string_append_printf(out, "%s is in the %s location %s", name,
                               location->kind == LOCATION_URGENT ? "urgent" : "committed",
                               location->name);
    }
}

static void name_edge(const struct interpreter *self, struct party party, const char *remark,
                      GString *out)
{
    network_describe_edge(self->network, party.process, party.edge, out);
    g_string_append(out, remark);
}

static void explain_guard(struct interpreter *self, struct party party, GString *out)
{
    g_string_append(out, " needs ");
    condition_describe_failure(self, party_edge(self->network, party)->guard, SIDE_SOURCE, out);
}

void explain_obstacle(struct interpreter *interpreter, struct obstacle obstacle, GString *out)
{
    struct party culprit = obstacle.culprit;
    switch (obstacle.kind) {
    case OBSTACLE_FAULT:
        g_string_append(out, "run-time error: ");
        fault_describe(&interpreter->machine.fault, interpreter->network, out);
        break;
    case OBSTACLE_GUARD:
        g_string_append_printf(out, "the guard of %s",
                               interpreter->network->processes[culprit.process].name);
        explain_guard(interpreter, culprit, out);
        break;
    case OBSTACLE_MISMATCH:
        g_string_append(out, "the model does not join exactly these edges, in this order");
        break;
    case OBSTACLE_LEFT_OUT:
        name_edge(interpreter, culprit, " must take part", out);
        break;
    case OBSTACLE_PRIORITY:
        name_edge(interpreter, culprit, " has priority", out);
        break;
    case OBSTACLE_URGENT_CHANNEL:
        name_edge(interpreter, culprit, " can send on an urgent channel", out);
        break;
    case OBSTACLE_INVARIANT:
        explain_invariant(interpreter, culprit.process, SIDE_TARGET, out);
        break;
    case OBSTACLE_EXPIRY:
        explain_invariant(interpreter, culprit.process, SIDE_SOURCE, out);
        break;
    default:
        explain_process(interpreter, obstacle, out);
    }
}

/* How close an edge comes to being taken. */
enum progress { PROGRESS_UNSEEN, PROGRESS_GUARD, PROGRESS_PARTNER, PROGRESS_RULE, PROGRESS_TAKEN };

struct finding {
    enum progress progress;
    GString *text;
};

struct inquiry {
    struct interpreter *interpreter;
    struct finding **findings; /* by process and edge */
    mpq_t start, delay;
    GString *limit; /* what ends the delays */
};

/* The text to go on with, if this is the closest that the edge has come. */
static GString *improve(struct inquiry *self, struct party party, enum progress progress)
{
    struct finding *finding = &self->findings[party.process][party.edge];
    if (progress <= finding->progress) {
        return NULL;
    }
    finding->progress = progress;
    finding->text = finding->text ? g_string_truncate(finding->text, 0) : g_string_new(NULL);
    mpq_sub(self->delay, self->interpreter->time, self->start);
    if (mpq_sgn(self->delay) > 0 || self->interpreter->is_just_after) {
        g_string_append(finding->text, self->interpreter->is_just_after ? "just after a delay of "
                                                                        : "after a delay of ");
        rational_append(finding->text, self->delay);
        g_string_append(finding->text, ", ");
    }
    return finding->text;
}

static bool judge_candidate(void *context, struct action action)
{
    struct inquiry *self = context;
    struct obstacle obstacle = rules_judge(self->interpreter, action);
    for (size_t i = 0; i < action.party_count; i++) {
        GString *text =
            improve(self, action.parties[i], obstacle.kind ? PROGRESS_RULE : PROGRESS_TAKEN);
        if (text && obstacle.kind) {
            explain_obstacle(self->interpreter, obstacle, text);
        } else if (text) {
            g_string_append(text, "it can be taken");
        }
    }
    return true;
}

static bool is_ready(struct interpreter *self, struct sync_party wanted)
{
    struct departures departures = interpreter_departures(self, wanted.process, SIDE_SOURCE);
    for (size_t i = 0; i < departures.count; i++) {
        struct party party = {wanted.process, departures.edges[i]};
        if (rules_fills(self->network, party, wanted) && rules_is_enabled(self, party)) {
            return true;
        }
    }
    return wanted.is_weak && rules_edge_for(self, wanted) == NO_EDGE;
}

/* Names a missing party of the first sync vector that the edge belongs to. */
static void explain_missing_party(struct interpreter *self, struct party party, GString *out)
{
    const struct network *network = self->network;
    for (size_t v = 0; v < network->sync_vector_count; v++) {
        const struct sync_vector *vector = &network->sync_vectors[v];
        const struct sync_party *missing = NULL;
        bool belongs = false;
        for (size_t i = 0; i < vector->party_count; i++) {
            belongs |= rules_fills(network, party, vector->parties[i]);
        }
        for (size_t i = 0; belongs && !missing && i < vector->party_count; i++) {
            missing = is_ready(self, vector->parties[i]) ? NULL : &vector->parties[i];
        }
        if (missing) {
            g_string_append_printf(out, "%s is not ready for %s",
                                   network->processes[missing->process].name,
                                   network->events[missing->event]);
            return;
        }
    }
    g_string_append(out, "it has no partner");
}

static void examine_edge(struct inquiry *self, struct party party)
{
    struct interpreter *interpreter = self->interpreter;
    const struct edge *edge = party_edge(interpreter->network, party);
    bool is_enabled = rules_is_enabled(interpreter, party);
    GString *text = improve(self, party, is_enabled ? PROGRESS_PARTNER : PROGRESS_GUARD);
    if (!text) {
        return;
    }
    if (!is_enabled) {
        explain_guard(interpreter, party, g_string_append(text, "the guard"));
    } else if (edge->kind == EDGE_EVENT) {
        explain_missing_party(interpreter, party, text);
    } else {
        const char *channel = explain_label(interpreter, (struct action){&party, 1});
        g_string_append_printf(text, "no other process can %s on %s",
                               edge->kind == EDGE_SEND ? "receive" : "send",
                               channel ? channel : "its channel");
    }
}

static void examine_instant(void *context)
{
    struct inquiry *self = context;
    rules_each_candidate(self->interpreter, judge_candidate, self);
    for (uint32_t p = 0; p < self->interpreter->network->process_count; p++) {
        struct departures departures = interpreter_departures(self->interpreter, p, SIDE_SOURCE);
        for (size_t i = 0; i < departures.count; i++) {
            examine_edge(self, (struct party){p, departures.edges[i]});
        }
    }
}

static void explain_limit(void *context, struct obstacle obstacle)
{
    struct inquiry *self = context;
    mpq_sub(self->delay, self->interpreter->time, self->start);
    if (mpq_sgn(self->delay) == 0) {
        g_string_assign(self->limit, "time cannot pass");
    } else {
        g_string_printf(self->limit, "time can pass by %s ",
                        self->interpreter->is_just_after ? "at most" : "less than");
        rational_append(self->limit, self->delay);
    }
    explain_obstacle(self->interpreter, obstacle, g_string_append(self->limit, ": "));
}

static void report_process(struct inquiry *self, uint32_t number, GString *out)
{
    const struct network *network = self->interpreter->network;
    const struct process *process = &network->processes[number];
    struct departures departures = interpreter_departures(self->interpreter, number, SIDE_SOURCE);
    g_string_append_printf(out, "%s in %s%s\n", process->name,
                           interpreter_site(self->interpreter, number, SIDE_SOURCE)->name,
                           departures.count ? "" : ", which no edge leaves");
    for (size_t i = 0; i < departures.count; i++) {
        const struct edge *edge = &process->edges[departures.edges[i]];
        GString *text = self->findings[number][departures.edges[i]].text;
        g_string_append_printf(out, "  -> %s", process->locations[edge->target].name);
        if (edge->selection) {
            g_string_append_printf(out, " (%s)", edge->selection);
        }
        g_string_append_printf(out, ": %s\n", text->str);
        g_string_free(text, TRUE);
    }
}

void explain_state(struct interpreter *interpreter, GString *out)
{
    const struct network *network = interpreter->network;
    struct pool *pool = pool_new();
    g_autoptr(GString) limit = g_string_new("time can pass for ever");
    struct inquiry self = {interpreter, POOL_NEW(pool, struct finding *, network->process_count),
                           .limit = limit};
    for (size_t p = 0; p < network->process_count; p++) {
        self.findings[p] = POOL_NEW(pool, struct finding, network->processes[p].edge_count);
    }
    mpq_inits(self.start, self.delay, NULL);
    mpq_set(self.start, interpreter->time);
    outlook_sweep(interpreter, (struct sweeper){examine_instant, explain_limit, &self});
    g_string_append_printf(out, "%s\n", limit->str);
    for (uint32_t p = 0; p < network->process_count; p++) {
        report_process(&self, p, out);
    }
    mpq_clears(self.start, self.delay, NULL);
    pool_free(pool);
}
