#include "core/cover/declarations.h"

#include "core/cover/items.h"

#include <string.h>

struct type_reader type_reader_new(struct pool *pool)
{
    return (struct type_reader){pool, g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                                g_array_new(FALSE, FALSE, sizeof(CXType))};
}

void type_reader_clear(struct type_reader *reader)
{
    g_hash_table_unref(reader->known);
    g_hash_table_unref(reader->casts);
    g_array_unref(reader->callbacks);
}

const char *type_identity(CXType type)
{
    return interned_without("\\b(?:const|volatile|restrict)\\b ?",
                            text_of(clang_getTypeSpelling(clang_getCanonicalType(type))));
}

bool type_is_constant(CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    CXType element = clang_getArrayElementType(canonical);
    return clang_isConstQualifiedType(canonical) ||
           (element.kind != CXType_Invalid && type_is_constant(element));
}

/* libclang 14 cannot drop a qualifier, so it goes from the spelling. */
static const char *assignable_spelling(CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    bool hides_const = clang_isConstQualifiedType(canonical) && !clang_isConstQualifiedType(type);
    const char *spelling = text_of(clang_getTypeSpelling(hides_const ? canonical : type));
    if (strstr(spelling, "(unnamed") || strstr(spelling, "(anonymous")) {
        return NULL;
    }
    return strchr(spelling, '*')
               ? interned_without("(?<=\\*)(?:const ?|restrict ?)+(?=$|\\)|\\[)", spelling)
               : interned_without("^const ", spelling);
}

struct member_reading {
    struct type_reader *reader;
    struct type *type;
    CXType last; /* of the last member so far */
};

static enum CXVisitorResult read_member(CXCursor field, CXClientData data)
{
    struct member_reading *reading = data;
    struct type *type = reading->type;
    CXType declared = clang_getCursorType(field);
    const char *name = text_of(clang_getCursorSpelling(field));
    bool is_bit_field = clang_Cursor_isBitField(field);
    if (*name || !is_bit_field) {
        struct member member = {
            name, type_as_used(reading->reader, type_read(reading->reader, declared), name),
            (size_t)clang_Cursor_getOffsetOfField(field),
            is_bit_field ? (size_t)clang_getFieldDeclBitWidth(field) : 0,
            type_is_constant(declared)};
        *POOL_APPEND(reading->reader->pool, type->members, type->member_count) = member;
        reading->last = declared;
    }
    return CXVisit_Continue;
}

static enum CXChildVisitResult read_constant(CXCursor cursor, CXCursor parent, CXClientData data)
{
    (void)parent;
    struct member_reading *reading = data;
    if (cursor.kind == CXCursor_EnumConstantDecl) {
        *POOL_APPEND(reading->reader->pool, reading->type->members, reading->type->member_count) =
            (struct member){.name = text_of(clang_getCursorSpelling(cursor)),
                            .bit_offset = (size_t)clang_getEnumConstantDeclValue(cursor)};
    }
    return CXChildVisit_Continue;
}

static bool is_function(CXType type)
{
    enum CXTypeKind kind = clang_getCanonicalType(type).kind;
    return kind == CXType_FunctionProto || kind == CXType_FunctionNoProto;
}

static enum CXVisitorResult find_volatile(CXCursor member, CXClientData is_found)
{
    *(bool *)is_found = type_holds_volatile(clang_getCursorType(member));
    return *(bool *)is_found ? CXVisit_Break : CXVisit_Continue;
}

bool type_holds_volatile(CXType type)
{
    type = clang_getCanonicalType(type);
    CXType element = clang_getArrayElementType(type);
    bool is_found = clang_isVolatileQualifiedType(type) ||
                    (element.kind != CXType_Invalid && type_holds_volatile(element));
    if (!is_found && type.kind == CXType_Record) {
        clang_Type_visitFields(type, find_volatile, &is_found);
    }
    return is_found;
}

CXType type_inner(CXType type)
{
    CXType inner = clang_getPointeeType(type);
    inner = inner.kind == CXType_Invalid ? clang_getArrayElementType(type) : inner;
    if (inner.kind == CXType_Invalid && type.kind == CXType_Typedef) {
        return type_inner(clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type)));
    }
    CXType canonical = clang_getCanonicalType(type);
    return inner.kind != CXType_Invalid || clang_equalTypes(type, canonical)
               ? inner
               : type_inner(canonical);
}

static bool has_variable_length(CXType type)
{
    return clang_getCanonicalType(type).kind == CXType_VariableArray;
}

static bool holds_pointers(CXType type);

static enum CXVisitorResult find_pointer(CXCursor field, CXClientData is_found)
{
    *(bool *)is_found = holds_pointers(clang_getCursorType(field));
    return *(bool *)is_found ? CXVisit_Break : CXVisit_Continue;
}

