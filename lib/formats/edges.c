/* An edge list: a row for each link. Its header, or else its file's name, says that it is one, and which way round. */
#include "formats/readers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const senders = "from|source|src|sender|transmitter|tx|pre|fromnodeid|col|column|j";
static const char *const receivers = "to|target|dst|dest|destination|receiver|rx|post|tonodeid|row|i";

typedef struct layout {
    ptrdiff_t sender, receiver, value;
    size_t width;
    int header_line;
    char attribute[64]; /* NetworkX: the name of the value in each link's dictionary */
    bool dictionaries;
} layout;

static bool find_ends(const sn_rows *rows, layout *edges)
{
    *edges = (layout){SN_NO_COLUMN, SN_NO_COLUMN, SN_NO_COLUMN, rows->count, rows->line};
    const size_t searched = rows->comment ? (rows->count <= 3 ? SN_MIN(rows->count, 2) : 0) : SN_MIN(rows->count, 8);
    for (size_t i = 0; i < searched; i++) {
        const sn_cell cell = rows->cells[i];
        const bool ids = !rows->wanted->format_1;
        if (sn_cell_is(cell, senders) || (ids && sn_cell_is(cell, "fromid|sourceid|srcid|senderid|txid"))) {
            edges->sender = (ptrdiff_t)i;
        }
        if (sn_cell_is(cell, receivers) || (ids && sn_cell_is(cell, "toid|targetid|dstid|receiverid|rxid"))) {
            edges->receiver = (ptrdiff_t)i;
        }
    }
    /* With blanks between the cells, a title such as "gains from A to B" must not pass for a header. */
    const bool sentence = rows->separator == ' ' && (rows->count > 3 || edges->sender + edges->receiver != 1);
    return edges->sender != SN_NO_COLUMN && edges->receiver != SN_NO_COLUMN && !sentence;
}

/* Leaves the rows just after the header. */
static bool find_header(sn_rows *rows, layout *edges)
{
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        rows->keep_comments = true;
        bool found = false;
        for (size_t read = 0; !found && read < SN_HEADER_WITHIN_ROWS && sn_rows_next(rows); read++) {
            found = find_ends(rows, edges);
            if (!rows->comment && rows->count > 2 && sn_cell_is_value(rows->cells[0])) {
                break;
            }
        }
        rows->keep_comments = false;
        if (found) {
            edges->value = sn_pick_value(rows, edges->sender, edges->receiver, "edge list");
            return true;
        }
    }
    return false;
}

/* Puts the names or else the values of a dictionary such as {'weight': 0.5}, which starts in the third cell, in place
 * of the cells from there on. With `only`, it keeps just that item. */
static void open_dictionary(sn_rows *rows, bool names, const char *only)
{
    const char *end = rows->text.text + rows->text.length;
    const char *at = memchr(rows->text.text, '{', rows->text.length);
    rows->count = SN_MIN(rows->count, 2);
    while (at && (at = memchr(at, '\'', (size_t)(end - at))) && rows->count < rows->room) {
        const char *close = memchr(at + 1, '\'', (size_t)(end - at - 1));
        if (!close || end - close < 4 || close[1] != ':') {
            at = close;
            continue;
        }
        const sn_cell name = {at + 1, (size_t)(close - at - 1)};
        const char *value = close + 2 + (close[2] == ' ');
        const char *wrapped = g_str_has_prefix(value, "np.") ? memchr(value, '(', (size_t)(end - value)) : NULL;
        value = wrapped ? wrapped + 1 : value; /* np.float64(0.5) */
        at = value + SN_MIN(strcspn(value, wrapped ? ")\n" : ",}\n"), (size_t)(end - value));
        if (!only || (strlen(only) == name.length && memcmp(only, name.text, name.length) == 0)) {
            rows->cells[rows->count++] = names ? name : (sn_cell){value, (size_t)(at - value)};
        }
    }
}

