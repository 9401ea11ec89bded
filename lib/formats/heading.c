#include "formats/heading.h"

#include <string.h>

/* Excel's plain CSV has the micro and degree signs in Latin-1. */
static const sn_table_unit units[] = {
    {"ms", "ms|msec|msecs|millisecond|milliseconds|millis", SN_A_TIME, "ms", 1, 1},
    {"s", "s|sec|secs|second|seconds", SN_A_TIME, "ms", 1e3, 1},
    {"us", "us|\u00B5s|\u03BCs|\xB5s|usec|usecs|microsecond|microseconds|micros", SN_A_TIME, "ms", 1, 1e3},
    {"ns", "ns|nsec|nanosecond|nanoseconds", SN_A_TIME, "ms", 1, 1e6},
    {"slots", "slots", SN_A_TIME, "slots", 1, 1},
    {"m", "m|metre|metres|meter|meters", SN_A_LENGTH, "m", 1, 1},
    {"km", "km|kilometres|kilometers", SN_A_LENGTH, "m", 1e3, 1},
    {"cm", "cm", SN_A_LENGTH, "m", 1, 100},
    {"mm", "mm", SN_A_LENGTH, "m", 1, 1e3},
    {"ft", "ft|feet", SN_A_LENGTH, "m", 0.3048, 1},
    {"miles", "mi|miles", SN_A_LENGTH, "m", 1609.344, 1},
    {"degrees", "deg|degree|degrees|\u00B0|\xB0", SN_AN_ANGLE, "degrees", 1, 1},
    {"radians", "rad|radians", SN_AN_ANGLE, "degrees", 180, G_PI},
    {"dB", "db|decibels", SN_A_RATIO, "dB", 1, 1},
    {"linear", "lin|linear", SN_A_RATIO, "linear", 1, 1},
    {"W", "w|watt|watts", SN_A_POWER, "W", 1, 1},
    {"mW", "mw|milliwatts", SN_A_POWER, "mW", 1, 1},
    {"uW", "uw|\u00B5w|\u03BCw|\xB5w", SN_A_POWER, "mW", 1, 1e3},
    {"nW", "nw", SN_A_POWER, "mW", 1, 1e6},
    {"pW", "pw", SN_A_POWER, "mW", 1, 1e9},
    {"dBm", "dbm", SN_A_POWER, "dBm", 1, 1},
    {"dBW", "dbw", SN_A_POWER, "dBW", 1, 1},
    {"fraction", "fraction", SN_A_SHARE, "fraction", 1, 1},
    {"%", "%|pct|percent", SN_A_SHARE, "fraction", 1, 100},
    {"Hz", "hz", SN_A_FREQUENCY, "Hz", 1, 1},
};

const sn_table_unit *sn_unit_named(sn_cell text)
{
    for (size_t i = 0; i < SN_COUNT(units); i++) {
        if (sn_cell_is(text, units[i].words)) {
            return &units[i];
        }
    }
    return NULL;
}

/* The length of the mark between words that ends the text, or 0. East Asian keyboards write wide brackets. */
static size_t last_mark(sn_cell text)
{
    const char *end = text.text + text.length;
    if (text.length >= 3 && (memcmp(end - 3, "\uFF08", 3) == 0 || memcmp(end - 3, "\uFF09", 3) == 0)) {
        return 3;
    }
    return text.length && strchr(" \t_-.,;:=/()[]", end[-1]);
}

static void trim_marks(sn_cell *text)
{
    while (last_mark(*text)) {
        text->length -= last_mark(*text);
    }
}

/* Takes the last word off the text, with the marks around it. */
static sn_cell take_word(sn_cell *text)
{
    trim_marks(text);
    const size_t end = text->length;
    while (text->length && !last_mark(*text)) {
        if (text->text[--text->length] == '%') { /* as in Loss% */
            break;
        }
    }
    const sn_cell word = {text->text + text->length, end - text->length};
    trim_marks(text);
    return word;
}

static sn_cell last_word(sn_cell text)
{
    return take_word(&text);
}

