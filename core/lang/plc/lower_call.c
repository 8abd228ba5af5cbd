#include "core/lang/plc/lower.h"

#include <string.h>

void plc_add_argument(struct lowering *self, struct call *call, struct call_argument argument)
{
    *POOL_APPEND(self->pool, call->arguments, call->count) = argument;
}

static bool is_enable(const struct call_argument *argument)
{
    return same_name(argument->name, "EN") && !argument->is_output;
}

static bool is_input(const struct call_argument *argument)
{
    return !argument->is_output && !is_enable(argument);
}

static void write_output(struct lowering *self, const struct call *call,
                         const struct call_argument *argument, struct operand value,
                         bool is_function)
{
    value = argument->is_negated ? plc_invert(self, value, argument->where) : value;
    plc_assign_if(self,
                  is_function && !same_name(argument->name, "ENO") ? call->is_enabled : TERM_TRUE,
                  argument->operand, value, argument->where);
}

/* The result of a function that was skipped is zero. */
static struct operand zero_unless(struct lowering *self, uint32_t condition, struct operand value)
{
    value = plc_value(self, value);
    if (!value.cells) {
        value.term = term_if(self->terms, value.type->form, condition, value.term, TERM_FALSE);
    }
    return value;
}

static int formal_rank(const char *name)
{
    enum { LAST = 1 << 20 };
    if (is_among(name, "G K MN N MX")) {
        return is_among(name, "N MX") ? LAST : 0;
    }
    bool is_numbered =
        g_ascii_strncasecmp(name, "IN", 2) == 0 && !name[2 + strspn(name + 2, "0123456789")];
    return is_numbered ? 1 + (int)MIN(g_ascii_strtoull(name + 2, NULL, 10), LAST / 2) : -1;
}

bool plc_is_standard_pin(const char *name)
{
    return name && formal_rank(name) >= 0;
}

static int compare_formals(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
    const char *a = ((const struct call_argument *)first)->name;
    const char *b = ((const struct call_argument *)second)->name;
    return a && b ? formal_rank(a) - formal_rank(b) : 0;
}

static void call_standard(struct lowering *self, struct call *call)
{
    struct operand *operands = POOL_NEW(self->pool, struct operand, call->count);
    size_t count = 0;
    g_qsort_with_data(call->arguments, (gint)call->count, sizeof *call->arguments, compare_formals,
                      NULL);
    for (size_t i = 0; i < call->count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (argument->name &&
            (argument->is_output ? !is_among(argument->name, "ENO OUT")
                                 : is_input(argument) && formal_rank(argument->name) < 0)) {
            FAIL(self, argument->where, "%s has no pin '%s'", call->name, argument->name);
        }
        if (is_input(argument)) {
            operands[count++] = plc_save(self, argument->operand);
        }
    }
    uint32_t outer = self->guard;
    self->guard = term_and(self->terms, outer, call->is_enabled);
    call->result = zero_unless(self, call->is_enabled,
                               plc_apply(self, call->name, operands, count, call->where));
    self->guard = outer;
    for (size_t i = 0; i < call->count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (argument->is_output) {
            write_output(self, call, argument,
                         same_name(argument->name, "ENO")
                             ? plc_operand(&bool_type, call->is_enabled)
                             : call->result,
                         true);
        }
    }
}

static void spoil_place(struct lowering *self, struct operand place, struct span where,
                        const char *reason)
{
    plc_count_items(self, (size_t)place.count * place.type->size);
    for (uint32_t i = 0; i < place.count; i++) {
        for (uint32_t k = 0; k < place.type->size; k++) {
            uint32_t cell = self->facts[place.cells[i] + k].alias;
            if (self->facts[cell].rule == NO_INPUT) {
                plc_spoil_cell(self, cell, where, reason);
            }
        }
    }
}

/* Code that is not in the file may write what it is passed, and the globals. */
static void call_unknown(struct lowering *self, struct call *call, const char *name,
                         const char *reason)
{
    if (self->is_query) {
        FAIL(self, call->where, "%s", reason);
    }
    bool is_harmless = plc_is_harmless(name);
    call->result = plc_unknown(self, call->where, reason);
    call->instance = call->result;
    for (size_t i = 0; i < call->count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (argument->is_output) {
            plc_assign(self, argument->operand, call->result, argument->where);
        } else if (argument->may_be_written && !is_harmless && argument->operand.cells) {
            spoil_place(self, argument->operand, call->where, reason);
        }
    }
    self->unknown_callee = is_harmless ? self->unknown_callee : reason;
    for (size_t i = 0; !is_harmless && i < self->allocated_globals; i++) {
        const struct plc_member *global = self->globals[i];
        if (!global->declaration->is_constant) {
            spoil_place(self, plc_place_at(self, global->type, global->offset), call->where,
                        reason);
        }
    }
}

