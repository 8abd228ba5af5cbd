#include "core/cover/declarations.h"

#include "core/cover/items.h"

#include <dlfcn.h>
#include <string.h>

enum { STUB_BUFFER_LENGTH = 64 };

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

static const char *without(const char *pattern, const char *spelling)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, spelling, 0, 0);
    g_autofree char *joined = g_strjoinv("", parts);
    return interned(joined);
}

const char *type_identity(CXType type)
{
    return without("\\b(?:const|volatile|restrict)\\b ?",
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
    return strchr(spelling, '*') ? without("(?<=\\*)(?:const ?|restrict ?)+(?=$|\\)|\\[)", spelling)
                                 : without("^const ", spelling);
}

struct member_reading {
    struct type_reader *reader;
    struct type *type;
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
        type->has_pointers |= member.type->has_pointers;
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

/* What a pointer or an array leads to, by the user's own name for it if possible. */
static CXType inner_type(CXType type)
{
    CXType inner = clang_getPointeeType(type);
    inner = inner.kind == CXType_Invalid ? clang_getArrayElementType(type) : inner;
    if (inner.kind == CXType_Invalid && type.kind == CXType_Typedef) {
        return inner_type(clang_getTypedefDeclUnderlyingType(clang_getTypeDeclaration(type)));
    }
    CXType canonical = clang_getCanonicalType(type);
    return inner.kind != CXType_Invalid || clang_equalTypes(type, canonical)
               ? inner
               : inner_type(canonical);
}

static void read_pointer(struct type_reader *reader, struct type *type, CXType target)
{
    type->kind = TYPE_POINTER;
    type->size = type->alignment = sizeof(void *);
    type->has_pointers = true;
    type->target = type_read(reader, target);
    if (is_function(target)) {
        g_array_append_val(reader->callbacks, target);
    }
}

static void read_parts(struct type_reader *reader, struct type *type, CXType declared)
{
    CXType canonical = clang_getCanonicalType(declared);
    CXCursor declaration = clang_getTypeDeclaration(canonical);
    struct member_reading reading = {reader, type};
    enum CXTypeKind kind = canonical.kind;
    if (kind == CXType_Enum) {
        kind = clang_getCanonicalType(clang_getEnumDeclIntegerType(declaration)).kind;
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
        read_pointer(reader, type, inner_type(declared));
    } else if (kind == CXType_ConstantArray && type->size > 0) {
        type->kind = TYPE_ARRAY;
        type->target = type_read(reader, inner_type(declared));
        type->has_pointers = type->target->has_pointers;
    } else if (kind == CXType_Record && type->size > 0) {
        type->kind = declaration.kind == CXCursor_UnionDecl ? TYPE_UNION : TYPE_STRUCT;
        clang_Type_visitFields(canonical, read_member, &reading);
    } else if (is_function(canonical)) {
        type->kind = TYPE_FUNCTION;
    }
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
    if (from.kind == CXType_Void &&
        (parent.kind == CXCursor_CStyleCastExpr || parent.kind == CXCursor_UnexposedExpr)) {
        CXType to = clang_getCursorType(parent);
        CXType target = clang_getCanonicalType(clang_getPointeeType(clang_getCanonicalType(to)));
        char *name = (char *)text_of(clang_getCursorSpelling(cursor));
        CXCursor declaration = clang_getTypeDeclaration(target);
        bool is_nameable = target.kind != CXType_Record ||
                           clang_getCursorSemanticParent(declaration).kind != CXCursor_FunctionDecl;
        if (target.kind > CXType_Void && !is_function(target) && is_nameable &&
            !g_hash_table_contains(reader->casts, name)) {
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
    if (!cast || type->kind != TYPE_POINTER || strcmp(type->target->identity, "void") != 0) {
        return type;
    }
    struct type *used = pool_copy(reader->pool, type, sizeof *type);
    used->target = type_read(reader, inner_type(*cast));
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
        return (struct parameter){name, type->spelling ? type->spelling : "void *", .type = type};
    }
    CXType target = is_array ? inner_type(declared) : declared;
    struct type *type = POOL_NEW(reader->pool, struct type, 1);
    const char *spelling = text_of(clang_getTypeSpelling(target));
    if (strstr(spelling, "__va_list_tag")) {
        spelling = "__typeof__(**(__builtin_va_list *)0)";
    }
    read_pointer(reader, type, target);
    type->spelling = type->identity = type_declare(reader->pool, spelling, "*");
    return (struct parameter){name, type->spelling, .type = type};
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

/* A stub fills a buffer whose length it is told, and otherwise writes one value, or as many bytes
 * as its script says. It leaves alone a struct with pointers, which is mostly a handle. */
static void plan_write(struct pool *pool, struct stub *stub, size_t index)
{
    struct parameter *parameter = &stub->signature.parameters[index];
    const struct type *target = parameter->type->target;
    bool is_void = strcmp(target->identity, "void") == 0;
    bool is_byte = target->size == 1 && target->kind == TYPE_INTEGER;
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
        } else if (!type_is_constant(inner_type(clang_getArgType(type, (unsigned)i)))) {
            stub->writes_through_pointers = signature->parameters[i].is_writable = true;
            plan_write(pool, stub, i);
        } else {
            stub->writes_through_pointers |= given->target->has_pointers;
        }
    }
}

struct stub *stub_read(struct type_reader *reader, enum stub_kind kind, const char *name,
                       CXType type, CXCursor declaration)
{
    static const char *const allocators[] = {"malloc", "calloc",        "realloc",
                                             "strdup", "aligned_alloc", NULL};
    struct pool *pool = reader->pool;
    struct stub *stub = POOL_NEW(pool, struct stub, 1);
    stub->kind = kind;
    stub->name = name;
    stub->identity = type_identity(type);
    stub->signature = signature_read(reader, type, declaration);
    if (kind == STUB_UNDEFINED) {
        const char *symbol = text_of(clang_Cursor_getMangling(declaration));
        stub->symbol = strcmp(symbol, name) != 0 ? symbol : NULL;
        stub->is_renamed = dlsym(RTLD_DEFAULT, name) != NULL;
        stub->is_allocator = g_strv_contains(allocators, name);
        stub->is_from_system = stub->is_renamed && clang_Location_isInSystemHeader(
                                                       clang_getCursorLocation(declaration));
    }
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
