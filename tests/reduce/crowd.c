/* Each member is drawn from the same seeds. No expression draws twice in an open order. */
#include "tests/reduce/crowd.h"

#include "tests/oracle/oracle.h"
#include "tests/oracle/printer.h"

enum { MOST_MEMBERS = 3, LARGEST_BOUND = 2, CHANNEL_KINDS = 4, MOST_REGIONS = 4000 };

struct maker {
    struct toy *toy;
    GRand *random;
    int members, locations;
    int me;         /* a member, or `members` for the server and for nobody */
    int sharing;    /* percent */
    int haste;      /* percent */
    int draws_left; /* until one is changed; or 0 */
    bool holds_ids; /* a member's own variable */
    bool is_asking, are_apart, bounds_vary, guards_fail;
    const struct symbol *id, *count, *flags, *note, *clock_array;
    const struct symbol *own[MOST_MEMBERS], *clocks[MOST_MEMBERS + 1], *channels[CHANNEL_KINDS];
    const struct symbol *selector;
};

static int draw(struct maker *self, int least, int most)
{
    int value = g_rand_int_range(self->random, least, most + 1);
    if (self->draws_left && --self->draws_left == 0) {
        return value == most ? least : value + 1;
    }
    return value;
}

static bool chance(struct maker *self, int percent)
{
    return draw(self, 0, 9) < percent / 10;
}

static const struct term *number(struct maker *self, int value)
{
    return toy_constant(self->toy, value);
}

static const struct term *scalar(struct maker *self, const struct symbol *symbol)
{
    return toy_name(self->toy, symbol, NULL);
}

static const struct term *clock_of(struct maker *self, int process)
{
    return self->clock_array && process < self->members
               ? toy_name(self->toy, self->clock_array, number(self, process))
               : scalar(self, self->clocks[process]);
}

static bool is_member(const struct maker *self)
{
    return self->me < self->members;
}

/* Rarely an identifier that may be nobody's, which is no index. */
static const struct term *some_member(struct maker *self)
{
    if (draw(self, 0, 19) == 0 && !self->is_asking) {
        return scalar(self, self->id);
    }
    if (self->selector && (chance(self, 70) || !is_member(self))) {
        return scalar(self, self->selector);
    }
    return number(self, is_member(self) ? self->me : 0);
}

static const struct term *some_id(struct maker *self)
{
    switch (draw(self, 0, 3)) {
    case 0:
        return number(self, self->members);
    case 1:
        return scalar(self, self->holds_ids && is_member(self) ? self->own[self->me] : self->id);
    default:
        return self->selector || is_member(self) ? some_member(self) : number(self, self->members);
    }
}

static const struct term *own_value(struct maker *self)
{
    return self->holds_ids ? some_id(self) : number(self, draw(self, 0, self->members));
}

/* `op` compares or assigns. */
static const struct term *pairing(struct maker *self, enum op op)
{
    const struct term *left = NULL;
    const struct term *right = NULL;
    int choice = is_member(self) && !chance(self, self->sharing) ? 0 : draw(self, 1, 4);
    if (choice == 0) {
        left = scalar(self, self->own[self->me]);
        right = own_value(self);
    } else if (choice <= 2) {
        left = scalar(self, self->id);
        right = some_id(self);
    } else if (choice == 3 && (is_member(self) || self->selector)) {
        left = toy_name(self->toy, self->flags, some_member(self));
        right = number(self, draw(self, 0, 1));
    } else {
        left = scalar(self, self->count);
        right = op == OP_ASSIGN && chance(self, 20)
                    ? toy_binary(self->toy, OP_ADD, left, number(self, 1))
                    : number(self, draw(self, 0, 2));
    }
    return toy_binary(self->toy, op, left, right);
}

static const struct term *some_clock(struct maker *self)
{
    bool is_shared = self->toy->process_count > self->members && draw(self, 0, 299) < self->sharing;
    return clock_of(self, is_shared ? self->members : self->me);
}

