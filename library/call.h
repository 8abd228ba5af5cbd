/* call.h: what the library's calls share. */
#pragma once

#include "core/lang/model.h"
#include "core/lang/plc/settings.h"
#include "core/reach/verdict.h"
#include "library/foliot.h"

struct foliot_model {
    struct model *model; /* NULL after an error */
    struct diag diag;
    struct pool *pool;
    struct definition *definitions;
    size_t definition_count;
    struct plc_settings plc_settings; /* during a call */
};

/* Does the work on a thread of its own. That has a stack and a locale that the caller's may lack,
 * and leaves the caller's free to report progress, and to cancel, in every phase. False if no
 * thread could be started. */
bool call_run(const struct foliot_options *options,
              void (*work)(void *context, const struct check_settings *settings), void *context);

#define CALL_FAILURE "no thread could be started"

/* What the caller gave, or "" for NULL. */
const char *given_text(const char *text);
/* Moves a text from g_malloc into the pool. */
const char *adopt_text(struct pool *pool, char *text);
