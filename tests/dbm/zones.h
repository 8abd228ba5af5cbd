/* zones.h: large random zones, and their way between the reference and the product. */
#pragma once

#include "dbm/zone.h"
#include "tests/dbm/reference.h"

/* Closes random constraints, with constants up to `largest`, that some point satisfies. */
void random_reference(struct reference *reference, int64_t largest);

/* Entry by entry, without closing. */
void load_zone(struct zone_space *space, struct zone *zone, const struct reference *reference);
void assert_zone_equal(const struct zone_space *space, const struct zone *zone,
                       const struct reference *reference);
