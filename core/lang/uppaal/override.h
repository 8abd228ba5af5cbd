/* override.h: -D NAME=VALUE replaces the initialiser of a constant. */
#pragma once

#include "core/lang/model.h"
#include "core/lang/uppaal/parser.h"

/* NAME is a global constant, Template.name, or else that constant in every template. */
bool override_constant(struct parser *parser, struct model *model, struct definition definition);
