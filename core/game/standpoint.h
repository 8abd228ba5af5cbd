/* standpoint.h: what a checkpoint keeps beside an arena's graph. */
#pragma once

#include "core/game/game.h"
#include "parallel/checkpoint.h"

struct standpoint {
    struct catalogue *lost;
    uint64_t state_bytes, epoch;
};

/* Tells a game from the others that one run may play without a budget. */
uint64_t game_identity(const struct game *game);

void standpoint_pack(const struct standpoint *standpoint, struct archive *archive);
/* For checkpoint_unpack. Adds to the lost states. */
bool standpoint_unpack(void *standpoint, struct archive *archive);
