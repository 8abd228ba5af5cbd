#include "tests/oracle/printer.h"

#include <stdarg.h>

static const char *const spellings[] = {
    [OP_ADD] = "+",       [OP_SUBTRACT] = "-",    [OP_MULTIPLY] = "*",    [OP_DIVIDE] = "/",
    [OP_REMAINDER] = "%", [OP_MINIMUM] = "<?",    [OP_MAXIMUM] = ">?",    [OP_LESS] = "<",
    [OP_AT_MOST] = "<=",  [OP_EQUAL] = "==",      [OP_AT_LEAST] = ">=",   [OP_GREATER] = ">",
    [OP_UNEQUAL] = "!=",  [OP_AND] = "&&",        [OP_OR] = "||",         [OP_IMPLY] = "imply",
    [OP_NOT] = "!",       [OP_FORALL] = "forall", [OP_EXISTS] = "exists", [OP_SUM] = "sum",
    [OP_EX] = "EX ",      [OP_AX] = "AX ",        [OP_EF] = "EF ",        [OP_AG] = "AG ",
    [OP_EG] = "EG ",      [OP_AF] = "AF ",        [OP_EU] = "E",          [OP_AU] = "A",
};

static void print_name(const struct printer *printer, const struct term *name)
{
    const struct symbol *symbol = name->symbol;
    if (symbol->owner && printer->dialect == DIALECT_QUERY) {
        toy_print(printer, "P%d.", (int)(symbol->owner - printer->toy->processes));
    }
    toy_print(printer, symbol->size ? "%s[%t]" : "%s", symbol->name, name->operands[0]);
}

static void print_call(const struct printer *printer, const struct term *call)
{
    toy_print(printer, "f%d(", call->function->number);
    for (int i = 0; i < call->function->parameter_count; i++) {
        toy_print(printer, i ? ", %t" : "%t", call->operands[i]);
    }
    toy_print(printer, ")");
}

static bool is_constant(const struct term *term, int value)
{
    return term->op == OP_CONSTANT && term->value == value;
}

static void print_duration(const struct printer *printer, const struct term *term)
{
    int scale = printer->toy->time_scale;
    toy_print(printer, scale == 1 ? "%t" : "(%t * %d)", term, scale);
}

static void print_clock_test(const struct printer *printer, const struct term *test)
{
    const struct term *x = test->operands[0], *y = test->operands[1], *bound = test->operands[2];
    enum op relation = test->relation;
    if (!test->is_mirrored) {
        toy_print(printer, y ? "(%t - %t" : "(%t", x, y);
        toy_print(printer, " %s ", spellings[relation]);
        print_duration(printer, bound);
        toy_print(printer, ")");
    } else if (y && is_constant(bound, 0)) {
        toy_print(printer, "(%t %s %t)", x, spellings[relation], y);
    } else {
        enum op mirrored = relation == OP_UNEQUAL ? relation : OP_LESS + OP_GREATER - relation;
        toy_print(printer, "(");
        print_duration(printer, bound);
        toy_print(printer, y ? " %s %t - %t)" : " %s %t)", spellings[mirrored], x, y);
    }
}

static void print_clock_assignment(const struct printer *printer, const struct term *statement)
{
    const struct term *source = statement->operands[1], *offset = statement->operands[2];
    toy_print(printer, source ? "%t = %t" : "%t = ", statement->operands[0], source);
    if (!source || !is_constant(offset, 0)) {
        toy_print(printer, source ? " + " : "");
        print_duration(printer, offset);
    }
}

static void print_tchecker_statement(const struct printer *printer, const struct term *statement)
{
    const struct term *a = statement->operands[0], *b = statement->operands[1];
    const struct term *c = statement->operands[2];
    if (statement->op == OP_INCREASE) {
        toy_print(printer, "%t = %t + %t", a, a, b);
    } else if (statement->op == OP_IF) {
        toy_print(printer, c ? "if %t then %t else %t end" : "if %t then %t end", a, b, c);
    } else {
        const char *k = statement->symbol->name;
        toy_print(printer, "local %s = 0; while %s < %t do %t; %s = %s + 1 end", k, k, a, b, k, k);
    }
}

static void print_uppaal_statement(const struct printer *printer, const struct term *statement)
{
    const struct term *a = statement->operands[0], *b = statement->operands[1];
    const struct term *c = statement->operands[2];
    const struct symbol *index = statement->symbol;
    if (statement->op == OP_INCREASE) {
        const char *step = is_constant(b, 1) ? "%t++" : "--%t";
        toy_print(printer, is_constant(b, 1) || is_constant(b, -1) ? step : "%t += %t", a, b);
    } else if (statement->op == OP_IF) {
        toy_print(printer, c ? "if (%t) { %t; } else { %t; }" : "if (%t) { %t; }", a, b, c);
    } else if (statement->op == OP_RETURN) {
        toy_print(printer, a ? "return %t" : "return", a);
    } else if (statement->op == OP_FOR) {
        toy_print(printer, "for (%s : int[%d,%d]) { %t; }", index->name, index->min, index->max, a);
    } else if (index->address % 2) {
        const char *k = index->name;
        toy_print(printer, "{ int %s = 0; while (%s < %t) { %t; %s++; } }", k, k, a, b, k);
    } else {
        const char *k = index->name;
        toy_print(printer, "{ int %s; for (%s = 0; %s < %t; %s++) { %t; } }", k, k, k, a, k, b);
    }
}

