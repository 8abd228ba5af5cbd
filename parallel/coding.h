/* coding.h: the short forms in which a store keeps keys and signatures.
 *
 * Most models have far fewer signatures than states, and their long keys are made of few distinct
 * parts. Those are kept once, in dictionaries, for as long as that saves memory. A long signature
 * is packed first. States are hashed, sent and saved in their plain form. */
#pragma once

#include "parallel/dictionary.h"
#include "parallel/hash.h"
#include "parallel/space.h"

/* A signature's form is its size, with FORM_PACKED if it is packed, or else FORM_SHARED and its
 * number. */
enum { FORM_PACKED = SIZE_MARK, FORM_SHARED = 2 * SIZE_MARK };

struct coding {
    size_t key_words;
    size_t part_count; /* of a shared key, which is their numbers, two to a word; or 0 */
    size_t part_words; /* of each part; the first `longer_parts` have one more */
    size_t longer_parts;
    struct signature_order order;
    struct column_hint hint;
    struct dictionary parts, signatures;
};

/* One thread's access to a coding. */
struct coder {
    struct coding *coding;
    struct heap *heap;
    int64_t key_gain, signature_gain; /* the bytes that sharing has saved of late */
    uint32_t *numbers;                /* of the parts of the key that was last shared */
    size_t known_parts;               /* how many of those are valid */
    void *packed;
    size_t unpacked_run; /* long signatures since one was packed; in a long run, few are tried */
};

/* A signature that is ready to be stored: its form, and the words that go with it. */
struct coded_signature {
    uint32_t form;
    const void *bytes;
};

void coding_init(struct coding *coding, const struct space *space, uint64_t *base);
/* False if there is no memory. */
bool coder_open(struct coder *coder, struct coding *coding, struct heap *heap,
                size_t max_signature_bytes);

/* The results of these two last until the next call. */

/* The numbers of the key's parts, or NULL if it is to be kept as it is. */
const uint32_t *coder_share_key(struct coder *coder, const uint64_t *key, uint64_t hash);
struct coded_signature coder_code_signature(struct coder *coder, const uint64_t *key,
                                            struct string signature);

static inline size_t coding_part_words(const struct coding *coding, size_t part)
{
    return coding->part_words + (part < coding->longer_parts);
}

static inline const uint64_t *coding_part(const struct coding *coding, uint32_t number)
{
    return dictionary_string(&coding->parts, number).bytes;
}

bool coding_is_key(const struct coding *coding, const void *numbers, const uint64_t *key);
void coding_restore_key(const struct coding *coding, const void *numbers, uint64_t *key);

/* The words that are stored with a form. */
static inline size_t form_words(uint32_t form)
{
    return form & FORM_SHARED ? 0 : words_for(form % FORM_PACKED);
}

/* The size has FORM_PACKED if the bytes are packed. */
static inline struct string coding_signature(const struct coding *coding, uint32_t form,
                                             const void *words)
{
    return form & FORM_SHARED ? dictionary_string(&coding->signatures, form - FORM_SHARED)
                              : (struct string){words, form};
}

/* The plain form of a result of coding_signature. It is written to `room` if it was packed. */
static inline struct string coding_plain(const struct coding *coding, struct string kept,
                                         void *room)
{
    return kept.size & FORM_PACKED
               ? (struct string){room, (uint32_t)coding->order.unpack(kept.bytes, room)}
               : kept;
}

static inline enum relation coding_compare(const struct coding *coding, const void *plain,
                                           struct string kept)
{
    return kept.size & FORM_PACKED ? coding->order.compare_packed(plain, kept.bytes)
                                   : coding->order.compare(plain, kept.bytes, kept.size);
}
