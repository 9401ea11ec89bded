#include "study/ledger.h"

#include "formats/npy_write.h"
#include "record/tables.h"
#include "run/trace.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static const char *const part_names[SN_PARTS] = {"trials.csv", "curves.csv", "trace.csv", "final.npy",
                                                 "ledger/exact.jsonl"};
static const char ABOUT[] = "ledger/sweep.json", JOURNAL[] = "ledger/scores.bin", CHECKPOINT[] = "ledger/point.bin";

char *sn_ledger_path(const sn_ledger *ledger, sn_part part)
{
    return g_build_filename(ledger->folder, part_names[part], NULL);
}

bool sn_ledger_peek(const char *folder, char **identity, sn_shard *shard)
{
    g_autofree char *path = g_build_filename(folder, ABOUT, NULL);
    g_autoptr(json_t) about = json_load_file(path, 0, NULL);
    const char *text;
    int index;
    int count;
    if (json_unpack(about, "{ss s[ii]}", "identity", &text, "shard", &index, &count) != 0 || index < 0 || count < 0 ||
        index >= SN_MAX(count, 1)) {
        return false;
    }
    *identity = g_strdup(text);
    *shard = (sn_shard){(uint32_t)index, (uint32_t)count};
    return true;
}

static bool is_kept(const sn_study *study, sn_part part)
{
    return part == SN_PART_TRACE ? study->traces : part != SN_PART_FINALS || study->keeps_finals;
}

static void write_header(const sn_study *study, sn_part part, GString *text)
{
    const sn_experiment *first = study->first;
    g_string_assign(text, part <= SN_PART_TRACE ? "point," : "");
    if (part == SN_PART_TRIALS) {
        sn_experiment widened = *first;
        memcpy(widened.measures, study->measures, sizeof widened.measures);
        sn_trials_header(&widened, text);
        g_string_insert(text, (gssize)text->len - 1, ",success");
    } else if (part == SN_PART_CURVES) {
        sn_curves_header(text);
    } else if (part == SN_PART_TRACE) {
        sn_trace_header(first, text);
    } else if (part == SN_PART_FINALS) {
        g_string_set_size(text, SN_NPY_HEADER);
        sn_npy_header(text->str, (size_t[]){0, first->plan.nodes, first->plan.width}, sn_final_axes(first),
                      first->is_complex);
    }
}

static uint64_t seal_of(const sn_score *score, const void *fold, size_t fold_bytes)
{
    return XXH3_64bits_withSeed(score, offsetof(sn_score, seal), XXH3_64bits(fold, fold_bytes));
}

/* A kill can leave any file short, so a score counts only if it is whole and all its bytes are there. */
static bool admit(const sn_ledger *ledger, const sn_score *score, uint64_t seal, const uint64_t *sizes, uint64_t *ends)
{
    bool sound = score->seal == seal && score->point == sn_shard_point(ledger->shard, ledger->scores->len) &&
                 score->point < ledger->study->sweep->points;
    for (size_t part = 0; part < SN_PARTS; part++) {
        sound &= !score->bytes[part] || ends[part] + score->bytes[part] <= sizes[part];
    }
    for (size_t part = 0; sound && part < SN_PARTS; part++) {
        ends[part] += score->bytes[part];
    }
    return sound;
}

static void read_back(sn_ledger *ledger, uint64_t *ends)
{
    uint64_t sizes[SN_PARTS];
    for (sn_part part = 0; part < SN_PARTS; part++) {
        g_autofree char *path = sn_ledger_path(ledger, part);
        struct stat info;
        sizes[part] = stat(path, &info) == 0 ? (uint64_t)info.st_size : 0;
    }
    sn_score score;
    rewind(ledger->journal.file);
    while (fread(&score, sizeof score, 1, ledger->journal.file) == 1 &&
           admit(ledger, &score, seal_of(&score, NULL, 0), sizes, ends)) {
        g_array_append_val(ledger->scores, score);
    }
    g_autofree char *path = g_build_filename(ledger->folder, CHECKPOINT, NULL);
    g_autofree char *bytes = NULL;
    gsize length;
    if (g_file_get_contents(path, &bytes, &length, NULL) && length > sizeof score) {
        memcpy(&score, bytes, sizeof score);
        if (admit(ledger, &score, seal_of(&score, bytes + sizeof score, length - sizeof score), sizes, ends)) {
            ledger->checkpoint = g_bytes_new_take(g_steal_pointer(&bytes), length);
        }
    }
}

