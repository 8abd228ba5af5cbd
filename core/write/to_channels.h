/* to_channels.h: synchronisation vectors as channels. */
#pragma once

#include "core/write/draft.h"

/* For a draft that is not flat yet. Afterwards it has no vector and no EDGE_EVENT. */
void vectors_to_channels(struct draft *draft);
