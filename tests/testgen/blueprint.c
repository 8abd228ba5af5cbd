#include "tests/testgen/blueprint.h"

#include <string.h>

const char *const letter_names[] = {"a", "b", "c", "p", "q", "r", "tau"};

static int draw(GRand *random, int least, int most)
{
    return g_rand_int_range(random, least, most + 1);
}

static bool one_in(GRand *random, int odds)
{
    return draw(random, 1, odds) == 1;
}

static struct transition *add_edge(struct blueprint *self, int source, int target, int letter)
{
    g_assert(self->edge_count < BLUEPRINT_EDGES);
    struct transition *edge = self->edges + self->starts[source + 1];
    memmove(edge + 1, edge, (size_t)(self->edges + self->edge_count++ - edge) * sizeof *edge);
    for (int i = source + 1; i <= self->location_count; i++) {
        self->starts[i]++;
    }
    *edge = (struct transition){source, target, .letter = letter};
    return edge;
}

static unsigned draw_resets(const struct blueprint *self, GRand *random, int odds)
{
    unsigned resets = 0;
    for (int clock = 1; clock <= self->clock_count; clock++) {
        resets |= (unsigned)one_in(random, odds) << clock;
    }
    return resets;
}

static unsigned reset_for(const struct blueprint *self, int target)
{
    return (1U << self->invariants[target].clock) & ~1U;
}

static struct atom wild_atom(const struct blueprint *self, GRand *random)
{
    struct atom atom = {draw(random, 0, self->clock_count), 0, draw(random, 0, self->max_constant),
                        one_in(random, 2), one_in(random, 3)};
    atom.minus = one_in(random, 8) ? draw(random, 1, self->clock_count) : 0;
    atom.minus = atom.minus == atom.clock ? 0 : atom.minus;
    return atom;
}

/* It is possible at the deadline, whatever the other clocks are. */
static void add_way_out(struct blueprint *self, GRand *random, int source, int target, int letter)
{
    struct atom deadline = self->invariants[source];
    struct transition *edge = add_edge(self, source, target, letter);
    int earliest = draw(random, 0, deadline.constant - deadline.is_strict);
    edge->guard[0] = (struct atom){earliest ? deadline.clock : 0, 0, earliest, true,
                                   earliest < deadline.constant && one_in(random, 4)};
    edge->resets = draw_resets(self, random, 4) | reset_for(self, target);
}

struct blueprint blueprint_wild(GRand *random)
{
    struct blueprint self = {draw(random, 2, 5), draw(random, 1, 2),
                             .max_constant = draw(random, 1, 4)};
    int last = self.location_count - 1;
    for (int i = 0; i <= last; i++) {
        int constant = draw(random, 0, self.max_constant);
        self.invariants[i] =
            (struct atom){one_in(random, 2) ? draw(random, 1, self.clock_count) : 0, 0, constant,
                          false, constant && one_in(random, 4)};
    }
    for (int i = draw(random, 3, 9); i > 0; i--) {
        int source = i <= last ? i - 1 : draw(random, 0, last);
        int letter = one_in(random, 6) ? SILENT : draw(random, 0, 1) + INPUTS * one_in(random, 2);
        struct transition *edge =
            add_edge(&self, source, i <= last ? i : draw(random, 0, last), letter);
        edge->guard[0] = wild_atom(&self, random);
        edge->guard[1] = one_in(random, 3) ? wild_atom(&self, random) : (struct atom){0};
        edge->resets = draw_resets(&self, random, 2);
    }
    bool takes_all = one_in(random, 2);
    for (int i = 0; i <= last; i++) {
        if (self.invariants[i].clock) {
            add_way_out(&self, random, i, draw(random, 0, last),
                        one_in(random, 4) ? SILENT : INPUTS + draw(random, 0, 1));
        }
        for (int letter = 0; takes_all && letter < 2; letter++) {
            add_edge(&self, i, i, letter);
        }
    }
    return self;
}

static int controller_target(const struct blueprint *self, GRand *random, int source)
{
    int near = source + draw(random, 1, 3);
    return one_in(random, 2) ? draw(random, 0, self->location_count - 1)
                             : MIN(near, self->location_count - 1);
}

static struct transition *add_input(struct blueprint *self, GRand *random, int source, int target,
                                    int letter, struct atom guard)
{
    struct transition *edge = add_edge(self, source, target, letter);
    edge->guard[0] = guard;
    edge->resets = draw_resets(self, random, 4) | reset_for(self, target);
    return edge;
}

