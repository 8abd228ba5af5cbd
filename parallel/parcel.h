/* parcel.h: words that are added at the end and taken from the start. All zeros is empty. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct parcel {
    uint64_t *words;
    size_t position, length, capacity;
    /* An errno value that stands: ENOMEM, or EBADMSG once more was taken than is there. */
    int fault;
};

void parcel_free(struct parcel *parcel);

/* The last word is filled up with zeros. */
void parcel_add(struct parcel *parcel, const void *bytes, size_t size);
/* Good until the next addition; NULL after a fault. */
const uint64_t *parcel_take(struct parcel *parcel, size_t count);
/* Frees the room of what has been taken. */
void parcel_compact(struct parcel *parcel);

static inline void parcel_put(struct parcel *parcel, uint64_t word)
{
    parcel_add(parcel, &word, sizeof word);
}

/* 0 after a fault. */
static inline uint64_t parcel_get(struct parcel *parcel)
{
    const uint64_t *word = parcel_take(parcel, 1);
    return word ? *word : 0;
}

static inline size_t parcel_left(const struct parcel *parcel)
{
    return parcel->length - parcel->position;
}
