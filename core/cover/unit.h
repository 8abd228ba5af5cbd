/* unit.h: what the user's files declare, read as the one translation unit that tests.c makes of
 * them, and the stubs that they need. Everything lives in the pool. */
#pragma once

#include "core/cover/options.h"
#include "core/cover/type.h"
#include "core/model/diag.h"

/* How every file that foliot writes into the folder can be recognised. */
#define WRITTEN_BY "Written by foliot cover"
#define DRIVER_NAME "foliot_driver"
#define RESULT_NAME "foliot_result"
#define TWIN_PREFIX "foliot_writable_"
#define RENAMED_INFIX "_in_file"
#define HARNESS_FILE "foliot-harness.c"

/* Bytes [begin, end) of a file give way to `text`, or else to the path of `header`. */
struct edit {
    size_t begin, end;
    const char *text, *header;
};

struct source_file {
    const char *given, *path;    /* as the user wrote it, and absolute */
    const char *original, *text; /* as it is, and as it fits in with the other files */
    size_t length;               /* of `text` */
    const char **renamed;        /* names that an earlier file has taken, and `main` */
    const char **macros;         /* those that it defines */
    size_t renamed_count, macro_count;
    struct edit *edits; /* of `text`, for its copy */
    size_t edit_count;
    bool is_copied; /* the tests include a copy, since its text has changed or has stubbed bodies */
};

/* A number in a struct that a stub is given, and the member of its step that has the new value. */
struct setting {
    const char *path, *source;
};

struct parameter {
    const char *name, *spelling;
    const struct type *type;
    bool is_writable;           /* a pointer, and not to const */
    const struct type *written; /* what a stub writes through it, or NULL */
    const char *length;         /* how many elements are written, in C; or NULL for one */
    struct setting *settings;   /* in place of `written`, for a struct with pointers */
    size_t setting_count;
};

struct signature {
    const char *name, *result_spelling;
    const struct type *result; /* of size 0 for void */
    struct parameter *parameters;
    size_t parameter_count;
    bool is_variadic;
};

enum stub_kind { STUB_UNDEFINED, STUB_CALLEE, STUB_CALLBACK };

struct stub {
    enum stub_kind kind;
    const char *name;   /* of what it stands for */
    const char *symbol; /* its own, for the linker, if a header gives it another */
    struct signature signature;
    const char *identity; /* of the function type */
    struct type step;     /* what one call does; without members, it needs no script */
    bool is_renamed;      /* by a macro, so as to leave the C library's function alone */
    bool is_from_system, is_allocator, writes_through_pointers, may_call_back;
    bool lets_others_run; /* false for most of the C library, which minds its own arguments */
    bool is_for_threads;
    bool reuses_memory; /* it may overwrite what an earlier call has returned, as gmtime does */
};

struct variable {
    const char *name;
    const struct type *type;
    const struct stub *script_of;
    bool is_input, is_undefined;
    const char *twin; /* for a constant of another file: the name under which tests can set it */
};

struct unit {
    struct pool *pool;
    const struct cover_options *options;
    struct source_file *files;
    struct signature entry;
    struct type arguments; /* a struct of the entry's parameters */
    struct stub **stubs;
    size_t stub_count;
    const char **inlines; /* functions that have only an inline definition */
    size_t inline_count;
    struct variable **variables;
    size_t variable_count;
    bool has_constructors; /* or destructors; the tests run neither */
    bool is_distorted;     /* some definition is not what it is in its own file */
    bool copies_volatile;  /* a whole struct, which clang may read as a plain one */
    bool has_threads;      /* so another one may call the entry too */
    GHashTable *names;     /* every name at file scope, macros included */
    GHashTable *macros;
    GHashTable *functions; /* from the name of each one defined to the identity of its type */
    GHashTable *own;       /* the names of the functions that the user's files define */
};

/* NULL after reporting to `diag`, the compiler's messages included. */
struct unit *unit_read(struct pool *pool, const struct cover_options *options, struct diag *diag);
void unit_close(struct unit *unit);

const struct variable *unit_variable(const struct unit *unit, const char *name);
struct stub *unit_stub(const struct unit *unit, const char *symbol);
/* The name under which the file with this index has something that it renames. */
const char *unit_renamed(const struct unit *unit, size_t file, const char *name);
