/* scope.h: what names mean. Each name points at its present symbol, so a look-up costs nothing. */
#pragma once

#include "core/lang/uppaal/type.h"

/* Whose memory a place may be in: the model's state, or what a reference parameter points at.
 * Parameters past the last bit share it. Constants and locals have no owner. */
typedef uint64_t owner_set;
#define OWNER_STATE ((owner_set)1)
#define OWNER_PARAMETER(index) ((owner_set)1 << MIN((index) + 1, 63))

/* A lowered expression. */
struct value {
    const struct type *type;
    /* A place's address, a clock term's offset, or else the value. Where the type has no cells, it
     * is only the side effects. */
    const struct expr *expr;
    union {
        const double *doubles; /* those in it, if constant; NAN stands for an unknown one */
        struct {
            const struct expr *plus, *minus; /* the clocks of a term or rate; each may be NULL */
        };
    };
    owner_set owners;
    bool is_place, is_const;
    bool is_widened; /* its cells also admit the 0 that it starts at, though its range does not */
    struct span where;
};

/* What a piece of code does, calls included. */
struct usage {
    owner_set writes;
    bool touches_state;
    unsigned depth;          /* of the deepest function that it calls */
    const char *unsupported; /* the reason of some EXPR_UNSUPPORTED in it */
};

struct parameter {
    const struct type *type;
    bool is_reference;
};

struct signature {
    bool is_complete; /* not while its own body is lowered */
    uint32_t function;
    const struct type *result;
    struct value result_area; /* where an array or struct is returned */
    struct parameter *parameters;
    size_t parameter_count;
    struct usage usage;
};

/* The symbols from `first`, along `older`, up to but not including `end`. */
struct members {
    const struct symbol *first, *end;
};

/* The processes that one name on the system line stands for. They are numbered in a row, and the
 * last parameter varies fastest. */
struct family {
    uint32_t first_process;
    const struct type **parameters;
    size_t parameter_count;
    struct members *members; /* of each process */
};

enum symbol_kind {
    SYMBOL_VARIABLE,
    SYMBOL_CONSTANT,
    SYMBOL_TYPE,
    SYMBOL_FUNCTION,
    SYMBOL_BUILTIN,
    SYMBOL_TEMPLATE, /* or an instance of one */
    SYMBOL_DEADLOCK,
    SYMBOL_AMBIGUOUS, /* a TChecker name with two meanings */
};

struct symbol {
    enum symbol_kind kind;
    unsigned level;
    struct name *name;
    struct span where;
    struct symbol *shadowed, *older;
    union {
        struct value value; /* a type has only value.type */
        struct signature *signature;
        const struct builtin *builtin;
        struct {
            struct declaration *declaration; /* only while the model is read */
            const struct family *family;     /* NULL unless it is on the system line */
            bool is_lowered, has_failed;
        };
    };
};

/* The level of global names. Only the built-in ones are further out. */
enum { GLOBAL_LEVEL = 1 };

/* Symbols live in the pool of the names. */
struct query_scope {
    struct names names;
    GHashTable *locations; /* by family, once a query looks into it: their numbers by name */
    struct symbol *newest;
    unsigned level;
    size_t hint_work; /* names that unknown ones have been compared with */
    bool has_dynamic_templates;
    bool is_foreign; /* its names come from a network that was read from another language */
};

struct scope_mark {
    struct symbol *newest;
    unsigned level;
};

struct scope_mark scope_enter(struct query_scope *scope);
/* Forgets what was declared since the mark. */
void scope_leave(struct query_scope *scope, struct scope_mark mark);
/* Shadows any earlier meaning. */
struct symbol *scope_bind(struct query_scope *scope, struct name *name, enum symbol_kind kind);
