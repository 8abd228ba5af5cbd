#include "core/report/language.h"

#include "core/report/figures.h"

#include <inttypes.h>

const char *membership_name(enum membership membership)
{
    static const char *const names[] = {
        [MEMBERSHIP_NO] = "no", [MEMBERSHIP_YES] = "yes", [MEMBERSHIP_UNKNOWN] = "unknown"};
    return names[membership];
}

static void append_excess(GString *out, const struct excess *excess)
{
    g_string_append(out, excess->play->len ? "Spoiler wins against it by this play:\n"
                                           : "Spoiler wins before any action:\n");
    for (size_t i = 0; i < excess->play->len; i++) {
        const struct turn *turn = &g_array_index(excess->play, struct turn, i);
        g_string_append_printf(out, "  %zu. %s when %s", i + 1, turn->action, turn->guard);
        g_string_append_printf(out, "%s%s\n", *turn->resets ? "; reset " : "", turn->resets);
    }
    g_string_append_printf(out, "  Now %s.\n", excess->flaw);
    if (excess->word) {
        g_string_append_printf(out, "It adds the word: %s\n",
                               *excess->word ? excess->word : "(the empty one)");
    } else {
        g_string_append(out, "No word that it adds was found.\n");
    }
}

char *report_determinized_text(const struct determinize_report *report)
{
    const struct determinized *result = report->result;
    GString *out = g_string_new(NULL);
    if (pace_has_stopped(report->pace)) {
        g_autofree char *reason = pace_stop_text(report->pace);
        g_string_append_printf(out, "unknown: %s; nothing was written\n", reason);
    } else {
        g_string_append_printf(out, "%s, with %u clock%s and constants up to %d%s\n",
                               result->is_exact ? "exact" : "not exact", result->clock_count,
                               plural(result->clock_count), result->max_constant,
                               result->is_complete ? "" : " (a game was too large to finish)");
        if (result->excess.play) {
            append_excess(out, &result->excess);
        }
        g_string_append_printf(out, "wrote %s: %zu location%s, %zu edge%s\n", report->path,
                               report->size.locations, plural(report->size.locations),
                               report->size.edges, plural(report->size.edges));
    }
    g_string_append_printf(out, "%" PRIu64 " arena states, %.2f s\n", report->pace->done.stored,
                           pace_seconds(report->pace));
    return g_string_free(out, FALSE);
}

char *report_memberships_text(const GArray *answers)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < answers->len; i++) {
        g_string_append(out, membership_name(g_array_index(answers, enum membership, i)));
        g_string_append_c(out, '\n');
    }
    return g_string_free(out, FALSE);
}
