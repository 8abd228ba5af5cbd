#include "core/lang/uppaal/lower.h"

#include "core/lang/spelling.h"

#include <inttypes.h>

void lowering_init(struct lowering *lowering, struct query_scope *scope, struct network *network,
                   struct diag *diag)
{
    *lowering = (struct lowering){
        .reporter = {.diag = diag},
        .scope = scope,
        .network = network,
        .pool = network->pool,
        .context = {.copies = 1},
        .operands = g_ptr_array_new(),
        .text = g_string_new(NULL),
    };
}

void lowering_clear(struct lowering *lowering)
{
    g_ptr_array_free(lowering->operands, TRUE);
    g_string_free(lowering->text, TRUE);
}

struct application {
    lowering_step *step;
    void *subject;
};

static void apply(void *context, void *subject)
{
    const struct application *application = subject;
    application->step(context, application->subject);
}

bool lower_guarded(struct lowering *lowering, lowering_step *step, void *subject)
{
    struct context context = lowering->context;
    struct scope_mark mark = {lowering->scope->newest, lowering->scope->level};
    guint operand_count = lowering->operands->len;
    bool succeeded =
        attempt(&lowering->reporter, apply, lowering, &(struct application){step, subject});
    if (!succeeded) {
        scope_leave(lowering->scope, mark);
        g_ptr_array_set_size(lowering->operands, (gint)operand_count);
    }
    lowering->context = context;
    return succeeded;
}

void check_on_trial(struct lowering *lowering, lowering_step *step, void *subject)
{
    /* Arrays only grow, so their old ends and addresses describe the network as it was. */
    struct network network = *lowering->network;
    size_t edge_count = lowering->edge_count;
    lowering->context.is_trial = true;
    lower_guarded(lowering, step, subject);
    lowering->context.is_trial = false;
    lowering->edge_count = edge_count;
    *lowering->network = network;
}

void reject(struct lowering *lowering, struct span where, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fail_with(&lowering->reporter, where, format, arguments);
}

void reject_value(struct lowering *lowering, struct span where, const char *format, ...)
{
    if (lowering->context.is_trial) {
        abandon(&lowering->reporter);
    }
    va_list arguments;
    va_start(arguments, format);
    g_string_vprintf(lowering->text, format, arguments);
    va_end(arguments);
    if (lowering->context.process) {
        g_string_append_printf(lowering->text, " (in process %s)", lowering->context.process);
    }
    reject(lowering, where, "%s", lowering->text->str);
}

void reject_type(struct lowering *lowering, struct value found, const char *wanted)
{
    reject(lowering, found.where, "expected %s, but this is %s", wanted,
           type_describe(found.type, lowering->pool));
}

void check_limit(struct lowering *lowering, struct span where, uint64_t count, uint64_t limit,
                 const char *what)
{
    if (count > limit) {
        lowering->reporter.has_given_up |= !lowering->context.is_trial;
        reject_value(lowering, where, "this needs more than the limit of %" PRIu64 " %s", limit,
                     what);
    }
}

void count_search(struct lowering *lowering, size_t items, struct span where)
{
    enum { ITEMS_IN_A_STEP = 16 };
    for (size_t steps = items / ITEMS_IN_A_STEP; steps > 0; steps--) {
        count_step(lowering, where);
    }
}

void count_step(struct lowering *lowering, struct span where)
{
    enum { STEPS_BETWEEN_CHECKS = 256 };
    if (++lowering->steps % STEPS_BETWEEN_CHECKS == 0) {
        check_limit(lowering, where, lowering->steps, MAX_LOWERING_STEPS,
                    "operators, with templates, selects and quantifiers written out");
        check_limit(lowering, where, pool_bytes(lowering->pool) >> 20, NETWORK_MAX_BYTES >> 20,
                    "MiB for the model, with templates, selects and quantifiers written out");
    }
}

const struct expr *check_depth(struct lowering *lowering, const struct expr *expr,
                               struct span where)
{
    check_limit(lowering, where, expr->depth + lowering->context.usage.depth, EXPR_MAX_DEPTH,
                "levels of nested operators and calls");
    return expr;
}

void push_operand(struct lowering *lowering, const struct expr *operand)
{
    g_ptr_array_add(lowering->operands, (void *)operand);
}

const struct expr *pop_operands(struct lowering *lowering, const struct expr *model, size_t base)
{
    GPtrArray *stack = lowering->operands;
    size_t count = stack->len - base;
    const struct expr *expr = expr_make(
        lowering->network, model, count ? (const struct expr **)stack->pdata + base : NULL, count);
    g_ptr_array_set_size(stack, (gint)base);
    return expr;
}

struct symbol *declare(struct lowering *lowering, const struct declaration *declaration,
                       enum symbol_kind kind)
{
    const struct symbol *earlier = declaration->name->binding;
    if (earlier && earlier->level == lowering->scope->level) {
        reject(lowering, declaration->where, "'%s' is already declared on line %u",
               declaration->name->text, span_position(earlier->where).line);
    }
    struct symbol *symbol = scope_bind(lowering->scope, declaration->name, kind);
    symbol->where = declaration->where;
    return symbol;
}

/* In a query, the likely fault is a missing `P.` before the name. */
static const char *owner_hint(struct lowering *lowering, const struct name *name)
{
    const struct network *network = lowering->network;
    for (size_t i = 0; i < network->process_count; i++) {
        const struct process *process = &network->processes[i];
        lowering->scope->hint_work += process->location_count;
        for (size_t j = 0; j < process->location_count; j++) {
            if (g_str_equal(process->locations[j].name, name->text)) {
                return pool_printf(lowering->pool, "%s.%s", process->name, name->text);
            }
        }
    }
    lowering->scope->hint_work += network->variable_count;
    const char *suffix = pool_printf(lowering->pool, ".%s", name->text);
    for (size_t i = 0; i < network->variable_count; i++) {
        if (g_str_has_suffix(network->variables[i].name, suffix)) {
            return network->variables[i].name;
        }
    }
    return NULL;
}

/* Each takes a pass over all names, so a long file of faulty queries runs out of them. */
static const char *name_hint(struct lowering *lowering, const struct name *name)
{
    enum { MAX_HINT_WORK = 1 << 23 };
    if (lowering->scope->hint_work > MAX_HINT_WORK) {
        return "";
    }
    struct spelling spelling = {.word = name->text};
    spelling.best = lowering->context.sees_processes ? owner_hint(lowering, name) : NULL;
    for (const struct symbol *symbol = lowering->scope->newest; symbol; symbol = symbol->older) {
        spelling_offer(&spelling, symbol->name->text);
        lowering->scope->hint_work++;
    }
    return spelling_hint(&spelling, lowering->pool);
}

struct symbol *look_up(struct lowering *lowering, const struct name *name, struct span where,
                       const char *what)
{
    if (!name->binding) {
        reject(lowering, where, "unknown %s '%s'%s", what, name->text, name_hint(lowering, name));
    }
    return name->binding;
}
