#include "parallel/manifest.h"

#include "parallel/archive.h"
#include "parallel/region.h"
#include "parallel/transport.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "foliotcp"
#define NAME "manifest"
#define DRAFT_NAME "manifest.new"

enum {
    HEADER_WORDS = sizeof(struct manifest_header) / 8,
    LISTING_WORDS = sizeof(struct listing) / 8,
};

void manifest_resize(struct manifest *manifest, size_t length)
{
    manifest->words = reallocarray(manifest->words, length, 8);
    manifest->length = length;
    if (!manifest->words) {
        abort(); /* as in search_allocate */
    }
}

static void append_words(struct manifest *manifest, const void *words, size_t count)
{
    manifest_resize(manifest, manifest->length + count);
    memcpy(manifest->words + manifest->length - count, words, 8 * count);
}

struct manifest manifest_new(const uint64_t aspects[ASPECT_COUNT])
{
    struct manifest_header header = {MAGIC, .version = CHECKPOINT_VERSION};
    memcpy(header.aspects, aspects, sizeof header.aspects);
    struct manifest manifest = {0};
    append_words(&manifest, &header, HEADER_WORDS);
    return manifest;
}

void manifest_free(struct manifest *manifest)
{
    free(manifest->words);
    *manifest = (struct manifest){0};
}

static bool is_plausible(const struct snapshot *snapshot)
{
    return snapshot->serial == 0 ? !snapshot->parts && !snapshot->has_luggage
                                 : (snapshot->ranks > 0 && snapshot->ranks <= 1 << RANK_BITS &&
                                    snapshot->parts <= UINT32_MAX && snapshot->has_luggage <= 1);
}

static bool has_whole_listings(const struct manifest *manifest)
{
    size_t position = HEADER_WORDS;
    while (position + LISTING_WORDS <= manifest->length) {
        const struct listing *listing = (const struct listing *)(manifest->words + position);
        position += LISTING_WORDS;
        if (listing->text_words == 0 || listing->text_words > manifest->length - position ||
            listing->text[8 * listing->text_words - 1] != '\0' ||
            !is_plausible(&listing->snapshot)) {
            return false;
        }
        position += listing->text_words;
    }
    return position == manifest->length;
}

int manifest_read(struct manifest *manifest, int folder)
{
    *manifest = (struct manifest){0};
    struct archive archive = archive_open(folder, NAME);
    for (const uint64_t *words; (words = archive_peek(&archive, 1));) {
        size_t count = archive.length - archive.position;
        append_words(manifest, words, count);
        archive_skip(&archive, count);
    }
    int fault = archive_close(&archive);
    if (fault || manifest->length < 2 || memcmp(manifest->words, MAGIC, 8) != 0) {
        return fault ? fault : EBADMSG;
    }
    if (manifest_header(manifest)->version != CHECKPOINT_VERSION) {
        return EPROTO;
    }
    return has_whole_listings(manifest) ? 0 : EBADMSG;
}

int manifest_write(const struct manifest *manifest, int folder)
{
    struct archive archive = archive_create(folder, DRAFT_NAME);
    for (size_t i = 0; i < manifest->length; i++) {
        archive_put(&archive, manifest->words[i]);
    }
    int fault = archive_close(&archive);
    /* The names of the new files must be on the disk before this one, and this one before the old
     * files go. Not every file system can sync a folder. */
    fsync(folder);
    if (!fault && renameat(folder, DRAFT_NAME, folder, NAME) != 0) {
        fault = errno;
    }
    fsync(folder);
    unlinkat(folder, DRAFT_NAME, 0);
    return fault;
}

const struct listing *manifest_next(const struct manifest *manifest, const struct listing *listing)
{
    const uint64_t *next = listing ? (const uint64_t *)listing + LISTING_WORDS + listing->text_words
                                   : manifest->words + HEADER_WORDS;
    return next < manifest->words + manifest->length ? (const struct listing *)next : NULL;
}

const struct listing *manifest_find(const struct manifest *manifest, uint64_t step, uint64_t key)
{
    const struct listing *listing = manifest_next(manifest, NULL);
    while (listing && !(listing->step == step && listing->key == key)) {
        listing = manifest_next(manifest, listing);
    }
    return listing;
}

struct manifest manifest_filter(const struct manifest *manifest,
                                bool (*keeps)(const struct listing *listing, const void *context),
                                const void *context)
{
    struct manifest copy = manifest_new(manifest_header(manifest)->aspects);
    for (const struct listing *listing = NULL; (listing = manifest_next(manifest, listing));) {
        if (keeps(listing, context)) {
            append_words(&copy, listing, LISTING_WORDS + listing->text_words);
        }
    }
    return copy;
}

void manifest_append(struct manifest *manifest, const struct listing *head, const char *text)
{
    text = text ? text : "";
    size_t start = manifest->length;
    size_t text_words = words_for(strlen(text) + 1);
    manifest_resize(manifest, start + LISTING_WORDS + text_words);
    struct listing *listing = (struct listing *)(manifest->words + start);
    *listing = *head;
    listing->text_words = text_words;
    strncpy(listing->text, text, 8 * text_words);
}
