/* toy.h: small networks and questions about them, as plain structs.
 *
 * The generator makes them, the printer writes them for the product, and the oracle answers them
 * by brute force. Only product.c knows the product. A toy owns its symbols and terms. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum {
    TOY_PROCESSES = 4,
    TOY_LOCATIONS = 6, /* of a process */
    TOY_EDGES = 16,    /* of a process */
    TOY_CLOCKS = 4,    /* numbered from 1; clock 0 is always zero */
    TOY_CELLS = 8,     /* integers in the state; the slots after them are scratch */
    TOY_SLOTS = 1024,
    TOY_CHANNELS = 12,
    TOY_SYMBOLS = 16,
    TOY_FUNCTIONS = 4,
    TOY_VECTORS = 3,
    TOY_EVENTS = 3, /* numbered from 1; event 0 is in no vector */
    TOY_LABELS = 3,
    TOY_TERMS = 2, /* of sup, inf or bounds */
    TOY_ARRAY = 3,
    TOY_OPERANDS = 3,
};

enum sort { SORT_INTEGER, SORT_CLOCK, SORT_CHANNEL };

enum storage {
    STORAGE_STATE,
    STORAGE_META,
    STORAGE_LOCAL,
    STORAGE_INDEX,     /* bound by a loop, a quantifier or `select`; never assigned */
    STORAGE_REFERENCE, /* its slot holds the address of an integer or a clock */
};

struct toy_process;

struct symbol {
    char name[16];
    enum sort sort;
    enum storage storage;
    int size;    /* 0 unless it is an array */
    int address; /* of its first slot, clock or channel */
    int min, max;
    int initial[TOY_ARRAY];
    bool is_wide;    /* declared as plain `int`; leaving [min, max] is still a fault */
    bool is_counter; /* wide, and only running the model shows that it keeps its range */
    bool is_broadcast, is_urgent;
    const struct toy_process *owner; /* NULL if it is global */
};

/* a, b and c stand for the operands. */
enum op {
    OP_CONSTANT, /* value */
    OP_NAME,     /* symbol, or symbol[a] */
    OP_CALL,     /* function(a, b, c) */
    OP_AT,       /* process is in location `value` */
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_DIVIDE,    /* by a positive constant */
    OP_REMAINDER, /* likewise */
    OP_MINIMUM,
    OP_MAXIMUM,
    OP_LESS,
    OP_AT_MOST,
    OP_EQUAL,
    OP_AT_LEAST,
    OP_GREATER,
    OP_UNEQUAL,
    OP_AND,
    OP_OR,
    OP_IMPLY,
    OP_NOT,
    OP_CHOOSE, /* a ? b : c */
    OP_FORALL, /* a, over the range of symbol */
    OP_EXISTS,
    OP_SUM,
    OP_CLOCK_TEST, /* a - b `relation` c; b may be NULL */

    OP_ASSIGN,    /* a = b */
    OP_INCREASE,  /* a += b */
    OP_SET_CLOCK, /* a = b + c; b may be NULL */
    OP_SEQUENCE,
    OP_IF,     /* c may be NULL */
    OP_FOR,    /* a, over the range of symbol */
    OP_WHILE,  /* b, counting symbol up from 0 while it is less than a */
    OP_RETURN, /* a may be NULL */

    OP_DEADLOCK,
    OP_EX,
    OP_AX,
    OP_EF,
    OP_AG,
    OP_EG,
    OP_AF,
    OP_EU,
    OP_AU,
};

/* An expression, a statement or a formula. NULL is a true condition or an empty statement. */
struct term {
    enum op op, relation;
    const struct term *operands[TOY_OPERANDS];
    const struct symbol *symbol;
    const struct toy_function *function;
    int process, value;
    bool is_mirrored;  /* a clock test that is written with its bound first */
    bool is_temporal;  /* it holds OP_DEADLOCK or a later operator */
    int64_t low, high; /* its value lies between them, by the declared ranges */
};

