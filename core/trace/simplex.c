/* A stopwatch reads a sum of delays, so the constraints are linear. Each is added in turn, and its
 * slack is raised to 0 by the primal simplex method, in exact arithmetic. `<` is `<=` less an
 * infinitesimal (Dutertre and de Moura, 2006), and Bland's rule keeps it from cycling. A constraint
 * on many delays is left out for as long as the solution happens to satisfy it.
 *
 * The variables are the delays, latest first, and then each constraint's slack. None may be
 * negative, and those without a row are 0. */
#include "core/trace/schedule.h"

#include <stdlib.h>

/* Operations on numbers before it gives up: a few seconds' worth. */
enum { MAX_EFFORT = 10 * 1000 * 1000 };

/* Rows this short are included at once: they stop a variable before a long row fills others. */
enum { SHORT_ROW = 16 };

/* A row's value is its first two entries. */
enum { COLUMN_WHOLE, COLUMN_INFINITESIMAL, FIRST_VARIABLE };

struct entry {
    uint32_t column;
    mpq_t factor;
};

/* variable = the sum of the entries, which rise by column. Only the first two may be 0. */
struct row {
    uint32_t variable;
    struct entry *entries;
    size_t count;
};

struct simplex {
    const struct schedule *schedule;
    GPtrArray *rows;
    struct row **row_of; /* by variable */
    GSList **users;      /* by variable: rows that have it or once had it */
    bool *is_included;   /* by constraint */
    size_t effort;
};

static uint32_t delay_before(const struct simplex *self, size_t instant)
{
    return (uint32_t)(FIRST_VARIABLE + self->schedule->instant_count - 1 - instant);
}

static uint32_t slack_of(const struct simplex *self, size_t constraint)
{
    return (uint32_t)(FIRST_VARIABLE + self->schedule->instant_count + constraint);
}

static void append_entry(struct row *row, uint32_t column, long factor)
{
    struct entry *entry = &row->entries[row->count++];
    entry->column = column;
    mpq_init(entry->factor);
    mpq_set_si(entry->factor, factor, 1);
}

static void free_row(void *item)
{
    struct row *row = item;
    for (size_t i = 0; i < row->count; i++) {
        mpq_clear(row->entries[i].factor);
    }
    g_free(row->entries);
    g_free(row);
}

static bool is_negative(const struct row *row)
{
    int whole = mpq_sgn(row->entries[COLUMN_WHOLE].factor);
    return whole < 0 || (whole == 0 && mpq_sgn(row->entries[COLUMN_INFINITESIMAL].factor) < 0);
}

static int compare_columns(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    return (a->column > b->column) - (a->column < b->column);
}

static struct entry *entry_of(const struct row *row, uint32_t variable)
{
    return bsearch(&(struct entry){.column = variable}, row->entries, row->count,
                   sizeof *row->entries, compare_columns);
}

static void note_user(struct simplex *self, uint32_t variable, struct row *row)
{
    self->users[variable] = g_slist_prepend(self->users[variable], row);
}

/* Writes a variable's definition in its place, if `row` has it. */
static void substitute(struct simplex *self, struct row *row, const struct row *definition)
{
    const struct entry *replaced = entry_of(row, definition->variable);
    if (!replaced) {
        return;
    }
    struct row sum = {row->variable, g_new(struct entry, row->count + definition->count), 0};
    struct entry used = *replaced;
    mpq_t product;
    mpq_init(product);
    for (size_t own = 0, other = 0; own < row->count || other < definition->count;) {
        uint32_t column = own < row->count ? row->entries[own].column : UINT32_MAX;
        if (other < definition->count && definition->entries[other].column < column) {
            column = definition->entries[other].column;
            append_entry(&sum, column, 0);
            note_user(self, column, row);
        } else if (column == used.column) {
            own++;
            continue;
        } else {
            sum.entries[sum.count++] = row->entries[own++];
        }
        mpq_ptr factor = sum.entries[sum.count - 1].factor;
        if (other < definition->count && definition->entries[other].column == column) {
            mpq_mul(product, used.factor, definition->entries[other++].factor);
            mpq_add(factor, factor, product);
        }
        if (column >= FIRST_VARIABLE && mpq_sgn(factor) == 0) {
            mpq_clear(sum.entries[--sum.count].factor);
        }
    }
    self->effort += definition->count + row->count / 16;
    mpq_clears(product, used.factor, NULL);
    struct entry *old_entries = row->entries;
    row->entries = sum.entries;
    row->count = sum.count;
    g_free(old_entries);
}

