/* support.h: asks one query of a PLC program. */
#pragma once

#include "core/scan/verify.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A zero is the default. */
struct trial {
    const char *text, *path; /* one of them; a text that begins with "<" is XML */
    const char *query, *cycle, *assumption, *input, *pou;
    const char *plant; /* the text of an XTA file */
    struct definition definition;
    enum dialect dialect;
    enum rung_order order;
    enum trace_wish trace;
    bool is_converted; /* the network answers */
    bool is_unreduced;
    unsigned threads;
};

struct result {
    enum verdict verdict; /* VERDICT_ERROR also if the file is refused */
    int64_t scans;        /* of its table, or 0 */
    char reason[400];
};

struct result ask(struct trial trial);
void expect_verdict(struct trial trial, enum verdict verdict);
/* The reason must hold `words`. */
void expect_reason(struct trial trial, enum verdict verdict, const char *words);
