/* prop.h: the objects that a test sets up, and their names, for scene.c. */
#pragma once

#include "core/cover/suite.h"

/* A place as the test has it. */
struct prop {
    const struct place *place;
    const char *name;
    uint8_t *bytes; /* initial; what the run does not read is zero */
    size_t count;   /* of elements */
    struct remains remains;
    bool is_array;
};

struct scene {
    struct suite *suite;
    struct pool *pool;
    struct input *input;
    const struct run *run;
    GPtrArray *props;
    GHashTable *names;
    GString *out;
    unsigned needs, check_count;
    bool has_checks;
    /* Of the walk in progress: */
    struct prop *prop;
    const uint8_t *bytes, *undefined;
    size_t size; /* of those, where they are checked */
    GPtrArray *entries;
};

typedef void leaf_visitor(struct leaf_walk *walk, const struct leaf *leaf, const char *path);

/* The first prop is the arguments. */
void prop_find_all(struct scene *scene);
/* By the number of its place; NULL if the test has no such thing. */
struct prop *prop_find(const struct scene *scene, uint32_t number);
const char *prop_unique_name(struct scene *scene, const char *wish);
bool prop_is_address(const struct scene *scene, uint64_t bits);
/* The context of a walk is the scene. Of a prop, it may leave out what starts as 0, or what the run
 * has not used. */
void prop_walk(struct scene *scene, struct prop *prop, const uint8_t *bytes, bool as_designators,
               leaf_visitor *visit);
void prop_walk_value(struct scene *scene, const struct type *type, size_t offset, const char *path,
                     leaf_visitor *visit);
