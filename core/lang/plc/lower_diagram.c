/* Ladder and function block diagrams. Each consumer, a sink or the pin of a block, first pulls: the
 * blocks upstream run. Then it reads the contacts and wires in between. */
#include "core/lang/plc/lower.h"

enum { ROW_HEIGHT = 10 };

struct box_state {
    bool is_pulled, is_being_read;
    const struct pin *reader; /* for whom `value` was read */
    struct operand value;
    struct call call; /* of a block that has run */
    uint32_t label;
};

struct circuitry {
    struct lowering *lowering;
    const struct diagram *diagram;
    struct box_state *states; /* by box */
    const char *origin;
    uint32_t scope; /* of its labels */
};

struct circuitry *plc_wire_up(struct lowering *self, const struct diagram *diagram)
{
    struct circuitry circuitry = {self, diagram,
                                  POOL_NEW(self->pool, struct box_state, diagram->count),
                                  self->origin, plc_label(self)};
    return pool_copy(self->pool, &circuitry, sizeof circuitry);
}

static void stand_at(struct circuitry *self, const struct box *box)
{
    struct lowering *lowering = self->lowering;
    lowering->where = box->where;
    lowering->origin = pool_printf(lowering->pool, "%s, %s %u", self->origin,
                                   self->diagram->is_ladder ? "rung" : "network", box->rung);
}

static bool is_wired(const struct pin *pin)
{
    return pin->wires || pin->expression;
}

static struct operand modified(struct circuitry *self, struct operand value,
                               struct modifiers modifiers, struct span where, struct span reader)
{
    struct lowering *lowering = self->lowering;
    value = modifiers.is_negated ? plc_invert(lowering, value, where) : value;
    if (modifiers.trigger) {
        uint32_t level = plc_term(lowering, value, &bool_type, where);
        uint32_t memory = plc_memory(lowering, &bool_type, "edge", where, reader);
        value = plc_operand(&bool_type, plc_edge(lowering, modifiers.trigger, level, memory));
    }
    return value;
}

static const struct pin *find_pin(struct circuitry *self, const struct pin *pins, const char *name)
{
    while (pins && !same_name(pins->name, name)) {
        plc_count_items(self->lowering, 1);
        pins = pins->next;
    }
    return pins;
}

static const struct pin *output_of(struct circuitry *self, const struct wire *wire)
{
    const struct box *block = wire->from;
    const struct pin *found = find_pin(self, block->outputs, wire->pin);
    found = found ? found : find_pin(self, block->inputs, wire->pin);
    size_t count = found != NULL;
    for (const struct pin *pin = block->outputs; !wire->pin && pin; pin = pin->next) {
        if (!same_name(pin->name, "ENO") || (!found && !pin->next)) {
            found = pin;
            count++;
        }
    }
    if (!found || count > 1) {
        FAIL(self->lowering, wire->where, "this wire does not say which output of %s it comes from",
             block->name);
    }
    return found;
}

/* A function has no instance, so a cell of the diagram keeps each of its outputs. A wire that loops
 * back reads that before its type is known. */
static struct operand kept_output(struct circuitry *self, const struct pin *pin,
                                  const struct plc_type *type)
{
    struct lowering *lowering = self->lowering;
    uint32_t cell = plc_memory(lowering, type, "output", pin->where, pin->where);
    struct cell_facts *facts = &lowering->facts[cell];
    if (!facts->is_written && type != &literal_type) {
        if (facts->is_read && type->sort == SORT_REAL) {
            facts->opacity = "a real that loops back through a function is not supported";
        }
        facts->type = type;
        lowering->program->cells[cell].form = type->form;
        lowering->program->cells[cell].range = form_range(type->form);
    }
    return plc_place_at(lowering, facts->type, cell);
}

