/* Recognises a file's format by what it holds, and hands it to that reader. */
#include "formats/readers.h"
#include "util/file.h"
#include "util/limits.h"
#include "util/text.h"

#include <string.h>

/* Octave's own text format is a plain table only for one full matrix. */
static bool is_other_octave_text(const char *text)
{
    const char *name = g_str_has_prefix(text, "# Created by Octave") ? strstr(text, "\n# name: ") : NULL;
    return name && (strstr(name + 1, "\n# name: ") || !strstr(name, "\n# type: matrix") || strstr(name, "\n# ndims"));
}

/* Writes the words true and false as 1 and -1, in as many letters. */
static void write_booleans_as_signs(char *text)
{
    for (char *word = strpbrk(text, "tTfF"); word; word = strpbrk(word + 1, "tTfF")) {
        const bool is_true = g_ascii_strncasecmp(word, "true", 4) == 0;
        const size_t length = is_true ? 4 : 5;
        if ((is_true || g_ascii_strncasecmp(word, "false", 5) == 0) && (word == text || !g_ascii_isalnum(word[-1])) &&
            !g_ascii_isalnum(word[length])) {
            memcpy(word, is_true ? "0001" : "-0001", length);
        }
    }
}

static sn_matrix *parse_text(char *text, size_t length, const char *path, const sn_wanted *wanted, sn_error *err)
{
    if (is_other_octave_text(text)) {
        return sn_refuse_file(path, err, "this is Octave's own text format; save it with save -v7");
    }
    for (char *end = strchr(text, '\r'); end; end = strchr(end + 1, '\r')) {
        *end = end[1] == '\n' ? '\r' : '\n';
    }
    if (wanted->booleans) {
        write_booleans_as_signs(text);
    }
    g_auto(sn_rows) rows = sn_rows_open(text, length, path, wanted, err);
    if (g_ascii_strncasecmp(text, "%%MatrixMarket", strlen("%%MatrixMarket")) == 0) {
        return sn_read_market(&rows);
    }
    return sn_read_table(&rows);
}

sn_matrix *sn_matrix_parse(char *bytes, size_t length, const char *path, const sn_wanted *wanted, sn_error *err)
{
    if (g_str_has_prefix(bytes, "\x93NUMPY")) {
        return sn_read_npy(bytes, length, path, err);
    }
    if (g_str_has_prefix(bytes, "\x1F\x8B")) {
        return sn_refuse_file(path, err, "this file is compressed; unpack it with gunzip");
    }
    g_autofree char *copy = NULL;
    char *text = sn_decode_text(bytes, &length, &copy);
    return text
               ? parse_text(text, length, path, wanted, err)
               : sn_refuse_file(path, err, "it is neither text nor a .npy, .npz or .mat file; save it as one of those");
}

char *sn_matrix_file(const char *path)
{
    const char *colon = g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : strrchr(path, ':');
    return colon ? g_strndup(path, (size_t)(colon - path)) : g_strdup(path);
}

size_t sn_read_start(const char *path, char *start, size_t room)
{
    g_autoptr(FILE) file = fopen(path, "re");
    const size_t length = file ? fread(start, 1, room - 1, file) : 0;
    start[length] = '\0';
    return length;
}

/* Version 4 has no signature, but unlike text under the same name it has a NUL in its first word. */
bool sn_is_mat_path(const char *path)
{
    g_autofree char *file = sn_matrix_file(path);
    char start[129];
    const size_t length = sn_read_start(file, start, sizeof start);
    const char *dot = strrchr(file, '.');
    const bool version_4 = dot && g_ascii_strcasecmp(dot, ".mat") == 0 && length > 20 && memchr(start, '\0', 4);
    return version_4 || (g_str_has_prefix(start, "MATLAB ") && memchr(start, '\0', length));
}

sn_matrix *sn_matrix_read(const char *path, const sn_wanted *wanted, sn_error *err)
{
    g_autofree char *file = sn_matrix_file(path);
    const char *variable = path[strlen(file)] ? path + strlen(file) + 1 : NULL;
    if (sn_is_mat_path(file)) {
        return sn_read_mat(file, variable, err);
    }
    char start[5];
    sn_read_start(file, start, sizeof start);
    if (g_str_has_prefix(start, "PK\3\4")) {
        return sn_read_npz(file, variable, err);
    }
    if (variable) {
        return sn_refuse_file(
            file, err, "only a binary .mat or an .npz file has arrays to name after a colon; leave the name out");
    }
    size_t length;
    g_autofree char *bytes =
        sn_read_limited(file, SN_MAX_DATA_FILE_MB, "keep the links that matter, in a sparse file", &length, err);
    return bytes ? sn_matrix_parse(bytes, length, file, wanted, err) : NULL;
}
