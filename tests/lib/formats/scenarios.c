/* Scenarios as people type them, their files, and the limits. */
#include "support/cases.h"
#include "support/command.h"

#include <string.h>

TestSuite(typed_scenarios, .timeout = 120);

#define LINKS(gains, target) "model: power-control\nnetwork:\n  " gains "\n  noise_w: 0.1\n  target_sir: " target "\n"

static const char *fingerprint(const char *scenario, const char *options)
{
    return sn_text_at(sn_run(scenario, sn_textf("--in-process %s", options)).summary, "fingerprint");
}

Test(typed_scenarios, every_form_of_one_network_gives_one_fingerprint)
{
    const char *clean = fingerprint(LINKS("gains: [[1, 0.1, 0], [0, 1, 0.01], [0.1, 0, 1]]", "[2, 3, 4]"), "");
    sn_write("excel.csv", "\xEF\xBB\xBFGains;;;\r\n\r\n;c;b;a\r\na;0;0,1;1\r\nb;0,01;1;0\r\nc;1;0;0,1\r\n");
    sn_write("targets.csv", "link,SIR\nC,4\nA,2\nB,3\n");
    sn_write("numbered.csv", "node,SIR\n2,4\n0,2\n1,3\n");
    sn_write("db.txt", "0 -10 -Inf\n-inf 0 -20\n-10 -inf 0\n");
    sn_write("loss.tsv", "0\t10\tinf\ninf\t0\t20\n10\tinf\t0\n");
    sn_write("db.csv", "from,to,dB\n0,0,0\n1,1,0\n2,2,0\n1,0,-10\n2,1,-20\n0,2,-10\n");
    sn_write("loss.mtx",
             "%%MatrixMarket matrix coordinate real general\n3 3 6\n1 1 0\n2 2 0\n3 3 0\n2 1 10\n3 2 20\n1 3 10\n");
    const char *const forms[] = {
        LINKS("gains: excel.csv", "targets.csv"),
        LINKS("gains_db: db.txt", "numbered.csv"),
        LINKS("path_loss_db: loss.tsv", "[2, 3, 4]"),
        LINKS("gains_db: db.csv", "[2, 3, 4]"),
        LINKS("path_loss_db: loss.mtx\n  transpose: yes", "[2, 3, 4]"),
        LINKS("gains: [[1, 0, 1e-1], [.1, 1, 0], [0, 1E-2, 1]]\n  transpose: true", "[2,3,4]"),
        "\xEF\xBB\xBF{\"$schema\": \"x.json\", \"Model\": \"Power_Control\", \"SLOTS\": 1e3, \"network\": {\"gains\": "
        "\"excel.csv\",\r\n\"noise_W\": 1e-1, \"target_sir\": [2, 3, 4]}}",
    };
    for (size_t i = 0; i < SN_COUNT(forms); i++) {
        cr_expect_str_eq(fingerprint(forms[i], ""), clean, "%s", forms[i]);
    }
    const sn_ran named = sn_run(forms[0], "--in-process");
    cr_assert_str_eq(sn_text_at(named.summary, "names.2"), "c");
}

Test(typed_scenarios, a_sparse_file_of_delays_leaves_the_other_links_prompt)
{
    const char *written_out =
        fingerprint(SN_FOUR_LINKS "links: {delay: [[0,0,5,0], [0,0,0,0], [0,0,0,0], [0,0,0,0]]}", "");
    sn_write("numbered.csv", "from,to,delay\n2,0,5\n");
    cr_assert_str_eq(fingerprint(SN_FOUR_LINKS, "--set links.delay=numbered.csv"), written_out);
    sn_write("gains.csv", "z,y,x,w\n1,.1,.2,.3\n.2,1,.1,.1\n.2,.1,1,.1\n.1,.1,.1,1\n");
    sn_write("named.csv", "from,to,delay\nx,z,5\n");
    cr_assert_str_eq(fingerprint(SN_FOUR_LINKS, "--set network.gains=gains.csv --set links.delay=named.csv"),
                     written_out);
    sn_write("doubtful.csv", "from,to,delay\n3,1,5\n");
    sn_expect_refusal(SN_FOUR_LINKS, "--set links.delay=doubtful.csv", "which they are is in doubt");
}

