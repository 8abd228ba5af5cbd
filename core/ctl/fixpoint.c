/* Each vertex has a set that only grows: the points that are won, or for EG those that are lost. It
 * tells its predecessors the zones that are new. They file them, and work through all that has come
 * when it is their turn to tell. Whole sets travel along certain edges without any work on zones.
 *
 * The sets on the way to a fixpoint can be far more ragged than the last. So zones with few bounds
 * are told first, to the end, and most of the others are absorbed before their turn comes. */
#include "core/ctl/fixpoint.h"

#include "core/ctl/key_space.h"
#include "parallel/attractor.h"
#include "parallel/transport.h"

enum vertex_flag {
    FLAG_SETTLED = 1,      /* no news can change it */
    FLAG_UNRESTRICTED = 2, /* the left operand of an until holds at all its points */
    FLAG_STALE = 4,        /* its set does not reflect its inbox yet */
    FLAG_WITHHOLDS = 8,    /* its set has zones that were too small to tell */
};

enum { LEAST_NEWS_WORDS = 512 };

struct run {
    struct fixpoint fixpoint;
    size_t news_words;
    atomic_bool is_decided;
};

struct worker {
    struct run *run;
    struct evaluator evaluator;
};

static struct desk *desk_of(const struct worker *self, const struct vertex *vertex)
{
    return &self->run->fixpoint.pass->desks[vertex_number(vertex)];
}

static enum term_kind kind_of(const struct worker *self)
{
    return self->run->fixpoint.term->kind;
}

static void post(struct worker *self, struct vertex *vertex, const struct ledger *zones)
{
    struct pass *pass = self->run->fixpoint.pass;
    EACH_ENTRY (entry, zones) {
        if (entry_bound_count(entry) <= pass->most_bounds) {
            ledger_append(self->evaluator.canvas.space, &desk_of(self, vertex)->outbox, entry,
                          entry_length(entry));
        } else if (!(vertex->value.word & FLAG_WITHHOLDS)) {
            vertex->value.word |= FLAG_WITHHOLDS;
            atomic_store_explicit(&pass->has_withheld, true, memory_order_relaxed);
        }
    }
}

/* Stores a larger set, of which `fresh` covers all that is new. */
static void record(struct worker *self, struct vertex *vertex, const struct points *known,
                   const struct points *fresh)
{
    const struct fixpoint *fixpoint = &self->run->fixpoint;
    struct canvas *canvas = &self->evaluator.canvas;
    struct desk *desk = desk_of(self, vertex);
    size_t number = vertex_number(vertex);
    ledger_release(&fixpoint->sets[number]);
    points_write(canvas, known, 0, &fixpoint->sets[number]);
    if (known->is_all) {
        vertex->value.word =
            (vertex->value.word | FLAG_SETTLED) & ~(uint64_t)(FLAG_STALE | FLAG_WITHHOLDS);
        ledger_release(&desk->inbox);
    }
    if (known->is_all && kind_of(self) != TERM_NEXT) {
        ledger_release(&desk->outbox);
        points_write(canvas, known, 0, &desk->outbox);
    } else if (kind_of(self) != TERM_NEXT) {
        struct ledger *zones = NULL;
        points_write(canvas, fresh, 0, &zones);
        post(self, vertex, zones);
        ledger_release(&zones);
    }
    if (fixpoint->history) {
        points_write(canvas, fresh, desk->distance, &fixpoint->history[number]);
    }
    if (fixpoint->stops_at_start && vertex_is_root(vertex) && points_hold_zero(canvas, known)) {
        atomic_store(&self->run->is_decided, true);
    }
}

static struct points *known_points(struct worker *self)
{
    struct canvas *canvas = &self->evaluator.canvas;
    struct points *known = points_new(canvas);
    points_read(canvas, known, self->run->fixpoint.sets[self->evaluator.vertex]);
    return known;
}

/* Adds to the set of the vertex, which is `known`. Zones are joined before they are told. */
static void grow(struct worker *self, struct vertex *vertex, const struct points *known,
                 struct points *added)
{
    struct canvas *canvas = &self->evaluator.canvas;
    struct zone_space *space = canvas->space;
    if (!added->is_all && federation_includes(space, &known->zones, &added->zones)) {
        return;
    }
    points_unite(canvas, added, known);
    points_tidy(canvas, added);
    struct points *fresh = points_new(canvas);
    fresh->is_all = added->is_all;
    for (size_t i = 0; !added->is_all && i < added->zones.count; i++) {
        const struct zone *zone = federation_zone(space, &added->zones, i);
        if (!federation_includes_zone(space, &known->zones, zone)) {
            federation_add(space, &fresh->zones, zone);
        }
    }
    record(self, vertex, added, fresh);
}