static const struct term *variable_bound(struct maker *self)
{
    bool is_own = is_member(self) && !self->holds_ids && !chance(self, self->sharing);
    const struct term *value =
        is_own || self->are_apart
            ? scalar(self, is_member(self) ? self->own[self->me] : self->count)
        : chance(self, 50) ? scalar(self, self->count)
                           : toy_name(self->toy, self->flags, some_member(self));
    switch (draw(self, 0, 4)) {
    case 0:
        return toy_binary(self->toy, OP_SUBTRACT, number(self, LARGEST_BOUND), value);
    case 1:
        return toy_binary(self->toy, OP_MULTIPLY, number(self, 2), value);
    default:
        return value;
    }
}

/* It is out of range once it is nobody's. */
static const struct term *risky_index(struct maker *self)
{
    bool is_own = is_member(self) && (self->are_apart || !chance(self, self->sharing));
    return scalar(self, is_own ? self->own[self->me] : self->id);
}

static const struct term *clock_test(struct maker *self, enum op least, enum op most)
{
    const struct term *clock = some_clock(self);
    enum op relation = draw(self, (int)least, (int)most);
    int bound = draw(self, relation == OP_LESS, LARGEST_BOUND);
    return toy_clock_test(self->toy, clock, NULL, relation,
                          self->bounds_vary && chance(self, 70) ? variable_bound(self)
                                                                : number(self, bound));
}

static const struct term *some_guard(struct maker *self, bool may_read_clocks)
{
    const struct term *guard = NULL;
    for (int i = 0; i < 2 && chance(self, 30); i++) {
        const struct term *test = pairing(self, chance(self, 50) ? OP_EQUAL : OP_UNEQUAL);
        guard = toy_join(self->toy, OP_AND, guard, test);
    }
    bool reads_clock = chance(self, self->bounds_vary ? 70 : 40) && may_read_clocks;
    guard = toy_join(self->toy, OP_AND, guard,
                     reads_clock ? clock_test(self, OP_LESS, OP_GREATER) : NULL);
    if (!self->guards_fail || !chance(self, 40)) {
        return guard;
    }
    const struct term *value = toy_name(self->toy, self->flags, risky_index(self));
    const struct term *risk =
        toy_binary(self->toy, OP_EQUAL, value, number(self, draw(self, 0, 1)));
    return chance(self, 50) ? toy_join(self->toy, OP_AND, guard, risk)
                            : toy_join(self->toy, OP_AND, risk, guard);
}

static const struct term *some_update(struct maker *self)
{
    const struct term *update = NULL;
    if (self->guards_fail && chance(self, 20)) {
        update = toy_binary(
            self->toy, OP_ASSIGN, risky_index(self),
            number(self, chance(self, 60) || !is_member(self) ? self->members : self->me));
    }
    for (int i = 0; i < 2 && chance(self, 50); i++) {
        update = toy_join(self->toy, OP_SEQUENCE, update, pairing(self, OP_ASSIGN));
    }
    if (chance(self, 50)) {
        const struct term *clock = some_clock(self);
        const struct term *value = number(self, draw(self, 0, 29) == 0);
        update = toy_join(self->toy, OP_SEQUENCE, update,
                          toy_ternary(self->toy, OP_SET_CLOCK, clock, NULL, value));
    }
    return update;
}

/* The sender leaves its identifier in a variable or a meta variable, for the receivers. */
static const struct term *passed_value(struct maker *self, const struct toy_edge *edge)
{
    const struct term *note = scalar(self, self->note ? self->note : self->id);
    if (edge->is_sender) {
        return toy_binary(self->toy, OP_ASSIGN, note, number(self, self->me));
    }
    bool keeps = is_member(self) && self->holds_ids;
    return toy_binary(self->toy, OP_ASSIGN, scalar(self, keeps ? self->own[self->me] : self->id),
                      note);
}

