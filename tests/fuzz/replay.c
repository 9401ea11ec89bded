#include "fuzz/targets/targets.h"
#include "support/cases.h"
#include "support/command.h"

/* Inputs named valid-* must be accepted, so that no target comes to fuzz only its reader's first check. */
Test(fuzz, every_target_survives_its_corpus, .timeout = 300)
{
    const sn_fuzz_target targets[] = {SN_FUZZ_TARGETS(SN_FUZZ_TARGET_ROW)};
    sn_scratch();
    for (size_t i = 0; i < SN_COUNT(targets); i++) {
        const char *folder = sn_textf("%s/tests/fuzz/corpus/%s", SN_SOURCE_DIR, targets[i].name);
        g_autoptr(GDir) inputs = g_dir_open(folder, 0, NULL);
        size_t count = 0;
        for (const char *name; inputs && (name = g_dir_read_name(inputs));) {
            g_autofree char *bytes = NULL;
            size_t length;
            cr_assert(g_file_get_contents(sn_textf("%s/%s", folder, name), &bytes, &length, NULL));
            const bool accepted = targets[i].feed(bytes, length);
            cr_expect(accepted || !g_str_has_prefix(name, "valid-"), "%s/%s was refused", folder, name);
            count++;
        }
        cr_expect_gt(count, 0, "%s has no input", folder);
    }
}

static bool accepts_fresh_folder(bool (*feed)(char *, size_t), const char *command, const char *options)
{
    const sn_ran ran = sn_try(command, SN_FOUR_LINKS "slots: 5", options);
    sn_shell("cd %s; for name in *.* checkpoint journal/*; do test -f $name && printf '\\n==> %%s\\n' $name && cat "
             "$name; done "
             "> ../packed",
             ran.folder);
    g_autofree char *bytes = NULL;
    size_t length;
    return ran.status == 0 && g_file_get_contents("packed", &bytes, &length, NULL) && feed(bytes, length);
}

/* These two readers take only what this release's numerics wrote, so no stored input stays valid for good. */
Test(fuzz, folders_reach_the_readers_that_recompute, .timeout = 300)
{
    cr_assert(accepts_fresh_folder(sn_fuzz_merge, "sweep", "--vary links.delay=0,1 --shard 0/1"));
    cr_assert(accepts_fresh_folder(sn_fuzz_replay, "run", "--in-process"));
}
