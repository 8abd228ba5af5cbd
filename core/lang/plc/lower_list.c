/* Instruction List. The accumulator is a value that no later write changes. Each label has a cell
 * that carries it there. */
#include "core/lang/plc/lower.h"

#include <string.h>

struct landing {
    uint32_t label, cell;
    const struct plc_type *type; /* of the accumulator; NULL if the ways here disagree */
    bool is_reached, is_placed;
    struct span where; /* of the first jump to it */
    const char *name;
    struct landing *next;
};

struct listing {
    struct lowering *lowering;
    uint32_t scope;             /* of its labels */
    struct operand accumulator; /* with no type if there is none */
    bool is_reached;
    struct landing *landings;
};

static struct landing *landing_of(struct listing *self, const char *name, struct span where)
{
    struct lowering *lowering = self->lowering;
    struct landing *landing = plc_find(lowering, &lowering->labels, self->scope, name);
    if (!landing) {
        landing = POOL_NEW(lowering->pool, struct landing, 1);
        *landing =
            (struct landing){plc_label(lowering),
                             plc_add_cell(lowering, &literal_type, "accumulator", SCAN_TEMPORARY),
                             .where = where, name, self->landings};
        plc_enrol(lowering, &lowering->labels, self->scope, name, self->landings = landing);
    }
    return landing;
}

/* Whole numbers are stored alike whatever their types, and so are reals. */
static const struct plc_type *joined(const struct plc_type *known, const struct plc_type *arriving)
{
    if (!known || !arriving || known->sort == SORT_OPAQUE || arriving->sort == SORT_OPAQUE) {
        return known && arriving ? (known->sort == SORT_OPAQUE ? known : arriving) : NULL;
    }
    if (known->sort == arriving->sort) {
        return known->is_literal || (!arriving->is_literal && arriving->form > known->form)
                   ? arriving
                   : known;
    }
    const struct plc_type *other = known == &literal_type      ? arriving
                                   : arriving == &literal_type ? known
                                                               : NULL;
    return other && other->sort != SORT_REAL ? other : NULL;
}

static void arrive(struct listing *self, struct landing *landing, struct span where)
{
    const struct plc_type *type = self->accumulator.cells ? NULL : self->accumulator.type;
    const struct plc_type *common = landing->is_reached ? joined(landing->type, type) : type;
    if (!self->is_reached) {
        return;
    }
    bool fits = common && landing->type &&
                (common == landing->type ||
                 (landing->type == &literal_type && common->sort != SORT_OPAQUE));
    if (landing->is_placed && landing->type && !fits) {
        plc_spoil_cell(self->lowering, landing->cell, where,
                       "an accumulator that changes its type in a loop is not supported");
    } else if (type) {
        plc_write_cell(self->lowering, landing->cell, self->accumulator.term);
    }
    landing->type = landing->is_placed ? landing->type : common;
    landing->is_reached = true;
}

static void land(struct listing *self, const struct phrase *label)
{
    struct lowering *lowering = self->lowering;
    struct landing *landing = landing_of(self, label->text, label->where);
    if (landing->is_placed) {
        FAIL(lowering, label->where, "two labels are named '%s'", label->text);
    }
    arrive(self, landing, label->where);
    plc_place_label(lowering, landing->label);
    landing->is_placed = self->is_reached = true;
    self->accumulator = (struct operand){0};
    if (landing->type) {
        self->accumulator =
            plc_save(lowering, plc_operand(landing->type, plc_read_cell(lowering, landing->cell)));
    }
}

static struct operand accumulator(struct listing *self, struct span where)
{
    if (!self->accumulator.type) {
        FAIL(self->lowering, where,
             "the accumulator has no value of one type here; load one first");
    }
    return self->accumulator;
}

/* Of an operator that ends in C or CN, given what follows its stem. */
static uint32_t condition_of(struct listing *self, const char *suffix, struct span where)
{
    uint32_t term =
        *suffix ? plc_term(self->lowering, accumulator(self, where), &bool_type, where) : TERM_TRUE;
    return same_name(suffix, "CN") ? term_not(self->lowering->terms, term) : term;
}

static struct phrase *sole_operand(struct listing *self, const struct phrase *instruction)
{
    if (!instruction->first || instruction->first->next) {
        FAIL(self->lowering, instruction->where, "%s takes one operand, on its line",
             instruction->text);
    }
    return instruction->first;
}

static void run_control(struct listing *self, struct phrase *instruction)
{
    struct lowering *lowering = self->lowering;
    uint32_t condition = condition_of(self, instruction->text + 3, instruction->where);
    if (is_among(instruction->text, "CAL CALC CALCN")) {
        uint32_t end = plc_skip_unless(lowering, condition);
        struct call call = plc_begin_call(lowering, sole_operand(self, instruction));
        plc_add_arguments(lowering, &call,
                          instruction->second ? instruction->second->second : NULL);
        plc_call(lowering, &call);
        plc_place_label(lowering, end);
        return;
    }
    uint32_t label = lowering->frame->return_label;
    if (is_among(instruction->text, "JMP JMPC JMPCN")) {
        const struct phrase *name = sole_operand(self, instruction);
        struct landing *landing =
            landing_of(self, name->kind == PHRASE_NAME ? name->text : "", name->where);
        arrive(self, landing, name->where);
        label = landing->label;
    }
    plc_jump(lowering, label, condition);
    self->is_reached &= instruction->text[3] != '\0';
}

