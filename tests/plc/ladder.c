#include "tests/plc/ladder.h"

static const char *const signals[SIGNALS] = {"a", "b", "x", "y", "z"};
static const char *const blocks[BLOCKS] = {"", "TON", "TOF", "TP", "CTU", "R_TRIG", "F_TRIG"};
static const char *const first_pins[BLOCKS] = {"", "IN", "IN", "IN", "CU", "CLK", "CLK"};

static int below(GRand *random, int count)
{
    return g_rand_int_range(random, 0, count);
}

static struct contact random_contact(GRand *random)
{
    int signal = below(random, SIGNALS);
    return (struct contact){signal, below(random, 3) == 0};
}

static struct rung random_rung(GRand *random, int index, int longest)
{
    struct rung rung = {.target = INPUTS + index % COILS};
    for (int i = 0; i < 3; i++) {
        rung.contacts[i] = i && below(random, 2) ? rung.contacts[i - 1] : random_contact(random);
    }
    rung.enable = random_contact(random);
    rung.reset = random_contact(random);
    rung.has_enable = below(random, 5) == 0;
    rung.block = below(random, 3) ? below(random, CTU) : below(random, BLOCKS);
    rung.preset = below(random, rung.block == CTU ? 4 : longest);
    rung.least_time =
        rung.block && rung.block < CTU && below(random, 5) == 0 ? 1 + below(random, longest) : 0;
    rung.coil = below(random, 2) ? PLAIN : below(random, COIL_KINDS);
    return rung;
}

struct ladder ladder_random(GRand *random)
{
    struct ladder ladder = {.rung_count = 1 + below(random, MAX_RUNGS)};
    int longest = ladder.rung_count > 2 ? 9 : 22;
    for (int i = 0; i < ladder.rung_count; i++) {
        ladder.rungs[i] = random_rung(random, i, longest);
    }
    ladder.least_cycle = 1 + below(random, 3);
    ladder.most_cycle = ladder.least_cycle + (below(random, 2) ? 0 : below(random, 3));
    ladder.ask = below(random, ASKS);
    for (int i = 0; i < 3; i++) {
        struct predicate *predicate = &ladder.predicates[i];
        predicate->contacts[0] = random_contact(random);
        predicate->contacts[1] = random_contact(random);
        predicate->contacts[1].signal = INPUTS + below(random, MIN(ladder.rung_count, COILS));
        predicate->pattern = below(random, PATTERNS);
        predicate->time = below(random, longest);
        predicate->is_negated = below(random, 4) < (i == 2 || ladder.ask == ALWAYS ? 4 : 1 + i);
    }
    ladder.has_assumption = below(random, 4) == 0;
    ladder.deadline = below(random, longest);
    return ladder;
}

#define CONTACT(contact) ((contact).is_negated ? "NOT " : ""), signals[(contact).signal]

char *ladder_predicate(const struct predicate *predicate)
{
    static const char *const patterns[PATTERNS] = {"", "prev", "held", "recent"};
    g_autofree char *time =
        predicate->pattern >= HELD ? g_strdup_printf(", %dms", predicate->time) : g_strdup("");
    return g_strdup_printf("%s(%s(%s%s%s) and %s%s)", predicate->is_negated ? "not " : "",
                           patterns[predicate->pattern], CONTACT(predicate->contacts[0]), time,
                           CONTACT(predicate->contacts[1]));
}

char *ladder_query(const struct ladder *ladder)
{
    static const char *const quantifiers[] = {"E<>", "A[]", "E[]", "A<>"};
    g_autofree char *first = ladder_predicate(&ladder->predicates[0]);
    g_autofree char *second = ladder_predicate(&ladder->predicates[1]);
    return ladder->ask == WITHIN
               ? g_strdup_printf("%s --> %s within %dms", first, second, ladder->deadline)
           : ladder->ask == LEADS_TO ? g_strdup_printf("%s --> %s", first, second)
                                     : g_strdup_printf("%s %s", quantifiers[ladder->ask], first);
}

static void append_arguments(GString *out, const struct rung *rung, int index)
{
    g_string_append_printf(out, "k%d(%s := p", index, first_pins[rung->block]);
    if (rung->block == CTU) {
        g_string_append_printf(out, ", R := %s%s, PV := %d", CONTACT(rung->reset), rung->preset);
    } else if (rung->block < CTU) {
        g_string_append_printf(out, ", PT := T#%dms", rung->preset);
    }
    g_string_append(out, ")");
}

