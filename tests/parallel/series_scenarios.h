/* series_scenarios.h: runs of the attractor that are stopped, saved and resumed. */
#pragma once

#include "parallel/search.h"

/* As run_scenarios. */
int run_series_scenarios(struct transport *transport, unsigned threads);
