/* to_vectors.h: channels as synchronisation vectors. */
#pragma once

#include "core/write/draft.h"

/* For a flat draft. Afterwards no edge sends or receives. */
void channels_to_vectors(struct draft *draft);
