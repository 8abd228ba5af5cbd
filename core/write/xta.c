#include "core/write/naming.h"
#include "core/write/uppaal.h"

static void append_indented(GString *out, const char *text)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_string_append_printf(out, "%s%s\n", **line ? "    " : "", *line);
    }
}

static void append_states(GString *out, const struct sketch *sketch)
{
    g_string_append(out, "    state\n");
    for (size_t i = 0; i < sketch->node_count; i++) {
        const struct captions *captions = &sketch->nodes[i].captions;
        const char *invariant = caption_text(captions, CAPTION_INVARIANT);
        const char *comment = caption_text(captions, CAPTION_COMMENT);
        g_string_append_printf(out, "        %s", caption_text(captions, CAPTION_NAME));
        if (invariant) {
            g_string_append_printf(out, " { %s }", invariant);
        }
        g_string_append(out, i + 1 < sketch->node_count ? "," : ";");
        append_comment(g_string_append(out, comment ? " // " : ""), comment ? comment : "");
    }
}

static void append_kind(GString *out, const struct process *process, const char **names,
                        enum location_kind kind, const char *opening)
{
    const char *separator = opening;
    for (size_t i = 0; i < process->location_count; i++) {
        if (process->locations[i].kind == kind) {
            g_string_append_printf(out, "%s%s", separator, names[i]);
            separator = ", ";
        }
    }
    g_string_append(out, separator == opening ? "" : ";\n");
}

static void append_transitions(GString *out, const struct sketch *sketch, const char **names)
{
    static const char *const words[] = {
        [CAPTION_GUARD] = "guard", [CAPTION_SYNC] = "sync", [CAPTION_UPDATE] = "assign"};
    g_string_append(out, sketch->arrow_count ? "    trans\n" : "");
    for (size_t i = 0; i < sketch->arrow_count; i++) {
        const struct sketch_arrow *arrow = &sketch->arrows[i];
        g_string_append_printf(out, "        %s -> %s {", names[arrow->source],
                               names[arrow->target]);
        for (size_t k = 0; k < arrow->captions.count; k++) {
            const struct caption *caption = &arrow->captions.items[k];
            g_string_append_printf(out, " %s %s;", words[caption->kind], caption->text);
        }
        g_string_append(out, i + 1 < sketch->arrow_count ? " },\n" : " };\n");
    }
}

char *uppaal_as_xta(struct uppaal_text *text)
{
    const struct network *network = text->printer.draft->network;
    GString *out = g_string_new(text->declarations);
    for (size_t p = 0; p < network->process_count; p++) {
        const struct process *process = &network->processes[p];
        const struct sketch *sketch = text->templates[p].sketch;
        const char **names = text->printer.location_names[p];
        g_string_append_printf(out, "%sprocess %s()\n{\n", out->len ? "\n" : "", sketch->name);
        append_indented(out, text->templates[p].declarations);
        append_states(out, sketch);
        append_kind(out, process, names, LOCATION_COMMITTED, "    commit ");
        append_kind(out, process, names, LOCATION_URGENT, "    urgent ");
        g_string_append_printf(out, "    init %s;\n", names[process_first_initial(process)]);
        append_transitions(out, sketch, names);
        g_string_append(out, "}\n");
    }
    g_string_append_printf(out, "\n%s", text->system);
    return g_string_free(out, FALSE);
}
