/* lower.h: from a project to its scan program. Every call is put in place, and every instance has
 * cells of its own. An error leaves through the reporter, so all memory is the program's pool's.
 *
 * What is not understood becomes a DO_SPOIL of all that it could write. */
#pragma once

#include "core/lang/plc/plc.h"
#include "core/lang/plc/reader.h"

enum { PLC_MAX_CELLS = 1 << 20, PLC_MAX_INSTRUCTIONS = 1 << 21, PLC_MAX_SELECTED = 1 << 22 };

enum sort {
    SORT_BOOL,
    SORT_INTEGER,
    SORT_REAL,
    SORT_TIME,
    SORT_ENUMERATION,
    SORT_OPAQUE, /* its values are unknown; one cell */
    SORT_ARRAY,
    SORT_STRUCTURE,
    SORT_BLOCK, /* the variables of any POU */
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): tables list these in this order. */
struct plc_type {
    enum sort sort;
    const char *name;
    enum form form;
    struct range range; /* that an input may take */
    uint32_t size;      /* in cells */
    bool is_literal;    /* it takes on the type that it meets */
    bool is_wild;       /* opaque, and writing or calling it may change anything */
    const char *reason; /* why it is opaque */

    const struct plc_type *element; /* of an array */
    int64_t first;
    size_t length;
    struct plc_member **members;
    size_t member_count;
    const struct unit *unit;
    struct enumerator *enumerators;
    size_t enumerator_count;

    int64_t preset; /* what a scalar starts at if nothing gives it an initial value */
                    /* A named type may add an initial value to another. */
    const struct plc_type *original, *underlying;
    struct phrase *initial;
};

struct plc_member {
    const struct declaration *declaration;
    const struct plc_type *type;
    const struct plc_type *scope; /* the block whose constants it may use, or NULL */
    uint32_t offset;              /* of a global: its cell */
    const struct chart_step *step;
    const int64_t *value; /* of a constant, once it is worked out */
    bool is_implicit;     /* ENO, a step, or the result of a function */
};

/* A value, or a place that holds one. */
struct operand {
    const struct plc_type *type;
    uint32_t term;
    /* A place begins at the cell that `position` picks among these; a value has none. */
    const uint32_t *cells;
    uint32_t count, position;
    const struct plc_type *word; /* if it is one bit of an integer of this type */
    unsigned bit;
    bool is_mask;         /* an inverted literal, which has the width of what it meets */
    struct range choices; /* of a choice among literals: what they span */
};

struct binding {
    const char *name;
    struct operand operand;
    struct binding *next;
};

/* A POU that is being run. */
struct frame {
    const struct plc_type *type; /* NULL outside all POUs */
    uint32_t base;               /* NO_CELL where only constants may be named */
    const char *path;
    struct binding *bindings;
    uint32_t return_label, exit_label, continue_label; /* or 0 */
    const struct chart_transition *transition;         /* whose condition is being read */
    const struct routine *routine;                     /* that is being run, or NULL */
    struct frame *caller;
};

enum input_rule { NO_INPUT, INPUT_DECLARED, INPUT_LOCATED, INPUT_UNWRITTEN, INPUT_BY_OPTION };

struct cell_facts {
    uint32_t alias;    /* the cell that stands for it, which is mostly itself */
    uint32_t variable; /* the first cell of its array of scalars, or itself */
    const struct plc_type *type;
    const char *opacity; /* why its value is unknown, or NULL */
    struct span where;
    enum input_rule rule;
    bool may_be_input, is_at_output, has_initial, is_read, is_written;
};

/* An instance that the scan runs, or a program that others call. */
struct top {
    const char *name, *label;
    const struct unit *unit;
    struct operand place;
    struct binding *bindings;
    struct phrase *arguments;
};

struct lowering {
    struct plc_context context;
    struct pool *pool;
    struct plc *plc;
    struct plc_reading *reading;
    struct scan_program *program;
    struct terms *terms;
    const struct plc_type *time_type;
    bool is_codesys, needs_microseconds;

    GHashTable *names; /* see plc_find */
    struct cell_facts *facts;
    uint32_t *labels;
    struct plc_member **globals;
    struct top *tops;
    struct phrase **early_assumptions; /* those that read only inputs */
    bool *is_defined;                  /* by -D: it named a constant */
    size_t fact_count, label_count, global_count, allocated_globals, top_count, early_count,
        selected_cells;

