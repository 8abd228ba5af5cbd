/* stub.h: what a stub does in tests, and what the function behind it may do in proofs. */
#pragma once

#include "core/cover/declarations.h"

/* `declaration` may be the null cursor. */
struct stub *stub_read(struct type_reader *reader, enum stub_kind kind, const char *name,
                       CXType type, CXCursor declaration);
