#include "core/lang/plc/lower.h"

#include <inttypes.h>

struct phrase *plc_parsed(struct lowering *self, struct phrase *phrase)
{
    if (phrase->kind != PHRASE_TEXT) {
        return phrase;
    }
    /* An attribute may hold a duration without T#. */
    struct st_reader reader =
        st_open(&self->context, phrase->where, g_ascii_isdigit(*phrase->text));
    struct phrase *parsed = st_initial_value(&reader);
    st_accept(&reader, ";");
    st_expect_end(&reader);
    return parsed;
}

struct operand plc_integer(struct lowering *self, int64_t value)
{
    return plc_operand(&literal_type, term_constant(self->terms, value));
}

static struct operand duration(struct lowering *self, int64_t microseconds)
{
    int64_t ticks = microseconds / self->program->tick;
    self->needs_microseconds |= microseconds % self->program->tick != 0;
    bool fits = range_holds(form_range(self->time_type->form), ticks);
    return plc_operand(fits ? self->time_type : &age_type, term_constant(self->terms, ticks));
}

static struct operand typed(struct lowering *self, struct phrase *phrase)
{
    const struct plc_type *type = plc_named_type(self, phrase->text, phrase->where);
    if (type->sort == SORT_OPAQUE) {
        return plc_unknown(self, phrase->where, type->reason);
    }
    return plc_operand(type, plc_term_of(self, phrase->first, type));
}

static struct operand subject(struct lowering *self, struct phrase *phrase, enum sort sort,
                              const char *expected)
{
    struct operand whole = plc_expression(self, phrase, NULL);
    if (!whole.type || (whole.type->sort != sort && whole.type->sort != SORT_OPAQUE)) {
        FAIL(self, phrase->where, "this is not %s", expected);
    }
    return whole;
}

static struct operand bit_of(struct lowering *self, struct phrase *phrase)
{
    struct operand whole = subject(self, phrase->first, SORT_INTEGER, "an integer");
    if (whole.type->sort == SORT_OPAQUE) {
        return whole;
    }
    if ((uint64_t)phrase->value >= form_bits(whole.type->form)) {
        FAIL(self, phrase->where, "%s has no bit %" PRId64, whole.type->name, phrase->value);
    }
    whole.word = whole.type;
    whole.type = &bool_type;
    whole.bit = (unsigned)phrase->value;
    return whole;
}

static uint32_t whole_term(struct lowering *self, enum term_kind kind, uint32_t first,
                           int64_t second)
{
    return term_binary(self->terms, kind, FORM_I64, first, term_constant(self->terms, second));
}

static struct operand element_of(struct lowering *self, struct phrase *phrase)
{
    struct terms *terms = self->terms;
    struct operand whole = subject(self, phrase->first, SORT_ARRAY, "an array");
    const struct plc_type *array = whole.type;
    const struct plc_type *position_type = plc_number_type(FORM_I64);
    uint32_t index = plc_term_of(self, phrase->second, position_type);
    if (array->sort == SORT_OPAQUE) {
        return whole;
    }
    index = plc_save(self, plc_operand(position_type, index)).term;
    uint32_t offset = array->first ? whole_term(self, TERM_SUBTRACT, index, array->first) : index;
    uint32_t fits = term_and(terms, term_not(terms, whole_term(self, TERM_LESS, offset, 0)),
                             whole_term(self, TERM_LESS, offset, (int64_t)array->length));
    if (fits == TERM_TRUE) {
        return plc_part(self, whole, array->element,
                        (uint32_t)terms->items[offset].value * array->element->size);
    }
    offset = term_if(terms, FORM_I64, fits, offset, TERM_FALSE);
    if (whole.count > 1) {
        offset = term_binary(
            terms, TERM_ADD, FORM_I64,
            whole_term(self, TERM_MULTIPLY, whole.position, (int64_t)array->length), offset);
    }
    const char *reason = pool_printf(self->pool, "an index is outside %" PRId64 "..%" PRId64,
                                     array->first, array->first + (int64_t)(array->length - 1));
    uint32_t count = array->size ? whole.count * array->length : 1;
    uint32_t *cells = POOL_NEW(self->pool, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        cells[i] = whole.cells[i / array->length] + i % array->length * array->element->size;
    }
    struct operand position =
        plc_check(self, plc_operand(position_type, offset), term_not(terms, fits), reason);
    return (struct operand){array->element, .cells = cells, count, position.term};
}

