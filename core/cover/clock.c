#include "core/cover/clock.h"

_Atomic double clock_skipped_to;

bool clock_is_past(double deadline)
{
    return deadline <= clock_skipped_to || deadline <= machine_seconds();
}
