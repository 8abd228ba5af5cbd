#include "dbm/order.h"

#include "dbm/builds.h"

BUILD_TABLE(struct signature_order, order);

const struct signature_order *signature_order(enum simd simd, size_t lane_bytes)
{
    return order_builds[build_index(simd, lane_bytes, SIZE_MAX)];
}
