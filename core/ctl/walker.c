#include "core/ctl/walker.h"

#include <stdlib.h>

/* Takes one of the successors that are written to it. */
struct picker {
    struct batch batch;
    struct walker *walker;
    size_t to_skip;
};

static bool pick(struct batch *batch)
{
    struct picker *self = (struct picker *)batch;
    batch->next = batch->limit;
    if (self->to_skip-- > 0) {
        return true;
    }
    plan_take(self->walker->plan, self->walker->canvas.scene->expander, batch_slot(batch));
    return false;
}

static struct picker picker_for(struct walker *walker, size_t number)
{
    char *room = walker->canvas.scene->batch.limit;
    return (struct picker){{room, room, .drain = pick}, walker, number};
}

static void enter_picked(struct walker *self, struct picker *picker)
{
    struct scene *scene = self->canvas.scene;
    const uint64_t *words = batch_slot(&picker->batch)->words;
    scene_enter(scene, words, words + scene->system->key_words);
}

static GHashTable *table_of_bytes(GDestroyNotify free_value)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
                                 free_value);
}

struct walker walker_new(const struct formula *formula, enum simd simd, size_t start)
{
    struct canvas canvas = canvas_new(formula, simd, ZONE_WIDEST_LANE, NULL);
    struct walker self = {
        .canvas = canvas,
        .zone = zone_new(canvas.space),
        .planned = zone_new(canvas.space),
        .trial = zone_new(canvas.space),
        .maxima = g_new(int32_t, formula->clock_count),
        .plan = plan_new(formula->system, simd),
        .divergence_watch = formula->divergence_watch,
        .states = table_of_bytes(NULL),
        .marks = table_of_bytes(g_free),
    };
    g_assert(self.zone && self.planned && self.trial);
    canvas.scene->focus = self.planned;
    zone_zero(canvas.space, self.planned);
    zone_zero(canvas.space, self.zone);
    struct picker picker = picker_for(&self, start);
    expander_initial(canvas.scene->expander, &picker.batch);
    enter_picked(&self, &picker);
    return self;
}

void walker_free(struct walker *walker)
{
    g_hash_table_unref(walker->states);
    g_hash_table_unref(walker->marks);
    plan_free(walker->plan);
    free(walker->zone);
    free(walker->planned);
    free(walker->trial);
    g_free(walker->maxima);
    canvas_free(&walker->canvas);
}

void walker_restart_watch(struct walker *walker, uint32_t watch)
{
    struct clock_assignment reset = {watch, 0, 0};
    zone_assign(walker->canvas.space, walker->zone, &reset, 1);
    zone_assign(walker->canvas.space, walker->planned, &reset, 1);
    plan_restart_watch(walker->plan, watch);
}

/* The plan is not told how long a while is: loops that must last that long may never close. */
static void require(struct walker *self, const struct zone *zone)
{
    zone_intersect(self->canvas.space, self->zone, zone);
    zone_copy(self->canvas.space, self->trial, zone);
    if (self->divergence_watch) {
        zone_free_clock(self->canvas.space, self->trial, self->divergence_watch);
    }
    zone_intersect(self->canvas.space, self->planned, self->trial);
    for (size_t i = 0, count = canvas_find_bounds(&self->canvas, self->trial); i < count; i++) {
        plan_require(self->plan, self->canvas.bounds[i]);
    }
}

/* A zone of the set that meets the present one, or NULL. */
static const struct zone *find_meeting(struct walker *self, struct points *points)
{
    struct zone_space *space = self->canvas.space;
    const struct federation *zones = points_zones(&self->canvas, points);
    for (size_t i = 0; i < zones->count; i++) {
        zone_copy(space, self->trial, self->zone);
        if (zone_intersect(space, self->trial, federation_zone(space, zones, i))) {
            return federation_zone(space, zones, i);
        }
    }
    return NULL;
}

bool walker_be_in(struct walker *walker, struct points *points)
{
    const struct zone *zone = find_meeting(walker, points);
    if (zone) {
        require(walker, zone);
    }
    return zone != NULL;
}

