#include "core/model/scan/program.h"
#include "core/report/figures.h"
#include "core/report/scans.h"

#include <inttypes.h>
#include <string.h>

/* A shortened table has so many rows at each end, and so many columns. */
enum { END_ROWS = 20, FEW_COLUMNS = 16, LINE_WIDTH = 100, FIXED_COLUMNS = 2 };

const json_t *scan_column(const json_t *table, size_t column)
{
    return json_array_get(json_object_get(table, "columns"), column);
}

const json_t *scan_row(const json_t *table, size_t row)
{
    return json_array_get(json_object_get(table, "rows"), row);
}

const json_t *scan_value(const json_t *table, size_t row, size_t column)
{
    return json_array_get(json_object_get(scan_row(table, row), "values"), column);
}

size_t scan_column_count(const json_t *table)
{
    return json_array_size(json_object_get(table, "columns"));
}

size_t scan_row_count(const json_t *table)
{
    return json_array_size(json_object_get(table, "rows"));
}

bool scan_value_is_new(const json_t *table, size_t row, size_t column)
{
    return row > 0 &&
           !json_equal(scan_value(table, row, column), scan_value(table, row - 1, column));
}

static char *time_text(int64_t microseconds)
{
    GString *out = g_string_new(NULL);
    scan_append_time(out, microseconds);
    return g_string_free(out, FALSE);
}

char *scan_value_text(const json_t *table, size_t row, size_t column)
{
    const json_t *value = scan_value(table, row, column);
    if (json_is_string(value) || json_is_real(value)) {
        return json_is_real(value) ? g_strdup_printf("%.9g", json_real_value(value))
                                   : g_strdup(json_string_value(value));
    }
    int64_t number = json_is_integer(value) ? json_integer_value(value) : json_is_true(value);
    return g_str_equal(SCAN_TEXT(scan_column(table, column), "type"), "time")
               ? time_text(number)
               : g_strdup_printf("%" PRId64, number);
}

char *scan_time_text(const json_t *table, size_t row)
{
    return time_text(SCAN_NUMBER(scan_row(table, row), "time"));
}

static char *more_scans(int64_t count, const char *ending)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "%" PRId64, count);
    for (gssize at = (gssize)out->len - 3; at > 0; at -= 3) {
        g_string_insert_c(out, at, ' ');
    }
    g_string_append_printf(out, " more scan%s%s", plural(count), ending);
    return g_string_free(out, FALSE);
}

/* Such as "49 more scans", for what follows the row; or NULL. */
static char *scan_fold_text(const json_t *table, size_t row)
{
    int64_t repeats = SCAN_NUMBER(scan_row(table, row), "repeats");
    int64_t omitted = SCAN_NUMBER(scan_row(table, row), "omitted");
    return repeats   ? more_scans(repeats, "")
           : omitted ? more_scans(omitted, ", too many to keep")
                     : NULL;
}

char *scan_ending_text(const json_t *table)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < scan_column_count(table); i++) {
        const json_t *column = scan_column(table, i);
        if (SCAN_TEXT(column, "last_written")) {
            g_string_append_printf(out, "%s was last written by %s\n", SCAN_TEXT(column, "name"),
                                   SCAN_TEXT(column, "last_written"));
        }
    }
    if (SCAN_NUMBER(table, "loop_start")) {
        g_string_append_printf(out,
                               "the inputs of scans %" PRId64 " to %" PRId64 " repeat for ever\n",
                               SCAN_NUMBER(table, "loop_start"), SCAN_NUMBER(table, "scans"));
    }
    g_string_append(out,
                    SCAN_FLAG(table, "ends_in_error") ? "the error arises in the last scan\n" : "");
    if (SCAN_TEXT(table, "remark")) {
        g_string_append_printf(out, "%s\n", SCAN_TEXT(table, "remark"));
    }
    return g_string_free(out, FALSE);
}

/* 0 for a column that the query names, then those that change or are set, then the others. */
static unsigned column_rank(const json_t *table, size_t column)
{
    bool is_lively = json_is_true(scan_value(table, 0, column));
    for (size_t row = 1; !is_lively && row < scan_row_count(table); row++) {
        is_lively = scan_value_is_new(table, row, column);
    }
    const json_t *about = scan_column(table, column);
    return SCAN_FLAG(about, "in_query") ? 0 : SCAN_FLAG(about, "input") ? (is_lively ? 1 : 3) : 2;
}

static GArray *choose_columns(const json_t *table, bool may_shorten)
{
    size_t count = scan_column_count(table);
    g_autofree bool *is_chosen = SCRATCH_NEW(bool, count + 1);
    size_t chosen = 0;
    for (unsigned rank = 0; rank < 4; rank++) {
        for (size_t i = 0; i < count && (!may_shorten || rank == 0 || chosen < FEW_COLUMNS); i++) {
            chosen += is_chosen[i] ? 0 : (is_chosen[i] = column_rank(table, i) == rank);
        }
    }
    GArray *columns = g_array_new(FALSE, FALSE, sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        g_array_append_vals(columns, &i, is_chosen[i]);
    }
    return columns;
}

/* A line of one cell stands alone. */
static void add_line(GPtrArray *lines, char *text)
{
    if (text) {
        GPtrArray *line = g_ptr_array_new_with_free_func(g_free);
        g_ptr_array_add(line, text);
        g_ptr_array_add(lines, line);
    }
}

static void add_row(GPtrArray *lines, const json_t *table, size_t row, const GArray *columns)
{
    add_line(lines, g_strdup_printf("%" PRId64, SCAN_NUMBER(scan_row(table, row), "scan")));
    GPtrArray *line = lines->pdata[lines->len - 1];
    g_ptr_array_add(line, scan_time_text(table, row));
    for (size_t i = 0; i < columns->len; i++) {
        size_t column = g_array_index(columns, size_t, i);
        g_autofree char *value = scan_value_text(table, row, column);
        g_ptr_array_add(line,
                        g_strconcat(scan_value_is_new(table, row, column) ? "*" : "", value, NULL));
    }
}

