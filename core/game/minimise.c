#include "core/game/strategy.h"

#include <string.h>

#define DROPPED UINT32_MAX

struct minimiser {
    const struct strategy *strategy;
    struct predecessors before;
    struct pace *pace;
    size_t row_bytes;
    uint32_t *classes; /* by location; or DROPPED */
    uint32_t *sizes;   /* by class */
    uint32_t class_count;
    clock_set *live; /* by location: the clocks that may be read before they are reset */
    char *rows;      /* of one location */
};

static struct row *row_at(const struct minimiser *self, size_t index)
{
    return (struct row *)(self->rows + index * self->row_bytes);
}

static bool share_clocks(const struct row *a, const struct row *b, size_t clock_count)
{
    bool are_same = a->letter == b->letter;
    for (size_t i = 0; are_same && i < clock_count; i++) {
        are_same = a->box[i].from == b->box[i].from && a->box[i].to == b->box[i].to;
    }
    return are_same;
}

/* Whether `count` rows go on where as many end on this clock, and are otherwise the same. */
static bool continues(const struct minimiser *self, size_t earlier, size_t later, size_t count,
                      size_t clock)
{
    size_t rest = (self->strategy->clock_count - clock - 1) * sizeof(struct units);
    for (size_t i = 0; i < count; i++) {
        const struct row *a = row_at(self, earlier + i);
        const struct row *b = row_at(self, later + i);
        if (a->target != b->target || a->feats != b->feats || a->resets != b->resets ||
            a->box[clock].to != b->box[clock].from || !share_clocks(a, b, clock) ||
            memcmp(a->box + clock + 1, b->box + clock + 1, rest) != 0) {
            return false;
        }
    }
    return true;
}

/* A slab is the rows whose boxes agree up to this clock. Gives how many rows are left. */
static size_t join_slabs(const struct minimiser *self, size_t count, size_t clock)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0, last_size = 0; first < count; first = end) {
        do {
            end++;
        } while (end < count && share_clocks(row_at(self, first), row_at(self, end), clock + 1));
        size_t size = end - first;
        if (size == last_size && continues(self, kept - size, first, size, clock)) {
            for (size_t i = kept - size; i < kept; i++) {
                row_at(self, i)->box[clock].to = row_at(self, first)->box[clock].to;
            }
            continue;
        }
        if (kept < first) {
            memmove(row_at(self, kept), row_at(self, first), size * self->row_bytes);
        }
        kept += size;
        last_size = size;
    }
    return kept;
}

/* Writes a location's rows with classes for targets, in the one shortest form. Gives their number.
 */
static size_t spell(const struct minimiser *self, uint32_t location)
{
    const struct strategy *strategy = self->strategy;
    size_t first = strategy_first_row(strategy, location);
    size_t all = strategy_first_row(strategy, location + 1) - first;
    size_t count = 0;
    if (all) {
        memcpy(self->rows, strategy_row(strategy, first), all * self->row_bytes);
    }
    for (size_t i = 0; i < all; i++) {
        struct row *row = row_at(self, i);
        row->resets &= self->live[row->target];
        row->target = self->classes[row->target];
        if (count < i) {
            memcpy(row_at(self, count), row, self->row_bytes);
        }
        count += row->target != DROPPED;
    }
    for (size_t clock = strategy->clock_count; clock-- > 0;) {
        count = join_slabs(self, count, clock);
    }
    return count;
}

static clock_set clocks_read(const struct strategy *strategy, uint32_t location,
                             const clock_set *live)
{
    const struct nature *nature = strategy_nature(strategy, location);
    const int32_t *end = (const int32_t *)nature + strategy_nature_size(strategy, location) / 4;
    uint64_t tested = 0; /* with a bit for the zero clock */
    for (const int32_t *next = nature->ceilings + strategy->clock_count; next < end;) {
        int32_t count = next[2];
        for (next += 3; count > 0; count--, next += 3) {
            tested |= UINT64_C(1) << next[0] | UINT64_C(1) << next[1];
        }
    }
    clock_set read = (clock_set)(tested >> 1);
    for (uint32_t clock = 0; clock < strategy->clock_count; clock++) {
        read |= (clock_set)(nature->ceilings[clock] != ALL_UNITS) << clock;
    }
    for (size_t i = strategy_first_row(strategy, location);
         i < strategy_first_row(strategy, location + 1); i++) {
        const struct row *row = strategy_row(strategy, i);
        read |= live[row->target] & ~row->resets;
        for (uint32_t clock = 0; clock < strategy->clock_count; clock++) {
            read |= (clock_set)(row->box[clock].from > 0 || row->box[clock].to != ALL_UNITS)
                    << clock;
        }
    }
    return read;
}

