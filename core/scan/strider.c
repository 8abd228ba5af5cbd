#include "core/scan/strider.h"

#include "parallel/graph.h"

#include <string.h>

struct strider {
    const struct view *view;
    struct cases *steps, *finds; /* apart, since goals are tested in the middle of an expansion */
    struct running after;
    struct zone *repeated, *target;
    struct successor *state; /* the successor at hand */
    bool is_repeated, has_long_time;
    int64_t least_span;

    bool (*take)(struct strider *self); /* false to stop */
    struct batch *out;
    const struct successor *sought;
    struct pool *pool;
    struct stride *stride; /* or NULL */
    enum finding finding;
};

static size_t max_signature_bytes(const struct view *view)
{
    return ages_signature_bytes(view->clock_count + 1);
}

struct strider *strider_new(const struct view *view, enum simd simd)
{
    struct strider *self = g_new(struct strider, 1);
    *self = (struct strider){view, cases_new(view, simd), cases_new(view, simd), running_new(view),
                             .state = g_malloc0(sizeof(struct successor) + 8 * view->key_words +
                                                max_signature_bytes(view))};
    self->repeated = ages_new(&self->steps->spaces);
    self->target = ages_new(&self->steps->spaces);
    return self;
}

void strider_free(struct strider *strider)
{
    g_aligned_free(strider->repeated);
    g_aligned_free(strider->target);
    g_free(strider->state);
    running_clear(&strider->after);
    cases_free(strider->steps);
    cases_free(strider->finds);
    g_free(strider);
}

static int64_t step_value(const struct strider *self, size_t root)
{
    return self->steps->ranges[self->view->step_roots[1 + root]].low;
}

static bool restarts(const struct strider *self, size_t clock)
{
    return step_value(self, self->view->slot_count + clock);
}

static size_t row_before(const struct strider *self, size_t row)
{
    uint32_t clock = self->after.clock[row];
    return row == 0 || restarts(self, clock) ? 0 : self->steps->running.index[clock];
}

static bool is_marked(const struct view *view, const uint64_t *key)
{
    return view->is_endless &&
           (view->marker == NO_CELL || slot_read(&view->slots[view->marker], key));
}

/* Whether the case cannot repeat for ever, even in turns with other such cases: it bounds a clock
 * that comes before all those that it restarts. */
static bool makes_progress(const struct strider *self)
{
    for (size_t i = 0; i < self->view->clock_count && !restarts(self, i); i++) {
        if (self->steps->running.index[i] && self->steps->boxes[i].high != NO_END) {
            return true;
        }
    }
    return false;
}

static bool offer(struct strider *self, const struct zone *zone, bool is_idle)
{
    struct zone_space *space = self->after.space;
    zone_zero(space, self->target);
    for (size_t x = 0; x < space->dimension; x++) {
        for (size_t y = 0; y < space->dimension; y++) {
            zone_set(space, self->target, x, y,
                     zone_get(self->steps->running.space, zone, row_before(self, x),
                              row_before(self, y)));
        }
    }
    ages_widen(self->view, &self->after, self->target);
    if (is_idle && zone_includes(space, self->steps->source, self->target) &&
        (!is_marked(self->view, self->state->words) || makes_progress(self))) {
        return true;
    }
    self->state->signature_bytes = (uint32_t)ages_signature_bytes(space->dimension);
    self->has_long_time =
        !ages_encode(space, self->target, self->state->words + self->view->key_words);
    return !self->has_long_time && self->take(self);
}

/* From this time on, every time is that of some number of scans. */
static int64_t least_span(struct range delay)
{
    int64_t slack = delay.high - delay.low;
    return slack ? (delay.low - 1 + slack - 1) / slack * delay.low : 0;
}

/* The ages at which an idle scan runs after any number of the same. Those that it restarts are left
 * as they come. False if it cannot repeat. */
static bool repeat(struct strider *self)
{
    const struct cases *cases = self->steps;
    struct zone_space *space = cases->running.space;
    struct range delay = self->view->delay;
    if (space->dimension == 1 || delay.low > INT32_MAX) {
        return false;
    }
    self->least_span = least_span(delay);
    zone_copy(space, self->repeated, cases->zone);
    ages_delay(space, self->repeated, (struct range){MIN(self->least_span, SCAN_MAX_AGE), NO_END});
    for (size_t row = 1; row < space->dimension; row++) {
        struct range box = cases->boxes[cases->running.clock[row]];
        if (restarts(self, cases->running.clock[row])
                ? box.low > delay.low || box.high < delay.high
                : !ages_confine(space, self->repeated, row, box)) {
            return false;
        }
    }
    return true;
}

static bool take_case(void *context)
{
    struct strider *self = context;
    const struct view *view = self->view;
    uint64_t *key = memset(self->state->words, 0, 8 * view->key_words);
    for (size_t i = 0; i < view->slot_count; i++) {
        slot_write(&view->slots[i], key, step_value(self, i));
    }
    running_load(&self->after, view, &self->steps->spaces, key);
    bool is_idle = memcmp(key, self->steps->key, 8 * view->key_words) == 0;
    self->is_repeated = is_idle && repeat(self);
    if (self->is_repeated && !offer(self, self->repeated, true)) {
        return false;
    }
    if (self->is_repeated && self->least_span == 0) {
        return true;
    }
    self->is_repeated = false;
    return offer(self, self->steps->zone, is_idle);
}

static void step_from(struct strider *self, const uint64_t *key, const void *signature,
                      bool (*take)(struct strider *))
{
    self->take = take;
    self->has_long_time = false;
    cases_visit(self->steps, key, signature, self->view->step_roots, self->view->step_root_count,
                take_case, self);
}

static size_t state_bytes(const struct strider *self)
{
    return 8 * self->view->key_words + self->state->signature_bytes;
}

