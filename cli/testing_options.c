#include "cli/testing_options.h"

#include <math.h>
#include <string.h>

enum { MOST_STEPS = 100 * 1000 * 1000 };

#define COUNT_TEXT "a number from 1 to 100000000"
#define DURATION_TEXT "a duration from 1us to 24h, such as 10ms or 0.5s"

static bool take_purpose(struct options *options, const char *value)
{
    GPtrArray **purposes = &options->game.testing.purposes;
    *purposes = *purposes ? *purposes : g_ptr_array_new();
    g_ptr_array_add(*purposes, (char *)value);
    return *value;
}

static bool take_coverage(struct options *options, const char *value)
{
    return options->game.testing.covers_edges = strcmp(value, "edges") == 0;
}

static bool take_patient(struct options *options, const char *value G_GNUC_UNUSED)
{
    return options->game.testing.is_patient = true;
}

static bool take_online(struct options *options, const char *value)
{
    return *(options->model = value);
}

static bool take_junit(struct options *options, const char *value)
{
    return *(options->game.testing.junit = value);
}

static bool take_tests(struct options *options, const char *value)
{
    return add_names(&options->game.testing.only, value) && *options->game.testing.only;
}

static bool take_test_steps(struct options *options, const char *value)
{
    return g_ascii_string_to_unsigned(value, 10, 1, MOST_STEPS, &options->steps, NULL);
}

static bool take_laps(struct options *options, const char *value)
{
    return g_ascii_string_to_unsigned(value, 10, 1, MOST_STEPS, &options->game.testing.laps, NULL);
}

static bool take_restarts(struct options *options, const char *value)
{
    options->game.testing.has_restarts = true;
    return g_ascii_string_to_unsigned(value, 10, 0, MOST_STEPS, &options->game.testing.restarts,
                                      NULL);
}

static bool read_duration(const char *value, int64_t *microseconds)
{
    static const struct {
        const char *name;
        double microseconds;
    } units[] = {{"us", 1}, {"µs", 1}, {"ms", 1e3}, {"s", 1e6}, {"min", 60e6}, {"h", 3600e6}};
    char *unit = NULL;
    double number = g_ascii_strtod(value, &unit);
    unit += *unit == ' ';
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        double whole = round(number * units[i].microseconds);
        if (strcmp(unit, units[i].name) == 0 && whole >= 1 && whole <= 24 * 3600e6) {
            *microseconds = (int64_t)whole;
            return fabs(whole - number * units[i].microseconds) < 1e-3;
        }
    }
    return false;
}

static bool take_real_time(struct options *options, const char *value)
{
    return read_duration(value, &options->game.testing.unit);
}

static bool take_tolerance(struct options *options, const char *value)
{
    return read_duration(value, &options->game.testing.tolerance);
}

static bool take_timeout(struct options *options, const char *value)
{
    return read_duration(value, &options->game.testing.patience);
}

const struct option_entry testgen_options[] = {
    {0, 'o', "output", "DIR", "The folder for the suite", "a folder's name", take_output},
    {0, 0, "purpose", "FILE.tck", "Make a test for this purpose; may be repeated", "a file name",
     take_purpose},
    {0, 0, "coverage", "edges", "Make tests that take every edge (default without --purpose)", NULL,
     take_coverage},
    {0, 0, "patient", NULL, "Take as long as it needs to find an exact determinization", NULL,
     take_patient},
    {0},
};

const struct option_entry testrun_options[] = {
    {0, 0, "online", "SPEC", "Test against this specification, without a suite", "a file name",
     take_online},
    {0, 0, "only", "A,B", "Run only the tests with these names", NULL, take_tests},
    {0, 0, "junit", "FILE", "Also write the results as JUnit XML", "a file name", take_junit},
    {0, 0, "steps", "N", "The most actions and waits in a test (default: 1000)", COUNT_TEXT,
     take_test_steps},
    {0, 0, "laps", "N", "End an off-line test once it has reached its goal N times", COUNT_TEXT,
     take_laps},
    {0, 0, "restarts", "N", "Start the implementation again at most N times in a test",
     "a number from 0 to 100000000", take_restarts},
    {0, 0, "real-time", "UNIT", "Test in real time; one unit of the model lasts this long",
     DURATION_TEXT, take_real_time},
    {0, 0, "tolerance", "DURATION", "How long an action may lag (default: UNIT/10)", DURATION_TEXT,
     take_tolerance},
    {0, 0, "timeout", "DURATION", "How long an answer may take (default: 10s)", DURATION_TEXT,
     take_timeout},
    {0},
};
