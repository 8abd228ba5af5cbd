#include "core/testgen/black_box.h"

#include "cluster/cluster.h"
#include "core/testgen/keeper.h"

#include <errno.h>
#include <glib-unix.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

enum {
    KEPT_LOG_BYTES = 8192,
    CHUNK_BYTES = 1 << 16,
    GRACE_MICROSECONDS = 500 * 1000, /* after `quit`, and again after SIGTERM */
    FIRST_NAP_MICROSECONDS = 50,
    LONGEST_NAP_MICROSECONDS = 10 * 1000,
    SHELL_CANNOT_EXECUTE = 126,
    SHELL_CANNOT_FIND = 127,
};

struct child {
    struct black_box box;
    char **arguments;
    GStrv environment;
    GPid keeper;
    struct keeping keeping;
    int in, out, err; /* by the child's names; -1 once closed */
    GString *unread, *log;
    size_t taken; /* of `unread` */

    /* Once it has, it is not waited for long again. */
    bool ignores_quit, ignores_sigterm;
};

static int64_t now(struct black_box *box G_GNUC_UNUSED)
{
    return g_get_monotonic_time();
}

static bool start(struct black_box *box, GString *cause)
{
    struct child *self = (struct child *)box;
    g_autoptr(GError) error = NULL;
    if (self->keeping.status == MAP_FAILED) {
        g_string_append(cause, g_strerror(ENOMEM));
        return false;
    }
    *self->keeping.status = STILL_RUNNING;
    if (!g_spawn_async_with_pipes(NULL, self->arguments, self->environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH, keeper_split,
                                  &self->keeping, &self->keeper, &self->in, &self->out, &self->err,
                                  &error)) {
        g_string_append(cause, error->message);
        return false;
    }
    g_unix_set_fd_nonblocking(self->in, TRUE, NULL);
    g_unix_set_fd_nonblocking(self->out, TRUE, NULL);
    g_unix_set_fd_nonblocking(self->err, TRUE, NULL);
    g_string_truncate(self->unread, 0);
    g_string_truncate(self->log, 0);
    self->taken = 0;
    return true;
}

static void close_pipe(int *end)
{
    if (*end >= 0) {
        close(*end);
    }
    *end = -1;
}

/* Gives whether anything came. */
static bool drain(int *end, GString *text)
{
    char chunk[CHUNK_BYTES];
    ssize_t count = *end < 0 ? 0 : read(*end, chunk, sizeof chunk);
    if (count > 0) {
        g_string_append_len(text, chunk, count);
    } else if (count == 0 || (errno != EAGAIN && errno != EINTR)) {
        close_pipe(end);
    }
    return count > 0;
}

static void drain_log(struct child *self)
{
    drain(&self->err, self->log);
    if (self->log->len > KEPT_LOG_BYTES) {
        g_string_erase(self->log, 0, (gssize)(self->log->len - KEPT_LOG_BYTES));
    }
}

static bool has_ended(const struct child *self)
{
    return *self->keeping.status != STILL_RUNNING;
}

/* Until the pipe is ready or the deadline has come. Standard error must never fill up meanwhile. */
static bool await(struct child *self, struct pollfd pipe, int64_t deadline)
{
    for (;;) {
        int64_t left = MAX(deadline - g_get_monotonic_time(), 0);
        struct pollfd pipes[] = {pipe, {self->err, .events = POLLIN}};
        struct timespec span = {left / G_USEC_PER_SEC, left % G_USEC_PER_SEC * 1000};
        int ready = ppoll(pipes, G_N_ELEMENTS(pipes), &span, NULL);
        if (pipes[1].revents) {
            drain_log(self);
        }
        if (pipes[0].revents || ready == 0 || (ready > 0 && left == 0)) {
            return pipes[0].revents != 0;
        }
    }
}

static enum contact write_text(struct black_box *box, GString *text, int64_t deadline)
{
    struct child *self = (struct child *)box;
    while (text->len) {
        ssize_t count = write(self->in, text->str, text->len);
        if (count >= 0) {
            g_string_erase(text, 0, count);
        } else if (errno != EAGAIN && errno != EINTR) {
            return CONTACT_LOST;
        } else if (!await(self, (struct pollfd){self->in, .events = POLLOUT}, deadline)) {
            return CONTACT_LATE;
        }
    }
    return CONTACT_MADE;
}

