#include "core/scan/controller.h"

struct controller *controller_new(const struct scan_program *program,
                                  const struct scan_question *question)
{
    struct controller *controller = g_new(struct controller, 1);
    *controller = (struct controller){program,
                                      question,
                                      g_new(int64_t, program->cell_count),
                                      g_new(int64_t, program->cell_count),
                                      g_new(uint32_t, program->cell_count),
                                      .passed_over = NO_INSTRUCTION,
                                      .renewed = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    for (uint32_t i = 0; i < program->cell_count; i++) {
        const struct scan_cell *cell = &program->cells[i];
        controller->values[i] = cell->initial;
        controller->inputs[i] = cell->kind == SCAN_INPUT
                                    ? CLAMP(0, cell->range.low, cell->range.high)
                                : cell->kind == SCAN_PINNED ? cell->initial
                                                            : 0;
        controller->writer[i] = NO_INSTRUCTION;
        if (cell->kind != SCAN_STATE) {
            g_array_append_val(controller->renewed, i);
        }
    }
    return controller;
}

void controller_free(struct controller *controller)
{
    g_free(controller->values);
    g_free(controller->inputs);
    g_free(controller->writer);
    g_array_unref(controller->renewed);
    g_free(controller);
}

static uint32_t selected(const struct controller *controller, int64_t selection, int64_t position)
{
    return controller->program->selections[selection].cells[position];
}

static int64_t evaluate(const struct controller *controller, uint32_t number)
{
    const struct term *term = &controller->program->terms.items[number];
    if (term->kind <= TERM_CELL) {
        return term->kind == TERM_CELL ? controller->values[term->value] : term->value;
    }
    int64_t first = evaluate(controller, term->operands[0]);
    switch (term->kind) {
    case TERM_ELEMENT:
        return controller->values[selected(controller, term->value, first)];
    case TERM_IF:
        return evaluate(controller, term->operands[first ? 1 : 2]);
    case TERM_NOT:
        return !first;
    case TERM_AND:
        return first && evaluate(controller, term->operands[1]);
    case TERM_OR:
        return first || evaluate(controller, term->operands[1]);
    default:
        return value_apply(term, first, evaluate(controller, term->operands[1]));
    }
}

static void begin_scan(struct controller *controller, int64_t delay)
{
    for (size_t i = 0; i < controller->renewed->len; i++) {
        uint32_t cell = g_array_index(controller->renewed, uint32_t, i);
        controller->values[cell] = controller->program->cells[cell].kind == SCAN_AGE
                                       ? MIN(controller->values[cell] + delay, SCAN_MAX_AGE)
                                       : controller->inputs[cell];
    }
}

static void store(struct controller *controller, uint32_t at)
{
    const struct scan_instruction *instruction = &controller->program->code[at];
    uint32_t cell = instruction->target;
    if (instruction->kind == DO_STORE) {
        cell = selected(controller, cell, evaluate(controller, instruction->position));
    }
    controller->values[cell] = evaluate(controller, instruction->value);
    controller->writer[cell] = at;
}

uint32_t controller_scan(struct controller *controller, int64_t delay)
{
    const struct scan_program *program = controller->program;
    uint32_t failure = NO_INSTRUCTION;
    uint32_t turns = 0;
    begin_scan(controller, delay);
    for (uint32_t at = 0, next; at != controller->question->end;
         at = scan_continue(program, controller->question, next)) {
        const struct scan_instruction *instruction = &program->code[at];
        next = at + 1;
        controller->steps++;
        if (instruction->kind == DO_JUMP) {
            next = evaluate(controller, instruction->condition) ? instruction->target : next;
            if (next <= at && ++turns >= SCAN_MAX_TURNS) {
                return at;
            }
        } else if (instruction->kind != DO_SPOIL) {
            if (instruction->kind == DO_CHECK && evaluate(controller, instruction->condition)) {
                bool is_sought = !controller->is_sought || controller->is_sought[at];
                uint32_t *first = is_sought ? &failure : &controller->passed_over;
                *first = *first == NO_INSTRUCTION ? at : *first;
            }
            store(controller, at);
        }
    }
    return failure;
}

bool controller_is_assumed(const struct controller *controller, uint32_t failure)
{
    const struct scan_program *program = controller->program;
    bool is_endless = failure != NO_INSTRUCTION && program->code[failure].kind == DO_JUMP;
    return controller->values[is_endless ? program->are_inputs_assumed : program->is_assumed];
}
