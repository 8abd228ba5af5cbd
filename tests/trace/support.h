/* support.h: small models, driven by hand and checked. */
#pragma once

#include "core/check/check.h"
#include "core/trace/simulator.h"
#include "tests/lang/reading.h"

struct bench {
    struct model *model;
    struct simulator *simulator;
};

struct bench bench_open(const char *model);
void bench_close(struct bench *bench);
/* Takes the option of that number, counted from 1. */
void bench_take(struct bench *bench, size_t number, const char *delay);
void bench_wait(struct bench *bench, const char *delay);
/* Compares the legal delays and the options, written as "[0, 2] | 1: P: a -> b | ...". */
void assert_outlook(struct bench *bench, const char *expected);
void assert_state_has(struct bench *bench, const char *part);
void assert_explanation_has(struct bench *bench, const char *part);

/* Breadth first, with a trace for every witness. */
extern const struct check_settings thorough_settings;

/* Depth first, so that the first witness is rarely the best. */
struct answer answer_to(struct model *model, const char *query, enum trace_wish wish);
/* The delays before the steps, then the final one, as "0 1/2 3". Release it with g_free. */
char *delays_of(const struct trace *trace);

/* Follows random successors until a stored state repeats, and builds that lasso. NULL if the walk
 * gets stuck or long, or the model has a run-time error. */
struct trace *random_lasso(struct network *network, GRand *random);