/* Asked of clang, since in a cycle of types the members have not all been read yet. */
static bool holds_pointers(CXType type)
{
    CXType canonical = clang_getCanonicalType(type);
    CXType inner = canonical.kind == CXType_Atomic ? clang_Type_getValueType(canonical)
                                                   : clang_getArrayElementType(canonical);
    bool is_found = canonical.kind == CXType_Pointer;
    if (canonical.kind == CXType_Record) {
        clang_Type_visitFields(canonical, find_pointer, &is_found);
    }
    return is_found || (inner.kind != CXType_Invalid && holds_pointers(inner));
}

static void add_room(struct type_reader *reader, struct type *type, CXType last)
{
    enum { ROOM_BYTES = 2048, FEWEST_ELEMENTS = 4, MOST_ELEMENTS = 256 };
    CXType canonical = clang_getCanonicalType(last);
    if (canonical.kind != CXType_IncompleteArray && clang_getArraySize(canonical) != 0) {
        return;
    }
    const struct type *element = type_read(reader, type_inner(last));
    if (element->size > 0) {
        struct type *roomy = pool_copy(reader->pool, type, sizeof *type);
        roomy->members =
            pool_copy(reader->pool, type->members, type->member_count * sizeof *type->members);
        struct member *flexible = &roomy->members[type->member_count - 1];
        flexible->type =
            type_array(reader->pool, element,
                       CLAMP(ROOM_BYTES / element->size, FEWEST_ELEMENTS, MOST_ELEMENTS));
        roomy->size += flexible->type->size;
        type->with_room = roomy->with_room = roomy;
    }
}

static void read_pointer(struct type_reader *reader, struct type *type, CXType target)
{
    type->kind = TYPE_POINTER;
    type->size = type->alignment = sizeof(void *);
    type->has_pointers = true;
    while (has_variable_length(target)) {
        target = type_inner(target);
        type->needs_cast = true;
        type->spelling = "void *";
    }
    type->target = type_read(reader, target);
    if (is_function(target)) {
        g_array_append_val(reader->callbacks, target);
    }
}

static void read_parts(struct type_reader *reader, struct type *type, CXType declared)
{
    CXType canonical = clang_getCanonicalType(declared);
    CXCursor declaration = clang_getTypeDeclaration(canonical);
    struct member_reading reading = {.reader = reader, .type = type};
    enum CXTypeKind kind = canonical.kind;
    if (kind == CXType_Enum) {
        CXType integer = clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration));
        kind = integer.kind;
        type->spelling = type->spelling ? type->spelling : assignable_spelling(integer);
        clang_visitChildren(declaration, read_constant, &reading);
    }
    if (kind >= CXType_Bool && kind <= CXType_LongLong && type->size <= sizeof(uint64_t)) {
        type->kind = kind == CXType_Bool ? TYPE_BOOL : TYPE_INTEGER;
        type->is_signed = kind >= CXType_Char_S;
        type->is_character = kind == CXType_Char_S || kind == CXType_Char_U;
    } else if (kind == CXType_Float || kind == CXType_Double) {
        type->kind = TYPE_FLOAT;
    } else if (kind == CXType_Atomic && clang_Type_getValueType(canonical).kind != CXType_Record) {
        read_parts(reader, type, clang_Type_getValueType(canonical));
    } else if (kind == CXType_Pointer) {
        read_pointer(reader, type, type_inner(declared));
    } else if (kind == CXType_ConstantArray && type->size > 0) {
        type->kind = TYPE_ARRAY;
        type->target = type_read(reader, type_inner(declared));
    } else if (kind == CXType_Record && type->size > 0) {
        type->kind = declaration.kind == CXCursor_UnionDecl ? TYPE_UNION : TYPE_STRUCT;
        clang_Type_visitFields(canonical, read_member, &reading);
        add_room(reader, type, reading.last);
    } else if (is_function(canonical)) {
        type->kind = TYPE_FUNCTION;
    }
}

static bool is_incomplete(CXType canonical)
{
    return canonical.kind == CXType_Void ||
           (canonical.kind == CXType_Record && clang_Type_getSizeOf(canonical) < 0);
}

