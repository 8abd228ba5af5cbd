#include "core/lang/tchecker/reader.h"

#include <string.h>

/* Nobody reads more. */
enum { MAX_WARNINGS = 20 };

/* An attribute may be repeated; its values are joined in the order written. */
struct code {
    GPtrArray *constraints, *statements;
};

static bool may_warn(const struct reader *reader)
{
    return !reader->failed && reader->diag->warnings < MAX_WARNINGS;
}

static bool key_is(const struct reader *reader, const char *key)
{
    return strcmp(reader->word->str, key) == 0;
}

static void read_code(struct reader *reader, const struct expr *(*read)(struct reader *),
                      const char *continuation, GPtrArray *parts)
{
    if (!scan_peek(reader)) {
        return;
    }
    uint32_t begin = reader->at;
    const struct expr *part = read(reader);
    if (scan_peek(reader)) {
        reader_fail_expecting(reader, continuation);
    }
    /* Joining the parts adds a level. */
    if (part->depth >= EXPR_MAX_DEPTH) {
        reader_fail(reader, scan_span_from(reader, begin),
                    "this is deeper than the limit of %d operations", EXPR_MAX_DEPTH);
    }
    g_ptr_array_add(parts, (void *)part);
}

static void read_labels(struct reader *reader, struct location *location)
{
    struct pool *pool = reader->network->pool;
    while (scan_peek(reader) && reader_has_room(reader)) {
        const char *text = reader->source->text + reader->at;
        size_t length = strcspn(text, ",:}");
        if (length > 0) {
            *POOL_APPEND(pool, location->labels, location->label_count) =
                g_strchomp(pool_strndup(pool, text, length));
        }
        scan_seek(reader, reader->at + (uint32_t)length);
        scan_accept(reader, ",");
    }
}

/* False if the key is not that of a flag. */
static bool read_flag(struct reader *reader, struct location *location)
{
    if (key_is(reader, "initial")) {
        location->is_initial = true;
    } else if (key_is(reader, "committed")) {
        location->kind = LOCATION_COMMITTED;
    } else if (key_is(reader, "urgent")) {
        location->kind = MAX(location->kind, LOCATION_URGENT);
    } else {
        return false;
    }
    if (scan_peek(reader) && may_warn(reader)) {
        diag_warning(reader->diag, (struct span){reader->source, reader->at, reader->end},
                     "'%s' takes no value, and holds whatever is written here", reader->word->str);
    }
    return true;
}

/* Other tools may define any attribute, but a misspelt `provided` must not pass unnoticed. */
static void ignore_attribute(struct reader *reader, struct span key)
{
    if (may_warn(reader) && g_hash_table_add(reader->ignored_keys, g_strdup(reader->word->str))) {
        diag_warning(reader->diag, key, "attribute '%s' has no meaning here, and is ignored",
                     reader->word->str);
    }
}

static void read_value(struct reader *reader, struct span key, struct location *location,
                       struct edge *edge, struct code *code)
{
    if ((location && key_is(reader, "invariant")) || (edge && key_is(reader, "provided"))) {
        /* A guard runs before the locals of a `do` that is written ahead of it exist. */
        GHashTable *locals = g_steal_pointer(&reader->locals);
        read_code(reader, read_constraint, "'&&' or the end of the attribute", code->constraints);
        reader->locals = locals;
    } else if (edge && key_is(reader, "do")) {
        read_code(reader, read_statements, "';' or the end of the attribute", code->statements);
    } else if (location && key_is(reader, "labels")) {
        read_labels(reader, location);
    } else if (!location || !read_flag(reader, location)) {
        ignore_attribute(reader, key);
    }
}

static void read_attribute(struct reader *reader, struct location *location, struct edge *edge,
                           struct code *code)
{
    struct span key = scan_name(reader, "the name of an attribute");
    scan_expect(reader, ":");
    if (reader->failed) {
        return;
    }
    uint32_t outer_end = reader->end;
    uint32_t value_end = reader->at + (uint32_t)strcspn(reader->source->text + reader->at, ":}");
    reader->end = value_end;
    read_value(reader, key, location, edge, code);
    reader->end = outer_end;
    scan_seek(reader, value_end);
}

void read_attributes(struct reader *reader, struct location *location, struct edge *edge)
{
    g_autoptr(GPtrArray) constraints = g_ptr_array_new();
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    reader->spans_lines = true;
    scan_expect(reader, "{");
    if (!scan_sees(reader, "}")) {
        do {
            read_attribute(reader, location, edge, &(struct code){constraints, statements});
        } while (scan_accept(reader, ":"));
    }
    forget_locals(reader, 0);
    if (location) {
        location->invariant = reader_join(reader, EXPR_AND, constraints);
    } else if (edge) {
        edge->guard = reader_join(reader, EXPR_AND, constraints);
        edge->update = reader_join(reader, EXPR_SEQUENCE, statements);
    }
}
