#include "library/call.h"

const char *foliot_version(void)
{
    return FOLIOT_VERSION;
}

struct loading {
    struct foliot_model *model;
    const char *path;
};

static void load(void *context, const struct check_settings *settings G_GNUC_UNUSED)
{
    const struct loading *loading = context;
    struct foliot_model *self = loading->model;
    self->model =
        model_read_any(loading->path, self->definitions, self->definition_count, &self->diag);
}

struct foliot_model *foliot_load(const char *path, const struct foliot_definition *definitions,
                                 size_t definition_count)
{
    path = given_text(path);
    struct pool *pool = pool_new();
    struct foliot_model *self = POOL_NEW(pool, struct foliot_model, 1);
    *self =
        (struct foliot_model){.pool = pool,
                              .definitions = POOL_NEW(pool, struct definition, definition_count),
                              .definition_count = definition_count};
    for (size_t i = 0; i < definition_count; i++) {
        self->definitions[i] =
            (struct definition){pool_strdup(pool, given_text(definitions[i].name)),
                                pool_strdup(pool, given_text(definitions[i].value))};
    }
    if (!call_run(NULL, load, &(struct loading){self, path})) {
        diag_file_error(&self->diag, path, CALL_FAILURE);
    }
    return self;
}

const char *foliot_model_error(const struct foliot_model *model)
{
    return model->diag.first_error;
}

const char *foliot_model_messages(const struct foliot_model *model)
{
    return model->diag.text ? model->diag.text->str : "";
}

void foliot_model_free(struct foliot_model *model)
{
    if (model) {
        model_free(model->model);
        diag_clear(&model->diag);
        pool_free(model->pool);
    }
}
