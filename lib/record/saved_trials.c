/* A shard that is a range of trials keeps each one's whole result. Merging gives these to the pipeline in trial order,
 * in place of running the trials, so every sum and file comes out as if one process had run them all. */
#include "record/points.h"
#include "run/ranges.h"
#include "run/trace.h"

#include <xxhash.h>

void sn_saved_block(GString *to, const void *block, size_t length)
{
    const uint64_t checksum = XXH3_64bits(block, length);
    g_string_append_len(to, block, (gssize)length);
    g_string_append_len(to, (const char *)&checksum, sizeof checksum);
}

static bool read_block(FILE *file, void *block, size_t length)
{
    uint64_t checksum;
    return file && fread(block, 1, length, file) == length && fread(&checksum, sizeof checksum, 1, file) == 1 &&
           checksum == XXH3_64bits(block, length);
}

static void fail_damaged(const char *folder, const char *name, sn_error *err)
{
    sn_fail(err, SN_BAD_INPUT, "%s/%s is missing, cut short or damaged; remove that shard, and run it again", folder,
            name);
}

static void copy_trace(const sn_sink *shard, const sn_job *job, bool has_point_column, sn_error *err)
{
    enum { PIECE = 1 << 20 };
    const char *name = sn_trace_name(job->experiment);
    g_autoptr(json_t) summary = sn_complete_summary(sn_sink_path(shard));
    g_autoptr(GString) header = g_string_new(has_point_column ? "point," : "");
    sn_trace_header(job->experiment, header);
    g_autoptr(GBytes) trace = sn_sink_bytes(shard, name);
    size_t length = 0;
    const char *bytes = trace ? g_bytes_get_data(trace, &length) : NULL;
    if ((double)length != sn_json_get(json_object_get(summary, "run"), "trace_bytes")) {
        fail_damaged(sn_sink_path(shard), name, err);
    }
    for (size_t at = header->len; at < length && err->status == SN_OK; at += PIECE) {
        sn_trace_copy(job->trace, bytes + at, SN_MIN(length - at, PIECE), err);
        sn_check_cancelled(job->experiment->scenario->context, err);
    }
}

static bool is_result_of(const sn_result *result, uint32_t trial)
{
    return result->trial == trial && (unsigned)result->outcome < SN_OUTCOMES && (unsigned)result->course < SN_COURSES;
}

static void deliver_results(const sn_sink *shard, const sn_job *job, sn_trial_range range, sn_error *err)
{
    const sn_experiment *experiment = job->experiment;
    const size_t rows_bytes = sn_trace_column_count(experiment) * experiment->plan.nodes * sizeof(double);
    g_autofree sn_result *result = g_malloc(sn_result_bytes(experiment));
    g_autoptr(FILE) file = sn_sink_read(shard, SN_RESULTS_FILE);
    for (uint32_t trial = range.first; trial - range.first < range.count && err->status == SN_OK; trial++) {
        if (!read_block(file, result, sn_result_bytes(experiment)) || !is_result_of(result, trial) ||
            (trial == 0 && job->final && !read_block(file, job->final, rows_bytes)) ||
            (trial == 0 && job->ranges && !read_block(file, job->ranges, sn_ranges_bytes(experiment)))) {
            fail_damaged(sn_sink_path(shard), SN_RESULTS_FILE, err);
        } else if (sn_check_cancelled(experiment->scenario->context, err) == SN_OK) {
            job->deliver(job->context, result, err);
            *job->slots_done += experiment->plan.slots;
        }
    }
}

/* With an executor, the points come one at a time and in order, each as one job. */
sn_status sn_run_saved_trials(void *context, sn_job *job, sn_error *err)
{
    sn_shard_set *saved = context;
    const uint32_t points = saved->study ? saved->study->sweep->points : 1;
    job->save = NULL; /* the trace runs ahead of the results, and merging again is cheap */
    for (uint32_t index = saved->next_point++; index < saved->count && err->status == SN_OK; index += points) {
        const sn_trial_range range = sn_shard_trials((sn_shard){index, saved->count}, points, job->experiment->trials);
        g_autoptr(sn_sink) shard = sn_sink_folder(saved->folders[index]);
        if (range.first < job->traced_end) {
            copy_trace(shard, job, saved->study, err);
        }
        deliver_results(shard, job, range, err);
    }
    return err->status;
}
