#include "core/lang/uppaal/override.h"

#include "core/lang/spelling.h"

struct search {
    struct spelling spelling; /* its word is the name that is sought */
    struct node *value;
    struct pool *pool;
    bool has_match, has_variable;
};

static void override_in(struct search *search, struct declaration *list, const char *template)
{
    for (struct declaration *next = list; next; next = next->next) {
        if (next->kind != DECLARE_VARIABLE) {
            continue;
        }
        const char *name = next->name->text;
        if (template && strchr(search->spelling.word, '.')) {
            name = pool_printf(search->pool, "%s.%s", template, name);
        }
        bool is_named = g_str_equal(name, search->spelling.word);
        if (!next->type->qualifiers.is_const) {
            search->has_variable |= is_named;
        } else if (is_named) {
            next->value = search->value;
            search->has_match = true;
        } else {
            spelling_offer(&search->spelling, name);
        }
    }
}

static void parse_value(struct parser *parser, void *target)
{
    *(struct node **)target = parse_initialiser(parser);
}

bool override_constant(struct parser *parser, struct model *model, struct definition definition)
{
    struct search search = {.spelling = {.word = definition.name}, .pool = parser->pool};
    const char *origin = pool_printf(parser->pool, "-D %s", definition.name);
    if (!parse_text(parser, model_query_text(model, origin, definition.value), parse_value,
                    &search.value)) {
        return false;
    }
    struct declaration *globals = parser->document.declarations.first;
    override_in(&search, globals, NULL);
    bool is_global = search.has_match;
    for (struct declaration *next = globals; next && !is_global; next = next->next) {
        if (next->kind == DECLARE_TEMPLATE) {
            override_in(&search, next->automaton->locals.first, next->name->text);
        }
    }
    if (search.has_match) {
        return true;
    }
    return diag_file_error(parser->reporter.diag, model->path,
                           "%s: the model has no constant '%s'%s", origin, definition.name,
                           search.has_variable ? "; that is a variable"
                                               : spelling_hint(&search.spelling, parser->pool));
}
