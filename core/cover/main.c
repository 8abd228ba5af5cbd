/* The companion program that `foliot cover` becomes. */
#include "core/cover/analysis.h"
#include "core/cover/clock.h"
#include "core/cover/confirm.h"
#include "core/cover/layers.h"
#include "core/cover/listing.h"
#include "core/cover/lower.h"
#include "core/cover/output.h"
#include "core/cover/report.h"
#include "core/cover/shrink.h"
#include "core/cover/test_file.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>

enum status { STATUS_OK, STATUS_ERROR = 2, STATUS_UNKNOWN };

struct job {
    struct cover_options options;
    struct build build;
    struct unit *unit;
    struct diag diag;
    const char *folder; /* absolute */
    double start;
};

static _Atomic double search_deadline;

/* What has been found so far is still confirmed and written. */
static void stop_search(int signal_number)
{
    signal(signal_number, SIG_DFL);
    clock_skipped_to = search_deadline;
}

/* For each stub, what the callee that it replaces may return. */
static struct range *find_real_results(struct job *job, double deadline)
{
    struct unit *unit = job->unit;
    struct range *results = POOL_NEW(unit->pool, struct range, unit->stub_count + 1);
    struct diag ignored = {0};
    const struct program *real = NULL;
    if (job->options.is_unit && output_copies(unit, job->build.scratch, true, &job->diag)) {
        real = lower_unit(&job->build, unit, true, &ignored);
        output_copies(unit, job->build.scratch, false, &job->diag);
    }
    diag_clear(&ignored);
    for (size_t i = 0; real && !real->defies_proof && i < unit->stub_count; i++) {
        EACH_ITEM (function, real->functions, real->function_count) {
            if (unit->stubs[i]->kind == STUB_CALLEE && (*function)->name == unit->stubs[i]->name) {
                results[i] = analysis_any_result(real, *function, deadline);
            }
        }
    }
    return results;
}

static enum status conclude(struct job *job, struct suite *suite)
{
    json_auto_t *report = cover_report(suite);
    g_autofree char *tests = test_file_text(suite, job->folder, 0);
    g_autofree char *listing = cover_listing(report, job->unit);
    if (!output_all(job->unit, job->folder, tests, listing, &job->diag)) {
        return STATUS_ERROR;
    }
    json_object_set_new(report, "seconds", json_real(machine_seconds() - job->start));
    g_autofree char *text = job->options.json
                                ? json_dumps(report, JSON_INDENT(2) | JSON_REAL_PRECISION(4))
                                : cover_summary(report);
    if (printf("%s%s", text, job->options.json ? "\n" : "") < 0 || fflush(stdout) != 0) {
        diag_error(&job->diag, (struct span){0}, "cannot write the report: %s", g_strerror(errno));
        return STATUS_ERROR;
    }
    return json_integer_value(json_object_get(report, "unknown")) > 0 ? STATUS_UNKNOWN : STATUS_OK;
}

static enum status cover(struct job *job)
{
    const struct program *program = output_copies(job->unit, job->build.scratch, false, &job->diag)
                                        ? lower_unit(&job->build, job->unit, false, &job->diag)
                                        : NULL;
    job->folder = program ? output_prepare(job->unit, &job->diag) : NULL;
    if (!job->folder) {
        return STATUS_ERROR;
    }
    /* Confirming compiles the same code again, with sanitizers, and links it. */
    double end = job->start + job->options.time_limit;
    double reserve = 0.8 + 4 * (machine_seconds() - job->start) + job->options.time_limit / 50;
    search_deadline = end - MIN(reserve, MAX(end - machine_seconds(), 0) * 0.7);
    double tidy_deadline = search_deadline + (end - search_deadline) / 5;
    signal(SIGINT, stop_search);
    signal(SIGTERM, stop_search);
    signal(SIGUSR1, stop_search);
    toolchain_prepare(&job->build, BUILD_FOR_RUNNING);
    struct suite *suite = suite_new(program, job->unit);
    const struct range *real_results =
        find_real_results(job, (3 * machine_seconds() + search_deadline) / 4);
    layers_decide(suite, search_deadline);
    shrink_suite(suite, real_results, tidy_deadline);
    /* Replays may use up all the time that they get, and the files are still to be written. */
    job->build.deadline = end - (end - search_deadline) / 10;
    confirm_suite(suite, &job->build, &job->diag);
    enum status status = conclude(job, suite);
    suite_free(suite);
    return status;
}

int main(int argc, char **argv)
{
    /* Without the code there is no report, so the first compilation may outlast a short limit. */
    const double shortest_compilation = 30;
    struct pool *pool = pool_new();
    struct job job = {cover_options_parse(pool, argc, argv), .start = machine_seconds()};
    char *scratch = child_may_be_sanitized(&job.diag) ? scratch_new(&job.diag) : NULL;
    job.build =
        (struct build){&job.options, scratch, LLVMContextCreate(),
                       .deadline = job.start + MAX(job.options.time_limit, shortest_compilation)};
    if (scratch) {
        toolchain_prepare(&job.build, BUILD_FOR_ANALYSIS);
        job.unit = unit_read(pool, &job.options, &job.diag);
    }
    enum status status = job.unit ? cover(&job) : STATUS_ERROR;
    if (job.diag.text) {
        fputs(job.diag.text->str, stderr);
    }
    diag_clear(&job.diag);
    toolchain_clear(&job.build);
    LLVMContextDispose(job.build.context);
    scratch_remove(scratch);
    unit_close(job.unit);
    pool_free(pool);
    return (int)status;
}
