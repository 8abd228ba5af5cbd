#include "core/cover/library.h"

#include "core/cover/embed.h"

#include <dlfcn.h>
#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>
#include <string.h>

EMBED(libc, "libc.bc");

static bool is_listed(const char *words, const char *name)
{
    g_autofree char *word = g_strdup_printf(" %s ", name);
    return strstr(words, word) != NULL;
}

void *library_math(const char *name)
{
    static const char names[] =
        " acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 "
        "expm1 fabs fdim floor fmax fmin fmod hypot ldexp log log10 log1p log2 nearbyint nextafter "
        "pow remainder rint round scalbn sin sinh sqrt tan tanh tgamma trunc ";
    g_autofree char *stem = g_strndup(name, strlen(name) - g_str_has_suffix(name, "f"));
    return is_listed(names, name) || is_listed(names, stem) ? dlsym(RTLD_DEFAULT, name) : NULL;
}

enum fault library_ending(const char *name)
{
    if (is_listed(" __assert_fail abort llvm.trap ", name)) {
        return FAULT_ASSERTION;
    }
    if (is_listed(" exit _exit _Exit ", name)) {
        return FAULT_EXIT;
    }
    return strcmp(name, "foliot_reject") == 0 ? FAULT_ASSUMPTION : FAULT_NONE;
}

static LLVMModuleRef parse_models(LLVMContextRef context)
{
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
        libc_begin, (size_t)(libc_end - libc_begin), "runtime", false);
    LLVMParseBitcodeInContext2(context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return module;
}

static bool has_model(const char *name)
{
    static LLVMModuleRef models;
    if (!models) {
        models = parse_models(LLVMGetGlobalContext());
    }
    g_autofree char *model = g_strconcat(MODEL_PREFIX, name, NULL);
    return LLVMGetNamedFunction(models, model) != NULL;
}

bool library_allocates(const char *name)
{
    return is_listed(" aligned_alloc calloc malloc realloc strdup strndup ", name);
}

bool library_provides(const char *name)
{
    static const char built_in[] = " memcpy memmove memset free alloca setjmp _setjmp __sigsetjmp "
                                   "longjmp _longjmp siglongjmp ";
    static const char *const prefixes[] = {"__builtin_", "__sync_", "__atomic_", "__c11_atomic_"};
    EACH_ITEM (prefix, prefixes, G_N_ELEMENTS(prefixes)) {
        if (g_str_has_prefix(name, *prefix)) {
            return true;
        }
    }
    return is_listed(built_in, name) || library_math(name) || library_ending(name) ||
           (has_model(name) && !library_allocates(name));
}

void library_link_models(LLVMModuleRef module)
{
    LLVMModuleRef runtime = parse_models(LLVMGetModuleContext(module));
    LLVMSetTarget(runtime, LLVMGetTarget(module));
    LLVMSetDataLayout(runtime, LLVMGetDataLayoutStr(module));
    LLVMLinkModules2(module, runtime);
}
