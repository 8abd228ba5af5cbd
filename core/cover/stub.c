#include "core/cover/stub.h"

#include "core/cover/library.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <string.h>

enum { STUB_BUFFER_LENGTH = 64, MOST_SETTINGS = 32 };

/* The parameter that says how many elements a buffer has, going by its name; or NULL. */
static const char *length_of(struct pool *pool, const struct stub *stub, size_t index)
{
    const struct signature *signature = &stub->signature;
    for (size_t turn = 1; turn < signature->parameter_count; turn++) {
        const struct parameter *other =
            &signature->parameters[(index + turn) % signature->parameter_count];
        bool is_named_so = g_regex_match_simple("len|size|count|cnt|num|cap|max|bytes|^(n|sz)_?$",
                                                other->name, G_REGEX_CASELESS, 0);
        if (other->type->kind == TYPE_INTEGER &&
            (is_named_so || (turn == 1 && strstr(other->spelling, "size_t")))) {
            return strcmp(stub->name, "fread") == 0
                       ? pool_printf(pool, "%s * %s", other->name, other[1].name)
                       : other->name;
        }
    }
    return NULL;
}

static void plan_settings(struct pool *pool, struct stub *stub, struct parameter *parameter,
                          const struct type *type, const char *path)
{
    EACH_ITEM (member, type->members, type->kind == TYPE_STRUCT ? type->member_count : 0) {
        const struct type *part = member->type;
        const char *inner =
            pool_printf(pool, "%s%s%s", path, *path && *member->name ? "." : "", member->name);
        if (member->is_constant || parameter->setting_count == MOST_SETTINGS) {
            continue;
        }
        if (part->kind > TYPE_OPAQUE && part->kind < TYPE_POINTER) {
            /* The number keeps it apart from every other name. */
            const char *source = pool_printf(pool, "%s_%zu", member->name, stub->step.member_count);
            type_add_member(pool, &stub->step, source, part);
            *POOL_APPEND(pool, parameter->settings, parameter->setting_count) =
                (struct setting){inner, source};
        }
        plan_settings(pool, stub, parameter, part, inner);
    }
}

/* A stub fills a buffer whose length it is told, and otherwise writes one value, or as many bytes
 * as its script says. Of a struct with pointers it may set the numbers, unless that is a handle
 * of the system's, such as a FILE. */
static void plan_write(struct pool *pool, struct stub *stub, size_t index)
{
    struct parameter *parameter = &stub->signature.parameters[index];
    const struct type *target = parameter->type->target;
    bool is_void = strcmp(target->identity, "void") == 0;
    bool is_byte = target->size == 1 && target->kind == TYPE_INTEGER;
    if (target->has_pointers && !stub->is_from_system) {
        plan_settings(pool, stub, parameter, target, "");
    }
    if (parameter->setting_count > 0) {
        type_add_member(pool, &stub->step, pool_printf(pool, "sets_%s", parameter->name),
                        &type_flag);
    }
    if (!is_void && (target->kind == TYPE_OPAQUE || !target->spelling ||
                     (target->has_pointers && target->kind != TYPE_POINTER))) {
        return;
    }
    parameter->length =
        is_void || target->kind < TYPE_POINTER ? length_of(pool, stub, index) : NULL;
    if (!parameter->length && is_byte) {
        const char *more = pool_printf(pool, "%s_more", parameter->name);
        parameter->length = pool_printf(pool, "(1 + this_step->%s)", more);
        type_add_member(pool, &stub->step, more, &type_byte);
    }
    target = is_void ? &type_byte : target;
    parameter->written = parameter->length ? type_array(pool, target, STUB_BUFFER_LENGTH)
                         : is_void         ? NULL
                                           : target;
    if (parameter->written) {
        type_add_member(pool, &stub->step, parameter->name, parameter->written);
    }
}

