/* The rules speak of single instants. Between the delays at which some test changes its outcome,
 * all instants are alike, so it is enough to look at those delays and just after each. */
#include "core/trace/outlook.h"

#include "core/trace/rules.h"

bool window_contains(const struct window *window, const mpq_t delay)
{
    return mpq_cmp(delay, window->from) >= (int)window->excludes_from &&
           (window->is_endless || mpq_cmp(window->to, delay) >= (int)window->excludes_to);
}

/* Walks down the Stern-Brocot tree by continued fractions. */
void window_simplest(const struct window *window, mpq_t delay)
{
    mpz_fdiv_q(mpq_numref(delay), mpq_numref(window->from), mpq_denref(window->from));
    mpz_set_ui(mpq_denref(delay), 1);
    if (window_contains(window, delay)) {
        return;
    }
    mpz_add_ui(mpq_numref(delay), mpq_numref(delay), 1);
    if (window_contains(window, delay)) {
        return;
    }
    mpz_sub_ui(mpq_numref(delay), mpq_numref(delay), 1);
    struct window inverse = {.excludes_from = window->excludes_to,
                             .excludes_to = window->excludes_from,
                             .is_endless = mpq_equal(window->from, delay)};
    mpq_t rest;
    mpq_inits(inverse.from, inverse.to, rest, NULL);
    mpq_sub(inverse.from, window->to, delay);
    mpq_inv(inverse.from, inverse.from);
    if (!inverse.is_endless) {
        mpq_sub(inverse.to, window->from, delay);
        mpq_inv(inverse.to, inverse.to);
    }
    window_simplest(&inverse, rest);
    mpq_inv(rest, rest);
    mpq_add(delay, delay, rest);
    mpq_clears(inverse.from, inverse.to, rest, NULL);
}

void window_describe(const struct window *window, GString *out)
{
    if (!window->is_endless && mpq_equal(window->from, window->to)) {
        rational_append(out, window->from);
        return;
    }
    g_string_append_c(out, window->excludes_from ? '(' : '[');
    rational_append(out, window->from);
    g_string_append(out, window->is_endless ? ", inf)" : ", ");
    if (!window->is_endless) {
        rational_append(out, window->to);
        g_string_append_c(out, window->excludes_to ? ')' : ']');
    }
}

struct sweep {
    struct interpreter *interpreter;
    mpq_t gap, distance; /* to the nearest change of a test, and to that of the last one */
    bool has_gap;
};

static void note_change(void *context, struct clock_test test)
{
    struct sweep *self = context;
    const struct interpreter *interpreter = self->interpreter;
    int slope = interpreter->is_running[test.first] - interpreter->is_running[test.second];
    mpq_set_si(self->distance, dbm_constant(test.bound), 1);
    mpq_sub(self->distance, self->distance, interpreter->difference);
    if (slope * mpq_sgn(self->distance) > 0) {
        mpq_abs(self->distance, self->distance);
        if (!self->has_gap || mpq_cmp(self->distance, self->gap) < 0) {
            mpq_set(self->gap, self->distance);
        }
        self->has_gap = true;
    }
}

/* Moves on to the next instant that differs. False if there is none. */
static bool advance(struct sweep *self)
{
    struct interpreter *interpreter = self->interpreter;
    if (interpreter->is_just_after) {
        if (!self->has_gap) {
            return false;
        }
        interpreter_shift(interpreter, self->gap);
    }
    interpreter->is_just_after = !interpreter->is_just_after;
    self->has_gap = false;
    return true;
}

void outlook_sweep(struct interpreter *interpreter, struct sweeper sweeper)
{
    struct sweep self = {.interpreter = interpreter};
    mpq_t back;
    mpq_inits(self.gap, self.distance, back, NULL);
    mpq_set(back, interpreter->time);
    struct obstacle urgency = rules_find_urgency(interpreter);
    interpreter->watch = note_change;
    interpreter->watch_context = &self;
    sweeper.visit(sweeper.context);
    while (advance(&self)) {
        struct obstacle limit = urgency.kind ? urgency : interpreter_check_invariants(interpreter);
        if (limit.kind) {
            sweeper.refuse(sweeper.context, limit);
            break;
        }
        sweeper.visit(sweeper.context);
    }
    interpreter->watch = NULL;
    interpreter->is_just_after = false;
    mpq_sub(back, back, interpreter->time);
    interpreter_shift(interpreter, back);
    mpq_clears(self.gap, self.distance, back, NULL);
}

