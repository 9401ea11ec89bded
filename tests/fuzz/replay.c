#include "fuzz/targets/targets.h"
#include "support/command.h"

/* Inputs named valid-* must be accepted, so that no target comes to fuzz only its reader's first check. */
Test(fuzz, every_target_survives_its_corpus, .timeout = 300)
{
    const sn_fuzz_target targets[] = {SN_FUZZ_TARGETS(SN_FUZZ_TARGET_ROW)};
    sn_scratch();
    for (size_t i = 0; i < SN_COUNT(targets); i++) {
        const char *folder = sn_textf("%s/tests/fuzz/corpus/%s", SN_SOURCE_DIR, targets[i].name);
        g_autoptr(GDir) inputs = g_dir_open(folder, 0, NULL);
        size_t valid = 0;
        for (const char *name; inputs && (name = g_dir_read_name(inputs));) {
            g_autofree char *bytes = NULL;
            size_t length;
            cr_assert(g_file_get_contents(sn_textf("%s/%s", folder, name), &bytes, &length, NULL));
            const bool accepted = targets[i].feed(bytes, length);
            cr_expect(accepted || !g_str_has_prefix(name, "valid-"), "%s/%s was refused", folder, name);
            valid += accepted;
        }
        cr_expect_gt(valid, 0, "%s has no valid input", folder);
    }
}
