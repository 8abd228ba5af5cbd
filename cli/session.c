#include "cli/session.h"

#include "cli/destination.h"
#include "cli/memory_guard.h"
#include "cli/plc.h"
#include "cli/queries.h"
#include "cli/resume.h"
#include "core/campaign/sharing.h"
#include "core/lang/file.h"
#include "core/lang/plc/plc.h"
#include "parallel/checkpoint.h"
#include "parallel/machine.h"

#include <string.h>
#include <sys/stat.h>

static void print_failure(struct session *session, const char *messages, const char *reason)
{
    console_complain(&session->console, messages);
    if (session->options.json) {
        console_report(&session->console,
                       report_failure_json(session->options.model, VERDICT_ERROR, reason));
    }
}

enum status session_fail(struct session *session, struct diag *diag)
{
    print_failure(session, diag->text->str, diag->first_error);
    diag_clear(diag);
    return STATUS_ERROR;
}

/* A copy of the root's text; `text` is read only there. */
static char *broadcast_text(struct cluster *cluster, unsigned root, const char *text)
{
    g_autoptr(GVariant) copy = share_variant(
        cluster, root, cluster_rank(cluster) == root ? g_variant_new_bytestring(text) : NULL);
    return g_variant_dup_bytestring(copy, NULL);
}

bool session_agree(struct session *session, struct diag *diag)
{
    struct cluster *cluster = session->cluster;
    unsigned size = cluster_size(cluster);
    unsigned first = size - cluster_max(cluster, diag->errors ? size - cluster_rank(cluster) : 0);
    if (first == size) {
        console_take_messages(&session->console, diag);
    } else {
        g_autofree char *messages =
            broadcast_text(cluster, first, diag->text ? diag->text->str : "");
        g_autofree char *reason = broadcast_text(cluster, first, diag->first_error);
        g_autofree char *origin = g_strdup_printf("foliot: on rank %u:\n", first);
        console_complain(&session->console, first > 0 ? origin : NULL);
        print_failure(session, messages, reason);
    }
    diag_clear(diag);
    return first == size;
}

static void digest_text(GChecksum *digest, const char *text)
{
    g_checksum_update(digest, (const guchar *)text, (gssize)strlen(text) + 1);
}

/* Ranks that searched different networks would exchange nonsense, or wait for each other. */
static void compare_input_with_first_rank(struct session *session, const struct command *command,
                                          struct diag *diag)
{
    const GArray *definitions = session->options.definitions;
    g_autoptr(GChecksum) digest = g_checksum_new(G_CHECKSUM_SHA1);
    digest_text(digest, command->name);
    digest_text(digest, session->model->text);
    const struct plc *plc = session->model->plc;
    digest_text(digest, plc && plc->settings.plant ? plc->readings[0].plant->text : "");
    for (size_t i = 0; i < definitions->len; i++) {
        digest_text(digest, g_array_index(definitions, struct definition, i).name);
        digest_text(digest, g_array_index(definitions, struct definition, i).value);
    }
    for (size_t i = 0; i < session->queries.count; i++) {
        digest_text(digest, session->queries.queries[i].text);
    }
    const char *own = g_checksum_get_string(digest);
    g_autofree char *first = broadcast_text(session->cluster, 0, own);
    if (strcmp(own, first) != 0) {
        diag_file_error(diag, session->options.model,
                        "the model or its queries differ from those that rank 0 read");
    }
}

static bool read_input(struct session *session, const struct command *command)
{
    const struct options *options = &session->options;
    struct diag diag = {0};
    session->model = model_read_any(options->model, (struct definition *)options->definitions->data,
                                    options->definitions->len, &diag);
    if (session->model && (command->groups & OPTIONS_QUERIES) && !options->no_queries) {
        queries_gather(session->model, options, &session->queries, &diag);
    }
    if (session->model && !diag.errors) {
        plc_prepare(session, command, &diag);
    }
    if (!session_agree(session, &diag)) {
        return false;
    }
    if (session->model && cluster_size(session->cluster) > 1) {
        compare_input_with_first_rank(session, command, &diag);
    }
    return session_agree(session, &diag);
}

static void complete_settings(struct session *session)
{
    struct search_settings *search = &session->options.settings.search;
    if (!search->threads) {
        search->threads = cluster_default_threads(session->cluster);
    }
    if (!search->memory_limit) {
        search->memory_limit = cluster_default_memory(session->cluster);
    }
    search->transport = cluster_transport(session->cluster);
    search->interrupt = session->interrupt;
    search->profile = session->options.stats ? &session->profile : NULL;
    if (!session->options.hides_progress) {
        console_follow(&session->console, search);
    }
}

/* The margin lets a search stop first, which has more to say. The default limit leaves only a
 * sixteenth of what is free. */
