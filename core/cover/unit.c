#include "core/cover/unit.h"

#include "core/cover/declarations.h"
#include "core/cover/harness.h"
#include "core/cover/items.h"
#include "core/cover/library.h"
#include "core/cover/toolchain.h"
#include "core/lang/file.h"

#include <string.h>

/* For an array that the files only declare, and without its length. */
enum { UNSIZED_ARRAY_LENGTH = 256 };

struct reading {
    struct unit *unit;
    struct type_reader types;
    CXIndex index;
    CXTranslationUnit parsed;
    size_t file;           /* while one is read alone */
    GHashTable *taken;     /* names that the files before it define */
    GHashTable *seen;      /* functions and variables that have been dealt with */
    GHashTable *tentative; /* variables that are declared without `extern` */
    GHashTable *users;     /* from a static variable of a header to the first file that uses it */
    const char *doubled;   /* such a variable that a second file uses too */
    CXCursor entry;
};

const char *unit_renamed(const struct unit *unit, size_t file, const char *name)
{
    return pool_printf(unit->pool, "%s_in_file%zu", name, file + 1);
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

const struct stub *unit_stub(const struct unit *unit, const char *symbol)
{
    EACH_ITEM (stub, unit->stubs, unit->stub_count) {
        if (strcmp((*stub)->signature.name, symbol) == 0 || !g_strcmp0((*stub)->symbol, symbol)) {
            return *stub;
        }
    }
    return NULL;
}

/* Parses the file at `path`, or else `text` in its place. */
static bool parse(struct reading *reading, const char *path, const char *text, struct diag *diag)
{
    g_autoptr(GPtrArray) flags = toolchain_flags(reading->unit->options);
    struct CXUnsavedFile unsaved = {path, text, text ? strlen(text) : 0};
    clang_disposeTranslationUnit(reading->parsed);
    reading->parsed = clang_parseTranslationUnit(
        reading->index, path, (const char *const *)flags->pdata, (int)flags->len, &unsaved,
        text != NULL, CXTranslationUnit_DetailedPreprocessingRecord);
    if (!reading->parsed) {
        return diag_error(diag, (struct span){0}, "the compiler does not accept these flags");
    }
    g_autoptr(GString) messages = g_string_new(NULL);
    for (unsigned i = 0; i < clang_getNumDiagnostics(reading->parsed); i++) {
        CXDiagnostic message = clang_getDiagnostic(reading->parsed, i);
        if (clang_getDiagnosticSeverity(message) >= CXDiagnostic_Error) {
            unsigned style = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
            g_string_append_printf(messages, "\n%s",
                                   text_of(clang_formatDiagnostic(message, style)));
        }
        clang_disposeDiagnostic(message);
    }
    return messages->len == 0 ||
           diag_error(diag, (struct span){0}, "the code does not compile%s:%s",
                      text && reading->unit->options->file_count > 1 ? " as one unit" : "",
                      messages->str);
}

static void visit_all(struct reading *reading, CXCursorVisitor visitor)
{
    clang_visitChildren(clang_getTranslationUnitCursor(reading->parsed), visitor, reading);
}

static const char *name_of(CXCursor cursor)
{
    return text_of(clang_getCursorSpelling(cursor));
}

static struct source_file *file_of(const struct reading *reading, CXCursor cursor)
{
    CXFile found = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &found, NULL, NULL, NULL);
    EACH_ITEM (file, reading->unit->files, reading->unit->options->file_count) {
        if (found && file->path &&
            clang_File_isEqual(found, clang_getFile(reading->parsed, file->path))) {
            return file;
        }
    }
    return NULL;
}

static void rename_in(struct pool *pool, struct source_file *file, const char *name)
{
    EACH_ITEM (renamed, file->renamed, file->renamed_count) {
        if (*renamed == name) {
            return;
        }
    }
    *POOL_APPEND(pool, file->renamed, file->renamed_count) = name;
}

/* Finds the names of one file that would clash with those of another. An exported name cannot
 * give way, so `seen` holds those that can. */
