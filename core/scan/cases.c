#include "core/scan/cases.h"

#include "parallel/hash.h"
#include "parallel/space.h"

enum {
    MAX_ENUMERATED = 16, /* values of a cell that the view does not keep */
    MIN_REMEMBERED = 8,  /* open nodes; fewer are cheaper to split again */
    MUCH_DEEPER = 16,
    MEMORY_SLOTS = 1 << 14,
    SPLITS_BETWEEN_POLLS = 1 << 10,
};

/* What was left to decide at some split, by a digest of 128 bits. Series of parallel contacts come
 * to the same in very many ways. */
struct memory {
    XXH128_hash_t digest;
    uint64_t round;
};

struct splitting {
    const uint32_t *roots;
    size_t root_count;
    bool (*visit)(void *context);
    void *context;

    uint32_t *uses;   /* by node: its users among the open nodes; 0 between passes */
    uint32_t *shares; /* the same, kept from the last pass */
    GArray *open;     /* a list of undecided nodes for each depth, users first */
    int64_t *words;   /* to digest */
    GPtrArray *zones; /* by the number of clock splits */
    size_t zone_count;
    struct memory *memory;
    uint64_t round, split_count;
};

/* A part of `open`. */
struct list {
    size_t begin, end;
};

struct split {
    uint32_t node;
    struct range parts[2];
};

struct cases *cases_new(const struct view *view, enum simd simd)
{
    struct cases *cases = g_new(struct cases, 1);
    *cases = (struct cases){view,
                            zone_spaces_new(view, simd),
                            running_new(view),
                            .ranges = g_new0(struct range, view->node_count),
                            .boxes = g_new0(struct range, view->clock_count),
                            .splits = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                            .splitting = g_new(struct splitting, 1)};
    size_t rows = view->clock_count + 1;
    *cases->splitting = (struct splitting){
        .uses = g_new0(uint32_t, view->node_count),
        .shares = g_new0(uint32_t, view->node_count),
        .open = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .words = g_new(int64_t, 3 * view->node_count + view->step_root_count + rows * rows),
        .zones = g_ptr_array_new_with_free_func(g_aligned_free),
        .memory = g_new0(struct memory, MEMORY_SLOTS)};
    cases->source = ages_new(&cases->spaces);
    return cases;
}

void cases_free(struct cases *cases)
{
    struct splitting *self = cases->splitting;
    g_free(self->uses);
    g_free(self->shares);
    g_array_unref(self->open);
    g_free(self->words);
    g_ptr_array_unref(self->zones);
    g_free(self->memory);
    g_free(self);
    g_aligned_free(cases->source);
    g_array_unref(cases->splits);
    g_free(cases->boxes);
    g_free(cases->ranges);
    running_clear(&cases->running);
    zone_spaces_clear(&cases->spaces);
    g_free(cases);
}

static bool is_open(const struct cases *cases, uint32_t node)
{
    return !range_is_point(cases->ranges[node]);
}

static void evaluate(struct cases *cases, struct list list)
{
    const uint32_t *open = (const uint32_t *)cases->splitting->open->data;
    for (size_t i = list.end; i-- > list.begin;) {
        const struct term *node = &cases->view->nodes[open[i]];
        if (node->kind != TERM_CELL) {
            cases->ranges[open[i]] = range_apply(node, cases->ranges);
        }
    }
}

/* The operands that an open node still reads, as a range of their positions. */
static struct range operands_read(const struct cases *cases, const struct term *node)
{
    if (node->kind == TERM_IF && !is_open(cases, node->operands[0])) {
        int64_t branch = cases->ranges[node->operands[0]].low ? 1 : 2;
        return (struct range){branch, branch};
    }
    return (struct range){0, (int64_t)term_arity(node) - 1};
}

static size_t note_node(struct cases *cases, uint32_t number, int64_t *words)
{
    const struct term *node = &cases->view->nodes[number];
    struct range read = operands_read(cases, node);
    size_t count = 1;
    words[0] = number | read.low << 32;
    if (node->kind == TERM_CELL) {
        words[count++] = cases->ranges[number].low;
        words[count++] = cases->ranges[number].high;
    }
    for (int64_t k = read.low; k <= read.high; k++) {
        uint32_t operand = node->operands[k];
        if (is_open(cases, operand)) {
            cases->splitting->uses[operand]++;
        } else {
            words[0] |= (int64_t)1 << (40 + k);
            words[count++] = cases->ranges[operand].low;
        }
    }
    return count;
}

