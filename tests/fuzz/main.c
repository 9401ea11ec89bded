/* libFuzzer's entry to the target that $SIRNET_FUZZ names. */
#include "fuzz/targets/targets.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length)
{
    static const sn_fuzz_target targets[] = {SN_FUZZ_TARGETS(SN_FUZZ_TARGET_ROW)};
    const sn_fuzz_target *target = targets;
    while (g_strcmp0(target->name, g_getenv("SIRNET_FUZZ")) != 0) {
        if (++target == targets + SN_COUNT(targets)) {
            g_error("set SIRNET_FUZZ to the name of a target");
        }
    }
    g_autofree char *bytes = memcpy(g_malloc0(length + 1), data, length);
    target->feed(bytes, length);
    return 0;
}
