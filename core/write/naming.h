/* naming.h: legal and distinct names, as close to the user's as the language allows. */
#pragma once

#include "core/write/draft.h"

struct scope {
    struct draft *draft;
    const struct scope *outer; /* its names are not hidden; may be NULL */
    GHashTable *taken;
};

struct scope scope_open(struct draft *draft, const struct scope *outer);
void scope_close(struct scope *scope);
void scope_reserve(struct scope *scope, const char *name);
/* "P(1).x" becomes "P_1_x". */
GString *legal_name(const char *wish);
/* The legal name; then with "_2" and so on if that is taken. */
const char *scope_claim(struct scope *scope, const char *wish);
/* No expression of TChecker names an event, so most keep their names. */
const char *scope_claim_event(struct scope *scope, const char *wish);

/* The part of a local's name after its function's. */
const char *local_wish(const char *path);
/* One line that can stand in a comment of either language. */
void append_comment(GString *out, const char *text);
