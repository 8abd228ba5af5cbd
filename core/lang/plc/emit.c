#include "core/lang/plc/lower.h"

static void limit_size(struct lowering *self)
{
    if (self->program->cell_count >= PLC_MAX_CELLS ||
        self->program->code_count >= PLC_MAX_INSTRUCTIONS ||
        self->label_count >= 2 * (size_t)PLC_MAX_INSTRUCTIONS ||
        pool_bytes(self->pool) > NETWORK_MAX_BYTES) {
        FAIL(self, self->where,
             "the program is too large: with its calls in place, it may have %d values and %d "
             "operations, in 1 GiB",
             PLC_MAX_CELLS, PLC_MAX_INSTRUCTIONS);
    }
}

uint32_t plc_add_cell(struct lowering *self, const struct plc_type *type, const char *name,
                      enum scan_cell_kind kind)
{
    limit_size(self);
    uint32_t cell =
        scan_add_cell(self->program,
                      (struct scan_cell){name, kind, type->form, type->sort == SORT_TIME,
                                         .is_hidden = true, .range = type->range,
                                         .enumerators = type->enumerators, type->enumerator_count});
    *POOL_APPEND(self->pool, self->facts, self->fact_count) =
        (struct cell_facts){cell, cell, type, .where = self->where};
    return cell;
}

static const char *memory_name(struct lowering *self, const char *role, struct span first,
                               struct span second)
{
    return pool_printf(self->pool, "%s.%s_%u_%u", self->frame->path, role, first.begin,
                       second.begin);
}

uint32_t plc_memory(struct lowering *self, const struct plc_type *type, const char *role,
                    struct span first, struct span second)
{
    const char *name = memory_name(self, role, first, second);
    const uint32_t *known = plc_find(self, first.source, self->frame->base, name);
    if (known) {
        return *known;
    }
    uint32_t cell = plc_add_cell(self, type, name, SCAN_STATE);
    plc_enrol(self, first.source, self->frame->base, name,
              pool_copy(self->pool, &cell, sizeof cell));
    return cell;
}

uint32_t plc_read_cell(struct lowering *self, uint32_t cell)
{
    self->facts[cell].is_read |= !self->is_query;
    return term_cell(self->terms, cell, self->program->cells[cell].form);
}

void plc_emit(struct lowering *self, struct scan_instruction instruction)
{
    limit_size(self);
    instruction.where = instruction.where.source ? instruction.where : self->where;
    instruction.origin = self->origin;
    *POOL_APPEND(self->pool, self->program->code, self->program->code_count) = instruction;
}

void plc_write_cell(struct lowering *self, uint32_t cell, uint32_t term)
{
    self->facts[cell].is_written = true;
    plc_emit(self, (struct scan_instruction){DO_ASSIGN, cell, .value = term});
}

uint32_t plc_label(struct lowering *self)
{
    limit_size(self);
    *POOL_APPEND(self->pool, self->labels, self->label_count) = UINT32_MAX;
    return (uint32_t)self->label_count - 1;
}

void plc_place_label(struct lowering *self, uint32_t label)
{
    self->labels[label] = (uint32_t)self->program->code_count;
}

void plc_jump(struct lowering *self, uint32_t label, uint32_t condition)
{
    if (condition != TERM_FALSE) {
        plc_emit(self, (struct scan_instruction){DO_JUMP, label, .condition = condition});
    }
}

uint32_t plc_skip_unless(struct lowering *self, uint32_t condition)
{
    uint32_t label = plc_label(self);
    plc_jump(self, label, term_not(self->terms, condition));
    return label;
}

/* Initial values are worked out while their instance gets its cells, which must stay in a row.
 * Their code is thrown away, so any cell will do to show that one is not constant. */
static uint32_t add_temporary(struct lowering *self, const struct plc_type *type)
{
    return plc_seeks_constant(self) ? self->program->is_assumed
                                    : plc_add_cell(self, type, "temporary", SCAN_TEMPORARY);
}

