/* parser.h: the user's files as libclang sees them, and questions about its cursors. */
#pragma once

#include "core/cover/unit.h"

#include <clang-c/Index.h>

struct parser {
    struct unit *unit;
    CXIndex index;
    CXTranslationUnit parsed;
};

/* Parses the file at `path`, or else `text` in its place. False after reporting to `diag`. */
bool parser_read(struct parser *parser, const char *path, const char *text, struct diag *diag);
void parser_clear(struct parser *parser);
void parser_visit(const struct parser *parser, CXCursorVisitor visitor, void *data);
/* NULL if the cursor is in none of the files that the user named. */
struct source_file *parser_file_of(const struct parser *parser, CXCursor cursor);

/* Takes the string over, and interns it. */
const char *text_of(CXString string);
const char *name_of(CXCursor cursor);
bool is_system_declaration(CXCursor cursor);
/* `name` is a regular expression for its name as clang prints it, without underscores. */
bool has_attribute(CXCursor declaration, const char *name);
/* An edit of these bytes. */
struct edit edit_of(CXSourceRange extent, const char *text);
/* The same for a function's body. False if a macro makes that. */
bool edit_of_body(const struct source_file *file, CXCursor function, struct edit *edit);
