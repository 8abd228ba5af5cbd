/* syntax.h: a PLC project as its file has it, whether text or XML. Lists are linked by `next`. */
#pragma once

#include "core/lang/plc/settings.h"
#include "core/model/diag.h"
#include "core/model/pool.h"

/* Of expressions, statements, types, calls and wires in a row, all counted together. */
enum { PLC_MAX_NESTING = 1000 };

enum phrase_kind {
    /* Expressions. */
    PHRASE_INTEGER,  /* value */
    PHRASE_REAL,     /* real */
    PHRASE_DURATION, /* value, in microseconds */
    PHRASE_OPAQUE,   /* text: why this value or type is not understood */
    PHRASE_NAME,     /* text */
    PHRASE_ADDRESS,  /* text */
    PHRASE_TYPED,    /* text#first */
    PHRASE_MEMBER,   /* first.text */
    PHRASE_BIT,      /* first.value */
    PHRASE_INDEX,    /* first[second] */
    PHRASE_POINTER,  /* first^, or a type that may reach any variable */
    PHRASE_OPERATOR, /* text: a standard function, or NEG, IMPLY, AND_THEN, OR_ELSE; first, second
                      */
    PHRASE_CALL,     /* first(second...) */
    PHRASE_ARGUMENT, /* text := first, text => first, or only first */
    PHRASE_RANGE,    /* first..second */
    PHRASE_TEXT,     /* an expression that has yet to be parsed from `where` */
    /* Initial values. */
    PHRASE_ELEMENTS, /* [first...] */
    PHRASE_REPEATED, /* first(second) */
    PHRASE_FIELDS,   /* (first...), which are arguments */
    /* Types, beside names. */
    PHRASE_ARRAY,       /* ARRAY [first] OF second */
    PHRASE_STRUCTURE,   /* members */
    PHRASE_ENUMERATION, /* (first...) second, of arguments */
    PHRASE_SUBRANGE,    /* first (second) */
    /* Statements, beside calls. */
    PHRASE_ASSIGN, /* first := second; with the text S or R, first S= second */
    PHRASE_IF,     /* first...: branches */
    PHRASE_CASE,   /* CASE second OF first... */
    PHRASE_BRANCH, /* first: a condition, labels, or NULL for ELSE; body */
    PHRASE_FOR,    /* first: an assignment; TO second BY third; body */
    PHRASE_WHILE,  /* first; body */
    PHRASE_REPEAT,
    PHRASE_EXIT,
    PHRASE_CONTINUE,
    PHRASE_RETURN,
    PHRASE_FOREIGN, /* text: why this code is not understood */
    /* Instruction lists. */
    PHRASE_LABEL,       /* text */
    PHRASE_INSTRUCTION, /* text first...; or a call in `second` */
    PHRASE_DEFERRED,    /* text( body ) */
};

struct phrase {
    enum phrase_kind kind;
    bool is_output, is_negated; /* of an argument */
    bool is_global;             /* of a name */
    bool has_call;
    bool is_misleading; /* of a query's NOT that reads as if it took in a comparison after it */
    uint16_t depth;
    struct span where;
    const char *text;
    union {
        int64_t value;
        double real;
        struct declaration *members;
    };
    struct phrase *first, *second, *third, *body, *next;
};

enum section {
    SECTION_LOCAL,
    SECTION_INPUT,
    SECTION_OUTPUT,
    SECTION_IN_OUT,
    SECTION_TEMPORARY,
    SECTION_EXTERNAL,
    SECTION_GLOBAL,
};

enum edge_trigger { TRIGGER_NONE, TRIGGER_RISING, TRIGGER_FALLING };
enum storage { STORAGE_NONE, STORAGE_SET, STORAGE_RESET };

/* Of a variable, a member or a type. */
struct declaration {
    const char *name, *address;
    const char *list; /* the named list of globals that it is in, or NULL */
    struct span where;
    enum section section;
    bool is_constant;
    enum edge_trigger trigger;
    struct phrase *type, *initial;
    struct declaration *next;
};

struct modifiers {
    bool is_negated;
    enum edge_trigger trigger;
    enum storage storage;
};

struct wire {
    struct box *from;
    const char *pin; /* or NULL */
    struct span where;
    struct wire *next;
};