/* Solves the row for one of its variables. */
static void pivot(struct simplex *self, struct row *row, uint32_t variable)
{
    struct entry *entering = entry_of(row, variable);
    mpq_t scale;
    mpq_init(scale);
    mpq_inv(scale, entering->factor);
    mpq_neg(scale, scale);
    entering->column = row->variable;
    mpq_set_si(entering->factor, -1, 1);
    for (size_t i = 0; i < row->count; i++) {
        mpq_mul(row->entries[i].factor, row->entries[i].factor, scale);
    }
    mpq_clear(scale);
    qsort(row->entries, row->count, sizeof *row->entries, compare_columns);
    self->row_of[row->variable] = NULL;
    self->row_of[variable] = row;
    note_user(self, row->variable, row);
    row->variable = variable;
    for (const GSList *user = self->users[variable]; user; user = user->next) {
        substitute(self, user->data, row);
    }
    g_clear_slist(&self->users[variable], NULL);
}

/* Compares how far a variable can rise until each of two rows is 0. */
static int compare_reach(const struct row *one, const struct row *other, uint32_t variable)
{
    mpq_t first;
    mpq_t second;
    mpq_inits(first, second, NULL);
    int order = 0;
    for (size_t part = 0; order == 0 && part < FIRST_VARIABLE; part++) {
        mpq_div(first, one->entries[part].factor, entry_of(one, variable)->factor);
        mpq_div(second, other->entries[part].factor, entry_of(other, variable)->factor);
        order = mpq_cmp(second, first);
    }
    mpq_clears(first, second, NULL);
    return order;
}

/* The row that reaches 0 first as the variable rises: `rising` itself, or one that falls. */
static struct row *first_to_stop(struct simplex *self, struct row *rising, uint32_t variable)
{
    struct row *first = rising;
    for (const GSList *user = self->users[variable]; user; user = user->next) {
        struct row *row = user->data;
        const struct entry *entry = entry_of(row, variable);
        int order = entry && mpq_sgn(entry->factor) < 0 ? compare_reach(row, first, variable) : 1;
        if (order < 0 || (order == 0 && first != rising && row->variable < first->variable)) {
            first = row;
        }
        self->effort++;
    }
    return first;
}

static bool raise_to_zero(struct simplex *self, struct row *row)
{
    while (is_negative(row)) {
        size_t position = FIRST_VARIABLE;
        while (position < row->count && mpq_sgn(row->entries[position].factor) < 0) {
            position++;
        }
        if (position == row->count || self->effort > MAX_EFFORT) {
            return false;
        }
        uint32_t variable = row->entries[position].column;
        pivot(self, first_to_stop(self, row, variable), variable);
    }
    return true;
}

/* The slack of a constraint in terms of delays. Each delay counts in all later instants. */
static struct row *slack_row(struct simplex *self, size_t index)
{
    struct time_constraint constraint = schedule_constraint(self->schedule, index);
    const struct time_term *terms = schedule_terms(self->schedule, constraint);
    size_t span = terms[constraint.term_count - 1].instant - terms[0].instant;
    struct row *row = g_new(struct row, 1);
    *row = (struct row){slack_of(self, index), g_new(struct entry, FIRST_VARIABLE + span), 0};
    append_entry(row, COLUMN_WHOLE, dbm_constant(constraint.bound));
    append_entry(row, COLUMN_INFINITESIMAL, dbm_is_weak(constraint.bound) ? 0 : -1);
    long factor = 0;
    for (size_t i = constraint.term_count - 1; i > 0; i--) {
        factor -= terms[i].factor;
        for (size_t at = terms[i].instant; factor && at > terms[i - 1].instant; at--) {
            append_entry(row, delay_before(self, at), factor);
        }
    }
    self->effort += row->count;
    return row;
}

