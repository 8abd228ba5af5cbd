#include "core/lang/uppaal/xml_tree.h"

/* The deepest element that matters is nta/template/location/name. */
enum { KEPT_DEPTH = 4 };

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

struct element *xml_gather(struct parser *parser, struct span file)
{
    return xml_read_tree(
        &(struct xml_rules){parser->pool, parser->names->pool, parser->reporter.diag, adopt}, file);
}
