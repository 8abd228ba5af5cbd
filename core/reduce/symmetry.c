/* Colours only suggest permutations. Two are proved for each family: the swap of its first two
 * members, and the rotation of all but the first. Whatever is applied is a product of those. */
#include "core/reduce/symmetry.h"

#include "core/eval/footprint.h"
#include "parallel/checkpoint.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 12, MOST_FAILURES = 4, MOST_EFFORT = 64 << 20 };

struct coloured {
    uint64_t colour;
    uint32_t point;
};

struct finder {
    struct symmetry *symmetry;
    const struct terms *terms;
    const GArray *points;
    uint64_t *colours; /* stable */
    GPtrArray *owners; /* for each family, by term: the member whose own a point is */
    bool *is_owned;    /* by process */
    size_t effort;
};

static uint64_t outline_of(const struct process *process)
{
    uint64_t outline = process->location_count;
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        outline += colours_mixed(colours_mixed(edge->source, edge->target), edge->kind);
    }
    return outline;
}

static bool has_lookalikes(const struct network *network)
{
    g_autoptr(GHashTable) outlines = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < network->process_count; i++) {
        g_hash_table_add(outlines, GSIZE_TO_POINTER(outline_of(&network->processes[i])));
    }
    return g_hash_table_size(outlines) < network->process_count;
}

static int by_colour(const void *left, const void *right)
{
    const struct coloured *a = left;
    const struct coloured *b = right;
    if (a->colour != b->colour) {
        return a->colour < b->colour ? -1 : 1;
    }
    return (a->point > b->point) - (a->point < b->point);
}

static struct coloured *sorted_points(const GArray *points, const uint64_t *colours)
{
    struct coloured *sorted = g_new(struct coloured, points->len);
    for (size_t i = 0; i < points->len; i++) {
        sorted[i] = (struct coloured){colours[number_at(points, i)], number_at(points, i)};
    }
    qsort(sorted, points->len, sizeof *sorted, by_colour);
    return sorted;
}

static size_t count_colours(const struct finder *self, const uint64_t *colours)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < self->points->len; i++) {
        g_hash_table_add(seen, GSIZE_TO_POINTER(colours[number_at(self->points, i)]));
    }
    return g_hash_table_size(seen);
}

static void refine(struct finder *self, uint64_t *colours)
{
    terms_refine(self->terms, colours);
    self->effort += terms_size(self->terms);
}

/* Gives the number of rounds. */
static size_t refine_fully(struct finder *self, uint64_t *colours)
{
    size_t rounds = 0;
    for (size_t before = 0, count = count_colours(self, colours);
         count > before && count < self->points->len && rounds < MOST_ROUNDS; rounds++) {
        refine(self, colours);
        before = count;
        count = count_colours(self, colours);
    }
    return rounds;
}

enum generator { GENERATOR_NONE, GENERATOR_SWAP, GENERATOR_ROTATION };

static size_t moved_by(enum generator generator, size_t member, size_t size)
{
    if (generator == GENERATOR_SWAP) {
        return member < 2 ? 1 - member : member;
    }
    return generator == GENERATOR_NONE || member == 0 ? member : member % (size - 1) + 1;
}

/* The stable colours, with one of its own for the image of each leader. */
static uint64_t *single_out(const struct finder *self, const GArray *leaders,
                            enum generator generator)
{
    uint64_t *colours = g_memdup2(self->colours, terms_count(self->terms) * sizeof *colours);
    for (size_t i = 0; i < leaders->len; i++) {
        uint32_t image = number_at(leaders, moved_by(generator, i, leaders->len));
        colours[image] = colours_mixed(colours[image], i + 1);
    }
    return colours;
}

/* NULL unless the proof succeeds. */
static uint32_t *prove(struct finder *self, const GArray *leaders, enum generator generator,
                       const struct coloured *before, size_t rounds)
{
    g_autofree uint64_t *colours = single_out(self, leaders, generator);
    for (size_t i = 0; i < rounds; i++) {
        refine(self, colours);
    }
    g_autofree struct coloured *after = sorted_points(self->points, colours);
    g_autofree uint32_t *images = symmetry_identity_images(self->symmetry);
    for (size_t i = 0; i < self->points->len; i++) {
        if (before[i].colour != after[i].colour) {
            return NULL;
        }
        images[before[i].point] = after[i].point;
    }
    return terms_are_kept_by(self->terms, images) ? g_steal_pointer(&images) : NULL;
}