static bool commit(struct strider *self, bool has_edge)
{
    struct successor *slot = batch_slot(self->out);
    memcpy(slot->words, self->state->words, state_bytes(self));
    slot->signature_bytes = self->state->signature_bytes;
    slot->level = 1;
    if (is_marked(self->view, slot->words)) {
        slot->level += has_edge ? GRAPH_SUCCESSOR : GRAPH_ROOT;
    }
    return batch_commit(self->out, self->view->key_words);
}

static bool commit_successor(struct strider *self)
{
    return commit(self, is_marked(self->view, self->steps->key));
}

static void record(const struct strider *self, const struct cases *cases)
{
    const struct view *view = self->view;
    struct stride *stride = self->stride;
    *stride = (struct stride){
        .boxes = POOL_NEW(self->pool, struct range, view->clock_count),
        .restarts = POOL_NEW(self->pool, bool, view->clock_count),
    };
    for (size_t i = 0; i < cases->splits->len; i++) {
        uint32_t node = g_array_index(cases->splits, uint32_t, i);
        if (view->nodes[node].value == NO_CLOCK) {
            *POOL_APPEND(self->pool, stride->choices, stride->choice_count) =
                (struct leaf){node, view->cells[node], cases->ranges[node]};
        }
    }
    for (size_t i = 0; i < view->clock_count; i++) {
        stride->boxes[i] = cases->running.index[i] ? cases->boxes[i] : (struct range){0, NO_END};
    }
}

static bool take_finding(void *context)
{
    struct strider *self = context;
    self->finding = self->finds->ranges[self->view->failure].low ? FOUND_FAILURE : FOUND_GOAL;
    if (self->stride) {
        record(self, self->finds);
    }
    return false;
}

static enum finding find(struct strider *self, const uint64_t *key, const void *signature)
{
    uint32_t roots[] = {self->view->find};
    self->finding = FOUND_NOTHING;
    cases_visit(self->finds, key, signature, roots, 1, take_finding, self);
    return self->finds->wanted == NO_CELL ? self->finding : FOUND_WANTED_CELL;
}

static bool compare_with_sought(struct strider *self)
{
    if (self->state->signature_bytes != self->sought->signature_bytes ||
        memcmp(self->state->words, self->sought->words, state_bytes(self)) != 0) {
        return true;
    }
    record(self, self->steps);
    for (size_t i = 0; i < self->view->clock_count; i++) {
        self->stride->restarts[i] = restarts(self, i);
    }
    self->stride->is_repeated = self->is_repeated;
    self->stride->least_span = self->least_span;
    return false;
}

void strider_explain(struct strider *strider, const struct successor *from,
                     const struct successor *to, struct pool *pool, struct stride *stride)
{
    strider->sought = to;
    strider->pool = pool;
    strider->stride = stride;
    stride->boxes = NULL;
    step_from(strider, from->words, from->words + strider->view->key_words, compare_with_sought);
    g_assert(stride->boxes);
}

static bool pass_over(struct strider *self G_GNUC_UNUSED)
{
    return true;
}

enum finding strider_examine(struct strider *strider, const struct successor *state,
                             struct pool *pool, struct stride *stride, uint32_t *wanted)
{
    const void *signature = state->words + strider->view->key_words;
    strider->pool = pool;
    strider->stride = stride;
    enum finding finding = find(strider, state->words, signature);
    *wanted = strider->finds->wanted;
    if (finding == FOUND_NOTHING) {
        step_from(strider, state->words, signature, pass_over);
        *wanted = strider->steps->wanted;
        finding = strider->has_long_time ? FOUND_LONG_TIME : FOUND_WANTED_CELL;
    }
    return finding;
}

static void *open_worker(void *shared)
{
    const struct scan_space *space = shared;
    return strider_new(space->view, space->simd);
}

static void close_worker(void *worker)
{
    strider_free(worker);
}

static bool initial(void *worker, struct batch *out)
{
    struct strider *self = worker;
    const struct view *view = self->view;
    uint64_t *key = memset(self->state->words, 0, 8 * view->key_words);
    for (size_t i = 0; i < view->slot_count; i++) {
        const struct slot *slot = &view->slots[i];
        slot_write(slot, key, view->cone->circuit->program->cells[slot->cell].initial);
    }
    running_load(&self->after, view, &self->steps->spaces, key);
    self->state->signature_bytes = (uint32_t)ages_signature_bytes(self->after.space->dimension);
    memset(key + view->key_words, 0, self->state->signature_bytes);
    self->out = out;
    commit(self, false);
    return true;
}

static bool expand(void *worker, const uint64_t *key, const void *signature, struct batch *out)
{
    struct strider *self = worker;
    if (self->view->is_endless && find(self, key, signature) != FOUND_NOTHING) {
        return false;
    }
    self->out = out;
    step_from(self, key, signature, commit_successor);
    return !self->has_long_time && self->steps->wanted == NO_CELL;
}

static size_t test(void *worker, const uint64_t *key, const void *signature,
                   bool is_new_key G_GNUC_UNUSED, const uint64_t *open, uint32_t *reached)
{
    *reached = 0;
    return (*open & 1) && find(worker, key, signature) != FOUND_NOTHING;
}

void scan_space_init(struct scan_space *space, const struct view *view, enum simd simd)
{
    *space = (struct scan_space){{.key_words = view->key_words,
                                  .max_signature_bytes = max_signature_bytes(view),
                                  .order = signature_order(simd, sizeof(int32_t)),
                                  .shared = space,
                                  .open = open_worker,
                                  .close = close_worker,
                                  .initial = initial,
                                  .expand = expand,
                                  .goal_count = !view->is_endless,
                                  .test = view->is_endless ? NULL : test},
                                 view,
                                 simd};
}
