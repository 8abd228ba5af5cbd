/* Random questions. They are drawn from the toy's region graph, so that they sit near a boundary.
 */
#include "tests/oracle/generator.h"

#include "tests/oracle/logic.h"

enum { LATEST_DEADLINE = 8 };

struct asker {
    struct generator *generator;
    struct toy *toy;
    const struct oracle *oracle;
    struct inquiry inquiry;
};

static const struct point *point_of(const struct asker *asker, int region)
{
    return &regions_at(asker->oracle->regions, region)->point;
}

static int draw_region(struct asker *asker)
{
    return draw(asker->generator, 0, asker->inquiry.count - 1);
}

static const struct term *draw_element(struct asker *asker, enum sort sort)
{
    const struct symbol *symbol = generator_pick_sort(asker->generator, sort);
    const struct term *index =
        symbol->size ? toy_constant(asker->toy, draw(asker->generator, 0, symbol->size - 1)) : NULL;
    return toy_name(asker->toy, symbol, index);
}

static const struct term *negated(struct asker *asker, const struct term *term)
{
    return toy_unary(asker->toy, OP_NOT, term);
}

/* Something about locations or integers that is true in the region. */
static const struct term *fact_of(struct asker *asker, int region)
{
    struct generator *generator = asker->generator;
    if (chance(generator, 60)) {
        int process = draw(generator, 0, asker->toy->process_count - 1);
        return toy_at(asker->toy, process, point_of(asker, region)->locations[process]);
    }
    if (chance(generator, 25)) {
        const struct term *condition = generate_condition(generator, 1);
        return inquiry_value(&asker->inquiry, condition, region) ? condition
                                                                 : negated(asker, condition);
    }
    const struct term *variable = draw_element(asker, SORT_INTEGER);
    int value = inquiry_value(&asker->inquiry, variable, region);
    return toy_binary(asker->toy, OP_EQUAL, variable, toy_constant(asker->toy, value));
}

static const struct term *facts_of(struct asker *asker, int region)
{
    const struct term *facts = fact_of(asker, region);
    for (int percent = 60; chance(asker->generator, percent); percent -= 15) {
        facts = toy_binary(asker->toy, OP_AND, facts, fact_of(asker, region));
    }
    return facts;
}

/* A clock, or the difference of two. */
struct gauge {
    const struct term *x, *y;
};

static struct gauge draw_gauge(struct asker *asker)
{
    struct gauge gauge = {draw_element(asker, SORT_CLOCK), NULL};
    if (may_use(asker->generator, WITH_DIAGONALS, 35)) {
        gauge.y = draw_element(asker, SORT_CLOCK);
    } else if (may_use(asker->generator, WITH_CLOCK_ARRAYS, 30)) {
        gauge.x = generate_name(asker->generator, gauge.x->symbol);
    }
    if (gauge.y && gauge.y->symbol == gauge.x->symbol && !gauge.y->symbol->size) {
        gauge.y = NULL;
    }
    return gauge;
}

/* Its class in the region, held to a little above the model's own constants. */
static int read_gauge(struct asker *asker, struct gauge gauge, int region)
{
    struct interpreter *interpreter = &asker->inquiry.interpreter;
    interpreter->point = *point_of(asker, region);
    int x = interpret_address(interpreter, gauge.x);
    int y = gauge.y ? interpret_address(interpreter, gauge.y) : 0;
    int class = time_class(interpreter->point.clocks[x] - interpreter->point.clocks[y]);
    int most = 2 * (y ? 3 : asker->generator->largest + 2);
    return CLAMP(class, -most, most);
}

static const struct term *gauge_test(struct asker *asker, struct gauge gauge, enum op relation,
                                     int bound)
{
    return toy_clock_test(asker->toy, gauge.x, gauge.y, relation, toy_constant(asker->toy, bound));
}

/* The test that the gauge is in this class or beyond it: upwards if `sign` is 1, else downwards. */
static const struct term *from_class(struct asker *asker, struct gauge gauge, int class, int sign)
{
    if (class % 2 == 0) {
        return gauge_test(asker, gauge, sign > 0 ? OP_AT_LEAST : OP_AT_MOST, class / 2);
    }
    return gauge_test(asker, gauge, sign > 0 ? OP_GREATER : OP_LESS, (class - sign) / 2);
}

static int draw_sign(struct asker *asker)
{
    return chance(asker->generator, 50) ? 1 : -1;
}

/* A clock test that is only just true in the region. */
static const struct term *timing_of(struct asker *asker, int region)
{
    struct gauge gauge = draw_gauge(asker);
    int class = read_gauge(asker, gauge, region);
    if (chance(asker->generator, 20)) {
        return gauge_test(asker, gauge, class % 2 ? OP_UNEQUAL : OP_EQUAL, class / 2);
    }
    return from_class(asker, gauge, class, draw_sign(asker));
}

