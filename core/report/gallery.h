/* gallery.h: the drawings of a network: one for each template, or for a process without one. */
#pragma once

#include "core/picture/layout.h"
#include "core/picture/measure.h"

struct drawing {
    struct sketch *sketch;         /* a copy */
    const struct process *process; /* the first that it shows */
    size_t process_count;
};

/* In the network's pool. */
struct gallery {
    struct drawing *drawings;
    size_t drawing_count;
    uint32_t *drawing_of; /* by process */
};

struct gallery gallery_of(const struct network *network);
/* Lays the drawing out, and appends it as by svg_append_sketch. */
struct extent drawing_append_svg(GString *out, const struct drawing *drawing,
                                 struct layout *layout);

/* Whole files, to release with g_free. `diag` may get a warning. */
char *report_network_svg(const struct network *network, struct diag *diag);
char *report_network_dot(const struct network *network);
