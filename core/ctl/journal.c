#include "core/ctl/journal.h"

#include <errno.h>

enum deed_flag { DEED_DONE = 1, DEED_FOUND = 2, DEED_HAS_SETS = 4, DEED_HAS_HISTORY = 8 };

static struct deed *deed_at(const struct journal *self, size_t index)
{
    return self->deeds->pdata[index];
}

static struct deed *add_deed(struct journal *self, uint64_t key)
{
    struct deed *deed = g_new0(struct deed, 1);
    deed->key = key;
    g_ptr_array_add(self->deeds, deed);
    return deed;
}

void journal_provide(const struct journal *journal, struct ledger ***sets)
{
    *sets = *sets ? *sets : g_new0(struct ledger *, journal->findings->vertex_count + 1);
}

void journal_release(const struct journal *journal, struct ledger ***sets)
{
    for (size_t i = 0; *sets && i < journal->findings->vertex_count; i++) {
        ledger_release(&(*sets)[i]);
    }
    g_clear_pointer(sets, g_free);
}

void journal_spend(const struct journal *journal, struct ledger **sets)
{
    for (size_t i = 0; i < journal->deeds->len; i++) {
        if (deed_at(journal, i)->sets == sets) {
            journal_release(journal, &deed_at(journal, i)->sets);
        }
    }
}

static void end_pass(struct journal *self)
{
    struct desk *desks = self->pass.desks;
    for (size_t i = 0; desks && i < self->findings->vertex_count; i++) {
        ledger_release(&desks[i].inbox);
        ledger_release(&desks[i].outbox);
    }
    g_free(desks);
    self->pass = (struct pass){.series = &self->series};
    self->series.is_suspended = false;
}

static void drop_last(struct journal *self)
{
    g_autofree struct deed *deed = g_ptr_array_steal_index(self->deeds, self->deeds->len - 1);
    journal_release(self, &deed->sets);
    journal_release(self, &deed->history);
    end_pass(self);
}

struct deed *journal_deed(struct journal *journal, uint64_t key)
{
    size_t count = journal->deeds->len;
    for (size_t i = 0; i < count; i++) {
        if (deed_at(journal, i)->key == key) {
            return deed_at(journal, i);
        }
    }
    if (count && !deed_at(journal, count - 1)->is_done) {
        drop_last(journal);
    }
    return add_deed(journal, key);
}

void journal_finish(struct journal *journal, struct deed *deed)
{
    if (!deed->is_done) {
        deed->is_done = true;
        end_pass(journal);
    }
}

static void pack_head(void *context, struct parcel *out)
{
    struct journal *self = context;
    parcel_put(out, (uint64_t)atomic_load(&self->findings->patience));
    parcel_put(out, pass_has_withheld(&self->pass, self->findings));
    parcel_put(out, self->pass.most_bounds);
    parcel_put(out, self->pass.desks != NULL);
    for (size_t i = 0; i < self->deeds->len; i++) {
        const struct deed *deed = deed_at(self, i);
        parcel_put(out, deed->key);
        parcel_put(out, (deed->is_done ? DEED_DONE : 0) | (deed->is_found ? DEED_FOUND : 0) |
                            (deed->sets ? DEED_HAS_SETS : 0) |
                            (deed->history ? DEED_HAS_HISTORY : 0));
    }
}

static void unpack_head(void *context, struct parcel *in)
{
    struct journal *self = context;
    atomic_store(&self->findings->patience, (int64_t)parcel_get(in));
    atomic_store(&self->pass.has_withheld, parcel_get(in));
    self->pass.most_bounds = parcel_get(in);
    if (parcel_get(in)) {
        self->pass.desks = g_new0(struct desk, self->findings->vertex_count + 1);
    }
    while (parcel_left(in)) {
        struct deed *deed = add_deed(self, parcel_get(in));
        uint64_t flags = parcel_get(in);
        deed->is_done = flags & DEED_DONE;
        deed->is_found = flags & DEED_FOUND;
        if (flags & DEED_HAS_SETS) {
            journal_provide(self, &deed->sets);
        }
        if (flags & DEED_HAS_HISTORY) {
            journal_provide(self, &deed->history);
        }
    }
}

/* The one place that says which ledgers a vertex has, and in what order they are saved. */
static void each_ledger(const struct journal *self, size_t vertex, struct parcel *parcel,
                        void (*visit)(const struct journal *, struct ledger **, struct parcel *))
{
    for (size_t i = 0; i < self->deeds->len; i++) {
        const struct deed *deed = deed_at(self, i);
        if (deed->sets) {
            visit(self, &deed->sets[vertex], parcel);
        }
        if (deed->history) {
            visit(self, &deed->history[vertex], parcel);
        }
    }
    if (self->pass.desks) {
        visit(self, &self->pass.desks[vertex].inbox, parcel);
        visit(self, &self->pass.desks[vertex].outbox, parcel);
    }
}

static void pack_ledger(const struct journal *self G_GNUC_UNUSED, struct ledger **ledger,
                        struct parcel *out)
{
    parcel_put(out, *ledger ? (*ledger)->length : 0);
    if (*ledger) {
        parcel_add(out, (*ledger)->words, (*ledger)->length * sizeof(uint64_t));
    }
}

static void unpack_ledger(const struct journal *self, struct ledger **ledger, struct parcel *in)
{
    size_t length = parcel_get(in);
    const uint64_t *entries = parcel_take(in, length);
    if (entries && !entries_are_sound(self->space, entries, length)) {
        in->fault = EBADMSG;
    } else if (entries && length == 1 && entries[0] == entry_head(0, 0)) {
        ledger_add(self->space, ledger, 0, NULL, 0); /* which takes no memory */
    } else if (entries && length && !ledger_append(self->space, ledger, entries, length)) {
        in->fault = ENOMEM;
    }
}

static void pack(void *context, const struct vertex *vertex, struct parcel *out)
{
    const struct journal *self = context;
    size_t number = vertex_number(vertex);
    parcel_put(out, vertex->value.word % (1 << VERTEX_FLAG_BITS));
    parcel_put(out, self->pass.desks ? self->pass.desks[number].distance : 0);
    each_ledger(self, number, out, pack_ledger);
}

static void unpack(void *context, struct vertex *vertex, struct parcel *in)
{
    const struct journal *self = context;
    size_t number = vertex_number(vertex);
    vertex->value.word |= parcel_get(in) % (1 << VERTEX_FLAG_BITS);
    uint32_t distance = (uint32_t)parcel_get(in);
    if (self->pass.desks) {
        self->pass.desks[number].distance = distance;
    }
    each_ledger(self, number, in, unpack_ledger);
}

/* A vertex whose zones have failed tells no news, so nothing else need have ended the run. */
static bool is_sound(void *context)
{
    const struct journal *self = context;
    uint64_t troubles = 0;
    for (size_t i = 0; i < TROUBLES; i++) {
        troubles |= atomic_load(&self->findings->troubles[i]);
    }
    return !troubles;
}

enum search_end journal_open(struct journal *journal, struct graph *graph,
                             struct findings *findings, struct zone_space *space)
{
    *journal = (struct journal){findings,
                                space,
                                g_ptr_array_new(),
                                {.series = &journal->series},
                                .series = {formula_identity(findings->formula), journal, pack_head,
                                           unpack_head, pack, unpack, .is_sound = is_sound}};
    return series_resume(&journal->series, graph);
}

void journal_close(struct journal *journal)
{
    while (journal->deeds->len) {
        drop_last(journal);
    }
    end_pass(journal);
    g_ptr_array_unref(journal->deeds);
}
