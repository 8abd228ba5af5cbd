#include "core/lang/plc/settings.h"

bool plc_settings_name_dialect(struct plc_settings *settings, const char *name)
{
    settings->dialect = g_str_equal(name, "matiec") ? DIALECT_MATIEC : DIALECT_CODESYS;
    return g_str_equal(name, "matiec") || g_str_equal(name, "codesys");
}

bool plc_settings_name_order(struct plc_settings *settings, const char *name)
{
    settings->order = g_str_equal(name, "position") ? RUNGS_BY_POSITION : RUNGS_BY_DOCUMENT;
    return g_str_equal(name, "position") || g_str_equal(name, "document");
}

bool plc_settings_add(GPtrArray **list, const char *text)
{
    *list = *list ? *list : g_ptr_array_new();
    g_ptr_array_add(*list, (char *)text);
    return *text;
}

bool plc_settings_are_empty(const struct plc_settings *settings)
{
    return !settings->pou && !settings->cycle && !settings->plant && !settings->assumptions &&
           !settings->inputs && !settings->dialect && !settings->order;
}

void plc_settings_clear(struct plc_settings *settings)
{
    g_clear_pointer(&settings->assumptions, g_ptr_array_unref);
    g_clear_pointer(&settings->inputs, g_ptr_array_unref);
}
