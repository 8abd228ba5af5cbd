#include "core/cover/harness.h"

#include "core/cover/items.h"

#include <string.h>

void write_quoted(GString *out, const char *bytes, size_t length)
{
    static const char special[] = "\"\\\n\r\t";
    g_string_append_c(out, '"');
    for (size_t i = 0; i < length; i++) {
        const char *found = bytes[i] ? strchr(special, bytes[i]) : NULL;
        if (found) {
            g_string_append_printf(out, "\\%c", "\"\\nrt"[found - special]);
        } else if (bytes[i] == '?' && i > 0 && bytes[i - 1] == '?') {
            g_string_append(out, "\\?");
        } else if (g_ascii_isprint(bytes[i])) {
            g_string_append_c(out, bytes[i]);
        } else {
            g_string_append_printf(out, "\\%03o", (unsigned char)bytes[i]);
        }
    }
    g_string_append_c(out, '"');
}

void write_commented(GString *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        g_string_append_c(out, g_ascii_iscntrl(*at) ? ' ' : *at);
        if ((at[0] == '*' && at[1] == '/') || (at[0] == '/' && at[1] == '*')) {
            g_string_append_c(out, ' ');
        }
    }
}

static void write_include(GString *out, const char *path, const char *folder)
{
    size_t shared = 0;
    g_autofree char *base = folder ? g_build_filename(folder, "/", NULL) : g_strdup("");
    for (size_t i = 0; base[i] && base[i] == path[i]; i++) {
        shared = base[i] == '/' ? i + 1 : shared;
    }
    g_string_append(out, "#include \"");
    for (const char *at = base + shared; *at; at++) {
        g_string_append(out, *at == '/' ? "../" : "");
    }
    g_string_append_printf(out, "%s\"", path + shared);
}

const char *harness_copy_name(const struct unit *unit, const struct source_file *file)
{
    g_autofree char *name = g_path_get_basename(file->path);
    return pool_printf(unit->pool, "%s%td_%s", unit->options->is_unit ? "stubbed" : "adapted",
                       file - unit->files + 1, name);
}

