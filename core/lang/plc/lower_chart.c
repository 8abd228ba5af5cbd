/* Sequential function charts. A step is active while STEP_IS_ACTIVE. Transitions write
 * STEP_IS_NEXT, which matiec takes over at once and CODESYS at the next call. */
#include "core/lang/plc/lower.h"

struct step_run {
    const struct chart_step *step;
    uint32_t cell;
    uint32_t is_entered, is_left; /* in this call */
    uint32_t is_taken;            /* an earlier alternative has fired */
    uint32_t is_target;           /* a transition to it has fired */
};

/* An action, with all that the steps ask of it. */
struct action_run {
    const char *name;
    const struct routine *routine; /* or NULL for a BOOL variable */
    struct span where;
    struct request {
        const struct association *association;
        const struct step_run *step;
    } * requests;
    size_t request_count, rank;
    uint32_t is_active, was_active, is_reset;
};

struct firing {
    const struct chart_transition *transition;
    uint32_t fires;
};

struct charting {
    struct lowering *lowering;
    struct terms *terms;
    const struct body *body;
    struct circuitry *circuitry;
    struct step_run *steps;
    struct action_run **actions;
    size_t step_count, action_count;
    uint32_t scope; /* of its names */
};

struct operand plc_step_time(struct lowering *self, struct operand step, const char *name)
{
    uint32_t age = plc_value(self, plc_part(self, step, &age_type, STEP_AGE)).term;
    /* A transition only counts while the steps before it are active. */
    const struct chart_transition *transition = self->frame->transition;
    for (const struct phrase *source = transition ? transition->sources : NULL; source;
         source = source->next) {
        if (same_name(source->text, name)) {
            return plc_operand(&age_type, age);
        }
    }
    uint32_t runs =
        plc_value(self, plc_part(self, step, &bool_type, STEP_AGE + AGE_IS_RUNNING)).term;
    uint32_t last = plc_value(self, plc_part(self, step, &age_type, STEP_LAST_TIME)).term;
    return plc_operand(&age_type, term_if(self->terms, FORM_I64, runs, age, last));
}

static uint32_t saved(struct charting *self, uint32_t term)
{
    return plc_save(self->lowering, plc_operand(&bool_type, term)).term;
}

static uint32_t and_not(struct charting *self, uint32_t first, uint32_t second)
{
    return term_and(self->terms, first, term_not(self->terms, second));
}

static uint32_t is_active(struct charting *self, const struct step_run *step)
{
    return plc_read_cell(self->lowering, step->cell + STEP_IS_ACTIVE);
}

static struct step_run *step_named(struct charting *self, const struct phrase *name)
{
    struct step_run *step =
        plc_find(self->lowering, &self->lowering->labels, self->scope, name->text);
    if (!step) {
        FAIL(self->lowering, name->where, "there is no step '%s'", name->text);
    }
    return step;
}

static void add_request(struct charting *self, const struct association *association,
                        const struct step_run *step)
{
    struct lowering *lowering = self->lowering;
    const char *name = association->action ? NULL : association->name;
    if (!association->action && !name) {
        FAIL(lowering, association->where, "this association has no action");
    }
    struct action_run *action =
        name ? plc_find(lowering, &lowering->globals, self->scope, name) : NULL;
    if (!action) {
        const struct routine *routines = lowering->frame->type->unit->actions;
        action = POOL_NEW(lowering->pool, struct action_run, 1);
        *action = (struct action_run){
            name, name ? plc_find_routine(lowering, routines, name) : association->action,
            association->where, .rank = self->action_count};
        /* As text, actions run in the order in which they are declared. */
        action->rank = self->body->chart->is_text && action->routine ? action->routine->where.begin
                                                                     : action->rank;
        *POOL_APPEND(lowering->pool, self->actions, self->action_count) = action;
        plc_enrol(lowering, &lowering->globals, self->scope, name ? name : "", action);
    }
    *POOL_APPEND(lowering->pool, action->requests, action->request_count) =
        (struct request){association, step};
}

