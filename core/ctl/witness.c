/* Throughout, all points of the walker's zone give the term at hand the value that is claimed. */
#include "core/ctl/witness.h"

#include "core/ctl/walker.h"

/* Of a run that has not come back to where it was. */
enum { MAX_LASSO_STEPS = 100 * 1000 };

struct guide {
    struct solver *solver;
    struct walker walker;
    enum trace_ending ending;
    bool has_set_out;
    size_t overdue_since; /* one more than the step after which a missed deadline began; or 0 */
};

static struct points *fetch(struct guide *self, const struct term *term, bool holds)
{
    struct canvas *canvas = &self->walker.canvas;
    struct ledger *ledger = solver_fetch(self->solver, term, holds, canvas->scene->words);
    struct points *points = points_new(canvas);
    points_read(canvas, points, ledger);
    ledger_release(&ledger);
    return points;
}

static struct points *fetch_after(struct guide *self, const struct term *term, uint32_t destination)
{
    struct canvas *canvas = &self->walker.canvas;
    struct ledger *ledger =
        solver_fetch(self->solver, term, true, scene_target(canvas->scene, destination));
    struct points *points = points_new(canvas);
    EACH_ENTRY (entry, ledger) {
        points_read_foreign(canvas, points, entry);
    }
    ledger_release(&ledger);
    return points;
}

/* Tries first the states that a loop could close at. */
static bool step_into(struct guide *self, const struct term *goal, const struct points *barred)
{
    struct walker *walker = &self->walker;
    struct scene *scene = walker->canvas.scene;
    scene_list_exits(scene);
    for (int wants_marked = 1; wants_marked >= 0; wants_marked--) {
        for (uint32_t i = 0; i < scene->destination_count; i++) {
            if (walker_has_marked(walker, i) != wants_marked) {
                continue;
            }
            bool has_moved = walker_move_to(walker, i, fetch_after(self, goal, i), barred);
            walker->canvas.height--;
            if (has_moved) {
                return true;
            }
        }
    }
    return false;
}

struct option {
    uint32_t destination;
    const uint64_t *entry;
};

static int nearest_first(const void *left, const void *right)
{
    uint32_t a = entry_mark(((const struct option *)left)->entry);
    uint32_t b = entry_mark(((const struct option *)right)->entry);
    return (a > b) - (a < b);
}

static void free_ledger(void *ledger)
{
    ledger_release(&(struct ledger *){ledger});
}

/* Moves into the earliest zone of the term's history that it can. */
static bool step_nearer(struct guide *self, const struct term *until, const struct points *barred)
{
    struct canvas *canvas = &self->walker.canvas;
    g_autoptr(GPtrArray) histories = g_ptr_array_new_with_free_func(free_ledger);
    g_autoptr(GArray) options = g_array_new(FALSE, FALSE, sizeof(struct option));
    scene_list_exits(canvas->scene);
    for (uint32_t i = 0; i < canvas->scene->destination_count; i++) {
        struct ledger *history = solver_fetch_history(self->solver, until, !self->has_set_out,
                                                      scene_target(canvas->scene, i));
        g_ptr_array_add(histories, history);
        EACH_ENTRY (entry, history) {
            g_array_append_vals(options, &(struct option){i, entry}, 1);
        }
    }
    g_array_sort(options, nearest_first);
    struct points *goal = points_new(canvas);
    bool has_moved = false;
    for (size_t i = 0; !has_moved && i < options->len; i++) {
        struct option option = g_array_index(options, struct option, i);
        points_set(goal, false);
        points_read_foreign(canvas, goal, option.entry);
        has_moved = walker_move_to(&self->walker, option.destination, goal, barred);
    }
    return has_moved;
}

static bool reach_goal(struct guide *self, const struct term *until)
{
    while (!solver_has_failed(self->solver) && !self->walker.canvas.space->fault) {
        self->walker.canvas.height = 0;
        const struct points *barred = fetch(self, until->operands[0], false);
        if (walker_wait_for(&self->walker, fetch(self, until->operands[1], true), barred)) {
            return true;
        }
        if (!step_nearer(self, until, barred)) {
            break;
        }
    }
    return false;
}

static bool end_at(struct guide *self, const struct points *goal, const struct points *barred,
                   enum trace_ending ending)
{
    self->ending = ending;
    return walker_wait_for(&self->walker, goal, barred);
}

