/* program.h: the trees of a network compiled to register code that works on packed states.
 *
 * A state is a few words. Each location and variable is a bit field in them, so nothing is ever
 * unpacked. The words of the key come first. The tag words after them hold what must be remembered
 * but does not count as discrete state. Locals, constants and temporaries are registers. */
#pragma once

#include "core/eval/interval.h"
#include "core/model/network.h"

enum field_kind {
    FIELD_PACKED,
    FIELD_REGISTER,
    FIELD_TRANSIENT, /* a register that may be read only in the step that wrote it */
};

struct field {
    uint32_t index; /* of a word or a register */
    uint32_t mask;
    int32_t low;   /* a packed field holds its value minus this */
    uint32_t span; /* values go up to low + span */
    uint8_t shift;
    uint8_t kind; /* enum field_kind */
};

static inline uint32_t field_bits(const struct field *field, const uint64_t *state)
{
    return (uint32_t)(state[field->index] >> field->shift) & field->mask;
}

static inline void field_set_bits(const struct field *field, uint64_t *state, uint32_t bits)
{
    uint64_t *word = &state[field->index];
    *word = (*word & ~((uint64_t)field->mask << field->shift)) | (uint64_t)bits << field->shift;
}

static inline int32_t field_value(const struct field *field, const uint64_t *state)
{
    return (int32_t)(field_bits(field, state) + (uint32_t)field->low);
}

/* Sets all of its bits, if it has any in a state. */
static inline void field_mark(const struct field *field, uint64_t *bits)
{
    if (field->kind == FIELD_PACKED) {
        bits[field->index] |= (uint64_t)field->mask << field->shift;
    }
}

struct layout {
    struct field *cells, *locations;
    size_t key_words, words;
    size_t first_spare_bit; /* of the state; bits that the client asked for, in whole words */
};

/* The instruction forms; a, b and c name registers unless said otherwise. */
enum opcode {
    /* The first opcodes are those of enum operation: a = b op c. */
    CODE_MOVE = OP_GREATER + 1, /* a = b */
    CODE_LOAD,                  /* a = field */
    CODE_STORE,                 /* field = b */
    CODE_SET_LOCAL,             /* the same for a field that is a register */
    CODE_LOAD_AT,               /* a = the cell at address b */
    CODE_STORE_AT,              /* the cell at address a = b */
    CODE_INDEX,                 /* a = address b + index c; `field` has the range and the stride */
    CODE_COPY,                  /* c cells, from address b to address a */
    CODE_SAME,                  /* a = whether `field.span` cells at b and at c are equal */
    /* These go to `yes` or `no`. */
    CODE_IF_FIELD, /* the field's bits, minus a, are at most b: both numbers */
    CODE_IF_LESS,  /* a < b */
    CODE_IF_EQUAL,
    CODE_JUMP,
    CODE_REPEAT, /* a jump that counts as 1 + b rounds */
    CODE_CALL,   /* a = where to return */
    CODE_RETURN, /* to a; it counts as b rounds */
    CODE_CLOCK_TEST,
    CODE_CLOCK_SET,
    CODE_CLOCK_RATE,
    CODE_FAIL,
    CODE_HALT, /* with the value a */
};

struct instruction {
    uint32_t opcode;
    uint32_t a, b, c;
    uint32_t yes, no;
    struct field field;
};

/* Where a compiled tree starts. */
typedef uint32_t entry_point;
#define NO_CODE ((entry_point)0)

struct clock_test;

struct program {
    const struct network *network;
    struct layout layout;
    GArray *code;           /* struct instruction */
    GPtrArray *origins;     /* the node that each instruction came from */
    GArray *registers;      /* their first values */
    size_t max_clock_tests; /* that one run of any tree can ask for */
    struct compiler *compiler;
    /* If not NULL, a clock test that it denies is a FAULT_NEW_DIFFERENCE. */
    bool (*is_foreseen)(const void *context, const struct clock_test *test);
    const void *foresight;
};

struct ranges;

/* `ranges` may be NULL for the declared ones. Meta cells are transient unless `is_kept` (by cell;
 * may be NULL) puts them in the tag. The tag also gets `spare_bits` for the client. */
struct program *program_new(const struct network *network, const struct ranges *ranges,
                            const bool *is_kept, size_t spare_bits);
void program_free(struct program *program);

/* Clock tests and rates count as true, and are listed by the machine that runs them. */
entry_point program_add(struct program *program, const struct expr *tree);

/* All cells at their initial values, and all else zero. */
void program_initial_state(const struct program *program, uint64_t *state);
