/* game_options.h: the options of the commands that read a model as a language of timed words. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct options;
struct roles;

struct testing_options {
    GPtrArray *purposes; /* or NULL */
    char **only;         /* ends with NULL; or NULL */
    const char *junit;
    bool covers_edges, is_patient, has_restarts;
    uint64_t laps, restarts;
    int64_t unit, tolerance, patience; /* in microseconds, or 0 */
};

struct game_options {
    char **hidden, **inputs, **outputs; /* lists that end with NULL, or NULL */
    const char *skeleton;
    bool has_clocks, has_max_constant, has_method, seeks_least, is_directed;
    int32_t clocks, max_constant;
    unsigned method; /* enum method */
    struct testing_options testing;
};

struct roles game_options_roles(const struct game_options *options);
void game_options_clear(struct game_options *options);

/* Adds those of a list with commas. An option may be repeated, and its list may be empty. */
bool add_names(char ***list, const char *value);

bool take_hidden(struct options *options, const char *value);
bool take_inputs(struct options *options, const char *value);
bool take_outputs(struct options *options, const char *value);
bool take_conformance(struct options *options, const char *value);
bool take_clocks(struct options *options, const char *value);
bool take_max_constant(struct options *options, const char *value);
bool take_method(struct options *options, const char *value);
bool take_skeleton(struct options *options, const char *value);
bool take_search(struct options *options, const char *value);
