/* Runs the code on terms. Each way through a jump is a strand. The one that is furthest back moves
 * first, and strands merge where they meet. */
#include "core/scan/circuit.h"

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS, MAX_TERMS = 1 << 21, MAX_BYTES = 1 << 28 };

/* A node of a tree from cells to terms, which strands share. An absent entry is unchanged. */
struct store {
    uint32_t owner; /* the strand that may change it in place */
    union {
        struct store *below[FAN];
        uint32_t terms[FAN]; /* plus one */
    };
};

/* The conditions of the jumps that led here. NULL has none. */
struct path {
    const struct path *before;
    uint32_t condition, whole, length;
};

struct strand {
    uint32_t name;
    struct store *store;
    const struct path *path;
    struct strand *earlier; /* that waits at the same instruction */
};

struct loop {
    uint32_t jump, open_turns;
    const struct path *path; /* at the last turn */
};

struct unrolling {
    struct circuit *circuit;
    const struct scan_program *program;
    struct terms *terms;
    struct pool *pool;
    struct strand **waiting; /* by instruction */
    struct loop *loops;
    size_t loop_count;
    unsigned top_shift;
    uint32_t names, turns, max_open_turns;
};

uint32_t circuit_cell(struct circuit *circuit, uint32_t cell)
{
    const struct scan_cell *about = &circuit->program->cells[cell];
    switch (about->kind) {
    case SCAN_TEMPORARY:
        return TERM_FALSE;
    case SCAN_PINNED:
        return term_constant(&circuit->terms, about->initial);
    case SCAN_AGE:
        return term_age(&circuit->terms, cell);
    default:
        return term_cell(&circuit->terms, cell, about->form);
    }
}

static uint32_t load(struct unrolling *self, const struct strand *strand, uint32_t cell)
{
    const struct store *node = strand->store;
    for (unsigned shift = self->top_shift; node && shift > 0; shift -= FAN_BITS) {
        node = node->below[(cell >> shift) % FAN];
    }
    uint32_t entry = node ? node->terms[cell % FAN] : 0;
    return entry ? entry - 1 : circuit_cell(self->circuit, cell);
}

static void assign(struct unrolling *self, struct strand *strand, uint32_t cell, uint32_t term)
{
    struct store **link = &strand->store;
    for (unsigned shift = self->top_shift;; shift -= FAN_BITS) {
        if (!*link || (*link)->owner != strand->name) {
            *link = *link ? pool_copy(self->pool, *link, sizeof **link)
                          : POOL_NEW(self->pool, struct store, 1);
            (*link)->owner = strand->name;
        }
        if (shift == 0) {
            (*link)->terms[cell % FAN] = term + 1;
            return;
        }
        link = &(*link)->below[(cell >> shift) % FAN];
    }
}

static uint32_t whole_condition(const struct path *path)
{
    return path ? path->whole : TERM_TRUE;
}

static uint32_t path_length(const struct path *path)
{
    return path ? path->length : 0;
}

static const struct path *extend(struct unrolling *self, const struct path *before,
                                 uint32_t condition)
{
    if (condition == TERM_TRUE) {
        return before;
    }
    struct path path = {before, condition,
                        term_and(self->terms, whole_condition(before), condition),
                        path_length(before) + 1};
    return pool_copy(self->pool, &path, sizeof path);
}

struct merging {
    struct strand *into;
    struct strand own, other;
    uint32_t is_other;
};

static void merge_stores(struct unrolling *self, const struct merging *merging,
                         const struct store *own, const struct store *other, uint32_t first,
                         unsigned shift)
{
    for (uint32_t i = 0; own != other && i < FAN; i++) {
        uint32_t cell = first + (i << shift);
        if (shift > 0) {
            merge_stores(self, merging, own ? own->below[i] : NULL, other ? other->below[i] : NULL,
                         cell, shift - FAN_BITS);
        } else if ((own ? own->terms[i] : 0) != (other ? other->terms[i] : 0)) {
            uint32_t then = load(self, &merging->other, cell);
            assign(self, merging->into, cell,
                   term_if(self->terms, self->program->cells[cell].form, merging->is_other, then,
                           load(self, &merging->own, cell)));
        }
    }
}

static void merge(struct unrolling *self, struct strand *into, const struct strand *other)
{
    const struct path *paths[] = {into->path, other->path};
    uint32_t conditions[] = {TERM_TRUE, TERM_TRUE};
    while (paths[0] != paths[1]) {
        size_t side = !paths[0] || path_length(paths[1]) > paths[0]->length;
        conditions[side] = term_and(self->terms, paths[side]->condition, conditions[side]);
        paths[side] = paths[side]->before;
    }
    merge_stores(self, &(struct merging){into, *into, *other, conditions[1]}, into->store,
                 other->store, 0, self->top_shift);
    into->path = extend(self, paths[0], term_or(self->terms, conditions[0], conditions[1]));
}