static sn_status open_stream(sn_stream_file *stream, char *path, bool reading, sn_error *err)
{
    stream->path = path;
    const int file = open(path, (reading ? O_RDONLY : O_RDWR | O_CREAT) | O_CLOEXEC, 0666);
    stream->file = file < 0 ? NULL : fdopen(file, reading ? "r" : "r+");
    return stream->file ? SN_OK : sn_fail(err, reading ? SN_BAD_INPUT : SN_FAILED, "cannot open %s: %m", path);
}

static sn_status cut(sn_stream_file *stream, uint64_t length, sn_error *err)
{
    if (fseeko(stream->file, (off_t)length, SEEK_SET) != 0 || ftruncate(fileno(stream->file), (off_t)length) != 0) {
        sn_fail(err, SN_FAILED, "cannot write %s: %m", stream->path);
    }
    return err->status;
}

static void begin(sn_ledger *ledger, sn_error *err)
{
    g_autofree char *about = g_strdup_printf("{\"identity\": \"%s\", \"shard\": [%u, %u]}\n", ledger->study->identity,
                                             ledger->shard.index, ledger->shard.count);
    g_autofree char *scenario = g_build_filename(ledger->folder, "scenario.yaml", NULL);
    if (!g_file_test(scenario, G_FILE_TEST_EXISTS) &&
        sn_file_put(ledger->folder, ABOUT, about, strlen(about), err) == SN_OK) {
        sn_scenario_save(ledger->study->saved, ledger->folder, err);
    }
}

