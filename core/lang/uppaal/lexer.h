/* lexer.h: splits UPPAAL text into tokens. Every word is a TOKEN_NAME: whether it is a keyword
 * depends on where it stands, which only the parser knows. */
#pragma once

#include "core/model/arithmetic.h"
#include "core/model/diag.h"

/* A token of one character that is not listed here has that character as its kind. */
enum token_kind {
    TOKEN_END,
    TOKEN_NAME = 128,
    TOKEN_INTEGER,
    TOKEN_REAL,
    TOKEN_STRING,
    TOKEN_OPERATOR, /* op */
    TOKEN_COMPOUND, /* op, as in += */
    TOKEN_STEP,     /* op: ++ or -- */
    TOKEN_ASSIGN,   /* = or := */
    TOKEN_AND,
    TOKEN_OR,
    TOKEN_ARROW,
    TOKEN_LEADS_TO,
    TOKEN_OPEN_COMMENT, /* a comment without an end */
    TOKEN_STRAY,        /* a character that is not in the language */
};

struct token {
    int kind;
    enum operation op;
    uint32_t begin, end;
    bool starts_line;  /* line breaks in comments and after a backslash do not count */
    struct name *name; /* filled in by the parser */
};

struct lexer {
    const char *text;
    uint32_t position, end;
    bool in_query;        /* only there is --> one token */
    bool names_have_dots; /* as TChecker's may */
    bool has_st_comments; /* (* these *), as a PLC's queries may */
};

struct lexer lexer_for(struct span text);
struct token lexer_next(struct lexer *lexer);

/* Does the text hold only white space and comments? */
bool text_is_blank(struct span text);
