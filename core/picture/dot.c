#include "core/picture/dot.h"

const char dot_defaults[] =
    "  graph [fontname=Helvetica, nodesep=0.4, ranksep=0.35];\n"
    "  node [shape=box, style=rounded, fontname=Helvetica, fontsize=13, height=0.4];\n"
    "  edge [fontname=Helvetica, fontsize=15];\n";

void dot_append_string(GString *out, const char *text)
{
    enum { PIECE_BYTES = 8000 }; /* Graphviz reads no longer string in one piece */
    g_string_append_c(out, '"');
    for (size_t start = out->len; *text; text++) {
        if (out->len - start > PIECE_BYTES && (*text & 0xC0) != 0x80) {
            start = g_string_append(out, "\" + \"")->len;
        }
        if (*text == '"' || *text == '\\') {
            g_string_append_c(g_string_append_c(out, '\\'), *text);
        } else if (*text == '&' || *text == '\n') {
            g_string_append(out, *text == '&' ? "&amp;" : "\\n");
        } else {
            g_string_append_c(out, g_ascii_iscntrl(*text) ? ' ' : *text);
        }
    }
    g_string_append_c(out, '"');
}

static void append_label(GString *out, const struct captions *captions, const char *note)
{
    g_autoptr(GString) label = g_string_new(NULL);
    for (size_t i = 0; i < captions->count; i++) {
        g_string_append_printf(label, "%s%s", i ? "\n" : "", captions->items[i].text);
    }
    dot_append_string(g_string_append(out, "label="), g_string_append(label, note)->str);
}

static void append_node(GString *out, const struct sketch_node *node, const struct process *process)
{
    static const char *const notes[] = {[LOCATION_NORMAL] = "",
                                        [LOCATION_URGENT] = "\n(urgent)",
                                        [LOCATION_COMMITTED] = "\n(committed)"};
    if (node->location == NO_LOCATION) {
        g_string_append(out, "shape=point");
    } else {
        const struct location *location = &process->locations[node->location];
        append_label(out, &node->captions, notes[location->kind]);
        g_string_append(out, location->is_initial ? ", peripheries=2" : "");
    }
    if (node->is_placed) {
        g_string_append_printf(out, ", pos=\"%d,%d\"", node->at.x, -node->at.y);
    }
}

void dot_append_sketch(GString *out, const struct sketch *sketch, const struct process *process,
                       size_t first_node)
{
    for (size_t i = 0; i < sketch->node_count; i++) {
        g_string_append_printf(out, "    n%zu [", first_node + i);
        append_node(out, &sketch->nodes[i], process);
        g_string_append(out, "];\n");
    }
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        const struct sketch_arrow *arrow = &sketch->arrows[i];
        g_string_append_printf(out, "    n%zu -> n%zu [id=\"%zu_%zu\", ",
                               first_node + arrow->source, first_node + arrow->target, first_node,
                               i);
        append_label(out, &arrow->captions, "");
        g_string_append(out, "];\n");
    }
}
