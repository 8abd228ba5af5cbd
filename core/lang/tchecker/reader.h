/* reader.h: what the parts of the TChecker reader share.
 *
 * The first error ends the reading: the cursor jumps to its end, later errors are dropped, and
 * every function still returns something harmless. Only loops and table look-ups need to test for
 * it. Between calls, the cursor rests on something that is not blank. */
#pragma once

#include "core/model/network.h"

enum { READER_MAX_NESTING = 1000 };

struct reader {
    const struct source *source;
    struct network *network;
    struct diag *diag;
    bool failed;

    uint32_t at, end; /* the cursor, and where it must stop */
    uint32_t behind;  /* the end of the last thing read */
    bool spans_lines; /* whether a line end is a blank, as it is within braces */
    GString *word;    /* the last name read */

    GHashTable *variables;    /* name to struct variable, for the globals */
    GHashTable *locals;       /* likewise, for the locals in scope; NULL within a guard */
    GPtrArray *local_names;   /* in the order of their declarations */
    GHashTable *ignored_keys; /* the unknown attributes that were warned about */
    unsigned nesting;
    size_t chained_comparisons;
};

static inline const struct expr *reader_join(struct reader *reader, enum expr_kind kind,
                                             const GPtrArray *parts)
{
    return expr_list(reader->network, kind, (const struct expr *const *)parts->pdata, parts->len);
}

/* scanner.c */

void reader_fail(struct reader *reader, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Fails with "expected WHAT" at the cursor. */
void reader_fail_expecting(struct reader *reader, const char *what);
/* Fails if the model has outgrown NETWORK_MAX_BYTES; false after any failure. */
bool reader_has_room(struct reader *reader);
/* Brackets recursion. Call reader_ascend only if this was true. */
bool reader_descend(struct reader *reader);
void reader_ascend(struct reader *reader);

void scan_seek(struct reader *reader, uint32_t offset);
/* The byte at the cursor, or NUL at the end. */
char scan_peek(const struct reader *reader);
struct span scan_span_from(const struct reader *reader, uint32_t begin);
/* `token` is a symbol or a whole word. */
bool scan_sees(const struct reader *reader, const char *token);
bool scan_accept(struct reader *reader, const char *token);
void scan_expect(struct reader *reader, const char *token);
/* Reads a name into `reader->word`. `what` describes it, as in "the name of a process". */
struct span scan_name(struct reader *reader, const char *what);
/* Reads digits with an optional sign. */
int32_t scan_integer(struct reader *reader, const char *what);

/* variables.c */

/* Adds `size` cells like `model`, or clocks if it is NULL, under the name at `name`. */
struct variable variable_allocate(struct reader *reader, struct span name, int32_t size,
                                  const struct cell *model);
const struct variable *variable_find(const struct reader *reader, const char *name);
void variable_bind(struct reader *reader, GHashTable *scope, struct variable variable);

/* expression.c */

/* The sum `value + clock - subtracted_clock`. Either clock may be NULL. */
struct term {
    const struct expr *value, *clock, *subtracted_clock;
    struct span where;
};

/* A variable or an element of one. */
struct place {
    const struct expr *address;
    bool is_clock;
    struct span where;
};

struct place read_place(struct reader *reader);
struct term read_sum(struct reader *reader);
/* A guard or an invariant. */
const struct expr *read_constraint(struct reader *reader);
/* Like a guard, but without clocks. */
const struct expr *read_condition(struct reader *reader);
/* The term's `value`; fails if that compares clocks. */
const struct expr *term_offset(struct reader *reader, struct term term);
/* Fails if the term involves a clock in any way. */
const struct expr *term_integer(struct reader *reader, struct term term);

/* statement.c */

/* The locals that these declare stay in scope until forget_locals. */
const struct expr *read_statements(struct reader *reader);
/* Keeps only the first `kept` locals in scope. */
void forget_locals(struct reader *reader, unsigned kept);

/* attributes.c */

/* Reads the braces at the cursor into `location` or `edge`; both are NULL for other owners. */
void read_attributes(struct reader *reader, struct location *location, struct edge *edge);
