/* harness.h: the C text around the user's files. The analysis and tests.c share the includes and
 * the stubs, so that both see the same program. */
#pragma once

#include "core/cover/unit.h"

/* `folder` is the absolute one that the text will stand in, and the copies of files too.
 * If it is NULL, the text includes the originals by absolute paths. */
void harness_write_includes(GString *out, const struct unit *unit, const char *folder);
/* Defines the stubs and the variables that the files leave undefined. */
void harness_write_stubs(GString *out, const struct unit *unit);
/* A function that calls the entry with `unit->arguments` if the assumptions hold. */
void harness_write_driver(GString *out, const struct unit *unit);

const char *harness_forwarding_body(const struct unit *unit, const struct stub *stub);
const char *harness_copy_name(const struct unit *unit, const struct source_file *file);
/* The file with its edits, on the same lines. With `keeps_callees`, only its includes change. */
void harness_write_edited(GString *out, const struct source_file *file, const char *folder,
                          bool keeps_callees);

/* As a C string literal. */
void write_quoted(GString *out, const char *bytes, size_t length);
/* So that it cannot end a comment or its line. */
void write_commented(GString *out, const char *text);