static struct operand own_output(struct circuitry *self, const struct call *call,
                                 const struct pin *pin)
{
    struct lowering *lowering = self->lowering;
    const struct plc_type *type = call->instance.type;
    if (type && type->sort == SORT_OPAQUE) {
        return call->instance;
    }
    struct plc_member *member = type ? plc_member_of(lowering, type, pin->name) : NULL;
    if (member && !(type->unit->kind == UNIT_FUNCTION && same_name(pin->name, type->name))) {
        return plc_member_place(lowering, call->instance, member);
    }
    if (same_name(pin->name, "ENO")) {
        return plc_operand(&bool_type, call->is_enabled);
    }
    if (type && type->unit->kind != UNIT_FUNCTION) {
        FAIL(lowering, pin->where, "%s has no pin '%s'", type->name, pin->name ? pin->name : "");
    }
    return call->result;
}

static struct call begin_call(struct circuitry *self, const struct box *block)
{
    struct lowering *lowering = self->lowering;
    struct phrase *callee = block->expression;
    struct call call = {block->where, .name = block->name};
    if (callee || !plc_is_function(lowering, block->name)) {
        call = block->code
                   ? call
                   : plc_begin_call(lowering, callee ? callee
                                                     : phrase_new(&lowering->context, PHRASE_NAME,
                                                                  block->where, block->name));
    }
    call.where = block->where;
    return call;
}

static struct operand raw_output(struct circuitry *self, const struct box *block,
                                 const struct pin *pin)
{
    const struct box_state *state = &self->states[block->index];
    struct call call = state->call.where.source ? state->call : begin_call(self, block);
    const struct plc_type *type = call.instance.type;
    if (type && (type->sort != SORT_BLOCK || type->unit->kind != UNIT_FUNCTION)) {
        if (type->sort != SORT_BLOCK && type->sort != SORT_OPAQUE) {
            FAIL(self->lowering, block->where, "this is %s, which cannot be called", type->name);
        }
        return own_output(self, &call, pin);
    }
    if (state->call.where.source) {
        struct operand output = own_output(self, &call, pin);
        if (!output.type || output.type->sort >= SORT_OPAQUE) {
            return output;
        }
    }
    return kept_output(self, pin, same_name(pin->name, "ENO") ? &bool_type : &literal_type);
}

static struct operand read_wires(struct circuitry *self, const struct pin *pin,
                                 const struct pin *reader);

static struct operand read_contact(struct circuitry *self, const struct box *box,
                                   const struct pin *reader)
{
    struct lowering *lowering = self->lowering;
    uint32_t power =
        plc_term(lowering, read_wires(self, &box->input, reader), &bool_type, box->where);
    struct operand level =
        modified(self, plc_expression(lowering, box->expression, NULL), box->input.modifiers,
                 box->where, lowering->is_codesys ? box->where : reader->where);
    return plc_operand(&bool_type, term_and(lowering->terms, power,
                                            plc_term(lowering, level, &bool_type, box->where)));
}

static struct operand read_box(struct circuitry *self, const struct box *box,
                               const struct pin *reader)
{
    struct lowering *lowering = self->lowering;
    bool has_variable =
        box->kind == BOX_CONTACT || box->kind == BOX_SOURCE || box->kind == BOX_VARIABLE;
    if (box->kind == BOX_RAIL || box->kind == BOX_FOREIGN) {
        return box->kind == BOX_RAIL ? plc_operand(&bool_type, TERM_TRUE)
                                     : plc_unknown(lowering, box->where, box->name);
    }
    if (has_variable && !box->expression) {
        FAIL(lowering, box->where, "this names no variable");
    }
    if (box->kind == BOX_SOURCE || box->kind == BOX_VARIABLE) {
        return modified(self, plc_expression(lowering, box->expression, NULL), box->output,
                        box->where, lowering->is_codesys ? box->where : reader->where);
    }
    if (!is_wired(&box->input)) {
        FAIL(lowering, box->where, "nothing is wired to this, but its output is used");
    }
    return plc_save(lowering, box->kind == BOX_CONTACT ? read_contact(self, box, reader)
                                                       : read_wires(self, &box->input, reader));
}