/* The locations whose successors have changed. */
struct agenda {
    uint32_t *locations;
    bool *is_listed;
    size_t count;
};

static struct agenda agenda_of_all(uint32_t size)
{
    struct agenda agenda = {g_new(uint32_t, size), g_new(bool, size), size};
    for (uint32_t i = 0; i < size; i++) {
        agenda.locations[i] = i;
        agenda.is_listed[i] = true;
    }
    return agenda;
}

static void agenda_add_sources(struct agenda *agenda, const struct predecessors *before,
                               uint32_t target)
{
    for (size_t i = before->starts[target]; i < before->starts[target + 1]; i++) {
        if (!agenda->is_listed[before->sources[i]]) {
            agenda->is_listed[before->sources[i]] = true;
            agenda->locations[agenda->count++] = before->sources[i];
        }
    }
}

/* A long agenda goes faster in the order of memory. */
static void agenda_sort(struct agenda *agenda, uint32_t size)
{
    enum { LONG_SHARE = 16 };
    size_t count = 0;
    for (uint32_t i = 0; agenda->count > size / LONG_SHARE && count < agenda->count; i++) {
        agenda->locations[count] = i;
        count += agenda->is_listed[i];
    }
}

static void agenda_release(struct agenda *agenda)
{
    g_free(agenda->locations);
    g_free(agenda->is_listed);
}

/* Gives whether some reset is then not needed. */
static bool find_live_clocks(struct minimiser *self)
{
    const struct strategy *strategy = self->strategy;
    struct agenda agenda = agenda_of_all(strategy_size(strategy));
    while (agenda.count) {
        uint32_t location = agenda.locations[--agenda.count];
        clock_set read = clocks_read(strategy, location, self->live);
        agenda.is_listed[location] = false;
        if (read != self->live[location]) {
            self->live[location] = read;
            agenda_add_sources(&agenda, &self->before, location);
        }
    }
    agenda_release(&agenda);
    bool has_spare_reset = false;
    for (size_t i = 0; i < strategy->rows->len; i++) {
        const struct row *row = strategy_row(strategy, i);
        has_spare_reset |= (row->resets & ~self->live[row->target]) != 0;
    }
    return has_spare_reset;
}

/* The locations of one class that a round spells alike. */
struct faction {
    uint32_t old_class, size, new_class;
};

/* What a round knows of a class. */
struct split {
    uint32_t unsettled; /* how many of its locations were spelled */
    uint32_t largest;   /* faction, plus 1 */
};

struct round {
    struct catalogue spellings;
    struct faction *factions;
    uint32_t *members; /* the faction of each location of the round */
    struct split *splits;
};

static void form_factions(struct minimiser *self, struct round *round, const uint32_t *locations,
                          size_t count)
{
    catalogue_empty(&round->spellings);
    for (size_t i = 0; i < count; i++) {
        uint32_t class = self->classes[locations[i]];
        size_t bytes = spell(self, locations[i]) * self->row_bytes;
        memcpy(self->rows + bytes, &class, sizeof class);
        uint32_t known = round->spellings.count;
        uint32_t number = catalogue_add(&round->spellings, self->rows, bytes + sizeof class);
        struct faction *faction = &round->factions[number];
        struct split *split = &round->splits[class];
        *faction = (struct faction){class, number == known ? 1 : faction->size + 1, class};
        round->members[i] = number;
        split->unsettled++;
        if (!split->largest || faction->size > round->factions[split->largest - 1].size) {
            split->largest = number + 1;
        }
        pace_affords(self->pace, bytes + self->row_bytes);
    }
}

/* A class stays with the locations that no change has touched, or else with its largest faction. */
static void split_classes(struct minimiser *self, struct round *round)
{
    for (uint32_t i = 0; i < round->spellings.count; i++) {
        struct faction *faction = &round->factions[i];
        const struct split *split = &round->splits[faction->old_class];
        if (split->largest != i + 1 || split->unsettled < self->sizes[faction->old_class]) {
            faction->new_class = self->class_count++;
        }
    }
    for (uint32_t i = 0; i < round->spellings.count; i++) {
        const struct faction *faction = &round->factions[i];
        self->sizes[faction->old_class] -= faction->size;
        self->sizes[faction->new_class] += faction->size;
        round->splits[faction->old_class] = (struct split){0};
    }
}

