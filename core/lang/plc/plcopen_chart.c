/* Connections point upstream. A transition's sources are found by following its own, and its
 * targets by following those of every step. */
#include "core/lang/plc/plcopen.h"

struct chart_item {
    struct chart_step *step;
    struct chart_transition *transition;
    struct association **associations; /* the end of a step's list */
    struct sheet_entry **onward;       /* the steps or transitions that follow */
    size_t onward_count;
    bool is_listed;
};

struct charting {
    struct sheet *sheet;
    struct plc_context *context;
    struct chart_item *items; /* by entry */
    size_t walk;
    struct sheet_entry **found;
    size_t found_count;
};

static struct chart_item *item_of(const struct charting *self, const struct sheet_entry *entry)
{
    return &self->items[entry - self->sheet->entries];
}

static void refuse(struct charting *self, const struct element *element, const char *reason)
{
    struct body *body = self->sheet->body;
    if (!body->reason) {
        body->reason = reason;
        body->where = element->where;
    }
}

static void walk_up(struct charting *self, const struct element *element, const char *wanted);

static void walk_from(struct charting *self, struct sheet_entry *entry, const char *wanted)
{
    if (entry->mark == self->walk) {
        return;
    }
    entry->mark = self->walk;
    const char *tag = entry->element->tag;
    if (is_among(tag, wanted)) {
        *POOL_APPEND(self->context->pool, self->found, self->found_count) = entry;
    } else if (g_str_has_suffix(tag, "vergence") || is_among(tag, "actionBlock")) {
        walk_up(self, entry->element, wanted);
    } else if (!is_among(tag, "jumpStep")) { /* CODESYS wires a jump to the end of its branch */
        refuse(self, entry->element, "steps and transitions must alternate");
    }
}

static void walk_up(struct charting *self, const struct element *element, const char *wanted)
{
    plc_enter(self->context, element->where);
    EACH_CHILD(point, element)
    {
        EACH_CHILD(connection, element_is(point, "connectionPointIn") ? point : NULL)
        {
            if (element_is(connection, "connection")) {
                walk_from(self, sheet_source(self->sheet, connection), wanted);
            }
        }
    }
    plc_leave(self->context);
}

static void find_before(struct charting *self, const struct element *element, const char *wanted)
{
    self->walk++;
    self->found_count = 0;
    walk_up(self, element, wanted);
}

static void read_step_attributes(struct charting *self, const struct element *element,
                                 struct chart_step *step)
{
    static const char *const guids[STEP_ACTIONS] = {
        [ON_EXIT] = "a2621e18", [ON_ENTRY] = "a6b08bd8", [WHILE_ACTIVE] = "700a583f"};
    const struct element *attributes = plcopen_extra(element, "attributes");
    EACH_CHILD(attribute, attributes)
    {
        const char *guid = element_attribute(attribute, "guid");
        const char *value = plcopen_text(self->context, attribute);
        for (size_t i = 0; guid && i < STEP_ACTIONS; i++) {
            step->actions[i] = g_str_has_prefix(guid, guids[i]) ? value : step->actions[i];
        }
        if (value && (g_ascii_strncasecmp(value, "T#", 2) == 0 ||
                      g_ascii_strncasecmp(value, "TIME#", 5) == 0)) {
            refuse(self, attribute, "least and greatest times of steps are not supported");
        }
    }
}

static void read_step(struct charting *self, const struct element *element, struct chart_item *item)
{
    item->step = POOL_NEW(self->context->pool, struct chart_step, 1);
    *item->step =
        (struct chart_step){plcopen_required(self->context, element, "name"), element->where,
                            .is_initial = plcopen_flag(element, "initialStep")};
    item->associations = &item->step->associations;
    read_step_attributes(self, element, item->step);
}

static struct routine *read_inline(struct charting *self, const struct element *holder)
{
    const struct element *element = plcopen_child(holder, "inline");
    if (!element) {
        return NULL;
    }
    struct routine routine = {plcopen_optional(self->context, element, "name"), element->where,
                              plcopen_body(self->context, element), NULL};
    return pool_copy(self->context->pool, &routine, sizeof routine);
}

static void read_transition(struct charting *self, const struct element *element,
                            struct chart_item *item)
{
    struct chart_transition *transition = POOL_NEW(self->context->pool, struct chart_transition, 1);
    const struct element *condition = plcopen_child(element, "condition");
    const char *priority = element_attribute(element, "priority");
    transition->where = transition->condition.where = element->where;
    transition->priority = priority ? g_ascii_strtoll(priority, NULL, 10) : 0;
    transition->has_priority = priority != NULL;
    transition->routine = read_inline(self, condition);
    if (condition) {
        sheet_read_pin(self->sheet, condition, &transition->condition);
    }
    if (plcopen_child(condition, "reference")) {
        transition->condition.expression =
            plcopen_phrase(self->context, plcopen_child(condition, "reference"), "name");
    }
    item->transition = transition;
}