static void list_steps(struct charting *self)
{
    struct lowering *lowering = self->lowering;
    const struct frame *frame = lowering->frame;
    bool has_initial = false;
    for (const struct chart_step *step = self->body->chart->steps; step; step = step->next) {
        uint32_t cell = frame->base + plc_member_of(lowering, frame->type, step->name)->offset;
        *POOL_APPEND(lowering->pool, self->steps, self->step_count) =
            (struct step_run){step, .cell = cell};
        lowering->program->cells[cell + STEP_IS_NEXT].initial = step->is_initial;
        lowering->program->cells[cell + STEP_IS_ACTIVE].initial =
            step->is_initial && !lowering->is_codesys;
        has_initial |= step->is_initial;
    }
    if (!has_initial && self->step_count > 0) {
        FAIL(lowering, self->body->where, "this chart has no initial step");
    }
    for (size_t i = 0; i < self->step_count; i++) {
        const struct step_run *step = &self->steps[i];
        plc_enrol(lowering, &lowering->labels, self->scope, step->step->name, step);
        for (const struct association *each = step->step->associations; each; each = each->next) {
            add_request(self, each, step);
        }
    }
}

static void stand_at(struct charting *self, const struct step_run *step)
{
    struct lowering *lowering = self->lowering;
    lowering->where = step->step->where;
    lowering->origin =
        pool_printf(lowering->pool, "%s, step %s", lowering->frame->type->name, step->step->name);
}

/* Makes the next steps the active ones. */
static void move_on(struct charting *self)
{
    struct lowering *lowering = self->lowering;
    for (size_t i = 0; i < self->step_count; i++) {
        struct step_run *step = &self->steps[i];
        stand_at(self, step);
        uint32_t age = step->cell + STEP_AGE;
        uint32_t is_next = plc_read_cell(lowering, step->cell + STEP_IS_NEXT);
        step->is_entered = saved(self, and_not(self, is_next, is_active(self, step)));
        step->is_left = saved(self, and_not(self, is_active(self, step), is_next));
        uint32_t end = plc_skip_unless(lowering, step->is_left);
        plc_write_cell(lowering, step->cell + STEP_LAST_TIME, plc_read_cell(lowering, age));
        plc_stop_age(lowering, age, TERM_TRUE);
        plc_place_label(lowering, end);
        /* matiec also starts afresh the time of a step that leads to itself. */
        plc_start_age(lowering, age, lowering->is_codesys ? step->is_entered : step->is_target);
        plc_write_cell(lowering, step->cell + STEP_IS_ACTIVE, is_next);
    }
}

static uint32_t condition_of(struct charting *self, const struct chart_transition *transition,
                             uint32_t is_enabled)
{
    struct lowering *lowering = self->lowering;
    lowering->where = transition->where;
    lowering->origin = pool_printf(lowering->pool, "%s, a transition", lowering->frame->type->name);
    /* CODESYS works out the conditions of all transitions, and matiec those that are enabled. */
    uint32_t end = plc_skip_unless(lowering, lowering->is_codesys ? TERM_TRUE : is_enabled);
    lowering->frame->transition = transition;
    uint32_t holds = 0;
    if (transition->routine) {
        holds = plc_run_condition(lowering, transition->routine);
        holds = transition->condition.modifiers.is_negated ? term_not(self->terms, holds) : holds;
    } else {
        holds = plc_read_condition(self->circuitry, &transition->condition, lowering->is_codesys);
    }
    lowering->frame->transition = NULL;
    holds = saved(self, holds);
    plc_place_label(lowering, end);
    return term_and(self->terms, is_enabled, holds);
}

static int compare_priorities(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
    const struct chart_transition *a = ((const struct firing *)first)->transition;
    const struct chart_transition *b = ((const struct firing *)second)->transition;
    if (a->has_priority != b->has_priority) {
        return b->has_priority - a->has_priority;
    }
    return (a->priority > b->priority) - (a->priority < b->priority);
}

