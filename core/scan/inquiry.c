#include "core/scan/inquiry.h"

#include "core/reach/answer.h"
#include "core/scan/probe.h"
#include "core/scan/random_runs.h"
#include "parallel/checkpoint.h"
#include "parallel/machine.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* A refinement keeps the cells that a false run used. After the first count it keeps all that
     * the view reads, and after the second the whole cone. */
    CAREFUL_REFINEMENTS = 48,
    MAX_REFINEMENTS = 96,
    MAX_SUSPICIONS = 3,
    UNCUT_AFTER = 2, /* refinements */
    MAX_CLOCKS = 1024,
    FIRST_LAPS = 3,
    MAX_LAPS = 200,
};

/* A coarse view may have more states than the cone. One that takes this long is raced against it,
 * and against random runs. */
#define RACE_SECONDS 0.5

static const struct replay_effort cursory = {50000000, 1000000};
static const struct replay_effort usual = {2000000000, 4000000};

static bool wants_every_error(const struct inquiry *self)
{
    return self->settings.forgone == ALL_TECHNIQUES;
}

static void keep(struct inquiry *self, uint32_t cell)
{
    const struct scan_program *program = self->program;
    if (cell >= program->cell_count) {
        self->is_kept[cell] = true;
        return;
    }
    uint32_t group = program->cells[cell].group;
    for (uint32_t i = 0; group && !self->is_kept[cell] && i < program->cell_count; i++) {
        self->is_kept[i] |= i != cell && program->cells[i].group == group;
    }
    self->is_kept[cell] = true;
    if (program->cells[cell].kind == SCAN_AGE) {
        self->is_kept[cell + AGE_IS_RUNNING] = true;
    }
}

static void keep_all(struct inquiry *self)
{
    memset(self->is_kept, true, view_choice_count(self->program));
}

static uint32_t within_limit(struct inquiry *self, struct length_limit limit)
{
    const struct scan_program *program = self->program;
    struct terms *terms = &self->circuit->terms;
    if (limit.kind == LIMIT_NONE) {
        return TERM_TRUE;
    }
    /* The uptime begins one cycle before the first scan. */
    bool counts = limit.kind == LIMIT_SCANS && !range_is_point(program->cycle);
    int64_t most = counts                      ? limit.most
                   : limit.kind == LIMIT_SCANS ? limit.most * program->cycle.low
                                               : limit.most + program->cycle.low;
    uint32_t cell = counts ? program->scans : program->uptime;
    keep(self, cell);
    return term_binary(terms, TERM_LESS, FORM_I64, self->circuit->next[cell],
                       term_constant(terms, most + 1));
}

static struct aim aim_of(struct inquiry *self, uint32_t allowed)
{
    const struct scan_question *question = self->question;
    const uint32_t *next = self->circuit->next;
    struct terms *terms = &self->circuit->terms;
    uint32_t sought = next[question->first];
    if (question->kind == QUESTION_LEADS_TO) {
        keep(self, question->is_waiting);
        uint32_t is_met = term_and(terms, next[question->is_waiting], next[question->second]);
        return (struct aim){TERM_FALSE, term_and(terms, allowed, term_not(terms, is_met)), true,
                            question->is_waiting};
    }
    if (question->kind == QUESTION_ALWAYS || question->kind == QUESTION_EVENTUALLY) {
        sought = term_not(terms, sought);
    }
    sought = term_and(terms, allowed, sought);
    return question->kind <= QUESTION_ALWAYS ? (struct aim){sought, allowed, false, NO_CELL}
                                             : (struct aim){TERM_FALSE, sought, true, NO_CELL};
}

static void take_aim(struct inquiry *self, struct length_limit limit)
{
    struct circuit *circuit = self->circuit;
    const struct scan_question *question = self->question;
    uint32_t allowed = within_limit(self, limit);
    self->aim =
        aim_of(self, term_and(&circuit->terms, circuit->next[self->program->is_assumed], allowed));
    g_autoptr(GArray) roots = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    uint32_t own[] = {self->aim.goal, self->aim.stay, circuit->next[question->first],
                      circuit->next[question->second],
                      self->aim.marker == NO_CELL ? 0 : circuit_cell(circuit, self->aim.marker)};
    g_array_append_vals(roots, own, G_N_ELEMENTS(own));
    for (uint32_t i = 0; wants_every_error(self) && i < circuit->terms.count; i++) {
        g_array_append_vals(roots, &i, circuit->terms.items[i].kind == TERM_CHECKED);
    }
    g_clear_pointer(&self->cone, cone_free);
    self->cone = cone_new(circuit, (const uint32_t *)roots->data, roots->len);
}

