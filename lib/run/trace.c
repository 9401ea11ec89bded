#include "run/trace.h"

#include "formats/npy.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PLACE_COLUMNS = 3 }; /* trial, slot and node */
enum { BUFFER = 1 << 16, LONGEST_ROW = (SN_MAX_TRACE_COLUMNS + 5) * (SN_NUMBER_ROOM + 1) };

struct sn_trace {
    const sn_experiment *experiment;
    sn_trace_output out;
    pthread_mutex_t lock;
    uint32_t head;       /* the trial whose turn it is */
    uint64_t head_bytes; /* of its rows so far */
    int spill;
    off_t spilled;
    size_t waiting; /* pieces in the spill file */
};

typedef struct piece {
    off_t offset;
    size_t length;
} piece;

struct sn_trace_part {
    sn_trace *trace;
    uint32_t trial;
    GArray *pieces;
    size_t used;
    char text[BUFFER];
};

const char *sn_trace_name(const sn_experiment *experiment)
{
    return experiment->binary_trace ? "trace.npy" : "trace.csv";
}

json_t *sn_trace_columns(const sn_experiment *experiment)
{
    json_t *names = json_pack("[sss]", "trial", "slot", "node");
    for (size_t column = 0; experiment->trace_columns[column]; column++) {
        json_array_append_new(names, json_string(experiment->trace_columns[column]));
    }
    json_array_append_new(names, json_string("age"));
    return names;
}

void sn_trace_header(const sn_experiment *experiment, GString *text)
{
    g_autoptr(json_t) names = sn_trace_columns(experiment);
    const size_t count = json_array_size(names);
    if (experiment->binary_trace) {
        char header[SN_NPY_HEADER];
        sn_npy_header(header, (size_t[]){0, count}, 2, false);
        g_string_append_len(text, header, sizeof header);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(text, "%s%c", json_string_value(json_array_get(names, i)), i + 1 < count ? ',' : '\n');
    }
}

size_t sn_trace_width(const sn_experiment *experiment)
{
    return PLACE_COLUMNS + sn_trace_column_count(experiment) + 1;
}

sn_trace *sn_trace_new(const sn_experiment *experiment, uint32_t first_trial, sn_trace_output output)
{
    const sn_trace trace = {experiment, output, PTHREAD_MUTEX_INITIALIZER, .head = first_trial, .spill = -1};
    return g_memdup2(&trace, sizeof trace);
}

void sn_trace_free(sn_trace *trace)
{
    if (trace->spill >= 0) {
        close(trace->spill);
    }
    g_free(trace);
}

sn_status sn_trace_copy(sn_trace *trace, const char *rows, size_t length, sn_error *err)
{
    return trace->out.write(trace->out.context, rows, length, err);
}

sn_trace_part *sn_trace_begin(sn_trace *trace, uint32_t trial)
{
    sn_trace_part *part = g_new(sn_trace_part, 1);
    part->trace = trace;
    part->trial = trial;
    part->pieces = g_array_new(false, false, sizeof(piece));
    part->used = 0;
    return part;
}

static sn_status spill_failed(const sn_trace *trace, sn_error *err)
{
    return sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, or lower record.trials",
                   sn_trace_name(trace->experiment));
}

static sn_status spill(sn_trace_part *part, sn_error *err)
{
    sn_trace *trace = part->trace;
    if (trace->spill < 0 && trace->out.folder) {
        g_autofree char *name = g_build_filename(trace->out.folder, "trace.XXXXXX", NULL);
        trace->spill = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
        g_unlink(name);
    } else if (trace->spill < 0) {
        trace->spill = memfd_create("trace", MFD_CLOEXEC);
    }
    const piece next = {trace->spilled, part->used};
    for (size_t done = 0; done < next.length;) {
        const ssize_t written = pwrite(trace->spill, part->text + done, next.length - done, next.offset + (off_t)done);
        if (written < 0) {
            return spill_failed(trace, err);
        }
        done += (size_t)written;
    }
    g_array_append_val(part->pieces, next);
    trace->spilled += (off_t)next.length;
    trace->waiting++;
    return SN_OK;
}

static sn_status read_piece(const sn_trace_part *part, size_t index, char *text, sn_error *err)
{
    const piece next = g_array_index(part->pieces, piece, index);
    return pread(part->trace->spill, text, next.length, next.offset) == (ssize_t)next.length
               ? SN_OK
               : spill_failed(part->trace, err);
}

/* A trial that starts again gives the same rows, so those that the output has are skipped. */
static sn_status write_new(sn_trace *trace, const char *text, size_t length, sn_error *err)
{
    const size_t known = SN_MIN(length, trace->out.partial - trace->head_bytes);
    trace->head_bytes += length;
    trace->out.partial += length - known;
    return trace->out.write(trace->out.context, text + known, length - known, err);
}

static sn_status write_out(sn_trace_part *part, sn_error *err)
{
    sn_trace *trace = part->trace;
    for (size_t i = 0; i < part->pieces->len; i++) {
        const piece next = g_array_index(part->pieces, piece, i);
        char text[BUFFER];
        if (read_piece(part, i, text, err) != SN_OK || write_new(trace, text, next.length, err) != SN_OK) {
            return err->status;
        }
    }
    trace->waiting -= part->pieces->len;
    trace->spilled = trace->waiting ? trace->spilled : 0;
    g_array_set_size(part->pieces, 0);
    return write_new(trace, part->text, part->used, err);
}

