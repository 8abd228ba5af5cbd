#include "tests/parallel/series_scenarios.h"

int main(void)
{
    return run_series_scenarios(NULL, 1) + run_series_scenarios(NULL, 4);
}
