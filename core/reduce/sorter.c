/* Members are ordered by a hash of what the discrete state says of them, and then by the age of
 * their clocks. The swaps that realise that order move the fields, and the signature is rewritten
 * once at the end. */
#include "core/reduce/sorter.h"

#include "core/eval/footprint.h"
#include "dbm/lanes.h"

enum { ABSENT = -1 };

struct sorter {
    const struct symmetry *symmetry;
    const struct system *system;
    struct pool *pool;
    const struct permutation **applied;
    size_t applied_count;
    uint32_t *held; /* what a permutation has lifted and not yet put down */

    /* By member. */
    uint64_t *marks, *first_marks;
    uint32_t *order, *places;

    /* By clock. Rows, columns and ages are those of the signature as it was given. */
    uint32_t *origins;
    int32_t *rows, *columns;
    int64_t *ages;
    size_t row_count, column_count;
    bool has_ages;
    uint32_t *row_order;
    int64_t *row_sums;
    void *zone, *copy;
};

struct sorter *sorter_new(const struct symmetry *symmetry)
{
    const struct system *system = symmetry->system;
    size_t members = system->network->process_count;
    size_t clocks = system->network->clock_count;
    struct pool *pool = pool_new();
    struct sorter *self = POOL_NEW(pool, struct sorter, 1);
    *self = (struct sorter){
        .symmetry = symmetry,
        .system = system,
        .pool = pool,
        .applied = POOL_NEW(pool, const struct permutation *, 2 * members),
        .held = POOL_NEW(pool, uint32_t, terms_points(symmetry->portrait.terms)->len),
        .marks = POOL_NEW(pool, uint64_t, members),
        .first_marks = POOL_NEW(pool, uint64_t, members),
        .order = POOL_NEW(pool, uint32_t, members),
        .places = POOL_NEW(pool, uint32_t, members),
        .origins = POOL_NEW(pool, uint32_t, clocks),
        .rows = POOL_NEW(pool, int32_t, clocks),
        .columns = POOL_NEW(pool, int32_t, clocks),
        .ages = POOL_NEW(pool, int64_t, clocks),
        .row_order = POOL_NEW(pool, uint32_t, clocks),
        .row_sums = POOL_NEW(pool, int64_t, clocks),
        .copy = pool_alloc(pool, system_max_signature_bytes(system)),
    };
    return self;
}

void sorter_free(struct sorter *sorter)
{
    if (sorter) {
        pool_free(sorter->pool);
    }
}

static void begin(struct sorter *self, const uint64_t *state, void *zone)
{
    int32_t rows = 1;
    int32_t columns = 1;
    for (uint32_t clock = 1, count = self->system->network->clock_count; clock < count; clock++) {
        struct clock_limits limits = subject_limits(&self->system->subjects[clock], state);
        self->origins[clock] = clock;
        self->rows[clock] = limits.lower != NO_LIMIT ? rows : ABSENT;
        self->columns[clock] = limits.upper != NO_LIMIT ? columns : ABSENT;
        rows += limits.lower != NO_LIMIT;
        columns += limits.upper != NO_LIMIT;
    }
    self->row_count = (size_t)rows;
    self->column_count = (size_t)columns;
    self->zone = zone;
    self->has_ages = false;
    self->applied_count = 0;
}

/* An older clock has larger entries in its row, and smaller ones in its column. `lane_bytes` is a
 * constant in each copy. */
static inline __attribute__((always_inline)) void sum_lanes(struct sorter *self, size_t lane_bytes)
{
    size_t rows = self->row_count;
    size_t clocks = self->system->network->clock_count;
    int64_t *restrict row_sums = self->row_sums;
    const char *column = self->zone;
    memset(row_sums, 0, rows * sizeof *row_sums);
    for (size_t clock = 0; clock < clocks; clock++) {
        int64_t sum = 0;
        if (self->columns[clock] != ABSENT) {
            for (size_t row = 0; row < rows; row++) {
                int64_t entry = lanes_get(column, lane_bytes, row);
                row_sums[row] += entry;
                sum += entry;
            }
            column += rows * lane_bytes;
        }
        self->ages[clock] = -sum;
    }
    for (size_t clock = 1; clock < clocks; clock++) {
        self->ages[clock] += self->rows[clock] != ABSENT ? row_sums[self->rows[clock]] : 0;
    }
}