static void test_transition(struct charting *self, struct firing *firing)
{
    const struct chart_transition *transition = firing->transition;
    bool is_exclusive = self->lowering->is_codesys || transition->has_priority;
    uint32_t is_enabled = transition->sources != NULL;
    for (const struct phrase *name = transition->sources; name; name = name->next) {
        const struct step_run *step = step_named(self, name);
        is_enabled = saved(self, term_and(self->terms, is_enabled,
                                          and_not(self, is_active(self, step), step->is_taken)));
    }
    if (!transition->targets && transition->sources) {
        FAIL(self->lowering, transition->where, "this transition leads to no step");
    }
    firing->fires =
        transition->sources ? saved(self, condition_of(self, transition, is_enabled)) : TERM_FALSE;
    for (const struct phrase *name = transition->sources; is_exclusive && name; name = name->next) {
        struct step_run *step = step_named(self, name);
        step->is_taken = saved(self, term_or(self->terms, step->is_taken, firing->fires));
    }
}

static void fire_transitions(struct charting *self)
{
    struct lowering *lowering = self->lowering;
    struct firing *firings = NULL;
    size_t count = 0;
    for (const struct chart_transition *each = self->body->chart->transitions; each;
         each = each->next) {
        POOL_APPEND(lowering->pool, firings, count)->transition = each;
    }
    g_qsort_with_data(firings, (gint)count, sizeof *firings, compare_priorities, NULL);
    for (size_t i = 0; i < count; i++) {
        test_transition(self, &firings[i]);
    }
    for (size_t i = 0; i < self->step_count; i++) {
        plc_write_cell(lowering, self->steps[i].cell + STEP_IS_NEXT,
                       is_active(self, &self->steps[i]));
    }
    for (size_t i = 0; i < count; i++) {
        for (const struct phrase *name = firings[i].transition->sources; name; name = name->next) {
            uint32_t cell = step_named(self, name)->cell + STEP_IS_NEXT;
            plc_write_cell(lowering, cell,
                           and_not(self, plc_read_cell(lowering, cell), firings[i].fires));
        }
    }
    for (size_t i = 0; i < count; i++) {
        for (const struct phrase *name = firings[i].transition->targets; name; name = name->next) {
            struct step_run *step = step_named(self, name);
            uint32_t cell = step->cell + STEP_IS_NEXT;
            step->is_target = saved(self, term_or(self->terms, step->is_target, firings[i].fires));
            plc_write_cell(lowering, cell,
                           term_or(self->terms, plc_read_cell(lowering, cell), firings[i].fires));
        }
    }
}

static uint32_t is_young(struct charting *self, uint32_t age, const struct association *association)
{
    if (!association->duration) {
        FAIL(self->lowering, association->where, "the qualifier %s needs a duration",
             association->qualifier);
    }
    return plc_is_younger(self->lowering, age,
                          plc_term_of(self->lowering, association->duration, &age_type));
}

/* SD and SL keep a time of their own, from the step's activation until a reset. */
static uint32_t stored_time(struct charting *self, const struct action_run *action,
                            struct request request)
{
    struct lowering *lowering = self->lowering;
    uint32_t age = plc_age(lowering, request.association->where);
    uint32_t runs = plc_read_cell(lowering, age + AGE_IS_RUNNING);
    plc_start_age(lowering, age, and_not(self, is_active(self, request.step), runs));
    plc_stop_age(lowering, age, action->is_reset);
    uint32_t young = is_young(self, age, request.association);
    return term_and(self->terms, runs,
                    same_name(request.association->qualifier, "SL") ? young
                                                                    : term_not(self->terms, young));
}

