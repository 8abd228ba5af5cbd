/* The locations and edges of one process. */
#include "core/lang/uppaal/lower.h"

/* An edge that may still have to be merged with others. */
struct piece {
    struct edge edge;
    bool is_urgent;
};

struct edge_list {
    struct piece *pieces;
    size_t count;
};

struct builder {
    const struct automaton *automaton;
    struct process process;
    /* The edges that leave each branchpoint. An edge that enters one has a target past the
     * locations, until it is merged with these. */
    struct edge_list *branches;
    const struct vertex *vertex;
    struct transition *transition;
};

/* The values of an edge's selects, from the last to the first. */
struct selection {
    const struct symbol *symbol;
    const struct selection *earlier;
};

/* Guards and invariants. */

enum { TRAIT_CLOCK = TRAIT_CLOCK_TEST | TRAIT_CLOCK_RATE };

static void require_convex(struct lowering *lowering, const struct expr *expr, const char *what,
                           struct span where)
{
    if (!(expr->traits & TRAIT_CLOCK)) {
        return;
    }
    where = expr->where.source ? expr->where : where;
    size_t clock_operands = 0;
    for (size_t i = 0; i < expr->count; i++) {
        clock_operands += (expr->operands[i]->traits & TRAIT_CLOCK) != 0;
    }
    if (expr->kind == EXPR_CLOCK_TEST && expr->op == OP_NOT_EQUAL) {
        reject(lowering, where, "%s cannot ask for a clock to differ from a value", what);
    }
    if (expr->kind == EXPR_OR && clock_operands > 1) {
        reject(lowering, where, "%s cannot choose between clock constraints", what);
    }
    if (expr->kind == EXPR_NOT) {
        reject(lowering, where, "%s cannot negate this clock constraint", what);
    }
    for (size_t i = 0; i < expr->count; i++) {
        require_convex(lowering, expr->operands[i], what, where);
    }
}

static const struct expr *lower_constraint(struct lowering *lowering, struct node *node,
                                           const char *what)
{
    if (!node) {
        return expr_constant(lowering->network, 1);
    }
    const struct expr *formula = as_formula(lowering, lower_pure(lowering, node, what));
    require_convex(lowering, formula, what, node->where);
    return formula;
}

/* Weights and exponential rates matter only to statistics. */
static void check_number(struct lowering *lowering, struct node *node, const char *what)
{
    if (node && !node->is_checked) {
        as_double(lowering, lower_pure(lowering, node, what));
    }
}

static void lower_location(struct lowering *lowering, void *subject)
{
    struct builder *builder = subject;
    const struct vertex *vertex = builder->vertex;
    count_step(lowering, vertex->where);
    check_number(lowering, vertex->exponential_rate, "a rate");
    const struct expr *invariant = lower_constraint(lowering, vertex->invariant, "an invariant");
    *POOL_APPEND(lowering->pool, builder->process.locations, builder->process.location_count) =
        (struct location){.name = vertex->name,
                          .kind = vertex->kind,
                          .is_initial = vertex == builder->automaton->initial,
                          .invariant = invariant,
                          .where = vertex->where};
}

/* Edges. */

static const char *join_selections(struct lowering *lowering, const char *first, const char *second)
{
    if (first && second) {
        return pool_printf(lowering->pool, "%s, %s", first, second);
    }
    return first ? first : second;
}

/* The way through a branchpoint is one step, so both guards read the state before it. */
static struct edge merge_edges(struct lowering *lowering, struct edge edge,
                               const struct edge *branch)
{
    if (edge.channel && branch->channel) {
        reject(lowering, branch->where, "the edge into this branchpoint already synchronises");
    }
    if (branch->channel) {
        edge.kind = branch->kind;
        edge.channel = branch->channel;
    }
    edge.target = branch->target;
    edge.last_arrow = branch->last_arrow;
    edge.guard = expr_and(lowering->network, edge.guard, branch->guard);
    edge.update = sequence(lowering, edge.update, branch->update);
    edge.selection = join_selections(lowering, edge.selection, branch->selection);
    return edge;
}

static void add_edge(struct lowering *lowering, struct builder *builder, struct piece piece,
                     uint32_t branchings)
{
    const struct automaton *automaton = builder->automaton;
    struct edge edge = piece.edge;
    count_step(lowering, edge.where);
    /* UPPAAL only warns of this, so a template that is not used may keep it. */
    if (piece.is_urgent && (edge.guard->traits & TRAIT_CLOCK_TEST)) {
        reject_value(lowering, edge.guard->where.source ? edge.guard->where : edge.where,
                     "an edge on an urgent channel cannot have a clock guard");
    }
    if (edge.target < automaton->location_count) {
        check_limit(lowering, edge.where, ++lowering->edge_count, NETWORK_MAX_EDGES, "edges");
        *POOL_APPEND(lowering->pool, builder->process.edges, builder->process.edge_count) = edge;
        return;
    }
    if (branchings == MIN(automaton->branchpoint_count, MAX_NESTING)) {
        reject(lowering, edge.where, "this edge leads into a cycle of branchpoints");
    }
    struct edge_list branches = builder->branches[edge.target - automaton->location_count];
    for (size_t i = 0; i < branches.count; i++) {
        const struct piece *branch = &branches.pieces[i];
        struct piece merged = {merge_edges(lowering, edge, &branch->edge),
                               piece.is_urgent || branch->is_urgent};
        add_edge(lowering, builder, merged, branchings + 1);
    }
}

