/* A page without scripts: the verdicts, and a timing diagram for each scan table. */
#include "core/picture/markup.h"
#include "core/report/page.h"
#include "core/report/scans.h"
#include "core/report/trace_text.h"

#include <inttypes.h>
#include <string.h>

/* Each row of a table gets one slot, however long it lasts. Sizes are in pixels. */
enum { SLOT = 84, LANE = 26, SWING = 14, HEAD = 50, LETTER = 8, END_ROWS = 150 };

static const char style[] =
    "body { display: block; height: auto; }\n"
    "section { margin: 10px 0; padding: 8px 12px; border: 1px solid var(--rule); border-radius: "
    "6px;"
    " background: white; overflow-x: auto; }\n"
    "h2 { white-space: normal; } h3 { font-size: 13px; } pre { margin: 4px 0; white-space: "
    "pre-wrap; }\n"
    "svg { font: 12px ui-monospace, monospace; } svg text { fill: var(--ink); }\n"
    ".wave { fill: none; stroke: var(--faint); stroke-width: 1.5; } .input .wave { stroke: "
    "#2563eb; }\n"
    ".named .wave { stroke: var(--taken); } .named text { font-weight: bold; }\n"
    ".high { fill: var(--faint); opacity: 0.2; }\n"
    ".grid { stroke: var(--rule); } .fold { fill: #f1f5f9; } .last { fill: var(--lit); opacity: "
    "0.5; }\n";

struct diagram {
    GString *out;
    const json_t *table;
    GArray *rows; /* those that are drawn */
    size_t left, height;
};

static void append_text(GString *out, size_t x, size_t y, const char *text)
{
    g_string_append_printf(out, "<text x=\"%zu\" y=\"%zu\">", x, y);
    markup_append(out, text);
    g_string_append(out, "</text>");
}

static void append_slot(const struct diagram *self, size_t slot)
{
    size_t row = g_array_index(self->rows, size_t, slot);
    size_t x = self->left + slot * SLOT;
    bool is_last = slot + 1 == self->rows->len;
    int64_t scan = SCAN_NUMBER(scan_row(self->table, row), "scan");
    int64_t more =
        is_last ? 0
                : SCAN_NUMBER(scan_row(self->table, g_array_index(self->rows, size_t, slot + 1)),
                              "scan") -
                      scan - 1;
    if (more || is_last) {
        g_string_append_printf(self->out,
                               "<rect class=\"%s\" x=\"%zu\" width=\"%d\" height=\"%zu\"/>",
                               is_last ? "last" : "fold", x, SLOT, self->height);
    }
    g_string_append_printf(self->out, "<path class=\"grid\" d=\"M%zu 0V%zu\"/>", x, self->height);
    g_autofree char *number = g_strdup_printf("%" PRId64, scan);
    g_autofree char *time = scan_time_text(self->table, row);
    g_autofree char *fold = g_strdup_printf(
        more == SCAN_NUMBER(scan_row(self->table, row), "repeats") ? "+%" PRId64
                                                                   : "%" PRId64 " not shown",
        more);
    append_text(self->out, x + 3, 14, number);
    append_text(self->out, x + 3, 28, time);
    append_text(self->out, x + 3, 42, more ? fold : "");
}

static void append_lane(const struct diagram *self, size_t column)
{
    const json_t *about = scan_column(self->table, column);
    size_t low = HEAD + (column + 1) * LANE - 6;
    g_autoptr(GString) wave = g_string_new(NULL);
    g_string_append_printf(self->out, "<g class=\"%s%s\">",
                           SCAN_FLAG(about, "input") ? "input" : "",
                           SCAN_FLAG(about, "in_query") ? " named" : "");
    append_text(self->out, 0, low - 2, SCAN_TEXT(about, "name"));
    for (size_t slot = 0; slot < self->rows->len; slot++) {
        size_t row = g_array_index(self->rows, size_t, slot);
        size_t x = self->left + slot * SLOT;
        const json_t *value = scan_value(self->table, row, column);
        if (json_is_true(value)) {
            g_string_append_printf(self->out, "<path class=\"high\" d=\"M%zu %zuh%dv-%dh-%dz\"/>",
                                   x, low, SLOT, SWING, SLOT);
        }
        if (json_is_boolean(value)) {
            g_string_append_printf(wave, "%c%zu %zuh%d", slot ? 'L' : 'M', x,
                                   low - (json_is_true(value) ? SWING : 0), SLOT);
            continue;
        }
        g_string_append_printf(wave, "M%zu %zuh%dm0 -%dh-%d", x, low + 1, SLOT, SWING + 2, SLOT);
        if (slot == 0 ||
            !json_equal(value, scan_value(self->table, g_array_index(self->rows, size_t, slot - 1),
                                          column))) {
            g_autofree char *text = scan_value_text(self->table, row, column);
            g_string_append_printf(wave, "v%d", SWING + 2);
            append_text(self->out, x + 3, low - 3, text);
        }
    }
    g_string_append_printf(self->out, "<path class=\"wave\" d=\"%s\"/></g>\n", wave->str);
}

