#include "parallel/manifest.h"

#include "parallel/archive.h"
#include "parallel/region.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAGIC "foliotcp"
#define NAME "manifest"
#define DRAFT_NAME "manifest.new"

struct manifest_header {
    char magic[8];
    uint64_t version;
    uint64_t aspects[ASPECT_COUNT];
    uint64_t reserved; /* not read */
};

enum {
    HEADER_WORDS = sizeof(struct manifest_header) / 8,
    LISTING_WORDS = sizeof(struct listing) / 8,
    MOST_STEPS = 1 << 24, /* more queries than a file can hold */
};

static void *resized(void *items, size_t count, size_t size)
{
    items = reallocarray(items, count, size);
    if (!items) {
        abort(); /* as in search_allocate */
    }
    return items;
}

/* Gives the start of the new words. */
static void *section_extend(struct section *section, size_t count)
{
    section->length += count;
    section->words = resized(section->words, section->length, 8);
    return section->words + section->length - count;
}

void section_free(struct section *section)
{
    free(section->words);
    *section = (struct section){0};
}

const struct listing *section_next(const struct section *section, const struct listing *listing)
{
    size_t next = listing ? (size_t)((const uint64_t *)listing - section->words) + LISTING_WORDS +
                                listing->text_words
                          : 0;
    return next < section->length ? (const struct listing *)(section->words + next) : NULL;
}

void section_append(struct section *section, const struct listing *head, const char *text)
{
    text = text ? text : "";
    size_t text_words = words_for(strlen(text) + 1);
    struct listing *listing = section_extend(section, LISTING_WORDS + text_words);
    *listing = *head;
    listing->text_words = text_words;
    strncpy(listing->text, text, 8 * text_words);
}

struct section section_filter(const struct section *section,
                              bool (*keeps)(const struct listing *listing, const void *context),
                              const void *context)
{
    struct section copy = {0};
    for (const struct listing *listing = NULL; (listing = section_next(section, listing));) {
        if (keeps(listing, context)) {
            section_append(&copy, listing, listing->text);
        }
    }
    return copy;
}

struct section *manifest_section(struct manifest *manifest, uint64_t step)
{
    if (step >= manifest->step_count) {
        size_t count = step + step / 8 + 1;
        manifest->steps = resized(manifest->steps, count, sizeof *manifest->steps);
        while (manifest->step_count < count) {
            manifest->steps[manifest->step_count++] = (struct section){0};
        }
    }
    return &manifest->steps[step];
}

void manifest_free(struct manifest *manifest)
{
    for (size_t step = 0; step < manifest->step_count; step++) {
        section_free(&manifest->steps[step]);
    }
    free(manifest->steps);
    *manifest = (struct manifest){0};
}

const struct listing *manifest_next(const struct manifest *manifest, const struct listing *listing)
{
    for (size_t step = listing ? listing->step : 0; step < manifest->step_count; step++) {
        listing = section_next(&manifest->steps[step], listing);
        if (listing) {
            return listing;
        }
    }
    return NULL;
}

const struct listing *manifest_find(const struct manifest *manifest, uint64_t step, uint64_t key)
{
    if (step >= manifest->step_count) {
        return NULL;
    }
    const struct listing *listing = section_next(&manifest->steps[step], NULL);
    while (listing && listing->key != key) {
        listing = section_next(&manifest->steps[step], listing);
    }
    return listing;
}

static bool is_plausible(const struct snapshot *snapshot)
{
    return snapshot->serial == 0
               ? !snapshot->parts && !snapshot->has_luggage
               : (snapshot->ranks > 0 && snapshot->ranks <= 1 << RANK_BITS && snapshot->parts > 0 &&
                  snapshot->parts <= UINT32_MAX && snapshot->has_luggage <= 1);
}

static int parse(struct manifest *manifest, const struct section *file)
{
    const struct manifest_header *header = (const struct manifest_header *)file->words;
    if (file->length < 2 || memcmp(file->words, MAGIC, 8) != 0) {
        return EBADMSG;
    }
    if (file->words[1] != CHECKPOINT_VERSION) {
        return EPROTO;
    }
    size_t position = HEADER_WORDS;
    while (position + LISTING_WORDS <= file->length) {
        const struct listing *listing = (const struct listing *)(file->words + position);
        position += LISTING_WORDS;
        if (listing->text_words == 0 || listing->text_words > file->length - position ||
            listing->text[8 * listing->text_words - 1] != '\0' || listing->step >= MOST_STEPS ||
            !is_plausible(&listing->snapshot)) {
            return EBADMSG;
        }
        section_append(manifest_section(manifest, listing->step), listing, listing->text);
        position += listing->text_words;
    }
    if (position != file->length) {
        return EBADMSG;
    }
    memcpy(manifest->aspects, header->aspects, sizeof manifest->aspects);
    return 0;
}

static int read_file(struct section *file, int folder)
{
    struct archive archive = archive_open(folder, NAME);
    for (const uint64_t *words; (words = archive_peek(&archive, 1));) {
        size_t count = archive.length - archive.position;
        memcpy(section_extend(file, count), words, 8 * count);
        archive_skip(&archive, count);
    }
    return archive_close(&archive);
}

int manifest_read(struct manifest *manifest, int folder, struct transport *transport)
{
    *manifest = (struct manifest){0};
    struct section file = {0};
    int fault = transport && transport->rank ? 0 : read_file(&file, folder);
    fault = (int)over_ranks(transport, REDUCE_MAX, (uint64_t)fault);
    size_t length = over_ranks(transport, REDUCE_MAX, file.length);
    if (!fault && transport && length) {
        section_extend(&file, length - file.length);
        transport->broadcast(transport, 0, file.words, 8 * length);
    }
    fault = fault ? fault : parse(manifest, &file);
    section_free(&file);
    return fault;
}

static void put_words(struct archive *archive, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t word = 0;
        memcpy(&word, (const char *)words + 8 * i, sizeof word);
        archive_put(archive, word);
    }
}

int manifest_write(const struct manifest *manifest, int folder)
{
    struct manifest_header header = {MAGIC, .version = CHECKPOINT_VERSION};
    memcpy(header.aspects, manifest->aspects, sizeof header.aspects);
    struct archive archive = archive_create(folder, DRAFT_NAME);
    put_words(&archive, &header, HEADER_WORDS);
    for (size_t step = 0; step < manifest->step_count; step++) {
        put_words(&archive, manifest->steps[step].words, manifest->steps[step].length);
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
