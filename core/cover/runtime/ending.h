/* ending.h: the first byte of a test's row in the file ROWS_FILE; a byte for each goal follows. */
#pragma once

#define ROWS_FILE "taken"
#define TESTS_LIBRARY "./tests.so"

enum ending {
    ENDING_CLEAN = 1,      /* it came to its end, and no sanitizer objected */
    ENDING_UNEXPECTED = 2, /* it saw other values than the machine did */
    ENDING_EARLY = 4,      /* by a sanitizer, a signal or `exit` */
    ENDING_LATE = 8,       /* its time ran out */
    ENDING_DOUBTED = 16,   /* set beforehand: it is taken to be endless, and gets little time */
};
