#include "parallel/checkpoint_state.h"

#include "parallel/engine.h"
#include "parallel/machine.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Less work than this is not worth waiting for the disk. */
static const double WORTH_NOTING_SECONDS = 1;
/* How long a limit waits for the work that is under way. */
static const double PATIENCE_SECONDS = 10;
enum { COMPLAINT_BYTES = 256 };

void checkpoint_complain(const struct checkpoint *checkpoint, const char *format, ...)
{
    char cause[COMPLAINT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    checkpoint->settings.complain(checkpoint->settings.context, cause);
}

void checkpoint_refuse_file(const struct checkpoint *checkpoint, const char *name, int fault)
{
    if (fault == EBADMSG || fault == ENOENT) {
        checkpoint_complain(
            checkpoint, "this checkpoint is damaged: %s is %s; remove the folder to start afresh",
            name, fault == ENOENT ? "missing" : "cut short or corrupt");
    } else if (fault == EPROTO) {
        checkpoint_complain(checkpoint, "this checkpoint's format is not version %d",
                            CHECKPOINT_VERSION);
    } else {
        checkpoint_complain(checkpoint, "cannot read the checkpoint: %s: %s", name,
                            strerror(fault));
    }
}

uint64_t checkpoint_reduce(const struct checkpoint *checkpoint, enum reduction how, uint64_t value)
{
    return over_ranks(checkpoint->settings.transport, how, value);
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

void checkpoint_prepare_parts(const struct checkpoint *checkpoint)
{
    if (!checkpoint->is_on_disk && checkpoint_rank(checkpoint) == 0) {
        manifest_write(&checkpoint->manifest, checkpoint->folder);
    }
}

static bool write_manifest(struct checkpoint *self, int fault)
{
    fault = checkpoint_any_fault(self, fault);
    if (!fault) {
        fault = checkpoint_any_fault(
            self, checkpoint_rank(self) == 0 ? manifest_write(&self->manifest, self->folder) : 0);
    }
    if (fault) {
        checkpoint_complain(self, "cannot save the checkpoint: %s%s", strerror(fault),
                            self->is_on_disk ? "; the previous one is kept" : "");
    } else {
        self->is_on_disk = true;
        self->has_unwritten_notes = false;
    }
    self->last_write = machine_seconds();
    return !fault;
}

static void remove_strays(const struct checkpoint *self)
{
    if (checkpoint_rank(self) == 0) {
        parts_find_strays(self, true);
    }
}

static void set_section(struct section *place, struct section section)
{
    section_free(place);
    *place = section;
}

/* Takes the section, which becomes the step's if it reaches the disk. */
static bool commit_section(struct checkpoint *self, struct section section, int fault)
{
    struct section *place = checkpoint_section(self);
    struct section former = *place;
    *place = section;
    bool is_written = write_manifest(self, fault);
    if (is_written) {
        section_free(&former);
    } else {
        set_section(place, former);
    }
    remove_strays(self);
    return is_written;
}

static bool has_another_key(const struct listing *listing, const void *key)
{
    return listing->key != *(const uint64_t *)key;
}

static struct section section_with(struct checkpoint *self, uint64_t key, struct snapshot snapshot,
                                   const char *text)
{
    struct section section = section_filter(checkpoint_section(self), has_another_key, &key);
    section_append(&section, &(struct listing){self->step, key, .snapshot = snapshot}, text);
    return section;
}

bool checkpoint_commit(struct checkpoint *checkpoint, uint64_t key, struct snapshot snapshot,
                       int fault)
{
    return commit_section(checkpoint, section_with(checkpoint, key, snapshot, NULL), fault);
}

void checkpoint_release(struct checkpoint *checkpoint)
{
    if (checkpoint->folder >= 0) {
        close(checkpoint->folder);
    }
    manifest_free(&checkpoint->manifest);
    free(checkpoint);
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

static bool has_snapshot(const struct section *section)
{
    const struct listing *listing = section_next(section, NULL);
    while (listing && is_note(listing, NULL)) {
        listing = section_next(section, listing);
    }
    return listing;
}

/* False if there were none. */
static bool drop_snapshots(struct manifest *manifest)
{
    bool had_any = false;
    for (size_t step = 0; step < manifest->step_count; step++) {
        struct section *section = &manifest->steps[step];
        if (has_snapshot(section)) {
            had_any = true;
            set_section(section, section_filter(section, is_note, NULL));
        }
    }
    return had_any;
}

void checkpoint_close(struct checkpoint *checkpoint, bool is_answered)
{
    if (!checkpoint) {
        return;
    }
    bool is_over =
        is_answered && !checkpoint->step_is_cut_short && !checkpoint->earlier_step_was_cut_short;
    bool is_due = (is_over && drop_snapshots(&checkpoint->manifest)) ||
                  (checkpoint->has_unwritten_notes &&
                   (checkpoint->is_on_disk || is_worth_noting(checkpoint)));
    if (is_due && write_manifest(checkpoint, 0)) {
        remove_strays(checkpoint);
    }
    checkpoint_release(checkpoint);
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

void checkpoint_finish_step(struct checkpoint *checkpoint, uint64_t key, const char *note)
{
    if (checkpoint->step_is_cut_short) {
        return;
    }
    struct section section = {0};
    section_append(&section, &(struct listing){checkpoint->step, .key = key}, note);
    if (has_snapshot(checkpoint_section(checkpoint)) || is_worth_noting(checkpoint)) {
        commit_section(checkpoint, section, 0);
    } else {
        set_section(checkpoint_section(checkpoint), section);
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
        struct section section = section_with(checkpoint, key, (struct snapshot){0}, text);
        set_section(checkpoint_section(checkpoint), section);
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
    int fault = checkpoint_any_fault(checkpoint, archive_close(&archive));
    checkpoint_end_pause(checkpoint, start);
    if (fault) {
        checkpoint_refuse_file(checkpoint, "the luggage", fault);
    }
    return !fault;
}
