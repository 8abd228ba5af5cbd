#include "core/campaign/host.h"

#include "cluster/relay.h"
#include "core/reach/answer.h"
#include "parallel/machine.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A job heeds its limits while it searches. The host ends one that is well past them anyway, as
 * when a model is too large to read. */
static const double WATCH_SECONDS = 0.05, TIME_MARGIN = 2, GRACE_SECONDS = 10;
enum { GRACE_BYTES = 32 << 20, KEPT_COMPLAINT_BYTES = 4096 };
enum { OUT, ERR, STREAMS };

static const int stop_signals[] = {SIGUSR1, SIGTERM, SIGINT};

struct child {
    struct order order;
    GPid process;
    double start;       /* less its pauses */
    double pause_start; /* or 0 */
    int pipes[STREAMS]; /* -1 once closed */
    GString *texts[STREAMS];
    enum search_end excess; /* the limit that it was killed for, or SEARCH_EXHAUSTED */
};

struct host {
    outcome_taker *take;
    void *context;
    char *program;
    GStrv environment;
    GPtrArray *children;
    double next_watch;
};

struct host *host_new(outcome_taker *take, void *context)
{
    struct host *host = g_new(struct host, 1);
    *host = (struct host){take, context, g_file_read_link("/proc/self/exe", NULL), g_get_environ(),
                          .children = g_ptr_array_new()};
    for (const char *const *name = cluster_launcher_variables; *name; name++) {
        host->environment = g_environ_unsetenv(host->environment, *name);
    }
    host->environment = g_environ_setenv(host->environment, JOB_VARIABLE, "1", TRUE);
    return host;
}

void host_free(struct host *host)
{
    g_free(host->program);
    g_strfreev(host->environment);
    g_ptr_array_unref(host->children);
    g_free(host);
}

struct parent {
    pid_t process;
    sigset_t mask; /* from before it held back the stop signals */
};

/* Until exec a child has the parent's handlers, in which a request to stop would be lost. */
static struct parent hold_back_stop_signals(void)
{
    struct parent parent = {.process = getpid()};
    sigset_t held;
    sigemptyset(&held);
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        sigaddset(&held, stop_signals[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &parent.mask);
    return parent;
}

/* Between fork and exec. */
static void tie_to_parent(void *context)
{
    const struct parent *parent = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent->process) {
        raise(SIGKILL);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        signal(stop_signals[i], SIG_DFL);
    }
    pthread_sigmask(SIG_SETMASK, &parent->mask, NULL);
}

void host_start(struct host *host, struct order order, const int *sockets)
{
    static const int targets[RELAY_SOCKETS] = {RELAY_FIRST_SOCKET, RELAY_FIRST_SOCKET + 1};
    struct child *child = g_new(struct child, 1);
    *child = (struct child){order, .start = machine_seconds(), .pipes = {-1, -1},
                            .texts = {g_string_new(NULL), g_string_new(NULL)}};
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, host->program);
    g_strv_builder_addv(builder, (const char **)order.arguments);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    g_autoptr(GError) error = NULL;
    if (sockets) {
        host->environment = g_environ_setenv(host->environment, RELAY_VARIABLE, "1", TRUE);
    }
    struct parent parent = hold_back_stop_signals();
    if (!g_spawn_async_with_pipes_and_fds(
            NULL, (const char *const *)arguments, (const char *const *)host->environment,
            G_SPAWN_DO_NOT_REAP_CHILD, tie_to_parent, &parent, -1, -1, -1, sockets,
            sockets ? targets : NULL, sockets ? RELAY_SOCKETS : 0, &child->process, NULL,
            &child->pipes[OUT], &child->pipes[ERR], &error)) {
        g_string_append(child->texts[ERR], error->message);
    }
    pthread_sigmask(SIG_SETMASK, &parent.mask, NULL);
    g_ptr_array_add(host->children, child);
}

static void signal_child(const struct child *child, int number)
{
    if (child->process > 0) {
        kill(child->process, number);
    }
}

static void signal_all(const struct host *host, int number)
{
    for (size_t i = 0; i < host->children->len; i++) {
        signal_child(host->children->pdata[i], number);
    }
}

void host_stop(struct host *host)
{
    signal_all(host, SIGUSR1);
}

void host_kill(struct host *host)
{
    signal_all(host, SIGKILL);
}

