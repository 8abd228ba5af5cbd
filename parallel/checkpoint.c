#include "parallel/checkpoint_state.h"

#include "parallel/engine.h"
#include "parallel/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Less work than this is not worth waiting for the disk. */
static const double WORTH_NOTING_SECONDS = 1;
/* How long a limit waits for the work that is under way. */
static const double PATIENCE_SECONDS = 10;
/* The ranks of a job that has just been killed take a moment to end. */
enum { LOCK_TRIES = 300, LOCK_PAUSE_MICROSECONDS = 10 * 1000 };
enum { SERIAL_LETTERS = 16, NAME_BYTES = 80, COMPLAINT_BYTES = 256 };

#define PART_PREFIX "part-"

void checkpoint_complain(const struct checkpoint *checkpoint, const char *format, ...)
{
    char cause[COMPLAINT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    checkpoint->settings.complain(checkpoint->settings.context, cause);
}

uint64_t checkpoint_reduce(const struct checkpoint *checkpoint, enum reduction how, uint64_t value)
{
    struct transport *transport = checkpoint->settings.transport;
    if (transport) {
        transport->reduce(transport, how, &value, 1);
    }
    return value;
}

double checkpoint_begin_pause(const struct checkpoint *checkpoint)
{
    if (checkpoint->settings.note_pause) {
        checkpoint->settings.note_pause(true);
    }
    return machine_seconds();
}

double checkpoint_end_pause(const struct checkpoint *checkpoint, double start)
{
    double seconds = machine_seconds() - start;
    machine_discount(seconds);
    if (checkpoint->settings.note_pause) {
        checkpoint->settings.note_pause(false);
    }
    return seconds;
}

static int any_fault(const struct checkpoint *self, int fault)
{
    return (int)checkpoint_reduce(self, REDUCE_MAX, (uint64_t)fault);
}

static void name_part(struct part part, char name[NAME_BYTES])
{
    static const char *const endings[] = {
        [PART_STATES] = "states", [PART_LINKS] = "links", [PART_LUGGAGE] = "luggage"};
    snprintf(name, NAME_BYTES, PART_PREFIX "%0*" PRIx64 "-%" PRIu64 "-%" PRIu64 ".%s",
             SERIAL_LETTERS, part.serial, part.rank, part.number, endings[part.kind]);
}

static uint64_t stamp_of(struct part part)
{
    return IDENTITY_OF(part.serial, part.rank, part.number, part.kind);
}

struct archive part_create(const struct checkpoint *checkpoint, struct part part)
{
    char name[NAME_BYTES];
    name_part(part, name);
    struct archive archive = archive_create(checkpoint->folder, name);
    archive_put(&archive, stamp_of(part));
    return archive;
}

struct archive part_open(const struct checkpoint *checkpoint, struct part part)
{
    char name[NAME_BYTES];
    name_part(part, name);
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

/* Only while the manifest on the disk lists no other snapshots than this run's. Gives their number.
 */
static size_t find_strays(const struct checkpoint *self, bool removes)
{
    size_t count = 0;
    DIR *folder = opendir(self->settings.folder);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        bool is_stray = is_stray_part(self, entry->d_name);
        count += is_stray;
        if (is_stray && removes) {
            unlinkat(self->folder, entry->d_name, 0);
        }
    }
    if (folder) {
        closedir(folder);
    }
    return count;
}

void checkpoint_prepare_parts(const struct checkpoint *checkpoint)
{
    if (!checkpoint->is_on_disk && checkpoint_rank(checkpoint) == 0) {
        manifest_write(&checkpoint->manifest, checkpoint->folder);
    }
}

/* Takes the manifest, which becomes the run's if it reaches the disk. */
static bool replace_manifest(struct checkpoint *self, struct manifest manifest, int fault)
{
    bool is_writer = checkpoint_rank(self) == 0;
    fault = any_fault(self, fault);
    fault =
        fault ? fault : any_fault(self, is_writer ? manifest_write(&manifest, self->folder) : 0);
    if (fault) {
        checkpoint_complain(self, "cannot save the checkpoint: %s%s", strerror(fault),
                            self->is_on_disk ? "; the previous one is kept" : "");
        manifest_free(&manifest);
    } else {
        manifest_free(&self->manifest);
        self->manifest = manifest;
        self->is_on_disk = true;
        self->has_unwritten_notes = false;
    }
    if (is_writer) {
        find_strays(self, true);
    }
    self->last_write = machine_seconds();
    return !fault;
}

static bool is_another(const struct listing *listing, const void *context)
{
    const struct listing *other = context;
    return listing->step != other->step || listing->key != other->key;
}

static struct manifest manifest_with(const struct checkpoint *self, uint64_t key,
                                     struct snapshot snapshot, const char *text)
{
    struct listing listing = {self->step, key, .snapshot = snapshot};
    struct manifest manifest = manifest_filter(&self->manifest, is_another, &listing);
    manifest_append(&manifest, &listing, text);
    return manifest;
}

bool checkpoint_commit(struct checkpoint *checkpoint, uint64_t key, struct snapshot snapshot,
                       int fault)
{
    return replace_manifest(checkpoint, manifest_with(checkpoint, key, snapshot, NULL), fault);
}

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
    int fault = any_fault(self, is_first ? take_folder(self) : 0);
    if (fault) {
        checkpoint_complain(self, "cannot keep a checkpoint here: %s",
                            fault == EWOULDBLOCK ? "another run is using it" : strerror(fault));
        return false;
    }
    fault = any_fault(self, is_first ? 0 : open_folder(self));
    if (fault) {
        checkpoint_complain(self, "the checkpoint must be in a folder that all ranks share: %s",
                            strerror(fault));
    }
    return !fault;
}

