#include "core/ctl/solver.h"

#include "parallel/checkpoint.h"
#include "parallel/transport.h"

static void number_vertex(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    vertex->value.word = (*(size_t *)context)++ << VERTEX_FLAG_BITS;
}

struct solver *solver_new(const struct findings *blank, struct graph *graph,
                          struct transport *transport, bool has_one_start)
{
    struct solver *self = g_new(struct solver, 1);
    *self = (struct solver){
        .findings = *blank,
        .graph = graph,
        .transport = transport,
        .has_one_start = has_one_start,
    };
    self->findings.solutions = g_array_new(FALSE, TRUE, sizeof(struct solution));
    self->evaluator = evaluator_new(&self->findings);
    graph_each_vertex(graph, number_vertex, &self->findings.vertex_count);
    self->end = journal_open(&self->journal, graph, &self->findings, self->evaluator.canvas.space);
    return self;
}

void solver_free(struct solver *solver)
{
    journal_close(&solver->journal);
    evaluator_free(&solver->evaluator);
    g_array_unref(solver->findings.solutions);
    g_free(solver);
}

bool solver_has_failed(const struct solver *solver)
{
    return solver->end != SEARCH_EXHAUSTED || solver->troubles[TROUBLE_ZONES] ||
           solver->troubles[TROUBLE_LEAF];
}

static void agree_on_greatest(const struct solver *self, uint64_t *values, size_t count)
{
    if (self->transport) {
        self->transport->reduce(self->transport, REDUCE_MAX, values, count);
    }
}

static void share_troubles(struct solver *self)
{
    evaluator_is_troubled(&self->evaluator);
    for (size_t i = 0; i < TROUBLES; i++) {
        self->troubles[i] = atomic_load(&self->findings.troubles[i]);
    }
    agree_on_greatest(self, self->troubles, TROUBLES);
}

enum purpose { FOR_SETS, FOR_HISTORY, FOR_ANY_POINT };

/* The formula grows as it is solved, so its identity tells how far that has come. */
static struct deed *deed_for(struct solver *self, enum purpose purpose, const struct term *term)
{
    return journal_deed(&self->journal, IDENTITY_OF(purpose, term->number,
                                                    formula_identity(self->findings.formula)));
}

static struct deed *run(struct solver *self, enum purpose purpose, const struct term *term,
                        bool claim, bool stops_at_start)
{
    struct deed *deed = deed_for(self, purpose, term);
    journal_provide(&self->journal, &deed->sets);
    if (purpose == FOR_HISTORY) {
        journal_provide(&self->journal, &deed->history);
    }
    if (!deed->is_done && !solver_has_failed(self)) {
        struct fixpoint fixpoint = {&self->findings,
                                    &self->journal.pass,
                                    term,
                                    claim,
                                    stops_at_start && self->has_one_start,
                                    deed->sets,
                                    deed->history};
        self->end = fixpoint_run(self->graph, &fixpoint);
        share_troubles(self);
    }
    journal_finish(&self->journal, deed);
    return deed;
}

static void solve(struct solver *self, const struct term *term, bool claim, bool stops_at_start);

static bool holds_somewhere(struct solver *self, const struct term *term)
{
    struct deed *deed = deed_for(self, FOR_ANY_POINT, term);
    if (!deed->is_done && !solver_has_failed(self)) {
        bool is_found = false;
        self->end =
            fixpoint_seek(self->graph, &self->findings, &self->journal.pass, term, &is_found);
        share_troubles(self);
        uint64_t anywhere = is_found;
        agree_on_greatest(self, &anywhere, 1);
        deed->is_found = anywhere;
    }
    journal_finish(&self->journal, deed);
    return deed->is_found && !solver_has_failed(self);
}

/* Time diverges on a run that can last for a while again and again (Henzinger, Nicollin, Sifakis
 * and Yovine, 1994). Any while will do, so it doubles, which saves rounds. Gains recur in the same
 * way. */
static const struct term *solve_recurring(struct solver *self, const struct term *term, bool claim)
{
    struct formula *formula = self->findings.formula;
    const struct term *kept = term->operands[0];
    int64_t longest = MAX(formula->largest_constant, 1);
    for (int64_t duration = MIN(formula->system->time_unit, longest);;
         duration = MIN(2 * duration, longest)) {
        const struct term *lasting = term->kind == TERM_GAINFUL
                                         ? formula_add_gain(formula, kept)
                                         : formula_add_lasting(formula, kept, duration);
        solve(self, lasting, claim, false);
        if (!holds_somewhere(self, formula_add_difference(formula, kept, lasting))) {
            return lasting;
        }
        const struct term *spent = kept == term->operands[0] ? kept : kept->operands[0];
        journal_spend(&self->journal,
                      g_steal_pointer(&findings_solution(&self->findings, spent)->sets));
        kept = lasting;
    }
}