static bool leads_to_function(const struct type *type, GHashTable *seen)
{
    if (!type->has_pointers || !g_hash_table_add(seen, (void *)type)) {
        return type->kind == TYPE_FUNCTION;
    }
    EACH_ITEM (member, type->members, type->member_count) {
        if (leads_to_function(member->type, seen)) {
            return true;
        }
    }
    return type->target && leads_to_function(type->target, seen);
}

static void plan_script(struct pool *pool, struct stub *stub, CXType type)
{
    struct signature *signature = &stub->signature;
    if (stub->is_allocator) {
        type_add_member(pool, &stub->step, "fails", &type_flag);
        return;
    }
    if (signature->result->size > 0) {
        type_add_member(pool, &stub->step, "returns", signature->result);
    }
    stub->writes_through_pointers = signature->is_variadic && !strstr(stub->name, "printf");
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const struct type *given = signature->parameters[i].type;
        stub->may_call_back |= leads_to_function(given, seen);
        if (given->kind != TYPE_POINTER || given->target->kind == TYPE_FUNCTION) {
            stub->writes_through_pointers |= given->has_pointers;
        } else if (!type_is_constant(type_inner(clang_getArgType(type, (unsigned)i)))) {
            stub->writes_through_pointers = signature->parameters[i].is_writable = true;
            plan_write(pool, stub, i);
        } else {
            stub->writes_through_pointers |= given->target->has_pointers;
        }
    }
}

static bool is_in_c_library(const char *name)
{
    /* Its handle also finds what libc defines. */
    void *library = dlopen(LIBM_SO, RTLD_LAZY);
    bool is_found = dlsym(library, name);
    dlclose(library);
    return is_found;
}

/* Of the C library, some functions wait for other threads or processes, or run handlers or
 * the constructors of a plug-in. */
static void note_other_code(struct stub *stub)
{
    static const char threads[] = "^(pthread|sem|mtx|cnd|thrd)_";
    static const char waits[] = "^(aio_|mq_|sig|epoll_|wait)|sleep$|^(swapcontext|raise|kill|pause|"
                                "p?poll|p?select|sched_yield|sem(timed)?op|msgrcv|flock|lockf|"
                                "system|pclose|syscall|dlm?open|dlclose)$";
    stub->is_for_threads = stub->is_from_system && g_regex_match_simple(threads, stub->name, 0, 0);
    stub->lets_others_run = !stub->is_from_system || stub->is_for_threads ||
                            g_regex_match_simple(waits, stub->name, 0, 0);
    stub->reuses_memory = !stub->is_allocator && stub->signature.result->kind >= TYPE_POINTER;
}

struct stub *stub_read(struct type_reader *reader, enum stub_kind kind, const char *name,
                       CXType type, CXCursor declaration)
{
    struct pool *pool = reader->pool;
    struct stub *stub = POOL_NEW(pool, struct stub, 1);
    stub->kind = kind;
    stub->name = name;
    stub->identity = type_identity(type);
    stub->signature = signature_read(reader, type, declaration);
    if (kind == STUB_UNDEFINED) {
        const char *symbol = text_of(clang_Cursor_getMangling(declaration));
        stub->symbol = strcmp(symbol, name) != 0 ? symbol : NULL;
        stub->is_renamed = is_in_c_library(name);
        stub->is_allocator = library_allocates(name);
        stub->is_from_system = stub->is_renamed && clang_Location_isInSystemHeader(
                                                       clang_getCursorLocation(declaration));
    }
    note_other_code(stub);
    bool keeps_name = kind == STUB_UNDEFINED && !stub->is_renamed;
    stub->signature.name = keeps_name ? name : pool_printf(pool, "stub_%s", name);
    for (size_t i = 0; stub->is_from_system && i < stub->signature.parameter_count; i++) {
        const char **parameter = &stub->signature.parameters[i].name;
        *parameter = pool_printf(pool, "%s_", *parameter + strspn(*parameter, "_"));
    }
    stub->step.kind = TYPE_STRUCT;
    stub->step.spelling = stub->step.identity = pool_printf(pool, "struct %s_step", name);
    plan_script(pool, stub, type);
    return stub;
}
