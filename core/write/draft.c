#include "core/write/draft.h"

#include "core/eval/ranges.h"

#include <string.h>

enum { MAX_STEPS = 1 << 25 };

/* An array that POOL_APPEND may grow without touching the original. */
#define UNSHARE(pool, items, count)                                                                \
    ((items) = unshared(pool, items, count, sizeof(__typeof__(*(items)))))

static void *unshared(struct pool *pool, const void *items, size_t count, size_t item_bytes)
{
    return count ? memcpy(pool_list(pool, count, item_bytes), items, count * item_bytes) : NULL;
}

static struct network *copy_network(const struct network *original)
{
    struct pool *pool = original->pool;
    struct network *copy = pool_copy(pool, original, sizeof *original);
    UNSHARE(pool, copy->cells, copy->cell_count);
    UNSHARE(pool, copy->channels, copy->channel_count);
    UNSHARE(pool, copy->functions, copy->function_count);
    UNSHARE(pool, copy->events, copy->event_count);
    UNSHARE(pool, copy->sync_vectors, copy->sync_vector_count);
    UNSHARE(pool, copy->processes, copy->process_count);
    for (size_t p = 0; p < copy->process_count; p++) {
        UNSHARE(pool, copy->processes[p].locations, copy->processes[p].location_count);
        UNSHARE(pool, copy->processes[p].edges, copy->processes[p].edge_count);
    }
    return copy;
}

static void copy_queries(struct draft *draft, const struct query *queries, size_t count,
                         GPtrArray *formulas)
{
    for (size_t i = 0; i < count; i++) {
        struct query *query = POOL_APPEND(draft->pool, draft->queries, draft->query_count);
        *query = queries[i];
        if (query->kind == QUERY_ERROR || query->kind == QUERY_UNSUPPORTED) {
            query->formula = query->response = NULL;
            query->term_count = 0;
        }
        UNSHARE(draft->pool, query->terms, query->term_count);
        for (size_t k = 0; k < query->term_count; k++) {
            g_ptr_array_add(formulas, (void *)query->terms[k]);
        }
        if (query->formula) {
            g_ptr_array_add(formulas, (void *)query->formula);
        }
        if (query->response) {
            g_ptr_array_add(formulas, (void *)query->response);
        }
    }
}

static void analyse_ranges(struct draft *draft, const GPtrArray *formulas)
{
    const struct network *network = draft->network;
    struct ranges *ranges =
        ranges_new(network, (const struct expr *const *)formulas->pdata, formulas->len);
    for (uint32_t i = 0; i < network->cell_count; i++) {
        struct interval known = ranges_of_cell(ranges, i);
        if (interval_is_empty(known)) {
            known = (struct interval){network->cells[i].min, network->cells[i].max};
        }
        g_array_append_val(draft->known, known);
    }
    ranges_free(ranges);
}

struct draft *draft_new(const struct network *network, const struct query *queries,
                        size_t query_count, enum dialect dialect, struct diag *diag)
{
    struct draft *draft = POOL_NEW(network->pool, struct draft, 1);
    *draft = (struct draft){
        .network = copy_network(network),
        .pool = network->pool,
        .dialect = dialect,
        .diag = diag,
        .known = g_array_new(FALSE, FALSE, sizeof(struct interval)),
        .array_of = g_ptr_array_new(),
        .arrays = g_ptr_array_new(),
        .open_arrays = g_hash_table_new(g_str_hash, g_str_equal),
        .renamed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .clock_cells = POOL_NEW(network->pool, uint32_t, network->clock_count),
        .routines = g_ptr_array_new(),
    };
    g_autoptr(GPtrArray) formulas = g_ptr_array_new();
    copy_queries(draft, queries, query_count, formulas);
    analyse_ranges(draft, formulas);
    return draft;
}

void draft_free(struct draft *draft)
{
    g_array_unref(draft->known);
    g_ptr_array_unref(draft->array_of);
    g_ptr_array_unref(draft->arrays);
    g_hash_table_unref(draft->open_arrays);
    g_hash_table_unref(draft->renamed);
    g_ptr_array_unref(draft->routines);
}

const struct expr *refuse(struct draft *draft, struct span where, const char *format, ...)
{
    if (!draft->has_failed) {
        va_list arguments;
        va_start(arguments, format);
        g_autofree char *what = g_strdup_vprintf(format, arguments);
        va_end(arguments);
        diag_error(draft->diag, where.source ? where : draft->where, "cannot write this for %s: %s",
                   draft->dialect == DIALECT_UPPAAL ? "UPPAAL" : "TChecker", what);
        draft->has_failed = true;
    }
    return number(draft, 0);
}

bool draft_step(struct draft *draft)
{
    if (++draft->steps > MAX_STEPS) {
        refuse(draft, draft->where, "it needs more than the limit of %d operators", MAX_STEPS);
    }
    return !draft->has_failed;
}

uint32_t draft_add_cell(struct draft *draft, struct cell cell, struct interval known)
{
    uint32_t added = network_add_cell(draft->network, cell);
    g_array_set_size(draft->known, added + 1);
    g_array_index(draft->known, struct interval, added) = known;
    return added;
}

