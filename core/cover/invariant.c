#include "core/cover/invariant.h"

#include "core/cover/clock.h"
#include "core/cover/unit.h"

#include <string.h>

/* How often a range may grow as it is, and how often by steps to the program's constants. */
enum { PATIENCE = 6, CONTEXT_PATIENCE = 32, THRESHOLD_STEPS = 12, LARGEST_TABLE = 1 << 14 };

struct fact {
    reg value;
    struct range range;
    const struct fact *next;
};

/* One sweep over a function. */
struct pass {
    struct analysis *analysis;
    struct model *model;
    const struct function *function;
    struct pool *pool;
    const struct fact **facts; /* by block: what its dominators and its own checks have shown */
    const struct fact *known;  /* at this point */
    bool *has_facts;           /* by register: in any of those */
    struct range *returning;   /* by register: what goes back to the head of a loop */
    bool *is_reached, *is_reached_again;
    struct range result;
};

static const struct range nothing;

uint32_t analysis_object(const struct program *program, const struct range *addresses)
{
    uint32_t object = address_object(addresses->low);
    return object == address_object(addresses->high) && object < program->object_count &&
                   !program->objects[object].is_foreign
               ? object
               : 0;
}

/* Past its end too: bounds checks such as `start + length > end` rely on that. */
static struct range addresses_in(uint32_t object)
{
    struct range range = range_full(64);
    range.low = address_of(object);
    range.high = range.low | bits_mask(ADDRESS_OFFSET_BITS);
    return range_meet(&range, &range);
}

static struct range widen_to_constants(const struct analysis *analysis, const struct range *old,
                                       const struct range *joined)
{
    struct range wide = range_widen(old, joined);
    uint32_t object = analysis_object(analysis->program, joined);
    if (object) {
        wide = addresses_in(object);
        return range_join(&wide, joined);
    }
    EACH_IN (int64_t, threshold, analysis->thresholds) {
        if (*threshold >= joined->most) {
            wide.most = MIN(wide.most, *threshold);
        }
        if (*threshold <= joined->least) {
            wide.least = MAX(wide.least, *threshold);
        }
        if (*threshold >= 0 && (uint64_t)*threshold >= joined->high) {
            wide.high = MIN(wide.high, (uint64_t)*threshold);
        }
    }
    return wide;
}

static bool absorb(const struct analysis *analysis, struct range *range, const struct range *more,
                   unsigned changes, unsigned patience)
{
    struct range joined = range_join(range, more);
    if (range_equal(range, &joined)) {
        return false;
    }
    *range = changes < patience                     ? joined
             : changes < patience + THRESHOLD_STEPS ? widen_to_constants(analysis, range, &joined)
                                                    : range_widen(range, &joined);
    return true;
}

static struct range range_in(const struct pass *pass, reg value)
{
    const struct register_info *info = &pass->function->registers[value];
    if (info->is_constant) {
        return range_of(pass->function->constants[value], info->width);
    }
    for (const struct fact *fact = pass->has_facts[value] ? pass->known : NULL; fact;
         fact = fact->next) {
        if (fact->value == value) {
            return fact->range;
        }
    }
    return pass->model->values[value];
}

struct range invariant_fitted(struct range range, unsigned width)
{
    return range_is_empty(&range) || range.width == width ? range : range_full(width);
}

/* Whether comparing or subtracting these pointers depends on where the linker puts objects. A
 * symbol of another file, such as the end of a section, or a fixed address may equal any other. */
static bool depends_on_layout(const struct pass *pass, const struct instruction *instruction,
                              const struct range *a, const struct range *b)
{
    const struct program *program = pass->analysis->program;
    struct range both = range_join(a, b);
    unsigned code = instruction->operation.code;
    if (!instruction->is_pointer || address_object(both.low) == address_object(both.high)) {
        return false;
    }
    if (code != OP_EQ && code != OP_NE) {
        return true;
    }
    bool are_apart = a->high < b->low || b->high < a->low;
    if (!are_apart) {
        return address_object(a->high) && address_object(b->high) && !analysis_object(program, a) &&
               !analysis_object(program, b);
    }
    return MIN(a->high, b->high) >= LOWEST_REGISTER &&
           !(analysis_object(program, a) && analysis_object(program, b));
}

