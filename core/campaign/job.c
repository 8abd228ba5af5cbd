#include "core/campaign/job.h"

#include <inttypes.h>
#include <stdio.h>

static bool digest_file(GChecksum *digest, const char *path)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return false;
    }
    guchar chunk[1 << 16];
    uint64_t total = 0;
    for (size_t length; (length = fread(chunk, 1, sizeof chunk, file)) > 0; total += length) {
        g_checksum_update(digest, chunk, (gssize)length);
    }
    g_checksum_update(digest, (const guchar *)&total, sizeof total);
    bool is_whole = !ferror(file);
    fclose(file);
    return is_whole;
}

char *job_digest(const char *const *inputs)
{
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA256);
    for (; *inputs; inputs++) {
        if (!digest_file(digest, *inputs)) {
            return NULL;
        }
    }
    return g_strdup(g_checksum_get_string(digest));
}

void job_list_question(const struct job *job, GPtrArray *arguments)
{
    g_ptr_array_add(arguments, g_strdup(job->command));
    g_ptr_array_add(arguments, g_strconcat(*job->model == '-' ? "./" : "", job->model, NULL));
    for (size_t i = 0; i < job->definition_count; i++) {
        g_ptr_array_add(arguments, g_strdup_printf("-D%s=%s", job->definitions[i].name,
                                                   job->definitions[i].value));
    }
    if (job->query) {
        g_ptr_array_add(arguments, g_strdup_printf("--%s=%s", job->query_option, job->query));
    }
    for (const char *const *option = job->options; *option; option++) {
        g_ptr_array_add(arguments, g_strdup(*option));
    }
}

char *job_output(const struct job *job)
{
    return g_str_equal(job->command, "determinize") ? g_strdup_printf("automata/%s.tck", job->key)
                                                    : NULL;
}

GStrv job_arguments(const struct job *job, struct job_limits limits, const char *folder)
{
    GPtrArray *arguments = g_ptr_array_new();
    job_list_question(job, arguments);
    /* These go before the job's options, which may override the second. */
    g_ptr_array_insert(arguments, 1, g_strdup("--json"));
    if (job->query && job->expect == VERDICT_VIOLATED) {
        g_ptr_array_insert(arguments, 2, g_strdup("--trace=some"));
    }
    if (limits.threads) {
        g_ptr_array_add(arguments, g_strdup_printf("--threads=%u", limits.threads));
    }
    if (limits.seconds > 0) {
        g_ptr_array_add(arguments, g_strdup_printf("--time-limit=%.15g", limits.seconds));
    }
    if (limits.bytes) {
        g_ptr_array_add(arguments, g_strdup_printf("--memory-limit=%" PRIu64, limits.bytes));
    }
    if (!job->has_no_checkpoint) {
        g_ptr_array_add(arguments, g_strdup_printf("--checkpoint=%s/" CHECKPOINTS_FOLDER "/%s",
                                                   folder, job->checkpoint));
    }
    if (!job->has_no_checkpoint && limits.checkpoint_seconds > 0) {
        g_ptr_array_add(arguments,
                        g_strdup_printf("--checkpoint-every=%.15g", limits.checkpoint_seconds));
    }
    g_autofree char *output = job_output(job);
    if (output) {
        g_ptr_array_add(arguments, g_strdup_printf("--output=%s/%s", folder, output));
    }
    g_ptr_array_add(arguments, NULL);
    return (GStrv)g_ptr_array_free(arguments, FALSE);
}
