#include "core/eval/constant.h"

#include "core/eval/machine.h"

bool evaluate_constant(struct network *network, const struct expr *expr, size_t cell_count,
                       int32_t *values, uint64_t *rounds, struct span where, struct diag *diag)
{
    struct program *program = program_new(network, NULL, NULL, 0);
    entry_point entry = program_add(program, expr);
    g_autofree uint64_t *state = g_new(uint64_t, program->layout.words);
    program_initial_state(program, state);
    struct machine machine;
    machine_init(&machine, program, 0);
    machine.most_rounds -= MIN(*rounds, machine.most_rounds);
    int64_t result = machine_run(&machine, entry, state);
    bool is_endless = result == MACHINE_FAULT && machine.fault.kind == FAULT_ENDLESS;
    *rounds += is_endless ? machine.most_rounds : machine.rounds;
    if (is_endless) {
        diag_error(diag, fault_position(&machine.fault, where),
                   "the code of the constants has not ended after %d loop rounds and calls",
                   MACHINE_MAX_ROUNDS);
    } else if (result == MACHINE_FAULT) {
        g_autoptr(GString) cause = g_string_new(NULL);
        fault_describe(&machine.fault, network, cause);
        diag_error(diag, fault_position(&machine.fault, where), "%s", cause->str);
    } else {
        values[0] = (int32_t)result;
        for (size_t i = 0; i < cell_count; i++) {
            values[i] = machine_read(&machine, state, (uint32_t)((size_t)result + i));
        }
    }
    machine_clear(&machine);
    program_free(program);
    return result != MACHINE_FAULT;
}
