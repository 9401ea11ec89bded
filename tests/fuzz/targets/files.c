/* The readers of single files. */
#include "cluster/launchers.h"
#include "formats/matrix.h"
#include "formats/picture.h"
#include "formats/ping.h"
#include "fuzz/targets/targets.h"
#include "models/gqkp/knapsack.h"
#include "models/tsp/cities.h"
#include "wire/key.h"

#include <stdio.h>
#include <string.h>

const char *sn_fuzz_file(const char *name, const char *bytes, size_t length)
{
    FILE *file = fopen(name, "w");
    g_assert(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
    return name;
}

bool sn_fuzz_verdict(const void *result, const sn_error *err)
{
    g_assert(result ? err->status == SN_OK : err->status != SN_OK && *err->message);
    return result != NULL;
}

static void check_matrix(const sn_matrix *matrix)
{
    g_assert(matrix->rows && matrix->columns && matrix->layers);
    g_assert(matrix->row_of || matrix->count == matrix->layers * matrix->rows * matrix->columns);
    g_assert(!matrix->labels || g_strv_length(matrix->labels) == matrix->rows);
    g_assert(!matrix->column_labels || g_strv_length(matrix->column_labels) == matrix->columns);
    for (size_t i = 0, before = 0; i < matrix->count; i++) {
        const size_t place = sn_matrix_row(matrix, i) * matrix->columns + sn_matrix_column(matrix, i);
        g_assert(sn_matrix_row(matrix, i) < matrix->rows && sn_matrix_column(matrix, i) < matrix->columns);
        g_assert(!i || place > before || matrix->layers > 1);
        g_assert(sn_matrix_where(matrix, i).line >= 0);
        before = place;
    }
}

static bool feed_as(char *bytes, size_t length, const char *name, const sn_wanted *wanted)
{
    sn_error err = {0};
    g_autoptr(sn_matrix) read = sn_matrix_parse(bytes, length, name, wanted, &err);
    if (!sn_fuzz_verdict(read, &err)) {
        return false;
    }
    check_matrix(read);
    if (read->layers == 1 && read->rows * read->columns < 100000) {
        g_autoptr(sn_matrix) matrix = sn_matrix_copy(read);
        sn_matrix_align(matrix, (char *[]){"b", "c", "a", NULL}, 3, &(sn_error){0});
        sn_matrix_drop_numbering(matrix);
        check_matrix(matrix);
        sn_matrix_transpose(matrix);
        g_assert(sn_matrix_make_dense(matrix, &err) == SN_OK);
        check_matrix(matrix);
    }
    return true;
}

/* Text is read in another way for each kind of key. */
static bool feed_matrix(char *bytes, size_t length, const char *name)
{
    static char *names[] = {"2", "0", "1", NULL};
    static const sn_wanted keys[] = {
        {0},
        {SN_FORM_SQUARE, .key = "gains_db", .unit = "dB", .headings = "gain|weight", .foreign = "loss"},
        {SN_FORM_LINKS, .rows = 3, .names = names, .key = "delay_ms", .unit = "ms", .headings = "delay|rtt",
         .foreign = "loss"},
        {SN_FORM_GRID, .key = "gains", .unit = "linear", .headings = "gain"},
        {SN_FORM_VECTOR, .rows = 3, .names = names, .key = "noise_w", .unit = "W", .headings = "noise"},
        {SN_FORM_SERIES, .key = "trace", .unit = "ms", .headings = "delay|rtt", .foreign = "seq"},
        {SN_FORM_PLACES, .key = "sites", .unit = "m", .headings = "position"},
    };
    bool read = false;
    for (size_t i = 0; i < SN_COUNT(keys); i++) {
        g_autofree char *copy = g_memdup2(bytes, length + 1);
        read |= feed_as(copy, length, name, &keys[i]);
    }
    return read;
}

bool sn_fuzz_table(char *bytes, size_t length)
{
    return feed_matrix(bytes, length, "input.csv");
}

bool sn_fuzz_edges(char *bytes, size_t length)
{
    return feed_matrix(bytes, length, "input.edges");
}

bool sn_fuzz_market(char *bytes, size_t length)
{
    return g_str_has_prefix(bytes, "%%") && feed_matrix(bytes, length, "input.mtx");
}

bool sn_fuzz_npy(char *bytes, size_t length)
{
    return g_str_has_prefix(bytes, "\x93NUMPY") && feed_matrix(bytes, length, "input.npy");
}

bool sn_fuzz_npz(char *bytes, size_t length)
{
    if (!g_str_has_prefix(bytes, "PK\3\4")) {
        return false;
    }
    sn_error err = {0};
    g_autoptr(sn_matrix) matrix = sn_matrix_read(sn_fuzz_file("input.npz", bytes, length), &(sn_wanted){0}, &err);
    if (matrix) {
        check_matrix(matrix);
    }
    return sn_fuzz_verdict(matrix, &err);
}

bool sn_fuzz_picture(char *bytes, size_t length)
{
    sn_error err = {0};
    g_autofree sn_picture *picture = sn_picture_parse((const uint8_t *)bytes, length, "input", &err);
    return sn_fuzz_verdict(picture, &err);
}

bool sn_fuzz_tsplib(char *bytes, size_t length)
{
    g_autoptr(sn_scenario) problem = sn_scenario_empty();
    g_autoptr(sn_scenario) answer = sn_scenario_empty();
    const sn_cities cities = sn_tsplib_read(problem, sn_fuzz_file("input", bytes, length));
    const uint32_t *tour = sn_tour_read(answer, "input", 4);
    g_assert(!tour || ((1 << tour[0]) | (1 << tour[1]) | (1 << tour[2]) | (1 << tour[3])) == 15);
    const bool is_problem = sn_fuzz_verdict(cities.distance, &problem->error);
    return sn_fuzz_verdict(tour, &answer->error) || is_problem;
}

bool sn_fuzz_qkp(char *bytes, size_t length)
{
    g_autoptr(sn_scenario) scenario = sn_scenario_empty();
    const sn_knapsack problem = sn_qkp_read(scenario, sn_fuzz_file("input", bytes, length));
    return sn_fuzz_verdict(sn_failed(scenario) ? NULL : problem.p, &scenario->error);
}

bool sn_fuzz_ping(char *bytes, size_t length)
{
    const char *file = sn_fuzz_file("input", bytes, length);
    bool accepted = false;
    for (int format_1 = 1; format_1 >= 0; format_1--) {
        sn_error err = {0};
        g_autoptr(GArray) pings = sn_pings_read(file, format_1, &(size_t){0}, &err);
        accepted = pings != NULL;
        g_assert(!accepted || err.status == SN_OK);
        for (size_t i = 0; accepted && i < pings->len; i++) {
            g_assert(g_array_index(pings, double, i) >= 0 || g_array_index(pings, double, i) == -1);
        }
    }
    return accepted;
}

bool sn_fuzz_hosts(char *bytes, G_GNUC_UNUSED size_t length)
{
    sn_error err = {0};
    g_autoptr(GArray) hosts = sn_hosts_parse(bytes, "hosts", &err);
    for (size_t i = 0; hosts && i < hosts->len; i++) {
        const char *name = g_array_index(hosts, sn_host, i).name;
        g_assert(*name && *name != '-' && !strpbrk(name, " ;$`'\"\n")); /* it becomes a word of a command */
    }
    return sn_fuzz_verdict(hosts, &err);
}

bool sn_fuzz_key(char *bytes, size_t length)
{
    sn_error err = {0};
    sn_keys keys;
    const sn_status status = sn_keys_read(sn_fuzz_file("input", bytes, length), "node", &keys, &err);
    return sn_fuzz_verdict(status == SN_OK ? &keys : NULL, &err);
}
