#include "core/lang/plc/lower.h"

static void run_statements(struct lowering *self, struct phrase *statements);

/* What the standard blocks do is put down to their calls. */
static void stand_at(struct lowering *self, struct span where)
{
    self->where = self->frame->type->unit->is_standard ? self->where : where;
}

static void run_assignment(struct lowering *self, struct phrase *statement)
{
    if (statement->body) {
        run_statements(self, statement->body);
    }
    struct operand target = plc_expression(self, statement->first, NULL);
    enum storage storage = same_name(statement->text, "S")   ? STORAGE_SET
                           : same_name(statement->text, "R") ? STORAGE_RESET
                                                             : STORAGE_NONE;
    plc_store(self, target, storage, plc_expression(self, statement->second, target.type),
              target.cells ? statement->second->where : statement->where);
}

static uint32_t compared(struct lowering *self, const char *name, struct operand first,
                         struct phrase *second)
{
    struct operand result =
        plc_operate(self, name, first, plc_expression(self, second, first.type), second->where);
    return plc_term(self, result, &bool_type, second->where);
}

static uint32_t matches(struct lowering *self, struct operand selector, struct phrase *labels)
{
    uint32_t match = TERM_FALSE;
    for (struct phrase *label = labels; label; label = label->next) {
        uint32_t own = compared(self, label->kind == PHRASE_RANGE ? "GE" : "EQ", selector,
                                label->kind == PHRASE_RANGE ? label->first : label);
        if (label->kind == PHRASE_RANGE) {
            own = term_and(self->terms, own, compared(self, "LE", selector, label->second));
        }
        match = term_or(self->terms, match, own);
        match = label->next ? plc_save(self, plc_operand(&bool_type, match)).term : match;
    }
    return match;
}

/* IF and CASE. */
static void run_branches(struct lowering *self, struct phrase *statement)
{
    struct operand selector = {0};
    if (statement->kind == PHRASE_CASE) {
        selector = plc_save(self, plc_expression(self, statement->second, NULL));
    }
    uint32_t end = plc_label(self);
    for (struct phrase *branch = statement->first; branch; branch = branch->next) {
        stand_at(self, branch->where);
        uint32_t is_taken = !branch->first ? TERM_TRUE
                            : statement->kind == PHRASE_CASE
                                ? matches(self, selector, branch->first)
                                : plc_term_of(self, branch->first, &bool_type);
        uint32_t next = plc_skip_unless(self, is_taken);
        run_statements(self, branch->body);
        plc_jump(self, end, branch->next != NULL);
        plc_place_label(self, next);
    }
    plc_place_label(self, end);
}

static struct operand step_of(struct lowering *self, struct phrase *loop)
{
    return loop->third ? plc_save(self, plc_expression(self, loop->third, NULL))
                       : plc_integer(self, 1);
}

static uint32_t counts_on(struct lowering *self, struct phrase *loop, struct operand counter)
{
    struct operand is_down =
        plc_operate(self, "LT", step_of(self, loop), plc_integer(self, 0), loop->where);
    struct operand last = plc_save(self, plc_expression(self, loop->second, counter.type));
    uint32_t above = plc_operate(self, "GE", counter, last, loop->where).term;
    return term_if(self->terms, FORM_BOOL, is_down.term, above,
                   plc_operate(self, "LE", counter, last, loop->where).term);
}

static void run_loop(struct lowering *self, struct phrase *loop)
{
    struct frame *frame = self->frame;
    uint32_t outer[] = {frame->exit_label, frame->continue_label};
    uint32_t top = plc_label(self);
    frame->exit_label = plc_label(self);
    frame->continue_label = plc_label(self);
    struct operand counter = {0};
    if (loop->kind == PHRASE_FOR) {
        run_statements(self, loop->first);
        counter = loop->first->first ? plc_expression(self, loop->first->first, NULL) : counter;
    }
    plc_place_label(self, top);
    if (loop->kind != PHRASE_REPEAT) {
        uint32_t goes_on = loop->kind == PHRASE_FOR ? counts_on(self, loop, counter)
                                                    : plc_term_of(self, loop->first, &bool_type);
        plc_jump(self, frame->exit_label, term_not(self->terms, goes_on));
    }
    run_statements(self, loop->body);
    plc_place_label(self, frame->continue_label);
    stand_at(self, loop->where);
    if (loop->kind == PHRASE_FOR) {
        plc_assign(self, counter,
                   plc_operate(self, "ADD", counter, step_of(self, loop), loop->where),
                   loop->where);
    } else if (loop->kind == PHRASE_REPEAT) {
        plc_jump(self, frame->exit_label, plc_term_of(self, loop->first, &bool_type));
    }
    plc_jump(self, top, TERM_TRUE);
    plc_place_label(self, frame->exit_label);
    frame->exit_label = outer[0];
    frame->continue_label = outer[1];
}

