/* Stride i has the moments 2i and 2i + 1: its first scan and its last. */
#include "core/scan/script.h"

/* The later moment is at least `gap` after the earlier, which may be negative. */
struct precedence {
    size_t earlier, later;
    int64_t gap;
};

struct scheduling {
    const struct view *view;
    GArray *precedences;
    size_t *restarted; /* by clock: a moment */
};

static void separate(struct scheduling *self, size_t earlier, size_t later, struct range gap)
{
    g_array_append_vals(self->precedences, &(struct precedence){earlier, later, gap.low}, 1);
    if (gap.high != NO_END) {
        g_array_append_vals(self->precedences, &(struct precedence){later, earlier, -gap.high}, 1);
    }
}

static void add_stride(struct scheduling *self, const struct stride *stride, size_t first)
{
    if (first > 0) {
        separate(self, first - 1, first, self->view->delay);
    }
    separate(self, first, first + 1,
             stride->is_repeated ? (struct range){stride->least_span, NO_END}
                                 : (struct range){0, 0});
    for (size_t i = 0; i < self->view->clock_count; i++) {
        const struct view_clock *clock = &self->view->clocks[i];
        struct range box = stride->boxes[i];
        box = (struct range){MIN(box.low, clock->horizon),
                             box.high < clock->horizon ? box.high : NO_END};
        if (!clock->is_budget && (box.low > 0 || box.high != NO_END)) {
            separate(self, self->restarted[i], first, box);
            if (stride->is_repeated && !stride->restarts[i]) {
                separate(self, self->restarted[i], first + 1, box);
            }
        }
        self->restarted[i] = stride->restarts[i] ? first + 1 : self->restarted[i];
    }
}

/* Bellman and Ford's relaxation, forwards and backwards in turn. */
static bool solve(const GArray *precedences, int64_t *times, size_t count)
{
    bool has_moved = true;
    for (size_t pass = 0; has_moved && pass <= count; pass++) {
        has_moved = false;
        for (size_t i = 0; i < precedences->len; i++) {
            const struct precedence *rule = &g_array_index(precedences, struct precedence,
                                                           pass % 2 ? precedences->len - 1 - i : i);
            if (times[rule->later] < times[rule->earlier] + rule->gap) {
                times[rule->later] = times[rule->earlier] + rule->gap;
                has_moved = true;
            }
        }
    }
    return !has_moved;
}

bool script_schedule(const struct view *view, const struct stride *strides, size_t count,
                     size_t lap_length, size_t laps, struct pool *pool, struct script *script)
{
    size_t stem = count - lap_length;
    size_t length = stem + laps * lap_length;
    *script =
        (struct script){POOL_NEW(pool, struct passage, length), length, stem, lap_length, NULL};
    g_autoptr(GArray) precedences = g_array_new(FALSE, FALSE, sizeof(struct precedence));
    g_autofree size_t *restarted = SCRATCH_NEW(size_t, view->clock_count + 1);
    g_autofree int64_t *times = SCRATCH_NEW(int64_t, 2 * length);
    struct scheduling self = {view, precedences, restarted};
    for (size_t i = 0, next = 0; i < length; i++) {
        add_stride(&self, &strides[next], 2 * i);
        script->passages[i] =
            (struct passage){.choices = strides[next].choices, strides[next].choice_count};
        next = next + 1 < count ? next + 1 : stem;
    }
    if (!solve(precedences, times, 2 * length)) {
        return false;
    }
    for (size_t i = 0; i < length; i++) {
        struct passage *passage = &script->passages[i];
        int64_t span = times[2 * i + 1] - times[2 * i];
        passage->delay = i ? (times[2 * i] - times[2 * i - 1]) * view->unit : 0;
        passage->repeats = (span + view->delay.high - 1) / view->delay.high;
        passage->span = span * view->unit;
    }
    return true;
}
