/* LLVM's intrinsics on bits, and network byte order. */
#include "core/cover/runtime/models/model.h"

#include <limits.h>

#define BIT_COUNTS(bits)                                                                           \
    MODEL(uint##bits##_t, llvm_bswap_i##bits, (uint##bits##_t value))                              \
    {                                                                                              \
        uint64_t swapped = 0;                                                                      \
        for (unsigned i = 0; i < (bits); i += 8) {                                                 \
            swapped = swapped << 8 | (value >> i & UCHAR_MAX);                                     \
        }                                                                                          \
        return swapped;                                                                            \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_ctpop_i##bits, (uint##bits##_t value))                              \
    {                                                                                              \
        unsigned count = 0;                                                                        \
        for (unsigned i = 0; i < (bits); i++) {                                                    \
            count += value >> i & 1U;                                                              \
        }                                                                                          \
        return count;                                                                              \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_cttz_i##bits, (uint##bits##_t value))                               \
    {                                                                                              \
        return foliot_model_llvm_ctpop_i##bits(~value & (value - 1));                              \
    }                                                                                              \
    MODEL(uint##bits##_t, llvm_ctlz_i##bits, (uint##bits##_t value))                               \
    {                                                                                              \
        for (unsigned i = 1; i < (bits); i *= 2) {                                                 \
            value |= value >> i;                                                                   \
        }                                                                                          \
        return foliot_model_llvm_ctpop_i##bits(~value);                                            \
    }

BIT_COUNTS(16)
BIT_COUNTS(32)
BIT_COUNTS(64)

#define NETWORK_ORDER(name, bits)                                                                  \
    MODEL(uint##bits##_t, name, (uint##bits##_t value))                                            \
    {                                                                                              \
        return __builtin_bswap##bits(value);                                                       \
    }

NETWORK_ORDER(htons, 16)
NETWORK_ORDER(ntohs, 16)
NETWORK_ORDER(htonl, 32)
NETWORK_ORDER(ntohl, 32)
