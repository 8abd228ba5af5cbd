/* The declarations outside templates, and the system line. */
#include "core/lang/uppaal/lower.h"

static void add_update_hook(struct lowering *lowering, const struct expr **hook, struct node *node)
{
    const struct expr *code = lower_effect(lowering, node);
    *hook = check_depth(lowering, *hook ? sequence(lowering, *hook, code) : code, node->where);
}

static void lower_global(struct lowering *lowering, void *subject)
{
    struct declaration *declaration = subject;
    switch (declaration->kind) {
    case DECLARE_TEMPLATE:
    case DECLARE_CHART:
    case DECLARE_INSTANCE:
        declare(lowering, declaration, SYMBOL_TEMPLATE)->declaration = declaration;
        break;
    case DECLARE_BEFORE_UPDATE:
        add_update_hook(lowering, &lowering->network->before_update, declaration->value);
        break;
    case DECLARE_AFTER_UPDATE:
        add_update_hook(lowering, &lowering->network->after_update, declaration->value);
        break;
    case DECLARE_PRIORITY:
    case DECLARE_PROGRESS:
    case DECLARE_DISPLAY:
        break;
    default:
        lower_declaration(lowering, declaration);
    }
}

/* `is_ranked` has a flag for each channel. */
static void rank_channels(struct lowering *lowering, struct node *item, int32_t priority,
                          bool *is_ranked)
{
    struct network *network = lowering->network;
    struct value channels = lower_pure(lowering, item, "a priority");
    if (type_leaf(channels.type)->kind != TYPE_CHANNEL || channels.expr->kind != EXPR_CELL) {
        reject_type(lowering, channels, "a channel or an array of channels");
    }
    count_search(lowering, channels.type->cells, item->where);
    for (size_t i = 0; i < channels.type->cells; i++) {
        int32_t number = network->cells[(size_t)channels.expr->value + i].initial;
        struct channel *channel = &network->channels[number];
        if (is_ranked[number] && channel->priority != priority) {
            reject(lowering, item->where, "%s already has another priority", channel->name);
        }
        is_ranked[number] = true;
        channel->priority = priority;
    }
}

static void lower_priorities(struct lowering *lowering, void *subject)
{
    const struct declaration *found = NULL;
    for (const struct declaration *next = subject; next; next = next->next) {
        if (next->kind == DECLARE_PRIORITY && found) {
            reject(lowering, next->where, "a model can have only one 'chan priority' declaration");
        }
        found = next->kind == DECLARE_PRIORITY ? next : found;
    }
    if (!found) {
        return;
    }
    int32_t default_level = 0;
    for (const struct rank *rank = found->ranks; rank; rank = rank->next) {
        default_level = rank->item ? default_level : rank->level;
    }
    bool *is_ranked = POOL_NEW(lowering->pool, bool, lowering->network->channel_count);
    lowering->context.needs_fixed_indices = true;
    for (const struct rank *rank = found->ranks; rank; rank = rank->next) {
        if (rank->item) {
            rank_channels(lowering, rank->item, rank->level - default_level, is_ranked);
        }
    }
}

static void lower_system_item(struct lowering *lowering, void *subject)
{
    lower_family(lowering, subject);
}

static void check_display(struct lowering *lowering, void *subject)
{
    lowering->context.sees_processes = true;
    lower_pure(lowering, subject, "a Gantt chart");
}

static const struct expr *lower_measure(struct lowering *lowering, struct node *node)
{
    struct value measure = lower_pure(lowering, node, "a progress measure");
    if (!type_is_integral(measure.type) && measure.type->kind != TYPE_CONSTRAINT) {
        reject(lowering, measure.where,
               "a progress measure must be an integer that grows along a run, but this is %s",
               type_describe(measure.type, lowering->pool));
    }
    return as_formula(lowering, measure);
}

/* The network's measure is the sum of those whose guards hold. */
static void lower_progress(struct lowering *lowering, void *subject)
{
    const struct node *entry = subject;
    struct network *network = lowering->network;
    lowering->context.sees_processes = true;
    const struct expr *guard =
        entry->first == entry->last
            ? expr_constant(network, 1)
            : as_formula(lowering, lower_pure(lowering, entry->first, "a progress measure"));
    const struct expr *term =
        EXPR_NEW(network, (.kind = EXPR_CONDITIONAL, .where = entry->where), guard,
                 lower_measure(lowering, entry->last), nothing(lowering));
    if (term->traits & TRAIT_CLOCK_TEST) {
        report_warning(&lowering->reporter, entry->where,
                       "this progress measure compares a clock, so it is left out");
    } else {
        term = network->progress
                   ? expr_binary(network, OP_ADD, network->progress, term, entry->where)
                   : term;
        network->progress = check_depth(lowering, term, entry->where);
    }
}

bool lower_document(struct lowering *lowering, const struct document *document)
{
    struct declaration *declarations = document->declarations.first;
    lowering->scope->has_dynamic_templates = document->has_dynamic_templates;
    lowering->has_old_parameters =
        !document->new_syntax.source && (document->old_syntax.source || document->binds_with_colon);
    for (struct declaration *next = declarations; next; next = next->next) {
        if (!lower_guarded(lowering, lower_global, next)) {
            return false; /* every use of its name would be one more error */
        }
    }
    bool succeeded = lower_guarded(lowering, lower_priorities, declarations);
    for (struct rank *rank = document->system; rank; rank = rank->next) {
        succeeded &= lower_guarded(lowering, lower_system_item, rank);
    }
    for (struct declaration *next = declarations; succeeded && next; next = next->next) {
        if (next->kind == DECLARE_DISPLAY) {
            check_on_trial(lowering, check_display, next->value);
        } else if (next->kind == DECLARE_PROGRESS) {
            succeeded = lower_guarded(lowering, lower_progress, next->value);
        } else if (next->name && next->name->binding->kind == SYMBOL_TEMPLATE) {
            check_unused_template(lowering, next->name->binding);
        }
    }
    return succeeded;
}