static void make_edge(struct maker *self, struct toy_edge *edge)
{
    struct toy *toy = self->toy;
    bool selects = chance(self, is_member(self) ? 20 : 70) && !toy->is_tchecker;
    edge->selector = self->selector =
        selects
            ? toy_declare(toy, (struct symbol){.storage = STORAGE_INDEX, .max = self->members - 1})
            : NULL;
    bool may_read_clocks = true;
    bool synchronises =
        chance(self, is_member(self) && !self->are_apart ? self->sharing / 2 + 10 : 50);
    if (synchronises && toy->is_tchecker) {
        edge->event = draw(self, 1, 2);
    } else if (synchronises) {
        const struct symbol *channel = self->channels[draw(self, 0, CHANNEL_KINDS - 1)];
        edge->channel = toy_name(toy, channel, channel->size ? some_member(self) : NULL);
        edge->is_sender = chance(self, 50);
        edge->update = chance(self, self->are_apart ? 0 : 30) ? passed_value(self, edge) : NULL;
        may_read_clocks =
            !channel->is_urgent && (!channel->is_broadcast || edge->is_sender || chance(self, 20));
    }
    if (!toy_find_party(toy, self->me, edge->event, true)) {
        edge->guard = some_guard(self, may_read_clocks);
    }
    edge->update = toy_join(toy, OP_SEQUENCE, edge->update, some_update(self));
    self->selector = NULL;
}

static void make_location(struct maker *self, struct toy_location *location)
{
    if (chance(self, self->haste + 20)) {
        location->invariant = clock_test(self, chance(self, 20) ? OP_LESS : OP_AT_MOST, OP_AT_MOST);
    }
    if (draw(self, 0, 14) == 0 && !location->is_initial) {
        location->invariant =
            toy_join(self->toy, OP_AND, location->invariant, pairing(self, OP_UNEQUAL));
    }
    if (chance(self, self->haste)) {
        location->haste = chance(self, self->are_apart ? 0 : 50) ? HASTE_COMMITTED : HASTE_URGENT;
    }
}

/* `flawed` is the location or edge that has one draw changed, or -1. */
static void make_process(struct maker *self, uint32_t seed, int flawed, int flawed_draw)
{
    struct toy_process *process = &self->toy->processes[self->me];
    int count = process->location_count = self->locations;
    g_rand_set_seed(self->random, seed);
    process->edge_count = count + draw(self, 0, 2);
    process->locations[0].is_initial = true;
    for (int part = 0; part < count + process->edge_count; part++) {
        g_rand_set_seed(self->random, seed + 1 + (uint32_t)part);
        self->draws_left = part == flawed ? flawed_draw : 0;
        if (part < count) {
            make_location(self, &process->locations[part]);
            continue;
        }
        struct toy_edge *edge = &process->edges[part - count];
        edge->source = part < 2 * count ? part - count : draw(self, 0, count - 1);
        edge->target = part < 2 * count ? (edge->source + 1) % count : draw(self, 0, count - 1);
        make_edge(self, edge);
    }
    self->draws_left = 0;
}

static void declare_vectors(struct maker *self)
{
    struct toy *toy = self->toy;
    bool has_server = toy->process_count > self->members;
    if (has_server && chance(self, 50)) {
        for (int i = 0; i < self->members; i++) {
            toy->vectors[toy->vector_count++] =
                (struct toy_vector){{{self->members, 1, false}, {i, 1, false}}, 2};
        }
    }
    if (toy->vector_count < TOY_VECTORS) {
        bool is_weak = chance(self, 50);
        struct toy_vector *all = &toy->vectors[toy->vector_count++];
        for (int i = 0; i < toy->process_count; i++) {
            all->parties[all->party_count++] =
                (struct toy_party){i, 2, is_weak && i < self->members};
        }
    }
}

