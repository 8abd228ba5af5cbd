#include "core/testgen/protocol.h"

#include "core/lang/file.h"

#include <stdarg.h>
#include <string.h>

#define BLANKS " \t\r"

enum {
    POLL_MICROSECONDS = 50 * 1000,
    QUOTED_BYTES = 60,
    LISTED_WINDOWS = 4,
    SPANS_AHEAD = 4,
    ENOUGH_STATES = 2048
};

void dialogue_open(struct dialogue *dialogue)
{
    GString **texts[] = {&dialogue->reason, &dialogue->allowed, &dialogue->log,
                         &dialogue->trace,  &dialogue->line,    &dialogue->words};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        *texts[i] = g_string_new(NULL);
    }
    mpq_inits(dialogue->pause, dialogue->delay, NULL);
}

void dialogue_close(struct dialogue *dialogue)
{
    GString *texts[] = {dialogue->reason, dialogue->allowed, dialogue->log,
                        dialogue->trace,  dialogue->line,    dialogue->words};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_string_free(texts[i], TRUE);
    }
    mpq_clears(dialogue->pause, dialogue->delay, NULL);
}

/* Gives false. The first ending stands. */
G_GNUC_PRINTF(3, 4)
static bool end_with(struct dialogue *self, enum ending ending, const char *format, ...)
{
    if (!self->ending) {
        va_list arguments;
        va_start(arguments, format);
        g_string_vprintf(self->reason, format, arguments);
        va_end(arguments);
        self->ending = ending;
    }
    return false;
}

/* Whether there is no ending yet, not even by a limit. */
static bool goes_on(struct dialogue *self)
{
    pace_goes_on(self->pace);
    self->ending = self->ending || estimate_is_well(self->estimate) ? self->ending : ENDING_STOP;
    return !self->ending;
}

bool protocol_give_up(struct dialogue *self, const char *awaited)
{
    bool is_mute = !self->is_ready && self->line->len == 0;
    return end_with(self, ENDING_HANG, "the implementation has not %s within %g s%s", awaited,
                    (double)self->time.patience / G_USEC_PER_SEC,
                    is_mute ? "; is its output flushed?" : "");
}

/* If the line is lost, the next read finds out why. */
bool protocol_say(struct dialogue *self, const char *verb, const char *argument)
{
    struct black_box *box = self->box;
    g_autoptr(GString) line = g_string_new(verb);
    g_string_append_c(g_string_append(g_string_append_c(line, ' '), argument), '\n');
    int64_t limit = box->now(box) + self->time.patience;
    while (box->write(box, line, MIN(limit, box->now(box) + POLL_MICROSECONDS)) == CONTACT_LATE &&
           goes_on(self)) {
        if (box->now(box) >= limit) {
            protocol_give_up(self, "read its input");
        }
    }
    return !self->ending;
}

/* With nothing that a terminal would obey. Release it with g_free. */
static char *printable(const char *bytes, size_t length)
{
    g_autofree char *text = g_utf8_make_valid(bytes, (gssize)length);
    GString *out = g_string_new(NULL);
    for (const char *at = text; *at; at = g_utf8_next_char(at)) {
        gunichar character = g_utf8_get_char(at);
        if (g_unichar_isprint(character)) {
            g_string_append_unichar(out, character);
        } else {
            g_string_append_printf(out, "\\u%04x", character);
        }
    }
    return g_string_free(out, FALSE);
}

bool protocol_refuse(struct dialogue *self, const char *expected)
{
    g_autofree char *quoted = printable(self->line->str, MIN(self->line->len, QUOTED_BYTES));
    return end_with(self, ENDING_UNUSABLE, "the implementation wrote '%s%s', but %s was expected",
                    quoted, self->line->len > QUOTED_BYTES ? "..." : "", expected);
}

static void split(struct dialogue *self, struct utterance *heard)
{
    char *text = g_string_assign(self->words, text_past_mark(self->line->str))->str;
    char *rest = NULL;
    heard->count = 0;
    for (char *word = strtok_r(text, BLANKS, &rest); word && heard->count <= MOST_WORDS;
         word = strtok_r(NULL, BLANKS, &rest)) {
        heard->words[heard->count++] = word;
    }
    heard->count = heard->count && *heard->words[0] == '#' ? 0 : heard->count;
}

