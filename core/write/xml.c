#include "core/picture/layout.h"
#include "core/picture/markup.h"
#include "core/write/uppaal.h"

static const char heading[] =
    "<?xml version=\"1.0\" encoding=\"utf-8\"?>\n"
    "<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' "
    "'http://www.it.uu.se/research/group/darts/uppaal/flat-1_2.dtd'>\n<nta>\n";

static void append_element(GString *out, const char *indent, const char *tag, const char *text)
{
    g_string_append_printf(out, "%s<%s>", indent, tag);
    markup_append(out, text);
    g_string_append_printf(out, "</%s>\n", tag);
}

static void append_captions(GString *out, const struct captions *captions)
{
    static const char *const openings[] = {
        [CAPTION_GUARD] = "label kind=\"guard\"",
        [CAPTION_SYNC] = "label kind=\"synchronisation\"",
        [CAPTION_UPDATE] = "label kind=\"assignment\"",
        [CAPTION_NAME] = "name",
        [CAPTION_INVARIANT] = "label kind=\"invariant\"",
        [CAPTION_COMMENT] = "label kind=\"comments\"",
    };
    for (size_t i = 0; i < captions->count; i++) {
        const struct caption *caption = &captions->items[i];
        g_string_append_printf(out, "\t\t\t<%s x=\"%d\" y=\"%d\">", openings[caption->kind],
                               caption->at.x, caption->at.y);
        markup_append(out, caption->text);
        g_string_append(out, caption->kind == CAPTION_NAME ? "</name>\n" : "</label>\n");
    }
}

static void copy_caption_places(struct captions *captions, const struct captions *drawn)
{
    for (size_t i = 0; i < captions->count; i++) {
        const struct caption *twin = caption_find(drawn, captions->items[i].kind);
        if (twin) {
            captions->items[i].is_placed = twin->is_placed;
            captions->items[i].at = twin->at;
        }
    }
}

/* Puts everything where the author had it. */
static void copy_places(struct pool *pool, struct sketch *sketch, const struct process *process)
{
    const struct sketch *drawn = process->sketch;
    for (size_t i = 0; i < drawn->node_count; i++) {
        if (drawn->nodes[i].location != NO_LOCATION) {
            struct sketch_node *node = &sketch->nodes[drawn->nodes[i].location];
            node->is_placed = drawn->nodes[i].is_placed;
            node->at = drawn->nodes[i].at;
            copy_caption_places(&node->captions, &drawn->nodes[i].captions);
        }
    }
    bool *is_taken = POOL_NEW(pool, bool, drawn->arrow_count);
    for (size_t i = 0; i < process->edge_count; i++) {
        const struct edge *edge = &process->edges[i];
        const struct sketch_arrow *twin = &drawn->arrows[edge->first_arrow];
        if (edge->first_arrow == edge->last_arrow && !is_taken[edge->first_arrow]) {
            is_taken[edge->first_arrow] = true;
            sketch->arrows[i].nails = twin->nails;
            sketch->arrows[i].nail_count = twin->nail_count;
            copy_caption_places(&sketch->arrows[i].captions, &twin->captions);
        }
    }
}

/* The locations have the ids from `first_id` on. */
static void append_automaton(GString *out, const struct process *process,
                             const struct sketch *sketch, size_t first_id)
{
    static const char *const kinds[] = {[LOCATION_NORMAL] = "",
                                        [LOCATION_URGENT] = "\t\t\t<urgent/>\n",
                                        [LOCATION_COMMITTED] = "\t\t\t<committed/>\n"};
    for (size_t i = 0; i < sketch->node_count; i++) {
        const struct sketch_node *node = &sketch->nodes[i];
        g_string_append_printf(out, "\t\t<location id=\"id%zu\" x=\"%d\" y=\"%d\">\n", first_id + i,
                               node->at.x, node->at.y);
        append_captions(out, &node->captions);
        g_string_append_printf(out, "%s\t\t</location>\n", kinds[process->locations[i].kind]);
    }
    g_string_append_printf(out, "\t\t<init ref=\"id%zu\"/>\n",
                           first_id + process_first_initial(process));
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        const struct sketch_arrow *arrow = &sketch->arrows[i];
        g_string_append_printf(out,
                               "\t\t<transition>\n\t\t\t<source ref=\"id%zu\"/>\n"
                               "\t\t\t<target ref=\"id%zu\"/>\n",
                               first_id + arrow->source, first_id + arrow->target);
        append_captions(out, &arrow->captions);
        for (size_t k = 0; k < arrow->nail_count; k++) {
            g_string_append_printf(out, "\t\t\t<nail x=\"%d\" y=\"%d\"/>\n", arrow->nails[k].x,
                                   arrow->nails[k].y);
        }
        g_string_append(out, "\t\t</transition>\n");
    }
}

static void append_queries(GString *out, struct printer printer)
{
    g_autoptr(GString) formula = printer.out = g_string_new(NULL);
    g_string_append(out, "\t<queries>\n");
    for (size_t i = 0; i < printer.draft->query_count; i++) {
        const struct query *query = &printer.draft->queries[i];
        g_string_truncate(formula, 0);
        print_query(&printer, query);
        g_string_append(out, "\t\t<query>\n");
        append_element(out, "\t\t\t", "formula", formula->str);
        append_element(out, "\t\t\t", "comment", query->text);
        g_string_append(out, "\t\t</query>\n");
    }
    g_string_append(out, "\t</queries>\n");
}

char *uppaal_as_xml(struct uppaal_text *text)
{
    struct draft *draft = text->printer.draft;
    struct layout layout = {.pool = draft->pool, .diag = draft->diag};
    GString *out = g_string_new(heading);
    append_element(out, "\t", "declaration", text->declarations);
    size_t first_id = 0;
    for (size_t p = 0; p < draft->network->process_count; p++) {
        const struct process *process = &draft->network->processes[p];
        struct sketch *sketch = text->templates[p].sketch;
        if (process->sketch) {
            copy_places(draft->pool, sketch, process);
        }
        lay_out(&layout, sketch, process);
        g_string_append(out, "\t<template>\n");
        append_element(out, "\t\t", "name", sketch->name);
        append_element(out, "\t\t", "declaration", text->templates[p].declarations);
        append_automaton(out, process, sketch, first_id);
        g_string_append(out, "\t</template>\n");
        first_id += process->location_count;
    }
    append_element(out, "\t", "system", text->system);
    append_queries(out, text->printer);
    return g_string_free(g_string_append(out, "</nta>\n"), FALSE);
}
