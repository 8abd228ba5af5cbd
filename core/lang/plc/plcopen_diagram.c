#include "core/eval/numbers.h"
#include "core/lang/plc/plcopen.h"

static const char chart_tags[] =
    "step transition jumpStep macroStep actionBlock selectionDivergence "
    "selectionConvergence simultaneousDivergence simultaneousConvergence";

static int compare_entries(const void *first, const void *second)
{
    return strcmp(((const struct sheet_entry *)first)->element->key,
                  ((const struct sheet_entry *)second)->element->key);
}

struct sheet_entry *sheet_entry_of(const struct sheet *sheet, const struct element *element)
{
    return bsearch(&(struct sheet_entry){.element = element}, sheet->entries, sheet->count,
                   sizeof *sheet->entries, compare_entries);
}

struct sheet_entry *sheet_source(const struct sheet *sheet, const struct element *connection)
{
    struct element wanted = {.key = plcopen_required(sheet->context, connection, "refLocalId")};
    struct sheet_entry *entry = sheet_entry_of(sheet, &wanted);
    if (!entry) {
        plc_fail(sheet->context, connection->where, "no element has the localId %s", wanted.key);
    }
    return entry;
}

/* Gives 0 for "none", and otherwise 1 or 2. */
static unsigned read_choice(const struct sheet *sheet, const struct element *element,
                            const char *attribute, const char *first, const char *second)
{
    const char *value = plcopen_optional(sheet->context, element, attribute);
    if (value && !same_name(value, first) && !same_name(value, second) &&
        !is_among(value, "none false 0")) {
        plc_fail(sheet->context, element->where, "%s is '%s' or '%s', not '%s'", attribute, first,
                 second, value);
    }
    return same_name(value, first) + 2 * same_name(value, second);
}

static struct modifiers read_modifiers(const struct sheet *sheet, const struct element *element,
                                       const char *side)
{
    struct pool *pool = sheet->context->pool;
    return (struct modifiers){
        read_choice(sheet, element, pool_printf(pool, "negated%s", side), "true", "1") != 0,
        read_choice(sheet, element, pool_printf(pool, "edge%s", side), "rising", "falling"),
        read_choice(sheet, element, pool_printf(pool, "storage%s", side), "set", "reset")};
}

static struct wire *new_wire(const struct sheet *sheet, struct wire wire)
{
    return pool_copy(sheet->context->pool, &wire, sizeof wire);
}

void sheet_read_pin(const struct sheet *sheet, const struct element *element, struct pin *pin)
{
    struct plc_context *context = sheet->context;
    const struct element *point = plcopen_child(element, "connectionPointIn");
    pin->where = element->where;
    pin->modifiers =
        read_modifiers(sheet, element, element_is(element, "inOutVariable") ? "In" : "");
    pin->expression = plcopen_phrase(context, plcopen_child(point, "expression"), NULL);
    struct wire **end = &pin->wires;
    EACH_CHILD(connection, point)
    {
        if (!element_is(connection, "connection")) {
            continue;
        }
        struct box *from = sheet_source(sheet, connection)->box;
        if (!from) {
            plc_fail(context, connection->where, "this wire comes from an element without a value");
        }
        /* CODESYS draws an open pin as an empty box. */
        if (from->kind != BOX_SOURCE || from->expression) {
            const char *name = plcopen_optional(context, connection, "formalParameter");
            LINK(end, new_wire(sheet, (struct wire){from, name, connection->where, NULL}));
        }
    }
}

static void read_pins(const struct sheet *sheet, const struct element *element, struct box *box)
{
    struct pin **inputs = &box->inputs;
    struct pin **outputs = &box->outputs;
    EACH_CHILD(group, element)
    {
        bool is_group = is_among(group->tag, "inputVariables inOutVariables outputVariables");
        EACH_CHILD(variable, is_group ? group : NULL)
        {
            struct pin *pin = POOL_NEW(sheet->context->pool, struct pin, 1);
            pin->name = plcopen_optional(sheet->context, variable, "formalParameter");
            pin->is_in_out = element_is(group, "inOutVariables");
            sheet_read_pin(sheet, variable, pin);
            if (element_is(group, "outputVariables")) {
                const struct element *point = plcopen_child(variable, "connectionPointOut");
                pin->expression =
                    plcopen_phrase(sheet->context, plcopen_child(point, "expression"), NULL);
                LINK(outputs, pin);
            } else {
                LINK(inputs, pin);
            }
        }
    }
}

