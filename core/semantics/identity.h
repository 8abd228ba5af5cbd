/* identity.h: a hash that tells a system from the others that any release may build for a model,
 * and is the same when the run is repeated. See parallel/checkpoint.h. */
#pragma once

#include "core/semantics/survey.h"
#include "core/semantics/system.h"

uint64_t system_identity(const struct system *system, const struct limits *limits,
                         const struct observations *observations);