static enum CXChildVisitResult note_own_name(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    struct unit *unit = reading->unit;
    struct source_file *file = &unit->files[reading->file];
    const char *name = name_of(cursor);
    if (!clang_Location_isFromMainFile(clang_getCursorLocation(cursor))) {
        return CXChildVisit_Continue;
    }
    bool is_value = cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_VarDecl;
    bool is_local = is_value ? clang_getCursorLinkage(cursor) == CXLinkage_Internal
                             : clang_isDeclaration(cursor.kind) && clang_isCursorDefinition(cursor);
    if (cursor.kind == CXCursor_MacroDefinition && *name != '_') {
        *POOL_APPEND(unit->pool, file->macros, file->macro_count) = name;
    } else if (*name && (is_local || is_value)) {
        struct source_file *owner = g_hash_table_lookup(reading->taken, name);
        if (owner && owner != file && is_local) {
            rename_in(unit->pool, file, name);
        } else if (owner && owner != file && g_hash_table_contains(reading->seen, name)) {
            rename_in(unit->pool, owner, name);
        } else if (!owner) {
            g_hash_table_insert(reading->taken, (char *)name, file);
            if (is_local) {
                g_hash_table_add(reading->seen, (char *)name);
            }
        }
    }
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

/* Each file has its own copy of a header's static variable, but one unit would have just one. */
static enum CXChildVisitResult note_header_static(CXCursor cursor, CXCursor parent,
                                                  CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    if (is_system_declaration(cursor)) {
        return CXChildVisit_Continue;
    }
    CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind == CXCursor_DeclRefExpr && target.kind == CXCursor_VarDecl &&
        clang_getCursorLinkage(target) == CXLinkage_Internal &&
        !type_is_constant(clang_getCursorType(target)) && !file_of(reading, target)) {
        struct source_file *file = &reading->unit->files[reading->file];
        const struct source_file *user = g_hash_table_lookup(reading->users, name_of(target));
        reading->doubled = user && user != file ? name_of(target) : reading->doubled;
        g_hash_table_insert(reading->users, (char *)name_of(target), file);
    }
    return CXChildVisit_Recurse;
}

static bool read_files(struct reading *reading, struct diag *diag)
{
    struct unit *unit = reading->unit;
    size_t count = unit->options->file_count;
    for (reading->file = 0; reading->file < count; reading->file++) {
        struct source_file *file = &unit->files[reading->file];
        file->given = unit->options->files[reading->file];
        file->text = file_read(unit->pool, file->given, &file->length, diag);
        g_autofree char *path = realpath(file->given, NULL);
        if (!file->text || !path) {
            return false;
        }
        file->path = interned(path);
        if (strpbrk(path, "\"\n\r")) {
            return diag_file_error(diag, file->given,
                                   "C cannot include a path with a quote or a line break");
        }
        EACH_ITEM (earlier, unit->files, reading->file) {
            if (earlier->path == file->path) {
                return diag_file_error(diag, file->given, "the file is named twice");
            }
        }
        if (memmem(file->text, file->length, "main", strlen("main"))) {
            rename_in(unit->pool, file, interned("main"));
        }
        if (count > 1) {
            if (!parse(reading, file->path, NULL, diag)) {
                return false;
            }
            visit_all(reading, note_own_name);
            visit_all(reading, note_header_static);
        }
        if (reading->doubled) {
            return diag_file_error(diag, file->given,
                                   "this file and an earlier one each have a copy of a header's "
                                   "static variable '%s', which the tests cannot keep apart",
                                   reading->doubled);
        }
    }
    g_hash_table_remove_all(reading->seen);
    return true;
}

static size_t offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

