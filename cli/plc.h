/* plc.h: what the commands do differently for a PLC program. */
#pragma once

#include "cli/session.h"

/* Once the model and its queries are read: compiles a PLC program, and converts it to a network for
 * any command but those that read it as it is. For another model it refuses the PLC options. */
bool plc_prepare(struct session *session, const struct command *command, struct diag *diag);

/* These are collective. Prints what runs, and warns of assumptions that leave no run. */
void plc_introduce(struct session *session);
/* Checks the scan tables in the file of --replay. */
enum status plc_replay(struct session *session);
/* Saves the scan tables to --trace-file. */
enum status plc_save_tables(struct session *session);