static void append_element(GString *out, const char *tag, const char *text)
{
    if (text && *text) {
        g_string_append_printf(out, "<%s>", tag);
        markup_append(out, text);
        g_string_append_printf(out, "</%s>\n", tag);
    }
}

static void append_diagram(GString *out, const json_t *table)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(size_t));
    struct diagram self = {out, table, rows, strlen("more scans"),
                           HEAD + scan_column_count(table) * LANE};
    for (size_t row = 0; row < scan_row_count(table); row++) {
        g_array_append_vals(rows, &row, row < END_ROWS || row + END_ROWS >= scan_row_count(table));
    }
    for (size_t i = 0; i < scan_column_count(table); i++) {
        self.left = MAX(self.left, strlen(SCAN_TEXT(scan_column(table, i), "name")));
    }
    self.left = (self.left + 1) * LETTER;
    g_string_append_printf(
        out, "<svg role=\"img\" aria-label=\"Timing diagram\" width=\"%zu\" height=\"%zu\">\n",
        self.left + ((size_t)rows->len + 1) * SLOT, self.height);
    append_text(out, 0, 14, "scan");
    append_text(out, 0, 28, "time");
    append_text(out, 0, 42, "more scans");
    for (size_t slot = 0; slot < rows->len; slot++) {
        append_slot(&self, slot);
    }
    for (size_t i = 0; i < scan_column_count(table); i++) {
        append_lane(&self, i);
    }
    g_autofree char *ending = scan_ending_text(table);
    append_element(g_string_append(out, "</svg>\n"), "pre", ending);
}

static void append_details(GString *out, const json_t *details)
{
    append_element(out, "p", SCAN_TEXT(details, "note"));
    if (json_object_get(details, "scan_table")) {
        append_diagram(out, json_object_get(details, "scan_table"));
    }
    const json_t *orders = json_object_get(details, "orders");
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *order = json_array_get(orders, i);
        g_string_append_printf(out, "<h3>With --rung-order %s: %s</h3>\n",
                               SCAN_TEXT(order, "rung_order"), SCAN_TEXT(order, "verdict"));
        append_details(out, order);
    }
}

char *report_scans_html(const struct run_facts *run, const struct query_list *list,
                        const struct answer *answers)
{
    GString *out = page_begin(run->model, style, "");
    g_autofree char *program = report_program_text(run->program);
    append_element(out, "h1", run->model);
    append_element(out, "pre", program);
    for (size_t i = 0; i < list->count; i++) {
        const char *verdict = verdict_name(answers[i].verdict);
        g_autofree char *title =
            g_strdup_printf("%zu. %s", list->numbers[i], list->queries[i].text);
        append_element(g_string_append(out, "<section>\n"), "h2", title);
        g_string_append_printf(out, "<p><span class=\"verdict %s\">%s</span> ", verdict, verdict);
        markup_append(out, answers[i].reason ? answers[i].reason : "");
        append_details(g_string_append(out, "</p>\n"), list->details[i]);
        if (answers[i].trace) {
            g_autofree char *steps = report_trace_text(answers[i].trace, true);
            append_element(out, "pre", steps);
        }
        g_string_append(out, "</section>\n");
    }
    return g_string_free(g_string_append(out, "</html>\n"), FALSE);
}
