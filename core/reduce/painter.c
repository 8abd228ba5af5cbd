/* Trees as terms. */
#include "core/reduce/painter.h"

#include "core/eval/addresses.h"
#include "core/eval/forecast.h"

bool painter_gives_up(struct painter *self)
{
    self->gives_up |= self->effort + self->footprint->effort > PAINTER_MOST_EFFORT;
    return self->gives_up;
}

uint32_t sort_of_cell(struct painter *self, uint32_t cell)
{
    return class_of(self->sorts, FIRST_CELL_SORT + cell);
}

/* `second` may be any use. The lower sort stands for both, so a plain one stays plain. */
static void unite_sorts(struct painter *self, uint32_t first, uint32_t second)
{
    first = class_of(self->sorts, first);
    second = class_of(self->sorts, second);
    if (first != second && second > USE_TRUTH) {
        self->gives_up |= MIN(first, second) < SORT_PLAIN || self->terms;
        self->sorts[MAX(first, second)] = MAX(MIN(first, second), SORT_PLAIN);
    }
}

uint32_t paint_bag(struct painter *self, uint64_t label, GArray *parts)
{
    self->effort += 1 + parts->len;
    uint32_t bag =
        self->terms ? terms_bag(self->terms, label, (uint32_t *)parts->data, parts->len) : 0;
    g_array_unref(parts);
    return bag;
}

uint32_t paint_point(struct painter *self, struct meaning meaning, uint32_t owner)
{
    if (!self->terms) {
        return 0;
    }
    void *key = GSIZE_TO_POINTER(label_of(owner << 3 | meaning.kind, (uint32_t)meaning.number));
    void *found = NULL;
    if (g_hash_table_lookup_extended(self->points, key, NULL, &found)) {
        return GPOINTER_TO_UINT(found);
    }
    uint32_t point = terms_point(self->terms, label_of(SHAPE_POINT, meaning.kind));
    g_hash_table_insert(self->points, key, GUINT_TO_POINTER(point));
    g_array_append_val(self->meanings, meaning);
    if (meaning.kind == POINT_VALUE) {
        void **values = &self->values->pdata[owner];
        numbers_add(*values = *values ? *values : numbers_new(), (uint32_t)meaning.number);
    }
    return point;
}

uint32_t paint_process(struct painter *self, uint32_t process)
{
    return paint_point(self, (struct meaning){POINT_PROCESS, (int32_t)process}, 0);
}

uint32_t paint_cell(struct painter *self, uint32_t cell)
{
    if (self->terms && self->cells[cell] == NO_TERM) {
        self->cells[cell] = paint_point(self, (struct meaning){POINT_CELL, (int32_t)cell}, 0);
    }
    return self->cells[cell];
}

uint32_t paint_value(struct painter *self, uint32_t sort, int32_t value)
{
    sort = class_of(self->sorts, sort);
    if (sort == SORT_CHANNEL || (sort == SORT_CLOCK && value != 0)) {
        return paint_point(
            self, (struct meaning){sort == SORT_CLOCK ? POINT_CLOCK : POINT_OTHER, value}, 0);
    }
    return sort <= SORT_PLAIN ? paint_tuple(self, label_of(SHAPE_NUMBER, (uint32_t)value), NULL, 0)
                              : paint_point(self, (struct meaning){POINT_VALUE, value}, sort);
}

struct row row_begin(struct painter *self)
{
    return (struct row){self->last_stage, self->last_stage};
}

