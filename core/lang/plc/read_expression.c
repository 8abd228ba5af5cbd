#include "core/lang/plc/reader.h"

enum { LEVEL_IMPLY = 1, LEVEL_EQUALITY = 5 };

static const struct infix {
    const char *signs, *function;
    unsigned level;
} infixes[] = {
    {"imply", "IMPLY", LEVEL_IMPLY},
    {"OR ||", "OR", 2},
    {"OR_ELSE", "OR_ELSE", 2},
    {"XOR", "XOR", 3},
    {"AND & &&", "AND", 4},
    {"AND_THEN", "AND_THEN", 4},
    {"= ==", "EQ", LEVEL_EQUALITY},
    {"<> !=", "NE", LEVEL_EQUALITY},
    {"<", "LT", 6},
    {"<=", "LE", 6},
    {">", "GT", 6},
    {">=", "GE", 6},
    {"+", "ADD", 7},
    {"-", "SUB", 7},
    {"*", "MUL", 8},
    {"/", "DIV", 8},
    {"MOD", "MOD", 8},
    {"**", "EXPT", 9},
};

static void absorb(struct st_reader *reader, struct phrase *whole, const struct phrase *part)
{
    whole->has_call |= part->has_call;
    whole->depth = MAX(whole->depth, part->depth + 1);
    whole->where.begin = MIN(whole->where.begin, part->where.begin);
    whole->where.end = MAX(whole->where.end, reader->previous_end);
    if (whole->depth > PLC_MAX_NESTING) {
        plc_fail(reader->context, reader->word.where, "this is nested more than %d deep",
                 PLC_MAX_NESTING);
    }
}

static struct phrase *join(struct st_reader *reader, enum phrase_kind kind, const char *text,
                           struct phrase *first, struct phrase *second)
{
    struct phrase *whole = phrase_new(reader->context, kind, first->where, text);
    absorb(reader, whole, whole->first = first);
    for (const struct phrase *part = whole->second = second; part; part = part->next) {
        absorb(reader, whole, part);
    }
    return whole;
}

static struct phrase *read_argument(struct st_reader *reader)
{
    struct phrase *argument = st_phrase(reader, PHRASE_ARGUMENT);
    struct st_reader start = *reader;
    argument->is_negated = st_accept(reader, "NOT");
    if (reader->word.kind == WORD_NAME &&
        st_sees_next(reader, argument->is_negated ? "=>" : ":= =>")) {
        argument->text = st_take(reader);
        argument->is_output = st_sees(reader, "=>");
        st_advance(reader);
        if (st_sees(reader, ", )")) {
            return NULL; /* CODESYS lists the pins that are not used */
        }
    } else {
        *reader = start;
        argument->is_negated = false;
    }
    absorb(reader, argument, argument->first = st_expression(reader));
    return argument;
}

struct phrase *st_call(struct st_reader *reader, struct phrase *callee)
{
    struct phrase *arguments = NULL;
    struct phrase **end = &arguments;
    st_expect(reader, "(");
    for (bool goes_on = true; goes_on && !st_sees(reader, ")"); goes_on = st_accept(reader, ",")) {
        struct phrase *argument = read_argument(reader);
        if (argument) {
            LINK(end, argument);
        }
    }
    st_expect(reader, ")");
    struct phrase *call = join(reader, PHRASE_CALL, NULL, callee, arguments);
    call->has_call = true;
    return call;
}

/* After the dot. */
static struct phrase *read_member(struct st_reader *reader, struct phrase *whole)
{
    const struct phrase *literal = &reader->word.literal;
    bool is_literal = reader->word.kind == WORD_LITERAL;
    if (is_literal && literal->kind == PHRASE_ADDRESS && g_ascii_toupper(literal->text[1]) == 'X') {
        reader->word.literal =
            (struct phrase){PHRASE_INTEGER, .value = g_ascii_strtoll(literal->text + 2, NULL, 10)};
    }
    if (!is_literal || literal->kind != PHRASE_INTEGER) {
        return join(reader, PHRASE_MEMBER, st_name(reader), whole, NULL);
    }
    int64_t bit = literal->value;
    st_advance(reader);
    struct phrase *phrase = join(reader, PHRASE_BIT, NULL, whole, NULL);
    phrase->value = bit;
    return phrase;
}