static struct operand read_wire(struct circuitry *self, const struct wire *wire,
                                const struct pin *reader)
{
    struct lowering *lowering = self->lowering;
    const struct box *box = wire->from;
    struct box_state *state = &self->states[box->index];
    if (state->is_being_read) {
        FAIL(lowering, wire->where, "this wire closes a loop that has no block or variable in it");
    }
    /* CODESYS reads a contact once in a scan. */
    bool is_known = state->reader == reader || (state->reader && lowering->is_codesys &&
                                                (!state->value.cells || box->kind == BOX_CONTACT));
    if (box->kind != BOX_BLOCK && is_known) {
        return state->value;
    }
    plc_enter(&lowering->context, wire->where);
    state->is_being_read = true;
    const struct pin *pin = box->kind == BOX_BLOCK ? output_of(self, wire) : NULL;
    if (!pin) {
        state->value = read_box(self, box, reader);
    } else if (pin->is_in_out) {
        state->value = read_wires(self, pin, reader);
    } else {
        state->value =
            modified(self, raw_output(self, box, pin), pin->modifiers, pin->where, reader->where);
    }
    state->reader = reader;
    state->is_being_read = false;
    plc_leave(&lowering->context);
    return state->value;
}

static struct operand read_wires(struct circuitry *self, const struct pin *pin,
                                 const struct pin *reader)
{
    struct lowering *lowering = self->lowering;
    if (!pin->wires) {
        return pin->expression ? plc_expression(lowering, pin->expression, NULL)
                               : (struct operand){0};
    }
    struct operand value = read_wire(self, pin->wires, reader);
    for (const struct wire *wire = pin->wires->next; wire; wire = wire->next) {
        value = plc_save(lowering, value);
        value = plc_operate(lowering, "OR", value, read_wire(self, wire, reader), wire->where);
    }
    return value;
}

static void pull_box(struct circuitry *self, const struct box *box);

static void pull(struct circuitry *self, const struct pin *pin)
{
    for (const struct wire *wire = pin->wires; wire; wire = wire->next) {
        pull_box(self, wire->from);
    }
}

static struct operand read_pin(struct circuitry *self, const struct pin *pin)
{
    return modified(self, read_wires(self, pin, pin), pin->modifiers, pin->where, (struct span){0});
}

static void store_outputs(struct circuitry *self, const struct box *block, const struct call *call)
{
    struct lowering *lowering = self->lowering;
    bool is_function = !call->instance.type || !call->instance.type->unit ||
                       call->instance.type->unit->kind == UNIT_FUNCTION;
    for (const struct pin *pin = block->outputs; pin; pin = pin->next) {
        if (!is_function && !pin->expression) {
            continue;
        }
        struct operand value = own_output(self, call, pin);
        if (is_function && value.type && plc_is_scalar(value.type)) {
            plc_assign(lowering,
                       kept_output(self, pin,
                                   value.type->sort == SORT_OPAQUE ? &literal_type : value.type),
                       value, pin->where);
        }
        if (pin->expression) {
            uint32_t end = plc_skip_unless(
                lowering, same_name(pin->name, "ENO") ? TERM_TRUE : call->is_enabled);
            plc_store(
                lowering, plc_expression(lowering, pin->expression, NULL), pin->modifiers.storage,
                modified(self, value, pin->modifiers, pin->where, (struct span){0}), pin->where);
            plc_place_label(lowering, end);
        }
    }
}

static void execute(struct circuitry *self, const struct box *block, struct call *call)
{
    struct lowering *lowering = self->lowering;
    uint32_t level = call->count
                         ? plc_term(lowering, call->arguments[0].operand, &bool_type, block->where)
                         : TERM_TRUE;
    call->is_enabled = plc_save(lowering, plc_operand(&bool_type, level)).term;
    call->result = plc_operand(&bool_type, call->is_enabled);
    uint32_t end = plc_skip_unless(lowering, call->is_enabled);
    plc_run_body(lowering, block->code);
    plc_place_label(lowering, end);
}

