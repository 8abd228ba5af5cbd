#include "cli/session.h"
#include "core/game/flat.h"
#include "core/game/words.h"
#include "core/report/language.h"

struct hearing {
    struct automaton *automaton;
    struct span *words;
    size_t count;
    struct pace pace;
    GArray *answers; /* enum membership */
    char *reason;    /* for the first that is unknown */
};

static enum membership judge_word(struct hearing *self, struct estimate *estimate, struct span word,
                                  struct diag *diag)
{
    bool is_accepted =
        !pace_has_stopped(&self->pace) && word_is_accepted(word, self->automaton, estimate);
    if (estimate_is_well(estimate)) {
        return is_accepted ? MEMBERSHIP_YES : MEMBERSHIP_NO;
    }
    const struct mishap *mishap = estimate_mishap(estimate);
    if (mishap) {
        diag_error(diag, mishap->where, "%s, for the word on line %u of %s", mishap->cause,
                   span_position(word).line, word.source->path);
    } else if (!self->reason) {
        g_autofree char *why = pace_stop_text(&self->pace);
        self->reason =
            g_strdup_printf("%s:%u: %s", word.source->path, span_position(word).line, why);
    }
    /* An overflow concerns this word alone. */
    self->pace.end = self->pace.end == SEARCH_FAULT ? SEARCH_EXHAUSTED : self->pace.end;
    return MEMBERSHIP_UNKNOWN;
}

static void judge_words(const struct session *session, struct hearing *self, struct diag *diag)
{
    struct estimate *estimate =
        estimate_new(self->automaton, session->options.settings.simd, &self->pace);
    for (size_t i = 0; i < self->count && !diag->errors; i++) {
        enum membership answer = judge_word(self, estimate, self->words[i], diag);
        g_array_append_val(self->answers, answer);
    }
    estimate_free(estimate);
}

/* Only the first rank has work. */
static enum status run_accepts(struct session *session)
{
    const struct options *options = &session->options;
    struct diag diag = {0};
    struct roles roles = game_options_roles(&options->game);
    g_autoptr(GArray) answers = g_array_new(FALSE, FALSE, sizeof(enum membership));
    struct hearing hearing = {.pace = pace_start(&options->settings.search), .answers = answers};
    if (!options->query_file) {
        diag_error(&diag, (struct span){0}, "no file of words was given; for example: %s",
                   accepts_command.example);
    } else if (session->console.is_open) {
        hearing.automaton = automaton_of_network(session->model->network, &roles, &diag);
    }
    if (hearing.automaton && words_read(hearing.automaton->pool, options->query_file,
                                        hearing.automaton, &hearing.words, &hearing.count, &diag)) {
        judge_words(session, &hearing, &diag);
    }
    automaton_free(hearing.automaton);
    g_autofree char *reason = hearing.reason;
    if (!session_agree(session, &diag)) {
        return STATUS_ERROR;
    }
    console_report(&session->console, options->json
                                          ? report_memberships_json(options->model, answers, reason)
                                          : report_memberships_text(answers));
    g_autofree char *complaint = reason ? g_strconcat(reason, "\n", NULL) : NULL;
    console_complain(&session->console, complaint);
    return reason ? STATUS_UNKNOWN : STATUS_OK;
}

const struct command accepts_command = {
    .name = "accepts",
    .arguments = "MODEL WORDSFILE",
    .summary = "Say for each timed word of a file whether the model accepts it.",
    .example = "foliot accepts modem.tck modem.words",
    .success = "every word got an answer",
    .groups = OPTIONS_WORDS | OPTIONS_HIDE,
    .common_options = (const char *const[]){"define", "json", "stats", "time-limit", "memory-limit",
                                            "simd", NULL},
    .idle_options = (const char *const[]){"threads", "checkpoint", "checkpoint-every", "reduce",
                                          "order", "seed", NULL},
    .run = run_accepts,
};
