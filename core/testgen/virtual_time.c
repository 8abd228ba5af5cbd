/* Time passes only inside `wait`, so every date is exact. */
#include "core/testgen/protocol.h"

#include <float.h>
#include <string.h>

static bool hear_answer(struct dialogue *self, const char *awaited, struct utterance *heard)
{
    int64_t deadline = self->box->now(self->box) + self->time.patience;
    while (protocol_hear(self, deadline, heard)) {
        if (heard->count) {
            return true;
        }
        if (self->box->now(self->box) >= deadline) {
            break;
        }
    }
    return protocol_give_up(self, awaited);
}

void virtual_time_begin(struct dialogue *self)
{
    struct utterance heard;
    self->is_ready = protocol_say(self, "init", "virtual") &&
                     hear_answer(self, "answered 'init'", &heard) &&
                     (utterance_is(&heard, "ready", 1) || protocol_refuse(self, "'ready'"));
    self->has_accepted =
        estimate_wait(self->estimate, self->pause) && estimate_is_accepting(self->estimate);
}

static bool pass_time(struct dialogue *self, const mpq_t delay)
{
    mpq_add(self->pause, self->pause, delay);
    bool is_allowed = estimate_wait(self->estimate, delay);
    self->has_accepted |= estimate_is_accepting(self->estimate);
    return is_allowed;
}

static bool take_action(struct dialogue *self, uint32_t letter)
{
    if (letter == NO_LETTER || !estimate_take(self->estimate, letter)) {
        return false;
    }
    protocol_note_action(self, letter);
    estimate_remember(self->estimate);
    self->has_accepted |= estimate_is_accepting(self->estimate);
    return true;
}

/* Also as bc and printf's %g write it: .5 and 1e-05. */
static bool parse_delay(mpq_t delay, const char *word)
{
    g_auto(GStrv) parts = g_strsplit_set(word, "eE", 2);
    g_autofree char *digits = g_strconcat(*word == '.' ? "0" : "", parts[0], NULL);
    gint64 exponent = 0;
    if (!rational_parse(delay, digits) ||
        (parts[1] &&
         (strchr(digits, '/') || !g_ascii_string_to_signed(parts[1], 10, -DBL_MAX_10_EXP,
                                                           DBL_MAX_10_EXP, &exponent, NULL)))) {
        return false;
    }
    mpq_t power;
    mpq_init(power);
    mpz_ui_pow_ui(mpq_numref(power), 10, (unsigned long)ABS(exponent));
    (exponent < 0 ? mpq_div : mpq_mul)(delay, delay, power);
    mpq_clear(power);
    return true;
}

static void hear_output(struct dialogue *self, const struct utterance *heard, const char *wait)
{
    mpq_t elapsed;
    mpq_init(elapsed);
    if (!utterance_is(heard, "output", 3)) {
        protocol_refuse(self, "'waited' or 'output NAME DELAY'");
    } else if (!parse_delay(elapsed, heard->words[2]) || mpq_cmp(elapsed, self->delay) > 0) {
        g_autofree char *expected =
            g_strdup_printf("a delay from 0 to %s, as a decimal or p/q,", wait);
        protocol_refuse(self, expected);
    } else if (!pass_time(self, elapsed) ||
               !take_action(self, protocol_find_output(self, heard->words[1]))) {
        protocol_blame(self, heard->words[1]);
    }
    mpq_clear(elapsed);
}

void virtual_time_play(struct dialogue *self, struct move move)
{
    struct utterance heard;
    g_autoptr(GString) wait = g_string_new(NULL);
    mpq_set_si(self->delay, move.numerator, (unsigned long)move.denominator);
    mpq_canonicalize(self->delay);
    rational_append(wait, self->delay);
    if (!protocol_say(self, "wait", wait->str) || !hear_answer(self, "answered 'wait'", &heard)) {
        return;
    }
    if (!utterance_is(&heard, "waited", 1)) {
        hear_output(self, &heard, wait->str);
    } else if (!pass_time(self, self->delay)) {
        protocol_blame(self, NULL);
    } else if (move.input != NO_LETTER && take_action(self, move.input)) {
        protocol_say(self, "input", self->automaton->letters[move.input].name);
    }
}
