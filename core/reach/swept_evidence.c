/* Up to three stages. A search that keeps its states comes first, as long as they take little
 * memory. The sweep then takes the goals that are left. It leaves no paths, so what needs a trace
 * is sought once more, with nothing freed. */
#include "core/reach/answer.h"
#include "core/reach/gathering.h"
#include "core/reach/sweep.h"
#include "core/reach/walks.h"
#include "core/semantics/lessons.h"
#include "parallel/machine.h"

enum { FIRST_STAGE_BYTES = 256 << 20, FIRST_STAGE_PART = 8 };
enum { WIDE_PHASE_BYTES = 1 << 30, WIDE_PHASE_PART = 2 };
/* A phase may be over long before progress is due. */
enum { LOOKS_IN_AN_INTERVAL = 64 };

struct stages {
    struct gathering *gathering;
    struct evidence *found;
    size_t count;
    bool *is_settled; /* by goal: the next search need not seek it */
    bool *needs_path;
    char *error;                     /* that the sweep met, and that needs its path; or NULL */
    struct search_settings settings; /* with the time that is left */
    struct search_settings given;
    struct search_statistics spent; /* by the searches that are over */
    double progress_due;
};

/* The sizes are those of the largest search. */
static struct search_statistics with_spent(const struct stages *self, struct search_statistics last)
{
    struct search_statistics total =
        statistics_after(last.stored > self->spent.stored ? last : self->spent,
                         last.stored > self->spent.stored ? self->spent : last);
    total.waiting = last.waiting;
    return total;
}

static void show_progress(void *context, const struct search_statistics *statistics)
{
    struct stages *self = context;
    struct search_statistics total = statistics_after(*statistics, self->spent);
    if (total.seconds >= self->progress_due) {
        self->progress_due = total.seconds + self->given.progress_interval;
        self->given.progress(self->given.progress_context, &total);
    }
}

static void end_search(struct stages *self)
{
    struct search_statistics statistics = search_result(self->gathering->search)->statistics;
    self->spent = with_spent(self, statistics);
    search_settings_spend(&self->settings, statistics.seconds);
    g_clear_pointer(&self->gathering->search, search_free);
}

/* For a search that may take a part of the memory, and no more than `most_bytes`. */
static struct search_settings rationed(struct search_settings settings, uint64_t part,
                                       uint64_t most_bytes)
{
    uint64_t limit = settings.memory_limit ? settings.memory_limit : UINT64_MAX;
    settings.memory_limit = MIN(limit, machine_resident_bytes() + MIN(limit / part, most_bytes));
    return settings;
}

/* True if that was all. */
static bool search_in_little_memory(struct stages *self, struct evidence *end)
{
    struct search_settings modest = rationed(self->settings, FIRST_STAGE_PART, FIRST_STAGE_BYTES);
    struct search *search = search_run(&self->gathering->timed->space, &modest);
    self->gathering->search = search;
    *end = evidence_of_search(self->gathering, &self->given, NULL, self->found);
    bool is_all = search_result(search)->end != SEARCH_MEMORY_LIMIT;
    for (size_t i = 0; !is_all && i < self->count; i++) {
        self->is_settled[i] = search_result(search)->goals[i].state != NO_STATE;
        if (!self->is_settled[i]) {
            answer_clear(&self->found[i].answer);
        }
    }
    if (!is_all) {
        answer_clear(&end->answer);
    }
    end_search(self);
    return is_all;
}

static void settle(struct stages *self, size_t goal, struct evidence evidence,
                   struct search_statistics statistics)
{
    evidence.answer.statistics = statistics;
    evidence.answer.techniques |= TECHNIQUE_SWEEP_LINE;
    self->found[goal] = evidence;
    self->is_settled[goal] = true;
}

static void note_witnesses(struct stages *self)
{
    struct walks *walks = self->gathering->timed->walks;
    const struct search_goal *goals = search_result(self->gathering->search)->goals;
    for (size_t i = 0; i < self->count; i++) {
        if (self->is_settled[i] || goals[i].state == NO_STATE) {
            continue;
        }
        struct trace *walked = walks ? walks_witness(walks, i) : NULL;
        if (walked || is_proof_without_path(self->gathering, i, goals[i].state)) {
            settle(self, i,
                   walked ? evidence_of_walk(walked)
                          : (struct evidence){.answer.verdict = VERDICT_SATISFIED},
                   with_spent(self, goals[i].statistics));
        } else {
            self->is_settled[i] = self->needs_path[i] = true;
        }
    }
}

/* True if the phase's fault is a lesson, which needs no path and starts everything again. */
static bool note_fault(struct stages *self, struct evidence *end)
{
    const struct timed_space *timed = self->gathering->timed;
    state_id faulty = search_result(self->gathering->search)->fault;
    struct search_path path = {0};
    if (faulty != NO_STATE) {
        path = search_path_along(self->gathering->search, &faulty, 1);
    }
    uint64_t *state = g_new(uint64_t, timed->system->words);
    struct evidence fault =
        path.length ? evidence_of_bare_fault(timed, &path, state) : (struct evidence){0};
    g_free(state);
    search_path_free(&path);
    if (!lesson_of(&fault.fault)) {
        self->error = g_steal_pointer(&fault.answer.reason);
        answer_clear(&fault.answer);
        return false;
    }
    *end = fault;
    for (size_t i = 0; i < self->count; i++) {
        self->is_settled[i] &= !self->needs_path[i];
        self->needs_path[i] = false;
    }
    return true;
}

