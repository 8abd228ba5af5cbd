/* inquiry.h: seeks the run that a question is about, in views that keep more and more cells.
 * With a transport it is collective. */
#pragma once

#include "core/reach/verdict.h"
#include "core/scan/replay.h"

/* How long a run may be. */
struct length_limit {
    enum { LIMIT_NONE, LIMIT_SCANS, LIMIT_TIME } kind;
    int64_t most;
};

struct inquiry {
    const struct scan_program *program;
    const struct scan_question *question;
    struct check_settings settings;
    double start; /* by machine_seconds */
    bool needs_table;
    struct search_statistics statistics;

    struct circuit *circuit;
    uint32_t turns;
    struct cone *cone;
    struct aim aim;
    bool *is_kept;       /* by cell and seam */
    uint8_t *suspicions; /* by cell: how many false runs read it */
    unsigned refinements;
    bool has_raced, is_limited;
};

/* A run that is found is VERDICT_SATISFIED, or VERDICT_ERROR if it ends in a run-time error. */
struct sighting {
    struct answer answer;
    struct replay replay;
};

void inquiry_begin(struct inquiry *inquiry, const struct scan_program *program,
                   const struct scan_question *question, const struct check_settings *settings);
void inquiry_end(struct inquiry *inquiry);

struct sighting inquiry_seek(struct inquiry *inquiry, struct length_limit limit);
void sighting_clear(struct sighting *sighting);

/* Equal for two inquiries, without a limit, only if they must have one answer. */
uint64_t inquiry_digest(const struct inquiry *inquiry);
/* The answer for a replay that has a table. */
struct answer answer_of_replay(const struct scan_program *program, const struct replay *replay);
