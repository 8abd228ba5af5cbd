/* Structured Text and Instruction List. */
#include "core/lang/plc/reader.h"

static const char deferrable[] = "AND & OR XOR ANDN ORN XORN ADD SUB MUL DIV MOD GT GE EQ NE LE LT";

bool st_ends_list(const struct st_reader *reader)
{
    return reader->word.kind == WORD_END ||
           st_sees(reader, "ELSE ELSIF UNTIL END_IF END_CASE END_FOR END_WHILE END_REPEAT "
                           "END_PROGRAM END_FUNCTION END_FUNCTION_BLOCK END_ACTION END_TRANSITION "
                           "END_METHOD");
}

/* The labels of a CASE begin like a statement, but end in a colon. */
static bool sees_labels(const struct st_reader *reader)
{
    struct st_reader ahead = *reader;
    while (!st_sees(&ahead, ": := ( [ ; IF CASE FOR WHILE REPEAT") && ahead.word.kind != WORD_END &&
           ahead.word.kind != WORD_PRAGMA) {
        /* These need no semicolon, so looking past them could take a pass for each. */
        bool is_whole_statement = st_sees(&ahead, "EXIT CONTINUE RETURN");
        st_advance(&ahead);
        if (is_whole_statement && !st_sees(&ahead, ", .. .")) {
            break;
        }
    }
    return st_sees(&ahead, ":");
}

static struct phrase *read_statement(struct st_reader *reader);

static struct phrase *read_statements(struct st_reader *reader, bool is_in_case)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *statements = NULL;
    struct phrase **end = &statements;
    while (!st_ends_list(reader) && !(is_in_case && sees_labels(reader)) &&
           !(st_sees(reader, "METHOD PROPERTY ACTION") && !st_sees_next(reader, ":= ( . ["))) {
        if (!st_accept(reader, ";")) {
            LINK(end, read_statement(reader));
        }
    }
    plc_leave(reader->context);
    return statements;
}

struct phrase *st_statements(struct st_reader *reader)
{
    return read_statements(reader, false);
}

static void read_else(struct st_reader *reader, struct phrase **end, const char *closer)
{
    if (st_sees(reader, "ELSE")) {
        *end = st_phrase(reader, PHRASE_BRANCH);
        st_advance(reader);
        (*end)->body = st_statements(reader);
    }
    st_expect(reader, closer);
}

static void read_if(struct st_reader *reader, struct phrase *statement)
{
    struct phrase **end = &statement->first;
    do {
        struct phrase *branch = st_phrase(reader, PHRASE_BRANCH);
        branch->first = st_expression(reader);
        st_expect(reader, "THEN");
        branch->body = st_statements(reader);
        LINK(end, branch);
    } while (st_accept(reader, "ELSIF"));
    read_else(reader, end, "END_IF");
}

static void read_case(struct st_reader *reader, struct phrase *statement)
{
    struct phrase **end = &statement->first;
    statement->second = st_expression(reader);
    st_expect(reader, "OF");
    while (!st_ends_list(reader)) {
        struct phrase *branch = st_phrase(reader, PHRASE_BRANCH);
        struct phrase **labels = &branch->first;
        do {
            LINK(labels, st_range(reader));
        } while (st_accept(reader, ","));
        st_expect(reader, ":");
        branch->body = read_statements(reader, true);
        LINK(end, branch);
    }
    read_else(reader, end, "END_CASE");
}

/* CODESYS has "a S= b", "a R= b" and "a REF= b", and assignments in a row. */
static struct phrase *read_assignment(struct st_reader *reader, struct phrase *target)
{
    struct phrase *statement = phrase_new(reader->context, PHRASE_ASSIGN, target->where, NULL);
    statement->first = target;
    if (st_sees(reader, "S R REF") && st_sees_next(reader, "=")) {
        statement->text = st_take(reader);
        st_advance(reader);
    } else {
        st_expect(reader, ":=");
    }
    statement->second = st_expression(reader);
    if (st_sees(reader, ":=")) {
        plc_enter(reader->context, reader->word.where);
        statement->body = read_assignment(reader, statement->second);
        plc_leave(reader->context);
    }
    if (same_name(statement->text, "REF")) {
        return phrase_new(reader->context, PHRASE_FOREIGN, target->where,
                          "references are not supported");
    }
    return statement;
}

static void read_loop_body(struct st_reader *reader, struct phrase *statement, const char *closer)
{
    st_expect(reader, "DO");
    statement->body = st_statements(reader);
    st_expect(reader, closer);
}

static void read_for(struct st_reader *reader, struct phrase *statement)
{
    statement->first = st_operand(reader);
    if (!st_sees(reader, ":=")) {
        st_fail(reader, "':='");
    }
    statement->first = read_assignment(reader, statement->first);
    st_expect(reader, "TO");
    statement->second = st_expression(reader);
    statement->third = st_accept(reader, "BY") ? st_expression(reader) : NULL;
    read_loop_body(reader, statement, "END_FOR");
}

