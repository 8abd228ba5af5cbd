#include "core/testgen/script.h"

#include "core/game/flat.h"
#include "core/game/spread.h"
#include "core/testgen/aim.h"
#include "core/write/naming.h"

static bool is_silent(const struct network *network, const struct edge *edge)
{
    return edge->event == NO_EVENT || g_str_equal(network->events[edge->event], SILENT_NAME);
}

/* A run finds Fail and Inconc by itself: no state is left, or none has a rank. */
static void keep_what_a_run_needs(struct network *network)
{
    static const char *accepting[] = {ACCEPTING_LABEL};
    struct process *process = network->processes;
    size_t kept = 0;
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        const struct location *target = &process->locations[edge->target];
        if (!location_has_label(target, FAIL_LABEL) &&
            !(is_silent(network, edge) && location_has_label(target, INCONC_LABEL))) {
            process->edges[kept++] = *edge;
        }
    }
    process->edge_count = kept;
    for (size_t i = 0; i < process->location_count; i++) {
        struct location *location = &process->locations[i];
        location->label_count = location_has_label(location, PASS_LABEL);
        location->labels = accepting;
    }
}

static bool has_pass(const struct network *network)
{
    bool has = false;
    for (size_t i = 0; i < network->processes->location_count; i++) {
        has |= location_has_label(&network->processes->locations[i], PASS_LABEL);
    }
    return has;
}

/* The events stand in the manifest's order, under names that TChecker allows. */
static bool name_letters(struct automaton *automaton, const struct suite *suite)
{
    size_t count = suite->inputs.count + suite->outputs.count;
    size_t next = 0;
    for (size_t n = 0; n < automaton->letter_count; n++) {
        struct letter *letter = &automaton->letters[n];
        if (letter->kind == LETTER_SILENT) {
            continue;
        }
        if (next == count) {
            return false;
        }
        bool is_input = next < suite->inputs.count;
        const char *name =
            is_input ? suite->inputs.items[next] : suite->outputs.items[next - suite->inputs.count];
        g_autoptr(GString) written = legal_name(name);
        if (!g_str_equal(letter->name, name) && !g_str_has_prefix(letter->name, written->str)) {
            return false;
        }
        *letter = (struct letter){name, is_input ? LETTER_INPUT : LETTER_OUTPUT};
        next++;
    }
    return next == count;
}

static bool flatten(struct script *script, const struct suite *suite, struct diag *diag)
{
    struct network *network = script->file->network;
    if (network->process_count != 1 || !has_pass(network)) {
        return diag_file_error(diag, script->file->path,
                               "a test is one process, with a location labelled '%s'", PASS_LABEL);
    }
    keep_what_a_run_needs(network);
    script->automaton = automaton_of_network(network, &(struct roles){0}, diag);
    return script->automaton &&
           (name_letters(script->automaton, suite) ||
            diag_file_error(diag, script->file->path,
                            "the events must be the manifest's inputs and then its outputs"));
}

bool script_read(struct script *script, const char *folder, const struct suite *suite,
                 const struct suite_test *test, enum simd simd, struct pace *pace,
                 struct diag *diag)
{
    g_autofree char *path = g_build_filename(folder, test->file, NULL);
    *script = (struct script){.file = model_read(pool_strdup(suite->pool, path), NULL, 0, diag)};
    if (!script->file || !flatten(script, suite, diag) ||
        !automaton_build_reachable(script->automaton, simd, pace, diag)) {
        return false;
    }
    if (*test->digest && g_strcmp0(suite_digest_of_file(suite->pool, path), test->digest) != 0) {
        diag_warning(
            diag, (struct span){0},
            "%s has changed since testgen wrote it, so it may fail a correct implementation", path);
    }
    script->ranks = ranks_new(script->automaton, CONTROL_INPUTS, simd, pace);
    return !pace_has_stopped(pace);
}

void script_clear(struct script *script)
{
    g_clear_pointer(&script->ranks, ranks_free);
    g_clear_pointer(&script->automaton, automaton_free);
    g_clear_pointer(&script->file, model_free);
}
