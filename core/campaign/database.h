/* database.h: a campaign's results in SQLite. docs/campaigns.md gives the tables.
 *
 * A failure is reported to the `diag` that the database was opened with, once; after it, the calls
 * do nothing. */
#pragma once

#include "core/campaign/plan.h"

struct database;

/* For the one writer: it stays locked until it is closed, or the process ends. NULL on failure. */
struct database *database_open(const char *folder, struct diag *diag);
void database_close(struct database *self);
bool database_has_failed(const struct database *self);

/* Lists the plan as the folder's latest, and gives its jobs the outcomes that still hold. */
void database_adopt(struct database *self, struct plan *plan);
void database_store(struct database *self, const struct job *job);

/* These two give an object with a row for each job's name, or NULL if there is no such plan. */

/* Of the plan before the latest. */
json_t *database_earlier_rows(struct database *self);
/* Of the latest plan of another folder. */
json_t *database_rows_in(const char *folder, struct diag *diag);