static bool is_title(struct plc_context *context, const struct element *element)
{
    return same_name(plcopen_text(context, plcopen_extra(element, "ElementType")), "networktitle");
}

/* False if the element is no logic, or belongs to the chart. */
static bool classify(const struct sheet *sheet, const struct element *element, enum box_kind *kind)
{
    static const char *const tags[] = {[BOX_RAIL] = "leftPowerRail",
                                       [BOX_CONTACT] = "contact",
                                       [BOX_SOURCE] = "inVariable",
                                       [BOX_LINK] = "connector continuation",
                                       [BOX_BLOCK] = "block",
                                       [BOX_FOREIGN] = "",
                                       [BOX_COIL] = "coil",
                                       [BOX_TARGET] = "outVariable",
                                       [BOX_VARIABLE] = "inOutVariable",
                                       [BOX_JUMP] = "jump",
                                       [BOX_RETURN] = "return",
                                       [BOX_LABEL] = "label"};
    *kind = BOX_FOREIGN;
    for (enum box_kind each = 0; each < G_N_ELEMENTS(tags); each++) {
        *kind = is_among(element->tag, tags[each]) ? each : *kind;
    }
    return !is_among(element->tag, "comment rightPowerRail") &&
           !is_title(sheet->context, element) && !plcopen_extra(element, "fbdattributes") &&
           !(sheet->body->kind == BODY_CHART && is_among(element->tag, chart_tags));
}

static struct box *new_box(const struct sheet *sheet, const struct element *element,
                           enum box_kind kind)
{
    struct plc_context *context = sheet->context;
    struct diagram *diagram = &sheet->body->diagram;
    const char *order = element_attribute(element, "executionOrderId");
    struct box *box = POOL_NEW(context->pool, struct box, 1);
    *box = (struct box){kind,
                        element->where,
                        (uint32_t)diagram->count,
                        .order = order ? g_ascii_strtoull(order, NULL, 10) : 0,
                        .x = element->at.x,
                        .y = element->at.y};
    if (kind == BOX_BLOCK) {
        box->name = plcopen_required(context, element, "typeName");
        box->expression = plcopen_phrase(context, element, "instanceName");
        const struct element *code = plcopen_extra(element, "STCode");
        box->code = code ? plcopen_code(context, code, BODY_STATEMENTS) : NULL;
    } else if (kind == BOX_LINK || kind == BOX_JUMP || kind == BOX_LABEL) {
        box->name = plcopen_required(context, element, kind == BOX_LINK ? "name" : "label");
    } else if (kind == BOX_FOREIGN) {
        box->name = pool_printf(context->pool, "the element <%s> is not supported", element->tag);
    } else {
        bool is_ladder = kind == BOX_CONTACT || kind == BOX_COIL;
        box->expression = plcopen_phrase(
            context, plcopen_child(element, is_ladder ? "variable" : "expression"), NULL);
    }
    box->output = read_modifiers(sheet, element, kind == BOX_VARIABLE ? "Out" : "");
    return *POOL_APPEND(context->pool, diagram->boxes, diagram->count) = box;
}

static int compare_links(const void *first, const void *second)
{
    return g_ascii_strcasecmp((*(struct box *const *)first)->name,
                              (*(struct box *const *)second)->name);
}

