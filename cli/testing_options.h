/* testing_options.h: the options that only testgen and testrun have. */
#pragma once

#include "cli/options.h"

extern const struct option_entry testgen_options[], testrun_options[];