struct toy_function {
    const struct symbol *parameters[TOY_OPERANDS];
    int parameter_count;
    const struct symbol *local;
    const struct symbol *result; /* gives the type; NULL if there is none */
    const struct term *body;
    bool is_pure;
    int number;
};

enum haste { HASTE_NONE, HASTE_URGENT, HASTE_COMMITTED };

struct toy_location {
    const struct term *invariant;
    enum haste haste;
    bool is_initial;
    unsigned labels; /* a bit each */
};

struct toy_edge {
    int source, target;
    const struct symbol *selector;
    const struct term *guard, *channel, *update;
    bool is_sender;
    int event;
};

struct toy_process {
    struct toy_location locations[TOY_LOCATIONS];
    struct toy_edge edges[TOY_EDGES];
    int location_count, edge_count;
    int priority; /* never less than that of the process before */
};

struct toy_party {
    int process, event;
    bool is_weak;
};

struct toy_vector {
    struct toy_party parties[TOY_PROCESSES];
    int party_count;
};

struct toy {
    struct toy_process processes[TOY_PROCESSES];
    const struct symbol *symbols[TOY_SYMBOLS]; /* of the state, and the meta variables */
    struct toy_function functions[TOY_FUNCTIONS];
    struct toy_vector vectors[TOY_VECTORS];
    int channel_priorities[TOY_CHANNELS]; /* `default` is 0 */
    int process_count, symbol_count, function_count, vector_count;
    int cell_count, scratch_count, clock_count, channel_count;

    /* These change only how it is written. */
    bool is_tchecker;
    int time_scale; /* multiplies every duration */
    int idle_clocks;

    GPtrArray *allocations;
};

enum question_kind {
    ASK_POSSIBLY,   /* E<> p */
    ASK_ALWAYS,     /* A[] p */
    ASK_DEADLOCK,   /* either of those, with `deadlock` in p */
    ASK_LABELS,     /* some reachable state has them all */
    ASK_FOREVER,    /* E[] p */
    ASK_EVENTUALLY, /* A<> p */
    ASK_LEADS_TO,
    ASK_WITHIN,
    ASK_NESTED,
    ASK_BUCHI,
    ASK_SUP,
    ASK_INF,
    ASK_BOUNDS,
    ASK_KINDS,
};

struct question {
    enum question_kind kind;
    bool non_zeno;
    const struct term *formula, *response;
    int deadline;
    unsigned labels;
    const struct term *terms[TOY_TERMS];
    int term_count;
};

struct toy *toy_new(void);
void toy_free(struct toy *toy);

/* Gives the symbol its address and a name. */
const struct symbol *toy_declare(struct toy *toy, struct symbol symbol);

/* Fills in `low`, `high` and `is_temporal`. */
const struct term *toy_term(struct toy *toy, struct term term);
const struct term *toy_constant(struct toy *toy, int value);
const struct term *toy_name(struct toy *toy, const struct symbol *symbol, const struct term *index);
const struct term *toy_at(struct toy *toy, int process, int location);
const struct term *toy_unary(struct toy *toy, enum op op, const struct term *a);
const struct term *toy_binary(struct toy *toy, enum op op, const struct term *a,
                              const struct term *b);
const struct term *toy_ternary(struct toy *toy, enum op op, const struct term *a,
                               const struct term *b, const struct term *c);
/* OP_AND or OP_SEQUENCE of terms that may be NULL. */
const struct term *toy_join(struct toy *toy, enum op op, const struct term *a,
                            const struct term *b);
const struct term *toy_clock_test(struct toy *toy, const struct term *clock,
                                  const struct term *subtracted, enum op relation,
                                  const struct term *bound);

/* The first party of a vector that names this process and event, among the weak ones if
 * `must_be_weak`; or NULL. */
const struct toy_party *toy_find_party(const struct toy *toy, int process, int event,
                                       bool must_be_weak);

static inline int toy_extent(const struct symbol *symbol)
{
    return symbol->size ? symbol->size : 1;
}

static inline bool toy_is_clock(const struct term *term)
{
    return term->op == OP_NAME && term->symbol->sort == SORT_CLOCK;
}
