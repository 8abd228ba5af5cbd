/* plcopen.h: reads PLCopen XML. Code and expressions stay text until they are run. */
#pragma once

#include "core/lang/plc/reader.h"
#include "core/lang/xml_tree.h"

#define EACH_CHILD(child, parent)                                                                  \
    for (const struct element *(child) = plcopen_first(parent); (child); (child) = (child)->next)

static inline const struct element *plcopen_first(const struct element *parent)
{
    return parent ? parent->first : NULL;
}

/* `scratch` holds the elements; nothing in the project points into it. */
void plcopen_read_project(struct plc_context *context, struct pool *scratch,
                          const struct source *source, struct project *project);

/* The first with this tag, or NULL. `parent` may be NULL. */
const struct element *plcopen_child(const struct element *parent, const char *tag);
/* What a vendor's addData holds under this tag, or NULL. */
const struct element *plcopen_extra(const struct element *parent, const char *tag);
bool plcopen_flag(const struct element *element, const char *attribute);
/* These give a copy without outer blanks; the first two give NULL if it would be empty. */
const char *plcopen_text(struct plc_context *context, const struct element *element);
const char *plcopen_optional(struct plc_context *context, const struct element *element,
                             const char *attribute);
const char *plcopen_required(struct plc_context *context, const struct element *element,
                             const char *attribute);
/* PHRASE_TEXT, or NULL if it is absent or blank. With no attribute, of the element's text. */
struct phrase *plcopen_phrase(struct plc_context *context, const struct element *element,
                              const char *attribute);

struct body *plcopen_code(struct plc_context *context, const struct element *element,
                          enum body_kind kind);
/* Of an element that holds one of the five languages. */
struct body *plcopen_body(struct plc_context *context, const struct element *holder);

/* The elements of one body. */
struct sheet {
    struct plc_context *context;
    struct body *body;
    struct sheet_entry {
        const struct element *element;
        struct box *box; /* or NULL */
        size_t mark;
    } * entries; /* by key */
    size_t count;
};

struct sheet plcopen_read_diagram(struct plc_context *context, const struct element *element,
                                  struct body *body);
/* What a <connection> comes from. */
struct sheet_entry *sheet_source(const struct sheet *sheet, const struct element *connection);
struct sheet_entry *sheet_entry_of(const struct sheet *sheet, const struct element *element);
/* Reads the modifiers of `element`, and the wires of its connectionPointIn. */
void sheet_read_pin(const struct sheet *sheet, const struct element *element, struct pin *pin);
void plcopen_read_chart(struct sheet *sheet, const struct element *element);
