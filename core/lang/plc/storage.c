/* Gives variables their cells, addresses and initial values. */
#include "core/lang/plc/lower.h"

#include <inttypes.h>
#include <string.h>

enum { SHARED = 1 }; /* plus a section, under a block's type */
enum { GLOBALS = 1, SECOND_GLOBALS, ADDRESSES, BYTES, BIT_PLACES = 1 << 20 };

/* What the parts of a variable inherit from it. */
struct heritage {
    struct span where;
    enum input_rule rule;
    enum scan_cell_kind kind;
    bool may_be_input, is_hidden, is_pin;
    uint32_t group;
};

struct site {
    uint32_t cell, size;
    const struct plc_type *type;
};

bool plc_constant(struct lowering *self, const struct plc_type *scope, struct phrase *phrase,
                  const struct plc_type *type, int64_t *value)
{
    struct frame *outer = self->frame;
    size_t code_count = self->program->code_count;
    self->frame = &(struct frame){scope, NO_CELL, .path = ""};
    uint32_t term = plc_term_of(self, phrase, type);
    self->frame = outer;
    self->program->code_count = code_count;
    *value = self->terms->items[term].value;
    return term_is_constant(self->terms, term);
}

const char *plc_why_not_constant(const struct phrase *initial)
{
    return initial->kind == PHRASE_OPAQUE ? initial->text
                                          : "this initial value is not a plain constant";
}

static bool names_member(const char *name, const struct plc_member *member)
{
    const char *dot = strrchr(name, '.');
    const char *owner = member->scope ? member->scope->name : member->declaration->list;
    return same_name(dot ? dot + 1 : name, member->declaration->name) &&
           (!dot || (owner && strlen(owner) == (size_t)(dot - name) &&
                     g_ascii_strncasecmp(owner, name, strlen(owner)) == 0));
}

struct phrase *plc_initial_phrase(struct lowering *self, const struct plc_member *member)
{
    struct phrase *initial = member->declaration->initial;
    for (size_t i = 0; plc_is_constant(member) && i < self->plc->definition_count; i++) {
        const struct definition *definition = &self->plc->definitions[i];
        if (names_member(definition->name, member)) {
            struct st_reader reader = plc_open_option(self, "-D", definition->value);
            initial = st_initial_value(&reader);
            st_expect_end(&reader);
            self->is_defined[i] = true;
        }
    }
    return initial;
}

static void initialise(struct lowering *self, const struct plc_type *scope, struct site site,
                       struct phrase *phrase);

static struct site site_at(const struct plc_type *type, uint32_t cell)
{
    return (struct site){cell, type->size, type};
}

static void initialise_elements(struct lowering *self, const struct plc_type *scope,
                                struct site site, struct phrase *list)
{
    /* An array of several dimensions may be filled as one row. */
    const struct plc_type *element = site.type->element;
    const struct phrase *first = list->first;
    first = first && first->kind == PHRASE_REPEATED ? first->second : first;
    while (element->sort == SORT_ARRAY && first && first->kind != PHRASE_ELEMENTS) {
        element = element->element;
    }
    uint32_t offset = 0;
    for (struct phrase *item = list->first; item && element->size; item = item->next) {
        int64_t count = 1;
        bool is_repeated = item->kind == PHRASE_REPEATED;
        if (is_repeated && item->first &&
            !plc_constant(self, scope, item->first, &literal_type, &count)) {
            FAIL(self, item->where, "this count must be a constant");
        }
        for (; count > 0; count--, offset += element->size) {
            if (offset >= site.size) {
                FAIL(self, item->where, "the array has fewer elements than this");
            }
            initialise(self, scope, site_at(element, site.cell + offset),
                       is_repeated ? item->second : item);
        }
    }
}

