/* coding.h: the function that lower_code.c, lower_instruction.c and lower_call.c are writing. */
#pragma once

#include "core/cover/lower.h"

struct coding {
    struct lowering *lowering;
    struct pool *pool;
    struct function *function;
    struct block *block;
    GHashTable *registers; /* by value */
    GHashTable *numbers;   /* of blocks */
    size_t constant_count;
    struct position position;
};

void coding_remember(struct coding *coding, GHashTable *table, void *key, uint32_t number);
reg coding_new_register(struct coding *coding, unsigned width);
reg coding_constant(struct coding *coding, uint64_t value, unsigned width);
struct instruction *coding_emit(struct coding *coding, enum opcode code, reg result, reg a, reg b);
reg coding_compute(struct coding *coding, enum opcode code, reg a, reg b);
bool coding_is_pair(const struct coding *coding, LLVMTypeRef type);
/* Makes one on first use. */
reg coding_register(struct coding *coding, LLVMValueRef value);
reg coding_operand(struct coding *coding, LLVMValueRef value, unsigned index);
struct instruction *coding_emit_for(struct coding *coding, LLVMValueRef value, enum opcode code,
                                    unsigned operand_count);
struct instruction *coding_refuse(struct coding *coding, LLVMValueRef value, const char *what);
void coding_check(struct coding *coding, reg condition, enum fault fault);
void coding_yield(struct coding *coding);
reg coding_widened(struct coding *coding, reg value, enum opcode extension);

void lower_instruction(struct coding *coding, LLVMValueRef value);
void lower_call(struct coding *coding, LLVMValueRef value);