/* Lists the open nodes that the roots still need, and writes words that say all about them. */
static struct list narrow(struct cases *cases, struct list list, size_t *word_count)
{
    struct splitting *self = cases->splitting;
    for (size_t i = 0; i < self->root_count; i++) {
        bool is_root_open = is_open(cases, self->roots[i]);
        self->uses[self->roots[i]] += 2 * is_root_open;
        self->words[(*word_count)++] = is_root_open ? 0 : cases->ranges[self->roots[i]].low;
    }
    if (self->open->len < 2 * list.end - list.begin) {
        g_array_set_size(self->open, (guint)(2 * list.end - list.begin));
    }
    uint32_t *open = (uint32_t *)self->open->data;
    struct list rest = {list.end, list.end};
    for (size_t i = list.begin; i < list.end; i++) {
        uint32_t node = open[i];
        if (self->uses[node]) {
            self->shares[node] = self->uses[node];
            self->uses[node] = 0;
            open[rest.end++] = node;
            *word_count += note_node(cases, node, &self->words[*word_count]);
        }
    }
    return rest;
}

static bool was_met(struct cases *cases, size_t word_count)
{
    struct splitting *self = cases->splitting;
    const struct zone_space *space = cases->running.space;
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            self->words[word_count++] = zone_get(space, cases->zone, x, y);
        }
    }
    XXH128_hash_t digest = XXH3_128bits(self->words, word_count * sizeof *self->words);
    struct memory *memory = &self->memory[digest.low64 % MEMORY_SLOTS];
    bool is_known = memory->round == self->round && XXH128_isEqual(memory->digest, digest);
    *memory = (struct memory){digest, self->round};
    return is_known;
}

/* The way down from a root to the leaf that it needs first. */
struct descent {
    uint32_t node;
    bool has_threshold;
    int64_t threshold; /* it would help to know whether the node is below this */
};

static bool divides(struct range range, int64_t threshold)
{
    return range.low < threshold && threshold <= range.high;
}

static struct descent towards(const struct cases *cases, uint32_t node, int64_t threshold)
{
    return (struct descent){node, divides(cases->ranges[node], threshold), threshold};
}

/* Into an operand that is compared with a known value. */
static struct descent into_comparison(const struct cases *cases, const struct term *node,
                                      size_t side)
{
    uint32_t operand = node->operands[side];
    int64_t other = cases->ranges[node->operands[!side]].low;
    bool is_above = node->kind == TERM_EQUAL ? other == cases->ranges[operand].low : side == 1;
    return towards(cases, operand, other + (is_above && other < INT64_MAX));
}

static struct descent descend(const struct cases *cases, struct descent from)
{
    const struct term *node = &cases->view->nodes[from.node];
    if (node->kind == TERM_IF) {
        int64_t first = operands_read(cases, node).low;
        return (struct descent){node->operands[first], first && from.has_threshold, from.threshold};
    }
    /* What feeds a long chain goes first, or each link would multiply the cases. */
    const uint32_t *depths = cases->view->depths;
    size_t side = !is_open(cases, node->operands[0]) ||
                  (is_open(cases, node->operands[1]) &&
                   depths[node->operands[1]] > depths[node->operands[0]] + MUCH_DEEPER);
    struct descent plain = {.node = node->operands[side]};
    struct range other = cases->ranges[node->operands[!side]];
    if (!range_is_point(other) || form_is_real(node->form)) {
        return plain;
    }
    int64_t moved = 0;
    switch (node->kind) {
    case TERM_LESS:
    case TERM_EQUAL:
        return into_comparison(cases, node, side);
    case TERM_MINIMUM:
    case TERM_MAXIMUM:
        return towards(cases, plain.node, from.has_threshold ? from.threshold : other.low);
    case TERM_CONVERT:
        return from.has_threshold ? towards(cases, plain.node, from.threshold) : plain;
    case TERM_ADD:
        return from.has_threshold && !__builtin_sub_overflow(from.threshold, other.low, &moved)
                   ? towards(cases, plain.node, moved)
                   : plain;
    default:
        return plain;
    }
}

