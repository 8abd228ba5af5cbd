#include "cli/interrupt.h"
#include "cli/session.h"

#include <string.h>
#include <unistd.h>

static enum status run_command(struct session *session, int argc, char **argv)
{
    struct diag diag = {0};
    const struct command *command = command_find(argv[0], &diag);
    diag_clear(&diag);
    if (!command || !command->hand_over) {
        return session_run(session, argc, argv);
    }
    /* The other program knows nothing of ranks, so the first runs it alone. */
    cluster_leave(session->cluster);
    if (!session->console.is_open) {
        _exit(STATUS_OK);
    }
    command->hand_over(argc, argv, &diag);
    _exit(session_fail(session, &diag));
}

static enum status dispatch(struct session *session, int argc, char **argv)
{
    static const char *const help_words[] = {"--help", "-h", "help", NULL};
    const struct command *stand_in = argc > 0 ? command_for_program(argv[0]) : NULL;
    if (stand_in) {
        argv[0] = (char *)stand_in->name;
        return session_run(session, argc, argv);
    }
    if (argc < 2) {
        g_autofree char *overview = command_overview();
        console_complain(&session->console, overview);
        return STATUS_ERROR;
    }
    if (strcmp(argv[1], "--version") == 0) {
        console_print(&session->console, VERSION_LINE);
        return STATUS_OK;
    }
    if (!g_strv_contains(help_words, argv[1])) {
        return run_command(session, argc - 1, argv + 1);
    }
    if (argc > 2) {
        return run_command(session, 2, (char *[]){argv[2], "--help", NULL});
    }
    console_report(&session->console, command_overview());
    return STATUS_OK;
}

int main(int argc, char **argv)
{
    /* Before joining, which is slow under a launcher: an early SIGUSR1 would kill the rank. */
    static struct session session; /* the memory guard outlives main */
    session =
        (struct session){.interrupt = interrupt_listen(), .guards_memory = !FOLIOT_IS_SANITIZED};
    const char *why_not = NULL;
    session.cluster = cluster_join(&why_not);
    if (!session.cluster) {
        fprintf(stderr, "foliot: error: cannot start MPI: %s\n", why_not);
        return STATUS_ERROR;
    }
    session.console.is_open = cluster_rank(session.cluster) == 0;

    enum status status = dispatch(&session, argc, argv);
    if (!console_finish(&session.console)) {
        status = STATUS_ERROR;
    }
    cluster_broadcast(session.cluster, 0, &status, sizeof status);
    cluster_leave(session.cluster);
    return (int)status;
}
