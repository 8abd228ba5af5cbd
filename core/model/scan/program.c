#include "core/model/scan/program.h"

#include <inttypes.h>

const struct time_unit time_units[] = {
    {"d", 86400000000},
    {"h", 3600000000},
    {"m", 60000000},
    {"s", 1000000},
    {"ms", 1000},
    {"us", 1},
    {0},
};

struct scan_program *scan_program_new(void)
{
    struct pool *pool = pool_new();
    struct scan_program *program = POOL_NEW(pool, struct scan_program, 1);
    program->pool = pool;
    terms_init(&program->terms);
    return program;
}

void scan_program_free(struct scan_program *program)
{
    if (program) {
        terms_clear(&program->terms);
        pool_free(program->pool);
    }
}

uint32_t scan_add_cell(struct scan_program *program, struct scan_cell cell)
{
    *POOL_APPEND(program->pool, program->cells, program->cell_count) = cell;
    return (uint32_t)program->cell_count - 1;
}

void scan_make_age(struct scan_program *program, uint32_t first)
{
    struct scan_cell *cells = &program->cells[first];
    cells[AGE_VALUE].kind = SCAN_AGE;
    cells[AGE_VALUE].form = FORM_I64;
    cells[AGE_VALUE].range = (struct range){0, SCAN_MAX_AGE};
    cells[AGE_IS_RUNNING].kind = SCAN_STATE;
    cells[AGE_IS_RESTARTED].kind = SCAN_TEMPORARY;
}

void scan_append_time(GString *out, int64_t microseconds)
{
    uint64_t rest = microseconds < 0 ? -(uint64_t)microseconds : (uint64_t)microseconds;
    g_string_append(out, microseconds < 0 ? "-" : microseconds == 0 ? "0ms" : "");
    for (const struct time_unit *unit = time_units; unit->microseconds; unit++) {
        if (rest >= unit->microseconds) {
            g_string_append_printf(out, "%" PRIu64 "%s", rest / unit->microseconds, unit->name);
            rest %= unit->microseconds;
        }
    }
}

char *scan_describe_instruction(const struct scan_instruction *instruction, const char *reason)
{
    struct diag diag = {0};
    diag_error(&diag, instruction->where, "%s (%s)", reason, instruction->origin);
    char *text = g_steal_pointer(&diag.first_error);
    diag_clear(&diag);
    return text;
}
