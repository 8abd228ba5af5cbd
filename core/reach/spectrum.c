#include "core/reach/spectrum.h"

#include "parallel/transport.h"

#include <inttypes.h>
#include <string.h>

enum { FEWEST_TO_TIDY = 64 };

static struct interval *interval_at(const struct spectrum *spectrum, size_t index)
{
    return &g_array_index(spectrum->intervals, struct interval, index);
}

struct spectrum spectrum_new(void)
{
    return (struct spectrum){g_array_new(FALSE, FALSE, sizeof(struct interval)), 0};
}

void spectrum_free(struct spectrum *spectrum)
{
    g_array_unref(spectrum->intervals);
}

/* Widens `kept` by `other` if no number lies between them. */
static bool absorb(struct interval *kept, struct interval other)
{
    bool touches = other.low <= kept->high + 1 && kept->low <= other.high + 1;
    if (touches) {
        *kept = (struct interval){MIN(kept->low, other.low), MAX(kept->high, other.high)};
    }
    return touches;
}

static int compare_starts(const void *left, const void *right)
{
    int64_t first = ((const struct interval *)left)->low;
    int64_t second = ((const struct interval *)right)->low;
    return (first > second) - (first < second);
}

static void tidy(struct spectrum *spectrum)
{
    g_array_sort(spectrum->intervals, compare_starts);
    guint kept = 0;
    for (size_t i = 0; i < spectrum->intervals->len; i++) {
        if (kept == 0 || !absorb(interval_at(spectrum, kept - 1), *interval_at(spectrum, i))) {
            *interval_at(spectrum, kept++) = *interval_at(spectrum, i);
        }
    }
    g_array_set_size(spectrum->intervals, kept);
    spectrum->tidy_count = kept;
}

void spectrum_add(struct spectrum *spectrum, struct interval interval)
{
    size_t count = spectrum->intervals->len;
    if (count == 0 || !absorb(interval_at(spectrum, count - 1), interval)) {
        g_array_append_val(spectrum->intervals, interval);
    }
    if (count > 2 * spectrum->tidy_count + FEWEST_TO_TIDY) {
        tidy(spectrum);
    }
}

void spectrum_unite(struct spectrum *spectrum, const struct spectrum *other)
{
    for (size_t i = 0; i < other->intervals->len; i++) {
        spectrum_add(spectrum, *interval_at(other, i));
    }
}

/* Each rank fills its own part of an array of zeros, so that the sum holds all parts. */
static void gather(struct spectrum *spectrum, struct transport *transport)
{
    GArray *own = spectrum->intervals;
    g_autofree uint64_t *counts = g_new0(uint64_t, transport->size);
    counts[transport->rank] = own->len;
    transport->reduce(transport, REDUCE_SUM, counts, transport->size);
    size_t total = 0;
    size_t start = 0;
    for (unsigned rank = 0; rank < transport->size; rank++) {
        start = rank == transport->rank ? total : start;
        total += counts[rank];
    }
    g_autofree uint64_t *ends = g_new0(uint64_t, 2 * total + 1);
    if (own->len) {
        memcpy(ends + 2 * start, own->data, own->len * sizeof(struct interval));
    }
    transport->reduce(transport, REDUCE_SUM, ends, 2 * total);
    g_array_append_vals(g_array_set_size(own, 0), ends, (guint)total);
}

void spectrum_complete(struct spectrum *spectrum, struct transport *transport)
{
    if (transport) {
        gather(spectrum, transport);
    }
    tidy(spectrum);
}

struct interval spectrum_hull(const struct spectrum *spectrum)
{
    return (struct interval){interval_at(spectrum, 0)->low,
                             interval_at(spectrum, spectrum->intervals->len - 1)->high};
}

void spectrum_describe_integer(const struct spectrum *spectrum, enum query_kind kind, GString *out)
{
    struct interval hull = spectrum_hull(spectrum);
    if (kind != QUERY_BOUNDS) {
        g_string_append_printf(out, "%" PRId64, kind == QUERY_SUP ? hull.high : hull.low);
        return;
    }
    for (size_t i = 0; i < spectrum->intervals->len; i++) {
        const struct interval *interval = interval_at(spectrum, i);
        g_string_append_printf(out, "%s[%" PRId64 ",%" PRId64 "]", i ? " " : "", interval->low,
                               interval->high);
    }
}

static void describe_times(struct interval halves, int64_t endless, GString *out)
{
    g_string_append_printf(out, "%c%" PRId64 ",", halves.low % 2 ? '(' : '[', halves.low / 2);
    if (halves.high >= endless) {
        g_string_append(out, "inf)");
    } else {
        g_string_append_printf(out, "%" PRId64 "%c", (halves.high + 1) / 2,
                               halves.high % 2 ? ')' : ']');
    }
}

void spectrum_describe_clock(const struct spectrum *spectrum, enum query_kind kind, int64_t endless,
                             GString *out)
{
    struct interval hull = spectrum_hull(spectrum);
    if (kind == QUERY_BOUNDS) {
        for (size_t i = 0; i < spectrum->intervals->len; i++) {
            describe_times(*interval_at(spectrum, i), endless, g_string_append(out, i ? " " : ""));
        }
    } else if (kind == QUERY_INF) {
        g_string_append_printf(out, "%s %" PRId64, hull.low % 2 ? ">" : ">=", hull.low / 2);
    } else if (hull.high >= endless) {
        g_string_append(out, "unbounded");
    } else {
        g_string_append_printf(out, "%s %" PRId64, hull.high % 2 ? "<" : "<=", (hull.high + 1) / 2);
    }
}
