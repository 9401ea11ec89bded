/* The C++ library has the fast shortest-digits conversion that libc lacks. */
#include "text/number.h"

#include <charconv>
#include <cmath>

char *sn_write_integer(char *to, int64_t value)
{
    return std::to_chars(to, to + SN_NUMBER_ROOM, value).ptr;
}

char *sn_write_double(char *to, double value)
{
    if (!std::isfinite(value)) {
        return to;
    }
    if (std::fabs(value) < 1e15 && value == static_cast<double>(static_cast<int64_t>(value))) {
        return sn_write_integer(to, static_cast<int64_t>(value));
    }
    return std::to_chars(to, to + SN_NUMBER_ROOM, value).ptr;
}