/* CODESYS names the pins of standard functions in its own way, so there they go by their order. */
static bool has_standard_pins(const struct circuitry *self, const struct box *block)
{
    bool has_all = !self->lowering->is_codesys;
    for (const struct pin *pin = block->inputs; pin; pin = pin->next) {
        has_all &= same_name(pin->name, "EN") || plc_is_standard_pin(pin->name);
    }
    return has_all;
}

static void run_block(struct circuitry *self, const struct box *block)
{
    struct lowering *lowering = self->lowering;
    for (const struct pin *pin = block->inputs; block->order == 0 && pin; pin = pin->next) {
        pull(self, pin);
    }
    stand_at(self, block);
    struct call call = begin_call(self, block);
    bool is_standard = !call.instance.type && !plc_find_unit(lowering, call.name);
    bool goes_by_order = is_standard && !has_standard_pins(self, block);
    for (const struct pin *pin = block->inputs; pin; pin = pin->next) {
        bool is_enable = same_name(pin->name, "EN");
        struct call_argument argument = {goes_by_order && !is_enable ? NULL : pin->name, pin->where,
                                         .operand = plc_integer(lowering, 0),
                                         .may_be_written = pin->is_in_out};
        if (pin->modifiers.storage) {
            plc_spoil_all(lowering, pin->where, "set and reset on an input pin are not supported");
        }
        if (is_wired(pin)) {
            argument.operand =
                pin->is_in_out ? read_pin(self, pin) : plc_save(lowering, read_pin(self, pin));
        }
        if (is_wired(pin) || (is_standard && !is_enable)) {
            plc_add_argument(lowering, &call, argument);
        }
    }
    if (block->code) {
        execute(self, block, &call);
    } else {
        plc_call(lowering, &call);
    }
    store_outputs(self, block, &call);
    self->states[block->index].call = call;
}

static void pull_box(struct circuitry *self, const struct box *box)
{
    struct box_state *state = &self->states[box->index];
    if (state->is_pulled || box->kind == BOX_VARIABLE) {
        return;
    }
    state->is_pulled = true;
    plc_enter(&self->lowering->context, box->where);
    if (box->kind == BOX_BLOCK) {
        run_block(self, box);
    } else {
        pull(self, &box->input);
    }
    plc_leave(&self->lowering->context);
}

/* A variable box that is wired straight to a block is written only if that was enabled. */
static uint32_t is_fed(struct circuitry *self, const struct box *box)
{
    const struct wire *wire = box->input.wires;
    if (box->kind == BOX_COIL || !wire || wire->next || wire->from->kind != BOX_BLOCK) {
        return TERM_TRUE;
    }
    const struct pin *enable = find_pin(self, wire->from->inputs, "EN");
    const struct call *call = &self->states[wire->from->index].call;
    if (!enable || !is_wired(enable)) {
        return TERM_TRUE;
    }
    const struct pin *enabled = find_pin(self, wire->from->outputs, "ENO");
    return enabled ? plc_term(self->lowering, raw_output(self, wire->from, enabled), &bool_type,
                              box->where)
                   : call->is_enabled;
}

static uint32_t label_of(struct circuitry *self, const struct box *jump)
{
    const struct box_state *state =
        plc_find(self->lowering, &self->lowering->labels, self->scope, jump->name);
    if (!state) {
        FAIL(self->lowering, jump->where, "there is no label '%s'", jump->name);
    }
    return state->label;
}

static void run_sink(struct circuitry *self, const struct box *box)
{
    struct lowering *lowering = self->lowering;
    pull(self, &box->input);
    stand_at(self, box);
    struct operand value = read_pin(self, &box->input);
    if (box->kind == BOX_JUMP || box->kind == BOX_RETURN) {
        plc_jump(lowering,
                 box->kind == BOX_JUMP ? label_of(self, box) : lowering->frame->return_label,
                 plc_term(lowering, value, &bool_type, box->where));
    } else if (box->expression) {
        uint32_t end = plc_skip_unless(lowering, is_fed(self, box));
        plc_store(lowering, plc_expression(lowering, box->expression, NULL),
                  box->input.modifiers.storage, value, box->where);
        plc_place_label(lowering, end);
    }
}