/* Makes a set for each destination, and returns the height of the first on the canvas. */
static size_t read_inbox(struct canvas *canvas, const struct desk *desk)
{
    size_t first = canvas->height;
    scene_list_exits(canvas->scene);
    for (size_t i = 0; i < canvas->scene->destination_count; i++) {
        points_new(canvas);
    }
    EACH_ENTRY (entry, desk->inbox) {
        if (entry_mark(entry) >= canvas->scene->destination_count) {
            canvas->space->fault = ZONE_FAULT_CANCELLED; /* it comes from a falsified checkpoint */
            break;
        }
        points_read_foreign(canvas, canvas->sets->pdata[first + entry_mark(entry)], entry);
    }
    return first;
}

/* Goes back through the loops of the state, each from what the last one gave. Side by side, n loops
 * that each set a clock would make a zone for every subset before one absorbs them all. */
static void chain_loops(struct canvas *canvas, struct points *won, const struct points *barred)
{
    const struct scene *scene = canvas->scene;
    struct points *before = points_new(canvas);
    uint32_t first = scene_first_loop(scene);
    for (uint32_t k = first; k != NO_EXIT && !won->is_all; k = scene->exits[k].next) {
        points_set(before, false);
        points_add_before_exit(canvas, before, &scene->exits[k], won);
        points_subtract(canvas, before, barred);
        points_unite(canvas, won, before);
    }
    if (first != NO_EXIT) {
        points_before_delay(canvas, won, barred);
    }
}

static void win(struct worker *self, struct vertex *vertex)
{
    struct canvas *canvas = &self->evaluator.canvas;
    const struct scene *scene = canvas->scene;
    struct desk *desk = desk_of(self, vertex);
    size_t heard = read_inbox(canvas, desk);
    ledger_release(&desk->inbox);
    struct points *won = points_new(canvas);
    for (size_t i = 0; i < scene->destination_count; i++) {
        for (uint32_t k = scene->destinations[i].first_exit; k != NO_EXIT;
             k = scene->exits[k].next) {
            points_add_before_exit(canvas, won, &scene->exits[k], canvas->sets->pdata[heard + i]);
        }
    }
    const struct fixpoint *fixpoint = &self->run->fixpoint;
    const struct points *barred =
        vertex->value.word & FLAG_UNRESTRICTED
            ? NO_POINTS
            : evaluate_term(&self->evaluator, fixpoint->term->operands[0], false);
    points_before_delay(canvas, won, barred);
    /* A history must have each step. */
    if (kind_of(self) == TERM_UNTIL && !fixpoint->history) {
        chain_loops(canvas, won, barred);
    }
    grow(self, vertex, known_points(self), won);
}

/* The points at which an action leads to one that is not lost. Also compacts the inbox. */
static struct points *find_escapes(struct canvas *canvas, struct desk *desk, size_t heard)
{
    const struct scene *scene = canvas->scene;
    struct points *escapes = points_new(canvas);
    struct points *open = points_new(canvas);
    struct points *closed = points_new(canvas);
    ledger_release(&desk->inbox);
    for (uint32_t i = 0; i < scene->destination_count; i++) {
        const struct points *lost = canvas->sets->pdata[heard + i];
        points_write_foreign(canvas, lost, i, &desk->inbox);
        for (uint32_t k = scene->destinations[i].first_exit; !lost->is_all && k != NO_EXIT;
             k = scene->exits[k].next) {
            points_set(open, false);
            points_set(closed, false);
            points_add_guard(canvas, open, &scene->exits[k]);
            points_add_before_exit(canvas, closed, &scene->exits[k], lost);
            points_subtract(canvas, open, closed);
            points_unite(canvas, escapes, open);
        }
    }
    return escapes;
}

static uint32_t find_refuge(const struct canvas *canvas, size_t heard)
{
    for (uint32_t i = 0; i < canvas->scene->destination_count; i++) {
        if (canvas->scene->destinations[i].is_certain &&
            points_are_none(canvas->sets->pdata[heard + i])) {
            return i;
        }
    }
    return NO_EXIT;
}

