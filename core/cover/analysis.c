#include "core/cover/analysis.h"

#include "core/cover/toolchain.h"
#include "core/cover/unit.h"

#include <math.h>
#include <string.h>

/* How often a range may grow as it is, and how often by steps to the program's constants. */
enum { PATIENCE = 6, CONTEXT_PATIENCE = 32, THRESHOLD_STEPS = 12, LARGEST_TABLE = 1 << 14 };

struct cell_range {
    struct range range; /* empty if the object is not followed */
    unsigned changes;
};

struct analysis {
    const struct program *program;
    struct pool *pool;
    enum granularity granularity;
    GHashTable **models; /* for each function, by the call or the caller that they are for */
    struct model **wholes;
    struct cell_range *cells;
    GArray *thresholds; /* int64_t */
    bool *may_take;
    const bool *is_refuted; /* by goal; may be NULL */
    unsigned round;
    bool has_changed;
    double deadline;
};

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

/* Up to one past its end. */
static struct range addresses_in(const struct program *program, uint32_t object)
{
    struct range range = range_full(64);
    range.low = address_of(object);
    range.high = range.low + program->objects[object].size;
    return range_meet(&range, &range);
}

static struct range widen_to_constants(const struct analysis *analysis, const struct range *old,
                                       const struct range *joined)
{
    struct range wide = range_widen(old, joined);
    uint32_t object = analysis_object(analysis->program, joined);
    if (object) {
        wide = addresses_in(analysis->program, object);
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
    for (const struct fact *fact = pass->known; fact; fact = fact->next) {
        if (fact->value == value) {
            return fact->range;
        }
    }
    return pass->model->values[value];
}

static struct range fitted(struct range range, unsigned width)
{
    return range_is_empty(&range) || range.width == width ? range : range_full(width);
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
    pass->known =
        pool_copy(pass->pool, &(struct fact){value, range, pass->known}, sizeof(struct fact));
    const struct instruction *source = pass->function->registers[value].definition;
    if (!source || !opcode_is_pure(source->operation.code)) {
        return true;
    }
    struct operation operation = source->operation;
    struct range a = range_in(pass, source->a);
    struct range b = range_in(pass, source->b);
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

static const void *sharing_key(enum granularity granularity, const struct function *caller,
                               const struct call *call)
{
    return granularity == MODELS_CALLSITE ? (const void *)call
           : granularity == MODELS_CALLER ? caller
                                          : NULL;
}

static struct model *new_model(struct analysis *analysis, const struct function *function)
{
    struct model model = {
        function, POOL_NEW(analysis->pool, struct range, function->parameter_count),
        .values = POOL_NEW(analysis->pool, struct range, function->register_count),
        .is_live = POOL_NEW(analysis->pool, bool, function->edge_count)};
    return pool_copy(analysis->pool, &model, sizeof model);
}

static void analyse(struct analysis *analysis, struct model *model);

static struct range call_target(struct pass *pass, const struct call *call,
                                const struct function *callee, bool knows_arguments)
{
    struct analysis *analysis = pass->analysis;
    const void *key = sharing_key(analysis->granularity, pass->function, call);
    struct model *model = g_hash_table_lookup(analysis->models[callee->number], key);
    if (!model) {
        model = new_model(analysis, callee);
        g_hash_table_insert(analysis->models[callee->number], (void *)key, model);
    }
    bool grew = false;
    for (size_t i = 0; i < callee->parameter_count; i++) {
        unsigned width = callee->registers[i + 1].width;
        struct range given = knows_arguments && i < call->argument_count
                                 ? fitted(range_in(pass, call->arguments[i]), width)
                                 : range_full(width);
        grew |= absorb(analysis, &model->context[i], &given, model->changes, CONTEXT_PATIENCE);
    }
    model->changes += grew;
    analysis->has_changed |= grew;
    if ((grew || model->round != analysis->round) && !model->is_active) {
        analyse(analysis, model);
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
            result = is_known ? fitted(given, result.width) : result;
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
    struct range inside = object ? addresses_in(pass->analysis->program, object) : moved;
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
        struct range value = write->operation.code == OP_STORE
                                 ? fitted(range_in(pass, write->b), cell->range.width)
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
        result = range_apply(instruction->operation, &a, &b, instruction->a == instruction->b);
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

static void analyse(struct analysis *analysis, struct model *model)
{
    const struct function *function = model->function;
    size_t count = function->register_count;
    g_autofree struct range *carried = g_new0(struct range, count);
    g_autofree struct range *returning = g_new0(struct range, count);
    g_autofree unsigned *changes = g_new0(unsigned, count);
    g_autofree bool *is_reached_again = g_new0(bool, function->block_count);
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
    if (absorb(analysis, &model->result, &pass.result, model->changes, CONTEXT_PATIENCE)) {
        model->changes++;
        analysis->has_changed = true;
    }
}

static void add_thresholds(struct analysis *analysis, const struct function *function)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_int64_hash, g_int64_equal);
    EACH_ITEM (info, function->registers, function->register_count) {
        const struct instruction *test = info->definition;
        if (test && opcode_compares(test->operation.code)) {
            uint64_t *bits =
                &function->constants[function->registers[test->a].is_constant ? test->a : test->b];
            for (int near = g_hash_table_add(seen, bits) ? -1 : 2; near <= 1; near++) {
                int64_t value =
                    (int64_t)((uint64_t)bits_signed(*bits, test->operation.from) + (uint64_t)near);
                g_array_append_val(analysis->thresholds, value);
            }
        }
    }
}

/* A cell is a scalar that only the program's own stores change. */
static void find_cells(struct analysis *analysis)
{
    const struct program *program = analysis->program;
    for (size_t i = 1; i < program->object_count; i++) {
        const struct object *object = &program->objects[i];
        bool is_cell = object->is_private && !object->variable && !object->is_foreign &&
                       !object->is_internal && object->size > 0 && object->size <= sizeof(uint64_t);
        EACH_ITEM (function, program->functions, program->function_count) {
            is_cell &= !(((*function)->stub || (*function)->has_assembly) &&
                         (*function)->effects.objects[i]);
        }
        if (is_cell) {
            uint64_t value = 0;
            memcpy(&value, object->bytes, object->size);
            analysis->cells[i].range = range_of(value, (unsigned)object->size * 8);
        }
    }
}

static struct analysis *analyse_from(const struct program *program, const struct function *root,
                                     enum granularity granularity, const bool *is_refuted,
                                     double deadline)
{
    struct pool *pool = pool_new();
    struct analysis *analysis = POOL_NEW(pool, struct analysis, 1);
    *analysis = (struct analysis){program,
                                  pool,
                                  granularity,
                                  POOL_NEW(pool, GHashTable *, program->function_count),
                                  POOL_NEW(pool, struct model *, program->function_count),
                                  POOL_NEW(pool, struct cell_range, program->object_count),
                                  g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                  POOL_NEW(pool, bool, program->goal_count + 1),
                                  is_refuted,
                                  .has_changed = true,
                                  .deadline = deadline};
    EACH_ITEM (function, program->functions, program->function_count) {
        analysis->models[(*function)->number] = g_hash_table_new(NULL, NULL);
        add_thresholds(analysis, *function);
    }
    find_cells(analysis);
    struct model *model = new_model(analysis, root);
    g_hash_table_insert(analysis->models[root->number], analysis, model);
    for (size_t i = 0; i < root->parameter_count; i++) {
        model->context[i] = range_full(root->registers[i + 1].width);
    }
    while (analysis->has_changed && !clock_is_past(deadline)) {
        analysis->has_changed = false;
        analysis->round++;
        analyse(analysis, model);
    }
    if (clock_is_past(deadline)) {
        g_clear_pointer(&analysis, analysis_free);
    }
    return analysis;
}

static void join_models(void *key, void *value, void *data)
{
    (void)key;
    const struct model *model = value;
    struct model *whole = data;
    for (size_t i = 0; i < model->function->register_count; i++) {
        whole->values[i] = range_join(&whole->values[i], &model->values[i]);
    }
    for (size_t i = 0; i < model->function->edge_count; i++) {
        whole->is_live[i] |= model->is_live[i];
    }
    whole->result = range_join(&whole->result, &model->result);
}

/* The lightest path of the model whose result can give the caller's test this outcome. */
static double objective_weight(const struct model *model, const struct function *caller,
                               const struct instruction *test, bool outcome)
{
    const struct function *function = model->function;
    bool is_left = caller->registers[test->b].is_constant;
    double lightest = INFINITY;
    EACH_ITEM (block, function->blocks, function->block_count) {
        EACH_ITEM (edge, block->edges, block->edge_count) {
            EACH_ITEM (move, edge->moves, model->is_live[edge->number] ? edge->move_count : 0) {
                const struct block *end = &function->blocks[edge->target];
                unsigned width = test->operation.from;
                struct range bound =
                    range_of(caller->constants[is_left ? test->b : test->a], width);
                struct range result =
                    function->registers[move->from].is_constant
                        ? range_of(function->constants[move->from] & bits_mask(width), width)
                        : fitted(model->values[move->from], width);
                range_assume(test->operation, outcome, is_left ? &result : &bound,
                             is_left ? &bound : &result);
                if (end->returns && end->value == move->to && !range_is_empty(&result)) {
                    lightest = MIN(lightest, edge->weight);
                }
            }
        }
    }
    return isfinite(lightest) ? lightest : 0;
}

static void add_objectives(struct analysis *analysis, const struct function *caller,
                           const struct instruction *test)
{
    const struct register_info *left = &caller->registers[test->a];
    const struct register_info *right = &caller->registers[test->b];
    const struct instruction *source = left->is_constant    ? right->definition
                                       : right->is_constant ? left->definition
                                                            : NULL;
    if (source && source->operation.code == OP_CALL && source->call->callee) {
        struct model *model =
            (struct model *)analysis_model(analysis, caller, source->call, source->call->callee);
        for (unsigned outcome = 0; model && outcome < 2; outcome++) {
            model->light_weight =
                MAX(model->light_weight, objective_weight(model, caller, test, outcome));
        }
    }
}

struct analysis *analysis_new(const struct program *program, enum granularity granularity,
                              const bool *is_refuted, double deadline)
{
    struct analysis *analysis =
        analyse_from(program, program->driver, granularity, is_refuted, deadline);
    EACH_ITEM (each, program->functions, analysis ? program->function_count : 0) {
        const struct function *function = *each;
        if (g_hash_table_size(analysis->models[function->number]) > 0) {
            analysis->wholes[function->number] = new_model(analysis, function);
            g_hash_table_foreach(analysis->models[function->number], join_models,
                                 analysis->wholes[function->number]);
        }
        EACH_ITEM (info, function->registers, function->register_count) {
            if (info->definition && opcode_compares(info->definition->operation.code)) {
                add_objectives(analysis, function, info->definition);
            }
        }
    }
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (analysis) {
        EACH_ITEM (models, analysis->models, analysis->program->function_count) {
            g_hash_table_unref(*models);
        }
        g_array_unref(analysis->thresholds);
        pool_free(analysis->pool);
    }
}

bool analysis_may_take(const struct analysis *analysis, uint32_t goal)
{
    return analysis->may_take[goal];
}

const struct model *analysis_model(const struct analysis *analysis, const struct function *caller,
                                   const struct call *call, const struct function *callee)
{
    return g_hash_table_lookup(analysis->models[callee->number],
                               sharing_key(analysis->granularity, caller, call));
}

const struct model *analysis_whole(const struct analysis *analysis, const struct function *function)
{
    return analysis->wholes[function->number];
}

const struct range *analysis_cell(const struct analysis *analysis, uint32_t object, unsigned width)
{
    const struct range *range = &analysis->cells[object].range;
    return range->width == width ? range : NULL;
}

size_t analysis_model_count(const struct analysis *analysis)
{
    size_t count = 0;
    EACH_ITEM (function, analysis->program->functions, analysis->program->function_count) {
        count += g_hash_table_size(analysis->models[(*function)->number]);
    }
    /* The driver and the entry are no callees. */
    return MAX(count, 2) - 2;
}

struct range analysis_any_result(const struct program *program, const struct function *function,
                                 double deadline)
{
    struct analysis *analysis = analyse_from(program, function, MODELS_CALLSITE, NULL, deadline);
    struct range result =
        analysis
            ? ((struct model *)g_hash_table_lookup(analysis->models[function->number], analysis))
                  ->result
            : nothing;
    analysis_free(analysis);
    return result;
}