static void append_statements(GString *out, const struct rung *rung, int index)
{
    static const char *const coils[COIL_KINDS][2] = {{"", " := p;"},
                                                     {"", " := NOT p;"},
                                                     {"IF p THEN ", " := TRUE; END_IF;"},
                                                     {"IF p THEN ", " := FALSE; END_IF;"}};
    g_string_append_printf(out, "p := %s%s AND %s%s OR %s%s;\n", CONTACT(rung->contacts[0]),
                           CONTACT(rung->contacts[1]), CONTACT(rung->contacts[2]));
    if (rung->block) {
        g_string_append_printf(out, "IF %s%s OR %d THEN ", CONTACT(rung->enable),
                               !rung->has_enable);
        append_arguments(out, rung, index);
        g_string_append_printf(out,
                               rung->least_time ? "; END_IF;\np := k%d.ET >= T#%dms;\n"
                                                : "; END_IF;\np := k%d.Q; (* %d *)\n",
                               index, rung->least_time);
    }
    g_string_append_printf(out, "%s%s%s\n", coils[rung->coil][0], signals[rung->target],
                           coils[rung->coil][1]);
}

#define OPERAND(contact) ((contact).is_negated ? "N" : ""), signals[(contact).signal]

static void append_instructions(GString *out, const struct rung *rung, int index)
{
    static const char *const coils[COIL_KINDS] = {"ST", "STN", "S", "R"};
    g_string_append_printf(out, "LD%s %s\nOR(\nLD%s %s\nAND%s %s\n)\nST p\n",
                           OPERAND(rung->contacts[2]), OPERAND(rung->contacts[0]),
                           OPERAND(rung->contacts[1]));
    if (rung->block) {
        g_string_append_printf(out, "LD%s %s\nOR %d\nJMPCN l%d\nCAL ", OPERAND(rung->enable),
                               !rung->has_enable, index);
        append_arguments(out, rung, index);
        g_string_append_printf(
            out, rung->least_time ? "\nl%d: LD k%d.ET\nGE T#%dms\n" : "\nl%d: LD k%d.Q (* %d *)\n",
            index, index, rung->least_time);
    }
    g_string_append_printf(out, "%s %s\n", coils[rung->coil], signals[rung->target]);
}

char *ladder_as_text(const struct ladder *ladder, bool is_list)
{
    GString *out =
        g_string_new("PROGRAM random VAR_INPUT a, b : BOOL; END_VAR\n"
                     "VAR x AT %QX0.0 : BOOL; y AT %QX0.1 : BOOL; z AT %QX0.2 : BOOL; p : BOOL;\n");
    for (int i = 0; i < ladder->rung_count; i++) {
        g_string_append_printf(out, "k%d : %s;\n", i,
                               ladder->rungs[i].block ? blocks[ladder->rungs[i].block] : "BOOL");
    }
    g_string_append(out, "END_VAR\n");
    for (int i = 0; i < ladder->rung_count; i++) {
        (is_list ? append_instructions : append_statements)(out, &ladder->rungs[i], i);
    }
    return g_string_free(g_string_append(out, "END_PROGRAM\n"), FALSE);
}

struct drawing {
    GString *out;
    int last_id, y;
};

/* These give the connection that reads the new element. */
static char *wire_from(const struct drawing *drawing, const char *pin)
{
    return g_strdup_printf("<connection refLocalId='%d' formalParameter='%s'/>", drawing->last_id,
                           pin);
}

static char *draw(struct drawing *drawing, const char *tag, const char *attributes,
                  const char *wires, const char *name)
{
    const char *holder = g_str_equal(tag, "inVariable") ? "expression" : "variable";
    g_string_append_printf(drawing->out,
                           "<%s localId='%d' %s><position x='0' "
                           "y='%d'/><connectionPointIn>%s</connectionPointIn><%s>%s</%s></%s>\n",
                           tag, ++drawing->last_id, attributes, drawing->y, wires, holder, name,
                           holder, tag);
    return wire_from(drawing, "");
}

static char *draw_contact(struct drawing *drawing, struct contact contact, const char *wires)
{
    return draw(drawing, "contact", contact.is_negated ? "negated='true'" : "",
                wires ? wires : "<connection refLocalId='1'/>", signals[contact.signal]);
}

