/* Large messages: each process's part of a stack, and links too slow to carry one within the silence. */
#include "coordinator/cluster/scenarios.h"
#include "support/lan.h"

TestSuite(stacks, .timeout = 600);

/* Seeded gains, in which entry (i, i % columns) of each matrix tends to be the strongest of its row. */
static void write_stack(const char *outer, size_t layers, size_t rows, size_t columns, double others)
{
    sn_scratch();
    FILE *file = fopen("stack.npy", "w");
    fwrite("\x93NUMPY\1\0\x76", 1, 10, file);
    fprintf(file, "%-117s\n",
            sn_textf("{'descr': '<f8', 'fortran_order': False, 'shape': (%s, %zu, %zu)}", outer, rows, columns));
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autofree double *row = g_new(double, columns);
    for (size_t i = 0; i < layers * rows; i++) {
        for (size_t column = 0; column < columns; column++) {
            row[column] = (0.1 + g_rand_int(chance) * 0x1p-32) * (column == i % rows % columns ? 1 : others);
        }
        fwrite(row, sizeof *row, columns, file);
    }
    cr_assert_eq(fclose(file), 0);
}

#define STACK                                                                                                          \
    "model: power-control\nrule: onebit\nstop: never\nnetwork:\n  gains: stack.npy\n  noise_w: 0.01\n  target_sir: "   \
    "0.5\n"

Test(stacks, a_part_gives_the_same_bits_as_the_whole)
{
    const char *const variants[] = {
        "[drop, slot, receiver, transmitter]\n  fading: rayleigh\n",
        "[drop, slot, mobile, site]\n",
        "[drop, slot, mobile, site]\n  fading: rayleigh\n  hold_slots: 2\nlinks: {loss: 0.3}\n",
        "[drop, slot, mobile, site]\n  direction: downlink\n  fading: rayleigh\nlinks: {delay: {uniform: [0, 2]}}\n",
        "[drop, slot, mobile, site]\n  serving: [0, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 9]\n  access: orthogonal\n",
    };
    write_stack("3, 10", 30, 12, 12, 0.5);
    for (size_t i = 0; i < SN_COUNT(variants); i++) {
        const char *scenario = sn_textf(STACK "  axes: %s", variants[i]);
        sn_expect_same_run(sn_run(scenario, "--processes 5").folder, sn_run(scenario, "--in-process").folder);
    }
}

#define PRINT_SENT(host) "on " host " tc -s qdisc show dev eth0 | grep Sent"

static double sent_bytes(const char *said)
{
    sn_assert_holds(said, " Sent ");
    return strtod(strstr(said, " Sent ") + strlen(" Sent "), NULL);
}

/* The link needs 8 s, which is twice the silence. */
Test(stacks, one_of_100_mb_reaches_16_processes_at_100_mbit)
{
    const char *scenario = STACK "  axes: [slot, receiver, transmitter]\nrecord: {trials: 0}\n";
    write_stack("191", 191, 256, 256, 0.001);
    sn_write("cell.yaml", scenario);
    const char *said = sn_on_lan(
        "", "slow-link h1 100mbit\n"
            "sirnet run cell.yaml --hosts $LAN_HOSTS --processes 16 --silence 4 --out out\n" PRINT_SENT("h1"));
    cr_assert(sent_bytes(said) > 100e6 && sent_bytes(said) < 150e6, "%s", said);
    cr_assert_str_eq(sn_text_at(sn_summary_in("out"), "fingerprint"),
                     sn_text_at(sn_run(scenario, "--in-process").summary, "fingerprint"));
}

/* The node's state is about 600 kB, which takes it 3 s to send. */
Test(stacks, a_snapshot_may_take_longer_than_the_silence)
{
    const char *scenario = STACK "  axes: [drop, receiver, transmitter]\nslots: 1\nrecord: {trials: 0}\n";
    write_stack("1", 1, 210, 210, 0.001);
    sn_write("cell.yaml", scenario);
    const char *said =
        sn_on_lan("", "slow-link h2 1500kbit\n"
                      "nsenter --net=/run/lan/switch tc qdisc delete dev port-h2 root\n"
                      "echo h2 slots=1 > hosts\n"
                      "sirnet run cell.yaml --hosts hosts --silence 2 --checkpoint 0.001 --out out\n" PRINT_SENT("h2"));
    cr_assert_gt(sent_bytes(said), 5e5, "%s", said);
}
