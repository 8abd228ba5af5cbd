#include "cli/plc.h"

#include "cli/destination.h"
#include "cli/trace_output.h"
#include "core/lang/json_file.h"
#include "core/report/scans.h"
#include "core/scan/audit.h"
#include "core/scan/convert.h"
#include "core/scan/verify.h"

#include <string.h>

bool plc_prepare(struct session *session, const struct command *command, struct diag *diag)
{
    const struct options *options = &session->options;
    struct model *model = session->model;
    struct query_list *list = &session->queries;
    if (!model->plc) {
        return plc_settings_are_empty(&options->plc) ||
               diag_file_error(diag, model->path,
                               "this is no PLC program, so it takes no --pou, --cycle, --assume, "
                               "--plant, --input, --dialect or --rung-order");
    }
    if (!(command->groups & OPTIONS_PLC)) {
        return diag_file_error(
            diag, model->path,
            "%s does not read PLC programs; write a network first, with foliot convert",
            command->name);
    }
    if (!plc_compile(model->plc, &options->plc,
                     (const struct definition *)options->definitions->data,
                     options->definitions->len, list->queries, list->count, diag)) {
        return false;
    }
    session->program = report_program_json(model->plc);
    plc_warn_of_stuck_outputs(model->plc, diag);
    if (command == &lint_command) {
        plc_warn_of_gaps(model->plc, diag);
        return true;
    }
    if (command == &check_command || options->replay) {
        return plc_require_cycle(model->plc, diag);
    }
    return (!options->plc.plant || model_add_network(model, options->plc.plant, diag)) &&
           plc_convert(model->plc, model->network, list->queries, list->count, diag);
}

void plc_introduce(struct session *session)
{
    const struct plc *plc = session->model->plc;
    if (!session->options.json) {
        console_report(&session->console, report_program_text(session->program));
    }
    struct diag diag = {0};
    plc_warn_of_assumptions(plc, &session->options.settings, &diag);
    console_take_messages(&session->console, &diag);
}

static bool has_extension(const char *path, const char *extension)
{
    return same_name(strrchr(path, '.'), extension);
}

/* Such a file holds one table, so later ones go beside it, under the numbers of their queries. */
static void save_each(struct session *session, const json_t *tables, struct diag *diag)
{
    const char *path = session->options.trace_file;
    const char *extension = strrchr(path, '.');
    if (json_array_size(tables) == 0) {
        diag_warning(diag, (struct span){0}, "there is no scan table, so %s is not written", path);
    }
    for (size_t i = 0; i < json_array_size(tables); i++) {
        const json_t *entry = json_array_get(tables, i);
        const char *order = SCAN_TEXT(entry, "rung_order");
        g_autofree char *own =
            i == 0 ? g_strdup(path)
                   : g_strdup_printf("%.*s-%d%s%s%s", (int)(extension - path), path,
                                     (int)SCAN_NUMBER(entry, "index"), order ? "-" : "",
                                     order ? order : "", extension);
        g_autofree char *text = (has_extension(path, ".vcd") ? report_scans_vcd : report_scans_csv)(
            json_object_get(entry, "scan_table"));
        if (destination_is_same(own, session->options.report)) {
            diag_file_error(diag, own, "cannot write a scan table here, since --report is");
        } else {
            session_write(session, own, text, diag);
        }
    }
}

enum status plc_save_tables(struct session *session)
{
    const char *path = session->options.trace_file;
    struct diag diag = {0};
    if (path && session->console.is_open) {
        if (has_extension(path, ".vcd") || has_extension(path, ".csv")) {
            json_auto_t *tables = report_scan_tables(&session->queries);
            save_each(session, tables, &diag);
        } else {
            g_autofree char *text = report_scans_json(session->options.model, &session->queries);
            session_write(session, path, text, &diag);
        }
    }
    return output_is_saved(session, &diag) ? STATUS_OK : STATUS_ERROR;
}

static json_t *read_tables(struct session *session, struct diag *diag)
{
    const char *path = session->options.replay;
    json_auto_t *file = json_file_read(path, diag);
    json_t *tables = json_object_get(file, "results");
    if (file && !json_object_get(json_array_get(tables, 0), "scan_table")) {
        diag_file_error(diag, path,
                        "this holds no scan table, as check --trace-file FILE.json saves them");
    }
    return diag->errors ? NULL : json_incref(tables);
}

enum status plc_replay(struct session *session)
{
    const struct plc *plc = session->model->plc;
    struct diag diag = {0};
    json_auto_t *tables = read_tables(session, &diag);
    if (!tables) {
        return session_fail(session, &diag);
    }
    size_t count = json_array_size(tables);
    struct replay_result *results = POOL_NEW(plc->pool, struct replay_result, count);
    enum status status = STATUS_OK;
    struct pace pace = pace_start(&session->options.settings.search);
    pace.settings.progress = NULL;
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(tables, i);
        const json_t *table = json_object_get(entry, "scan_table");
        bool is_second =
            plc->reading_count > 1 && same_name(SCAN_TEXT(entry, "rung_order"), "position");
        g_autofree char *fault = scan_table_audit(plc->readings[is_second].program, table, &pace);
        results[i] =
            (struct replay_result){SCAN_TEXT(entry, "query"), (size_t)SCAN_NUMBER(table, "scans"),
                                   pool_strdup(plc->pool, fault)};
        status = fault ? STATUS_VIOLATED : status;
    }
    if (pace_has_stopped(&pace)) {
        g_autofree char *reason = pace_stop_text(&pace);
        console_report(&session->console,
                       session->options.json
                           ? report_failure_json(session->options.model, VERDICT_UNKNOWN, reason)
                           : g_strdup_printf("unknown: %s\n", reason));
        return STATUS_UNKNOWN;
    }
    console_report(&session->console,
                   session->options.json
                       ? report_replay_json(session->options.model, results, count)
                       : report_replay_text(results, count));
    return status;
}
