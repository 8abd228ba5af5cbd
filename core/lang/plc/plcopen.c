#include "core/lang/plc/plcopen.h"

struct reading {
    struct plc_context *context;
    struct project *project;
    struct unit **units;
    struct declaration **types, **globals;
    struct program_instance **instances;
};

static enum element_use adopt(struct element *element, struct element *parent)
{
    const char *colon = strchr(element->tag, ':');
    element->tag = colon ? colon + 1 : element->tag;
    element->key = element_attribute(element, "localId");
    if (element_is(element, "position")) {
        element_place(parent, element);
    }
    if (is_among(element->tag, "position relPosition documentation content alternativeText "
                               "InterfaceAsPlainText")) {
        return USE_NOTHING;
    }
    bool holds_text = is_among(element->tag, "ST IL STCode expression ElementType attribute") ||
                      (element_is(element, "variable") && is_among(parent->tag, "contact coil"));
    return holds_text ? USE_MARKED_UP_TEXT : USE_ELEMENTS;
}

static struct phrase *required_phrase(struct plc_context *context, const struct element *element,
                                      const char *attribute)
{
    plcopen_required(context, element, attribute);
    return plcopen_phrase(context, element, attribute);
}

static struct phrase *read_value(struct plc_context *context, const struct element *holder)
{
    const struct element *element = holder ? holder->first : NULL;
    if (!element || element_is(element, "simpleValue")) {
        return plcopen_phrase(context, element, "value");
    }
    bool is_array = element_is(element, "arrayValue");
    struct phrase *whole =
        phrase_new(context, is_array ? PHRASE_ELEMENTS : PHRASE_FIELDS, element->where, NULL);
    struct phrase **end = &whole->first;
    EACH_CHILD(child, element)
    {
        struct phrase *item =
            phrase_new(context, is_array ? PHRASE_REPEATED : PHRASE_ARGUMENT, child->where,
                       is_array ? NULL : plcopen_required(context, child, "member"));
        item->first = is_array ? plcopen_phrase(context, child, "repetitionValue") : NULL;
        *(is_array ? &item->second : &item->first) = read_value(context, child);
        LINK(end, item);
    }
    return whole;
}

static struct phrase *read_range(struct plc_context *context, const struct element *element)
{
    struct phrase *range = phrase_new(context, PHRASE_RANGE, element->where, NULL);
    range->first = required_phrase(context, element, "lower");
    range->second = required_phrase(context, element, "upper");
    return range;
}

static struct declaration **read_variables(struct plc_context *context, const struct element *list,
                                           struct declaration model, struct declaration **end);
static struct phrase *read_type(struct plc_context *context, const struct element *parent,
                                const char *tag);

static struct phrase *read_array(struct plc_context *context, const struct element *element)
{
    struct phrase *type = NULL;
    struct phrase **inner = &type;
    EACH_CHILD(child, element)
    {
        if (element_is(child, "dimension")) {
            *inner = phrase_new(context, PHRASE_ARRAY, child->where, NULL);
            (*inner)->first = read_range(context, child);
            inner = &(*inner)->second;
        }
    }
    *inner = read_type(context, element, "baseType");
    return type;
}

static void read_enumeration(struct plc_context *context, const struct element *element,
                             struct phrase *type)
{
    type->kind = PHRASE_ENUMERATION;
    type->second =
        plcopen_child(element, "baseType") ? read_type(context, element, "baseType") : NULL;
    struct phrase **end = &type->first;
    const struct element *values = plcopen_child(element, "values");
    EACH_CHILD(value, values)
    {
        struct phrase *item = phrase_new(context, PHRASE_ARGUMENT, value->where,
                                         plcopen_required(context, value, "name"));
        item->first = plcopen_phrase(context, value, "value");
        LINK(end, item);
    }
}

static struct phrase *read_type(struct plc_context *context, const struct element *parent,
                                const char *tag)
{
    const struct element *holder = plcopen_child(parent, tag);
    const struct element *element = holder ? holder->first : NULL;
    if (!element) {
        plc_fail(context, parent->where, "this <%s> has no %s", parent->tag, tag);
    }
    struct phrase *type =
        phrase_new(context, PHRASE_NAME, element->where, pool_strdup(context->pool, element->tag));
    if (element_is(element, "derived")) {
        const char *name = plcopen_required(context, element, "name");
        type->text = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
        type->kind = strchr(name, ' ') ? PHRASE_POINTER : PHRASE_NAME; /* REFERENCE TO ... */
    } else if (element_is(element, "array")) {
        type = read_array(context, element);
    } else if (element_is(element, "struct")) {
        type->kind = PHRASE_STRUCTURE;
        read_variables(context, element, (struct declaration){0}, &type->members);
    } else if (element_is(element, "enum")) {
        read_enumeration(context, element, type);
    } else if (g_str_has_prefix(element->tag, "subrange") && plcopen_child(element, "range")) {
        type->kind = PHRASE_SUBRANGE;
        type->first = read_type(context, element, "baseType");
        type->second = read_range(context, plcopen_child(element, "range"));
    } else if (element_is(element, "pointer")) {
        type->kind = PHRASE_POINTER;
    }
    return type;
}

