#include "core/cover/unit.h"

#include "core/cover/declarations.h"
#include "core/cover/harness.h"
#include "core/cover/items.h"
#include "core/cover/library.h"
#include "core/cover/sources.h"
#include "core/cover/stub.h"
#include "core/lang/spelling.h"

#include <string.h>

/* For an array that the files only declare, and without its length. */
enum { UNSIZED_ARRAY_LENGTH = 256 };
/* Tests give a variadic entry this many more integers. */
enum { VARIADIC_ARGUMENTS = 8 };

struct reading {
    struct unit *unit;
    struct parser parser;
    struct type_reader types;
    GHashTable *seen;      /* functions and variables that have been dealt with */
    GHashTable *tentative; /* variables that are declared without `extern` */
    CXCursor entry;
    struct spelling spelling; /* of the entry's name */
};

const char *unit_renamed(const struct unit *unit, size_t file, const char *name)
{
    return pool_printf(unit->pool, "%s" RENAMED_INFIX "%zu", name, file + 1);
}

const struct variable *unit_variable(const struct unit *unit, const char *name)
{
    EACH_ITEM (variable, unit->variables, unit->variable_count) {
        if (strcmp((*variable)->name, name) == 0) {
            return *variable;
        }
    }
    return NULL;
}

struct stub *unit_stub(const struct unit *unit, const char *symbol)
{
    EACH_ITEM (stub, unit->stubs, unit->stub_count) {
        if (strcmp((*stub)->signature.name, symbol) == 0 || !g_strcmp0((*stub)->symbol, symbol)) {
            return *stub;
        }
    }
    return NULL;
}

static bool is_entry(const struct reading *reading, const struct source_file *file,
                     const char *name)
{
    const struct unit *unit = reading->unit;
    const char *wanted = unit->options->function;
    return strcmp(name, wanted) == 0 ||
           (file && strcmp(name, unit_renamed(unit, (size_t)(file - unit->files), wanted)) == 0);
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    struct unit *unit = reading->unit;
    char *name = (char *)name_of(cursor);
    g_hash_table_add(unit->names, name);
    if (cursor.kind == CXCursor_FunctionDecl) {
        unit->has_constructors |= has_attribute(cursor, "(con|de)structor");
        if (has_attribute(cursor, "alias")) {
            g_hash_table_add(reading->seen, name);
        }
    }
    if (cursor.kind == CXCursor_MacroDefinition) {
        g_hash_table_add(unit->macros, name);
    } else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
        struct source_file *file = parser_file_of(&reading->parser, cursor);
        g_hash_table_insert(unit->functions, name,
                            (char *)type_identity(clang_getCursorType(cursor)));
        if (file) {
            g_hash_table_add(unit->own, name);
            spelling_offer(&reading->spelling, name);
        }
        if (clang_Cursor_isFunctionInlined(cursor) &&
            clang_getCursorLinkage(cursor) == CXLinkage_External &&
            !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
            *POOL_APPEND(unit->pool, unit->inlines, unit->inline_count) = name;
        }
        if (is_entry(reading, file, name) && clang_Cursor_isNull(reading->entry)) {
            reading->entry = cursor;
            g_hash_table_add(unit->own, name);
        }
    } else if (cursor.kind == CXCursor_VarDecl &&
               clang_Cursor_getStorageClass(cursor) != CX_SC_Extern) {
        g_hash_table_insert(reading->tentative, name,
                            pool_copy(unit->pool, &cursor, sizeof cursor));
    } else if (cursor.kind == CXCursor_InclusionDirective &&
               parser_file_of(&reading->parser, cursor)) {
        struct source_file *file = parser_file_of(&reading->parser, cursor);
        g_autofree char *folder = g_path_get_dirname(file->path);
        g_autofree char *beside = g_canonicalize_filename(name, folder);
        if (clang_File_isEqual(clang_getIncludedFile(cursor),
                               clang_getFile(reading->parser.parsed, beside))) {
            struct edit *edit = POOL_APPEND(unit->pool, file->edits, file->edit_count);
            *edit = edit_of(clang_getCursorExtent(cursor), NULL);
            edit->header = interned(beside);
        }
    }
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static void add_variable(struct unit *unit, struct variable variable)
{
    *POOL_APPEND(unit->pool, unit->variables, unit->variable_count) =
        pool_copy(unit->pool, &variable, sizeof variable);
}