/* Of a free cell that only one `<` reads, the two ends do all that its values can. */
static bool splits_to_ends(const struct cases *cases, const struct term *node, struct split *split)
{
    if (node->kind != TERM_LESS || node->form > FORM_I64 || !is_open(cases, node->operands[0]) ||
        !is_open(cases, node->operands[1])) {
        return false;
    }
    for (size_t side = 0; side < 2; side++) {
        uint32_t operand = node->operands[side];
        const struct term *leaf = &cases->view->nodes[operand];
        if (leaf->kind == TERM_CELL && leaf->value == NO_CLOCK &&
            cases->splitting->shares[operand] == 1) {
            struct range range = cases->ranges[operand];
            *split = (struct split){operand, {{range.low, range.low}, {range.high, range.high}}};
            return true;
        }
    }
    return false;
}

static int64_t middle_of(struct range range)
{
    return (int64_t)((uint64_t)range.low + ((uint64_t)range.high - (uint64_t)range.low) / 2 + 1);
}

static struct split split_at(uint32_t node, struct range range, int64_t threshold)
{
    return (struct split){node, {{range.low, threshold - 1}, {threshold, range.high}}};
}

static struct split split_clock(const struct cases *cases, struct descent at, uint32_t clock)
{
    int64_t unit = cases->view->unit;
    struct range box = cases->boxes[clock];
    if (at.has_threshold) {
        return split_at(at.node, box, (at.threshold + unit - 1) / unit);
    }
    /* Its value is data. Most of the box is outside the zone, and goes in one piece. */
    struct range real = ages_range(cases->running.space, cases->zone, cases->running.index[clock]);
    int64_t horizon = cases->view->clocks[clock].horizon;
    return split_at(at.node, box,
                    real.low > box.low      ? real.low
                    : real.high < box.high  ? real.high + 1
                    : divides(box, horizon) ? horizon
                                            : middle_of(box));
}

static bool choose_split(struct cases *cases, struct split *split)
{
    const struct view *view = cases->view;
    const uint32_t *root = cases->splitting->roots;
    while (!is_open(cases, *root)) {
        root++;
    }
    struct descent at = {.node = *root};
    for (; view->nodes[at.node].kind != TERM_CELL; at = descend(cases, at)) {
        if (splits_to_ends(cases, &view->nodes[at.node], split)) {
            return true;
        }
    }
    struct range range = cases->ranges[at.node];
    at.has_threshold &= divides(range, at.threshold);
    if (view->nodes[at.node].value != NO_CLOCK) {
        *split = split_clock(cases, at, (uint32_t)view->nodes[at.node].value);
        return true;
    }
    if (!at.has_threshold && !view_is_input(view, view->cells[at.node]) &&
        (uint64_t)range.high - (uint64_t)range.low >= MAX_ENUMERATED) {
        cases->wanted = view->cells[at.node];
        return false;
    }
    *split = split_at(at.node, range, at.has_threshold ? at.threshold : middle_of(range));
    return true;
}

static void set_box(struct cases *cases, uint32_t clock, struct range box)
{
    const struct view *view = cases->view;
    int64_t most = SCAN_MAX_AGE / view->unit;
    cases->boxes[clock] = box;
    if (view->clocks[clock].node) {
        cases->ranges[view->clocks[clock].node] =
            (struct range){MIN(box.low, most) * view->unit, MIN(box.high, most) * view->unit};
    }
}

static struct zone *push_zone(struct cases *cases, const struct zone *like)
{
    struct splitting *self = cases->splitting;
    if (self->zone_count == self->zones->len) {
        g_ptr_array_add(self->zones, ages_new(&cases->spaces));
    }
    struct zone *zone = self->zones->pdata[self->zone_count++];
    zone_copy(cases->running.space, zone, like);
    cases->zone = zone;
    return zone;
}

static bool decide(struct cases *cases, struct list list);

