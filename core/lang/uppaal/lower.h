/* lower.h: checks syntax trees and turns them into the network, in one pass.
 *
 * A template is lowered once for each process, and the body of a select or a quantifier once for
 * each value, so that the constructors of expr.h fold those values in. Errors leave by `reject`
 * (see failure.h). */
#pragma once

#include "core/lang/failure.h"
#include "core/lang/uppaal/scope.h"

/* Of syntax nodes visited for one model or one query. */
enum { MAX_LOWERING_STEPS = 1 << 26 };

/* What depends on the place in the text. A failed step puts it back. */
struct context {
    const char *must_be_pure;    /* such as "a guard"; NULL where side effects are allowed */
    const struct node *variable; /* the last name whose value is not known before the model runs */
    struct usage usage;
    struct signature *function; /* the one being lowered, or NULL */
    const char *owner;          /* the name of that function or process, or NULL */
    const char *process;        /* the name of the process being lowered, or NULL */
    uint64_t copies;            /* how often the enclosing selects and quantifiers repeat this */
    bool needs_fixed_indices;
    bool sees_processes;
    bool is_trial; /* see check_on_trial */
};

struct lowering {
    struct reporter reporter;
    struct query_scope *scope;
    struct network *network;
    struct pool *pool; /* the network's */
    struct context context;
    GPtrArray *operands; /* a stack, for lists of expressions under construction */
    GString *text;       /* for a name under construction */
    size_t steps, edge_count;
    size_t write_count;      /* of assignments, and of calls that change more than their locals */
    uint64_t rounds;         /* that constants have taken */
    bool has_old_parameters; /* without `&`, they are references all the same */
};

void lowering_init(struct lowering *lowering, struct query_scope *scope, struct network *network,
                   struct diag *diag);
void lowering_clear(struct lowering *lowering);

typedef void lowering_step(struct lowering *lowering, void *subject);

/* Returns false after reporting, with the scope and the context as they were. */
bool lower_guarded(struct lowering *lowering, lowering_step *step, void *subject);
/* Checks code that is not part of the network, and leaves no trace of it. Each select and
 * quantifier takes only its first value, and faults that depend on values go unreported. */
void check_on_trial(struct lowering *lowering, lowering_step *step, void *subject);

