/* table.h: a run as a scan table. docs/plc.md describes the JSON that it becomes. */
#pragma once

#include "core/scan/cone.h"
#include "core/scan/controller.h"

#include <jansson.h>

enum { TABLE_VERSION = 1 };

struct table;

json_t *table_value(const struct scan_program *program, const struct scan_cell *cell,
                    int64_t value);

/* It has the cells that the query names, and those that the cone passes through. */
struct table *table_new(const struct cone *cone, const struct controller *controller);
void table_free(struct table *table);

/* The cells whose changes make a row. */
const uint32_t *table_watched(const struct table *table, size_t *count);

/* Notes the scan that just ran; those since the last call were like the one before. True if it is
 * folded into the row above, which `must_show` forbids. */
bool table_add(struct table *table, int64_t scan, int64_t time, int64_t delay, bool must_show);
/* The last scan that was added gets a row of its own. */
json_t *table_finish(struct table *table);
