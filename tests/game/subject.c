#include "tests/game/subject.h"

#include "core/game/words.h"

#include <string.h>

struct game_subject subject_read(const char *text, struct roles roles)
{
    struct diag diag = {0};
    struct game_subject subject = {read_model(text),
                                   .pace = pace_start(&(struct search_settings){.threads = 1})};
    subject.automaton = automaton_of_network(subject.model->network, &roles, &diag);
    assert_non_null(subject.automaton);
    return subject;
}

void subject_free(struct game_subject *subject)
{
    automaton_free(subject->automaton);
    model_free(subject->model);
}

struct determinized subject_determinize(struct game_subject *subject,
                                        struct determinize_settings settings)
{
    struct diag diag = {0};
    struct determinized result;
    settings.simd = simd_best();
    assert_true(determinize(subject->automaton, &settings, &subject->pace, &result, &diag));
    return result;
}

bool accepts_word(struct automaton *automaton, const char *word)
{
    struct pace pace = pace_start(&(struct search_settings){0});
    struct estimate *estimate = estimate_new(automaton, simd_best(), &pace);
    struct source source = {.path = "word", .text = word};
    bool accepts =
        word_is_accepted((struct span){&source, 0, (uint32_t)strlen(word)}, automaton, estimate);
    assert_true(estimate_is_well(estimate));
    estimate_free(estimate);
    return accepts;
}

unsigned model_count(unsigned usual)
{
    const char *effort = g_getenv("FOLIOT_GAME_EFFORT");
    return usual * (effort ? (unsigned)g_ascii_strtoull(effort, NULL, 10) : 1);
}
