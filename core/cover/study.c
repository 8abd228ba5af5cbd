#include "core/cover/study.h"

#include "core/cover/unit.h"
#include "core/cover/weight.h"

static uint32_t common_dominator(const struct function *function, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *later = a > b ? &a : &b;
        *later = function->blocks[*later].dominator;
    }
    return a;
}

/* Forward edges suffice unless the function is irreducible, and then dominators go unused. */
static void find_dominators(struct function *function)
{
    for (uint32_t from = 0; from < function->block_count; from++) {
        EACH_ITEM (edge, function->blocks[from].edges, function->blocks[from].edge_count) {
            struct block *target = &function->blocks[edge->target];
            if (edge->target > from) {
                target->dominator = target->entry_count++ == 0
                                        ? from
                                        : common_dominator(function, target->dominator, from);
            } else if (common_dominator(function, edge->target, from) != edge->target) {
                function->is_irreducible = true;
            }
        }
    }
}

static struct effects new_effects(const struct program *program, const struct function *function)
{
    return (struct effects){POOL_NEW(program->pool, bool, program->object_count),
                            POOL_NEW(program->pool, bool, function->register_count), false};
}

/* Outer loops come first, so the innermost has the last word on a block. */
static void find_loop(struct program *program, struct function *function, uint32_t header)
{
    struct loop found = {.header = header, .parent = function->blocks[header].loop};
    struct loop *loop = NULL;
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t from = function->block_count; from-- > header;) {
            struct block *block = &function->blocks[from];
            EACH_ITEM (edge, block->edges, block->edge_count) {
                if (!loop && edge->target == header) {
                    found.effects = new_effects(program, function);
                    loop = pool_copy(program->pool, &found, sizeof found);
                }
                if (loop && block->loop != loop &&
                    (edge->target == header || function->blocks[edge->target].loop == loop)) {
                    block->loop = loop;
                    grew = true;
                }
            }
        }
    }
}

static void find_loops(struct program *program, struct function *function)
{
    g_autofree bool *is_header = ZEROED(bool, function->block_count);
    for (uint32_t from = 0; from < function->block_count; from++) {
        EACH_ITEM (edge, function->blocks[from].edges, function->blocks[from].edge_count) {
            is_header[edge->target] |= edge->target <= from;
        }
    }
    for (uint32_t i = 0; i < function->block_count && !function->is_irreducible; i++) {
        if (is_header[i]) {
            find_loop(program, function, i);
        }
    }
}

static bool may_enter(const struct call *call, const struct function *target)
{
    return call->callee
               ? target == call->callee
               : target->is_address_taken && target->parameter_count <= call->argument_count;
}

static void find_targets(struct program *program, struct call *call)
{
    EACH_ITEM (target, program->functions, program->function_count) {
        call->may_call_back |=
            may_enter(call, *target) && (*target)->stub && (*target)->stub->may_call_back;
    }
    EACH_ITEM (each, program->functions, program->function_count) {
        struct function *target = *each;
        if (may_enter(call, target) || (call->may_call_back && target->is_address_taken)) {
            *POOL_APPEND(program->pool, call->targets, call->target_count) = target;
        }
    }
}

static bool raise_flag(bool *flag, bool value)
{
    bool rises = value && !*flag;
    *flag |= value;
    return rises;
}

static bool raise_flags(bool *flags, const bool *values, size_t count)
{
    bool rises = false;
    for (size_t i = 0; i < count; i++) {
        rises |= raise_flag(&flags[i], values[i]);
    }
    return rises;
}

static bool add_write(const struct program *program, const struct function *function, reg pointer,
                      struct effects *effects)
{
    reg base = function_base(function, pointer);
    const struct instruction *definition = function->registers[base].definition;
    uint32_t object = address_object(function->constants[base]);
    if (definition && definition->operation.code == OP_LOCAL) {
        return raise_flag(&effects->locals[base], true);
    }
    bool is_named = object > 0 && object < program->object_count;
    return raise_flag(is_named ? &effects->objects[object] : &effects->anywhere, true);
}

