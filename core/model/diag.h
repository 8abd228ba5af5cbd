/* diag.h: positions in the user's files, and messages about them. Nothing here prints. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Where a byte of a source's text stands in its file. Lines and columns count from 1. */
struct anchor {
    uint32_t offset, line, column;
};

/* A stretch of UTF-8 text: a whole file, one label of an XML file, or an argument. */
struct source {
    const char *path;
    const char *context; /* such as "template Train, edge Safe -> Appr, guard", or NULL */
    const char *text;    /* ends with NUL */
    /* In rising order. Positions are counted on from the last anchor, or else from 1:1. */
    const struct anchor *anchors;
    size_t anchor_count;
};

/* Bytes [begin, end) of a source. With no source, it is nowhere. */
struct span {
    const struct source *source;
    uint32_t begin, end;
};

struct pool;
/* All of a text that is no file, such as an argument; `origin` stands for the file in messages. */
struct span span_of_argument(struct pool *pool, const char *origin, const char *text);
/* The span's line and column. Columns count characters. */
struct anchor span_position(struct span span);

/* Each message reads "file:line:column: error: cause", then the context and the quoted text.
 * Start from a zeroed one. */
struct diag {
    GString *text;     /* all messages, or NULL if there are none */
    char *first_error; /* "file:line:column: cause" on one line, or NULL */
    size_t errors, warnings;
};

/* Returns false, so that a caller can report and fail in one statement. */
bool diag_error(struct diag *diag, struct span where, const char *format, ...) G_GNUC_PRINTF(3, 4);
void diag_warning(struct diag *diag, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* For a fault of a file as a whole: "file: error: cause". */
bool diag_file_error(struct diag *diag, const char *path, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void diag_clear(struct diag *diag);