static void add_edit(struct unit *unit, struct source_file *file, CXCursor cursor, struct edit edit)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    edit.begin = offset_of(clang_getRangeStart(extent));
    edit.end = offset_of(clang_getRangeEnd(extent));
    *POOL_APPEND(unit->pool, file->edits, file->edit_count) = edit;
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
    if (cursor.kind == CXCursor_MacroDefinition) {
        g_hash_table_add(unit->macros, name);
    } else if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
        struct source_file *file = file_of(reading, cursor);
        g_hash_table_insert(unit->functions, name,
                            (char *)type_identity(clang_getCursorType(cursor)));
        if (file) {
            g_hash_table_add(unit->own, name);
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
    } else if (cursor.kind == CXCursor_InclusionDirective && file_of(reading, cursor)) {
        struct source_file *file = file_of(reading, cursor);
        g_autofree char *folder = g_path_get_dirname(file->path);
        g_autofree char *beside = g_canonicalize_filename(name, folder);
        if (clang_File_isEqual(clang_getIncludedFile(cursor),
                               clang_getFile(reading->parsed, beside))) {
            add_edit(unit, file, cursor, (struct edit){.header = interned(beside)});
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
    add_variable(reading->unit, (struct variable){name, type, NULL, is_input, is_undefined});
}

static enum CXChildVisitResult note_reference(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    if (is_system_declaration(cursor)) {
        return CXChildVisit_Continue;
    }
    CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr ||
        clang_getCursorLinkage(target) <= CXLinkage_NoLinkage) {
        return CXChildVisit_Recurse;
    }
    const char *name = name_of(target);
    if (!g_hash_table_add(reading->seen, (char *)name)) {
        return CXChildVisit_Continue;
    }
    if (target.kind == CXCursor_VarDecl) {
        note_variable(reading, target, name);
    } else if (target.kind == CXCursor_FunctionDecl && !library_provides(name) &&
               clang_Cursor_isNull(clang_getCursorDefinition(target))) {
        add_stub(reading, STUB_UNDEFINED, name, clang_getCursorType(target), target);
    }
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult find_body(CXCursor cursor, CXCursor parent, CXClientData body)
{
    (void)parent;
    if (cursor.kind == CXCursor_CompoundStmt) {
        *(CXCursor *)body = cursor;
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
    struct source_file *file = file_of(reading, callee);
    CXCursor body = callee;
    clang_visitChildren(callee, find_body, &body);
    size_t begin = offset_of(clang_getRangeStart(clang_getCursorExtent(body)));
    if (file && begin < file->length && file->text[begin] == '{' &&
        g_hash_table_add(reading->seen, (char *)name_of(callee))) {
        const struct stub *stub =
            add_stub(reading, STUB_CALLEE, name_of(callee), clang_getCursorType(callee), callee);
        add_edit(reading->unit, file, body,
                 (struct edit){.text = harness_forwarding_body(reading->unit, stub)});
        file->has_stubbed_bodies = true;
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

static int compare_edits(const void *a, const void *b)
{
    const struct edit *first = a;
    const struct edit *second = b;
    return (first->begin > second->begin) - (first->begin < second->begin);
}

static bool read_together(struct reading *reading, struct diag *diag)
{
    struct unit *unit = reading->unit;
    g_autoptr(GString) text = g_string_new(NULL);
    harness_write_includes(text, unit, NULL);
    if (!parse(reading, HARNESS_FILE, text->str, diag)) {
        return false;
    }
    visit_all(reading, note_declaration);
    if (clang_Cursor_isNull(reading->entry)) {
        return diag_error(diag, (struct span){0}, "the files define no function '%s'",
                          unit->options->function);
    }
    type_reader_note_casts(&reading->types, reading->entry);
    type_reader_note_casts(&reading->types, clang_getTranslationUnitCursor(reading->parsed));
    unit->entry =
        signature_read(&reading->types, clang_getCursorType(reading->entry), reading->entry);
    unit->entry.name = name_of(reading->entry);
    unit->arguments = (struct type){.kind = TYPE_STRUCT, .size = 1};
    EACH_ITEM (parameter, unit->entry.parameters, unit->entry.parameter_count) {
        type_add_member(unit->pool, &unit->arguments, parameter->name,
                        type_as_used(&reading->types, parameter->type, parameter->name));
    }
    visit_all(reading, note_reference);
    g_hash_table_remove_all(reading->seen);
    if (unit->options->is_unit) {
        clang_visitChildren(reading->entry, stub_callee, reading);
    }
    add_callbacks(reading);
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        if (file->edit_count > 0) {
            qsort(file->edits, file->edit_count, sizeof *file->edits, compare_edits);
        }
    }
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
    g_autoptr(GHashTable) taken = new_names();
    g_autoptr(GHashTable) seen = new_names();
    g_autoptr(GHashTable) tentative = new_names();
    g_autoptr(GHashTable) users = new_names();
    struct reading reading = {unit,
                              type_reader_new(pool),
                              clang_createIndex(0, 0),
                              .taken = taken,
                              .seen = seen,
                              .tentative = tentative,
                              .users = users,
                              .entry = clang_getNullCursor()};
    bool is_read = read_files(&reading, diag) && read_together(&reading, diag);
    type_reader_clear(&reading.types);
    clang_disposeTranslationUnit(reading.parsed);
    clang_disposeIndex(reading.index);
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