static void declare(struct maker *self)
{
    struct toy *toy = self->toy;
    int members = self->members;
    int first = draw(self, 0, 2) && !self->guards_fail ? members : 0;
    self->id = toy_declare(toy, (struct symbol){.max = members, .initial = {first}});
    self->count = toy_declare(toy, (struct symbol){.max = 2});
    self->flags = toy_declare(toy, (struct symbol){.size = members, .max = 1});
    if (chance(self, 30)) {
        self->clock_array = toy_declare(toy, (struct symbol){.sort = SORT_CLOCK, .size = members});
    }
    for (int i = 0; i < toy->process_count; i++) {
        if (i < members) {
            int own = self->guards_fail ? self->holds_ids * i : self->bounds_vary ? 1 : members;
            self->own[i] = toy_declare(toy, (struct symbol){.max = members, .initial = {own}});
        }
        if (i == members || !self->clock_array) {
            self->clocks[i] = toy_declare(toy, (struct symbol){.sort = SORT_CLOCK});
        }
    }
    if (toy->is_tchecker) {
        declare_vectors(self);
        return;
    }
    for (int i = 0; i < CHANNEL_KINDS; i++) {
        struct symbol channel = {.sort = SORT_CHANNEL, .size = i % 2 ? members : 0};
        channel.is_broadcast = chance(self, 50);
        channel.is_urgent = chance(self, self->are_apart ? 0 : 20);
        self->channels[i] = toy_declare(toy, channel);
    }
    if (chance(self, 20)) {
        self->note = toy_declare(toy, (struct symbol){.storage = STORAGE_META, .max = members});
    }
}

/* Something about `me`. */
static const struct term *some_fact(struct maker *self)
{
    const struct term *fact = toy_at(self->toy, self->me, draw(self, 0, self->locations - 1));
    int choice = draw(self, 0, 3);
    const struct term *more = choice == 0   ? pairing(self, OP_EQUAL)
                              : choice == 1 ? clock_test(self, OP_LESS, OP_GREATER)
                                            : NULL;
    return toy_join(self->toy, OP_AND, fact, more);
}

static const struct term *fact_of(struct maker *self, int member, uint32_t seed)
{
    self->me = member;
    g_rand_set_seed(self->random, seed);
    return some_fact(self);
}

static void ask(struct maker *self, uint32_t seed, struct question *questions)
{
    struct toy *toy = self->toy;
    self->is_asking = true;
    const struct term *every = NULL;
    const struct term *some_pair = NULL;
    for (int i = 0; i < self->members; i++) {
        every = toy_join(toy, OP_AND, every, fact_of(self, i, seed));
        for (int k = 0; k < self->members; k++) {
            const struct term *first = fact_of(self, i, seed + 1);
            const struct term *pair = toy_binary(toy, OP_AND, first, fact_of(self, k, seed + 2));
            some_pair = toy_join(toy, OP_OR, some_pair, i == k ? NULL : pair);
        }
    }
    const struct term *named = fact_of(self, (int)(seed % (uint32_t)self->members), seed + 3);
    const struct term *deadlock = toy_unary(toy, OP_DEADLOCK, NULL);
    const struct term *stuck = seed % 4 ? deadlock : toy_unary(toy, OP_NOT, deadlock);
    questions[0] = (struct question){ASK_ALWAYS, .formula = toy_unary(toy, OP_AG, number(self, 1))};
    questions[1] = (struct question){ASK_POSSIBLY, .formula = toy_unary(toy, OP_EF, every)};
    questions[2] = (struct question){
        ASK_ALWAYS, .formula = toy_unary(toy, OP_AG, toy_unary(toy, OP_NOT, some_pair))};
    questions[3] = (struct question){ASK_POSSIBLY, .formula = toy_unary(toy, OP_EF, named)};
    questions[4] = (struct question){ASK_DEADLOCK, .formula = toy_unary(toy, OP_EF, deadlock)};
    questions[5] = (struct question){
        ASK_DEADLOCK, .formula = toy_unary(toy, OP_EF, toy_binary(toy, OP_AND, named, stuck))};
    questions[6] = (struct question){ASK_SUP, .formula = every,
                                     .terms = {scalar(self, self->count)}, .term_count = 1};
}