/* Stages rise from one row to the next, so the marks of earlier rows need no clearing. */
uint32_t row_next_stage(struct painter *self, struct row *row, bool is_barrier)
{
    const GArray *reads = self->footprint->reads;
    const GArray *writes = self->footprint->writes;
    uint32_t stage = is_barrier ? self->last_stage : row->floor;
    for (size_t i = 0; i < reads->len; i++) {
        stage = MAX(stage, self->write_stages[number_at(reads, i)]);
    }
    for (size_t i = 0; i < writes->len; i++) {
        uint32_t resource = number_at(writes, i);
        stage = MAX(stage, MAX(self->read_stages[resource], self->write_stages[resource]));
    }
    stage++;
    for (size_t i = 0; i < reads->len; i++) {
        uint32_t *mark = &self->read_stages[number_at(reads, i)];
        *mark = MAX(*mark, stage);
    }
    for (size_t i = 0; i < writes->len; i++) {
        self->write_stages[number_at(writes, i)] = stage;
    }
    row->floor = is_barrier ? stage : row->floor;
    self->last_stage = MAX(self->last_stage, stage);
    return stage - row->start;
}

/* The first cell that an address may name. */
static uint32_t first_cell(struct painter *self, const struct expr *address)
{
    struct cell_span span = {0};
    self->gives_up |= !address_find_span(address, &span);
    return span.first;
}

/* USE_NONE for constants, which fit any sort. */
static uint32_t sort_at(struct painter *self, const struct expr *address, uint32_t offset)
{
    uint32_t cell = first_cell(self, address) + offset;
    return self->gives_up || self->scratch.cells[cell].kind == CELL_CONSTANT
               ? USE_NONE
               : sort_of_cell(self, cell);
}

static uint32_t sort_of(struct painter *self, const struct expr *tree)
{
    uint32_t sort = USE_NONE;
    switch (tree->kind) {
    case EXPR_CONSTANT:
        return USE_NONE;
    case EXPR_LOAD:
    case EXPR_STORE:
        return sort_at(self, tree->operands[0], 0);
    case EXPR_CONDITIONAL:
        sort = sort_of(self, tree->operands[1]);
        return sort ? sort : sort_of(self, tree->operands[2]);
    case EXPR_SEQUENCE:
        return sort_of(self, tree->operands[tree->count - 1]);
    case EXPR_CALL:
    case EXPR_INLINED:
        return self->scratch.functions[tree->function].has_result
                   ? sort_of_cell(self, self->scratch.functions[tree->function].result)
                   : SORT_PLAIN;
    default:
        return SORT_PLAIN;
    }
}

static uint32_t first_sort(uint32_t first, uint32_t second)
{
    return first ? first : second ? second : SORT_PLAIN;
}

/* An address that is computed is a table from the values of its indices to cells, or to the values
 * of constant cells. */
struct lookup {
    GPtrArray *elements; /* the EXPR_ELEMENT nodes, outermost first */
    uint32_t *sorts;     /* of their indices */
    uint32_t use;
    bool is_constant;
};

static uint32_t paint_table(struct painter *self, const struct lookup *lookup, size_t depth,
                            uint32_t cell)
{
    if (depth == lookup->elements->len) {
        const struct cell *named = &self->scratch.cells[cell];
        self->gives_up |= (named->kind == CELL_CONSTANT) != lookup->is_constant;
        if (lookup->is_constant) {
            return paint_value(self, lookup->use, named->initial);
        }
        unite_sorts(self, sort_of_cell(self, cell), lookup->use);
        return paint_cell(self, cell);
    }
    struct array_shape array = ((const struct expr *)lookup->elements->pdata[depth])->array;
    GArray *entries = numbers_new();
    for (int32_t i = 0; i < array.length && !painter_gives_up(self); i++) {
        uint32_t index = paint_value(self, lookup->sorts[depth], array.first + i);
        uint32_t rest = paint_table(self, lookup, depth + 1, cell + (uint32_t)(i * array.stride));
        numbers_add(entries, PAINT(self, SHAPE_ENTRY, 0, index, rest));
    }
    return paint_bag(self, label_of(SHAPE_TABLE, 0), entries);
}

