#include "core/lang/uppaal/xml_tree.h"

#include <expat.h>

/* The deepest element that matters is nta/template/location/name. */
enum { KEPT_DEPTH = 4 };

struct gatherer {
    struct parser *parser;
    XML_Parser expat;
    struct span file;
    struct element *open[KEPT_DEPTH + 1]; /* open[0] is the document */
    size_t depth, ignored_depth;
    GString *text;
    GArray *anchors;
    struct anchor reached; /* in the file */
};

static struct span current_span(const struct gatherer *gatherer)
{
    uint32_t begin =
        gatherer->file.begin + (uint32_t)MAX(XML_GetCurrentByteIndex(gatherer->expat), 0);
    uint32_t length = (uint32_t)XML_GetCurrentByteCount(gatherer->expat);
    return (struct span){gatherer->file.source, begin, begin + length};
}

static const char *const text_tags[] = {"label",  "name",    "declaration",   "parameter",
                                        "system", "formula", "instantiation", NULL};

static void stop(struct gatherer *gatherer, const char *cause)
{
    diag_error(gatherer->parser->reporter.diag, current_span(gatherer), "%s", cause);
    XML_StopParser(gatherer->expat, XML_FALSE);
}

static int32_t coordinate(const char *text)
{
    enum { FARTHEST = 1000 * 1000 };
    long number = strtol(text, NULL, 10);
    return (int32_t)CLAMP(number, -FARTHEST, FARTHEST);
}

static void start_element(void *context, const char *tag, const char **attributes)
{
    struct gatherer *gatherer = context;
    struct element *parent = gatherer->open[gatherer->depth];
    if (gatherer->ignored_depth == 0 && parent->holds_text) {
        stop(gatherer, "an element cannot stand in this text; write '<' as '&lt;'");
    }
    if (gatherer->ignored_depth > 0 || gatherer->depth == KEPT_DEPTH) {
        gatherer->ignored_depth++;
        return;
    }
    struct pool *pool = gatherer->parser->pool;
    struct element *element = POOL_NEW(pool, struct element, 1);
    element->tag = names_get(gatherer->parser->names, tag)->text;
    element->where = current_span(gatherer);
    element->holds_text = g_strv_contains(text_tags, tag);
    const char *key = element_is(element, "label") ? "kind"
                      : element_is(element, "location") || element_is(element, "branchpoint")
                          ? "id"
                          : "ref";
    for (; *attributes; attributes += 2) {
        if (strcmp(attributes[0], key) == 0) {
            element->key = pool_strndup(pool, attributes[1], strlen(attributes[1]));
        } else if (strcmp(attributes[0], "x") == 0) {
            element->is_placed = true;
            element->at.x = coordinate(attributes[1]);
        } else if (strcmp(attributes[0], "y") == 0) {
            element->at.y = coordinate(attributes[1]);
        }
    }
    *(parent->last ? &parent->last->next : &parent->first) = element;
    parent->last = element;
    gatherer->open[++gatherer->depth] = element;
}

static void add_anchor(struct gatherer *gatherer)
{
    struct source rest = {
        .text = gatherer->file.source->text, .anchors = &gatherer->reached, .anchor_count = 1};
    gatherer->reached = span_position((struct span){&rest, current_span(gatherer).begin, 0});
    struct anchor anchor = gatherer->reached;
    anchor.offset = (uint32_t)gatherer->text->len;
    g_array_append_val(gatherer->anchors, anchor);
}

/* Expat breaks text at each entity, line end and CDATA mark, which is where anchors are needed. */
static void add_text(void *context, const char *text, int length)
{
    struct gatherer *gatherer = context;
    if (gatherer->ignored_depth == 0 && gatherer->open[gatherer->depth]->holds_text) {
        add_anchor(gatherer);
        g_string_append_len(gatherer->text, text, length);
    }
}

static void end_element(void *context, const char *tag)
{
    (void)tag;
    struct gatherer *gatherer = context;
    if (gatherer->ignored_depth > 0) {
        gatherer->ignored_depth--;
        return;
    }
    struct element *element = gatherer->open[gatherer->depth--];
    if (gatherer->text->len > 0) {
        add_anchor(gatherer);
        /* The network's expressions will point into this text. */
        struct pool *pool = gatherer->parser->names->pool;
        element->text = POOL_NEW(pool, struct source, 1);
        *element->text = (struct source){
            .path = gatherer->file.source->path,
            .text = pool_strndup(pool, gatherer->text->str, gatherer->text->len),
            .anchors = pool_copy(pool, gatherer->anchors->data,
                                 gatherer->anchors->len * sizeof(struct anchor)),
            .anchor_count = gatherer->anchors->len,
        };
        element->text_length = (uint32_t)gatherer->text->len;
        g_string_truncate(gatherer->text, 0);
        g_array_set_size(gatherer->anchors, 0);
    }
}

static const char no_entities[] =
    "XML entities are not read, other than &lt; &gt; &amp; &apos; &quot; and character numbers";

static void refuse_entity_reference(void *context, const char *name, int is_parameter)
{
    (void)name, (void)is_parameter;
    stop(context, no_entities);
}

static void refuse_entity_declaration(void *context, const char *name, int is_parameter,
                                      const char *value, int length, const char *base,
                                      const char *system_id, const char *public_id,
                                      const char *notation)
{
    (void)value, (void)length, (void)base, (void)system_id, (void)public_id, (void)notation;
    refuse_entity_reference(context, name, is_parameter);
}

static void report_malformed(const struct gatherer *gatherer)
{
    enum XML_Error error = XML_GetErrorCode(gatherer->expat);
    if (error == XML_ERROR_ABORTED) {
        return;
    }
    bool is_unescaped =
        error == XML_ERROR_INVALID_TOKEN && gatherer->open[gatherer->depth]->holds_text;
    bool is_cut = error == XML_ERROR_NO_ELEMENTS && gatherer->depth > 0;
    diag_error(gatherer->parser->reporter.diag, current_span(gatherer),
               "the XML is malformed: %s%s",
               is_cut ? "the file ends too early" : XML_ErrorString(error),
               is_unescaped ? "; write '<' as '&lt;' and '&' as '&amp;'" : "");
}

struct element *xml_gather(struct parser *parser, struct span file)
{
    file.begin += (uint32_t)strspn(file.source->text, " \t\n");
    struct element document = {.tag = ""};
    struct gatherer gatherer = {
        .parser = parser,
        .expat = XML_ParserCreate("UTF-8"), /* it is decoded, whatever its declaration says */
        .file = file,
        .open = {&document},
        .text = g_string_new(NULL),
        .anchors = g_array_new(FALSE, FALSE, sizeof(struct anchor)),
        .reached = {0, 1, 1},
    };
    XML_SetUserData(gatherer.expat, &gatherer);
    XML_SetElementHandler(gatherer.expat, start_element, end_element);
    XML_SetCharacterDataHandler(gatherer.expat, add_text);
    XML_SetSkippedEntityHandler(gatherer.expat, refuse_entity_reference);
    XML_SetEntityDeclHandler(gatherer.expat, refuse_entity_declaration);
    bool is_read = XML_Parse(gatherer.expat, file.source->text + file.begin,
                             (int)(file.end - file.begin), XML_TRUE) == XML_STATUS_OK;
    if (!is_read) {
        report_malformed(&gatherer);
    }
    XML_ParserFree(gatherer.expat);
    g_string_free(gatherer.text, TRUE);
    g_array_free(gatherer.anchors, TRUE);
    return is_read ? document.first : NULL;
}