struct plc_member *plc_formal(struct lowering *self, const struct plc_type *type,
                              const struct call_argument *argument, size_t *next)
{
    if (argument->name) {
        struct plc_member *member = plc_member_of(self, type, argument->name);
        if (!member || member->declaration->section >= SECTION_TEMPORARY) {
            FAIL(self, argument->where, "%s has no pin '%s'", type->name, argument->name);
        }
        return member;
    }
    while (*next < type->member_count) {
        struct plc_member *member = type->members[(*next)++];
        enum section section = member->declaration->section;
        if (section == SECTION_INPUT || section == SECTION_IN_OUT) {
            return member;
        }
    }
    FAIL(self, argument->where, "%s has no more inputs", type->name);
}

static void bind(struct lowering *self, struct frame *frame, const char *name,
                 struct operand operand)
{
    struct binding binding = {name, operand, frame->bindings};
    frame->bindings = pool_copy(self->pool, &binding, sizeof binding);
}

static void pass_by_reference(struct lowering *self, const struct call_argument *argument,
                              const struct plc_member *member, struct frame *frame)
{
    const struct plc_type *type = argument->operand.type;
    if (!type || (!argument->operand.cells && type->sort != SORT_OPAQUE)) {
        FAIL(self, argument->where, "'%s' is a VAR_IN_OUT, and takes a variable",
             member->declaration->name);
    }
    if (member->type->sort == SORT_OPAQUE && type->sort != SORT_OPAQUE) {
        plc_spoil_all(self, argument->where, member->type->reason);
    } else if (type->sort != SORT_OPAQUE && !plc_has_same_shape(member->type, type)) {
        FAIL(self, argument->where, "'%s' is a VAR_IN_OUT of type %s, but this is %s",
             member->declaration->name, member->type->name, type->name);
    }
    bind(self, frame, member->declaration->name, argument->operand);
}

static void pass_inputs(struct lowering *self, const struct call *call, struct frame *frame)
{
    for (size_t i = 0, next = 0; i < call->count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (is_input(argument) || (is_enable(argument) && plc_member_of(self, frame->type, "EN"))) {
            struct plc_member *formal = plc_formal(self, frame->type, argument, &next);
            if (formal->declaration->section == SECTION_IN_OUT) {
                pass_by_reference(self, argument, formal, frame);
            } else {
                plc_assign(self, plc_member_place(self, call->instance, formal), argument->operand,
                           argument->where);
            }
        }
    }
}

static void start_afresh(struct lowering *self, uint32_t first, uint32_t count)
{
    for (uint32_t cell = first; cell < first + count; cell++) {
        const struct scan_cell *about = &self->program->cells[cell];
        if (self->facts[cell].opacity && self->facts[cell].type->sort != SORT_OPAQUE) {
            plc_spoil_cell(self, cell, self->facts[cell].where, self->facts[cell].opacity);
        } else if (about->kind != SCAN_AGE) {
            plc_write_cell(self, cell, term_constant(self->terms, about->initial));
        }
    }
}

static void prepare_members(struct lowering *self, struct frame *frame)
{
    plc_count_items(self, frame->type->member_count);
    for (size_t i = 0; i < frame->type->member_count; i++) {
        const struct plc_member *member = frame->type->members[i];
        const struct declaration *declaration = member->declaration;
        uint32_t cell = frame->base + member->offset;
        bool is_local_to_call =
            frame->type->unit->kind == UNIT_FUNCTION && !same_name(declaration->name, "ENO") &&
            (declaration->section == SECTION_LOCAL || declaration->section == SECTION_OUTPUT);
        if (declaration->section == SECTION_TEMPORARY || is_local_to_call) {
            start_afresh(self, cell, member->type->size);
        } else if (declaration->trigger && plc_is_stored(member)) {
            uint32_t memory =
                plc_memory(self, &bool_type, "edge", declaration->where, declaration->where);
            uint32_t level = plc_term(self, plc_place_at(self, member->type, cell), &bool_type,
                                      declaration->where);
            bind(self, frame, declaration->name,
                 plc_operand(&bool_type, plc_edge(self, declaration->trigger, level, memory)));
        }
    }
}

static bool is_running(const struct frame *frame, const struct plc_type *type)
{
    while (frame && !(frame->type && frame->type->unit == type->unit)) {
        frame = frame->caller;
    }
    return frame != NULL;
}

/* Runs the action, or else the body. */
static void run_frame(struct lowering *self, struct frame *frame, const struct routine *action)
{
    const struct unit *unit = frame->type->unit;
    struct span where = self->where;
    const char *origin = self->origin;
    plc_enter(&self->context, where);
    frame->caller = self->frame;
    frame->return_label = plc_label(self);
    self->frame = frame;
    self->origin = unit->is_standard ? origin : unit->name;
    if (action) {
        plc_run_action(self, action);
    } else {
        prepare_members(self, frame);
        plc_run_body(self, unit->body);
    }
    plc_place_label(self, frame->return_label);
    self->frame = frame->caller;
    self->where = where;
    self->origin = origin;
    plc_leave(&self->context);
}

static struct frame frame_at(struct lowering *self, struct operand instance)
{
    uint32_t base = instance.cells[0];
    const struct plc_member *enable = plc_member_of(self, instance.type, "ENO");
    const char *name =
        plc_is_stored(enable) ? self->program->cells[base + enable->offset].name : "";
    struct frame frame = {instance.type, base, .path = name};
    plc_count_items(self, self->top_count);
    for (size_t i = 0; i < self->top_count; i++) {
        if (self->tops[i].place.type == instance.type && self->tops[i].place.cells[0] == base) {
            frame.bindings = self->tops[i].bindings;
        }
    }
    return frame;
}

