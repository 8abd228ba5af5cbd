/* The standard blocks, in Structured Text. Names that begin with two underscores are hidden. */
#include "core/lang/plc/lower.h"

#include <string.h>

#define TIMER_VARIABLES                                                                            \
    " VAR_INPUT IN : BOOL; PT : TIME; END_VAR VAR_OUTPUT Q : BOOL; ET : TIME; END_VAR"             \
    " VAR __A : __AGE; __DONE, __WAS : BOOL; __LAST : TIME; END_VAR"
#define TIMER_START " __A.__VALUE := T#0s; __A.__RUNNING := TRUE; __A.__RESTARTED := TRUE;"
#define TIMER_IDLE " __A.__RUNNING := FALSE; __DONE := FALSE; __LAST := T#0s;"
#define TIMER_EXPIRE                                                                               \
    " IF __A.__VALUE >= PT THEN __A.__RUNNING := FALSE; __DONE := TRUE; __LAST := PT; END_IF;"
/* The minimum changes nothing, but shows how far the age matters. */
#define TIMER_END                                                                                  \
    " IF __A.__RUNNING THEN ET := MIN(__A.__VALUE, MAX(PT, T#0s)); ELSE ET := __LAST; END_IF;"

#define COUNT_UP "CU AND NOT __UP"
#define COUNT_DOWN "CD AND NOT __DOWN"

/* In a counter, $TYPE is that of its value, which stops at $LIMIT. */
static const struct {
    const char *name, *text;
} blocks[] = {
    {"TON", TIMER_VARIABLES " IF NOT IN THEN" TIMER_IDLE " ELSIF __A.__RUNNING THEN" TIMER_EXPIRE
                            " ELSIF NOT __DONE THEN" TIMER_START " END_IF; Q := __DONE;" TIMER_END},
    {"TOF", TIMER_VARIABLES " IF IN THEN" TIMER_IDLE " ELSIF __WAS THEN" TIMER_START
                            " ELSIF __A.__RUNNING THEN" TIMER_EXPIRE
                            " END_IF; __WAS := IN; Q := IN OR __A.__RUNNING;" TIMER_END},
    {"TP", TIMER_VARIABLES " IF __A.__RUNNING THEN" TIMER_EXPIRE
                           " ELSIF IN AND NOT __DONE THEN" TIMER_START " END_IF;"
                           " IF NOT IN THEN __DONE := FALSE; __LAST := T#0s; END_IF;"
                           " Q := __A.__RUNNING;" TIMER_END},
    {"RS", " VAR_INPUT S, R1 : BOOL; END_VAR VAR_OUTPUT Q1 : BOOL; END_VAR"
           " Q1 := NOT R1 AND (S OR Q1);"},
    {"SR", " VAR_INPUT S1, R : BOOL; END_VAR VAR_OUTPUT Q1 : BOOL; END_VAR"
           " Q1 := S1 OR (NOT R AND Q1);"},
    {"R_TRIG",
     " VAR_INPUT CLK : BOOL; END_VAR VAR_OUTPUT Q : BOOL; END_VAR VAR __WAS : BOOL; END_VAR"
     " Q := CLK AND NOT __WAS; __WAS := CLK;"},
    {"F_TRIG", " VAR_INPUT CLK : BOOL; END_VAR VAR_OUTPUT Q : BOOL; END_VAR"
               " VAR __WAS : BOOL := $MATIEC; END_VAR Q := __WAS AND NOT CLK; __WAS := CLK;"},
    {"CTU", " VAR_INPUT CU, R : BOOL; PV : $TYPE; END_VAR VAR_OUTPUT Q : BOOL; CV : $TYPE; END_VAR"
            " VAR __UP : BOOL; END_VAR"
            " IF R THEN CV := 0; ELSIF " COUNT_UP " AND CV < $LIMIT THEN CV := CV + 1; END_IF;"
            " __UP := CU; Q := CV >= PV;"},
    {"CTD", " VAR_INPUT CD, LD : BOOL; PV : $TYPE; END_VAR VAR_OUTPUT Q : BOOL; CV : $TYPE; END_VAR"
            " VAR __DOWN : BOOL; END_VAR"
            " IF LD THEN CV := PV; ELSIF " COUNT_DOWN " AND CV > 0 THEN CV := CV - 1; END_IF;"
            " __DOWN := CD; Q := CV <= 0;"},
    {"CTUD", " VAR_INPUT CU, CD, R, LD : BOOL; PV : $TYPE; END_VAR"
             " VAR_OUTPUT QU, QD : BOOL; CV : $TYPE; END_VAR VAR __UP, __DOWN : BOOL; END_VAR"
             " IF R THEN CV := 0; ELSIF LD THEN CV := PV;"
             " ELSIF " COUNT_UP " AND " COUNT_DOWN " THEN ;"
             " ELSIF " COUNT_UP " AND CV < $LIMIT THEN CV := CV + 1;"
             " ELSIF " COUNT_DOWN " AND CV > 0 THEN CV := CV - 1; END_IF;"
             " __UP := CU; __DOWN := CD; QU := CV >= PV; QD := CV <= 0;"},
};

