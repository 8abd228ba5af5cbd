/* Fills the document from an XML file. Each text is parsed on its own, so that one faulty label
 * does not hide the next. */
#include "core/lang/spelling.h"
#include "core/lang/uppaal/parser.h"
#include "core/lang/xml_tree.h"

struct xml_reader {
    struct parser *parser;
    struct declaration *template;
    GString *context;  /* such as "template P, edge a -> b" */
    GHashTable *names; /* of the template's locations */
};

/* The deepest element that matters is nta/template/location/name. */
enum { KEPT_DEPTH = 4 };

/* An element's key is its id, its ref or its kind. */
static enum element_use adopt(struct element *element, struct element *parent G_GNUC_UNUSED)
{
    static const char *const text_tags[] = {"label",  "name",    "declaration",   "parameter",
                                            "system", "formula", "instantiation", NULL};
    const char *key = element_is(element, "label") ? "kind"
                      : element_is(element, "location") || element_is(element, "branchpoint")
                          ? "id"
                          : "ref";
    element->key = element_attribute(element, key);
    element_place(element, element);
    return element->depth > KEPT_DEPTH                ? USE_NOTHING
           : g_strv_contains(text_tags, element->tag) ? USE_TEXT
                                                      : USE_ELEMENTS;
}

static struct element *find_child(const struct element *parent, const char *tag)
{
    struct element *child = parent->first;
    while (child && !element_is(child, tag)) {
        child = child->next;
    }
    return child;
}

/* What may stand in an element. */
struct child_rule {
    const char *tag;
    bool is_single;
};

/* Other tools may add elements, but a misspelt <committed/> must not pass unnoticed. `rules` ends
 * with one that has no tag. */
static void check_children(struct parser *parser, const struct element *parent,
                           const struct child_rule *rules)
{
    for (const struct element *child = parent->first; child; child = child->next) {
        const struct child_rule *rule = rules;
        while (rule->tag && !element_is(child, rule->tag)) {
            rule++;
        }
        if (rule->is_single && child != find_child(parent, child->tag)) {
            syntax_error(parser, child->where, "this <%s> has a second <%s>", parent->tag,
                         child->tag);
        }
        if (!rule->tag) {
            struct spelling spelling = {.word = child->tag};
            for (rule = rules; rule->tag; rule++) {
                spelling_offer(&spelling, rule->tag);
            }
            report_warning(
                &parser->reporter, child->where,
                pool_printf(parser->pool, "<%s> has no meaning in a <%s>, and is ignored%s",
                            child->tag, parent->tag, spelling_hint(&spelling, parser->pool)));
        }
    }
}

static struct span text_of(const struct element *element)
{
    return (struct span){element->text, 0, element->text_length};
}

static bool has_text(const struct element *element)
{
    return element && element->text && !text_is_blank(text_of(element));
}

static void set_context(struct xml_reader *reader, const struct element *element, const char *part)
{
    GString *context = reader->context;
    size_t length = context->len;
    g_string_append(g_string_append(context, length > 0 ? ", " : ""), part);
    element->text->context = pool_strndup(reader->parser->names->pool, context->str, context->len);
    g_string_truncate(context, length);
}

static void parse_element(struct xml_reader *reader, const struct element *element,
                          const char *part, parser_rule *rule, void *target)
{
    if (has_text(element)) {
        set_context(reader, element, part);
        parse_text(reader->parser, text_of(element), rule, target);
    }
}

static void enter_context(struct xml_reader *reader, const char *kind, const char *name)
{
    GString *context = g_string_assign(reader->context, "template ");
    g_string_append(g_string_append(g_string_append(context, reader->template->name->text), kind),
                    name);
}

static struct name *key_of(struct xml_reader *reader, const struct element *element)
{
    if (!element->key) {
        syntax_error(reader->parser, element->where,
                     "this <%s> does not say which location it means", element->tag);
    }
    return checked_name(reader->parser, names_get(reader->parser->names, element->key),
                        element->where);
}

/* The name in the <name> child, or NULL. */
static struct name *name_of(struct xml_reader *reader, const struct element *parent)
{
    const struct element *element = find_child(parent, "name");
    if (!has_text(element)) {
        return NULL;
    }
    char *text = pool_strndup(reader->parser->pool, element->text->text, element->text_length);
    return checked_name(reader->parser, names_get(reader->parser->names, g_strstrip(text)),
                        element->where);
}

struct label_kind {
    const char *name;
    parser_rule *rule;
    enum caption_kind caption;
};

