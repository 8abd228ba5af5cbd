#include "core/lang/plc/lower.h"

#include "core/lang/spelling.h"

static struct operand constant_value(struct lowering *self, struct plc_member *member)
{
    const struct plc_type *type = plc_member_type(self, member);
    if (member->value) {
        return plc_operand(type, term_constant(self->terms, *member->value));
    }
    struct phrase *initial = plc_initial_phrase(self, member);
    int64_t value = type->preset;
    for (const struct plc_type *named = type; !initial && named; named = named->underlying) {
        initial = named->initial;
    }
    if (initial && !plc_constant(self, member->scope, initial, type, &value)) {
        return plc_unknown(self, initial->where, plc_why_not_constant(initial));
    }
    member->value = pool_copy(self->pool, &value, sizeof value);
    return plc_operand(type, term_constant(self->terms, value));
}

/* `base` is NO_CELL if there is no instance. */
static struct operand variable(struct lowering *self, struct plc_member *member, uint32_t base)
{
    const struct plc_type *type = plc_member_type(self, member);
    if (plc_is_constant(member) && type->sort < SORT_OPAQUE) {
        return constant_value(self, member);
    }
    if (base == NO_CELL || plc_seeks_constant(self)) {
        return plc_unknown(self, self->where, "this is not a constant");
    }
    return plc_place_at(self, type, base + member->offset);
}

static struct operand global(struct lowering *self, struct plc_member *member)
{
    if (!plc_seeks_constant(self)) {
        plc_allocate_globals(self);
    }
    return variable(self, member, 0);
}

static struct operand external(struct lowering *self, const struct plc_member *member)
{
    plc_share_globals(self, member->scope, member->declaration->section);
    return global(
        self, plc_find_global(self, NULL, member->declaration->name, member->declaration->where));
}

static bool find_binding(struct lowering *self, const struct binding *binding, const char *name,
                         struct operand *operand)
{
    while (binding && !same_name(binding->name, name)) {
        plc_count_items(self, 1);
        binding = binding->next;
    }
    *operand = binding ? binding->operand : *operand;
    return binding != NULL;
}

struct operand plc_member_place(struct lowering *self, struct operand whole,
                                struct plc_member *member)
{
    if (member->declaration->section >= SECTION_EXTERNAL) {
        return external(self, member);
    }
    if (plc_is_stored(member)) {
        return plc_part(self, whole, member->type, member->offset);
    }
    struct operand operand = {0};
    for (size_t i = 0; i < self->top_count; i++) {
        const struct top *top = &self->tops[i];
        if (top->place.type == whole.type && top->place.cells[0] == whole.cells[0] &&
            find_binding(self, top->bindings, member->declaration->name, &operand)) {
            return operand;
        }
    }
    return plc_operand(
        plc_opaque_type(self, "a VAR_IN_OUT outside its call is not supported", true),
        plc_unknown(self, self->where, "a VAR_IN_OUT outside its call is not supported").term);
}

static bool look_up_member(struct lowering *self, const char *name, struct operand *operand)
{
    const struct frame *frame = self->frame;
    if (find_binding(self, frame->bindings, name, operand)) {
        return true;
    }
    struct plc_member *member = plc_member_of(self, frame->type, name);
    if (member && member->declaration->section >= SECTION_EXTERNAL) {
        *operand = external(self, member);
    } else if (member && (plc_is_stored(member) || frame->base == NO_CELL)) {
        *operand = variable(self, member, frame->base);
    } else if (member) {
        *operand =
            plc_spoil_all(self, self->where, "a VAR_IN_OUT that is not passed is not supported");
    }
    return member != NULL;
}

static bool is_own(const struct plc_member *member)
{
    return member && member->declaration->section < SECTION_EXTERNAL &&
           (!member->is_implicit || member->step);
}

bool plc_is_ambiguous(struct lowering *self, const char *name)
{
    size_t count = plc_find_global(self, NULL, name, self->where) != NULL;
    plc_count_items(self, self->top_count);
    for (size_t i = 0; i < self->top_count; i++) {
        count += is_own(plc_member_of(self, self->tops[i].place.type, name));
    }
    return count > 1;
}