void inquiry_begin(struct inquiry *inquiry, const struct scan_program *program,
                   const struct scan_question *question, const struct check_settings *settings)
{
    *inquiry = (struct inquiry){program,
                                question,
                                *settings,
                                .circuit = circuit_new(program, question, CIRCUIT_FIRST_TURNS),
                                .turns = CIRCUIT_FIRST_TURNS,
                                .suspicions = g_new0(uint8_t, program->cell_count),
                                .start = machine_seconds(),
                                .is_kept = g_new0(bool, view_choice_count(program))};
    if (wants_every_error(inquiry)) {
        keep_all(inquiry);
    }
    take_aim(inquiry, (struct length_limit){0});
}

void inquiry_end(struct inquiry *inquiry)
{
    cone_free(inquiry->cone);
    circuit_free(inquiry->circuit);
    g_free(inquiry->is_kept);
    g_free(inquiry->suspicions);
}

void sighting_clear(struct sighting *sighting)
{
    answer_clear(&sighting->answer);
    g_clear_pointer(&sighting->replay.table, json_decref);
}

uint64_t inquiry_digest(const struct inquiry *inquiry)
{
    uint32_t roots[] = {inquiry->aim.goal, inquiry->aim.stay, inquiry->cone->failure};
    return cone_digest(inquiry->cone, roots, G_N_ELEMENTS(roots));
}

struct answer answer_of_replay(const struct scan_program *program, const struct replay *replay)
{
    if (replay->showing != SHOWS_FAILURE) {
        return (struct answer){.verdict = VERDICT_SATISFIED};
    }
    const struct scan_instruction *instruction = &program->code[replay->failure];
    struct diag diag = {0};
    diag_error(&diag, instruction->where, "%s, in scan %" PRId64 " (%s)",
               instruction->kind == DO_JUMP ? "loops reach the limit of 1000000 turns"
                                            : instruction->reason,
               replay->scans, instruction->origin);
    struct answer answer = answer_with_reason(VERDICT_ERROR, "%s", diag.first_error);
    answer.diagnostics = g_strdup(diag.text->str);
    diag_clear(&diag);
    return answer;
}

static bool is_exact(const struct view *view)
{
    size_t inputs = 0;
    while (inputs < view->free_count && view_is_input(view, view->free_leaves[inputs].cell)) {
        inputs++;
    }
    return inputs == view->free_count;
}

static uint64_t identity_of(const struct inquiry *self)
{
    return IDENTITY_OF('S', inquiry_digest(self), self->circuit->terms.count,
                       (uint64_t)self->program->cycle.low,
                       XXH3_64bits(self->is_kept, view_choice_count(self->program)));
}

/* With `seconds` not 0, the search gives way after that long. */
static struct probe run_probe(struct inquiry *self, const struct view *view, double seconds)
{
    struct search_settings search = self->settings.search;
    search_settings_spend(&search, machine_seconds() - self->start);
    if (seconds > 0) {
        search.time_limit = search.time_limit > 0 ? MIN(seconds, search.time_limit) : seconds;
        search.checkpoint = NULL;
    }
    search.identity = search.checkpoint ? identity_of(self) : 0;
    struct probe probe = probe_view(view, self->settings.simd, &search, view->pool);

    self->statistics = statistics_after(probe.statistics, self->statistics);
    return probe;
}

/* The first cell or seam that the run took for granted, from this choice on; or NO_CELL. */
static uint32_t next_assumed(const struct inquiry *self, const struct probe *probe, size_t *stride,
                             size_t *choice)
{
    for (; *stride < probe->stride_count; ++*stride, *choice = 0) {
        while (*choice < probe->strides[*stride].choice_count) {
            uint32_t cell = probe->strides[*stride].choices[(*choice)++].cell;
            if (!scan_is_input(self->program, cell)) {
                return cell;
            }
        }
    }
    return NO_CELL;
}

/* Keeps the observers that the run read, and the cells that false runs read again and again. */
static void keep_suspects(struct inquiry *self, const struct probe *probe)
{
    const struct scan_program *program = self->program;
    g_autofree bool *is_counted = SCRATCH_NEW(bool, program->cell_count);
    size_t stride = 0;
    size_t choice = 0;
    for (uint32_t cell; (cell = next_assumed(self, probe, &stride, &choice)) != NO_CELL;) {
        if (cell < program->cell_count && !is_counted[cell]) {
            is_counted[cell] = true;
            if (cell >= program->first_observer || ++self->suspicions[cell] >= MAX_SUSPICIONS) {
                keep(self, cell);
            }
        }
    }
}

/* Keeps as little as may rule the run out: the cells that it had wrong; or else the cells and rungs
 * that it read; or else its comparisons of wide values, which are the most costly. */
