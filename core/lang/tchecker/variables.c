#include "core/lang/tchecker/reader.h"

static void check_size(struct reader *reader, struct span name, int32_t size, bool is_clock)
{
    const struct network *network = reader->network;
    if (size < 1) {
        reader_fail(reader, name, "the size of a variable must be at least 1, but it is %d", size);
    } else if (is_clock && network->clock_count + (size_t)size > NETWORK_MAX_CLOCKS) {
        reader_fail(reader, name, "the model has more than the limit of %d clocks",
                    NETWORK_MAX_CLOCKS - 1);
    } else if (network->cell_count + (size_t)size > NETWORK_MAX_CELLS) {
        reader_fail(reader, name, "the model has more than the limit of %d variables",
                    NETWORK_MAX_CELLS);
    }
}

struct variable variable_allocate(struct reader *reader, struct span name, int32_t size,
                                  const struct cell *model)
{
    struct network *network = reader->network;
    struct variable variable = {
        .name = pool_strndup(network->pool, name.source->text + name.begin, name.end - name.begin),
        .kind = model ? VARIABLE_DATA : VARIABLE_CLOCK,
        .first_cell = (uint32_t)network->cell_count,
        .cell_count = (uint32_t)size,
        .is_array = size > 1,
    };
    check_size(reader, name, size, !model);
    for (int32_t i = 0; i < size && reader_has_room(reader); i++) {
        const char *cell_name = variable.is_array
                                    ? pool_printf(network->pool, "%s[%d]", variable.name, i)
                                    : variable.name;
        if (model) {
            struct cell cell = *model;
            cell.name = cell_name;
            network_add_cell(network, cell);
        } else {
            network_add_clock(network, cell_name);
        }
    }
    return variable;
}

const struct variable *variable_find(const struct reader *reader, const char *name)
{
    const struct variable *local =
        reader->locals ? g_hash_table_lookup(reader->locals, name) : NULL;
    return local ? local : g_hash_table_lookup(reader->variables, name);
}

void variable_bind(struct reader *reader, GHashTable *scope, struct variable variable)
{
    g_hash_table_insert(scope, (char *)variable.name,
                        pool_copy(reader->network->pool, &variable, sizeof variable));
}
