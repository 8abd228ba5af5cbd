#include "core/write/naming.h"

#include <string.h>

/* Each word has a blank on both sides. */
static const char query_words[] =
    " and or not xor imply true false forall exists sum deadlock within EF AF EG AG EX AX ";
#define DECLARATION_WORDS " clock edge event int location process sync system "
static const char tchecker_words[] = DECLARATION_WORDS "if then else end while do local nop ";
static const char uppaal_words[] =
    " after_update assert assign before_update bool branchpoint break broadcast case chan clock"
    " commit const continue control control_t default do double dynamic else exit for foreach"
    " gantt guard hybrid if import init int IO loadStrategy location meta minE maxE minPr maxPr"
    " numOf Pr priority probability process progress query rate return sat saveStrategy scalar"
    " select simulate simulation spawn state strategy string struct switch sync system trans"
    " typedef under urgent void while X"
    " abs fabs fmod fma fmax fmin fdim exp exp2 expm1 ln log log10 log2 log1p pow sqrt cbrt hypot"
    " sin cos tan asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc tgamma lgamma"
    " ceil floor trunc round fint ldexp ilogb logb nextafter copysign fpclassify isfinite isinf"
    " isnan isnormal signbit isunordered random"
    " int8_t uint8_t int16_t uint16_t int32_t INT8_MIN INT8_MAX UINT8_MAX INT16_MIN INT16_MAX"
    " UINT16_MAX INT32_MIN INT32_MAX ";

struct scope scope_open(struct draft *draft, const struct scope *outer)
{
    return (struct scope){draft, outer, g_hash_table_new(g_str_hash, g_str_equal)};
}

void scope_close(struct scope *scope)
{
    g_hash_table_unref(scope->taken);
}

void scope_reserve(struct scope *scope, const char *name)
{
    g_hash_table_insert(scope->taken, (void *)name, POOL_NEW(scope->draft->pool, unsigned, 1));
}

static bool is_keyword(const struct draft *draft, const char *name)
{
    g_autofree char *word = g_strconcat(" ", name, " ", NULL);
    return strstr(query_words, word) ||
           strstr(draft->dialect == DIALECT_UPPAAL ? uppaal_words : tchecker_words, word);
}

static bool is_free(const struct scope *scope, const char *name)
{
    if (is_keyword(scope->draft, name)) {
        return false;
    }
    while (scope && !g_hash_table_contains(scope->taken, name)) {
        scope = scope->outer;
    }
    return !scope;
}

/* TChecker lets a declaration have dots, but not an expression. */
GString *legal_name(const char *wish)
{
    GString *name = g_string_new(NULL);
    for (; *wish; wish++) {
        if (g_ascii_isalnum(*wish)) {
            g_string_append_c(name, *wish);
        } else if (*wish == '-') {
            g_string_append_c(name, 'm');
        } else if (*wish != ')' && *wish != ']' && (*wish & 0xC0) != 0x80) {
            g_string_append_c(name, '_');
        }
    }
    return g_ascii_isalpha(*name->str) || *name->str == '_' ? name : g_string_prepend_c(name, '_');
}

const char *scope_claim(struct scope *scope, const char *wish)
{
    g_autoptr(GString) name = legal_name(wish);
    size_t length = name->len;
    /* Counting on from the last namesake keeps many of them from taking quadratic time. */
    unsigned *namesakes = g_hash_table_lookup(scope->taken, name->str);
    namesakes = namesakes ? namesakes : &(unsigned){0};
    while (!is_free(scope, name->str)) {
        g_string_append_printf(g_string_truncate(name, length), "_%u", ++*namesakes + 1);
    }
    const char *claimed = pool_strndup(scope->draft->pool, name->str, name->len);
    if (is_keyword(scope->draft, wish) && g_hash_table_add(scope->draft->renamed, g_strdup(wish))) {
        diag_warning(scope->draft->diag, (struct span){0},
                     "'%s' is a reserved word of the output, so it becomes '%s'", wish, claimed);
    }
    scope_reserve(scope, claimed);
    return claimed;
}

const char *scope_claim_event(struct scope *scope, const char *wish)
{
    g_autofree char *word = g_strconcat(" ", wish, " ", NULL);
    if (strstr(DECLARATION_WORDS, word) || g_hash_table_contains(scope->taken, wish) ||
        !(g_ascii_isalpha(*wish) || *wish == '_') ||
        wish[strspn(wish, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_.")]) {
        return scope_claim(scope, wish);
    }
    scope_reserve(scope, wish);
    return wish;
}

const char *local_wish(const char *path)
{
    const char *dot = strrchr(path, '.');
    return g_str_has_suffix(path, "()") ? "result" : dot ? dot + 1 : path;
}

void append_comment(GString *out, const char *text)
{
    for (; *text; text++) {
        g_string_append_c(out, g_ascii_iscntrl(*text) || *text == '\\' ? ' ' : *text);
    }
    g_string_append_c(out, '\n');
}
