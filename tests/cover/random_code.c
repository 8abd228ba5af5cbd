#include "tests/cover/random_code.h"

#include "tests/cli/program.h"

#include <stdlib.h>

enum { HELPER_COUNT = 3 };

struct writer {
    GString *out;
    GRand *random;
    enum code_kind kind;
    int function, loop_depth;
};

static int below(struct writer *writer, int limit)
{
    return g_rand_int_range(writer->random, 0, limit);
}

static void put(struct writer *writer, const char *text)
{
    g_string_append(writer->out, text);
}

static void put_one_of(struct writer *writer, const char *words)
{
    g_auto(GStrv) list = g_strsplit(words, ";", -1);
    put(writer, list[below(writer, (int)g_strv_length(list))]);
}

static void put_variable(struct writer *writer)
{
    if (writer->kind != CODE_PLAIN && below(writer, 3) == 0) {
        put_one_of(writer,
                   writer->kind == CODE_POINTERS ? "*p;*q;p[1];g;q[x & 1]" : "g;h;kept;kept");
    } else {
        put_one_of(writer, "a;b;a;b;x;x;y;z;*r;*p;s.bits;s.whole;s.part[1];row[2];row[a & 3]");
    }
}

static void put_expression(struct writer *writer, int depth)
{
    int choice = depth == 0 ? below(writer, 3) : below(writer, 12);
    if (choice == 0) {
        put_one_of(writer, "1;2;3;5;7;12;100;127;255;-1;-9;1000;65535;2000000000;3u;1L");
    } else if (choice <= 2) {
        put_variable(writer);
    } else if (choice == 3 && writer->function > 0) {
        g_string_append_printf(writer->out, "helper%d(", below(writer, writer->function));
        put_one_of(writer, "a, b;b, 3;x, a;2, y;a & 7, z");
        put_one_of(writer, ", p, q);, q, p);, row, q);, row + 1, row)");
    } else if (choice == 4) {
        put_one_of(writer, "(int8_t)(;(uint8_t)(;(uint16_t)(;(unsigned)(;(long)(;-(;~(;(int)(f + ");
        put_expression(writer, depth - 1);
        put(writer, ")");
    } else if (choice == 5) {
        put(writer, "table[");
        put_expression(writer, depth - 1);
        put_one_of(writer, " & 7]; & 3]; & 4]");
    } else {
        bool is_by_constant = choice <= 7;
        put(writer, "(");
        put_expression(writer, depth - 1);
        put_one_of(writer, is_by_constant ? " / 3; % 5; >> 2; / -2; * 6; & 15; % 8u; << 3"
                                          : " + ; - ; + ; * ; & ; | ; ^ ; / ; % ");
        if (!is_by_constant) {
            put_expression(writer, depth - 1);
        }
        put(writer, ")");
    }
}

static void put_condition(struct writer *writer)
{
    put(writer, "\nT(");
    if (below(writer, 8) == 0) {
        put_one_of(writer, "f;-f;f * f;f / 3");
    } else {
        put_variable(writer);
    }
    put_one_of(writer, " < ; <= ; == ; != ; > ; >= ");
    put_expression(writer, below(writer, 2));
    put(writer, ")\n");
    if (below(writer, 4) == 0) {
        put_one_of(writer, "&&;||");
        put_condition(writer);
    }
}

static void put_block(struct writer *writer, int depth);

static void put_loop(struct writer *writer, int depth)
{
    int number = ++writer->loop_depth;
    g_string_append_printf(writer->out, "for (int i%d = 0;\nT(i%d < ", number, number);
    put_one_of(writer, "3;(a & 7);(b & 3);9;(x & 15)");
    g_string_append_printf(writer->out, ")\n; i%d++) { y += i%d; ", number, number);
    put_block(writer, depth - 1);
    put(writer, "}");
    writer->loop_depth--;
}

static void put_statement(struct writer *writer, int depth)
{
    int choice = below(writer, depth == 0 ? 5 : 11);
    if (choice <= 3) {
        /* Through a temporary, so that the order of evaluation does not matter. */
        put(writer, "t = ");
        put_expression(writer, 2);
        put(writer, "; ");
        put_variable(writer);
        put_one_of(writer, " = t; = t; += t; ^= t");
    } else if (choice == 4) {
        put_one_of(writer, "f = f * 0.5f + a;f = b / 4.0f;f = f / b;r = &z;memcpy(row, &x, "
                           "4);memset(row + 1, a, b & 3);x++");
    } else if (choice <= 7) {
        put(writer, "if (");
        put_condition(writer);
        put(writer, ")");
        put_block(writer, depth - 1);
        put(writer, " else ");
        put_block(writer, depth - 1);
    } else if (choice == 8) {
        put_loop(writer, depth);
    } else if (choice == 9) {
        put(writer, "if (");
        put_condition(writer);
        put(writer, ")");
        put_one_of(writer, writer->loop_depth ? "break;continue;return x" : "return y;return 7");
    } else {
        put(writer, "switch (b & 7) { case 0: x = 1; case 2: ");
        put_block(writer, depth - 1);
        put(writer, " break; case 5: y = 0; }");
    }
    put(writer, ";\n");
}

