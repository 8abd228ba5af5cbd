/* shuffles.h: byte-shuffle indices for each choice among eight bytes, shared by all builds. */
#pragma once

#include <stdint.h>

/* Byte k is the position of the mask's k-th set bit, and 0 past the last. */
extern const uint64_t shuffle_gather[256];
/* Byte k is the number of set bits below bit k. */
extern const uint64_t shuffle_spread[256];