static void read_while(struct st_reader *reader, struct phrase *statement)
{
    statement->first = st_expression(reader);
    read_loop_body(reader, statement, "END_WHILE");
}

static void read_repeat(struct st_reader *reader, struct phrase *statement)
{
    statement->body = st_statements(reader);
    st_expect(reader, "UNTIL");
    statement->first = st_expression(reader);
    st_accept(reader, ";");
    st_expect(reader, "END_REPEAT");
}

static struct phrase *read_pragma(struct st_reader *reader)
{
    struct phrase *statement = st_phrase(reader, PHRASE_FOREIGN);
    statement->text = "inline C and conditional pragmas are not supported";
    st_advance(reader);
    return statement;
}

static struct phrase *read_statement(struct st_reader *reader)
{
    static const struct {
        const char *keyword;
        enum phrase_kind kind;
        void (*read)(struct st_reader *reader, struct phrase *statement);
    } forms[] = {
        {"IF", PHRASE_IF, read_if},
        {"CASE", PHRASE_CASE, read_case},
        {"FOR", PHRASE_FOR, read_for},
        {"WHILE", PHRASE_WHILE, read_while},
        {"REPEAT", PHRASE_REPEAT, read_repeat},
        {"EXIT", PHRASE_EXIT, NULL},
        {"CONTINUE", PHRASE_CONTINUE, NULL},
        {"RETURN", PHRASE_RETURN, NULL},
    };
    if (reader->word.kind == WORD_PRAGMA) {
        return read_pragma(reader);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (st_sees(reader, forms[i].keyword) && (forms[i].read || !st_sees_next(reader, ":="))) {
            struct phrase *statement = st_phrase(reader, forms[i].kind);
            st_advance(reader);
            if (forms[i].read) {
                forms[i].read(reader, statement);
            }
            return statement;
        }
    }
    struct phrase *statement = st_operand(reader);
    statement =
        st_sees(reader, "(") ? st_call(reader, statement) : read_assignment(reader, statement);
    if (reader->word.kind != WORD_END) {
        st_expect(reader, ";");
    }
    return statement;
}

bool st_sees_instructions(const struct st_reader *reader)
{
    return reader->word.kind == WORD_NAME &&
           (st_sees_next(reader, ":") || (st_sees(reader, "LD LDN CAL CALC CALCN JMP RET") &&
                                          !st_sees_next(reader, ":= ( . [")));
}

static bool sees_operand(const struct st_reader *reader)
{
    return !reader->word.starts_line && !st_ends_list(reader) && !st_sees(reader, ") ;");
}

static void read_deferred(struct st_reader *reader, struct phrase *instruction)
{
    instruction->kind = PHRASE_DEFERRED;
    struct phrase **end = &instruction->body;
    if (sees_operand(reader) && !st_sees(reader, "LD LDN")) {
        struct phrase *load =
            phrase_new(reader->context, PHRASE_INSTRUCTION, reader->word.where, "LD");
        load->first = st_operand(reader);
        LINK(end, load);
    }
    *end = st_instructions(reader);
    st_expect(reader, ")");
}

static struct phrase *read_instruction(struct st_reader *reader)
{
    struct phrase *instruction = st_phrase(reader, PHRASE_INSTRUCTION);
    if (st_accept(reader, "&")) {
        bool is_negated =
            reader->word.where.begin == reader->previous_end && st_accept(reader, "N");
        instruction->text = is_negated ? "ANDN" : "AND";
    } else {
        instruction->text = st_name(reader);
    }
    if (st_accept(reader, ":")) {
        instruction->kind = PHRASE_LABEL;
    } else if (is_among(instruction->text, deferrable) && st_accept(reader, "(")) {
        read_deferred(reader, instruction);
    } else if (st_sees(reader, "(")) {
        instruction->second = st_call(reader, phrase_new(reader->context, PHRASE_NAME,
                                                         instruction->where, instruction->text));
    } else if (sees_operand(reader)) {
        struct phrase **end = &instruction->first;
        do {
            LINK(end, st_operand(reader));
        } while (st_accept(reader, ","));
        if (is_among(instruction->text, "CAL CALC CALCN") && st_sees(reader, "(")) {
            instruction->second = st_call(reader, instruction->first);
        }
    }
    return instruction;
}

struct phrase *st_instructions(struct st_reader *reader)
{
    plc_enter(reader->context, reader->word.where);
    struct phrase *instructions = NULL;
    struct phrase **end = &instructions;
    while (!st_ends_list(reader) && !st_sees(reader, ")")) {
        if (!st_accept(reader, ";")) {
            LINK(end,
                 reader->word.kind == WORD_PRAGMA ? read_pragma(reader) : read_instruction(reader));
        }
    }
    plc_leave(reader->context);
    return instructions;
}