static struct phrase *read_suffixes(struct st_reader *reader, struct phrase *phrase, bool may_call)
{
    while (true) {
        if (st_accept(reader, ".")) {
            phrase = read_member(reader, phrase);
        } else if (st_accept(reader, "^")) {
            phrase = join(reader, PHRASE_POINTER, NULL, phrase, NULL);
        } else if (st_accept(reader, "[")) {
            do {
                phrase = join(reader, PHRASE_INDEX, NULL, phrase, st_expression(reader));
            } while (st_accept(reader, ","));
            st_expect(reader, "]");
            phrase->where.end = reader->previous_end;
        } else if (may_call && st_sees(reader, "(")) {
            phrase = st_call(reader, phrase);
        } else {
            return phrase;
        }
    }
}

static struct phrase *read_primary(struct st_reader *reader, bool may_call)
{
    struct phrase *phrase = st_phrase(reader, PHRASE_NAME);
    if (reader->word.kind == WORD_LITERAL) {
        *phrase = reader->word.literal;
        st_advance(reader);
        return phrase->kind == PHRASE_ADDRESS ? read_suffixes(reader, phrase, false) : phrase;
    }
    if (reader->word.kind == WORD_PREFIX) {
        phrase->kind = PHRASE_TYPED;
        phrase->text = st_take(reader);
        absorb(reader, phrase, phrase->first = st_operand(reader));
        return phrase;
    }
    if (st_accept(reader, "(")) {
        phrase = st_expression(reader);
        st_expect(reader, ")");
        return phrase;
    }
    st_accept(reader, "."); /* CODESYS's mark of a global */
    if (reader->word.kind != WORD_NAME || st_ends_list(reader) || st_sees(reader, "THEN DO OF")) {
        st_fail(reader, "an expression");
    }
    phrase->is_global = phrase->where.begin != reader->word.where.begin;
    phrase->text = st_take(reader);
    return read_suffixes(reader, phrase, may_call);
}

static struct phrase *read_unary(struct st_reader *reader, bool may_call)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *phrase = NULL;
    if (st_sees(reader, "NOT ! -")) {
        phrase = st_phrase(reader, PHRASE_OPERATOR);
        phrase->text = st_sees(reader, "-") ? "NEG" : "NOT";
        st_advance(reader);
        absorb(reader, phrase, phrase->first = read_unary(reader, may_call));
    } else {
        st_accept(reader, "+");
        phrase = read_primary(reader, may_call);
    }
    plc_leave(reader->context);
    return phrase;
}

struct phrase *st_operand(struct st_reader *reader)
{
    return read_unary(reader, false);
}

static const struct infix *infix_at(const struct st_reader *reader)
{
    for (size_t i = reader->is_query ? 0 : 1; i < G_N_ELEMENTS(infixes); i++) {
        if (st_sees(reader, infixes[i].signs)) {
            return &infixes[i];
        }
    }
    return NULL;
}

static struct phrase *read_level(struct st_reader *reader, unsigned level)
{
    bool is_negated = reader->is_query && st_sees(reader, "NOT !");
    struct phrase *left = read_unary(reader, true);
    const struct infix *next = infix_at(reader);
    left->is_misleading |= is_negated && next && next->level >= MAX(level, LEVEL_EQUALITY);
    for (const struct infix *infix; (infix = infix_at(reader)) && infix->level >= level;) {
        st_advance(reader);
        plc_enter(reader->context, reader->word.where);
        struct phrase *right = read_level(reader, infix->level + (infix->level != LEVEL_IMPLY));
        plc_leave(reader->context);
        left = join(reader, PHRASE_OPERATOR, infix->function, left, right);
    }
    return left;
}

struct phrase *st_expression(struct st_reader *reader)
{
    return read_level(reader, LEVEL_IMPLY);
}

struct phrase *st_range(struct st_reader *reader)
{
    struct phrase *low = st_expression(reader);
    return st_accept(reader, "..") ? join(reader, PHRASE_RANGE, NULL, low, st_expression(reader))
                                   : low;
}