static bool is_same_place(const struct lowering *self, struct operand first, struct operand second)
{
    return first.cells && second.cells && first.type->size &&
           self->facts[first.cells[0]].alias == self->facts[second.cells[0]].alias;
}

/* In a query: a variable of any instance that runs, or else a global. */
static bool look_up_anywhere(struct lowering *self, const struct phrase *name,
                             struct operand *operand)
{
    struct plc_member *shared = plc_find_global(self, NULL, name->text, name->where);
    bool is_found = shared != NULL;
    *operand = shared ? global(self, shared) : *operand;
    for (size_t i = 0; !name->is_global && i < self->top_count; i++) {
        const struct top *top = &self->tops[i];
        struct plc_member *member = plc_member_of(self, top->place.type, name->text);
        if (!member || member->declaration->section >= SECTION_EXTERNAL ||
            (is_found && !is_own(member))) {
            continue;
        }
        struct operand own = plc_is_constant(member) ? variable(self, member, top->place.cells[0])
                                                     : plc_member_place(self, top->place, member);
        if (is_found && !is_same_place(self, *operand, own)) {
            FAIL(self, name->where, "several variables are named '%s'; write, for example, %s.%s%s",
                 name->text, top->label, name->text,
                 shared ? ", or a dot first for the global" : "");
        }
        *operand = own;
        is_found = true;
    }
    return is_found;
}

/* The one instance of a program, for code that names it. */
static struct operand program_place(struct lowering *self, const struct unit *unit)
{
    const struct top *found = NULL;
    plc_count_items(self, self->top_count);
    for (size_t i = 0; i < self->top_count; i++) {
        if (self->tops[i].unit == unit && found) {
            FAIL(self, self->where, "%s runs several times; name an instance, such as %s",
                 unit->name, found->name);
        }
        found = self->tops[i].unit == unit ? &self->tops[i] : found;
    }
    if (found) {
        return found->place;
    }
    if (!plc_find(self, &self->tops, 0, unit->name)) {
        if (self->is_query) {
            FAIL(self, self->where, "the program %s is not run", unit->name);
        }
        struct operand place = plc_allocate_top(self, plc_unit_type(self, unit), unit->name, false);
        plc_enrol(self, &self->tops, 0, unit->name, pool_copy(self->pool, &place, sizeof place));
    }
    return *(const struct operand *)plc_find(self, &self->tops, 0, unit->name);
}

static bool look_up_instance(struct lowering *self, const char *name, struct operand *operand)
{
    for (size_t i = 0; !self->frame->type && i < self->top_count; i++) {
        if (same_name(self->tops[i].name, name)) {
            *operand = self->tops[i].place;
            return true;
        }
    }
    const struct unit *unit = plc_find_unit(self, name);
    if (unit && unit->kind == UNIT_PROGRAM) {
        *operand = program_place(self, unit);
    }
    return unit && unit->kind == UNIT_PROGRAM;
}

bool plc_look_up(struct lowering *self, const struct phrase *name, struct operand *operand)
{
    const struct frame *frame = self->frame;
    if (!frame->type && frame->base != NO_CELL && self->is_query) {
        return look_up_anywhere(self, name, operand) || look_up_instance(self, name->text, operand);
    }
    if (frame->type && !name->is_global && look_up_member(self, name->text, operand)) {
        return true;
    }
    struct plc_member *member = plc_find_global(self, NULL, name->text, name->where);
    if (member) {
        *operand = global(self, member);
    }
    return member || (frame->base != NO_CELL && look_up_instance(self, name->text, operand));
}

static noreturn void fail_on_name(struct lowering *self, const struct phrase *name,
                                  const struct plc_type *owner)
{
    struct spelling spelling = {.word = name->text};
    size_t scope_count = owner || self->frame->type ? 1 : self->top_count;
    for (size_t i = 0; i < scope_count; i++) {
        const struct plc_type *scope = owner               ? owner
                                       : self->frame->type ? self->frame->type
                                                           : self->tops[i].place.type;
        for (size_t k = 0; k < scope->member_count; k++) {
            spelling_offer(&spelling, scope->members[k]->declaration->name);
        }
    }
    for (size_t i = 0; !owner && i < self->global_count; i++) {
        spelling_offer(&spelling, self->globals[i]->declaration->name);
    }
    const char *hint = spelling_hint(&spelling, self->pool);
    if (owner) {
        FAIL(self, name->where, "%s has no member '%s'%s", owner->name, name->text, hint);
    }
    FAIL(self, name->where, "'%s' is not declared%s", name->text, hint);
}

