#include "core/cover/solver.h"

#include "core/cover/child.h"
#include "core/cover/translation.h"

#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <unistd.h>

enum { EFFORT_OF_A_START = 20000, MICROSECONDS_PER_EFFORT = 2 };

struct reply {
    enum answer answer;
    uint64_t effort;
    uint64_t values[];
};

struct solver {
    uint64_t effort;
    Z3_context context; /* made on first use, and only ever used by children */
};

bool solver_finds_dear(const struct term *term)
{
    unsigned code = term->operation.code;
    bool multiplies = code == OP_MUL || code == OP_SMUL_WRAPS || code == OP_UMUL_WRAPS;
    return (code >= OP_FADD && code <= OP_FDIV) || (code >= OP_UDIV && code <= OP_SREM) ||
           (multiplies && !term_is_constant(term->a) && !term_is_constant(term->b));
}

struct solver *solver_new(void)
{
    return g_new0(struct solver, 1);
}

void solver_free(struct solver *solver)
{
    if (solver->context) {
        Z3_del_context(solver->context);
    }
    g_free(solver);
}

uint64_t solver_effort(const struct solver *solver)
{
    return solver->effort;
}

static uint64_t effort_of(Z3_context z3, Z3_solver solver)
{
    Z3_stats counts = Z3_solver_get_statistics(z3, solver);
    for (unsigned i = 0; i < Z3_stats_size(z3, counts); i++) {
        if (strcmp(Z3_stats_get_key(z3, counts, i), "rlimit count") == 0 &&
            Z3_stats_is_uint(z3, counts, i)) {
            return Z3_stats_get_uint_value(z3, counts, i);
        }
    }
    return 0;
}

static void decide(Z3_context z3, const struct question *question, struct reply *reply)
{
    g_autofree struct form *forms = ZEROED(struct form, question->terms->all->len);
    struct translation t = {z3, question, forms, Z3_mk_ast_vector(z3), false};
    Z3_ast_vector_inc_ref(z3, t.links);
    translation_add(&t, question->formula);
    Z3_tactic tactic = Z3_mk_tactic(z3, t.has_floats ? "qffpbv" : "qfbv");
    Z3_tactic_inc_ref(z3, tactic);
    Z3_solver solver = Z3_mk_solver_from_tactic(z3, tactic);
    Z3_solver_inc_ref(z3, solver);
    Z3_params limits = Z3_mk_params(z3);
    Z3_params_inc_ref(z3, limits);
    Z3_params_set_uint(z3, limits, Z3_mk_string_symbol(z3, "rlimit"), question->effort);
    Z3_solver_set_params(z3, solver, limits);
    Z3_solver_assert(z3, solver, forms[question->formula->number].bits);
    for (unsigned i = 0; i < Z3_ast_vector_size(z3, t.links); i++) {
        Z3_solver_assert(z3, solver, Z3_ast_vector_get(z3, t.links, i));
    }
    Z3_lbool outcome = Z3_solver_check(z3, solver);
    if (outcome == Z3_L_TRUE) {
        Z3_model model = Z3_solver_get_model(z3, solver);
        Z3_model_inc_ref(z3, model);
        translation_read_probes(&t, model, reply->values);
    }
    reply->effort = effort_of(z3, solver);
    reply->answer = outcome == Z3_L_TRUE    ? ANSWER_YES
                    : outcome == Z3_L_FALSE ? ANSWER_NO
                                            : ANSWER_UNKNOWN;
}

static void give_up(Z3_context context, Z3_error_code error)
{
    (void)context, (void)error;
    _exit(1);
}

enum answer solver_ask(struct solver *solver, const struct question *question, uint64_t *values)
{
    if (question->formula == question->terms->no) {
        return ANSWER_NO;
    }
    if (!solver->context) {
        Z3_global_param_set("memory_max_size", "4096");
        Z3_config configuration = Z3_mk_config();
        solver->context = Z3_mk_context(configuration);
        Z3_del_config(configuration);
        Z3_set_error_handler(solver->context, give_up);
    }
    size_t size = sizeof(struct reply) + question->probes->len * sizeof(uint64_t);
    struct reply *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        return ANSWER_UNKNOWN;
    }
    pid_t child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        /* Z3 does not count all of its work, so processor time backs the count up. */
        uint64_t microseconds = (uint64_t)question->effort * MICROSECONDS_PER_EFFORT;
        setitimer(ITIMER_PROF,
                  &(struct itimerval){.it_value = {(time_t)(microseconds / G_USEC_PER_SEC),
                                                   (suseconds_t)(microseconds % G_USEC_PER_SEC)}},
                  NULL);
        decide(solver->context, question, shared);
        _exit(0);
    }
    enum answer answer =
        child > 0 && child_wait(child, question->deadline) ? shared->answer : ANSWER_UNKNOWN;
    solver->effort +=
        answer == ANSWER_UNKNOWN ? question->effort : shared->effort + EFFORT_OF_A_START;
    memcpy(values, shared->values, size - sizeof(struct reply));
    munmap(shared, size);
    return answer;
}
