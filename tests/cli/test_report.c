/* check --report. The page is driven in headless Chromium by report_checks.js. */
#include "tests/cli/program.h"

/* A token goes round 50 processes, one step for each unit of time. */
static const char ring[] =
    "<nta><declaration>chan pass[50]; int count; clock x, y;</declaration>"
    "<template><name>P</name><parameter>const int[0,49] i</parameter>"
    "<location id='a' x='0' y='0'><name>on</name><label kind='invariant'>x &lt;= 1</label>"
    "<label kind='comments'>&lt;/script&gt;&lt;img src=x&gt;</label></location><init ref='a'/>"
    "<transition><source ref='a'/><target ref='a'/>"
    "<label kind='guard'>x == 1 and count % 50 == i and count &lt; 10000</label>"
    "<label kind='synchronisation'>pass[(i + 1) % 50]!</label>"
    "<label kind='assignment'>count++, x = 0</label></transition>"
    "<transition><source ref='a'/><target ref='a'/>"
    "<label kind='synchronisation'>pass[i]?</label></transition></template>"
    "<template><name>Idle</name><location id='b'><name>&lt;/script&gt;&lt;img src=x&gt;</name>"
    "</location><init ref='b'/></template><system>system P, Idle;</system></nta>";

static void a_long_trace_of_many_processes_can_be_stepped_through(void **state)
{
    (void)state;
    scratch_write("ring.xml", ring);
    run_expecting(1, "foliot check ring.xml -q 'E<> count == 1 && x > 0 && x < 1' "
                     "-q 'A[] not deadlock' -q 'A[] count >= 0' --report ring.html");
    assert_page_passes("ring.html", "ring");
}

static void a_lasso_goes_round(void **state)
{
    (void)state;
    scratch_write("lasso.xta",
                  "clock x; process P() { state a { x <= 1 }, b { x <= 1 }, c { x <= 1 }, d; "
                  "init a; trans a -> b { }, b -> c { guard x == 1; assign x = 0; }, "
                  "c -> b { }; } system P;");
    run_expecting(1, "foliot check lasso.xta -q 'A<> P.d' --report lasso.html");
    assert_page_passes("lasso.html", "lasso");
}

static void a_report_that_cannot_be_written_is_an_error(void **state)
{
    (void)state;
    const char *check = "foliot check examples/train-gate.xml --only 1 --report";
    assert_contains(run_expecting(2, "%s missing/r.html", check)->err, "cannot write");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_trace_of_many_processes_can_be_stepped_through),
        cmocka_unit_test(a_lasso_goes_round),
        cmocka_unit_test(a_report_that_cannot_be_written_is_an_error),
    };
    return cmocka_run_group_tests(tests, scratch_open, scratch_close);
}
