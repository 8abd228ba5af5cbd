/* program.h: the code under test in SSA form, with its stubs, its driver and models of libc.
 * An address is an object's number and an offset in one 64-bit value; object 0 holds NULL and the
 * addresses that the code spells as numbers. Everything lives in the pool. */
#pragma once

#include "core/cover/items.h"
#include "core/cover/operation.h"
#include "core/model/pool.h"

typedef uint32_t reg; /* 0 is no register */

enum { ADDRESS_OFFSET_BITS = 40, FIRST_LOCAL_OBJECT = 1 << 22 };
/* Smaller numbers are NULL with an offset, or marks such as SIG_IGN. */
enum { LOWEST_REGISTER = 1 << 16 };

static inline uint64_t address_of(uint32_t object)
{
    return (uint64_t)object << ADDRESS_OFFSET_BITS | bits_sign(ADDRESS_OFFSET_BITS);
}

static inline uint32_t address_object(uint64_t address)
{
    return (uint32_t)(address >> ADDRESS_OFFSET_BITS);
}

static inline int64_t address_offset(uint64_t address)
{
    return (int64_t)(address - address_of(address_object(address)));
}

/* Whether a number that the code uses as a pointer cannot be mistaken for that of an object. */
static inline bool address_is_plain(uint64_t number)
{
    return address_object(number) == 0 || address_object(number) >= 2 * FIRST_LOCAL_OBJECT;
}

struct position {
    const char *file; /* interned */
    uint32_t line, column;
};

/* Why a run ends early. */
enum fault {
    FAULT_NONE,
    FAULT_OVERFLOW,
    FAULT_DIVISION,
    FAULT_SHIFT,
    FAULT_CONVERSION,
    FAULT_BOUNDS,
    FAULT_NULL,
    FAULT_NULL_ARGUMENT,
    FAULT_POINTER,
    FAULT_OVERLAP,
    FAULT_UNINITIALISED,
    FAULT_NO_RESULT,
    FAULT_UNDEFINED,
    FAULT_ASSERTION,
    FAULT_EXIT,
    FAULT_ENDLESS,
    /* The rest are no findings. */
    FAULT_ASSUMPTION,
    FAULT_INPUT_SHAPE,
    FAULT_UNSUPPORTED,
};

struct call {
    struct function *callee; /* NULL if register `a` holds its address */
    reg *arguments;
    size_t argument_count;
    struct function **targets; /* all that it may enter; for a stub, also what that may call back */
    size_t target_count;
    bool may_call_back; /* it may enter a stub that is given a function */
};

/* OP_SELECT: a ? b : c.              OP_OFFSET: pointer a plus b bytes.
 * OP_ADDRESS: pointer a as a number. OP_MATH: `math` of a, and of b if there is one.
 * OP_LOCAL, OP_ALLOCATE: a bytes.    OP_FREE, OP_SIZE: of the object at a.
 * OP_LOAD: from a.                   OP_STORE: b to a; its width is that of b.
 * OP_COPY: c bytes from b to a.      OP_FILL: c times the byte b at a.
 * OP_CHECK: `fault` unless a.        OP_GOAL: takes `goal` if a, and otherwise the next goal.
 * OP_POINTER: number a as a pointer. OP_YIELD: other threads may have written what they can reach.
 * OP_SETJMP: with the buffer at a. OP_LONGJMP: to that, giving b. Only runs follow such a jump.
 * OP_UNSUPPORTED: may give any result and write through any pointer; if volatile, to any global.
 * A result of two words fills `result` and the register after it. */
struct instruction {
    struct operation operation;
    reg result, a, b, c;
    uint8_t alignment;
    bool is_volatile, is_pair;
    bool is_pointer;       /* what is loaded or stored; or what is compared or subtracted */
    bool scales;           /* OP_MATH: b is an int */
    bool forbids_overlap;  /* OP_COPY */
    bool is_pair_of_goals; /* OP_GOAL: false for a case of a switch, which has no other outcome */
    bool is_private;       /* OP_LOCAL: its address goes nowhere but into accesses */
    union {
        uint64_t used_bits; /* OP_LOAD: those that must be initialised. OP_STORE: those it sets */
        enum fault fault;
        uint32_t goal;
        const struct call *call;
        void *math;
        const char *what; /* OP_UNSUPPORTED */
    };
    struct position position;
};

