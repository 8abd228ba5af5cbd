/* worker.h: one thread of a search. A worker is used only by the thread that opened it. */
#pragma once

#include "parallel/engine.h"
#include "parallel/outbox.h"

/* Successors are stored this many at a time, so that their cache misses overlap. */
enum { GROUP_SIZE = 64 };

struct worker {
    struct batch batch; /* first, so that `drain` can find the worker */
    char *buffer;
    char *unrouted; /* the first successor in the batch that has not been looked at */
    state_id parent;
    uint64_t *source; /* room for the state that is being expanded */
    struct candidate pending[GROUP_SIZE];
    size_t pending_count;

    struct search *search;
    void *generator; /* the space's worker */
    unsigned thread;
    bool is_active;
    bool is_slow; /* then it looks at the clock after every expansion */
    uint64_t explored, transitions, waiting_count;

    uint64_t *open_goals;
    size_t struck_goal_count;
    bool has_given_up; /* in the midst of a callback, whose results are therefore void */
    uint32_t *reached;

    enum profile_count activity;
    double activity_start, spent[PROFILE_EXCHANGING + 1];

    double now;
    double mail_seconds; /* spent on polls between expansions */
    double next_poll, next_progress, last_memory_check;
    unsigned backed_up_pauses;
    bool has_planned_placement, is_placed;

    struct outbox outbox;
    struct message inbox;
    unsigned appeals_heard;

    struct storer storer;
    struct backlog backlog; /* a thread that has one stays active */
    struct heap heap;
    struct waiting waiting;
};

enum profile_count worker_time_activity(struct worker *worker, enum profile_count activity);

/* From now on the thread's time counts for this activity. Returns the one before. */
static inline enum profile_count worker_turn_to(struct worker *worker, enum profile_count activity)
{
    return worker->search->settings.profile ? worker_time_activity(worker, activity) : activity;
}

/* worker.c */

/* NULL if there is no memory. */
struct worker *worker_open(struct search *search, unsigned thread);
void worker_close(struct worker *worker);
void worker_seed(struct worker *worker);
/* Runs until the search stops or, on a lone thread, until there is enough work for the team. */
void worker_run(struct worker *worker);
void worker_wake(struct worker *worker);
/* Stores prefetched candidates, tests them for goals and makes them wait. */
void worker_store(struct worker *worker, struct candidate *candidates, size_t count);
void worker_test_goals(struct worker *worker, const struct candidate *candidate);
void worker_expand(struct worker *worker, uint64_t state);

static inline void worker_admit(struct worker *worker, struct candidate *candidates, size_t count)
{
    enum profile_count before = worker_turn_to(worker, PROFILE_STORING);
    if (worker->search->mode) {
        worker->search->mode->admit(worker, candidates, count);
    } else {
        worker_store(worker, candidates, count);
    }
    worker_turn_to(worker, before);
}

/* chores.c */

/* Shows the other threads this one's counts. */
void worker_show_tally(struct worker *worker);
/* Adds the thread's work to the profile, once. */
void worker_hand_in_profile(struct worker *worker);
/* All that must be done every so often: limits, progress, sharing and reclaiming. */
void worker_do_chores(struct worker *worker);
/* Only the time limit and the interrupt. False if one of them ends the search. */
bool worker_heed_limits(struct worker *worker);

/* mail.c: only with a transport */

void worker_send(struct worker *worker, unsigned rank, const struct candidate *candidate);
/* Sends all unfinished messages. */
void worker_flush(struct worker *worker);
/* Admits the states that have come in, and says whether there were any. */
bool worker_receive(struct worker *worker, bool is_starving);
/* The above two, as far as they are due for a thread that has work. */
void worker_check_mail(struct worker *worker);
