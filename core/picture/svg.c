#include "core/picture/svg.h"

#include "core/picture/markup.h"

#include <math.h>

const char svg_style[] =
    ".automaton text{font:12px Helvetica,Arial,sans-serif;white-space:pre;fill:#1f2937}"
    ".automaton .shape{fill:#dbe4f3;stroke:#334155;stroke-width:1.2}"
    ".automaton .ring,.automaton .line{fill:none;stroke:#475569;stroke-width:1.2}"
    ".automaton .head{fill:#475569}"
    ".automaton .branchpoint{fill:#475569}"
    ".automaton .name{font-weight:bold;fill:#7c2d12}"
    ".automaton .invariant{fill:#a21caf}"
    ".automaton .select,.automaton .weight{fill:#854d0e}"
    ".automaton .guard{fill:#15803d}"
    ".automaton .sync{fill:#0e7490}"
    ".automaton .update{fill:#1d4ed8}"
    ".automaton .comment{fill:#64748b;font-style:italic}"
    ".automaton .kind{font-weight:bold;text-anchor:middle}";

enum { MARGIN = 12, PADDING = 7, CORNER = 18, HEAD_LENGTH = 10, HEAD_WIDTH = 4, BRANCH_RADIUS = 5 };

struct vector {
    double x, y;
};

struct painter {
    GString *out;
    const struct sketch *sketch;
    const struct process *process;
    bool as_boxes;
    struct spot low, high; /* of all that is painted */
};

static struct vector vector_of(struct spot spot)
{
    return (struct vector){spot.x, spot.y};
}

static double distance(struct vector a, struct vector b)
{
    return hypot(b.x - a.x, b.y - a.y);
}

