/* ending.h: how a native run of a test went, as bits. */
#pragma once

enum ending {
    ENDING_CLEAN = 1,      /* it came to its end, and no sanitizer objected */
    ENDING_UNEXPECTED = 2, /* it saw other values than the machine did */
};
