/* build.h: the stages of system_new. */
#pragma once

#include "core/semantics/system.h"

/* Sets each site's depth, and returns the greatest. */
int32_t find_depths(const struct process *process, struct pool *pool, struct site *sites);

/* Fills in the sites and moves of a process, and the ceilings of its limit tables. */
void compile_process(struct system *system, const struct survey *survey, uint32_t process,
                     const struct limit_table *tables, size_t table_count);

/* Makes the ports and triggers, once all moves are there. */
void wire_processes(struct system *system, const struct survey *survey);
