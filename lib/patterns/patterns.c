#include "patterns/patterns.h"

#include "formats/picture.h"
#include "util/text.h"

#include <string.h>

enum { MAX_VALUES = 1 << 26, MAX_DRAWING_MB = 4 };

static bool is_made_of(const sn_value *value, const char *letters)
{
    return value->kind == SN_SCALAR && *value->text && !value->text[strspn(value->text, letters)];
}

static bool is_drawing(const sn_value *value)
{
    return value->kind == SN_LIST && sn_value_length(value) && is_made_of(sn_value_item(value, 0), "#.");
}

/* It holds only # and . in lines, perhaps as UTF-16. */
static bool is_drawing_file(const char *file)
{
    char start[4096];
    const size_t length = sn_read_start(file, start, sizeof start);
    for (size_t i = 0; i < length; i++) {
        if (!strchr("#. \r\n\xEF\xBB\xBF\xFE\xFF", start[i])) {
            return false;
        }
    }
    return memchr(start, '#', length) != NULL;
}

typedef enum form { NUMBERS, SIGNS, DRAWING, NUMBERS_FILE, DRAWING_FILE, PICTURE_FILE } form;

static form form_of(sn_scenario *scenario, const char *path)
{
    const sn_value *value = sn_peek(scenario, path);
    if (!value || is_made_of(value, "+-")) {
        return value ? SIGNS : NUMBERS;
    }
    if (value->array) {
        return NUMBERS_FILE;
    }
    const char *file = sn_file_if_any(scenario, path);
    if (file) {
        return sn_is_picture(file) ? PICTURE_FILE : is_drawing_file(file) ? DRAWING_FILE : NUMBERS_FILE;
    }
    if (value->kind == SN_SCALAR && g_regex_match_simple("\\w\\.[A-Za-z]{2}", value->text, G_REGEX_RAW, 0)) {
        sn_file(scenario, path); /* which says that there is no such file */
    }
    return is_drawing(value) ? DRAWING : NUMBERS;
}

/* Lines of two letters, the first of which is black. */
static sn_picture *read_lines(sn_scenario *scenario, const char *path, const sn_value *value, const char *letters)
{
    const bool several = value->kind == SN_LIST;
    const size_t height = several ? sn_value_length(value) : 1;
    const size_t width = strlen((several ? sn_value_item(value, 0) : value)->text);
    if (width * height > SN_MAX_PIXELS) {
        sn_reject(scenario, path, "%s is %zu by %zu; use at most %d pixels", path, width, height, SN_MAX_PIXELS);
        return NULL;
    }
    g_autofree sn_picture *picture = sn_picture_new((uint32_t)width, (uint32_t)height);
    for (size_t row = 0; row < height; row++) {
        const sn_value *line = several ? sn_value_item(value, row) : value;
        if (!is_made_of(line, letters) || strlen(line->text) != width) {
            sn_reject_at(scenario, line->where,
                         "%s: line %zu is not like the first; write %zu of # (black) and . (white), %s", path, row,
                         width, sn_peek(scenario, path) == value ? "in quotes" : "and keep one drawing to a file");
            return NULL;
        }
        for (size_t x = 0; x < width; x++) {
            picture->grey[row * width + x] = line->text[x] == *letters ? SN_BLACK_PIXEL : SN_WHITE_PIXEL;
        }
    }
    return g_steal_pointer(&picture);
}

static sn_picture *read_drawing_file(sn_scenario *scenario, const char *path, const char *file)
{
    g_autofree char *text = sn_read_text(file, MAX_DRAWING_MB, "scale the drawing down", &scenario->error);
    if (!text) {
        sn_reject(scenario, path, "%s is not text; save it as UTF-8", file);
        return NULL;
    }
    g_autoptr(sn_value) drawing = sn_value_new(SN_LIST, (sn_where){file, 0});
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), strchr(text, '\n') ? "\n" : "\r", -1);
    for (int i = 0; lines[i]; i++) {
        if (*g_strstrip(lines[i]) || sn_value_length(drawing)) {
            sn_value *line = sn_value_new(SN_SCALAR, (sn_where){file, i + 1});
            line->text = g_strdup(lines[i]);
            g_ptr_array_add(drawing->items, line);
        }
    }
    if (!is_drawing(drawing)) {
        sn_reject(scenario, path, "%s is no drawing; write lines of # (black) and . (white), with no blanks", file);
        return NULL;
    }
    return read_lines(scenario, path, drawing, "#.");
}

static bool is_light(uint8_t grey)
{
    return grey > SN_WHITE_PIXEL / 2;
}

