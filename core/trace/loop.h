/* loop.h: whether the steps taken since some state can be repeated for ever.
 *
 * They can if the locations and variables are the same again and the clocks lie in the same region
 * (Alur and Dill, 1994) for the tests that those steps made. Take each clock's limit to be the
 * largest constant that its first value was compared with. Then each clock must be past its limit
 * both times or have the same whole part; the fractions of those that are not past must be in the
 * same order, zero included; and each tested difference must come out the same. If a clock stood
 * still, all clocks must be equal. */
#pragma once

#include "core/trace/interpreter.h"

struct loop;

/* Starts at the interpreter's state, and takes over its `watch`. */
struct loop *loop_new(struct interpreter *interpreter);
void loop_free(struct loop *loop);

/* Call after each action that the interpreter takes. */
void loop_note_action(struct loop *loop);
/* Counts a test of the present clocks that the interpreter does not make. */
void loop_note_test(struct loop *loop, struct clock_test test);

/* `why`, which may be NULL, is told what differs. */
bool loop_closes(struct loop *loop, GString *why);
