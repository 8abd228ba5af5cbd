/* manifest.h: the file that says what a checkpoint holds. Replacing it is what commits a save.
 *
 * It is an archive of a header and then listings, each of which is followed by its text. */
#pragma once

#include "parallel/checkpoint.h"
#include "parallel/transport.h"

enum { CHECKPOINT_VERSION = 1 };

/* A consistent cut of one search or series. Each rank wrote `parts` pairs of files. */
struct snapshot {
    uint64_t serial; /* random, and so never that of a run which has yet to die; 0 for none */
    uint64_t ranks, parts, has_luggage;
    uint64_t explored, transitions, waiting;
    union {
        uint64_t expansions_left; /* in the growth of a graph */
        uint64_t graph_serial;    /* of a series: the snapshot that it belongs to */
    };
};

/* A snapshot, or else a bookmark or the note of a finished step. */
struct listing {
    uint64_t step, key;
    struct snapshot snapshot;
    uint64_t text_words;
    char text[];
};

/* Listings, back to back. All zeros is none. */
struct section {
    uint64_t *words;
    size_t length;
};

/* In memory each step has its own section, so that a change costs nothing for the others. */
struct manifest {
    uint64_t aspects[ASPECT_COUNT];
    struct section *steps;
    size_t step_count;
};

void manifest_free(struct manifest *manifest);

/* These give an errno value, as an archive does. Reading gives EPROTO for another version. It is
 * collective, and the first rank reads for all. */
int manifest_read(struct manifest *manifest, int folder, struct transport *transport);
int manifest_write(const struct manifest *manifest, int folder);

/* Good until the next call with a later step. */
struct section *manifest_section(struct manifest *manifest, uint64_t step);
/* The first for NULL, and NULL after the last. */
const struct listing *manifest_next(const struct manifest *manifest, const struct listing *listing);
const struct listing *section_next(const struct section *section, const struct listing *listing);
const struct listing *manifest_find(const struct manifest *manifest, uint64_t step, uint64_t key);

void section_free(struct section *section);
/* A copy with the listings that `keeps` accepts. */
struct section section_filter(const struct section *section,
                              bool (*keeps)(const struct listing *listing, const void *context),
                              const void *context);
/* `text` may be NULL. */
void section_append(struct section *section, const struct listing *head, const char *text);
