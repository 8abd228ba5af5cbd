#include "cluster/relay.h"

#include "cluster/cluster_state.h"
#include "cluster/frame.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

/* MPI cannot wake the relay, so it naps, for longer while nothing happens. */
enum { LEAST_NAP_NANOSECONDS = 50 * 1000, LONGEST_NAP_NANOSECONDS = 1000 * 1000 };
/* While the child streams messages it has work to do, and each waking would take its processor. */
enum { STREAMING_NAP_NANOSECONDS = 700 * 1000 };
enum { SOCKET_BYTES = 1 << 20 };

struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* The relay never waits to write, since the child may be waiting to write too. */
struct outlet {
    int socket;
    struct buffer queue;
    size_t written;
};

struct relay {
    const struct job *job;
    struct transport *transport;
    struct outlet outlets[RELAY_SOCKETS];
    struct buffer lanes[TRANSPORT_LANES], round, call, result, mail;
    struct frame round_frame; /* its size is 0 unless a round is under way */
    bool has_left, is_lost, is_streaming;
    long nap;
    bool (*goes_on)(void *context);
    void *context;
    struct relay *next_abandoned;
};

/* The network may still use their buffers. */
static struct relay *abandoned;

/* Gives the bytes, or NULL after giving the child up for lack of memory. */
static void *resize(struct relay *self, struct buffer *buffer, size_t size)
{
    if (size >= buffer->capacity) {
        char *larger = realloc(buffer->bytes, size + size / 2 + 1);
        if (!larger) {
            self->is_lost = true;
            return NULL;
        }
        *buffer = (struct buffer){larger, .capacity = size + size / 2 + 1};
    }
    buffer->size = size;
    return buffer->bytes;
}

static void enqueue(struct relay *self, struct outlet *outlet, const void *bytes, size_t size)
{
    size_t start = outlet->queue.size;
    if (size && resize(self, &outlet->queue, start + size)) {
        memcpy(outlet->queue.bytes + start, bytes, size);
    }
}

static void flush(struct outlet *outlet)
{
    size_t left = outlet->queue.size - outlet->written;
    ssize_t count = left ? send(outlet->socket, outlet->queue.bytes + outlet->written, left,
                                MSG_DONTWAIT | MSG_NOSIGNAL)
                         : 0;
    outlet->written += count > 0 ? (size_t)count : 0;
    if (outlet->written == outlet->queue.size) {
        outlet->written = outlet->queue.size = 0;
    }
}

static void reply(struct relay *self, struct frame frame, const void *bytes)
{
    struct outlet *outlet = &self->outlets[frame.kind == FRAME_MAIL ? MAIL_SOCKET : CONTROL_SOCKET];
    enqueue(self, outlet, &frame, sizeof frame);
    enqueue(self, outlet, bytes, frame.size);
    flush(outlet);
    self->nap = 0;
}

/* Until the child writes or reads, at the latest. True if it has written. */
static bool nap(struct relay *self)
{
    struct pollfd sockets[RELAY_SOCKETS];
    for (size_t i = 0; i < RELAY_SOCKETS; i++) {
        const struct outlet *outlet = &self->outlets[i];
        sockets[i] = (struct pollfd){
            outlet->socket, .events = (short)(POLLIN | (outlet->queue.size ? POLLOUT : 0))};
    }
    ppoll(sockets, RELAY_SOCKETS, &(struct timespec){0, self->nap}, NULL);
    self->nap += self->nap < LONGEST_NAP_NANOSECONDS ? LEAST_NAP_NANOSECONDS : 0;
    return sockets[CONTROL_SOCKET].revents & ~POLLOUT;
}

/* While a blocking call waits for the other ranks. */
static bool is_patient(void *context)
{
    struct relay *self = context;
    self->is_lost |= nap(self) || !self->goes_on(self->context);
    flush(&self->outlets[CONTROL_SOCKET]);
    flush(&self->outlets[MAIL_SOCKET]);
    return !self->is_lost;
}

static void call(struct relay *self, struct frame frame)
{
    struct transport *transport = self->transport;
    void *bytes = self->call.bytes;
    if (frame.kind == FRAME_REDUCE) {
        transport->reduce(transport, (enum reduction)frame.first, bytes, frame.size / 8);
    } else if (frame.kind == FRAME_BROADCAST) {
        transport->broadcast(transport, (unsigned)frame.first, bytes, frame.size);
    } else if (resize(self, &self->result, frame.size)) {
        size_t words = frame.first * transport->size;
        const uint64_t *out = bytes;
        uint64_t *in = bytes = self->result.bytes;
        transport->trade(transport, frame.first, out, (const int *)(out + words), in,
                         (int *)(in + words));
    }
    if (!self->is_lost) {
        reply(self, frame, bytes);
    }
}