/* As NetworkX writes by default: sender, receiver, and a dictionary. */
static bool has_dictionaries(sn_rows *rows, layout *edges)
{
    if (rows->wanted->format_1 || !memchr(rows->start, '{', SN_MIN((size_t)(rows->end - rows->start), 4096))) {
        return false;
    }
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        if (sn_rows_next(rows) && rows->count > 2 && *rows->cells[2].text == '{' &&
            rows->text.text[rows->text.length - 1] == '}') {
            open_dictionary(rows, true, NULL);
            const ptrdiff_t value = sn_pick_value(rows, 0, 1, "edge list");
            *edges = (layout){0, 1, value == SN_NO_COLUMN ? SN_NO_COLUMN : 2, value == SN_NO_COLUMN ? 2 : 3,
                              .dictionaries = true};
            const sn_cell name = value == SN_NO_COLUMN ? sn_cell_of("") : rows->cells[value];
            memcpy(edges->attribute, name.text, SN_MIN(name.length, sizeof edges->attribute - 1));
            sn_rows_rewind(rows, *separator);
            return true;
        }
    }
    return false;
}

/* With no header, a file named *.edges or *.edgelist has sender, receiver and perhaps a value, as NetworkX writes. */
static bool named_as_edges(sn_rows *rows, layout *edges)
{
    const char *dot = strrchr(rows->path, '.');
    if (!dot || !sn_cell_is(sn_cell_of(dot), ".edges|.edgelist")) {
        return false;
    }
    *edges = (layout){0, 1, 2, 3};
    for (const char *separator = SN_SEPARATORS; *separator; separator++) {
        sn_rows_rewind(rows, *separator);
        const size_t width = sn_rows_next(rows) ? rows->count : 0;
        sn_rows_rewind(rows, *separator);
        if (width == 2 || width == 3) {
            *edges = (layout){0, 1, width == 3 ? 2 : SN_NO_COLUMN, width};
            break;
        }
    }
    return true;
}

/* Nodes are read as numbers, which is quick, until one is met that is not; then all are read again as names. */
typedef struct nodes {
    bool named;
    uint32_t least, most;
    GHashTable *places; /* a name to its place in `names`, plus 1 */
    GPtrArray *names;
} nodes;

static bool read_node(sn_rows *rows, size_t column, nodes *known, uint32_t *node)
{
    const sn_cell cell = sn_rows_cell(rows, column);
    char quick[64];
    if (known->named && cell.length < sizeof quick) { /* nearly every name has been met, just as it is written */
        *(char *)mempcpy(quick, cell.text, cell.length) = '\0';
        *node = GPOINTER_TO_UINT(g_hash_table_lookup(known->places, quick)) - 1;
        if (*node != UINT32_MAX) {
            return true;
        }
    }
    double number;
    double imaginary;
    const bool numeric = sn_cell_number(cell, &number, &imaginary);
    if (!cell.length || (numeric && (number != floor(number) || number < 0))) {
        return sn_rows_fail(rows, "column %zu must name a node; write a name, or a whole number from 0", column + 1);
    }
    if (!known->named) {
        known->named = !numeric || imaginary != 0 || number > SN_MAX_NODES;
        *node = known->named ? 0 : (uint32_t)number;
        known->least = SN_MIN(known->least, *node);
        known->most = SN_MAX(known->most, *node);
        return !known->named;
    }
    g_autofree char *name = sn_cell_text(cell);
    guint place = GPOINTER_TO_UINT(g_hash_table_lookup(known->places, name));
    if (!place) {
        place = known->names->len + 1;
        g_hash_table_insert(known->places, name, GUINT_TO_POINTER(place));
        g_ptr_array_add(known->names, g_steal_pointer(&name));
    }
    *node = place - 1;
    return true;
}

static void read_links(sn_rows *rows, layout edges, nodes *known, GArray *links)
{
    while (sn_rows_next(rows)) {
        if (!links->len && !sn_rows_cell(rows, (size_t)edges.sender).length && !sn_rows_count_values(rows)) {
            continue; /* a row of units */
        }
        if (edges.dictionaries) {
            open_dictionary(rows, false, edges.value == SN_NO_COLUMN ? NULL : edges.attribute);
        }
        sn_triplet link = {.line = rows->line, .value = 1};
        if (rows->count > edges.width) {
            sn_rows_fail(rows, "this row has %zu columns, not %zu; write one link to a row, with a decimal point",
                         rows->count, edges.width);
        }
        if (!read_node(rows, (size_t)edges.sender, known, &link.column) ||
            !read_node(rows, (size_t)edges.receiver, known, &link.row) ||
            (edges.value != SN_NO_COLUMN && !sn_rows_number(rows, (size_t)edges.value, &link.value, &link.imaginary)) ||
            (links->len % 65536 == 0 && sn_require_room(2.0 * links->len, rows->path, rows->err) != SN_OK)) {
            return;
        }
        g_array_append_val(links, link);
    }
}

