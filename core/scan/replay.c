#include "core/scan/replay.h"

#include "core/scan/leap.h"

enum { FOLDS_BEFORE_LEAP = 64 };

struct replaying {
    const struct cone *cone;
    const struct view *view;
    struct controller *controller;
    struct table *table;
    struct replay_effort effort;
    struct replay result;
    GHashTable *laps; /* from a state to the scan that left it */
    bool *is_refuted;
    int64_t loop_start;
    unsigned folds;
};

static bool ends_with(struct replaying *self, enum showing showing)
{
    self->result.showing = showing;
    return false;
}

static bool judge(struct replaying *self)
{
    const struct scan_question *question = self->controller->question;
    const int64_t *values = self->controller->values;
    switch (question->kind) {
    case QUESTION_POSSIBLY:
    case QUESTION_ALWAYS:
        return values[question->first] == (question->kind == QUESTION_ALWAYS) ||
               ends_with(self, SHOWS_GOAL);
    case QUESTION_LEADS_TO:
        return !values[question->is_waiting] || !values[question->second];
    default:
        return values[question->first] == (question->kind == QUESTION_MAY_STAY);
    }
}

/* False if the replay ends here. */
static bool scan(struct replaying *self, int64_t delay, bool must_show)
{
    struct replay *result = &self->result;
    result->failure = controller_scan(self->controller, delay);
    result->time += delay;
    bool is_folded = table_add(self->table, ++result->scans, result->time, delay, must_show);
    self->folds = is_folded ? self->folds + 1 : 0;
    if (!controller_is_assumed(self->controller, result->failure)) {
        return false;
    }
    if (result->failure != NO_INSTRUCTION) {
        return ends_with(self, SHOWS_FAILURE);
    }
    return judge(self) &&
           (self->controller->steps < self->effort.max_steps || ends_with(self, SHOWS_TOO_LONG));
}

/* Leaves the last scan to be run. */
static void try_leap(struct replaying *self, struct passage *rest)
{
    struct range delay = {rest->span / rest->repeats,
                          (rest->span + rest->repeats - 1) / rest->repeats};
    int64_t scans =
        leap_length(self->cone, self->controller, self->table, delay, rest->repeats - 1);
    int64_t time = scans * delay.low + MIN(scans, rest->span % rest->repeats);
    leap_over(self->controller, time);
    self->controller->steps += (uint64_t)FOLDS_BEFORE_LEAP * self->cone->circuit->terms.count;
    self->result.scans += scans;
    self->result.time += time;
    rest->repeats -= scans;
    rest->span -= time;
}

static bool pass(struct replaying *self, struct passage rest, bool must_show)
{
    int64_t *inputs = self->controller->inputs;
    for (size_t i = 0; i < rest.choice_count; i++) {
        const struct leaf *choice = &rest.choices[i];
        if (scan_is_input(self->controller->program, choice->cell)) {
            inputs[choice->cell] =
                CLAMP(inputs[choice->cell], choice->range.low, choice->range.high);
        } else if (self->is_refuted && choice->cell < self->controller->program->cell_count) {
            bool is_age = self->controller->program->cells[choice->cell].kind == SCAN_AGE;
            self->is_refuted[choice->cell] |= !range_holds(
                choice->range, self->controller->values[choice->cell] + (is_age ? rest.delay : 0));
        }
    }
    bool goes_on = scan(self, rest.delay, must_show);
    uint64_t few = self->effort.steps_before_leaps / self->controller->program->code_count;
    for (; goes_on && rest.repeats > 0; rest.repeats--) {
        if (self->folds >= FOLDS_BEFORE_LEAP && (uint64_t)rest.repeats > few) {
            self->folds = 0;
            try_leap(self, &rest);
        }
        int64_t delay = (rest.span + rest.repeats - 1) / rest.repeats;
        rest.span -= delay;
        goes_on = scan(self, delay, false);
    }
    return goes_on;
}

/* False if an earlier lap began in this state. */
static bool begin_lap(struct replaying *self)
{
    const struct view *view = self->view;
    const int64_t *values = self->controller->values;
    size_t count = view->slot_count + view->clock_count;
    int64_t *state = g_new0(int64_t, count + 1);
    for (size_t i = 0; i < view->slot_count; i++) {
        state[i] = values[view->slots[i].cell];
    }
    for (size_t i = 0; i < view->clock_count; i++) {
        const struct view_clock *clock = &view->clocks[i];
        state[view->slot_count + i] =
            state[clock->running] ? MIN(values[clock->cell] / view->unit, clock->horizon) : 0;
    }
    g_autoptr(GBytes) key = g_bytes_new_take(state, count * sizeof *state);
    self->loop_start = (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(self->laps, key));
    g_hash_table_insert(self->laps, g_bytes_ref(key), GSIZE_TO_POINTER(self->result.scans + 1));
    return self->loop_start == 0 || ends_with(self, SHOWS_LOOP);
}

static void play(struct replaying *self, const struct script *script)
{
    for (size_t i = 0; i <= script->count; i++) {
        bool is_lap = script->lap_length && i >= script->first_lap &&
                      (i - script->first_lap) % script->lap_length == 0;
        if ((is_lap && !begin_lap(self)) || i == script->count ||
            !pass(self, script->passages[i], is_lap)) {
            return;
        }
    }
}

static json_t *finish_table(const struct replaying *self)
{
    json_t *table = table_finish(self->table);
    if (self->result.showing == SHOWS_LOOP) {
        json_object_set_new(table, "loop_start", json_integer(self->loop_start));
    }
    json_object_set_new(table, "ends_in_error",
                        json_boolean(self->result.showing == SHOWS_FAILURE));
    if (self->controller->passed_over != NO_INSTRUCTION) {
        const struct scan_instruction *check =
            &self->controller->program->code[self->controller->passed_over];
        g_autofree char *error = scan_describe_instruction(check, check->reason);
        g_autofree char *valid = g_utf8_make_valid(error, -1);
        json_object_set_new(
            table, "remark",
            json_sprintf("this run also meets an error that cannot affect the query: %s", valid));
    }
    return table;
}

struct replay replay_script(const struct cone *cone, const struct view *view,
                            const struct scan_question *question, const struct script *script,
                            struct replay_effort effort)
{
    struct controller *controller = controller_new(cone->circuit->program, question);
    controller->is_sought = cone->has_check;
    g_autoptr(GHashTable) laps =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
    struct replaying self = {cone,   view,         controller,        table_new(cone, controller),
                             effort, .laps = laps, script->is_refuted};
    play(&self, script);
    if (self.result.showing != SHOWS_NOTHING && self.result.showing != SHOWS_TOO_LONG) {
        self.result.table = finish_table(&self);
    }
    self.result.steps = controller->steps;
    table_free(self.table);
    controller_free(controller);
    return self.result;
}
