/* queue.h: a lock-free first-in first-out queue of pointers (Michael and Scott, 1996).
 * Its operations are sequentially consistent. All zeros is an empty queue. */
#pragma once

#include "parallel/epoch.h"

struct queue_cell {
    struct queue_cell *_Atomic next;
    void *value;
};

struct queue {
    struct queue_cell *_Atomic head; /* the cell before the first value; NULL for `origin` */
    struct queue_cell *_Atomic tail; /* the last cell or the one before; likewise */
    struct queue_cell origin;
};

/* False if there is no memory. */
bool queue_push(struct queue *queue, struct heap *heap, void *value);
/* NULL if it is empty. */
void *queue_pop(struct queue *queue, struct heap *heap);
bool queue_is_empty(struct queue *queue);
/* Only while no thread changes it. */
void queue_each(struct queue *queue, void (*visit)(void *context, void *value), void *context);