sn_ledger *sn_ledger_open(const sn_study *study, const char *folder, sn_shard shard, bool reading, sn_error *err)
{
    g_autoptr(sn_ledger) ledger = g_new(sn_ledger, 1);
    *ledger = (sn_ledger){study, g_strdup(folder), shard, g_array_new(false, false, sizeof(sn_score))};
    if (!reading) {
        begin(ledger, err);
    }
    if (err->status != SN_OK ||
        open_stream(&ledger->journal, g_build_filename(folder, JOURNAL, NULL), reading, err) != SN_OK) {
        return NULL;
    }
    if (flock(fileno(ledger->journal.file), (reading ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        sn_fail(err, SN_BAD_INPUT, "another sirnet is at work in %s; wait for it to end", folder);
        return NULL;
    }
    uint64_t ends[SN_PARTS];
    g_autoptr(GString) header = g_string_new(NULL);
    for (sn_part part = 0; part < SN_PARTS; part++) {
        write_header(study, part, header);
        ends[part] = ledger->starts[part] = header->len;
    }
    read_back(ledger, ends);
    for (sn_part part = 0; part < SN_PARTS && err->status == SN_OK; part++) {
        sn_stream_file *stream = &ledger->parts[part];
        write_header(study, part, header);
        if (is_kept(study, part) && open_stream(stream, sn_ledger_path(ledger, part), reading, err) == SN_OK &&
            !reading && sn_file_drain(stream, header, err) == SN_OK) {
            cut(stream, ends[part], err);
        }
    }
    if (!reading && err->status == SN_OK) {
        cut(&ledger->journal, (uint64_t)ledger->scores->len * sizeof(sn_score), err);
    }
    return err->status == SN_OK ? g_steal_pointer(&ledger) : NULL;
}

static sn_status flush(sn_stream_file *stream, sn_error *err)
{
    if (stream->file && fflush(stream->file) != 0) {
        sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, and go on with --resume", stream->path);
    }
    return err->status;
}

static sn_status flush_parts(sn_ledger *ledger, sn_error *err)
{
    for (size_t part = 0; part < SN_PARTS; part++) {
        flush(&ledger->parts[part], err);
    }
    return err->status;
}

sn_status sn_ledger_commit(sn_ledger *ledger, const sn_score *score, sn_error *err)
{
    sn_score sealed = *score;
    sealed.seal = seal_of(score, NULL, 0);
    if (flush_parts(ledger, err) == SN_OK && sn_file_write(&ledger->journal, &sealed, sizeof sealed, err) == SN_OK &&
        flush(&ledger->journal, err) == SN_OK) {
        g_array_append_val(ledger->scores, sealed);
    }
    return err->status;
}

sn_status sn_ledger_checkpoint(sn_ledger *ledger, const sn_score *score, const sn_fold *fold, size_t fold_bytes,
                               sn_error *err)
{
    g_autofree sn_score *sealed = g_malloc(sizeof *score + fold_bytes);
    *sealed = *score;
    sealed->seal = seal_of(score, fold, fold_bytes);
    memcpy(sealed + 1, fold, fold_bytes);
    return flush_parts(ledger, err) != SN_OK
               ? err->status
               : sn_file_put(ledger->folder, CHECKPOINT, sealed, sizeof *score + fold_bytes, err);
}

void sn_ledger_restore(const sn_ledger *ledger, sn_score *score, sn_fold *fold, size_t fold_bytes)
{
    gsize length = 0;
    const sn_score *stored = ledger->checkpoint ? g_bytes_get_data(ledger->checkpoint, &length) : NULL;
    if (stored && length == sizeof *score + fold_bytes && stored->point == score->point) {
        *score = *stored;
        memcpy(fold, stored + 1, fold_bytes);
    }
}

sn_status sn_ledger_close(sn_ledger *ledger, sn_error *err)
{
    size_t trials = 0;
    for (size_t turn = 0; turn < ledger->scores->len; turn++) {
        trials += sn_ledger_score(ledger, turn)->trials;
    }
    const sn_experiment *first = ledger->study->first;
    sn_npy_close(&ledger->parts[SN_PART_FINALS], (size_t[]){trials, first->plan.nodes, first->plan.width},
                 sn_final_axes(first), first->is_complex, err);
    for (size_t part = 0; part < SN_PARTS; part++) {
        sn_file_close(&ledger->parts[part], err);
    }
    return err->status;
}

static void remove_matching(const sn_ledger *ledger, const char *inner, const char *pattern)
{
    g_autofree char *folder = g_build_filename(ledger->folder, inner, NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        if (g_pattern_match_simple(pattern, name)) {
            unlink(path);
        }
    }
}

void sn_ledger_clear_conclusions(const sn_ledger *ledger)
{
    const char *ours[][2] = {{"", "sweep.csv"}, {"", "pairs.csv"}, {"plots", "*.svg"}};
    for (size_t i = 0; i < SN_COUNT(ours); i++) {
        remove_matching(ledger, ours[i][0], ours[i][1]);
    }
}

void sn_ledger_tidy(const sn_ledger *ledger)
{
    g_autofree char *folder = g_build_filename(ledger->folder, "ledger", NULL);
    remove_matching(ledger, "ledger", "*");
    rmdir(folder);
}

void sn_ledger_free(sn_ledger *ledger)
{
    if (ledger) {
        sn_error ignored = {0}; /* whatever mattered was flushed or closed before */
        for (size_t part = 0; part < SN_PARTS; part++) {
            sn_file_close(&ledger->parts[part], &ignored);
        }
        sn_file_close(&ledger->journal, &ignored);
        g_array_unref(ledger->scores);
        g_bytes_unref(ledger->checkpoint);
        g_free(ledger->folder);
        g_free(ledger);
    }
}
