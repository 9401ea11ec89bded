/* The C++ library has the fast shortest-digits conversions that libc lacks. */
#include "util/number.h"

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

const char *sn_read_double(const char *from, const char *end, double *value)
{
    const bool plus = end - from > 1 && from[0] == '+' && from[1] != '-';
    const std::from_chars_result read = std::from_chars(from + plus, end, *value);
    return read.ec == std::errc() ? read.ptr : from;
}