static bool try_to_end(struct guide *self, const struct term *always, const struct points *barred)
{
    struct canvas *canvas = &self->walker.canvas;
    return (always->enough &&
            end_at(self, fetch(self, always->enough, true), barred, ENDING_STATE)) ||
           end_at(self, points_idle(canvas, barred), barred, ENDING_IDLE) ||
           (always->kind == TERM_ALWAYS &&
            end_at(self, points_time_locked(canvas), barred, ENDING_TIME_LOCK));
}

/* For a TERM_DIVERGENT: lets at least one unit of time pass. */
static bool last_a_while(struct guide *self, const struct term *divergent)
{
    const struct term *lasting = findings_solution(&self->solver->findings, divergent)->equivalent;
    walker_restart_watch(&self->walker, lasting->assignments->clock);
    bool has_lasted = reach_goal(self, lasting->operands[0]);
    plan_require(self->walker.plan,
                 (struct clock_test){0, lasting->assignments->clock, dbm_weak(-1)});
    return has_lasted;
}

static bool stay_for_ever(struct guide *self, const struct term *always)
{
    struct walker *walker = &self->walker;
    const struct clock_test *watched = always->enough ? &always->enough->test : NULL;
    size_t first_step = plan_mark(walker->plan).steps;
    self->overdue_since = watched ? 1 + first_step : 0;
    self->has_set_out = true;
    while (plan_mark(walker->plan).steps - first_step < MAX_LASSO_STEPS) {
        walker->canvas.height = 0;
        const struct points *barred = fetch(self, always, false);
        if (try_to_end(self, always, barred)) {
            return true;
        }
        if (!step_into(self, always, barred)) {
            return false;
        }
        if (walker_close_loop(walker, watched)) {
            self->ending = ENDING_LOOP;
            return true;
        }
        if (always->kind == TERM_DIVERGENT && !last_a_while(self, always)) {
            return false;
        }
    }
    return false;
}

/* Whether a run can say more than the state does. */
static bool may_show(const struct term *term, bool holds)
{
    if (term_is_fixpoint(term) || term->kind == TERM_DEADLOCK) {
        return holds;
    }
    for (size_t i = 0; i < term->count; i++) {
        if (may_show(term->operands[i], holds != (term->kind == TERM_NOT))) {
            return true;
        }
    }
    return false;
}

static bool show(struct guide *self, const struct term *term, bool holds);

/* Where all operands have the value it shows one that it can, and else one that has the value. */
static bool show_list(struct guide *self, const struct term *list, bool holds)
{
    bool all_agree = holds == (list->kind == TERM_AND);
    for (size_t i = 0; i < list->count; i++) {
        const struct term *operand = list->operands[i];
        if (all_agree && may_show(operand, holds)) {
            return show(self, operand, holds);
        }
        if (!all_agree) {
            self->walker.canvas.height = 0;
            if (walker_be_in(&self->walker, fetch(self, operand, holds))) {
                return show(self, operand, holds);
            }
        }
    }
    return false;
}

static bool show(struct guide *self, const struct term *term, bool holds)
{
    if (!may_show(term, holds)) {
        return true;
    }
    bool is_there = false;
    switch (term->kind) {
    case TERM_DEADLOCK:
        self->ending = ENDING_DEADLOCK;
        return true;
    case TERM_NOT:
        return show(self, term->operands[0], !holds);
    case TERM_RESTART:
        walker_restart_watch(&self->walker, term->assignments->clock);
        return show(self, term->operands[0], holds);
    case TERM_NEXT:
        is_there = step_into(self, term->operands[0], NO_POINTS);
        break;
    case TERM_UNTIL:
        is_there = reach_goal(self, term);
        break;
    case TERM_ALWAYS:
    case TERM_DIVERGENT:
        return stay_for_ever(self, term);
    default:
        return show_list(self, term, holds);
    }
    self->has_set_out = true;
    return is_there && show(self, term->operands[term->count - 1], true);
}

struct witness witness_find(struct solver *solver, const struct term *term, bool holds,
                            size_t start)
{
    const struct formula *formula = solver->findings.formula;
    struct guide self = {solver, walker_new(formula, solver->findings.simd, start),
                         .ending = ENDING_STATE};
    struct witness witness = {0};
    bool is_shown = show(&self, term, holds) && !solver_has_failed(solver);
    if (is_shown && self.has_set_out) {
        g_autofree char *why = NULL;
        witness.trace =
            plan_solve(self.walker.plan, formula->system->network, self.ending, NULL, &why);
        is_shown = witness.trace != NULL;
    }
    if (witness.trace && self.overdue_since) {
        trace_remark_deadline(witness.trace, self.overdue_since - 1);
    }
    witness.is_missing = !is_shown;
    walker_free(&self.walker);
    return witness;
}
