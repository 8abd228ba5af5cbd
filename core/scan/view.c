#include "core/scan/view.h"

struct building {
    struct view *view;
    const struct circuit *circuit;
    const bool *is_kept;
    bool *is_needed;   /* by term */
    uint32_t *node_of; /* by term */
    uint32_t *owner;   /* by kept cell: its slot or clock */
};

int64_t slot_read(const struct slot *slot, const uint64_t *key)
{
    uint64_t bits =
        slot->bits ? key[slot->offset / 64] >> slot->offset % 64 & UINT64_MAX >> (64 - slot->bits)
                   : 0;
    return (int64_t)(bits + (uint64_t)slot->least);
}

void slot_write(const struct slot *slot, uint64_t *key, int64_t value)
{
    if (slot->bits) {
        key[slot->offset / 64] |= ((uint64_t)value - (uint64_t)slot->least) << slot->offset % 64;
    }
}

static void add_root(struct view *view, uint32_t term)
{
    *POOL_APPEND(view->pool, view->step_roots, view->step_root_count) = term;
}

static bool keeps(const struct building *self, uint32_t cell, enum scan_cell_kind kind)
{
    return cell < self->circuit->program->cell_count && self->is_kept[cell] &&
           self->view->cone->has_cell[cell] && self->circuit->program->cells[cell].kind == kind;
}

static void lay_out(struct building *self)
{
    struct view *view = self->view;
    const struct scan_program *program = self->circuit->program;
    uint32_t offset = 0;
    for (uint32_t cell = 0; cell < program->cell_count; cell++) {
        if (keeps(self, cell, SCAN_STATE)) {
            struct range range = view->cone->cell_ranges[cell];
            uint64_t span = (uint64_t)range.high - (uint64_t)range.low;
            uint32_t bits = span ? 64 - (uint32_t)__builtin_clzll(span) : 0;
            offset += offset % 64 + bits > 64 ? 64 - offset % 64 : 0;
            self->owner[cell] = (uint32_t)view->slot_count;
            *POOL_APPEND(view->pool, view->slots, view->slot_count) =
                (struct slot){0, cell, offset, bits, range.low};
            offset += bits;
            add_root(view, self->circuit->next[cell]);
        }
    }
    view->key_words = MAX((offset + 63) / 64, 1);
    for (uint32_t cell = 0; cell < program->cell_count; cell++) {
        if (keeps(self, cell, SCAN_AGE)) {
            self->owner[cell] = (uint32_t)view->clock_count;
            *POOL_APPEND(view->pool, view->clocks, view->clock_count) =
                (struct view_clock){.cell = cell,
                                    .running = self->owner[cell + AGE_IS_RUNNING],
                                    .is_budget = cell == program->uptime};
            add_root(view, self->circuit->next[cell + AGE_IS_RESTARTED]);
        }
    }
}

static void place_leaf(struct building *self, uint32_t term, uint32_t node)
{
    struct view *view = self->view;
    uint32_t cell = view->cells[node] = (uint32_t)view->nodes[node].value;
    view->nodes[node].value = NO_CLOCK;
    if (keeps(self, cell, SCAN_STATE)) {
        view->slots[self->owner[cell]].node = node;
    } else if (keeps(self, cell, SCAN_AGE)) {
        struct view_clock *clock = &view->clocks[self->owner[cell]];
        clock->node = node;
        clock->horizon =
            (MIN(view->cone->horizons[term], SCAN_MAX_AGE) + view->unit - 1) / view->unit;
        view->nodes[node].value = self->owner[cell];
    } else {
        *POOL_APPEND(view->pool, view->free_leaves, view->free_count) =
            (struct leaf){node, cell, view->cone->term_ranges[term]};
    }
}

/* NO_CELL unless the view cuts the cone at this term. */
static uint32_t cut_at(const struct building *self, uint32_t term)
{
    uint32_t cell = self->view->cone->seams[term];
    uint32_t count = (uint32_t)self->circuit->program->cell_count;
    return cell == NO_CELL || (cell < count && self->is_kept[cell]) || self->is_kept[count + cell]
               ? NO_CELL
               : count + cell;
}