static void initialise_fields(struct lowering *self, const struct plc_type *scope, struct site site,
                              struct phrase *list)
{
    for (struct phrase *item = list->first; item; item = item->next) {
        const struct plc_member *member = plc_member_of(self, site.type, item->text);
        if (!member || !plc_is_stored(member)) {
            FAIL(self, item->where, "%s has no member '%s'", site.type->name, item->text);
        }
        initialise(self, scope, site_at(member->type, site.cell + member->offset), item->first);
    }
}

static void initialise(struct lowering *self, const struct plc_type *scope, struct site site,
                       struct phrase *phrase)
{
    if (!phrase || site.type->sort == SORT_OPAQUE) {
        return;
    }
    phrase = plc_parsed(self, phrase);
    bool is_list = phrase->kind == PHRASE_ELEMENTS || phrase->kind == PHRASE_FIELDS;
    if (is_list && (plc_is_scalar(site.type) ||
                    (phrase->kind == PHRASE_ELEMENTS) != (site.type->sort == SORT_ARRAY))) {
        FAIL(self, phrase->where, "this is no value of %s", site.type->name);
    }
    if (is_list) {
        (phrase->kind == PHRASE_FIELDS ? initialise_fields : initialise_elements)(self, scope, site,
                                                                                  phrase);
        return;
    }
    int64_t value = 0;
    bool is_known =
        plc_is_scalar(site.type) && plc_constant(self, scope, phrase, site.type, &value);
    for (uint32_t i = site.cell; i < site.cell + site.size; i++) {
        uint32_t cell = self->facts[i].alias;
        struct scan_cell *about = &self->program->cells[cell];
        about->initial =
            is_known
                ? value_apply(&(struct term){TERM_CONVERT, about->form, .value = site.type->form},
                              value, 0)
                : 0;
        self->facts[cell].has_initial = true;
        self->facts[cell].opacity =
            is_known ? self->facts[cell].opacity : plc_why_not_constant(phrase);
    }
}

static void initialise_by_type(struct lowering *self, const struct plc_type *type, struct site site)
{
    if (type) {
        initialise_by_type(self, type->underlying, site);
        initialise(self, NULL, site, type->initial);
    }
}

/* "%i0.0" and "%IX00.0" give "%IX0.0". */
static const char *canonical_address(struct lowering *self, const char *address)
{
    const char *at = address + (*address == '%');
    char area = g_ascii_toupper(*at);
    at += *at != '\0';
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%%%c%c", area, g_ascii_isalpha(*at) ? g_ascii_toupper(*at++) : 'X');
    for (; *at; at++) {
        if (*at != '0' || !g_ascii_isdigit(at[1]) || g_ascii_isdigit(text->str[text->len - 1])) {
            g_string_append_c(text, *at);
        }
    }
    return pool_strndup(self->pool, text->str, text->len);
}

static void make_opaque(struct lowering *self, struct site site, const char *reason)
{
    for (uint32_t i = site.cell; i < site.cell + site.size; i++) {
        self->facts[i].opacity = reason;
    }
}

static uint64_t bytes_of(const struct lowering *self, struct site site)
{
    uint64_t bytes = 0;
    for (uint32_t i = site.cell; i < site.cell + site.size; i++) {
        bytes += (form_bits(self->program->cells[i].form) + 7) / 8;
    }
    return bytes;
}

/* matiec keeps addresses of different sizes apart. In CODESYS, %IW1 is %IB2 and %IB3. */
static void refuse_overlaps(struct lowering *self, const char *address, const struct site *site)
{
    static const char sizes[] = "BWDL";
    const char *size = strchr(sizes, address[2]);
    uint64_t number = g_ascii_strtoull(address + 3, NULL, 10);
    uint64_t count = bytes_of(self, *site);
    uint64_t start = size ? number << (size - sizes) : number;
    const char *area = pool_strndup(self->pool, address, 2);
    for (uint64_t byte = start; byte < start + count; byte++) {
        /* The bits of a byte are all listed under it. */
        uint64_t key = BYTES + byte * BIT_PLACES;
        for (const struct site *other; (other = plc_find(self, &self->facts, key, area)); key++) {
            if (size || other->type->sort != SORT_BOOL) {
                make_opaque(self, *site, "addresses that overlap are not supported");
                make_opaque(self, *other, "addresses that overlap are not supported");
            }
        }
        plc_enrol(self, &self->facts, key, area, site);
    }
}

