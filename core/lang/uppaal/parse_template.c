#include "core/lang/spelling.h"
#include "core/lang/uppaal/parser.h"

/* Labels, which read the same in XML and in XTA. */

void parse_invariant(struct parser *parser, void *target)
{
    ((struct vertex *)target)->invariant = parse_expressions(parser, NODE_AND);
}

void parse_exponential_rate(struct parser *parser, void *target)
{
    struct node *rate = parse_expression(parser);
    if (skip(parser, ':')) {
        rate = new_node(parser, NODE_BINARY, rate->where, rate, parse_expression(parser));
        rate->op = OP_DIVIDE;
    }
    ((struct vertex *)target)->exponential_rate = rate;
}

static void parse_select(struct parser *parser, void *target)
{
    do {
        parse_binder(parser, &((struct transition *)target)->selects);
    } while (skip(parser, ','));
}

static void parse_guard(struct parser *parser, void *target)
{
    ((struct transition *)target)->guard = parse_expressions(parser, NODE_AND);
}

static void parse_synchronisation(struct parser *parser, void *target)
{
    struct transition *transition = target;
    transition->channel = parse_expression(parser);
    if (!at(parser, '!') && !at(parser, '?')) {
        expected(parser, "'!' or '?'");
    }
    transition->kind = take(parser)->kind == '!' ? EDGE_SEND : EDGE_RECEIVE;
}

static void parse_update(struct parser *parser, void *target)
{
    ((struct transition *)target)->update = parse_expressions(parser, NODE_COMMA);
}

static void parse_weight(struct parser *parser, void *target)
{
    ((struct transition *)target)->weight = parse_expression(parser);
}

const struct edge_label edge_labels[EDGE_LABEL_COUNT] = {
    {"select", "select", parse_select, CAPTION_SELECT},
    {"guard", "guard", parse_guard, CAPTION_GUARD},
    {"sync", "synchronisation", parse_synchronisation, CAPTION_SYNC},
    {"assign", "assignment", parse_update, CAPTION_UPDATE},
    {"probability", "probability", parse_weight, CAPTION_WEIGHT},
};

/* Building a template. */

void begin_template(struct parser *parser, struct declaration *template)
{
    template->automaton = POOL_NEW(parser->pool, struct automaton, 1);
    template->automaton->sketch = POOL_NEW(parser->names->pool, struct sketch, 1);
    template->automaton->sketch->name = template->name->text;
    g_hash_table_remove_all(parser->vertices);
}

void add_vertex(struct parser *parser, struct automaton *automaton, struct vertex *vertex)
{
    if (!g_hash_table_insert(parser->vertices, vertex->id, vertex)) {
        syntax_error(parser, vertex->where, "there is already a location '%s'", vertex->id->text);
    }
    vertex->number =
        vertex->is_branchpoint ? automaton->branchpoint_count++ : automaton->location_count++;
    *(automaton->last_vertex ? &automaton->last_vertex->next : &automaton->vertices) = vertex;
    automaton->last_vertex = vertex;
    struct sketch *sketch = automaton->sketch;
    vertex->node = (uint32_t)sketch->node_count;
    POOL_APPEND(parser->names->pool, sketch->nodes, sketch->node_count)->location =
        vertex->is_branchpoint ? NO_LOCATION : vertex->number;
}

struct vertex *find_vertex(struct parser *parser, const struct automaton *automaton,
                           const struct name *id, struct span where)
{
    struct vertex *found = g_hash_table_lookup(parser->vertices, id);
    if (!found) {
        struct spelling spelling = {.word = id->text};
        for (const struct vertex *vertex = automaton->vertices; vertex; vertex = vertex->next) {
            spelling_offer(&spelling, vertex->id->text);
        }
        syntax_error(parser, where, "there is no location '%s'%s", id->text,
                     spelling_hint(&spelling, parser->pool));
    }
    return found;
}

struct sketch_arrow *add_transition(struct parser *parser, struct automaton *automaton,
                                    struct transition *transition)
{
    *(automaton->last_transition ? &automaton->last_transition->next : &automaton->transitions) =
        transition;
    automaton->last_transition = transition;
    struct sketch *sketch = automaton->sketch;
    transition->arrow = (uint32_t)sketch->arrow_count;
    struct sketch_arrow *arrow =
        POOL_APPEND(parser->names->pool, sketch->arrows, sketch->arrow_count);
    arrow->source = transition->source->node;
    arrow->target = transition->target->node;
    return arrow;
}