/* The goal is convex and lies outside `barred`. So if one delay into it is safe, all are. */
static bool wait_for_zone(struct walker *self, const struct zone *goal, const struct points *barred)
{
    struct canvas *canvas = &self->canvas;
    struct points *ready = points_new(canvas);
    federation_add(canvas->space, &ready->zones, goal);
    points_before_delay(canvas, ready, barred);
    const struct zone *start = find_meeting(self, ready);
    if (start && canvas->scene->may_delay) {
        if (!points_are_none(barred)) {
            require(self, start);
        }
        zone_up(canvas->space, self->zone);
        zone_up(canvas->space, self->planned);
        plan_wait(self->plan);
    }
    if (start) {
        require(self, goal);
    }
    canvas->height--;
    return start != NULL;
}

bool walker_wait_for(struct walker *walker, const struct points *goal, const struct points *barred)
{
    struct canvas *canvas = &walker->canvas;
    struct points *allowed = points_copy(canvas, goal);
    points_subtract(canvas, allowed, barred);
    const struct federation *zones = points_zones(canvas, allowed);
    bool is_there = false;
    for (size_t i = 0; !is_there && i < zones->count; i++) {
        is_there = wait_for_zone(walker, federation_zone(canvas->space, zones, i), barred);
    }
    canvas->height--;
    return is_there;
}

static void take(struct walker *self, uint32_t exit)
{
    struct scene *scene = self->canvas.scene;
    struct picker picker = picker_for(self, exit);
    scene_after_exit(scene, &scene->exits[exit], self->zone);
    scene_after_exit(scene, &scene->exits[exit], self->planned);
    scene_repeat_exits(scene, &picker.batch);
    enter_picked(self, &picker);
}

bool walker_move_to(struct walker *walker, uint32_t destination, const struct points *goal,
                    const struct points *barred)
{
    struct canvas *canvas = &walker->canvas;
    const struct scene *scene = canvas->scene;
    struct points *before = points_new(canvas);
    uint32_t exit = scene->destinations[destination].first_exit;
    for (; exit != NO_EXIT; exit = scene->exits[exit].next) {
        points_set(before, false);
        points_add_before_exit(canvas, before, &scene->exits[exit], goal);
        if (walker_wait_for(walker, before, barred)) {
            take(walker, exit);
            break;
        }
    }
    canvas->height--;
    return exit != NO_EXIT;
}

static GBytes *bytes_of_state(const struct scene *scene, const uint64_t *words)
{
    return g_bytes_new(words, scene->system->words * sizeof *words);
}

/* The state, and its zone without what no later test can tell. */
static GBytes *describe_place(struct walker *self, const struct clock_test *watched)
{
    struct scene *scene = self->canvas.scene;
    struct zone_space *space = self->canvas.space;
    int32_t *maxima = self->maxima;
    scene_survey(scene);
    for (size_t i = 0; i < space->dimension; i++) {
        maxima[i] = MAX(scene->limits[i]->lower, scene->limits[i]->upper);
    }
    if (watched) {
        maxima[watched->second] = (int32_t)-dbm_constant(watched->bound);
    }
    zone_copy(space, self->trial, self->zone);
    zone_extrapolate(space, self->trial, maxima);
    size_t state_bytes = scene->system->words * sizeof *scene->words;
    char *place = g_malloc(state_bytes + zone_encoding_limit(space));
    memcpy(place, scene->words, state_bytes);
    size_t bytes = state_bytes + zone_encode(space, self->trial, place + state_bytes);
    return g_bytes_new_take(g_realloc(place, bytes), bytes);
}

bool walker_close_loop(struct walker *walker, const struct clock_test *watched)
{
    const struct scene *scene = walker->canvas.scene;
    g_autoptr(GBytes) place = describe_place(walker, watched);
    const struct plan_mark *earlier = g_hash_table_lookup(walker->marks, place);
    if (earlier) {
        plan_begin_loop_at(walker->plan, *earlier);
        return true;
    }
    struct plan_mark mark = plan_mark(walker->plan);
    g_hash_table_insert(walker->marks, g_bytes_ref(place), g_memdup2(&mark, sizeof mark));
    g_hash_table_add(walker->states, bytes_of_state(scene, scene->words));
    return false;
}

bool walker_has_marked(const struct walker *walker, uint32_t destination)
{
    const struct scene *scene = walker->canvas.scene;
    g_autoptr(GBytes) state = bytes_of_state(scene, scene_target(scene, destination));
    return g_hash_table_contains(walker->states, state);
}