static void join_links(const struct sheet *sheet)
{
    struct box **connectors = NULL;
    size_t count = 0;
    for (size_t i = 0; i < sheet->count; i++) {
        if (element_is(sheet->entries[i].element, "connector")) {
            *POOL_APPEND(sheet->context->pool, connectors, count) = sheet->entries[i].box;
        }
    }
    if (count == 0) {
        return;
    }
    qsort(connectors, count, sizeof(struct box *), compare_links);
    for (size_t i = 1; i < count; i++) {
        if (compare_links(&connectors[i - 1], &connectors[i]) == 0) {
            plc_fail(sheet->context, connectors[i]->where, "two connectors are named '%s'",
                     connectors[i]->name);
        }
    }
    for (size_t i = 0; i < sheet->count; i++) {
        struct box *box = sheet->entries[i].box;
        struct box **from =
            element_is(sheet->entries[i].element, "continuation")
                ? bsearch(&box, connectors, count, sizeof(struct box *), compare_links)
                : NULL;
        if (from) {
            box->input.wires = new_wire(sheet, (struct wire){*from, .where = box->where});
        }
    }
}

static void unite(uint32_t *leaders, const struct box *box, const struct pin *pins)
{
    for (const struct pin *pin = pins; pin; pin = pin->next) {
        for (const struct wire *wire = pin->wires; wire; wire = wire->next) {
            if (wire->from->kind != BOX_RAIL) {
                classes_unite(leaders, wire->from->index, box->index);
            }
        }
    }
}

static int compare_heights(const void *first, const void *second)
{
    return (*(struct box *const *)first)->y - (*(struct box *const *)second)->y;
}

/* A rung is what hangs together without the rails. They count from the top. */
static void number_rungs(const struct diagram *diagram)
{
    g_autofree uint32_t *leaders = SCRATCH_NEW(uint32_t, diagram->count);
    g_autofree uint32_t *numbers = SCRATCH_NEW(uint32_t, diagram->count);
    g_autoptr(GPtrArray) boxes = g_ptr_array_new();
    for (uint32_t i = 0; i < diagram->count; i++) {
        leaders[i] = i;
        g_ptr_array_add(boxes, diagram->boxes[i]);
    }
    for (size_t i = 0; i < diagram->count; i++) {
        unite(leaders, diagram->boxes[i], &diagram->boxes[i]->input);
        unite(leaders, diagram->boxes[i], diagram->boxes[i]->inputs);
    }
    g_ptr_array_sort(boxes, compare_heights);
    for (uint32_t i = 0, count = 0; i < boxes->len; i++) {
        struct box *box = boxes->pdata[i];
        uint32_t *number = &numbers[class_of(leaders, box->index)];
        *number = *number || box->kind == BOX_RAIL || box->kind == BOX_LABEL ? *number : ++count;
        box->rung = *number ? *number : count + 1;
    }
}

/* Gives the number of CODESYS's titles, each of which opens a rung. */
static uint32_t list_entries(struct sheet *sheet, const struct element *parent)
{
    uint32_t titles = 0;
    EACH_CHILD(element, parent)
    {
        enum box_kind kind;
        titles += is_title(sheet->context, element);
        if (element_is(element, "addData")) {
            continue;
        }
        plcopen_required(sheet->context, element, "localId");
        struct box *box = classify(sheet, element, &kind) ? new_box(sheet, element, kind) : NULL;
        *POOL_APPEND(sheet->context->pool, sheet->entries, sheet->count) =
            (struct sheet_entry){element, box, 0};
        if (box) {
            box->rung = titles;
        }
    }
    return titles;
}

struct sheet plcopen_read_diagram(struct plc_context *context, const struct element *element,
                                  struct body *body)
{
    struct sheet sheet = {context, .body = body};
    body->kind = element_is(element, "SFC") ? BODY_CHART : BODY_DIAGRAM;
    body->diagram.is_ladder = element_is(element, "LD");
    uint32_t titles = list_entries(&sheet, element);
    if (sheet.count > 0) {
        qsort(sheet.entries, sheet.count, sizeof *sheet.entries, compare_entries);
    }
    for (size_t i = 0; i < sheet.count; i++) {
        const struct sheet_entry *entry = &sheet.entries[i];
        if (i > 0 && compare_entries(entry - 1, entry) == 0) {
            plc_fail(context, entry->element->where, "two elements have the localId %s",
                     entry->element->key);
        }
        if (entry->box) {
            sheet_read_pin(&sheet, entry->element, &entry->box->input);
            read_pins(&sheet, entry->element, entry->box);
        }
    }
    join_links(&sheet);
    if (titles == 0) {
        number_rungs(&body->diagram);
    }
    return sheet;
}