static void take_request(struct relay *self)
{
    struct transport *transport = self->transport;
    int socket = self->outlets[CONTROL_SOCKET].socket;
    struct frame frame = {0};
    self->is_lost |= !socket_read(socket, &frame, sizeof frame);
    struct buffer *buffer = frame.kind == FRAME_SEND ? &self->lanes[frame.first % TRANSPORT_LANES]
                            : frame.kind == FRAME_ROUND ? &self->round
                                                        : &self->call;
    void *bytes = self->is_lost ? NULL : resize(self, buffer, frame.size);
    self->nap = 0;
    if (!bytes || !socket_read(socket, bytes, frame.size)) {
        self->is_lost = true;
    } else if (frame.kind == FRAME_SEND) {
        self->is_streaming = true;
        transport->send(transport, (unsigned)frame.first, frame.second, bytes, frame.size);
    } else if (frame.kind == FRAME_ROUND) {
        self->round_frame = frame;
        transport->start_round(transport, bytes, frame.first, (uint64_t *)bytes + frame.first,
                               frame.size / 8 - frame.first);
    } else if (frame.kind == FRAME_LEAVE) {
        self->has_left = true;
    } else {
        call(self, frame);
    }
}

/* Mail that the child has no room for stays with its sender. */
static void pass_on_mail(struct relay *self)
{
    struct transport *transport = self->transport;
    struct buffer *mail = &self->mail;
    for (size_t size = 1; size && !self->is_lost && !self->outlets[MAIL_SOCKET].queue.size;) {
        size = transport->receive(transport, mail->bytes, mail->capacity);
        if (size > mail->capacity) {
            resize(self, mail, size);
        } else if (size) {
            reply(self, (struct frame){FRAME_MAIL, .size = size}, mail->bytes);
        }
    }
}

static void pass_on_news(struct relay *self)
{
    struct transport *transport = self->transport;
    flush(&self->outlets[CONTROL_SOCKET]);
    flush(&self->outlets[MAIL_SOCKET]);
    pass_on_mail(self);
    unsigned lanes[TRANSPORT_LANES];
    for (size_t i = transport->finished_sends(transport, lanes); i-- > 0;) {
        reply(self, (struct frame){FRAME_SEND, .first = lanes[i]}, NULL);
    }
    if (self->round_frame.size && transport->round_finished(transport)) {
        reply(self, self->round_frame, self->round.bytes);
        self->round_frame.size = 0;
    }
}

bool relay_serve(struct relay *relay, bool (*goes_on)(void *context), void *context)
{
    relay->goes_on = goes_on;
    relay->context = context;
    while (!relay->has_left && !relay->is_lost && goes_on(context)) {
        pass_on_news(relay);
        if (relay->is_streaming) {
            nanosleep(&(struct timespec){0, STREAMING_NAP_NANOSECONDS}, NULL);
            relay->is_streaming = false;
            relay->nap = 0;
        }
        for (size_t i = 0;
             i <= TRANSPORT_LANES && !relay->has_left && !relay->is_lost && nap(relay); i++) {
            take_request(relay);
        }
    }
    return relay->has_left;
}

struct relay *relay_open(struct cluster *cluster, int sockets[RELAY_SOCKETS])
{
    struct relay *self = calloc(1, sizeof *self);
    if (!self) {
        abort(); /* the other ranks would wait for ever */
    }
    self->job = cluster->job;
    self->transport = cluster->job->open_transport(is_patient, self);
    for (size_t i = 0; i < RELAY_SOCKETS; i++) {
        int pair[2] = {-1, -1};
        self->is_lost |= socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0;
        for (size_t end = 0; end < 2; end++) {
            setsockopt(pair[end], SOL_SOCKET, SO_SNDBUF, &(int){SOCKET_BYTES}, sizeof(int));
        }
        self->outlets[i].socket = pair[0];
        sockets[i] = pair[1];
    }
    struct greeting greeting = {self->transport->rank, self->transport->size, cluster->local_ranks,
                                cluster->processors};
    enqueue(self, &self->outlets[CONTROL_SOCKET], &greeting, sizeof greeting);
    return self;
}

void relay_hang_up(struct relay *relay)
{
    for (size_t i = 0; i < RELAY_SOCKETS; i++) {
        close(relay->outlets[i].socket);
        free(relay->outlets[i].queue.bytes);
    }
}

void relay_close(struct relay *relay, bool was_orderly)
{
    if (!was_orderly) {
        relay->next_abandoned = abandoned;
        abandoned = relay;
        return;
    }
    relay->job->close_transport(relay->transport);
    for (size_t lane = 0; lane < TRANSPORT_LANES; lane++) {
        free(relay->lanes[lane].bytes);
    }
    free(relay->round.bytes);
    free(relay->call.bytes);
    free(relay->result.bytes);
    free(relay->mail.bytes);
    free(relay);
}