const struct type *type_read(struct type_reader *reader, CXType declared)
{
    const char *key = text_of(clang_getTypeSpelling(declared));
    struct type *type = g_hash_table_lookup(reader->known, key);
    if (!type) {
        type = POOL_NEW(reader->pool, struct type, 1);
        g_hash_table_insert(reader->known, (char *)key, type);
        type->spelling = assignable_spelling(declared);
        type->identity = type_identity(declared);
        if (clang_getCanonicalType(declared).kind != CXType_Void) {
            type->size = (size_t)MAX(clang_Type_getSizeOf(declared), 0);
        }
        type->alignment = (size_t)MAX(clang_Type_getAlignOf(declared), 1);
        type->is_incomplete = is_incomplete(clang_getCanonicalType(declared));
        type->has_pointers = holds_pointers(declared);
        read_parts(reader, type, declared);
    }
    return type;
}

static enum CXChildVisitResult note_cast(CXCursor cursor, CXCursor parent, CXClientData data)
{
    struct type_reader *reader = data;
    if (is_system_declaration(cursor)) {
        return CXChildVisit_Continue;
    }
    CXType from = clang_getCanonicalType(
        clang_getPointeeType(clang_getCanonicalType(clang_getCursorType(cursor))));
    if (is_incomplete(from) &&
        (parent.kind == CXCursor_CStyleCastExpr || parent.kind == CXCursor_UnexposedExpr)) {
        CXType to = clang_getCursorType(parent);
        CXType target = clang_getCanonicalType(clang_getPointeeType(clang_getCanonicalType(to)));
        char *name = (char *)text_of(clang_getCursorSpelling(cursor));
        CXCursor declaration = clang_getTypeDeclaration(target);
        bool is_nameable = target.kind != CXType_Record ||
                           clang_getCursorSemanticParent(declaration).kind != CXCursor_FunctionDecl;
        if (target.kind > CXType_Void && !is_incomplete(target) && !is_function(target) &&
            is_nameable && !g_hash_table_contains(reader->casts, name)) {
            g_hash_table_insert(reader->casts, name, pool_copy(reader->pool, &to, sizeof to));
        }
    }
    return CXChildVisit_Recurse;
}

void type_reader_note_casts(struct type_reader *reader, CXCursor cursor)
{
    clang_visitChildren(cursor, note_cast, reader);
}

const struct type *type_as_used(struct type_reader *reader, const struct type *type,
                                const char *name)
{
    const CXType *cast = g_hash_table_lookup(reader->casts, name);
    /* A pointer that is still being read has no target yet; it leads to a struct in a cycle. */
    if (!cast || type->kind != TYPE_POINTER || !type->target || !type->target->is_incomplete) {
        return type;
    }
    struct type *used = pool_copy(reader->pool, type, sizeof *type);
    used->needs_cast = strcmp(type->target->identity, "void") != 0;
    used->target = type_read(reader, type_inner(*cast));
    return used;
}

/* An array or a function becomes a pointer. */
static struct parameter read_parameter(struct type_reader *reader, CXType declared,
                                       const char *name)
{
    bool is_array =
        clang_getArrayElementType(clang_getCanonicalType(declared)).kind != CXType_Invalid;
    if (!is_array && !is_function(declared)) {
        const struct type *type = type_read(reader, declared);
        const char *spelling = type->needs_cast ? assignable_spelling(declared) : type->spelling;
        return (struct parameter){name, spelling ? spelling : "void *", .type = type};
    }
    CXType target = is_array ? type_inner(declared) : declared;
    struct type *type = POOL_NEW(reader->pool, struct type, 1);
    const char *spelling = text_of(clang_getTypeSpelling(target));
    if (strstr(spelling, "__va_list_tag")) {
        spelling = "__typeof__(**(__builtin_va_list *)0)";
    }
    type->spelling = type->identity = type_declare(reader->pool, spelling, "*");
    read_pointer(reader, type, target);
    return (struct parameter){name, type->identity, .type = type};
}

struct signature signature_read(struct type_reader *reader, CXType type, CXCursor declaration)
{
    CXType result = clang_getResultType(type);
    struct signature signature = {.result_spelling = text_of(clang_getTypeSpelling(result)),
                                  .result = type_read(reader, result),
                                  .is_variadic = clang_getNumArgTypes(type) > 0 &&
                                                 clang_isFunctionTypeVariadic(type)};
    int count = MAX(clang_getNumArgTypes(type), clang_Cursor_getNumArguments(declaration));
    for (int i = 0; i < count; i++) {
        CXCursor cursor = clang_Cursor_getArgument(declaration, (unsigned)i);
        const char *name = text_of(clang_getCursorSpelling(cursor));
        CXType declared = clang_Cursor_isNull(cursor) ? clang_getArgType(type, (unsigned)i)
                                                      : clang_getCursorType(cursor);
        *POOL_APPEND(reader->pool, signature.parameters, signature.parameter_count) =
            read_parameter(reader, declared,
                           *name ? name : pool_printf(reader->pool, "argument%d", i + 1));
    }
    return signature;
}