static struct vector towards(struct vector from, struct vector to, double length)
{
    double share = length / fmax(distance(from, to), 1);
    return (struct vector){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}

static void cover(struct painter *self, struct spot corner, struct extent extent)
{
    self->low = (struct spot){MIN(self->low.x, corner.x), MIN(self->low.y, corner.y)};
    self->high = (struct spot){MAX(self->high.x, corner.x + extent.width),
                               MAX(self->high.y, corner.y + extent.height)};
}

static void paint_caption(struct painter *self, const struct caption *caption, struct spot at,
                          bool is_centred)
{
    static const char *const classes[] = {
        [CAPTION_SELECT] = "select",       [CAPTION_GUARD] = "guard",    [CAPTION_SYNC] = "sync",
        [CAPTION_UPDATE] = "update",       [CAPTION_WEIGHT] = "weight",  [CAPTION_NAME] = "name",
        [CAPTION_INVARIANT] = "invariant", [CAPTION_COMMENT] = "comment"};
    if (!is_centred) {
        cover(self, at, text_extent(caption->text));
    }
    g_auto(GStrv) lines = g_strsplit(caption->text, "\n", -1);
    for (char **line = lines; *line; line++, at.y += LINE_HEIGHT) {
        g_string_append_printf(self->out, "<text class=\"%s\" x=\"%d\" y=\"%d\"%s>",
                               classes[caption->kind], at.x, at.y + FONT_SIZE,
                               is_centred ? " text-anchor=\"middle\"" : "");
        markup_append(self->out, *line);
        g_string_append(self->out, "</text>");
    }
}

static void paint_captions(struct painter *self, const struct captions *captions)
{
    for (size_t i = 0; i < captions->count; i++) {
        paint_caption(self, &captions->items[i], captions->items[i].at, false);
    }
}

static bool is_box(const struct painter *self, const struct sketch_node *node)
{
    return self->as_boxes && node->location != NO_LOCATION;
}

/* Half of its width and height. */
static struct extent reach_of(const struct painter *self, const struct sketch_node *node)
{
    if (is_box(self, node)) {
        struct extent text = captions_extent(&node->captions);
        return (struct extent){MAX(text.width / 2 + PADDING + 2, NODE_RADIUS + PADDING),
                               MAX(text.height / 2 + PADDING, NODE_RADIUS)};
    }
    int32_t radius = node->location == NO_LOCATION ? BRANCH_RADIUS : NODE_RADIUS;
    return (struct extent){radius, radius};
}

static void paint_outline(struct painter *self, const struct sketch_node *node, const char *class,
                          int32_t inset)
{
    struct extent reach = reach_of(self, node);
    struct spot corner = {node->at.x - reach.width + inset, node->at.y - reach.height + inset};
    struct extent size = {2 * (reach.width - inset), 2 * (reach.height - inset)};
    cover(self, corner, size);
    g_string_append_printf(
        self->out, "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"%d\"/>",
        class, corner.x, corner.y, size.width, size.height,
        (is_box(self, node) ? PADDING + 3 : reach.width) - inset);
}

static void paint_location(struct painter *self, const struct sketch_node *node)
{
    const struct location *location = &self->process->locations[node->location];
    struct extent reach = reach_of(self, node);
    g_string_append_printf(self->out, "<g data-location=\"%u\"><title>", node->location);
    markup_append(self->out, location->name);
    g_string_append(self->out, "</title>");
    paint_outline(self, node, "shape", 0);
    if (location->is_initial) {
        paint_outline(self, node, "ring", 3);
    }
    if (location->kind != LOCATION_NORMAL) {
        struct spot at = node->at;
        if (self->as_boxes) {
            at = (struct spot){at.x - reach.width - PADDING, at.y - reach.height + PADDING};
        }
        g_string_append_printf(self->out, "<text class=\"kind\" x=\"%d\" y=\"%d\">%c</text>", at.x,
                               at.y + 4, location->kind == LOCATION_URGENT ? 'U' : 'C');
    }
    if (self->as_boxes) {
        struct spot at = {node->at.x, node->at.y - captions_extent(&node->captions).height / 2};
        for (size_t i = 0; i < node->captions.count; i++) {
            paint_caption(self, &node->captions.items[i], at, true);
            at.y += text_extent(node->captions.items[i].text).height;
        }
    } else {
        paint_captions(self, &node->captions);
    }
    g_string_append(self->out, "</g>\n");
}

/* Where the line from the node's centre to `aim` leaves it. */
static struct vector rim_of(const struct painter *self, const struct sketch_node *node,
                            struct vector aim)
{
    struct vector centre = vector_of(node->at);
    struct extent reach = reach_of(self, node);
    double length = reach.width;
    if (is_box(self, node)) {
        double outside =
            fmax(fabs(aim.x - centre.x) / reach.width, fabs(aim.y - centre.y) / reach.height);
        length = distance(centre, aim) / fmax(outside, 1e-3);
    }
    return towards(centre, aim, length);
}

static void put_point(struct painter *self, const char *command, struct vector point)
{
    struct spot spot = {(int32_t)lround(point.x), (int32_t)lround(point.y)};
    cover(self, spot, (struct extent){0, 0});
    g_string_append_printf(self->out, "%s%d %d", command, spot.x, spot.y);
}

static void paint_head(struct painter *self, struct vector from, struct vector tip)
{
    struct vector base = towards(tip, from, HEAD_LENGTH);
    struct vector side = {(tip.y - base.y) * HEAD_WIDTH / HEAD_LENGTH,
                          (base.x - tip.x) * HEAD_WIDTH / HEAD_LENGTH};
    put_point(self, "<path class=\"head\" d=\"M", tip);
    put_point(self, "L", (struct vector){base.x + side.x, base.y + side.y});
    put_point(self, "L", (struct vector){base.x - side.x, base.y - side.y});
    g_string_append(self->out, "Z\"/>");
}

static void paint_arrow(struct painter *self, size_t index)
{
    const struct sketch_arrow *arrow = &self->sketch->arrows[index];
    const struct sketch_node *source = &self->sketch->nodes[arrow->source];
    const struct sketch_node *target = &self->sketch->nodes[arrow->target];
    size_t count = arrow->nail_count;
    struct vector last = vector_of(count ? arrow->nails[count - 1] : source->at);
    struct vector before = rim_of(self, source, vector_of(count ? arrow->nails[0] : target->at));
    struct vector tip = rim_of(self, target, last);
    g_string_append_printf(self->out, "<g data-arrow=\"%zu\">", index);
    put_point(self, "<path class=\"line\" d=\"M", before);
    for (size_t i = 0; i < count; i++) {
        struct vector nail = vector_of(arrow->nails[i]);
        struct vector after = i + 1 < count ? vector_of(arrow->nails[i + 1]) : tip;
        double corner = self->as_boxes ? 3 * CORNER : CORNER;
        put_point(self, "L", towards(nail, before, fmin(corner, distance(nail, before) / 2)));
        put_point(self, "Q", nail);
        put_point(self, " ", towards(nail, after, fmin(corner, distance(nail, after) / 2)));
        before = nail;
    }
    put_point(self, "L", towards(tip, last, HEAD_WIDTH));
    g_string_append(self->out, "\"/>");
    paint_head(self, last, tip);
    paint_captions(self, &arrow->captions);
    g_string_append(self->out, "</g>\n");
}

struct extent svg_append_sketch(GString *out, const struct sketch *sketch,
                                const struct process *process, bool as_boxes)
{
    g_autoptr(GString) body = g_string_new(NULL);
    struct painter self = {
        body, sketch, process, as_boxes, sketch->nodes[0].at, sketch->nodes[0].at};
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        paint_arrow(&self, i);
    }
    for (size_t i = 0; i < sketch->node_count; i++) {
        if (sketch->nodes[i].location == NO_LOCATION) {
            paint_outline(&self, &sketch->nodes[i], "branchpoint", 0);
            paint_captions(&self, &sketch->nodes[i].captions);
        } else {
            paint_location(&self, &sketch->nodes[i]);
        }
    }
    struct extent size = {self.high.x - self.low.x + 2 * MARGIN,
                          self.high.y - self.low.y + 2 * MARGIN};
    g_string_append_printf(out,
                           "<svg class=\"automaton\" width=\"%d\" height=\"%d\" "
                           "viewBox=\"%d %d %d %d\">\n%s</svg>\n",
                           size.width, size.height, self.low.x - MARGIN, self.low.y - MARGIN,
                           size.width, size.height, body->str);
    return size;
}