static bool is_alike(const struct plc_type *first, const struct plc_type *second)
{
    bool are_integers = first->sort == SORT_INTEGER && second->sort == SORT_INTEGER;
    return first->sort == second->sort &&
           (are_integers ? form_bits(first->form) == form_bits(second->form)
                         : first->form == second->form);
}

static void locate(struct lowering *self, const char *written, struct site site)
{
    const char *address = canonical_address(self, written);
    for (uint32_t i = site.cell; i < site.cell + site.size; i++) {
        self->facts[i].rule = address[1] == 'I' ? INPUT_LOCATED : self->facts[i].rule;
        self->facts[i].is_at_output |= address[1] == 'Q';
    }
    if (strchr(address, '*')) {
        return;
    }
    const struct site *own = pool_copy(self->pool, &site, sizeof site);
    if (plc_enrol(self, &self->facts, ADDRESSES, address, own)) {
        if (self->is_codesys) {
            refuse_overlaps(self, address, own);
        }
        return;
    }
    const struct site *first = plc_find(self, &self->facts, ADDRESSES, address);
    for (uint32_t i = 0; i < site.size; i++) {
        if (site.size != first->size ||
            !is_alike(self->facts[site.cell + i].type, self->facts[first->cell + i].type)) {
            make_opaque(self, site, "two types at one address are not supported");
            make_opaque(self, *first, "two types at one address are not supported");
            return;
        }
        self->facts[site.cell + i].alias = first->cell + i;
        struct cell_facts *shared = &self->facts[first->cell + i];
        shared->rule = shared->rule ? shared->rule : self->facts[site.cell + i].rule;
    }
}

static uint32_t add_cells(struct lowering *self, const struct plc_type *type, const char *name,
                          struct heritage heritage);

static struct site add_variable(struct lowering *self, struct plc_member *member, const char *name,
                                struct heritage heritage)
{
    const struct declaration *declaration = member->declaration;
    const struct plc_type *type = plc_member_type(self, member);
    heritage.may_be_input &= !declaration->is_constant && !member->is_implicit;
    heritage.is_hidden |= g_str_has_prefix(declaration->name, "__") ||
                          (member->is_implicit && !member->step) ||
                          same_name(declaration->name, "_X");
    /* What a timer last showed is data, which few queries need. */
    heritage.group =
        is_among(declaration->name, "__LAST ET") && type->sort == SORT_TIME ? 0 : heritage.group;
    struct site site = site_at(type, add_cells(self, type, name, heritage));
    if (declaration->address) {
        locate(self, declaration->address, site);
    }
    initialise(self, member->scope, site, plc_initial_phrase(self, member));
    return site;
}

static void add_members(struct lowering *self, const struct plc_type *type, const char *prefix,
                        struct heritage heritage, bool is_top)
{
    uint32_t base = (uint32_t)self->program->cell_count;
    bool is_standard = type->unit && type->unit->is_standard;
    heritage.may_be_input &= !is_standard;
    heritage.is_pin |= is_standard;
    heritage.group = is_standard ? base + 1 : heritage.group;
    for (size_t i = 0; i < type->member_count; i++) {
        struct plc_member *member = type->members[i];
        const char *name = member->declaration->name;
        bool is_input = member->declaration->section == SECTION_INPUT;
        struct heritage own = heritage;
        own.where = is_standard || g_str_has_prefix(type->name, "__") ? own.where
                                                                      : member->declaration->where;
        own.may_be_input &= !is_input;
        own.rule = is_input && is_top ? INPUT_DECLARED : own.rule;
        if (plc_is_stored(member)) {
            bool is_bare = is_top && !plc_is_ambiguous(self, name);
            struct site site = add_variable(
                self, member, is_bare ? name : pool_printf(self->pool, "%s.%s", prefix, name), own);
            g_assert(site.cell == base + member->offset);
            for (uint32_t k = STEP_IS_ACTIVE; member->step && k <= STEP_IS_NEXT; k++) {
                self->program->cells[site.cell + k].group = base + 1;
            }
        }
    }
}