static void watch(struct child *child, double now)
{
    struct job_limits limits = child->order.limits;
    if (limits.seconds > 0 && !child->pause_start &&
        now - child->start > TIME_MARGIN * limits.seconds + GRACE_SECONDS) {
        child->excess = SEARCH_TIME_LIMIT;
    } else if (machine_resident_bytes_of(child->process) >
               limits.bytes + limits.bytes / 8 + GRACE_BYTES) {
        child->excess = SEARCH_MEMORY_LIMIT;
    }
    if (child->excess != SEARCH_EXHAUSTED) {
        signal_child(child, SIGKILL);
    }
}

/* Takes the marks out, and gives the length that is left. */
static ssize_t heed_pauses(struct child *child, char *chunk, ssize_t length)
{
    ssize_t kept = 0;
    for (ssize_t i = 0; i < length; i++) {
        if (chunk[i] == JOB_PAUSE_BEGINS) {
            child->pause_start = machine_seconds();
        } else if (chunk[i] == JOB_PAUSE_ENDS && child->pause_start) {
            child->start += machine_seconds() - child->pause_start;
            child->pause_start = 0;
        } else {
            chunk[kept++] = chunk[i];
        }
    }
    return kept;
}

static void read_stream(struct child *child, int stream)
{
    char chunk[1 << 16];
    GString *text = child->texts[stream];
    ssize_t length = read(child->pipes[stream], chunk, sizeof chunk);
    if (length <= 0) {
        close(child->pipes[stream]);
        child->pipes[stream] = -1;
        return;
    }
    if (stream == ERR) {
        length = heed_pauses(child, chunk, length);
    }
    g_string_append_len(text, chunk, length);
    if (stream == ERR && text->len > KEPT_COMPLAINT_BYTES) {
        g_string_erase(text, 0, (gssize)text->len - KEPT_COMPLAINT_BYTES);
    }
}

static char *excuse_for(struct child *child, int status)
{
    const char *complaints = g_strchomp(child->texts[ERR]->str);
    const char *last = strrchr(complaints, '\n') ? strrchr(complaints, '\n') + 1 : complaints;
    g_autofree char *end = WIFSIGNALED(status)
                               ? g_strdup_printf("crashed (%s)", g_strsignal(WTERMSIG(status)))
                               : g_strdup("gave no answer");
    return g_strdup_printf("the job %s%s%s", end, *last ? ": " : "", last);
}

static struct job_outcome reap(struct child *child)
{
    int status = 0;
    if (child->process > 0) {
        waitpid(child->process, &status, 0);
    }
    int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (signal_number == SIGKILL && child->excess != SEARCH_EXHAUSTED) {
        struct search_settings settings = {.time_limit = child->order.limits.seconds};
        g_autofree char *reason = answer_of_limit(child->excess, &settings).reason;
        return outcome_new(STANDING_LIMITED, VERDICT_UNKNOWN, reason);
    }
    /* It was asked to stop before it had begun to listen. */
    for (size_t i = 0; i < G_N_ELEMENTS(stop_signals); i++) {
        if (signal_number == stop_signals[i]) {
            return (struct job_outcome){0};
        }
    }
    g_autofree char *excuse = excuse_for(child, status);
    return outcome_of_output(child->texts[OUT]->str, excuse);
}

static void finish(struct host *host, struct child *child)
{
    struct job_outcome outcome = reap(child);
    order_vouch(&child->order, &outcome);
    host->take(host->context, child->order.job, outcome);
    order_clear(&child->order);
    g_string_free(child->texts[OUT], TRUE);
    g_string_free(child->texts[ERR], TRUE);
    g_free(child);
}

void host_wait(struct host *host, int milliseconds)
{
    GPtrArray *children = host->children;
    size_t count = (size_t)STREAMS * children->len;
    struct pollfd *streams = g_new0(struct pollfd, count + 1);
    for (size_t i = 0; i < count; i++) {
        const struct child *child = children->pdata[i / STREAMS];
        streams[i] = (struct pollfd){.fd = child->pipes[i % STREAMS], .events = POLLIN};
    }
    poll(streams, count, milliseconds);
    for (size_t i = 0; i < count; i++) {
        if (streams[i].revents) {
            read_stream(children->pdata[i / STREAMS], (int)(i % STREAMS));
        }
    }
    g_free(streams);
    double now = machine_seconds();
    bool is_watch_due = now >= host->next_watch;
    host->next_watch = is_watch_due ? now + WATCH_SECONDS : host->next_watch;
    for (guint i = children->len; i-- > 0;) {
        struct child *child = children->pdata[i];
        if (child->pipes[OUT] < 0 && child->pipes[ERR] < 0) {
            finish(host, g_ptr_array_steal_index_fast(children, i));
        } else if (is_watch_due) {
            watch(child, now);
        }
    }
}
