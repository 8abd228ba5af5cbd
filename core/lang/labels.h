/* labels.h: questions about the labels of locations. */
#pragma once

#include "core/model/network.h"

/* Maps each label to the expression "some process is in a location with it". */
GHashTable *label_predicates(struct network *network);