/* Learns that the value is in the range, and what follows for its operands. False if it cannot be.
 */
static bool learn(struct pass *pass, reg value, struct range range)
{
    struct range old = range_in(pass, value);
    range = range_meet(&old, &range);
    if (range_is_empty(&range) || range_equal(&old, &range)) {
        return !range_is_empty(&range);
    }
    pass->has_facts[value] = true;
    pass->known =
        pool_copy(pass->pool, &(struct fact){value, range, pass->known}, sizeof(struct fact));
    const struct instruction *source = pass->function->registers[value].definition;
    if (!source || !opcode_is_pure(source->operation.code)) {
        return true;
    }
    struct operation operation = source->operation;
    struct range a = range_in(pass, source->a);
    struct range b = range_in(pass, source->b);
    if (depends_on_layout(pass, source, &a, &b)) {
        return true;
    }
    if (opcode_compares(operation.code) && range_is_single(&range)) {
        range_assume(operation, range.low, &a, &b);
    } else if (operation.code == OP_ZEXT || operation.code == OP_SEXT) {
        a = b = range_apply((struct operation){OP_EXTRACT, operation.from, operation.width, 0},
                            &range, &range, true);
    } else if (operation.code == OP_XOR && operation.width == 1) {
        a = range_apply(operation, &range, &b, false);
    } else if (operation.width == 1 && range_is_single(&range) &&
               operation.code == (range.low ? OP_AND : OP_OR)) {
        a = b = range;
    }
    return learn(pass, source->a, a) && learn(pass, source->b, b);
}

const void *invariant_key(enum granularity granularity, const struct function *caller,
                          const struct call *call)
{
    return granularity == MODELS_CALLSITE ? (const void *)call
           : granularity == MODELS_CALLER ? caller
                                          : NULL;
}

struct model *invariant_new_model(struct analysis *analysis, const struct function *function)
{
    struct model model = {
        function, POOL_NEW(analysis->pool, struct range, function->parameter_count),
        .values = POOL_NEW(analysis->pool, struct range, function->register_count),
        .is_live = POOL_NEW(analysis->pool, bool, function->edge_count)};
    return pool_copy(analysis->pool, &model, sizeof model);
}

bool invariant_same_context(const struct model *a, const struct model *b)
{
    for (size_t i = 0; i < a->function->parameter_count; i++) {
        if (!range_equal(&a->context[i], &b->context[i])) {
            return false;
        }
    }
    return true;
}

static void add_result(struct analysis *analysis, struct model *model, const struct range *result)
{
    if (absorb(analysis, &model->result, result, model->changes, CONTEXT_PATIENCE)) {
        model->changes++;
        analysis->has_changed = true;
    }
}

/* Copies the ranges of a model of the same context, if one has been found in this round. Whatever
 * has changed since then brings about another round. */
static bool copy_twin(struct analysis *analysis, struct model *model)
{
    const struct function *function = model->function;
    const GPtrArray *models = analysis->in_order[function->number];
    for (guint i = 0; i < models->len; i++) {
        const struct model *twin = models->pdata[i];
        if (twin != model && twin->round == analysis->round && !twin->is_active &&
            invariant_same_context(twin, model)) {
            memcpy(model->values, twin->values, function->register_count * sizeof *twin->values);
            memcpy(model->is_live, twin->is_live, function->edge_count);
            model->round = analysis->round;
            add_result(analysis, model, &twin->result);
            return true;
        }
    }
    return false;
}

