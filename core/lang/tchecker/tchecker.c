/* Declarations are read first and attributes second, since a guard may use a variable that is
 * declared below it. */
#include "core/lang/tchecker/tchecker.h"

#include "core/lang/tchecker/reader.h"

#include <string.h>

enum owner { OWNER_OTHER, OWNER_LOCATION, OWNER_EDGE };

/* Attributes that wait for the second pass. */
struct braces {
    enum owner owner;
    uint32_t process, index, offset;
};

/* What is known of a process only while reading. */
struct process_scope {
    struct span where;
    GHashTable *locations;
    GHashTable *synchronised, *weak; /* sets of the names of events */
    size_t last_sync;                /* the number, from 1, of the last `sync` that named it */
};

struct declarations {
    struct reader reader;
    GHashTable *processes, *events;
    struct process_scope *scopes;
    struct braces *braces;
    size_t scope_count, braces_count, edge_count;
};

static GHashTable *name_table_new(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

/* Reads ":name", and enters the name with the table's next number. */
static const char *declare(struct reader *reader, GHashTable *table, const char *noun)
{
    scan_expect(reader, ":");
    struct span where = scan_name(reader, "a name");
    char *name = pool_strndup(reader->network->pool, reader->word->str, reader->word->len);
    uint32_t *number = POOL_NEW(reader->network->pool, uint32_t, 1);
    *number = g_hash_table_size(table);
    if (!g_hash_table_insert(table, name, number)) {
        reader_fail(reader, where, "%s '%s' is already declared", noun, name);
    }
    return name;
}

/* Reads the separator and a name, and gives that name's number. */
static uint32_t refer(struct reader *reader, const char *separator, GHashTable *table,
                      const char *noun)
{
    scan_expect(reader, separator);
    struct span where = scan_name(reader, "a name");
    const uint32_t *number = g_hash_table_lookup(table, reader->word->str);
    if (!number) {
        reader_fail(reader, where, "%s '%s' is not declared above", noun, reader->word->str);
    }
    return number ? *number : 0;
}

static int32_t read_number_field(struct reader *reader, const char *what)
{
    scan_expect(reader, ":");
    return scan_integer(reader, what);
}

static void declare_variable(struct reader *reader, int32_t size, const struct cell *model)
{
    scan_expect(reader, ":");
    struct span name = scan_name(reader, "a name");
    if (variable_find(reader, reader->word->str)) {
        reader_fail(reader, name, "variable '%s' is already declared", reader->word->str);
    }
    struct network *network = reader->network;
    struct variable variable = variable_allocate(reader, name, size, model);
    *POOL_APPEND(network->pool, network->variables, network->variable_count) = variable;
    variable_bind(reader, reader->variables, variable);
}

static void read_int(struct reader *reader, uint32_t begin)
{
    int32_t size = read_number_field(reader, "the size, as in int:size:min:max:initial:name");
    struct cell cell = {.kind = CELL_STATE};
    cell.min = read_number_field(reader, "the least value");
    cell.max = read_number_field(reader, "the greatest value");
    cell.initial = read_number_field(reader, "the initial value");
    if (cell.initial < cell.min || cell.initial > cell.max) {
        reader_fail(reader, scan_span_from(reader, begin),
                    "the initial value %d is outside the range [%d, %d]", cell.initial, cell.min,
                    cell.max);
    }
    declare_variable(reader, size, &cell);
}

static void read_process(struct declarations *file, uint32_t begin)
{
    struct reader *reader = &file->reader;
    struct network *network = reader->network;
    const char *name = declare(reader, file->processes, "process");
    struct span where = scan_span_from(reader, begin);
    if (network->process_count == NETWORK_MAX_PROCESSES) {
        reader_fail(reader, where, "the model has more than the limit of %d processes",
                    NETWORK_MAX_PROCESSES);
    }
    POOL_APPEND(network->pool, network->processes, network->process_count)->name = name;
    *POOL_APPEND(network->pool, file->scopes, file->scope_count) = (struct process_scope){
        .where = where,
        .locations = name_table_new(),
        .synchronised = name_table_new(),
        .weak = name_table_new(),
    };
}

static struct braces read_location(struct declarations *file, uint32_t begin)
{
    struct reader *reader = &file->reader;
    uint32_t number = refer(reader, ":", file->processes, "process");
    if (reader->failed) {
        return (struct braces){0};
    }
    struct process *process = &reader->network->processes[number];
    struct location *location =
        POOL_APPEND(reader->network->pool, process->locations, process->location_count);
    location->name = declare(reader, file->scopes[number].locations, "location");
    location->invariant = expr_constant(reader->network, 1);
    location->where = scan_span_from(reader, begin);
    return (struct braces){
        .owner = OWNER_LOCATION, .process = number, .index = process->location_count - 1};
}

static struct braces read_edge(struct declarations *file, uint32_t begin)
{
    struct reader *reader = &file->reader;
    uint32_t number = refer(reader, ":", file->processes, "process");
    if (reader->failed) {
        return (struct braces){0};
    }
    struct process *process = &reader->network->processes[number];
    struct edge *edge = POOL_APPEND(reader->network->pool, process->edges, process->edge_count);
    edge->source = refer(reader, ":", file->scopes[number].locations, "location");
    edge->target = refer(reader, ":", file->scopes[number].locations, "location");
    edge->event = refer(reader, ":", file->events, "event");
    edge->guard = expr_constant(reader->network, 1);
    edge->update = expr_constant(reader->network, 0);
    edge->where = scan_span_from(reader, begin);
    if (++file->edge_count > NETWORK_MAX_EDGES) {
        reader_fail(reader, edge->where, "the model has more than the limit of %d edges",
                    NETWORK_MAX_EDGES);
    }
    return (struct braces){
        .owner = OWNER_EDGE, .process = number, .index = process->edge_count - 1};
}

static void read_party(struct declarations *file, struct sync_vector *vector)
{
    struct reader *reader = &file->reader;
    struct network *network = reader->network;
    uint32_t begin = reader->at + 1;
    struct sync_party *party = POOL_APPEND(network->pool, vector->parties, vector->party_count);
    party->process = refer(reader, ":", file->processes, "process");
    party->event = refer(reader, "@", file->events, "event");
    party->is_weak = scan_accept(reader, "?");
    if (reader->failed) {
        return;
    }
    struct process_scope *scope = &file->scopes[party->process];
    if (scope->last_sync == network->sync_vector_count) {
        reader_fail(reader, scan_span_from(reader, begin),
                    "process '%s' takes part twice in this synchronisation",
                    network->processes[party->process].name);
    }
    scope->last_sync = network->sync_vector_count;
    char *event = (char *)network->events[party->event];
    g_hash_table_add(scope->synchronised, event);
    if (party->is_weak) {
        g_hash_table_add(scope->weak, event);
    }
}

static void read_sync(struct declarations *file)
{
    struct network *network = file->reader.network;
    struct sync_vector *vector =
        POOL_APPEND(network->pool, network->sync_vectors, network->sync_vector_count);
    do {
        read_party(file, vector);
    } while (scan_sees(&file->reader, ":"));
}

/* Reads up to the braces, and says whose they would be. */
static struct braces read_declaration(struct declarations *file)
{
    struct reader *reader = &file->reader;
    struct network *network = reader->network;
    uint32_t begin = reader->at;
    if (scan_accept(reader, "edge")) {
        return read_edge(file, begin);
    }
    if (scan_accept(reader, "location")) {
        return read_location(file, begin);
    }
    if (scan_accept(reader, "sync")) {
        read_sync(file);
    } else if (scan_accept(reader, "process")) {
        read_process(file, begin);
    } else if (scan_accept(reader, "event")) {
        *POOL_APPEND(network->pool, network->events, network->event_count) =
            declare(reader, file->events, "event");
    } else if (scan_accept(reader, "int")) {
        read_int(reader, begin);
    } else if (scan_accept(reader, "clock")) {
        declare_variable(reader, read_number_field(reader, "the size, as in clock:1:x"), NULL);
    } else {
        reader_fail_expecting(reader, "clock, edge, event, int, location, process or sync");
    }
    return (struct braces){0};
}

static void skip_braces(struct declarations *file, struct braces braces)
{
    struct reader *reader = &file->reader;
    const char *text = reader->source->text;
    braces.offset = reader->at;
    uint32_t stop = braces.offset + 1 + (uint32_t)strcspn(text + braces.offset + 1, "{}#");
    if (text[stop] != '}') {
        reader_fail(reader, (struct span){reader->source, braces.offset, braces.offset + 1},
                    "this '{' is not closed%s", text[stop] == '#' ? " before the next '#'" : "");
    }
    *POOL_APPEND(reader->network->pool, file->braces, file->braces_count) = braces;
    scan_seek(reader, stop + 1);
}

static void skip_empty_lines(struct reader *reader)
{
    while (scan_accept(reader, "\n")) {
    }
}

static void end_declaration(struct declarations *file, struct braces braces)
{
    struct reader *reader = &file->reader;
    if (scan_sees(reader, "{")) {
        skip_braces(file, braces);
    }
    if (scan_peek(reader) && !scan_sees(reader, "\n")) {
        reader_fail_expecting(reader, "the end of the line");
    }
    skip_empty_lines(reader);
}

static void read_declarations(struct declarations *file)
{
    struct reader *reader = &file->reader;
    scan_seek(reader, 0);
    skip_empty_lines(reader);
    uint32_t begin = reader->at;
    if (!scan_accept(reader, "system")) {
        reader_fail_expecting(reader, "'system:name', which starts a TChecker model");
    }
    scan_expect(reader, ":");
    scan_name(reader, "a name");
    struct span system = scan_span_from(reader, begin);
    end_declaration(file, (struct braces){0});
    while (scan_peek(reader) && reader_has_room(reader)) {
        end_declaration(file, read_declaration(file));
    }
    if (reader->network->process_count == 0) {
        reader_fail(reader, system, "the system has no process");
    }
}

static void read_all_attributes(struct declarations *file)
{
    struct reader *reader = &file->reader;
    for (size_t i = 0; i < file->braces_count && !reader->failed; i++) {
        struct braces braces = file->braces[i];
        struct process *process = &reader->network->processes[braces.process];
        scan_seek(reader, braces.offset);
        read_attributes(reader,
                        braces.owner == OWNER_LOCATION ? &process->locations[braces.index] : NULL,
                        braces.owner == OWNER_EDGE ? &process->edges[braces.index] : NULL);
    }
}

static void finish_process(struct reader *reader, struct process *process,
                           const struct process_scope *scope)
{
    bool has_initial = false;
    for (size_t i = 0; i < process->location_count; i++) {
        has_initial |= process->locations[i].is_initial;
    }
    if (!has_initial) {
        reader_fail(reader, scope->where,
                    "process '%s' has no initial location; mark one with {initial:}",
                    process->name);
    }
    for (size_t i = 0; i < process->edge_count; i++) {
        struct edge *edge = &process->edges[i];
        const char *event = reader->network->events[edge->event];
        edge->kind = g_hash_table_contains(scope->synchronised, event) ? EDGE_EVENT : EDGE_INTERNAL;
        if (g_hash_table_contains(scope->weak, event) && edge->guard->kind != EXPR_CONSTANT) {
            reader_fail(reader, edge->where,
                        "this edge cannot have a guard, since %s@%s is weakly synchronised",
                        process->name, event);
        }
    }
}

static void declarations_clear(struct declarations *file)
{
    for (size_t i = 0; i < file->scope_count; i++) {
        g_hash_table_unref(file->scopes[i].locations);
        g_hash_table_unref(file->scopes[i].synchronised);
        g_hash_table_unref(file->scopes[i].weak);
    }
    g_hash_table_unref(file->processes);
    g_hash_table_unref(file->events);
    g_hash_table_unref(file->reader.variables);
    g_hash_table_unref(file->reader.locals);
    g_hash_table_unref(file->reader.ignored_keys);
    g_ptr_array_unref(file->reader.local_names);
    g_string_free(file->reader.word, TRUE);
}

bool tchecker_read(const struct source *source, struct network *network, struct diag *diag)
{
    struct reader reader = {
        .source = source,
        .network = network,
        .diag = diag,
        .end = (uint32_t)strlen(source->text),
        .word = g_string_new(NULL),
        .variables = name_table_new(),
        .locals = name_table_new(),
        .local_names = g_ptr_array_new(),
        .ignored_keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    struct declarations file = {
        .reader = reader, .processes = name_table_new(), .events = name_table_new()};
    read_declarations(&file);
    read_all_attributes(&file);
    for (size_t i = 0; i < file.scope_count && !file.reader.failed; i++) {
        finish_process(&file.reader, &network->processes[i], &file.scopes[i]);
    }
    declarations_clear(&file);
    return !file.reader.failed;
}
