/* archive.h: a file of words, compressed and checksummed by zstd, that is written or read once from
 * start to end.
 *
 * The first failure is kept as an errno value, with EBADMSG for damage. After it, writes go nowhere
 * and reads find the end. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <zstd.h>

struct archive {
    int file, fault;
    ZSTD_CCtx *packer;
    ZSTD_DCtx *unpacker;
    uint64_t *words;
    size_t position, length, capacity; /* in `words` */
    char *packed;
    ZSTD_inBuffer input;
    bool has_ended;
};

/* `folder` is a descriptor. Close it even if it fails. */
struct archive archive_create(int folder, const char *name);
struct archive archive_open(int folder, const char *name);
/* Gives the fault. A written file is then on the disk. */
int archive_close(struct archive *archive);

/* Returns false. */
bool archive_fail(struct archive *archive, int fault);
bool archive_make_room(struct archive *archive, size_t words);
bool archive_fill(struct archive *archive, size_t words);

/* Where to write at most this many words, which archive_keep then counts; NULL after a fault. */
static inline uint64_t *archive_room(struct archive *archive, size_t words)
{
    bool fits = archive->capacity - archive->length >= words || archive_make_room(archive, words);
    return fits ? archive->words + archive->length : NULL;
}

static inline void archive_keep(struct archive *archive, size_t words)
{
    archive->length += words;
}

static inline void archive_put(struct archive *archive, uint64_t word)
{
    uint64_t *room = archive_room(archive, 1);
    if (room) {
        *room = word;
        archive_keep(archive, 1);
    }
}

/* The next words, good until the next peek; or NULL if there are not that many. To stop short of
 * them is damage, unless nothing at all is left. */
static inline const uint64_t *archive_peek(struct archive *archive, size_t words)
{
    bool has = archive->length - archive->position >= words || archive_fill(archive, words);
    return has ? archive->words + archive->position : NULL;
}

static inline void archive_skip(struct archive *archive, size_t words)
{
    archive->position += words;
}