static struct range call_target(struct pass *pass, const struct call *call,
                                const struct function *callee, bool knows_arguments)
{
    struct analysis *analysis = pass->analysis;
    const void *key = invariant_key(analysis->granularity, pass->function, call);
    struct model *model = g_hash_table_lookup(analysis->models[callee->number], key);
    if (!model) {
        model = invariant_new_model(analysis, callee);
        g_hash_table_insert(analysis->models[callee->number], (void *)key, model);
        g_ptr_array_add(analysis->in_order[callee->number], model);
    }
    bool grew = false;
    for (size_t i = 0; i < callee->parameter_count; i++) {
        unsigned width = callee->registers[i + 1].width;
        struct range given = knows_arguments && i < call->argument_count
                                 ? invariant_fitted(range_in(pass, call->arguments[i]), width)
                                 : range_full(width);
        grew |= absorb(analysis, &model->context[i], &given, model->changes, CONTEXT_PATIENCE);
    }
    model->changes += grew;
    analysis->has_changed |= grew;
    if ((grew || model->round != analysis->round) && !model->is_active &&
        !copy_twin(analysis, model)) {
        invariant_find(analysis, model);
    }
    return model->result;
}

static struct range after_call(struct pass *pass, const struct instruction *instruction)
{
    const struct call *call = instruction->call;
    bool is_known = call->callee && !call->callee->stub;
    struct range result = range_full(instruction->operation.width);
    EACH_ITEM (target, call->targets, call->target_count) {
        if (!(*target)->stub) {
            struct range given = call_target(pass, call, *target, !call->may_call_back);
            result = is_known ? invariant_fitted(given, result.width) : result;
        }
    }
    return result;
}

static uint32_t object_behind(const struct pass *pass, reg pointer)
{
    uint32_t object =
        address_object(pass->function->constants[function_base(pass->function, pointer)]);
    return object < pass->analysis->program->object_count ? object : 0;
}

static struct range after_offset(const struct pass *pass, const struct instruction *offset)
{
    struct range base = range_in(pass, offset->a);
    struct range step = range_in(pass, offset->b);
    struct range moved = range_apply((struct operation){OP_ADD, 64, 64, 0}, &base, &step, false);
    uint32_t object = analysis_object(pass->analysis->program, &base);
    struct range inside = object ? addresses_in(object) : moved;
    struct range both = range_meet(&moved, &inside);
    /* Code that steps before the start of an array mostly gets away with it. */
    return step.least < 0 || range_is_empty(&both) ? moved : both;
}

static struct range after_load(const struct pass *pass, const struct instruction *load)
{
    unsigned width = load->operation.width;
    struct range addresses = range_in(pass, load->a);
    uint32_t number = object_behind(pass, load->a);
    number = number ? number : analysis_object(pass->analysis->program, &addresses);
    const struct object *object = &pass->analysis->program->objects[number];
    const struct range *cell = analysis_cell(pass->analysis, number, width);
    if (load->is_volatile || !number) {
        return range_full(width);
    }
    if (cell && !load->is_pointer && !pass->analysis->cells[number].is_read_as_number) {
        pass->analysis->cells[number].is_read_as_number = pass->analysis->has_changed = true;
    }
    if (!object_is_fixed(object) || object->size > LARGEST_TABLE) {
        return cell ? *cell : range_full(width);
    }

    struct range all = nothing;
    for (size_t offset = 0; offset + width / 8 <= object->size; offset += load->alignment) {
        if (range_holds(&addresses, address_of(number) + offset)) {
            uint64_t value = 0;
            memcpy(&value, object->bytes + offset, width / 8);
            struct range one = range_of(value, width);
            all = range_join(&all, &one);
        }
    }
    return all;
}

static void after_write(struct pass *pass, const struct instruction *write)
{
    struct cell_range *cell = &pass->analysis->cells[object_behind(pass, write->a)];
    if (!range_is_empty(&cell->range)) {
        /* The bits of an address are not those that stand for it here. */
        struct range value =
            write->operation.code == OP_STORE && !(write->is_pointer && cell->is_read_as_number)
                ? invariant_fitted(range_in(pass, write->b), cell->range.width)
                : range_full(cell->range.width);
        bool grew = absorb(pass->analysis, &cell->range, &value, cell->changes, PATIENCE);
        cell->changes += grew;
        pass->analysis->has_changed |= grew;
    }
}

