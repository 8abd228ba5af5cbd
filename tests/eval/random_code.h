/* random_code.h: seeded networks of one process whose edges run arbitrary code. */
#pragma once

#include "core/model/network.h"

/* It has no clocks. Its functions nest, loop, return early and take references. */
struct network *random_code_network(uint32_t seed);
