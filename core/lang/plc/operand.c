#include "core/lang/plc/lower.h"

struct operand plc_operand(const struct plc_type *type, uint32_t term)
{
    return (struct operand){type, .term = term};
}

struct operand plc_place_at(struct lowering *self, const struct plc_type *type, uint32_t cell)
{
    return (struct operand){type, .cells = pool_copy(self->pool, &cell, sizeof cell), 1};
}

struct operand plc_part(struct lowering *self, struct operand whole, const struct plc_type *type,
                        uint32_t offset)
{
    uint32_t *cells = POOL_NEW(self->pool, uint32_t, whole.count);
    for (uint32_t i = 0; i < whole.count; i++) {
        cells[i] = whole.cells[i] + offset;
    }
    return (struct operand){type, .cells = cells, whole.count, whole.position};
}

static uint32_t add_selection(struct lowering *self, struct operand place, bool is_written)
{
    self->selected_cells += place.count;
    if (self->selected_cells > PLC_MAX_SELECTED) {
        FAIL(self, self->where,
             "the program is too large: its variable indices may reach %d elements in all",
             PLC_MAX_SELECTED);
    }
    uint32_t *cells = POOL_NEW(self->pool, uint32_t, place.count);
    for (uint32_t i = 0; i < place.count; i++) {
        cells[i] = self->facts[place.cells[i]].alias;
        self->facts[cells[i]].is_written |= is_written;
        self->facts[cells[i]].is_read |= !is_written && !self->is_query;
    }
    *POOL_APPEND(self->pool, self->program->selections, self->program->selection_count) =
        (struct selection){cells, place.count};
    return (uint32_t)self->program->selection_count - 1;
}

static void note_named(struct lowering *self, uint32_t cell)
{
    struct scan_question *question = self->question;
    if (question && !self->program->cells[cell].is_hidden) {
        *POOL_APPEND(self->pool, question->named, question->named_count) = cell;
    }
}

static uint32_t bit_mask(struct lowering *self, struct operand place)
{
    return term_convert(self->terms, FORM_I64, place.word->form,
                        term_constant(self->terms, (int64_t)((uint64_t)1 << place.bit)));
}

static struct operand word_of(struct operand place)
{
    place.type = place.word;
    place.word = NULL;
    return place;
}

static uint32_t read_bit(struct lowering *self, struct operand place)
{
    uint32_t word = plc_value(self, word_of(place)).term;
    uint32_t masked =
        term_binary(self->terms, TERM_BIT_AND, place.word->form, word, bit_mask(self, place));
    return term_not(self->terms,
                    term_binary(self->terms, TERM_EQUAL, FORM_I64, masked, TERM_FALSE));
}

struct operand plc_value(struct lowering *self, struct operand operand)
{
    if (operand.word) {
        return plc_operand(&bool_type, read_bit(self, operand));
    }
    if (!operand.cells || !plc_is_scalar(operand.type)) {
        return operand;
    }
    if (operand.type->sort == SORT_OPAQUE) {
        return plc_unknown(self, self->where, operand.type->reason);
    }
    uint32_t cell = self->facts[operand.cells[0]].alias;
    enum form form = self->program->cells[cell].form;
    uint32_t term = 0;
    if (operand.count == 1) {
        note_named(self, cell);
        term = plc_read_cell(self, cell);
    } else {
        term = term_make(self->terms, (struct term){TERM_ELEMENT,
                                                    form,
                                                    {operand.position},
                                                    add_selection(self, operand, false)});
    }
    return plc_operand(operand.type, term_convert(self->terms, form, operand.type->form, term));
}

static bool is_whole(const struct plc_type *type)
{
    return type->sort == SORT_INTEGER || type->sort == SORT_ENUMERATION;
}

/* A literal that is no constant came round a loop of wires, or out of a choice among literals. */
static bool literal_fits(const struct lowering *self, uint32_t term, const struct plc_type *type)
{
    return !term_is_constant(self->terms, term) || term == TERM_FALSE ||
           (term == TERM_TRUE && type->sort == SORT_BOOL);
}