static void keep_assumed(struct inquiry *self, const struct probe *probe, const bool *is_refuted)
{
    size_t count = self->program->cell_count;
    bool has_kept = false;
    for (unsigned pass = 0; !has_kept && pass < 3; pass++) {
        size_t stride = 0;
        size_t choice = 0;
        for (uint32_t cell; (cell = next_assumed(self, probe, &stride, &choice)) != NO_CELL;) {
            if (pass == 0 ? cell < count && is_refuted[cell] : pass == 2 || cell < 2 * count) {
                keep(self, cell);
                has_kept = true;
            }
        }
    }
}

static void refine(struct inquiry *self, const struct view *view)
{
    self->refinements++;
    for (size_t i = 0; self->refinements > CAREFUL_REFINEMENTS && i < view->free_count; i++) {
        keep(self, view->free_leaves[i].cell);
    }
    if (self->refinements > MAX_REFINEMENTS) {
        keep_all(self);
    }
}

static struct replay replay_probe(const struct inquiry *self, const struct view *view,
                                  const struct probe *probe, struct replay_effort effort,
                                  bool *is_refuted)
{
    struct replay replay = {.showing = SHOWS_NOTHING};
    struct script script;
    size_t laps = FIRST_LAPS;
    do {
        if (script_schedule(view, probe->strides, probe->stride_count, probe->lap_length, laps,
                            view->pool, &script)) {
            script.is_refuted = is_refuted;
            replay = replay_script(self->cone, view, self->question, &script, effort);
        }
        laps *= 4;
    } while (probe->lap_length && !is_refuted && replay.showing == SHOWS_NOTHING &&
             laps <= MAX_LAPS);
    return replay;
}

/* The search met a loop that is longer than its circuit, and the replay got through it. */
static bool unroll_further(struct inquiry *self, struct sighting *sighting)
{
    if (self->turns < CIRCUIT_MAX_TURNS) {
        self->turns *= CIRCUIT_TURNS_GROWTH;
        return true;
    }
    g_autofree char *reason =
        scan_describe_instruction(&self->program->code[self->circuit->overrun_jump],
                                  "this loop can take more turns than can be unrolled");
    sighting->answer = answer_with_reason(VERDICT_UNSUPPORTED, "%s", reason);
    return false;
}

/* These give true if another view must be tried. */

static bool heed_run(struct inquiry *self, const struct view *view, const struct probe *probe,
                     struct sighting *sighting)
{
    bool is_doubtful = next_assumed(self, probe, &(size_t){0}, &(size_t){0}) != NO_CELL;
    bool *is_refuted = is_doubtful ? POOL_NEW(view->pool, bool, self->program->cell_count) : NULL;
    bool is_failure = probe->finding == FOUND_FAILURE;
    struct replay_effort effort =
        is_doubtful || !(self->needs_table || is_failure) ? cursory : usual;
    sighting->replay = replay_probe(self, view, probe, effort, is_refuted);
    /* The kept cells coming round proves nothing if others were read. */
    if (is_doubtful && sighting->replay.showing == SHOWS_LOOP) {
        sighting_clear(sighting);
    }
    enum showing showing = sighting->replay.showing;
    if (sighting->replay.table) {
        sighting->answer = answer_of_replay(self->program, &sighting->replay);
    } else if (is_doubtful) {
        keep_suspects(self, probe);
        keep_assumed(self, probe, is_refuted);
        refine(self, view);
        return true;
    } else if (showing == SHOWS_TOO_LONG && !is_failure && !self->needs_table) {
        sighting->answer = (struct answer){.verdict = VERDICT_SATISFIED};
    } else if (showing == SHOWS_NOTHING && is_failure && self->circuit->overrun != TERM_FALSE) {
        return unroll_further(self, sighting);
    } else {
        sighting->answer = answer_with_reason(VERDICT_UNKNOWN, "a run was found, but it %s",
                                              showing == SHOWS_TOO_LONG ? "is too long to replay"
                                                                        : "could not be replayed");
    }
    return false;
}

static bool heed_probe(struct inquiry *self, const struct view *view, const struct probe *probe,
                       struct sighting *sighting)
{
    if (probe->end != SEARCH_EXHAUSTED) {
        sighting->answer = answer_of_limit(probe->end, &self->settings.search);
        return false;
    }
    switch (probe->finding) {
    case FOUND_NOTHING:
        sighting->answer = (struct answer){.verdict = VERDICT_VIOLATED};
        return false;
    case FOUND_WANTED_CELL:
        keep(self, probe->wanted);
        refine(self, view);
        return true;
    case FOUND_LONG_TIME:
        sighting->answer = answer_with_reason(VERDICT_UNSUPPORTED, "a timer matters beyond 2^31 %s",
                                              range_is_point(self->program->cycle)
                                                  ? "scans"
                                                  : "ticks; a fixed cycle counts in scans");
        return false;
    default:
        return heed_run(self, view, probe, sighting);
    }
}

