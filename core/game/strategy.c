#include "core/game/strategy.h"

struct strategy *strategy_new(uint32_t clock_count)
{
    struct strategy *self = g_new0(struct strategy, 1);
    self->clock_count = clock_count;
    self->rows = g_array_new(FALSE, FALSE, (guint)strategy_row_bytes(self));
    self->starts = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(uint32_t)), 1);
    self->natures = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    self->blemishes = g_array_new(FALSE, FALSE, sizeof(struct blemish));
    return self;
}

void strategy_free(struct strategy *strategy)
{
    if (strategy) {
        g_array_unref(strategy->rows);
        g_array_unref(strategy->starts);
        g_array_unref(strategy->natures);
        g_array_unref(strategy->blemishes);
        catalogue_release(&strategy->nature_list);
        catalogue_release(&strategy->feat_lists);
        g_free(strategy);
    }
}

void strategy_end_location(struct strategy *strategy, const void *nature, size_t nature_size)
{
    uint32_t item = catalogue_add(&strategy->nature_list, nature, nature_size);
    g_array_append_val(strategy->natures, item);
    g_array_append_val(strategy->starts, strategy->rows->len);
}

struct predecessors strategy_predecessors(const struct strategy *strategy)
{
    uint32_t size = strategy_size(strategy);
    struct predecessors all = {g_new0(uint32_t, (size_t)size + 1),
                               g_new(uint32_t, strategy->rows->len)};
    for (size_t i = 0; i < strategy->rows->len; i++) {
        all.starts[strategy_row(strategy, i)->target]++;
    }
    for (uint32_t i = 0; i < size; i++) {
        all.starts[i + 1] += all.starts[i];
    }
    for (uint32_t source = 0, i = 0; source < size; source++) {
        for (; i < strategy_first_row(strategy, source + 1); i++) {
            all.sources[--all.starts[strategy_row(strategy, i)->target]] = source;
        }
    }
    return all;
}

void predecessors_release(struct predecessors *predecessors)
{
    g_free(predecessors->starts);
    g_free(predecessors->sources);
}

void strategy_measure(const struct strategy *strategy, uint32_t *distances)
{
    struct predecessors before = strategy_predecessors(strategy);
    uint32_t *queue = g_new(uint32_t, strategy_size(strategy));
    size_t count = 0;
    for (uint32_t i = 0; i < strategy_size(strategy); i++) {
        queue[count] = i;
        count += distances[i] == 0;
    }
    for (size_t next = 0; next < count; next++) {
        uint32_t target = queue[next];
        for (size_t i = before.starts[target]; i < before.starts[target + 1]; i++) {
            if (distances[before.sources[i]] == OUT_OF_REACH) {
                distances[before.sources[i]] = distances[target] + 1;
                queue[count++] = before.sources[i];
            }
        }
    }
    predecessors_release(&before);
    g_free(queue);
}