static void add_scalar(struct lowering *self, const struct plc_type *type, const char *name,
                       struct heritage heritage)
{
    uint32_t cell = plc_add_cell(self, type, name, heritage.kind);
    struct scan_cell *about = &self->program->cells[cell];
    about->is_hidden = heritage.is_hidden || type->sort == SORT_OPAQUE;
    about->group = heritage.group;
    about->is_pin = heritage.is_pin;
    about->initial = type->preset;
    struct cell_facts *facts = &self->facts[cell];
    facts->where = heritage.where;
    facts->rule = heritage.rule;
    facts->may_be_input = heritage.may_be_input && !heritage.is_hidden;
    facts->opacity = type->reason;
}

static uint32_t add_cells(struct lowering *self, const struct plc_type *type, const char *name,
                          struct heritage heritage)
{
    uint32_t first = (uint32_t)self->program->cell_count;
    plc_enter(&self->context, heritage.where);
    if (plc_is_scalar(type)) {
        add_scalar(self, type, name, heritage);
    } else if (type->sort == SORT_ARRAY) {
        for (uint32_t i = 0; type->size && i < type->length; i++) {
            add_cells(self, type->element,
                      pool_printf(self->pool, "%s[%" PRId64 "]", name, type->first + i), heritage);
        }
        const struct plc_type *leaf = type;
        while (leaf->sort == SORT_ARRAY) {
            leaf = leaf->element;
        }
        for (uint32_t i = 0; plc_is_scalar(leaf) && i < type->size; i++) {
            self->facts[first + i].variable = first;
        }
    } else if (same_name(type->name, "__AGE")) {
        heritage.group = heritage.group ? heritage.group : first + 1;
        add_members(self, type, name, heritage, false);
        scan_make_age(self->program, first);
    } else {
        add_members(self, type, name, heritage, false);
    }
    initialise_by_type(self, type, site_at(type, first));
    plc_leave(&self->context);
    return first;
}

struct operand plc_allocate(struct lowering *self, struct plc_member *member, const char *name,
                            enum input_rule rule)
{
    struct heritage heritage = {member->declaration->where, rule, .may_be_input = true};
    struct site site = add_variable(self, member, name, heritage);
    return plc_place_at(self, site.type, site.cell);
}

struct operand plc_allocate_top(struct lowering *self, const struct plc_type *type,
                                const char *label, bool is_run)
{
    struct operand place = plc_place_at(self, type, (uint32_t)self->program->cell_count);
    struct heritage heritage = {self->where, .may_be_input = true};
    if (type->sort == SORT_OPAQUE) {
        add_scalar(self, type, label, heritage);
    } else {
        add_members(self, type, label, heritage, is_run);
    }
    return place;
}

struct operand plc_allocate_call(struct lowering *self, const struct plc_type *type,
                                 const char *path)
{
    struct heritage heritage = {self->where, .is_hidden = true};
    return plc_place_at(self, type, add_cells(self, type, path, heritage));
}

struct operand plc_address(struct lowering *self, const char *written, struct span where)
{
    static const char sizes[] = "XBWDL";
    static const char *const types[] = {"BOOL", "BYTE", "WORD", "DWORD", "LWORD"};
    const char *address = canonical_address(self, written);
    if (!address[1] || !strchr("IQM", address[1]) || !strchr(sizes, address[2]) ||
        !g_ascii_isdigit(address[3])) {
        FAIL(self, where, "'%s' is no address, such as %%IX0.0 or %%QW4", written);
    }
    if (plc_seeks_constant(self)) {
        return plc_unknown(self, where, "this is not a constant");
    }
    if (!plc_find(self, &self->facts, ADDRESSES, address)) {
        if (self->is_query) {
            FAIL(self, where, "the program has nothing at %s", written);
        }
        struct declaration declaration = {address, address, .where = where};
        struct plc_member member = {
            &declaration,
            .type = plc_elementary_type(self, types[strchr(sizes, address[2]) - sizes])};
        plc_allocate(self, &member, address, NO_INPUT);
    }
    const struct site *site = plc_find(self, &self->facts, ADDRESSES, address);
    return plc_place_at(self, site->type, site->cell);
}

