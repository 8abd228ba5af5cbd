/* subject.h: a model that has been read and flattened, for tests of the game and the estimate. */
#pragma once

#include "core/game/determinize.h"
#include "core/game/estimate.h"
#include "core/game/flat.h"
#include "tests/lang/reading.h"

/* It must not move once it has been used. */
struct game_subject {
    struct model *model;
    struct automaton *automaton;
    struct pace pace;
};

struct game_subject subject_read(const char *text, struct roles roles);
void subject_free(struct game_subject *subject);

/* The game must end without a limit or an error. */
struct determinized subject_determinize(struct game_subject *subject,
                                        struct determinize_settings settings);
/* The word is in the syntax of core/game/words.h. */
bool accepts_word(struct automaton *automaton, const char *word);

/* How many random models a test takes: `usual`, times FOLIOT_GAME_EFFORT if that is set. */
unsigned model_count(unsigned usual);
