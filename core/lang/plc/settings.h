/* settings.h: what the user says about a PLC program, beside its file. Zero means "not said". */
#pragma once

#include <glib.h>

enum dialect { DIALECT_OF_FILE, DIALECT_MATIEC, DIALECT_CODESYS };
enum rung_order { RUNGS_OF_FILE, RUNGS_BY_POSITION, RUNGS_BY_DOCUMENT };

struct plc_settings {
    const char *pou, *cycle, *plant;
    GPtrArray *assumptions, *inputs; /* of texts, which may be lists with commas; or NULL */
    enum dialect dialect;
    enum rung_order order;
};