static void print_statement(const struct printer *printer, const struct term *statement)
{
    if (statement->op == OP_ASSIGN || statement->op == OP_SEQUENCE) {
        toy_print(printer, statement->op == OP_ASSIGN ? "%t = %t" : "%t; %t",
                  statement->operands[0], statement->operands[1]);
    } else if (statement->op == OP_SET_CLOCK) {
        print_clock_assignment(printer, statement);
    } else if (printer->dialect == DIALECT_TCHECKER) {
        print_tchecker_statement(printer, statement);
    } else {
        print_uppaal_statement(printer, statement);
    }
}

/* Brackets all but TChecker's conjunctions, so that no meaning depends on precedence. */
static void print_term(const struct printer *printer, const struct term *term)
{
    const struct term *a = term->operands[0], *b = term->operands[1];
    switch (term->op) {
    case OP_CONSTANT:
        toy_print(printer, term->value < 0 ? "(%d)" : "%d", term->value);
        break;
    case OP_NAME:
        print_name(printer, term);
        break;
    case OP_CALL:
        print_call(printer, term);
        break;
    case OP_AT:
        toy_print(printer, "P%d.l%d", term->process, term->value);
        break;
    case OP_CHOOSE:
        toy_print(printer,
                  printer->dialect == DIALECT_TCHECKER ? "(if %t then %t else %t)"
                                                       : "(%t ? %t : %t)",
                  a, b, term->operands[2]);
        break;
    case OP_FORALL:
    case OP_EXISTS:
    case OP_SUM:
        toy_print(printer, "(%s (%s : int[%d,%d]) %t)", spellings[term->op], term->symbol->name,
                  term->symbol->min, term->symbol->max, a);
        break;
    case OP_CLOCK_TEST:
        print_clock_test(printer, term);
        break;
    case OP_DEADLOCK:
        toy_print(printer, "deadlock");
        break;
    case OP_EU:
    case OP_AU:
        toy_print(printer, "%s(%t U %t)", spellings[term->op], a, b);
        break;
    default:
        if (term->op >= OP_ASSIGN && term->op <= OP_RETURN) {
            print_statement(printer, term);
        } else if (term->op == OP_AND && printer->dialect == DIALECT_TCHECKER) {
            toy_print(printer, "%t && %t", a, b);
        } else if (b) {
            toy_print(printer, "(%t %s %t)", a, spellings[term->op], b);
        } else {
            toy_print(printer, a->op == OP_AND ? "(%s(%t))" : "(%s%t)", spellings[term->op], a);
        }
    }
}

void toy_print(const struct printer *printer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *next = format; *next; next++) {
        if (*next != '%') {
            g_string_append_c(printer->out, *next);
        } else if (*++next == 't') {
            print_term(printer, va_arg(arguments, const struct term *));
        } else if (*next == 'd') {
            g_string_append_printf(printer->out, "%d", va_arg(arguments, int));
        } else {
            g_string_append(printer->out, va_arg(arguments, const char *));
        }
    }
    va_end(arguments);
}

void toy_print_labels(const struct printer *printer, unsigned labels)
{
    const char *separator = "";
    for (int label = 0; label < TOY_LABELS; label++) {
        if (labels >> label & 1) {
            toy_print(printer, "%sa%d", separator, label);
            separator = ",";
        }
    }
}

static void print_extremes(const struct printer *printer, const char *word,
                           const struct question *question)
{
    toy_print(printer, question->formula ? "%s{%t}" : "%s", word, question->formula);
    for (int i = 0; i < question->term_count; i++) {
        toy_print(printer, i ? ", %t" : ": %t", question->terms[i]);
    }
}

char *question_as_text(const struct toy *toy, const struct question *question)
{
    static const char *const words[ASK_KINDS] = {
        [ASK_SUP] = "sup", [ASK_INF] = "inf", [ASK_BOUNDS] = "bounds"};
    static const char *const quantifiers[] = {
        [OP_EF] = "E<>", [OP_AG] = "A[]", [OP_EG] = "E[]", [OP_AF] = "A<>"};
    struct printer printer = {toy, DIALECT_QUERY, g_string_new(NULL)};
    const struct term *formula = question->formula;
    if (words[question->kind]) {
        print_extremes(&printer, words[question->kind], question);
    } else if (question->labels) {
        toy_print_labels(&printer, question->labels);
    } else if (question->response) {
        toy_print(&printer, question->kind == ASK_WITHIN ? "%t --> %t within %d" : "%t --> %t",
                  formula, question->response, question->deadline * toy->time_scale);
    } else if (question->kind == ASK_NESTED) {
        toy_print(&printer, "%t", formula);
    } else {
        toy_print(&printer, "%s %t", quantifiers[formula->op], formula->operands[0]);
    }
    return g_string_free(printer.out, false);
}