static struct declaration *read_declaration(struct plc_context *context,
                                            const struct element *element, struct declaration model)
{
    model.name = plcopen_required(context, element, "name");
    model.address = plcopen_optional(context, element, "address");
    model.where = element->where;
    model.type = read_type(context, element, element_is(element, "dataType") ? "baseType" : "type");
    model.initial = read_value(context, plcopen_child(element, "initialValue"));
    if (plcopen_extra(element, "Inheritance")) {
        model.type =
            phrase_new(context, PHRASE_OPAQUE, element->where, "inheritance is not supported");
    }
    return pool_copy(context->pool, &model, sizeof model);
}

static struct declaration **read_variables(struct plc_context *context, const struct element *list,
                                           struct declaration model, struct declaration **end)
{
    model.is_constant = plcopen_flag(list, "constant");
    EACH_CHILD(variable, list)
    {
        if (element_is(variable, "variable")) {
            LINK(end, read_declaration(context, variable, model));
        }
    }
    return end;
}

static void read_interface(struct plc_context *context, const struct element *interface,
                           struct unit *unit)
{
    static const char *const tags[] = {"localVars", "inputVars",    "outputVars", "inOutVars",
                                       "tempVars",  "externalVars", "globalVars"};
    struct declaration **end = &unit->declarations;
    EACH_CHILD(list, interface)
    {
        for (enum section section = 0; section < G_N_ELEMENTS(tags); section++) {
            if (element_is(list, tags[section])) {
                end = read_variables(context, list, (struct declaration){.section = section}, end);
            }
        }
    }
    if (plcopen_child(interface, "returnType")) {
        unit->result = read_type(context, interface, "returnType");
    }
    if (plcopen_child(plcopen_extra(interface, "Inheritance"), "Extends")) {
        unit->unsupported = "inheritance is not supported";
    }
}

static struct routine *read_routines(struct plc_context *context, const struct element *list)
{
    struct routine *routines = NULL;
    struct routine **end = &routines;
    EACH_CHILD(element, list)
    {
        const struct element *body = plcopen_child(element, "body");
        if (body) {
            struct routine routine = {plcopen_required(context, element, "name"), element->where,
                                      plcopen_body(context, body), NULL};
            LINK(end, pool_copy(context->pool, &routine, sizeof routine));
        }
    }
    return routines;
}

static void read_extras(const struct element *pou, struct unit *unit)
{
    const struct element *extras = plcopen_child(pou, "addData");
    EACH_CHILD(data, extras)
    {
        EACH_CHILD(extra, data)
        {
            unit->has_methods |= is_among(extra->tag, "Method Property");
            if (same_name(element_attribute(extra, "name"), "FB_init")) {
                unit->unsupported = "methods are not supported";
            }
        }
    }
}

static void read_unit(struct reading *self, const struct element *pou)
{
    struct plc_context *context = self->context;
    const char *kind = plcopen_required(context, pou, "pouType");
    struct unit *unit = POOL_NEW(context->pool, struct unit, 1);
    *unit = (struct unit){same_name(kind, "program")    ? UNIT_PROGRAM
                          : same_name(kind, "function") ? UNIT_FUNCTION
                                                        : UNIT_BLOCK,
                          plcopen_required(context, pou, "name"), pou->where,
                          .actions = read_routines(context, plcopen_child(pou, "actions")),
                          .transitions = read_routines(context, plcopen_child(pou, "transitions"))};
    read_interface(context, plcopen_child(pou, "interface"), unit);
    read_extras(pou, unit);
    struct body **end = &unit->body;
    EACH_CHILD(child, pou)
    {
        if (element_is(child, "body")) {
            LINK(end, plcopen_body(context, child));
        }
    }
    unit->unsupported = unit->body ? unit->unsupported : "a POU without a body is not supported";
    LINK(self->units, unit);
}

/* T#20ms, PT0.02S or 00:00:00.02. Anything else names a variable, and counts as none. */
static int64_t read_interval(const char *text)
{
    g_auto(GStrv) parts = g_strsplit(text, ":", -1);
    g_autofree char *plain =
        g_strv_length(parts) == 3 ? g_strdup_printf("%sh%sm%ss", parts[0], parts[1], parts[2])
        : strchr(text, '#')       ? g_strchug(g_strdup(strchr(text, '#') + 1))
                                  : g_strdup(text + (g_str_has_prefix(text, "PT") ? 2 : 0));
    const char *at = plain;
    int64_t interval = 0;
    return st_read_duration(&at, &interval) && !*at ? MAX(interval, 0) : 0;
}

