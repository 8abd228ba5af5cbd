/* layers.h: decides the goals. Rounds of growing effort alternate concrete search with the layers
 * of models, from the simplest to the exact one. */
#pragma once

#include "core/cover/suite.h"

void layers_decide(struct suite *suite, double deadline);