static void append_lines(GString *out, const GPtrArray *lines, size_t width, size_t input_count)
{
    g_autofree int *widths = SCRATCH_NEW(int, width);
    for (size_t i = 0; i < lines->len; i++) {
        const GPtrArray *line = lines->pdata[i];
        for (size_t k = 0; line->len > 1 && k < width; k++) {
            widths[k] = MAX(widths[k], (int)strlen(line->pdata[k]));
        }
    }
    for (size_t i = 0; i < lines->len; i++) {
        const GPtrArray *line = lines->pdata[i];
        g_string_append(out, line->len > 1 ? "   " : "      ...");
        for (size_t k = 0; k < line->len; k++) {
            bool is_border = k == FIXED_COLUMNS || k == FIXED_COLUMNS + input_count;
            g_string_append_printf(out, "%s %*s", is_border ? " |" : "",
                                   line->len > 1 ? widths[k] : 0, (const char *)line->pdata[k]);
        }
        g_string_append_c(out, '\n');
    }
}

static void append_indented(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line && **line; line++) {
        g_string_append_printf(out, "   %s\n", *line);
    }
}

static void append_table(GString *out, const json_t *table, bool may_shorten)
{
    g_autoptr(GArray) columns = choose_columns(table, may_shorten);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    add_line(lines, g_strdup("scan"));
    g_ptr_array_add(lines->pdata[0], g_strdup("time"));
    size_t input_count = 0;
    for (size_t i = 0; i < columns->len; i++) {
        const json_t *column = scan_column(table, g_array_index(columns, size_t, i));
        g_ptr_array_add(lines->pdata[0], g_strdup(SCAN_TEXT(column, "name")));
        input_count += SCAN_FLAG(column, "input");
    }
    size_t count = scan_row_count(table);
    for (size_t row = 0; row < count; row++) {
        add_row(lines, table, row, columns);
        if (may_shorten && row == END_ROWS && count > 3 * (size_t)END_ROWS) {
            int64_t scan = SCAN_NUMBER(scan_row(table, row), "scan");
            row = count - END_ROWS - 1;
            add_line(lines, more_scans(SCAN_NUMBER(scan_row(table, row + 1), "scan") - scan - 1,
                                       ", which --trace some shows"));
        } else {
            add_line(lines, scan_fold_text(table, row));
        }
    }
    append_lines(out, lines, FIXED_COLUMNS + columns->len, input_count);
    if (columns->len < scan_column_count(table)) {
        g_string_append_printf(out, "   --trace some shows %zu more variables\n",
                               scan_column_count(table) - columns->len);
    }
    g_autofree char *ending = scan_ending_text(table);
    append_indented(out, ending);
}

static void append_details(GString *out, const json_t *details, bool may_shorten)
{
    if (SCAN_TEXT(details, "note")) {
        append_indented(out, SCAN_TEXT(details, "note"));
    }
    if (json_object_get(details, "scan_table")) {
        append_table(out, json_object_get(details, "scan_table"), may_shorten);
    }
    const json_t *orders = json_object_get(details, "orders");
    for (size_t i = 0; i < json_array_size(orders); i++) {
        const json_t *order = json_array_get(orders, i);
        g_string_append_printf(out, "   with --rung-order %s: %s\n", SCAN_TEXT(order, "rung_order"),
                               SCAN_TEXT(order, "verdict"));
        append_details(out, order, may_shorten);
    }
}

char *report_details_text(const json_t *details, bool may_shorten)
{
    GString *out = g_string_new(NULL);
    append_details(out, details, may_shorten);
    return g_string_free(out, FALSE);
}

static void append_inputs(GString *out, const json_t *inputs, const char *rule)
{
    size_t line = out->len;
    const char *separator = ":";
    g_string_append_printf(out, "inputs, %s", rule);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const json_t *input = json_array_get(inputs, i);
        if (g_str_equal(SCAN_TEXT(input, "rule"), rule)) {
            bool wraps = out->len - line + strlen(SCAN_TEXT(input, "name")) + 3 > LINE_WIDTH;
            line = wraps ? out->len + 2 : line;
            g_string_append_printf(out, "%s%s %s", separator, wraps ? "\n  " : "",
                                   SCAN_TEXT(input, "name"));
            separator = ",";
        }
    }
    g_string_append_c(out, '\n');
}

char *report_program_text(const json_t *program)
{
    GString *out = g_string_new("runs ");
    const json_t *units = json_object_get(program, "pous");
    for (size_t i = 0; i < json_array_size(units); i++) {
        g_string_append_printf(out, "%s%s", i ? ", " : "",
                               json_string_value(json_array_get(units, i)));
    }
    const char *cycle = SCAN_TEXT(program, "cycle");
    g_string_append_printf(out, "; cycle %s; dialect %s; rung order %s%s\n",
                           cycle ? cycle : "not given", SCAN_TEXT(program, "dialect"),
                           SCAN_TEXT(program, "rung_order"),
                           SCAN_FLAG(program, "rung_order_is_guessed") ? " (a guess)" : "");
    const json_t *inputs = json_object_get(program, "inputs");
    g_autoptr(GHashTable) rules = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(inputs); i++) {
        const char *rule = SCAN_TEXT(json_array_get(inputs, i), "rule");
        if (g_hash_table_add(rules, (char *)rule)) {
            append_inputs(out, inputs, rule);
        }
    }
    return g_string_free(g_string_append(out, json_array_size(inputs) ? "" : "no inputs\n"), FALSE);
}