static const struct stub *add_stub(struct reading *reading, enum stub_kind kind, const char *name,
                                   CXType type, CXCursor declaration)
{
    struct unit *unit = reading->unit;
    struct stub *stub = stub_read(&reading->types, kind, name, type, declaration);
    while (stub->signature.name != name &&
           g_hash_table_contains(unit->names, stub->signature.name)) {
        stub->signature.name = pool_printf(unit->pool, "%s_", stub->signature.name);
    }
    *POOL_APPEND(unit->pool, unit->stubs, unit->stub_count) = stub;
    if (stub->step.member_count > 0) {
        struct type pointer = {TYPE_POINTER, .size = sizeof(void *), .alignment = sizeof(void *),
                               .has_pointers = true, .target = &stub->step};
        add_variable(unit, (struct variable){pool_printf(unit->pool, "foliot_%s_script", name),
                                             pool_copy(unit->pool, &pointer, sizeof pointer), stub,
                                             .is_input = true});
    }
    return stub;
}

static void note_variable(struct reading *reading, CXCursor declaration, const char *name)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    const CXCursor *tentative = g_hash_table_lookup(reading->tentative, name);
    bool is_undefined = clang_Cursor_isNull(definition) && !tentative;
    if (is_undefined && clang_Location_isInSystemHeader(clang_getCursorLocation(declaration))) {
        return;
    }
    CXCursor fullest = !clang_Cursor_isNull(definition) ? definition
                       : tentative                      ? *tentative
                                                        : declaration;
    CXType declared = clang_getCursorType(fullest);
    const struct type *type =
        is_undefined && declared.kind == CXType_IncompleteArray &&
                clang_Type_getSizeOf(clang_getArrayElementType(declared)) > 0
            ? type_array(reading->unit->pool,
                         type_read(&reading->types, clang_getArrayElementType(declared)),
                         UNSIZED_ARRAY_LENGTH)
            : type_read(&reading->types, declared);
    bool is_input = type->kind != TYPE_OPAQUE && !reading->unit->options->keeps_initial_globals;
    const char *twin = is_input && is_undefined && type_is_constant(declared)
                           ? pool_printf(reading->unit->pool, TWIN_PREFIX "%s", name)
                           : NULL;
    add_variable(reading->unit, (struct variable){name, type, NULL, is_input, is_undefined, twin});
}

/* libclang does not expose the conversion that reads an object. */
static bool is_read_of_volatile_struct(CXCursor cursor, CXCursor parent)
{
    return parent.kind == CXCursor_UnexposedExpr &&
           clang_getCanonicalType(clang_getCursorType(parent)).kind == CXType_Record &&
           type_holds_volatile(clang_getCursorType(cursor));
}

static enum CXChildVisitResult note_reference(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct reading *reading = data;
    if (parent.kind == CXCursor_TranslationUnit && is_system_declaration(cursor)) {
        return CXChildVisit_Continue;
    }
    reading->unit->copies_volatile |= is_read_of_volatile_struct(cursor, parent);
    CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr ||
        clang_getCursorLinkage(target) <= CXLinkage_NoLinkage) {
        return CXChildVisit_Recurse;
    }
    const char *name = name_of(target);
    if (!g_hash_table_add(reading->seen, (char *)name)) {
        return CXChildVisit_Continue;
    }
    CXCursor definition = clang_getCursorDefinition(target);
    if (is_system_declaration(definition)) {
        /* An inline function of a library may call the rest of it. */
        clang_visitChildren(definition, note_reference, reading);
    }
    if (target.kind == CXCursor_VarDecl) {
        note_variable(reading, target, name);
    } else if (target.kind == CXCursor_FunctionDecl && !library_provides(name) &&
               clang_Cursor_isNull(definition)) {
        add_stub(reading, STUB_UNDEFINED, name, clang_getCursorType(target), target);
    }
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult stub_callee(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    CXCursor callee = clang_getCursorDefinition(clang_getCursorReferenced(cursor));
    if (cursor.kind == CXCursor_DeclRefExpr && callee.kind == CXCursor_VarDecl &&
        g_hash_table_add(reading->seen, (char *)name_of(callee))) {
        /* A table may lead to further callees. */
        clang_visitChildren(callee, stub_callee, reading);
    }
    if (cursor.kind != CXCursor_DeclRefExpr || callee.kind != CXCursor_FunctionDecl ||
        clang_equalCursors(callee, reading->entry)) {
        return CXChildVisit_Recurse;
    }
    struct source_file *file = parser_file_of(&reading->parser, callee);
    struct edit edit;
    if (file && edit_of_body(file, callee, &edit) &&
        g_hash_table_add(reading->seen, (char *)name_of(callee))) {
        const struct stub *stub =
            add_stub(reading, STUB_CALLEE, name_of(callee), clang_getCursorType(callee), callee);
        edit.text = harness_forwarding_body(reading->unit, stub);
        *POOL_APPEND(reading->unit->pool, file->edits, file->edit_count) = edit;
        file->is_copied = true;
    }
    return CXChildVisit_Continue;
}

