#include "core/reduce/terms.h"

#include "core/eval/numbers.h"
#include "core/model/pool.h"

#include <stdlib.h>
#include <string.h>

enum form { FORM_POINT, FORM_TUPLE, FORM_BAG };

struct term {
    uint64_t label;
    enum form form;
    uint32_t number, count;
    const uint32_t *parts;
};

struct terms {
    struct pool *pool;
    GPtrArray *list;
    GHashTable *compounds;
    GArray *points;
    size_t size, widest;
};

static guint hash_term(const void *item)
{
    const struct term *term = item;
    uint64_t hash = colours_mixed(term->label, term->form);
    for (size_t i = 0; i < term->count; i++) {
        hash = colours_mixed(hash, term->parts[i]);
    }
    return (guint)hash;
}

static gboolean are_same(const void *left, const void *right)
{
    const struct term *a = left;
    const struct term *b = right;
    return a->label == b->label && a->form == b->form && a->count == b->count &&
           (a->count == 0 || memcmp(a->parts, b->parts, a->count * sizeof *a->parts) == 0);
}

struct terms *terms_new(void)
{
    struct terms *terms = g_new(struct terms, 1);
    *terms = (struct terms){pool_new(), g_ptr_array_new(), g_hash_table_new(hash_term, are_same),
                            .points = numbers_new()};
    return terms;
}

void terms_free(struct terms *terms)
{
    pool_free(terms->pool);
    g_ptr_array_unref(terms->list);
    g_hash_table_unref(terms->compounds);
    g_array_unref(terms->points);
    g_free(terms);
}

size_t terms_count(const struct terms *terms)
{
    return terms->list->len;
}

size_t terms_size(const struct terms *terms)
{
    return terms->size;
}

const GArray *terms_points(const struct terms *terms)
{
    return terms->points;
}

static const struct term *term_at(const struct terms *self, size_t number)
{
    return self->list->pdata[number];
}

static struct term *add(struct terms *self, struct term term)
{
    term.number = self->list->len;
    term.parts =
        term.count ? pool_copy(self->pool, term.parts, term.count * sizeof *term.parts) : NULL;
    struct term *kept = pool_copy(self->pool, &term, sizeof term);
    g_ptr_array_add(self->list, kept);
    self->size += 1 + term.count;
    self->widest = MAX(self->widest, term.count);
    return kept;
}

uint32_t terms_point(struct terms *terms, uint64_t label)
{
    uint32_t number = add(terms, (struct term){label, .form = FORM_POINT})->number;
    g_array_append_val(terms->points, number);
    return number;
}

static uint32_t intern(struct terms *self, struct term term)
{
    struct term *kept = g_hash_table_lookup(self->compounds, &term);
    if (!kept) {
        kept = add(self, term);
        g_hash_table_add(self->compounds, kept);
    }
    return kept->number;
}

uint32_t terms_tuple(struct terms *terms, uint64_t label, const uint32_t *parts, size_t count)
{
    return intern(terms, (struct term){label, FORM_TUPLE, 0, (uint32_t)count, parts});
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

uint32_t terms_bag(struct terms *terms, uint64_t label, uint32_t *parts, size_t count)
{
    if (count > 1) {
        qsort(parts, count, sizeof *parts, by_number);
    }
    return intern(terms, (struct term){label, FORM_BAG, 0, (uint32_t)count, parts});
}

uint64_t *terms_first_colours(const struct terms *terms)
{
    uint64_t *colours = g_new(uint64_t, terms_count(terms));
    for (size_t i = 0; i < terms_count(terms); i++) {
        colours[i] = colours_mixed(term_at(terms, i)->label, 0);
    }
    return colours;
}

static uint64_t position_in(const struct term *term, size_t index)
{
    return term->form == FORM_BAG ? 0 : index + 1;
}

/* Upwards each term takes the colours of its parts, and downwards those of all that it is in. */
void terms_refine(const struct terms *terms, uint64_t *colours)
{
    size_t count = terms_count(terms);
    for (size_t i = 0; i < count; i++) {
        const struct term *term = term_at(terms, i);
        uint64_t sum = 0;
        for (size_t k = 0; k < term->count; k++) {
            sum += colours_mixed(colours[term->parts[k]], position_in(term, k));
        }
        colours[i] = term->form == FORM_POINT ? colours[i] : colours_mixed(term->label, sum);
    }
    uint64_t *contexts = g_new0(uint64_t, count);
    for (size_t i = count; i-- > 0;) {
        const struct term *term = term_at(terms, i);
        bool is_used = contexts[i] != 0 || i == count - 1;
        colours[i] = colours_mixed(colours[i], contexts[i]);
        for (size_t k = 0; is_used && k < term->count; k++) {
            contexts[term->parts[k]] += colours_mixed(colours[i], position_in(term, k));
        }
    }
    g_free(contexts);
}

static uint32_t image_of(const struct terms *self, const struct term *term, const uint32_t *images,
                         uint32_t *parts)
{
    bool is_fixed = true;
    for (size_t k = 0; k < term->count; k++) {
        parts[k] = images[term->parts[k]];
        is_fixed &= parts[k] == term->parts[k];
    }
    if (is_fixed) {
        return term->number;
    }
    if (term->form == FORM_BAG) {
        qsort(parts, term->count, sizeof *parts, by_number);
    }
    const struct term *image = g_hash_table_lookup(
        self->compounds, &(struct term){term->label, term->form, 0, term->count, parts});
    return image ? image->number : NO_TERM;
}

bool terms_are_kept_by(const struct terms *terms, uint32_t *images)
{
    size_t count = terms_count(terms);
    uint32_t *parts = g_new(uint32_t, terms->widest + 1);
    bool keeps_labels = true;
    for (size_t i = 0; i < count; i++) {
        const struct term *term = term_at(terms, i);
        if (term->form != FORM_POINT) {
            images[i] = image_of(terms, term, images, parts);
        } else {
            keeps_labels &= term_at(terms, images[i])->label == term->label;
        }
    }
    g_free(parts);
    return keeps_labels && images[count - 1] == count - 1;
}