static uint32_t is_at(struct unrolling *self, uint32_t position, uint32_t wanted)
{
    return term_binary(self->terms, TERM_EQUAL, FORM_I64, position,
                       term_constant(self->terms, wanted));
}

/* A balanced choice, so that a range of positions soon decides it. */
static uint32_t load_among(struct unrolling *self, const struct strand *strand,
                           const struct term *element, struct range positions)
{
    const uint32_t *cells = self->program->selections[element->value].cells;
    if (range_is_point(positions)) {
        return load(self, strand, cells[positions.low]);
    }
    int64_t middle = (positions.low + positions.high + 1) / 2;
    uint32_t is_low = term_binary(self->terms, TERM_LESS, FORM_I64, element->operands[0],
                                  term_constant(self->terms, middle));
    uint32_t low = is_low == TERM_FALSE ? TERM_FALSE
                                        : load_among(self, strand, element,
                                                     (struct range){positions.low, middle - 1});
    uint32_t high = is_low == TERM_TRUE
                        ? TERM_FALSE
                        : load_among(self, strand, element, (struct range){middle, positions.high});
    return term_if(self->terms, element->form, is_low, low, high);
}

static uint32_t evaluate(struct unrolling *self, const struct strand *strand, uint32_t number)
{
    struct term term = self->program->terms.items[number];
    if (term.kind == TERM_CELL) {
        return load(self, strand, (uint32_t)term.value);
    }
    for (unsigned i = 0; i < term_arity(&term); i++) {
        term.operands[i] = evaluate(self, strand, term.operands[i]);
    }
    if (term.kind == TERM_ELEMENT) {
        return load_among(self, strand, &term,
                          (struct range){0, self->program->selections[term.value].count - 1});
    }
    return term_make(self->terms, term);
}

static void store(struct unrolling *self, struct strand *strand, const struct scan_instruction *at,
                  uint32_t value)
{
    struct selection selection = self->program->selections[at->target];
    uint32_t position = evaluate(self, strand, at->position);
    if (term_is_constant(self->terms, position)) {
        int64_t index = self->terms->items[position].value;
        assign(self, strand, selection.cells[CLAMP(index, 0, selection.count - 1)], value);
        return;
    }
    for (uint32_t i = 0; i < selection.count; i++) {
        uint32_t cell = selection.cells[i];
        uint32_t old = load(self, strand, cell);
        assign(self, strand, cell,
               term_if(self->terms, self->program->cells[cell].form, is_at(self, position, i),
                       value, old));
    }
}

static void spoil(struct unrolling *self, struct strand *strand, uint32_t at)
{
    const struct scan_instruction *instruction = &self->program->code[at];
    uint32_t unknown = term_make(self->terms, (struct term){.kind = TERM_UNKNOWN, .value = at});
    for (uint32_t i = 0; i < instruction->count; i++) {
        assign(self, strand, instruction->target + i, unknown);
    }
}

static void perform(struct unrolling *self, struct strand *strand, uint32_t at)
{
    const struct scan_instruction *instruction = &self->program->code[at];
    if (instruction->kind == DO_SPOIL) {
        spoil(self, strand, at);
        return;
    }
    uint32_t value = evaluate(self, strand, instruction->value);
    if (instruction->kind == DO_STORE) {
        store(self, strand, instruction, value);
        return;
    }
    if (instruction->kind == DO_CHECK) {
        uint32_t fails = term_and(self->terms, whole_condition(strand->path),
                                  evaluate(self, strand, instruction->condition));
        value = term_make(self->terms, (struct term){TERM_CHECKED, 0, {value, fails}, at});
    }
    assign(self, strand, instruction->target, value);
}

static int compare_loops(const void *key, const void *loop)
{
    return (int)((int64_t) * (const uint32_t *)key - ((const struct loop *)loop)->jump);
}

