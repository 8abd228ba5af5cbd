#include "parallel/queue.h"

static struct queue_cell *cell_at(struct queue *queue, struct queue_cell *end)
{
    return end ? end : &queue->origin;
}

bool queue_push(struct queue *queue, struct heap *heap, void *value)
{
    struct queue_cell *cell = arena_allocate(&heap->arena, words_for(sizeof *cell));
    if (!cell) {
        return false;
    }
    atomic_init(&cell->next, NULL);
    cell->value = value;
    for (;;) {
        struct queue_cell *tail = atomic_load(&queue->tail);
        struct queue_cell *next = NULL;
        bool linked = atomic_compare_exchange_strong(&cell_at(queue, tail)->next, &next, cell);
        atomic_compare_exchange_strong(&queue->tail, &tail, linked ? cell : next);
        if (linked) {
            return true;
        }
    }
}

void *queue_pop(struct queue *queue, struct heap *heap)
{
    for (;;) {
        struct queue_cell *head = atomic_load(&queue->head);
        struct queue_cell *next = atomic_load(&cell_at(queue, head)->next);
        if (!next) {
            return NULL;
        }
        /* The tail must not be left at a cell that is retired. */
        struct queue_cell *tail = atomic_load(&queue->tail);
        if (tail == head) {
            atomic_compare_exchange_strong(&queue->tail, &tail, next);
        }
        if (atomic_compare_exchange_strong(&queue->head, &head, next)) {
            if (head) {
                epoch_retire(heap, head, words_for(sizeof *head));
            }
            return next->value;
        }
    }
}

bool queue_is_empty(struct queue *queue)
{
    return !atomic_load(&cell_at(queue, atomic_load(&queue->head))->next);
}

void queue_each(struct queue *queue, void (*visit)(void *context, void *value), void *context)
{
    for (struct queue_cell *cell = cell_at(queue, atomic_load(&queue->head));
         (cell = atomic_load(&cell->next));) {
        visit(context, cell->value);
    }
}
