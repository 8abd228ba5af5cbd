#include "cli/options.h"
#include "core/game/alphabet.h"
#include "core/game/game.h"

#include <string.h>

struct roles game_options_roles(const struct game_options *options)
{
    return (struct roles){(const char *const *)options->hidden,
                          (const char *const *)options->inputs,
                          (const char *const *)options->outputs, options->is_directed};
}

void game_options_clear(struct game_options *options)
{
    g_strfreev(options->hidden);
    g_strfreev(options->inputs);
    g_strfreev(options->outputs);
    g_strfreev(options->testing.only);
    g_clear_pointer(&options->testing.purposes, g_ptr_array_unref);
}

bool add_names(char ***list, const char *value)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) names = g_strsplit(value, ",", -1);
    for (char **name = *list; name && *name; name++) {
        g_strv_builder_add(builder, *name);
    }
    for (char **name = names; *name; name++) {
        if (*g_strstrip(*name)) {
            g_strv_builder_add(builder, *name);
        }
    }
    g_strfreev(*list);
    *list = g_strv_builder_end(builder);
    return true;
}

bool take_hidden(struct options *options, const char *value)
{
    return add_names(&options->game.hidden, value);
}

bool take_inputs(struct options *options, const char *value)
{
    return add_names(&options->game.inputs, value);
}

bool take_outputs(struct options *options, const char *value)
{
    return add_names(&options->game.outputs, value);
}

bool take_conformance(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->game.is_directed = true;
}

static bool read_count(const char *value, int32_t most, int32_t *count)
{
    guint64 number = 0;
    bool is_valid = g_ascii_string_to_unsigned(value, 10, 0, (guint64)most, &number, NULL);
    *count = (int32_t)number;
    return is_valid;
}

bool take_clocks(struct options *options, const char *value)
{
    options->game.has_clocks = true;
    return read_count(value, MAX_NEW_CLOCKS, &options->game.clocks) && options->game.clocks > 0;
}

bool take_max_constant(struct options *options, const char *value)
{
    options->game.has_max_constant = true;
    return read_count(value, DBM_MAX_CONSTANT, &options->game.max_constant);
}

bool take_method(struct options *options, const char *value)
{
    static const char *const names[] = {
        [METHOD_GAME] = "game", [METHOD_SKELETON] = "skeleton", [METHOD_UNFOLD] = "unfold"};
    options->game.has_method = true;
    for (enum method method = 0; method < G_N_ELEMENTS(names); method++) {
        if (strcmp(value, names[method]) == 0) {
            options->game.method = method;
            return true;
        }
    }
    return false;
}

bool take_skeleton(struct options *options, const char *value)
{
    options->game.skeleton = value;
    return *value;
}

bool take_search(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->game.seeks_least = true;
}
