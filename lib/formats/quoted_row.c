#include "formats/quoted_row.h"

#include <csv.h>
#include <string.h>

/* libcsv keeps a quoted line end in the field, so a row is over once a line leaves nothing buffered. */
const char *sn_split_quoted_row(const char *from, const char *end, char separator, sn_field_callback *take, void *data)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, (unsigned char)separator);
    csv_set_blk_size(&parser, 1 << 16);
    do {
        const char *line_end = memchr(from, '\n', (size_t)(end - from));
        const char *next = line_end ? line_end + 1 : end;
        csv_parse(&parser, from, (size_t)(next - from), take, NULL, data);
        from = next;
    } while (parser.entry_pos > 0 && from < end);
    csv_fini(&parser, take, NULL, data);
    csv_free(&parser);
    return from;
}
