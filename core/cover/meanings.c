#include "core/cover/meanings.h"

#include "core/cover/items.h"

struct collection {
    struct meanings *meanings;
    struct pool *pool;
    GHashTable *skipped; /* may be NULL */
};

/* With its macros expanded, and without what may differ harmlessly: foliot's own renaming, the
 * positions of unnamed types, __FILE__ and __TIME__. The size tells of a `#pragma pack`. */
static const char *text_for(CXCursor definition)
{
    bool is_record =
        definition.kind == CXCursor_StructDecl || definition.kind == CXCursor_UnionDecl;
    CXString printed = clang_getCursorPrettyPrinted(definition, NULL);
    g_autofree char *text =
        g_strdup_printf("%s %lld", clang_getCString(printed),
                        is_record ? clang_Type_getSizeOf(clang_getCursorType(definition)) : 0);
    clang_disposeString(printed);
    return interned_without(RENAMED_INFIX "\\d+| at .*?:\\d+:\\d+\\)|\"[^\"]*\\.[ch]\"|"
                                          "\"\\d\\d:\\d\\d:\\d\\d\"",
                            text);
}

static enum CXChildVisitResult collect(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    const struct collection *collection = data;
    bool defines = clang_isDeclaration(cursor.kind) &&
                   (clang_isCursorDefinition(cursor) || cursor.kind == CXCursor_VarDecl);
    if (defines && !is_system_declaration(cursor) &&
        !(collection->skipped && g_hash_table_contains(collection->skipped, name_of(cursor)))) {
        const char *name = name_of(cursor);
        *POOL_APPEND(collection->pool, collection->meanings->all, collection->meanings->count) =
            (struct meaning){*name ? name
                                   : text_of(clang_getTypeSpelling(clang_getCursorType(cursor))),
                             text_for(cursor)};
    }
    return CXChildVisit_Continue;
}

void meanings_add(struct meanings *meanings, const struct parser *parser, GHashTable *skipped)
{
    parser_visit(parser, collect, &(struct collection){meanings, parser->unit->pool, skipped});
}

const char *meanings_find_changed(const struct meanings *meanings, const struct parser *parser)
{
    struct meanings now = {0};
    g_autoptr(GHashTable) texts = g_hash_table_new(NULL, NULL);
    if (meanings->count > 0) {
        meanings_add(&now, parser, NULL);
    }
    EACH_ITEM (meaning, now.all, now.count) {
        g_hash_table_add(texts, (char *)meaning->text);
    }
    EACH_ITEM (meaning, meanings->all, meanings->count) {
        if (!g_hash_table_contains(texts, meaning->text)) {
            return meaning->name;
        }
    }
    return NULL;
}