uint32_t *symmetry_identity_images(const struct symmetry *symmetry)
{
    size_t count = terms_count(symmetry->portrait.terms);
    uint32_t *images = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        images[i] = i;
    }
    return images;
}

/* NULL if the contents stay as they are. */
static const uint32_t *contents_of(const struct symmetry *self, const uint32_t *images,
                                   const struct shift *shift, const uint32_t *values,
                                   struct pool *pool)
{
    uint32_t *contents = NULL;
    for (uint32_t i = 0; i <= shift->from.span; i++) {
        uint32_t image =
            (uint32_t)(self->portrait.meanings[images[values[i]]].number - shift->to.low);
        if (image != i && !contents) {
            contents = POOL_NEW(pool, uint32_t, shift->from.span + 1);
            for (uint32_t k = 0; k < i; k++) {
                contents[k] = k;
            }
        }
        if (contents) {
            contents[i] = image;
        }
    }
    return contents;
}

struct permutation symmetry_compile(const struct symmetry *symmetry, const uint32_t *images,
                                    struct pool *pool)
{
    const struct portrait *portrait = &symmetry->portrait;
    const struct layout *layout = &symmetry->system->program->layout;
    const GArray *points = terms_points(portrait->terms);
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL); /* contents, by values */
    struct permutation result = {0};
    for (size_t i = 0; i < points->len; i++) {
        uint32_t point = number_at(points, i);
        enum point_kind kind = portrait->meanings[point].kind;
        uint32_t from = (uint32_t)portrait->meanings[point].number;
        uint32_t to = (uint32_t)portrait->meanings[images[point]].number;
        bool moves = images[point] != point;
        struct shift shift = {0};
        if (kind == POINT_PROCESS) {
            shift = (struct shift){layout->locations[from], layout->locations[to], NULL};
        } else if (kind == POINT_CELL && portrait->cells[from] != NO_TERM) {
            const uint32_t *values = portrait->values[from];
            void *contents = NULL;
            shift = (struct shift){layout->cells[from], layout->cells[to], NULL};
            if (values && !g_hash_table_lookup_extended(known, values, NULL, &contents)) {
                contents = (void *)contents_of(symmetry, images, &shift, values, pool);
                g_hash_table_insert(known, (void *)values, contents);
            }
            shift.contents = contents;
        } else if (kind == POINT_CLOCK && moves) {
            *POOL_APPEND(pool, result.clocks, result.clock_count) = (struct renaming){from, to};
        }
        if (shift.from.mask && (moves || shift.contents)) {
            *POOL_APPEND(pool, result.shifts, result.shift_count) = shift;
        }
        if (moves) {
            *POOL_APPEND(pool, result.points, result.point_count) =
                (struct renaming){point, images[point]};
        }
    }
    return result;
}

static void note_generator(struct finder *self, const uint32_t *images)
{
    struct symmetry *symmetry = self->symmetry;
    for (size_t i = 0; i < self->points->len; i++) {
        uint32_t point = number_at(self->points, i);
        classes_unite(symmetry->orbits, point, images[point]);
    }
}

/* The first member's points are those that the swap moves and the rotation does not. */
static GArray *first_members_points(const struct finder *self, size_t size, const uint32_t *swap,
                                    const uint32_t *rotation)
{
    GArray *own = numbers_new();
    for (size_t i = 0; i < self->points->len; i++) {
        uint32_t point = number_at(self->points, i);
        if (size == 2 ? swap[point] > point : swap[point] != point && rotation[point] == point) {
            numbers_add(own, point);
        }
    }
    return own;
}

static void note_member(struct finder *self, struct family *family, uint32_t member,
                        const GArray *own, const uint32_t *images)
{
    uint32_t *owners = self->owners->pdata[self->owners->len - 1];
    size_t clocks = 0;
    for (size_t i = 0; i < own->len; i++) {
        uint32_t point = images ? images[number_at(own, i)] : number_at(own, i);
        struct meaning meaning = self->symmetry->portrait.meanings[point];
        owners[point] = member;
        if (meaning.kind == POINT_PROCESS) {
            self->is_owned[meaning.number] = true;
        } else if (meaning.kind == POINT_CLOCK) {
            family->clocks[member * family->clocks_each + clocks++] = (uint32_t)meaning.number;
        }
    }
}