static void call_instance(struct lowering *self, struct call *call, const struct routine *action)
{
    const struct plc_type *type = call->instance.type;
    struct frame frame = frame_at(self, call->instance);
    if (self->frame->type == type && self->frame->base == frame.base) {
        frame.bindings = self->frame->bindings;
    }
    pass_inputs(self, call, &frame);
    struct operand enabled_out =
        plc_member_place(self, call->instance, plc_member_of(self, type, "ENO"));
    plc_assign(self, enabled_out, plc_operand(&bool_type, call->is_enabled), call->where);
    uint32_t end = plc_skip_unless(self, term_and(self->terms, self->guard, call->is_enabled));
    run_frame(self, &frame, action);
    plc_place_label(self, end);
    for (size_t i = 0, next = 0; i < call->count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (argument->is_output) {
            write_output(
                self, call, argument,
                plc_member_place(self, call->instance, plc_formal(self, type, argument, &next)),
                type->unit->kind == UNIT_FUNCTION);
        }
    }
}

/* An element of an array is called by trying each. */
static void call_block(struct lowering *self, struct call *call)
{
    const struct operand instance = call->instance;
    const struct routine *action = plc_find_routine(self, instance.type->unit->actions, call->name);
    if (self->is_query) {
        FAIL(self, call->where, "a query cannot call a function block");
    }
    if (!action && is_running(self->frame, instance.type)) {
        call->result = plc_spoil_all(self, call->where, "recursion is not supported");
        return;
    }
    for (uint32_t i = 0; i < instance.count; i++) {
        uint32_t is_chosen = instance.count == 1
                                 ? TERM_TRUE
                                 : term_binary(self->terms, TERM_EQUAL, FORM_I64, instance.position,
                                               term_constant(self->terms, i));
        uint32_t end = plc_skip_unless(self, is_chosen);
        struct call one = *call;
        one.instance = plc_place_at(self, instance.type, instance.cells[i]);
        call_instance(self, &one, action);
        plc_place_label(self, end);
    }
}

static void call_function(struct lowering *self, struct call *call, const struct unit *unit)
{
    const struct plc_type *type = plc_unit_type(self, unit);
    if (type->sort == SORT_OPAQUE || is_running(self->frame, type)) {
        call->instance = call->result = plc_spoil_all(
            self, call->where, type->reason ? type->reason : "recursion is not supported");
        return;
    }
    const char *path =
        pool_printf(self->pool, "%s.%s_%u", self->frame->path, unit->name, call->where.begin);
    call->instance = plc_allocate_call(self, type, path);
    start_afresh(self, call->instance.cells[0], type->size);
    call_instance(self, call, NULL);
    if (unit->result) {
        call->result = zero_unless(
            self, call->is_enabled,
            plc_member_place(self, call->instance, plc_member_of(self, type, unit->name)));
    }
}

static void call_by_name(struct lowering *self, struct call *call)
{
    const struct unit *unit = plc_find_unit(self, call->name);
    if (unit && unit->kind == UNIT_BLOCK) {
        FAIL(self, call->where, "%s is a function block; call an instance of it", unit->name);
    }
    if (unit) {
        call_function(self, call, unit);
    } else if (plc_is_function(self, call->name)) {
        call_standard(self, call);
    } else if (is_among(call->name, "ADR REF BITADR __NEW") ||
               (self->frame->type && self->frame->type->unit->has_methods)) {
        call->instance = call->result =
            plc_spoil_all(self, call->where, "pointers and methods are not supported");
    } else {
        call_unknown(self, call, call->name,
                     pool_printf(self->pool,
                                 plc_is_harmless(call->name) ? "%s is not supported"
                                                             : "%s is not in the file",
                                 call->name));
    }
}

void plc_call(struct lowering *self, struct call *call)
{
    const struct plc_type *type = call->instance.type;
    call->is_enabled = TERM_TRUE;
    for (size_t i = 0; i < call->count; i++) {
        if (is_enable(&call->arguments[i])) {
            uint32_t level =
                plc_term(self, call->arguments[i].operand, &bool_type, call->arguments[i].where);
            call->is_enabled = plc_save(self, plc_operand(&bool_type, level)).term;
        }
    }
    if (plc_seeks_constant(self) &&
        (type || plc_find_unit(self, call->name) || !plc_is_function(self, call->name))) {
        call->result = plc_unknown(self, call->where, "this is not a constant");
    } else if (!type) {
        call_by_name(self, call);
    } else if (type->sort == SORT_BLOCK) {
        call_block(self, call);
    } else if (type->is_wild) {
        call->result = plc_spoil_all(self, call->where, type->reason);
    } else if (type->sort == SORT_OPAQUE) {
        call_unknown(self, call, type->name, type->reason);
    } else {
        FAIL(self, call->where, "this is %s, which cannot be called", type->name);
    }
}