/* `where` and a clock test that is only just satisfiable there, or only just not. */
static const struct term *at_boundary(struct asker *asker, const struct term *where)
{
    struct gauge gauge = draw_gauge(asker);
    int sign = draw_sign(asker), extreme = INT_MIN;
    g_autofree bool *set = inquiry_satisfying(&asker->inquiry, where);
    for (int r = 0; r < asker->inquiry.count; r++) {
        int class = set[r] ? sign * read_gauge(asker, gauge, r) : INT_MIN;
        extreme = MAX(extreme, class);
    }
    if (extreme == INT_MIN) {
        return where;
    }
    extreme += chance(asker->generator, 55);
    return toy_binary(asker->toy, OP_AND, where, from_class(asker, gauge, sign * extreme, sign));
}

static const struct term *deadlock(struct asker *asker)
{
    return toy_unary(asker->toy, OP_DEADLOCK, NULL);
}

/* A state formula that holds around one region. */
static const struct term *draw_place(struct asker *asker)
{
    int region = draw_region(asker);
    const struct term *facts = facts_of(asker, region);
    return toy_join(asker->toy, OP_AND, facts,
                    chance(asker->generator, 40) ? timing_of(asker, region) : NULL);
}

static const struct term *draw_goal(struct asker *asker, bool has_deadlock)
{
    struct generator *generator = asker->generator;
    const struct term *goal = draw_place(asker);
    if (has_deadlock) {
        const struct term *test = deadlock(asker);
        test = chance(generator, 30) ? negated(asker, test) : test;
        goal = chance(generator, 20) ? test : toy_binary(asker->toy, OP_AND, goal, test);
    }
    if (chance(generator, 70)) {
        goal = at_boundary(asker, goal);
    } else if (!has_deadlock) {
        goal = toy_binary(asker->toy, OP_AND, goal, draw_place(asker));
    }
    if (chance(generator, 15)) {
        goal = toy_binary(asker->toy, OP_OR, draw_goal(asker, false), goal);
    }
    return goal;
}

/* A state formula that holds in a fair part of the graph. */
static const struct term *draw_state_formula(struct asker *asker)
{
    struct generator *generator = asker->generator;
    int region = draw_region(asker), form = draw(generator, 0, 19);
    if (form < 9) {
        return form < 6 ? fact_of(asker, region) : timing_of(asker, region);
    }
    if (form < 14) {
        return form < 13 ? draw_place(asker) : deadlock(asker);
    }
    const struct term *first = draw_state_formula(asker);
    if (form < 16) {
        return negated(asker, first);
    }
    return toy_binary(asker->toy, form < 19 ? OP_OR : OP_IMPLY, first, draw_state_formula(asker));
}

static const struct term *draw_temporal(struct asker *asker, int depth);

static const struct term *draw_nested(struct asker *asker, int depth)
{
    struct generator *generator = asker->generator;
    if (depth == 0) {
        return draw_state_formula(asker);
    }
    const struct term *formula = draw_temporal(asker, depth);
    formula = chance(generator, 20) ? negated(asker, formula) : formula;
    if (chance(generator, 40)) {
        enum op op = draw(generator, OP_AND, OP_IMPLY);
        return toy_binary(asker->toy, op, draw_nested(asker, depth - 1), formula);
    }
    return formula;
}

static const struct term *draw_temporal(struct asker *asker, int depth)
{
    enum op op = draw(asker->generator, OP_EX, OP_AU);
    const struct term *first = draw_nested(asker, depth - 1);
    return toy_binary(asker->toy, op, first,
                      op >= OP_EU ? draw_nested(asker, draw(asker->generator, 0, depth - 1))
                                  : NULL);
}

static const struct term *draw_ctl(struct asker *asker)
{
    const struct term *formula = draw_nested(asker, draw(asker->generator, 1, 2));
    if (chance(asker->generator, 40)) {
        return formula;
    }
    formula = toy_binary(asker->toy, OP_AND, facts_of(asker, draw_region(asker)), formula);
    return toy_unary(asker->toy, OP_EF, at_boundary(asker, formula));
}

/* E<> goal, or its opposite A[] not goal. */
static const struct term *reaching(struct asker *asker, bool is_existential,
                                   const struct term *goal)
{
    return is_existential ? toy_unary(asker->toy, OP_EF, goal)
                          : toy_unary(asker->toy, OP_AG, negated(asker, goal));
}

static void draw_response(struct asker *asker, struct question *question)
{
    question->formula = draw_place(asker);
    question->response = draw_state_formula(asker);
    if (chance(asker->generator, 50)) {
        const struct term *answered = toy_unary(asker->toy, OP_AF, question->response);
        const struct term *edge = at_boundary(
            asker, toy_binary(asker->toy, OP_AND, question->formula, negated(asker, answered)));
        if (!edge->operands[1]->is_temporal) {
            question->formula =
                toy_binary(asker->toy, OP_AND, question->formula, edge->operands[1]);
        }
    }
}

