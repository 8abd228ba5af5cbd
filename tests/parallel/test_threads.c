#include "tests/parallel/scenarios.h"

int main(void)
{
    return run_scenarios(NULL, 1) + run_scenarios(NULL, 2) + run_scenarios(NULL, 8);
}
