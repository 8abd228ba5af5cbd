/* settings.h: what the user says about a PLC program, beside its file. Zero means "not said". */
#pragma once

#include <glib.h>
#include <stdbool.h>

enum dialect { DIALECT_OF_FILE, DIALECT_MATIEC, DIALECT_CODESYS };
enum rung_order { RUNGS_OF_FILE, RUNGS_BY_POSITION, RUNGS_BY_DOCUMENT };

static inline const char *rung_order_name(enum rung_order order)
{
    return order == RUNGS_BY_POSITION ? "position" : "document";
}

struct plc_settings {
    const char *pou, *cycle, *plant;
    GPtrArray *assumptions, *inputs; /* of texts, which may be lists with commas; or NULL */
    enum dialect dialect;
    enum rung_order order;
};

/* These give false for a text that is no such name, or empty. */
bool plc_settings_name_dialect(struct plc_settings *settings, const char *name);
bool plc_settings_name_order(struct plc_settings *settings, const char *name);
bool plc_settings_add(GPtrArray **list, const char *text);

bool plc_settings_are_empty(const struct plc_settings *settings);
void plc_settings_clear(struct plc_settings *settings);
