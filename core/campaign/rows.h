/* rows.h: a campaign's results as one JSON document, and what is made from that.
 * docs/campaigns.md lists the members. Strings are to release with g_free. */
#pragma once

#include "core/campaign/plan.h"

/* What the job asks: the first members of its row. */
json_t *row_heading(const struct job *job);
/* An unfinished job's is unknown. */
enum verdict row_verdict(const struct job *job);
bool row_passes(const struct job *job);
/* They are large, and only a failure needs them. */
void row_drop_traces(json_t *row);

/* `earlier` holds rows by their jobs' names, and may be NULL. */
json_t *rows_document(const char *title, const struct plan *plan, json_t *earlier);

char *rows_text(const json_t *document);
char *rows_csv(const json_t *document);
char *rows_junit(const json_t *document);
char *rows_html(json_t *document);
