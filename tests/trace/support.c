#include "tests/trace/support.h"

#include "core/eval/specialize.h"
#include "core/report/trace_text.h"
#include "core/trace/explain.h"
#include "core/trace/plan.h"

struct bench bench_open(const char *model)
{
    struct bench bench = {.model = read_model(model)};
    g_autoptr(GString) why = g_string_new(NULL);
    bench.simulator = simulator_new(bench.model->network, 0);
    assert_true(simulator_start(bench.simulator, false, why));
    return bench;
}

void bench_close(struct bench *bench)
{
    simulator_free(bench->simulator);
    model_free(bench->model);
}

void bench_wait(struct bench *bench, const char *delay)
{
    g_autoptr(GString) why = g_string_new(NULL);
    mpq_t number;
    mpq_init(number);
    assert_true(rational_parse(number, delay));
    simulator_wait(bench->simulator, number, why);
    assert_string_equal(why->str, "");
    mpq_clear(number);
}

void bench_take(struct bench *bench, size_t number, const char *delay)
{
    const GPtrArray *options = simulator_outlook(bench->simulator)->options;
    g_autoptr(GString) why = g_string_new(NULL);
    mpq_t amount;
    mpq_init(amount);
    assert_true(rational_parse(amount, delay));
    assert_in_range(number, 1, options->len);
    simulator_take(bench->simulator, amount, ((struct option *)options->pdata[number - 1])->action,
                   why);
    assert_string_equal(why->str, "");
    mpq_clear(amount);
}

void assert_outlook(struct bench *bench, const char *expected)
{
    const struct outlook *outlook = simulator_outlook(bench->simulator);
    g_autoptr(GString) text = g_string_new(NULL);
    window_describe(&outlook->delays, text);
    for (size_t i = 0; i < outlook->options->len; i++) {
        const struct option *option = outlook->options->pdata[i];
        window_describe(&option->window, g_string_append(text, " | "));
        action_describe(bench->model->network, option->action, g_string_append(text, ": "));
        g_string_append(text, option->is_error ? " fails" : "");
    }
    assert_string_equal(text->str, expected);
}

void assert_state_has(struct bench *bench, const char *part)
{
    g_autofree char *text = report_state_text(bench->simulator->trace);
    assert_contains(text, part);
}

void assert_explanation_has(struct bench *bench, const char *part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    explain_state(bench->simulator->interpreter, text);
    assert_contains(text->str, part);
}

const struct check_settings thorough_settings = {
    .search = {.threads = 1, .order = ORDER_BFS, .memory_limit = (uint64_t)1 << 40},
    .trace = TRACE_SOME};

struct answer answer_to(struct model *model, const char *query, enum trace_wish wish)
{
    struct check_settings settings = thorough_settings;
    settings.search.order = ORDER_DFS;
    settings.trace = wish;
    struct query parsed = query_of(model, query);
    struct answer answer = {0};
    assert_int_equal(parsed.kind, QUERY_FORMULA);
    check_queries(model->network, &parsed, 1, &settings, NULL, &answer);
    return answer;
}

char *delays_of(const struct trace *trace)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < trace->step_count; i++) {
        rational_append(text, trace->steps[i].delay);
        g_string_append_c(text, ' ');
    }
    rational_append(text, trace->final_delay);
    return g_string_free(text, FALSE);
}

struct picker {
    struct batch batch;
    size_t key_words;
    GRand *random;
    int seen;
    struct successor *chosen;
};

static bool pick(struct batch *batch)
{
    struct picker *self = (struct picker *)batch;
    batch->next = batch->limit;
    if (g_rand_int_range(self->random, 0, ++self->seen) == 0) {
        g_free(self->chosen);
        self->chosen = g_memdup2(batch->next, successor_bytes(batch_slot(batch), self->key_words));
        self->chosen = g_realloc(self->chosen,
                                 successor_bytes(self->chosen, self->key_words) + SIGNATURE_SLACK);
    }
    return true;
}

static struct successor *random_successor(struct expander *expander, const struct successor *from,
                                          GRand *random)
{
    size_t key_words = expander->system->key_words;
    g_autofree char *room = g_malloc(system_successor_room(expander->system));
    struct picker picker = {{room, room, .drain = pick}, key_words, .random = random};
    bool is_sound =
        from ? expander_expand(expander, from->words, from->words + key_words, &picker.batch)
             : expander_initial(expander, &picker.batch);
    if (!is_sound) {
        g_clear_pointer(&picker.chosen, g_free);
    }
    return picker.chosen;
}

/* The position of the earlier state that the path ends in again, or -1. */
static int walk(const struct system *system, GRand *random, GPtrArray *path)
{
    enum { MAX_LENGTH = 200 };
    struct expander *expander = expander_new(system, simd_best());
    int repeated = -1;
    for (struct successor *state = random_successor(expander, NULL, random); state;) {
        size_t bytes = sizeof(uint64_t) * system->key_words + state->signature_bytes;
        for (int i = 0; i < (int)path->len; i++) {
            const struct successor *earlier = path->pdata[i];
            if (earlier->signature_bytes == state->signature_bytes &&
                memcmp(earlier->words, state->words, bytes) == 0) {
                repeated = i;
            }
        }
        g_ptr_array_add(path, state);
        state = repeated < 0 && path->len < MAX_LENGTH ? random_successor(expander, state, random)
                                                       : NULL;
    }
    expander_free(expander);
    return repeated;
}

struct trace *random_lasso(struct network *network, GRand *random)
{
    specialize_network(network);
    struct system *system = system_new(network, &(struct observations){0});
    g_autoptr(GPtrArray) path = g_ptr_array_new_with_free_func(g_free);
    int loop_start = system->unsupported ? -1 : walk(system, random, path);
    struct trace *trace = NULL;
    g_autofree char *why = NULL;
    if (loop_start >= 0) {
        struct plan *plan = plan_new(system, simd_best());
        for (int i = 0; i < (int)path->len; i++) {
            plan_wait(plan);
            plan_step(plan, i ? path->pdata[i - 1] : NULL, path->pdata[i]);
            if (i == loop_start) {
                plan_begin_loop(plan);
            }
        }
        trace = plan_solve(plan, network, ENDING_LOOP, NULL, &why);
        plan_free(plan);
    }
    system_free(system);
    assert_string_equal(why ? why : "", "");
    return trace;
}
