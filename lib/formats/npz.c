/* NumPy's .npz: a zip archive with a .npy file for each array. */
#include "formats/npy.h"
#include "formats/readers.h"

#include <minizip/unzip.h>
#include <string.h>

enum { MAX_UNZIPPED_MB = 1024, MOST_LISTED = 1000, HEADER_BYTES = 4096, LONGEST_NAME = 255 };

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(unzFile, unzClose, NULL)

/* Up to `room` bytes of the current member. Returns how many, or -1 if it is damaged. */
static int unzip(unzFile zip, char *bytes, unsigned room)
{
    const int length = unzOpenCurrentFile(zip) == UNZ_OK ? unzReadCurrentFile(zip, bytes, room) : -1;
    return unzCloseCurrentFile(zip) == UNZ_OK && length >= 0 ? length : -1;
}

static bool find(unzFile zip, const char *name)
{
    g_autofree char *member = g_strconcat(name, ".npy", NULL);
    return unzLocateFile(zip, member, 1) == UNZ_OK;
}

static GPtrArray *list_arrays(unzFile zip)
{
    GPtrArray *arrays = g_ptr_array_new_with_free_func(g_free);
    int status = unzGoToFirstFile(zip);
    for (int seen = 0; status == UNZ_OK && seen < MOST_LISTED; seen++, status = unzGoToNextFile(zip)) {
        char name[LONGEST_NAME + 1] = "";
        char header[HEADER_BYTES];
        sn_npy_layout layout;
        unzGetCurrentFileInfo64(zip, NULL, name, LONGEST_NAME, NULL, 0, NULL, 0);
        const int length = g_str_has_suffix(name, ".npy") ? unzip(zip, header, sizeof header) : -1;
        if (length > 0 && !sn_npy_parse_header(header, (size_t)length, &layout)) {
            *strrchr(name, '.') = '\0';
            sn_arrays_add(arrays, name, layout.shape + SN_MAX_RANK - layout.axes, layout.axes, false, NULL);
        }
    }
    return arrays;
}

/* Makes the array that the user means the current member. */
static bool choose(unzFile zip, const char *name, const char *path, sn_error *err)
{
    if (name && find(zip, name)) {
        return true;
    }
    if (find(zip, "format") && find(zip, "shape") && find(zip, "data")) {
        return sn_refuse_file(path, err, "this is SciPy's sparse matrix in parts; save it with scipy.io.mmwrite");
    }
    g_autoptr(GPtrArray) arrays = list_arrays(zip);
    if (!arrays->len) {
        return sn_refuse_file(
            path, err,
            "this is a workbook, or an archive with no array of numbers; save the sheet as CSV, or the array "
            "with numpy.save");
    }
    const sn_named_array *chosen = sn_arrays_choose(arrays, name, path, err);
    return chosen && find(zip, chosen->name);
}

sn_matrix *sn_read_npz(const char *path, const char *variable, sn_error *err)
{
    const char *damaged = "this archive is damaged or cut short; save it again, as by numpy.savez";
    g_auto(unzFile) zip = unzOpen64(path);
    unz_file_info64 info;
    char member[LONGEST_NAME + 1] = "";
    if (!zip || !choose(zip, variable, path, err) ||
        unzGetCurrentFileInfo64(zip, &info, member, LONGEST_NAME, NULL, 0, NULL, 0) != UNZ_OK) {
        return sn_refuse_file(path, err, "%s", damaged);
    }
    if (info.uncompressed_size > (size_t)MAX_UNZIPPED_MB << 20) {
        return sn_refuse_file(path, err,
                              "the array unzips to %.0f MB, over the limit of %d MB; save it alone, with numpy.save",
                              (double)info.uncompressed_size / (1 << 20), MAX_UNZIPPED_MB);
    }
    const unsigned length = (unsigned)info.uncompressed_size;
    if (sn_require_room((double)length / sizeof(double), path, err) != SN_OK) {
        return NULL;
    }
    g_autofree char *bytes = g_malloc(length + 1);
    if (unzip(zip, bytes, length) != (int)length) {
        return sn_refuse_file(path, err, "%s", damaged);
    }
    sn_matrix *matrix = sn_read_npy(bytes, length, path, err);
    if (matrix) {
        g_autofree char *shown = sn_cell_text((sn_cell){member, strlen(member) - strlen(".npy")});
        sn_matrix_remark(matrix, "array %s", shown);
    }
    return matrix;
}
