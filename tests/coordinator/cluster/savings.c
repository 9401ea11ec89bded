/* What the hub leaves out must change no result. */
#include "cluster/lockstep.h"
#include "cluster/sequential.h"
#include "coordinator/cluster/scenarios.h"
#include "experiment/experiment.h"

TestSuite(savings, .timeout = 300);

enum { SMALL = 13, LARGE = 67 }; /* only a large network is kept sparse */

/* A ring in which each mobile hears the next and the third before. */
static const char *ring(int nodes, const char *rest)
{
    const char *text = sn_textf("%%%%MatrixMarket matrix coordinate real general\n%d %d %d\n", nodes, nodes, 3 * nodes);
    for (int i = 0; i < nodes; i++) {
        text = sn_textf("%s%d %d 1\n%d %d 0.1%d\n%d %d 0.2\n", text, i + 1, i + 1, i + 1, (i + 1) % nodes + 1, i, i + 1,
                        (i + nodes - 3) % nodes + 1);
    }
    sn_write("ring.mtx", text);
    return sn_textf("model: power-control\nnetwork: {gains: ring.mtx, noise_w: 0.1, target_sir: 1.5}\n%s", rest);
}

static sn_experiment *experiment_of(const char *text)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_load(NULL, sn_write("plan.yaml", text), &err);
    sn_experiment *experiment = scenario ? sn_experiment_new(scenario, &err) : NULL;
    cr_assert(experiment, "%s", err.message);
    return experiment;
}

Test(savings, a_process_of_a_sparse_network_gets_only_the_outputs_that_it_needs)
{
    const char *settings[] = {
        "slots: 40",
        "links: {delay: {uniform: [2, 5]}, loss: 0.3}\ntrials: 40\nrecord: {trials: 2}",
        "links: {delay: 1, loss: 0.2, per: sender, send: on-update}\nschedule: random\nslots: 60\ntrials: 3",
        "links: {delay: 2, report_delay: 1}\nrule: onebit\nslots: 50",
    };
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        const char *scenario = ring(LARGE, settings[i]);
        g_autoptr(sn_experiment) experiment = experiment_of(scenario);
        g_autoptr(GPtrArray) neighbours = sn_neighbours_of_blocks(&experiment->plan, LARGE);
        const GArray *heard = neighbours->pdata[0];
        cr_assert(heard->len == 3 && !memcmp(heard->data, (uint32_t[]){0, 1, LARGE - 3}, 3 * sizeof(uint32_t)));
        sn_expect_same_run(sn_run(scenario, i % 2 ? "--processes 5" : "--processes 9").folder,
                           sn_run(scenario, "--in-process").folder);
    }
}

Test(savings, idle_nodes_repeats_are_implied)
{
    const char *settings[] = {
        "schedule: round-robin\nslots: 200",
        "schedule: round-robin\nlinks: {loss: 0.4}\ntrials: 40\nrecord: {trials: 2}",
        "schedule: shuffle\nlinks: {delay: {uniform: [0, 20]}}\nslots: 157\nstop: never",
        "schedule: shuffle\nrule: onebit\nlinks: {report_delay: 2}\nslots: 99\nseed: 7",
    };
    for (size_t i = 0; i < SN_COUNT(settings); i++) {
        const char *scenario = ring(SMALL, settings[i]);
        g_autoptr(sn_experiment) experiment = experiment_of(scenario);
        cr_assert_gt(sn_sequential_stride(&experiment->plan, 6, experiment->trials), 0);
        sn_expect_same_run(sn_run(scenario, i % 2 ? "--processes 6" : "").folder,
                           sn_run(scenario, "--in-process").folder);
    }
}

Test(savings, sequential_play_survives_a_restart)
{
    const char *scenario = ring(SMALL, "schedule: shuffle\nrule: onebit\nslots: 600\ntrials: 5");
    sn_plan_faults("4 100 sleep 1.2; 9 400 kill -9 $PPID;");
    const sn_ran ran = sn_run(scenario, "--trial 3 --on-failure restart");
    sn_assert_near(sn_number_at(ran.summary, "run.restarts"), 1, 0);
    sn_expect_same_run(ran.folder, sn_run(scenario, "--trial 3 --in-process").folder);
}
