#include "tests/oracle/extremes.h"

/* The values that a term takes, or the classes that a clock does, with repeats and rising. */
struct spectrum {
    GArray *values;
    int least, greatest;
};

static int compare_integers(gconstpointer a, gconstpointer b)
{
    return *(const int *)a - *(const int *)b;
}

static struct spectrum sorted_spectrum(GArray *values)
{
    g_array_sort(values, compare_integers);
    return (struct spectrum){values, g_array_index(values, int, 0),
                             g_array_index(values, int, values->len - 1)};
}

/* Takes the run of consecutive values that starts at `*next`. False if there is none. */
static bool next_run(const struct spectrum *spectrum, size_t *next, int *first, int *last)
{
    const GArray *values = spectrum->values;
    if (*next == values->len) {
        return false;
    }
    *first = *last = g_array_index(values, int, *next);
    for (; *next < values->len && g_array_index(values, int, *next) <= *last + 1; ++*next) {
        *last = g_array_index(values, int, *next);
    }
    return true;
}

static void describe_integer(const struct spectrum *spectrum, enum question_kind kind, GString *out)
{
    if (kind != ASK_BOUNDS) {
        g_string_append_printf(out, "%d", kind == ASK_SUP ? spectrum->greatest : spectrum->least);
        return;
    }
    int first = 0, last = 0;
    for (size_t next = 0; next_run(spectrum, &next, &first, &last);) {
        g_string_append_printf(out, "%s[%d,%d]", first == spectrum->least ? "" : " ", first, last);
    }
}

/* `beyond` is the class of all the times above the ceiling. */
static void describe_clock(const struct spectrum *spectrum, enum question_kind kind, int beyond,
                           int scale, GString *out)
{
    int first = spectrum->least, last = spectrum->greatest;
    if (kind == ASK_INF) {
        g_string_append_printf(out, "%s %d", first % 2 ? ">" : ">=", first / 2 * scale);
    } else if (kind == ASK_SUP && last == beyond) {
        g_string_append(out, "unbounded");
    } else if (kind == ASK_SUP) {
        g_string_append_printf(out, "%s %d", last % 2 ? "<" : "<=", (last + 1) / 2 * scale);
    }
    for (size_t next = 0; kind == ASK_BOUNDS && next_run(spectrum, &next, &first, &last);) {
        g_string_append_printf(out, "%s%c%d,", first == spectrum->least ? "" : " ",
                               first % 2 ? '(' : '[', first / 2 * scale);
        if (last == beyond) {
            g_string_append(out, "inf)");
        } else {
            g_string_append_printf(out, "%d%c", (last + 1) / 2 * scale, last % 2 ? ')' : ']');
        }
    }
}

/* Follows values from clock to clock along the arcs. A clock is unbounded exactly when its value
 * can come from a cycle on which that value grows, by time or by an offset. */
static bool is_unbounded(const struct inquiry *inquiry, int clock, const bool *where)
{
    enum { FLOWS = 1, GROWS = 2 };
    const struct regions *regions = inquiry->regions;
    int clocks = regions->toy->clock_count;
    struct digraph flow = digraph_new();
    for (size_t a = 0; a < regions->graph.arcs->len; a++) {
        const struct arc *arc = digraph_arc(&regions->graph, a);
        const struct lineage *lineage = &g_array_index(regions->lineages, struct lineage, a);
        for (int x = 1; x <= clocks; x++) {
            bool grows = lineage->has_gained[x] || (arc->marks & MARK_TICK);
            if (lineage->origin[x]) {
                digraph_add(&flow, arc->from * clocks + lineage->origin[x] - 1,
                            arc->to * clocks + x - 1, grows ? GROWS : FLOWS);
            }
        }
    }
    digraph_finish(&flow, inquiry->count * clocks);
    g_autofree bool *feeding = g_new0(bool, flow.vertex_count + 1);
    for (int r = 0; r < inquiry->count; r++) {
        feeding[r * clocks + clock - 1] = where[r];
    }
    paths_spread_back((struct paths){.graph = &flow}, feeding);
    g_autofree bool *growing = paths_cycles((struct paths){&flow, feeding, 0}, GROWS);
    bool unbounded = sets_meet(growing, NULL, flow.vertex_count);
    digraph_clear(&flow);
    return unbounded;
}

/* Whether one run takes the clock through every value above its ceiling, and at each instant could
 * enter `where` with that value. */
static bool sweeps_beyond(const struct inquiry *inquiry, int clock, const bool *where)
{
    const struct regions *regions = inquiry->regions;
    unsigned assigns = MARK_ASSIGNS << clock;
    g_autofree bool *near = g_memdup2(where, inquiry->count);
    paths_spread_back((struct paths){&regions->graph, NULL, assigns | MARK_DELAY}, near);
    g_autofree bool *diverging = inquiry_recurring(inquiry, near, assigns, MARK_TICK);
    for (int r = 0; r < inquiry->count; r++) {
        if (diverging[r] &&
            !is_above_ceiling(&regions->ceilings, &regions_at(regions, r)->point, clock)) {
            return true;
        }
    }
    return false;
}

static bool is_settled(const struct inquiry *inquiry, enum question_kind kind, int clock,
                       const bool *where, const struct spectrum *spectrum, int beyond)
{
    if (kind == ASK_INF) {
        return spectrum->least < beyond;
    }
    if (spectrum->greatest < beyond) {
        return true;
    }
    return kind == ASK_SUP ? is_unbounded(inquiry, clock, where)
                           : sweeps_beyond(inquiry, clock, where);
}

void extremes_describe(struct inquiry *inquiry, enum question_kind kind, const struct term *term,
                       const bool *where, GString *out)
{
    const struct regions *regions = inquiry->regions;
    int clock = toy_is_clock(term) ? interpret_address(&inquiry->interpreter, term) : 0;
    int ceiling = regions->ceilings.of[clock][0], beyond = 2 * ceiling + 1;
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(int));
    for (int r = 0; r < inquiry->count; r++) {
        if (where[r]) {
            int class = time_class(regions_at(regions, r)->point.clocks[clock]);
            int value = clock ? MIN(class, beyond) : inquiry_value(inquiry, term, r);
            g_array_append_val(values, value);
        }
    }
    struct spectrum spectrum = sorted_spectrum(values);
    if (!clock) {
        describe_integer(&spectrum, kind, out);
    } else if (is_settled(inquiry, kind, clock, where, &spectrum, beyond)) {
        describe_clock(&spectrum, kind, beyond, regions->toy->time_scale, out);
    } else {
        interpreter_raise_ceiling(&inquiry->interpreter, clock, 0, 2 * ceiling + 2);
    }
}