static int compare_edits(const void *a, const void *b)
{
    const struct edit *first = a;
    const struct edit *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

void harness_write_edited(GString *out, const struct source_file *file, const char *folder,
                          bool keeps_callees)
{
    g_autoptr(GArray) edits = g_array_new(FALSE, FALSE, sizeof(struct edit));
    g_array_sort(g_array_append_vals(edits, file->edits, (guint)file->edit_count), compare_edits);
    size_t done = 0;
    EACH_IN (struct edit, edit, edits) {
        if (edit->begin < done || edit->end > file->length || (keeps_callees && edit->text)) {
            continue;
        }
        g_string_append_len(out, file->text + done, (gssize)(edit->begin - done));
        if (edit->header) {
            write_include(out, edit->header, folder);
        } else {
            g_string_append(out, edit->text);
        }
        for (done = edit->begin; done < edit->end; done++) {
            g_string_append_len(out, file->text + done,
                                file->text[done] == '\n' || file->text[done] == '\r');
        }
    }
    g_string_append(out, file->text + done);
}

static const char without_constructors[] =
    "/* Constructors and destructors would run without their stubs and registers, so none does. "
    "*/\n"
    "#pragma GCC diagnostic ignored \"-Wattributes\"\n"
    "#pragma GCC diagnostic ignored \"-Wunused-function\"\n"
    "#define constructor foliot_constructor\n#define __constructor__ foliot_constructor\n"
    "#define destructor foliot_destructor\n#define __destructor__ foliot_destructor\n";

void harness_write_includes(GString *out, const struct unit *unit, const char *folder)
{
    g_string_append(out, folder && unit->has_constructors ? without_constructors : "");
    EACH_ITEM (stub, unit->stubs, unit->stub_count) {
        if ((*stub)->is_renamed) {
            g_string_append_printf(out, "#define %s %s\n", (*stub)->name, (*stub)->signature.name);
        }
    }
    EACH_ITEM (header, unit->options->headers, unit->options->header_count) {
        g_autofree char *path = realpath(*header, NULL);
        if (path) {
            write_include(out, path, folder);
        } else {
            g_string_append_printf(out, "#include <%s>", *header);
        }
        g_string_append_c(out, '\n');
    }
    size_t count = unit->options->file_count;
    for (size_t i = 0; i < count; i++) {
        const struct source_file *file = &unit->files[i];
        EACH_ITEM (name, file->renamed, file->renamed_count) {
            g_string_append_printf(out, "#define %s %s\n", *name, unit_renamed(unit, i, *name));
        }
        if (folder && file->is_copied) {
            g_string_append_printf(out, "#include \"%s\"", harness_copy_name(unit, file));
        } else {
            write_include(out, file->path, folder);
        }
        g_string_append_c(out, '\n');
        EACH_ITEM (name, file->renamed, file->renamed_count) {
            g_string_append_printf(out, "#undef %s\n", *name);
        }
        EACH_ITEM (name, file->macros, i + 1 < count ? file->macro_count : 0) {
            g_string_append_printf(out, "#undef %s\n", *name);
        }
    }
}

static const char *argument_list(struct pool *pool, const struct signature *signature,
                                 bool has_types)
{
    const char *list = "";
    EACH_ITEM (parameter, signature->parameters, signature->parameter_count) {
        list = pool_printf(pool, "%s%s%s", list, *list ? ", " : "",
                           has_types ? type_declare(pool, parameter->spelling, parameter->name)
                                     : parameter->name);
    }
    if (has_types && signature->is_variadic) {
        return pool_printf(pool, "%s, ...", list);
    }
    return has_types && !*list ? "void" : list;
}

const char *harness_forwarding_body(const struct unit *unit, const struct stub *stub)
{
    const struct signature *signature = &stub->signature;
    return pool_printf(unit->pool, "{ extern __typeof__(%s) %s; %s%s(%s); }", stub->name,
                       signature->name, signature->result->size ? "return " : "", signature->name,
                       argument_list(unit->pool, signature, false));
}

static void write_struct(GString *out, struct pool *pool, const char *spelling,
                         const struct type *type)
{
    g_string_append_printf(out, "%s {\n", spelling);
    EACH_ITEM (member, type->members, type->member_count) {
        const char *declared = member->type->spelling ? member->type->spelling : "void *";
        g_string_append_printf(out, "    %s;\n", type_declare(pool, declared, member->name));
    }
    g_string_append(out, type->member_count ? "};\n" : "    char nothing;\n};\n");
}

/* Past the script's elements come zeros. The C library ends its strings. */
static void write_filling(GString *out, const struct stub *stub, const struct parameter *parameter)
{
    const struct type *element = parameter->written->target;
    const char *name = parameter->name;
    g_string_append_printf(
        out,
        "    if (%s && %s > 0) {\n"
        "        unsigned long this_size = (unsigned long)(%s) * sizeof *this_step->%s;\n"
        "        __builtin_memset((void *)%s, 0, this_size);\n"
        "        if (this_size > sizeof this_step->%s)\n"
        "            this_size = sizeof this_step->%s;\n"
        "        __builtin_memcpy((void *)%s, (void *)this_step->%s, this_size%s);\n"
        "    }\n",
        name, parameter->length, parameter->length, name, name, name, name, name, name,
        stub->is_from_system && element->is_character ? " - 1" : "");
}

static void write_stub_body(GString *out, const struct unit *unit, const struct stub *stub)
{
    const struct signature *signature = &stub->signature;
    if (stub->step.member_count > 0) {
        g_string_append_printf(out, "    const %s *this_step = foliot_%s_script++;\n",
                               stub->step.spelling, stub->name);
    }
    if (stub->is_allocator) {
        g_string_append_printf(out, "    return this_step->fails ? 0 : foliot_real_%s(%s);\n",
                               stub->name, argument_list(unit->pool, signature, false));
        return;
    }
    EACH_ITEM (parameter, signature->parameters, signature->parameter_count) {
        const char *name = parameter->name;
        if (parameter->length) {
            write_filling(out, stub, parameter);
        } else if (parameter->written) {
            g_string_append_printf(
                out,
                "    if (%s)\n"
                "        __builtin_memcpy((void *)%s, (void *)&this_step->%s, sizeof *%s);\n",
                name, name, name, name);
        } else if (parameter->setting_count > 0) {
            g_string_append_printf(out, "    if (%s && this_step->sets_%s) {\n", name, name);
            EACH_ITEM (setting, parameter->settings, parameter->setting_count) {
                g_string_append_printf(out, "        %s->%s = this_step->%s;\n", name,
                                       setting->path, setting->source);
            }
            g_string_append(out, "    }\n");
        } else {
            g_string_append_printf(out, "    (void)%s;\n", name);
        }
    }
    g_string_append(out, signature->result->size ? "    return this_step->returns;\n" : "");
}

void harness_write_stubs(GString *out, const struct unit *unit)
{
    EACH_ITEM (name, unit->inlines, unit->inline_count) {
        g_string_append_printf(out, "extern __typeof__(%s) %s;\n", *name, *name);
    }
    EACH_ITEM (each, unit->variables, unit->variable_count) {
        const struct variable *variable = *each;
        const struct type *type = variable->type;
        if (variable->twin) {
            g_string_append_printf(out, "%s __asm__(\"%s\") = {0};\n",
                                   type_declare(unit->pool, type->spelling, variable->twin),
                                   variable->name);
        } else if (variable->is_undefined && type->kind == TYPE_ARRAY) {
            g_string_append_printf(out, "__typeof__(*%s) %s[%zu];\n", variable->name,
                                   variable->name, type->size / type->target->size);
        } else if (variable->is_undefined) {
            g_string_append_printf(out, "__typeof__(%s) %s;\n", variable->name, variable->name);
        }
    }
    EACH_ITEM (each, unit->stubs, unit->stub_count) {
        const struct stub *stub = *each;
        const struct signature *signature = &stub->signature;
        g_string_append_c(out, '\n');
        if (stub->step.member_count > 0) {
            write_struct(out, unit->pool, stub->step.spelling, &stub->step);
            g_string_append_printf(out, "static const %s *foliot_%s_script;\n\n",
                                   stub->step.spelling, stub->name);
        }
        if (stub->is_allocator) {
            g_string_append_printf(out, "__typeof__(%s) foliot_real_%s __asm__(\"%s\");\n\n",
                                   stub->name, stub->name, stub->name);
        }
        /* Parentheses keep a function-like macro of the same name away. */
        const char *name = pool_printf(
            unit->pool, g_hash_table_contains(unit->macros, signature->name) ? "(%s)" : "%s",
            signature->name);
        g_string_append_printf(out, "%s(%s)\n{\n",
                               type_declare(unit->pool, signature->result_spelling, name),
                               argument_list(unit->pool, signature, true));
        write_stub_body(out, unit, stub);
        g_string_append(out, "}\n");
    }
}

void harness_write_driver(GString *out, const struct unit *unit)
{
    const struct signature *entry = &unit->entry;
    struct pool *pool = unit->pool;
    write_struct(out, pool, "struct foliot_arguments", &unit->arguments);
    if (entry->result->size > 0) {
        g_string_append_printf(out, "_Alignas(16) char " RESULT_NAME "[%zu];\n",
                               entry->result->size);
    }
    g_string_append(out, "void foliot_reject(void) __attribute__((noreturn));\n"
                         "void " DRIVER_NAME "(struct foliot_arguments *foliot_call)\n{\n");
    /* The parameters' own names may hide the function's, so only the assumptions see them. */
    const char *arguments = "";
    const char *names = "";
    for (size_t i = 0; i < entry->parameter_count; i++) {
        const char *name = entry->parameters[i].name;
        g_string_append_printf(out, "__auto_type foliot_%zu = foliot_call->%s;\n", i, name);
        arguments = pool_printf(pool, "%s%sfoliot_%zu", arguments, i ? ", " : "", i);
        names = pool_printf(pool, "%s__auto_type %s = foliot_%zu; ", names, name, i);
    }
    EACH_ITEM (assumption, unit->options->assumptions, unit->options->assumption_count) {
        g_string_append_printf(out,
                               "{ %s if (!(\n#line 1 \"--assume\"\n%s\n)) foliot_reject(); }\n",
                               names, *assumption);
    }
    if (entry->result->size > 0) {
        g_string_append_printf(out,
                               "__auto_type foliot_value = (%s)(%s);\n"
                               "__builtin_memcpy(" RESULT_NAME
                               ", &foliot_value, sizeof foliot_value);\n}\n",
                               entry->name, arguments);
    } else {
        g_string_append_printf(out, "(%s)(%s);\n}\n", entry->name, arguments);
    }
}
