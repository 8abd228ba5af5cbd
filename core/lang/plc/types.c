#include "core/lang/plc/lower.h"

#include <inttypes.h>
#include <string.h>

#define WHOLE(name, form, low, high)                                                               \
    {                                                                                              \
        SORT_INTEGER, name, form, {low, high}, .size = 1                                           \
    }
#define ANY                                                                                        \
    {                                                                                              \
        INT64_MIN, INT64_MAX                                                                       \
    }

/* The numbers under which the lowering itself owns names. */
enum { UNITS = 1, TYPE_DECLARATIONS, TYPES, ENUMERATORS, BEGUN };

const struct plc_type bool_type = {SORT_BOOL, "BOOL", FORM_BOOL, {0, 1}, .size = 1};
const struct plc_type literal_type = {SORT_INTEGER,      "an integer", FORM_I64, ANY, 1,
                                      .is_literal = true};
const struct plc_type real_literal_type = {SORT_REAL, "a real", FORM_LREAL,
                                           ANY,       1,        .is_literal = true};
const struct plc_type age_type = {SORT_TIME, "TIME", FORM_I64, {0, SCAN_MAX_AGE}, .size = 1};

/* By form, and then the strings of bits. */
static const struct plc_type numbers[] = {
    WHOLE("SINT", FORM_I8, INT8_MIN, INT8_MAX),
    WHOLE("USINT", FORM_U8, 0, UINT8_MAX),
    WHOLE("INT", FORM_I16, INT16_MIN, INT16_MAX),
    WHOLE("UINT", FORM_U16, 0, UINT16_MAX),
    WHOLE("DINT", FORM_I32, INT32_MIN, INT32_MAX),
    WHOLE("UDINT", FORM_U32, 0, UINT32_MAX),
    WHOLE("LINT", FORM_I64, INT64_MIN, INT64_MAX),
    WHOLE("ULINT", FORM_U64, INT64_MIN, INT64_MAX),
    {SORT_REAL, "REAL", FORM_REAL, ANY, .size = 1},
    {SORT_REAL, "LREAL", FORM_LREAL, ANY, .size = 1},
    WHOLE("BYTE", FORM_U8, 0, UINT8_MAX),
    WHOLE("WORD", FORM_U16, 0, UINT16_MAX),
    WHOLE("DWORD", FORM_U32, 0, UINT32_MAX),
    WHOLE("LWORD", FORM_U64, INT64_MIN, INT64_MAX),
};

const struct plc_type *plc_number_type(enum form form)
{
    return &numbers[form - FORM_I8];
}

static struct plc_type *new_type(struct lowering *self, struct plc_type model)
{
    struct plc_type *type = pool_copy(self->pool, &model, sizeof model);
    type->original = model.original ? model.original : type;
    return type;
}

/* CODESYS counts milliseconds in 32 bits without a sign. */
const struct plc_type *plc_time_type(struct lowering *self)
{
    int64_t ticks = 1000 / self->program->tick;
    return new_type(self,
                    (struct plc_type){SORT_TIME,
                                      "TIME",
                                      self->is_codesys && ticks == 1 ? FORM_U32 : FORM_I64,
                                      {0, (self->is_codesys ? UINT32_MAX : INT32_MAX) * ticks},
                                      .size = 1});
}

const struct plc_type *plc_opaque_type(struct lowering *self, const char *reason, bool is_wild)
{
    return new_type(self, (struct plc_type){SORT_OPAQUE, "", FORM_I64, ANY, 1, .is_wild = is_wild,
                                            .reason = reason});
}

const struct plc_type *plc_elementary_type(const struct lowering *self, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        if (same_name(name, numbers[i].name)) {
            return &numbers[i];
        }
    }
    return is_among(name, "BOOL BIT") ? &bool_type
           : same_name(name, "TIME")  ? self->time_type
           : same_name(name, "LTIME") ? &age_type
                                      : NULL;
}

static void load_library(struct lowering *self, const char *name)
{
    const char *text = plc_library_text(self->pool, name, self->is_codesys);
    if (text) {
        struct project library;
        struct source source = {"the standard library", .text = text};
        st_read_project(&self->context, pool_copy(self->pool, &source, sizeof source), &library);
        if (library.units) {
            library.units->is_standard = true;
            plc_enrol(self, self, UNITS, library.units->name, library.units);
        } else {
            plc_enrol(self, self, TYPE_DECLARATIONS, library.types->name, library.types);
        }
    }
}

