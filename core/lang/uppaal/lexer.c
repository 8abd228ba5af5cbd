#include "core/lang/uppaal/lexer.h"

#include <string.h>

#define NO_BREAK_SPACE "\xC2\xA0"

/* A symbol comes before its own prefixes. */
static const struct {
    char text[5];
    int kind;
    enum operation op;
} symbols[] = {
    {"==", TOKEN_OPERATOR, OP_EQUAL},
    {"=<", TOKEN_OPERATOR, OP_LESS_EQUAL},
    {"=>", TOKEN_OPERATOR, OP_GREATER_EQUAL},
    {"=", .kind = TOKEN_ASSIGN},
    {":=", .kind = TOKEN_ASSIGN},
    {"!=", TOKEN_OPERATOR, OP_NOT_EQUAL},
    {"&&", .kind = TOKEN_AND},
    {"&=", TOKEN_COMPOUND, OP_BIT_AND},
    {"&", TOKEN_OPERATOR, OP_BIT_AND},
    {"||", .kind = TOKEN_OR},
    {"|=", TOKEN_COMPOUND, OP_BIT_OR},
    {"|", TOKEN_OPERATOR, OP_BIT_OR},
    {"<<=", TOKEN_COMPOUND, OP_SHIFT_LEFT},
    {"<<", TOKEN_OPERATOR, OP_SHIFT_LEFT},
    {"<=", TOKEN_OPERATOR, OP_LESS_EQUAL},
    {"<?", TOKEN_OPERATOR, OP_MINIMUM},
    {"<", TOKEN_OPERATOR, OP_LESS},
    {">>=", TOKEN_COMPOUND, OP_SHIFT_RIGHT},
    {">>", TOKEN_OPERATOR, OP_SHIFT_RIGHT},
    {">=", TOKEN_OPERATOR, OP_GREATER_EQUAL},
    {">?", TOKEN_OPERATOR, OP_MAXIMUM},
    {">", TOKEN_OPERATOR, OP_GREATER},
    {"++", TOKEN_STEP, OP_ADD},
    {"+=", TOKEN_COMPOUND, OP_ADD},
    {"+", TOKEN_OPERATOR, OP_ADD},
    {"-u->", .kind = TOKEN_ARROW},
    {"-->", .kind = TOKEN_LEADS_TO},
    {"->", .kind = TOKEN_ARROW},
    {"--", TOKEN_STEP, OP_SUBTRACT},
    {"-=", TOKEN_COMPOUND, OP_SUBTRACT},
    {"-", TOKEN_OPERATOR, OP_SUBTRACT},
    {"**", TOKEN_OPERATOR, OP_POWER},
    {"*=", TOKEN_COMPOUND, OP_MULTIPLY},
    {"*", TOKEN_OPERATOR, OP_MULTIPLY},
    {"/=", TOKEN_COMPOUND, OP_DIVIDE},
    {"/", TOKEN_OPERATOR, OP_DIVIDE},
    {"%=", TOKEN_COMPOUND, OP_REMAINDER},
    {"%", TOKEN_OPERATOR, OP_REMAINDER},
    {"^=", TOKEN_COMPOUND, OP_BIT_XOR},
    {"^", TOKEN_OPERATOR, OP_BIT_XOR},
};

struct lexer lexer_for(struct span text)
{
    return (struct lexer){.text = text.source->text, .position = text.begin, .end = text.end};
}

static char ahead(const struct lexer *lexer, uint32_t distance)
{
    uint32_t position = lexer->position + distance;
    return (char)(position < lexer->end ? lexer->text[position] : '\0');
}

static bool accept_text(struct lexer *lexer, const char *text)
{
    uint32_t length = 0;
    for (; text[length]; length++) {
        if (ahead(lexer, length) != text[length]) {
            return false;
        }
    }
    lexer->position += length;
    return true;
}

/* Moves to just after `text`, if it is still to come. */
static bool skip_past(struct lexer *lexer, const char *text)
{
    const char *found =
        memmem(lexer->text + lexer->position, lexer->end - lexer->position, text, strlen(text));
    lexer->position = found ? (uint32_t)((size_t)(found - lexer->text) + strlen(text)) : lexer->end;
    return found != NULL;
}

