#include "cli/plc_options.h"

static bool take_pou(struct options *options, const char *value)
{
    return *(options->plc.pou = value);
}

static bool take_cycle(struct options *options, const char *value)
{
    return *(options->plc.cycle = value);
}

static bool take_plant(struct options *options, const char *value)
{
    return *(options->plc.plant = value);
}

static bool take_assumption(struct options *options, const char *value)
{
    return plc_settings_add(&options->plc.assumptions, value);
}

static bool take_input(struct options *options, const char *value)
{
    return plc_settings_add(&options->plc.inputs, value);
}

static bool take_dialect(struct options *options, const char *value)
{
    return plc_settings_name_dialect(&options->plc, value);
}

static bool take_rung_order(struct options *options, const char *value)
{
    return plc_settings_name_order(&options->plc, value);
}

const struct option_entry plc_option_entries[] = {
    {OPTIONS_PLC, 0, "pou", "NAME", "PLC: run only this program or function block", "a name",
     take_pou},
    {OPTIONS_PLC, 0, "cycle", "TIME[..TIME]",
     "PLC: the time between scans, such as 100ms or 5ms..20ms (default: the task's interval)", NULL,
     take_cycle},
    {OPTIONS_PLC, 0, "assume", "EXPR", "PLC: count only the runs on which this holds",
     "an expression", take_assumption},
    {OPTIONS_PLC, 0, "plant", "MODEL", "PLC: an UPPAAL network that drives the inputs",
     "a file name", take_plant},
    {OPTIONS_PLC, 0, "input", "NAME[=LO..HI]", "PLC: this variable takes any value at each scan",
     NULL, take_input},
    {OPTIONS_PLC, 0, "dialect", "matiec|codesys", "PLC: the runtime (default: by the header)", NULL,
     take_dialect},
    {OPTIONS_PLC, 0, "rung-order", "position|document",
     "PLC: the order of rungs (default: by the header)", NULL, take_rung_order},
    {0},
};