static const struct {
    const char *name, *most;
} widths[] = {
    {"INT", "32767"},
    {"UINT", "65535"},
    {"DINT", "2147483647"},
    {"UDINT", "4294967295"},
    {"LINT", "9223372036854775807"},
    {"ULINT", "ULINT#18446744073709551615"},
};

static const char *block_text(struct pool *pool, const char *name, const char *text,
                              const char *type, const char *limit, bool is_codesys)
{
    g_autoptr(GString) whole = g_string_new(NULL);
    g_string_printf(whole, "FUNCTION_BLOCK %s%s END_FUNCTION_BLOCK", name, text);
    g_string_replace(whole, "$TYPE", type, 0);
    g_string_replace(whole, "$LIMIT", is_codesys ? limit : "PV", 0);
    g_string_replace(whole, "$MATIEC", is_codesys ? "FALSE" : "TRUE", 0);
    return pool_strndup(pool, whole->str, whole->len);
}

const char *plc_library_text(struct pool *pool, const char *name, bool is_codesys)
{
    if (same_name(name, "__AGE")) {
        return "TYPE __AGE : STRUCT __VALUE : LTIME; __RUNNING, __RESTARTED : BOOL; END_STRUCT "
               "END_TYPE";
    }
    if (same_name(name, "__STEP")) {
        return "TYPE __STEP : STRUCT X, _X : BOOL; __LAST : LTIME; __A : __AGE; END_STRUCT "
               "END_TYPE";
    }
    for (size_t i = 0; i < G_N_ELEMENTS(blocks); i++) {
        if (same_name(name, blocks[i].name)) {
            return block_text(pool, blocks[i].name, blocks[i].text, is_codesys ? "WORD" : "INT",
                              "65535", is_codesys);
        }
        for (size_t k = 0; blocks[i].name[0] == 'C' && k < G_N_ELEMENTS(widths); k++) {
            g_autofree char *wide = g_strconcat(blocks[i].name, "_", widths[k].name, NULL);
            if (same_name(name, wide)) {
                return block_text(pool, wide, blocks[i].text, widths[k].name, widths[k].most,
                                  is_codesys);
            }
        }
    }
    return NULL;
}

bool plc_is_harmless(const char *name)
{
    return strcasestr(name, "_TO_") || g_ascii_strncasecmp(name, "TO_", 3) == 0 ||
           is_among(name, "LEN LEFT RIGHT MID CONCAT INSERT DELETE REPLACE FIND SIZEOF TIME "
                          "ADD_TOD_TIME ADD_DT_TIME SUB_DATE_DATE SUB_TOD_TIME SUB_TOD_TOD "
                          "SUB_DT_TIME SUB_DT_DT CONCAT_DATE_TOD RTC SEMA BLINK PID PD RAMP "
                          "RAMP_INT RAMP_REAL INTEGRAL DERIVATIVE HYSTERESIS LIMITALARM LIN_TRAFO "
                          "LTON LTOF LTP");
}
