#include "core/trace/edge_names.h"

#include <string.h>

struct edge_names {
    const struct network *network;
    GHashTable *namesakes; /* name without its place -> GArray of struct party, by rising edge */
};

static char *key_of(struct edge_name name)
{
    return g_strjoin("\n", name.process, name.source, name.target, name.selection, NULL);
}

static struct edge_name name_of(const struct network *network, struct party party)
{
    const struct process *process = &network->processes[party.process];
    const struct edge *edge = &process->edges[party.edge];
    return (struct edge_name){process->name, process->locations[edge->source].name,
                              process->locations[edge->target].name, edge->selection, 0};
}

static GArray *namesakes_of(const struct edge_names *self, struct edge_name name)
{
    g_autofree char *key = key_of(name);
    return g_hash_table_lookup(self->namesakes, key);
}

struct edge_names *edge_names_new(const struct network *network)
{
    struct edge_names *self = g_new(struct edge_names, 1);
    *self = (struct edge_names){network, g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                               (GDestroyNotify)g_array_unref)};
    for (uint32_t p = 0; p < network->process_count; p++) {
        for (struct party party = {p, 0}; party.edge < network->processes[p].edge_count;
             party.edge++) {
            struct edge_name name = name_of(network, party);
            GArray *namesakes = namesakes_of(self, name);
            if (!namesakes) {
                namesakes = g_array_new(FALSE, FALSE, sizeof party);
                g_hash_table_insert(self->namesakes, key_of(name), namesakes);
            }
            g_array_append_val(namesakes, party);
        }
    }
    return self;
}

void edge_names_free(struct edge_names *names)
{
    g_hash_table_unref(names->namesakes);
    g_free(names);
}

static int compare_edges(const void *left, const void *right)
{
    const struct party *a = left;
    const struct party *b = right;
    return (a->edge > b->edge) - (a->edge < b->edge);
}

struct edge_name edge_names_get(const struct edge_names *names, struct party party)
{
    struct edge_name name = name_of(names->network, party);
    GArray *namesakes = namesakes_of(names, name);
    guint index = 0;
    g_array_binary_search(namesakes, &party, compare_edges, &index);
    name.place = namesakes->len > 1 ? index + 1 : 0;
    return name;
}

bool edge_names_find(const struct edge_names *names, struct edge_name name, struct party *party)
{
    const GArray *namesakes = namesakes_of(names, name);
    if (!namesakes || name.place > namesakes->len || (name.place == 0 && namesakes->len > 1)) {
        return false;
    }
    *party = g_array_index(namesakes, struct party, MAX(name.place, 1) - 1);
    return true;
}

bool network_find_location(const struct network *network, const char *process_name,
                           const char *location_name, uint32_t *process, uint32_t *location)
{
    for (size_t tried = 0; tried < network->process_count; tried++, ++*process) {
        *process %= network->process_count;
        const struct process *owner = &network->processes[*process];
        bool is_named = strcmp(owner->name, process_name) == 0;
        for (*location = 0; is_named && *location < owner->location_count; ++*location) {
            if (strcmp(owner->locations[*location].name, location_name) == 0) {
                return true;
            }
        }
    }
    return false;
}
