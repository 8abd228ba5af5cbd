#include "core/campaign/order.h"

#define ORDER_FORM "(u^aay^aaysudt)"

struct order order_new(uint32_t number, const struct job *job, struct job_limits limits,
                       const char *folder)
{
    return (struct order){number, job_arguments(job, limits, folder),
                          g_strdupv((char **)job->inputs), g_strdup(job->digest), limits};
}

GVariant *order_pack(const struct order *order)
{
    return g_variant_new(ORDER_FORM, order->job, order->arguments, order->inputs, order->digest,
                         order->limits.threads, order->limits.seconds, order->limits.bytes);
}

struct order order_unpack(GVariant *packed)
{
    struct order order = {0};
    g_variant_get(packed, ORDER_FORM, &order.job, &order.arguments, &order.inputs, &order.digest,
                  &order.limits.threads, &order.limits.seconds, &order.limits.bytes);
    return order;
}

void order_clear(struct order *order)
{
    g_strfreev(order->arguments);
    g_strfreev(order->inputs);
    g_free(order->digest);
}

void order_confine(struct order *order, unsigned threads, uint64_t bytes)
{
    struct job_limits *limits = &order->limits;
    limits->threads = limits->threads ? limits->threads : threads;
    limits->bytes = limits->bytes ? MIN(limits->bytes, bytes) : bytes;
    /* These override the earlier ones. */
    guint count = g_strv_length(order->arguments);
    order->arguments = g_renew(char *, order->arguments, count + 3);
    order->arguments[count] = g_strdup_printf("--threads=%u", limits->threads);
    order->arguments[count + 1] =
        g_strdup_printf("--memory-limit=%" G_GUINT64_FORMAT, limits->bytes);
    order->arguments[count + 2] = NULL;
}

void order_vouch(const struct order *order, struct job_outcome *outcome)
{
    g_autofree char *digest = job_digest((const char *const *)order->inputs);
    if (outcome->result && g_strcmp0(digest, order->digest) != 0) {
        json_decref(outcome->result);
        g_autofree char *reason = g_strdup_printf(
            "on %s, the job's files are missing or not those that the campaign started with",
            g_get_host_name());
        *outcome = outcome_new(STANDING_TRANSIENT, VERDICT_ERROR, reason);
    }
}
