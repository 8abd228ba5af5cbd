#include "core/cover/sources.h"

#include "core/cover/declarations.h"
#include "core/cover/harness.h"
#include "core/cover/items.h"
#include "core/cover/meanings.h"
#include "core/lang/file.h"

#include <string.h>

/* Of an exported function or variable. */
struct definition {
    struct source_file *file;
    struct edit removal; /* leaves a declaration; it has no text unless the definition is weak */
};

/* Its tables go by interned names. */
struct reading {
    struct parser *parser;
    size_t file;         /* the one that is being read alone */
    GHashTable *taken;   /* the file that first declares each name */
    GHashTable *local;   /* those of these names that are not exported */
    GHashTable *users;   /* from the USR of a static of a header to the last file that uses it */
    GHashTable *members; /* of the structs in headers */
    GHashTable *weak;    /* what this file declares so */
    GHashTable *definitions;
    struct meanings meanings;
    const char *doubled;  /* a static variable of a header that a second file uses too */
    const char *borrowed; /* a static that another file's code has come to name */
};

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
 * give way, so `local` holds those that can. */
static enum CXChildVisitResult note_own_name(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    struct unit *unit = reading->parser->unit;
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
        } else if (owner && owner != file && g_hash_table_contains(reading->local, name)) {
            rename_in(unit->pool, owner, name);
        } else if (!owner) {
            g_hash_table_insert(reading->taken, (char *)name, file);
            if (is_local) {
                g_hash_table_add(reading->local, (char *)name);
            }
        }
    }
    return cursor.kind == CXCursor_EnumDecl ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool is_static_of_header(const struct reading *reading, CXCursor declaration)
{
    CXCursor around = clang_getCursorSemanticParent(declaration);
    bool is_in_function = around.kind == CXCursor_FunctionDecl &&
                          clang_Cursor_getStorageClass(declaration) == CX_SC_Static;
    return clang_getCursorLinkage(is_in_function ? around : declaration) == CXLinkage_Internal &&
           !parser_file_of(reading->parser, declaration);
}

/* Each file has its own copy of a header's static variable, also of one in a static function, but
 * one unit would have just one. */