static bool race_whole_cone(struct inquiry *self, struct sighting *sighting)
{
    g_autofree bool *all = SCRATCH_NEW(bool, view_choice_count(self->program));
    memset(all, true, view_choice_count(self->program));
    struct view *view = view_new(self->cone, &self->aim, all);
    struct probe probe = {.end = SEARCH_TIME_LIMIT};
    if (view->clock_count <= MAX_CLOCKS) {
        probe = run_probe(self, view, RACE_SECONDS);
    }
    bool goes_on = probe.end == SEARCH_TIME_LIMIT || probe.end == SEARCH_MEMORY_LIMIT ||
                   heed_probe(self, view, &probe, sighting);
    view_free(view);
    return goes_on;
}

/* For a search that takes long. */
static bool try_other_ways(struct inquiry *self, const struct view *view, struct sighting *sighting)
{
    if (!self->aim.is_endless && !self->is_limited &&
        !(self->settings.forgone & TECHNIQUE_RANDOM_WALKS)) {
        sighting->replay = try_random_runs(self->cone, self->question, self->settings.search.seed);
    }
    if (sighting->replay.table) {
        sighting->answer = answer_of_replay(self->program, &sighting->replay);
        sighting->answer.techniques = TECHNIQUE_RANDOM_WALKS;
        return false;
    }
    return is_exact(view) || race_whole_cone(self, sighting);
}

static bool try_view(struct inquiry *self, const struct view *view, struct sighting *sighting)
{
    if (view->clock_count > MAX_CLOCKS) {
        sighting->answer = answer_with_reason(
            VERDICT_UNSUPPORTED, "the query depends on more than %d timers", MAX_CLOCKS);
        return false;
    }
    bool may_race = !self->has_raced && !self->settings.search.checkpoint;
    struct probe probe = run_probe(self, view, may_race ? RACE_SECONDS : 0);
    if (!may_race || probe.end != SEARCH_TIME_LIMIT) {
        return heed_probe(self, view, &probe, sighting);
    }
    /* If it was the user's limit that ended it so soon, the next search says that. */
    self->has_raced = true;
    return probe.statistics.seconds < RACE_SECONDS / 4 || try_other_ways(self, view, sighting);
}

/* Much holds in every scan whatever the state, but only through all the logic. */
static bool holds_without_cells(struct inquiry *self)
{
    size_t count = self->program->cell_count;
    g_autofree bool *is_kept = SCRATCH_NEW(bool, view_choice_count(self->program));
    memset(is_kept + count, true, count);
    if (self->aim.marker != NO_CELL) {
        is_kept[self->aim.marker] = true;
    }
    struct view *view = view_new(self->cone, &self->aim, is_kept);
    struct probe probe = run_probe(self, view, RACE_SECONDS);
    view_free(view);
    return probe.end == SEARCH_EXHAUSTED && probe.finding == FOUND_NOTHING;
}

static bool has_cuts(const struct view *view)
{
    bool has_some = false;
    for (size_t i = 0; i < view->free_count; i++) {
        has_some |= view->free_leaves[i].cell >= view->cone->circuit->program->cell_count;
    }
    return has_some;
}

struct sighting inquiry_seek(struct inquiry *inquiry, struct length_limit limit)
{
    struct sighting sighting = {0};
    inquiry->is_limited = limit.kind != LIMIT_NONE;
    take_aim(inquiry, limit);
    for (bool goes_on = true; goes_on;) {
        if (inquiry->cone->unsupported) {
            sighting.answer =
                answer_with_reason(VERDICT_UNSUPPORTED, "%s", inquiry->cone->unsupported);
            break;
        }
        uint32_t turns = inquiry->turns;
        struct view *view = view_new(inquiry->cone, &inquiry->aim, inquiry->is_kept);
        if (inquiry->refinements == UNCUT_AFTER && has_cuts(view) && holds_without_cells(inquiry)) {
            sighting.answer.verdict = VERDICT_VIOLATED;
            goes_on = false;
        } else {
            goes_on = try_view(inquiry, view, &sighting);
        }
        view_free(view);
        if (inquiry->turns != turns) {
            circuit_free(inquiry->circuit);
            inquiry->circuit = circuit_new(inquiry->program, inquiry->question, inquiry->turns);
            take_aim(inquiry, limit);
        }
    }
    return sighting;
}
