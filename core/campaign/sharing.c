#include "core/campaign/sharing.h"

GVariant *share_variant(struct cluster *cluster, unsigned root, GVariant *own)
{
    g_autoptr(GVariant) box = own ? g_variant_ref_sink(g_variant_new_variant(own)) : NULL;
    uint64_t size = cluster_max(cluster, box ? g_variant_get_size(box) : 0);
    if (size == 0) {
        return NULL;
    }
    void *bytes = box ? g_memdup2(g_variant_get_data(box), size) : g_malloc(size);
    cluster_broadcast(cluster, root, bytes, size);
    g_autoptr(GVariant) copy = g_variant_ref_sink(
        g_variant_new_from_data(G_VARIANT_TYPE_VARIANT, bytes, size, FALSE, g_free, bytes));
    return g_variant_get_variant(copy);
}