uint32_t plc_term(struct lowering *self, struct operand operand, const struct plc_type *type,
                  struct span where)
{
    operand = plc_value(self, operand);
    const struct plc_type *from = operand.type;
    if (!from) {
        FAIL(self, where, "this gives no value");
    }
    if (from->sort == SORT_OPAQUE || type->sort == SORT_OPAQUE) {
        return operand.term;
    }
    bool fits =
        (from->sort == type->sort && plc_is_scalar(type)) ||
        (is_whole(from) && (is_whole(type) || type->sort == SORT_REAL)) ||
        (from == &literal_type && plc_is_scalar(type) && literal_fits(self, operand.term, type));
    if (!fits) {
        FAIL(self, where, "expected %s, but this is %s", type->name, from->name);
    }
    return term_convert(self->terms, from->form, type->form, operand.term);
}

static void write_scalar(struct lowering *self, struct operand target, uint32_t term)
{
    uint32_t cell = self->facts[target.cells[0]].alias;
    if (self->is_query && !self->program->cells[cell].is_hidden) {
        FAIL(self, self->where, "a query must not write '%s'", self->program->cells[cell].name);
    }
    term = term_convert(self->terms, target.type->form, self->program->cells[cell].form, term);
    if (target.count == 1) {
        plc_write_cell(self, cell, term);
    } else {
        plc_emit(self, (struct scan_instruction){DO_STORE, add_selection(self, target, true), term,
                                                 .position = target.position});
    }
}

static void write_bit(struct lowering *self, struct operand target, uint32_t term)
{
    struct terms *terms = self->terms;
    enum form form = target.word->form;
    uint32_t mask = bit_mask(self, target);
    uint32_t set =
        term_binary(terms, TERM_BIT_OR, form, plc_value(self, word_of(target)).term, mask);
    write_scalar(
        self, word_of(target),
        term_if(terms, form, term, set, term_binary(terms, TERM_BIT_XOR, form, set, mask)));
}

bool plc_has_same_shape(const struct plc_type *first, const struct plc_type *second)
{
    if (first->sort == SORT_ARRAY && second->sort == SORT_ARRAY) {
        return first->length == second->length &&
               plc_has_same_shape(first->element, second->element);
    }
    return first->sort == second->sort &&
           (plc_is_scalar(first) ? first->form == second->form
                                 : first->original == second->original);
}

static void copy(struct lowering *self, struct operand target, struct operand value,
                 struct span where)
{
    bool is_unknown = value.type && value.type->sort == SORT_OPAQUE;
    if (!value.type || (!is_unknown && !plc_has_same_shape(target.type, value.type))) {
        FAIL(self, where, "this cannot be assigned to %s", target.type->name);
    }
    for (uint32_t i = 0; i < target.type->size; i++) {
        uint32_t cell = target.cells[0] + i;
        if (self->program->cells[cell].kind == SCAN_AGE) {
            plc_spoil_all(self, where, "copying a timer is not supported");
            return;
        }
        const struct plc_type *leaf = self->facts[cell].type;
        plc_assign(self, plc_part(self, target, leaf, i),
                   is_unknown ? value : plc_part(self, value, leaf, i), where);
    }
}

void plc_assign(struct lowering *self, struct operand target, struct operand value,
                struct span where)
{
    if (target.type && target.type->sort == SORT_OPAQUE) {
        if (target.type->is_wild) {
            plc_spoil_all(self, where, target.type->reason);
        }
    } else if (!target.type || !target.cells) {
        FAIL(self, where, "this cannot be written, since it is no variable");
    } else if (!plc_is_scalar(target.type)) {
        copy(self, target, plc_value(self, value), where);
    } else {
        (target.word ? write_bit : write_scalar)(self, target,
                                                 plc_term(self, value, target.type, where));
    }
}

void plc_assign_if(struct lowering *self, uint32_t condition, struct operand target,
                   struct operand value, struct span where)
{
    uint32_t end = plc_skip_unless(self, condition);
    plc_assign(self, target, value, where);
    plc_place_label(self, end);
}

void plc_store(struct lowering *self, struct operand target, enum storage storage,
               struct operand value, struct span where)
{
    if (storage == STORAGE_NONE) {
        plc_assign(self, target, value, where);
    } else {
        plc_assign_if(self, plc_term(self, value, &bool_type, where), target,
                      plc_operand(&bool_type, storage == STORAGE_SET), where);
    }
}
