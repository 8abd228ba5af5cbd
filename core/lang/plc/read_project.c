/* A text file: types, POUs with their charts, and configurations. */
#include "core/lang/plc/reader.h"

#include <string.h>

struct reading {
    struct st_reader reader;
    struct project *project;
    struct unit **units;
    struct declaration **types, **globals;
    struct program_instance **instances;
    struct plc_task *tasks; /* the latest first */
};

#define NEW(reader, type) POOL_NEW((reader)->context->pool, type, 1)

static void skip_past(struct st_reader *reader, const char *closer)
{
    while (!st_sees(reader, closer) && reader->word.kind != WORD_END) {
        st_advance(reader);
    }
    st_expect(reader, closer);
}

static struct body *read_code(struct st_reader *reader)
{
    struct body *body = NEW(reader, struct body);
    *body = (struct body){st_sees_instructions(reader) ? BODY_INSTRUCTIONS : BODY_STATEMENTS,
                          reader->word.where, .is_parsed = true};
    body->phrases = body->kind == BODY_STATEMENTS ? st_statements(reader) : st_instructions(reader);
    return body;
}

static struct association *read_association(struct st_reader *reader)
{
    struct association *association = NEW(reader, struct association);
    association->where = reader->word.where;
    association->name = st_name(reader);
    st_expect(reader, "(");
    association->qualifier = st_sees(reader, ")") ? "N" : st_name(reader);
    association->duration = st_accept(reader, ",") ? st_expression(reader) : NULL;
    st_expect(reader, ")");
    st_expect(reader, ";");
    return association;
}

static struct chart_step *read_step(struct st_reader *reader)
{
    struct chart_step *step = NEW(reader, struct chart_step);
    step->is_initial = st_sees(reader, "INITIAL_STEP");
    st_advance(reader);
    step->where = reader->word.where;
    step->name = st_name(reader);
    st_expect(reader, ":");
    for (struct association **end = &step->associations; !st_accept(reader, "END_STEP");) {
        LINK(end, read_association(reader));
    }
    return step;
}

static struct phrase *read_step_names(struct st_reader *reader)
{
    struct phrase *names = NULL;
    struct phrase **end = &names;
    bool is_list = st_accept(reader, "(");
    do {
        struct span where = reader->word.where;
        LINK(end, phrase_new(reader->context, PHRASE_NAME, where, st_name(reader)));
    } while (is_list && st_accept(reader, ","));
    if (is_list) {
        st_expect(reader, ")");
    }
    return names;
}

static int64_t read_literal(struct st_reader *reader, enum phrase_kind kind, const char *expected)
{
    st_expect(reader, ":=");
    if (reader->word.kind != WORD_LITERAL || reader->word.literal.kind != kind) {
        st_fail(reader, expected);
    }
    return st_operand(reader)->value;
}

static struct chart_transition *read_transition(struct st_reader *reader)
{
    struct chart_transition *transition = NEW(reader, struct chart_transition);
    transition->where = transition->condition.where = reader->word.where;
    st_advance(reader);
    if (!st_sees(reader, "FROM (")) {
        st_name(reader);
    }
    if (st_accept(reader, "(")) {
        st_expect(reader, "PRIORITY");
        transition->has_priority = true;
        transition->priority = read_literal(reader, PHRASE_INTEGER, "a number");
        st_expect(reader, ")");
    }
    st_expect(reader, "FROM");
    transition->sources = read_step_names(reader);
    st_expect(reader, "TO");
    transition->targets = read_step_names(reader);
    if (st_accept(reader, ":")) {
        transition->routine = NEW(reader, struct routine);
        *transition->routine = (struct routine){.where = transition->where, read_code(reader)};
    } else {
        st_expect(reader, ":=");
        transition->condition.expression = st_expression(reader);
        st_accept(reader, ";");
    }
    st_expect(reader, "END_TRANSITION");
    return transition;
}

static struct routine *read_action(struct st_reader *reader)
{
    struct routine *action = NEW(reader, struct routine);
    st_advance(reader);
    action->where = reader->word.where;
    action->name = st_name(reader);
    st_accept(reader, ":");
    action->body = read_code(reader);
    st_expect(reader, "END_ACTION");
    return action;
}

static bool sees_part(const struct st_reader *reader, const char *keywords)
{
    return st_sees(reader, keywords) && !st_sees_next(reader, ":= . [") &&
           (st_sees(reader, "TRANSITION") || !st_sees_next(reader, "("));
}

static void skip_method(struct st_reader *reader, struct unit *unit)
{
    const char *closer = st_sees(reader, "METHOD") ? "END_METHOD" : "END_PROPERTY";
    st_advance(reader);
    st_accept(reader, "PUBLIC PRIVATE PROTECTED INTERNAL");
    unit->has_methods = true;
    unit->unsupported =
        st_sees(reader, "FB_init") ? "methods are not supported" : unit->unsupported;
    skip_past(reader, closer);
}

static void read_parts(struct st_reader *reader, struct unit *unit)
{
    struct chart chart = {.is_text = true};
    struct chart_step **steps = &chart.steps;
    struct chart_transition **transitions = &chart.transitions;
    struct routine **actions = &unit->actions;
    struct body **bodies = &unit->body;
    while (!st_ends_list(reader) && !st_sees(reader, ")")) {
        if (sees_part(reader, "STEP INITIAL_STEP")) {
            LINK(steps, read_step(reader));
        } else if (sees_part(reader, "TRANSITION")) {
            LINK(transitions, read_transition(reader));
        } else if (sees_part(reader, "ACTION")) {
            LINK(actions, read_action(reader));
        } else if (sees_part(reader, "METHOD PROPERTY")) {
            skip_method(reader, unit);
        } else {
            LINK(bodies, read_code(reader));
        }
    }
    if (chart.steps || chart.transitions) {
        *bodies = NEW(reader, struct body);
        **bodies = (struct body){BODY_CHART, unit->where,
                                 .chart = pool_copy(reader->context->pool, &chart, sizeof chart)};
    }
}

