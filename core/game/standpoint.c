#include "core/game/standpoint.h"

#include "parallel/region.h"

#include <string.h>

uint64_t game_identity(const struct game *game)
{
    return IDENTITY_OF('G', game->clock_count, (uint64_t)game->max_constant, game->is_directed,
                       game->method, game->detail, (uint64_t)game->step,
                       game->stepped ? 1 + game->stepped->count : 0, game->is_sampled,
                       game->is_frugal);
}

void standpoint_pack(const struct standpoint *standpoint, struct archive *archive)
{
    archive_put(archive, standpoint->state_bytes);
    archive_put(archive, standpoint->epoch);
    for (uint32_t i = 0; i < standpoint->lost->count; i++) {
        size_t size = catalogue_size(standpoint->lost, i);
        uint64_t *room = archive_room(archive, 1 + words_for(size));
        if (room) {
            room[words_for(size)] = 0;
            room[0] = size;
            memcpy(room + 1, catalogue_item(standpoint->lost, i), size);
            archive_keep(archive, 1 + words_for(size));
        }
    }
}

bool standpoint_unpack(void *standpoint, struct archive *archive)
{
    struct standpoint *self = standpoint;
    const uint64_t *words = archive_peek(archive, 2);
    if (!words || words[0] > INT32_MAX) {
        return false;
    }
    self->state_bytes = words[0];
    self->epoch = words[1];
    archive_skip(archive, 2);
    while ((words = archive_peek(archive, 1))) {
        uint64_t size = words[0];
        if (size > self->state_bytes || !(words = archive_peek(archive, 1 + words_for(size)))) {
            return false;
        }
        catalogue_add(self->lost, words + 1, size);
        archive_skip(archive, 1 + words_for(size));
    }
    return true;
}