static void keep_caption(struct xml_reader *reader, struct captions *captions,
                         enum caption_kind kind, const struct element *element)
{
    struct caption *caption = add_caption(reader->parser, captions, kind, text_of(element));
    caption->is_placed = element->is_placed;
    caption->at = element->at;
}

static void parse_labels(struct xml_reader *reader, const struct element *owner,
                         const struct label_kind *kinds, size_t count, void *target,
                         struct captions *captions)
{
    unsigned seen = 0;
    for (const struct element *label = owner->first; label; label = label->next) {
        if (!element_is(label, "label") || !has_text(label)) {
            continue;
        }
        size_t i = 0;
        while (i < count && g_strcmp0(label->key, kinds[i].name) != 0) {
            i++;
        }
        if (i < count && (seen & 1U << i)) {
            syntax_error(reader->parser, label->where, "this %s already has a label of kind '%s'",
                         owner->tag, kinds[i].name);
        } else if (i < count) {
            seen |= 1U << i;
            parse_element(reader, label, kinds[i].name, kinds[i].rule, target);
            keep_caption(reader, captions, kinds[i].caption, label);
        } else if (label->key && g_str_has_prefix(label->key, "comment")) {
            keep_caption(reader, captions, CAPTION_COMMENT, label);
        } else if (!label->key || !g_str_has_prefix(label->key, "testcode")) {
            syntax_error(reader->parser, label->where, "a %s cannot have a label of kind '%s'",
                         owner->tag, label->key ? label->key : "");
        }
    }
}

static void read_vertex(struct xml_reader *reader, const struct element *element)
{
    static const struct label_kind kinds[] = {
        {"invariant", parse_invariant, CAPTION_INVARIANT},
        {"exponentialrate", parse_exponential_rate, CAPTION_WEIGHT}};
    static const struct child_rule children[] = {
        {"label", false}, {"name", true}, {"urgent", false}, {"committed", false}, {0}};
    struct parser *parser = reader->parser;
    check_children(parser, element, children);
    struct vertex *vertex = POOL_NEW(parser->pool, struct vertex, 1);
    vertex->id = key_of(reader, element);
    vertex->where = element->where;
    vertex->is_branchpoint = element_is(element, "branchpoint");
    vertex->kind = find_child(element, "committed") ? LOCATION_COMMITTED
                   : find_child(element, "urgent")  ? LOCATION_URGENT
                                                    : LOCATION_NORMAL;
    add_vertex(parser, reader->template->automaton, vertex);
    struct sketch_node *node = &reader->template->automaton->sketch->nodes[vertex->node];
    node->is_placed = element->is_placed;
    node->at = element->at;
    struct name *name = name_of(reader, element);
    if (name) {
        keep_caption(reader, &node->captions, CAPTION_NAME, find_child(element, "name"));
    }
    name = name ? name : names_get(parser->names, pool_printf(parser->pool, "_%s", element->key));
    if (!g_hash_table_add(reader->names, name)) {
        syntax_error(parser, element->where, "template %s already has a location named '%s'",
                     reader->template->name->text, name->text);
    }
    vertex->name = name->text;
    enter_context(reader, ", location ", vertex->name);
    parse_labels(reader, element, kinds, G_N_ELEMENTS(kinds), vertex, &node->captions);
}

static struct vertex *referred_vertex(struct xml_reader *reader, const struct element *parent,
                                      const char *tag)
{
    const struct element *element = find_child(parent, tag);
    if (!element) {
        syntax_error(reader->parser, parent->where, "this <%s> has no <%s>", parent->tag, tag);
    }
    return find_vertex(reader->parser, reader->template->automaton, key_of(reader, element),
                       element->where);
}

static void read_transition(struct xml_reader *reader, const struct element *element)
{
    static const struct child_rule children[] = {
        {"label", false}, {"nail", false}, {"source", true}, {"target", true}, {0}};
    check_children(reader->parser, element, children);
    struct transition *transition = POOL_NEW(reader->parser->pool, struct transition, 1);
    transition->where = element->where;
    transition->source = referred_vertex(reader, element, "source");
    transition->target = referred_vertex(reader, element, "target");
    struct sketch_arrow *arrow =
        add_transition(reader->parser, reader->template->automaton, transition);
    for (const struct element *child = element->first; child; child = child->next) {
        if (element_is(child, "nail")) {
            *POOL_APPEND(reader->parser->names->pool, arrow->nails, arrow->nail_count) = child->at;
        }
    }
    enter_context(reader, ", edge ", transition->source->name);
    g_string_append(g_string_append(reader->context, " -> "), transition->target->name);
    struct label_kind kinds[EDGE_LABEL_COUNT];
    for (size_t i = 0; i < EDGE_LABEL_COUNT; i++) {
        kinds[i] = (struct label_kind){edge_labels[i].xml_kind, edge_labels[i].rule,
                                       edge_labels[i].caption};
    }
    parse_labels(reader, element, kinds, EDGE_LABEL_COUNT, transition, &arrow->captions);
}

