/* syntax.h: an UPPAAL model as it was written. XML and XTA fill the same structures.
 * Lists are linked by `next`. */
#pragma once

#include "core/lang/uppaal/names.h"
#include "core/model/network.h"
#include "core/model/query.h"

/* Of brackets, operators, statements and types. It bounds the reader's recursion. */
enum { MAX_NESTING = 1000 };

/* The parser rewrites -e to 0 - e, `imply` to `or`, ++ to += 1, and `for (;;)` to `while`. */
enum node_kind {
    NODE_INTEGER, /* integer */
    NODE_REAL,    /* real */
    NODE_STRING,
    NODE_NAME,        /* name */
    NODE_INDEX,       /* (array, index) */
    NODE_MEMBER,      /* (struct or process), name */
    NODE_CALL,        /* (callee, argument...) */
    NODE_RATE,        /* (clock) */
    NODE_NOT,         /* (operand) */
    NODE_BINARY,      /* (left, right), op */
    NODE_AND,         /* (operand...) */
    NODE_OR,          /* (operand...) */
    NODE_XOR,         /* (left, right) */
    NODE_CONDITIONAL, /* (condition, then, otherwise) */
    NODE_ASSIGN,      /* (target, value) */
    NODE_UPDATE,      /* (target, value), op, gives_old */
    NODE_COMMA,       /* (operand...) */
    NODE_FORALL,      /* (body), declarations: the bound variable */
    NODE_EXISTS,
    NODE_SUM,
    NODE_DYNAMIC,  /* spawn, foreach */
    NODE_TEMPORAL, /* (p) or (p, q), temporal */
    /* Only in declarations. */
    NODE_TYPE,  /* type: the indices of an array */
    NODE_LIST,  /* (initialiser...) */
    NODE_FIELD, /* (initialiser), name */
    /* Statements. An expression is one too. */
    NODE_BLOCK,        /* (statement...) */
    NODE_DECLARATIONS, /* declarations */
    NODE_IF,           /* (condition, then) or (condition, then, otherwise) */
    NODE_WHILE,        /* (condition, body) */
    NODE_DO_WHILE,     /* (condition, body) */
    NODE_FOR_EACH,     /* (body), declarations: the loop's variable */
    NODE_RETURN,       /* () or (value) */
    NODE_ASSERT,       /* (condition) */
};

struct node {
    enum node_kind kind;
    uint16_t depth;
    bool is_bracketed;
    bool has_word_and, has_word_or; /* outside brackets, where UPPAAL 4.0 bound them more loosely */
    bool gives_old;
    bool is_checked; /* it has been lowered once, so a dead copy need not be */
    union {
        int32_t integer;
        double real;
        enum operation op;
        enum temporal temporal;
        struct name *name;
        struct type_syntax *type;
        struct declaration *declarations;
    };
    struct span where;
    struct node *first, *last, *next;
};

struct qualifiers {
    bool is_const, is_meta, is_urgent, is_broadcast, is_hybrid;
};

struct type_syntax {
    enum { SYNTAX_NAMED, SYNTAX_RANGE, SYNTAX_SCALAR, SYNTAX_STRUCT } kind;
    struct qualifiers qualifiers;
    struct name *name;       /* also int, clock and the like */
    struct node *low, *high; /* a scalar set has only its size, in `high` */
    struct declaration *fields;
    struct span where;
    const struct type *lowered; /* for the later names of `T a, b;` */
};

enum declaration_kind {
    DECLARE_VARIABLE, /* also a parameter, a field or a bound variable; value: its initialiser */
    DECLARE_TYPE,
    DECLARE_FUNCTION, /* value: its body, or NULL if it is imported */
    DECLARE_TEMPLATE,
    DECLARE_CHART,
    DECLARE_INSTANCE, /* value: the NODE_CALL of a template or of another instance */
    DECLARE_PRIORITY, /* ranks */
    DECLARE_BEFORE_UPDATE,
    DECLARE_AFTER_UPDATE,
    DECLARE_PROGRESS, /* value: a conjunction of the guard, if there is one, and the measure */
    DECLARE_DISPLAY,  /* value: a row of a Gantt chart, as one condition */
};

/* One item of a list such as `a, b < c`. */
struct rank {
    struct node *item; /* NULL for `default` */
    int32_t level;
    struct rank *next;
};

struct declaration {
    enum declaration_kind kind;
    struct name *name;
    struct span where;
    struct type_syntax *type;
    bool shares_type; /* with the declaration before it */
    bool is_reference;
    struct node *dimensions, *value;
    struct declaration *parameters;
    union {
        struct automaton *automaton;
        struct rank *ranks;
    };
    struct declaration *next;
};

struct declaration_list {
    struct declaration *first, *last;
};

/* A location, or a branchpoint. */
struct vertex {
    struct name *id; /* what edges call it */
    const char *name;
    enum location_kind kind;
    bool is_branchpoint;
    uint32_t number; /* locations and branchpoints are counted apart */
    uint32_t node;   /* in the sketch */
    struct node *invariant, *exponential_rate;
    struct span where;
    struct vertex *next;
};

struct transition {
    struct vertex *source, *target;
    struct declaration_list selects;
    enum edge_kind kind;
    struct node *guard, *channel, *update, *weight; /* each may be NULL */
    bool is_checked;
    uint32_t arrow; /* in the sketch */
    struct span where;
    struct transition *next;
};

struct automaton {
    struct declaration_list locals;
    struct vertex *vertices, *last_vertex, *initial;
    uint32_t location_count, branchpoint_count;
    struct transition *transitions, *last_transition;
    struct sketch *sketch; /* in the pool of the names */
};

struct document {
    struct declaration_list declarations;
    struct rank *system;
    struct span *queries; /* in the pool of the names */
    size_t query_count;
    bool has_dynamic_templates;
    /* The first use of syntax that only UPPAAL 3 reads, and of syntax that it does not read. */
    struct span old_syntax, new_syntax;
    bool binds_with_colon; /* P := T(); is legal in both, but a habit of UPPAAL 3 */
};

struct query_syntax {
    enum query_kind kind;
    struct node *formula, *response, *deadline;
    struct node *terms; /* a NODE_LIST */
    const char *unsupported;
};