/* In a query, the right side of AND, OR and imply only counts where it is needed. */
static struct operand lazy_operation(struct lowering *self, struct phrase *phrase,
                                     struct operand left)
{
    struct terms *terms = self->terms;
    bool is_and = is_among(phrase->text, "AND AND_THEN");
    uint32_t first =
        plc_save(self,
                 plc_operand(&bool_type, plc_term(self, left, &bool_type, phrase->first->where)))
            .term;
    first = same_name(phrase->text, "IMPLY") ? term_not(terms, first) : first;
    uint32_t is_needed = is_and ? first : term_not(terms, first);
    uint32_t outer = self->guard;
    uint32_t end = plc_skip_unless(self, self->is_query ? TERM_TRUE : is_needed);
    self->guard = term_and(terms, outer, is_needed);
    uint32_t second = plc_term_of(self, phrase->second, &bool_type);
    self->guard = outer;
    plc_place_label(self, end);
    return plc_operand(&bool_type, (is_and ? term_and : term_or)(terms, first, second));
}

static bool is_plain_name(struct lowering *self, const struct phrase *phrase)
{
    struct operand ignored = {0};
    return phrase->kind == PHRASE_NAME && !is_among(phrase->text, "TRUE FALSE") &&
           !plc_look_up(self, phrase, &ignored);
}

static struct operand unary_operation(struct lowering *self, struct phrase *phrase)
{
    struct operand operand = plc_expression(self, phrase->first, NULL);
    if (phrase->is_misleading && operand.type && operand.type->sort != SORT_BOOL &&
        operand.type->sort != SORT_OPAQUE) {
        FAIL(self, phrase->where,
             "'not' binds tighter than a comparison; write not (a = b), or (not a) = b to invert "
             "the bits");
    }
    return (same_name(phrase->text, "NOT") ? plc_invert : plc_negate)(self, operand, phrase->where);
}

static struct operand operation(struct lowering *self, struct phrase *phrase)
{
    if (!phrase->second) {
        return unary_operation(self, phrase);
    }
    if (is_among(phrase->text, "EQ NE") && is_plain_name(self, phrase->first) &&
        !phrase->second->has_call) {
        struct operand right = plc_expression(self, phrase->second, NULL);
        return plc_operate(self, phrase->text, plc_expression(self, phrase->first, right.type),
                           right, phrase->where);
    }
    struct operand left = plc_expression(self, phrase->first, NULL);
    if (is_among(phrase->text, "AND_THEN OR_ELSE IMPLY") ||
        (self->is_query && left.type && left.type->sort == SORT_BOOL &&
         is_among(phrase->text, "AND OR"))) {
        return lazy_operation(self, phrase, left);
    }
    left = phrase->second->has_call ? plc_save(self, left) : plc_value(self, left);
    return plc_operate(self, phrase->text, left, plc_expression(self, phrase->second, left.type),
                       phrase->where);
}

static struct operand lower(struct lowering *self, struct phrase *phrase,
                            const struct plc_type *hint)
{
    static const char no_pointers[] = "pointers and references are not supported";
    switch (phrase->kind) {
    case PHRASE_INTEGER:
        return plc_operand(phrase->value < 0 ? plc_number_type(FORM_U64) : &literal_type,
                           term_constant(self->terms, phrase->value));
    case PHRASE_REAL:
        return plc_operand(&real_literal_type,
                           term_constant(self->terms, real_key(FORM_LREAL, phrase->real)));
    case PHRASE_DURATION:
        return duration(self, phrase->value);
    case PHRASE_OPAQUE:
        return plc_unknown(self, phrase->where, phrase->text);
    case PHRASE_NAME:
        return plc_name(self, phrase, hint);
    case PHRASE_ADDRESS:
        return plc_address(self, phrase->text, phrase->where);
    case PHRASE_TYPED:
        return typed(self, phrase);
    case PHRASE_MEMBER:
        return plc_select(self, phrase);
    case PHRASE_BIT:
        return bit_of(self, phrase);
    case PHRASE_INDEX:
        return element_of(self, phrase);
    case PHRASE_POINTER:
        plc_expression(self, phrase->first, NULL);
        return plc_operand(plc_opaque_type(self, no_pointers, true),
                           plc_unknown(self, phrase->where, no_pointers).term);
    case PHRASE_OPERATOR:
        return operation(self, phrase);
    case PHRASE_CALL:
        return plc_call_phrase(self, phrase);
    default:
        FAIL(self, phrase->where, "expected a single value");
    }
}

struct operand plc_expression(struct lowering *self, struct phrase *phrase,
                              const struct plc_type *hint)
{
    plc_enter(&self->context, phrase->where);
    struct operand operand = lower(self, plc_parsed(self, phrase), hint);
    plc_leave(&self->context);
    return operand;
}

uint32_t plc_term_of(struct lowering *self, struct phrase *phrase, const struct plc_type *type)
{
    return plc_term(self, plc_expression(self, phrase, type), type, phrase->where);
}
