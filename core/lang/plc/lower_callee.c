/* Calls as text has them: what is called, and with what. */
#include "core/lang/plc/lower.h"

static struct call begin_named_call(struct lowering *self, const struct phrase *callee)
{
    const struct frame *frame = self->frame;
    struct call call = {callee->where, .name = callee->text};
    if (frame->type && frame->base != NO_CELL &&
        plc_find_routine(self, frame->type->unit->actions, call.name)) {
        call.instance = plc_place_at(self, frame->type, frame->base);
    } else if (plc_look_up(self, callee, &call.instance) &&
               (call.instance.type->sort == SORT_BLOCK ||
                call.instance.type->sort == SORT_OPAQUE)) {
        call.name = NULL;
    } else if (plc_find_unit(self, call.name) || plc_is_function(self, call.name)) {
        call.instance = (struct operand){0};
    }
    return call;
}

struct call plc_begin_call(struct lowering *self, struct phrase *callee)
{
    callee = plc_parsed(self, callee);
    if (callee->kind == PHRASE_NAME) {
        return begin_named_call(self, callee);
    }
    struct call call = {.where = callee->where};
    if (callee->kind == PHRASE_MEMBER && !callee->first->has_call &&
        (callee->first->kind != PHRASE_NAME || plc_look_up(self, callee->first, &call.instance))) {
        call.instance = plc_expression(self, callee->first, NULL);
        if (call.instance.type->unit &&
            plc_find_routine(self, call.instance.type->unit->actions, callee->text)) {
            call.name = callee->text;
            return call;
        }
    } else if (callee->kind == PHRASE_MEMBER && callee->first->kind == PHRASE_NAME &&
               !plc_find_global(self, callee->first->text, callee->text, callee->where)) {
        return begin_named_call(self, callee); /* without its library */
    }
    call.instance = plc_expression(self, callee, NULL);
    if (!call.instance.type) {
        FAIL(self, callee->where, "this cannot be called");
    }
    return call;
}

static bool has_later_call(const struct phrase *argument)
{
    do {
        argument = argument->next;
    } while (argument && !argument->has_call);
    return argument != NULL;
}

void plc_add_arguments(struct lowering *self, struct call *call, struct phrase *arguments)
{
    const struct unit *unit = call->instance.type ? NULL : plc_find_unit(self, call->name);
    const struct plc_type *type = unit ? plc_unit_type(self, unit) : call->instance.type;
    bool is_exposed = true;
    size_t next = 0;
    for (struct phrase *each = arguments; each; each = each->next) {
        struct call_argument argument = {each->text, each->where, .is_output = each->is_output,
                                         each->is_negated, true};
        const struct plc_member *formal =
            type && type->sort == SORT_BLOCK && !same_name(each->text, "EN")
                ? plc_formal(self, type, &argument, &next)
                : NULL;
        argument.operand = plc_expression(self, each->first, formal ? formal->type : NULL);
        is_exposed = each == arguments || each->has_call ? has_later_call(each) : is_exposed;
        bool is_place = each->is_output ||
                        (formal && formal->declaration->section == SECTION_IN_OUT) ||
                        (!formal && !(call->name && plc_is_function(self, call->name)));
        argument.operand =
            is_exposed && !is_place ? plc_save(self, argument.operand) : argument.operand;
        plc_add_argument(self, call, argument);
    }
}

struct operand plc_call_phrase(struct lowering *self, struct phrase *phrase)
{
    struct operand pattern = {0};
    if (plc_lower_pattern(self, phrase, &pattern)) {
        return pattern;
    }
    struct call call = plc_begin_call(self, phrase->first);
    plc_add_arguments(self, &call, phrase->second);
    plc_call(self, &call);
    return call.result;
}

void plc_run_top(struct lowering *self, const struct top *top)
{
    struct call call = {self->where, .instance = top->place};
    plc_add_arguments(self, &call, top->arguments);
    plc_call(self, &call);
}
