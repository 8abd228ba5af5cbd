/* black_box.h: an implementation under test, as lines of text and a clock. Times are microseconds.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

enum { LONGEST_LINE = 1 << 16 };

enum contact {
    CONTACT_MADE,
    CONTACT_LATE,     /* it was still not possible at the deadline */
    CONTACT_LOST,     /* the implementation has ended, or closed its side */
    CONTACT_OVERLONG, /* a line is longer than LONGEST_LINE */
};

struct farewell {
    GString *manner;  /* gets, for example, "exited with status 3" */
    GString *log;     /* gets the end of its standard error */
    bool was_not_run; /* a shell has said that it cannot run the command */
};

struct black_box {
    /* Afresh. False after appending the cause. */
    bool (*start)(struct black_box *self, GString *cause);
    /* Takes what it has written off the front of `text`. */
    enum contact (*write)(struct black_box *self, GString *text, int64_t deadline);
    /* Without its line end. */
    enum contact (*read)(struct black_box *self, GString *line, int64_t deadline);
    /* After each start that succeeded. Nothing of the implementation is left. */
    void (*stop)(struct black_box *self, struct farewell *farewell);
    int64_t (*now)(struct black_box *self);
};

/* A program, with all that it starts. From now on this process ignores SIGPIPE. */
struct black_box *child_new(char **arguments);
void child_free(struct black_box *box);