static void keep(struct listing *self, struct operand value)
{
    self->accumulator = plc_save(self->lowering, value);
}

/* The operator without its N, or NULL if it is none that takes two values. */
static const char *infix_of(const char *name, bool *is_negated)
{
    *is_negated = is_among(name, "ANDN ORN XORN");
    if (*is_negated) {
        return same_name(name, "ANDN") ? "AND" : same_name(name, "ORN") ? "OR" : "XOR";
    }
    return is_among(name, "AND OR XOR ADD SUB MUL DIV MOD GT GE EQ NE LE LT") ? name : NULL;
}

static void operate(struct listing *self, const struct phrase *instruction, struct operand left,
                    struct operand right)
{
    bool is_negated = false;
    const char *name = infix_of(instruction->text, &is_negated);
    right = is_negated ? plc_invert(self->lowering, right, instruction->where) : right;
    keep(self, plc_operate(self->lowering, name, left, right, instruction->where));
}

static void call_with_accumulator(struct listing *self, struct phrase *instruction)
{
    struct lowering *lowering = self->lowering;
    struct call call = {instruction->where, .name = instruction->text};
    if (!plc_find_unit(lowering, call.name) && !plc_is_function(lowering, call.name) &&
        !plc_is_harmless(call.name)) {
        FAIL(lowering, call.where, "'%s' is neither an operator nor a function", call.name);
    }
    plc_add_argument(lowering, &call,
                     (struct call_argument){.where = call.where, accumulator(self, call.where)});
    for (struct phrase *each = instruction->first; each; each = each->next) {
        plc_add_argument(
            lowering, &call,
            (struct call_argument){.where = each->where, plc_expression(lowering, each, NULL)});
    }
    plc_call(lowering, &call);
    keep(self, call.result);
}

static void run_with_operand(struct listing *self, struct phrase *instruction)
{
    struct lowering *lowering = self->lowering;
    const char *name = instruction->text;
    struct span where = instruction->where;
    struct operand operand =
        plc_expression(lowering, sole_operand(self, instruction), self->accumulator.type);
    bool is_block = operand.type && operand.type->sort == SORT_BLOCK;
    if (is_among(name, "LD LDN") && !(is_block && plc_member_of(lowering, operand.type, name))) {
        keep(self, same_name(name, "LDN") ? plc_invert(lowering, operand, where) : operand);
    } else if (is_among(name, "ST STN")) {
        struct operand value = accumulator(self, where);
        plc_assign(lowering, operand,
                   same_name(name, "STN") ? plc_invert(lowering, value, where) : value, where);
    } else if (is_among(name, "S R") && !is_block) {
        plc_store(lowering, operand, same_name(name, "S") ? STORAGE_SET : STORAGE_RESET,
                  accumulator(self, where), where);
    } else {
        struct call call = {where, .instance = operand};
        plc_add_argument(lowering, &call,
                         (struct call_argument){name, where, .operand = accumulator(self, where)});
        plc_call(lowering, &call);
    }
}

static void run_instructions(struct listing *self, struct phrase *instructions);

static void run_instruction(struct listing *self, struct phrase *instruction)
{
    struct lowering *lowering = self->lowering;
    const char *name = instruction->text;
    bool is_negated = false;
    if (instruction->kind == PHRASE_DEFERRED) {
        struct operand left = plc_save(lowering, accumulator(self, instruction->where));
        run_instructions(self, instruction->body);
        operate(self, instruction, left, accumulator(self, instruction->where));
    } else if (is_among(name, "JMP JMPC JMPCN CAL CALC CALCN RET RETC RETCN")) {
        run_control(self, instruction);
    } else if (instruction->second) {
        keep(self, plc_expression(lowering, instruction->second, NULL));
    } else if (infix_of(name, &is_negated) && instruction->first) {
        for (struct phrase *each = instruction->first; each; each = each->next) {
            struct operand left = accumulator(self, instruction->where);
            operate(self, instruction, left, plc_expression(lowering, each, left.type));
        }
    } else if (is_among(name, "LD LDN ST STN S R S1 R1 CLK CU CD PV IN PT")) {
        run_with_operand(self, instruction);
    } else {
        call_with_accumulator(self, instruction);
    }
}

static void run_instructions(struct listing *self, struct phrase *instructions)
{
    for (struct phrase *each = instructions; each; each = each->next) {
        plc_enter(&self->lowering->context, self->lowering->where = each->where);
        if (each->kind == PHRASE_LABEL) {
            land(self, each);
        } else if (each->kind == PHRASE_FOREIGN) {
            plc_spoil_all(self->lowering, each->where, each->text);
        } else {
            run_instruction(self, each);
        }
        plc_leave(&self->lowering->context);
    }
}

struct operand plc_run_list(struct lowering *self, struct phrase *instructions)
{
    struct listing listing = {self, plc_label(self), .is_reached = true};
    run_instructions(&listing, instructions);
    for (const struct landing *landing = listing.landings; landing; landing = landing->next) {
        if (!landing->is_placed) {
            FAIL(self, landing->where, "there is no label '%s'", landing->name);
        }
    }
    return listing.accumulator;
}
