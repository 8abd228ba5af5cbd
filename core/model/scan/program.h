/* program.h: the one form that the five PLC languages are lowered to. It is the code of one scan,
 * flat, with every call in place. Time is whole ticks. */
#pragma once

#include "core/model/diag.h"
#include "core/model/pool.h"
#include "core/model/scan/terms.h"

enum { SCAN_MAX_TURNS = 1000 * 1000 }; /* backward jumps in one scan */

#define NO_CELL UINT32_MAX
/* Ages stop growing here. */
#define SCAN_MAX_AGE ((int64_t)1 << 50)

enum scan_cell_kind {
    SCAN_STATE,
    SCAN_INPUT,     /* takes any value of its range before each scan */
    SCAN_PINNED,    /* takes its initial value before each scan */
    SCAN_TEMPORARY, /* is 0 before each scan */
    SCAN_AGE,       /* grows by the time between scans */
};

/* An age is three cells. It is only ever set to 0, together with AGE_IS_RESTARTED, and must be
 * when it starts to run. While it does not run, its value must not matter. */
enum { AGE_VALUE, AGE_IS_RUNNING, AGE_IS_RESTARTED };

struct enumerator {
    const char *name;
    int64_t value;
};

struct scan_cell {
    const char *name; /* as a query writes it; that of a hidden cell only tells it from others */
    enum scan_cell_kind kind;
    enum form form;
    bool is_time, is_hidden;
    bool is_pin; /* of a standard block */
    int64_t initial;
    struct range range;
    /* Cells with the same one, other than 0, only make sense together, as the steps of a chart. */
    uint32_t group;
    const struct enumerator *enumerators;
    size_t enumerator_count;
};

/* The cells among which a position picks one. */
struct selection {
    const uint32_t *cells;
    uint32_t count;
};

enum scan_instruction_kind {
    DO_ASSIGN, /* cell `target` := value */
    DO_STORE,  /* the cell at `position` in the selection `target` := value */
    DO_CHECK,  /* like DO_ASSIGN, but a run-time error if `condition` holds */
    DO_JUMP,   /* to the instruction `target`, if `condition` holds */
    DO_SPOIL,  /* not understood: `count` cells from `target` on may now hold anything */
};

struct scan_instruction {
    enum scan_instruction_kind kind;
    uint32_t target, value;
    union {
        uint32_t position, condition, count;
    };
    struct span where;
    const char *origin; /* such as "main, rung 3" */
    const char *reason; /* of DO_CHECK and DO_SPOIL */
};

enum question_kind {
    QUESTION_POSSIBLY,   /* E<> first */
    QUESTION_ALWAYS,     /* A[] first */
    QUESTION_MAY_STAY,   /* E[] first */
    QUESTION_EVENTUALLY, /* A<> first */
    QUESTION_LEADS_TO,   /* first --> second */
};

/* The code of a query runs after the common code, and leaves its predicates in cells. */
struct scan_question {
    enum question_kind kind;
    uint32_t begin, end;    /* instructions */
    uint32_t first, second; /* the same, if it has only one */
    /* For QUESTION_LEADS_TO: turns true for good, by free choice, at some `first`. */
    uint32_t is_waiting;
    uint32_t *named; /* the cells that the query names */
    size_t named_count;
};

struct scan_program {
    struct pool *pool;
    struct terms terms;
    struct scan_cell *cells;
    struct scan_instruction *code;
    struct selection *selections;
    size_t cell_count, code_count, selection_count;
    uint32_t first_observer; /* the cells from here on are those of assumptions and queries */
    uint32_t common_end;     /* the instructions before it run for every question */

    /* A run ends before an observation at which `is_assumed` is false. The other cell holds the
     * part of that which is known before the program runs. */
    uint32_t is_assumed, are_inputs_assumed;
    uint32_t scans, uptime; /* a count and an age, which only limits on a trace's length read */

    struct range cycle;
    int64_t tick; /* in microseconds */
};

struct scan_program *scan_program_new(void);
void scan_program_free(struct scan_program *program);

uint32_t scan_add_cell(struct scan_program *program, struct scan_cell cell);
/* Turns these three cells into an age. */
void scan_make_age(struct scan_program *program, uint32_t first);

/* False for a number that is no cell. */
static inline bool scan_is_input(const struct scan_program *program, uint32_t cell)
{
    return cell < program->cell_count && program->cells[cell].kind == SCAN_INPUT;
}

/* The instruction that runs after the common code's last, or the one asked for. */
static inline uint32_t scan_continue(const struct scan_program *program,
                                     const struct scan_question *question, uint32_t instruction)
{
    return instruction == program->common_end ? question->begin : instruction;
}

struct time_unit {
    const char *name;
    uint64_t microseconds;
};

/* Falling, up to one without a name. */
extern const struct time_unit time_units[];

/* Appends, for example, "1m30s" or "0ms". */
void scan_append_time(GString *out, int64_t microseconds);
/* "file:line:column: reason (origin)" */
char *scan_describe_instruction(const struct scan_instruction *instruction, const char *reason);
