#include "core/cover/analysis.h"

#include "core/cover/clock.h"
#include "core/cover/invariant.h"
#include "core/cover/unit.h"

#include <math.h>
#include <string.h>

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
static bool is_cell(const struct program *program, size_t number)
{
    const struct object *object = &program->objects[number];
    bool is_kept = object->is_private && !object->variable && !object->is_foreign &&
                   (!object->starts_unknown || object->owner) &&
                   !(program->yields && object->is_shared) && !object->is_internal &&
                   object->size > 0 && object->size <= sizeof(uint64_t);
    EACH_ITEM (function, program->functions, is_kept ? program->function_count : 0) {
        is_kept &= !(((*function)->stub || (*function)->has_assembly) &&
                     (*function)->effects.objects[number]);
    }
    return is_kept;
}

static struct analysis *analyse_from(const struct program *program, const struct function *root,
                                     enum granularity granularity, const bool *is_refuted,
                                     double deadline);

/* A static of a function that other code calls too starts as any calls of that can leave it. */
static void find_cells(struct analysis *analysis, const struct function *root)
{
    const struct program *program = analysis->program;
    struct analysis *alone = NULL;
    const struct function *analysed = NULL;
    for (size_t i = 1; i < program->object_count; i++) {
        const struct object *object = &program->objects[i];
        if (!is_cell(program, i)) {
            continue;
        }
        if (!object->owner || object->owner == root) {
            uint64_t value = 0;
            memcpy(&value, object->bytes, object->size);
            analysis->cells[i].range = range_of(value, (unsigned)object->size * 8);
        } else if (root == program->driver) {
            if (analysed != object->owner) {
                analysed = object->owner;
                analysis_free(alone);
                alone = analyse_from(program, analysed, MODELS_FUNCTION, NULL, analysis->deadline);
            }
            analysis->cells[i] = alone ? alone->cells[i] : analysis->cells[i];
        }
    }
    analysis_free(alone);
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
                                  POOL_NEW(pool, GPtrArray *, program->function_count),
                                  0,
                                  POOL_NEW(pool, struct model *, program->function_count),
                                  POOL_NEW(pool, struct cell_range, program->object_count),
                                  g_array_new(FALSE, FALSE, sizeof(int64_t)),
                                  POOL_NEW(pool, bool, program->goal_count + 1),
                                  is_refuted,
                                  .has_changed = true,
                                  .deadline = deadline};
    EACH_ITEM (function, program->functions, program->function_count) {
        analysis->models[(*function)->number] = g_hash_table_new(NULL, NULL);
        analysis->in_order[(*function)->number] = g_ptr_array_new();
        add_thresholds(analysis, *function);
    }
    find_cells(analysis, root);
    struct model *model = invariant_new_model(analysis, root);
    g_hash_table_insert(analysis->models[root->number], analysis, model);
    for (size_t i = 0; i < root->parameter_count; i++) {
        model->context[i] = range_full(root->registers[i + 1].width);
    }
    while (analysis->has_changed && !clock_is_past(deadline)) {
        analysis->has_changed = false;
        analysis->round++;
        invariant_find(analysis, model);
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
                        : invariant_fitted(model->values[move->from], width);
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

static gboolean is_same_model(const void *first, const void *second)
{
    const struct model *a = first;
    const struct model *b = second;
    return a->round == b->round && invariant_same_context(a, b) &&
           range_equal(&a->result, &b->result) && a->light_weight == b->light_weight;
}

/* Calls with the same contexts and objectives get one model. */
static void share_models(struct analysis *analysis, const struct function *function)
{
    GPtrArray *models = analysis->in_order[function->number];
    GHashTableIter each;
    void *model = NULL;
    g_hash_table_iter_init(&each, analysis->models[function->number]);
    while (g_hash_table_iter_next(&each, NULL, &model)) {
        guint first = 0;
        if (g_ptr_array_find_with_equal_func(models, model, is_same_model, &first)) {
            analysis->model_count +=
                models->pdata[first] == model && function != analysis->program->entry;
            g_hash_table_iter_replace(&each, models->pdata[first]);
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
            analysis->wholes[function->number] = invariant_new_model(analysis, function);
            g_hash_table_foreach(analysis->models[function->number], join_models,
                                 analysis->wholes[function->number]);
        }
        EACH_ITEM (info, function->registers, function->register_count) {
            if (info->definition && opcode_compares(info->definition->operation.code)) {
                add_objectives(analysis, function, info->definition);
            }
        }
    }
    EACH_ITEM (function, program->functions, analysis ? program->function_count : 0) {
        share_models(analysis, *function);
    }
    return analysis;
}

void analysis_free(struct analysis *analysis)
{
    if (analysis) {
        for (size_t i = 0; i < analysis->program->function_count; i++) {
            g_hash_table_unref(analysis->models[i]);
            g_ptr_array_unref(analysis->in_order[i]);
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
                               invariant_key(analysis->granularity, caller, call));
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
    return analysis->model_count;
}

struct range analysis_any_result(const struct program *program, const struct function *function,
                                 double deadline)
{
    struct analysis *analysis = analyse_from(program, function, MODELS_CALLSITE, NULL, deadline);
    struct range result =
        analysis
            ? ((struct model *)g_hash_table_lookup(analysis->models[function->number], analysis))
                  ->result
            : (struct range){0};
    analysis_free(analysis);
    return result;
}