static void guard_memory(const struct session *session, const struct command *command)
{
    enum { SHARE = 32, GRACE_BYTES = 24 << 20 };
    const struct options *options = &session->options;
    uint64_t given = command->groups & OPTIONS_CAMPAIGN ? 0 : options->settings.search.memory_limit;
    uint64_t limit = given ? MAX(given, machine_resident_bytes()) + GRACE_BYTES
                           : cluster_default_memory(session->cluster);
    memory_guard_start((struct memory_guard){
        MAX(limit + limit / SHARE, limit), options->model ? options->model : options->folder,
        &session->console, options->json && session->console.is_open,
        command->peer_flags ? STATUS_PEER_FAILURE : STATUS_UNKNOWN});
}

/* A search may take hours, and its traces must not be lost to a mistyped folder. */
static bool may_save_results(struct session *session)
{
    const char *const paths[] = {session->options.trace_file, session->options.report};
    struct diag diag = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        if (paths[i]) {
            destination_is_usable(session, paths[i], &diag);
        }
    }
    return session_agree(session, &diag);
}

static enum status run_command(struct session *session, const struct command *command)
{
    if (session->options.help) {
        if (session->console.is_open) {
            options_print_help(command, stdout);
        }
        return STATUS_OK;
    }
    if (session->options.version) {
        console_print(&session->console, VERSION_LINE);
        return STATUS_OK;
    }
    if (session->guards_memory) {
        guard_memory(session, command);
    }
    if (command->groups & OPTIONS_CAMPAIGN) {
        return command->run(session);
    }
    double start = machine_seconds();
    if (session->options.model && !read_input(session, command)) {
        return STATUS_ERROR;
    }
    session->reading_seconds = machine_seconds() - start;
    for (size_t i = 0; i < session->queries.count; i++) {
        console_complain(&session->console, session->queries.queries[i].diagnostics);
    }
    complete_settings(session);
    if (!resume_open(session, command)) {
        return STATUS_ERROR;
    }
    bool may_run = may_save_results(session);
    enum status status = may_run ? command->run(session) : STATUS_ERROR;
    if (may_run && session->options.stats && !session->options.json) {
        struct run_facts run = session_facts(session);
        console_report(&session->console, report_usage_text(&run));
    }
    resume_close(session, status);
    return status;
}

enum status session_run(struct session *session, int argc, char **argv)
{
    struct diag diag = {0};
    const struct command *command = command_find(argv[0], &diag);
    if (command) {
        options_parse(&session->options, command, argc, argv, &diag);
    }
    if (!diag.errors && session->console.is_open) {
        destinations_are_distinct(&session->options, &diag);
    }
    bool may_run = session_agree(session, &diag) && command;
    enum status status = may_run ? run_command(session, command) : STATUS_ERROR;
    json_decref(session->program);
    model_free(session->model);
    options_clear(&session->options);
    if (command && command->peer_flags) {
        return status <= STATUS_VIOLATED ? STATUS_OK : STATUS_PEER_FAILURE;
    }
    return status;
}

static struct usage gather_usage(struct session *session)
{
    struct usage usage = {.is_known = session->options.stats,
                          .reading_seconds = session->reading_seconds};
    for (size_t i = 0; usage.is_known && i < PROFILE_COUNTS; i++) {
        usage.counts[i] = cluster_sum(session->cluster, session->profile.counts[i]);
    }
    if (usage.is_known) {
        usage.most_stored = cluster_max(session->cluster, session->profile.counts[PROFILE_STORED]);
    }
    return usage;
}

struct run_facts session_facts(struct session *session)
{
    struct usage usage = gather_usage(session);
    const struct checkpoint *checkpoint = session->options.settings.search.checkpoint;
    return (struct run_facts){
        .usage = usage,
        .program = session->program,
        .model = session->options.model,
        .threads = session->options.settings.search.threads,
        .ranks = cluster_size(session->cluster),
        .simd = session->options.settings.simd,
        .peak_bytes = cluster_sum(session->cluster, machine_peak_bytes()),
        .has_checkpoint = checkpoint != NULL,
        .has_resumed = checkpoint && checkpoint_has_resumed(checkpoint),
    };
}

static bool is_same_file(const char *one, const char *other)
{
    struct stat a;
    struct stat b;
    return other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool session_reads(const struct session *session, const char *path)
{
    for (char **word = session->options.program; word && *word; word++) {
        if (is_same_file(path, *word)) {
            return true;
        }
    }
    return is_same_file(path, session->options.model) ||
           is_same_file(path, session->options.query_file) ||
           is_same_file(path, session->options.plc.plant) ||
           is_same_file(path, session->options.game.skeleton);
}

bool session_write(const struct session *session, const char *path, const char *text,
                   struct diag *diag)
{
    if (destination_is_stream(path)) {
        return destination_write_stream(path, text, diag);
    }
    return session_reads(session, path)
               ? diag_file_error(diag, path, "cannot write the file: it is one of the inputs")
               : file_write(path, text, diag);
}
