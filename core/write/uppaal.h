/* uppaal.h: a network as the texts that UPPAAL's two formats both consist of. */
#pragma once

#include "core/write/printer.h"

struct uppaal_template {
    const char *declarations;
    /* A node for each location and an arrow for each edge, without coordinates. */
    struct sketch *sketch;
};

/* All of it is in the network's pool. */
struct uppaal_text {
    struct printer printer; /* for the names, and for queries */
    const char *declarations, *system;
    struct uppaal_template *templates; /* one for each process */
};

/* Rewrites the draft on the way. */
struct uppaal_text uppaal_text_of(struct draft *draft);

/* Both give a string to release with g_free. */
char *uppaal_as_xta(struct uppaal_text *text);
char *uppaal_as_xml(struct uppaal_text *text);

/* uppaal_names.c: names everything that the flat draft uses, and decides where it is declared. */
struct uppaal_names {
    struct scope *scopes; /* by process, and then the global one */
    GPtrArray **members;  /* likewise: struct array */
    GArray **functions;   /* likewise: their numbers */
};
static inline size_t owner_slot(const struct draft *draft, uint32_t owner)
{
    return owner == GLOBAL ? draft->network->process_count : owner;
}

struct uppaal_names uppaal_names_new(struct printer *printer);
void uppaal_names_free(const struct draft *draft, struct uppaal_names names);

/* uppaal_declarations.c: those of a process, or the GLOBAL ones. */
void print_declarations(struct printer *printer, const struct uppaal_names *names, uint32_t owner);