struct unit *plc_find_unit(struct lowering *self, const char *name)
{
    if (!plc_find(self, self, UNITS, name) && !plc_find(self, self, TYPE_DECLARATIONS, name)) {
        load_library(self, name);
    }
    return plc_find(self, self, UNITS, name);
}

static int64_t whole_constant(struct lowering *self, const struct plc_type *scope,
                              struct phrase *phrase)
{
    int64_t value = 0;
    if (!plc_constant(self, scope, phrase, plc_number_type(FORM_I64), &value)) {
        FAIL(self, phrase->where, "this must be a constant");
    }
    return value;
}

static struct range constant_range(struct lowering *self, const struct plc_type *scope,
                                   struct phrase *phrase)
{
    if (phrase->kind != PHRASE_RANGE) {
        FAIL(self, phrase->where, "expected a range, such as 0..9");
    }
    struct range range = {whole_constant(self, scope, phrase->first),
                          whole_constant(self, scope, phrase->second)};
    if (range.low > range.high) {
        FAIL(self, phrase->where, "the range %" PRId64 "..%" PRId64 " is empty", range.low,
             range.high);
    }
    return range;
}

static uint32_t checked_size(struct lowering *self, uint64_t size, struct span where)
{
    if (size > PLC_MAX_CELLS) {
        FAIL(self, where, "this is too large: a program may have %d values", PLC_MAX_CELLS);
    }
    return (uint32_t)size;
}

static const struct plc_type *resolve(struct lowering *self, const struct plc_type *scope,
                                      struct phrase *phrase);

static const struct plc_type *array_type(struct lowering *self, const struct plc_type *scope,
                                         struct phrase *phrase)
{
    struct range range = constant_range(self, scope, phrase->first);
    const struct plc_type *element = resolve(self, scope, phrase->second);
    uint32_t length =
        checked_size(self, (uint64_t)range.high - (uint64_t)range.low, phrase->where) + 1;
    return new_type(self,
                    (struct plc_type){
                        SORT_ARRAY, "an array",
                        .size = checked_size(self, (uint64_t)length * element->size, phrase->where),
                        .element = element, range.low, length});
}

static const struct plc_type *enumeration_type(struct lowering *self, const struct plc_type *scope,
                                               struct phrase *phrase)
{
    enum form form = phrase->second ? resolve(self, scope, phrase->second)->form : FORM_I32;
    struct plc_type *type =
        new_type(self, (struct plc_type){SORT_ENUMERATION, "an enumeration", form, .size = 1});
    uint64_t next = 0;
    for (const struct phrase *item = phrase->first; item; item = item->next) {
        int64_t value = item->first ? whole_constant(self, scope, item->first) : (int64_t)next;
        if (form_is_real(form) || !range_holds(form_range(form), value)) {
            FAIL(self, item->where, "the value of '%s' does not fit its type", item->text);
        }
        struct range point = {value, value};
        type->range = type->enumerator_count ? range_join(type->range, point) : point;
        *POOL_APPEND(self->pool, type->enumerators, type->enumerator_count) =
            (struct enumerator){item->text, value};
        next = (uint64_t)value + 1;
        type->preset = type->enumerators[0].value;
    }
    plc_count_items(self, type->enumerator_count);
    for (size_t i = 0; i < type->enumerator_count; i++) {
        plc_enrol(self, type->enumerators, 0, type->enumerators[i].name, &type->enumerators[i]);
    }
    return type;
}

static const struct plc_type *subrange_type(struct lowering *self, const struct plc_type *scope,
                                            struct phrase *phrase)
{
    struct plc_type *type = new_type(self, *resolve(self, scope, phrase->first));
    type->range = constant_range(self, scope, phrase->second);
    struct range all = form_range(type->form);
    if (type->sort != SORT_INTEGER || type->range.low < all.low || type->range.high > all.high) {
        FAIL(self, phrase->where, "a subrange must lie within an integer type");
    }
    type->preset = type->range.low;
    type->initial = NULL;
    type->underlying = NULL;
    return type;
}

struct plc_member *plc_member_of(const struct lowering *self, const struct plc_type *type,
                                 const char *name)
{
    static const char *const aliases[][2] = {
        {"RESET", "R"}, {"LOAD", "LD"}, {"SET", "S"}, {"SET1", "S1"}, {"RESET1", "R1"}};
    for (size_t i = 0; type->unit && type->unit->is_standard && i < G_N_ELEMENTS(aliases); i++) {
        name = same_name(name, aliases[i][0]) ? aliases[i][1] : name;
    }
    return type->sort >= SORT_STRUCTURE && name ? plc_find(self, type->original, 0, name) : NULL;
}

