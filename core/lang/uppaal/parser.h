/* parser.h: the recursive-descent parser, shared by XTA files, XML labels and queries. */
#pragma once

#include "core/lang/failure.h"
#include "core/lang/uppaal/lexer.h"
#include "core/lang/uppaal/syntax.h"

#include <string.h>

struct parser {
    struct reporter reporter;
    struct names *names;
    struct pool *pool; /* of the syntax trees */
    struct document document;
    GHashTable *vertices; /* of the template being read, by id */
    GArray *tokens;
    size_t token_count; /* of all texts so far */
    const struct token *token;
    const struct source *source;
    unsigned nesting;
    bool in_query, names_have_dots, has_temporal;
};

void parser_init(struct parser *parser, struct names *names, struct diag *diag);
/* Frees the syntax trees too. */
void parser_clear(struct parser *parser);

typedef void parser_rule(struct parser *parser, void *target);

/* Applies `rule`, which must use up the text. Returns false after reporting. */
bool parse_text(struct parser *parser, struct span text, parser_rule *rule, void *target);

noreturn void syntax_error(struct parser *parser, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* Fails with "expected WHAT, but found ...". */
noreturn void expected(struct parser *parser, const char *what);

/* Tokens. */

static inline bool token_is_word(const struct token *token, const char *word)
{
    return token->kind == TOKEN_NAME && token->name->text[0] == word[0] &&
           strcmp(token->name->text, word) == 0;
}

static inline bool token_is_operator(const struct token *token, enum operation op)
{
    return token->kind == TOKEN_OPERATOR && token->op == op;
}

static inline bool at(const struct parser *parser, int kind)
{
    return parser->token->kind == kind;
}

static inline bool at_word(const struct parser *parser, const char *word)
{
    return token_is_word(parser->token, word);
}

/* Like at_word, but a declaration of the word wins. */
bool at_keyword(const struct parser *parser, const char *word);
const struct token *peek(const struct parser *parser, unsigned distance);
const struct token *take(struct parser *parser);
bool skip(struct parser *parser, int kind);
bool skip_word(struct parser *parser, const char *word);
bool skip_keyword(struct parser *parser, const char *word);
bool skip_operator(struct parser *parser, enum operation op);
void expect(struct parser *parser, char kind);
void expect_word(struct parser *parser, const char *word);
struct name *expect_name(struct parser *parser, const char *what);
/* Gives the name, unless it is too long. */
struct name *checked_name(struct parser *parser, struct name *name, struct span where);

/* The span of the next token, and the span from `start` to the last token taken. */
struct span here(const struct parser *parser);
struct span since(const struct parser *parser, struct span start);

void note_old_syntax(struct parser *parser, struct span where);
void note_new_syntax(struct parser *parser, struct span where);

/* Trees. */

void enter_nesting(struct parser *parser);
void leave_nesting(struct parser *parser);
/* The node runs from `start` to the last token taken. Either child may be NULL. */
struct node *new_node(struct parser *parser, enum node_kind kind, struct span start,
                      struct node *first, struct node *second);
void add_child(struct parser *parser, struct node *parent, struct node *child);
struct node *new_integer(struct parser *parser, int32_t value, struct span start);
struct declaration *add_declaration(struct parser *parser, struct declaration_list *list,
                                    enum declaration_kind kind);

/* parse_expression.c */
struct node *parse_expression(struct parser *parser);
/* Expressions with commas between, joined by a node of `kind` if there are several. */
struct node *parse_expressions(struct parser *parser, enum node_kind kind);
struct node *parse_postfix(struct parser *parser);
struct node *parse_name(struct parser *parser, const char *what);

/* parse_declaration.c */
struct declaration *parse_declared_name(struct parser *parser, struct declaration_list *list,
                                        enum declaration_kind kind);
/* name : type */
struct declaration *parse_binder(struct parser *parser, struct declaration_list *list);
struct declaration *parse_parameters(struct parser *parser);
struct declaration *parse_bracketed_parameters(struct parser *parser);
struct node *parse_initialiser(struct parser *parser);
bool at_declaration(const struct parser *parser);
/* Variables, a typedef or a function. */
void parse_declaration(struct parser *parser, struct declaration_list *list);
void parse_import(struct parser *parser, struct declaration_list *list);

/* parse_statement.c */
struct node *parse_block(struct parser *parser);

/* parse_template.c */
struct edge_label {
    const char *xta_word, *xml_kind;
    parser_rule *rule; /* its target is a transition */
    enum caption_kind caption;
};
enum { EDGE_LABEL_COUNT = 5 };
extern const struct edge_label edge_labels[EDGE_LABEL_COUNT];
parser_rule parse_invariant, parse_exponential_rate; /* their target is a vertex */
void parse_process(struct parser *parser);

void begin_template(struct parser *parser, struct declaration *template);
void add_vertex(struct parser *parser, struct automaton *automaton, struct vertex *vertex);
struct vertex *find_vertex(struct parser *parser, const struct automaton *automaton,
                           const struct name *id, struct span where);
struct sketch_arrow *add_transition(struct parser *parser, struct automaton *automaton,
                                    struct transition *transition);
struct caption *add_caption(struct parser *parser, struct captions *captions,
                            enum caption_kind kind, struct span text);

/* parse_system.c: anything that may stand outside templates. It takes no target. */
parser_rule parse_top_level;
void add_embedded_query(struct parser *parser, struct span text);

/* parse_query.c: its target is a query_syntax. */
parser_rule parse_query;

/* xml.c */
bool parse_xml(struct parser *parser, struct span file);
