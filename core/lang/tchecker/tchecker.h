/* tchecker.h: reads TChecker's text format. */
#pragma once

#include "core/model/network.h"

/* Fills an empty network. Each `int` and `clock` declaration becomes one of its variables. */
bool tchecker_read(const struct source *source, struct network *network, struct diag *diag);
