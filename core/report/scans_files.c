/* JSON, CSV (RFC 4180) and the value change dump (IEEE 1364). */
#include "core/report/scans.h"

#include "core/model/json_text.h"
#include "core/report/csv.h"

#include <inttypes.h>
#include <string.h>

json_t *report_scan_tables(const struct query_list *list)
{
    json_t *tables = json_array();
    for (size_t i = 0; i < list->count; i++) {
        const json_t *orders = json_object_get(list->details[i], "orders");
        for (size_t k = 0; k < MAX(json_array_size(orders), 1); k++) {
            const json_t *holder = orders ? json_array_get(orders, k) : list->details[i];
            if (json_object_get(holder, "scan_table")) {
                json_array_append_new(
                    tables, json_pack("{sI so sO* sO}", "index", (json_int_t)list->numbers[i],
                                      "query", text_json(list->queries[i].text), "rung_order",
                                      json_object_get(holder, "rung_order"), "scan_table",
                                      json_object_get(holder, "scan_table")));
            }
        }
    }
    return tables;
}

char *report_scans_json(const char *model, const struct query_list *list)
{
    return document_text(
        json_pack("{so so}", "model", text_json(model), "results", report_scan_tables(list)));
}

static void append_field(GString *out, const char *text, bool is_number)
{
    g_string_append_c(out, ',');
    if (is_number) {
        g_string_append(out, text);
    } else {
        csv_append_text(out, text, false);
    }
}

static void append_milliseconds(GString *out, int64_t microseconds)
{
    g_string_append_printf(out, ",%.15g", (double)microseconds / 1000);
}

static bool has_type(const json_t *table, size_t column, const char *type)
{
    return g_str_equal(SCAN_TEXT(scan_column(table, column), "type"), type);
}

char *report_scans_csv(const json_t *table)
{
    GString *out = g_string_new("scan,time_ms,repeats");
    for (size_t i = 0; i < scan_column_count(table); i++) {
        append_field(out, SCAN_TEXT(scan_column(table, i), "name"), false);
    }
    for (size_t row = 0; row < scan_row_count(table); row++) {
        g_string_append_printf(out, "\r\n%" PRId64, SCAN_NUMBER(scan_row(table, row), "scan"));
        append_milliseconds(out, SCAN_NUMBER(scan_row(table, row), "time"));
        g_string_append_printf(out, ",%" PRId64, SCAN_NUMBER(scan_row(table, row), "repeats"));
        for (size_t i = 0; i < scan_column_count(table); i++) {
            g_autofree char *text = scan_value_text(table, row, i);
            if (has_type(table, i, "time")) {
                append_milliseconds(out, json_integer_value(scan_value(table, row, i)));
            } else {
                append_field(out, text, !has_type(table, i, "enumeration"));
            }
        }
    }
    return g_string_free(g_string_append(out, "\r\n"), FALSE);
}

static void append_code(GString *out, size_t column)
{
    enum { LETTERS = 26 };
    do {
        g_string_append_c(out, (char)('a' + column % LETTERS));
        column /= LETTERS;
    } while (column > 0);
}

static void append_declaration(GString *out, const json_t *table, size_t column)
{
    const json_t *about = scan_column(table, column);
    bool is_real = has_type(table, column, "real") || has_type(table, column, "time");
    g_string_append_printf(out, "$var %s %" PRId64 " ",
                           is_real                              ? "real"
                           : has_type(table, column, "integer") ? "integer"
                                                                : "wire",
                           is_real ? 64 : SCAN_NUMBER(about, "bits"));
    append_code(out, column);
    g_autofree char *name = g_strdup(SCAN_TEXT(about, "name"));
    g_string_append_printf(out, " %s $end\n",
                           g_strcanon(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._", '_'));
}

static void append_change(GString *out, const json_t *table, size_t row, size_t column)
{
    const json_t *value = scan_value(table, row, column);
    const char *text = json_string_value(value);
    if (json_is_boolean(value)) {
        g_string_append_c(out, json_is_true(value) ? '1' : '0');
    } else if (has_type(table, column, "real") || has_type(table, column, "time")) {
        g_string_append_printf(out, "r%.16g ",
                               text ? g_ascii_strtod(text, NULL)
                                    : json_number_value(value) / (json_is_real(value) ? 1 : 1000));
    } else {
        const json_t *numbers = json_object_get(scan_column(table, column), "enumerators");
        uint64_t bits =
            text && !numbers
                ? g_ascii_strtoull(text, NULL, 10)
                : (uint64_t)json_integer_value(text ? json_object_get(numbers, text) : value);
        g_string_append_c(out, 'b');
        for (int64_t bit = SCAN_NUMBER(scan_column(table, column), "bits"); bit-- > 0;) {
            g_string_append_c(out, bits >> bit & 1 ? '1' : '0');
        }
        g_string_append_c(out, ' ');
    }
    append_code(out, column);
    g_string_append_c(out, '\n');
}

char *report_scans_vcd(const json_t *table)
{
    size_t rows = scan_row_count(table);
    int64_t unit = 1000;
    for (size_t row = 0; row < rows; row++) {
        unit = SCAN_NUMBER(scan_row(table, row), "time") % unit ? 1 : unit;
    }
    GString *out = g_string_new(NULL);
    g_string_printf(out, "$version foliot $end\n$timescale 1 %s $end\n$scope module plc $end\n",
                    unit == 1 ? "us" : "ms");
    for (size_t i = 0; i < scan_column_count(table); i++) {
        append_declaration(out, table, i);
    }
    g_string_append(out, "$upscope $end\n$enddefinitions $end\n");
    int64_t time = 0;
    for (size_t row = 0; row < rows; row++) {
        time = SCAN_NUMBER(scan_row(table, row), "time") / unit;
        g_string_append_printf(out, "#%" PRId64 "\n%s", time, row ? "" : "$dumpvars\n");
        for (size_t i = 0; i < scan_column_count(table); i++) {
            if (row == 0 || scan_value_is_new(table, row, i)) {
                append_change(out, table, row, i);
            }
        }
        g_string_append(out, row ? "" : "$end\n");
    }
    /* Viewers give the last values no width unless time goes on. */
    g_string_append_printf(out, "#%" PRId64 "\n",
                           time + MAX(time / SCAN_NUMBER(table, "scans"), 1));
    return g_string_free(out, FALSE);
}
