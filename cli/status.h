/* status.h: the program's exit statuses. */
#pragma once

#include "core/check/check.h"

enum status { STATUS_OK, STATUS_VIOLATED, STATUS_ERROR, STATUS_UNKNOWN };

/* All that verifyta and tck-reach have beside success. */
#define STATUS_PEER_FAILURE ((enum status)1)

/* The status of a run so far, after one more verdict. */
static inline enum status status_after(enum status status, enum verdict verdict)
{
    if (status == STATUS_ERROR || verdict == VERDICT_ERROR || verdict == VERDICT_UNSUPPORTED) {
        return STATUS_ERROR;
    }
    if (status == STATUS_UNKNOWN || verdict == VERDICT_UNKNOWN) {
        return STATUS_UNKNOWN;
    }
    return verdict == VERDICT_VIOLATED ? STATUS_VIOLATED : status;
}
