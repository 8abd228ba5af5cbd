/* protocol.h: what the dialogues in virtual and in real time share. Calls that give false have set
 * the ending, unless they say otherwise. */
#pragma once

#include "core/testgen/dialogue.h"

bool protocol_say(struct dialogue *self, const char *verb, const char *argument);

enum { MOST_WORDS = 3 };

/* The words of a line. They last until the next one. */
struct utterance {
    char *words[MOST_WORDS + 1];
    size_t count; /* above MOST_WORDS if there are more; 0 for a blank line or a comment */
};

/* Reads one line. False, without an ending, also if none has come by the deadline. */
bool protocol_hear(struct dialogue *self, int64_t deadline, struct utterance *heard);
bool utterance_is(const struct utterance *heard, const char *verb, size_t count);
/* For the last line. */
bool protocol_refuse(struct dialogue *self, const char *expected);
bool protocol_give_up(struct dialogue *self, const char *awaited);

/* Or NO_LETTER. */
uint32_t protocol_find_output(const struct dialogue *self, const char *name);
/* Ends the pause by an action that is allowed. */
void protocol_note_action(struct dialogue *self, uint32_t letter);
/* Ends the dialogue with this output after the pause, or with the pause if it is NULL. The estimate
 * must remember the states at the pause's start. */
void protocol_blame(struct dialogue *self, const char *output);

void virtual_time_begin(struct dialogue *self);
void virtual_time_play(struct dialogue *self, struct move move);
void real_time_begin(struct dialogue *self);
void real_time_play(struct dialogue *self, struct move move);
