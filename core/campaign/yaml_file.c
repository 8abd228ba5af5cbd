#include "core/campaign/yaml_file.h"

#include <string.h>

enum { MAX_DEPTH = 32, MAX_EVENTS = 4 * 1000 * 1000, MAX_ERRORS = 20, MAX_REPEATS = 100 };
/* libyaml compares each anchor with all before it. */
enum { MAX_ANCHORS = 10 * 1000 };

#define QUOTE_HINT "put text such as a query in quotes"

/* Marks count characters. */
static struct span span_of(const struct yaml_file *file, yaml_mark_t start, yaml_mark_t end)
{
    const char *text = file->source->text;
    size_t length = (size_t)g_utf8_strlen(text, -1);
    const char *first = g_utf8_offset_to_pointer(text, (glong)MIN(start.index, length));
    const char *last = g_utf8_offset_to_pointer(text, (glong)MIN(end.index, length));
    return (struct span){file->source, (uint32_t)(first - text), (uint32_t)(last - text)};
}

static bool syntax_error(const struct yaml_file *file, const yaml_parser_t *parser)
{
    uint32_t offset = (uint32_t)parser->problem_offset;
    struct span where = parser->error == YAML_READER_ERROR
                            ? (struct span){file->source, offset, offset}
                            : span_of(file, parser->problem_mark, parser->problem_mark);
    bool is_tab = file->source->text[where.begin] == '\t';
    return diag_error(file->diag, where, "this is not YAML: %s; %s", parser->problem,
                      is_tab ? "indent with spaces, not tabs"
                             : "check the indentation, and " QUOTE_HINT);
}

static void parser_open(yaml_parser_t *parser, const struct source *source)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const yaml_char_t *)source->text, strlen(source->text));
}

struct tally {
    int events, anchors, documents, depth;
};

static bool has_anchor(const yaml_event_t *event)
{
    return (event->type == YAML_SCALAR_EVENT && event->data.scalar.anchor) ||
           (event->type == YAML_SEQUENCE_START_EVENT && event->data.sequence_start.anchor) ||
           (event->type == YAML_MAPPING_START_EVENT && event->data.mapping_start.anchor);
}

/* Finds what loading would pass over in silence, or take too long on. */
static const char *objection(const yaml_event_t *event, struct tally *tally)
{
    if (++tally->events > MAX_EVENTS) {
        return "the file has more than the limit of 4 million items";
    }
    if (has_anchor(event) && ++tally->anchors > MAX_ANCHORS) {
        return "the file has more than the limit of 10,000 anchors";
    }
    switch (event->type) {
    case YAML_DOCUMENT_START_EVENT:
        return ++tally->documents > 1 ? "a campaign is one YAML document, but another starts here"
                                      : NULL;
    case YAML_SEQUENCE_START_EVENT:
    case YAML_MAPPING_START_EVENT:
        return ++tally->depth > MAX_DEPTH ? "this is nested too deeply" : NULL;
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        tally->depth--;
        return NULL;
    case YAML_SCALAR_EVENT:
        if (memchr(event->data.scalar.value, '\0', event->data.scalar.length)) {
            return "text cannot hold a NUL character";
        }
        return event->data.scalar.tag ? "YAML reads a leading '!' as a tag; " QUOTE_HINT : NULL;
    default:
        return NULL;
    }
}

static bool is_plain(const struct yaml_file *file)
{
    yaml_parser_t parser;
    parser_open(&parser, file->source);
    struct tally tally = {0};
    bool is_good = true;
    for (bool has_ended = false; is_good && !has_ended;) {
        yaml_event_t event;
        is_good = yaml_parser_parse(&parser, &event) || syntax_error(file, &parser);
        const char *cause = objection(&event, &tally);
        if (cause) {
            is_good = diag_error(file->diag, span_of(file, event.start_mark, event.end_mark), "%s",
                                 cause);
        }
        has_ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return is_good;
}

bool yaml_file_open(struct yaml_file *file, const struct source *source, struct diag *diag)
{
    *file = (struct yaml_file){.source = source, .diag = diag};
    if (!is_plain(file)) {
        return false;
    }
    yaml_parser_t parser;
    parser_open(&parser, source);
    bool is_loaded = yaml_parser_load(&parser, &file->document) || syntax_error(file, &parser);
    yaml_parser_delete(&parser);
    file->reported =
        is_loaded ? g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL) : NULL;
    return is_loaded;
}

void yaml_file_close(struct yaml_file *file)
{
    yaml_document_delete(&file->document);
    g_hash_table_unref(file->reported);
}

bool yaml_file_is_hopeless(const struct yaml_file *file)
{
    return file->diag->errors >= MAX_ERRORS || file->repeats >= MAX_REPEATS;
}

bool yaml_file_error(struct yaml_file *file, const yaml_node_t *node, const char *format, ...)
{
    if (yaml_file_is_hopeless(file)) {
        return false;
    }
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    /* A node of the defaults, or one with an alias, is read many times. */
    if (g_hash_table_add(file->reported, g_strdup_printf("%p %s", (const void *)node, cause))) {
        diag_error(file->diag,
                   node ? span_of(file, node->start_mark, node->end_mark)
                        : (struct span){file->source, 0, 0},
                   "%s", cause);
    } else {
        file->repeats++;
    }
    return false;
}

const char *yaml_file_text(struct yaml_file *file, const yaml_node_t *node, const char *what)
{
    if (node->type != YAML_SCALAR_NODE) {
        yaml_file_error(file, node, "%s must be a single value; if it is meant as one, quote it",
                        what);
        return NULL;
    }
    const char *text = (const char *)node->data.scalar.value;
    if (!text[strspn(text, " \t\n")]) {
        yaml_file_error(file, node, "%s is empty", what);
        return NULL;
    }
    return text;
}

size_t yaml_file_length(const yaml_node_t *node)
{
    return node->type == YAML_SEQUENCE_NODE
               ? (size_t)(node->data.sequence.items.top - node->data.sequence.items.start)
               : 1;
}

yaml_node_t *yaml_file_item(struct yaml_file *file, yaml_node_t *node, size_t index)
{
    return node->type == YAML_SEQUENCE_NODE
               ? yaml_document_get_node(&file->document, node->data.sequence.items.start[index])
               : node;
}

GArray *yaml_file_members(struct yaml_file *file, const yaml_node_t *node, const char *what)
{
    GArray *members = g_array_new(FALSE, FALSE, sizeof(struct yaml_member));
    if (!node || node->type != YAML_MAPPING_NODE) {
        yaml_file_error(file, node, "%s must be made of 'key: value' pairs", what);
        return members;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (const yaml_node_pair_t *pair = node->data.mapping.pairs.start;
         pair < node->data.mapping.pairs.top; pair++) {
        struct yaml_member member = {NULL, yaml_document_get_node(&file->document, pair->key),
                                     yaml_document_get_node(&file->document, pair->value)};
        member.name = yaml_file_text(file, member.key, "a key");
        if (member.name && g_hash_table_add(seen, (char *)member.name)) {
            g_array_append_val(members, member);
        } else if (member.name) {
            yaml_file_error(file, member.key, "'%s' is given twice", member.name);
        }
    }
    return members;
}