static void solve(struct solver *self, const struct term *term, bool claim, bool stops_at_start)
{
    struct findings *findings = &self->findings;
    g_array_set_size(findings->solutions, findings->formula->fixpoint_count);
    if (term_is_fixpoint(term) && (findings_solution(findings, term)->sets ||
                                   findings_solution(findings, term)->equivalent)) {
        return;
    }
    for (size_t i = 0; i < term->count; i++) {
        solve(self, term->operands[i], claim != (term->kind == TERM_NOT), false);
    }
    if (term->kind == TERM_DIVERGENT || term->kind == TERM_GAINFUL) {
        const struct term *equivalent = solve_recurring(self, term, claim);
        findings_solution(findings, term)->equivalent = equivalent;
    } else if (term_is_fixpoint(term)) {
        findings_solution(findings, term)->sets =
            run(self, FOR_SETS, term, claim, stops_at_start)->sets;
    }
}

/* Gives every rank the ledger that at most one has. */
static struct ledger *share(struct solver *self, struct ledger *ledger)
{
    struct transport *transport = self->transport;
    if (transport) {
        uint64_t head[] = {ledger ? ledger->length : 0, ledger ? transport->rank : 0};
        agree_on_greatest(self, head, G_N_ELEMENTS(head));
        size_t bytes = head[0] * sizeof(uint64_t);
        g_autofree uint64_t *words = ledger ? g_memdup2(ledger->words, bytes) : g_malloc(bytes);
        if (bytes) {
            transport->broadcast(transport, (unsigned)head[1], words, bytes);
        }
        ledger_release(&ledger);
        ledger_append(self->evaluator.canvas.space, &ledger, words, head[0]);
    }
    share_troubles(self);
    return ledger;
}

static const struct vertex *find_vertex(const struct solver *self, const uint64_t *words)
{
    const struct system *system = self->findings.formula->system;
    return graph_find_vertex(self->graph, words, (uint32_t)system_tag_bytes(system) / 2);
}

struct ledger *solver_fetch(struct solver *solver, const struct term *term, bool holds,
                            const uint64_t *words)
{
    solve(solver, term, holds, false);
    const struct vertex *vertex = find_vertex(solver, words);
    struct ledger *ledger = NULL;
    if (vertex && !solver_has_failed(solver) && evaluator_enter(&solver->evaluator, vertex)) {
        points_write(&solver->evaluator.canvas, evaluate_term(&solver->evaluator, term, holds), 0,
                     &ledger);
    }
    return share(solver, ledger);
}

struct ledger *solver_fetch_history(struct solver *solver, const struct term *term,
                                    bool is_from_start, const uint64_t *words)
{
    struct solution *solution = findings_solution(&solver->findings, term);
    if (!solution->history) {
        struct deed *deed = run(solver, FOR_HISTORY, term, true, is_from_start);
        journal_release(&solver->journal, &deed->sets);
        solution->history = deed->history;
    }
    const struct vertex *vertex = find_vertex(solver, words);
    const struct ledger *kept = vertex ? solution->history[vertex_number(vertex)] : NULL;
    struct ledger *ledger = NULL;
    if (kept) {
        ledger_append(solver->evaluator.canvas.space, &ledger, kept->words, kept->length);
    }
    return share(solver, ledger);
}

bool solver_proves_at_start(struct solver *solver, const struct term *term, bool holds,
                            const uint64_t *words)
{
    if (term->kind == TERM_NOT) {
        return solver_proves_at_start(solver, term->operands[0], !holds, words);
    }
    if (term->kind == TERM_AND || term->kind == TERM_OR) {
        bool needs_one = holds == (term->kind == TERM_OR);
        for (size_t i = 0; i < term->count; i++) {
            if (solver_proves_at_start(solver, term->operands[i], holds, words) == needs_one) {
                return needs_one;
            }
        }
        return !needs_one;
    }
    solve(solver, term, holds, true);
    struct ledger *ledger = solver_fetch(solver, term, holds, words);
    struct canvas *canvas = &solver->evaluator.canvas;
    canvas->height = 0;
    struct points *points = points_new(canvas);
    EACH_ENTRY (entry, ledger) {
        points_read_foreign(canvas, points, entry);
    }
    ledger_release(&ledger);
    return points_hold_zero(canvas, points);
}