static bool is_broken(const struct simplex *self, const struct row *slack)
{
    struct entry value[FIRST_VARIABLE];
    mpq_t product;
    mpq_init(product);
    for (size_t part = 0; part < FIRST_VARIABLE; part++) {
        mpq_init(value[part].factor);
        mpq_set(value[part].factor, slack->entries[part].factor);
        for (size_t i = FIRST_VARIABLE; i < slack->count; i++) {
            const struct row *delay = self->row_of[slack->entries[i].column];
            if (delay) {
                mpq_mul(product, slack->entries[i].factor, delay->entries[part].factor);
                mpq_add(value[part].factor, value[part].factor, product);
            }
        }
    }
    bool is_below_zero = is_negative(&(struct row){.entries = value});
    mpq_clears(product, value[0].factor, value[1].factor, NULL);
    return is_below_zero;
}

static bool include(struct simplex *self, size_t index)
{
    struct row *row = slack_row(self, index);
    if (row->count > SHORT_ROW && !is_broken(self, row)) {
        free_row(row);
        return true;
    }
    g_autoptr(GPtrArray) definitions = g_ptr_array_new();
    for (size_t i = FIRST_VARIABLE; i < row->count; i++) {
        uint32_t variable = row->entries[i].column;
        if (self->row_of[variable]) {
            g_ptr_array_add(definitions, self->row_of[variable]);
        } else {
            note_user(self, variable, row);
        }
    }
    for (size_t i = 0; i < definitions->len; i++) {
        substitute(self, row, definitions->pdata[i]);
    }
    g_ptr_array_add(self->rows, row);
    self->row_of[row->variable] = row;
    self->is_included[index] = true;
    return raise_to_zero(self, row);
}

static bool satisfy_all(struct simplex *self)
{
    size_t row_count = 0;
    do {
        row_count = self->rows->len;
        for (size_t i = 0; i < self->schedule->constraints->len; i++) {
            if (!self->is_included[i] && schedule_constraint(self->schedule, i).term_count &&
                (self->effort > MAX_EFFORT || !include(self, i))) {
                return false;
            }
        }
    } while (self->rows->len > row_count);
    return true;
}

/* False if 2^-halvings is too large to stand for the infinitesimal. */
static bool read_times(const struct simplex *self, unsigned halvings, mpq_t *times)
{
    bool holds = true;
    mpq_set_ui(times[0], 0, 1);
    for (size_t i = 1; i < self->schedule->instant_count; i++) {
        const struct row *delay = self->row_of[delay_before(self, i)];
        mpq_set_ui(times[i], 0, 1);
        if (delay) {
            mpq_div_2exp(times[i], delay->entries[COLUMN_INFINITESIMAL].factor, halvings);
            mpq_add(times[i], times[i], delay->entries[COLUMN_WHOLE].factor);
        }
        holds &= mpq_sgn(times[i]) >= 0;
        mpq_add(times[i], times[i], times[i - 1]);
    }
    for (size_t i = 0; holds && i < self->schedule->constraints->len; i++) {
        holds = schedule_holds(self->schedule, schedule_constraint(self->schedule, i), times);
    }
    return holds;
}

bool schedule_solve_sums(const struct schedule *schedule, mpq_t *times)
{
    size_t columns = FIRST_VARIABLE + schedule->instant_count + schedule->constraints->len;
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    struct row **row_of = g_new0(struct row *, columns);
    GSList **users = g_new0(GSList *, columns);
    bool *is_included = g_new0(bool, schedule->constraints->len + 1);
    struct simplex self = {schedule, rows, row_of, users, is_included, 0};
    bool is_solved = satisfy_all(&self);
    for (unsigned halvings = 0; is_solved && !read_times(&self, halvings, times);) {
        halvings++;
    }
    for (size_t i = 0; i < columns; i++) {
        g_slist_free(users[i]);
    }
    g_free(row_of);
    g_free(users);
    g_free(is_included);
    return is_solved;
}
