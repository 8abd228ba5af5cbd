/* Takes a folder for a run, and verifies all that is in it. */
#include "parallel/checkpoint_state.h"

#include "parallel/engine.h"
#include "parallel/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* The ranks of a job that has just been killed take a moment to end. */
enum { LOCK_TRIES = 300, LOCK_PAUSE_MICROSECONDS = 10 * 1000 };

static void make_folders(const char *path)
{
    char *copy = strdup(path);
    for (char *slash = copy ? strchr(copy + 1, '/') : NULL; slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(copy, 0777);
        *slash = '/';
    }
    free(copy);
}

static int open_folder(struct checkpoint *self)
{
    self->folder = open(self->settings.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return self->folder < 0 ? errno : 0;
}

/* A file system without locks leaves it to the user. */
static int take_folder(struct checkpoint *self)
{
    const char *path = self->settings.folder;
    make_folders(path);
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || open_folder(self) ||
        access(path, W_OK) != 0) {
        return errno;
    }
    for (unsigned tries = 0; tries < LOCK_TRIES; tries++) {
        if (flock(self->folder, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) {
            return 0;
        }
        usleep(LOCK_PAUSE_MICROSECONDS);
    }
    return EWOULDBLOCK;
}

static bool enter_folder(struct checkpoint *self)
{
    bool is_first = checkpoint_rank(self) == 0;
    int fault = checkpoint_any_fault(self, is_first ? take_folder(self) : 0);
    if (fault) {
        checkpoint_complain(self, "cannot keep a checkpoint here: %s",
                            fault == EWOULDBLOCK ? "another run is using it" : strerror(fault));
        return false;
    }
    fault = checkpoint_any_fault(self, is_first ? 0 : open_folder(self));
    if (fault) {
        checkpoint_complain(self, "the checkpoint must be in a folder that all ranks share: %s",
                            strerror(fault));
    }
    return !fault;
}

static bool is_of_this_run(const struct checkpoint *self)
{
    static const char *const differences[] = {
        [ASPECT_MODEL] = "for another model",
        [ASPECT_CONSTANTS] = "with other -D options",
        [ASPECT_QUERIES] = "for other queries",
        [ASPECT_OPTIONS] = "with another command or other options",
    };
    for (enum aspect aspect = 0; aspect < ASPECT_COUNT; aspect++) {
        if (self->manifest.aspects[aspect] != self->settings.aspects[aspect]) {
            checkpoint_complain(self,
                                "this checkpoint was saved %s; remove it, or name another folder",
                                differences[aspect]);
            return false;
        }
    }
    return true;
}

static int verify_part(const struct checkpoint *self, struct part part)
{
    struct archive archive = part_open(self, part);
    while (archive_peek(&archive, 1)) {
        archive_skip(&archive, archive.length - archive.position);
    }
    return archive_close(&archive);
}

/* The luggage comes after all the pairs. */
static struct part nth_part(const struct snapshot *snapshot, uint64_t index)
{
    uint64_t file = index / snapshot->ranks;
    return file < 2 * snapshot->parts
               ? (struct part){snapshot->serial, index % snapshot->ranks, file / 2, file % 2}
               : (struct part){snapshot->serial, .kind = PART_LUGGAGE};
}

static bool is_sound(const struct checkpoint *self, const struct snapshot *snapshot)
{
    enum { FAULT_BITS = 16 };
    uint64_t count = 2 * snapshot->ranks * snapshot->parts + snapshot->has_luggage;
    uint64_t finding = 0; /* index | fault */
    for (uint64_t i = checkpoint_rank(self); i < count && !finding; i += checkpoint_ranks(self)) {
        int fault = verify_part(self, nth_part(snapshot, i));
        finding = fault ? i << FAULT_BITS | (uint64_t)fault : 0;
    }
    finding = checkpoint_reduce(self, REDUCE_MAX, finding);
    if (finding) {
        char name[PART_NAME_BYTES];
        part_name(nth_part(snapshot, finding >> FAULT_BITS), name);
        checkpoint_refuse_file(self, name, (int)(finding % (1 << FAULT_BITS)));
    }
    return !finding;
}

static bool adopt_contents(struct checkpoint *self)
{
    int fault = manifest_read(&self->manifest, self->folder, self->settings.transport);
    if (fault == ENOENT) {
        memcpy(self->manifest.aspects, self->settings.aspects, sizeof self->manifest.aspects);
        if (!checkpoint_any_fault(self,
                                  checkpoint_rank(self) == 0 && parts_find_strays(self, false))) {
            return true;
        }
    }
    if (fault) {
        checkpoint_refuse_file(self, "the manifest", fault);
        return false;
    }
    self->was_on_disk = self->is_on_disk = true;
    bool is_good = is_of_this_run(self);
    for (const struct listing *listing = NULL;
         is_good && (listing = manifest_next(&self->manifest, listing));) {
        is_good = is_sound(self, &listing->snapshot);
    }
    return is_good;
}

struct checkpoint *checkpoint_open(const struct checkpoint_settings *settings)
{
    struct checkpoint *self = search_allocate(sizeof *self);
    *self = (struct checkpoint){*settings, .folder = -1};
    double start = checkpoint_begin_pause(self);
    bool is_open = enter_folder(self) && adopt_contents(self);
    checkpoint_end_pause(self, start);
    if (!is_open) {
        checkpoint_release(self);
        return NULL;
    }
    if (checkpoint_rank(self) == 0) {
        parts_find_strays(self, true);
    }
    self->last_write = machine_seconds();
    self->cadence = cadence_start(settings->interval, self->last_write);
    return self;
}
