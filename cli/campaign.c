#include "cli/session.h"

#include "core/campaign/campaign.h"
#include "core/campaign/rows.h"
#include "core/model/json_text.h"

#include <errno.h>
#include <unistd.h>

static struct job_limits limits_of(const struct options *options)
{
    const struct search_settings *search = &options->settings.search;
    return (struct job_limits){search->threads, search->time_limit, search->memory_limit,
                               options->checkpoint_seconds};
}

static enum option_fit judge_option(struct option_trial *trial)
{
    struct diag ignored = {0};
    const struct command *command = command_find(trial->command, &ignored);
    diag_clear(&ignored);
    const struct option_entry *entry =
        command ? option_find(command, trial->name, trial->spelling) : NULL;
    if (!entry || !entry->value) {
        return entry ? OPTION_IS_SWITCH : OPTION_UNKNOWN;
    }
    struct options options = options_new();
    struct search_settings *search = &options.settings.search;
    search->threads = trial->limits->threads;
    search->time_limit = trial->limits->seconds;
    search->memory_limit = trial->limits->bytes;
    options.checkpoint_seconds = trial->limits->checkpoint_seconds;
    bool fits = entry->take(&options, trial->value);
    *trial->limits = limits_of(&options);
    trial->expected = entry->expected ? entry->expected : entry->value;
    options_clear(&options);
    return fits ? OPTION_FITS : OPTION_MALFORMED;
}

static struct campaign *open_campaign(struct session *session, struct diag *diag)
{
    const struct options *options = &session->options;
    if (!options->output) {
        diag_error(diag, (struct span){0}, "name a folder for the results with -o DIR");
        return NULL;
    }
    return campaign_open(
        &(struct campaign_settings){options->model, options->output, options->earlier_folder,
                                    limits_of(options), judge_option, console_show_progress,
                                    &session->console, console_progress_interval()},
        diag);
}

static enum status status_of(const struct plan *plan)
{
    enum status status = STATUS_OK;
    for (const struct job *job = plan->jobs; job < plan->jobs + plan->count; job++) {
        if (!row_passes(job)) {
            status = status_after(status, MAX(row_verdict(job), VERDICT_VIOLATED));
        }
    }
    return status;
}

static enum status conclude(struct session *session, struct campaign *campaign)
{
    json_auto_t *document = campaign_export(campaign);
    if (session->options.json) {
        console_report(&session->console, document_text(json_incref(document)));
    } else {
        g_autofree char *page = g_build_filename(session->options.output, "report.html", NULL);
        console_report(&session->console, rows_text(document));
        console_report(&session->console, g_strdup_printf("report: %s\n", page));
    }
    return status_of(campaign_plan(campaign));
}

static enum status run_campaign(struct session *session)
{
    const struct options *options = &session->options;
    struct diag diag = {0};
    struct campaign *campaign = NULL;
    g_autofree char *home = g_path_get_dirname(options->model);
    if (cluster_rank(session->cluster) == 0) {
        campaign = open_campaign(session, &diag);
    } else if (chdir(home) != 0) {
        diag_file_error(&diag, home, "cannot enter the folder: %s", g_strerror(errno));
    }
    enum status status = STATUS_ERROR;
    if (session_agree(session, &diag)) {
        struct capacity capacity = {
            options->jobs ? options->jobs : cluster_default_threads(session->cluster),
            options->total_memory ? options->total_memory
                                  : cluster_default_memory(session->cluster)};
        campaign_run(campaign, &(struct seat){session->cluster, capacity, session->interrupt});
        status = campaign ? conclude(session, campaign) : STATUS_OK;
    }
    campaign_close(campaign);
    status = diag.errors ? STATUS_ERROR : status;
    console_take_messages(&session->console, &diag);
    return status;
}

/* The limits are for the jobs that have none in the file. */
static const char *const common_options[] = {"json",       "checkpoint-every", "threads",
                                             "time-limit", "memory-limit",     NULL};

const struct command campaign_command = {
    .name = "campaign",
    .arguments = "FILE -o DIR",
    .summary = "Run many models, parameters and queries as one resumable batch.",
    .example = "foliot campaign night.yaml -o results",
    .success = "every verdict is the expected one",
    .failure = "a verdict differs from the expected one",
    .groups = OPTIONS_CAMPAIGN,
    .common_options = common_options,
    .run = run_campaign,
};
