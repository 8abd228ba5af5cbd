/* Chooses what runs and how often, and puts the scan together. */
#include "core/lang/plc/lower.h"

#include "core/lang/spelling.h"

#include <string.h>

struct schedule {
    const struct program_instance **instances;
    size_t count;
};

static int compare_priorities(const void *first, const void *second, void *context G_GNUC_UNUSED)
{
    const struct plc_task *a = (*(const struct program_instance *const *)first)->task;
    const struct plc_task *b = (*(const struct program_instance *const *)second)->task;
    return a && b ? (a->priority > b->priority) - (a->priority < b->priority) : !a - !b;
}

static void schedule_unit(struct lowering *self, struct schedule *schedule, const struct unit *unit)
{
    struct program_instance *instance = POOL_NEW(self->pool, struct program_instance, 1);
    *instance = (struct program_instance){unit->name, unit->name, .where = unit->where};
    *POOL_APPEND(self->pool, schedule->instances, schedule->count) = instance;
}

static const struct unit *only_unit(struct lowering *self)
{
    const struct unit *units[2] = {0};
    size_t counts[2] = {0};
    for (const struct unit *unit = self->plc->project.units; unit; unit = unit->next) {
        units[unit->kind == UNIT_PROGRAM] = unit;
        counts[unit->kind == UNIT_PROGRAM]++;
    }
    if (counts[1] == 1 || counts[0] + counts[1] == 1) {
        return units[counts[1]];
    }
    if (counts[0] + counts[1] == 0) {
        FAIL(self, self->where, "this file has no program or function block");
    }
    FAIL(self, self->where, "no task says which POU runs; choose one, as in --pou %s",
         units[counts[1] > 0]->name);
}

static const struct unit *chosen_unit(struct lowering *self, const char *name)
{
    struct spelling spelling = {.word = name};
    for (const struct unit *unit = self->plc->project.units; unit; unit = unit->next) {
        if (same_name(unit->name, name)) {
            return unit;
        }
        spelling_offer(&spelling, unit->name);
    }
    FAIL(self, self->where, "--pou: there is no POU '%s'%s", name,
         spelling_hint(&spelling, self->pool));
}

static struct schedule choose_instances(struct lowering *self)
{
    const char *pou = self->plc->settings.pou;
    struct schedule schedule = {0};
    for (const struct program_instance *each = self->plc->project.instances; each;
         each = each->next) {
        if (!pou ||
            (schedule.count == 0 && (same_name(pou, each->type) || same_name(pou, each->name)))) {
            *POOL_APPEND(self->pool, schedule.instances, schedule.count) = each;
        }
    }
    if (schedule.count == 0) {
        schedule_unit(self, &schedule, pou ? chosen_unit(self, pou) : only_unit(self));
    }
    g_qsort_with_data(schedule.instances, (gint)schedule.count, sizeof(struct program_instance *),
                      compare_priorities, NULL);
    return schedule;
}

static int64_t interval_of(const struct program_instance *instance)
{
    return instance->task && !instance->task->is_triggered ? instance->task->interval : 0;
}

/* In microseconds, or 0. A POU that no task runs takes the interval that all tasks share. */
static int64_t task_interval(struct lowering *self, struct schedule schedule)
{
    const struct program_instance *first = schedule.instances[0];
    for (size_t i = 0; i < schedule.count; i++) {
        const struct program_instance *each = schedule.instances[i];
        if (schedule.count > 1 &&
            (interval_of(each) != interval_of(first) || (each->task && each->task->is_triggered))) {
            FAIL(self, each->where,
                 "the tasks do not all have one interval; check one program, as in --pou %s",
                 each->type);
        }
    }
    int64_t interval = interval_of(first);
    const struct program_instance *all = self->plc->project.instances;
    for (const struct program_instance *each = all; !first->task && self->plc->settings.pou && each;
         each = each->next) {
        interval = each == all || interval == interval_of(each) ? interval_of(each) : 0;
    }
    return interval;
}

static struct range cycle_option(struct lowering *self)
{
    struct st_reader reader = plc_open_option(self, "--cycle", self->plc->settings.cycle);
    const struct phrase *cycle = st_range(&reader);
    st_expect_end(&reader);
    const struct phrase *low = cycle->kind == PHRASE_RANGE ? cycle->first : cycle;
    const struct phrase *high = cycle->kind == PHRASE_RANGE ? cycle->second : cycle;
    if (low->kind != PHRASE_DURATION || high->kind != PHRASE_DURATION || low->value <= 0 ||
        low->value > high->value) {
        FAIL(self, cycle->where,
             "expected a time above zero, such as 100ms, or a range, such as 5ms..20ms");
    }
    return (struct range){low->value, high->value};
}

