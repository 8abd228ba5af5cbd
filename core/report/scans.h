/* scans.h: PLC programs and their scan tables, from the JSON of docs/plc.md. Release each string
 * with g_free. */
#pragma once

#include "core/report/report.h"

struct plc;

/* What runs, how, and with which inputs. */
json_t *report_program_json(const struct plc *plc);
char *report_program_text(const json_t *program);
/* What follows a verdict: its notes and tables. */
char *report_details_text(const json_t *details, bool may_shorten);

/* Each entry has a table, and the members of a result that say which one it is. */
json_t *report_scan_tables(const struct query_list *list);
/* The file that `simulate --replay` reads. */
char *report_scans_json(const char *model, const struct query_list *list);
char *report_scans_csv(const json_t *table);
char *report_scans_vcd(const json_t *table);
char *report_scans_html(const struct run_facts *run, const struct query_list *list,
                        const struct answer *answers);

/* For the writers of those. */

#define SCAN_NUMBER(object, key) ((int64_t)json_integer_value(json_object_get((object), (key))))
#define SCAN_TEXT(object, key) json_string_value(json_object_get((object), (key)))
#define SCAN_FLAG(object, key) json_is_true(json_object_get((object), (key)))

const json_t *scan_column(const json_t *table, size_t column);
const json_t *scan_row(const json_t *table, size_t row);
const json_t *scan_value(const json_t *table, size_t row, size_t column);
size_t scan_column_count(const json_t *table);
size_t scan_row_count(const json_t *table);
bool scan_value_is_new(const json_t *table, size_t row, size_t column);
/* A BOOL is 0 or 1. */
char *scan_value_text(const json_t *table, size_t row, size_t column);
char *scan_time_text(const json_t *table, size_t row);
/* Lines on who wrote what, and on how the run ends. */
char *scan_ending_text(const json_t *table);
