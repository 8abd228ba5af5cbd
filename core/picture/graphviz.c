#include "core/picture/graphviz.h"

#include "core/picture/dot.h"
#include "core/picture/measure.h"

#include <jansson.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

/* An alarm outlasts exec, and ends the program. */
static void set_alarm(void *seconds)
{
    alarm(*(const unsigned *)seconds);
}

static char *run_dot(const char *graph, unsigned seconds, GError **error)
{
    g_autofree char *path = NULL;
    int file = g_file_open_tmp("foliot-XXXXXX.dot", &path, error);
    if (file < 0) {
        return NULL;
    }
    close(file);
    g_autofree char *output = NULL;
    int status = 0;
    bool has_run =
        g_file_set_contents_full(path, graph, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        g_spawn_sync(NULL, (char *[]){"dot", "-Tjson0", path, NULL}, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, set_alarm, &seconds, &output,
                     NULL, &status, error) &&
        g_spawn_check_wait_status(status, error);
    unlink(path);
    return has_run ? g_steal_pointer(&output) : NULL;
}

static const char *member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* From "x,y", where y grows upwards. */
static struct spot parse_spot(const char *text)
{
    char *rest = NULL;
    double x = g_ascii_strtod(text, &rest);
    return (struct spot){(int32_t)lround(x),
                         (int32_t)lround(-g_ascii_strtod(rest + !!*rest, NULL))};
}

/* Keeps the points between `first` and `last` that a straight line would miss. */
static void add_bends(struct pool *pool, struct sketch_arrow *arrow, const struct spot *first,
                      const struct spot *last)
{
    const struct spot *farthest = NULL;
    double distance = 4;
    double dx = last->x - first->x;
    double dy = last->y - first->y;
    for (const struct spot *at = first + 1; at < last; at++) {
        double x = at->x - first->x;
        double y = at->y - first->y;
        double off = dx != 0 || dy != 0 ? fabs(x * dy - y * dx) / hypot(dx, dy) : hypot(x, y);
        if (off > distance) {
            distance = off;
            farthest = at;
        }
    }
    if (farthest) {
        add_bends(pool, arrow, first, farthest);
        *POOL_APPEND(pool, arrow->nails, arrow->nail_count) = *farthest;
        add_bends(pool, arrow, farthest, last);
    }
}

static struct spot middle_of_curve(const struct spot *controls)
{
    return (struct spot){(controls[0].x + 3 * (controls[1].x + controls[2].x) + controls[3].x) / 8,
                         (controls[0].y + 3 * (controls[1].y + controls[2].y) + controls[3].y) / 8};
}

/* `spline` is the arrow's tip, and then the control points of cubic curves. */
static void place_nails(struct pool *pool, const struct sketch *sketch, struct sketch_arrow *arrow,
                        const char *spline)
{
    g_auto(GStrv) words = g_strsplit(spline, " ", -1);
    g_autoptr(GArray) controls = g_array_new(FALSE, FALSE, sizeof(struct spot));
    for (char **word = words; *word; word++) {
        if (!g_ascii_isalpha(**word)) {
            struct spot spot = parse_spot(*word);
            g_array_append_val(controls, spot);
        }
    }
    if (arrow->source == arrow->target && controls->len > 4) {
        /* The outermost controls, pulled apart: a small loop would close up. */
        for (int side = -1; side <= 1; side += 2) {
            struct spot nail =
                g_array_index(controls, struct spot, side < 0 ? 2 : controls->len - 3);
            nail.y += side * LINE_HEIGHT / 2;
            *POOL_APPEND(pool, arrow->nails, arrow->nail_count) = nail;
        }
        return;
    }
    g_autoptr(GArray) way = g_array_new(FALSE, FALSE, sizeof(struct spot));
    g_array_append_val(way, sketch->nodes[arrow->source].at);
    for (size_t i = 0; i + 3 < controls->len; i += 3) {
        const struct spot *curve = &g_array_index(controls, struct spot, i);
        g_array_append_vals(way, (struct spot[]){middle_of_curve(curve), curve[3]},
                            i + 4 < controls->len ? 2 : 1);
    }
    g_array_append_val(way, sketch->nodes[arrow->target].at);
    add_bends(pool, arrow, &g_array_index(way, struct spot, 0),
              &g_array_index(way, struct spot, way->len - 1));
}

static void place_captions(struct captions *captions, struct spot centre)
{
    struct extent extent = captions_extent(captions);
    struct spot at = {centre.x - extent.width / 2 + 2, centre.y - extent.height / 2};
    for (size_t i = 0; i < captions->count; i++) {
        captions->items[i].is_placed = true;
        captions->items[i].at = at;
        at.y += text_extent(captions->items[i].text).height;
    }
}

static void take_places(struct pool *pool, struct sketch *sketch, const json_t *answer)
{
    const json_t *nodes = json_object_get(answer, "objects");
    for (size_t i = 0; i < sketch->node_count; i++) {
        sketch->nodes[i].at = parse_spot(member(json_array_get(nodes, i), "pos"));
    }
    const json_t *edges = json_object_get(answer, "edges");
    for (size_t i = 0; i < json_array_size(edges); i++) {
        const json_t *edge = json_array_get(edges, i);
        const char *id = strchr(member(edge, "id"), '_');
        size_t index = id ? strtoul(id + 1, NULL, 10) : SIZE_MAX;
        if (index < sketch->arrow_count) {
            place_nails(pool, sketch, &sketch->arrows[index], member(edge, "pos"));
            place_captions(&sketch->arrows[index].captions, parse_spot(member(edge, "lp")));
        }
    }
}

static void append_room(GString *shape, struct extent extent)
{
    enum { GRAIN = 32 };
    g_string_append_printf(shape, " %d %d", extent.width / GRAIN, extent.height);
}

/* Instances of a template differ by a few digits, which do not call for another layout. */
static char *shape_of(const struct sketch *sketch, const struct process *process)
{
    GString *shape = g_string_new(NULL);
    for (size_t i = 0; i < sketch->node_count; i++) {
        const struct sketch_node *node = &sketch->nodes[i];
        append_room(shape, captions_extent(&node->captions));
        if (node->location == NO_LOCATION) {
            g_string_append_c(shape, '.');
        } else {
            g_string_append_c(shape, process->locations[node->location].is_initial ? '!' : ',');
        }
    }
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        const struct sketch_arrow *arrow = &sketch->arrows[i];
        g_string_append_printf(shape, "; %u %u", arrow->source, arrow->target);
        append_room(shape, captions_extent(&arrow->captions));
    }
    return g_string_free(shape, FALSE);
}