static char *draw_number(struct drawing *drawing, int number, bool is_time)
{
    g_autofree char *text = g_strdup_printf(is_time ? "T#%dms" : "%d", number);
    return draw(drawing, "inVariable", "", "", text);
}

/* `pins` has names and wires in turn; a pin without wires is left out. */
static char *draw_block(struct drawing *drawing, const char *type, const char *instance,
                        const char *const *pins, const char *output)
{
    GString *out = drawing->out;
    g_string_append_printf(out,
                           "<block localId='%d' typeName='%s' instanceName='%s'><inputVariables>",
                           ++drawing->last_id, type, instance);
    for (; *pins; pins += 2) {
        if (pins[1]) {
            g_string_append_printf(
                out,
                "<variable "
                "formalParameter='%s'><connectionPointIn>%s</connectionPointIn></variable>",
                pins[0], pins[1]);
        }
    }
    g_string_append_printf(out,
                           "</inputVariables><outputVariables><variable "
                           "formalParameter='%s'/></outputVariables></block>\n",
                           output);
    return wire_from(drawing, output);
}

static char *draw_blocks(struct drawing *drawing, const struct rung *rung, int index,
                         const char *power)
{
    g_autofree char *instance = g_strdup_printf("k%d", index);
    g_autofree char *enable = rung->has_enable ? draw_contact(drawing, rung->enable, NULL) : NULL;
    g_autofree char *reset = rung->block == CTU ? draw_contact(drawing, rung->reset, NULL) : NULL;
    g_autofree char *preset =
        rung->block <= CTU ? draw_number(drawing, rung->preset, rung->block < CTU) : NULL;
    g_autofree char *output =
        draw_block(drawing, blocks[rung->block], instance,
                   (const char *[]){"EN", enable, first_pins[rung->block], power, "R", reset,
                                    reset ? "PV" : "PT", preset, NULL},
                   rung->least_time ? "ET" : "Q");
    if (!rung->least_time) {
        return g_steal_pointer(&output);
    }
    g_autofree char *least = draw_number(drawing, rung->least_time, true);
    return draw_block(drawing, "GE", "", (const char *[]){"IN1", output, "IN2", least, NULL},
                      "OUT");
}

static void draw_rung(struct drawing *drawing, const struct rung *rung, int index)
{
    static const char *const coils[COIL_KINDS] = {"", "negated='true'", "storage='set'",
                                                  "storage='reset'"};
    drawing->y = 100 * index;
    g_autofree char *first = draw_contact(drawing, rung->contacts[0], NULL);
    g_autofree char *second = draw_contact(drawing, rung->contacts[1], first);
    g_autofree char *third = draw_contact(drawing, rung->contacts[2], NULL);
    g_autofree char *power = g_strconcat(second, third, NULL);
    g_autofree char *output =
        rung->block ? draw_blocks(drawing, rung, index, power) : g_strdup(power);
    g_free(draw(drawing, "coil", coils[rung->coil], output, signals[rung->target]));
}

/* The rungs are written from the bottom up, so that only their positions give the order. */
char *ladder_as_xml(const struct ladder *ladder)
{
    GString *out = g_string_new("<project xmlns='http://www.plcopen.org/xml/tc6_0201'><types><pous>"
                                "<pou name='random' pouType='program'><interface><localVars>\n");
    for (int i = 0; i < SIGNALS; i++) {
        g_string_append_printf(
            out, "<variable name='%s' address='%%%cX0.%d'><type><BOOL/></type></variable>\n",
            signals[i], i < INPUTS ? 'I' : 'Q', i);
    }
    for (int i = 0; i < ladder->rung_count; i++) {
        g_string_append_printf(
            out, "<variable name='k%d'><type><derived name='%s'/></type></variable>\n", i,
            ladder->rungs[i].block ? blocks[ladder->rungs[i].block] : "BOOL");
    }
    g_string_append(out, "</localVars></interface><body><LD><leftPowerRail localId='1'/>\n");
    struct drawing drawing = {out, 1, 0};
    for (int i = ladder->rung_count; i-- > 0;) {
        draw_rung(&drawing, &ladder->rungs[i], i);
    }
    return g_string_free(g_string_append(out, "</LD></body></pou></pous></types></project>\n"),
                         FALSE);
}