static struct range after_select(struct pass *pass, const struct instruction *select)
{
    struct range all = nothing;
    for (unsigned outcome = 0; outcome < 2; outcome++) {
        const struct fact *known = pass->known;
        if (learn(pass, select->a, range_of(outcome, 1))) {
            struct range one = range_in(pass, outcome ? select->b : select->c);
            all = range_join(&all, &one);
        }
        pass->known = known;
    }
    return all;
}

static bool pass_goal(struct pass *pass, const struct instruction *mark, bool is_last_pass)
{
    const bool *is_refuted = pass->analysis->is_refuted;
    for (unsigned side = 0; side <= mark->is_pair_of_goals; side++) {
        if (is_refuted && is_refuted[mark->goal + side] &&
            !learn(pass, mark->a, range_of(side, 1))) {
            return false;
        }
    }
    for (unsigned side = 0; side <= mark->is_pair_of_goals && is_last_pass; side++) {
        const struct fact *known = pass->known;
        pass->analysis->may_take[mark->goal + side] |= learn(pass, mark->a, range_of(!side, 1));
        pass->known = known;
    }
    return true;
}

/* False if no run gets past it. */
static bool step(struct pass *pass, const struct instruction *instruction, bool is_last_pass)
{
    unsigned code = instruction->operation.code;
    struct range result = range_full(instruction->operation.width);
    if (opcode_is_pure(code)) {
        struct range a = range_in(pass, instruction->a);
        struct range b = range_in(pass, instruction->b);
        if (!depends_on_layout(pass, instruction, &a, &b)) {
            result = range_apply(instruction->operation, &a, &b, instruction->a == instruction->b);
        }
    } else if (code == OP_CHECK) {
        return !fault_ends_every_run(instruction->fault) ||
               learn(pass, instruction->a, range_of(1, 1));
    } else if (code == OP_GOAL) {
        return pass_goal(pass, instruction, is_last_pass);
    } else if (code == OP_SELECT) {
        result = after_select(pass, instruction);
    } else if (code == OP_OFFSET) {
        result = after_offset(pass, instruction);
    } else if (code == OP_LOAD) {
        result = after_load(pass, instruction);
    } else if (code >= OP_STORE && code <= OP_FILL && is_last_pass) {
        after_write(pass, instruction);
    } else if (code == OP_CALL) {
        result = after_call(pass, instruction);
    }
    pass->model->values[instruction->result] = result;
    if (instruction->is_pair) {
        reg second = instruction->result + 1;
        pass->model->values[second] = range_full(pass->function->registers[second].width);
    }
    return !range_is_empty(&result);
}

static bool learn_edge(struct pass *pass, const struct block *block, const struct edge *edge)
{
    unsigned width = pass->function->registers[block->value].width;
    if (edge != block->edges) {
        return learn(pass, block->value, range_of(edge->value, width));
    }
    if (block->edge_count == 1) {
        return true;
    }
    /* Each case can only be cut off at an end of the range, so their order matters. */
    struct range rest = range_in(pass, block->value);
    for (struct range before = nothing; !range_equal(&before, &rest);) {
        before = rest;
        EACH_ITEM (other, block->edges + 1, block->edge_count - 1) {
            struct range value = range_of(other->value, width);
            range_assume((struct operation){OP_NE, 1, width, 0}, true, &rest, &value);
        }
    }
    return learn(pass, block->value, rest);
}

