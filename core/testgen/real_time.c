/* The estimate lags behind the clock by the tolerance, since an output may still be on its way. It
 * moves in bursts: from one instant that lies in no action's window to the next.
 *
 * The tester looks at the pipe several times in each tolerance. If it was kept from that, an
 * output's window goes back to the last look, so that its own lateness never fails the
 * implementation. */
#include "core/game/burst.h"
#include "core/testgen/protocol.h"

enum {
    LOOKS = 4, /* in a tolerance */
    SHORTEST_LOOK_MICROSECONDS = 50,
    LEAST_MARGIN_MICROSECONDS = 200,
    MOST_OUTPUTS_AT_ONCE = 1000
};

/* Its dates are by the box's clock, less the dialogue's base. */
struct record {
    struct burst burst;
    GArray *outputs; /* struct sighting */
    char *stranger;  /* an unknown output, which ends it */
};

/* How late the tester may be for an input. */
static int64_t margin_of(const struct dialogue *self)
{
    return MAX(self->time.tolerance / 2, LEAST_MARGIN_MICROSECONDS);
}

struct leeway dialogue_leeway(const struct dialogue *dialogue)
{
    if (!dialogue->time.unit) {
        return (struct leeway){0};
    }
    return (struct leeway){dialogue->time.unit,
                           dialogue->box->now(dialogue->box) - dialogue->base +
                               margin_of(dialogue) / 2,
                           dialogue->time.tolerance + margin_of(dialogue)};
}

/* Gives the next line that says something, and the window in which it was written. False, without
 * an ending, if there is none up to the deadline. */
static bool hear_until(struct dialogue *self, int64_t deadline, struct utterance *heard,
                       struct sighting *window)
{
    struct black_box *box = self->box;
    int64_t tolerance = self->time.tolerance;
    while (!self->ending && self->last_silence < deadline) {
        int64_t present = box->now(box);
        int64_t next_look = self->last_silence + MAX(tolerance / LOOKS, SHORTEST_LOOK_MICROSECONDS);
        int64_t look = MAX(present, MIN(deadline, next_look));
        if (!protocol_hear(self, look, heard)) {
            self->last_silence = self->ending ? self->last_silence : look;
        } else if (heard->count) {
            window->to = box->now(box) - self->base;
            int64_t last_look = self->last_silence - self->base;
            window->from =
                (window->to - last_look > tolerance / 2 ? last_look : window->to) - tolerance;
            return true;
        } else if (present > MAX(self->last_silence, deadline) + self->time.patience) {
            protocol_give_up(self, "stopped writing comments");
        }
    }
    return false;
}

static bool is_open(const struct dialogue *self, const struct record *record)
{
    return !self->ending && !record->stranger && record->outputs->len < MOST_OUTPUTS_AT_ONCE;
}

/* Gives whether one came. */
static bool record_output(struct dialogue *self, struct record *record, int64_t deadline)
{
    struct utterance heard;
    struct sighting output;
    if (!hear_until(self, deadline, &heard, &output)) {
        return false;
    }
    if (!utterance_is(&heard, "output", 2)) {
        return protocol_refuse(self, "'output NAME'");
    }
    output.letter = protocol_find_output(self, heard.words[1]);
    output.from = MAX(output.from, 0);
    record->stranger = output.letter == NO_LETTER ? g_strdup(heard.words[1]) : NULL;
    record->burst.end = MAX(record->burst.end, output.to);
    g_array_append_val(record->outputs, output);
    return true;
}

static void pause_until(struct dialogue *self, int64_t date)
{
    mpq_set_si(self->pause, MAX(self->base + date - self->last_date, 0),
               (unsigned long)self->time.unit);
    mpq_canonicalize(self->pause);
}

static void note_action(struct dialogue *self, uint32_t letter, int64_t date)
{
    pause_until(self, date);
    protocol_note_action(self, letter);
    self->last_date = MAX(self->last_date, self->base + date);
}

