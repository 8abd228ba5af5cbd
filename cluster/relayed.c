/* The transport of a relay's child. */
#include "cluster/cluster_state.h"
#include "cluster/frame.h"
#include "cluster/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CONTROL = RELAY_FIRST_SOCKET + CONTROL_SOCKET,
    MAIL = RELAY_FIRST_SOCKET + MAIL_SOCKET,
};

struct relayed {
    struct transport transport;
    unsigned free_lanes[TRANSPORT_LANES];
    size_t free_count, sends_under_way;
    uint64_t *sums, *maxima; /* of the round under way; or NULL */
    struct frame arrival;
    size_t arrived; /* bytes of that frame and its message */
};

static struct relayed *relayed_of(struct transport *transport)
{
    return (struct relayed *)transport;
}

/* As a network failure would, the loss of the relay ends the job. */
static void require(bool is_connected)
{
    if (!is_connected) {
        abort();
    }
}

static void write_bytes(const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = send(CONTROL, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        require(count >= 0 || errno == EINTR);
        done += count > 0 ? (size_t)count : 0;
    }
}

static void request(struct frame frame, const void *bytes, size_t size)
{
    write_bytes(&frame, sizeof frame);
    write_bytes(bytes, size);
}

/* Reads one reply. The bytes of one to a blocking call are left for its caller. */
static enum frame_kind read_reply(struct relayed *self)
{
    struct frame frame;
    require(socket_read(CONTROL, &frame, sizeof frame));
    if (frame.kind == FRAME_SEND) {
        self->free_lanes[self->free_count++] = (unsigned)frame.first;
        self->sends_under_way--;
    } else if (frame.kind == FRAME_ROUND) {
        require(socket_read(CONTROL, self->sums, 8 * frame.first) &&
                socket_read(CONTROL, self->maxima, frame.size - 8 * frame.first));
        self->sums = self->maxima = NULL;
    }
    return frame.kind;
}

static void read_ready_replies(struct relayed *self)
{
    while ((self->sends_under_way || self->sums) &&
           recv(CONTROL, &(char){0}, 1, MSG_PEEK | MSG_DONTWAIT) >= 0) {
        read_reply(self);
    }
}

static void await_reply(struct relayed *self, enum frame_kind kind, void *bytes, size_t size)
{
    while (read_reply(self) != kind) {
    }
    require(socket_read(CONTROL, bytes, size));
}

static void start_send(struct transport *self, unsigned lane, unsigned rank, const void *bytes,
                       size_t size)
{
    relayed_of(self)->sends_under_way++;
    request((struct frame){FRAME_SEND, rank, lane, size}, bytes, size);
}

static size_t finished_sends(struct transport *transport, unsigned lanes[TRANSPORT_LANES])
{
    struct relayed *self = relayed_of(transport);
    read_ready_replies(self);
    size_t count = self->free_count;
    memcpy(lanes, self->free_lanes, count * sizeof *lanes);
    self->free_count = 0;
    return count;
}

/* Whether the bytes are now complete. They come after `start` others of the arrival. */
static bool read_mail(struct relayed *self, size_t start, void *bytes, size_t size)
{
    size_t done = self->arrived - start;
    ssize_t count = done < size ? recv(MAIL, (char *)bytes + done, size - done, MSG_DONTWAIT) : 0;
    self->arrived += count > 0 ? (size_t)count : 0;
    return self->arrived >= start + size;
}

static size_t receive(struct transport *transport, void *bytes, size_t capacity)
{
    struct relayed *self = relayed_of(transport);
    if (!read_mail(self, 0, &self->arrival, sizeof self->arrival)) {
        return 0;
    }
    size_t size = self->arrival.size;
    if (size > capacity) {
        return size;
    }
    if (!read_mail(self, sizeof self->arrival, bytes, size)) {
        return 0;
    }
    self->arrived = 0;
    return size;
}

static void start_round(struct transport *self, uint64_t *sums, size_t sum_count, uint64_t *maxima,
                        size_t maximum_count)
{
    relayed_of(self)->sums = sums;
    relayed_of(self)->maxima = maxima;
    request((struct frame){FRAME_ROUND, 0, sum_count, 8 * (sum_count + maximum_count)}, sums,
            8 * sum_count);
    write_bytes(maxima, 8 * maximum_count);
}

static bool round_finished(struct transport *self)
{
    read_ready_replies(relayed_of(self));
    return !relayed_of(self)->sums;
}

static void reduce(struct transport *self, enum reduction how, uint64_t *values, size_t count)
{
    request((struct frame){FRAME_REDUCE, 0, how, 8 * count}, values, 8 * count);
    await_reply(relayed_of(self), FRAME_REDUCE, values, 8 * count);
}

static void broadcast(struct transport *self, unsigned root, void *bytes, size_t size)
{
    request((struct frame){FRAME_BROADCAST, 0, root, size}, bytes, size);
    await_reply(relayed_of(self), FRAME_BROADCAST, bytes, size);
}

static void trade(struct transport *self, size_t block_words, const uint64_t *out,
                  const int *out_lengths, uint64_t *in, int *in_lengths)
{
    size_t block_bytes = 8 * block_words * self->size;
    size_t length_bytes = sizeof *out_lengths * self->size;
    request((struct frame){FRAME_TRADE, 0, block_words, block_bytes + length_bytes}, out,
            block_bytes);
    write_bytes(out_lengths, length_bytes);
    await_reply(relayed_of(self), FRAME_TRADE, in, block_bytes);
    require(socket_read(CONTROL, in_lengths, length_bytes));
}

const char *relayed_join(struct cluster *cluster)
{
    static struct relayed self;
    struct greeting greeting;
    if (!socket_read(CONTROL, &greeting, sizeof greeting)) {
        return RELAY_VARIABLE " is set, but there is no relay";
    }
    unsetenv(RELAY_VARIABLE);
    fcntl(CONTROL, F_SETFD, FD_CLOEXEC);
    fcntl(MAIL, F_SETFD, FD_CLOEXEC);
    self.transport = (struct transport){.rank = greeting.rank,
                                        .size = greeting.size,
                                        .send = start_send,
                                        .finished_sends = finished_sends,
                                        .receive = receive,
                                        .start_round = start_round,
                                        .round_finished = round_finished,
                                        .reduce = reduce,
                                        .broadcast = broadcast,
                                        .trade = trade};
    *cluster =
        (struct cluster){greeting.local_ranks, greeting.processors, .transport = &self.transport};
    return NULL;
}

void relayed_leave(void)
{
    request((struct frame){.kind = FRAME_LEAVE}, NULL, 0);
}
