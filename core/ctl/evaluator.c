#include "core/ctl/evaluator.h"

#include "parallel/checkpoint.h"
#include "parallel/machine.h"

static bool must_halt(const struct findings *findings)
{
    struct checkpoint *checkpoint = findings->is_in_series ? findings->limits->checkpoint : NULL;
    return search_settings_halt(findings->limits, machine_seconds() - findings->start) !=
               SEARCH_EXHAUSTED &&
           !(checkpoint && checkpoint_is_patient(checkpoint));
}

static bool is_cancelled(const void *context)
{
    struct findings *findings = (struct findings *)context;
    if (atomic_fetch_sub_explicit(&findings->patience, 1, memory_order_relaxed) <= 0) {
        atomic_store(&findings->troubles[TROUBLE_RAGGED], 1);
        return true;
    }
    return must_halt(findings);
}

/* Code that is cut short spoils the results just as zones do. */
static bool code_goes_on(void *context)
{
    struct zone_space *space = context;
    if (must_halt(space->cancel_context)) {
        space->fault = ZONE_FAULT_CANCELLED;
    }
    return space->fault != ZONE_FAULT_CANCELLED;
}

struct evaluator evaluator_new(struct findings *findings)
{
    struct canvas canvas =
        canvas_new(findings->formula, findings->simd, findings->lane_bytes, findings->outlines);
    canvas.space->is_cancelled = is_cancelled;
    canvas.space->cancel_context = findings;
    canvas.scene->expander->machine.goes_on = code_goes_on;
    canvas.scene->expander->machine.context = canvas.space;
    return (struct evaluator){.findings = findings, .canvas = canvas};
}

void evaluator_free(struct evaluator *evaluator)
{
    evaluator_is_troubled(evaluator);
    canvas_free(&evaluator->canvas);
}

bool evaluator_enter(struct evaluator *evaluator, const struct vertex *vertex)
{
    struct scene *scene = evaluator->canvas.scene;
    scene_enter(scene, vertex->words, vertex->words + scene->system->key_words);
    evaluator->vertex = vertex_number(vertex);
    evaluator->canvas.height = 0;
    return scene_is_reached(scene);
}

static void report(struct evaluator *self, enum trouble trouble, uint64_t value)
{
    atomic_store(&self->findings->troubles[trouble], value);
    self->has_failed = true;
}

bool evaluator_is_troubled(struct evaluator *evaluator)
{
    if (evaluator->canvas.space->fault) {
        report(evaluator, TROUBLE_ZONES, evaluator->canvas.space->fault);
    }
    return evaluator->has_failed;
}

static struct points *evaluate_code(struct evaluator *self, const struct term *term)
{
    struct scene *scene = self->canvas.scene;
    struct machine *machine = &scene->expander->machine;
    struct points *points = points_new(&self->canvas);
    machine->step++;
    int64_t holds = machine_run(machine, term->code, scene->words);
    if (holds == MACHINE_FAULT) {
        report(self, TROUBLE_LEAF, 1 + term->number);
        if (lesson_of(&machine->fault)) {
            report(self, TROUBLE_LESSON, lesson_of(&machine->fault));
        }
        return points;
    }
    /* Surveying the scene runs the machine again. One constraint is at most two tests. */
    struct clock_test tests[2];
    size_t count = machine->test_count;
    g_assert(count <= G_N_ELEMENTS(tests));
    for (size_t i = 0; i < count; i++) {
        tests[i] = machine->tests[i];
    }
    points->is_all = holds;
    for (size_t i = 0; i < count; i++) {
        points_constrain(&self->canvas, points, tests[i]);
    }
    return points;
}

/* Operands after one that decides the whole vertex are not evaluated, and cannot fail. */
static struct points *evaluate_list(struct evaluator *self, const struct term *term, bool holds)
{
    struct canvas *canvas = &self->canvas;
    bool needs_all = holds == (term->kind == TERM_AND);
    struct points *points = evaluate_term(self, term->operands[0], holds);
    for (size_t i = 1; i < term->count && !(needs_all ? points_are_none(points) : points->is_all);
         i++) {
        const struct points *next = evaluate_term(self, term->operands[i], holds);
        if (needs_all) {
            points_intersect(canvas, points, next);
        } else {
            points_unite(canvas, points, next);
            points_tidy(canvas, points);
        }
        canvas->height--;
    }
    return points;
}

/* Gives where the term has the value that is cheaper to find, and sets `*holds` to that. */
static struct points *evaluate_innermost(struct evaluator *self, const struct term *term,
                                         bool *holds)
{
    *holds = term->kind != TERM_DEADLOCK && term->kind != TERM_ALWAYS;
    if (term->kind == TERM_DEADLOCK) {
        return points_live(&self->canvas);
    }
    if (term->kind == TERM_CODE) {
        return evaluate_code(self, term);
    }
    if (term->kind == TERM_SOME_WATCHES) {
        struct points *points = evaluate_term(self, term->operands[0], true);
        points_free_watches(&self->canvas, points);
        return points;
    }
    struct points *points = points_new(&self->canvas);
    points->is_all = !term_is_fixpoint(term);
    if (term->kind == TERM_WATCH) {
        points_constrain(&self->canvas, points, term->test);
    } else if (term_is_fixpoint(term)) {
        points_read(&self->canvas, points,
                    findings_solution(self->findings, term)->sets[self->vertex]);
    }
    return points;
}

struct points *evaluate_term(struct evaluator *evaluator, const struct term *term, bool holds)
{
    struct points *points = NULL;
    bool is_where_it_holds = true;
    switch (term->kind) {
    case TERM_NOT:
        return evaluate_term(evaluator, term->operands[0], !holds);
    case TERM_AND:
    case TERM_OR:
        return evaluate_list(evaluator, term, holds);
    case TERM_DIVERGENT:
    case TERM_GAINFUL:
        return evaluate_term(evaluator, findings_solution(evaluator->findings, term)->equivalent,
                             holds);
    case TERM_RESTART:
        points = evaluate_term(evaluator, term->operands[0], holds);
        points_before_restart(&evaluator->canvas, points, term);
        return points;
    default:
        points = evaluate_innermost(evaluator, term, &is_where_it_holds);
        if (is_where_it_holds != holds) {
            points_complement(&evaluator->canvas, points);
        }
        return points;
    }
}