static void find_ages(struct sorter *self)
{
    if (self->system->lane_bytes == 1) {
        sum_lanes(self, 1);
    } else if (self->system->lane_bytes == 2) {
        sum_lanes(self, 2);
    } else {
        sum_lanes(self, 4);
    }
    self->has_ages = true;
}

static inline __attribute__((always_inline)) void gather_lanes(struct sorter *self,
                                                               size_t lane_bytes)
{
    size_t rows = self->row_count;
    const uint32_t *restrict row_order = self->row_order;
    char *out = self->zone;
    for (size_t clock = 0, count = self->system->network->clock_count; clock < count; clock++) {
        int32_t column = self->columns[self->origins[clock]];
        if (column != ABSENT) {
            const char *in = (const char *)self->copy + (size_t)column * rows * lane_bytes;
            for (size_t row = 0; row < rows; row++) {
                memcpy(out + row * lane_bytes, in + row_order[row] * lane_bytes, lane_bytes);
            }
            out += rows * lane_bytes;
        }
    }
}

static void rewrite_zone(struct sorter *self)
{
    size_t lane_bytes = self->system->lane_bytes;
    int32_t rows = 0;
    int32_t columns = 0;
    bool stays = true;
    for (size_t clock = 0, count = self->system->network->clock_count; clock < count; clock++) {
        int32_t row = self->rows[self->origins[clock]];
        int32_t column = self->columns[self->origins[clock]];
        stays &= (row == ABSENT || row == rows) & (column == ABSENT || column == columns);
        self->row_order[rows] = (uint32_t)row;
        rows += row != ABSENT;
        columns += column != ABSENT;
    }
    if (stays) {
        return;
    }
    memcpy(self->copy, self->zone, self->row_count * self->column_count * lane_bytes);
    if (lane_bytes == 1) {
        gather_lanes(self, 1);
    } else if (lane_bytes == 2) {
        gather_lanes(self, 2);
    } else {
        gather_lanes(self, 4);
    }
}

static void permute(struct sorter *self, const struct permutation *permutation, uint64_t *state)
{
    uint32_t *restrict held = self->held;
    for (size_t i = 0; i < permutation->shift_count; i++) {
        const struct shift *shift = &permutation->shifts[i];
        uint32_t bits = field_bits(&shift->from, state);
        held[i] = shift->contents ? shift->contents[bits] : bits;
    }
    for (size_t i = 0; i < permutation->shift_count; i++) {
        field_set_bits(&permutation->shifts[i].to, state, held[i]);
    }
    for (size_t i = 0; i < permutation->clock_count; i++) {
        held[i] = self->origins[permutation->clocks[i].from];
    }
    for (size_t i = 0; i < permutation->clock_count; i++) {
        self->origins[permutation->clocks[i].to] = held[i];
    }
}

static inline bool is_live(const struct feature *feature, const uint64_t *live)
{
    return !live || field_bits(&feature->field, live);
}

/* Linked members learn of each other's marks. */
static void mark_links(struct sorter *self, const struct family *family, const uint64_t *state,
                       const uint64_t *live)
{
    memcpy(self->first_marks, self->marks, family->size * sizeof *self->marks);
    for (size_t i = 0; i < family->feature_count; i++) {
        const struct feature *feature = &family->features[i];
        if (feature->readings && feature->member != NO_MEMBER && is_live(feature, live)) {
            uint32_t named = feature->readings[field_bits(&feature->field, state)].member;
            if (named != NO_MEMBER) {
                self->marks[named] +=
                    colours_mixed(self->first_marks[feature->member], feature->orbit);
                self->marks[feature->member] +=
                    colours_mixed(feature->orbit, self->first_marks[named]);
            }
        }
    }
}

static void mark_members(struct sorter *self, const struct family *family, const uint64_t *state,
                         const uint64_t *live)
{
    uint64_t *restrict marks = self->marks;
    memset(marks, 0, family->size * sizeof *marks);
    for (size_t i = 0; i < family->feature_count; i++) {
        const struct feature *feature = &family->features[i];
        uint64_t says = field_bits(&feature->field, state);
        if (!is_live(feature, live)) {
            continue;
        }
        if (feature->readings) {
            struct reading reading = feature->readings[says];
            says = 2 * (uint64_t)reading.orbit + (reading.member == feature->member);
            if (reading.member != NO_MEMBER) {
                marks[reading.member] += colours_mixed(feature->orbit, ~says);
            }
        }
        if (feature->member != NO_MEMBER) {
            marks[feature->member] += colours_mixed(feature->orbit, says);
        }
    }
    if (family->has_links) {
        mark_links(self, family, state, live);
    }
}