static void choose_cycle(struct lowering *self, struct schedule schedule)
{
    int64_t tick = self->program->tick;
    int64_t interval = task_interval(self, schedule);
    struct range cycle =
        self->plc->settings.cycle ? cycle_option(self) : (struct range){interval, interval};
    self->reading->has_cycle = cycle.low > 0;
    self->needs_microseconds |= cycle.low % tick || cycle.high % tick;
    self->program->cycle = (struct range){MAX(cycle.low / tick, 1), MAX(cycle.high / tick, 1)};
}

static void add_top(struct lowering *self, struct schedule schedule,
                    const struct program_instance *instance)
{
    const struct unit *unit = plc_find_unit(self, instance->type);
    if (!unit) {
        FAIL(self, instance->where, "the POU '%s' is not in the file", instance->type);
    }
    size_t runs = 0;
    plc_count_items(self, schedule.count);
    for (size_t i = 0; i < schedule.count; i++) {
        runs += same_name(schedule.instances[i]->type, unit->name);
    }
    struct top top = {instance->name, runs > 1 ? instance->name : unit->name, unit,
                      .place.type = plc_unit_type(self, unit), .arguments = instance->arguments};
    plc_share_globals(self, top.place.type, SECTION_GLOBAL);
    *POOL_APPEND(self->pool, self->tops, self->top_count) = top;
    *POOL_APPEND(self->pool, self->reading->units, self->reading->unit_count) = top.label;
}

static void allocate_top(struct lowering *self, struct top *top)
{
    const struct plc_type *type = top->place.type;
    self->where = top->unit->where;
    top->place = plc_allocate_top(self, type, top->label, true);
    for (size_t i = 0; i < type->member_count; i++) {
        const struct declaration *declaration = type->members[i]->declaration;
        if (declaration->section == SECTION_IN_OUT) {
            struct binding binding = {
                declaration->name,
                plc_allocate(self, type->members[i], declaration->name, INPUT_DECLARED),
                top->bindings};
            top->bindings = pool_copy(self->pool, &binding, sizeof binding);
        }
    }
}

/* The code from `begin` on moves to the front. It has no jump. */
static void move_to_front(struct lowering *self, size_t begin)
{
    struct scan_program *program = self->program;
    size_t count = program->code_count - begin;
    const struct scan_instruction *front =
        pool_copy(self->pool, &program->code[begin], count * sizeof *front);
    memmove(program->code + count, program->code, begin * sizeof *front);
    memcpy(program->code, front, count * sizeof *front);
    for (size_t i = 0; i < self->label_count; i++) {
        self->labels[i] += (uint32_t)count;
    }
}

static void add_own_cells(struct lowering *self)
{
    struct scan_program *program = self->program;
    program->are_inputs_assumed = plc_add_cell(self, &bool_type, "inputs_assumed", SCAN_TEMPORARY);
    program->scans = plc_add_cell(self, plc_number_type(FORM_I32), "scans", SCAN_STATE);
    program->uptime = plc_age(self, self->where);
    program->cells[program->uptime + AGE_IS_RUNNING].initial = true;
    program->is_assumed = plc_add_cell(self, &bool_type, "assumed", SCAN_TEMPORARY);
    plc_write_cell(self, program->scans,
                   term_binary(self->terms, TERM_ADD, FORM_I32, plc_read_cell(self, program->scans),
                               TERM_TRUE));
}

