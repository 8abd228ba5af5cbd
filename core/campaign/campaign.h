/* campaign.h: many jobs in one resumable batch. docs/campaigns.md is the user's guide. */
#pragma once

#include "core/campaign/dealing.h"

struct campaign_settings {
    const char *file;
    const char *folder;
    const char *earlier_folder; /* to compare with; by default, this folder's previous plan */
    struct job_limits limits;
    option_judge judge;
    /* Gets a line without its end, about every `progress_interval` seconds. */
    void (*progress)(void *context, const char *line);
    void *progress_context;
    double progress_interval;
};

struct campaign;

/* For the first rank. Reads the file, enters its folder, and takes the results' folder for itself.
 * NULL after reporting to `diag`, which also gets any later failure to keep the results. */
struct campaign *campaign_open(const struct campaign_settings *settings, struct diag *diag);
void campaign_close(struct campaign *self);

/* Collective; `self` is NULL on the other ranks, which must be in the same folder. */
void campaign_run(struct campaign *self, const struct seat *seat);

const struct plan *campaign_plan(const struct campaign *self);
/* Writes the exports, and gives the document that they were made from. */
json_t *campaign_export(struct campaign *self);
