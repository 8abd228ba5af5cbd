#include "core/testgen/curiosity.h"

/* The unit of cost is one step on the way to something else. */
enum {
    COST_OF_A_BOUND = 2,  /* for each try where a guard opens or closes */
    COST_OF_A_MOMENT = 4, /* for each try elsewhere, */
    COST_OF_AN_EDGE = 2,  /* and there also for each try at any moment */
    IDLE_FACTOR = 4,
    SILENCE_FACTOR = 2,
    /* A way onward wears out, or an output that never comes would be awaited for ever. */
    WEAR_DIVISOR = 20,
    MOST_NOISE = 5,
    /* A lost reset shows only if a clock is high, and the next steps are quick. */
    COST_OF_DAWDLING = 15,
    STEPS_IN_A_MOOD = 5,
    FIRST_STEPS = 4,
    STEPS_OF_ABSENCE = 12,
    STEPS_OF_RARITY = 40,   /* for an offer that has come back before */
    STEPS_OF_LEARNING = 40, /* what comes back by itself */
};

struct tally {
    uint64_t tries[MOMENTS], total;
    uint64_t last_offered[MOMENTS]; /* in steps, from 1 */
    bool comes_back[MOMENTS];       /* without a restart */
    double promise;                 /* of a location: its cheapest offer, when it was last seen */
};

struct curiosity {
    GRand *random;
    GHashTable *tallies;
    GArray *first_offers; /* of this run */
    uint64_t step, run_start;
    double cheapest, promise; /* of this plan so far, and of the last */
    bool hurries;
};

struct curiosity *curiosity_new(GRand *random)
{
    struct curiosity *self = g_new(struct curiosity, 1);
    *self = (struct curiosity){random,
                               g_hash_table_new_full(NULL, NULL, NULL, g_free),
                               g_array_new(FALSE, FALSE, sizeof(struct offer)),
                               .step = 1,
                               .run_start = 1,
                               .cheapest = G_MAXDOUBLE};
    return self;
}

void curiosity_free(struct curiosity *curiosity)
{
    g_hash_table_unref(curiosity->tallies);
    g_array_unref(curiosity->first_offers);
    g_free(curiosity);
}

static struct tally *tally_of(const struct curiosity *self, const void *key)
{
    struct tally *tally = g_hash_table_lookup(self->tallies, key);
    if (!tally) {
        tally = g_new0(struct tally, 1);
        g_hash_table_insert(self->tallies, (void *)key, tally);
    }
    return tally;
}

static double own_cost(const struct tally *tally, struct offer offer)
{
    uint64_t tries = tally->tries[offer.moment];
    uint64_t cost = offer.moment == MOMENT_OPENING || offer.moment == MOMENT_CLOSING
                        ? COST_OF_A_BOUND * tries
                        : COST_OF_A_MOMENT * tries + COST_OF_AN_EDGE * tally->total;
    return (double)cost * (offer.is_idle ? IDLE_FACTOR : offer.target ? 1 : SILENCE_FACTOR);
}

double curiosity_appraise(struct curiosity *curiosity, struct offer offer)
{
    struct tally *tally = tally_of(curiosity, offer.key);
    double cost = own_cost(tally, offer);
    if (offer.target) {
        double onward = 1 + tally_of(curiosity, offer.target)->promise + cost / WEAR_DIVISOR;
        cost = MIN(cost, onward);
    }
    uint64_t last = tally->last_offered[offer.moment];
    tally->comes_back[offer.moment] |= last >= curiosity->run_start && last + 1 < curiosity->step;
    tally->last_offered[offer.moment] = curiosity->step;
    curiosity->cheapest = MIN(curiosity->cheapest, cost);
    if (curiosity->step - curiosity->run_start < FIRST_STEPS) {
        g_array_append_val(curiosity->first_offers, offer);
    }
    bool dawdles = curiosity->hurries && offer.moment > MOMENT_OPENING && !offer.is_output;
    return cost + (dawdles ? COST_OF_DAWDLING : 0) +
           g_rand_double_range(curiosity->random, 0, MOST_NOISE);
}

void curiosity_take(struct curiosity *curiosity, struct offer offer)
{
    struct tally *tally = tally_of(curiosity, offer.key);
    tally->tries[offer.moment]++;
    tally->total++;
    curiosity->step++;
    curiosity->promise = curiosity->cheapest;
    curiosity->cheapest = G_MAXDOUBLE;
    curiosity->hurries ^= g_rand_int_range(curiosity->random, 0, STEPS_IN_A_MOOD) == 0;
}

void curiosity_note_location(struct curiosity *curiosity, const struct flat_location *location)
{
    tally_of(curiosity, location)->promise = curiosity->promise;
}

void curiosity_restart(struct curiosity *curiosity)
{
    curiosity->run_start = curiosity->step;
    g_array_set_size(curiosity->first_offers, 0);
}

bool curiosity_misses_start(const struct curiosity *curiosity)
{
    bool misses = false;
    for (size_t i = 0; !misses && i < curiosity->first_offers->len; i++) {
        struct offer offer = g_array_index(curiosity->first_offers, struct offer, i);
        const struct tally *tally = tally_of(curiosity, offer.key);
        misses = curiosity->step - tally->last_offered[offer.moment] >
                     (tally->comes_back[offer.moment] ? STEPS_OF_RARITY : STEPS_OF_ABSENCE) &&
                 own_cost(tally, offer) < curiosity->promise;
    }
    return misses && curiosity->step > STEPS_OF_LEARNING;
}
