/* plc_options.h: the options of the commands that read PLC programs. */
#pragma once

#include "cli/options.h"

/* Ends with an entry that has no name. */
extern const struct option_entry plc_option_entries[];
