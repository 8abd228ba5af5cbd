/* build.h: the stages of system_new. */
#pragma once

#include "core/semantics/system.h"

/* Gives each move a length such that all ways between two locations are equally long, unless one
 * goes round the process's graph more often. */
void find_distances(const struct process *process, struct pool *pool, struct move *moves);

/* Fills in the sites and moves of a process, and the ceilings of its limit tables. */
void compile_process(struct system *system, const struct survey *survey, uint32_t process,
                     const struct limit_table *tables, size_t table_count);

/* Has each move that may change a varying bound work out its clock's limits anew. */
void note_varying_changes(struct system *system);

/* Makes the ports and triggers, once all moves are there. */
void wire_processes(struct system *system, const struct survey *survey);