static bool skip_continuation(struct lexer *lexer)
{
    if (ahead(lexer, 0) != '\\') {
        return false;
    }
    uint32_t length = 1;
    while (ahead(lexer, length) == ' ' || ahead(lexer, length) == '\t') {
        length++;
    }
    if (ahead(lexer, length) != '\n' && ahead(lexer, length) != '\0') {
        return false;
    }
    lexer->position = MIN(lexer->position + length + 1, lexer->end);
    return true;
}

/* Returns false in a comment that never ends. */
static bool skip_gap(struct lexer *lexer, struct token *token)
{
    for (;;) {
        token->begin = lexer->position;
        char first = ahead(lexer, 0);
        if (g_ascii_isspace(first)) {
            token->starts_line |= first == '\n';
            lexer->position++;
        } else if (accept_text(lexer, "//")) {
            token->starts_line |= skip_past(lexer, "\n");
        } else if (accept_text(lexer, "/*")) {
            if (!skip_past(lexer, "*/")) {
                return false;
            }
        } else if (lexer->has_st_comments && accept_text(lexer, "(*")) {
            if (!skip_past(lexer, "*)")) {
                return false;
            }
        } else if (!skip_continuation(lexer) && !accept_text(lexer, NO_BREAK_SPACE)) {
            return true;
        }
    }
}

static bool continues_name(const struct lexer *lexer, char character)
{
    return g_ascii_isalnum(character) || character == '_' || character == '$' || character == '#' ||
           (character == '.' && lexer->names_have_dots);
}

/* Skips `prefix` characters and the digits after them, if there are any such digits. */
static bool accept_digits(struct lexer *lexer, uint32_t prefix)
{
    if (!g_ascii_isdigit(ahead(lexer, prefix))) {
        return false;
    }
    lexer->position += prefix;
    while (g_ascii_isdigit(ahead(lexer, 0))) {
        lexer->position++;
    }
    return true;
}

static int scan_number(struct lexer *lexer)
{
    accept_digits(lexer, 0);
    bool has_fraction = ahead(lexer, 0) == '.' && accept_digits(lexer, 1);
    bool has_sign = ahead(lexer, 1) == '+' || ahead(lexer, 1) == '-';
    bool has_exponent =
        g_ascii_tolower(ahead(lexer, 0)) == 'e' && accept_digits(lexer, has_sign ? 2 : 1);
    return has_fraction || has_exponent ? TOKEN_REAL : TOKEN_INTEGER;
}

static int scan_symbol(struct lexer *lexer, enum operation *op)
{
    char first = ahead(lexer, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(symbols); i++) {
        if (symbols[i].text[0] == first && (symbols[i].kind != TOKEN_LEADS_TO || lexer->in_query) &&
            accept_text(lexer, symbols[i].text)) {
            *op = symbols[i].op;
            return symbols[i].kind;
        }
    }
    lexer->position = (uint32_t)(g_utf8_next_char(lexer->text + lexer->position) - lexer->text);
    return strchr("()[]{},;:.?!'#", first) ? first : TOKEN_STRAY;
}

static int scan_string(struct lexer *lexer)
{
    uint32_t length = 1;
    while (!strchr("\"\n", ahead(lexer, length))) {
        length++;
    }
    bool is_closed = ahead(lexer, length) == '"';
    lexer->position += is_closed ? length + 1 : 1;
    return is_closed ? TOKEN_STRING : TOKEN_STRAY;
}

static int scan(struct lexer *lexer, enum operation *op)
{
    char first = ahead(lexer, 0);
    if (first == '\0') {
        return TOKEN_END;
    }
    if (g_ascii_isalpha(first) || first == '_' || (first == '$' && lexer->names_have_dots)) {
        while (continues_name(lexer, ahead(lexer, 0))) {
            lexer->position++;
        }
        return TOKEN_NAME;
    }
    if (g_ascii_isdigit(first)) {
        return scan_number(lexer);
    }
    return first == '"' ? scan_string(lexer) : scan_symbol(lexer, op);
}

struct token lexer_next(struct lexer *lexer)
{
    struct token token = {0};
    token.kind = skip_gap(lexer, &token) ? scan(lexer, &token.op) : TOKEN_OPEN_COMMENT;
    token.end = lexer->position;
    return token;
}

bool text_is_blank(struct span text)
{
    struct lexer lexer = lexer_for(text);
    return lexer_next(&lexer).kind == TOKEN_END;
}
