#include "core/game/words.h"

#include "core/lang/file.h"
#include "core/lang/spelling.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

struct scanner {
    struct span line, token;
    GString *text; /* of the token */
};

static bool scan(struct scanner *self)
{
    const char *text = self->line.source->text;
    uint32_t begin = self->token.end + (uint32_t)strspn(text + self->token.end, BLANKS);
    self->token.begin = begin;
    self->token.end = begin + (uint32_t)strcspn(text + begin, BLANKS "\n");
    g_string_append_len(g_string_truncate(self->text, 0), text + begin, self->token.end - begin);
    return self->text->len > 0;
}

static struct scanner scanner_at(struct span line, GString *text)
{
    return (struct scanner){line, {line.source, line.begin, line.begin}, text};
}

static uint32_t visible_letter(const struct automaton *automaton, const char *name)
{
    uint32_t letter = automaton_find_letter(automaton, name);
    return letter == NO_LETTER || automaton_is_silent(automaton, letter) ? NO_LETTER : letter;
}

struct checker {
    struct pool *pool;
    const struct automaton *automaton;
    GHashTable *seen; /* names */
    GString *text;
    mpq_t delay;
    struct diag *diag;
};

static void warn_of_stranger(const struct checker *self, struct span where, const char *name)
{
    enum { MOST_WARNINGS = 10 };
    if (self->diag->warnings >= MOST_WARNINGS) {
        return;
    }
    struct spelling spelling = {.word = name};
    for (uint32_t i = 0; i < self->automaton->letter_count; i++) {
        if (!automaton_is_silent(self->automaton, i)) {
            spelling_offer(&spelling, self->automaton->letters[i].name);
        }
    }
    diag_warning(self->diag, where, "the model shows no action '%s'%s", name,
                 spelling_hint(&spelling, self->pool));
}

static bool check_line(struct checker *self, struct span line)
{
    struct scanner scanner = scanner_at(line, self->text);
    for (bool is_delay = true; scan(&scanner); is_delay = !is_delay) {
        const char *text = self->text->str;
        if (is_delay && !rational_parse(self->delay, text)) {
            return diag_error(self->diag, scanner.token,
                              self->text->len > RATIONAL_MAX_LENGTH
                                  ? "a delay" RATIONAL_LIMIT_TEXT
                                  : "expected a delay, such as 2, 0.25 or 1/3");
        }
        if (!is_delay && g_ascii_isdigit(*text)) {
            return diag_error(self->diag, scanner.token, "expected an action after the delay");
        }
        if (!is_delay && !g_hash_table_contains(self->seen, text)) {
            g_hash_table_add(self->seen, g_strdup(text));
            if (visible_letter(self->automaton, text) == NO_LETTER) {
                warn_of_stranger(self, scanner.token, text);
            }
        }
    }
    return true;
}

static bool has_few_lines(const struct source *source, struct diag *diag)
{
    enum { MAX_WORDS = 10 * 1000 * 1000 };
    size_t count = 0;
    for (const char *at = source->text; *at; at++) {
        count += *at == '\n' || !at[1];
    }
    return count <= MAX_WORDS ||
           diag_file_error(diag, source->path, "the file has more than the limit of %d words",
                           MAX_WORDS);
}

bool words_read(struct pool *pool, const char *path, const struct automaton *automaton,
                struct span **words, size_t *count, struct diag *diag)
{
    const struct source *source = file_read_text(pool, path, diag);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    struct checker checker = {pool, automaton, seen, text, .diag = diag};
    bool is_valid = source && has_few_lines(source, diag);
    mpq_init(checker.delay);
    *words = NULL;
    *count = 0;
    for (uint32_t begin = 0; is_valid && source->text[begin];) {
        struct span line = {source, begin, begin + (uint32_t)strcspn(source->text + begin, "\n")};
        *POOL_APPEND(pool, *words, *count) = line;
        is_valid = check_line(&checker, line);
        begin = line.end + (source->text[line.end] == '\n');
    }
    mpq_clear(checker.delay);
    return is_valid;
}

/* Whether the common denominator could overflow an estimate, yet is short enough to have a copy
 * for each date. */
static bool is_worth_coarsening(mpq_t *delays, size_t count)
{
    enum { HARMLESS_BITS = 20, MOST_BITS = 1024 };
    size_t bits = 0;
    mpz_t common;
    mpz_init_set_ui(common, 1);
    for (size_t i = 0; i < count && bits <= MOST_BITS; i++) {
        mpz_lcm(common, common, mpq_denref(delays[i]));
        bits = mpz_sizeinbase(common, 2);
    }
    mpz_clear(common);
    return bits > HARMLESS_BITS && bits <= MOST_BITS;
}

static int least_first(const void *left, const void *right, void *rationals)
{
    mpq_t *all = rationals;
    return mpq_cmp(all[*(const size_t *)left], all[*(const size_t *)right]);
}

/* A model's constants are whole, so it sees only the whole parts of the dates and the order of
 * their fractions. Each of n fractions therefore moves to its rank divided by n. Date i follows i
 * delays. */
static void coarsen_delays(mpq_t *delays, size_t count)
{
    mpq_t *fractions = rationals_new(count + 1);
    g_autofree size_t *dates = g_new0(size_t, count + 1);
    for (size_t i = 1; i <= count; i++) {
        dates[i] = i;
        mpq_add(fractions[i], fractions[i - 1], delays[i - 1]);
        mpz_mod(mpq_numref(fractions[i]), mpq_numref(fractions[i]), mpq_denref(fractions[i]));
    }
    qsort_r(dates + 1, count, sizeof *dates, least_first, fractions);
    mpq_t shift;
    mpq_init(shift);
    for (size_t rank = 1; rank <= count; rank++) {
        size_t date = dates[rank];
        if (!mpq_equal(fractions[date], fractions[dates[rank - 1]])) {
            mpq_set_ui(shift, rank, count + 1);
            mpq_canonicalize(shift);
            mpq_sub(shift, shift, fractions[date]);
        }
        mpq_add(delays[date - 1], delays[date - 1], shift);
        if (date < count) {
            mpq_sub(delays[date], delays[date], shift);
        }
    }
    mpq_clear(shift);
    rationals_free(fractions, count + 1);
}

static mpq_t *read_delays(struct span word, GString *text, size_t *count)
{
    *count = 0;
    for (struct scanner scanner = scanner_at(word, text); scan(&scanner); scan(&scanner)) {
        ++*count;
    }
    mpq_t *delays = rationals_new(*count);
    struct scanner scanner = scanner_at(word, text);
    for (size_t i = 0; scan(&scanner); i++, scan(&scanner)) {
        rational_parse(delays[i], text->str);
    }
    if (is_worth_coarsening(delays, *count)) {
        coarsen_delays(delays, *count);
    }
    return delays;
}

bool word_is_accepted(struct span word, const struct automaton *automaton,
                      struct estimate *estimate)
{
    g_autoptr(GString) text = g_string_new(NULL);
    size_t count = 0;
    mpq_t *delays = read_delays(word, text, &count);
    struct scanner scanner = scanner_at(word, text);
    bool is_alive = true;
    estimate_restart(estimate);
    for (size_t token = 0; is_alive && scan(&scanner); token++) {
        if (token % 2 == 0) {
            is_alive = estimate_wait(estimate, delays[token / 2]);
        } else {
            uint32_t letter = visible_letter(automaton, text->str);
            is_alive = letter != NO_LETTER && estimate_take(estimate, letter);
        }
        is_alive &= estimate_is_well(estimate);
    }
    rationals_free(delays, count);
    return is_alive && estimate_accepts(estimate);
}
