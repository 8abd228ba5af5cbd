/* generator.h: random toys, and random questions about them.
 *
 * A seed must give the same toy with every compiler, so no expression here draws twice in an
 * order that C leaves open. Guards, invariants and indices cannot fail. An update can leave a
 * variable's range; the oracle then refuses the toy. */
#pragma once

#include "tests/oracle/oracle.h"

enum feature {
    WITH_CHANNELS = 1 << 0,
    WITH_BROADCAST = 1 << 1,
    WITH_URGENT_CHANNELS = 1 << 2,
    WITH_CHANNEL_ARRAYS = 1 << 3,
    WITH_GUARDED_RECEIVERS = 1 << 4,
    WITH_SELECT = 1 << 5,
    WITH_HASTE = 1 << 6,
    WITH_DATA = 1 << 7, /* arrays, plain `int`, and every operator */
    WITH_VARIABLE_BOUNDS = 1 << 8,
    WITH_OFFSETS = 1 << 9, /* clocks are set to more than 0 */
    WITH_CLOCK_ARRAYS = 1 << 10,
    WITH_CODE = 1 << 11, /* functions, or TChecker's statements */
    WITH_META = 1 << 12,
    WITH_DIAGONALS = 1 << 13,
    WITH_COPIES = 1 << 14,
    WITH_PRIORITIES = 1 << 15,
    WITH_SCALE = 1 << 16,
    WITH_IDLE_CLOCKS = 1 << 17,
    WITH_CROWD = 1 << 18, /* most steps have many parties, which write the same variable */
    WITH_TCHECKER = 1 << 19,
};

enum { SCOPE_SYMBOLS = 32 };

struct generator {
    GRand *random;
    unsigned features;
    struct toy *toy;
    int largest;           /* of the clock bounds */
    int invariant_percent; /* of the locations that bound a clock */
    const struct symbol *scope[SCOPE_SYMBOLS];
    int scope_count;
    const struct symbol *own_clock;      /* the one that this process mostly uses, or NULL */
    const struct toy_function *function; /* whose body this is, or NULL */
    bool copies_rise;                    /* only from a clock to a later one */
};

/* Makes `generator->toy`, which the caller frees. */
void generate_toy(struct generator *generator);
/* False if this toy has no question of the kind. */
bool generate_question(struct generator *generator, const struct oracle *oracle,
                       enum question_kind kind, bool non_zeno, struct question *question);

/* The parts of toys. Those that need a clock or a variable give NULL if there is none in scope. */
const struct term *generate_integer(struct generator *generator, int depth);
const struct term *generate_condition(struct generator *generator, int depth);
/* A random element if the symbol is an array. */
const struct term *generate_name(struct generator *generator, const struct symbol *symbol);
/* NULL if the function that it draws does not suit. */
const struct term *generate_call(struct generator *generator, bool must_be_pure);
const struct term *generate_clock(struct generator *generator);
/* A clock that is not plainly the same as `clock`, or NULL. */
const struct term *generate_other_clock(struct generator *generator, const struct term *clock);
const struct term *generate_bound(struct generator *generator, int least, int most);
/* Forces a term into [min, max], unless it is there already. */
const struct term *generate_fitted(struct generator *generator, const struct term *term, int min,
                                   int max);
const struct term *generate_quantified(struct generator *generator, enum op op,
                                       const struct term *(*body)(struct generator *, int),
                                       int depth);
const struct term *generate_guard(struct generator *generator, bool may_read_clocks);
const struct term *generate_invariant(struct generator *generator);
const struct term *generate_integer_in(struct generator *generator, int depth, int min, int max);
/* It may add a test to `*guard` that keeps a counter in range; `guard` may be NULL. */
const struct term *generate_update(struct generator *generator, const struct term **guard);
void generate_function(struct generator *generator);

/* Declares an index and brings it into scope, until the caller lowers `scope_count`. */
const struct symbol *generator_bind(struct generator *generator, int min, int max);
/* A random symbol in scope that `suits`, or NULL. `model` is passed on. */
const struct symbol *generator_pick(struct generator *generator,
                                    bool (*suits)(const struct symbol *symbol,
                                                  const struct symbol *model),
                                    const struct symbol *model);
const struct symbol *generator_pick_sort(struct generator *generator, enum sort sort);

static inline void generator_show(struct generator *generator, const struct symbol *symbol)
{
    g_assert(generator->scope_count < SCOPE_SYMBOLS);
    generator->scope[generator->scope_count++] = symbol;
}

static inline bool is_assignable(const struct symbol *symbol, const struct symbol *model)
{
    return symbol->sort == model->sort && symbol->storage != STORAGE_INDEX;
}

static inline const struct term *with_constant(struct generator *generator, enum op op,
                                               const struct term *term, int value)
{
    return toy_binary(generator->toy, op, term, toy_constant(generator->toy, value));
}

static inline int draw(struct generator *generator, int least, int most)
{
    return g_rand_int_range(generator->random, least, most + 1);
}

static inline bool chance(struct generator *generator, int percent)
{
    return draw(generator, 0, 99) < percent;
}

static inline bool has_feature(const struct generator *generator, enum feature feature)
{
    return generator->features & feature;
}

static inline bool may_use(struct generator *generator, enum feature feature, int percent)
{
    return has_feature(generator, feature) && chance(generator, percent);
}