static struct plc_member *add_member(struct lowering *self, struct plc_type *type,
                                     const struct declaration *declaration,
                                     const struct plc_type *scope)
{
    struct plc_member *member = POOL_NEW(self->pool, struct plc_member, 1);
    *member = (struct plc_member){declaration, .scope = scope};
    if (!plc_enrol(self, type, 0, declaration->name, member)) {
        FAIL(self, declaration->where, "'%s' is declared twice", declaration->name);
    }
    return *POOL_APPEND(self->pool, type->members, type->member_count) = member;
}

const struct plc_type *plc_member_type(struct lowering *self, struct plc_member *member)
{
    if (!member->type) {
        member->type = resolve(self, member->scope, member->declaration->type);
    }
    return member->type;
}

static void lay_out(struct lowering *self, struct plc_type *type)
{
    for (size_t i = 0; i < type->member_count; i++) {
        struct plc_member *member = type->members[i];
        uint32_t size = plc_member_type(self, member)->size;
        member->offset = type->size;
        if (plc_is_stored(member)) {
            type->size = checked_size(self, type->size + size, member->declaration->where);
        }
    }
}

static const struct plc_type *structure_type(struct lowering *self, const struct plc_type *scope,
                                             struct phrase *phrase)
{
    struct plc_type *type =
        new_type(self, (struct plc_type){SORT_STRUCTURE, .name = "a structure"});
    for (const struct declaration *each = phrase->members; each; each = each->next) {
        add_member(self, type, each, scope);
    }
    lay_out(self, type);
    return type;
}

static struct plc_member *add_implicit(struct lowering *self, struct plc_type *type,
                                       const char *name, struct phrase *member_type,
                                       struct span where)
{
    struct declaration declaration = {name, .where = where, .type = member_type};
    struct plc_member *member =
        add_member(self, type, pool_copy(self->pool, &declaration, sizeof declaration), type);
    member->is_implicit = true;
    return member;
}

static void add_steps(struct lowering *self, struct plc_type *type, const struct body *body)
{
    for (; body; body = body->next) {
        for (const struct chart_step *step = body->chart ? body->chart->steps : NULL; step;
             step = step->next) {
            struct phrase *name = phrase_new(&self->context, PHRASE_NAME, step->where, "__STEP");
            add_implicit(self, type, step->name, name, step->where)->step = step;
        }
    }
}

const struct routine *plc_find_routine(const struct lowering *self, const struct routine *routines,
                                       const char *name)
{
    return routines && name ? plc_find(self, routines, 0, name) : NULL;
}

static void enrol_routines(struct lowering *self, const struct routine *routines)
{
    for (const struct routine *each = routines; each; each = each->next) {
        if (!plc_enrol(self, routines, 0, each->name, each)) {
            FAIL(self, each->where, "'%s' is declared twice", each->name);
        }
    }
}

const struct plc_type *plc_unit_type(struct lowering *self, const struct unit *unit)
{
    const struct plc_type *known = plc_find(self, unit, TYPES, "");
    if (known) {
        return known;
    }
    if (unit->unsupported || !plc_enrol(self, unit, BEGUN, "", unit)) {
        return plc_opaque_type(
            self, unit->unsupported ? unit->unsupported : "recursion is not supported", true);
    }
    struct plc_type *type = new_type(self, (struct plc_type){SORT_BLOCK, unit->name, .unit = unit});
    for (const struct declaration *each = unit->declarations; each; each = each->next) {
        add_member(self, type, each, type);
    }
    if (!plc_member_of(self, type, "ENO")) {
        add_implicit(self, type, "ENO", NULL, unit->where)->type = &bool_type;
    }
    if (unit->result) {
        add_implicit(self, type, unit->name, unit->result, unit->where);
    }
    enrol_routines(self, unit->actions);
    enrol_routines(self, unit->transitions);
    add_steps(self, type, unit->body);
    for (const struct routine *action = unit->actions; action; action = action->next) {
        add_steps(self, type, action->body);
    }
    lay_out(self, type);
    plc_enrol(self, unit, TYPES, "", type);
    return type;
}