/* At the end of the stream, a line needs no line end. */
static bool take_line(struct child *self, GString *line)
{
    const char *begin = self->unread->str + self->taken;
    size_t left = self->unread->len - self->taken;
    const char *end = memchr(begin, '\n', left);
    if (!end && (self->out >= 0 || left == 0)) {
        g_string_erase(self->unread, 0, (gssize)self->taken);
        self->taken = 0;
        return false;
    }
    g_string_append_len(g_string_truncate(line, 0), begin, end ? end - begin : (gssize)left);
    self->taken += line->len + (end != NULL);
    return true;
}

static enum contact read_line(struct black_box *box, GString *line, int64_t deadline)
{
    struct child *self = (struct child *)box;
    while (!take_line(self, line)) {
        if (self->unread->len > LONGEST_LINE) {
            return CONTACT_OVERLONG;
        }
        if (self->out < 0) {
            return CONTACT_LOST;
        }
        if (await(self, (struct pollfd){self->out, .events = POLLIN}, deadline)) {
            drain(&self->out, self->unread);
        } else if (!has_ended(self)) {
            return CONTACT_LATE;
        } else if (!drain(&self->out, self->unread)) {
            close_pipe(&self->out); /* which a child of its own still holds */
        }
    }
    return line->len > LONGEST_LINE ? CONTACT_OVERLONG : CONTACT_MADE;
}

static bool ends_soon(struct child *self, bool is_hopeless)
{
    int64_t deadline =
        g_get_monotonic_time() + (is_hopeless ? LONGEST_NAP_MICROSECONDS : GRACE_MICROSECONDS);
    for (int64_t nap = FIRST_NAP_MICROSECONDS; !has_ended(self);
         nap = MIN(2 * nap, LONGEST_NAP_MICROSECONDS)) {
        int64_t present = g_get_monotonic_time();
        if (present >= deadline) {
            return false;
        }
        if (await(self, (struct pollfd){self->out, .events = POLLIN}, present + nap)) {
            drain(&self->out, g_string_truncate(self->unread, 0));
        }
    }
    return true;
}

static void describe_end(int status, struct farewell *farewell)
{
    if (WIFEXITED(status)) {
        int code = WEXITSTATUS(status);
        g_string_append_printf(farewell->manner, "exited with status %d", code);
        farewell->was_not_run = code == SHELL_CANNOT_EXECUTE || code == SHELL_CANNOT_FIND;
    } else {
        g_string_append_printf(farewell->manner, "was ended by signal %d (%s)", WTERMSIG(status),
                               g_strsignal(WTERMSIG(status)));
    }
}

static void stop(struct black_box *box, struct farewell *farewell)
{
    struct child *self = (struct child *)box;
    close_pipe(&self->in);
    if (ends_soon(self, self->ignores_quit)) {
        describe_end(*self->keeping.status, farewell);
    } else {
        g_string_append(farewell->manner, "closed its input or its output");
        self->ignores_quit = true;
        kill(self->keeper, KEEPER_WARN);
        self->ignores_sigterm = !ends_soon(self, self->ignores_sigterm);
    }
    kill(self->keeper, KEEPER_SWEEP);
    waitpid(self->keeper, NULL, 0);
    drain_log(self);
    close_pipe(&self->out);
    close_pipe(&self->err);
    g_autofree char *log = g_utf8_make_valid(self->log->str, (gssize)self->log->len);
    g_string_append(farewell->log, log);
}

struct black_box *child_new(char **arguments)
{
    struct child *self = g_new(struct child, 1);
    *self = (struct child){{start, write_text, read_line, stop, now},
                           arguments,
                           g_get_environ(),
                           .unread = g_string_new(NULL),
                           .log = g_string_new(NULL)};
    self->keeping =
        (struct keeping){getpid(), mmap(NULL, sizeof(atomic_int), PROT_READ | PROT_WRITE,
                                        MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    for (const char *const *name = cluster_launcher_variables; *name; name++) {
        self->environment = g_environ_unsetenv(self->environment, *name);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_DFL); /* so that a keeper holds its number until it is reaped */
    return &self->box;
}

void child_free(struct black_box *box)
{
    struct child *self = (struct child *)box;
    munmap(self->keeping.status, sizeof(atomic_int));
    g_strfreev(self->environment);
    g_string_free(self->unread, TRUE);
    g_string_free(self->log, TRUE);
    g_free(self);
}