/* Each swap is the one before it, seen through the rotation. */
static void add_family(struct finder *self, size_t size, uint32_t *swap, const uint32_t *rotation)
{
    struct symmetry *symmetry = self->symmetry;
    struct pool *pool = symmetry->pool;
    size_t bytes = terms_count(self->terms) * sizeof *swap;
    g_autoptr(GArray) own = first_members_points(self, size, swap, rotation);
    struct family family = {size, .swaps = POOL_NEW(pool, struct permutation, size)};
    for (size_t i = 0; i < own->len; i++) {
        family.clocks_each += symmetry->portrait.meanings[number_at(own, i)].kind == POINT_CLOCK;
    }
    family.clocks = POOL_NEW(pool, uint32_t, size * family.clocks_each);
    g_ptr_array_add(self->owners, memset(g_malloc(bytes), 0xFF, bytes));
    note_generator(self, swap);
    note_generator(self, rotation);
    note_member(self, &family, 0, own, NULL);
    for (uint32_t member = 1; member < size; member++) {
        note_member(self, &family, member, own, swap);
        struct permutation made = family.swaps[member] = symmetry_compile(symmetry, swap, pool);
        for (size_t i = 0; i < made.point_count; i++) {
            swap[made.points[i].from] = made.points[i].from;
        }
        for (size_t i = 0; i < made.point_count; i++) {
            swap[rotation[made.points[i].from]] = rotation[made.points[i].to];
        }
    }
    *POOL_APPEND(pool, symmetry->families, symmetry->family_count) = family;
}

static bool try_family(struct finder *self, const GArray *leaders)
{
    self->effort += (size_t)leaders->len * self->points->len;
    if (self->effort > MOST_EFFORT) {
        return false;
    }
    g_autofree uint64_t *colours = single_out(self, leaders, GENERATOR_NONE);
    size_t rounds = refine_fully(self, colours);
    g_autofree struct coloured *before = sorted_points(self->points, colours);
    g_autofree uint32_t *swap = prove(self, leaders, GENERATOR_SWAP, before, rounds);
    g_autofree uint32_t *rotation = !swap ? NULL
                                    : leaders->len == 2
                                        ? symmetry_identity_images(self->symmetry)
                                        : prove(self, leaders, GENERATOR_ROTATION, before, rounds);
    if (swap && rotation) {
        add_family(self, leaders->len, swap, rotation);
    }
    return rotation != NULL;
}

/* Processes of one colour are candidates to lead the members of a family. */
static void find_families(struct finder *self)
{
    const struct portrait *portrait = &self->symmetry->portrait;
    size_t count = self->symmetry->system->network->process_count;
    g_autoptr(GArray) processes =
        g_array_append_vals(numbers_new(), portrait->processes, (guint)count);
    g_autofree struct coloured *sorted = sorted_points(processes, self->colours);
    size_t failures = 0;
    for (size_t first = 0, end = 0; first < count && failures < MOST_FAILURES; first = end) {
        g_autoptr(GArray) leaders = numbers_new();
        for (; end < count && sorted[end].colour == sorted[first].colour; end++) {
            if (!self->is_owned[portrait->meanings[sorted[end].point].number]) {
                numbers_add(leaders, sorted[end].point);
            }
        }
        failures += leaders->len > 1 && !try_family(self, leaders);
    }
}

static const struct reading *readings_of(struct symmetry *self, const uint32_t *owners,
                                         const uint32_t *values, uint32_t span, bool *names_members)
{
    struct reading *readings = POOL_NEW(self->pool, struct reading, span + 1);
    for (uint32_t i = 0; i <= span; i++) {
        readings[i] = (struct reading){self->orbits[values[i]], owners[values[i]]};
    }
    *names_members = false;
    for (uint32_t i = 1; i <= span; i++) {
        *names_members |= readings[i].member != readings[0].member;
    }
    return readings;
}

