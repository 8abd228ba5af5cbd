#include "core/lang/plc/plc.h"
#include "core/model/json_text.h"
#include "core/report/scans.h"

json_t *report_program_json(const struct plc *plc)
{
    const struct plc_reading *reading = &plc->readings[0];
    const struct scan_program *program = reading->program;
    json_t *units = json_array();
    json_t *inputs = json_array();
    for (size_t i = 0; i < reading->unit_count; i++) {
        json_array_append_new(units, text_json(reading->units[i]));
    }
    for (size_t i = 0; i < reading->input_count; i++) {
        const struct plc_input *input = &reading->inputs[i];
        bool is_linked = false;
        for (size_t k = 0; k < reading->link_count; k++) {
            is_linked |= program->cells[reading->links[k].cell].name == input->name;
        }
        json_array_append_new(inputs, json_pack("{so ss}", "name", text_json(input->name), "rule",
                                                is_linked ? "read from the plant" : input->rule));
    }
    g_autoptr(GString) cycle = g_string_new(NULL);
    scan_append_time(cycle, program->cycle.low * program->tick);
    if (!range_is_point(program->cycle)) {
        scan_append_time(g_string_append(cycle, ".."), program->cycle.high * program->tick);
    }
    return json_pack("{so ss? ss ss sb so}", "pous", units, "cycle",
                     reading->has_cycle ? cycle->str : NULL, "dialect",
                     plc->dialect == DIALECT_CODESYS ? "codesys" : "matiec", "rung_order",
                     rung_order_name(reading->order), "rung_order_is_guessed",
                     plc->reading_count > 1, "inputs", inputs);
}
