/* suite.h: a suite of tests, and its folder. docs/conformance.md describes the files. */
#pragma once

#include "core/model/diag.h"
#include "core/model/pool.h"

#include <jansson.h>

enum { SUITE_VERSION = 1 };

struct names {
    const char **items;
    size_t count;
};

struct suite_test {
    const char *name, *goal;
    const char *file;   /* within the folder, once it has been written or read */
    const char *digest; /* of the text that testgen wrote */
    const char *text;   /* until it has been written */
    bool is_exact, is_approximate;
    bool goes_on;        /* as in struct aim */
    struct names covers; /* other edges, which it surely takes on its way */
};

/* All its strings lie in the pool. */
struct suite {
    struct pool *pool;
    const char *specification;
    struct names inputs, outputs;
    struct suite_test *tests;
    size_t test_count;
    struct names unreachable; /* goals that no run meets */
    struct names missed;      /* goals that an inexact determinization has lost */
};

struct suite *suite_new(void);
void suite_free(struct suite *suite);
void names_add(struct pool *pool, struct names *names, const char *name);

/* The manifest. Each file's name gets the prefix. */
json_t *suite_json(const struct suite *suite, const char *prefix);
/* Reads the manifest alone. NULL after reporting to `diag`. */
struct suite *suite_read(const char *folder, struct diag *diag);
/* Of a file's text, whatever its encoding and line ends; NULL if it cannot be read. */
const char *suite_digest_of_file(struct pool *pool, const char *path);

/* Whether the path leads to the manifest or to a test. */
bool suite_owns(const struct suite *suite, const char *folder, const char *path);
/* Whether suite_write would dare to use the folder. False after reporting to `diag`. */
bool suite_may_write(const char *folder, struct diag *diag);
/* At every instant the folder holds its old suite or the new one, whole. Of its files, only the
 * manifest and the old tests that nobody has edited are replaced or removed. Names the tests'
 * files. False after reporting to `diag`. */
bool suite_write(struct suite *suite, const char *folder, struct diag *diag);

#define MANIFEST_NAME "manifest.json"
#define DIGEST_KIND G_CHECKSUM_SHA256
