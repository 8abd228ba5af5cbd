#include "core/write/write.h"

#include "core/write/tchecker.h"
#include "core/write/uppaal.h"

static struct written_model write_tchecker(struct draft *draft)
{
    struct printer printer = printer_new(draft);
    char *model = tchecker_text_of(&printer);
    return (struct written_model){model, draft->has_failed ? NULL : print_query_file(&printer)};
}

static struct written_model write_uppaal(struct draft *draft, enum model_format format)
{
    struct uppaal_text text = uppaal_text_of(draft);
    if (draft->has_failed) {
        return (struct written_model){0};
    }
    if (format == FORMAT_XML) {
        return (struct written_model){uppaal_as_xml(&text), NULL};
    }
    return (struct written_model){uppaal_as_xta(&text), print_query_file(&text.printer)};
}

bool write_model(const struct network *network, const struct query *queries, size_t query_count,
                 enum model_format format, struct written_model *written, struct diag *diag)
{
    enum dialect dialect = format == FORMAT_TCHECKER ? DIALECT_TCHECKER : DIALECT_UPPAAL;
    struct draft *draft = draft_new(network, queries, query_count, dialect, diag);
    if (network->unsupported) {
        refuse(draft, network->processes[0].locations[0].where, "%s", network->unsupported);
    }
    *written = dialect == DIALECT_TCHECKER ? write_tchecker(draft) : write_uppaal(draft, format);
    if (draft->has_failed) {
        g_clear_pointer(&written->model, g_free);
        g_clear_pointer(&written->queries, g_free);
    }
    draft_free(draft);
    return !draft->has_failed;
}