static bool may_turn(struct unrolling *self, uint32_t jump, const struct path *path)
{
    g_assert(self->loops);
    struct loop *loop = bsearch(&jump, self->loops, self->loop_count, sizeof *loop, compare_loops);
    loop->open_turns += path != loop->path;
    loop->path = path;
    for (size_t i = (size_t)(loop - self->loops); i-- > 0;) {
        if (self->loops[i].jump < self->program->code[jump].target) {
            break;
        }
        /* A loop that only overlaps this one could turn for ever by being set back. */
        if (self->program->code[self->loops[i].jump].target > self->program->code[jump].target) {
            self->loops[i].open_turns = 0;
        }
    }
    return loop->open_turns <= self->max_open_turns && ++self->turns < SCAN_MAX_TURNS &&
           self->terms->count < MAX_TERMS && pool_bytes(self->pool) < MAX_BYTES;
}

static void wait_at(struct unrolling *self, struct strand *strand, uint32_t at)
{
    strand->earlier = self->waiting[at];
    self->waiting[at] = strand;
}

/* Gives the instruction to go on from. */
static uint32_t jump(struct unrolling *self, struct strand *strand, uint32_t at)
{
    uint32_t target = self->program->code[at].target;
    uint32_t condition = evaluate(self, strand, self->program->code[at].condition);
    const struct path *path = condition ? extend(self, strand->path, condition) : NULL;
    if (condition && target <= at && !may_turn(self, at, path)) {
        struct circuit *circuit = self->circuit;
        circuit->overrun_jump = circuit->overrun ? circuit->overrun_jump : at;
        circuit->overrun = term_or(self->terms, circuit->overrun, whole_condition(path));
        condition = TERM_FALSE;
    }
    if (condition <= TERM_TRUE) {
        wait_at(self, strand, condition ? target : at + 1);
    } else {
        struct strand taken = {++self->names, strand->store, path, NULL};
        wait_at(self, pool_copy(self->pool, &taken, sizeof taken), target);
        strand->name = ++self->names;
        strand->path = extend(self, strand->path, term_not(self->terms, condition));
        wait_at(self, strand, at + 1);
    }
    return condition ? MIN(target, at + 1) : at + 1;
}

/* The latest strands parted last, so merging them first cancels their conditions. */
static struct strand *gather(struct unrolling *self, uint32_t at)
{
    struct strand *strand = g_steal_pointer(&self->waiting[at]);
    for (struct strand *other = strand ? strand->earlier : NULL; other; other = other->earlier) {
        merge(self, strand, other);
    }
    return strand;
}

static struct strand *run(struct unrolling *self, struct strand *start, uint32_t begin,
                          uint32_t end)
{
    wait_at(self, start, begin);
    for (uint32_t at = begin; at < end;) {
        struct strand *strand = gather(self, at);
        if (strand && self->program->code[at].kind == DO_JUMP) {
            at = jump(self, strand, at);
            continue;
        }
        if (strand) {
            perform(self, strand, at);
            wait_at(self, strand, at + 1);
        }
        at++;
    }
    return gather(self, end);
}

static struct circuit *unroll(const struct scan_program *program,
                              const struct scan_question *question, uint32_t turns)
{
    struct circuit *circuit = g_new(struct circuit, 1);
    *circuit = (struct circuit){program, .next = g_new(uint32_t, program->cell_count)};
    terms_init(&circuit->terms);
    struct pool *pool = pool_new();
    struct unrolling self = {circuit,
                             program,
                             &circuit->terms,
                             pool,
                             POOL_NEW(pool, struct strand *, program->code_count + 1),
                             .max_open_turns = turns};
    while (program->cell_count >> self.top_shift >= FAN) {
        self.top_shift += FAN_BITS;
    }
    for (uint32_t at = 0; at < program->code_count; at++) {
        if (program->code[at].kind == DO_JUMP && program->code[at].target <= at) {
            POOL_APPEND(pool, self.loops, self.loop_count)->jump = at;
        }
    }
    struct strand *strand = run(&self, POOL_NEW(pool, struct strand, 1), 0, program->common_end);
    strand = run(&self, strand, question->begin, question->end);
    for (uint32_t cell = 0; cell < program->cell_count; cell++) {
        circuit->next[cell] = load(&self, strand, cell);
    }
    pool_free(pool);
    return circuit;
}

struct circuit *circuit_new(const struct scan_program *program,
                            const struct scan_question *question, uint32_t turns)
{
    /* A loop that ends after many turns whatever the data is worth unrolling whole. */
    struct circuit *circuit = unroll(program, question, CIRCUIT_MAX_TURNS);
    if (circuit->overrun == TERM_FALSE || turns == CIRCUIT_MAX_TURNS) {
        return circuit;
    }
    circuit_free(circuit);
    return unroll(program, question, turns);
}

void circuit_free(struct circuit *circuit)
{
    terms_clear(&circuit->terms);
    g_free(circuit->next);
    g_free(circuit);
}
