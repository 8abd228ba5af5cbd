/* A node is a state of the implementation, and the specification's after the same trace. Those are
 * of two kinds. A real one proves that the specification has the trace. The others belong to its
 * closure, in which strict bounds are weak. Any run of the closure with visible actions on the grid
 * can be rounded to one that is all on it (Henzinger, Manna and Pnueli, 1992), so if none of those
 * is left, the specification does not have the trace at any dates of its silent edges. */
#include "tests/testgen/witness.h"

#include <string.h>

enum { STEP = UNIT / 2, WAIT = SILENT + 1 };

struct member {
    uint8_t location, clocks[BLUEPRINT_CLOCKS], is_closed;
};

struct hunt {
    const struct blueprint *specification, *implementation;
    GHashTable *seen;
    GPtrArray *nodes; /* GBytes of members, the implementation's first */
    GArray *next;
    bool is_found;
};

static struct point point_of(struct member member)
{
    struct point point = {.location = member.location};
    for (int i = 0; i < BLUEPRINT_CLOCKS; i++) {
        point.clocks[i + 1] = (int64_t)member.clocks[i] * STEP;
    }
    return point;
}

/* No constant, not even a mutant's, is above the maximum. */
static struct member member_of(const struct blueprint *blueprint, const struct point *point,
                               bool is_closed)
{
    struct member member = {(uint8_t)point->location, .is_closed = is_closed};
    for (int i = 0; i < blueprint->clock_count; i++) {
        member.clocks[i] =
            (uint8_t)MIN(point->clocks[i + 1] / STEP, 2 * blueprint->max_constant + 1);
    }
    return member;
}

static void add_member(struct hunt *self, struct member member)
{
    guint at = 1;
    int order = 1;
    while (at < self->next->len &&
           (order = memcmp(&member, &g_array_index(self->next, struct member, at), sizeof member)) >
               0) {
        at++;
    }
    if (order != 0) {
        g_array_insert_val(self->next, at, member);
    }
}

static bool is_now(struct delays delays)
{
    return delays.from == 0 && delays.to >= 0;
}

static void add_successors(struct hunt *self, struct member member, int letter)
{
    const struct blueprint *blueprint = self->specification;
    struct point point = point_of(member);
    if (letter == WAIT && point_stay(blueprint, &point, member.is_closed).to >= STEP) {
        point_wait(&point, STEP);
        add_member(self, member_of(blueprint, &point, member.is_closed));
    }
    for (const struct transition *edge = first_edge(blueprint, point.location);
         edge < first_edge(blueprint, point.location + 1); edge++) {
        if (edge->letter == letter &&
            is_now(point_window(blueprint, &point, edge, member.is_closed))) {
            struct point after = point;
            point_take(&after, edge);
            add_member(self, member_of(blueprint, &after, member.is_closed));
        }
    }
}

static void add_node(struct hunt *self)
{
    bool has_real = false;
    for (guint count = 0; count < self->next->len;) {
        count = self->next->len;
        for (guint i = 1; i < self->next->len; i++) {
            has_real |= !g_array_index(self->next, struct member, i).is_closed;
            add_successors(self, g_array_index(self->next, struct member, i), SILENT);
        }
    }
    GBytes *node = g_bytes_new(self->next->data, self->next->len * sizeof(struct member));
    if (has_real && !g_hash_table_contains(self->seen, node)) {
        g_hash_table_add(self->seen, node);
        g_ptr_array_add(self->nodes, node);
    } else {
        g_bytes_unref(node);
    }
}

static void follow(struct hunt *self, GBytes *node, int letter, const struct point *after)
{
    size_t bytes = 0;
    const struct member *members = g_bytes_get_data(node, &bytes);
    struct member own = member_of(self->implementation, after, false);
    g_array_append_val(g_array_set_size(self->next, 0), own);
    for (size_t i = 1; i < bytes / sizeof *members; i++) {
        if (letter == SILENT) {
            add_member(self, members[i]);
        } else {
            add_successors(self, members[i], letter);
        }
    }
    self->is_found |= self->next->len == 1 && letter >= INPUTS;
    add_node(self);
}

/* The mock never lets its last chance before a deadline go by. */
static bool may_wait(const struct blueprint *blueprint, const struct point *point)
{
    int64_t last_chance = -1;
    for (int i = blueprint->starts[point->location]; i < blueprint->starts[point->location + 1];
         i++) {
        struct delays chance = point_chance(blueprint, point, &blueprint->edges[i]);
        last_chance = chance.from <= chance.to ? MAX(last_chance, chance.to) : last_chance;
    }
    return last_chance < 0 || last_chance >= STEP ||
           point_stay(blueprint, point, false).to == FOREVER;
}

static void expand(struct hunt *self, GBytes *node)
{
    const struct blueprint *blueprint = self->implementation;
    struct point point = point_of(*(const struct member *)g_bytes_get_data(node, NULL));
    bool is_taken[SILENT + 1] = {0};
    for (const struct transition *edge = first_edge(blueprint, point.location);
         edge < first_edge(blueprint, point.location + 1); edge++) {
        if (is_now(edge->letter < INPUTS ? point_window(blueprint, &point, edge, false)
                                         : point_chance(blueprint, &point, edge))) {
            struct point after = point;
            point_take(&after, edge);
            follow(self, node, edge->letter, &after);
            is_taken[edge->letter] = true;
        }
    }
    for (int letter = 0; letter < INPUTS; letter++) {
        if (!is_taken[letter]) {
            follow(self, node, letter, &point);
        }
    }
    if (may_wait(blueprint, &point)) {
        point_wait(&point, STEP);
        follow(self, node, WAIT, &point);
    }
}

bool witness_exists(const struct blueprint *specification, const struct blueprint *implementation,
                    size_t most_nodes)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_bytes_hash, g_bytes_equal);
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autoptr(GArray) next = g_array_new(FALSE, TRUE, sizeof(struct member));
    struct hunt self = {specification, implementation, seen, nodes, .next = next};
    g_array_set_size(next, 1);
    add_member(&self, (struct member){.is_closed = false});
    add_member(&self, (struct member){.is_closed = true});
    add_node(&self);
    for (size_t i = 0; i < MIN(nodes->len, most_nodes) && !self.is_found; i++) {
        expand(&self, nodes->pdata[i]);
    }
    return self.is_found;
}