static sn_status flush(sn_trace_part *part, bool may_spill, bool ends, sn_error *err)
{
    sn_trace *trace = part->trace;
    pthread_mutex_lock(&trace->lock);
    const sn_status status = part->trial == trace->head ? write_out(part, err) : may_spill ? spill(part, err) : SN_OK;
    if (ends) {
        trace->head++;
        trace->head_bytes = trace->out.partial = 0;
    }
    pthread_mutex_unlock(&trace->lock);
    part->used = 0;
    return status;
}

static char *write_text(char *at, const double *row, size_t width)
{
    const char *previous = NULL;
    for (size_t column = 0; column < width; column++) {
        /* Without delay the SIR seen is the true one, and its digits are there already. */
        char *after = previous && row[column] == row[column - 1] ? mempcpy(at, previous, (size_t)(at - 1 - previous))
                                                                 : sn_write_double(at, row[column]);
        *after = column + 1 < width ? ',' : '\n';
        previous = at;
        at = after + 1;
    }
    return at;
}

/* What is an empty field in text is the one NaN here, and -0 is 0, so that these bytes too are the same everywhere. */
static char *write_binary(char *at, const double *row, size_t width)
{
    for (size_t column = 0; column < width; column++) {
        const double value = isfinite(row[column]) ? row[column] + 0.0 : NAN;
        at = mempcpy(at, &value, sizeof value);
    }
    return at;
}

sn_status sn_trace_write(sn_trace_part *part, const sn_frame *frame, uint32_t lane, sn_error *err)
{
    const sn_experiment *experiment = part->trace->experiment;
    const size_t width = sn_trace_width(experiment);
    double row[PLACE_COLUMNS + SN_MAX_TRACE_COLUMNS + 1] = {part->trial, frame->slot};
    sn_trace_network(experiment, frame, lane, row + PLACE_COLUMNS);
    for (uint32_t node = 0; node < frame->nodes; node++) {
        if (part->used + LONGEST_ROW > BUFFER && flush(part, true, false, err) != SN_OK) {
            return err->status;
        }
        row[PLACE_COLUMNS - 1] = node;
        experiment->model->trace_row(experiment, frame, node, lane, row + PLACE_COLUMNS);
        row[width - 1] = sn_frame_at(frame, frame->age, 0, node, lane);
        char *at = stpcpy(part->text + part->used, part->trace->out.prefix);
        at = experiment->binary_trace ? write_binary(at, row, width) : write_text(at, row, width);
        part->used = (size_t)(at - part->text);
    }
    return SN_OK;
}

static sn_status finish(sn_trace_part *part, bool ends, sn_error *err)
{
    const sn_status status = flush(part, false, ends, err);
    g_array_unref(part->pieces);
    g_free(part);
    return status;
}

sn_status sn_trace_end(sn_trace_part *part, sn_error *err)
{
    return finish(part, true, err);
}

void sn_trace_abandon(sn_trace_part *part)
{
    if (part) {
        finish(part, false, &(sn_error){0}); /* the run is failing already, for a cause of its own */
    }
}

uint64_t sn_trace_partial_bytes(sn_trace *trace)
{
    pthread_mutex_lock(&trace->lock);
    const uint64_t bytes = trace->out.partial;
    pthread_mutex_unlock(&trace->lock);
    return bytes;
}

bool sn_trace_save_parts(sn_trace_part *const *parts, uint32_t count, sn_checkpoint *checkpoint, sn_error *err)
{
    enum { MOST_PIECES = (256 << 20) / BUFFER };
    if (count && flush(parts[0], true, false, err) == SN_OK) {
        sn_checkpoint_put(checkpoint, "trace", 0, &parts[0]->trace->head_bytes, sizeof(uint64_t));
    }
    size_t pieces = 0;
    for (uint32_t i = 1; i < count; i++) {
        const sn_trace_part *part = parts[i];
        if ((pieces += part->pieces->len) > MOST_PIECES) {
            return false;
        }
        g_autofree char *rows = g_malloc((part->pieces->len + (size_t)1) * BUFFER);
        size_t length = 0;
        for (size_t p = 0; p < part->pieces->len && read_piece(part, p, rows + length, err) == SN_OK; p++) {
            length += g_array_index(part->pieces, piece, p).length;
        }
        memcpy(rows + length, part->text, part->used);
        sn_checkpoint_put(checkpoint, "trace", i, rows, length + part->used);
    }
    return err->status == SN_OK;
}

sn_status sn_trace_restore_parts(sn_trace_part *const *parts, uint32_t count, const sn_checkpoint *checkpoint,
                                 sn_error *err)
{
    if (count) {
        sn_checkpoint_take(checkpoint, "trace", 0, &parts[0]->trace->head_bytes, sizeof(uint64_t), err);
    }
    for (uint32_t i = 1; i < count && err->status == SN_OK; i++) {
        GBytes *rows = sn_checkpoint_part(checkpoint, "trace", i);
        if (!rows) {
            return sn_checkpoint_misfit(err);
        }
        for (size_t done = 0; done < g_bytes_get_size(rows) && err->status == SN_OK; done += BUFFER) {
            parts[i]->used = SN_MIN(g_bytes_get_size(rows) - done, BUFFER);
            memcpy(parts[i]->text, (const char *)g_bytes_get_data(rows, NULL) + done, parts[i]->used);
            flush(parts[i], true, false, err);
        }
    }
    return err->status;
}