static void renumber(GArray *links, const uint32_t *places)
{
    for (size_t i = 0; i < links->len; i++) {
        sn_triplet *link = &g_array_index(links, sn_triplet, i);
        link->row = places[link->row];
        link->column = places[link->column];
    }
}

/* Numbers that start at 0 or 1 count the nodes, so one that is skipped is a node with no links. Any others only name
 * them. Unless they count from 0 they stay on as labels, so that the results speak of nodes as the file does. */
static size_t place_numbers(nodes *known, GArray *links)
{
    if (known->least == 0) {
        return known->most + 1;
    }
    g_autofree uint32_t *places = g_new0(uint32_t, known->most + 1);
    for (size_t i = 0; i < links->len; i++) {
        places[g_array_index(links, sn_triplet, i).row] = places[g_array_index(links, sn_triplet, i).column] = 1;
    }
    for (uint32_t number = known->least; number <= known->most; number++) {
        if (places[number] || known->least == 1) {
            places[number] = known->names->len;
            g_ptr_array_add(known->names, g_strdup_printf("%u", number));
        }
    }
    renumber(links, places);
    return known->names->len;
}

static int compare_names(const void *a, const void *b)
{
    return strverscmp(*(char *const *)a, *(char *const *)b);
}

/* Sorted, with n2 before n10, so that the order of the rows does not matter. */
static size_t place_names(nodes *known, GArray *links)
{
    g_ptr_array_sort(known->names, compare_names);
    g_autofree uint32_t *places = g_new0(uint32_t, known->names->len);
    for (uint32_t i = 0; i < known->names->len; i++) {
        places[GPOINTER_TO_UINT(g_hash_table_lookup(known->places, known->names->pdata[i])) - 1] = i;
    }
    renumber(links, places);
    return known->names->len;
}

static void describe(sn_rows *rows, layout edges, int first_line, sn_matrix *matrix)
{
    const size_t value = (size_t)edges.value;
    if (edges.value != SN_NO_COLUMN) {
        sn_read_preamble(
            rows,
            &(sn_found_columns){&value, 1, edges.width, first_line, edges.header_line ? edges.header_line : first_line},
            matrix);
    }
    if (*edges.attribute) {
        sn_apply_heading(rows, sn_cell_of(edges.attribute), matrix);
    }
    sn_matrix_remark(matrix, "%zu links, each one way, from the node in column %td to that in column %td%s",
                     matrix->count, edges.sender + 1, edges.receiver + 1,
                     edges.value == SN_NO_COLUMN ? ", and each of value 1" : "");
}

sn_matrix *sn_read_edges(sn_rows *rows)
{
    layout edges;
    if (!has_dictionaries(rows, &edges) && !find_header(rows, &edges) && !named_as_edges(rows, &edges)) {
        return NULL;
    }
    g_autoptr(GHashTable) places = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(0, g_free, true);
    g_autoptr(GArray) links = g_array_new(false, false, sizeof(sn_triplet));
    nodes known = {false, UINT32_MAX, 0, places, names};
    const sn_rows start = *rows;
    read_links(rows, edges, &known, links);
    if (known.named) {
        rows->next = rows->plain_until = start.next;
        rows->next_line = start.next_line;
        read_links(rows, edges, &known, g_array_set_size(links, 0));
    }
    if (!links->len) {
        sn_rows_fail(rows, "this edge list has no links; write a row for each");
    }
    if (!sn_rows_check_marks(rows)) {
        return NULL;
    }
    const size_t count = known.named ? place_names(&known, links) : place_numbers(&known, links);
    g_autoptr(sn_matrix) matrix = sn_matrix_from_triplets(count, count, links, rows->path, rows->err);
    if (!matrix) {
        return NULL;
    }
    matrix->edge_list = true;
    matrix->unweighted = edges.value == SN_NO_COLUMN;
    if (names->len) {
        matrix->labels = (char **)g_ptr_array_steal(names, NULL);
        matrix->column_labels = g_strdupv(matrix->labels);
    }
    sn_matrix_label_numbers(matrix, rows->wanted->names);
    describe(rows, edges, g_array_index(links, sn_triplet, 0).line, matrix);
    return rows->err->status == SN_OK ? g_steal_pointer(&matrix) : NULL;
}