static void read_associations(struct charting *self, const struct element *block,
                              struct chart_item *step)
{
    EACH_CHILD(action, block)
    {
        if (element_is(action, "action")) {
            const char *qualifier = plcopen_optional(self->context, action, "qualifier");
            struct association association = {
                qualifier ? qualifier : "N",
                plcopen_optional(self->context, plcopen_child(action, "reference"), "name"),
                read_inline(self, action),
                plcopen_phrase(self->context, action, "duration"),
                action->where,
                NULL};
            LINK(step->associations,
                 pool_copy(self->context->pool, &association, sizeof association));
        }
    }
}

static void add_name(struct charting *self, struct phrase **names, const struct element *element)
{
    const char *attribute = element_is(element, "jumpStep") ? "targetName" : "name";
    struct phrase *name = phrase_new(self->context, PHRASE_NAME, element->where,
                                     plcopen_required(self->context, element, attribute));
    name->next = *names;
    *names = name;
}

static void connect(struct charting *self, struct sheet_entry *entry)
{
    const struct element *element = entry->element;
    bool is_step = is_among(element->tag, "step jumpStep");
    if (!is_step && !is_among(element->tag, "transition actionBlock")) {
        return;
    }
    find_before(self, element, is_step ? "transition" : "step");
    for (size_t i = 0; i < self->found_count; i++) {
        struct chart_item *before = item_of(self, self->found[i]);
        if (element_is(element, "actionBlock")) {
            read_associations(self, element, before);
            continue;
        }
        add_name(self,
                 is_step ? &before->transition->targets
                         : &item_of(self, entry)->transition->sources,
                 is_step ? element : self->found[i]->element);
        *POOL_APPEND(self->context->pool, before->onward, before->onward_count) = entry;
    }
}

/* Beremiz emits steps, and so their actions, in the order of a walk from the initial one. */
static struct chart_step **list_steps(struct charting *self, struct sheet_entry *first,
                                      struct chart_step **end)
{
    g_autoptr(GPtrArray) open = g_ptr_array_new();
    for (g_ptr_array_add(open, first); open->len > 0;) {
        struct chart_item *item = item_of(self, g_ptr_array_steal_index(open, open->len - 1));
        for (size_t i = item->onward_count; !item->is_listed && i-- > 0;) {
            g_ptr_array_add(open, item->onward[i]);
        }
        if (!item->is_listed && item->step) {
            LINK(end, item->step);
        }
        item->is_listed = true;
    }
    return end;
}

static int compare_columns(const void *first, const void *second)
{
    return (*(struct sheet_entry *const *)first)->element->at.x -
           (*(struct sheet_entry *const *)second)->element->at.x;
}

static void list_items(struct charting *self, struct sheet_entry **entries, struct chart *chart)
{
    size_t count = self->sheet->count;
    struct chart_step **steps = &chart->steps;
    for (size_t i = 0; i < 2 * count; i++) {
        const struct chart_step *step = item_of(self, entries[i % count])->step;
        if (step && (step->is_initial || i >= count)) {
            steps = list_steps(self, entries[i % count], steps);
        }
    }
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (size_t i = 0; i < count; i++) {
        g_ptr_array_add(sorted, entries[i]);
    }
    g_ptr_array_sort(sorted, compare_columns);
    struct chart_transition **transitions = &chart->transitions;
    for (size_t i = 0; i < count; i++) {
        if (item_of(self, sorted->pdata[i])->transition) {
            LINK(transitions, item_of(self, sorted->pdata[i])->transition);
        }
    }
}

void plcopen_read_chart(struct sheet *sheet, const struct element *element)
{
    struct pool *pool = sheet->context->pool;
    struct charting self = {sheet, sheet->context,
                            .items = POOL_NEW(pool, struct chart_item, sheet->count)};
    struct sheet_entry **entries = POOL_NEW(pool, struct sheet_entry *, sheet->count);
    size_t count = 0;
    EACH_CHILD(child, element)
    {
        if (element_is(child, "addData")) {
            continue;
        }
        struct chart_item *item = item_of(&self, entries[count++] = sheet_entry_of(sheet, child));
        if (element_is(child, "step")) {
            read_step(&self, child, item);
        } else if (element_is(child, "transition")) {
            read_transition(&self, child, item);
        } else if (element_is(child, "macroStep")) {
            refuse(&self, child, "macro steps are not supported");
        }
    }
    for (size_t i = 0; i < count; i++) {
        connect(&self, entries[i]);
    }
    sheet->body->chart = POOL_NEW(pool, struct chart, 1);
    list_items(&self, entries, sheet->body->chart);
}