/* The cell that lies `offset` after the address. */
static uint32_t paint_place(struct painter *self, const struct expr *address, uint32_t offset,
                            uint32_t use)
{
    uint32_t sort = sort_at(self, address, offset);
    if (self->gives_up) {
        return 0;
    }
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    for (const struct expr *part = address; part->kind != EXPR_CELL; part = part->operands[0]) {
        if (part->kind == EXPR_ELEMENT) {
            g_ptr_array_add(elements, (void *)part);
        }
    }
    g_autofree uint32_t *sorts = g_new(uint32_t, elements->len);
    g_autofree uint32_t *parts = g_new(uint32_t, elements->len + 1);
    for (size_t i = 0; i < elements->len; i++) {
        const struct expr *index = ((const struct expr *)elements->pdata[i])->operands[1];
        sorts[i] = first_sort(sort_of(self, index), USE_NONE);
        parts[i + 1] = paint_tree(self, index, sorts[i]);
    }
    if (sort) {
        unite_sorts(self, sort, use);
    }
    struct lookup lookup = {elements, sorts, sort ? sort : use, !sort};
    parts[0] = paint_table(self, &lookup, 0, first_cell(self, address) + offset);
    return paint_tuple(self, label_of(SHAPE_LOOKUP, 0), parts, elements->len + 1);
}

static uint32_t paint_pairs(struct painter *self, const struct expr *tree)
{
    const struct expr *const *operands = tree->operands;
    GArray *pairs = numbers_new();
    for (uint32_t i = 0; i < tree->cells && !painter_gives_up(self); i++) {
        uint32_t sort = first_sort(sort_at(self, operands[0], i), sort_at(self, operands[1], i));
        uint32_t first = paint_place(self, operands[0], i, sort);
        numbers_add(pairs,
                    PAINT(self, SHAPE_ENTRY, 0, first, paint_place(self, operands[1], i, sort)));
    }
    return paint_bag(self, label_of(tree->kind, 0), pairs);
}

/* Operands that cannot fail may change places with their neighbours. */
static uint32_t paint_junction(struct painter *self, const struct expr *tree)
{
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    expr_flatten(tree, tree->kind, operands);
    GArray *parts = numbers_new();
    uint32_t stage = 0;
    for (size_t i = 0; i < operands->len; i++) {
        bool is_barrier = self->terms && tree_may_fail(self->system->program, operands->pdata[i]);
        uint32_t operand = paint_tree(self, operands->pdata[i], USE_TRUTH);
        numbers_add(parts, PAINT(self, SHAPE_STAGE, stage + is_barrier, operand));
        stage += 2 * is_barrier;
    }
    return paint_bag(self, label_of(tree->kind, 0), parts);
}

static uint32_t paint_sequence(struct painter *self, const struct expr *tree, uint32_t use)
{
    g_autoptr(GPtrArray) statements = g_ptr_array_new();
    expr_flatten(tree, EXPR_SEQUENCE, statements);
    GArray *parts = numbers_new();
    struct row row = row_begin(self);
    for (size_t i = 0; i < statements->len; i++) {
        footprint_clear(self->footprint);
        footprint_add(self->footprint, self->terms ? statements->pdata[i] : NULL);
        bool is_value = use != USE_NONE && i + 1 == statements->len;
        numbers_add(parts, row_next_stage(self, &row, is_value || self->footprint->returns));
    }
    for (size_t i = 0; i < statements->len; i++) {
        uint32_t statement =
            paint_tree(self, statements->pdata[i], i + 1 == statements->len ? use : USE_NONE);
        g_array_index(parts, uint32_t, i) =
            PAINT(self, SHAPE_STAGE, number_at(parts, i), statement);
    }
    return paint_bag(self, label_of(EXPR_SEQUENCE, 0), parts);
}

static void list_addends(const struct expr *tree, GPtrArray *addends)
{
    if (tree->kind == EXPR_BINARY && tree->op == OP_ADD) {
        list_addends(tree->operands[0], addends);
        list_addends(tree->operands[1], addends);
    } else {
        g_ptr_array_add(addends, (void *)tree);
    }
}