const struct expr *draft_add_local(struct draft *draft, const char *name, struct interval known)
{
    struct cell cell = {.name = name, .min = INT32_MIN, .max = INT32_MAX, .kind = CELL_LOCAL};
    if (known.low > INT16_MIN && known.high < INT16_MAX) {
        cell.min = INT16_MIN;
        cell.max = INT16_MAX;
    }
    return expr_cell(draft->network, draft_add_cell(draft, cell, known));
}

struct routine *draft_routine(struct draft *draft, uint32_t function)
{
    while (draft->routines->len <= function) {
        struct routine *routine = POOL_NEW(draft->pool, struct routine, 1);
        routine->name.path = draft->network->functions[draft->routines->len].name;
        g_ptr_array_add(draft->routines, routine);
    }
    return draft->routines->pdata[function];
}

/* A bad index, which TChecker reports in words; it dies of a division by zero. */
const struct expr *draft_fault(struct draft *draft)
{
    if (!draft->fault) {
        uint32_t first =
            draft_add_cell(draft, (struct cell){.name = "run_time_error[0]"}, interval_point(0));
        draft_add_cell(draft, (struct cell){.name = "run_time_error[1]"}, interval_point(0));
        const struct expr *base = expr_cell(draft->network, first);
        const struct expr *outside =
            operate(draft, OP_ADD, read_from(draft, base), number(draft, 2));
        draft->fault =
            read_from(draft, EXPR_NEW(draft->network, (.kind = EXPR_ELEMENT, .array = {0, 2, 1}),
                                      base, outside));
    }
    return draft->fault;
}

void draft_rewrite_queries(struct draft *draft, rewriter *rewrite)
{
    for (size_t i = 0; i < draft->query_count; i++) {
        struct query *query = &draft->queries[i];
        draft->where = query->where;
        query->formula = query->formula ? rewrite(draft, query->formula) : NULL;
        query->response = query->response ? rewrite(draft, query->response) : NULL;
        for (size_t k = 0; k < query->term_count; k++) {
            query->terms[k] = rewrite(draft, query->terms[k]);
        }
    }
}

const struct expr *rewrite_operands(struct draft *draft, const struct expr *expr, rewriter *rewrite)
{
    if (expr->count == 0 || !draft_step(draft)) {
        return expr;
    }
    const struct expr **operands = POOL_NEW(draft->pool, const struct expr *, expr->count);
    bool is_same = true;
    for (size_t i = 0; i < expr->count; i++) {
        operands[i] = rewrite(draft, expr->operands[i]);
        is_same &= operands[i] == expr->operands[i];
    }
    return is_same ? expr : rebuild(draft, expr, operands, expr->count);
}

const struct expr *number(struct draft *draft, int64_t value)
{
    return expr_constant(draft->network, (int32_t)value);
}

const struct expr *operate(struct draft *draft, enum operation op, const struct expr *left,
                           const struct expr *right)
{
    if ((op == OP_MULTIPLY || op == OP_DIVIDE) && expr_is(right, 1)) {
        return left;
    }
    return expr_binary(draft->network, op, left, right, draft->where);
}

const struct expr *branch(struct draft *draft, const struct expr *condition,
                          const struct expr *then, const struct expr *otherwise)
{
    return EXPR_NEW(draft->network, (.kind = EXPR_CONDITIONAL), condition, then, otherwise);
}

const struct expr *in_turn(struct draft *draft, const struct expr *first, const struct expr *second)
{
    return is_nothing(second) ? first
                              : EXPR_NEW(draft->network, (.kind = EXPR_SEQUENCE), first, second);
}

const struct expr *all_of(struct draft *draft, enum expr_kind kind, const GPtrArray *operands)
{
    return expr_list(draft->network, kind, (const struct expr *const *)operands->pdata,
                     operands->len);
}

const struct expr *read_from(struct draft *draft, const struct expr *address)
{
    return rebuild(draft, &(struct expr){.kind = EXPR_LOAD}, &address, 1);
}

const struct expr *write_to(struct draft *draft, const struct expr *address,
                            const struct expr *value)
{
    return rebuild(draft, &(struct expr){.kind = EXPR_STORE},
                   (const struct expr *[]){address, value}, 2);
}

/* How many of the first operands are addresses or clocks. */
static size_t named_operands(enum expr_kind kind)
{
    switch (kind) {
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_SET:
        return 2;
    case EXPR_LOAD:
    case EXPR_ELEMENT:
    case EXPR_FIELD:
    case EXPR_STORE:
    case EXPR_CLOCK_RATE:
        return 1;
    default:
        return 0;
    }
}

const struct expr *rebuild(struct draft *draft, const struct expr *model,
                           const struct expr *const *operands, size_t count)
{
    for (size_t i = 0; i < MIN(count, named_operands(model->kind)) && draft_step(draft); i++) {
        const struct expr *choice = operands[i];
        if (choice->kind == EXPR_CONDITIONAL) {
            g_autofree const struct expr **chosen = g_memdup2(operands, count * sizeof(void *));
            chosen[i] = choice->operands[1];
            const struct expr *then = rebuild(draft, model, chosen, count);
            chosen[i] = choice->operands[2];
            return branch(draft, choice->operands[0], then, rebuild(draft, model, chosen, count));
        }
    }
    return expr_make(draft->network, model, operands, count);
}
