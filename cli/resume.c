#include "cli/resume.h"

#include "core/campaign/host.h"
#include "parallel/checkpoint.h"

#include <string.h>

static uint64_t text_identity(const char *text)
{
    return XXH3_64bits(text, strlen(text));
}

/* A sum, since their order matters only where a name is repeated. */
static uint64_t constants_identity(const GArray *definitions)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t sum = 0;
    for (size_t i = 0; i < definitions->len; i++) {
        const struct definition *definition = &g_array_index(definitions, struct definition, i);
        bool is_repeat = !g_hash_table_add(seen, (char *)definition->name);
        sum += IDENTITY_OF(text_identity(definition->name), text_identity(definition->value),
                           is_repeat ? i : 0);
    }
    return sum;
}

static uint64_t queries_identity(const struct query_list *list)
{
    uint64_t identity = 0;
    for (size_t i = 0; i < list->count; i++) {
        identity =
            IDENTITY_OF(identity, list->queries[i].kind, text_identity(list->queries[i].text));
    }
    return identity;
}

static uint64_t options_identity(const struct options *options, const struct command *command)
{
    const char *file = options->plc.plant ? options->plc.plant : options->game.skeleton;
    g_autofree char *contents = NULL;
    size_t length = 0;
    if (file && g_file_test(file, G_FILE_TEST_IS_REGULAR)) {
        g_file_get_contents(file, &contents, &length, NULL);
    }
    return IDENTITY_OF(text_identity(command->name), text_identity(options->decisive->str),
                       contents ? XXH3_64bits(contents, length) : 0);
}

/* Until it is open, a complaint is the end of the run. */
static void complain(void *context, const char *cause)
{
    struct session *session = context;
    const char *folder = session->options.checkpoint_folder;
    if (session->options.settings.search.checkpoint) {
        g_autofree char *warning = g_strdup_printf("%s: warning: %s\n", folder, cause);
        console_complain(&session->console, warning);
    } else {
        struct diag diag = {0};
        diag_file_error(&diag, folder, "%s", cause);
        session_fail(session, &diag);
    }
}

static void tell_host(bool has_pause_begun)
{
    fputc(has_pause_begun ? JOB_PAUSE_BEGINS : JOB_PAUSE_ENDS, stderr);
}

bool resume_open(struct session *session, const struct command *command)
{
    struct options *options = &session->options;
    if (!options->checkpoint_folder) {
        return true;
    }
    options->settings.search.checkpoint = checkpoint_open(&(struct checkpoint_settings){
        options->checkpoint_folder,
        options->checkpoint_seconds,
        {[ASPECT_MODEL] = text_identity(session->model->text),
         [ASPECT_CONSTANTS] = constants_identity(options->definitions),
         [ASPECT_QUERIES] = queries_identity(&session->queries),
         [ASPECT_OPTIONS] = options_identity(options, command)},
        cluster_transport(session->cluster),
        complain,
        session,
        g_getenv(JOB_VARIABLE) ? tell_host : NULL});
    return options->settings.search.checkpoint != NULL;
}

void resume_close(struct session *session, enum status status)
{
    struct checkpoint *checkpoint = session->options.settings.search.checkpoint;
    if (checkpoint && checkpoint_has_resumed(checkpoint) && !session->options.json) {
        g_autofree char *note = g_strdup_printf("foliot: this run resumed from %s\n",
                                                session->options.checkpoint_folder);
        console_complain(&session->console, note);
    }
    checkpoint_close(checkpoint, cluster_max(session->cluster, status) <= STATUS_VIOLATED);
}