static void lower_common(void *context, void *subject G_GNUC_UNUSED)
{
    struct lowering *self = context;
    const struct project *project = &self->plc->project;
    plc_label(self); /* 0 stands for none */
    add_own_cells(self);
    plc_declare_types(self);
    plc_declare_globals(self);
    struct schedule schedule = choose_instances(self);
    choose_cycle(self, schedule);
    for (size_t i = 0; i < schedule.count; i++) {
        add_top(self, schedule, schedule.instances[i]);
    }
    plc_allocate_globals(self);
    for (size_t i = 0; i < self->top_count; i++) {
        allocate_top(self, &self->tops[i]);
    }
    if (project->foreign) {
        plc_spoil_all(self, project->foreign->where, project->foreign->text);
    }
    for (size_t i = 0; i < self->top_count; i++) {
        self->where = self->tops[i].unit->where;
        self->origin = self->tops[i].label;
        plc_run_top(self, &self->tops[i]);
    }
    for (size_t i = 0; i < self->top_count; i++) {
        plc_share_globals(self, self->tops[i].place.type, SECTION_EXTERNAL);
    }
    plc_allocate_globals(self);
    self->is_query = true;
    self->origin = "an option";
    plc_choose_inputs(self);
    if (self->reading->plant) {
        plc_link_plant(self);
    }
    self->program->first_observer = (uint32_t)self->program->cell_count;
    plc_lower_assumptions(self);
    size_t begin = self->program->code_count;
    self->origin = "a declaration";
    plc_prepare_inputs(self);
    move_to_front(self, begin);
    self->program->common_end = (uint32_t)self->program->code_count;
}

static void lower_query(void *context, void *subject)
{
    struct lowering *self = context;
    plc_lower_query(self, self->where = ((const struct query *)subject)->where, self->question);
}

static void lower_queries(struct lowering *self, struct query *queries, size_t count)
{
    struct scan_program *program = self->program;
    struct frame *frame = self->frame;
    self->reading->questions = POOL_NEW(self->pool, struct scan_question, count);
    for (size_t i = 0; i < count; i++) {
        struct diag diag = {0};
        self->context = (struct plc_context){self->pool, .reporter.diag = &diag};
        self->frame = frame;
        self->guard = TERM_TRUE;
        self->origin = "the query";
        frame->path = pool_printf(self->pool, "query%zu", i + 1);
        self->question = &self->reading->questions[i];
        self->question->begin = (uint32_t)program->code_count;
        if (queries[i].kind != QUERY_ERROR &&
            !attempt(&self->context.reporter, lower_query, self, &queries[i])) {
            program->code_count = self->question->begin;
            query_take_diagnostics(&queries[i], &diag, self->plc->pool);
        }
        self->question->end = (uint32_t)program->code_count;
    }
}

static void resolve_targets(struct lowering *self)
{
    struct scan_program *program = self->program;
    for (struct scan_instruction *each = program->code; each < program->code + program->code_count;
         each++) {
        if (each->kind == DO_JUMP) {
            each->target = self->labels[each->target];
        } else if (each->kind == DO_SPOIL && each->count == 0) {
            each->target = program->is_assumed + 1;
            each->count = (uint32_t)program->cell_count - each->target;
        }
    }
}

/* Sets `needs_microseconds` if the tick proves too coarse. */
static bool lower_with_tick(struct plc *plc, struct plc_reading *reading, int64_t tick,
                            struct query *queries, size_t query_count, struct diag *diag,
                            bool *needs_microseconds)
{
    scan_program_free(reading->program);
    struct scan_program *program = scan_program_new();
    *reading = (struct plc_reading){reading->order, reading->plant, .program = program};
    program->tick = tick;
    g_autoptr(GHashTable) names = plc_names_new();
    struct lowering self = {{program->pool, .reporter.diag = diag},
                            program->pool,
                            plc,
                            reading,
                            program,
                            &program->terms,
                            .is_codesys = plc->dialect == DIALECT_CODESYS,
                            .names = names,
                            .is_defined = POOL_NEW(program->pool, bool, plc->definition_count),
                            .frame = &(struct frame){.path = ""},
                            .where.source = plc->project.source,
                            .origin = "the project",
                            .guard = TERM_TRUE};
    self.time_type = plc_time_type(&self);
    bool is_lowered = attempt(&self.context.reporter, lower_common, &self, NULL);
    if (is_lowered) {
        lower_queries(&self, queries, query_count);
        resolve_targets(&self);
    }
    *needs_microseconds = self.needs_microseconds;
    return is_lowered;
}

bool plc_lower(struct plc *plc, struct plc_reading *reading, struct query *queries,
               size_t query_count, struct diag *diag)
{
    bool is_fine = false;
    return lower_with_tick(plc, reading, 1000, queries, query_count, diag, &is_fine) &&
           (!is_fine || lower_with_tick(plc, reading, 1, queries, query_count, diag, &is_fine));
}
