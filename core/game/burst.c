/* The states are kept apart by how many outputs they have given, and by whether they have taken the
 * input. None may wait beyond the window of an action that is still to come. */
#include "core/game/burst.h"

#include "core/game/estimate_state.h"

enum { BEFORE_INPUT, AFTER_INPUT, SIDES };

struct walk {
    struct estimate *estimate;
    const struct burst *burst;
    int64_t ticks; /* of a part */
    /* The states as they have just given this many outputs, and one more. */
    struct spread entered[SIDES], next[SIDES];
    struct dating dating;
};

static struct stretch readings_of(const struct walk *self, const struct sighting *sighting)
{
    struct terrain *terrain = &self->estimate->terrain;
    return stretch_closed(terrain_multiply(terrain, sighting->from, self->ticks),
                          terrain_multiply(terrain, sighting->to, self->ticks));
}

static void start(struct walk *self, struct spread *entered)
{
    struct terrain *terrain = &self->estimate->terrain;
    const struct spread *now = &self->estimate->now;
    struct sighting start = {.to = self->burst->latest_start};
    for (size_t i = 0; i < now->count; i++) {
        if (spread_load(terrain, now, i)) {
            zone_free_clock(terrain->space, terrain->zone, terrain->stopwatch);
            terrain_keep_within(terrain, readings_of(self, &start));
            spread_add(terrain, entered, now->states[i].location);
        }
    }
}

static void take_input(struct walk *self)
{
    struct estimate *estimate = self->estimate;
    const struct sighting *input = &self->burst->input;
    g_autoptr(GArray) refusals = stretches_new();
    spread_refusals(&estimate->terrain, &estimate->later, input->letter, refusals);
    self->dating.is_doubtful |= stretches_meet(refusals, readings_of(self, input));
    spread_take(&estimate->terrain, &self->entered[AFTER_INPUT], &estimate->later, input->letter,
                readings_of(self, input));
}

static void note_progress(struct walk *self, size_t given, int side)
{
    struct estimate *estimate = self->estimate;
    if (given > 0 || (side == AFTER_INPUT && self->burst->input.letter != NO_LETTER)) {
        spread_from_reading(&estimate->terrain, &estimate->memory, &self->entered[side], 0);
        estimate->memory_scale = estimate->terrain.scale;
        self->dating.output_count = given;
        self->dating.has_input = side == AFTER_INPUT && self->burst->input.letter != NO_LETTER;
    }
}

/* Leaves in the estimate's `later` what these states can wait for. */
static void move_on(struct walk *self, size_t given, int side)
{
    struct estimate *estimate = self->estimate;
    struct terrain *terrain = &estimate->terrain;
    const struct burst *burst = self->burst;
    int64_t end = given < burst->output_count ? burst->outputs[given].to : burst->end;
    end = side == BEFORE_INPUT ? MIN(end, burst->input.to) : end;
    spread_out(terrain, &estimate->later, &self->entered[side], REACH_SILENTLY,
               terrain_multiply(terrain, end, self->ticks));
    if (estimate->later.count == 0) {
        return;
    }
    note_progress(self, given, side);
    self->dating.meets_acceptance |= spread_is_accepting(terrain, &estimate->later);
    self->dating.exists |= given == burst->output_count && !burst->is_whole;
    if (side == BEFORE_INPUT) {
        take_input(self);
    }
    if (given < burst->output_count) {
        spread_take(terrain, &self->next[side], &estimate->later, burst->outputs[given].letter,
                    readings_of(self, &burst->outputs[given]));
    }
}

struct dating estimate_follow(struct estimate *estimate, const struct burst *burst)
{
    struct terrain *terrain = &estimate->terrain;
    struct walk self = {estimate, burst, .ticks = estimate_refine(estimate, burst->parts)};
    start(&self, &self.entered[burst->input.letter == NO_LETTER ? AFTER_INPUT : BEFORE_INPUT]);
    for (size_t given = 0; given <= burst->output_count; given++) {
        for (int side = 0; side < SIDES; side++) {
            move_on(&self, given, side);
            struct spread spare = self.entered[side];
            self.entered[side] = self.next[side];
            self.next[side] = spare;
            spread_empty(&self.next[side]);
        }
    }
    spread_from_reading(terrain, &estimate->now, &estimate->later,
                        terrain_multiply(terrain, burst->end, self.ticks));
    self.dating.exists |= estimate->now.count > 0;
    estimate_coarsen(estimate);
    for (int side = 0; side < SIDES; side++) {
        spread_release(&self.entered[side]);
        spread_release(&self.next[side]);
    }
    return self.dating;
}
