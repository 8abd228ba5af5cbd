/* reader.h: the tokens and grammar of IEC 61131-3 text. An error leaves through the reporter. */
#pragma once

#include "core/lang/failure.h"
#include "core/lang/plc/syntax.h"

/* What all stages share. */
struct plc_context {
    struct pool *pool;
    struct reporter reporter;
    unsigned depth;
    size_t work; /* in items of lists; see plc_count_search */
};

noreturn void plc_fail(struct plc_context *context, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Counts one more level of nesting, until plc_leave. */
void plc_enter(struct plc_context *context, struct span where);
void plc_leave(struct plc_context *context);
/* Counts a pass over a list against the limit on work, to which each plc_enter adds too. */
void plc_count_search(struct plc_context *context, size_t items, struct span where);
struct phrase *phrase_new(struct plc_context *context, enum phrase_kind kind, struct span where,
                          const char *text);

enum word_kind {
    WORD_END,
    WORD_NAME, /* keywords too */
    WORD_SIGN,
    WORD_LITERAL,
    WORD_PREFIX, /* a type's name, and then # */
    WORD_PRAGMA, /* one that may be code */
};

struct word {
    enum word_kind kind;
    struct span where;
    bool starts_line;
    struct phrase literal;
};

/* A copy remembers a place to come back to. */
struct st_reader {
    struct plc_context *context;
    struct span rest;
    bool is_query, has_flat_comments;
    struct word word;
    uint32_t previous_end, word_count;
};

struct st_reader st_open(struct plc_context *context, struct span text, bool is_query);
void st_advance(struct st_reader *reader);
/* Whether the word at hand is among these names or signs, as for is_among. */
bool st_sees(const struct st_reader *reader, const char *words);
bool st_sees_next(const struct st_reader *reader, const char *words);
bool st_accept(struct st_reader *reader, const char *words);
void st_expect(struct st_reader *reader, const char *word);
void st_expect_end(struct st_reader *reader);
noreturn void st_fail(struct st_reader *reader, const char *expected);
/* A phrase that stands at the word at hand. */
struct phrase *st_phrase(struct st_reader *reader, enum phrase_kind kind);
/* These take the word at hand, and give its text. */
const char *st_take(struct st_reader *reader);
const char *st_name(struct st_reader *reader);

/* Reads "1h_30m" or "0.25S", and moves on. False unless it is whole microseconds in range. */
bool st_read_duration(const char **text, int64_t *microseconds);

struct phrase *st_expression(struct st_reader *reader);
/* With no operator but a sign, and no call. */
struct phrase *st_operand(struct st_reader *reader);
/* An expression, or a range of two. */
struct phrase *st_range(struct st_reader *reader);
/* From the opening parenthesis on. */
struct phrase *st_call(struct st_reader *reader, struct phrase *callee);

/* These stop at the end, or at a keyword that ends a list of them. */
struct phrase *st_statements(struct st_reader *reader);
struct phrase *st_instructions(struct st_reader *reader);
bool st_ends_list(const struct st_reader *reader);
bool st_sees_instructions(const struct st_reader *reader);

struct phrase *st_initial_value(struct st_reader *reader);
struct phrase *st_type(struct st_reader *reader);
/* Reads "a, b : T := v;" like `model`, and gives the new end of the list. */
struct declaration **st_declaration(struct st_reader *reader, struct declaration model,
                                    struct declaration **end);
/* The same for all VAR blocks at hand. */
struct declaration **st_sections(struct st_reader *reader, struct declaration **end);

void st_read_project(struct plc_context *context, const struct source *source,
                     struct project *project);
