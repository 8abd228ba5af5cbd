#include "core/campaign/outcome.h"

#include "core/model/json_text.h"
#include "core/reach/answer.h"
#include "core/report/report.h"

#include <stdlib.h>

bool verdict_named(const char *name, enum verdict *verdict)
{
    for (*verdict = 0; *verdict < VERDICT_ERROR; ++*verdict) {
        if (g_strcmp0(name, verdict_name(*verdict)) == 0) {
            return true;
        }
    }
    return g_strcmp0(name, verdict_name(*verdict)) == 0;
}

struct job_outcome outcome_new(enum standing standing, enum verdict verdict, const char *reason)
{
    return (struct job_outcome){standing, json_pack("{ss so}", "verdict", verdict_name(verdict),
                                                    "reason", text_json(reason))};
}

bool outcome_ended_by(const struct job_outcome *outcome, enum search_end end)
{
    g_autofree char *reason = answer_of_limit(end, &(struct search_settings){0}).reason;
    return g_strcmp0(json_string_value(json_object_get(outcome->result, "reason")), reason) == 0;
}

struct job_outcome outcome_of_output(const char *output, const char *excuse)
{
    json_auto_t *document = json_loads(output, 0, NULL);
    if (!json_is_object(document)) {
        return outcome_new(STANDING_TRANSIENT, VERDICT_ERROR, excuse);
    }
    /* A command that asks nothing names a verdict only if it did not get to its end. */
    json_t *result = json_pack("{ss}", "verdict", verdict_name(VERDICT_SATISFIED));
    json_object_update(result, json_array_get(json_object_get(document, "results"), 0));
    json_object_update(result, document);
    json_object_del(result, "results");
    json_object_del(result, "index");
    json_object_del(result, "model");
    enum verdict verdict = VERDICT_ERROR;
    verdict_named(json_string_value(json_object_get(result, "verdict")), &verdict);
    struct job_outcome outcome = {verdict == VERDICT_UNKNOWN ? STANDING_LIMITED : STANDING_DECIDED,
                                  result};
    if (outcome_ended_by(&outcome, SEARCH_INTERRUPTED)) {
        json_decref(result);
        return (struct job_outcome){0};
    }
    return outcome;
}

GVariant *outcome_pack(struct job_outcome outcome)
{
    char *result = json_dumps(outcome.result, JSON_COMPACT);
    GVariant *packed = g_variant_new("(us)", outcome.standing, result ? result : "");
    free(result);
    return packed;
}

struct job_outcome outcome_unpack(GVariant *packed)
{
    uint32_t standing = 0;
    const char *result = NULL;
    g_variant_get(packed, "(u&s)", &standing, &result);
    return (struct job_outcome){standing, json_loads(result, 0, NULL)};
}