struct caption *add_caption(struct parser *parser, struct captions *captions,
                            enum caption_kind kind, struct span text)
{
    struct pool *pool = parser->names->pool;
    struct caption *caption = POOL_APPEND(pool, captions->items, captions->count);
    caption->kind = kind;
    caption->text = pool_strndup(pool, text.source->text + text.begin, text.end - text.begin);
    return caption;
}

/* XTA. */

static void parse_vertices(struct parser *parser, struct automaton *automaton, bool is_branchpoint)
{
    do {
        struct vertex *vertex = POOL_NEW(parser->pool, struct vertex, 1);
        vertex->where = here(parser);
        vertex->id = expect_name(parser, "a location");
        vertex->name = vertex->id->text;
        vertex->is_branchpoint = is_branchpoint;
        add_vertex(parser, automaton, vertex);
        if (is_branchpoint) {
            continue;
        }
        struct captions *captions = &automaton->sketch->nodes[vertex->node].captions;
        add_caption(parser, captions, CAPTION_NAME, vertex->where);
        if (skip(parser, '{')) {
            if (!at(parser, ';') && !at(parser, '}')) {
                struct span start = here(parser);
                parse_invariant(parser, vertex);
                add_caption(parser, captions, CAPTION_INVARIANT, since(parser, start));
            }
            if (skip(parser, ';') && !at(parser, '}')) {
                parse_exponential_rate(parser, vertex);
            }
            expect(parser, '}');
        }
    } while (skip(parser, ','));
    expect(parser, ';');
}

static struct vertex *parse_vertex_name(struct parser *parser, const struct automaton *automaton)
{
    struct span where = here(parser);
    return find_vertex(parser, automaton, expect_name(parser, "a location"), where);
}

static void parse_location_kinds(struct parser *parser, const struct automaton *automaton)
{
    while (at_word(parser, "commit") || at_word(parser, "urgent")) {
        enum location_kind kind =
            token_is_word(take(parser), "commit") ? LOCATION_COMMITTED : LOCATION_URGENT;
        do {
            struct vertex *vertex = parse_vertex_name(parser, automaton);
            vertex->kind = MAX(vertex->kind, kind);
        } while (skip(parser, ','));
        expect(parser, ';');
    }
}

static void parse_transition(struct parser *parser, struct automaton *automaton)
{
    struct span start = here(parser);
    struct transition *transition = POOL_NEW(parser->pool, struct transition, 1);
    transition->source = at(parser, TOKEN_ARROW) && automaton->last_transition
                             ? automaton->last_transition->source
                             : parse_vertex_name(parser, automaton);
    if (!skip(parser, TOKEN_ARROW)) {
        expected(parser, "'->'");
    }
    transition->target = parse_vertex_name(parser, automaton);
    transition->where = since(parser, start);
    struct captions *captions = &add_transition(parser, automaton, transition)->captions;
    expect(parser, '{');
    for (size_t i = 0; i < EDGE_LABEL_COUNT; i++) {
        if (skip_word(parser, edge_labels[i].xta_word)) {
            start = here(parser);
            edge_labels[i].rule(parser, transition);
            add_caption(parser, captions, edge_labels[i].caption, since(parser, start));
            expect(parser, ';');
        }
    }
    if (!skip(parser, '}')) {
        expected(parser, "'select', 'guard', 'sync' and 'assign' in that order, or '}'");
    }
}

static void parse_automaton(struct parser *parser, struct automaton *automaton)
{
    while (!skip_word(parser, "state")) {
        if (!skip(parser, ';')) {
            if (!at_declaration(parser)) {
                expected(parser, "a declaration or 'state'");
            }
            parse_declaration(parser, &automaton->locals);
        }
    }
    parse_vertices(parser, automaton, false);
    if (skip_word(parser, "branchpoint")) {
        parse_vertices(parser, automaton, true);
    }
    parse_location_kinds(parser, automaton);
    expect_word(parser, "init");
    automaton->initial = parse_vertex_name(parser, automaton);
    expect(parser, ';');
    if (skip_word(parser, "trans")) {
        do {
            parse_transition(parser, automaton);
        } while (skip(parser, ','));
        expect(parser, ';');
    }
}

void parse_process(struct parser *parser)
{
    struct declaration *template =
        parse_declared_name(parser, &parser->document.declarations, DECLARE_TEMPLATE);
    begin_template(parser, template);
    template->parameters = at(parser, '{') ? NULL : parse_bracketed_parameters(parser);
    expect(parser, '{');
    if (!at(parser, '}')) {
        parse_automaton(parser, template->automaton);
    }
    expect(parser, '}');
}