/* Whether a sum can fail in no order of its addends. */
static bool is_safe_sum(const struct painter *self, const GPtrArray *addends)
{
    int64_t most = 0;
    for (size_t i = 0; i < addends->len && most <= INT32_MAX; i++) {
        if (tree_may_fail(self->system->program, addends->pdata[i])) {
            return false;
        }
        most += interval_magnitude(tree_values(self->system->program, addends->pdata[i]));
    }
    return most <= INT32_MAX;
}

static uint32_t paint_binary(struct painter *self, const struct expr *tree)
{
    const struct expr *const *operands = tree->operands;
    bool is_equality = tree->op == OP_EQUAL || tree->op == OP_NOT_EQUAL;
    uint32_t sort = is_equality ? first_sort(sort_of(self, operands[0]), sort_of(self, operands[1]))
                                : SORT_PLAIN;
    g_autoptr(GPtrArray) addends = g_ptr_array_new();
    list_addends(tree, addends);
    bool commutes = is_equality ? !(tree->traits & TRAIT_EFFECT)
                                : tree->op == OP_ADD && is_safe_sum(self, addends);
    if (!commutes) {
        uint32_t left = paint_tree(self, operands[0], sort);
        return PAINT(self, EXPR_BINARY, tree->op, left, paint_tree(self, operands[1], sort));
    }
    GArray *parts = numbers_new();
    for (size_t i = 0; i < (is_equality ? 2 : addends->len); i++) {
        numbers_add(parts, paint_tree(self, is_equality ? operands[i] : addends->pdata[i], sort));
    }
    return paint_bag(self, label_of(EXPR_BINARY, tree->op), parts);
}

static uint32_t paint_body(struct painter *self, const struct function *function,
                           const struct expr *body)
{
    uint32_t outer = self->result;
    self->result = function->has_result ? function->result : NO_TERM;
    uint32_t term = paint_tree(self, body, USE_NONE);
    self->result = outer;
    return PAINT(self, SHAPE_FUNCTION, 0, term);
}

static uint32_t paint_call(struct painter *self, const struct expr *call)
{
    const struct function *function = &self->scratch.functions[call->function];
    if (self->functions[call->function] == NO_TERM) {
        self->functions[call->function] = paint_body(self, function, function->body);
    }
    g_autoptr(GArray) parts = numbers_new();
    numbers_add(parts, self->functions[call->function]);
    for (size_t i = 0; i < call->count; i++) {
        uint32_t parameter = function->parameters[i];
        self->gives_up |= self->scratch.cells[parameter].kind == CELL_REFERENCE;
        numbers_add(parts, paint_cell(self, parameter));
        numbers_add(parts, paint_tree(self, call->operands[i], sort_of_cell(self, parameter)));
    }
    return paint_tuple(self, label_of(EXPR_CALL, 0), (const uint32_t *)parts->data, parts->len);
}

/* A node with up to three operands, whose uses are given. */
static uint32_t paint_fixed(struct painter *self, const struct expr *tree, uint32_t detail,
                            const uint32_t uses[3])
{
    uint32_t parts[3];
    for (size_t i = 0; i < tree->count; i++) {
        parts[i] = paint_tree(self, tree->operands[i], uses[i]);
    }
    return paint_tuple(self, label_of(tree->kind, detail), parts, tree->count);
}

static uint32_t paint_write(struct painter *self, const struct expr *tree, uint32_t use)
{
    bool computes = tree->kind == EXPR_UPDATE;
    uint32_t place = paint_place(self, tree->operands[0], 0, computes ? SORT_PLAIN : use);
    uint32_t value =
        paint_tree(self, tree->operands[1], first_sort(sort_at(self, tree->operands[0], 0), 0));
    uint32_t detail = computes ? 2 * tree->update.op + tree->update.gives_old : 0;
    return PAINT(self, tree->kind, detail, place, value);
}

