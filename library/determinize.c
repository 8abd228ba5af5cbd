#include "library/call.h"

#include "core/game/export.h"
#include "core/game/flat.h"
#include "core/report/language.h"
#include "core/write/write.h"

_Static_assert((int)FOLIOT_UPPAAL_XML == FORMAT_XML && (int)FOLIOT_UPPAAL_XTA == FORMAT_XTA &&
                   (int)FOLIOT_TCHECKER == FORMAT_TCHECKER &&
                   FOLIOT_AS_IN_MODEL == DEFAULT_RESOURCE,
               "these pass as they are");

struct task {
    struct foliot_automaton *result;
    struct network *network;
    struct determinize_settings settings;
    enum model_format format;
};

static void export_automaton(const struct task *self, const struct determinized *made,
                             struct diag *diag)
{
    struct network *network =
        automaton_to_network(made->automaton, self->format != FORMAT_TCHECKER, diag);
    struct written_model written = {0};
    if (write_model(network, NULL, 0, self->format, &written, diag)) {
        struct network_size size = network_size(network);
        *self->result = (struct foliot_automaton){written.model,  NULL,       made->is_exact,
                                                  size.locations, size.edges, size.clocks};
    }
    g_free(written.queries);
    network_free(network);
}

static void play(void *context, const struct check_settings *settings)
{
    struct task *self = context;
    struct diag diag = {0};
    struct pace pace = pace_start(&settings->search);
    struct determinized made = {0};
    struct automaton *model = automaton_of_network(self->network, &(struct roles){0}, &diag);
    self->settings.simd = settings->simd;
    if (model && determinize(model, &self->settings, &pace, &made, &diag)) {
        export_automaton(self, &made, &diag);
    }
    if (!self->result->text) {
        self->result->reason = diag.errors ? g_strdup(diag.first_error) : pace_stop_text(&pace);
    }
    determinized_clear(&made);
    automaton_free(model);
    diag_clear(&diag);
}

static bool is_resource(int value, int least, int most)
{
    return value == FOLIOT_AS_IN_MODEL || (value >= least && value <= most);
}

struct foliot_automaton *foliot_determinize(struct foliot_model *model, int clocks,
                                            int max_constant, enum foliot_format format,
                                            const struct foliot_options *options)
{
    struct foliot_automaton *result = g_new0(struct foliot_automaton, 1);
    if (!model->model) {
        result->reason = g_strdup(foliot_model_error(model));
    } else if (model->model->plc) {
        result->reason = g_strdup("a PLC program cannot be determinized");
    } else if (!is_resource(clocks, 1, MAX_NEW_CLOCKS) ||
               !is_resource(max_constant, 0, DBM_MAX_CONSTANT) || format > FOLIOT_TCHECKER) {
        result->reason = g_strdup_printf(
            "there may be 1 to %d clocks, constants from 0 to %d, and one of the three formats",
            MAX_NEW_CLOCKS, DBM_MAX_CONSTANT);
    } else if (!call_run(options, play,
                         &(struct task){result,
                                        model->model->network,
                                        {clocks, .max_constant = max_constant},
                                        (enum model_format)format})) {
        result->reason = g_strdup(CALL_FAILURE);
    }
    return result;
}

void foliot_automaton_free(struct foliot_automaton *automaton)
{
    if (automaton) {
        g_free((char *)automaton->text);
        g_free((char *)automaton->reason);
        g_free(automaton);
    }
}
