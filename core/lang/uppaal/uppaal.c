#include "core/lang/uppaal/uppaal.h"

#include "core/lang/labels.h"
#include "core/lang/uppaal/lower.h"
#include "core/lang/uppaal/override.h"

static struct query_scope *new_scope(struct network *network)
{
    struct query_scope *scope = POOL_NEW(network->pool, struct query_scope, 1);
    names_init(&scope->names, network->pool);
    scope->locations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref);
    declare_builtins(scope, network);
    return scope;
}

void uppaal_free_scope(struct query_scope *scope)
{
    if (scope) {
        names_clear(&scope->names);
        g_hash_table_unref(scope->locations);
    }
}

static bool check_document(const struct document *document, const char *path, struct diag *diag)
{
    if (document->old_syntax.source && document->new_syntax.source) {
        return diag_error(diag, document->old_syntax,
                          "this is UPPAAL 3 syntax, which cannot be mixed with the later syntax on "
                          "line %u",
                          span_position(document->new_syntax).line);
    }
    return document->system ||
           diag_file_error(diag, path, "the model has no system line, such as 'system P, Q;'");
}

static bool parse_file(struct parser *parser, const struct source *source, bool is_xml)
{
    struct span file = {source, 0, (uint32_t)strlen(source->text)};
    return is_xml ? parse_xml(parser, file) : parse_text(parser, file, parse_top_level, NULL);
}

void uppaal_list_queries(const struct source *source, bool is_xml, GPtrArray *lines)
{
    struct network *network = network_new();
    struct query_scope *scope = new_scope(network);
    struct diag ignored = {0};
    struct parser parser;
    parser_init(&parser, &scope->names, &ignored);
    parse_file(&parser, source, is_xml);
    for (size_t i = 0; i < parser.document.query_count; i++) {
        g_ptr_array_add(lines,
                        g_strdup(uppaal_query_line(network->pool, &parser.document.queries[i])));
    }
    parser_clear(&parser);
    diag_clear(&ignored);
    uppaal_free_scope(scope);
    network_free(network);
}

bool uppaal_read(struct model *model, const struct source *source, bool is_xml,
                 const struct definition *definitions, size_t definition_count, struct diag *diag)
{
    size_t earlier_errors = diag->errors;
    model->scope = new_scope(model->network);
    struct parser parser;
    parser_init(&parser, &model->scope->names, diag);
    bool is_read =
        parse_file(&parser, source, is_xml) && check_document(&parser.document, source->path, diag);
    for (size_t i = 0; is_read && i < definition_count; i++) {
        is_read = override_constant(&parser, model, definitions[i]);
    }
    if (is_read) {
        struct lowering lowering;
        lowering_init(&lowering, model->scope, model->network, diag);
        is_read = lower_document(&lowering, &parser.document);
        lowering_clear(&lowering);
        model->embedded_queries = parser.document.queries;
        model->embedded_query_count = parser.document.query_count;
    }
    parser_clear(&parser);
    return is_read && diag->errors == earlier_errors;
}

/* Foreign networks. */

static void bind_foreign(struct query_scope *scope, const char *text, struct value value)
{
    struct name *name = names_get(&scope->names, text);
    bool is_taken = name->binding && name->binding->level == scope->level;
    scope_bind(scope, name, is_taken ? SYMBOL_AMBIGUOUS : SYMBOL_VARIABLE)->value = value;
}

static struct value variable_place(struct network *network, const struct variable *variable)
{
    const struct type *type = variable->kind == VARIABLE_CLOCK ? &type_clock : &type_integer;
    if (variable->is_array) {
        struct type array = {.kind = TYPE_ARRAY,
                             .holds_handles = type->holds_handles,
                             .max = (int32_t)variable->cell_count - 1,
                             .element = type,
                             .cells = variable->cell_count};
        type = pool_copy(network->pool, &array, sizeof array);
    }
    return (struct value){.type = type,
                          .expr = expr_cell(network, variable->first_cell),
                          .owners = OWNER_STATE,
                          .is_place = true};
}

static void bind_label(void *text, void *predicate, void *context)
{
    struct query_scope *scope = context;
    const struct symbol *symbol = names_get(&scope->names, text)->binding;
    /* A label may hide a function such as `exit`, but not `deadlock`, `true` or a keyword. */
    if (symbol ? symbol->kind == SYMBOL_BUILTIN : !g_str_equal(text, "not")) {
        bind_foreign(scope, text, (struct value){.type = &type_boolean, .expr = predicate});
    }
}

struct query_scope *uppaal_foreign_scope(struct network *network)
{
    struct query_scope *scope = new_scope(network);
    scope->is_foreign = true;
    for (size_t i = 0; i < network->variable_count; i++) {
        const struct variable *variable = &network->variables[i];
        bind_foreign(scope, variable->name, variable_place(network, variable));
    }
    g_autoptr(GString) name = g_string_new(NULL);
    for (uint32_t i = 0; i < network->process_count; i++) {
        const struct process *process = &network->processes[i];
        for (uint32_t j = 0; j < process->location_count; j++) {
            g_string_printf(name, "%s.%s", process->name, process->locations[j].name);
            bind_foreign(scope, name->str,
                         (struct value){.type = &type_boolean, .expr = expr_at(network, i, j)});
        }
    }
    g_autoptr(GHashTable) labels = label_predicates(network);
    g_hash_table_foreach(labels, bind_label, scope);
    return scope;
}
