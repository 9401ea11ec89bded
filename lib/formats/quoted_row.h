/* A CSV row with quotation marks, split in one way for users' files and our own. */
#pragma once

#include <stddef.h>

/* `text` has no NUL after it, and is NULL if the field is empty. */
typedef void sn_field_callback(void *text, size_t length, void *data);

/* Hands over each field of the row that starts at `from`. A quoted field may hold line ends. Returns where the next
 * row starts. */
const char *sn_split_quoted_row(const char *from, const char *end, char separator, sn_field_callback *take, void *data);
