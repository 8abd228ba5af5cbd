/* The files of snapshots, by name. */
#include "parallel/checkpoint_state.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SERIAL_LETTERS = 16 };

#define PART_PREFIX "part-"

void part_name(struct part part, char name[PART_NAME_BYTES])
{
    static const char *const endings[] = {
        [PART_STATES] = "states", [PART_LINKS] = "links", [PART_LUGGAGE] = "luggage"};
    snprintf(name, PART_NAME_BYTES, PART_PREFIX "%0*" PRIx64 "-%" PRIu64 "-%" PRIu64 ".%s",
             SERIAL_LETTERS, part.serial, part.rank, part.number, endings[part.kind]);
}

static uint64_t stamp_of(struct part part)
{
    return IDENTITY_OF(part.serial, part.rank, part.number, part.kind);
}

struct archive part_create(const struct checkpoint *checkpoint, struct part part)
{
    char name[PART_NAME_BYTES];
    part_name(part, name);
    struct archive archive = archive_create(checkpoint->folder, name);
    archive_put(&archive, stamp_of(part));
    return archive;
}

struct archive part_open(const struct checkpoint *checkpoint, struct part part)
{
    char name[PART_NAME_BYTES];
    part_name(part, name);
    struct archive archive = archive_open(checkpoint->folder, name);
    const uint64_t *stamp = archive_peek(&archive, 1);
    if (stamp && *stamp == stamp_of(part)) {
        archive_skip(&archive, 1);
    } else {
        archive_fail(&archive, EBADMSG);
    }
    return archive;
}

static bool is_stray_part(const struct checkpoint *self, const char *name)
{
    if (strncmp(name, PART_PREFIX, strlen(PART_PREFIX)) != 0) {
        return false;
    }
    const char *start = name + strlen(PART_PREFIX);
    char *end = NULL;
    uint64_t serial = strtoull(start, &end, 16);
    const struct listing *listing = manifest_next(&self->manifest, NULL);
    while (listing && listing->snapshot.serial != serial) {
        listing = manifest_next(&self->manifest, listing);
    }
    return !listing && end == start + SERIAL_LETTERS && *end == '-';
}

size_t parts_find_strays(const struct checkpoint *checkpoint, bool removes)
{
    size_t count = 0;
    DIR *folder = opendir(checkpoint->settings.folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        bool is_stray = is_stray_part(checkpoint, entry->d_name);
        count += is_stray;
        if (is_stray && removes) {
            unlinkat(checkpoint->folder, entry->d_name, 0);
        }
    }
    if (folder) {
        closedir(folder);
    }
    return count;
}