/* Code that the program does not have, such as another thread or a routine in ROM. */
static bool add_other_code(const struct program *program, struct effects *effects)
{
    bool grew = raise_flag(&effects->anywhere, true);
    for (size_t i = 1; i < program->object_count; i++) {
        grew |= raise_flag(&effects->objects[i], program->objects[i].is_shared);
    }
    return grew;
}

static bool add_effects(const struct program *program, const struct function *function,
                        const struct instruction *instruction, struct effects *effects)
{
    bool grew = false;
    switch (instruction->operation.code) {
    case OP_STORE:
    case OP_COPY:
    case OP_FILL:
        return add_write(program, function, instruction->a, effects);
    case OP_CALL:
        grew = !instruction->call->callee && add_other_code(program, effects);
        EACH_ITEM (target, instruction->call->targets, instruction->call->target_count) {
            grew |= raise_flag(&effects->anywhere, (*target)->effects.anywhere);
            grew |=
                raise_flags(effects->objects, (*target)->effects.objects, program->object_count);
        }
        return grew;
    case OP_YIELD:
        return add_other_code(program, effects);
    case OP_UNSUPPORTED:
        for (size_t i = 1; instruction->is_volatile && i < program->object_count; i++) {
            grew |= raise_flag(&effects->objects[i], !program->objects[i].is_constant);
        }
        return raise_flag(&effects->anywhere, true) || grew;
    default:
        return false;
    }
}

static bool spread_facts(const struct program *program, struct function *function)
{
    bool grew = false;
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            unsigned code = instruction->operation.code;
            grew |= add_effects(program, function, instruction, &function->effects);
            for (struct loop *loop = block->loop; loop; loop = loop->parent) {
                add_effects(program, function, instruction, &loop->effects);
            }
            grew |= raise_flag(&function->touches_memory, code >= OP_LOAD && code <= OP_FILL);
            for (size_t i = 0; code == OP_CALL && i < instruction->call->target_count; i++) {
                const struct function *target = instruction->call->targets[i];
                grew |= raise_flags(function->reaches, target->reaches, program->function_count);
                grew |= raise_flag(&function->touches_memory, target->touches_memory);
            }
        }
    }
    return grew;
}

/* The function behind a stub may write more than the stub's script does. If it lets other
 * code run, that may have kept any pointer that has been let out. */
static void add_hidden_effects(const struct program *program, struct function *function)
{
    const struct stub *stub = function->stub;
    function->effects.anywhere = stub->writes_through_pointers || stub->may_call_back ||
                                 stub->lets_others_run || stub->reuses_memory;
    for (size_t i = 1; i < program->object_count; i++) {
        const struct object *object = &program->objects[i];
        bool is_visible =
            object->is_shared || (stub->kind != STUB_UNDEFINED && object->is_at_file_scope);
        function->effects.objects[i] =
            !object->is_constant &&
            (object->is_internal || object->is_foreign || (is_visible && stub->lets_others_run));
    }
}

static void study_function(struct program *program, struct function *function)
{
    find_dominators(function);
    find_loops(program, function);
    function->effects = new_effects(program, function);
    function->reaches = POOL_NEW(program->pool, bool, program->function_count);
    function->reaches[function->number] = true;
    if (function->stub) {
        add_hidden_effects(program, function);
    }
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (instruction, block->instructions, block->instruction_count) {
            if (instruction->result) {
                function->registers[instruction->result].definition = instruction;
            }
            if (instruction->operation.code == OP_CALL) {
                find_targets(program, (struct call *)instruction->call);
            }
        }
    }
}

void study_program(struct program *program)
{
    EACH_ITEM (function, program->functions, program->function_count) {
        study_function(program, *function);
    }
    for (bool grew = true; grew;) {
        grew = false;
        for (size_t i = program->function_count; i-- > 0;) {
            grew |= spread_facts(program, program->functions[i]);
        }
    }
    EACH_ITEM (function, program->functions, program->function_count) {
        weight_find(*function);
    }
    for (size_t i = 1; i < program->object_count; i++) {
        struct object *object = &program->objects[i];
        const struct effects *effects = &program->driver->effects;
        object->may_change = !object->is_constant && !object->function &&
                             (effects->objects[i] || (effects->anywhere && !object->is_private));
        program->has_state |=
            object->may_change && !object->is_foreign && !object->is_internal && !object->variable;
    }
}