static void describe_selection(GString *text, const struct selection *selection)
{
    if (selection->earlier) {
        describe_selection(text, selection->earlier);
        g_string_append(text, ", ");
    }
    char number[sizeof " = -2147483648"];
    g_snprintf(number, sizeof number, " = %d", selection->symbol->value.expr->value);
    g_string_append(g_string_append(text, selection->symbol->name->text), number);
}

static void lower_channel(struct lowering *lowering, struct node *node, struct piece *piece)
{
    struct value channel = lower_pure(lowering, node, "a synchronisation");
    if (channel.type->kind != TYPE_CHANNEL) {
        reject_type(lowering, channel, "a channel");
    }
    piece->edge.channel = load(lowering, channel);
    piece->is_urgent = channel.type->qualifiers.is_urgent;
}

static uint32_t vertex_index(const struct automaton *automaton, const struct vertex *vertex)
{
    return vertex->number + (vertex->is_branchpoint ? automaton->location_count : 0);
}

static void add_piece(struct lowering *lowering, struct builder *builder, struct piece piece)
{
    const struct vertex *source = builder->transition->source;
    if (source->is_branchpoint) {
        struct edge_list *list = &builder->branches[source->number];
        check_limit(lowering, piece.edge.where, list->count + 1, NETWORK_MAX_EDGES, "edges");
        *POOL_APPEND(lowering->pool, list->pieces, list->count) = piece;
    } else {
        add_edge(lowering, builder, piece, 0);
    }
}

static void lower_edge(struct lowering *lowering, struct builder *builder,
                       const struct selection *selection)
{
    struct transition *transition = builder->transition;
    struct piece piece = {.edge = {
                              .source = vertex_index(builder->automaton, transition->source),
                              .target = vertex_index(builder->automaton, transition->target),
                              .kind = transition->kind,
                              .event = NO_EVENT,
                              .guard = lower_constraint(lowering, transition->guard, "a guard"),
                              .update = nothing(lowering),
                              .first_arrow = transition->arrow,
                              .last_arrow = transition->arrow,
                              .where = transition->where,
                          }};
    struct edge *edge = &piece.edge;
    if (edge->guard->traits & TRAIT_CLOCK_RATE) {
        reject(lowering, transition->guard->where, "a clock rate may only stand in an invariant");
    }
    bool is_dead = expr_is(edge->guard, 0);
    if (is_dead && transition->is_checked) {
        return;
    }
    transition->is_checked = true;
    if (transition->channel) {
        lower_channel(lowering, transition->channel, &piece);
    }
    if (transition->update) {
        edge->update = check_depth(lowering, lower_effect(lowering, transition->update),
                                   transition->update->where);
    }
    check_number(lowering, transition->weight, "a weight");
    if (is_dead) {
        return;
    }
    if (selection) {
        describe_selection(g_string_truncate(lowering->text, 0), selection);
        edge->selection = pool_strndup(lowering->pool, lowering->text->str, lowering->text->len);
    }
    add_piece(lowering, builder, piece);
}

static void unroll_selects(struct lowering *lowering, struct builder *builder,
                           const struct declaration *binder, const struct selection *earlier)
{
    if (!binder) {
        lower_edge(lowering, builder, earlier);
        return;
    }
    check_limit(lowering, binder->where, lowering->scope->level, MAX_NESTING, "selects on an edge");
    struct unrolling each = unroll(lowering, binder);
    if (!binder->next && !builder->transition->guard) {
        check_limit(lowering, binder->where, lowering->context.copies, NETWORK_MAX_EDGES, "edges");
    }
    while (unroll_next(lowering, &each)) {
        unroll_selects(lowering, builder, binder->next, &(struct selection){each.symbol, earlier});
    }
}

static void lower_transition(struct lowering *lowering, void *subject)
{
    struct builder *builder = subject;
    unroll_selects(lowering, builder, builder->transition->selects.first, NULL);
}

static bool lower_transitions(struct lowering *lowering, struct builder *builder,
                              bool from_branchpoints)
{
    bool succeeded = true;
    for (struct transition *next = builder->automaton->transitions; next; next = next->next) {
        if (next->source->is_branchpoint == from_branchpoints) {
            builder->transition = next;
            succeeded &= lower_guarded(lowering, lower_transition, builder);
        }
    }
    return succeeded;
}

void lower_process(struct lowering *lowering, const struct declaration *template)
{
    const struct automaton *automaton = template->automaton;
    for (const struct declaration *local = automaton->locals.first; local; local = local->next) {
        lower_declaration(lowering, local);
    }
    lowering->context.usage = (struct usage){0};
    struct builder builder = {
        .automaton = automaton,
        .process = {.name = lowering->context.process, .sketch = automaton->sketch},
        .branches = POOL_NEW(lowering->pool, struct edge_list, automaton->branchpoint_count),
    };
    bool succeeded = true;
    for (builder.vertex = automaton->vertices; builder.vertex;
         builder.vertex = builder.vertex->next) {
        succeeded &=
            builder.vertex->is_branchpoint || lower_guarded(lowering, lower_location, &builder);
    }
    succeeded &= lower_transitions(lowering, &builder, true);
    succeeded &= lower_transitions(lowering, &builder, false);
    if (!succeeded) {
        abandon(&lowering->reporter);
    }
    if (!automaton->initial || automaton->initial->is_branchpoint) {
        reject_value(lowering, template->where, "template %s has no initial location",
                     template->name->text);
    }
    struct network *network = lowering->network;
    *POOL_APPEND(lowering->pool, network->processes, network->process_count) = builder.process;
}
