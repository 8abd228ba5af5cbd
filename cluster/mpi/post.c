#include "cluster/mpi/post.h"

#include "cluster/mpi/transport.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct letter {
    struct letter *next;
    MPI_Request request;
    char bytes[];
};

struct mpi_post {
    struct post post;
    struct letter *under_way;
};

static struct letter **letters_of(struct post *post)
{
    return &((struct mpi_post *)post)->under_way;
}

static void forget_delivered(struct post *post)
{
    for (struct letter **link = letters_of(post); *link;) {
        struct letter *letter = *link;
        int is_delivered = false;
        MPI_Test(&letter->request, &is_delivered, MPI_STATUS_IGNORE);
        if (is_delivered) {
            *link = letter->next;
            free(letter);
        } else {
            link = &letter->next;
        }
    }
}

static void post_close(struct post *post)
{
    while (*letters_of(post)) {
        forget_delivered(post);
    }
    free(post);
}

static void post_send(struct post *post, unsigned rank, const void *bytes, size_t size)
{
    struct letter *letter = allocate_or_abort(sizeof *letter + size);
    memcpy(letter->bytes, bytes, size);
    MPI_Isend(letter->bytes, (int)size, MPI_BYTE, (int)rank, LETTERS_TAG, MPI_COMM_WORLD,
              &letter->request);
    letter->next = *letters_of(post);
    *letters_of(post) = letter;
}

static void *post_receive(struct post *post, size_t *size)
{
    forget_delivered(post);
    int has_come = false;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, LETTERS_TAG, MPI_COMM_WORLD, &has_come, &message, &status);
    if (!has_come) {
        return NULL;
    }
    int count = 0;
    MPI_Get_count(&status, MPI_BYTE, &count);
    *size = (size_t)count;
    void *bytes = allocate_or_abort(*size);
    MPI_Mrecv(bytes, count, MPI_BYTE, &message, MPI_STATUS_IGNORE);
    return bytes;
}

struct post *mpi_post_open(void)
{
    struct mpi_post *self = allocate_or_abort(sizeof *self);
    self->post = (struct post){post_send, post_receive, post_close};
    return &self->post;
}
