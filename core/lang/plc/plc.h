/* plc.h: reads a PLC program, and lowers it with its queries. docs/plc.md gives the meanings. */
#pragma once

#include "core/lang/model.h"
#include "core/lang/plc/syntax.h"
#include "core/model/scan/plant.h"

struct plc_input {
    const char *name, *rule;
};

/* The program under one order of its rungs. Its lists are in the program's pool. */
struct plc_reading {
    enum rung_order order;
    struct model *plant; /* its own copy, or NULL */
    struct scan_program *program;
    struct scan_question *questions; /* by query */
    struct plant_link *links;
    struct plc_input *inputs;
    const char **units;         /* that are run, in order */
    const char **stuck_outputs; /* at %Q, and read but never written */
    size_t link_count, input_count, unit_count, stuck_count;
    bool has_cycle;
    bool hangs_on_order; /* some diagram would run otherwise under the other one */
};

struct plc {
    struct pool *pool;
    struct project project;
    uint32_t word_count; /* in the bodies of an XML file that have been parsed */
    struct plc_settings settings;
    const struct definition *definitions;
    size_t definition_count;
    enum dialect dialect;

    /* The second is there if the order of the first is a guess that could matter. */
    struct plc_reading readings[2];
    size_t reading_count;
};

/* In `pool`; or NULL after reporting to `diag`. */
struct plc *plc_read(struct pool *pool, const struct source *source, bool is_xml,
                     struct diag *diag);
/* Releases what plc_compile has made, after which that may be called again. */
void plc_clear(struct plc *plc);

/* Each query has its `where`. One that is wrong becomes a QUERY_ERROR. The settings and definitions
 * must outlive `plc`. False after reporting to `diag`. */
bool plc_compile(struct plc *plc, const struct plc_settings *settings,
                 const struct definition *definitions, size_t definition_count,
                 struct query *queries, size_t query_count, struct diag *diag);

/* A query on one line, without comments. */
const char *plc_query_line(struct pool *pool, struct span text);
/* False after reporting that there is no cycle time. */
bool plc_require_cycle(const struct plc *plc, struct diag *diag);
void plc_warn_of_stuck_outputs(const struct plc *plc, struct diag *diag);
/* Warns of each thing that is not understood. */
void plc_warn_of_gaps(const struct plc *plc, struct diag *diag);