struct move {
    reg to, from;
};

struct edge {
    uint32_t number, target; /* in the function */
    uint64_t value;          /* the first edge is the default, and has none */
    struct move *moves;      /* made all at once */
    size_t move_count;
    double weight; /* of the lightest path through it from the entry to a return */
};

/* What a stretch of code may write. */
struct effects {
    bool *objects; /* by number */
    bool *locals;  /* by the register that holds the address */
    bool anywhere; /* through pointers */
};

struct loop {
    uint32_t header;
    struct loop *parent;
    struct effects effects;
};

/* It ends by the edge whose value is in register `value`. Without edges it returns `value` and
 * `second`, if `returns`. */
struct block {
    struct instruction *instructions;
    size_t instruction_count;
    struct edge *edges;
    size_t edge_count;
    reg value, second;
    bool returns;
    struct position position; /* of its end */
    uint32_t dominator, entry_count;
    struct loop *loop; /* the innermost */
};

struct register_info {
    uint8_t width;
    bool is_constant;
    const struct instruction *definition; /* NULL for parameters, constants and targets of moves */
};

/* Blocks are in reverse postorder. The parameters are registers 1, 2, and so on; a variadic
 * function has a last one that points to the rest, 8 bytes each. */
struct function {
    const char *name;
    const char *identity; /* of its C type, or NULL */
    uint32_t number, object;
    const struct stub *stub;
    size_t parameter_count;
    struct block *blocks;
    size_t block_count, edge_count;
    struct register_info *registers;
    uint64_t *constants; /* by register */
    size_t register_count;
    bool is_address_taken, is_irreducible, has_assembly;
    bool touches_memory;
    bool *reaches; /* by function number; itself included */
    struct effects effects;
    double weight;
    uint32_t first_goal, goal_count;
};

struct object {
    const char *name;
    struct function *function;
    uint8_t *bytes; /* the initial contents */
    size_t size;
    bool is_constant;
    bool is_foreign;     /* it is defined elsewhere, so that proofs know nothing of its contents */
    bool starts_unknown; /* it is no input, yet other code may have set it before the first call */
    const struct function *owner; /* if so, and that takes calls of this function */
    bool is_at_file_scope;
    bool is_shared;   /* other files can name it, or call a function that writes it */
    bool is_private;  /* its address goes nowhere but into accesses */
    bool is_internal; /* it belongs to a stub, the driver or the library */
    bool may_change;  /* by a call of the entry */
    const struct variable *variable; /* if it is an input */
};

struct goal {
    struct position position;
    const char *outcome;
    const struct function *function;
};

struct program {
    struct pool *pool;
    struct function **functions; /* those that the driver may reach */
    size_t function_count;
    struct object *objects;
    size_t object_count;
    struct goal *goals;
    size_t goal_count;
    struct function *driver, *entry;
    uint32_t result_object;
    bool yields;              /* other code may run: at an OP_YIELD, or through a pointer */
    bool has_state;           /* calls may leave something behind that is no input */
    const char *defies_proof; /* a construct whose control flow is not modelled, or NULL */
};

/* Tests avoid a missing result, `memcpy(NULL, p, 0)` and the ordering of unrelated pointers, but
 * real code gets away with them, so proofs do not rely on them. */
static inline bool fault_ends_every_run(enum fault fault)
{
    return fault != FAULT_NO_RESULT && fault != FAULT_NULL_ARGUMENT && fault != FAULT_INPUT_SHAPE;
}

const char *fault_text(enum fault fault);
uint64_t instruction_math(const struct instruction *instruction, uint64_t a, uint64_t b);
/* Whether it always has its initial contents. */
bool object_is_fixed(const struct object *object);
struct function *program_function_at(const struct program *program, uint64_t address);
bool loop_contains(const struct loop *loop, const struct block *block);
/* The register that a pointer is an offset from. */
reg function_base(const struct function *function, reg pointer);
