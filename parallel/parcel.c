#include "parallel/parcel.h"

#include "parallel/region.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

void parcel_free(struct parcel *parcel)
{
    free(parcel->words);
    *parcel = (struct parcel){0};
}

void parcel_add(struct parcel *parcel, const void *bytes, size_t size)
{
    size_t length = parcel->length + words_for(size);
    if (parcel->fault || size == 0) {
        return;
    }
    if (length > parcel->capacity) {
        uint64_t *larger = reallocarray(parcel->words, 2 * length, sizeof *larger);
        if (!larger) {
            parcel->fault = ENOMEM;
            return;
        }
        parcel->words = larger;
        parcel->capacity = 2 * length;
    }
    parcel->words[length - 1] = 0;
    memcpy(parcel->words + parcel->length, bytes, size);
    parcel->length = length;
}

const uint64_t *parcel_take(struct parcel *parcel, size_t count)
{
    if (parcel->fault || count > parcel_left(parcel)) {
        parcel->fault = parcel->fault ? parcel->fault : EBADMSG;
        return NULL;
    }
    parcel->position += count;
    return parcel->words + parcel->position - count;
}

void parcel_compact(struct parcel *parcel)
{
    if (parcel->position) {
        parcel->length = parcel_left(parcel);
        memmove(parcel->words, parcel->words + parcel->position, 8 * parcel->length);
        parcel->position = 0;
    }
}