/* Its claim is mostly false, and the last one can fail. */
static char *with_measure(struct maker *self)
{
    g_autofree char *model = toy_as_xta(self->toy);
    struct printer printer = {self->toy, DIALECT_UPPAAL, g_string_new(model)};
    switch (draw(self, 0, 3)) {
    case 0:
        toy_print(&printer, "progress { %s; }", self->count->name);
        break;
    case 1:
        toy_print(&printer, "progress { P0.l1; P1.l1 : 2; }");
        break;
    case 2:
        toy_print(&printer, "progress { P0.l1 - %s; }", self->own[1]->name);
        break;
    default:
        toy_print(&printer, "progress { %s[%s] + P1.l0; }", self->flags->name, self->id->name);
    }
    return g_string_free(printer.out, FALSE);
}

static struct crowd write_out(struct maker *self, const struct question *questions,
                              bool asks_oracle)
{
    struct toy *toy = self->toy;
    struct crowd crowd = {.model = toy->is_tchecker ? toy_as_tchecker(toy) : with_measure(self)};
    struct oracle *oracle = asks_oracle ? oracle_new(toy, 0, MOST_REGIONS) : NULL;
    for (size_t i = 0; i < CROWD_QUESTIONS; i++) {
        crowd.queries[i] = question_as_text(toy, &questions[i]);
        crowd.rulings[i] = oracle ? oracle_rule(oracle, &questions[i]) : (struct ruling){0};
    }
    g_clear_pointer(&oracle, oracle_free);
    toy_free(toy);
    return crowd;
}

void crowd_clear(struct crowd *crowd)
{
    g_free(crowd->model);
    for (size_t i = 0; i < CROWD_QUESTIONS; i++) {
        g_free(crowd->queries[i]);
    }
}

struct crowd crowd_draw(enum crowd_kind kind, uint32_t seed, bool asks_oracle)
{
    enum { SEEDS_EACH = 32 };
    struct toy *toy = toy_new();
    struct maker self = {toy, .random = g_rand_new_with_seed(CROWD_KINDS * seed + kind)};
    self.bounds_vary = kind == CROWD_VARYING || (kind == CROWD_FAILING && chance(&self, 20));
    self.guards_fail = kind == CROWD_FAILING;
    kind = kind >= CROWD_VARYING ? (enum crowd_kind)draw(&self, 0, CROWD_APART) : kind;
    bool is_loose = kind == CROWD_LOOSE;
    self.members = chance(&self, 70) ? MOST_MEMBERS : 2;
    self.locations = draw(&self, 2, 3 + is_loose);
    self.sharing = is_loose ? draw(&self, 0, 40) : draw(&self, 30, 90);
    self.haste = is_loose ? draw(&self, 20, 60) : draw(&self, 0, 30);
    self.are_apart = kind == CROWD_APART;
    self.sharing = self.are_apart ? 0 : self.sharing;
    self.holds_ids = chance(&self, self.bounds_vary ? 10 : 50);
    toy->is_tchecker = chance(&self, 30);
    toy->process_count = self.members + chance(&self, 40);
    toy->processes[toy->process_count - 1].priority =
        self.bounds_vary && !toy->is_tchecker && chance(&self, 10);
    declare(&self);
    int flawed_member = kind == CROWD_ALMOST_SYMMETRIC ? draw(&self, 0, self.members - 1) : -1;
    int flawed = draw(&self, 0, 2 * self.locations - 1);
    int flawed_draw = draw(&self, 1, 12);
    bool differ = (is_loose || self.are_apart) && chance(&self, 70);
    uint32_t first = g_rand_int(self.random);
    for (self.me = 0; self.me < toy->process_count; self.me++) {
        uint32_t variant = differ || !is_member(&self) ? (uint32_t)self.me + 1 : 0;
        make_process(&self, first + variant * SEEDS_EACH, self.me == flawed_member ? flawed : -1,
                     flawed_draw);
    }
    struct question questions[CROWD_QUESTIONS];
    ask(&self, first - SEEDS_EACH, questions);
    struct crowd crowd = write_out(&self, questions, asks_oracle);
    g_rand_free(self.random);
    return crowd;
}
