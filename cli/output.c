#include "cli/output.h"

#include "core/report/gallery.h"

#include <string.h>

enum { FORMAT_SVG = FORMAT_TCHECKER + 1, FORMAT_DOT, NO_FORMAT };

static unsigned format_of(const struct session *session)
{
    static const char *const extensions[] = {[FORMAT_XML] = ".xml",
                                             [FORMAT_XTA] = ".xta",
                                             [FORMAT_TCHECKER] = ".tck",
                                             [FORMAT_SVG] = ".svg",
                                             [FORMAT_DOT] = ".dot"};
    const char *dot = strrchr(session->options.output, '.');
    unsigned format = dot ? 0 : NO_FORMAT;
    while (format < NO_FORMAT && g_ascii_strcasecmp(dot, extensions[format]) != 0) {
        format++;
    }
    return format;
}

bool output_is_named(const struct session *session, const struct command *command,
                     struct diag *diag)
{
    if (!session->options.output) {
        return diag_error(diag, (struct span){0}, "no output was given; for example: %s",
                          command->example);
    }
    return format_of(session) != NO_FORMAT ||
           diag_file_error(diag, session->options.output,
                           "the name must end in .xml, .xta, .tck, .dot or .svg");
}

bool output_is_for_uppaal(const struct session *session)
{
    return format_of(session) == FORMAT_XML || format_of(session) == FORMAT_XTA;
}

bool output_translate(const struct session *session, const struct network *network,
                      struct written_model *written, struct diag *diag)
{
    unsigned format = format_of(session);
    if (format <= FORMAT_TCHECKER) {
        return write_model(network, session->queries.queries, session->queries.count, format,
                           written, diag);
    }
    written->model =
        format == FORMAT_SVG ? report_network_svg(network, diag) : report_network_dot(network);
    return true;
}