static sn_picture *read_picture_file(sn_scenario *scenario, const char *file)
{
    g_autofree sn_picture *picture = sn_picture_read(file, scenario->format == 1, &scenario->error);
    for (size_t pixel = 0; picture && pixel < sn_picture_pixels(picture); pixel++) {
        if (is_light(picture->grey[pixel]) != is_light(picture->grey[0]) || scenario->format == 1) {
            return g_steal_pointer(&picture);
        }
    }
    sn_reject_at(scenario, (sn_where){file, 0},
                 "the picture is blank, since every pixel is nearer to %s; raise its contrast",
                 picture && is_light(picture->grey[0]) ? "white" : "black");
    return NULL;
}

static sn_picture *read_picture(sn_scenario *scenario, const char *path, form kind)
{
    const sn_value *value = sn_raw(scenario, path);
    if (kind == SIGNS || kind == DRAWING) {
        return read_lines(scenario, path, value, kind == DRAWING ? "#." : "-+");
    }
    const char *file = sn_file(scenario, path);
    sn_picture *picture = !file                  ? NULL
                          : kind == PICTURE_FILE ? read_picture_file(scenario, file)
                                                 : read_drawing_file(scenario, path, file);
    if (picture) {
        sn_reading *reading = sn_reading_of(scenario, path);
        reading->shape[0] = picture->height;
        reading->shape[1] = picture->width;
        reading->orientation = "rows of pixels, from the top";
    }
    return picture;
}

static bool make_room(sn_scenario *scenario, const char *path, sn_patterns *patterns)
{
    if ((double)patterns->count * (double)patterns->length > MAX_VALUES) {
        sn_reject(scenario, path, "%s has %zu rows of %zu values; use at most %d values in all", path, patterns->count,
                  patterns->length, MAX_VALUES);
        return false;
    }
    patterns->values = sn_new(scenario, double, patterns->count * patterns->length);
    return true;
}

/* The first pattern sets the size, and the others must have it. Returns this one's place; NULL after a fault. */
static double *place_of(sn_scenario *scenario, const char *item, size_t index, size_t width, size_t height,
                        bool is_picture, sn_patterns *patterns)
{
    if (index == 0) {
        patterns->length = width * height;
        patterns->width = is_picture ? (uint32_t)width : 0;
        make_room(scenario, item, patterns);
    }
    const size_t first_width = patterns->width ? patterns->width : patterns->length;
    if (width != first_width || width * height != patterns->length) {
        sn_reject(scenario, item, "%s is %zu by %zu, but the first is %zu by %zu; make them one size", item, width,
                  height, first_width, patterns->length / SN_MAX(first_width, 1));
    }
    return sn_failed(scenario) ? NULL : patterns->values + index * patterns->length;
}

/* Returns how many pixels are grey. */
static size_t add_picture(sn_scenario *scenario, const char *item, form kind, size_t index, sn_patterns *patterns)
{
    g_autofree sn_picture *picture = read_picture(scenario, item, kind);
    double *values =
        picture ? place_of(scenario, item, index, picture->width, picture->height, kind != SIGNS, patterns) : NULL;
    size_t greys = 0;
    for (size_t pixel = 0; values && pixel < patterns->length; pixel++) {
        values[pixel] = is_light(picture->grey[pixel]) ? 1 : -1;
        greys += picture->grey[pixel] != SN_BLACK_PIXEL && picture->grey[pixel] != SN_WHITE_PIXEL;
    }
    return greys;
}

/* In a list, a vector is a pattern and a matrix is a picture. */
static void add_numbers(sn_scenario *scenario, const char *item, size_t index, sn_patterns *patterns)
{
    const sn_matrix *matrix = sn_numbers(scenario, item);
    if (!matrix || matrix->layers > 1) {
        sn_reject(scenario, item, "%s is a stack, but an item of a list is one pattern; name it alone, with no list",
                  item);
        return;
    }
    const bool is_vector = matrix->rows == 1 || matrix->columns == 1;
    const size_t width = is_vector ? matrix->count : matrix->columns;
    double *values = place_of(scenario, item, index, width, matrix->count / width, !is_vector, patterns);
    if (values) {
        memcpy(values, matrix->values, matrix->count * sizeof *values);
    }
}