static void read_unit(struct reading *self, enum unit_kind kind, const char *closer)
{
    struct st_reader *reader = &self->reader;
    struct unit *unit = NEW(reader, struct unit);
    st_accept(reader, "PUBLIC INTERNAL FINAL ABSTRACT");
    *unit = (struct unit){kind, .where = reader->word.where};
    unit->name = st_name(reader);
    unit->result = kind == UNIT_FUNCTION && st_accept(reader, ":") ? st_type(reader) : NULL;
    while (st_sees(reader, "EXTENDS IMPLEMENTS ,")) {
        unit->unsupported =
            st_sees(reader, "EXTENDS") ? "inheritance is not supported" : unit->unsupported;
        st_advance(reader);
        st_type(reader);
    }
    st_accept(reader, ";");
    st_sections(reader, &unit->declarations);
    read_parts(reader, unit);
    st_expect(reader, closer);
    LINK(self->units, unit);
}

static void read_task(struct reading *self)
{
    struct st_reader *reader = &self->reader;
    struct plc_task *task = NEW(reader, struct plc_task);
    *task = (struct plc_task){.where = reader->word.where, .next = self->tasks};
    task->name = st_name(reader);
    st_expect(reader, "(");
    do {
        if (st_accept(reader, "PRIORITY")) {
            task->priority = read_literal(reader, PHRASE_INTEGER, "a number");
        } else if (st_accept(reader, "INTERVAL")) {
            st_expect(reader, ":=");
            const struct phrase *interval = st_expression(reader);
            task->interval = interval->kind == PHRASE_DURATION ? MAX(interval->value, 0) : 0;
        } else {
            st_expect(reader, "SINGLE");
            st_expect(reader, ":=");
            task->is_triggered = st_expression(reader) != NULL;
        }
    } while (st_accept(reader, ","));
    st_expect(reader, ")");
    self->tasks = task;
}

static void read_instance(struct reading *self)
{
    struct st_reader *reader = &self->reader;
    struct program_instance *instance = NEW(reader, struct program_instance);
    st_accept(reader, "RETAIN NON_RETAIN");
    instance->where = reader->word.where;
    instance->name = st_name(reader);
    if (st_accept(reader, "WITH")) {
        instance->task = self->tasks;
        while (instance->task && !st_sees(reader, instance->task->name)) {
            plc_count_search(reader->context, 1, instance->where);
            instance->task = instance->task->next;
        }
        if (!instance->task) {
            st_fail(reader, "the name of a task");
        }
        st_advance(reader);
    }
    st_expect(reader, ":");
    struct phrase *type = st_operand(reader);
    instance->type = type->text ? type->text : "";
    instance->arguments = st_sees(reader, "(") ? st_call(reader, type)->second : NULL;
    LINK(self->instances, instance);
}

static void read_configuration(struct reading *self)
{
    struct st_reader *reader = &self->reader;
    st_name(reader);
    while (!st_accept(reader, "END_CONFIGURATION")) {
        if (st_sees(reader, "VAR_GLOBAL")) {
            self->globals = st_sections(reader, self->globals);
        } else if (st_accept(reader, "RESOURCE")) {
            st_name(reader);
            st_expect(reader, "ON");
            st_name(reader);
        } else if (st_accept(reader, "TASK")) {
            read_task(self);
        } else if (st_accept(reader, "PROGRAM")) {
            read_instance(self);
        } else if (st_sees(reader, "VAR_CONFIG VAR_ACCESS")) {
            self->project->foreign = phrase_new(reader->context, PHRASE_FOREIGN, reader->word.where,
                                                "VAR_CONFIG and VAR_ACCESS are not supported");
            skip_past(reader, "END_VAR");
        } else if (!st_accept(reader, "END_RESOURCE ;")) {
            st_fail(reader, "a resource, a task, a program or 'END_CONFIGURATION'");
        }
    }
}

static void read_item(struct reading *self)
{
    struct st_reader *reader = &self->reader;
    if (st_accept(reader, "PROGRAM")) {
        read_unit(self, UNIT_PROGRAM, "END_PROGRAM");
    } else if (st_accept(reader, "FUNCTION_BLOCK")) {
        read_unit(self, UNIT_BLOCK, "END_FUNCTION_BLOCK");
    } else if (st_accept(reader, "FUNCTION")) {
        read_unit(self, UNIT_FUNCTION, "END_FUNCTION");
    } else if (st_accept(reader, "TYPE")) {
        while (!st_accept(reader, "END_TYPE")) {
            self->types = st_declaration(reader, (struct declaration){0}, self->types);
        }
    } else if (st_sees(reader, "VAR_GLOBAL")) {
        self->globals = st_sections(reader, self->globals);
    } else if (st_accept(reader, "CONFIGURATION")) {
        read_configuration(self);
    } else if (st_accept(reader, "INTERFACE")) {
        skip_past(reader, "END_INTERFACE");
    } else if (!st_accept(reader, ";")) {
        st_fail(reader, "PROGRAM, FUNCTION_BLOCK, FUNCTION, TYPE or CONFIGURATION");
    }
}

void st_read_project(struct plc_context *context, const struct source *source,
                     struct project *project)
{
    *project = (struct project){.source = source};
    struct span text = {source, 0, (uint32_t)strlen(source->text)};
    struct reading self = {st_open(context, text, false),
                           project,
                           &project->units,
                           &project->types,
                           &project->globals,
                           .instances = &project->instances};
    while (self.reader.word.kind != WORD_END) {
        read_item(&self);
    }
}