noreturn void reject(struct lowering *lowering, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
/* For a fault that other arguments of the template might not have. */
noreturn void reject_value(struct lowering *lowering, struct span where, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
noreturn void reject_type(struct lowering *lowering, struct value found, const char *wanted);
/* Ends the whole reading if `count` is more than `limit`. */
void check_limit(struct lowering *lowering, struct span where, uint64_t count, uint64_t limit,
                 const char *what);
void count_step(struct lowering *lowering, struct span where);
/* A pass over a list counts as some steps too. */
void count_search(struct lowering *lowering, size_t items, struct span where);
/* Returns `expr`, unless evaluating it would nest too deeply. */
const struct expr *check_depth(struct lowering *lowering, const struct expr *expr,
                               struct span where);

void push_operand(struct lowering *lowering, const struct expr *operand);
/* Makes a node of the operands from `base` up, and drops them from the stack. */
const struct expr *pop_operands(struct lowering *lowering, const struct expr *model, size_t base);

struct symbol *declare(struct lowering *lowering, const struct declaration *declaration,
                       enum symbol_kind kind);
/* `what` is such as "name" or "type". */
struct symbol *look_up(struct lowering *lowering, const struct name *name, struct span where,
                       const char *what);

/* value.c */

struct value plain_value(const struct type *type, const struct expr *expr, struct span where);
/* `number` may be NAN. */
struct value double_value(struct lowering *lowering, double number, const struct expr *effects,
                          struct span where);
/* The number in a value of one cell. */
const struct expr *load(struct lowering *lowering, struct value value);
const struct expr *as_integer(struct lowering *lowering, struct value value);
/* An integer or a clock constraint. */
const struct expr *as_formula(struct lowering *lowering, struct value value);
/* What decides between two branches. */
const struct expr *as_condition(struct lowering *lowering, struct value value);
/* NAN unless it is constant. */
double as_double(struct lowering *lowering, struct value value);
/* The number that a place of the discrete `type` gets from `value`. */
const struct expr *convert(struct lowering *lowering, struct value value, const struct type *type);
void require_match(struct lowering *lowering, struct value value, const struct type *type);

const struct expr *nothing(struct lowering *lowering);
const struct expr *sequence(struct lowering *lowering, const struct expr *first,
                            const struct expr *second);
/* What is left to do of a value that nobody reads. */
const struct expr *effects_of(struct lowering *lowering, struct value value);
const struct expr *assertion(struct lowering *lowering, const struct expr *condition,
                             const char *reason, struct span where);
const struct expr *unsupported(struct lowering *lowering, const struct expr *effects,
                               const char *reason, struct span where);
extern const char depends_on_double[];
/* `number` without its fraction; unsupported if it is unknown. */
const struct expr *whole_part(struct lowering *lowering, double number, const struct expr *effects,
                              struct span where);

struct value element_of(struct lowering *lowering, struct value array, const struct expr *index,
                        struct span where);
struct value field_of(struct lowering *lowering, struct value record, const struct field *field);
struct value choose(struct lowering *lowering, const struct expr *condition, struct value then,
                    struct value otherwise, struct span where);

/* lower_expression.c */

struct value lower(struct lowering *lowering, struct node *node);
/* `what` names the place in messages: "a guard". */
struct value lower_pure(struct lowering *lowering, struct node *node, const char *what);
/* Its value must not depend on any variable. */
struct value lower_fixed(struct lowering *lowering, struct node *node, const char *what);
int32_t lower_constant(struct lowering *lowering, struct node *node, const char *what);
void evaluate(struct lowering *lowering, const struct expr *expr, size_t cell_count,
              int32_t *values, struct span where);
/* The value of a variable or a constant, named by `node`. */
struct value use_symbol(struct lowering *lowering, const struct symbol *symbol,
                        const struct node *node);

/* lower_logic.c */

struct value lower_not(struct lowering *lowering, struct node *node);
struct value lower_junction(struct lowering *lowering, struct node *node);
struct value lower_quantifier(struct lowering *lowering, struct node *node);
struct value lower_dynamic(struct lowering *lowering, struct node *node);

/* Runs the variable of a select or a quantifier through its values:
 * for (struct unrolling each = unroll(..); unroll_next(lowering, &each);) */
struct unrolling {
    struct scope_mark mark;
    struct symbol *symbol;
    int64_t next, last;
    uint64_t outer_copies;
};
struct unrolling unroll(struct lowering *lowering, const struct declaration *binder);
bool unroll_next(struct lowering *lowering, struct unrolling *unrolling);

/* lower_operator.c */

struct value apply_operator(struct lowering *lowering, enum operation op, struct value left,
                            struct value right, struct span where);
/* Gives false if it is not of the form x - y + e, with any of the three left out. */
bool as_clock_term(struct lowering *lowering, struct value value, struct value *term);

/* lower_assignment.c */

/* As a statement. */
const struct expr *lower_effect(struct lowering *lowering, struct node *node);
struct value lower_assignment(struct lowering *lowering, struct node *node);
/* Does not ask whether the target may be written. */
const struct expr *assign(struct lowering *lowering, struct value target, struct value source,
                          struct span where);
void note_write(struct lowering *lowering, owner_set owners, struct span where);

/* lower_call.c */

void check_argument_count(struct lowering *lowering, const struct node *call, size_t wanted);
/* Checks that a reference parameter of `type` can stand for the place `argument`. */
void check_reference(struct lowering *lowering, struct value argument, const struct type *type);
struct value call_symbol(struct lowering *lowering, const struct symbol *callee, struct node *call);

/* lower_member.c */

/* The field that a NODE_MEMBER or NODE_FIELD names. */
const struct field *find_field(struct lowering *lowering, const struct type *type,
                               const struct node *node);
struct value lower_member(struct lowering *lowering, struct node *node);
struct value lower_call(struct lowering *lowering, struct node *call);

/* builtin.c */

void declare_builtins(struct query_scope *scope, struct network *network);
struct value call_builtin(struct lowering *lowering, const struct builtin *builtin,
                          struct node *call);

/* lower_type.c */

const struct type *lower_declared_type(struct lowering *lowering,
                                       const struct declaration *declaration);
/* The type of a bound variable. */
const struct type *lower_range(struct lowering *lowering, const struct declaration *binder);

/* storage.c */

/* A new place, with cells of `kind` unless its type says otherwise. All of it starts at zero. */
struct value allocate(struct lowering *lowering, const struct type *type, enum cell_kind kind,
                      const char *name, struct span where);
/* An array or a struct is named by its address. This one keeps the values that it has now. */
struct value snapshot(struct lowering *lowering, struct value value);
/* With the name of the enclosing process or function in front. */
const char *qualified_name(struct lowering *lowering, const struct name *name);
/* Declares a variable or a constant outside functions. `initial` may be NULL. */
void define_variable(struct lowering *lowering, const struct declaration *declaration,
                     const struct type *type, const struct value *initial);
/* Declares one in a function, and gives the code that initialises it. */
const struct expr *define_local(struct lowering *lowering, const struct declaration *declaration);

/* lower_function.c */

/* A variable, a typedef or a function, outside functions. */
void lower_declaration(struct lowering *lowering, const struct declaration *declaration);

/* lower_process.c: adds a process. The template's parameters are already declared. */
void lower_process(struct lowering *lowering, const struct declaration *template);

/* lower_instance.c */

/* Adds the processes that a name on the system line stands for. */
void lower_family(struct lowering *lowering, const struct rank *rank);
void check_unused_template(struct lowering *lowering, struct symbol *symbol);

/* lower_system.c */
bool lower_document(struct lowering *lowering, const struct document *document);
