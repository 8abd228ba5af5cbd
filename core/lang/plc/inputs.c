/* Which variables are inputs, by the rules of docs/plc.md. */
#include "core/lang/plc/lower.h"

static const char *const rule_names[] = {
    [INPUT_DECLARED] = "declared as an input",
    [INPUT_LOCATED] = "located at %I",
    [INPUT_UNWRITTEN] = "read and never written",
    [INPUT_BY_OPTION] = "named by --input",
};

static struct operand named_variable(struct lowering *self, struct st_reader *reader)
{
    struct phrase *name = st_operand(reader);
    struct operand place = plc_expression(self, name, NULL);
    if (place.count != 1 || place.word) {
        FAIL(self, name->where, "this is no variable");
    }
    return place;
}

static int64_t constant_of(struct lowering *self, struct phrase *phrase, struct operand place)
{
    const struct plc_type *type = place.type;
    const struct plc_type *exact =
        type->sort == SORT_INTEGER && type->form < FORM_I64 ? &literal_type : type;
    uint32_t term = plc_is_scalar(type) ? plc_term_of(self, phrase, exact) : 0;
    if (type->sort >= SORT_OPAQUE || !term_is_constant(self->terms, term) ||
        !range_holds(form_range(type->form), self->terms->items[term].value)) {
        FAIL(self, phrase->where, "this is no constant of the variable's type, %s", type->name);
    }
    enum form form = self->program->cells[self->facts[place.cells[0]].alias].form;
    return self->terms->items[term_convert(self->terms, type->form, form, term)].value;
}

static void take_input_option(struct lowering *self, struct st_reader *reader)
{
    struct operand place = named_variable(self, reader);
    for (uint32_t i = 0; i < place.type->size; i++) {
        uint32_t cell = self->facts[place.cells[0] + i].alias;
        if (!self->program->cells[cell].is_hidden) {
            self->facts[cell].rule = INPUT_BY_OPTION;
        }
    }
    if (!st_accept(reader, "=")) {
        return;
    }
    struct phrase *bounds = st_range(reader);
    if (bounds->kind != PHRASE_RANGE) {
        FAIL(self, bounds->where, "expected a range, such as 0..100");
    }
    uint32_t step = 1;
    while (place.type->sort == SORT_ARRAY) {
        step *= place.type->length;
        place.type = place.type->element;
    }
    struct range range = {constant_of(self, bounds->first, place),
                          constant_of(self, bounds->second, place)};
    if (range.low > range.high) {
        FAIL(self, bounds->where, "this range is empty");
    }
    for (uint32_t i = 0; i < step; i++) {
        self->program->cells[self->facts[place.cells[0] + i].alias].range = range;
    }
}

static void pin(struct lowering *self, const struct definition *definition)
{
    struct st_reader reader = plc_open_option(self, "-D", definition->name);
    struct span where = reader.word.where;
    struct operand place = named_variable(self, &reader);
    st_expect_end(&reader);
    reader = plc_open_option(self, "-D", definition->value);
    struct phrase *value = st_expression(&reader);
    st_expect_end(&reader);
    int64_t constant = constant_of(self, value, place);
    uint32_t cell = self->facts[place.cells[0]].alias;
    if (self->facts[cell].is_written && !self->facts[cell].rule) {
        FAIL(self, where, "the program writes '%s', so it is no input, parameter or constant",
             definition->name);
    }
    self->program->cells[cell].initial = constant;
    self->program->cells[cell].kind = SCAN_PINNED;
    self->facts[cell].rule = NO_INPUT;
}

static void apply_third_rule(struct lowering *self)
{
    size_t count = self->program->cell_count;
    bool *is_written = POOL_NEW(self->pool, bool, count);
    bool *has_initial = POOL_NEW(self->pool, bool, count);
    for (size_t i = 0; i < count; i++) {
        is_written[self->facts[i].variable] |= self->facts[i].is_written;
        has_initial[self->facts[i].variable] |= self->facts[i].has_initial;
    }
    for (size_t i = 0; i < count; i++) {
        struct cell_facts *facts = &self->facts[i];
        bool is_parameter = has_initial[facts->variable] && facts->type->sort != SORT_BOOL;
        if (!facts->rule && facts->may_be_input && !facts->is_at_output && facts->is_read &&
            !is_written[facts->variable] && !is_parameter) {
            facts->rule = INPUT_UNWRITTEN;
        }
    }
}