static bool decide_with_box(struct cases *cases, struct list list, uint32_t clock, struct range box)
{
    const struct zone *outer = cases->zone;
    struct range whole = cases->boxes[clock];
    struct zone *zone = push_zone(cases, outer);
    set_box(cases, clock, box);
    bool goes_on = !ages_confine(cases->running.space, zone, cases->running.index[clock], box) ||
                   decide(cases, list);
    set_box(cases, clock, whole);
    cases->splitting->zone_count--;
    cases->zone = outer;
    return goes_on;
}

static bool decide_parts(struct cases *cases, struct list list, const struct split *split)
{
    uint32_t clock = (uint32_t)cases->view->nodes[split->node].value;
    struct range whole = cases->ranges[split->node];
    bool goes_on = true;
    g_array_append_val(cases->splits, split->node);
    for (size_t i = 0; goes_on && i < 2; i++) {
        cases->ranges[split->node] = split->parts[i];
        goes_on = clock == NO_CLOCK ? decide(cases, list)
                                    : decide_with_box(cases, list, clock, split->parts[i]);
    }
    g_array_set_size(cases->splits, cases->splits->len - 1);
    cases->ranges[split->node] = whole;
    return goes_on;
}

/* Nodes outside the list are decided or not needed, so nothing has to be undone afterwards. */
static bool decide(struct cases *cases, struct list list)
{
    struct splitting *self = cases->splitting;
    evaluate(cases, list);
    if (cases->ranges[self->roots[0]].high == 0) {
        return true;
    }
    size_t word_count = 0;
    struct list rest = narrow(cases, list, &word_count);
    if (rest.begin == rest.end) {
        return self->visit(self->context);
    }
    if (rest.end - rest.begin >= MIN_REMEMBERED && was_met(cases, word_count)) {
        return true;
    }
    struct split split;
    return (++self->split_count % SPLITS_BETWEEN_POLLS || space_work_goes_on()) &&
           choose_split(cases, &split) && decide_parts(cases, rest, &split);
}

static void load_state(struct cases *cases, const uint64_t *key, const void *signature)
{
    const struct view *view = cases->view;
    cases->key = key;
    running_load(&cases->running, view, &cases->spaces, key);
    struct zone_space *space = cases->running.space;
    ages_decode(space, cases->source, signature);
    cases->splitting->zone_count = 0;
    ages_delay(space, push_zone(cases, cases->source), view->delay);
    for (uint32_t i = 0; i < view->clock_count; i++) {
        size_t row = cases->running.index[i];
        set_box(cases, i,
                row ? (struct range){ages_range(space, cases->zone, row).low, NO_END}
                    : (struct range){0, 0});
    }
    for (size_t i = 0; i < view->slot_count; i++) {
        int64_t value = slot_read(&view->slots[i], key);
        cases->ranges[view->slots[i].node] = (struct range){value, value};
    }
    for (size_t i = 0; i < view->free_count; i++) {
        cases->ranges[view->free_leaves[i].node] = view->free_leaves[i].range;
    }
}

/* Evaluates every node once, and lists the open ones. */
static struct list list_open_nodes(struct cases *cases)
{
    const struct view *view = cases->view;
    for (uint32_t i = 0; i < view->node_count; i++) {
        const struct term *node = &view->nodes[i];
        if (node->kind == TERM_CONSTANT) {
            cases->ranges[i] = (struct range){node->value, node->value};
        } else if (node->kind != TERM_CELL) {
            cases->ranges[i] = range_apply(node, cases->ranges);
        }
    }
    GArray *open = g_array_set_size(cases->splitting->open, (guint)view->node_count);
    struct list list = {0, 0};
    for (uint32_t i = (uint32_t)view->node_count; i-- > 0;) {
        if (is_open(cases, i)) {
            g_array_index(open, uint32_t, list.end++) = i;
        }
    }
    return list;
}

bool cases_visit(struct cases *cases, const uint64_t *key, const void *signature,
                 const uint32_t *roots, size_t root_count, bool (*visit)(void *context),
                 void *context)
{
    struct splitting *self = cases->splitting;
    self->roots = roots;
    self->root_count = root_count;
    self->visit = visit;
    self->context = context;
    self->round++;
    cases->wanted = NO_CELL;
    load_state(cases, key, signature);
    return decide(cases, list_open_nodes(cases));
}
