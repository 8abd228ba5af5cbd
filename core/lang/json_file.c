#include "core/lang/json_file.h"

#include "core/lang/file.h"

/* Jansson takes up to some 80 bytes for a value, and four times that for an object. */
enum { MAX_VALUES = 1 << 25, OBJECT_WEIGHT = 4 };

/* Marks inside strings count too, which errs on the safe side. */
static bool has_few_values(const struct source *source, struct diag *diag)
{
    size_t count = 0;
    for (const char *at = source->text; *at; at++) {
        count += *at == '{' ? OBJECT_WEIGHT : *at == ',' || *at == '[';
    }
    return count <= MAX_VALUES ||
           diag_file_error(diag, source->path, "the file has more than the limit of %d JSON values",
                           MAX_VALUES);
}

static json_t *parse(const struct source *source, struct diag *diag)
{
    json_error_t error;
    json_t *document = json_loads(source->text, JSON_REJECT_DUPLICATES, &error);
    if (!document) {
        uint32_t end = (uint32_t)error.position;
        diag_error(diag, (struct span){source, end - (end > 0), end}, "this is not JSON: %s",
                   error.text);
    }
    return document;
}

json_t *json_file_read(const char *path, struct diag *diag)
{
    struct pool *pool = pool_new();
    const struct source *source = file_read_text(pool, path, diag);
    json_t *document = source && has_few_values(source, diag) ? parse(source, diag) : NULL;
    pool_free(pool);
    return document;
}
