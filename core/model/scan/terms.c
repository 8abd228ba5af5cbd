#include "core/model/scan/terms.h"

#include "parallel/hash.h"

#include <glib.h>
#include <string.h>

#define NO_TERM UINT32_MAX

/* A comparison is copied into at most this many branches. */
enum { MAX_CHOICES = 64, FIRST_CAPACITY = 256 };

static bool is_same(const struct term *a, const struct term *b)
{
    return a->kind == b->kind && a->form == b->form && a->value == b->value &&
           memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

static uint32_t *slot_of(const struct terms *terms, const struct term *term)
{
    uint64_t words[] = {term->kind | term->form << 8 | (uint64_t)term->operands[0] << 32,
                        term->operands[1] | (uint64_t)term->operands[2] << 32,
                        (uint64_t)term->value};
    size_t mask = 2 * terms->capacity - 1;
    size_t at = XXH3_64bits(words, sizeof words) & mask;
    while (terms->slots[at] != NO_TERM && !is_same(&terms->items[terms->slots[at]], term)) {
        at = (at + 1) & mask;
    }
    return &terms->slots[at];
}

static void grow(struct terms *terms)
{
    terms->capacity = MAX(2 * terms->capacity, FIRST_CAPACITY);
    terms->items = g_renew(struct term, terms->items, terms->capacity);
    terms->choices = g_renew(uint8_t, terms->choices, terms->capacity);
    terms->slots = g_renew(uint32_t, terms->slots, 2 * terms->capacity);
    memset(terms->slots, 0xFF, 2 * terms->capacity * sizeof *terms->slots);
    for (uint32_t i = 0; i < terms->count; i++) {
        *slot_of(terms, &terms->items[i]) = i;
    }
}

static uint32_t intern(struct terms *terms, struct term term)
{
    if (terms->count == terms->capacity) {
        grow(terms);
    }
    uint32_t *slot = slot_of(terms, &term);
    if (*slot == NO_TERM) {
        unsigned below = term.kind == TERM_IF
                             ? terms->choices[term.operands[1]] + terms->choices[term.operands[2]]
                             : 0;
        terms->choices[terms->count] = below && below < MAX_CHOICES ? (uint8_t)(below + 1) : 0;
        terms->items[terms->count] = term;
        *slot = terms->count++;
    }
    return *slot;
}

void terms_init(struct terms *terms)
{
    *terms = (struct terms){0};
    term_constant(terms, 0);
    term_constant(terms, 1);
}

void terms_clear(struct terms *terms)
{
    g_free(terms->items);
    g_free(terms->choices);
    g_free(terms->slots);
}

uint32_t term_constant(struct terms *terms, int64_t value)
{
    return intern(terms, (struct term){.kind = TERM_CONSTANT, .value = value});
}

uint32_t term_cell(struct terms *terms, uint32_t cell, enum form form)
{
    return intern(terms, (struct term){.kind = TERM_CELL, .form = form, .value = cell});
}

uint32_t term_age(struct terms *terms, uint32_t cell)
{
    uint32_t term = term_cell(terms, cell, FORM_I64);
    terms->choices[term] = 1;
    return term;
}

static bool is_negation(const struct terms *terms, uint32_t term, uint32_t of)
{
    return terms->items[term].kind == TERM_NOT && terms->items[term].operands[0] == of;
}

static uint32_t make_junction(struct terms *terms, struct term term)
{
    uint32_t a = term.operands[0];
    uint32_t b = term.operands[1];
    uint32_t decisive = term.kind == TERM_OR;
    if (a == decisive || b == decisive || is_negation(terms, a, b) || is_negation(terms, b, a)) {
        return decisive;
    }
    if (a <= TERM_TRUE || a == b) {
        return b;
    }
    return b <= TERM_TRUE ? a : intern(terms, term);
}

/* What a branch of a TERM_IF comes to, now that its condition is known. */
static uint32_t under_condition(const struct terms *terms, const struct term *choice, size_t branch)
{
    const struct term *inner = &terms->items[choice->operands[branch]];
    if (choice->operands[branch] == choice->operands[0]) {
        return branch == 1;
    }
    return inner->kind == TERM_IF && inner->operands[0] == choice->operands[0]
               ? inner->operands[branch]
               : choice->operands[branch];
}

static uint32_t make_if(struct terms *terms, struct term term)
{
    uint32_t condition = term.operands[0];
    if (terms->items[condition].kind == TERM_NOT) {
        return term_if(terms, term.form, terms->items[condition].operands[0], term.operands[2],
                       term.operands[1]);
    }
    uint32_t then = term.operands[1] = under_condition(terms, &term, 1);
    uint32_t otherwise = term.operands[2] = under_condition(terms, &term, 2);
    if (condition <= TERM_TRUE || then == otherwise) {
        return condition == TERM_FALSE ? otherwise : then;
    }
    if (term.form == FORM_BOOL && then <= TERM_TRUE) {
        return then ? term_or(terms, condition, otherwise)
                    : term_and(terms, term_not(terms, condition), otherwise);
    }
    if (term.form == FORM_BOOL && otherwise <= TERM_TRUE) {
        return otherwise ? term_or(terms, term_not(terms, condition), then)
                         : term_and(terms, condition, then);
    }
    return intern(terms, term);
}

static uint32_t make_comparison(struct terms *terms, struct term term)
{
    if (term.operands[0] == term.operands[1] && !form_is_real(term.form)) {
        return term.kind == TERM_EQUAL;
    }
    for (size_t side = 0; side < 2; side++) {
        uint32_t other = term.operands[!side];
        if (term.form == FORM_BOOL && term.kind == TERM_EQUAL && other <= TERM_TRUE) {
            return other ? term.operands[side] : term_not(terms, term.operands[side]);
        }
        if (terms->choices[term.operands[side]] > 1 && !terms->choices[other]) {
            struct term choice = terms->items[term.operands[side]];
            term.operands[side] = choice.operands[1];
            uint32_t then = term_make(terms, term);
            term.operands[side] = choice.operands[2];
            return term_if(terms, FORM_BOOL, choice.operands[0], then, term_make(terms, term));
        }
    }
    return intern(terms, term);
}

static bool keeps_every_value(enum form from, enum form to)
{
    struct range source = form_range(from);
    struct range target = form_range(to);
    return form_is_real(from) || form_is_real(to)
               ? form_is_real(from) && to >= from
               : range_holds(target, source.low) && range_holds(target, source.high);
}

uint32_t term_make(struct terms *terms, struct term term)
{
    const struct term *first = &terms->items[term.operands[0]];
    const struct term *second = &terms->items[term.operands[1]];
    if (term.kind >= TERM_NOT && first->kind == TERM_CONSTANT && second->kind == TERM_CONSTANT) {
        return term_constant(terms, value_apply(&term, first->value, second->value));
    }
    switch (term.kind) {
    case TERM_CHECKED:
        return term.operands[1] == TERM_FALSE ? term.operands[0] : intern(terms, term);
    case TERM_IF:
        return make_if(terms, term);
    case TERM_NOT:
        return first->kind == TERM_NOT ? first->operands[0] : intern(terms, term);
    case TERM_CONVERT:
        return keeps_every_value((enum form)term.value, term.form) ? term.operands[0]
                                                                   : intern(terms, term);
    case TERM_AND:
    case TERM_OR:
        return make_junction(terms, term);
    case TERM_LESS:
    case TERM_EQUAL:
        return make_comparison(terms, term);
    default:
        return intern(terms, term);
    }
}

uint32_t term_binary(struct terms *terms, enum term_kind kind, enum form form, uint32_t first,
                     uint32_t second)
{
    return term_make(terms, (struct term){kind, form, {first, second}, 0});
}

uint32_t term_convert(struct terms *terms, enum form from, enum form to, uint32_t operand)
{
    return term_make(terms, (struct term){TERM_CONVERT, to, {operand}, from});
}

uint32_t term_not(struct terms *terms, uint32_t operand)
{
    return term_binary(terms, TERM_NOT, FORM_BOOL, operand, 0);
}

uint32_t term_and(struct terms *terms, uint32_t first, uint32_t second)
{
    return term_binary(terms, TERM_AND, FORM_BOOL, first, second);
}

uint32_t term_or(struct terms *terms, uint32_t first, uint32_t second)
{
    return term_binary(terms, TERM_OR, FORM_BOOL, first, second);
}

uint32_t term_if(struct terms *terms, enum form form, uint32_t condition, uint32_t then,
                 uint32_t otherwise)
{
    return term_make(terms, (struct term){TERM_IF, form, {condition, then, otherwise}, 0});
}
