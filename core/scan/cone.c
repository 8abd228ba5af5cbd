#include "core/scan/cone.h"

#include "parallel/checkpoint.h"

#include <string.h>

/* A range that still grows after so many scans becomes that of its type. */
enum { EXACT_SCANS = 8 };
/* The least size, as a tree, of the logic between two seams. */
enum { SEAM_SIZE = 48 };

struct gathering {
    struct cone *cone;
    GArray *open;
    uint32_t failure, unknown;
};

static void want(struct gathering *self, uint32_t term)
{
    g_array_append_val(self->open, term);
}

static void add_cell(struct gathering *self, uint32_t cell)
{
    const struct circuit *circuit = self->cone->circuit;
    self->cone->has_cell[cell] = true;
    if (circuit->program->cells[cell].kind == SCAN_STATE) {
        want(self, circuit->next[cell]);
    } else if (circuit->program->cells[cell].kind == SCAN_AGE) {
        add_cell(self, cell + AGE_IS_RUNNING);
        want(self, circuit->next[cell + AGE_IS_RESTARTED]);
    }
}

static void gather(struct gathering *self)
{
    struct cone *cone = self->cone;
    struct terms *terms = &cone->circuit->terms;
    while (self->open->len > 0) {
        uint32_t number = g_array_index(self->open, uint32_t, self->open->len - 1);
        g_array_set_size(self->open, self->open->len - 1);
        if (cone->has_term[number]) {
            continue;
        }
        cone->has_term[number] = true;
        struct term term = terms->items[number];
        g_array_append_vals(self->open, term.operands, term_arity(&term));
        if (term.kind == TERM_CELL) {
            add_cell(self, (uint32_t)term.value);
        } else if (term.kind == TERM_UNKNOWN) {
            self->unknown = MIN(self->unknown, (uint32_t)term.value);
        } else if (term.kind == TERM_CHECKED) {
            cone->has_check[term.value] = true;
            self->failure = term_or(terms, self->failure, term.operands[1]);
        }
    }
}

static void find_terms(struct cone *cone, const uint32_t *roots, size_t count)
{
    struct circuit *circuit = cone->circuit;
    const struct scan_program *program = circuit->program;
    struct terms *terms = &circuit->terms;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    struct gathering self = {cone, g_array_append_vals(open, roots, (guint)count), TERM_FALSE,
                             UINT32_MAX};
    cone->overrun = term_and(terms, circuit->next[program->are_inputs_assumed], circuit->overrun);
    want(&self, circuit->next[program->is_assumed]);
    want(&self, cone->overrun);
    want(&self, TERM_FALSE);
    size_t known = terms->count;
    cone->has_term = g_new0(bool, known);
    gather(&self);
    cone->failure = term_or(terms, cone->overrun,
                            term_and(terms, circuit->next[program->is_assumed], self.failure));
    cone->has_term = g_renew(bool, cone->has_term, terms->count);
    memset(cone->has_term + known, 0, terms->count - known);
    want(&self, cone->failure);
    gather(&self);
    if (self.unknown != UINT32_MAX) {
        const struct scan_instruction *instruction = &program->code[self.unknown];
        cone->unsupported = scan_describe_instruction(instruction, instruction->reason);
    }
}

struct range cone_term_range(const struct term *term, const struct range *ranges)
{
    if (term->kind == TERM_CONSTANT) {
        return (struct range){term->value, term->value};
    }
    return term->kind == TERM_CHECKED ? ranges[term->operands[0]] : range_apply(term, ranges);
}

