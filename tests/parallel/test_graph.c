#include "tests/parallel/graph_scenarios.h"

int main(void)
{
    return run_graph_scenarios(NULL, 1) + run_graph_scenarios(NULL, 2) +
           run_graph_scenarios(NULL, 8);
}