static void run_statement(struct lowering *self, struct phrase *statement)
{
    const struct frame *frame = self->frame;
    switch (statement->kind) {
    case PHRASE_ASSIGN:
        run_assignment(self, statement);
        break;
    case PHRASE_IF:
    case PHRASE_CASE:
        run_branches(self, statement);
        break;
    case PHRASE_FOR:
    case PHRASE_WHILE:
    case PHRASE_REPEAT:
        run_loop(self, statement);
        break;
    case PHRASE_EXIT:
    case PHRASE_CONTINUE:
        if (!frame->exit_label) {
            FAIL(self, statement->where, "this is not inside a loop");
        }
        plc_jump(self, statement->kind == PHRASE_EXIT ? frame->exit_label : frame->continue_label,
                 TERM_TRUE);
        break;
    case PHRASE_RETURN:
        plc_jump(self, frame->return_label, TERM_TRUE);
        break;
    case PHRASE_FOREIGN:
        plc_spoil_all(self, statement->where, statement->text);
        break;
    default:
        plc_expression(self, statement, NULL);
    }
}

static void run_statements(struct lowering *self, struct phrase *statements)
{
    for (struct phrase *statement = statements; statement; statement = statement->next) {
        plc_enter(&self->context, statement->where);
        stand_at(self, statement->where);
        run_statement(self, statement);
        plc_leave(&self->context);
    }
}

/* The phrases go with the project, which outlives any one lowering. */
static struct phrase *phrases_of(struct lowering *self, struct body *body)
{
    if (!body->is_parsed) {
        self->context.pool = self->plc->pool;
        struct st_reader reader = st_open(&self->context, body->where, false);
        reader.word_count += self->plc->word_count;
        body->phrases =
            body->kind == BODY_STATEMENTS ? st_statements(&reader) : st_instructions(&reader);
        st_expect_end(&reader);
        self->plc->word_count = reader.word_count;
        self->context.pool = self->pool;
        body->is_parsed = true;
    }
    return body->phrases;
}

void plc_run_body(struct lowering *self, struct body *body)
{
    for (; body; body = body->next) {
        if (body->reason) {
            plc_spoil_all(self, body->where, body->reason);
        } else if (body->kind == BODY_STATEMENTS) {
            run_statements(self, phrases_of(self, body));
        } else if (body->kind == BODY_INSTRUCTIONS) {
            plc_run_list(self, phrases_of(self, body));
        } else if (body->kind == BODY_DIAGRAM) {
            plc_run_diagram(plc_wire_up(self, &body->diagram));
        } else {
            plc_run_chart(self, body);
        }
    }
}

/* False if the routine is running already. */
static bool enter_routine(struct lowering *self, const struct routine *routine, struct frame *frame)
{
    for (const struct frame *outer = self->frame; outer; outer = outer->caller) {
        if (outer->routine == routine) {
            plc_spoil_all(self, routine->where, "recursion is not supported");
            return false;
        }
    }
    *frame = *self->frame;
    frame->caller = self->frame;
    frame->routine = routine;
    frame->return_label = plc_label(self);
    frame->exit_label = frame->continue_label = 0;
    self->frame = frame;
    return true;
}

static void leave_routine(struct lowering *self)
{
    plc_place_label(self, self->frame->return_label);
    self->frame = self->frame->caller;
}

void plc_run_action(struct lowering *self, const struct routine *action)
{
    const char *origin = self->origin;
    struct frame frame;
    if (enter_routine(self, action, &frame)) {
        if (action->name) {
            self->origin = pool_printf(self->pool, "%s, action %s", frame.type->name, action->name);
        }
        plc_run_body(self, action->body);
        leave_routine(self);
    }
    self->origin = origin;
}

/* In ST a condition is an expression, perhaps after ":=", or else code that assigns its name. */
static struct operand run_condition_body(struct lowering *self, const struct routine *routine)
{
    struct body *body = routine->body;
    if (body->kind == BODY_INSTRUCTIONS) {
        return plc_run_list(self, phrases_of(self, body));
    }
    if (body->kind == BODY_STATEMENTS && !body->is_parsed) {
        struct st_reader reader = st_open(&self->context, body->where, false);
        if (st_accept(&reader, ":=") ||
            (!st_sees_next(&reader, ":=") && !st_sees(&reader, "IF CASE"))) {
            struct phrase *expression = st_expression(&reader);
            st_accept(&reader, ";");
            st_expect_end(&reader);
            self->where = expression->where;
            return plc_expression(self, expression, NULL);
        }
    }
    plc_run_body(self, body);
    return (struct operand){0};
}

uint32_t plc_run_condition(struct lowering *self, const struct routine *routine)
{
    uint32_t cell = plc_memory(self, &bool_type, "condition", routine->where, routine->where);
    struct binding result = {routine->name, plc_place_at(self, &bool_type, cell),
                             self->frame->bindings};
    struct frame frame;
    if (enter_routine(self, routine, &frame)) {
        frame.bindings = &result;
        self->facts[cell].is_written = false;
        struct operand value = run_condition_body(self, routine);
        if (!self->facts[cell].is_written && (value.type || !routine->body->reason)) {
            plc_assign(self, result.operand, value, routine->where);
        }
        leave_routine(self);
    }
    return plc_read_cell(self, cell);
}