/* The band is a guess from earlier phases, so one that proves too wide is taken back. */
static const struct search_result *search_phase(struct stages *self, struct sweep *sweep)
{
    for (;;) {
        bool is_wide = sweep_is_wide(sweep);
        struct search_settings settings =
            is_wide ? rationed(self->settings, WIDE_PHASE_PART, WIDE_PHASE_BYTES) : self->settings;
        self->gathering->search = sweep_next(sweep, &settings);
        const struct search_result *phase = search_result(self->gathering->search);
        note_witnesses(self);
        if (!is_wide || phase->end != SEARCH_MEMORY_LIMIT) {
            return phase;
        }
        end_search(self);
        sweep_narrow(sweep);
    }
}

/* An error, which needs its path, and a useless measure leave the other goals open. So does a lack
 * of memory, since a state that is held back takes more of it than one that is stored. */
static void run_sweep(struct stages *self, struct sweep *sweep, struct evidence *end)
{
    enum sweep_outlook outlook = SWEEP_GOES_ON;
    bool has_end = false;
    while (outlook == SWEEP_GOES_ON) {
        const struct search_result *phase = search_phase(self, sweep);
        outlook = phase->end == SEARCH_EXHAUSTED
                      ? sweep_advance(sweep, phase, self->settings.transport)
                      : SWEEP_EXHAUSTED;
        if (phase->end == SEARCH_FAULT) {
            has_end = note_fault(self, end);
        } else if (outlook == SWEEP_EXHAUSTED && phase->end != SEARCH_MEMORY_LIMIT) {
            has_end = true;
            *end = evidence_of_end(self->gathering, &self->given);
        }
        end_search(self);
    }
    for (size_t i = 0; has_end && i < self->count; i++) {
        if (!self->is_settled[i]) {
            settle(self, i, evidence_without_witness(end), self->spent);
        }
    }
}

/* An optional goal is not worth that search, unless it runs anyway. */
static bool reopen_goals(struct stages *self)
{
    bool is_any_required = false;
    for (size_t i = 0; i < self->count; i++) {
        self->is_settled[i] &= !self->needs_path[i];
        is_any_required |= !self->is_settled[i] && !self->gathering->questions[i]->is_optional;
    }
    for (size_t i = 0; !is_any_required && i < self->count; i++) {
        if (!self->is_settled[i]) {
            settle(self, i,
                   (struct evidence){.answer =
                                         answer_with_reason(VERDICT_UNKNOWN, "it was not sought")},
                   self->spent);
        }
    }
    return is_any_required;
}

static void tell_what_was_met(const struct stages *self, size_t goal, struct answer *answer)
{
    if (!answer->reason || !(self->needs_path[goal] || self->error)) {
        return;
    }
    g_autofree char *why = answer->reason;
    g_autofree char *what = self->needs_path[goal]
                                ? g_strdup("a state that may decide the query was reached")
                                : g_strdup_printf("a run-time error was met (%s)", self->error);
    answer->reason = g_strdup_printf("%s, but in the search for its trace %s", what, why);
}

static struct evidence search_whole(struct stages *self, struct sweep *sweep)
{
    self->gathering->search = sweep_search_whole(sweep, &self->settings);
    struct evidence end =
        evidence_of_search(self->gathering, &self->given, self->is_settled, self->found);
    bool is_cut_short = search_result(self->gathering->search)->end == SEARCH_MEMORY_LIMIT;
    for (size_t i = 0; i < self->count; i++) {
        struct answer *answer = &self->found[i].answer;
        if (!self->is_settled[i]) {
            answer->statistics = with_spent(self, answer->statistics);
        }
        if (!self->is_settled[i] && answer->verdict == VERDICT_UNKNOWN && is_cut_short) {
            tell_what_was_met(self, i, answer);
        }
    }
    end_search(self);
    return end;
}

struct evidence evidence_of_sweep(struct gathering *self, struct search_settings settings,
                                  struct evidence *found)
{
    const struct timed_space *timed = self->timed;
    size_t count = timed->space.goal_count;
    g_autofree bool *marks = SCRATCH_NEW(bool, 2 * count);
    struct stages stages = {
        self, found, count, marks, marks + count, .settings = settings, .given = settings};
    stages.settings.progress = settings.progress ? show_progress : NULL;
    stages.settings.progress_context = &stages;
    stages.settings.progress_interval /= LOOKS_IN_AN_INTERVAL;
    stages.progress_due = settings.progress_interval;
    struct evidence end = {.answer.verdict = VERDICT_SATISFIED};
    bool is_eager = timed->reduction.sweeps_at_once;
    if (is_eager || !search_in_little_memory(&stages, &end)) {
        struct sweep *sweep = sweep_new(timed, stages.is_settled, is_eager);
        run_sweep(&stages, sweep, &end);
        if (reopen_goals(&stages)) {
            answer_clear(&end.answer);
            end = search_whole(&stages, sweep);
        }
        sweep_free(sweep);
        g_free(stages.error);
    }
    end.answer.statistics = stages.spent;
    return end;
}
