#include "core/game/stretch.h"

static struct stretch *at(const GArray *stretches, size_t index)
{
    return &g_array_index(stretches, struct stretch, index);
}

GArray *stretches_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct stretch));
}

void stretches_add(GArray *stretches, struct stretch added)
{
    if (stretch_is_empty(added)) {
        return;
    }
    guint end = stretches->len;
    while (end > 0 && at(stretches, end - 1)->from > added.to) {
        end--;
    }
    guint first = end;
    for (; first > 0 && at(stretches, first - 1)->to >= added.from; first--) {
        added.from = MIN(added.from, at(stretches, first - 1)->from);
        added.to = MAX(added.to, at(stretches, first - 1)->to);
    }
    if (first < end) {
        g_array_remove_range(stretches, first, end - first);
    }
    g_array_insert_val(stretches, first, added);
}

void stretches_remove(GArray *stretches, struct stretch removed)
{
    for (guint i = stretches->len; i-- > 0;) {
        struct stretch whole = *at(stretches, i);
        if (!stretch_is_empty(stretch_meet(whole, removed))) {
            g_array_remove_index(stretches, i);
            stretches_add(stretches, (struct stretch){whole.from, removed.from});
            stretches_add(stretches, (struct stretch){removed.to, whole.to});
        }
    }
}

bool stretches_meet(const GArray *stretches, struct stretch stretch)
{
    bool meets = false;
    for (size_t i = 0; !meets && i < stretches->len; i++) {
        meets = !stretch_is_empty(stretch_meet(*at(stretches, i), stretch));
    }
    return meets;
}