static void read_items(sn_experiment *experiment, const char *path, bool several, sn_patterns *patterns)
{
    sn_scenario *scenario = experiment->scenario;
    patterns->count = several ? sn_value_length(sn_peek(scenario, path)) : 1;
    size_t greys = 0;
    for (size_t i = 0; i < patterns->count && !sn_failed(scenario); i++) {
        const char *item = several ? sn_format(scenario, "%s.%zu", path, i) : path;
        const form kind = form_of(scenario, item);
        if (kind == NUMBERS_FILE) {
            add_numbers(scenario, item, i, patterns);
        } else if (kind != NUMBERS) {
            greys += add_picture(scenario, item, kind, i, patterns);
        } else {
            sn_reject(scenario, item,
                      "%s is not like the first; write each as signs such as ++--, or each as a picture or a file",
                      item);
        }
    }
    if (greys) {
        sn_note(experiment, "%s has %zu grey or coloured pixels; each counts as black or white, whichever is nearer.",
                path, greys);
    }
}

/* A column is one pattern, and each layer of a stack is a picture. */
static void read_numbers(sn_experiment *experiment, const char *path, sn_patterns *patterns)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *matrix = sn_numbers(scenario, path);
    if (!matrix) {
        return;
    }
    if (matrix->stacks > 1) {
        sn_reject(scenario, path, "%s has four axes; give a row or a matrix for each pattern", path);
    }
    const size_t parts = matrix->imaginary ? 2 : 1;
    if (parts > experiment->plan.width) {
        sn_reject(scenario, path, "%s is complex, but the rule is real; give real numbers, or use rule complex", path);
    }
    patterns->count = matrix->layers > 1 || matrix->columns == 1 ? matrix->layers : matrix->rows;
    patterns->length = parts * matrix->count / patterns->count;
    patterns->width = matrix->layers > 1 ? (uint32_t)(parts * matrix->columns) : 0;
    if (!make_room(scenario, path, patterns)) {
        return;
    }
    for (size_t i = 0; i < matrix->count; i++) {
        patterns->values[parts * i] = matrix->values[i];
        if (matrix->imaginary) {
            patterns->values[parts * i + 1] = matrix->imaginary[i];
        }
    }
}

static void write_booleans_as_signs(sn_value *value)
{
    for (size_t i = 0; i < sn_value_length(value); i++) {
        sn_value *item = sn_value_item(value, i);
        const bool is_true = item->text && g_ascii_strcasecmp(item->text, "true") == 0;
        if (is_true || (item->text && g_ascii_strcasecmp(item->text, "false") == 0)) {
            g_free(item->text);
            item->text = g_strdup(is_true ? "1" : "-1");
        }
        write_booleans_as_signs(item);
    }
}

bool sn_read_patterns(sn_experiment *experiment, const char *path, sn_patterns *patterns)
{
    sn_scenario *scenario = experiment->scenario;
    const form kind = form_of(scenario, path);
    if (kind != NUMBERS && kind != NUMBERS_FILE) {
        read_items(experiment, path, false, patterns);
    } else if (kind == NUMBERS && form_of(scenario, sn_format(scenario, "%s.0", path)) != NUMBERS) {
        read_items(experiment, path, true, patterns);
    } else {
        write_booleans_as_signs(sn_peek(scenario, path));
        read_numbers(experiment, path, patterns);
    }
    return !sn_failed(scenario);
}

bool sn_bits_as_signs(sn_experiment *experiment, const char *path, sn_patterns *patterns)
{
    const size_t count = patterns->count * patterns->length;
    double white = 0;
    bool has_black = false;
    for (size_t i = 0; i < count; i++) {
        const double value = patterns->values[i];
        white = white == 0 ? value : white;
        has_black |= value == 0;
        if (value != 0 && (value != white || (white != 1 && white != SN_WHITE_PIXEL))) {
            return false;
        }
    }
    if (!has_black || white == 0) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        patterns->values[i] = patterns->values[i] == 0 ? -1 : 1;
    }
    sn_note(experiment, "%s holds only 0 and %.0f, which are taken as -1 (black) and +1 (white).", path, white);
    return true;
}

void sn_trial_for_each(sn_experiment *experiment, size_t count, const char *cases)
{
    sn_scenario *scenario = experiment->scenario;
    sn_default(scenario, "trials", "%zu", count);
    const size_t trials = (size_t)sn_number(scenario, "trials");
    if (trials % count) {
        sn_reject(scenario, "trials",
                  "trials is %zu, but there are %zu %s, a trial each; remove trials, or make it a multiple of %zu "
                  "(--trial N runs one alone)",
                  trials, count, cases, count);
    } else if (trials > count && count > 1) {
        sn_note(experiment, "The trials go through the %zu %s %zu times.", count, cases, trials / count);
    }
}
