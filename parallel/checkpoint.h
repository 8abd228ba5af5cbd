/* checkpoint.h: a folder in which a run keeps its progress. docs/checkpoints.md is the guide.
 *
 * A search or a graph saves itself there, and resumes from there, if its settings have a checkpoint
 * and an identity. The identity must differ between any two spaces of a run that could read or
 * expand some state differently, also between releases. Goals do not matter, since restored states
 * are tested again; but a client that learns anything else from the calls of `expand` needs
 * luggage.
 *
 * A run is a row of steps, such as queries. A step may be finished with a note, which replaces its
 * searches. With a transport the calls are collective, and all ranks must see the same folder. */
#pragma once

#include "parallel/archive.h"
#include "parallel/hash.h"
#include "parallel/search.h"

/* Of a list of integers. Never 0, in practice. */
#define IDENTITY_OF(...)                                                                           \
    XXH3_64bits((const uint64_t[]){__VA_ARGS__}, sizeof((const uint64_t[]){__VA_ARGS__}))

/* What must be the same for a run to resume. */
enum aspect {
    ASPECT_MODEL,
    ASPECT_CONSTANTS,
    ASPECT_QUERIES,
    ASPECT_OPTIONS,
    ASPECT_COUNT,
};

struct checkpoint_settings {
    const char *folder;
    double interval;                /* seconds, or 0 for a default that keeps the cost low */
    uint64_t aspects[ASPECT_COUNT]; /* hashes */
    struct transport *transport;
    /* Told one line for each failure, the same on every rank. */
    void (*complain)(void *context, const char *cause);
    void *context;
    /* Told when saving or loading begins, whose time counts against no limit, and when it ends; may
     * be NULL. */
    void (*note_pause)(bool has_begun);
};

/* Makes the folder if need be, keeps other runs out of it, and verifies all that is in it. NULL
 * after complaining; then nothing in it has been changed. */
struct checkpoint *checkpoint_open(const struct checkpoint_settings *settings);
/* If the run got its answers and no search was cut short, all states are removed. */
void checkpoint_close(struct checkpoint *checkpoint, bool is_answered);
/* Whether this run has used something that an earlier one saved. */
bool checkpoint_has_resumed(const struct checkpoint *checkpoint);

/* Gives the note that the step was finished with, if it has this key; or else NULL. */
const char *checkpoint_begin_step(struct checkpoint *checkpoint, uint64_t step, uint64_t key);
/* It is passed over if a search of this step was cut short. */
void checkpoint_finish_step(struct checkpoint *checkpoint, uint64_t key, const char *note);

/* For work within a step whose own limit is none of the step's, and which sets back what it found.
 * These two take a NULL checkpoint too. */
bool checkpoint_is_cut_short(const struct checkpoint *checkpoint);
void checkpoint_set_cut_short(struct checkpoint *checkpoint, bool is_cut_short);
/* The least seconds of work between two saves. */
double checkpoint_interval(const struct checkpoint *checkpoint);

/* A bookmark says how far a step has come between its searches. It reaches the disk with the next
 * save. These two take a NULL checkpoint too, and the first gives NULL if there is none. */
const char *checkpoint_bookmark(const struct checkpoint *checkpoint, uint64_t key);
void checkpoint_set_bookmark(struct checkpoint *checkpoint, uint64_t key, const char *text);

/* The expansions of the search that would resume with this identity. The checkpoint may be NULL. */
uint64_t checkpoint_explored(const struct checkpoint *checkpoint, uint64_t identity);

/* For work within a search that has seen a limit or a signal: whether it should go on a little
 * longer, so that the search can be saved. For any thread, and not collective. */
bool checkpoint_is_patient(struct checkpoint *checkpoint);

/* Whether a search of this step was saved with this identity. Not collective. */
bool checkpoint_holds(const struct checkpoint *checkpoint, uint64_t identity);

/* For a client that has a state of its own beside a search. The calls come while no thread works.
 * The words of a graph's vertices are then saved too, but not the revisits that are due. */
struct luggage {
    void *context;
    /* False if the search must not be saved as it stands on this rank; may be NULL. */
    bool (*is_sound)(void *context);
    /* On the first rank; may be NULL. */
    void (*pack)(void *context, struct archive *archive);
    bool starts_afresh; /* the search does not resume, though it replaces what was saved */
    /* Both or neither: a set of keys, each of which is marked again on the rank that gets it. */
    bool (*is_marked)(void *context, const uint64_t *key);
    void (*mark)(void *context, const uint64_t *key);
};

/* Has every rank read the luggage that was saved with this identity, if there is any; `unpack`
 * gives false if it is malformed. False after complaining. */
bool checkpoint_unpack(struct checkpoint *checkpoint, uint64_t identity,
                       bool (*unpack)(void *context, struct archive *archive), void *context);

/* For the identity of a space that reads an exhausted search: it depends on the states
 * that the search kept, but not on their order or ranks. 0 if that search has no identity. */
uint64_t search_identity_of_states(struct search *search);