static void find_features(struct finder *self, struct family *family, const uint32_t *owners)
{
    struct symmetry *symmetry = self->symmetry;
    const struct portrait *portrait = &symmetry->portrait;
    const struct layout *layout = &symmetry->system->program->layout;
    const uint32_t *last_values = NULL;
    const struct reading *readings = NULL;
    bool names_members = false;
    for (size_t i = 0; i < self->points->len; i++) {
        uint32_t point = number_at(self->points, i);
        struct meaning meaning = portrait->meanings[point];
        struct feature feature = {.member = owners[point], .orbit = symmetry->orbits[point]};
        const uint32_t *values = NULL;
        if (meaning.kind == POINT_PROCESS) {
            feature.field = layout->locations[meaning.number];
        } else if (meaning.kind == POINT_CELL && portrait->cells[meaning.number] != NO_TERM) {
            feature.field = layout->cells[meaning.number];
            values = portrait->values[meaning.number];
        }
        if (values && values != last_values) {
            readings = readings_of(symmetry, owners, values, feature.field.span, &names_members);
            last_values = values;
        }
        feature.readings = values ? readings : NULL;
        bool is_link = values && names_members;
        family->has_links |= is_link && feature.member != NO_MEMBER;
        if (feature.field.mask && (feature.member != NO_MEMBER || is_link)) {
            *POOL_APPEND(symmetry->pool, family->features, family->feature_count) = feature;
        }
    }
}

static void describe_families(struct finder *self)
{
    struct symmetry *symmetry = self->symmetry;
    for (size_t i = 0; i < self->points->len; i++) {
        uint32_t point = number_at(self->points, i);
        symmetry->orbits[point] = class_of(symmetry->orbits, point);
    }
    for (size_t i = 0; i < symmetry->family_count; i++) {
        find_features(self, &symmetry->families[i], self->owners->pdata[i]);
    }
    /* The representatives must be the same, or a saved path could not be followed. */
    for (size_t i = 0; i < symmetry->family_count; i++) {
        const struct family *family = &symmetry->families[i];
        symmetry->identity = IDENTITY_OF(symmetry->identity, family->size, family->clocks_each);
        for (size_t k = 0; k < family->feature_count; k++) {
            const struct feature *feature = &family->features[k];
            symmetry->identity = IDENTITY_OF(symmetry->identity, feature->member, feature->orbit,
                                             feature->field.index, feature->field.shift);
        }
    }
}

struct symmetry *symmetry_find(const struct system *system, const struct observations *observations)
{
    if (!has_lookalikes(system->network)) {
        return NULL;
    }
    struct pool *pool = pool_new();
    struct symmetry *symmetry = POOL_NEW(pool, struct symmetry, 1);
    *symmetry = (struct symmetry){system, .pool = pool};
    if (!portrait_draw(&symmetry->portrait, system, observations, pool)) {
        pool_free(pool);
        return NULL;
    }
    const struct terms *terms = symmetry->portrait.terms;
    g_autofree uint64_t *colours = terms_first_colours(terms);
    g_autoptr(GPtrArray) owners = g_ptr_array_new_with_free_func(g_free);
    struct finder self = {
        symmetry, terms,  terms_points(terms),
        colours,  owners, .is_owned = POOL_NEW(pool, bool, system->network->process_count)};
    symmetry->orbits = symmetry_identity_images(symmetry);
    refine_fully(&self, colours);
    find_families(&self);
    describe_families(&self);
    if (symmetry->family_count == 0) {
        g_clear_pointer(&symmetry, symmetry_free);
    }
    return symmetry;
}

void symmetry_free(struct symmetry *symmetry)
{
    if (symmetry) {
        terms_free(symmetry->portrait.terms);
        g_free(symmetry->orbits);
        pool_free(symmetry->pool);
    }
}

uint32_t symmetry_process_orbit(const struct symmetry *symmetry, uint32_t process)
{
    const struct portrait *portrait = &symmetry->portrait;
    return (uint32_t)portrait->meanings[symmetry->orbits[portrait->processes[process]]].number;
}

double symmetry_weight(const struct symmetry *symmetry)
{
    double weight = 0;
    for (size_t i = 0; symmetry && i < symmetry->family_count; i++) {
        for (size_t k = 2; k <= symmetry->families[i].size; k++) {
            weight += log((double)k);
        }
    }
    return weight;
}
