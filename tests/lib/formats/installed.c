/* The installed tree, and what is generated from the tables of keys. */
#include "support/command.h"

#include <string.h>

TestSuite(installed, .timeout = 300);

static const char *output_of(const char *line)
{
    const sn_ran ran = sn_shell("%s", line);
    cr_assert_eq(ran.status, 0, "%s\n%s%s", line, ran.out, ran.err);
    return ran.out;
}

Test(installed, a_moved_tree_finds_its_node_examples_and_reader)
{
    output_of("cmake --install '" SN_BIN_DIR "/..' --prefix first && mv first 'else where' && "
              "ln -s 'else where/bin/sirnet' link");
    sn_assert_holds(output_of("export PATH=/nowhere; ./link example four-links > a.yaml && ./link run a.yaml"),
                    "4 sirnet-node processes");
    sn_assert_holds(
        sn_shell("./link check a.yaml --set network.gains='" SN_SOURCE_DIR "/tests/lib/formats/octave/matrix-v7.mat'")
            .err,
        "has 2 rows of 3 numbers");
    const char *page = output_of("zcat else*/share/man/man1/sirnet-run.1.gz");
    sn_assert_holds(page, "sirnet-run \\- run one experiment");
    sn_assert_holds(page, "\\-\\-in\\-process");
    sn_assert_holds(output_of("zcat else*/share/man/man1/sirnet-node.1.gz"), "\\-\\-connect");
}

Test(installed, bash_completes_commands_options_examples_and_keys)
{
    const char *const cases[][2] = {
        {"sw", "sweep"},
        {"run --in-p", "--in-process"},
        {"example four-li", "four-links"},
        {"keys power", "power-control"},
        {"run a.yaml --set network.max_power_d", "network.max_power_dbm="},
    };
    sn_write("try.bash", "source '" SN_SOURCE_DIR "/packaging/sirnet.bash'; COMP_WORDS=(sirnet \"$@\"); COMP_CWORD=$#\n"
                         "_sirnet sirnet \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; printf %s \"${COMPREPLY[0]}\"");
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        cr_expect_str_eq(output_of(sn_textf("bash try.bash %s", cases[i][0])), cases[i][1]);
    }
}

Test(installed, the_schema_takes_every_example_and_catches_slips)
{
    output_of("sirnet keys --schema > schema.json && /usr/bin/python3 '" SN_SOURCE_DIR
              "/tests/lib/formats/validate.py' "
              "schema.json '" SN_SOURCE_DIR "'");
}

Test(installed, keys_are_listed_for_one_model)
{
    const char *keys = output_of("sirnet keys power-control");
    sn_assert_holds(keys, "network.noise_w, _mw, _dbm  (per node, from 0)");
    sn_assert_holds(keys, "power-control, rule fm");
    cr_assert_null(strstr(keys, "network.hebb"));
    cr_assert_eq(sn_shell("sirnet keys radio").status, 2);
}

Test(installed, the_page_of_keys_has_every_key_and_prints_shared_rows_once)
{
    const char *page = output_of("sirnet keys --markdown");
    g_auto(GStrv) names = g_strsplit(output_of("sirnet keys | sed -n 's/^  \\([a-z].*\\)  (.*/\\1/p'"), "\n", -1);
    cr_assert_gt(g_strv_length(names), 200);
    for (char **name = names; *name && **name; name++) {
        sn_assert_holds(page, sn_textf("`%s`", *name));
    }
    sn_assert_holds(page, "| `wmmse`, `waterfilling` | `rule.step` | above 0, up to 1 | `1` |");
    sn_assert_holds(page, "| `pricing` | `rule.step` | above 0, up to 1 | `0.5` |");
    sn_assert_holds(page, "These keys are as in [gqkp](#gqkp): `start.noise`");
    cr_assert_null(strstr(output_of("sirnet keys tsp --markdown"), "gqkp"));
}

Test(installed, the_committed_key_reference_and_schema_are_current)
{
    cr_expect(strcmp(output_of("sirnet keys --markdown"), sn_read(SN_SOURCE_DIR "/docs", "keys.md")) == 0,
              "run scripts/generate");
    cr_expect(strcmp(output_of("sirnet keys --schema"), sn_read(SN_SOURCE_DIR "/docs", "scenario.schema.json")) == 0,
              "run scripts/generate");
}