static void lose(struct worker *self, struct vertex *vertex)
{
    struct canvas *canvas = &self->evaluator.canvas;
    struct desk *desk = desk_of(self, vertex);
    const struct points *known = known_points(self);
    struct points *lasting = points_idle(canvas, known);
    if (lasting->is_all) {
        vertex->value.word |= FLAG_SETTLED;
        return;
    }
    size_t heard = read_inbox(canvas, desk);
    desk->refuge = points_are_none(known) ? find_refuge(canvas, heard) : NO_EXIT;
    if (desk->refuge != NO_EXIT) {
        return;
    }
    points_unite(canvas, lasting, find_escapes(canvas, desk, heard));
    points_unite(canvas, lasting, points_time_locked(canvas));
    points_tidy(canvas, lasting);
    points_before_delay(canvas, lasting, known);
    points_tidy(canvas, lasting);
    points_complement(canvas, lasting);
    grow(self, vertex, known, lasting);
}

static void seed_next(struct worker *self, struct vertex *vertex, const struct term *term)
{
    vertex->value.word |= FLAG_UNRESTRICTED;
    points_write(&self->evaluator.canvas, evaluate_term(&self->evaluator, term->operands[0], true),
                 0, &desk_of(self, vertex)->outbox);
}

static void seed_until(struct worker *self, struct vertex *vertex, const struct term *term)
{
    struct canvas *canvas = &self->evaluator.canvas;
    struct points *won = evaluate_term(&self->evaluator, term->operands[1], true);
    if (!won->is_all) {
        const struct points *barred = evaluate_term(&self->evaluator, term->operands[0], false);
        vertex->value.word |= points_are_none(barred) ? FLAG_UNRESTRICTED
                              : barred->is_all        ? FLAG_SETTLED
                                                      : 0;
        points_before_delay(canvas, won, barred);
    }
    grow(self, vertex, points_new(canvas), won);
}

static void seed_always(struct worker *self, struct vertex *vertex, const struct term *term)
{
    struct canvas *canvas = &self->evaluator.canvas;
    struct points *lost = evaluate_term(&self->evaluator, term->operands[0], false);
    grow(self, vertex, points_new(canvas), lost);
    if (!(vertex->value.word & FLAG_SETTLED)) {
        lose(self, vertex);
    }
}

static void seed_unknown(struct worker *self, struct vertex *vertex)
{
    const struct fixpoint *fixpoint = &self->run->fixpoint;
    if (fixpoint->claim == (kind_of(self) == TERM_ALWAYS) &&
        outlines_end_at(fixpoint->findings->outlines, vertex->words)) {
        points_write(&self->evaluator.canvas, ALL_POINTS, 0, &desk_of(self, vertex)->outbox);
    }
}

static enum change conclude(struct worker *self, bool has_changed)
{
    if (evaluator_is_troubled(&self->evaluator) ||
        atomic_load_explicit(&self->run->is_decided, memory_order_relaxed)) {
        return CHANGE_FAILED;
    }
    return has_changed ? CHANGE_MADE : CHANGE_NONE;
}

static enum change seed(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    struct worker *self = context;
    const struct term *term = self->run->fixpoint.term;
    vertex->value.word = vertex_number(vertex) << VERTEX_FLAG_BITS;
    if (!evaluator_enter(&self->evaluator, vertex)) {
        seed_unknown(self, vertex);
    } else if (term->kind == TERM_NEXT) {
        seed_next(self, vertex, term);
    } else if (term->kind == TERM_UNTIL) {
        seed_until(self, vertex, term);
    } else {
        seed_always(self, vertex, term);
    }
    return conclude(self, desk_of(self, vertex)->outbox != NULL);
}

static enum change seed_again(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    struct worker *self = context;
    if (vertex->value.word & FLAG_WITHHOLDS) {
        vertex->value.word &= ~(uint64_t)FLAG_WITHHOLDS;
        post(self, vertex, self->run->fixpoint.sets[vertex_number(vertex)]);
    }
    return conclude(self, desk_of(self, vertex)->outbox != NULL);
}

/* News is the teller's distance, then entries. */
static size_t take(void *context, struct vertex *vertex, void *bytes, bool *has_more)
{
    struct worker *self = context;
    struct desk *desk = desk_of(self, vertex);
    if (vertex->value.word & FLAG_STALE) {
        vertex->value.word &= ~(uint64_t)FLAG_STALE;
        evaluator_enter(&self->evaluator, vertex);
        (kind_of(self) == TERM_ALWAYS ? lose : win)(self, vertex);
    }
    uint64_t *news = bytes;
    size_t length = ledger_take(&desk->outbox, news + 1, self->run->news_words - 1);
    news[0] = desk->distance;
    *has_more = desk->outbox != NULL;
    return length ? (1 + length) * sizeof *news : 0;
}