static const struct plc_type *undeclared_type(struct lowering *self, const char *name)
{
    bool is_known =
        is_among(name, "STRING WSTRING CHAR WCHAR DATE DT TOD DATE_AND_TIME TIME_OF_DAY") ||
        plc_is_harmless(name);
    const char *reason = pool_printf(
        self->pool, is_known ? "the type %s is not supported" : "the type %s is not in the file",
        name);
    struct plc_type *type = new_type(self, *plc_opaque_type(self, reason, false));
    type->name = name;
    return type;
}

const struct plc_type *plc_named_type(struct lowering *self, const char *name, struct span where)
{
    const struct plc_type *known = plc_elementary_type(self, name);
    known = known ? known : plc_find(self, self, TYPES, name);
    const struct unit *unit = known ? NULL : plc_find_unit(self, name);
    if (known || unit) {
        return known ? known : plc_unit_type(self, unit);
    }
    const struct declaration *declaration = plc_find(self, self, TYPE_DECLARATIONS, name);
    if (!declaration) {
        return undeclared_type(self, name);
    }
    if (!plc_enrol(self, self, BEGUN, name, declaration)) {
        FAIL(self, where, "the type %s contains itself", name);
    }
    const struct plc_type *underlying = resolve(self, NULL, declaration->type);
    struct plc_type *type = new_type(self, *underlying);
    type->name = declaration->name;
    type->underlying = underlying;
    type->initial = declaration->initial;
    plc_enrol(self, self, TYPES, name, type);
    return type;
}

static const struct plc_type *resolve_kind(struct lowering *self, const struct plc_type *scope,
                                           struct phrase *phrase)
{
    switch (phrase->kind) {
    case PHRASE_ARRAY:
        return array_type(self, scope, phrase);
    case PHRASE_STRUCTURE:
        return structure_type(self, scope, phrase);
    case PHRASE_ENUMERATION:
        return enumeration_type(self, scope, phrase);
    case PHRASE_SUBRANGE:
        return subrange_type(self, scope, phrase);
    case PHRASE_POINTER:
        return plc_opaque_type(self, "pointers and references are not supported", true);
    case PHRASE_OPAQUE:
        return plc_opaque_type(self, phrase->text, false);
    default:
        return plc_named_type(self, phrase->text, phrase->where);
    }
}

static const struct plc_type *resolve(struct lowering *self, const struct plc_type *scope,
                                      struct phrase *phrase)
{
    plc_enter(&self->context, phrase->where);
    const struct plc_type *type = resolve_kind(self, scope, phrase);
    plc_leave(&self->context);
    return type;
}

void plc_declare_types(struct lowering *self)
{
    for (const struct unit *unit = self->plc->project.units; unit; unit = unit->next) {
        if (!plc_enrol(self, self, UNITS, unit->name, unit)) {
            FAIL(self, unit->where, "two POUs are named '%s'", unit->name);
        }
    }
    for (const struct declaration *type = self->plc->project.types; type; type = type->next) {
        if (!plc_enrol(self, self, TYPE_DECLARATIONS, type->name, type)) {
            FAIL(self, type->where, "two types are named '%s'", type->name);
        }
        for (const struct phrase *item = type->type->kind == PHRASE_ENUMERATION ? type->type->first
                                                                                : NULL;
             item; item = item->next) {
            if (!plc_enrol(self, self, ENUMERATORS, item->text, type)) {
                plc_enrol(self, &self->names, ENUMERATORS, item->text, type);
            }
        }
    }
}

bool plc_enumerator_of(struct lowering *self, const struct plc_type *type, const char *name,
                       struct operand *operand)
{
    const struct enumerator *found =
        type && type->enumerators ? plc_find(self, type->enumerators, 0, name) : NULL;
    if (found) {
        *operand = plc_operand(type, term_constant(self->terms, found->value));
    }
    return found != NULL;
}

bool plc_find_enumerator(struct lowering *self, const struct phrase *name, struct operand *operand)
{
    const struct declaration *first = plc_find(self, self, ENUMERATORS, name->text);
    const struct declaration *second = plc_find(self, &self->names, ENUMERATORS, name->text);
    if (second) {
        FAIL(self, name->where, "both %s and %s have a value '%s'; write %s#%s", first->name,
             second->name, name->text, first->name, name->text);
    }
    return first && plc_enumerator_of(self, plc_named_type(self, first->name, name->where),
                                      name->text, operand);
}
