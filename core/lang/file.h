/* file.h: the user's files as bytes and as text. */
#pragma once

#include "core/model/diag.h"
#include "core/model/pool.h"

enum { FILE_MAX_BYTES = 256 << 20 };

/* What a text has for each byte that was not UTF-8. */
#define LOST_CHARACTER "\uFFFD"

/* The contents, in `pool` and followed by a NUL; or NULL after reporting to `diag`. */
const char *file_read(struct pool *pool, const char *path, size_t *length, struct diag *diag);

/* The same as text: in UTF-8, without a byte-order mark and with "\n" for line ends. */
const struct source *file_read_text(struct pool *pool, const char *path, struct diag *diag);

/* Skips a byte-order mark, if the text begins with one. */
const char *text_past_mark(const char *text);

/* Replaces the file whole or not at all. False after reporting to `diag`. */
bool file_write(const char *path, const char *text, struct diag *diag);