/* In the order in which the tester saw them. */
static void note_actions(struct dialogue *self, const struct burst *burst, struct dating dating)
{
    if (dating.has_input) {
        note_action(self, burst->input.letter, burst->input.from);
    }
    for (size_t i = 0; i < dating.output_count; i++) {
        note_action(self, burst->outputs[i].letter, burst->outputs[i].to);
    }
}

static void judge(struct dialogue *self, struct record *record)
{
    struct burst *burst = &record->burst;
    burst->outputs = (const struct sighting *)record->outputs->data;
    burst->output_count = record->outputs->len;
    struct dating dating = estimate_follow(self->estimate, burst);
    self->is_doubtful |= dating.is_doubtful;
    self->has_accepted |= dating.exists && dating.meets_acceptance;
    note_actions(self, burst, dating);
    const struct sighting *culprit =
        dating.output_count < burst->output_count ? &burst->outputs[dating.output_count] : NULL;
    pause_until(self, culprit ? culprit->to : burst->end);
    self->base += burst->end;
    if (!dating.exists && !culprit && dating.is_doubtful && !dating.has_input) {
        self->is_cut_short = true; /* the input has missed its window altogether */
    } else if (!dating.exists) {
        protocol_blame(self, !culprit ? NULL
                             : culprit->letter == NO_LETTER
                                 ? record->stranger
                                 : self->automaton->letters[culprit->letter].name);
    }
}

/* Listens until all windows have closed, and judges what has happened. */
static void finish(struct dialogue *self, struct record *record)
{
    while (is_open(self, record) &&
           record_output(self, record, self->base + record->burst.end + self->time.tolerance)) {
    }
    record->burst.is_whole = is_open(self, record);
    self->is_cut_short = !record->burst.is_whole;
    if (!self->ending || self->ending == ENDING_EXIT) {
        judge(self, record);
    }
    g_array_unref(record->outputs);
    g_free(record->stranger);
}

static struct record record_new(const struct dialogue *self)
{
    return (struct record){{self->time.unit, .input.letter = NO_LETTER},
                           .outputs = g_array_new(FALSE, FALSE, sizeof(struct sighting))};
}

void real_time_begin(struct dialogue *self)
{
    struct utterance heard;
    struct sighting start;
    g_autofree char *mode = g_strdup_printf("real %" G_GINT64_FORMAT, self->time.unit);
    self->base = 0;
    self->last_silence = self->box->now(self->box);
    if (!protocol_say(self, "init", mode) ||
        !hear_until(self, self->last_silence + self->time.patience, &heard, &start)) {
        protocol_give_up(self, "answered 'init'");
        return;
    }
    self->is_ready = utterance_is(&heard, "ready", 1) || protocol_refuse(self, "'ready'");
    self->base = start.from;
    self->last_date = start.to;
    struct record record = record_new(self);
    record.burst.latest_start = record.burst.end = start.to - start.from;
    finish(self, &record);
}

static void send_input(struct dialogue *self, struct record *record, uint32_t letter)
{
    struct sighting input = {letter, .from = self->box->now(self->box) - self->base};
    protocol_say(self, "input", self->automaton->letters[letter].name);
    input.to = self->box->now(self->box) - self->base + self->time.tolerance;
    record->burst.input = input;
    record->burst.end = input.to;
}

void real_time_play(struct dialogue *self, struct move move)
{
    struct record record = record_new(self);
    __int128 scaled = (__int128)move.numerator * self->time.unit + move.denominator - 1;
    int64_t date = (int64_t)MIN(scaled / move.denominator, INT64_MAX / 4);
    int64_t lag = move.input == NO_LETTER ? self->time.tolerance : 0;
    if (!record_output(self, &record, self->base + date + lag) && !self->ending) {
        record.burst.end = MAX(self->last_silence - self->time.tolerance - self->base, 0);
        if (move.input != NO_LETTER &&
            self->box->now(self->box) <= self->base + date + margin_of(self)) {
            send_input(self, &record, move.input);
        }
    }
    finish(self, &record);
}
