#include "core/eval/reads.h"

#include <string.h>

struct marker {
    const struct program *program;
    uint64_t *bits;
    GHashTable *called; /* the bodies that have been looked at */
};

/* Marks `cells` cells from anywhere that the address may name. */
static void mark_cells(const struct marker *self, const struct expr *address, size_t cells)
{
    const struct layout *layout = &self->program->layout;
    size_t offset = 0;
    for (; address->kind == EXPR_FIELD || address->kind == EXPR_ELEMENT;
         address = address->operands[0]) {
        if (address->kind == EXPR_FIELD) {
            offset += (size_t)address->value;
        } else {
            cells += (size_t)(address->array.length - 1) * (size_t)address->array.stride;
        }
    }
    if (address->kind != EXPR_CELL) {
        memset(self->bits, 0xFF, layout->words * sizeof *self->bits);
        return;
    }
    for (size_t i = 0; i < cells; i++) {
        reads_mark_field(&layout->cells[(size_t)address->value + offset + i], self->bits);
    }
}

static void mark(const struct marker *self, const struct expr *tree)
{
    if (tree->kind == EXPR_LOAD || tree->kind == EXPR_UPDATE) {
        mark_cells(self, tree->operands[0], 1);
    } else if (tree->kind == EXPR_SAME || tree->kind == EXPR_COPY) {
        mark_cells(self, tree->operands[0], tree->cells);
        mark_cells(self, tree->operands[1], tree->cells);
    } else if (tree->kind == EXPR_AT) {
        reads_mark_field(&self->program->layout.locations[tree->at.process], self->bits);
    } else if (tree->kind == EXPR_CALL) {
        const struct expr *body = self->program->network->functions[tree->function].body;
        if (g_hash_table_add(self->called, (void *)body)) {
            mark(self, body);
        }
    }
    for (size_t i = 0; i < tree->count; i++) {
        mark(self, tree->operands[i]);
    }
}

void reads_mark(const struct program *program, const struct expr *tree, uint64_t *bits)
{
    g_autoptr(GHashTable) called = g_hash_table_new(NULL, NULL);
    struct marker self = {.program = program, .called = called};
    self.bits = bits;
    mark(&self, tree);
}
