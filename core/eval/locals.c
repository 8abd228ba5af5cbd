#include "core/eval/locals.h"

bool address_may_be_local(const struct network *network, const struct expr *address)
{
    while (address->kind == EXPR_ELEMENT || address->kind == EXPR_FIELD) {
        address = address->operands[0];
    }
    return address->kind != EXPR_CELL || network->cells[address->value].kind == CELL_LOCAL;
}

static bool passes_local(const struct network *network, const struct expr *call)
{
    const struct function *function = &network->functions[call->function];
    for (size_t i = 0; i < call->count; i++) {
        if (network->cells[function->parameters[i]].kind == CELL_REFERENCE &&
            address_may_be_local(network, call->operands[i])) {
            return true;
        }
    }
    return false;
}

static uint32_t cells_accessed(const struct expr *access)
{
    return access->kind == EXPR_COPY || access->kind == EXPR_SAME ? access->cells : 1;
}

bool may_write_local(const struct network *network, const struct expr *code, uint32_t local)
{
    if (!(code->traits & TRAIT_EFFECT)) {
        return false;
    }
    if (code->kind == EXPR_STORE || code->kind == EXPR_UPDATE || code->kind == EXPR_COPY) {
        const struct expr *address = code->operands[0];
        if (address->kind == EXPR_CELL ? local - (uint32_t)address->value < cells_accessed(code)
                                       : address_may_be_local(network, address)) {
            return true;
        }
    }
    if ((code->kind == EXPR_FOR_EACH && (uint32_t)code->value == local) ||
        (code->kind == EXPR_CALL && passes_local(network, code))) {
        return true;
    }
    for (size_t i = 0; i < code->count; i++) {
        if (may_write_local(network, code->operands[i], local)) {
            return true;
        }
    }
    return false;
}

static bool note_read(const struct network *network, const struct expr *address, uint32_t cells,
                      GHashTable *read)
{
    if (!address_may_be_local(network, address)) {
        return true;
    }
    for (uint32_t i = 0; address->kind == EXPR_CELL && i < cells; i++) {
        g_hash_table_add(read, GUINT_TO_POINTER((uint32_t)address->value + i));
    }
    return address->kind == EXPR_CELL;
}

/* False if some local is read through an address that is not known. */
static bool collect_reads(const struct network *network, const struct expr *code, GHashTable *read)
{
    bool reads_first =
        code->kind == EXPR_LOAD || code->kind == EXPR_UPDATE || code->kind == EXPR_SAME;
    bool reads_second = code->kind == EXPR_COPY || code->kind == EXPR_SAME;
    if ((reads_first && !note_read(network, code->operands[0], cells_accessed(code), read)) ||
        (reads_second && !note_read(network, code->operands[1], code->cells, read)) ||
        (code->kind == EXPR_CALL && passes_local(network, code))) {
        return false;
    }
    for (size_t i = 0; i < code->count; i++) {
        if (!collect_reads(network, code->operands[i], read)) {
            return false;
        }
    }
    return true;
}

static bool is_dead_store(const struct network *network, const struct expr *code, GHashTable *read)
{
    if (code->kind != EXPR_STORE || code->operands[0]->kind != EXPR_CELL ||
        code->operands[1]->kind != EXPR_CONSTANT) {
        return false;
    }
    const struct cell *cell = &network->cells[code->operands[0]->value];
    return cell->kind == CELL_LOCAL && cell_holds(cell, code->operands[1]->value) &&
           !g_hash_table_contains(read, GINT_TO_POINTER(code->operands[0]->value));
}

static const struct expr *drop_stores(struct network *network, const struct expr *code,
                                      GHashTable *read)
{
    if (!(code->traits & TRAIT_EFFECT) || code->count == 0) {
        return code;
    }
    if (is_dead_store(network, code, read)) {
        return code->operands[1];
    }
    g_autofree const struct expr **operands = g_new(const struct expr *, code->count);
    for (size_t i = 0; i < code->count; i++) {
        operands[i] = drop_stores(network, code->operands[i], read);
    }
    return expr_with_operands(network, code, operands);
}

const struct expr *without_dead_stores(struct network *network, const struct expr *code)
{
    if (!(code->traits & TRAIT_EFFECT)) {
        return code;
    }
    g_autoptr(GHashTable) read = g_hash_table_new(NULL, NULL);
    return collect_reads(network, code, read) ? drop_stores(network, code, read) : code;
}
