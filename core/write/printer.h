/* printer.h: flat code in UPPAAL's notation, which is also that of queries. */
#pragma once

#include "core/write/arrays.h"

struct printer {
    struct draft *draft;
    GString *out;
    const char **process_names;
    const char ***location_names;
    bool is_in_query;
};

/* With room for the names, and without `out`. */
struct printer printer_new(struct draft *draft);

void print_number(GString *out, int32_t value);
void print_expression(struct printer *self, const struct expr *expr);
/* A guard or an invariant. */
void print_constraint(struct printer *self, const struct expr *constraint);
void print_handle(struct printer *self, const struct expr *operand, enum variable_kind kind);
/* Whether it can be an edge's label: assignments and calls, without locals. */
bool is_label_update(const struct draft *draft, const struct expr *statement);
void print_label_update(struct printer *self, const struct expr *statement);
/* Whole lines. */
void print_statement(struct printer *self, const struct expr *statement, int level);

/* Appends it in UPPAAL's query language; or refuses. */
void print_query(struct printer *self, const struct query *query);
/* The text of a .q file, or NULL if there is no query. */
char *print_query_file(struct printer *self);

/* Appends each local array that the code names, once. */
void collect_locals(struct draft *draft, const struct expr *code, GPtrArray *locals);
