/* There may be more shards than a process may have files open, so each is read in turn, and its points are written
 * where they belong in the whole. */
#include "study/merge.h"

#include "run/job.h"

#include <string.h>

static sn_status place_folders(sn_shards *shards, char **folders, size_t count, char **identity, sn_error *err)
{
    for (size_t i = 0; i < count; i++) {
        g_autofree char *own = NULL;
        sn_shard shard;
        if (!sn_ledger_peek(folders[i], &own, &shard) || !shard.count) {
            return sn_fail(err, SN_BAD_INPUT, "%s is no shard; give the folders of 'sirnet sweep --shard I/N'",
                           folders[i]);
        }
        if (i == 0) {
            *identity = g_strdup(own);
            shards->count = shard.count;
            shards->folders = g_new0(char *, shard.count);
        }
        if (strcmp(own, *identity) != 0) {
            return sn_fail(
                err, SN_BAD_INPUT,
                "%s belongs to another sweep than %s: the settings, data, plug-ins or version differ; compare "
                "their scenario.yaml, and run one again",
                folders[i], folders[0]);
        }
        if (shard.count != shards->count) {
            return sn_fail(err, SN_BAD_INPUT, "%s is one of %u shards, but %s is one of %u; give those of one split",
                           folders[i], shard.count, folders[0], shards->count);
        }
        if (shards->folders[shard.index]) {
            return sn_fail(err, SN_BAD_INPUT, "shard %u/%u is repeated, in %s and %s; give it once", shard.index,
                           shard.count, shards->folders[shard.index], folders[i]);
        }
        shards->folders[shard.index] = folders[i];
    }
    g_autoptr(GString) missing = g_string_new(NULL);
    for (uint32_t index = 0; index < shards->count && missing->len < 200; index++) {
        if (!shards->folders[index]) {
            g_string_append_printf(missing, "%s%u/%u", missing->len ? ", " : "", index, shards->count);
        }
    }
    return missing->len ? sn_fail(err, SN_BAD_INPUT, "%zu of the %u shards %s missing (%s%s); run and add them",
                                  shards->count - count, shards->count, shards->count - count == 1 ? "is" : "are",
                                  missing->str, missing->len < 200 ? "" : "...")
                        : SN_OK;
}

static sn_ledger *open_shard(const sn_shards *shards, uint32_t index, sn_error *err)
{
    const sn_shard shard = {index, shards->count};
    g_autoptr(sn_ledger) ledger = sn_ledger_open(shards->study, shards->folders[index], shard, true, err);
    const uint32_t points = sn_shard_size(shard, shards->study->sweep->points);
    if (ledger && ledger->scores->len < points) {
        sn_fail(err, SN_BAD_INPUT, "%s is unfinished, with %u of its %u points; give it to 'sirnet sweep --resume'",
                ledger->folder, ledger->scores->len, points);
    }
    return err->status == SN_OK ? g_steal_pointer(&ledger) : NULL;
}

sn_status sn_shards_check(sn_shards *shards, const sn_context *context, char **folders, size_t count, sn_error *err)
{
    *shards = (sn_shards){0};
    g_autofree char *identity = NULL;
    if (place_folders(shards, folders, count, &identity, err) != SN_OK) {
        return err->status;
    }
    g_autofree char *path = g_build_filename(shards->folders[0], "scenario.yaml", NULL);
    g_autoptr(sn_scenario) scenario = sn_scenario_load(context, path, err);
    sn_sweep *sweep = scenario ? sn_sweep_new(scenario, NULL, err) : NULL;
    shards->study = sweep ? sn_study_new(sweep, NULL, 0, err) : NULL;
    if (!shards->study) {
        return err->status;
    }
    if (g_strcmp0(identity, shards->study->identity) != 0) {
        return sn_fail(err, SN_BAD_INPUT,
                       "%s or its data has changed since the shard ran, or another version of sirnet ran it; undo "
                       "the change, or merge with that version",
                       path);
    }
    shards->scores = g_new(sn_score, shards->study->sweep->points);
    for (uint32_t index = 0; index < shards->count && err->status == SN_OK; index++) {
        g_autoptr(sn_ledger) ledger = open_shard(shards, index, err);
        for (size_t turn = 0; ledger && turn < ledger->scores->len; turn++) {
            shards->scores[sn_ledger_score(ledger, turn)->point] = *sn_ledger_score(ledger, turn);
        }
    }
    return err->status;
}

static void copy_bytes(const sn_context *context, sn_stream_file *from, sn_stream_file *to, uint64_t offset,
                       uint64_t length, sn_error *err)
{
    char buffer[1 << 16];
    if (fseeko(to->file, (off_t)offset, SEEK_SET) != 0) {
        sn_fail(err, SN_FAILED, "cannot write %s: %m; free some space, or choose another folder with --out", to->path);
    }
    while (length > 0 && err->status == SN_OK) {
        const size_t got = fread(buffer, 1, SN_MIN(length, sizeof buffer), from->file);
        if (!got) {
            sn_fail(err, SN_FAILED, "%s ends early; run that shard again", from->path);
        } else if (sn_cancelled(context)) {
            sn_fail(err, SN_INTERRUPTED, "interrupted");
        }
        sn_file_write(to, buffer, got, err);
        length -= got;
    }
}

sn_status sn_shards_merge(const sn_shards *shards, sn_ledger *whole, sn_error *err)
{
    const uint32_t points = shards->study->sweep->points;
    g_autofree uint64_t *offsets = g_new(uint64_t, ((size_t)points + 1) * SN_PARTS); /* [point][part] */
    memcpy(offsets, whole->starts, sizeof whole->starts);
    for (size_t i = 0; i < (size_t)points * SN_PARTS; i++) {
        offsets[i + SN_PARTS] = offsets[i] + shards->scores[i / SN_PARTS].bytes[i % SN_PARTS];
    }
    for (uint32_t index = 0; index < shards->count && err->status == SN_OK; index++) {
        g_autoptr(sn_ledger) ledger = open_shard(shards, index, err);
        for (size_t part = 0; ledger && part < SN_PARTS; part++) {
            sn_stream_file *from = &ledger->parts[part];
            if (from->file) {
                fseeko(from->file, (off_t)ledger->starts[part], SEEK_SET);
            }
            for (size_t point = index; from->file && point < points; point += shards->count) {
                copy_bytes(shards->study->sweep->base->context, from, &whole->parts[part],
                           offsets[point * SN_PARTS + part], shards->scores[point].bytes[part], err);
            }
        }
    }
    for (uint32_t point = 0; point < points && err->status == SN_OK; point++) {
        sn_ledger_commit(whole, &shards->scores[point], err);
    }
    return err->status;
}

void sn_shards_clear(sn_shards *shards)
{
    sn_study_free(shards->study);
    g_free(shards->folders);
    g_free(shards->scores);
}
