#include "library/call.h"

#include "parallel/machine.h"

#include <locale.h>
#include <string.h>

static const gint64 PROGRESS_MICROSECONDS = 100 * G_TIME_SPAN_MILLISECOND;

struct call {
    void (*work)(void *context, const struct check_settings *settings);
    void *context;
    struct check_settings settings;
    atomic_int interrupt;

    GMutex lock; /* for the rest */
    GCond ended;
    bool has_ended;
    struct search_statistics statistics;
};

static void note_progress(void *context, const struct search_statistics *statistics)
{
    struct call *self = context;
    g_mutex_lock(&self->lock);
    self->statistics = *statistics;
    g_mutex_unlock(&self->lock);
}

static struct check_settings settings_of(struct call *self, const struct foliot_options *options)
{
    static const enum trace_wish wishes[] = {[FOLIOT_TRACES_OF_FAULTS] = TRACE_DEFAULT,
                                             [FOLIOT_TRACES_SOME] = TRACE_SOME,
                                             [FOLIOT_TRACES_SHORTEST] = TRACE_SHORTEST,
                                             [FOLIOT_TRACES_FASTEST] = TRACE_FASTEST};
    struct search_settings search = {
        .threads = options->threads ? MIN(options->threads, SEARCH_MAX_THREADS)
                                    : machine_default_threads(machine_processors(), 1),
        .time_limit = MAX(options->time_limit, 0),
        .memory_limit = options->memory_limit ? options->memory_limit : machine_default_memory(1),
        .interrupt = &self->interrupt,
        .progress = options->progress ? note_progress : NULL,
        .progress_context = self,
        .progress_interval = (double)PROGRESS_MICROSECONDS / G_TIME_SPAN_SECOND / 2};
    return (struct check_settings){
        search, simd_best(), wishes[options->traces % G_N_ELEMENTS(wishes)], options->non_zeno,
        .forgone = options->without_reductions ? ALL_TECHNIQUES : 0};
}

static void *do_work(void *context)
{
    struct call *self = context;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t before = uselocale(plain);
    self->work(self->context, &self->settings);
    uselocale(before);
    freelocale(plain);
    g_mutex_lock(&self->lock);
    self->has_ended = true;
    g_cond_signal(&self->ended);
    g_mutex_unlock(&self->lock);
    return NULL;
}

/* False once the work has ended. */
static bool await_progress(struct call *self, struct foliot_progress *progress)
{
    gint64 end = g_get_monotonic_time() + PROGRESS_MICROSECONDS;
    g_mutex_lock(&self->lock);
    while (!self->has_ended && g_cond_wait_until(&self->ended, &self->lock, end)) {
    }
    progress->stored = self->statistics.stored;
    progress->waiting = self->statistics.waiting;
    progress->explored = self->statistics.explored;
    bool goes_on = !self->has_ended;
    g_mutex_unlock(&self->lock);
    return goes_on;
}

bool call_run(const struct foliot_options *options,
              void (*work)(void *context, const struct check_settings *settings), void *context)
{
    static const struct foliot_options defaults;
    options = options ? options : &defaults;
    struct call self = {work, .context = context};
    self.settings = settings_of(&self, options);
    g_mutex_init(&self.lock);
    g_cond_init(&self.ended);
    double start = machine_seconds();
    GThread *thread = g_thread_try_new("foliot", do_work, &self, NULL);
    for (struct foliot_progress progress;
         thread && options->progress && !self.interrupt && await_progress(&self, &progress);) {
        progress.seconds = machine_seconds() - start;
        self.interrupt = !options->progress(options->context, &progress);
    }
    if (thread) {
        g_thread_join(thread);
    }
    g_cond_clear(&self.ended);
    g_mutex_clear(&self.lock);
    return thread != NULL;
}

const char *given_text(const char *text)
{
    return text ? text : "";
}

const char *adopt_text(struct pool *pool, char *text)
{
    const char *kept = pool_strdup(pool, text);
    g_free(text);
    return kept;
}