/* A guard on the first would cut the locations off from each other, so its other side leads on too.
 */
static void add_inputs(struct blueprint *self, GRand *random, int source, int next, bool takes_all)
{
    int first = draw(random, 0, INPUTS - 1);
    for (int i = 0; i < INPUTS; i++) {
        int letter = (first + i) % INPUTS;
        bool leads_on = i == 0 && next >= 0;
        if (!leads_on && !one_in(random, next >= 0 ? 3 : 8)) {
            if (takes_all) {
                add_edge(self, source, source, letter);
            }
            continue;
        }
        struct atom guard = {one_in(random, 2) ? draw(random, 1, self->clock_count) : 0, 0,
                             draw(random, 1, self->max_constant - 1), leads_on || one_in(random, 2),
                             one_in(random, 3)};
        add_input(self, random, source, leads_on ? next : controller_target(self, random, source),
                  letter, guard);
        if (one_in(random, 8)) {
            add_input(self, random, source, controller_target(self, random, source), letter, guard);
        }
        struct atom otherwise = {guard.clock, 0, guard.constant, !guard.is_lower, !guard.is_strict};
        if (guard.clock && one_in(random, 2)) {
            add_input(self, random, source, controller_target(self, random, source), letter,
                      otherwise);
        } else if (guard.clock && takes_all) {
            add_edge(self, source, source, letter)->guard[0] = otherwise;
        }
    }
}

struct blueprint blueprint_controller(GRand *random, int location_count, int clock_count)
{
    struct blueprint self = {location_count, clock_count, .max_constant = 6};
    bool takes_all = one_in(random, 2);
    /* The last location may lead back to any, so that a first part is never seen again. */
    int home = one_in(random, 3) ? draw(random, 0, location_count - 2) : 0;
    for (int i = 1; i < location_count; i++) {
        bool must_answer = !self.invariants[i - 1].clock ? !one_in(random, 4) : one_in(random, 4);
        self.invariants[i] = (struct atom){must_answer ? draw(random, 1, clock_count) : 0,
                                           .constant = draw(random, 1, self.max_constant - 1)};
    }
    for (int i = 0; i < location_count; i++) {
        int next = i + 1 < location_count ? i + 1 : home;
        add_inputs(&self, random, i, self.invariants[i].clock ? -1 : next, takes_all);
        if (!self.invariants[i].clock) {
            continue;
        }
        int output = draw(random, 0, OUTPUTS - 1);
        add_way_out(&self, random, i, next, one_in(random, 6) ? SILENT : INPUTS + output);
        if (one_in(random, 3)) {
            add_way_out(&self, random, i, controller_target(&self, random, i),
                        INPUTS + (output + 1) % OUTPUTS);
        }
    }
    return self;
}

static void append_atom(GString *out, const char *key, struct atom atom)
{
    if (!atom.clock) {
        return;
    }
    g_string_append_printf(out, "%s%s:x%d", out->str[out->len - 1] == '{' ? "" : " : ", key,
                           atom.clock);
    if (atom.minus) {
        g_string_append_printf(out, "-x%d", atom.minus);
    }
    g_string_append_printf(out, "%c%s%d", atom.is_lower ? '>' : '<', atom.is_strict ? "" : "=",
                           atom.constant);
}

char *blueprint_text(const struct blueprint *blueprint)
{
    GString *out = g_string_new("system:s\nprocess:P\n");
    for (int i = 0; i <= SILENT; i++) {
        g_string_append_printf(out, "event:%s\n", letter_names[i]);
    }
    for (int i = 1; i <= blueprint->clock_count; i++) {
        g_string_append_printf(out, "clock:1:x%d\n", i);
    }
    for (int i = 0; i < blueprint->location_count; i++) {
        g_string_append_printf(out, "location:P:l%d{%s", i, i ? "" : "initial:");
        append_atom(out, "invariant", blueprint->invariants[i]);
        g_string_append(out, "}\n");
    }
    for (const struct transition *edge = blueprint->edges;
         edge < blueprint->edges + blueprint->edge_count; edge++) {
        g_string_append_printf(out, "edge:P:l%d:l%d:%s{", edge->source, edge->target,
                               letter_names[edge->letter]);
        for (int i = 0; i < BLUEPRINT_ATOMS; i++) {
            append_atom(out, "provided", edge->guard[i]);
        }
        for (int clock = 1; clock <= blueprint->clock_count; clock++) {
            if (edge->resets >> clock & 1) {
                g_string_append_printf(out, "%sdo:x%d=0",
                                       out->str[out->len - 1] == '{' ? "" : " : ", clock);
            }
        }
        g_string_append(out, "}\n");
    }
    return g_string_free(out, FALSE);
}

