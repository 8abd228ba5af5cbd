#include "core/cover/report.h"

#include "core/cover/harness.h"
#include "core/model/json_text.h"

#include <string.h>

/* As the user gave it, if they did. */
static const char *shown_file(const struct unit *unit, struct position position)
{
    g_autofree char *name = g_path_get_basename(position.file);
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        if (file->path == position.file ||
            (file->is_copied && strcmp(name, harness_copy_name(unit, file)) == 0)) {
            return file->given;
        }
    }
    return position.file;
}

static json_t *describe_position(const struct suite *suite, struct position position)
{
    return json_pack("{so si si}", "file", text_json(shown_file(suite->unit, position)), "line",
                     position.line, "column", position.column);
}

static const char *reason_for(const struct suite *suite, const struct verdict *verdict)
{
    const struct program *program = suite->program;
    if (verdict->finding) {
        const struct finding *finding =
            &g_array_index(suite->findings, struct finding, verdict->finding - 1);
        return pool_printf(program->pool, "every run found to take it ends badly: %s on line %u",
                           fault_text(finding->fault), finding->position.line);
    }
    if (verdict->status != GOAL_TAKEN && suite->obstacle) {
        return pool_printf(program->pool, "%s; some runs stop at %s, which is unsupported",
                           verdict->reason ? verdict->reason : "no test was found",
                           suite->obstacle);
    }
    if (verdict->status != GOAL_TAKEN && suite->defies_proof) {
        return pool_printf(program->pool, "no test was found, and code with %s gets no proofs",
                           suite->defies_proof);
    }
    return verdict->reason ? verdict->reason : "the time limit came first";
}

static json_t *describe_goal(const struct suite *suite, const struct goal *goal,
                             const struct verdict *verdict)
{
    bool is_covered = verdict->status == GOAL_COVERED;
    bool is_decided = is_covered || verdict->status == GOAL_INFEASIBLE;
    json_t *entry = describe_position(suite, goal->position);
    json_object_update_new(entry,
                           json_pack("{so ss ss}", "function", text_json(goal->function->name),
                                     "outcome", goal->outcome, "status",
                                     is_covered   ? "covered"
                                     : is_decided ? "infeasible"
                                                  : "unknown"));
    json_object_set_new(entry, is_decided ? "layer" : "reason",
                        text_json(is_decided ? verdict->layer : reason_for(suite, verdict)));
    if (is_covered) {
        json_object_set_new(entry, "test",
                            json_sprintf("test_%s_%zu", suite->unit->entry.name, verdict->test));
        if (g_array_index(suite->tests, struct test, verdict->test - 1).unrealistic_stub &&
            verdict->needs_its_test) {
            json_object_set_new(entry, "unrealistic_stub", json_true());
        }
    } else if (verdict->blame) {
        json_object_update_new(
            entry, json_pack("{sb so}", "stub_only", true, "callee", text_json(verdict->blame)));
    } else if (!is_decided && verdict->finding) {
        json_object_set_new(entry, "finding", json_integer((json_int_t)verdict->finding));
    }
    return entry;
}

static int compare_goals(const void *a, const void *b)
{
    const struct goal *first = *(const struct goal *const *)a;
    const struct goal *second = *(const struct goal *const *)b;
    int64_t order = strcmp(first->position.file, second->position.file);
    order = order ? order : (int64_t)first->position.line - second->position.line;
    order = order ? order : (int64_t)first->position.column - second->position.column;
    order = order ? order : first - second;
    return (order > 0) - (order < 0);
}

json_t *cover_report(struct suite *suite)
{
    const struct program *program = suite->program;
    const struct cover_options *options = suite->unit->options;
    json_t *goals = json_array();
    json_t *findings = json_array();
    json_t *assumptions = json_array();
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    EACH_ITEM (goal, program->goals, program->goal_count) {
        g_ptr_array_add(sorted, goal);
    }
    g_ptr_array_sort(sorted, compare_goals);
    for (guint i = 0; i < sorted->len; i++) {
        const struct goal *goal = sorted->pdata[i];
        json_array_append_new(goals,
                              describe_goal(suite, goal, &suite->verdicts[goal - program->goals]));
    }
    EACH_IN (struct finding, finding, suite->findings) {
        json_t *entry = describe_position(suite, finding->position);
        json_object_update_new(entry, json_pack("{ss sb so}", "kind", fault_text(finding->fault),
                                                "confirmed", finding->is_confirmed, "inputs",
                                                text_json(finding->statements)));
        json_array_append_new(findings, entry);
    }
    EACH_ITEM (assumption, options->assumptions, options->assumption_count) {
        json_array_append_new(assumptions, text_json(*assumption));
    }
    json_int_t covered = (json_int_t)suite_count(suite, GOAL_COVERED);
    json_int_t infeasible = (json_int_t)suite_count(suite, GOAL_INFEASIBLE);
    return json_pack("{so ss ss sI sI sI sI si sf sI sI so so so}", "function",
                     text_json(options->function), "mode",
                     options->is_unit ? "unit" : "integration", "granularity",
                     granularity_names[options->granularity], "branches",
                     (json_int_t)program->goal_count, "covered", covered, "infeasible", infeasible,
                     "unknown", (json_int_t)program->goal_count - covered - infeasible, "tests",
                     suite->tests->len, "seconds", 0.0, "models", (json_int_t)suite->model_count,
                     "unfolded_calls", (json_int_t)suite->unfolded_count, "assumptions",
                     assumptions, "goals", goals, "findings", findings);
}