    const char *unknown_callee; /* why an earlier call may have written any global; or NULL */

    struct frame *frame;
    struct span where; /* these two go into each instruction */
    const char *origin;
    struct scan_question *question; /* whose code this is, or NULL */
    bool is_query;                  /* it is a query or an option, which must write nothing */
    uint32_t guard;                 /* checks only count where this holds */
};

#define FAIL(self, where, ...) plc_fail(&(self)->context, (where), __VA_ARGS__)

static inline void plc_count_items(struct lowering *self, size_t items)
{
    plc_count_search(&self->context, items, self->where);
}

/* Whether the code at hand is an initial value or a bound, which can name no variable. */
static inline bool plc_seeks_constant(const struct lowering *self)
{
    return self->frame->base == NO_CELL;
}

/* names.c */

/* One table holds all names, whatever their case, each under an owner and a number. */
GHashTable *plc_names_new(void);
void *plc_find(const struct lowering *self, const void *owner, uint64_t number, const char *name);
/* False if the name was taken; it is then left as it was. */
bool plc_enrol(struct lowering *self, const void *owner, uint64_t number, const char *name,
               const void *value);

/* emit.c */
uint32_t plc_add_cell(struct lowering *self, const struct plc_type *type, const char *name,
                      enum scan_cell_kind kind);
/* A hidden cell of the frame's instance, the same one for the same two places in the file. */
uint32_t plc_memory(struct lowering *self, const struct plc_type *type, const char *role,
                    struct span first, struct span second);
uint32_t plc_read_cell(struct lowering *self, uint32_t cell);
void plc_write_cell(struct lowering *self, uint32_t cell, uint32_t term);
void plc_emit(struct lowering *self, struct scan_instruction instruction);

uint32_t plc_label(struct lowering *self);
void plc_place_label(struct lowering *self, uint32_t label);
void plc_jump(struct lowering *self, uint32_t label, uint32_t condition);
/* Jumps to the label that it gives, which the caller must place. */
uint32_t plc_skip_unless(struct lowering *self, uint32_t condition);

/* The value as it is now, whatever is written later. */
struct operand plc_save(struct lowering *self, struct operand operand);
/* The same, after a run-time error if `failure` holds. */
struct operand plc_check(struct lowering *self, struct operand value, uint32_t failure,
                         const char *reason);
struct operand plc_unknown(struct lowering *self, struct span where, const char *reason);
void plc_spoil_cell(struct lowering *self, uint32_t cell, struct span where, const char *reason);
struct operand plc_spoil_all(struct lowering *self, struct span where, const char *reason);

/* Updates the memory, which must start as plc_memory made it. */
uint32_t plc_edge(struct lowering *self, enum edge_trigger trigger, uint32_t term, uint32_t memory);
/* An age of its own, like plc_memory. */
uint32_t plc_age(struct lowering *self, struct span where);
void plc_start_age(struct lowering *self, uint32_t age, uint32_t condition);
void plc_stop_age(struct lowering *self, uint32_t age, uint32_t condition);
uint32_t plc_is_younger(struct lowering *self, uint32_t age, uint32_t duration);

/* types.c */

extern const struct plc_type bool_type, literal_type, real_literal_type, age_type;

const struct plc_type *plc_number_type(enum form form);
const struct plc_type *plc_time_type(struct lowering *self);
const struct plc_type *plc_opaque_type(struct lowering *self, const char *reason, bool is_wild);
/* NULL unless it is BOOL, a number or a duration. */
const struct plc_type *plc_elementary_type(const struct lowering *self, const char *name);
const struct plc_type *plc_named_type(struct lowering *self, const char *name, struct span where);
const struct plc_type *plc_unit_type(struct lowering *self, const struct unit *unit);
const struct plc_type *plc_member_type(struct lowering *self, struct plc_member *member);
/* NULL if there is none. */
struct plc_member *plc_member_of(const struct lowering *self, const struct plc_type *type,
                                 const char *name);
struct unit *plc_find_unit(struct lowering *self, const char *name);
/* Among the actions or the transitions of a unit that has its type. NULL if there is none. */
const struct routine *plc_find_routine(const struct lowering *self, const struct routine *routines,
                                       const char *name);
void plc_declare_types(struct lowering *self);
/* These give false if there is no such enumerator. `type` may be NULL. */
bool plc_enumerator_of(struct lowering *self, const struct plc_type *type, const char *name,
                       struct operand *operand);
