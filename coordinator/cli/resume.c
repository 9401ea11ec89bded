#include "cli/resume.h"

#include "run/checkpoint.h"

#include <fcntl.h>
#include <sys/file.h>

char *sn_resume_options(sn_options *options, sn_error *err)
{
    if (!g_file_test(options->scenario, G_FILE_TEST_IS_DIR)) {
        if (!options->out) {
            sn_fail(err, SN_BAD_INPUT, "--resume needs the run's folder, as in 'sirnet run --resume runs/cell-1'");
        }
        return NULL;
    }
    if (options->out || options->settings->len) {
        sn_fail(err, SN_BAD_INPUT, "a resumed run keeps its folder and its settings; leave out --out and --set");
    }
    options->out = options->scenario;
    char *saved = g_build_filename(options->out, "scenario.yaml", NULL);
    if (!g_file_test(saved, G_FILE_TEST_EXISTS)) {
        sn_fail(err, SN_BAD_INPUT, "no run has begun in %s; run its scenario afresh", options->out);
    }
    options->scenario = saved;
    return saved;
}

bool sn_folder_is_used(const char *folder)
{
    g_autoptr(GDir) files = g_dir_open(folder, 0, NULL);
    return files && g_dir_read_name(files);
}

json_t *sn_complete_summary(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "summary.json", NULL);
    g_autoptr(json_t) summary = json_load_file(path, 0, NULL);
    return json_is_true(json_object_get(summary, "complete")) ? g_steal_pointer(&summary) : NULL;
}

sn_status sn_resume_compare(const sn_experiment *experiment, const char *folder, sn_error *err)
{
    g_autoptr(GError) failure = NULL;
    g_autofree char *copy = g_dir_make_tmp("sirnet-XXXXXX", &failure);
    if (!copy) {
        return sn_fail(err, SN_FAILED, "%s", failure->message);
    }
    if (sn_scenario_save(experiment->scenario, copy, err) == SN_OK &&
        sn_saved_scenario_digest(copy) != sn_saved_scenario_digest(folder)) {
        sn_fail(err, SN_BAD_INPUT,
                "the run in %s has other settings or data; 'sirnet run --resume %s' goes on with its own", folder,
                folder);
    }
    sn_folder_empty(copy);
    remove(copy);
    return err->status;
}

int sn_folder_lock(const char *folder, sn_error *err)
{
    const int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) { /* some file systems have no locks */
        sn_fail(err, SN_BAD_INPUT, "another sirnet is still writing to %s; end it first", folder);
    }
    return descriptor;
}
