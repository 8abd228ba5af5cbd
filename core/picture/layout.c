#include "core/picture/layout.h"

#include "core/picture/graphviz.h"
#include "core/picture/measure.h"

#include <math.h>
#include <string.h>

enum { GRAPHVIZ_MAX_NODES = 150, GRAPHVIZ_MAX_ARROWS = 400, GRAPHVIZ_SECONDS = 15 };
enum { GRID_WIDTH = 260, GRID_HEIGHT = 180, BOW = 45, FOLD_COLUMN = 24 };

/* Breaks long lines after `&&`, `||` and commas, where UPPAAL allows it too. */
static void fold_captions(struct pool *pool, struct captions *captions)
{
    for (size_t i = 0; i < captions->count; i++) {
        struct caption *caption = &captions->items[i];
        if (caption->is_placed) {
            continue;
        }
        char *text = g_strstrip(pool_strdup(pool, caption->text));
        for (char *at = text, *line = text; *at; at++) {
            if (*at == ' ' && at - line >= FOLD_COLUMN && strchr(",&|", at[-1])) {
                *at = '\n';
            }
            line = *at == '\n' ? at : line;
        }
        caption->text = text;
    }
}

/* Rows run back and forth, so that a chain of locations stays one. */
static void place_on_grid(struct sketch *sketch)
{
    size_t columns = (size_t)ceil(sqrt((double)sketch->node_count));
    for (size_t i = 0; i < sketch->node_count; i++) {
        size_t row = i / columns;
        size_t column = row % 2 ? columns - 1 - i % columns : i % columns;
        sketch->nodes[i].at =
            (struct spot){(int32_t)column * GRID_WIDTH, (int32_t)row * GRID_HEIGHT};
    }
}

static bool ask_graphviz(struct layout *layout, struct sketch *sketch,
                         const struct process *process)
{
    if (layout->is_without_graphviz || sketch->node_count > GRAPHVIZ_MAX_NODES ||
        sketch->arrow_count > GRAPHVIZ_MAX_ARROWS) {
        return false;
    }
    int64_t now = g_get_monotonic_time() / G_USEC_PER_SEC;
    layout->deadline = layout->deadline ? layout->deadline : now + GRAPHVIZ_SECONDS;
    g_autofree char *trouble = NULL;
    if (now < layout->deadline &&
        graphviz_place(layout, sketch, process, (unsigned)(layout->deadline - now), &trouble)) {
        return true;
    }
    diag_warning(layout->diag, (struct span){0}, "%s, so locations are put on a grid",
                 trouble ? trouble : "Graphviz has used up its time");
    layout->is_without_graphviz = true;
    return false;
}

/* Bends the `rank`th arrow between two nodes away from the earlier ones. */
static void add_bow(struct pool *pool, const struct sketch *sketch, struct sketch_arrow *arrow,
                    unsigned rank)
{
    struct spot from = sketch->nodes[MIN(arrow->source, arrow->target)].at;
    struct spot to = sketch->nodes[MAX(arrow->source, arrow->target)].at;
    double length = hypot(to.x - from.x, to.y - from.y);
    if (length < 1) {
        int32_t reach = BOW * (int32_t)(rank + 1);
        *POOL_APPEND(pool, arrow->nails, arrow->nail_count) =
            (struct spot){from.x - NODE_RADIUS, from.y - reach};
        *POOL_APPEND(pool, arrow->nails, arrow->nail_count) =
            (struct spot){from.x + NODE_RADIUS, from.y - reach};
    } else if (rank > 0) {
        unsigned steps = (rank + 1) / 2;
        double share = (rank % 2 ? BOW : -BOW) * (double)steps / length;
        *POOL_APPEND(pool, arrow->nails, arrow->nail_count) =
            (struct spot){(from.x + to.x) / 2 + (int32_t)(share * (from.y - to.y)),
                          (from.y + to.y) / 2 + (int32_t)(share * (to.x - from.x))};
    }
}

static void stack_captions(struct captions *captions, struct spot at)
{
    for (size_t i = 0; i < captions->count; i++) {
        struct caption *caption = &captions->items[i];
        if (!caption->is_placed) {
            caption->is_placed = true;
            caption->at = at;
            at.y += text_extent(caption->text).height;
        }
    }
}

static void place_arrows(struct pool *pool, struct sketch *sketch)
{
    struct bundle {
        int64_t ends;
        unsigned count;
    };
    g_autoptr(GHashTable) bundles =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        struct sketch_arrow *arrow = &sketch->arrows[i];
        if (arrow->nail_count == 0) {
            struct bundle wanted = {.ends = (int64_t)sketch->node_count *
                                                MIN(arrow->source, arrow->target) +
                                            MAX(arrow->source, arrow->target)};
            struct bundle *bundle = g_hash_table_lookup(bundles, &wanted);
            if (!bundle) {
                g_hash_table_add(bundles, bundle = g_memdup2(&wanted, sizeof wanted));
            }
            add_bow(pool, sketch, arrow, bundle->count++);
        }
        struct spot from = sketch->nodes[arrow->source].at;
        struct spot to = sketch->nodes[arrow->target].at;
        struct spot middle = arrow->nail_count
                                 ? arrow->nails[arrow->nail_count / 2]
                                 : (struct spot){(from.x + to.x) / 2, (from.y + to.y) / 2};
        int32_t above = arrow->source == arrow->target
                            ? captions_extent(&arrow->captions).height - LINE_HEIGHT / 2
                            : LINE_HEIGHT;
        stack_captions(&arrow->captions, (struct spot){middle.x + 4, middle.y - above});
    }
}

static void forget_captions(struct captions *captions)
{
    for (size_t i = 0; i < captions->count; i++) {
        captions->items[i].is_placed = false;
    }
}

static void forget_places(struct sketch *sketch)
{
    for (size_t i = 0; i < sketch->node_count; i++) {
        forget_captions(&sketch->nodes[i].captions);
    }
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        forget_captions(&sketch->arrows[i].captions);
        sketch->arrows[i].nails = NULL;
        sketch->arrows[i].nail_count = 0;
    }
}

bool lay_out(struct layout *layout, struct sketch *sketch, const struct process *process)
{
    bool is_drawn = true;
    bool is_spread = sketch->node_count == 1;
    for (size_t i = 0; i < sketch->node_count; i++) {
        struct sketch_node *node = &sketch->nodes[i];
        is_drawn &= node->is_placed;
        is_spread |= node->at.x != sketch->nodes[0].at.x || node->at.y != sketch->nodes[0].at.y;
        fold_captions(layout->pool, &node->captions);
    }
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        fold_captions(layout->pool, &sketch->arrows[i].captions);
    }
    /* Generators tend to put every location at the origin. */
    is_drawn &= is_spread;
    if (!is_drawn) {
        forget_places(sketch);
    }
    if (!is_drawn && !ask_graphviz(layout, sketch, process)) {
        place_on_grid(sketch);
    }
    for (size_t i = 0; i < sketch->node_count; i++) {
        struct sketch_node *node = &sketch->nodes[i];
        stack_captions(&node->captions,
                       (struct spot){node->at.x + NODE_RADIUS + 2, node->at.y - 2 * NODE_RADIUS});
    }
    place_arrows(layout->pool, sketch);
    return is_drawn;
}
