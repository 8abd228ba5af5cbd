/* graph_scenarios.h: what graphs and the attractor must do on any threads and ranks. */
#pragma once

#include "parallel/search.h"

/* Runs them as a cmocka group and returns the number of failures. Collective with a transport. */
int run_graph_scenarios(struct transport *transport, unsigned threads);