static struct plc_member *enrol_global(struct lowering *self, const struct declaration *declaration,
                                       const struct plc_type *scope)
{
    struct plc_member *member = POOL_NEW(self->pool, struct plc_member, 1);
    *member = (struct plc_member){declaration, .scope = scope, .offset = NO_CELL};
    if (!plc_enrol(self, &self->facts, GLOBALS, declaration->name, member)) {
        plc_enrol(self, &self->facts, SECOND_GLOBALS, declaration->name, member);
    }
    if (declaration->list) {
        plc_enrol(self, &self->facts, GLOBALS,
                  pool_printf(self->pool, "%s.%s", declaration->list, declaration->name), member);
    }
    return *POOL_APPEND(self->pool, self->globals, self->global_count) = member;
}

void plc_declare_globals(struct lowering *self)
{
    for (const struct declaration *each = self->plc->project.globals; each; each = each->next) {
        enrol_global(self, each, NULL);
    }
}

struct plc_member *plc_find_global(struct lowering *self, const char *list, const char *name,
                                   struct span where)
{
    if (list) {
        return plc_find(self, &self->facts, GLOBALS, pool_printf(self->pool, "%s.%s", list, name));
    }
    if (plc_find(self, &self->facts, SECOND_GLOBALS, name)) {
        FAIL(self, where, "several globals are named '%s'; put the name of its list before it",
             name);
    }
    return plc_find(self, &self->facts, GLOBALS, name);
}

static struct phrase *missing_value(struct lowering *self, const struct declaration *constant)
{
    return phrase_new(&self->context, PHRASE_OPAQUE, constant->where,
                      pool_printf(self->pool,
                                  "the value of %s is not in the file, and needs -D %s=VALUE",
                                  constant->name, constant->name));
}

void plc_share_globals(struct lowering *self, const struct plc_type *type, enum section section)
{
    if (!plc_enrol(self, type, SHARED + section, "", type)) {
        return;
    }
    for (size_t i = 0; i < type->member_count; i++) {
        const struct declaration *declaration = type->members[i]->declaration;
        if (declaration->section == section &&
            !plc_find(self, &self->facts, GLOBALS, declaration->name)) {
            struct declaration *global = pool_copy(self->pool, declaration, sizeof *declaration);
            global->section = SECTION_GLOBAL;
            if (section == SECTION_EXTERNAL && global->is_constant && !global->initial) {
                global->initial = missing_value(self, declaration);
            }
            enrol_global(self, global, type);
        }
    }
}

void plc_allocate_globals(struct lowering *self)
{
    for (; self->allocated_globals < self->global_count; self->allocated_globals++) {
        struct plc_member *member = self->globals[self->allocated_globals];
        const struct declaration *declaration = member->declaration;
        bool is_twice =
            declaration->list && plc_find(self, &self->facts, SECOND_GLOBALS, declaration->name);
        const char *name =
            is_twice ? pool_printf(self->pool, "%s.%s", declaration->list, declaration->name)
                     : declaration->name;
        struct operand place = plc_allocate(self, member, name, NO_INPUT);
        member->offset = place.cells[0];
        /* A VAR_EXTERNAL without a global gets its cells at its first use, perhaps after the call.
         */
        if (self->unknown_callee && !declaration->is_constant && place.type->size &&
            self->facts[member->offset].rule == NO_INPUT) {
            make_opaque(self, site_at(place.type, member->offset), self->unknown_callee);
        }
    }
}