/* The earliest deadline that is met, or the one before. */
static void draw_deadline(struct asker *asker, struct question *question)
{
    question->kind = ASK_LEADS_TO;
    struct ruling unbounded = oracle_rule(asker->oracle, question);
    question->kind = ASK_WITHIN;
    if (!ruling_is_satisfied(&unbounded)) {
        question->deadline = draw(asker->generator, 0, LATEST_DEADLINE);
        return;
    }
    for (; question->deadline < LATEST_DEADLINE; question->deadline++) {
        struct ruling ruling = oracle_rule(asker->oracle, question);
        if (ruling_is_satisfied(&ruling) || !ruling.text[0]) {
            break;
        }
    }
    question->deadline -= question->deadline > 0 && chance(asker->generator, 50);
}

static void draw_extremes(struct asker *asker, struct question *question)
{
    struct generator *generator = asker->generator;
    if (chance(generator, 90)) {
        question->formula = chance(generator, 80) ? draw_place(asker) : draw_goal(asker, false);
    }
    question->term_count = draw(generator, 1, TOY_TERMS);
    for (int i = 0; i < question->term_count; i++) {
        question->terms[i] = chance(generator, 70) ? draw_element(asker, SORT_CLOCK)
                                                   : generate_integer(generator, 1);
    }
}

/* Some of the labels that the toy has; 0 if it has none. */
static unsigned draw_labels(struct asker *asker)
{
    unsigned present = 0, labels = 0;
    for (int p = 0; p < asker->toy->process_count; p++) {
        for (int l = 0; l < asker->toy->processes[p].location_count; l++) {
            present |= asker->toy->processes[p].locations[l].labels;
        }
    }
    while (present && !labels) {
        labels = present & draw(asker->generator, 1, (1 << TOY_LABELS) - 1);
    }
    return labels;
}

static bool draw_question(struct asker *asker, struct question *question)
{
    switch (question->kind) {
    case ASK_POSSIBLY:
    case ASK_ALWAYS:
        question->formula =
            reaching(asker, question->kind == ASK_POSSIBLY, draw_goal(asker, false));
        return true;
    case ASK_DEADLOCK: {
        const struct term *goal = draw_goal(asker, true);
        question->formula = reaching(asker, chance(asker->generator, 50), goal);
        return true;
    }
    case ASK_LABELS:
    case ASK_BUCHI:
        question->labels = draw_labels(asker);
        return question->labels != 0;
    case ASK_FOREVER:
        question->formula = toy_unary(asker->toy, OP_EG, negated(asker, draw_state_formula(asker)));
        return true;
    case ASK_EVENTUALLY:
        question->formula = toy_unary(asker->toy, OP_AF, draw_state_formula(asker));
        return true;
    case ASK_LEADS_TO:
    case ASK_WITHIN:
        draw_response(asker, question);
        return true;
    case ASK_NESTED:
        question->formula = draw_ctl(asker);
        return asker->oracle->starts->len == 1;
    default:
        draw_extremes(asker, question);
        return true;
    }
}

/* A response is dull if it fails on every run, or holds at once. */
static bool is_dull(struct asker *asker, const struct question *question)
{
    if (!question->response) {
        return false;
    }
    const struct term *waiting =
        toy_binary(asker->toy, OP_AND, question->formula, negated(asker, question->response));
    g_autofree bool *set = inquiry_satisfying(
        &asker->inquiry,
        toy_binary(asker->toy, OP_AND, waiting, toy_unary(asker->toy, OP_AF, question->response)));
    return !sets_meet(set, NULL, asker->inquiry.count);
}

bool generate_question(struct generator *generator, const struct oracle *oracle,
                       enum question_kind kind, bool non_zeno, struct question *question)
{
    enum { ATTEMPTS = 4 };
    struct asker asker = {.generator = generator, .toy = generator->toy, .oracle = oracle};
    inquiry_begin(&asker.inquiry, oracle->regions, false);
    generator->scope_count = 0;
    for (int s = 0; s < asker.toy->symbol_count; s++) {
        if (asker.toy->symbols[s]->storage == STORAGE_STATE) {
            generator_show(generator, asker.toy->symbols[s]);
        }
    }
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        *question = (struct question){.kind = kind, .non_zeno = non_zeno};
        if (!draw_question(&asker, question)) {
            return false;
        }
        if (!is_dull(&asker, question)) {
            break;
        }
    }
    if (kind == ASK_WITHIN) {
        draw_deadline(&asker, question);
    }
    return true;
}
