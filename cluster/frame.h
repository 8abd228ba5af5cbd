/* frame.h: what a relay and its child write to each other.
 *
 * The child's requests and the replies use the first socket. The second brings it the messages of
 * other ranks, and fills up if it does not read them. Each frame is followed by `size` bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CONTROL_SOCKET, MAIL_SOCKET };

/* A reply has the kind and the `first` of its request. */
enum frame_kind {
    FRAME_SEND,      /* the lane, the rank: the message. The reply frees the lane */
    FRAME_ROUND,     /* the number of sums: the sums and the maxima */
    FRAME_REDUCE,    /* how: the values */
    FRAME_BROADCAST, /* the root: the bytes */
    FRAME_TRADE,     /* the words of a block: the blocks, then their lengths */
    FRAME_LEAVE,
    FRAME_MAIL,
};

struct frame {
    uint32_t kind, second;
    uint64_t first, size;
};

/* What the child reads first. */
struct greeting {
    unsigned rank, size, local_ranks, processors;
};

/* Waits for all the bytes. False if the other side has gone. */
bool socket_read(int socket, void *bytes, size_t size);
