#include "tests/oracle/conversion.h"

#include "core/lang/model.h"
#include "core/write/write.h"

#include <unistd.h>

struct conversion convert_text(const char *text, const struct product_query *queries, size_t count,
                               bool to_tchecker)
{
    g_autofree char *path = NULL;
    close(g_file_open_tmp("foliot-XXXXXX", &path, NULL));
    g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    struct diag diag = {0};
    struct model *model = model_read(path, NULL, 0, &diag);
    unlink(path);
    g_assert_nonnull(model);
    struct query *parsed = POOL_NEW(model->network->pool, struct query, count);
    for (size_t i = 0; i < count; i++) {
        parsed[i] = queries[i].is_label_list
                        ? model_label_query(model, queries[i].text, false)
                        : model_parse_query(model, model_query_text(model, "-q", queries[i].text));
    }
    struct written_model written;
    write_model(model->network, parsed, count, to_tchecker ? FORMAT_TCHECKER : FORMAT_XTA, &written,
                &diag);
    diag_clear(&diag);
    model_free(model);
    return (struct conversion){written.model, written.queries};
}
