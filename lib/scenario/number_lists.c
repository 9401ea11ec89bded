/* Lists of plain numbers, read apart from the YAML around them. */
#include "scenario/lookup.h"
#include "util/text.h"

#include <string.h>

typedef struct list {
    size_t open, close; /* where its brackets are */
    sn_packed *numbers;
    bool taken;
} list;

/* Reads the list that opens here into `texts`, each ended by a NUL. Returns how many there are, or 0 if it holds
 * anything but numbers. */
static size_t read_list(const char *text, list *found, GString *texts)
{
    g_string_truncate(texts, 0);
    for (size_t at = found->open, count = 1;; count++) {
        const size_t start = at + 1 + strspn(text + at + 1, " \r\n");
        const size_t end = start + strspn(text + start, "0123456789.-+eE");
        const size_t before = texts->len;
        g_string_append_c(g_string_append_len(texts, text + start, (gssize)(end - start)), '\0');
        at = end + strspn(text + end, " \r\n");
        double number;
        if ((text[at] != ',' && text[at] != ']') || !sn_parse_number(texts->str + before, &number)) {
            return 0;
        }
        if (text[at] == ']') {
            found->close = at;
            return count;
        }
    }
}

sn_number_lists sn_number_lists_find(const char *text, size_t length)
{
    sn_number_lists found = {.text = g_strndup(text, length), .lists = g_array_new(false, false, sizeof(list))};
    g_autoptr(GString) texts = g_string_new(NULL);
    for (size_t at = 0; at < length; at++) {
        list next = {.open = at};
        const size_t count = text[at] == '[' ? read_list(found.text, &next, texts) : 0;
        if (!count) {
            continue;
        }
        next.numbers = sn_packed_new(texts, count);
        g_array_append_val(found.lists, next);
        for (at++; at < next.close; at++) {
            found.text[at] = g_ascii_isspace(text[at]) ? text[at] : ' ';
        }
    }
    return found;
}

static int by_position(const void *a, const void *b)
{
    return (((const list *)a)->open > ((const list *)b)->open) - (((const list *)a)->open < ((const list *)b)->open);
}

sn_packed *sn_number_lists_take(sn_number_lists *found, size_t position)
{
    guint index;
    if (!g_array_binary_search(found->lists, &(list){.open = position}, by_position, &index)) {
        return NULL;
    }
    list *match = &g_array_index(found->lists, list, index);
    match->taken = true;
    return match->numbers ? g_atomic_rc_box_acquire(match->numbers) : NULL;
}

bool sn_number_lists_restore(sn_number_lists *found, const char *text)
{
    bool any = false;
    for (size_t i = 0; i < found->lists->len; i++) {
        list *each = &g_array_index(found->lists, list, i);
        if (!each->taken) {
            memcpy(found->text + each->open, text + each->open, each->close - each->open);
            g_clear_pointer(&each->numbers, g_atomic_rc_box_release);
            any = true;
        }
    }
    return any;
}

void sn_number_lists_clear(sn_number_lists *found)
{
    for (size_t i = 0; i < found->lists->len; i++) {
        g_clear_pointer(&g_array_index(found->lists, list, i).numbers, g_atomic_rc_box_release);
    }
    g_array_unref(found->lists);
    g_free(found->text);
}