static enum CXChildVisitResult note_header_static(CXCursor cursor, CXCursor parent,
                                                  CXClientData data)
{
    struct reading *reading = data;
    if (parent.kind == CXCursor_TranslationUnit &&
        (is_system_declaration(cursor) || is_static_of_header(reading, cursor))) {
        return CXChildVisit_Continue;
    }
    CXCursor target = clang_getCursorReferenced(cursor);
    if (cursor.kind != CXCursor_DeclRefExpr || !is_static_of_header(reading, target)) {
        return CXChildVisit_Recurse;
    }
    struct source_file *file = &reading->parser->unit->files[reading->file];
    char *key = (char *)text_of(clang_getCursorUSR(target));
    const struct source_file *user = g_hash_table_lookup(reading->users, key);
    if (user != file) {
        g_hash_table_insert(reading->users, key, file);
        if (user && target.kind == CXCursor_VarDecl &&
            !type_is_constant(clang_getCursorType(target))) {
            reading->doubled = name_of(target);
        }
        clang_visitChildren(clang_getCursorDefinition(target), note_header_static, reading);
    }
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult note_member(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    if (cursor.kind == CXCursor_FieldDecl && !parser_file_of(reading->parser, cursor)) {
        g_hash_table_add(reading->members, (char *)name_of(cursor));
    }
    return cursor.kind == CXCursor_FunctionDecl ? CXChildVisit_Continue : CXChildVisit_Recurse;
}

static struct edit removal_of(const struct source_file *file, CXCursor definition)
{
    struct edit edit = {0};
    if (definition.kind == CXCursor_FunctionDecl) {
        bool is_written_out = edit_of_body(file, definition, &edit);
        edit.text = is_written_out ? ";" : NULL;
        return edit;
    }
    edit = edit_of(clang_getCursorExtent(clang_Cursor_getVarDeclInitializer(definition)), "");
    while (edit.begin > 0 && g_ascii_isspace(file->text[edit.begin - 1])) {
        edit.begin--;
    }
    edit.text = edit.begin > 0 && file->text[--edit.begin] == '=' ? "" : NULL;
    return edit;
}

/* A weak definition gives way to a strong one, and to an earlier weak one. */
static enum CXChildVisitResult note_definition(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    struct pool *pool = reading->parser->unit->pool;
    if ((cursor.kind != CXCursor_FunctionDecl && cursor.kind != CXCursor_VarDecl) ||
        clang_getCursorLinkage(cursor) != CXLinkage_External) {
        return CXChildVisit_Continue;
    }
    char *name = (char *)name_of(cursor);
    if (has_attribute(cursor, "weak")) {
        g_hash_table_add(reading->weak, name);
    }
    struct definition found = {.file = parser_file_of(reading->parser, cursor)};
    if (!found.file || !clang_isCursorDefinition(cursor)) {
        return CXChildVisit_Continue;
    }
    if (g_hash_table_contains(reading->weak, name)) {
        found.removal = removal_of(found.file, cursor);
    }
    const struct definition *earlier = g_hash_table_lookup(reading->definitions, name);
    const struct definition *loser = earlier && found.removal.text ? &found : earlier;
    if (loser && loser->removal.text) {
        *POOL_APPEND(pool, loser->file->edits, loser->file->edit_count) = loser->removal;
    }
    if (loser != &found) {
        g_hash_table_insert(reading->definitions, name, pool_copy(pool, &found, sizeof found));
    }
    return CXChildVisit_Continue;
}

static bool read_file(struct reading *reading, struct diag *diag)
{
    static const CXCursorVisitor visitors[] = {note_own_name, note_header_static, note_member,
                                               note_definition};
    struct unit *unit = reading->parser->unit;
    struct source_file *file = &unit->files[reading->file];
    file->given = unit->options->files[reading->file];
    file->text = file->original = file_read(unit->pool, file->given, &file->length, diag);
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
    if (unit->options->file_count == 1) {
        return true;
    }
    if (!parser_read(reading->parser, file->path, NULL, diag)) {
        return false;
    }
    g_hash_table_remove_all(reading->weak);
    EACH_ITEM (visitor, visitors, G_N_ELEMENTS(visitors)) {
        parser_visit(reading->parser, *visitor, reading);
    }
    meanings_add(&reading->meanings, reading->parser, reading->weak);
    return !reading->doubled ||
           diag_file_error(diag, file->given,
                           "this file and an earlier one each have a copy of a header's "
                           "static variable '%s', which the tests cannot keep apart",
                           reading->doubled);
}

/* Edits each use of the name that means something of the file's own. */
static void rename_tokens(const struct parser *parser, struct source_file *file, const char *name)
{
    struct unit *unit = parser->unit;
    CXTranslationUnit parsed = parser->parsed;
    CXFile whole = clang_getFile(parsed, file->path);
    CXToken *tokens = NULL;
    unsigned count = 0;
    clang_tokenize(
        parsed,
        clang_getRange(clang_getLocationForOffset(parsed, whole, 0),
                       clang_getLocationForOffset(parsed, whole, (unsigned)file->length)),
        &tokens, &count);
    g_autofree CXCursor *cursors = ZEROED(CXCursor, count + 1);
    clang_annotateTokens(parsed, tokens, count, cursors);
    const char *previous = "";
    for (unsigned i = 0; i < count; i++) {
        const char *word = text_of(clang_getTokenSpelling(parsed, tokens[i]));
        CXCursor target = clang_getCursorReferenced(cursors[i]);
        bool is_other = cursors[i].kind == CXCursor_InclusionDirective ||
                        (name_of(target) == name &&
                         (target.kind == CXCursor_FieldDecl || !parser_file_of(parser, target)));
        if (word == name && !is_other && strcmp(previous, ".") != 0 &&
            strcmp(previous, "->") != 0) {
            *POOL_APPEND(unit->pool, file->edits, file->edit_count) =
                edit_of(clang_getTokenExtent(parsed, tokens[i]),
                        unit_renamed(unit, (size_t)(file - unit->files), name));
        }
        previous = word;
    }
    clang_disposeTokens(parsed, tokens, count);
}

/* A macro would rename a member of the same name too, so such a name changes in a copy. */
static bool adapt_file(struct reading *reading, struct source_file *file, struct diag *diag)
{
    struct pool *pool = reading->parser->unit->pool;
    size_t kept = 0;
    EACH_ITEM (name, file->renamed, file->renamed_count) {
        if (!g_hash_table_contains(reading->members, *name)) {
            file->renamed[kept++] = *name;
        } else if (parser_read(reading->parser, file->path, NULL, diag)) {
            rename_tokens(reading->parser, file, *name);
        } else {
            return false;
        }
    }
    file->renamed_count = kept;
    if (file->edit_count > 0) {
        g_autoptr(GString) text = g_string_new(NULL);
        harness_write_edited(text, file, NULL, false);
        file->text = pool_strndup(pool, text->str, text->len);
        file->length = text->len;
        file->edits = NULL;
        file->edit_count = 0;
        file->is_copied = true;
    }
    return true;
}

/* A header's macro may name a static that has been renamed in a copy. */
static enum CXChildVisitResult note_borrowed(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct reading *reading = data;
    const struct source_file *user = parser_file_of(reading->parser, cursor);
    CXCursor target = clang_getCursorReferenced(cursor);
    if (user && cursor.kind == CXCursor_DeclRefExpr) {
        const struct source_file *owner = parser_file_of(reading->parser, target);
        if (user->is_copied && owner && owner != user &&
            g_hash_table_contains(reading->members, name_of(target)) &&
            clang_getCursorLinkage(target) == CXLinkage_Internal) {
            reading->borrowed = name_of(target);
        }
    }
    return user && user->is_copied ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

static bool read_all(struct reading *reading, struct diag *diag)
{
    struct unit *unit = reading->parser->unit;
    for (reading->file = 0; reading->file < unit->options->file_count; reading->file++) {
        if (!read_file(reading, diag)) {
            return false;
        }
    }
    bool has_copies = false;
    EACH_ITEM (file, unit->files, unit->options->file_count) {
        if (!adapt_file(reading, file, diag)) {
            return false;
        }
        has_copies |= file->is_copied;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    harness_write_includes(text, unit, NULL);
    if (!parser_read(reading->parser, HARNESS_FILE, text->str, diag)) {
        return false;
    }
    const char *changed = meanings_find_changed(&reading->meanings, reading->parser);
    if (changed) {
        unit->is_distorted = true;
        diag_warning(diag, (struct span){0},
                     "'%s' is not the same in its own file as in one unit with the others, where "
                     "their macros reach it: the tests are for the latter, and there are no proofs",
                     changed);
    }
    if (has_copies) {
        parser_visit(reading->parser, note_borrowed, reading);
    }
    return !reading->borrowed ||
           diag_error(diag, (struct span){0},
                      "two files have a static '%s' that a header's macro names, and so has a "
                      "struct: the tests cannot keep them apart",
                      reading->borrowed);
}

bool sources_read(struct parser *parser, struct diag *diag)
{
    struct reading reading = {.parser = parser};
    GHashTable **tables[] = {&reading.taken,   &reading.local, &reading.users,
                             &reading.members, &reading.weak,  &reading.definitions};
    EACH_ITEM (table, tables, G_N_ELEMENTS(tables)) {
        **table = g_hash_table_new(NULL, NULL);
    }
    bool is_read = read_all(&reading, diag);
    EACH_ITEM (table, tables, G_N_ELEMENTS(tables)) {
        g_hash_table_unref(**table);
    }
    return is_read;
}