static void refine(struct minimiser *self)
{
    uint32_t size = strategy_size(self->strategy);
    struct agenda agenda = agenda_of_all(size);
    uint32_t *locations = g_new(uint32_t, size);
    struct round round = {.factions = g_new0(struct faction, size),
                          .members = g_new(uint32_t, size),
                          .splits = g_new0(struct split, size)};
    while (agenda.count && !pace_has_stopped(self->pace)) {
        size_t count = 0;
        agenda_sort(&agenda, size);
        for (size_t i = 0; i < agenda.count; i++) {
            uint32_t location = agenda.locations[i];
            agenda.is_listed[location] = false;
            locations[count] = location;
            count += self->classes[location] != DROPPED && self->sizes[self->classes[location]] > 1;
        }
        agenda.count = 0;
        form_factions(self, &round, locations, count);
        split_classes(self, &round);
        for (size_t i = 0; i < count; i++) {
            uint32_t class = round.factions[round.members[i]].new_class;
            if (class != self->classes[locations[i]]) {
                self->classes[locations[i]] = class;
                agenda_add_sources(&agenda, &self->before, locations[i]);
            }
        }
    }
    agenda_release(&agenda);
    catalogue_release(&round.spellings);
    g_free(locations);
    g_free(round.factions);
    g_free(round.members);
    g_free(round.splits);
}

/* And by the distance from acceptance, which saves rounds. */
static void classify_by_nature(struct minimiser *self, bool is_for_language)
{
    const struct strategy *strategy = self->strategy;
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        self->classes[i] =
            !is_for_language || strategy_nature(strategy, i)->is_accepting ? 0 : OUT_OF_REACH;
    }
    strategy_measure(strategy, self->classes);
    struct catalogue kinds = {0};
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        if (self->classes[i] != OUT_OF_REACH) {
            uint32_t kind[] = {g_array_index(strategy->natures, uint32_t, i), self->classes[i]};
            self->classes[i] = catalogue_add(&kinds, kind, sizeof kind);
            self->sizes[self->classes[i]]++;
        }
    }
    self->class_count = kinds.count;
    catalogue_release(&kinds);
}

static struct strategy *quotient(const struct minimiser *self)
{
    const struct strategy *strategy = self->strategy;
    struct strategy *result = strategy_new(strategy->clock_count);
    uint32_t *delegates = g_new0(uint32_t, self->class_count);
    uint32_t *numbers = g_new0(uint32_t, self->class_count); /* plus 1 */
    uint32_t *queue = g_new0(uint32_t, self->class_count + 1);
    uint32_t count = 1;
    catalogue_add_all(&result->feat_lists, &strategy->feat_lists);
    for (uint32_t i = strategy_size(strategy); i-- > 0;) {
        if (self->classes[i] != DROPPED) {
            delegates[self->classes[i]] = i;
            numbers[self->classes[i]] = i == 0;
        }
    }
    for (uint32_t next = 0; next < count; next++) {
        size_t row_count = spell(self, queue[next]);
        for (size_t i = 0; i < row_count; i++) {
            uint32_t class = row_at(self, i)->target;
            if (!numbers[class]) {
                queue[count] = delegates[class];
                numbers[class] = ++count;
            }
            row_at(self, i)->target = numbers[class] - 1;
        }
        g_array_append_vals(result->rows, self->rows, (guint)row_count);
        strategy_end_location(result, strategy_nature(strategy, queue[next]),
                              strategy_nature_size(strategy, queue[next]));
    }
    g_free(delegates);
    g_free(numbers);
    g_free(queue);
    return result;
}

static size_t most_rows(const struct strategy *strategy)
{
    size_t most = 0;
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        most = MAX(most, strategy_first_row(strategy, i + 1) - strategy_first_row(strategy, i));
    }
    return most;
}

/* NULL if the pace ends, or if `is_repeated` and there is no reset to drop. */
static struct strategy *merge(const struct strategy *strategy, bool is_for_language,
                              bool is_repeated, struct pace *pace)
{
    size_t size = strategy_size(strategy);
    struct minimiser self = {strategy,
                             strategy_predecessors(strategy),
                             pace,
                             strategy_row_bytes(strategy),
                             .classes = g_new(uint32_t, size),
                             .sizes = g_new0(uint32_t, size),
                             .live = g_new0(clock_set, size),
                             .rows =
                                 g_malloc_n(most_rows(strategy) + 1, strategy_row_bytes(strategy))};
    struct strategy *result = NULL;
    if (find_live_clocks(&self) || !is_repeated) {
        classify_by_nature(&self, is_for_language);
        refine(&self);
        result = pace_has_stopped(pace) ? NULL : quotient(&self);
    }
    predecessors_release(&self.before);
    g_free(self.classes);
    g_free(self.sizes);
    g_free(self.live);
    g_free(self.rows);
    return result;
}

/* Joined boxes read fewer clocks, and fewer resets let more boxes join. */
struct strategy *strategy_minimised(const struct strategy *strategy, bool is_for_language,
                                    struct pace *pace)
{
    struct strategy *result = merge(strategy, is_for_language, false, pace);
    for (struct strategy *next; result && (next = merge(result, is_for_language, true, pace));) {
        strategy_free(result);
        result = next;
    }
    return result;
}