bool protocol_hear(struct dialogue *self, int64_t deadline, struct utterance *heard)
{
    struct black_box *box = self->box;
    while (goes_on(self)) {
        int64_t slice_end = MIN(deadline, box->now(box) + POLL_MICROSECONDS);
        enum contact contact = box->read(box, self->line, slice_end);
        if (contact == CONTACT_MADE) {
            split(self, heard);
            return self->words->len == self->line->len || protocol_refuse(self, "text");
        }
        if (contact == CONTACT_LOST) {
            end_with(self, ENDING_EXIT, "the implementation ");
        } else if (contact == CONTACT_OVERLONG) {
            end_with(self, ENDING_UNUSABLE,
                     "the implementation wrote a line longer than the limit of %d bytes",
                     LONGEST_LINE);
        } else if (slice_end == deadline) {
            break;
        }
    }
    return false;
}

bool utterance_is(const struct utterance *heard, const char *verb, size_t count)
{
    return heard->count == count && g_str_equal(heard->words[0], verb);
}

uint32_t protocol_find_output(const struct dialogue *self, const char *name)
{
    for (uint32_t i = 0; i < self->automaton->letter_count; i++) {
        if (self->automaton->letters[i].kind == LETTER_OUTPUT &&
            g_str_equal(self->automaton->letters[i].name, name)) {
            return i;
        }
    }
    return NO_LETTER;
}

/* A real date is no more exact than a decimal. */
static void append_time(const struct dialogue *self, GString *out, const mpq_t time)
{
    if (self->time.unit && mpz_cmp_ui(mpq_denref(time), 1) != 0) {
        g_string_append_printf(out, "%.4f", mpq_get_d(time));
    } else {
        rational_append(out, time);
    }
}

static void append_action(struct dialogue *self, const char *name)
{
    append_time(self, g_string_append(self->trace, self->trace->len ? " " : ""), self->pause);
    g_string_append(g_string_append_c(self->trace, ' '), name);
    mpq_set_ui(self->pause, 0, 1);
}

void protocol_note_action(struct dialogue *self, uint32_t letter)
{
    append_action(self, self->automaton->letters[letter].name);
    self->last_letter = letter;
    self->actions++;
}

char *dialogue_trace(const struct dialogue *dialogue)
{
    GString *out = g_string_new(dialogue->trace->str);
    if (mpq_sgn(dialogue->pause) > 0) {
        append_time(dialogue, g_string_append(out, out->len ? " " : ""), dialogue->pause);
    }
    return g_string_free(out, FALSE);
}

/* Far enough to show what should have come, even if it was to come later. */
static void find_horizon(const struct dialogue *self, mpq_t horizon)
{
    int64_t span = vista_span(estimate_look_ahead(self->estimate, 0, 1));
    int64_t least =
        span + (int64_t)MIN(mpq_get_d(self->pause), (double)MOST_TICKS / SPANS_AHEAD / 2);
    struct vista vista =
        estimate_look_far(self->estimate, least, least * SPANS_AHEAD, ENOUGH_STATES, 1);
    mpq_set_si(horizon, vista.horizon / vista.terrain->scale, 1);
}

static void describe_window(const struct dialogue *self, const struct window *window,
                            const mpq_t horizon)
{
    GString *out = self->allowed;
    if (mpq_equal(window->from, window->to)) {
        append_time(self, g_string_append(out, "at "), window->from);
        return;
    }
    append_time(self, g_string_append(out, window->excludes_from ? "in (" : "in ["), window->from);
    if (mpq_equal(window->to, horizon)) {
        g_string_append(out, ", ...)");
    } else {
        append_time(self, g_string_append(out, ", "), window->to);
        g_string_append_c(out, window->excludes_to ? ')' : ']');
    }
}

static void describe_allowed(const struct dialogue *self, const struct forecast *forecast,
                             const mpq_t horizon)
{
    GString *out = self->allowed;
    for (size_t letter = 0; letter < forecast->letter_count; letter++) {
        const GArray *windows = forecast->windows[letter];
        if (self->automaton->letters[letter].kind != LETTER_OUTPUT || windows->len == 0) {
            continue;
        }
        g_string_append_printf(out, "%s ", self->automaton->letters[letter].name);
        for (size_t i = 0; i < MIN(windows->len, LISTED_WINDOWS); i++) {
            g_string_append(out, i ? " or " : "");
            describe_window(self, &g_array_index(windows, struct window, i), horizon);
        }
        g_string_append(out, windows->len > LISTED_WINDOWS ? " or later; " : "; ");
    }
    g_string_append(out, "silence");
    if (!mpq_equal(forecast->delays.to, horizon)) {
        append_time(
            self,
            g_string_append(out, forecast->delays.excludes_to ? " for less than " : " up to "),
            forecast->delays.to);
    } else if (mpq_cmp(horizon, self->pause) < 0) {
        append_time(self, g_string_append(out, "; only shown up to "), horizon);
    }
}