static bool move_by_one(struct atom *atom, GRand *random)
{
    int step = one_in(random, 2) ? 1 : -1;
    bool can_move = atom->clock && atom->constant + step >= 0;
    atom->constant += can_move ? step : 0;
    return can_move;
}

/* The location gives no output any more, and has no deadline. */
static bool silence(struct blueprint *self, int location)
{
    if (!self->invariants[location].clock) {
        return false;
    }
    for (int i = self->starts[location]; i < self->starts[location + 1]; i++) {
        if (self->edges[i].letter >= INPUTS) {
            self->edges[i].guard[0] = (struct atom){1, .is_strict = true}; /* below 0 */
        }
    }
    self->invariants[location].clock = 0;
    return true;
}

bool blueprint_mutate(struct blueprint *blueprint, enum mutation mutation, GRand *random)
{
    struct transition *edge = &blueprint->edges[draw(random, 0, blueprint->edge_count - 1)];
    int location = draw(random, 0, blueprint->location_count - 1);
    unsigned reset = edge->resets & 1U << draw(random, 1, blueprint->clock_count);
    switch (mutation) {
    case MUTATE_GUARD:
        return move_by_one(&edge->guard[0], random);
    case MUTATE_DEADLINE:
        return move_by_one(&blueprint->invariants[location], random);
    case MUTATE_OUTPUT:
        if (edge->letter < INPUTS || edge->letter == SILENT) {
            return false;
        }
        edge->letter = INPUTS + (edge->letter - INPUTS + draw(random, 1, OUTPUTS - 1)) % OUTPUTS;
        return true;
    case MUTATE_RESET:
        edge->resets &= ~reset;
        return reset != 0;
    default:
        return silence(blueprint, location);
    }
}

/* `stopped` has the clocks that stay at 0. */
static void narrow(struct delays *delays, const struct point *point, struct atom atom,
                   unsigned stopped, bool is_closed)
{
    if (!atom.clock) {
        return;
    }
    int64_t value =
        stopped >> atom.clock & 1 ? 0 : point->clocks[atom.clock] - point->clocks[atom.minus];
    int64_t limit = (int64_t)atom.constant * UNIT - value;
    limit += atom.is_strict && !is_closed ? atom.is_lower ? 1 : -1 : 0;
    if (atom.minus || stopped >> atom.clock & 1) {
        delays->to = (atom.is_lower ? limit <= 0 : limit >= 0) ? delays->to : -1;
    } else if (atom.is_lower) {
        delays->from = MAX(delays->from, limit);
    } else {
        delays->to = MIN(delays->to, limit);
    }
}

struct delays point_stay(const struct blueprint *blueprint, const struct point *point,
                         bool is_closed)
{
    struct delays delays = {0, FOREVER};
    narrow(&delays, point, blueprint->invariants[point->location], 0, is_closed);
    return delays;
}

struct delays point_window(const struct blueprint *blueprint, const struct point *point,
                           const struct transition *edge, bool is_closed)
{
    struct delays delays = {0, FOREVER};
    for (int i = 0; i < BLUEPRINT_ATOMS && delays.to >= 0; i++) {
        narrow(&delays, point, edge->guard[i], 0, is_closed);
    }
    if (delays.to >= 0) {
        narrow(&delays, point, blueprint->invariants[edge->target], edge->resets, is_closed);
    }
    return delays;
}

struct delays point_chance(const struct blueprint *blueprint, const struct point *point,
                           const struct transition *edge)
{
    if (edge->letter < INPUTS) {
        return (struct delays){0, -1};
    }
    struct delays delays = point_window(blueprint, point, edge, false);
    delays.to = MIN(delays.to, point_stay(blueprint, point, false).to);
    return delays;
}

void point_wait(struct point *point, int64_t ticks)
{
    for (int clock = 1; clock <= BLUEPRINT_CLOCKS; clock++) {
        point->clocks[clock] += ticks;
    }
}

void point_take(struct point *point, const struct transition *edge)
{
    point->location = edge->target;
    for (int clock = 1; clock <= BLUEPRINT_CLOCKS; clock++) {
        point->clocks[clock] = edge->resets >> clock & 1 ? 0 : point->clocks[clock];
    }
}
