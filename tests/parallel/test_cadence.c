#include "parallel/cadence.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

struct night {
    double bytes_per_second, most_bytes;    /* of the search */
    double seconds_per_byte, fixed_seconds; /* of a save */
};

/* Gives the number of saves in twelve hours. */
static unsigned assert_saves_are_cheap(struct night night)
{
    struct cadence cadence = cadence_start(0, 0);
    double spent = 0;
    unsigned saves = 0;
    for (int now = 1; now <= 12 * 3600; now++) {
        double bytes = night.bytes_per_second * now;
        bytes = bytes < night.most_bytes ? bytes : night.most_bytes;
        if (cadence_is_due(&cadence, now, (uint64_t)bytes, 1)) {
            double seconds = night.fixed_seconds + night.seconds_per_byte * bytes;
            cadence_note_save(&cadence, now, (uint64_t)bytes, seconds);
            spent += seconds;
            saves++;
            assert_true(spent < 0.05 * now);
        }
    }
    return saves;
}

static void by_default_saves_never_take_a_twentieth_of_the_time(void **state)
{
    (void)state;
    assert_int_equal(assert_saves_are_cheap((struct night){1e3, 1e8, 4e-9, 1}), 12 * 12);
    assert_true(assert_saves_are_cheap((struct night){40e6, 4e9, 4e-9, 0.01}) > 12 * 6);
    assert_true(assert_saves_are_cheap((struct night){40e6, 20e9, 6e-9, 0.01}) > 10);
    assert_true(assert_saves_are_cheap((struct night){1e6, 20e9, 4e-9, 0.01}) > 12);
}

static void an_interval_is_kept_whatever_it_costs(void **state)
{
    (void)state;
    struct cadence cadence = cadence_start(2, 0);
    cadence_note_save(&cadence, 10, UINT32_MAX, 100);
    assert_false(cadence_is_due(&cadence, 11, UINT32_MAX, 1));
    assert_true(cadence_is_due(&cadence, 12, UINT32_MAX, 1));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_default_saves_never_take_a_twentieth_of_the_time),
        cmocka_unit_test(an_interval_is_kept_whatever_it_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
