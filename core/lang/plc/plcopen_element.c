#include "core/lang/plc/plcopen.h"

static const char blanks[] = " \t\r\n";

const struct element *plcopen_child(const struct element *parent, const char *tag)
{
    EACH_CHILD(child, parent)
    {
        if (element_is(child, tag)) {
            return child;
        }
    }
    return NULL;
}

const struct element *plcopen_extra(const struct element *parent, const char *tag)
{
    const struct element *extras = plcopen_child(parent, "addData");
    EACH_CHILD(data, extras)
    {
        if (plcopen_child(data, tag)) {
            return plcopen_child(data, tag);
        }
    }
    return NULL;
}

bool plcopen_flag(const struct element *element, const char *attribute)
{
    return is_among(element_attribute(element, attribute), "true 1");
}

static const char *trimmed(struct plc_context *context, const char *text)
{
    if (!text || !text[strspn(text, blanks)]) {
        return NULL;
    }
    return g_strstrip(pool_strdup(context->pool, text));
}

const char *plcopen_text(struct plc_context *context, const struct element *element)
{
    return element && element->text ? trimmed(context, element->text->text) : NULL;
}

const char *plcopen_optional(struct plc_context *context, const struct element *element,
                             const char *attribute)
{
    return element ? trimmed(context, element_attribute(element, attribute)) : NULL;
}

const char *plcopen_required(struct plc_context *context, const struct element *element,
                             const char *attribute)
{
    const char *text = plcopen_optional(context, element, attribute);
    if (!text) {
        plc_fail(context, element->where, "this <%s> has no %s", element->tag, attribute);
    }
    return text;
}

/* A source that begins where the element does. */
static struct span span_of(struct plc_context *context, const struct element *element,
                           const char *text)
{
    struct anchor anchor = {0, element->position.line, element->position.column};
    struct source source = {element->where.source->path, NULL, text,
                            pool_copy(context->pool, &anchor, sizeof anchor), 1};
    return (struct span){pool_copy(context->pool, &source, sizeof source), 0,
                         (uint32_t)strlen(text)};
}

struct phrase *plcopen_phrase(struct plc_context *context, const struct element *element,
                              const char *attribute)
{
    const char *text =
        attribute ? plcopen_optional(context, element, attribute) : plcopen_text(context, element);
    if (!text) {
        return NULL;
    }
    return phrase_new(context, PHRASE_TEXT,
                      attribute ? span_of(context, element, text)
                                : (struct span){element->text, 0, element->text_length},
                      text);
}

struct body *plcopen_code(struct plc_context *context, const struct element *element,
                          enum body_kind kind)
{
    struct body *body = POOL_NEW(context->pool, struct body, 1);
    body->kind = kind;
    body->where = element->text ? (struct span){element->text, 0, element->text_length}
                                : span_of(context, element, "");
    return body;
}

/* CODESYS writes the languages that the standard lacks beside an empty body. */
static const struct element *foreign_language(const struct element *holder)
{
    const struct element *extras = plcopen_child(holder, "addData");
    EACH_CHILD(data, extras)
    {
        if (data->first && !is_among(data->first->tag, "ObjectId")) {
            return data->first;
        }
    }
    return NULL;
}

struct body *plcopen_body(struct plc_context *context, const struct element *holder)
{
    const struct element *language = foreign_language(holder);
    EACH_CHILD(child, holder)
    {
        language = language || element_is(child, "addData") ? language : child;
    }
    if (!language || is_among(language->tag, "ST IL")) {
        bool is_list = language && element_is(language, "IL");
        return plcopen_code(context, language ? language : holder,
                            is_list ? BODY_INSTRUCTIONS : BODY_STATEMENTS);
    }
    struct body *body = POOL_NEW(context->pool, struct body, 1);
    *body = (struct body){BODY_DIAGRAM, .where = language->where};
    if (!is_among(language->tag, "LD FBD SFC")) {
        body->kind = BODY_FOREIGN;
        body->reason =
            pool_printf(context->pool, "the language %s is not supported", language->tag);
        return body;
    }
    struct sheet sheet = plcopen_read_diagram(context, language, body);
    if (element_is(language, "SFC")) {
        plcopen_read_chart(&sheet, language);
    }
    return body;
}