/* A check is no part of its value, and a term with one possible value needs no operands. */
static unsigned needed_operands(const struct building *self, uint32_t number)
{
    const struct term *term = &self->circuit->terms.items[number];
    if (range_is_point(self->view->cone->term_ranges[number]) || cut_at(self, number) != NO_CELL) {
        return 0;
    }
    return term->kind == TERM_CHECKED ? 1 : term_arity(term);
}

static void copy_term(struct building *self, uint32_t number)
{
    struct view *view = self->view;
    struct term term = self->circuit->terms.items[number];
    struct range range = view->cone->term_ranges[number];
    if (range_is_point(range)) {
        term = (struct term){.kind = TERM_CONSTANT, .value = range.low};
    } else if (cut_at(self, number) != NO_CELL) {
        term = (struct term){TERM_CELL, FORM_BOOL, .value = cut_at(self, number)};
    }
    for (unsigned i = 0; i < term_arity(&term); i++) {
        term.operands[i] = self->node_of[term.operands[i]];
    }
    if (term.kind == TERM_CHECKED) {
        self->node_of[number] = term.operands[0];
        return;
    }
    self->node_of[number] = (uint32_t)view->node_count++;
    view->nodes[self->node_of[number]] = term;
    for (unsigned i = 0; i < term_arity(&term); i++) {
        uint32_t *depth = &view->depths[self->node_of[number]];
        *depth = MAX(*depth, view->depths[term.operands[i]] + 1);
    }
    if (term.kind == TERM_CELL) {
        place_leaf(self, number, self->node_of[number]);
    }
}

static void copy_terms(struct building *self)
{
    const struct terms *terms = &self->circuit->terms;
    size_t count = 0;
    for (uint32_t i = terms->count; i-- > 0;) {
        count += self->is_needed[i];
        for (unsigned k = 0; self->is_needed[i] && k < needed_operands(self, i); k++) {
            self->is_needed[terms->items[i].operands[k]] = true;
        }
    }
    self->view->nodes = POOL_NEW(self->view->pool, struct term, count + 1);
    self->view->depths = POOL_NEW(self->view->pool, uint32_t, count + 1);
    self->view->cells = POOL_NEW(self->view->pool, uint32_t, count + 1);
    for (uint32_t i = 0; i < terms->count; i++) {
        if (self->is_needed[i]) {
            copy_term(self, i);
        }
    }
}

struct view *view_new(const struct cone *cone, const struct aim *aim, const bool *is_kept)
{
    const struct circuit *circuit = cone->circuit;
    struct range cycle = circuit->program->cycle;
    struct pool *pool = pool_new();
    struct view *view = POOL_NEW(pool, struct view, 1);
    *view = (struct view){cone, pool, .is_endless = aim->is_endless,
                          .unit = range_is_point(cycle) ? cycle.low : 1,
                          .delay = range_is_point(cycle) ? (struct range){1, 1} : cycle};
    g_autofree bool *is_needed = SCRATCH_NEW(bool, circuit->terms.count);
    g_autofree uint32_t *node_of = SCRATCH_NEW(uint32_t, circuit->terms.count);
    g_autofree uint32_t *owner = SCRATCH_NEW(uint32_t, circuit->program->cell_count);
    struct building self = {view, circuit, is_kept, is_needed, node_of, owner};
    add_root(view, aim->stay);
    lay_out(&self);
    for (size_t i = 0; i < view->step_root_count; i++) {
        is_needed[view->step_roots[i]] = true;
    }
    is_needed[TERM_FALSE] = is_needed[aim->goal] = is_needed[cone->failure] = true;
    copy_terms(&self);
    for (size_t i = 0; i < view->step_root_count; i++) {
        view->step_roots[i] = node_of[view->step_roots[i]];
    }
    view->failure = node_of[cone->failure];
    view->find = (uint32_t)view->node_count++;
    view->nodes[view->find] =
        (struct term){TERM_OR, FORM_BOOL, {view->failure, node_of[aim->goal]}, 0};
    view->marker = aim->marker == NO_CELL ? NO_CELL : owner[aim->marker];
    return view;
}

void view_free(struct view *view)
{
    pool_free(view->pool);
}
