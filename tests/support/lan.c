#include "support/lan.h"

#include "support/command.h"

const char *sn_on_lan(const char *options, const char *script)
{
    sn_write("script", sn_textf("alone() { while grep -qE '^[0-9]+ .sirnet-[a-z-]+. [^Z]' /proc/*/stat 2>/dev/null; "
                                "do sleep 0.1; done; }\n%s\nalone",
                                script));
    const sn_ran ran = sn_shell("'%s/deploy/netns-lan' %s timeout 500 bash -e script 2>&1", SN_SOURCE_DIR, options);
    if (ran.status == 77) {
        fprintf(stderr, "Skipped %s::%s. %s", criterion_current_test->category, criterion_current_test->name, ran.out);
        cr_skip_test();
    }
    cr_assert_eq(ran.status, 0, "%s", ran.out);
    return ran.out;
}