static inline int compare_members(struct sorter *self, const struct family *family, uint32_t first,
                                  uint32_t second)
{
    if (self->marks[first] != self->marks[second]) {
        return self->marks[first] < self->marks[second] ? -1 : 1;
    }
    for (size_t i = 0; i < family->clocks_each; i++) {
        uint32_t one = self->origins[family->clocks[first * family->clocks_each + i]];
        uint32_t other = self->origins[family->clocks[second * family->clocks_each + i]];
        if (!self->has_ages && (self->rows[one] != ABSENT || self->columns[one] != ABSENT)) {
            find_ages(self);
        }
        if (self->has_ages && self->ages[one] != self->ages[other]) {
            return self->ages[one] < self->ages[other] ? -1 : 1;
        }
    }
    return 0;
}

/* A step puts few members out of order, which suits an insertion sort. True if it moved any. */
static bool order_members(struct sorter *self, const struct family *family)
{
    uint32_t *order = self->order;
    bool moves = false;
    for (uint32_t member = 0; member < family->size; member++) {
        size_t place = member;
        for (; place > 0 && compare_members(self, family, member, order[place - 1]) < 0; place--) {
            order[place] = order[place - 1];
        }
        order[place] = member;
        moves |= place != member;
    }
    return moves;
}

/* Of the members that tie for a run of places, those that are in one of them stay there. */
static void assign_places(struct sorter *self, const struct family *family)
{
    const uint32_t *order = self->order;
    uint32_t *places = self->places;
    memset(places, 0xFF, family->size * sizeof *places);
    for (uint32_t first = 0, end = 0; first < family->size; first = end) {
        do {
            end++;
        } while (end < family->size &&
                 compare_members(self, family, order[first], order[end]) == 0);
        for (uint32_t i = first; i < end; i++) {
            if (order[i] >= first && order[i] < end) {
                places[order[i]] = order[i];
            }
        }
        for (uint32_t i = first, free = first; i < end; i++) {
            if (places[order[i]] == NO_MEMBER) {
                while (places[free] == free) {
                    free++;
                }
                places[order[i]] = free++;
            }
        }
    }
}

/* Every member passes through the first place on the way to its own. */
static void move_members(struct sorter *self, const struct family *family, uint64_t *state)
{
    uint32_t *places = self->places;
    for (uint32_t next = 1; next < family->size;) {
        if (places[0] == 0 && places[next] == next) {
            next++;
            continue;
        }
        uint32_t other = places[0] ? places[0] : next;
        uint32_t place = places[other];
        places[other] = places[0];
        places[0] = place;
        self->applied[self->applied_count++] = &family->swaps[other];
        permute(self, &family->swaps[other], state);
    }
}

bool sorter_sort(struct sorter *sorter, uint64_t *state, void *zone, const uint64_t *live)
{
    begin(sorter, state, zone);
    for (size_t i = 0; i < sorter->symmetry->family_count; i++) {
        const struct family *family = &sorter->symmetry->families[i];
        mark_members(sorter, family, state, live);
        if (order_members(sorter, family)) {
            assign_places(sorter, family);
            move_members(sorter, family, state);
        }
    }
    if (sorter->applied_count) {
        rewrite_zone(sorter);
    }
    return sorter->applied_count > 0;
}

void sorter_apply(struct sorter *sorter, const struct permutation *permutation, uint64_t *state,
                  void *zone)
{
    begin(sorter, state, zone);
    permute(sorter, permutation, state);
    rewrite_zone(sorter);
}

void sorter_compose(const struct sorter *sorter, uint32_t *images)
{
    const GArray *points = terms_points(sorter->symmetry->portrait.terms);
    g_autofree uint32_t *next = symmetry_identity_images(sorter->symmetry);
    for (size_t i = 0; i < sorter->applied_count; i++) {
        const struct permutation *swap = sorter->applied[i];
        for (size_t k = 0; k < swap->point_count; k++) {
            next[swap->points[k].from] = swap->points[k].to;
        }
        for (size_t k = 0; k < points->len; k++) {
            images[number_at(points, k)] = next[images[number_at(points, k)]];
        }
        for (size_t k = 0; k < swap->point_count; k++) {
            next[swap->points[k].from] = swap->points[k].from;
        }
    }
}