sn_heading sn_heading_of(sn_cell cell, const sn_wanted *wanted)
{
    sn_cell name = cell;
    if (sn_cell_is(take_word(&name), "avg|average|mean|median") && name.length) { /* as in delay_us_avg */
        cell = name;
    }
    name = cell;
    const sn_cell word = take_word(&name);
    const sn_table_unit *unit = sn_unit_named(word);
    for (size_t length = 2; !unit && wanted->headings && length <= 3 && length < cell.length; length++) {
        name.length = cell.length - length; /* as in delayMs */
        unit = sn_cell_is(name, wanted->headings) ? sn_unit_named((sn_cell){cell.text + name.length, length}) : NULL;
    }
    const sn_table_unit *own = wanted->unit ? sn_unit_named(sn_cell_of(wanted->unit)) : NULL;
    const bool amount = name.length && cell.text[name.length] == ' ' && word.text == cell.text + name.length + 1 &&
                        sn_cell_is_value(last_word(name));                            /* "every 10 s" */
    if (!unit || amount || (cell.length == 1 && !(own && own->kind == unit->kind))) { /* a lone w is a weight */
        return (sn_heading){cell, cell, word};
    }
    if (sn_cell_is(last_word(name), "in")) {
        take_word(&name);
    }
    return (sn_heading){cell, name, last_word(name), unit};
}

bool sn_heading_is(sn_heading heading, const char *words)
{
    return words && (sn_cell_is(heading.name, words) || sn_cell_is(heading.whole, words));
}

sn_fit sn_heading_fit(sn_cell cell, const sn_wanted *wanted)
{
    const sn_heading heading = sn_heading_of(cell, wanted);
    if (sn_heading_is(heading, wanted->headings)) {
        return SN_FITS;
    }
    /* mean_delay is a delay, but noise_power is no starting power. */
    if (wanted->headings && wanted->form != SN_FORM_VECTOR && sn_cell_is(heading.last_word, wanted->headings) &&
        !sn_heading_is(heading, wanted->foreign)) {
        return SN_FITS_IN_PART;
    }
    return sn_heading_is(heading, wanted->headings ? "value" : "value|weight") ? SN_FITS_ANY_KEY : SN_NO_FIT;
}

sn_role sn_corner_role(sn_cell corner)
{
    static const char *const words[] = {
        [SN_RECEIVERS] = "rx|receiver|receivers|to|dst|dest|destination|target",
        [SN_TRANSMITTERS] = "tx|transmitter|transmitters|from|src|source|sender|senders",
        [SN_MOBILES] = "mobile|mobiles|ue|user|users",
        [SN_SITES] = "site|sites|bs|basestation|cell|ap|enb|gnb",
    };
    sn_cell first = {corner.text, 0};
    while (first.length < corner.length && !strchr("/\\(", corner.text[first.length])) {
        first.length++;
    }
    if (sn_cell_is(last_word(first), "id|name|node")) {
        take_word(&first);
    }
    for (sn_role role = SN_RECEIVERS; role <= SN_SITES; role++) {
        if (sn_cell_is(first, words[role])) {
            return role;
        }
    }
    return SN_UNSTATED;
}

bool sn_heads_labels(sn_cell cell, const sn_wanted *wanted)
{
    if (sn_cell_is(cell, "id|index|node|link|name|label|rx|receiver|rx/tx|rx\\tx|unnamed:0")) {
        return true;
    }
    if (wanted->form == SN_FORM_ANY) {
        return false;
    }
    const sn_role role = sn_corner_role(cell);
    if (wanted->form == SN_FORM_SQUARE || wanted->form == SN_FORM_LINKS) {
        return role == SN_RECEIVERS || role == SN_TRANSMITTERS;
    }
    return (role || sn_cell_is(last_word(cell), "id|name|city|neuron")) && !sn_heading_fit(cell, wanted);
}

sn_coordinate sn_heading_axis(sn_cell cell, const sn_wanted *wanted)
{
    static const char *const words[] = {
        [SN_X] = "x|east|easting|xcoord|xpos",
        [SN_Y] = "y|north|northing|ycoord|ypos",
        [SN_LONGITUDE] =
            "lon|long|lng|longitude|longitud|longitudine|l\u00E4nge|l\xE4nge|l\u00E4ngengrad|l\xE4ngengrad",
        [SN_LATITUDE] = "lat|latitude|latitud|latitudine|breite|breitengrad",
    };
    sn_heading heading = sn_heading_of(cell, wanted);
    while (sn_cell_is(heading.last_word, "dd|dec|decimal|wgs84|wgs|84")) { /* as in LAT_DD */
        take_word(&heading.name);
        heading.last_word = last_word(heading.name);
    }
    for (sn_coordinate axis = SN_X; axis <= SN_LATITUDE; axis++) {
        if (sn_heading_is(heading, words[axis]) || sn_cell_is(heading.last_word, words[axis])) {
            return axis;
        }
    }
    return SN_NO_AXIS;
}