Test(typed_scenarios, sparse_delays_stay_sparse_in_a_large_network)
{
    sn_write("weights.csv", "from,to,weight\n0,1,0.5\n99999,0,0.5\n");
    sn_write("delays.csv", "from,to,delay\n99999,0,3\n");
    const sn_ran ran = sn_run("{model: sir-network, network: {a: 1, weights: weights.csv, bias: 0}, start: {state: 1},"
                              " links: {delay: delays.csv}, slots: 8, stop: never, record: {trials: 0}}",
                              "--in-process");
    cr_assert_gt(sn_csv_number(sn_csv_read(ran.folder, "trials.csv"), 0, "mean_age"), 0);
}

Test(typed_scenarios, likely_slips_are_named)
{
    sn_write("named.csv", ",a,b\na,1,0.1\nb,0.1,1\n");
    sn_write("others.csv", "a,2\nz,3\n");
    sn_write("one.csv", "a,2\n");
    sn_write("commas.csv", "2,5\n1,5\n");
    sn_write("bare.csv", "0,0,1\n1,1,1\n0,1,0.1\n1,0,0.1\n");
    sn_write("pairs.csv", "from,to\n0,0\n1,1\n");
    sn_write("sparse.mtx", "%%MatrixMarket matrix coordinate real general\n2 1 1\n1 1 2\n");
    const char *const cases[][2] = {
        {LINKS("gains: [[-60, -80], [-85, -62]]", "2"), "name the key network.gains_db"},
        {LINKS("gains_db: [[60, 80], [-.inf, 62]]", "2"), "name the key network.path_loss_db"},
        {LINKS("path_loss_db: [[-60, -80], [-85, -62]]", "2"), "name the key network.gains_db"},
        {LINKS("gains: [[60, 80], [85, 62]]", "2"), "name the key network.path_loss_db"},
        {LINKS("gains: [[1, 0.1, 0.1], [0.1, 1, 0.1]]", "2"), "has 2 rows of 3 numbers"},
        {LINKS("gains: named.csv", "[2, 2, 2]"), "but there are 2 nodes"},
        {LINKS("gains: named.csv", "[2,5, 1,5]"), "scenario.yaml:5: in [2,5, 1,5] some commas look like decimal ones"},
        {LINKS("gains: named.csv", "2,5"), "write a decimal point"},
        {LINKS("gains: named.csv", "others.csv"), "the name 'z' is not among those of the network's nodes"},
        {LINKS("gains: named.csv", "one.csv"), "but there are 2 nodes"},
        {LINKS("gains: named.csv", "commas.csv"), "if the commas are decimal ones"},
        {LINKS("gains: named.csv", "sparse.mtx"), "leaves entries out, but none may be 0"},
        {LINKS("gains: bare.csv", "2"), "an edge list needs the header from,to,value"},
        {LINKS("gains_db: pairs.csv", "2"), "lists links but no values"},
        {LINKS("gains: [[1, 0.1+0.2j], [0, 1]]", "2"), "holds complex numbers"},
        {LINKS("gians: named.csv", "2"), "did you mean 'network.gains'?"},
        {SN_FOUR_LINKS "links: {loss: 0,05}", "if a comma before it is a decimal one"},
        {SN_FOUR_LINKS "# 5 \xB5W\nseed: 2", "scenario.yaml:7: this is not UTF-8"},
    };
    for (size_t i = 0; i < SN_COUNT(cases); i++) {
        sn_expect_refusal(cases[i][0], "", cases[i][1]);
    }
    /* Gains over the noise are positive in dB too, but each link's own is the strongest. */
    sn_check(LINKS("gains_db: [[40, 20], [25, 38]]", "2"), "");
}