static const char *answer_for(struct layout *layout, const struct sketch *sketch,
                              const struct process *process, unsigned seconds, GError **error)
{
    g_autofree char *shape = shape_of(sketch, process);
    for (size_t i = 0; i < layout->known_count; i++) {
        if (g_str_equal(layout->known[i].shape, shape)) {
            return layout->known[i].answer;
        }
    }
    g_autoptr(GString) graph = g_string_new("digraph {\n");
    dot_append_sketch(g_string_append(graph, dot_defaults), sketch, process, 0);
    g_autofree char *answer = run_dot(g_string_append(graph, "}\n")->str, seconds, error);
    if (!answer) {
        return NULL;
    }
    struct known_layout *known = POOL_APPEND(layout->pool, layout->known, layout->known_count);
    *known =
        (struct known_layout){pool_strdup(layout->pool, shape), pool_strdup(layout->pool, answer)};
    return known->answer;
}

bool graphviz_place(struct layout *layout, struct sketch *sketch, const struct process *process,
                    unsigned seconds, char **trouble)
{
    g_autoptr(GError) error = NULL;
    const char *text = answer_for(layout, sketch, process, seconds, &error);
    json_t *answer = text ? json_loads(text, 0, NULL) : NULL;
    if (!answer) {
        *trouble =
            g_error_matches(error, G_SPAWN_ERROR, G_SPAWN_ERROR_NOENT)
                ? g_strdup("Graphviz's 'dot' is not installed (Debian's package is graphviz)")
                : g_strdup_printf("Graphviz's 'dot' failed or ran out of time (%s)",
                                  error ? error->message : "its answer is not JSON");
        return false;
    }
    take_places(layout->pool, sketch, answer);
    json_decref(answer);
    return true;
}
