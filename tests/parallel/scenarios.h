/* scenarios.h: what a search must do however it is spread over threads and ranks. */
#pragma once

#include "parallel/search.h"

/* Runs them as a cmocka group and returns the number of failures. Collective with a transport. */
int run_scenarios(struct transport *transport, unsigned threads);
