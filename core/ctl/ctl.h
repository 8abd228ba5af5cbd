/* ctl.h: answers a QUERY_FORMULA or a QUERY_LEADS_TO of any shape, on a specialised network. With a
 * transport, the call is collective. */
#pragma once

#include "core/reach/verdict.h"

struct answer ctl_answer(struct network *network, const struct query *query,
                         const struct check_settings *settings);
