/* sources.h: reads the user's files, and makes them fit into one translation unit as a linker would
 * fit them into one program. */
#pragma once

#include "core/cover/parser.h"

/* Fills in the files of the parser's unit, and leaves the parser on all of them together. False
 * after reporting to `diag`. */
bool sources_read(struct parser *parser, struct diag *diag);