static void parse_template_parameters(struct parser *parser, void *target)
{
    ((struct declaration *)target)->parameters = parse_parameters(parser);
}

static void parse_locals(struct parser *parser, void *target)
{
    while (!at(parser, TOKEN_END)) {
        if (!skip(parser, ';')) {
            parse_declaration(parser, target);
        }
    }
}

static void read_template(void *context, void *subject)
{
    static const struct child_rule children[] = {
        {"transition", false}, {"location", false}, {"branchpoint", false}, {"declaration", false},
        {"name", true},        {"parameter", true}, {"init", true},         {0}};
    struct xml_reader *reader = context;
    const struct element *element = subject;
    struct parser *parser = reader->parser;
    bool is_chart = element_is(element, "lsc");
    struct declaration *template = reader->template = add_declaration(
        parser, &parser->document.declarations, is_chart ? DECLARE_CHART : DECLARE_TEMPLATE);
    template->where = element->where;
    template->name = name_of(reader, element);
    if (!template->name) {
        syntax_error(parser, element->where, "this template has no name");
    }
    if (is_chart) {
        return;
    }
    check_children(parser, element, children);
    begin_template(parser, template);
    g_hash_table_remove_all(reader->names);
    for (const struct element *child = element->first; child; child = child->next) {
        enter_context(reader, "", "");
        if (element_is(child, "parameter")) {
            parse_element(reader, child, "parameters", parse_template_parameters, template);
        } else if (element_is(child, "declaration")) {
            parse_element(reader, child, "declarations", parse_locals,
                          &template->automaton->locals);
        } else if (element_is(child, "location") || element_is(child, "branchpoint")) {
            read_vertex(reader, child);
        }
    }
    if (find_child(element, "init")) {
        template->automaton->initial = referred_vertex(reader, element, "init");
    }
    for (const struct element *child = element->first; child; child = child->next) {
        if (element_is(child, "transition")) {
            read_transition(reader, child);
        }
    }
}

static void read_queries(struct xml_reader *reader, const struct element *queries)
{
    for (const struct element *query = queries->first; query; query = query->next) {
        const struct element *formula = find_child(query, "formula");
        if (has_text(formula)) {
            add_embedded_query(reader->parser, text_of(formula));
        }
    }
}

static void read_root(struct xml_reader *reader, const struct element *root)
{
    static const struct child_rule children[] = {
        {"template", false},      {"lsc", false},     {"declaration", false}, {"system", false},
        {"instantiation", false}, {"queries", false}, {"imports", false},     {0}};
    check_children(reader->parser, root, children);
    for (struct element *child = root->first; child; child = child->next) {
        g_string_truncate(reader->context, 0);
        if (element_is(child, "template") || element_is(child, "lsc")) {
            attempt(&reader->parser->reporter, read_template, reader, child);
        } else if (element_is(child, "declaration")) {
            parse_element(reader, child, "the global declarations", parse_top_level, NULL);
        } else if (element_is(child, "system") || element_is(child, "instantiation")) {
            parse_element(reader, child, "the system declarations", parse_top_level, NULL);
        } else if (element_is(child, "queries")) {
            read_queries(reader, child);
        }
    }
}

bool parse_xml(struct parser *parser, struct span file)
{
    struct diag *diag = parser->reporter.diag;
    size_t earlier_errors = diag->errors;
    const struct element *root =
        xml_read_tree(&(struct xml_rules){parser->pool, parser->names->pool, diag, adopt}, file);
    if (!root) {
        return false;
    }
    if (!element_is(root, "nta") && !(element_is(root, "project") && find_child(root, "system"))) {
        return diag_error(diag, root->where,
                          "this is not an UPPAAL model: its root element is <%s>, not <nta>",
                          root->tag);
    }
    struct xml_reader reader = {parser, NULL, g_string_new(NULL), g_hash_table_new(NULL, NULL)};
    read_root(&reader, root);
    g_string_free(reader.context, TRUE);
    g_hash_table_destroy(reader.names);
    return diag->errors == earlier_errors;
}
