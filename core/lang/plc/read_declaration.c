#include "core/lang/plc/reader.h"

static struct phrase *read_element(struct st_reader *reader)
{
    if (reader->word.kind != WORD_LITERAL || !st_sees_next(reader, "(")) {
        return st_initial_value(reader);
    }
    struct phrase *repeated = st_phrase(reader, PHRASE_REPEATED);
    repeated->first = st_operand(reader);
    st_expect(reader, "(");
    repeated->second = st_sees(reader, ")") ? NULL : st_initial_value(reader);
    st_expect(reader, ")");
    return repeated;
}

/* "(a := 1, b)", after the parenthesis. */
static struct phrase *read_named_values(struct st_reader *reader, enum phrase_kind kind)
{
    struct phrase *whole = st_phrase(reader, kind);
    struct phrase **end = &whole->first;
    do {
        struct phrase *item = st_phrase(reader, PHRASE_ARGUMENT);
        item->text = st_name(reader);
        item->first = st_accept(reader, ":=") ? st_initial_value(reader) : NULL;
        LINK(end, item);
    } while (st_accept(reader, ","));
    st_expect(reader, ")");
    return whole;
}

static bool sees_fields(const struct st_reader *reader)
{
    struct st_reader ahead = *reader;
    return st_accept(&ahead, "(") && st_sees_next(&ahead, ":=");
}

struct phrase *st_initial_value(struct st_reader *reader)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *value = NULL;
    if (st_sees(reader, "[")) {
        value = st_phrase(reader, PHRASE_ELEMENTS);
        struct phrase **end = &value->first;
        do {
            st_advance(reader);
            LINK(end, read_element(reader));
        } while (st_sees(reader, ","));
        st_expect(reader, "]");
    } else if (sees_fields(reader)) {
        st_advance(reader);
        value = read_named_values(reader, PHRASE_FIELDS);
    } else {
        value = st_expression(reader);
    }
    plc_leave(reader->context);
    return value;
}

/* After the bracket or a comma. */
static struct phrase *read_array(struct st_reader *reader)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *array = st_phrase(reader, PHRASE_ARRAY);
    if (st_accept(reader, "*")) {
        array->kind = PHRASE_POINTER;
    } else {
        array->first = st_range(reader);
    }
    if (st_accept(reader, ",")) {
        array->second = read_array(reader);
    } else {
        st_expect(reader, "]");
        st_expect(reader, "OF");
        array->second = st_type(reader);
    }
    plc_leave(reader->context);
    return array;
}

static struct phrase *read_structure(struct st_reader *reader)
{
    bool is_union = st_sees(reader, "UNION");
    struct phrase *type = st_phrase(reader, is_union ? PHRASE_OPAQUE : PHRASE_STRUCTURE);
    type->text = "unions are not supported";
    st_advance(reader);
    for (struct declaration **end = &type->members; !st_accept(reader, "END_STRUCT END_UNION");) {
        end = st_declaration(reader, (struct declaration){0}, end);
    }
    return type;
}

static struct phrase *read_named_type(struct st_reader *reader)
{
    struct phrase *type = st_phrase(reader, PHRASE_NAME);
    do {
        type->text = st_name(reader); /* without its library */
    } while (st_accept(reader, "."));
    if (is_among(type->text, "STRING WSTRING") && st_accept(reader, "( [")) {
        st_expression(reader);
        st_accept(reader, ") ]");
    } else if (st_accept(reader, "(")) {
        struct phrase *subrange = st_phrase(reader, PHRASE_SUBRANGE);
        subrange->first = type;
        subrange->second = st_range(reader);
        st_expect(reader, ")");
        return subrange;
    }
    return type;
}

struct phrase *st_type(struct st_reader *reader)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *type = NULL;
    if (st_accept(reader, "ARRAY")) {
        st_expect(reader, "[");
        type = read_array(reader);
    } else if (st_sees(reader, "STRUCT UNION")) {
        type = read_structure(reader);
    } else if (st_sees(reader, "POINTER REFERENCE REF_TO")) {
        type = st_phrase(reader, PHRASE_POINTER);
        st_advance(reader);
        st_accept(reader, "TO");
        st_type(reader);
    } else if (st_accept(reader, "(")) {
        type = read_named_values(reader, PHRASE_ENUMERATION);
        type->second = reader->word.kind == WORD_NAME ? read_named_type(reader) : NULL;
    } else {
        type = read_named_type(reader);
    }
    plc_leave(reader->context);
    return type;
}

static const char *read_address(struct st_reader *reader)
{
    if (reader->word.kind != WORD_LITERAL || reader->word.literal.kind != PHRASE_ADDRESS) {
        st_fail(reader, "an address, such as %IX0.0");
    }
    return st_take(reader);
}

struct declaration **st_declaration(struct st_reader *reader, struct declaration model,
                                    struct declaration **end)
{
    struct declaration **first = end;
    do {
        model.where = reader->word.where;
        model.name = st_sees(reader, "AT") && !st_sees_next(reader, ": ,") ? NULL : st_name(reader);
        model.address = st_accept(reader, "AT") ? read_address(reader) : NULL;
        model.name = model.name ? model.name : model.address;
        LINK(end, pool_copy(reader->context->pool, &model, sizeof model));
    } while (st_accept(reader, ","));
    st_expect(reader, ":");
    model.type = st_type(reader);
    model.trigger = st_accept(reader, "R_EDGE")   ? TRIGGER_RISING
                    : st_accept(reader, "F_EDGE") ? TRIGGER_FALLING
                                                  : TRIGGER_NONE;
    model.initial = st_accept(reader, ":=") ? st_initial_value(reader) : NULL;
    if (!st_sees(reader, "END_TYPE")) {
        st_expect(reader, ";");
    }
    for (struct declaration *each = *first; each; each = each->next) {
        each->type = model.type;
        each->trigger = model.trigger;
        each->initial = model.initial;
    }
    return end;
}

static bool accept_section(struct st_reader *reader, enum section *section)
{
    static const char *const keywords[] = {"VAR",      "VAR_INPUT",    "VAR_OUTPUT", "VAR_IN_OUT",
                                           "VAR_TEMP", "VAR_EXTERNAL", "VAR_GLOBAL"};
    for (*section = 0; *section < G_N_ELEMENTS(keywords); ++*section) {
        if (st_accept(reader, keywords[*section])) {
            return true;
        }
    }
    return false;
}

struct declaration **st_sections(struct st_reader *reader, struct declaration **end)
{
    for (enum section section; accept_section(reader, &section);) {
        struct declaration model = {.section = section};
        while (st_sees(reader, "CONSTANT RETAIN NON_RETAIN PERSISTENT") &&
               !st_sees_next(reader, ": ,")) {
            model.is_constant |= st_sees(reader, "CONSTANT");
            st_advance(reader);
        }
        while (!st_accept(reader, "END_VAR")) {
            end = st_accept(reader, ";") ? end : st_declaration(reader, model, end);
        }
    }
    return end;
}
