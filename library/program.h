/* program.h: a PLC program is lowered anew for each call, with that call's queries and options. */
#pragma once

#include "library/call.h"

/* False after reporting to `diag`. Any other model only must have no such option. */
bool program_prepare(struct foliot_model *model, const struct foliot_plc_options *options,
                     struct query *queries, size_t count, struct diag *diag);
/* After each of those, whatever it gave. */
void program_release(struct foliot_model *model);