static struct operand read_temporary(struct lowering *self, struct operand value, uint32_t cell)
{
    return (struct operand){value.type, term_cell(self->terms, cell, value.type->form),
                            .choices = value.choices};
}

struct operand plc_save(struct lowering *self, struct operand operand)
{
    operand = plc_value(self, operand);
    if (!operand.type || operand.cells || term_is_constant(self->terms, operand.term)) {
        return operand;
    }
    uint32_t cell = add_temporary(self, operand.type);
    plc_write_cell(self, cell, operand.term);
    return read_temporary(self, operand, cell);
}

struct operand plc_check(struct lowering *self, struct operand value, uint32_t failure,
                         const char *reason)
{
    failure = term_and(self->terms, self->guard, failure);
    if (failure == TERM_FALSE) {
        return value;
    }
    uint32_t cell = add_temporary(self, value.type);
    plc_emit(self, (struct scan_instruction){DO_CHECK, cell, value.term, .condition = failure,
                                             .reason = reason});
    return read_temporary(self, value, cell);
}

void plc_spoil_cell(struct lowering *self, uint32_t cell, struct span where, const char *reason)
{
    self->facts[cell].is_written = true;
    plc_emit(self, (struct scan_instruction){DO_SPOIL, cell, .count = 1, .where = where,
                                             .reason = reason});
}

struct operand plc_unknown(struct lowering *self, struct span where, const char *reason)
{
    const struct plc_type *type = plc_opaque_type(self, reason, false);
    uint32_t cell = add_temporary(self, type);
    plc_spoil_cell(self, cell, where, reason);
    return read_temporary(self, plc_operand(type, 0), cell);
}

struct operand plc_spoil_all(struct lowering *self, struct span where, const char *reason)
{
    /* The count is known only at the end. */
    plc_emit(self,
             (struct scan_instruction){DO_SPOIL, .count = 0, .where = where, .reason = reason});
    return plc_unknown(self, where, reason);
}

uint32_t plc_edge(struct lowering *self, enum edge_trigger trigger, uint32_t term, uint32_t memory)
{
    if (trigger == TRIGGER_FALLING) {
        term = term_not(self->terms, term);
        self->program->cells[memory].initial = self->is_codesys;
    }
    term = plc_save(self, plc_operand(&bool_type, term)).term;
    uint32_t rises =
        term_and(self->terms, term, term_not(self->terms, plc_read_cell(self, memory)));
    rises = plc_save(self, plc_operand(&bool_type, rises)).term;
    plc_write_cell(self, memory, term);
    return rises;
}

uint32_t plc_age(struct lowering *self, struct span where)
{
    uint32_t age = plc_memory(self, &age_type, "age", where, where);
    plc_memory(self, &bool_type, "running", where, where);
    plc_memory(self, &bool_type, "restarted", where, where);
    scan_make_age(self->program, age);
    self->program->cells[age].group = self->program->cells[age + AGE_IS_RUNNING].group = age + 1;
    return age;
}

void plc_start_age(struct lowering *self, uint32_t age, uint32_t condition)
{
    uint32_t end = plc_skip_unless(self, condition);
    plc_write_cell(self, age + AGE_VALUE, TERM_FALSE);
    plc_write_cell(self, age + AGE_IS_RUNNING, TERM_TRUE);
    plc_write_cell(self, age + AGE_IS_RESTARTED, TERM_TRUE);
    plc_place_label(self, end);
}

void plc_stop_age(struct lowering *self, uint32_t age, uint32_t condition)
{
    plc_write_cell(self, age + AGE_IS_RUNNING,
                   term_and(self->terms, term_not(self->terms, condition),
                            plc_read_cell(self, age + AGE_IS_RUNNING)));
}

uint32_t plc_is_younger(struct lowering *self, uint32_t age, uint32_t duration)
{
    return term_binary(self->terms, TERM_LESS, FORM_I64, plc_read_cell(self, age), duration);
}
