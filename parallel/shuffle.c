#include "parallel/shuffle.h"

#include "dbm/order.h"

#include <stdlib.h>
#include <string.h>

enum { TOTAL_WORDS = 64 << 10, LEAST_BLOCK_WORDS = 2 << 10 };

bool shuffle_open(struct shuffle *shuffle, struct transport *transport, size_t largest)
{
    unsigned ranks = transport ? transport->size : 1;
    size_t block_words = largest + LEAST_BLOCK_WORDS + TOTAL_WORDS / ranks;
    size_t words = ranks * block_words + SIGNATURE_SLACK / 8;
    *shuffle = (struct shuffle){transport,
                                ranks,
                                block_words,
                                calloc(words, 8),
                                calloc(words, 8),
                                calloc(ranks, sizeof(int)),
                                calloc(ranks, sizeof(int))};
    return shuffle->out && shuffle->in && shuffle->out_lengths && shuffle->in_lengths;
}

void shuffle_close(struct shuffle *shuffle)
{
    free(shuffle->out);
    free(shuffle->in);
    free(shuffle->out_lengths);
    free(shuffle->in_lengths);
}

void shuffle_trade(struct shuffle *shuffle)
{
    if (shuffle->transport) {
        shuffle->transport->trade(shuffle->transport, shuffle->block_words, shuffle->out,
                                  shuffle->out_lengths, shuffle->in, shuffle->in_lengths);
    } else {
        uint64_t *filled = shuffle->out;
        shuffle->out = shuffle->in;
        shuffle->in = filled;
        shuffle->in_lengths[0] = shuffle->out_lengths[0];
    }
    memset(shuffle->out_lengths, 0, shuffle->ranks * sizeof *shuffle->out_lengths);
}
