/* sharing.h: a value of any size, from one rank to all. */
#pragma once

#include "cluster/cluster.h"

#include <glib.h>

/* Collective: a new reference to a copy of the root's value; NULL if it has none. */
GVariant *share_variant(struct cluster *cluster, unsigned root, GVariant *own);
