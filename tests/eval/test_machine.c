/* Compiled, specialised and range-packed code against a direct reading of the trees. */
#include "core/eval/machine.h"
#include "core/eval/ranges.h"
#include "core/eval/specialize.h"
#include "tests/eval/random_code.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

enum { NETWORKS = 4000, STEPS = 30 };

struct reference {
    const struct network *network;
    int32_t *cells;
    uint32_t result; /* the cell that `return` sets */
    bool has_failed, has_returned;
};

static int32_t interpret(struct reference *self, const struct expr *expr);

static bool has_stopped(const struct reference *self)
{
    return self->has_failed || self->has_returned;
}

static int32_t put(struct reference *self, uint32_t cell, int32_t value)
{
    self->has_failed |= !cell_holds(&self->network->cells[cell], value);
    return self->cells[cell] = value;
}

static int32_t calculate(struct reference *self, enum operation op, int32_t left, int32_t right)
{
    int32_t result = 0;
    self->has_failed |= !arithmetic_apply(op, left, right, &result);
    return result;
}

static int32_t call(struct reference *self, const struct function *function,
                    const int32_t *arguments)
{
    for (size_t i = 0; i < function->parameter_count; i++) {
        put(self, function->parameters[i], arguments[i]);
    }
    uint32_t outer = self->result;
    self->result = function->result;
    interpret(self, function->body);
    self->result = outer;
    self->has_returned = false;
    return self->cells[function->result];
}

static int32_t interpret_strict(struct reference *self, const struct expr *expr, const int32_t *in)
{
    switch (expr->kind) {
    case EXPR_LOAD:
        return self->cells[in[0]];
    case EXPR_REFERENCE:
        return self->cells[expr->value];
    case EXPR_BINARY:
        return calculate(self, expr->op, in[0], in[1]);
    case EXPR_NOT:
        return !in[0];
    case EXPR_ELEMENT:
        self->has_failed |= in[1] < 0 || in[1] >= expr->array.length;
        return self->has_failed ? 0 : in[0] + in[1];
    case EXPR_STORE:
        return put(self, in[0], in[1]);
    case EXPR_UPDATE: {
        int32_t old = self->cells[in[0]];
        int32_t result = put(self, in[0], calculate(self, expr->update.op, old, in[1]));
        return expr->update.gives_old ? old : result;
    }
    case EXPR_COPY:
        for (uint32_t i = 0; i < expr->cells; i++) {
            put(self, in[0] + i, self->cells[in[1] + i]);
        }
        return 0;
    case EXPR_CALL:
        return call(self, &self->network->functions[expr->function], in);
    case EXPR_RETURN:
        self->has_returned = true;
        return put(self, self->result, in[0]);
    default:
        return expr->value;
    }
}

static int32_t interpret(struct reference *self, const struct expr *expr)
{
    const struct expr *const *operands = expr->operands;
    int32_t in[3] = {0};
    if (has_stopped(self)) {
        return 0;
    }
    switch (expr->kind) {
    case EXPR_AND:
    case EXPR_OR:
        for (size_t i = 0; i < expr->count; i++) {
            if ((interpret(self, operands[i]) != 0) == (expr->kind == EXPR_OR)) {
                return expr->kind == EXPR_OR;
            }
        }
        return expr->kind == EXPR_AND;
    case EXPR_CONDITIONAL:
        return interpret(self, operands[interpret(self, operands[0]) ? 1 : 2]);
    case EXPR_SEQUENCE:
        for (size_t i = 0; i < expr->count; i++) {
            in[0] = interpret(self, operands[i]);
        }
        return in[0];
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
        for (bool is_due = expr->kind == EXPR_DO_WHILE;
             (is_due || interpret(self, operands[0])) && !has_stopped(self); is_due = false) {
            interpret(self, operands[1]);
        }
        return 0;
    case EXPR_FOR_EACH:
        for (int32_t i = 0; i <= self->network->cells[expr->value].max; i++) {
            self->cells[expr->value] = i;
            interpret(self, operands[0]);
        }
        return 0;
    default:
        for (size_t i = 0; i < expr->count; i++) {
            in[i] = interpret(self, operands[i]);
        }
        return has_stopped(self) ? 0 : interpret_strict(self, expr, in);
    }
}

/* Takes random edges in both. Returns how many were taken without an error. */
static size_t compare_walks(uint32_t seed, const struct network *plain, const struct network *tuned)
{
    const struct process *process = tuned->processes;
    struct ranges *ranges = ranges_new(tuned, NULL, 0);
    struct program *program = program_new(tuned, ranges, NULL, 0);
    g_autofree entry_point *entries = g_new(entry_point, 2 * process->edge_count);
    for (size_t i = 0; i < process->edge_count; i++) {
        entries[2 * i] = program_add(program, process->edges[i].guard);
        entries[2 * i + 1] = program_add(program, process->edges[i].update);
    }
    struct machine machine;
    machine_init(&machine, program, 0);
    uint64_t state = 0;
    assert_int_equal(program->layout.words, 1);
    program_initial_state(program, &state);
    g_autofree int32_t *cells = g_new0(int32_t, plain->cell_count);
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    size_t taken = 0;
    for (int step = 0; step < STEPS; step++) {
        size_t edge = (size_t)g_rand_int_range(random, 0, (int32_t)process->edge_count);
        g_autofree int32_t *next = g_memdup2(cells, plain->cell_count * sizeof *cells);
        struct reference reference = {.network = plain, .cells = next};
        uint64_t target = state;
        bool is_enabled = interpret(&reference, plain->processes->edges[edge].guard);
        int64_t outcome = machine_run(&machine, entries[2 * edge], &target);
        if (!reference.has_failed && outcome != MACHINE_FAULT) {
            assert_int_equal(outcome != 0, is_enabled);
            if (!is_enabled) {
                continue;
            }
            interpret(&reference, plain->processes->edges[edge].update);
            outcome = machine_run(&machine, entries[2 * edge + 1], &target);
        }
        if (reference.has_failed != (outcome == MACHINE_FAULT)) {
            fail_msg("seed %u: only one evaluation fails", seed);
        }
        for (uint32_t i = 0; !reference.has_failed && plain->cells[i].kind == CELL_STATE; i++) {
            if (machine_read(&machine, &target, i) != next[i]) {
                fail_msg("seed %u: cell %u differs", seed, i);
            }
            cells[i] = next[i];
        }
        state = reference.has_failed ? state : target;
        taken += !reference.has_failed;
    }
    machine_clear(&machine);
    program_free(program);
    ranges_free(ranges);
    return taken;
}

static void compare_all(int specializations)
{
    size_t taken = 0;
    for (uint32_t seed = 0; seed < NETWORKS; seed++) {
        struct network *plain = random_code_network(seed);
        struct network *tuned = random_code_network(seed);
        for (int i = 0; i < specializations; i++) {
            specialize_network(tuned);
        }
        taken += compare_walks(seed, plain, tuned);
        network_free(plain);
        network_free(tuned);
    }
    assert_true(taken > NETWORKS * STEPS / 5);
}

static void compiled_code_does_what_its_tree_says(void **state)
{
    (void)state;
    compare_all(0);
}

static void specialisation_keeps_values_and_errors(void **state)
{
    (void)state;
    compare_all(1);
}

static void a_network_can_be_specialised_again(void **state)
{
    (void)state;
    compare_all(2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(compiled_code_does_what_its_tree_says),
        cmocka_unit_test(specialisation_keeps_values_and_errors),
        cmocka_unit_test(a_network_can_be_specialised_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