/* False once no range grows. */
static bool widen_ranges(struct cone *cone, bool is_hasty)
{
    const struct circuit *circuit = cone->circuit;
    for (uint32_t i = 0; i < circuit->terms.count; i++) {
        const struct term *term = &circuit->terms.items[i];
        if (cone->has_term[i]) {
            cone->term_ranges[i] = term->kind == TERM_CELL
                                       ? cone->cell_ranges[term->value]
                                       : cone_term_range(term, cone->term_ranges);
        }
    }
    bool has_grown = false;
    for (uint32_t i = 0; i < circuit->program->cell_count; i++) {
        const struct scan_cell *cell = &circuit->program->cells[i];
        if (cone->has_cell[i] && cell->kind == SCAN_STATE) {
            struct range *range = &cone->cell_ranges[i];
            struct range wider = range_join(*range, cone->term_ranges[circuit->next[i]]);
            if (wider.low != range->low || wider.high != range->high) {
                *range = is_hasty ? range_join(wider, form_range(cell->form)) : wider;
                has_grown = true;
            }
        }
    }
    return has_grown;
}

static void find_ranges(struct cone *cone)
{
    const struct scan_program *program = cone->circuit->program;
    for (uint32_t i = 0; i < program->cell_count; i++) {
        const struct scan_cell *cell = &program->cells[i];
        bool is_followed = cell->kind == SCAN_STATE && cell->form != FORM_BOOL;
        cone->cell_ranges[i] =
            is_followed ? (struct range){cell->initial, cell->initial} : cell->range;
    }
    for (unsigned scans = 0; widen_ranges(cone, scans >= EXACT_SCANS);) {
        scans++;
    }
}

static int64_t operand_horizon(const struct cone *cone, uint32_t user, unsigned operand)
{
    const struct term *term = &cone->circuit->terms.items[user];
    int64_t other = cone->term_ranges[term->operands[!operand]].high;
    if (term->kind == TERM_IF && operand > 0) {
        return cone->horizons[user];
    }
    if (term->form > FORM_I64 || other == NO_HORIZON) {
        return NO_HORIZON;
    }
    if (term->kind == TERM_LESS || term->kind == TERM_EQUAL) {
        return other + (term->kind == TERM_EQUAL || operand == 1);
    }
    return term->kind == TERM_MINIMUM ? MIN(other, cone->horizons[user]) : NO_HORIZON;
}

static void find_horizons(struct cone *cone, const uint32_t *roots, size_t count)
{
    const struct circuit *circuit = cone->circuit;
    for (size_t i = 0; i < count; i++) {
        cone->horizons[roots[i]] = NO_HORIZON;
    }
    for (uint32_t i = 0; i < circuit->program->cell_count; i++) {
        if (cone->has_cell[i] && circuit->program->cells[i].kind == SCAN_STATE) {
            cone->horizons[circuit->next[i]] = NO_HORIZON;
        }
    }
    for (uint32_t i = circuit->terms.count; i-- > 0;) {
        const struct term *term = &circuit->terms.items[i];
        for (unsigned k = 0; cone->has_term[i] && k < term_arity(term); k++) {
            int64_t horizon = operand_horizon(cone, i, k);
            cone->horizons[term->operands[k]] = MAX(cone->horizons[term->operands[k]], horizon);
        }
    }
}

static void find_seams(struct cone *cone)
{
    const struct circuit *circuit = cone->circuit;
    g_autofree uint32_t *sizes = SCRATCH_NEW(uint32_t, circuit->terms.count);
    memset(cone->seams, 0xFF, circuit->terms.count * sizeof *cone->seams);
    for (uint32_t i = 0; i < circuit->program->cell_count; i++) {
        const struct scan_cell *cell = &circuit->program->cells[i];
        if (cell->form == FORM_BOOL && !cell->is_hidden) {
            cone->seams[circuit->next[i]] = i;
        }
    }
    for (uint32_t i = 0; i < circuit->terms.count; i++) {
        const struct term *term = &circuit->terms.items[i];
        uint32_t size = 1;
        for (unsigned k = 0; k < term_arity(term); k++) {
            size += sizes[term->operands[k]];
        }
        cone->seams[i] = size < SEAM_SIZE ? NO_CELL : cone->seams[i];
        sizes[i] = cone->seams[i] == NO_CELL ? MIN(size, SEAM_SIZE) : 1;
    }
}

