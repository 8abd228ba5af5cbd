#include "core/cover/listing.h"

#include "core/cover/items.h"
#include "core/report/figures.h"

#include <string.h>

static const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

static long long number_in(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static void write_position(GString *out, const json_t *entry)
{
    g_string_append_printf(out, "%s:%lld:%lld: ", text_in(entry, "file"), number_in(entry, "line"),
                           number_in(entry, "column"));
}

static void write_verdict(GString *out, const json_t *goal)
{
    const char *detail = text_in(goal, "test") ? text_in(goal, "test") : text_in(goal, "reason");
    g_string_append_printf(out, "%s: %s (%s)", text_in(goal, "outcome"), text_in(goal, "status"),
                           detail ? detail : text_in(goal, "layer"));
    if (text_in(goal, "callee")) {
        g_string_append_printf(out, "; only a stub of %s reaches it", text_in(goal, "callee"));
    }
    g_string_append(out, json_object_get(goal, "unrealistic_stub")
                             ? "; with a result that the real callee cannot give\n"
                             : "\n");
}

static void write_totals(GString *out, const json_t *report)
{
    size_t i = 0;
    const json_t *assumption = NULL;
    long long tests = number_in(report, "tests");
    json_array_foreach (json_object_get(report, "assumptions"), i, assumption) {
        g_string_append_printf(out, "assuming %s\n", json_string_value(assumption));
    }
    g_string_append_printf(
        out, "%lld branches: %lld covered by %lld test%s, %lld infeasible, %lld unknown\n",
        number_in(report, "branches"), number_in(report, "covered"), tests, plural((uint64_t)tests),
        number_in(report, "infeasible"), number_in(report, "unknown"));
}

char *cover_summary(const json_t *report)
{
    GString *out = g_string_new(NULL);
    size_t i = 0;
    const json_t *entry = NULL;
    json_array_foreach (json_object_get(report, "findings"), i, entry) {
        write_position(out, entry);
        g_string_append_printf(out, "finding %zu: %s%s\n%s", i + 1, text_in(entry, "kind"),
                               json_is_true(json_object_get(entry, "confirmed"))
                                   ? ""
                                   : " (seen by the interpreter alone)",
                               text_in(entry, "inputs"));
    }
    json_array_foreach (json_object_get(report, "goals"), i, entry) {
        if (!text_in(entry, "test") || json_object_get(entry, "unrealistic_stub")) {
            write_position(out, entry);
            write_verdict(out, entry);
        }
    }
    write_totals(out, report);
    return g_string_free(out, FALSE);
}

/* Blanks as wide as the first bytes of the line, which may be in UTF-8 or an old encoding. */
static void write_indent(GString *out, const char *line, long long bytes)
{
    bool is_utf8 = g_utf8_validate(line, -1, NULL);
    for (const char *at = line; *at && at - line < bytes;
         at = is_utf8 ? g_utf8_next_char(at) : at + 1) {
        gunichar character = is_utf8 ? g_utf8_get_char(at) : ' ';
        if (!g_unichar_iszerowidth(character)) {
            g_string_append(out, *at == '\t' ? "\t" : g_unichar_iswide(character) ? "  " : " ");
        }
    }
}

static void list_file(GString *out, const json_t *goals, const struct source_file *file)
{
    g_autofree char *name = g_utf8_make_valid(file->given, -1);
    g_auto(GStrv) lines = g_regex_split_simple("\\r\\n?|\\n", file->original, G_REGEX_RAW, 0);
    size_t next = 0;
    while (next < json_array_size(goals) &&
           strcmp(text_in(json_array_get(goals, next), "file"), name) != 0) {
        next++;
    }
    g_string_append_printf(out, "\n== %s\n", name);
    for (long long line = 1; lines[line - 1] && (lines[line] || *lines[line - 1]); line++) {
        g_string_append_printf(out, "%5lld | %s\n", line, g_strchomp(lines[line - 1]));
        const json_t *goal = NULL;
        for (; (goal = json_array_get(goals, next)) && number_in(goal, "line") <= line &&
               strcmp(text_in(goal, "file"), name) == 0;
             next++) {
            const char *mark = text_in(goal, "test") ? "+" : text_in(goal, "reason") ? "?" : "-";
            g_string_append_printf(out, "%5s | ", mark);
            write_indent(out, lines[line - 1], number_in(goal, "column") - 1);
            write_verdict(g_string_append(out, "^ "), goal);
        }
    }
}

char *cover_listing(const json_t *report, const struct unit *unit)
{
    GString *out = g_string_new(WRITTEN_BY ". + covered, - infeasible, ? unknown\n");
    write_totals(out, report);
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        list_file(out, json_object_get(report, "goals"), file);
    }
    return g_string_free(out, FALSE);
}