static enum change fold(void *context, struct vertex *vertex, const struct news *news)
{
    struct worker *self = context;
    if (vertex->value.word & FLAG_SETTLED) {
        return conclude(self, false);
    }
    struct desk *desk = desk_of(self, vertex);
    const uint64_t *words = news->bytes;
    uint32_t destination = label_destination(news->label);
    if (kind_of(self) != TERM_ALWAYS) {
        desk->distance = MAX(desk->distance, (uint32_t)words[0] + 1);
    }
    if ((vertex->value.word & FLAG_UNRESTRICTED) && label_is_certain(news->label) &&
        entry_bound_count(words + 1) == 0) {
        record(self, vertex, ALL_POINTS, ALL_POINTS);
        return conclude(self, true);
    }
    ledger_append_marked(self->evaluator.canvas.space, &desk->inbox, destination, words + 1,
                         news->size / sizeof *words - 1);
    bool matters =
        kind_of(self) != TERM_ALWAYS || desk->refuge == NO_EXIT || desk->refuge == destination;
    vertex->value.word |= matters ? FLAG_STALE : 0;
    return conclude(self, matters);
}

static void *open_worker(void *shared)
{
    struct run *run = shared;
    struct worker *worker = g_new(struct worker, 1);
    *worker = (struct worker){run, evaluator_new(run->fixpoint.findings)};
    return worker;
}

static void close_worker(void *context)
{
    evaluator_free(&((struct worker *)context)->evaluator);
    g_free(context);
}

static enum search_end run_attractor(struct graph *graph, struct run *run,
                                     struct attractor attractor)
{
    attractor.shared = run;
    attractor.open = open_worker;
    attractor.close = close_worker;
    attractor.series = run->fixpoint.pass->series;
    run->fixpoint.findings->is_in_series = true;
    enum search_end end = attractor_run(graph, &attractor).end;
    run->fixpoint.findings->is_in_series = false;
    return end;
}

/* A fault is either trouble or an early answer. */
static enum search_end limit_of(enum search_end end)
{
    return end == SEARCH_FAULT ? SEARCH_EXHAUSTED : end;
}

bool pass_has_withheld(struct pass *pass, const struct findings *findings)
{
    return over_ranks(findings->limits->transport, REDUCE_MAX, atomic_load(&pass->has_withheld));
}

enum search_end fixpoint_run(struct graph *graph, const struct fixpoint *fixpoint)
{
    const struct findings *findings = fixpoint->findings;
    struct pass *pass = fixpoint->pass;
    pass->desks = pass->desks ? pass->desks : g_new0(struct desk, findings->vertex_count + 1);
    struct run run = {
        .fixpoint = *fixpoint,
        .news_words =
            1 + MAX(LEAST_NEWS_WORDS, entry_greatest_length(findings->formula->clock_count)),
    };
    struct attractor attractor = {.seed = pass->most_bounds ? seed_again : seed,
                                  .take = take,
                                  .max_news_bytes = run.news_words * sizeof(uint64_t),
                                  .fold = fold};
    enum search_end end = run_attractor(graph, &run, attractor);
    attractor.seed = seed_again;
    while (end == SEARCH_EXHAUSTED && pass_has_withheld(pass, findings)) {
        atomic_store(&pass->has_withheld, false);
        pass->most_bounds += 1 + pass->most_bounds / 2;
        end = run_attractor(graph, &run, attractor);
    }
    return limit_of(end);
}

static enum change seek(void *context, struct vertex *vertex, state_id name)
{
    (void)name;
    struct worker *self = context;
    if (evaluator_enter(&self->evaluator, vertex) &&
        !points_are_none(evaluate_term(&self->evaluator, self->run->fixpoint.term, true))) {
        atomic_store(&self->run->is_decided, true);
    }
    return conclude(self, false);
}

enum search_end fixpoint_seek(struct graph *graph, struct findings *findings, struct pass *pass,
                              const struct term *term, bool *is_found)
{
    struct run run = {.fixpoint = {findings, pass, .term = term}};
    enum search_end end = run_attractor(graph, &run, (struct attractor){.seed = seek});
    *is_found = atomic_load(&run.is_decided);
    return limit_of(end);
}