bool plc_find_enumerator(struct lowering *self, const struct phrase *name, struct operand *operand);

/* Whether it has cells in its instance. */
static inline bool plc_is_stored(const struct plc_member *member)
{
    enum section section = member->declaration->section;
    return section != SECTION_IN_OUT && section < SECTION_EXTERNAL;
}

static inline bool plc_is_constant(const struct plc_member *member)
{
    enum section section = member->declaration->section;
    return member->declaration->is_constant && !member->declaration->address &&
           (section == SECTION_LOCAL || section == SECTION_GLOBAL);
}

static inline bool plc_is_scalar(const struct plc_type *type)
{
    return type->sort <= SORT_OPAQUE;
}

/* library.c */

/* The text of a standard block or of a hidden type, or NULL. */
const char *plc_library_text(struct pool *pool, const char *name, bool is_codesys);
/* Whether it is a known function or block that changes only its outputs, but is not understood. */
bool plc_is_harmless(const char *name);

/* storage.c */

/* Gives cells with their initial values to a variable. `rule` is for a top instance's inputs. */
struct operand plc_allocate(struct lowering *self, struct plc_member *member, const char *name,
                            enum input_rule rule);
struct operand plc_allocate_top(struct lowering *self, const struct plc_type *type,
                                const char *label, bool is_run);
struct operand plc_allocate_call(struct lowering *self, const struct plc_type *type,
                                 const char *path);
void plc_declare_globals(struct lowering *self);
/* `list` may be NULL. NULL if there is none. */
struct plc_member *plc_find_global(struct lowering *self, const char *list, const char *name,
                                   struct span where);
/* Makes a global of each member in this section, unless there is one of its name. */
void plc_share_globals(struct lowering *self, const struct plc_type *type, enum section section);
/* Those that have no cells yet. */
void plc_allocate_globals(struct lowering *self);
struct operand plc_address(struct lowering *self, const char *written, struct span where);
/* The initial value of a member, as -D may have changed it; or NULL. */
struct phrase *plc_initial_phrase(struct lowering *self, const struct plc_member *member);
/* Evaluates it among the constants of `scope`, which may be NULL. False if it is not constant. */
bool plc_constant(struct lowering *self, const struct plc_type *scope, struct phrase *phrase,
                  const struct plc_type *type, int64_t *value);
const char *plc_why_not_constant(const struct phrase *initial);

/* operand.c */

bool plc_has_same_shape(const struct plc_type *first, const struct plc_type *second);
struct operand plc_operand(const struct plc_type *type, uint32_t term);
struct operand plc_place_at(struct lowering *self, const struct plc_type *type, uint32_t cell);
struct operand plc_part(struct lowering *self, struct operand whole, const struct plc_type *type,
                        uint32_t offset);
/* Reads a scalar. Anything else stays a place. */
struct operand plc_value(struct lowering *self, struct operand operand);
/* As an assignment converts it. */
uint32_t plc_term(struct lowering *self, struct operand operand, const struct plc_type *type,
                  struct span where);
void plc_assign(struct lowering *self, struct operand target, struct operand value,
                struct span where);
void plc_assign_if(struct lowering *self, uint32_t condition, struct operand target,
                   struct operand value, struct span where);
/* With STORAGE_SET or STORAGE_RESET, the value is the condition. */
void plc_store(struct lowering *self, struct operand target, enum storage storage,
               struct operand value, struct span where);

/* lower_name.c */

/* These take a `hint`: the type that the context expects, or NULL. */
struct operand plc_name(struct lowering *self, const struct phrase *name,
                        const struct plc_type *hint);
/* False if it is no variable or constant. */
bool plc_look_up(struct lowering *self, const struct phrase *name, struct operand *operand);
struct operand plc_member_place(struct lowering *self, struct operand whole,
                                struct plc_member *member);
struct operand plc_select(struct lowering *self, struct phrase *phrase);
/* Whether a query must say whose variable of this name it means. */
bool plc_is_ambiguous(struct lowering *self, const char *name);

/* lower_expression.c */

struct phrase *plc_parsed(struct lowering *self, struct phrase *phrase);
struct operand plc_expression(struct lowering *self, struct phrase *phrase,
                              const struct plc_type *hint);