static int share_manifest(struct checkpoint *self)
{
    struct manifest *manifest = &self->manifest;
    int fault = any_fault(self, checkpoint_rank(self) ? 0 : manifest_read(manifest, self->folder));
    struct transport *transport = self->settings.transport;
    if (!fault && transport) {
        manifest_resize(manifest, checkpoint_reduce(self, REDUCE_MAX, manifest->length));
        transport->broadcast(transport, 0, manifest->words, 8 * manifest->length);
    }
    return fault;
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
        if (manifest_header(&self->manifest)->aspects[aspect] != self->settings.aspects[aspect]) {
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

static void refuse_file(const struct checkpoint *self, const char *name, int fault)
{
    if (fault == EBADMSG || fault == ENOENT) {
        checkpoint_complain(
            self, "this checkpoint is damaged: %s is %s; remove the folder to start afresh", name,
            fault == ENOENT ? "missing" : "cut short or corrupt");
    } else if (fault == EPROTO) {
        checkpoint_complain(self, "this checkpoint's format is not version %d", CHECKPOINT_VERSION);
    } else {
        checkpoint_complain(self, "cannot read the checkpoint: %s: %s", name, strerror(fault));
    }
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
        char name[NAME_BYTES];
        name_part(nth_part(snapshot, finding >> FAULT_BITS), name);
        refuse_file(self, name, (int)(finding % (1 << FAULT_BITS)));
    }
    return !finding;
}

static bool adopt_contents(struct checkpoint *self)
{
    int fault = share_manifest(self);
    if (fault == ENOENT) {
        manifest_free(&self->manifest);
        self->manifest = manifest_new(self->settings.aspects);
        if (!any_fault(self, checkpoint_rank(self) == 0 && find_strays(self, false))) {
            return true;
        }
    }
    if (fault) {
        refuse_file(self, "the manifest", fault);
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

static void release(struct checkpoint *self)
{
    if (self->folder >= 0) {
        close(self->folder);
    }
    manifest_free(&self->manifest);
    free(self);
}

struct checkpoint *checkpoint_open(const struct checkpoint_settings *settings)
{
    struct checkpoint *self = search_allocate(sizeof *self);
    *self = (struct checkpoint){*settings, .folder = -1};
    double start = checkpoint_begin_pause(self);
    bool is_open = enter_folder(self) && adopt_contents(self);
    checkpoint_end_pause(self, start);
    if (!is_open) {
        release(self);
        return NULL;
    }
    if (checkpoint_rank(self) == 0) {
        find_strays(self, true);
    }
    self->last_write = machine_seconds();
    self->cadence = cadence_start(settings->interval, self->last_write);
    return self;
}

static bool is_worth_noting(const struct checkpoint *self)
{
    return checkpoint_reduce(self, REDUCE_MAX,
                             machine_seconds() - self->last_write >= WORTH_NOTING_SECONDS);
}

static bool is_note(const struct listing *listing, const void *context)
{
    (void)context;
    return !listing->snapshot.serial;
}

static bool is_anything(const struct listing *listing, const void *context)
{
    (void)listing;
    (void)context;
    return true;
}

void checkpoint_close(struct checkpoint *checkpoint, bool is_answered)
{
    if (!checkpoint) {
        return;
    }
    struct manifest last = manifest_filter(&checkpoint->manifest,
                                           is_answered && !checkpoint->step_is_cut_short &&
                                                   !checkpoint->earlier_step_was_cut_short
                                               ? is_note
                                               : is_anything,
                                           NULL);
    if (last.length < checkpoint->manifest.length ||
        (checkpoint->has_unwritten_notes &&
         (checkpoint->is_on_disk || is_worth_noting(checkpoint)))) {
        replace_manifest(checkpoint, last, 0);
    } else {
        manifest_free(&last);
    }
    release(checkpoint);
}

bool checkpoint_has_resumed(const struct checkpoint *checkpoint)
{
    return checkpoint->was_on_disk && checkpoint->has_resumed;
}

const char *checkpoint_begin_step(struct checkpoint *checkpoint, uint64_t step, uint64_t key)
{
    checkpoint->step = step;
    checkpoint->earlier_step_was_cut_short |= checkpoint->step_is_cut_short;
    checkpoint->step_is_cut_short = false;
    checkpoint->patience_end = 0;
    const struct listing *note = manifest_find(&checkpoint->manifest, step, key);
    checkpoint->has_resumed |= note != NULL;
    return note ? note->text : NULL;
}

static bool is_of_another_step(const struct listing *listing, const void *step)
{
    return listing->step != *(const uint64_t *)step;
}

static bool has_snapshot(const struct checkpoint *self)
{
    const struct listing *listing = manifest_next(&self->manifest, NULL);
    while (listing && !(listing->step == self->step && listing->snapshot.serial)) {
        listing = manifest_next(&self->manifest, listing);
    }
    return listing;
}

void checkpoint_finish_step(struct checkpoint *checkpoint, uint64_t key, const char *note)
{
    if (checkpoint->step_is_cut_short) {
        return;
    }
    struct manifest manifest =
        manifest_filter(&checkpoint->manifest, is_of_another_step, &checkpoint->step);
    manifest_append(&manifest, &(struct listing){checkpoint->step, .key = key}, note);
    if (has_snapshot(checkpoint) || is_worth_noting(checkpoint)) {
        replace_manifest(checkpoint, manifest, 0);
    } else {
        manifest_free(&checkpoint->manifest);
        checkpoint->manifest = manifest;
        checkpoint->has_unwritten_notes = true;
    }
}

bool checkpoint_is_cut_short(const struct checkpoint *checkpoint)
{
    return checkpoint && checkpoint->step_is_cut_short;
}

void checkpoint_set_cut_short(struct checkpoint *checkpoint, bool is_cut_short)
{
    if (checkpoint) {
        checkpoint->step_is_cut_short = is_cut_short;
        checkpoint->patience_end = 0;
    }
}

double checkpoint_interval(const struct checkpoint *checkpoint)
{
    return cadence_interval(&checkpoint->cadence);
}

static const struct listing *find(const struct checkpoint *self, uint64_t key)
{
    return self ? manifest_find(&self->manifest, self->step, key) : NULL;
}

const char *checkpoint_bookmark(const struct checkpoint *checkpoint, uint64_t key)
{
    const struct listing *listing = find(checkpoint, key);
    return listing ? listing->text : NULL;
}

void checkpoint_set_bookmark(struct checkpoint *checkpoint, uint64_t key, const char *text)
{
    if (checkpoint) {
        struct manifest manifest = manifest_with(checkpoint, key, (struct snapshot){0}, text);
        manifest_free(&checkpoint->manifest);
        checkpoint->manifest = manifest;
    }
}

uint64_t checkpoint_explored(const struct checkpoint *checkpoint, uint64_t identity)
{
    const struct listing *listing = find(checkpoint, identity);
    return listing ? listing->snapshot.explored : 0;
}

bool checkpoint_is_patient(struct checkpoint *checkpoint)
{
    double now = machine_seconds();
    double end = 0;
    return atomic_compare_exchange_strong(&checkpoint->patience_end, &end,
                                          now + PATIENCE_SECONDS) ||
           now <= end;
}

bool checkpoint_holds(const struct checkpoint *checkpoint, uint64_t identity)
{
    return find(checkpoint, identity) != NULL;
}

bool checkpoint_unpack(struct checkpoint *checkpoint, uint64_t identity,
                       bool (*unpack)(void *context, struct archive *archive), void *context)
{
    const struct listing *listing = find(checkpoint, identity);
    if (!listing) {
        return true;
    }
    double start = checkpoint_begin_pause(checkpoint);
    struct archive archive =
        part_open(checkpoint, (struct part){listing->snapshot.serial, .kind = PART_LUGGAGE});
    if (!unpack(context, &archive)) {
        archive_fail(&archive, EBADMSG);
    }
    int fault = any_fault(checkpoint, archive_close(&archive));
    checkpoint_end_pause(checkpoint, start);
    if (fault) {
        refuse_file(checkpoint, "the luggage", fault);
    }
    return !fault;
}
