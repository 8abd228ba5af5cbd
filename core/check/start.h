/* start.h: a model without an initial state would satisfy every A[] query, so it is an error. */
#pragma once

#include "core/check/check.h"

/* Replaces a verdict that was reached without any state by that error. */
void refuse_empty_start(const struct network *network, enum simd simd, struct answer *answer);