static bool is_wide(const struct cone *cone, uint32_t term)
{
    struct range range = cone->term_ranges[term];
    return (uint64_t)range.high - (uint64_t)range.low > UINT8_MAX &&
           !cone->circuit->terms.choices[term];
}

static void find_comparisons(struct cone *cone)
{
    const struct terms *terms = &cone->circuit->terms;
    for (uint32_t i = 0, count = 0; i < terms->count && count < CONE_MAX_COMPARISONS; i++) {
        const struct term *term = &terms->items[i];
        if ((term->kind == TERM_LESS || term->kind == TERM_EQUAL) &&
            is_wide(cone, term->operands[0]) && is_wide(cone, term->operands[1])) {
            cone->seams[i] = (uint32_t)cone->circuit->program->cell_count + count++;
        }
    }
}

struct cone *cone_new(struct circuit *circuit, const uint32_t *roots, size_t count)
{
    const struct scan_program *program = circuit->program;
    struct cone *cone = g_new(struct cone, 1);
    *cone = (struct cone){circuit, .has_cell = g_new0(bool, program->cell_count),
                          .has_check = g_new0(bool, program->code_count),
                          .cell_ranges = g_new0(struct range, program->cell_count)};
    find_terms(cone, roots, count);
    cone->term_ranges = g_new0(struct range, circuit->terms.count);
    cone->horizons = g_new0(int64_t, circuit->terms.count);
    cone->seams = g_new(uint32_t, circuit->terms.count);
    find_seams(cone);
    if (!cone->unsupported) {
        find_ranges(cone);
        find_horizons(cone, roots, count);
        find_comparisons(cone);
    }
    return cone;
}

void cone_free(struct cone *cone)
{
    g_free(cone->has_term);
    g_free(cone->has_cell);
    g_free(cone->has_check);
    g_free(cone->unsupported);
    g_free(cone->term_ranges);
    g_free(cone->cell_ranges);
    g_free(cone->horizons);
    g_free(cone->seams);
    g_free(cone);
}

bool cone_omits_checks(const struct cone *cone)
{
    const struct terms *terms = &cone->circuit->terms;
    bool has_some = false;
    for (uint32_t i = 0; i < terms->count; i++) {
        has_some |= terms->items[i].kind == TERM_CHECKED && !cone->has_term[i];
    }
    return has_some;
}

static uint64_t cell_digest(const struct scan_cell *cell)
{
    return IDENTITY_OF(XXH3_64bits(cell->name, strlen(cell->name)), cell->kind,
                       (uint64_t)cell->initial);
}

uint64_t cone_digest(const struct cone *cone, const uint32_t *roots, size_t count)
{
    const struct circuit *circuit = cone->circuit;
    const struct scan_program *program = circuit->program;
    g_autofree uint64_t *digests = SCRATCH_NEW(uint64_t, circuit->terms.count);
    for (uint32_t i = 0; i < circuit->terms.count; i++) {
        const struct term *term = &circuit->terms.items[i];
        if (cone->has_term[i]) {
            uint64_t own = term->kind == TERM_CELL      ? cell_digest(&program->cells[term->value])
                           : term->kind == TERM_CHECKED ? 0
                                                        : (uint64_t)term->value;
            digests[i] = IDENTITY_OF(term->kind, term->form, own, digests[term->operands[0]],
                                     digests[term->operands[1]], digests[term->operands[2]]);
        }
    }
    uint64_t digest = IDENTITY_OF(digests[circuit->next[program->is_assumed]]);
    for (size_t i = 0; i < count; i++) {
        digest = IDENTITY_OF(digest, digests[roots[i]]);
    }
    for (uint32_t i = 0; i < program->cell_count; i++) {
        const struct scan_cell *cell = &program->cells[i];
        if (cone->has_cell[i] && cell->kind != SCAN_INPUT) {
            uint32_t next = circuit->next[cell->kind == SCAN_AGE ? i + AGE_IS_RESTARTED : i];
            digest += IDENTITY_OF(cell_digest(cell), digests[next]);
        }
    }
    return digest;
}