static uint32_t paint_return(struct painter *self, const struct expr *tree)
{
    if (tree->count == 0 || self->result == NO_TERM) {
        return paint_fixed(self, tree, 0, (uint32_t[3]){USE_NONE});
    }
    uint32_t result = paint_cell(self, self->result);
    return PAINT(self, EXPR_RETURN, 1, result,
                 paint_tree(self, tree->operands[0], sort_of_cell(self, self->result)));
}

/* For the kinds whose value does not come from an operand or a cell. */
static uint32_t paint_operation(struct painter *self, const struct expr *tree)
{
    switch (tree->kind) {
    case EXPR_BINARY:
        return paint_binary(self, tree);
    case EXPR_AND:
    case EXPR_OR:
        return paint_junction(self, tree);
    case EXPR_SAME:
    case EXPR_COPY:
        return paint_pairs(self, tree);
    case EXPR_UPDATE:
        return paint_write(self, tree, SORT_PLAIN);
    case EXPR_CALL:
        return paint_call(self, tree);
    case EXPR_INLINED:
        return paint_body(self, &self->scratch.functions[tree->function], tree->operands[0]);
    case EXPR_RETURN:
        return paint_return(self, tree);
    case EXPR_AT:
        return PAINT(self, EXPR_AT, tree->at.location, paint_process(self, tree->at.process));
    case EXPR_FOR_EACH:
        unite_sorts(self, sort_of_cell(self, (uint32_t)tree->value), SORT_PLAIN);
        return PAINT(self, EXPR_FOR_EACH, 0, paint_cell(self, (uint32_t)tree->value),
                     paint_tree(self, tree->operands[0], USE_NONE));
    case EXPR_NOT:
    case EXPR_ASSERT:
    case EXPR_WHILE:
    case EXPR_DO_WHILE:
    case EXPR_DEADLOCK:
    case EXPR_UNSUPPORTED:
        return paint_fixed(self, tree, 0, (uint32_t[3]){USE_TRUTH, USE_NONE});
    case EXPR_CLOCK_TEST:
    case EXPR_CLOCK_SET:
        return paint_fixed(self, tree, tree->kind == EXPR_CLOCK_TEST ? tree->op : 0,
                           (uint32_t[3]){SORT_CLOCK, SORT_CLOCK, SORT_PLAIN});
    case EXPR_CLOCK_RATE:
        return paint_fixed(self, tree, 0, (uint32_t[3]){SORT_CLOCK, SORT_PLAIN});
    default:
        self->gives_up = true;
        return 0;
    }
}

uint32_t paint_tree(struct painter *self, const struct expr *tree, uint32_t use)
{
    if (!tree || painter_gives_up(self)) {
        return paint_tuple(self, label_of(SHAPE_NOTHING, 0), NULL, 0);
    }
    uint32_t sort = use == USE_TRUTH ? sort_of(self, tree) : USE_NONE;
    if (sort > SORT_PLAIN && tree->kind != EXPR_CONDITIONAL && tree->kind != EXPR_SEQUENCE) {
        uint32_t zero = paint_value(self, sort, 0);
        return PAINT(self, EXPR_NOT, 1, zero, paint_tree(self, tree, sort));
    }
    switch (tree->kind) {
    case EXPR_CONSTANT:
        return paint_value(self, use, use == USE_NONE ? 0 : tree->value);
    case EXPR_LOAD:
        return PAINT(self, EXPR_LOAD, 0, paint_place(self, tree->operands[0], 0, use));
    case EXPR_STORE:
        return paint_write(self, tree, use);
    case EXPR_CONDITIONAL:
        return paint_fixed(self, tree, 0, (uint32_t[3]){USE_TRUTH, use, use});
    case EXPR_SEQUENCE:
        return paint_sequence(self, tree, use);
    default:
        unite_sorts(self, sort_of(self, tree), use);
        return paint_operation(self, tree);
    }
}
