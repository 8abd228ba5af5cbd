#include "core/lang/model.h"

#include "core/lang/file.h"
#include "core/lang/plc/plc.h"
#include "core/lang/tchecker/tchecker.h"
#include "core/lang/uppaal/uppaal.h"

#include <string.h>

enum language { LANGUAGE_XML, LANGUAGE_XTA, LANGUAGE_TCHECKER, LANGUAGE_PLC };

static enum language language_of_text(const char *text)
{
    static const char space[] = " \t\n";
    text += strspn(text, space);
    if (*text == '<') {
        return LANGUAGE_XML;
    }
    /* A TChecker file starts with a # comment or with "system:"; neither is XTA. */
    bool names_system = g_str_has_prefix(text, "system") &&
                        text[strlen("system") + strspn(text + strlen("system"), space)] == ':';
    return *text == '#' || names_system ? LANGUAGE_TCHECKER : LANGUAGE_XTA;
}

static enum language language_of(const struct source *source)
{
    static const struct {
        const char *extension;
        enum language language;
    } extensions[] = {
        {".xml", LANGUAGE_XML},      {".xta", LANGUAGE_XTA},      {".ta", LANGUAGE_XTA},
        {".tck", LANGUAGE_TCHECKER}, {".txt", LANGUAGE_TCHECKER}, {".st", LANGUAGE_PLC},
        {".il", LANGUAGE_PLC},
    };
    enum language language = language_of_text(source->text);
    const char *extension = strrchr(source->path, '.');
    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(extension, extensions[i].extension) == 0) {
            language = extensions[i].language;
        }
    }
    bool is_plcopen = language == LANGUAGE_XML && !strstr(source->text, "<nta") &&
                      strstr(source->text, "plcopen.org/xml");
    return is_plcopen ? LANGUAGE_PLC : language;
}

/* The slowest file of this size is still refused within a few seconds. */
static bool has_readable_size(const struct source *source, bool is_for_tchecker, struct diag *diag)
{
    int most_mebibytes = is_for_tchecker ? 128 : 32;
    return strlen(source->text) <= (size_t)most_mebibytes << 20 ||
           diag_file_error(diag, source->path, "the file is larger than the limit of %d MiB",
                           most_mebibytes);
}

static bool read_network(struct model *model, const struct definition *definitions,
                         size_t definition_count, struct diag *diag)
{
    const struct source *source = file_read_text(model->network->pool, model->path, diag);
    if (!source) {
        return false;
    }
    model->text = source->text;
    enum language language = language_of(source);
    if (!has_readable_size(source, language == LANGUAGE_TCHECKER, diag)) {
        return false;
    }
    switch (language) {
    case LANGUAGE_PLC:
        model->plc = plc_read(model->network->pool, source,
                              language_of_text(source->text) == LANGUAGE_XML, diag);
        return model->plc != NULL;
    case LANGUAGE_TCHECKER:
        if (definition_count > 0) {
            return diag_file_error(diag, model->path, "-D %s: a TChecker model has no constants",
                                   definitions[0].name);
        }
        return tchecker_read(source, model->network, diag);
    default:
        return uppaal_read(model, source, language == LANGUAGE_XML, definitions, definition_count,
                           diag);
    }
}

struct model *model_read_any(const char *path, const struct definition *definitions,
                             size_t definition_count, struct diag *diag)
{
    struct network *network = network_new();
    struct model *model = POOL_NEW(network->pool, struct model, 1);
    model->network = network;
    model->path = pool_strdup(network->pool, path);
    if (!read_network(model, definitions, definition_count, diag)) {
        model_free(model);
        return NULL;
    }
    return model;
}

struct model *model_read(const char *path, const struct definition *definitions,
                         size_t definition_count, struct diag *diag)
{
    struct model *model = model_read_any(path, definitions, definition_count, diag);
    if (model && model->plc) {
        diag_file_error(diag, path,
                        "a network of timed automata is needed here, not a PLC program; foliot "
                        "convert writes one");
        g_clear_pointer(&model, model_free);
    }
    return model;
}

bool model_add_network(struct model *model, const char *path, struct diag *diag)
{
    struct model other = {path, .network = model->network};
    bool is_read = read_network(&other, NULL, 0, diag);
    uppaal_free_scope(other.scope);
    return is_read;
}

void model_free(struct model *model)
{
    if (model) {
        g_clear_pointer(&model->plc, plc_clear);
        uppaal_free_scope(model->scope);
        network_free(model->network);
    }
}

static bool split_queries(struct pool *pool, const struct source *source, struct span **texts,
                          size_t *count, struct diag *diag)
{
    if (!has_readable_size(source, false, diag)) {
        return false;
    }
    *texts = uppaal_split_queries(pool, source, count);
    return *count <= UPPAAL_MAX_QUERIES ||
           diag_file_error(diag, source->path, "the file has more than the limit of %d queries",
                           UPPAAL_MAX_QUERIES);
}

bool model_read_query_file(struct model *model, const char *path, struct span **texts,
                           size_t *count, struct diag *diag)
{
    const struct source *source = file_read_text(model->network->pool, path, diag);
    return source && split_queries(model->network->pool, source, texts, count, diag);
}

GPtrArray *model_list_queries(const char *path, bool is_query_file, struct diag *diag)
{
    struct pool *pool = pool_new();
    const struct source *source = file_read_text(pool, path, diag);
    GPtrArray *lines = source ? g_ptr_array_new_with_free_func(g_free) : NULL;
    if (source && is_query_file) {
        size_t count = 0;
        struct span *texts = NULL;
        if (!split_queries(pool, source, &texts, &count, diag)) {
            g_clear_pointer(&lines, g_ptr_array_unref);
        }
        for (size_t i = 0; lines && i < count; i++) {
            g_ptr_array_add(lines, g_strdup(uppaal_query_line(pool, &texts[i])));
        }
    } else if (source) {
        enum language language = language_of(source);
        if (!has_readable_size(source, language == LANGUAGE_TCHECKER, diag)) {
            g_clear_pointer(&lines, g_ptr_array_unref);
        } else if (language == LANGUAGE_XML || language == LANGUAGE_XTA) {
            uppaal_list_queries(source, language == LANGUAGE_XML, lines);
        }
    }
    pool_free(pool);
    return lines;
}

struct span model_query_text(struct model *model, const char *origin, const char *text)
{
    return span_of_argument(model->network->pool, origin, text);
}

struct query model_parse_query(struct model *model, struct span text)
{
    if (model->plc) {
        return (struct query){.text = plc_query_line(model->network->pool, text), .where = text};
    }
    if (!model->scope) {
        model->scope = uppaal_foreign_scope(model->network);
    }
    return uppaal_parse_query(model, text);
}