uint32_t plc_term_of(struct lowering *self, struct phrase *phrase, const struct plc_type *type);

/* lower_operator.c, lower_function.c */

struct range plc_literal_values(const struct lowering *self, struct operand literal);
/* The type that holds both values. */
const struct plc_type *plc_common_type(struct lowering *self, struct operand first,
                                       struct operand second, struct span where);
/* An operator by the name of its function, in 32 or 64 bits. */
struct operand plc_operate(struct lowering *self, const char *name, struct operand first,
                           struct operand second, struct span where);
struct operand plc_invert(struct lowering *self, struct operand operand, struct span where);
struct operand plc_negate(struct lowering *self, struct operand operand, struct span where);
struct operand plc_integer(struct lowering *self, int64_t value);

bool plc_is_function(const struct lowering *self, const char *name);
/* The operands are values that later writes do not change. */
struct operand plc_apply(struct lowering *self, const char *name, const struct operand *operands,
                         size_t count, struct span where);

/* lower_call.c, lower_callee.c */

struct call_argument {
    const char *name; /* or NULL */
    struct span where;
    struct operand operand;
    bool is_output, is_negated;
    bool may_be_written; /* it is passed where a VAR_IN_OUT could stand */
};

struct call {
    struct span where;
    const char *name;        /* of a function or an action; or NULL */
    struct operand instance; /* whose type is NULL if there is none */
    struct call_argument *arguments;
    size_t count;

    /* What it gives. `instance` then holds the variables of a user's function too. */
    struct operand result;
    uint32_t is_enabled;
};

/* Whether some standard function has an input of this name. */
bool plc_is_standard_pin(const char *name);
void plc_add_argument(struct lowering *self, struct call *call, struct call_argument argument);
/* The pin that an argument is for. `next` starts at 0, and moves on with each that has no name. */
struct plc_member *plc_formal(struct lowering *self, const struct plc_type *type,
                              const struct call_argument *argument, size_t *next);
void plc_call(struct lowering *self, struct call *call);
/* Fills in the callee. */
struct call plc_begin_call(struct lowering *self, struct phrase *callee);
void plc_add_arguments(struct lowering *self, struct call *call, struct phrase *arguments);
struct operand plc_call_phrase(struct lowering *self, struct phrase *phrase);
void plc_run_top(struct lowering *self, const struct top *top);

/* lower_statement.c, lower_list.c, lower_diagram.c, lower_chart.c */

void plc_run_body(struct lowering *self, struct body *body);
/* An action of the frame's POU. RETURN ends only that. */
void plc_run_action(struct lowering *self, const struct routine *action);
uint32_t plc_run_condition(struct lowering *self, const struct routine *routine);
/* Gives the accumulator at the end, whose type may be NULL. */
struct operand plc_run_list(struct lowering *self, struct phrase *instructions);

struct circuitry;
struct circuitry *plc_wire_up(struct lowering *self, const struct diagram *diagram);
void plc_run_diagram(struct circuitry *circuitry);
/* Reads a pin. Unless `pulls`, the blocks upstream give their last outputs. */
uint32_t plc_read_condition(struct circuitry *circuitry, const struct pin *pin, bool pulls);

void plc_run_chart(struct lowering *self, const struct body *body);
/* The cells of a step. */
enum { STEP_IS_ACTIVE, STEP_IS_NEXT, STEP_LAST_TIME, STEP_AGE };
struct operand plc_step_time(struct lowering *self, struct operand step, const char *name);

/* lower_query.c, inputs.c, plant.c */

/* False if the call is no pattern. */
bool plc_lower_pattern(struct lowering *self, struct phrase *call, struct operand *result);
void plc_lower_query(struct lowering *self, struct span text, struct scan_question *question);
void plc_lower_assumptions(struct lowering *self);
struct st_reader plc_open_option(struct lowering *self, const char *option, const char *text);

void plc_choose_inputs(struct lowering *self);
/* Emits what must precede the program. */
void plc_prepare_inputs(struct lowering *self);

void plc_link_plant(struct lowering *self);
/* False if the plant has no such variable or location. */
bool plc_find_in_plant(struct lowering *self, const struct phrase *phrase, struct operand *operand);

/* lower.c */

/* Fills the reading, whose order is set. False after reporting to `diag`. */
bool plc_lower(struct plc *plc, struct plc_reading *reading, struct query *queries,
               size_t query_count, struct diag *diag);
