#include "core/report/gallery.h"

#include "core/picture/dot.h"
#include "core/picture/markup.h"
#include "core/picture/svg.h"
#include "core/write/captions.h"

#define COPY_OF(pool, items, count)                                                                \
    ((count) ? pool_copy(pool, items, (count) * sizeof *(items)) : NULL)

static struct sketch *copy_sketch(struct pool *pool, const struct sketch *original)
{
    struct sketch *copy = pool_copy(pool, original, sizeof *original);
    copy->nodes = COPY_OF(pool, copy->nodes, copy->node_count);
    copy->arrows = COPY_OF(pool, copy->arrows, copy->arrow_count);
    for (size_t i = 0; i < copy->node_count + copy->arrow_count; i++) {
        struct captions *captions = i < copy->node_count
                                        ? &copy->nodes[i].captions
                                        : &copy->arrows[i - copy->node_count].captions;
        captions->items = COPY_OF(pool, captions->items, captions->count);
    }
    return copy;
}

struct gallery gallery_of(const struct network *network)
{
    struct pool *pool = network->pool;
    struct gallery gallery = {.drawings = POOL_NEW(pool, struct drawing, network->process_count),
                              .drawing_of = POOL_NEW(pool, uint32_t, network->process_count)};
    struct sketch **made = sketch_plain_processes(network);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        const uint32_t *earlier = made[p] ? NULL : g_hash_table_lookup(seen, process->sketch);
        gallery.drawing_of[p] = earlier ? *earlier : (uint32_t)gallery.drawing_count;
        if (!earlier) {
            gallery.drawings[gallery.drawing_count++] =
                (struct drawing){.sketch = made[p] ? made[p] : copy_sketch(pool, process->sketch),
                                 .process = process};
            g_hash_table_insert(seen, (void *)process->sketch, &gallery.drawing_of[p]);
        }
        gallery.drawings[gallery.drawing_of[p]].process_count++;
    }
    return gallery;
}

struct extent drawing_append_svg(GString *out, const struct drawing *drawing, struct layout *layout)
{
    bool is_drawn = lay_out(layout, drawing->sketch, drawing->process);
    return svg_append_sketch(out, drawing->sketch, drawing->process, !is_drawn);
}

static char *title_of(const struct drawing *drawing)
{
    const char *name = drawing->sketch->name;
    if (drawing->process_count > 1) {
        return g_strdup_printf("%s (%zu processes)", name, drawing->process_count);
    }
    return g_str_equal(name, drawing->process->name)
               ? g_strdup(name)
               : g_strdup_printf("%s: %s", drawing->process->name, name);
}

char *report_network_svg(const struct network *network, struct diag *diag)
{
    enum { ROW_WIDTH = 1400, TITLE_HEIGHT = 30, GAP = 24 };
    struct gallery gallery = gallery_of(network);
    struct layout layout = {.pool = network->pool, .diag = diag};
    g_autoptr(GString) body = g_string_new(NULL);
    struct extent whole = {0, 0};
    struct spot at = {0, 0};
    for (size_t i = 0; i < gallery.drawing_count; i++) {
        g_autofree char *title = title_of(&gallery.drawings[i]);
        g_autoptr(GString) picture = g_string_new(NULL);
        struct extent size = drawing_append_svg(picture, &gallery.drawings[i], &layout);
        size.width = MAX(size.width, text_extent(title).width * 3 / 2);
        if (at.x + size.width > ROW_WIDTH) {
            at = (struct spot){0, whole.height};
        }
        g_string_append_printf(body,
                               "<g transform=\"translate(%d %d)\">\n<text x=\"12\" y=\"-6\" "
                               "font-family=\"sans-serif\" font-size=\"16\" font-weight=\"bold\">",
                               at.x, at.y + TITLE_HEIGHT);
        markup_append(body, title);
        g_string_append_printf(body, "</text>\n%s</g>\n", picture->str);
        at.x += size.width + GAP;
        whole = (struct extent){MAX(whole.width, at.x),
                                MAX(whole.height, at.y + TITLE_HEIGHT + size.height)};
    }
    return g_strdup_printf("<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
                           "viewBox=\"0 0 %d %d\">\n<style>%s</style>\n"
                           "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n%s</svg>\n",
                           whole.width, whole.height, whole.width, whole.height, svg_style,
                           body->str);
}

char *report_network_dot(const struct network *network)
{
    struct gallery gallery = gallery_of(network);
    GString *out = g_string_append(g_string_new("digraph {\n"), dot_defaults);
    size_t first_node = 0;
    for (size_t i = 0; i < gallery.drawing_count; i++) {
        const struct drawing *drawing = &gallery.drawings[i];
        g_autofree char *title = title_of(drawing);
        g_string_append_printf(out, "  subgraph cluster_%zu {\n    label=", i);
        dot_append_string(out, title);
        dot_append_sketch(g_string_append(out, ";\n"), drawing->sketch, drawing->process,
                          first_node);
        g_string_append(out, "  }\n");
        first_node += drawing->sketch->node_count;
    }
    return g_string_free(g_string_append(out, "}\n"), FALSE);
}