static struct operand wild(struct lowering *self, struct span where, const char *reason)
{
    return plc_operand(plc_opaque_type(self, reason, true),
                       plc_spoil_all(self, where, reason).term);
}

/* The enumerators of a type without a name. */
static bool find_local_enumerator(struct lowering *self, const char *name, struct operand *operand)
{
    const struct plc_type *scope = self->frame->type;
    for (size_t i = 0; scope && i < scope->member_count; i++) {
        plc_count_items(self, 1);
        if (plc_enumerator_of(self, scope->members[i]->type, name, operand)) {
            return true;
        }
    }
    return false;
}

struct operand plc_name(struct lowering *self, const struct phrase *name,
                        const struct plc_type *hint)
{
    if (is_among(name->text, "TRUE FALSE")) {
        return plc_operand(&bool_type, same_name(name->text, "TRUE"));
    }
    struct operand operand = {0};
    bool is_variable = plc_look_up(self, name, &operand);
    if ((is_variable && operand.type->sort == SORT_ENUMERATION) ||
        plc_enumerator_of(self, hint, name->text, &operand) || is_variable ||
        plc_find_enumerator(self, name, &operand) ||
        find_local_enumerator(self, name->text, &operand) ||
        plc_find_in_plant(self, name, &operand)) {
        return operand;
    }
    const struct unit *unit = self->frame->type ? self->frame->type->unit : NULL;
    const struct routine *condition =
        unit ? plc_find_routine(self, unit->transitions, name->text) : NULL;
    if (condition && !plc_seeks_constant(self)) {
        return plc_operand(&bool_type, plc_run_condition(self, condition));
    }
    if (is_among(name->text, "THIS SUPER") || (unit && unit->has_methods)) {
        return wild(self, name->where, "methods and properties are not supported");
    }
    for (size_t i = 0; !unit && i < self->top_count; i++) {
        if (self->tops[i].place.type->sort == SORT_OPAQUE) {
            return plc_value(self, self->tops[i].place);
        }
    }
    fail_on_name(self, name, NULL);
}

/* A list of globals, or an enumeration, before the dot. */
static bool find_qualified(struct lowering *self, const struct phrase *phrase,
                           struct operand *operand)
{
    const struct phrase *first = phrase->first;
    if (first->kind != PHRASE_NAME || plc_look_up(self, first, operand)) {
        return false;
    }
    struct plc_member *member = plc_find_global(self, first->text, phrase->text, phrase->where);
    if (member) {
        *operand = global(self, member);
    }
    return member ||
           plc_enumerator_of(self, plc_named_type(self, first->text, first->where), phrase->text,
                             operand) ||
           plc_find_in_plant(self, phrase, operand);
}

struct operand plc_select(struct lowering *self, struct phrase *phrase)
{
    struct operand operand = {0};
    if (find_qualified(self, phrase, &operand)) {
        return operand;
    }
    struct operand whole = plc_expression(self, phrase->first, NULL);
    if (!whole.type) {
        FAIL(self, phrase->where, "this gives no value");
    }
    if (whole.type->sort == SORT_OPAQUE) {
        return whole;
    }
    if (same_name(whole.type->name, "__STEP") && same_name(phrase->text, "T")) {
        return plc_step_time(self, whole,
                             phrase->first->kind == PHRASE_NAME ? phrase->first->text : NULL);
    }
    struct plc_member *member = plc_member_of(self, whole.type, phrase->text);
    if (member) {
        return plc_member_place(self, whole, member);
    }
    if (whole.type->unit && whole.type->unit->has_methods) {
        return wild(self, phrase->where, "methods and properties are not supported");
    }
    fail_on_name(self, phrase, whole.type);
}