struct collector {
    struct interpreter *interpreter;
    struct outlook *outlook;
    mpq_t start;
    GHashTable *open, *continued; /* options, by the bytes of their parties */
};

/* The window has lasted until just before the present instant. */
static void close_window(const struct collector *self, struct window *window)
{
    mpq_sub(window->to, self->interpreter->time, self->start);
    window->excludes_to = !self->interpreter->is_just_after;
    window->is_endless = false;
}

static void open_window(const struct collector *self, struct window *window)
{
    mpq_inits(window->from, window->to, NULL);
    mpq_sub(window->from, self->interpreter->time, self->start);
    window->excludes_from = self->interpreter->is_just_after;
    window->is_endless = true;
}

static void close_options(struct collector *self)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, self->open);
    for (void *option = NULL; g_hash_table_iter_next(&iterator, NULL, &option);) {
        close_window(self, &((struct option *)option)->window);
    }
    g_hash_table_remove_all(self->open);
}

static bool collect_candidate(void *context, struct action action)
{
    struct collector *self = context;
    enum obstacle_kind obstacle = rules_judge(self->interpreter, action).kind;
    size_t bytes = action.party_count * sizeof *action.parties;
    g_autoptr(GBytes) key = g_bytes_new(action.parties, bytes);
    if ((obstacle && obstacle != OBSTACLE_FAULT) || g_hash_table_contains(self->continued, key)) {
        return true;
    }
    struct option *option = g_hash_table_lookup(self->open, key);
    if (option && option->is_error == (obstacle == OBSTACLE_FAULT)) {
        g_hash_table_remove(self->open, key);
    } else {
        option = g_new0(struct option, 1);
        option->action = (struct action){g_memdup2(action.parties, bytes), action.party_count};
        option->is_error = obstacle == OBSTACLE_FAULT;
        open_window(self, &option->window);
        g_ptr_array_add(self->outlook->options, option);
    }
    g_hash_table_insert(self->continued, g_bytes_ref(key), option);
    return true;
}

static void collect_instant(void *context)
{
    struct collector *self = context;
    rules_each_candidate(self->interpreter, collect_candidate, self);
    close_options(self);
    GHashTable *emptied = self->open;
    self->open = self->continued;
    self->continued = emptied;
}

static void end_delays(void *context, struct obstacle limit G_GNUC_UNUSED)
{
    struct collector *self = context;
    close_options(self);
    close_window(self, &self->outlook->delays);
}

static void free_option(void *item)
{
    struct option *option = item;
    mpq_clears(option->window.from, option->window.to, NULL);
    g_free((void *)option->action.parties);
    g_free(option);
}

static GHashTable *option_table_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

struct outlook *outlook_new(struct interpreter *interpreter)
{
    struct outlook *outlook = g_new0(struct outlook, 1);
    outlook->options = g_ptr_array_new_with_free_func(free_option);
    struct collector self = {interpreter, outlook, .open = option_table_new(),
                             .continued = option_table_new()};
    mpq_init(self.start);
    mpq_set(self.start, interpreter->time);
    open_window(&self, &outlook->delays);
    outlook_sweep(interpreter, (struct sweeper){collect_instant, end_delays, &self});
    mpq_clear(self.start);
    g_hash_table_unref(self.open);
    g_hash_table_unref(self.continued);
    return outlook;
}

void outlook_free(struct outlook *outlook)
{
    mpq_clears(outlook->delays.from, outlook->delays.to, NULL);
    g_ptr_array_unref(outlook->options);
    g_free(outlook);
}

bool outlook_is_deadlock(const struct outlook *outlook)
{
    for (size_t i = 0; i < outlook->options->len; i++) {
        if (!((const struct option *)outlook->options->pdata[i])->is_error) {
            return false;
        }
    }
    return true;
}