static void put_block(struct writer *writer, int depth)
{
    put(writer, "{");
    for (int count = depth + 1 - below(writer, 2); count > 0; count--) {
        put_statement(writer, depth);
    }
    put(writer, "}");
}

char *random_code(guint32 seed, enum code_kind kind)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct writer writer = {g_string_new(NULL), random, kind, 0, 0};
    put(&writer, "#include <stdint.h>\n#include <string.h>\n"
                 "#ifndef T\n#define T(c) (c)\n#define KEPT static uint8_t kept = 2;\n#endif\n"
                 "static const int16_t table[8] = {3, -7, 0, 12, 255, 12, -300, 6};\n"
                 "static uint8_t g = 1;\nstatic int8_t h;\n");
    for (; writer.function <= HELPER_COUNT; writer.function++) {
        bool is_entry = writer.function == HELPER_COUNT;
        if (!is_entry) {
            g_string_append_printf(
                writer.out,
                "static int helper%d(int a, int b, uint8_t *p, uint8_t *q) { uint8_t kept = 0;",
                writer.function);
        } else if (kind == CODE_POINTERS) {
            put(&writer, "int subject(uint8_t a, int8_t b, uint8_t *p, uint8_t *q) {");
        } else {
            put(&writer, "int subject(uint8_t a, int8_t b) { uint8_t cells[3] = {b}, *p = cells, "
                         "*q = p + 1;");
            put(&writer, kind == CODE_STATE ? " KEPT" : "");
        }
        put(&writer,
            "\nint x = a, z = 4, *r = &x; unsigned y = 0; long t; float f = b; uint8_t row[4] = "
            "{1, a, 3};\n"
            "struct { int bits : 5; union { uint16_t whole; int8_t part[2]; }; } s = {b, {a}};\n");
        put_block(&writer, is_entry ? 3 : 2);
        put(&writer, "return x + (int)(y & 15); }\n");
    }
    return g_string_free(writer.out, FALSE);
}

static const char enumerator[] =
    "#include <setjmp.h>\n#include <signal.h>\n#include <stdio.h>\n"
    "static char reached[1024][2], clean[1024][2]; static unsigned char kept = 2;\n"
    "static char *path[4096]; static int length; static unsigned char now[1024][2];\n"
    "static int note(int line, int outcome) { reached[line][outcome] = 1;\n"
    "  if (!now[line][outcome]) { now[line][outcome] = 1; path[length++] = &clean[line][outcome]; "
    "}\n"
    "  return outcome; }\n"
    "#define T(c) note(__LINE__, c)\n#define KEPT\n#include \"subject.c\"\n"
    "static sigjmp_buf back; static void trapped(int number) { siglongjmp(back, number); }\n"
    "int main(void) {\n"
    "  struct sigaction action = {.sa_handler = trapped, .sa_flags = SA_NODEFER};\n"
    "  sigaction(SIGILL, &action, NULL);\n"
    "  for (volatile unsigned i = 0; i < 65536; i++) {\n"
    "    unsigned mixed = i * 40503u, noise = i * 2654435761u;\n"
    "    uint8_t cells[4] = {noise >> 24, noise >> 8 & 3, noise >> 16, 0};\n"
    "    length = 0;\n"
    "    int fails = sigsetjmp(back, 0);\n"
    "    if (!fails) {\n"
    "#if KIND == 1\n"
    "      g = noise >> 13; subject(mixed, mixed >> 8, cells + (noise >> 5 & 1), cells + (noise >> "
    "30) % 3);\n"
    "#else\n"
    "      subject(mixed, mixed >> 8);\n"
    "#endif\n"
    "    }\n"
    "    while (length--) { *path[length] |= !fails; (&now[0][0])[path[length] - &clean[0][0]] = "
    "0; }\n"
    "    if (fails || i % 50 == 0) { g = 1; h = 0; kept = 2; }\n"
    "  }\n"
    "  for (int line = 0; line < 1024; line++)\n"
    "    for (int k = 0; k < 2; k++) putchar('0' + reached[line][k] + clean[line][k]);\n"
    "}\n";

void enumerate(enum code_kind kind, struct enumeration *found)
{
    scratch_write("enumerate.c", enumerator);
    const char *marks =
        run_expecting(
            0,
            "clang -w -DKIND=%d -ffp-contract=off -fsanitize=undefined,float-cast-overflow "
            "-fno-sanitize=pointer-overflow,null,alignment -fsanitize-trap=all enumerate.c -o "
            "enumerate && ./enumerate",
            kind)
            ->out;
    for (size_t i = 0; i < 2 * (size_t)MOST_LINES; i++) {
        found->is_reached[i / 2][i % 2] = marks[i] > '0';
        found->is_clean[i / 2][i % 2] = marks[i] > '1';
    }
}
