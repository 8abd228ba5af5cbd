/* example.h: what the help of foliot and that of its companion both show. */
#pragma once

#define COVER_EXAMPLE "foliot cover examples/charger.c --function charger_step -o charger-tests"