static int rank_of(const struct box *box, bool is_codesys)
{
    bool is_numbered = box->order > 0 && (box->kind != BOX_COIL || is_codesys);
    return is_numbered ? 0 : box->kind == BOX_BLOCK && !is_codesys ? 2 : 1;
}

struct ordering {
    enum rung_order order;
    bool is_codesys;
};

static int compare_boxes(const void *first, const void *second, void *context)
{
    const struct ordering *ordering = context;
    const struct box *a = *(struct box *const *)first;
    const struct box *b = *(struct box *const *)second;
    int rank = rank_of(a, ordering->is_codesys);
    if (rank != rank_of(b, ordering->is_codesys)) {
        return rank - rank_of(b, ordering->is_codesys);
    }
    if (rank == 0 || ordering->order == RUNGS_BY_DOCUMENT) {
        return rank == 0 ? (a->order > b->order) - (a->order < b->order) : 0;
    }
    return abs(a->y - b->y) < ROW_HEIGHT ? a->x - b->x : a->y - b->y;
}

static struct box **sorted_boxes(struct circuitry *self, enum rung_order order, size_t *count)
{
    struct box **boxes = POOL_NEW(self->lowering->pool, struct box *, self->diagram->count);
    *count = 0;
    for (size_t i = 0; i < self->diagram->count; i++) {
        if (self->diagram->boxes[i]->kind >= BOX_BLOCK) {
            boxes[(*count)++] = self->diagram->boxes[i];
        }
    }
    g_qsort_with_data(boxes, (gint)*count, sizeof(struct box *), compare_boxes,
                      &(struct ordering){order, self->lowering->is_codesys});
    return boxes;
}

void plc_run_diagram(struct circuitry *circuitry)
{
    struct lowering *lowering = circuitry->lowering;
    enum rung_order order = lowering->reading->order;
    size_t count = 0;
    struct box **others = sorted_boxes(
        circuitry, order == RUNGS_BY_POSITION ? RUNGS_BY_DOCUMENT : RUNGS_BY_POSITION, &count);
    struct box **boxes = sorted_boxes(circuitry, order, &count);
    for (size_t i = 0; i < count; i++) {
        struct box_state *state = &circuitry->states[boxes[i]->index];
        lowering->reading->hangs_on_order |= boxes[i] != others[i];
        if (boxes[i]->kind == BOX_LABEL) {
            state->label = plc_label(lowering);
            if (!plc_enrol(lowering, &lowering->labels, circuitry->scope, boxes[i]->name, state)) {
                FAIL(lowering, boxes[i]->where, "two labels are named '%s'", boxes[i]->name);
            }
        }
    }
    for (size_t i = 0; i < count; i++) {
        const struct box *box = boxes[i];
        if (box->kind == BOX_BLOCK) {
            pull_box(circuitry, box);
        } else if (box->kind == BOX_LABEL) {
            plc_place_label(lowering, circuitry->states[box->index].label);
        } else if (box->kind == BOX_FOREIGN) {
            stand_at(circuitry, box);
            plc_spoil_all(lowering, box->where, box->name);
        } else if (is_wired(&box->input)) {
            run_sink(circuitry, box);
        }
    }
    lowering->origin = circuitry->origin;
}

uint32_t plc_read_condition(struct circuitry *circuitry, const struct pin *pin, bool pulls)
{
    struct lowering *lowering = circuitry->lowering;
    if (!is_wired(pin)) {
        FAIL(lowering, pin->where, "this transition has no condition");
    }
    const char *origin = lowering->origin;
    /* Blocks also run while the steps before the transition are not active. */
    const struct chart_transition *transition = g_steal_pointer(&lowering->frame->transition);
    if (pulls) {
        pull(circuitry, pin);
    }
    lowering->frame->transition = transition;
    lowering->origin = origin;
    return plc_term(lowering, read_pin(circuitry, pin), &bool_type, pin->where);
}
