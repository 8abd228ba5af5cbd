/* literal.h: a number or a pointer as a C expression. */
#pragma once

#include "core/cover/prop.h"

/* The leaf of the scene's walk; NULL for a pointer to something that the test cannot name. */
const char *literal_text(const struct scene *scene, const struct leaf *leaf);
