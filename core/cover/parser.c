#include "core/cover/parser.h"

#include "core/cover/items.h"
#include "core/cover/toolchain.h"

#include <string.h>

bool parser_read(struct parser *parser, const char *path, const char *text, struct diag *diag)
{
    g_autoptr(GPtrArray) flags = toolchain_flags(parser->unit->options);
    /* A text includes them by itself. */
    EACH_ITEM (header, parser->unit->options->headers,
               text ? 0 : parser->unit->options->header_count) {
        g_ptr_array_add(flags, "-include");
        g_ptr_array_add(flags, (char *)*header);
    }
    g_autoptr(GArray) unsaved = g_array_new(FALSE, FALSE, sizeof(struct CXUnsavedFile));
    g_array_append_vals(unsaved, &(struct CXUnsavedFile){path, text, text ? strlen(text) : 0},
                        text != NULL);
    EACH_ITEM (file, parser->unit->files, parser->unit->options->file_count) {
        g_array_append_vals(unsaved, &(struct CXUnsavedFile){file->path, file->text, file->length},
                            file->text != file->original);
    }
    clang_disposeTranslationUnit(parser->parsed);
    parser->parsed = clang_parseTranslationUnit(
        parser->index, path, (const char *const *)flags->pdata, (int)flags->len,
        (void *)unsaved->data, unsaved->len, CXTranslationUnit_DetailedPreprocessingRecord);
    if (!parser->parsed) {
        return diag_error(diag, (struct span){0}, "the compiler does not accept these flags");
    }
    g_autoptr(GString) messages = g_string_new(NULL);
    for (unsigned i = 0; i < clang_getNumDiagnostics(parser->parsed); i++) {
        CXDiagnostic message = clang_getDiagnostic(parser->parsed, i);
        if (clang_getDiagnosticSeverity(message) >= CXDiagnostic_Error) {
            unsigned style = CXDiagnostic_DisplaySourceLocation | CXDiagnostic_DisplayColumn;
            g_string_append_printf(messages, "\n%s",
                                   text_of(clang_formatDiagnostic(message, style)));
        }
        clang_disposeDiagnostic(message);
    }
    return messages->len == 0 ||
           diag_error(diag, (struct span){0}, "the code does not compile%s:%s",
                      text && parser->unit->options->file_count > 1 ? " as one unit" : "",
                      messages->str);
}

void parser_visit(const struct parser *parser, CXCursorVisitor visitor, void *data)
{
    clang_visitChildren(clang_getTranslationUnitCursor(parser->parsed), visitor, data);
}

const char *name_of(CXCursor cursor)
{
    return text_of(clang_getCursorSpelling(cursor));
}

struct source_file *parser_file_of(const struct parser *parser, CXCursor cursor)
{
    CXFile found = NULL;
    clang_getExpansionLocation(clang_getCursorLocation(cursor), &found, NULL, NULL, NULL);
    EACH_ITEM (file, parser->unit->files, parser->unit->options->file_count) {
        if (found && file->path &&
            clang_File_isEqual(found, clang_getFile(parser->parsed, file->path))) {
            return file;
        }
    }
    return NULL;
}

void parser_clear(struct parser *parser)
{
    clang_disposeTranslationUnit(parser->parsed);
    clang_disposeIndex(parser->index);
}

const char *text_of(CXString string)
{
    const char *text = clang_getCString(string);
    text = interned(text ? text : "");
    clang_disposeString(string);
    return text;
}

bool is_system_declaration(CXCursor cursor)
{
    return clang_isDeclaration(cursor.kind) &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

/* libclang 14 has no cursor kinds for most attributes. */
bool has_attribute(CXCursor declaration, const char *name)
{
    if (!clang_Cursor_hasAttrs(declaration) || is_system_declaration(declaration)) {
        return false;
    }
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(declaration);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, true);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_SuppressInitializers, true);
    const char *text = text_of(clang_getCursorPrettyPrinted(declaration, policy));
    clang_PrintingPolicy_dispose(policy);
    g_autofree char *pattern = g_strdup_printf("(__attribute__\\(\\(|gnu::)%s\\b", name);
    return g_regex_match_simple(pattern, text, 0, 0);
}

static size_t offset_of(CXSourceLocation location)
{
    unsigned offset = 0;
    clang_getExpansionLocation(location, NULL, NULL, NULL, &offset);
    return offset;
}

struct edit edit_of(CXSourceRange extent, const char *text)
{
    return (struct edit){offset_of(clang_getRangeStart(extent)),
                         offset_of(clang_getRangeEnd(extent)), text, NULL};
}

static enum CXChildVisitResult find_body(CXCursor cursor, CXCursor parent, CXClientData body)
{
    (void)parent;
    if (cursor.kind == CXCursor_CompoundStmt) {
        *(CXCursor *)body = cursor;
    }
    return CXChildVisit_Continue;
}

bool edit_of_body(const struct source_file *file, CXCursor function, struct edit *edit)
{
    CXCursor body = function;
    clang_visitChildren(function, find_body, &body);
    *edit = edit_of(clang_getCursorExtent(body), NULL);
    return edit->begin < file->length && file->text[edit->begin] == '{';
}