Test(typed_scenarios, what_is_past_a_limit_is_refused)
{
    g_autofree char *deep = g_strnfill(100000, '[');
    const char *aliases = "a0: &a0 [0, 0, 0, 0, 0, 0, 0, 0, 0, 0]\n";
    for (int i = 1; i < 20; i++) {
        aliases = sn_textf("%sa%d: &a%d [*a%d, *a%d, *a%d, *a%d]\n", aliases, i, i, i - 1, i - 1, i - 1, i - 1);
    }
    sn_expect_refusal(sn_textf("model:\n - %s", deep), "", "nest more than 32 deep");
    sn_expect_refusal(aliases, "", "aliases repeat more than 1000000 values");
    sn_expect_refusal(SN_FOUR_LINKS, "--set trials=1e10", "from 1 to 1000000000");
    sn_expect_refusal(SN_FOUR_LINKS, "--set links.delay=1e6", "100000");
    sn_write("many.mtx", "%%MatrixMarket matrix coordinate real general\n5000000 5000000 0\n");
    sn_expect_refusal(SN_FOUR_LINKS, "--set network.gains=many.mtx", "from 1 to 4000000");
    sn_shell("truncate -s 9G big.csv && truncate -s 33M big.yaml");
    sn_expect_refusal(SN_FOUR_LINKS, "--set network.gains=big.csv", "over the limit of 8192 MB");
    sn_assert_holds(sn_shell("sirnet check big.yaml").err, "over the limit of 32 MB");
    sn_assert_holds(sn_shell("sirnet check /dev/zero").err, "this is a device");
}

Test(typed_scenarios, a_run_that_cannot_fit_in_memory_is_refused)
{
    sn_write("wide.mtx", "%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n1 2 0.5\n");
    sn_expect_refusal("{model: sir-network, network: {a: 1, weights: wide.mtx, bias: 0}, start: {state: 1},"
                      " links: {delay: 100000}}",
                      "", "reduce the nodes, the links or the longest delay");
}

Test(typed_scenarios, a_full_disk_is_status_3_and_never_complete)
{
    sn_write("long.yaml", SN_FOUR_LINKS "slots: 20000\nstop: never\n");
    for (int blocks = 1; blocks <= 4096; blocks *= 8) {
        const sn_ran ran = sn_shell("ulimit -f %d; sirnet run long.yaml --in-process -q --out %d", blocks, blocks);
        cr_assert_eq(ran.status, 3, "%s", ran.err);
        sn_assert_holds(ran.err, "File too large");
        cr_assert_neq(sn_shell("grep -qs '\"complete\": true' %d/summary.json", blocks).status, 0);
    }
    const sn_ran ran = sn_shell("sirnet run long.yaml --out long.yaml/results");
    cr_assert_eq(ran.status, 3);
    sn_assert_holds(ran.err, "Not a directory");
}

Test(typed_scenarios, examples_can_be_listed_printed_and_copied)
{
    sn_assert_holds(sn_shell("sirnet example").out, "Four mobiles find the least power");
    cr_assert_eq(sn_shell("sirnet example four-links > cell.yaml && sirnet check cell.yaml").status, 0);
    sn_assert_holds(sn_shell("sirnet example four-link").err, "did you mean 'four-links'?");
    sn_assert_holds(sn_shell("sirnet example own-files").err, "--copy DIR");
    cr_assert_eq(sn_shell("sirnet example own-files --copy mine && sirnet check mine/own-files.yaml").status, 0);
    sn_write("mine/own-files.yaml", "my changes");
    cr_assert_eq(sn_shell("sirnet example own-files --copy mine").status, 2);
    cr_assert_str_eq(sn_read("mine", "own-files.yaml"), "my changes");
}
