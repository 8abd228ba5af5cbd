#include "core/reach/attempts.h"

#include "core/reach/answer.h"
#include "parallel/machine.h"

struct answer attempts_run(const struct network *network, const struct check_settings *settings,
                           struct search_statistics spent, attempt_function attempt, void *context)
{
    struct attempts self = {.lessons = lessons_new(network)};
    struct answer answer = {.statistics = spent};
    double start = machine_seconds() - spent.seconds;
    do {
        self.earlier = answer.statistics;
        self.earlier.seconds = machine_seconds() - start;
        self.settings = *settings;
        search_settings_spend(&self.settings.search, self.earlier.seconds);
        self.must_repeat = false;
        answer_clear(&answer);
        answer = attempt(context, &self);
        answer.statistics = statistics_after(answer.statistics, self.earlier);
    } while (self.must_repeat);
    lessons_clear(&self.lessons);
    name_whole_time_limit(&answer, &settings->search);
    return answer;
}

bool attempts_learn(struct attempts *attempts, uint64_t lesson)
{
    attempts->must_repeat |= lessons_learn(&attempts->lessons, lesson);
    return attempts->must_repeat;
}
