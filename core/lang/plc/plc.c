#include "core/lang/plc/lower.h"
#include "core/lang/plc/plcopen.h"

struct parsing {
    struct plc_context context;
    const struct source *source;
    struct pool *scratch; /* NULL for text */
};

static void parse(void *context, void *project)
{
    struct parsing *self = context;
    if (self->scratch) {
        plcopen_read_project(&self->context, self->scratch, self->source, project);
    } else {
        st_read_project(&self->context, self->source, project);
    }
}

struct plc *plc_read(struct pool *pool, const struct source *source, bool is_xml, struct diag *diag)
{
    struct plc *plc = POOL_NEW(pool, struct plc, 1);
    plc->pool = pool;
    struct parsing parsing = {{pool, .reporter.diag = diag}, source, is_xml ? pool_new() : NULL};
    bool is_read = attempt(&parsing.context.reporter, parse, &parsing, &plc->project);
    pool_free(parsing.scratch);
    return is_read ? plc : NULL;
}

void plc_clear(struct plc *plc)
{
    for (size_t i = 0; i < G_N_ELEMENTS(plc->readings); i++) {
        scan_program_free(plc->readings[i].program);
        model_free(plc->readings[i].plant);
        plc->readings[i] = (struct plc_reading){0};
    }
}

/* A plant that waits for a signal that never comes would satisfy too much. */
static bool can_hear_scans(const struct network *plant)
{
    const struct channel *channel = plant_scan_channel(plant);
    return !channel || channel->is_broadcast;
}

static bool compile_reading(struct plc *plc, struct plc_reading *reading, struct query *queries,
                            size_t query_count, struct diag *diag)
{
    const char *plant = plc->settings.plant;
    reading->plant = plant ? model_read(plant, NULL, 0, diag) : NULL;
    if ((plant && !reading->plant) || !plc_lower(plc, reading, queries, query_count, diag)) {
        return false;
    }
    if (plant && !can_hear_scans(reading->plant->network)) {
        return diag_file_error(diag, plant, "to hear each scan, declare 'broadcast chan scan'");
    }
    return !plant || reading->program->tick > 1 ||
           diag_file_error(
               diag, plant,
               "a plant counts milliseconds, but some duration here is no whole number of them");
}

bool plc_compile(struct plc *plc, const struct plc_settings *settings,
                 const struct definition *definitions, size_t definition_count,
                 struct query *queries, size_t query_count, struct diag *diag)
{
    plc->settings = *settings;
    plc->definitions = definitions;
    plc->definition_count = definition_count;
    plc->dialect = settings->dialect         ? settings->dialect
                   : plc->project.is_codesys ? DIALECT_CODESYS
                                             : DIALECT_MATIEC;
    bool is_guess =
        !settings->order && plc->dialect == DIALECT_MATIEC && plc->project.has_newer_header;
    plc->readings[0].order = settings->order                               ? settings->order
                             : is_guess || plc->dialect == DIALECT_CODESYS ? RUNGS_BY_DOCUMENT
                                                                           : RUNGS_BY_POSITION;
    plc->readings[1].order = RUNGS_BY_POSITION;
    if (!compile_reading(plc, &plc->readings[0], queries, query_count, diag)) {
        return false;
    }
    plc->reading_count = is_guess && plc->readings[0].hangs_on_order ? 2 : 1;
    return plc->reading_count == 1 ||
           compile_reading(plc, &plc->readings[1], queries, query_count, diag);
}

struct line {
    struct plc_context context;
    struct span text;
    GString *out;
};

static void copy_words(void *context, void *subject G_GNUC_UNUSED)
{
    struct line *line = context;
    for (struct st_reader reader = st_open(&line->context, line->text, true);
         reader.word.kind != WORD_END; st_advance(&reader)) {
        struct span where = reader.word.where;
        g_string_append(line->out, line->out->len && where.begin > reader.previous_end ? " " : "");
        g_string_append_len(line->out, where.source->text + where.begin, where.end - where.begin);
    }
}

const char *plc_query_line(struct pool *pool, struct span text)
{
    struct diag ignored = {0};
    g_autoptr(GString) out = g_string_new(NULL);
    struct line line = {{pool, .reporter.diag = &ignored}, text, out};
    if (!attempt(&line.context.reporter, copy_words, &line, NULL)) {
        g_string_append_len(g_string_truncate(out, 0), text.source->text + text.begin,
                            text.end - text.begin);
    }
    diag_clear(&ignored);
    return g_strdelimit(pool_strndup(pool, out->str, out->len), "\n\r", ' ');
}

bool plc_require_cycle(const struct plc *plc, struct diag *diag)
{
    return plc->readings[0].has_cycle ||
           diag_file_error(diag, plc->project.source->path,
                           "no task gives the time between scans; give it, as in --cycle 10ms");
}

/* Simulators and panels write sensors to %Q over Modbus. Held still, these satisfy too much. */
void plc_warn_of_stuck_outputs(const struct plc *plc, struct diag *diag)
{
    enum { MAX_NAMES = 32 };
    const struct plc_reading *reading = &plc->readings[0];
    g_autoptr(GString) names = g_string_new(NULL);
    for (size_t i = 0; i < MIN(reading->stuck_count, MAX_NAMES); i++) {
        g_string_append_printf(names, "%s%s", i ? "," : "", reading->stuck_outputs[i]);
    }
    if (reading->stuck_count > 0) {
        diag_warning(diag, (struct span){0},
                     "these variables at %%Q are read and never written, so they keep their "
                     "initial values; if something else writes them, give --input %s%s",
                     names->str, reading->stuck_count > MAX_NAMES ? " and more" : "");
    }
}

void plc_warn_of_gaps(const struct plc *plc, struct diag *diag)
{
    enum { MAX_WARNINGS = 20 };
    const struct scan_program *program = plc->readings[0].program;
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < program->common_end && diag->warnings < MAX_WARNINGS; i++) {
        const struct scan_instruction *each = &program->code[i];
        if (each->kind == DO_SPOIL && g_hash_table_add(told, (char *)each->reason)) {
            diag_warning(diag, each->where, "%s; a query that depends on this is unsupported",
                         each->reason);
        }
    }
}
