#include "core/eval/program.h"

#include "core/eval/compile.h"
#include "core/eval/ranges.h"

#include <string.h>

enum { WORD_BITS = 64, OPEN_WORDS = 8 };

/* Places each field in the first of the last few words that has room, so none is split. */
struct packer {
    size_t first_word;
    GByteArray *used; /* bits, by word */
};

static struct field pack_field(struct packer *packer, struct interval values)
{
    uint32_t span = (uint32_t)(values.high - values.low);
    unsigned bits = span ? g_bit_storage(span) : 0;
    struct field field = {.low = (int32_t)values.low, .span = span, .kind = FIELD_PACKED};
    if (bits == 0) {
        return field;
    }
    GByteArray *used = packer->used;
    size_t word = MAX(packer->first_word, used->len > OPEN_WORDS ? used->len - OPEN_WORDS : 0);
    while (word < used->len && used->data[word] + bits > WORD_BITS) {
        word++;
    }
    if (word == used->len) {
        g_byte_array_append(used, &(uint8_t){0}, 1);
    }
    field.index = (uint32_t)word;
    field.shift = used->data[word];
    field.mask = (uint32_t)(((uint64_t)1 << bits) - 1);
    used->data[word] += bits;
    return field;
}

static struct field register_field(struct program *program, const struct cell *cell,
                                   enum field_kind kind)
{
    return (struct field){.index = program_new_register(program, cell->initial),
                          .low = cell->min,
                          .span = (uint32_t)((int64_t)cell->max - cell->min),
                          .kind = kind};
}

static struct interval values_of(const struct network *network, const struct ranges *ranges,
                                 uint32_t cell)
{
    return ranges ? ranges_of_cell(ranges, cell)
                  : (struct interval){network->cells[cell].min, network->cells[cell].max};
}

static void lay_out(struct program *program, const struct ranges *ranges, const bool *is_kept,
                    size_t spare_bits)
{
    const struct network *network = program->network;
    struct layout *layout = &program->layout;
    g_autoptr(GByteArray) used = g_byte_array_new();
    g_byte_array_append(used, &(uint8_t){0}, 1);
    struct packer packer = {0, used};
    layout->locations = g_new0(struct field, network->process_count + 1);
    layout->cells = g_new0(struct field, network->cell_count + 1);
    for (size_t p = 0; p < network->process_count; p++) {
        int64_t last = (int64_t)network->processes[p].location_count - 1;
        layout->locations[p] = pack_field(&packer, (struct interval){0, MAX(last, 0)});
    }
    for (uint32_t i = 0; i < network->cell_count; i++) {
        if (network->cells[i].kind == CELL_STATE) {
            layout->cells[i] = pack_field(&packer, values_of(network, ranges, i));
        } else if (network->cells[i].kind != CELL_META) {
            layout->cells[i] = register_field(program, &network->cells[i], FIELD_REGISTER);
        }
    }
    packer.first_word = layout->key_words = used->len;
    for (uint32_t i = 0; i < network->cell_count; i++) {
        if (network->cells[i].kind == CELL_META) {
            struct interval values = values_of(network, ranges, i);
            bool is_packed = values.low == values.high || (is_kept && is_kept[i]);
            layout->cells[i] = is_packed
                                   ? pack_field(&packer, values)
                                   : register_field(program, &network->cells[i], FIELD_TRANSIENT);
        }
    }
    layout->first_spare_bit = (size_t)used->len * WORD_BITS;
    layout->words = used->len + (spare_bits + WORD_BITS - 1) / WORD_BITS;
}

struct program *program_new(const struct network *network, const struct ranges *ranges,
                            const bool *is_kept, size_t spare_bits)
{
    struct program *program = g_new0(struct program, 1);
    program->network = network;
    program->code = g_array_new(FALSE, FALSE, sizeof(struct instruction));
    program->origins = g_ptr_array_new();
    program->registers = g_array_new(FALSE, FALSE, sizeof(int32_t));
    lay_out(program, ranges, is_kept, spare_bits);
    program->compiler = compiler_new(program);
    return program;
}

void program_free(struct program *program)
{
    compiler_free(program->compiler);
    g_array_unref(program->registers);
    g_ptr_array_unref(program->origins);
    g_array_unref(program->code);
    g_free(program->layout.cells);
    g_free(program->layout.locations);
    g_free(program);
}

void program_initial_state(const struct program *program, uint64_t *state)
{
    memset(state, 0, program->layout.words * sizeof *state);
    for (size_t i = 0; i < program->network->cell_count; i++) {
        const struct field *field = &program->layout.cells[i];
        if (field->kind == FIELD_PACKED) {
            uint32_t initial = (uint32_t)program->network->cells[i].initial;
            field_set_bits(field, state, initial - (uint32_t)field->low);
        }
    }
}
