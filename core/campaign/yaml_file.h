/* yaml_file.h: a YAML document whose nodes can be blamed. Every scalar is read as text. */
#pragma once

#include "core/model/diag.h"
#include "core/model/pool.h"

#include <yaml.h>

struct yaml_file {
    const struct source *source;
    struct diag *diag;
    yaml_document_t document;
    GHashTable *reported; /* nodes, each with a cause */
    unsigned repeats;     /* of those */
};

/* False after reporting; then there is nothing to close. */
bool yaml_file_open(struct yaml_file *file, const struct source *source, struct diag *diag);
void yaml_file_close(struct yaml_file *file);

/* Returns false. Reports only the first few errors. A NULL node stands for the whole file. */
bool yaml_file_error(struct yaml_file *file, const yaml_node_t *node, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
bool yaml_file_is_hopeless(const struct yaml_file *file);

/* NULL after reporting, unless it is a scalar with some text. */
const char *yaml_file_text(struct yaml_file *file, const yaml_node_t *node, const char *what);

/* Anything but a list counts as a list of one. */
size_t yaml_file_length(const yaml_node_t *node);
yaml_node_t *yaml_file_item(struct yaml_file *file, yaml_node_t *node, size_t index);

struct yaml_member {
    const char *name;
    yaml_node_t *key, *value;
};

/* Of struct yaml_member, without those that were reported as malformed or repeated. */
GArray *yaml_file_members(struct yaml_file *file, const yaml_node_t *node, const char *what);
