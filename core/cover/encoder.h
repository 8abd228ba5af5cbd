/* encoder.h: what the files named encode*.c share. */
#pragma once

#include "core/cover/encode.h"

/* Control, on its way into a block or out of a function. */
struct arrival {
    const struct guard *guard;
    const struct edge *edge;
    const struct term **values;
    const struct arrival *next;
};

struct frame {
    const struct function *function;
    const struct model *model; /* may be NULL */
    const struct frame *caller;
    const struct term **values;
    const struct arrival **arrivals; /* by block */
    const struct arrival *returns;
    const struct loop *confinement; /* runs that leave it are dropped */
    uint64_t key;
    unsigned depth;
    double weight_limit;
};

struct encoder {
    const struct encoding_plan *plan;
    const struct program *program;
    struct encoding *encoding;
    struct terms *terms;
    const struct guard *guard; /* NULL where no run is */
    unsigned supposing;        /* inside an iteration that only serves an induction */
    uint64_t steps, random;
    /* Under a guide: */
    bool **leads;                 /* by function and block: whether the goal may be ahead */
    const struct term *last_turn; /* the other outcome of the last branch that the input decided */
    const struct term *clean_at_last_turn;
};

static inline uint64_t mix(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0xBF58476D1CE4E5B9);
    return (value ^ value >> 29) * UINT64_C(0x94D049BB133111EB) + 1;
}

/* Drops the runs that get here without the condition. */
void encoder_assume(struct encoder *encoder, const struct term *condition);
void encoder_cut(struct encoder *encoder);
void encoder_reach(struct encoder *encoder, const struct term *condition);
const struct term *encoder_value(struct encoder *encoder, const struct frame *frame, reg value);
/* A new variable, within the range if there is one. */
const struct term *encoder_any_value(struct encoder *encoder, unsigned width,
                                     const struct range *range, uint64_t origin);
void encoder_arrive(struct encoder *encoder, const struct arrival **list, const struct edge *edge,
                    const struct term **values);
/* Takes on the guard of all the arrivals together, and returns their values merged. */
const struct term **encoder_merge(struct encoder *encoder, const struct arrival *first,
                                  size_t count);
void encoder_forget(struct encoder *encoder, const struct frame *frame,
                    const struct effects *effects, uint64_t origin);
/* What other code can name, or write by a function that it can call. */
void encoder_forget_shared(struct encoder *encoder, uint64_t origin);
struct frame encoder_frame(struct encoder *encoder, const struct function *function,
                           const struct model *model);
bool encoder_is_goal(const struct encoder *encoder, const struct instruction *instruction);
bool encoder_holds_goal(const struct encoder *encoder, const struct function *function);
void encoder_run(struct encoder *encoder, struct frame *frame, const struct term **results);
/* Returns its result, if it has one. */
const struct term *encoder_instruction(struct encoder *encoder, struct frame *frame,
                                       const struct instruction *instruction);
void encoder_call(struct encoder *encoder, struct frame *frame,
                  const struct instruction *instruction);

/* Under a guide: fixes the addresses and sizes that the instruction uses to those of the guide. */
void guide_fix_operands(struct encoder *encoder, const struct frame *frame,
                        const struct instruction *instruction, const struct term **operands);
/* Asks for the condition to hold, which under the guide it does not. */
void guide_wish(struct encoder *encoder, const struct term *condition);
/* Makes the conditions of the edges that the guide does not take false, unless both ways are cheap.
 */
void guide_choose(struct encoder *encoder, const struct frame *frame, const struct block *block,
                  const struct term **conditions);