static uint32_t calls_for(struct charting *self, const struct action_run *action,
                          struct request request)
{
    struct lowering *lowering = self->lowering;
    const char *qualifier = request.association->qualifier;
    uint32_t active = is_active(self, request.step);
    if (is_among(qualifier, "N S R")) {
        return same_name(qualifier, "R") ? TERM_FALSE : active;
    }
    if (is_among(qualifier, "P P1 P0")) {
        return same_name(qualifier, "P0") ? request.step->is_left : request.step->is_entered;
    }
    if (is_among(qualifier, "L D DS")) {
        uint32_t young = is_young(self, request.step->cell + STEP_AGE, request.association);
        return same_name(qualifier, "L") ? term_and(self->terms, active, young)
                                         : and_not(self, active, young);
    }
    if (!is_among(qualifier, "SD SL")) {
        plc_spoil_all(lowering, request.association->where,
                      pool_printf(lowering->pool, "the qualifier %s is not supported", qualifier));
        return TERM_FALSE;
    }
    return stored_time(self, action, request);
}

static void control(struct charting *self, struct action_run *action)
{
    struct lowering *lowering = self->lowering;
    for (size_t i = 0; i < action->request_count; i++) {
        if (same_name(action->requests[i].association->qualifier, "R")) {
            action->is_reset = saved(self, term_or(self->terms, action->is_reset,
                                                   is_active(self, action->requests[i].step)));
        }
    }
    uint32_t store = plc_memory(lowering, &bool_type, "stored", action->where, action->where);
    uint32_t is_called = TERM_FALSE;
    for (size_t i = 0; i < action->request_count; i++) {
        stand_at(self, action->requests[i].step);
        uint32_t calls = calls_for(self, action, action->requests[i]);
        if (is_among(action->requests[i].association->qualifier, "S DS")) {
            plc_write_cell(lowering, store,
                           and_not(self,
                                   term_or(self->terms, plc_read_cell(lowering, store), calls),
                                   action->is_reset));
        } else {
            is_called = saved(self, term_or(self->terms, is_called, calls));
        }
    }
    uint32_t memory = plc_memory(lowering, &bool_type, "active", action->where, action->where);
    action->was_active = saved(self, plc_read_cell(lowering, memory));
    action->is_active =
        saved(self, and_not(self, term_or(self->terms, is_called, plc_read_cell(lowering, store)),
                            action->is_reset));
    plc_write_cell(lowering, memory, action->is_active);
}

static void run_if(struct charting *self, uint32_t condition, const struct routine *routine)
{
    uint32_t end = plc_skip_unless(self->lowering, condition);
    plc_run_action(self->lowering, routine);
    plc_place_label(self->lowering, end);
}

static void write_variable(struct charting *self, const struct action_run *action)
{
    struct lowering *lowering = self->lowering;
    struct st_reader reader = plc_open_option(lowering, "an action", action->name);
    struct phrase *name = st_operand(&reader);
    name->where = lowering->where = action->where;
    lowering->origin =
        pool_printf(lowering->pool, "%s, action %s", lowering->frame->type->name, action->name);
    struct operand variable = plc_expression(lowering, name, NULL);
    if (variable.type->sort != SORT_BOOL && variable.type->sort != SORT_OPAQUE) {
        variable = variable.cells ? variable : (struct operand){0};
        plc_assign(lowering, variable,
                   plc_unknown(lowering, action->where,
                               "an action variable that is no BOOL is not supported"),
                   action->where);
        return;
    }
    uint32_t is_written = term_or(self->terms, action->is_active,
                                  term_or(self->terms, action->was_active, action->is_reset));
    plc_assign_if(lowering, is_written, variable, plc_operand(&bool_type, action->is_active),
                  action->where);
}

