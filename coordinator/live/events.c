#include "live/events.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <xxhash.h>

enum { CHECK_DIGITS = 8, COUNTS = 4, FIXED_NUMBERS = 6, MOST_NUMBERS = FIXED_NUMBERS + 2 * SN_MAX_WIDTH };

static const char *const kinds[SN_EVENT_KINDS] = {"slot", "board", "update", "ask", "answer", "join", "leave"};

sn_live_event sn_event_of(sn_event_kind kind, int32_t slot, int32_t node)
{
    sn_live_event event = {
        .kind = kind, .trial = -1, .slot = slot, .node = node, .board = -1, .time_ms = NAN, .age = NAN};
    for (size_t c = 0; c < SN_MAX_WIDTH; c++) {
        event.seen[c] = event.state[c] = NAN;
    }
    return event;
}

/* The caller frees it. */
static char *column_name(const sn_event_file *file, const char *name, size_t component)
{
    if (component == 0) {
        return g_strdup(name);
    }
    return file->is_complex ? g_strconcat(name, "_im", NULL) : g_strdup_printf("%s_%zu", name, component);
}

static char *header(const sn_event_file *file)
{
    GString *text = g_string_new("event,trial,slot,node,board,time_ms,age,");
    for (size_t c = 0; c < file->width; c++) {
        g_autofree char *seen = column_name(file, "seen", c);
        g_autofree char *state = column_name(file, "state", c);
        g_string_append_printf(text, "%s,%s,", seen, state);
    }
    return g_string_free(g_string_append(text, "check\n"), false);
}

static void write_check(char *to, const char *row, size_t length, uint64_t line)
{
    const uint64_t hash = XXH3_64bits_withSeed(row, length, line);
    for (int i = 0; i < CHECK_DIGITS; i++) {
        to[i] = "0123456789abcdef"[hash >> 4 * i & 15];
    }
}

sn_status sn_events_create(sn_event_file *file, const sn_experiment *experiment, const char *folder, sn_error *err)
{
    *file = (sn_event_file){.width = experiment->plan.width, .is_complex = experiment->is_complex, .line = 1};
    if (sn_file_open(&file->stream, folder, SN_EVENTS_FILE, err) != SN_OK) {
        return err->status;
    }
    g_autofree char *names = header(file);
    return sn_file_write(&file->stream, names, strlen(names), err);
}

static char *append_number(char *end, double value)
{
    end = sn_write_double(end, value);
    *end = ',';
    return end + 1;
}

sn_status sn_events_write(sn_event_file *file, const sn_live_event *event, sn_error *err)
{
    char row[(MOST_NUMBERS + 2) * (SN_NUMBER_ROOM + 1)];
    char *end = stpcpy(row, kinds[event->kind]);
    const int64_t counts[] = {event->trial, event->slot, event->node, event->board};
    for (size_t i = 0; i < SN_COUNT(counts); i++) {
        *end++ = ',';
        end = counts[i] < 0 ? end : sn_write_integer(end, counts[i]);
    }
    *end++ = ',';
    end = append_number(append_number(end, event->time_ms), event->age);
    for (size_t c = 0; c < file->width; c++) {
        end = append_number(append_number(end, event->seen[c]), event->state[c]);
    }
    write_check(end, row, (size_t)(end - row), ++file->line);
    end[CHECK_DIGITS] = '\n';
    return sn_file_write(&file->stream, row, (size_t)(end - row) + CHECK_DIGITS + 1, err);
}

sn_status sn_events_fail(const sn_event_file *file, sn_error *err, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return sn_fail(err, SN_FAILED, "%s:%" PRIu64 ": the record departs here: %s; replay an undamaged copy of the run",
                   file->stream.path, file->line, cause);
}

/* The first fields of the current row, as they were written. */
static GString *join_fields(const sn_event_file *file, size_t count)
{
    g_string_assign(file->row, sn_table_text(file->reader, 0));
    for (int column = 1; column < (int)count; column++) {
        g_string_append(g_string_append_c(file->row, ','), sn_table_text(file->reader, column));
    }
    return file->row;
}

