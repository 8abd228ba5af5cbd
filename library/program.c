#include "library/program.h"

#include "core/lang/plc/plc.h"

static void add_text(GPtrArray **list, const char *text)
{
    if (text) {
        plc_settings_add(list, text);
    }
}

bool program_prepare(struct foliot_model *model, const struct foliot_plc_options *options,
                     struct query *queries, size_t count, struct diag *diag)
{
    const char *path = model->model->path;
    struct plc *plc = model->model->plc;
    struct plc_settings *settings = &model->plc_settings;
    *settings = (struct plc_settings){
        .pou = options->pou, .cycle = options->cycle, .plant = options->plant};
    add_text(&settings->inputs, options->input);
    add_text(&settings->assumptions, options->assume);
    if (options->dialect && !plc_settings_name_dialect(settings, options->dialect)) {
        return diag_file_error(diag, path, "the dialect is matiec or codesys");
    }
    if (options->rung_order && !plc_settings_name_order(settings, options->rung_order)) {
        return diag_file_error(diag, path, "the order of the rungs is position or document");
    }
    if (!plc) {
        return plc_settings_are_empty(settings) ||
               diag_file_error(diag, path, "this is no PLC program, so it takes no PLC options");
    }
    if (!plc_compile(plc, settings, model->definitions, model->definition_count, queries, count,
                     diag)) {
        return false;
    }
    plc_warn_of_stuck_outputs(plc, diag);
    return plc_require_cycle(plc, diag);
}

void program_release(struct foliot_model *model)
{
    if (model->model->plc) {
        plc_clear(model->model->plc);
    }
    plc_settings_clear(&model->plc_settings);
}