static int compare_actions(const void *first, const void *second, void *is_codesys)
{
    const struct action_run *a = *(struct action_run *const *)first;
    const struct action_run *b = *(struct action_run *const *)second;
    if (*(const bool *)is_codesys) {
        return g_ascii_strcasecmp(a->name ? a->name : "", b->name ? b->name : "");
    }
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void control_actions(struct charting *self)
{
    g_qsort_with_data(self->actions, (gint)self->action_count, sizeof(struct action_run *),
                      compare_actions, &self->lowering->is_codesys);
    for (size_t i = 0; i < self->action_count; i++) {
        control(self, self->actions[i]);
    }
    for (size_t i = 0; i < self->action_count; i++) {
        if (!self->actions[i]->routine) {
            write_variable(self, self->actions[i]);
        }
    }
}

/* The active ones, or else those that have just stopped. */
static void run_actions(struct charting *self, bool are_active)
{
    for (size_t i = 0; i < self->action_count; i++) {
        const struct action_run *action = self->actions[i];
        if (action->routine) {
            stand_at(self, action->requests[0].step);
            run_if(self,
                   are_active ? action->is_active
                              : and_not(self, action->was_active, action->is_active),
                   action->routine);
        }
    }
}

static void run_step_actions(struct charting *self, enum step_action kind)
{
    struct lowering *lowering = self->lowering;
    for (size_t i = 0; i < self->step_count; i++) {
        const struct step_run *step = &self->steps[i];
        const char *name = step->step->actions[kind];
        const struct routine *routine =
            plc_find_routine(lowering, lowering->frame->type->unit->actions, name);
        if (name && !routine) {
            FAIL(lowering, step->step->where, "there is no action '%s'", name);
        }
        if (routine) {
            run_if(self,
                   kind == ON_EXIT    ? step->is_left
                   : kind == ON_ENTRY ? step->is_entered
                                      : is_active(self, step),
                   routine);
        }
    }
}

/* Whether these steer a chart depends on settings that an export need not hold. */
static void refuse_flags(struct charting *self)
{
    struct lowering *lowering = self->lowering;
    const struct plc_type *type = lowering->frame->type;
    for (size_t i = 0; i < type->member_count; i++) {
        const struct declaration *flag = type->members[i]->declaration;
        bool steers = is_among(flag->name, "SFCInit SFCReset SFCPause SFCTipMode");
        if (steers || is_among(flag->name, "SFCError SFCTrans")) {
            struct phrase name = {PHRASE_NAME, .where = flag->where, flag->name};
            struct operand place = plc_name(lowering, &name, NULL);
            const char *reason =
                pool_printf(lowering->pool, "the flag %s is not supported%s", flag->name,
                            steers ? ", unless it is always FALSE" : "");
            uint32_t end = plc_skip_unless(
                lowering, steers ? plc_term(lowering, place, &bool_type, flag->where) : TERM_TRUE);
            if (steers) {
                plc_spoil_all(lowering, flag->where, reason);
            } else {
                plc_assign(lowering, place, plc_unknown(lowering, flag->where, reason),
                           flag->where);
            }
            plc_place_label(lowering, end);
        }
    }
}

static void run_as_codesys(struct charting *self)
{
    refuse_flags(self);
    move_on(self);
    for (enum step_action kind = 0; kind < STEP_ACTIONS; kind++) {
        run_step_actions(self, kind);
    }
    control_actions(self);
    run_actions(self, false);
    run_actions(self, true);
    fire_transitions(self);
    plc_run_diagram(self->circuitry);
}

static void run_as_matiec(struct charting *self)
{
    for (size_t i = 0; i < self->step_count; i++) {
        const struct step_run *step = &self->steps[i];
        uint32_t age = step->cell + STEP_AGE;
        if (step->step->is_initial) {
            plc_start_age(self->lowering, age,
                          and_not(self, is_active(self, step),
                                  plc_read_cell(self->lowering, age + AGE_IS_RUNNING)));
        }
    }
    fire_transitions(self);
    move_on(self);
    control_actions(self);
    plc_run_diagram(self->circuitry);
    run_actions(self, true);
}

void plc_run_chart(struct lowering *self, const struct body *body)
{
    const char *origin = self->origin;
    struct charting charting = {self, self->terms, body, plc_wire_up(self, &body->diagram),
                                .scope = plc_label(self)};
    list_steps(&charting);
    (self->is_codesys ? run_as_codesys : run_as_matiec)(&charting);
    self->origin = origin;
}