sn_status sn_events_open(sn_event_file *file, const sn_experiment *experiment, const char *folder, sn_error *err)
{
    *file = (sn_event_file){.width = experiment->plan.width, .is_complex = experiment->is_complex, .line = 1};
    file->stream.path = g_build_filename(folder, SN_EVENTS_FILE, NULL);
    FILE *stream = fopen(file->stream.path, "re");
    if (!stream) {
        return sn_fail_at(err, SN_BAD_INPUT, (sn_where){file->stream.path, 0},
                          "%m; a free run, or one with guests, cannot be replayed without it");
    }
    file->reader = sn_table_from_stream(stream);
    file->row = g_string_new(NULL);
    g_autofree char *names = header(file);
    if (strcmp(g_string_append_c(join_fields(file, sn_table_width(file->reader)), '\n')->str, names) != 0) {
        return sn_events_fail(file, err, "this is not the header of a record for this model");
    }
    return SN_OK;
}

static bool parse_row(const sn_event_file *file, sn_live_event *event)
{
    const char *name = sn_table_text(file->reader, 0);
    sn_event_kind kind = 0;
    while (kind < SN_EVENT_KINDS && strcmp(name, kinds[kind]) != 0) {
        kind++;
    }
    const size_t numbers = FIXED_NUMBERS + 2 * file->width;
    double n[MOST_NUMBERS] = {0};
    for (size_t i = 0; i < numbers; i++) {
        const char *field = sn_table_text(file->reader, (int)i + 1);
        n[i] = i < COUNTS ? -1 : NAN;
        if ((*field && !sn_parse_number(field, &n[i])) ||
            (i < COUNTS && !(n[i] >= -1 && n[i] <= (i < 3 ? INT32_MAX - 1 : 0x1p53)))) {
            return false;
        }
    }
    *event = sn_event_of(kind, (int32_t)n[1], (int32_t)n[2]);
    event->trial = (int32_t)n[0];
    event->board = (int64_t)n[3];
    event->time_ms = n[4];
    event->age = n[5];
    for (size_t c = 0; c < file->width; c++) {
        event->seen[c] = n[FIXED_NUMBERS + 2 * c];
        event->state[c] = n[FIXED_NUMBERS + 2 * c + 1];
    }
    return kind < SN_EVENT_KINDS && sn_table_width(file->reader) >= numbers + 2;
}

bool sn_events_read(sn_event_file *file, sn_live_event *event, sn_error *err)
{
    if (!sn_table_next(file->reader)) {
        return false;
    }
    const size_t last = sn_table_width(file->reader) - 1;
    const GString *body = g_string_append_c(join_fields(file, last), ',');
    char check[CHECK_DIGITS + 1] = "";
    write_check(check, body->str, body->len, ++file->line);
    file->intact = strcmp(check, sn_table_text(file->reader, (int)last)) == 0;
    if (!parse_row(file, event)) {
        sn_events_fail(file, err, "this row is no event");
    }
    return err->status == SN_OK;
}

sn_status sn_events_confirm(const sn_event_file *file, const sn_live_event *recorded, const sn_live_event *recomputed,
                            sn_error *err)
{
    const struct {
        const char *name;
        const double *recorded, *recomputed;
        size_t width;
    } columns[] = {
        {"seen", recorded->seen, recomputed->seen, file->width},
        {"state", recorded->state, recomputed->state, file->width},
        {"age", &recorded->age, &recomputed->age, 1},
    };
    for (size_t i = 0; i < SN_COUNT(columns); i++) {
        for (size_t c = 0; c < columns[i].width; c++) {
            const double then = columns[i].recorded[c];
            const double now = columns[i].recomputed[c];
            if (then != now && (isfinite(then) || isfinite(now))) {
                g_autofree char *name = column_name(file, columns[i].name, c);
                return sn_events_fail(file, err, "node %d in slot %d has %s %.17g, but it recomputes as %.17g%s",
                                      recorded->node, recorded->slot, name, then, now,
                                      file->intact ? " (the row is intact, so the scenario or its data changed)" : "");
            }
        }
    }
    return file->intact ? SN_OK : sn_events_fail(file, err, "this row was changed, or one before it added or removed");
}

sn_status sn_events_close(sn_event_file *file, sn_error *err)
{
    if (file->reader) {
        g_clear_pointer(&file->reader, sn_table_close);
        g_string_free(file->row, true);
    }
    sn_file_close(&file->stream, err);
    g_clear_pointer(&file->stream.path, g_free);
    return err->status;
}
