/* ctype.h */
#include "core/cover/runtime/models/model.h"

#include <ctype.h>
#include <limits.h>

/* glibc gives the bit of the class, not 1. */
#define CLASS(name, test)                                                                          \
    MODEL(int, is##name, (int c))                                                                  \
    {                                                                                              \
        return (test) ? _IS##name : 0;                                                             \
    }

CLASS(digit, within(c, '0', '9'))
CLASS(upper, within(c, 'A', 'Z'))
CLASS(lower, within(c, 'a', 'z'))
CLASS(alpha, within(c | ' ', 'a', 'z'))
CLASS(alnum, within(c | ' ', 'a', 'z') || within(c, '0', '9'))
CLASS(xdigit, within(c | ' ', 'a', 'f') || within(c, '0', '9'))
CLASS(space, c == ' ' || within(c, '\t', '\r'))
CLASS(blank, c == ' ' || c == '\t')
CLASS(print, within(c, ' ', '~'))
CLASS(graph, within(c, '!', '~'))
CLASS(cntrl, within(c, 0, ' ' - 1) || c == '~' + 1)
CLASS(punct, within(c, '!', '~') && !foliot_model_isalnum(c))

MODEL(int, tolower, (int c))
{
    return within(c, 'A', 'Z') ? c | ' ' : within(c, SCHAR_MIN, -2) ? c & UCHAR_MAX : c;
}

MODEL(int, toupper, (int c))
{
    return within(c, 'a', 'z') ? c ^ ' ' : within(c, SCHAR_MIN, -2) ? c & UCHAR_MAX : c;
}
