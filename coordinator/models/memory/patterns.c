#include "models/memory/patterns.h"

#include "pictures/picture.h"

#include <string.h>

enum { MAX_VALUES = 1 << 26 };

static bool is_made_of(const sn_value *value, const char *letters)
{
    return value->kind == SN_SCALAR && *value->text && !value->text[strspn(value->text, letters)];
}

static bool is_drawing(const sn_value *value)
{
    return value->kind == SN_LIST && sn_value_length(value) && is_made_of(sn_value_item(value, 0), "#.");
}

static bool is_file(const sn_value *value)
{
    return value->kind == SN_SCALAR && sn_is_picture_name(value->text);
}

static bool is_pattern(const sn_value *value)
{
    return is_file(value) || is_drawing(value) || is_made_of(value, "+-");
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
            sn_fail_at(&scenario->error, SN_BAD_INPUT, line->where,
                       "%s: line %zu is not like the first; write %zu of # (black) and . (white), in quotes", path, row,
                       width);
            return NULL;
        }
        for (size_t x = 0; x < width; x++) {
            picture->grey[row * width + x] = line->text[x] == *letters ? SN_BLACK_PIXEL : SN_WHITE_PIXEL;
        }
    }
    return g_steal_pointer(&picture);
}

static sn_picture *read_picture(sn_scenario *scenario, const char *path)
{
    const sn_value *value = sn_raw(scenario, path);
    if (!is_pattern(value)) {
        sn_reject(scenario, path, "%s is not like the first; write each as signs such as ++--, or each as a picture",
                  path);
        return NULL;
    }
    if (!is_file(value)) {
        return read_lines(scenario, path, value, is_drawing(value) ? "#." : "-+");
    }
    const char *file = sn_file(scenario, path);
    return file ? sn_picture_read(file, &scenario->error) : NULL;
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

static void read_pictures(sn_experiment *experiment, const char *path, bool several, sn_patterns *patterns)
{
    sn_scenario *scenario = experiment->scenario;
    patterns->count = several ? sn_value_length(sn_peek(scenario, path)) : 1;
    size_t greys = 0;
    for (size_t i = 0; i < patterns->count; i++) {
        const char *item = several ? sn_format(scenario, "%s.%zu", path, i) : path;
        g_autofree sn_picture *picture = read_picture(scenario, item);
        if (!picture) {
            return;
        }
        if (i == 0) {
            patterns->length = sn_picture_pixels(picture);
            patterns->width = is_made_of(sn_peek(scenario, item), "+-") ? 0 : picture->width;
            if (!make_room(scenario, path, patterns)) {
                return;
            }
        }
        const size_t width = patterns->width ? patterns->width : patterns->length;
        if (picture->width != width || sn_picture_pixels(picture) != patterns->length) {
            sn_reject(scenario, item, "%s is %u by %u, but the first is %zu by %zu; make them one size", item,
                      picture->width, picture->height, width, patterns->length / SN_MAX(width, 1));
            return;
        }
        for (size_t pixel = 0; pixel < patterns->length; pixel++) {
            patterns->values[i * patterns->length + pixel] = picture->grey[pixel] > SN_WHITE_PIXEL / 2 ? 1 : -1;
            greys += picture->grey[pixel] != SN_BLACK_PIXEL && picture->grey[pixel] != SN_WHITE_PIXEL;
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
    if (parts > sn_rule_shown(experiment->rule)) {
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

bool sn_read_patterns(sn_experiment *experiment, const char *path, sn_patterns *patterns)
{
    const sn_value *value = sn_peek(experiment->scenario, path);
    if (value && is_pattern(value)) {
        read_pictures(experiment, path, false, patterns);
    } else if (value && value->kind == SN_LIST && sn_value_length(value) && is_pattern(sn_value_item(value, 0))) {
        read_pictures(experiment, path, true, patterns);
    } else {
        read_numbers(experiment, path, patterns);
    }
    return !sn_failed(experiment->scenario);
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
