/* language.h: the reports of `determinize` and `accepts`, under the conventions of report.h. */
#pragma once

#include "core/game/determinize.h"
#include "core/report/report.h"

struct determinize_report {
    const char *path;                  /* of the automaton */
    const struct determinized *result; /* it does not count if the pace has stopped */
    const struct pace *pace;
    struct network_size size; /* of what was written */
};

enum membership { MEMBERSHIP_NO, MEMBERSHIP_YES, MEMBERSHIP_UNKNOWN };

const char *membership_name(enum membership membership);

char *report_determinized_text(const struct determinize_report *report);
char *report_determinized_json(const struct run_facts *run,
                               const struct determinize_report *report);
/* For an array of enum membership. `reason` says why one is unknown, or is NULL. */
char *report_memberships_text(const GArray *answers);
char *report_memberships_json(const char *model, const GArray *answers, const char *reason);