static void follow(struct pass *pass, uint32_t from, const struct edge *edge)
{
    const struct function *function = pass->function;
    const struct block *target = &function->blocks[edge->target];
    bool goes_back = edge->target <= from;
    pass->model->is_live[edge->number] = true;
    (goes_back ? pass->is_reached_again : pass->is_reached)[edge->target] = true;
    EACH_ITEM (move, edge->moves, edge->move_count) {
        struct range *to = &(goes_back ? pass->returning : pass->model->values)[move->to];
        struct range value = range_in(pass, move->from);
        *to = range_join(to, &value);
    }
    if (!goes_back && target->entry_count == 1 && !function->is_irreducible) {
        pass->facts[edge->target] = pass->known;
    }
}

static void sweep_block(struct pass *pass, uint32_t number, bool is_last_pass)
{
    const struct block *block = &pass->function->blocks[number];
    pass->known = pass->facts[block->entry_count == 1 ? number : block->dominator];
    EACH_ITEM (instruction, block->instructions, block->instruction_count) {
        if (!step(pass, instruction, is_last_pass)) {
            return;
        }
    }
    const struct fact *known = pass->known;
    pass->facts[number] = pass->function->is_irreducible ? NULL : known;
    if (block->returns) {
        struct range value = block->value ? range_in(pass, block->value) : range_full(64);
        pass->result = range_join(&pass->result, &value);
    }
    EACH_ITEM (edge, block->edges, block->edge_count) {
        pass->known = known;
        if (learn_edge(pass, block, edge)) {
            follow(pass, number, edge);
        }
    }
}

/* `carried` is what the heads of loops get from the ends of their bodies. */
static void sweep(struct pass *pass, const struct range *carried, bool is_last_pass)
{
    const struct function *function = pass->function;
    struct model *model = pass->model;
    pass->pool = pool_new();
    pass->facts = POOL_NEW(pass->pool, const struct fact *, function->block_count);
    pass->has_facts = POOL_NEW(pass->pool, bool, function->register_count);
    pass->is_reached = pool_copy(pass->pool, pass->is_reached_again, function->block_count);
    pass->is_reached[0] = true;
    pass->result = nothing;
    memcpy(model->values, carried, function->register_count * sizeof *carried);
    memcpy(model->values + 1, model->context, function->parameter_count * sizeof *carried);
    memset(model->is_live, 0, function->edge_count);
    memset(pass->returning, 0, function->register_count * sizeof *carried);
    for (uint32_t i = 0; i < function->block_count; i++) {
        if (pass->is_reached[i]) {
            sweep_block(pass, i, is_last_pass);
        }
    }
    pool_free(pass->pool);
}

static bool has_cycle(const struct function *function)
{
    EACH_ITEM (block, function->blocks, function->block_count) {
        if (block->loop) {
            return true;
        }
    }
    return function->is_irreducible;
}

void invariant_find(struct analysis *analysis, struct model *model)
{
    const struct function *function = model->function;
    size_t count = function->register_count;
    g_autofree struct range *carried = ZEROED(struct range, count);
    g_autofree struct range *returning = ZEROED(struct range, count);
    g_autofree unsigned *changes = ZEROED(unsigned, count);
    g_autofree bool *is_reached_again = ZEROED(bool, function->block_count);
    struct pass pass = {analysis, model, function, .returning = returning,
                        .is_reached_again = is_reached_again};
    model->round = analysis->round;
    model->is_active = true;
    size_t fewest = function->is_irreducible ? function->block_count : 0;
    bool grew = has_cycle(function);
    for (size_t turn = 0; (grew || turn < fewest) && !clock_is_past(analysis->deadline); turn++) {
        sweep(&pass, carried, false);
        grew = false;
        for (size_t i = 0; i < count; i++) {
            if (absorb(analysis, &carried[i], &returning[i], changes[i], PATIENCE)) {
                changes[i]++;
                grew = true;
            }
        }
    }
    /* What came back in the last pass is already an invariant, and a narrower one. */
    memcpy(carried, returning, count * sizeof *carried);
    if (!clock_is_past(analysis->deadline)) {
        sweep(&pass, carried, true);
    }
    model->is_active = false;
    add_result(analysis, model, &pass.result);
}
