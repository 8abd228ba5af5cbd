/* Queries, their patterns and assumptions. Each observer is more code at the end of the scan. */
#include "core/lang/plc/lower.h"

#include <string.h>

struct st_reader plc_open_option(struct lowering *self, const char *option, const char *text)
{
    return st_open(&self->context, span_of_argument(self->pool, option, text), true);
}

static uint32_t predicate(struct lowering *self, struct phrase *phrase)
{
    return plc_save(self, plc_operand(&bool_type, plc_term_of(self, phrase, &bool_type))).term;
}

static uint32_t duration(struct lowering *self, struct phrase *phrase)
{
    struct operand value = plc_value(self, plc_expression(self, phrase, NULL));
    uint32_t term = plc_term(self, value, &age_type, phrase->where);
    if (value.type->is_literal && term != TERM_FALSE) {
        FAIL(self, phrase->where, "expected a duration, such as 5s");
    }
    if (term_is_constant(self->terms, term) && self->terms->items[term].value < 0) {
        FAIL(self, phrase->where, "this duration is negative");
    }
    return term;
}

static struct operand previous(struct lowering *self, struct operand value, struct span where)
{
    uint32_t memory = plc_memory(self, value.type, "previous", where, where);
    struct operand before = plc_save(self, plc_operand(value.type, plc_read_cell(self, memory)));
    plc_write_cell(self, memory, value.term);
    return before;
}

static uint32_t is_older(struct lowering *self, uint32_t age, uint32_t limit)
{
    return term_and(self->terms, plc_read_cell(self, age + AGE_IS_RUNNING),
                    term_binary(self->terms, TERM_LESS, FORM_I64, limit, plc_read_cell(self, age)));
}

static uint32_t observe_time(struct lowering *self, const struct phrase *call, uint32_t holds,
                             uint32_t limit)
{
    struct terms *terms = self->terms;
    uint32_t age = plc_age(self, call->where);
    uint32_t runs = plc_read_cell(self, age + AGE_IS_RUNNING);
    if (same_name(call->first->text, "held")) {
        plc_start_age(self, age, term_and(terms, holds, term_not(terms, runs)));
        plc_stop_age(self, age, term_not(terms, holds));
        return term_and(terms, holds, term_not(terms, plc_is_younger(self, age, limit)));
    }
    plc_start_age(self, age, holds);
    if (term_is_constant(terms, limit)) {
        plc_stop_age(self, age, is_older(self, age, limit));
        return runs;
    }
    return term_and(terms, runs, term_not(terms, is_older(self, age, limit)));
}

static struct operand observe(struct lowering *self, struct phrase *call)
{
    struct terms *terms = self->terms;
    const char *name = call->first->text;
    struct phrase *subject = call->second->first;
    if (same_name(name, "prev")) {
        struct operand value = plc_save(self, plc_expression(self, subject, NULL));
        if (!value.type || !plc_is_scalar(value.type)) {
            FAIL(self, call->where, "prev takes a single value");
        }
        return previous(self, value, call->where);
    }
    uint32_t holds = predicate(self, subject);
    if (call->second->next) {
        uint32_t limit = duration(self, call->second->next->first);
        return plc_save(self, plc_operand(&bool_type, observe_time(self, call, holds, limit)));
    }
    uint32_t held = previous(self, plc_operand(&bool_type, holds), call->where).term;
    return plc_operand(&bool_type, same_name(name, "rose")
                                       ? term_and(terms, holds, term_not(terms, held))
                                       : term_and(terms, held, term_not(terms, holds)));
}

bool plc_lower_pattern(struct lowering *self, struct phrase *call, struct operand *result)
{
    const char *name = call->first->kind == PHRASE_NAME ? call->first->text : NULL;
    if (!self->is_query || self->frame->type || !is_among(name, "prev rose fell held recent")) {
        return false;
    }
    bool is_timed = is_among(name, "held recent");
    const struct phrase *last = call->second && is_timed ? call->second->next : call->second;
    if (!last || last->next || last->text || call->second->text) {
        FAIL(self, call->where, "write %s(%s)", name, is_timed ? "condition, duration" : "value");
    }
    /* An observer sees every scan, whatever stands around it. */
    uint32_t guard = self->guard;
    self->guard = TERM_TRUE;
    *result = observe(self, call);
    self->guard = guard;
    return true;
}

static uint32_t record(struct lowering *self, const char *name, uint32_t term)
{
    uint32_t cell = plc_add_cell(self, &bool_type, name, SCAN_TEMPORARY);
    plc_write_cell(self, cell, term);
    return cell;
}

/* Only the oldest open request is timed: if any is late, that one is. */
static uint32_t meets_deadline(struct lowering *self, uint32_t asks, uint32_t answers,
                               struct phrase *deadline)
{
    struct terms *terms = self->terms;
    uint32_t limit = duration(self, deadline);
    if (!term_is_constant(terms, limit)) {
        FAIL(self, deadline->where, "a deadline must be a constant");
    }
    uint32_t age = plc_age(self, deadline->where);
    uint32_t is_late = plc_save(self, plc_operand(&bool_type, is_older(self, age, limit))).term;
    plc_start_age(self, age,
                  term_and(terms, term_and(terms, asks, term_not(terms, answers)),
                           term_not(terms, plc_read_cell(self, age + AGE_IS_RUNNING))));
    plc_stop_age(self, age, answers);
    return term_not(terms, is_late);
}

