#include "core/lang/xml_tree.h"

#include <expat.h>

#define MAX_ELEMENTS 1000000

struct gatherer {
    const struct xml_rules *rules;
    XML_Parser expat;
    struct span file;
    struct element *open[XML_MAX_DEPTH + 1]; /* open[0] is the document */
    size_t depth, ignored_depth, element_count;
    uint32_t copied_to; /* where in the file `text` ends as a plain copy of it; or 0 */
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

static void stop(struct gatherer *gatherer, const char *cause)
{
    diag_error(gatherer->rules->diag, current_span(gatherer), "%s", cause);
    XML_StopParser(gatherer->expat, XML_FALSE);
}

static int32_t coordinate(const char *text)
{
    enum { FARTHEST = 1000 * 1000 };
    long number = strtol(text, NULL, 10);
    return (int32_t)CLAMP(number, -FARTHEST, FARTHEST);
}

const char *element_attribute(const struct element *element, const char *name)
{
    for (const char **attribute = element->attributes; *attribute; attribute += 2) {
        if (strcmp(*attribute, name) == 0) {
            return attribute[1];
        }
    }
    return NULL;
}

void element_place(struct element *element, const struct element *source)
{
    const char *x = element_attribute(source, "x");
    const char *y = element_attribute(source, "y");
    element->is_placed = x != NULL;
    element->at = (struct spot){x ? coordinate(x) : 0, y ? coordinate(y) : 0};
}

static struct anchor current_position(struct gatherer *gatherer)
{
    struct source rest = {
        .text = gatherer->file.source->text, .anchors = &gatherer->reached, .anchor_count = 1};
    gatherer->reached = span_position((struct span){&rest, current_span(gatherer).begin, 0});
    return gatherer->reached;
}

static struct element *new_element(struct gatherer *gatherer, const char *tag,
                                   const char **attributes)
{
    struct pool *pool = gatherer->rules->pool;
    size_t count = g_strv_length((char **)attributes);
    struct element *element = POOL_NEW(pool, struct element, 1);
    *element = (struct element){pool_strdup(pool, tag), POOL_NEW(pool, const char *, count + 1),
                                current_span(gatherer), current_position(gatherer),
                                .depth = (uint32_t)gatherer->depth + 1};
    for (size_t i = 0; i < count; i++) {
        element->attributes[i] = pool_strdup(pool, attributes[i]);
    }
    return element;
}

static void start_element(void *context, const char *tag, const char **attributes)
{
    struct gatherer *gatherer = context;
    struct element *parent = gatherer->open[gatherer->depth];
    if (parent->use == USE_TEXT) {
        stop(gatherer, "an element cannot stand in this text; write '<' as '&lt;'");
    } else if (gatherer->depth == XML_MAX_DEPTH) {
        stop(gatherer, "elements are nested too deeply");
    } else if (++gatherer->element_count > MAX_ELEMENTS) {
        stop(gatherer,
             "the file has more than the limit of " G_STRINGIFY(MAX_ELEMENTS) " elements");
    } else if (gatherer->ignored_depth == 0 && parent->use == USE_ELEMENTS) {
        struct element *element = new_element(gatherer, tag, attributes);
        element->use = gatherer->rules->adopt(element, parent);
        if (element->use != USE_NOTHING) {
            *(parent->last ? &parent->last->next : &parent->first) = element;
            parent->last = gatherer->open[++gatherer->depth] = element;
            return;
        }
    }
    gatherer->ignored_depth++;
}

static void add_anchor(struct gatherer *gatherer)
{
    struct anchor anchor = current_position(gatherer);
    anchor.offset = (uint32_t)gatherer->text->len;
    g_array_append_val(gatherer->anchors, anchor);
}

/* Expat breaks text at each entity, line end and CDATA mark. An anchor is needed wherever the text
 * has stopped being a plain copy of the file. */
static void add_text(void *context, const char *text, int length)
{
    struct gatherer *gatherer = context;
    if (gatherer->open[gatherer->depth]->use < USE_TEXT) {
        return;
    }
    struct span piece = current_span(gatherer);
    if (gatherer->text->len == 0 || piece.begin != gatherer->copied_to) {
        add_anchor(gatherer);
    }
    gatherer->copied_to = piece.end - piece.begin == (uint32_t)length ? piece.end : 0;
    g_string_append_len(gatherer->text, text, length);
}

static void end_element(void *context, const char *tag)
{
    static const char *const line_tags[] = {"p", "br", "div", "pre", "li", NULL};
    struct gatherer *gatherer = context;
    if (gatherer->ignored_depth > 0) {
        gatherer->ignored_depth--;
        if (g_strv_contains(line_tags, strchr(tag, ':') ? strchr(tag, ':') + 1 : tag)) {
            add_text(gatherer, "\n", 1);
        }
        return;
    }
    struct element *element = gatherer->open[gatherer->depth--];
    if (gatherer->text->len > 0) {
        add_anchor(gatherer);
        /* The network's expressions will point into this text. */
        struct pool *pool = gatherer->rules->text_pool;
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

/* Expat would copy it into every element. */
static void refuse_default(void *context, const char *element, const char *name, const char *type,
                           const char *value, int is_required)
{
    (void)element, (void)name, (void)type, (void)is_required;
    if (value) {
        stop(context, "a DOCTYPE's default values of attributes are not read");
    }
}

static void report_malformed(const struct gatherer *gatherer)
{
    enum XML_Error error = XML_GetErrorCode(gatherer->expat);
    if (error == XML_ERROR_ABORTED) {
        return;
    }
    bool is_unescaped =
        error == XML_ERROR_INVALID_TOKEN && gatherer->open[gatherer->depth]->use >= USE_TEXT;
    bool is_cut = error == XML_ERROR_NO_ELEMENTS && gatherer->depth > 0;
    diag_error(gatherer->rules->diag, current_span(gatherer), "the XML is malformed: %s%s",
               is_cut ? "the file ends too early" : XML_ErrorString(error),
               is_unescaped ? "; write '<' as '&lt;' and '&' as '&amp;'" : "");
}

struct element *xml_read_tree(const struct xml_rules *rules, struct span file)
{
    file.begin += (uint32_t)strspn(file.source->text, " \t\n");
    struct element document = {.tag = "", .use = USE_ELEMENTS};
    struct gatherer gatherer = {
        .rules = rules,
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
    XML_SetAttlistDeclHandler(gatherer.expat, refuse_default);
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
