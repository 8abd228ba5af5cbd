/* reading.h: reads models from strings, through a temporary file as a user's would be read. */
#pragma once

#include "core/lang/model.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* What a model needs after its declarations. */
#define IDLE " process Idle() { state s; init s; } system Idle;"

/* The caller removes the file and frees the path. */
char *temporary_file(const char *suffix, const char *bytes, size_t length);

/* `definition` is "NAME=VALUE" or NULL. */
struct model *read_bytes(const char *suffix, const char *bytes, size_t length,
                         const char *definition, struct diag *diag);
/* XML, XTA or TChecker, told by its content. It must read without a message. */
struct model *read_model(const char *text);

void assert_contains(const char *text, const char *part);
/* `message` is a part of the messages, such as ":1:5: error: unknown name". */
void assert_refused(const char *text, const char *message);
/* As above, but a `@` in the XTA text marks where the first error must be. */
void assert_refused_at_mark(const char *marked_text, const char *cause);

const struct cell *cell_named(const struct model *model, const char *name);
struct query query_of(struct model *model, const char *text);