/* Reading one may find more. */
static void add_callbacks(struct reading *reading)
{
    g_autoptr(GHashTable) done = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < reading->types.callbacks->len; i++) {
        CXType type = g_array_index(reading->types.callbacks, CXType, i);
        if (g_hash_table_add(done, (char *)type_identity(type)) &&
            !strstr(type_identity(type), "(unnamed")) {
            const char *name =
                pool_printf(reading->unit->pool, "callback%u", g_hash_table_size(done));
            add_stub(reading, STUB_CALLBACK, name, type, clang_getNullCursor());
        }
    }
}

static void name_types(const struct unit *unit)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    EACH_ITEM (parameter, unit->entry.parameters, unit->entry.parameter_count) {
        type_name_parts(unit->pool, parameter->type, NULL, seen);
    }
    EACH_ITEM (variable, unit->variables, unit->variable_count) {
        type_name_parts(unit->pool, (*variable)->type, (*variable)->name, seen);
    }
}

static bool read_together(struct reading *reading, struct diag *diag)
{
    struct unit *unit = reading->unit;
    parser_visit(&reading->parser, note_declaration, reading);
    if (clang_Cursor_isNull(reading->entry)) {
        return diag_error(diag, (struct span){0}, "the files define no function '%s'%s",
                          unit->options->function, spelling_hint(&reading->spelling, unit->pool));
    }
    type_reader_note_casts(&reading->types, reading->entry);
    type_reader_note_casts(&reading->types, clang_getTranslationUnitCursor(reading->parser.parsed));
    unit->entry =
        signature_read(&reading->types, clang_getCursorType(reading->entry), reading->entry);
    unit->entry.name = name_of(reading->entry);
    for (int i = 1; unit->entry.is_variadic && i <= VARIADIC_ARGUMENTS; i++) {
        *POOL_APPEND(unit->pool, unit->entry.parameters, unit->entry.parameter_count) =
            (struct parameter){pool_printf(unit->pool, "variadic%d", i), type_long.spelling,
                               .type = &type_long};
    }
    unit->arguments = (struct type){.kind = TYPE_STRUCT, .size = 1};
    EACH_ITEM (parameter, unit->entry.parameters, unit->entry.parameter_count) {
        type_add_member(unit->pool, &unit->arguments, parameter->name,
                        type_as_used(&reading->types, parameter->type, parameter->name));
    }
    parser_visit(&reading->parser, note_reference, reading);
    g_hash_table_remove_all(reading->seen);
    if (unit->options->is_unit) {
        clang_visitChildren(reading->entry, stub_callee, reading);
    }
    add_callbacks(reading);
    name_types(unit);
    return true;
}

static GHashTable *new_names(void)
{
    return g_hash_table_new(g_str_hash, g_str_equal);
}

struct unit *unit_read(struct pool *pool, const struct cover_options *options, struct diag *diag)
{
    struct unit *unit = POOL_NEW(pool, struct unit, 1);
    *unit = (struct unit){pool,
                          options,
                          POOL_NEW(pool, struct source_file, options->file_count),
                          .names = new_names(),
                          .macros = new_names(),
                          .functions = new_names(),
                          .own = new_names()};
    g_autoptr(GHashTable) seen = new_names();
    g_autoptr(GHashTable) tentative = new_names();
    struct reading reading = {unit,
                              {.unit = unit, .index = clang_createIndex(0, 0)},
                              type_reader_new(pool),
                              seen,
                              tentative,
                              clang_getNullCursor(),
                              {.word = options->function}};
    bool is_read = sources_read(&reading.parser, diag) && read_together(&reading, diag);
    type_reader_clear(&reading.types);
    parser_clear(&reading.parser);
    if (!is_read) {
        unit_close(unit);
    }
    return is_read ? unit : NULL;
}

void unit_close(struct unit *unit)
{
    if (unit) {
        g_hash_table_unref(unit->names);
        g_hash_table_unref(unit->macros);
        g_hash_table_unref(unit->functions);
        g_hash_table_unref(unit->own);
    }
}
