#include "tests/oracle/actions.h"

enum { MOST_MOVES = TOY_PROCESSES * TOY_EDGES * TOY_ARRAY };

/* An edge whose guard holds, with a value for its `select`. */
struct move {
    const struct toy_edge *edge;
    int process, selected, channel;
};

struct expansion {
    struct interpreter *interpreter;
    const struct toy *toy;
    const struct point *source;
    struct move moves[MOST_MOVES];
    int move_count;
    const struct move *chosen[TOY_PROCESSES]; /* in the order of their updates */
    bool is_committed, stops_time;
    int best_priority;
    GArray *actions;
};

bool toy_invariants_hold(struct interpreter *interpreter, const struct point *point)
{
    const struct toy *toy = interpreter->toy;
    interpreter->point = *point;
    for (int p = 0; p < toy->process_count; p++) {
        if (!interpret(interpreter, toy->processes[p].locations[point->locations[p]].invariant)) {
            return false;
        }
    }
    return true;
}

static enum haste haste_of(const struct expansion *expansion, int process)
{
    int location = expansion->source->locations[process];
    return expansion->toy->processes[process].locations[location].haste;
}

static void bind_selector(struct interpreter *interpreter, const struct move *move)
{
    if (move->edge->selector) {
        interpreter->scratch[move->edge->selector->address] = move->selected;
    }
}

static void add_moves(struct expansion *expansion, int process, const struct toy_edge *edge)
{
    struct interpreter *interpreter = expansion->interpreter;
    int first = edge->selector ? edge->selector->min : 0;
    int last = edge->selector ? edge->selector->max : 0;
    for (int selected = first; selected <= last; selected++) {
        struct move move = {edge, process, selected, -1};
        bind_selector(interpreter, &move);
        if (interpret(interpreter, edge->guard)) {
            move.channel = edge->channel ? interpret_address(interpreter, edge->channel) : -1;
            expansion->moves[expansion->move_count++] = move;
        }
    }
}

/* Channels count first, then the highest process. */
static int priority_of(const struct expansion *expansion, int count)
{
    int channel = expansion->chosen[0]->channel, highest = 0;
    for (int i = 0; i < count; i++) {
        highest = MAX(highest, expansion->toy->processes[expansion->chosen[i]->process].priority);
    }
    return (channel < 0 ? 0 : expansion->toy->channel_priorities[channel]) * TOY_PROCESSES +
           highest;
}

static bool respects_commitment(const struct expansion *expansion, int count)
{
    for (int i = 0; i < count; i++) {
        if (haste_of(expansion, expansion->chosen[i]->process) == HASTE_COMMITTED) {
            return true;
        }
    }
    return !expansion->is_committed;
}

static void fire(struct expansion *expansion, int count)
{
    if (count == 0 || !respects_commitment(expansion, count)) {
        return;
    }
    struct interpreter *interpreter = expansion->interpreter;
    interpreter->point = *expansion->source;
    interpreter->lineage = lineage_unchanged();
    for (int i = 0; i < count; i++) {
        const struct move *move = expansion->chosen[i];
        bind_selector(interpreter, move);
        interpret(interpreter, move->edge->update);
        interpreter->point.locations[move->process] = move->edge->target;
    }
    struct action action = {interpreter->point, interpreter->lineage};
    int priority = priority_of(expansion, count);
    if (!toy_invariants_hold(interpreter, &action.target) || priority < expansion->best_priority) {
        return;
    }
    if (priority > expansion->best_priority) {
        expansion->best_priority = priority;
        g_array_set_size(expansion->actions, 0);
    }
    g_array_append_val(expansion->actions, action);
}

static bool receives(const struct move *move, const struct move *sender)
{
    return move->channel == sender->channel && !move->edge->is_sender &&
           move->process != sender->process;
}

/* Chooses the receivers from `process` on. */
static void broadcast(struct expansion *expansion, int process, int count)
{
    if (process == expansion->toy->process_count) {
        fire(expansion, count);
        return;
    }
    bool takes_part = false;
    for (int i = 0; i < expansion->move_count; i++) {
        const struct move *move = &expansion->moves[i];
        if (move->process == process && receives(move, expansion->chosen[0])) {
            takes_part = true;
            expansion->chosen[count] = move;
            broadcast(expansion, process + 1, count + 1);
        }
    }
    if (!takes_part) {
        broadcast(expansion, process + 1, count);
    }
}

static void send_on_channel(struct expansion *expansion, const struct move *sender)
{
    const struct symbol *channel = sender->edge->channel->symbol;
    if (channel->is_broadcast) {
        expansion->stops_time |= channel->is_urgent;
        broadcast(expansion, 0, 1);
        return;
    }
    for (int i = 0; i < expansion->move_count; i++) {
        if (receives(&expansion->moves[i], sender)) {
            expansion->stops_time |= channel->is_urgent;
            expansion->chosen[1] = &expansion->moves[i];
            fire(expansion, 2);
        }
    }
}

/* Chooses the edges of the parties from number `next` on. */
static void synchronise(struct expansion *expansion, const struct toy_vector *vector, int next,
                        int count)
{
    if (next == vector->party_count) {
        fire(expansion, count);
        return;
    }
    const struct toy_party *party = &vector->parties[next];
    bool takes_part = false;
    for (int i = 0; i < expansion->move_count; i++) {
        const struct move *move = &expansion->moves[i];
        if (move->process == party->process && move->edge->event == party->event) {
            takes_part = true;
            expansion->chosen[count] = move;
            synchronise(expansion, vector, next + 1, count + 1);
        }
    }
    if (!takes_part && party->is_weak) {
        synchronise(expansion, vector, next + 1, count);
    }
}

static void find_moves(struct expansion *expansion)
{
    expansion->interpreter->point = *expansion->source;
    for (int p = 0; p < expansion->toy->process_count; p++) {
        const struct toy_process *process = &expansion->toy->processes[p];
        expansion->is_committed |= haste_of(expansion, p) == HASTE_COMMITTED;
        expansion->stops_time |= haste_of(expansion, p) != HASTE_NONE;
        for (int e = 0; e < process->edge_count; e++) {
            if (process->edges[e].source == expansion->source->locations[p]) {
                add_moves(expansion, p, &process->edges[e]);
            }
        }
    }
}

bool toy_actions(struct interpreter *interpreter, const struct point *source, GArray *actions)
{
    const struct toy *toy = interpreter->toy;
    struct expansion expansion = {.interpreter = interpreter,
                                  .toy = toy,
                                  .source = source,
                                  .best_priority = INT_MIN,
                                  .actions = actions};
    g_array_set_size(actions, 0);
    find_moves(&expansion);
    for (int i = 0; i < expansion.move_count; i++) {
        const struct move *move = &expansion.moves[i];
        expansion.chosen[0] = move;
        if (move->edge->channel) {
            if (move->edge->is_sender) {
                send_on_channel(&expansion, move);
            }
        } else if (!toy_find_party(toy, move->process, move->edge->event, false)) {
            fire(&expansion, 1);
        }
    }
    for (int v = 0; v < toy->vector_count; v++) {
        synchronise(&expansion, &toy->vectors[v], 0, 0);
    }
    return !expansion.stops_time;
}
