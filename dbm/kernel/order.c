#include "dbm/order.h"

#include "dbm/kernel/columns.h"
#include "dbm/kernel/digests.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

static enum relation compare(const void *first, const void *second, size_t bytes)
{
    struct differences found = {0};
    note_differences(&found, first, second, bytes, vec_splat(0));
    return relation_from(found);
}

const struct signature_order KERNEL(order) = {
    .compare = compare,
    .summarize = summarize,
    .sift = sift,
    .slice = slice,
    .sift_slices = sift_slices,
    .sampled_pairs = SAMPLE_LANES / 2,
    .choose_lanes = choose_lanes,
    .take_sample = take_sample,
    .bound_samples = bound_samples,
    .sift_bounds = sift_bounds,
    .sift_samples = sift_samples,
    .pack = pack_columns,
    .unpack = unpack_columns,
    .compare_packed = compare_packed,
    .hash = XXH3_64bits,
};