static const char *verdict_on(const struct dialogue *self, const struct forecast *forecast,
                              const mpq_t horizon, uint32_t letter)
{
    if (letter == NO_LETTER) {
        return "is unknown";
    }
    const GArray *windows = forecast->windows[letter];
    if (windows->len == 0 || mpq_cmp(horizon, self->pause) < 0) {
        return "is not allowed";
    }
    return mpq_cmp(self->pause, g_array_index(windows, struct window, 0).from) <= 0 ? "is too early"
           : mpq_cmp(self->pause, g_array_index(windows, struct window, windows->len - 1).to) >= 0
               ? "is too late"
               : "is not allowed then";
}

void protocol_blame(struct dialogue *self, const char *output)
{
    if (!goes_on(self)) {
        return;
    }
    struct forecast forecast;
    g_autoptr(GString) when = g_string_new(NULL);
    append_time(self, when, self->pause);
    g_string_append_printf(when, " after %s",
                           self->actions ? self->automaton->letters[self->last_letter].name
                                         : "the start");
    estimate_recall(self->estimate);
    find_horizon(self, self->delay);
    estimate_forecast(self->estimate, self->delay, &forecast);
    describe_allowed(self, &forecast, self->delay);
    if (output) {
        g_autofree char *name = printable(output, strlen(output));
        end_with(self, ENDING_FAULT, "the output %s, %s, %s", name, when->str,
                 verdict_on(self, &forecast, self->delay, protocol_find_output(self, output)));
        append_action(self, name);
    } else {
        end_with(self, ENDING_FAULT, "a deadline was missed: there was still no output %s",
                 when->str);
    }
    forecast_clear(&forecast);
}

void dialogue_begin(struct dialogue *dialogue)
{
    g_string_truncate(dialogue->allowed, 0);
    g_string_truncate(dialogue->log, 0);
    g_string_truncate(dialogue->trace, 0);
    mpq_set_ui(dialogue->pause, 0, 1);
    dialogue->ending = ENDING_NONE;
    dialogue->actions = 0;
    dialogue->has_accepted = dialogue->is_doubtful = dialogue->is_cut_short = dialogue->is_ready =
        false;
    estimate_restart(dialogue->estimate);
    estimate_remember(dialogue->estimate);
    g_autoptr(GString) cause = g_string_new(NULL);
    dialogue->is_running = dialogue->box->start(dialogue->box, cause);
    if (!dialogue->is_running) {
        end_with(dialogue, ENDING_UNUSABLE, "the implementation cannot start: %s", cause->str);
    } else if (dialogue->time.unit) {
        real_time_begin(dialogue);
    } else {
        virtual_time_begin(dialogue);
    }
}

void dialogue_play(struct dialogue *dialogue, struct move move)
{
    if (!goes_on(dialogue)) {
        return;
    }
    if (dialogue->time.unit) {
        real_time_play(dialogue, move);
    } else {
        virtual_time_play(dialogue, move);
    }
    goes_on(dialogue);
}

/* A batch system signals all processes of a job, so the implementation may have died of that. */
static bool is_interrupted(struct pace *pace)
{
    return !pace_goes_on(pace) && pace->end == SEARCH_INTERRUPTED;
}

void dialogue_end(struct dialogue *dialogue)
{
    struct black_box *box = dialogue->box;
    if (!dialogue->is_running) {
        return;
    }
    g_autoptr(GString) manner = g_string_new(NULL);
    struct farewell farewell = {manner, .log = dialogue->log};
    box->write(box, g_string_assign(dialogue->line, "quit\n"), box->now(box));
    box->stop(box, &farewell);
    if (dialogue->ending == ENDING_EXIT && is_interrupted(dialogue->pace)) {
        dialogue->ending = ENDING_STOP;
    } else if (dialogue->ending == ENDING_EXIT) {
        g_string_append_printf(dialogue->reason, "%s before %s", manner->str,
                               dialogue->is_ready ? "the end of the test" : "it was ready");
        dialogue->ending =
            farewell.was_not_run && !dialogue->is_ready ? ENDING_UNUSABLE : ENDING_EXIT;
    }
}