void plc_choose_inputs(struct lowering *self)
{
    const struct plc *plc = self->plc;
    struct plc_reading *reading = self->reading;
    apply_third_rule(self);
    for (size_t i = 0; plc->settings.inputs && i < plc->settings.inputs->len; i++) {
        struct st_reader reader = plc_open_option(self, "--input", plc->settings.inputs->pdata[i]);
        do {
            take_input_option(self, &reader);
        } while (st_accept(&reader, ","));
        st_expect_end(&reader);
    }
    for (size_t i = 0; i < plc->definition_count; i++) {
        if (!self->is_defined[i]) {
            pin(self, &plc->definitions[i]);
        }
    }
    for (uint32_t i = 0; i < self->program->cell_count; i++) {
        struct scan_cell *cell = &self->program->cells[i];
        struct cell_facts *facts = &self->facts[i];
        if (facts->rule && facts->alias == i && cell->kind == SCAN_STATE && !cell->is_hidden) {
            cell->kind = SCAN_INPUT;
            facts->opacity =
                form_is_real(cell->form)
                    ? pool_printf(self->pool, "the input %s is a REAL, which is not supported",
                                  cell->name)
                    : facts->opacity;
            *POOL_APPEND(self->pool, reading->inputs, reading->input_count) =
                (struct plc_input){cell->name, rule_names[facts->rule]};
        } else if (cell->kind == SCAN_STATE && !facts->is_written &&
                   (i == 0 || self->program->cells[i - 1].kind != SCAN_AGE)) {
            cell->kind = SCAN_PINNED;
            if (facts->is_at_output && facts->is_read) {
                *POOL_APPEND(self->pool, reading->stuck_outputs, reading->stuck_count) = cell->name;
            }
        }
    }
}

static uint32_t is_enumerated(struct lowering *self, uint32_t cell)
{
    const struct scan_cell *about = &self->program->cells[cell];
    uint32_t is_one = TERM_FALSE;
    int64_t next = about->range.low;
    for (size_t i = 0; i < about->enumerator_count; i++) {
        next += about->enumerators[i].value == next && next < about->range.high;
    }
    if (about->enumerator_count == 0 || next == about->range.high) {
        return TERM_TRUE;
    }
    for (size_t i = 0; i < self->program->cells[cell].enumerator_count; i++) {
        uint32_t value =
            term_constant(self->terms, self->program->cells[cell].enumerators[i].value);
        is_one = term_or(
            self->terms, is_one,
            term_binary(self->terms, TERM_EQUAL, FORM_I64, plc_read_cell(self, cell), value));
        is_one = plc_save(self, plc_operand(&bool_type, is_one)).term;
    }
    return is_one;
}

void plc_prepare_inputs(struct lowering *self)
{
    struct scan_program *program = self->program;
    uint32_t assumed = program->are_inputs_assumed;
    plc_write_cell(self, assumed, TERM_TRUE);
    for (uint32_t i = 0, count = (uint32_t)program->cell_count; i < count; i++) {
        const struct cell_facts *facts = &self->facts[i];
        if (facts->opacity && facts->type->sort != SORT_OPAQUE) {
            plc_spoil_cell(self, i, facts->where, facts->opacity);
        } else if (program->cells[i].kind == SCAN_INPUT && program->cells[i].enumerator_count) {
            uint32_t is_one = is_enumerated(self, i);
            plc_write_cell(self, assumed,
                           term_and(self->terms, plc_read_cell(self, assumed), is_one));
        }
    }
    for (size_t i = 0; i < self->early_count; i++) {
        uint32_t holds = plc_term_of(self, self->early_assumptions[i], &bool_type);
        plc_write_cell(self, assumed, term_and(self->terms, plc_read_cell(self, assumed), holds));
    }
    plc_write_cell(self, program->is_assumed, plc_read_cell(self, assumed));
}
