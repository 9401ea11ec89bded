/* Numbers as text, the same in every locale. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { SN_NUMBER_ROOM = 32 };

/* Each writes at most SN_NUMBER_ROOM characters, with no terminator, and returns their end. A double gets the fewest
 * digits that read back as the same bits; -0 is written as 0, and NaN or an infinity as nothing. */
char *sn_write_double(char *to, double value);
char *sn_write_integer(char *to, int64_t value);
/* Reads the decimal number, inf or nan that starts the text, and returns its end; `from` if there is none. */
const char *sn_read_double(const char *from, const char *end, double *value);

#ifdef __cplusplus
}
#endif