/* Where wires end, or where they leave a block. */
struct pin {
    const char *name;
    struct span where;
    struct modifiers modifiers;
    bool is_in_out;
    struct wire *wires;
    struct phrase *expression; /* in place of wires, or assigned by an output; or NULL */
    struct pin *next;
};

enum box_kind {
    BOX_RAIL,
    BOX_CONTACT,
    BOX_SOURCE, /* inVariable */
    BOX_LINK,   /* a connector or a continuation */
    BOX_BLOCK,
    BOX_FOREIGN, /* from here on they are sinks */
    BOX_COIL,
    BOX_TARGET,   /* outVariable */
    BOX_VARIABLE, /* inOutVariable */
    BOX_JUMP,
    BOX_RETURN,
    BOX_LABEL,
};

struct box {
    enum box_kind kind;
    struct span where;
    uint32_t index, rung; /* in the document, from 0 and from 1 */
    uint64_t order;       /* or 0 */
    int32_t x, y;
    const char *name;          /* of a block's type, a label or a link; what a foreign box is */
    struct phrase *expression; /* its variable, or a block's instance; or NULL */
    struct pin input;          /* of all but a block */
    struct modifiers output;
    struct pin *inputs, *outputs; /* of a block */
    struct body *code;            /* of an EXECUTE box */
};

struct diagram {
    struct box **boxes;
    size_t count;
    bool is_ladder;
};

enum body_kind { BODY_STATEMENTS, BODY_INSTRUCTIONS, BODY_DIAGRAM, BODY_CHART, BODY_FOREIGN };

struct body {
    enum body_kind kind;
    struct span where; /* until it `is_parsed`, its text */
    bool is_parsed;
    struct phrase *phrases;
    struct diagram diagram; /* also of a chart */
    struct chart *chart;
    const char *reason; /* if it is foreign */
    struct body *next;
};

/* An action, or the condition of a transition. */
struct routine {
    const char *name; /* or NULL */
    struct span where;
    struct body *body;
    struct routine *next;
};

struct association {
    const char *qualifier, *name;
    struct routine *action; /* written in place, or NULL */
    struct phrase *duration;
    struct span where;
    struct association *next;
};

enum step_action { ON_EXIT, ON_ENTRY, WHILE_ACTIVE, STEP_ACTIONS };

struct chart_step {
    const char *name;
    struct span where;
    bool is_initial;
    const char *actions[STEP_ACTIONS]; /* as CODESYS has them */
    struct association *associations;
    struct chart_step *next;
};

struct chart_transition {
    struct span where;
    struct phrase *sources, *targets; /* names */
    bool has_priority;
    int64_t priority;
    struct routine *routine;
    struct pin condition; /* if there is no routine */
    struct chart_transition *next;
};

/* Alternatives come from left to right. */
struct chart {
    struct chart_step *steps;
    struct chart_transition *transitions;
    bool is_text;
};

enum unit_kind { UNIT_PROGRAM, UNIT_BLOCK, UNIT_FUNCTION };

struct unit {
    enum unit_kind kind;
    const char *name;
    struct span where;
    struct declaration *declarations;
    struct phrase *result; /* a type, or NULL */
    struct body *body;
    struct routine *actions, *transitions;
    bool has_methods, is_standard;
    const char *unsupported; /* why its instances are not understood at all, or NULL */
    struct unit *next;
};

struct plc_task {
    const char *name;
    struct span where;
    int64_t interval, priority; /* microseconds, or 0 for none */
    bool is_triggered;
    struct plc_task *next;
};

struct program_instance {
    const char *name, *type;
    struct span where;
    const struct plc_task *task; /* or NULL */
    struct phrase *arguments;
    struct program_instance *next;
};

struct project {
    const struct source *source;
    struct unit *units;
    struct declaration *types, *globals;
    struct program_instance *instances;
    struct phrase *foreign; /* what is not understood and may affect anything, or NULL */
    bool is_codesys, has_newer_header;
};

/* Appends to a list, given the link at its end, which moves on. */
#define LINK(end, item) ((void)(*(end) = (item)), (void)((end) = &(*(end))->next))

static inline bool same_name(const char *first, const char *second)
{
    return first && second && g_ascii_strcasecmp(first, second) == 0;
}

/* Whether a list of words with a space between each two has this one, in any case. */
bool is_among(const char *word, const char *words);
