#include "core/lang/uppaal/scope.h"

struct scope_mark scope_enter(struct query_scope *scope)
{
    return (struct scope_mark){scope->newest, scope->level++};
}

void scope_leave(struct query_scope *scope, struct scope_mark mark)
{
    for (; scope->newest != mark.newest; scope->newest = scope->newest->older) {
        scope->newest->name->binding = scope->newest->shadowed;
    }
    scope->level = mark.level;
}

struct symbol *scope_bind(struct query_scope *scope, struct name *name, enum symbol_kind kind)
{
    struct symbol *symbol = POOL_NEW(scope->names.pool, struct symbol, 1);
    symbol->kind = kind;
    symbol->level = scope->level;
    symbol->name = name;
    symbol->shadowed = name->binding;
    symbol->older = scope->newest;
    name->binding = scope->newest = symbol;
    return symbol;
}