static struct plc_task *read_task(struct plc_context *context, const struct element *element)
{
    const char *interval = plcopen_optional(context, element, "interval");
    const char *priority = element_attribute(element, "priority");
    const char *kind =
        plcopen_optional(context, plcopen_extra(element, "TaskSettings"), "KindOfTask");
    struct plc_task task = {plcopen_required(context, element, "name"),
                            element->where,
                            interval && !same_name(kind, "Freewheeling") ? read_interval(interval)
                                                                         : 0,
                            priority ? g_ascii_strtoll(priority, NULL, 10) : 0,
                            plcopen_optional(context, element, "single") ||
                                (kind && !is_among(kind, "Cyclic Freewheeling")),
                            NULL};
    return pool_copy(context->pool, &task, sizeof task);
}

static void read_instance(struct reading *self, const struct element *element,
                          const struct plc_task *task)
{
    struct plc_context *context = self->context;
    struct program_instance instance = {plcopen_required(context, element, "name"),
                                        plcopen_optional(context, element, "typeName"),
                                        element->where, .task = task};
    instance.type = instance.type ? instance.type : plcopen_optional(context, element, "type");
    instance.type = instance.type ? instance.type : instance.name;
    LINK(self->instances, pool_copy(context->pool, &instance, sizeof instance));
}

/* Version 1.0 may put an instance beside the task that has none. */
static const struct plc_task *task_beside(struct plc_context *context, const struct element *parent)
{
    const struct element *task = plcopen_child(parent, "task");
    EACH_CHILD(child, parent)
    {
        if (element_is(child, "task") && (child != task || plcopen_child(child, "pouInstance"))) {
            return NULL;
        }
    }
    return task ? read_task(context, task) : NULL;
}

/* Vendors keep these at any depth of addData. */
static void read_items(struct reading *self, const struct element *parent)
{
    struct plc_context *context = self->context;
    const struct plc_task *task =
        element_is(parent, "task") ? read_task(context, parent) : task_beside(context, parent);
    EACH_CHILD(element, parent)
    {
        if (element_is(element, "pou")) {
            read_unit(self, element);
        } else if (element_is(element, "dataType")) {
            LINK(self->types, read_declaration(context, element, (struct declaration){0}));
        } else if (element_is(element, "globalVars")) {
            struct declaration model = {.list = plcopen_optional(context, element, "name"),
                                        .section = SECTION_GLOBAL};
            const struct element *mixed = plcopen_extra(element, "MixedAttrsVarList");
            EACH_CHILD(list, mixed)
            {
                self->globals = read_variables(context, list, model, self->globals);
            }
            self->globals =
                mixed ? self->globals : read_variables(context, element, model, self->globals);
        } else if (element_is(element, "pouInstance")) {
            read_instance(self, element, task);
        } else if (is_among(element->tag, "configVariable accessVariable")) {
            self->project->foreign = phrase_new(context, PHRASE_FOREIGN, element->where,
                                                "VAR_CONFIG and VAR_ACCESS are not supported");
        } else {
            read_items(self, element);
        }
    }
}

static bool mentions(const struct element *element, const char *const *names)
{
    for (const char **text = element ? element->attributes : NULL; text && *text; text++) {
        for (const char *const *name = names; *name; name++) {
            if (strcasestr(*text, *name)) {
                return true;
            }
        }
    }
    return false;
}

static bool has_codesys_data(const struct element *element)
{
    bool has_some =
        element_is(element, "data") && mentions(element, (const char *[]){"3s-software.com", NULL});
    EACH_CHILD(child, element)
    {
        has_some = has_some || has_codesys_data(child);
    }
    return has_some;
}

static void read_header(const struct element *root, struct project *project)
{
    project->is_codesys =
        mentions(plcopen_child(root, "fileHeader"), (const char *[]){"CODESYS", "TwinCAT", NULL}) ||
        has_codesys_data(root);
    bool has_default = false;
    for (const char **attribute = root->attributes; *attribute; attribute += 2) {
        project->has_newer_header |= has_default && g_str_equal(*attribute, "xmlns:ns1");
        has_default |= g_str_equal(*attribute, "xmlns");
    }
}

void plcopen_read_project(struct plc_context *context, struct pool *scratch,
                          const struct source *source, struct project *project)
{
    struct xml_rules rules = {scratch, context->pool, context->reporter.diag, adopt};
    const struct element *root =
        xml_read_tree(&rules, (struct span){source, 0, (uint32_t)strlen(source->text)});
    if (!root) {
        abandon(&context->reporter);
    }
    if (!element_is(root, "project")) {
        plc_fail(context, root->where, "a PLCopen file begins with <project>, not <%s>", root->tag);
    }
    *project = (struct project){.source = source};
    read_header(root, project);
    read_items(&(struct reading){context, project, &project->units, &project->types,
                                 &project->globals, &project->instances},
               root);
}