static void lower_response(struct lowering *self, struct st_reader *reader,
                           struct scan_question *question)
{
    uint32_t asks = predicate(self, st_expression(reader));
    st_expect(reader, "-->");
    uint32_t answers = predicate(self, st_expression(reader));
    if (st_accept(reader, "within")) {
        question->kind = QUESTION_ALWAYS;
        question->first = question->second =
            record(self, "in_time", meets_deadline(self, asks, answers, st_expression(reader)));
        return;
    }
    question->kind = QUESTION_LEADS_TO;
    question->first = record(self, "asks", asks);
    question->second = record(self, "answers", answers);
    question->is_waiting = plc_add_cell(self, &bool_type, "waiting", SCAN_STATE);
    uint32_t is_picked = plc_read_cell(self, plc_add_cell(self, &bool_type, "picked", SCAN_INPUT));
    plc_write_cell(self, question->is_waiting,
                   term_or(self->terms, plc_read_cell(self, question->is_waiting),
                           term_and(self->terms, asks, is_picked)));
}

/* Variables may be named A and E, so only an arrow tells "A <> B --> C" from a quantifier. */
static bool has_arrow(struct st_reader reader)
{
    while (reader.word.kind != WORD_END && !st_sees(&reader, "-->")) {
        st_advance(&reader);
    }
    return reader.word.kind != WORD_END;
}

static enum question_kind read_quantifier(struct st_reader *reader)
{
    bool is_universal = st_sees(reader, "A");
    if (!st_sees(reader, "A E") || !st_sees_next(reader, "<> [")) {
        st_fail(reader, "a query: A[] p, E<> p, A<> p, E[] p, p --> q, or p --> q within T");
    }
    st_advance(reader);
    if (st_accept(reader, "<>")) {
        return is_universal ? QUESTION_EVENTUALLY : QUESTION_POSSIBLY;
    }
    st_expect(reader, "[");
    st_expect(reader, "]");
    return is_universal ? QUESTION_ALWAYS : QUESTION_MAY_STAY;
}

void plc_lower_query(struct lowering *self, struct span text, struct scan_question *question)
{
    struct st_reader reader = st_open(&self->context, text, true);
    if (has_arrow(reader)) {
        lower_response(self, &reader, question);
    } else {
        question->kind = read_quantifier(&reader);
        struct phrase *formula = st_expression(&reader);
        question->first = question->second = record(self, "holds", predicate(self, formula));
    }
    st_expect_end(&reader);
}

/* Whether a term reads only inputs that nothing writes, or temporaries of its own. */
static bool reads_only_inputs(const struct lowering *self, uint32_t number, size_t first_own_cell)
{
    const struct term *term = &self->terms->items[number];
    if (term->kind == TERM_CELL) {
        enum scan_cell_kind kind = self->program->cells[term->value].kind;
        return (size_t)term->value >= first_own_cell
                   ? kind == SCAN_TEMPORARY
                   : (kind == SCAN_INPUT || kind == SCAN_PINNED) &&
                         !self->facts[term->value].is_written;
    }
    bool reads_inputs = term->kind != TERM_ELEMENT;
    for (unsigned i = 0; reads_inputs && i < term_arity(term); i++) {
        reads_inputs = reads_only_inputs(self, term->operands[i], first_own_cell);
    }
    return reads_inputs;
}

static void assume(struct lowering *self, struct phrase *phrase)
{
    struct scan_program *program = self->program;
    size_t begin = program->code_count;
    size_t first_own_cell = program->cell_count;
    self->where = phrase->where;
    uint32_t holds = predicate(self, phrase);
    size_t end = program->code_count;
    bool is_early = true;
    for (size_t i = begin; is_early && i < end; i++) {
        is_early = program->code[i].kind == DO_ASSIGN &&
                   reads_only_inputs(self, program->code[i].value, first_own_cell);
    }
    plc_write_cell(self, program->is_assumed,
                   term_and(self->terms, plc_read_cell(self, program->is_assumed), holds));
    if (is_early) {
        *POOL_APPEND(self->pool, self->early_assumptions, self->early_count) = phrase;
    }
}

void plc_lower_assumptions(struct lowering *self)
{
    const GPtrArray *texts = self->plc->settings.assumptions;
    for (size_t i = 0; texts && i < texts->len; i++) {
        struct st_reader reader = plc_open_option(self, "--assume", texts->pdata[i]);
        self->frame->path = pool_printf(self->pool, "assumption%zu", i + 1);
        do {
            assume(self, st_expression(&reader));
        } while (st_accept(&reader, ","));
        st_expect_end(&reader);
    }
}
