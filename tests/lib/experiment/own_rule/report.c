/* A rule sees the channel only through its report. */
#include "engine/parts.h"
#include "plugin/program.h"
#include "support/cases.h"
#include "support/command.h"
#include "support/in_memory.h"
#include "support/own_rule.h"

TestSuite(own_report, .timeout = 120);

enum { LANES = 8, SLOTS = 24, CHANGE = 10, MOBILES = 3 };

/* Its step and its output use every field that could hold a gain. */
#define CURIOUS_PLUGIN                                                                                                 \
    "static void step(const sirnet_block *b) {\n"                                                                      \
    "  for (size_t u = 0; u < b->count; u++)\n"                                                                        \
    "    b->next[0][u] = 1e-3 * b->own[u] + 0.1 * b->field[0][u] + b->bias[0][u] + 2e-3 * b->reported_gain[u] +\n"     \
    "                    0.2 * b->reported_interference[u] + 0.3 * b->reported_power[u]; }\n"                          \
    "static void output(const sirnet_block *b) {\n"                                                                    \
    "  for (size_t u = 0; u < b->count; u++) b->output[0][u] = b->state[0][u] * b->own[u]; }\n"                        \
    "const sirnet_rule sirnet_plugin = {SIRNET_PLUGIN_ABI, \"power-control\", \"curious\", .step = step, .output = "   \
    "output};\n"

static sn_engine *start(const sn_experiment *experiment)
{
    sn_error err = {0};
    const sn_job job = {.experiment = experiment};
    g_autoptr(sn_batch) batch = sn_batch_new(&job, 0, LANES, LANES, &err);
    g_autofree double *inputs = sn_batch_inputs(batch);
    sn_engine *engine = sn_engine_new(&experiment->plan, LANES, &err);
    cr_assert(engine, "%s", err.message);
    sn_engine_start(engine, batch->trials, inputs, sn_units(experiment->plan.nodes, LANES), true);
    return engine;
}

/* Reports from before slot 0 describe slot 0. */
static int32_t report_slot(const sn_engine *engine, size_t unit)
{
    return SN_MAX(sn_slot(engine) - (int32_t)engine->report_box.age[unit], 0);
}

/* Random gains by slot, which depend on `future` from slot CHANGE on. With sites, the best one keeps changing. */
static const char *random_network(uint32_t seed, uint32_t future, bool sites, bool noisy)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int slot = 0; slot <= SLOTS; slot++) {
        if (slot == CHANGE) {
            g_rand_set_seed(random, 1000 * seed + future);
        }
        g_string_append(text, slot ? ", [" : "[");
        for (int row = 0; row < MOBILES; row++) {
            const int strong = sites ? g_rand_int_range(random, 0, MOBILES) : row;
            for (int column = 0; column < MOBILES; column++) {
                g_string_append_printf(text, "%s%d.e-3", column ? ", " : "[",
                                       g_rand_int_range(random, 500, 1500) / (column == strong ? 1 : 20));
            }
            g_string_append(text, row + 1 < MOBILES ? "], " : "]]");
        }
    }
    return sn_textf("network: {gains: [%s], axes: [slot, %s], noise_mw: %g, min_power_mw: 1e-6, max_power_w: 1,"
                    " target_sir: 0.4}",
                    text->str, sites ? "mobile, site" : "receiver, transmitter", noisy ? 0.1 : 0);
}

static const char *random_links(GRand *random)
{
    const char *reports[] = {"report_delay: 4", "report_delay: {uniform: [1, 6]}", "report_loss: 0.6",
                             "report_delay: {geometric: {mean: 3}, cap: 9}, report_loss: 0.3"};
    const char *report = reports[g_rand_int_range(random, 0, SN_COUNT(reports))];
    const int noise_db = g_rand_int_range(random, 0, 2);
    return sn_textf("links: {%s, report_noise_db: %d%s}", report, noise_db,
                    g_rand_boolean(random) ? ", delay: {uniform: [0, 2]}, loss: 0.1" : "");
}

static bool has_old_report(const sn_engine *engine, size_t unit)
{
    bool old = report_slot(engine, unit) < CHANGE;
    for (size_t other = unit % LANES; engine->rule->rescale && other < engine->grid.units; other += LANES) {
        old &= report_slot(engine, other) < CHANGE; /* balancing rules share a factor */
    }
    return old;
}

/* Two runs whose gains part in slot CHANGE: a mobile must act alike in both until it has a report from then on. */
static void expect_no_foresight(const char *rule, double tolerance, uint32_t seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const char *links = random_links(random);
    const bool sites = g_rand_boolean(random);
    const bool compensate = g_rand_boolean(random);
    const bool noisy = !strstr(rule, "zander") && !strstr(rule, "grandhi");
    sn_experiment *experiments[2];
    sn_engine *engines[2];
    for (uint32_t i = 0; i < 2; i++) {
        experiments[i] = sn_test_experiment(
            sn_textf("{model: power-control, rule: {%s, compensate: %s}, seed: %u, %s, %s}", rule,
                     compensate ? "true" : "false", seed, links, random_network(seed, i, sites, noisy)));
        engines[i] = start(experiments[i]);
    }
    int blind_steps = 0;
    for (int slot = 0; slot < SLOTS; slot++) {
        bool old[MOBILES * LANES];
        for (int i = 0; i < 2; i++) {
            sn_engine_arrive(engines[i], NULL);
            sn_engine_observe(engines[i]);
        }
        for (size_t unit = 0; unit < SN_COUNT(old); unit++) {
            old[unit] = has_old_report(engines[0], unit);
            blind_steps += old[unit] && slot >= CHANGE;
        }
        sn_engine_update(engines[0]);
        sn_engine_update(engines[1]);
        for (size_t unit = 0; unit < SN_COUNT(old); unit++) {
            const double ours = sn_engine_outputs(engines[0])[unit];
            const double theirs = sn_engine_outputs(engines[1])[unit];
            cr_assert(!old[unit] || fabs(ours - theirs) <= tolerance * ours, "%s, %s, slot %d: %.17g against %.17g",
                      rule, links, slot, ours, theirs);
        }
    }
    cr_assert(blind_steps > 0 || engines[0]->rule->rescale, "%s, %s", rule, links);
    for (int i = 0; i < 2; i++) {
        sn_engine_destroy(&engines[i]);
        sn_experiment_free(experiments[i]);
    }
}

Test(own_report, no_bit_that_a_formula_or_plug_in_sees_depends_on_later_gains)
{
    sn_build_plugin("curious", CURIOUS_PLUGIN);
    cr_assert_eq(sn_plugin_load(&sn_program_context, "curious.so", &(sn_error){0}), SN_OK);
    const char *quantities[] = {"gain", "interference", "p_reported", "sir", "r", "needed", "noise", "target"};
    for (uint32_t seed = 1; seed <= 16; seed++) {
        expect_no_foresight("name: curious", 0, seed);
        for (size_t i = 0; i < SN_COUNT(quantities); i++) {
            expect_no_foresight(sn_textf("formula: 1e-3 * %s^0.25", quantities[i]), 0, seed);
        }
    }
}

/* The present gain cancels in them, but for its rounding. 3gpp's open loop is left out: it needs no report. */
Test(own_report, no_built_in_rule_acts_on_later_gains)
{
    const char *rules[] = {"fm",           "log",    "sigmoid", "sigmoid-abs, alpha_mw: 0.01, sigma_per_mw: 1",
                           "onebit",       "alp",    "fixed",   "3gpp, mode: accumulate, alpha: 0, p0_dbm: -10",
                           "second-order", "zander", "grandhi", "maxmin"};
    for (uint32_t seed = 1; seed <= 12; seed++) {
        for (size_t i = 0; i < SN_COUNT(rules); i++) {
            expect_no_foresight(sn_textf("name: %s", rules[i]), 1e-11, seed);
        }
    }
}

Test(own_report, holds_what_was_true_in_its_slot_as_mobiles_move_fade_and_change_sites)
{
    enum { UNITS = 7 * LANES };
    for (int compensate = 0; compensate < 2; compensate++) {
        g_autoptr(sn_experiment) experiment = sn_test_experiment(
            sn_textf("{model: power-control, rule: {formula: p * r^0.1, compensate: %s}, slot_ms: 500, slots: %d,"
                     " network: {layout: {name: hex, rings: 1, users_per_cell: 1}, speed_kmh: 300, fading: rayleigh,"
                     " target_sir_db: 0}, links: {report_delay: {uniform: [0, 5]}, report_loss: 0.3}}",
                     compensate ? "true" : "false", SLOTS));
        sn_engine *engine = start(experiment);
        cr_assert_eq(engine->grid.units, UNITS);
        double truth[SLOTS][SN_REPORTED_FIELD][UNITS];
        for (int slot = 0; slot < SLOTS; slot++) {
            sn_engine_arrive(engine, NULL);
            const sn_frame *frame = sn_engine_observe(engine);
            const sn_block block = sn_engine_peek(engine);
            for (size_t unit = 0; unit < UNITS; unit++) {
                truth[slot][SN_REPORTED_GAIN][unit] = frame->input[SN_IN_OWN * frame->stride + unit];
                truth[slot][SN_REPORTED_MEASURED_FIELD][unit] = frame->field[unit];
                truth[slot][SN_REPORTED_STATE][unit] = frame->state[unit];
                double seen[SN_REPORTED_PARTS];
                for (sn_reported part = 0; part < SN_REPORTED_PARTS; part++) {
                    seen[part] = sn_block_reported(&block, part)[unit];
                    cr_assert(part == SN_REPORTED_FIELD || seen[part] == truth[report_slot(engine, unit)][part][unit]);
                }
                const double since = compensate ? 1 : frame->state[unit] / seen[SN_REPORTED_STATE];
                sn_assert_near(seen[SN_REPORTED_FIELD] / (seen[SN_REPORTED_MEASURED_FIELD] * since), 1, 1e-14);
            }
            sn_engine_update(engine);
        }
        sn_engine_destroy(&engine);
    }
}

/* The SIR is then the target times the ratio of two independent exponentials, which is below x with chance x / (1 + x).
 */
Test(own_report, inverting_a_gain_that_fading_has_forgotten_gives_the_outage_of_theory)
{
    const sn_ran ran =
        sn_run("model: power-control\nrule: {formula: target * noise / gain}\nlinks: {report_delay: 100}\n"
               "network: {gains: [[1]], noise_mw: 1, target_sir_db: 5, fading: rayleigh, speed_kmh: 120}\n"
               "measure: {outage_margin_db: 10}\nslot_ms: 0.667\nslots: 4000\ntrials: 64",
               "--in-process");
    sn_assert_near(sn_number_at(ran.summary, "trials.outage.mean"), 0.1 / 1.1, 0.008);
}

/* A standard interference function converges however old its arguments are (Yates, 1995). */
Test(own_report, target_times_interference_over_gain_converges_under_any_report_delay)
{
    const char *links[] = {"report_delay: 1", "report_delay: 2", "report_delay: 7", "report_delay: 100",
                           "report_delay: {uniform: [0, 20]}, report_loss: 0.5"};
    for (size_t i = 0; i < SN_COUNT(links); i++) {
        const json_t *summary =
            sn_run(sn_textf(SN_FOUR_LINKS "rule: {formula: target * interference / gain}\nlinks: {%s}", links[i]),
                   i == 1 ? "" : "--in-process")
                .summary;
        cr_assert_str_eq(sn_text_at(summary, "outcome"), "settled", "%s", links[i]);
        for (int link = 0; link < 4; link++) {
            const double optimum_w = sn_number_at(summary, sn_textf("exact.power_w.%d", link));
            sn_assert_near(sn_number_at(summary, sn_textf("final.power_w.%d", link)), optimum_w, 1e-6 * optimum_w);
        }
    }
}

Test(own_report, gives_formulas_and_plug_ins_the_sir_that_built_in_rules_get)
{
    sn_build_example_plugin("my_fm");
    const char *scenario = sn_textf("model: power-control\n%s\nlinks: {report_delay: {uniform: [0, 3]}, "
                                    "report_noise_db: 1}\ntrials: 2\nrecord: {trials: 2}",
                                    random_network(1, 0, true, true));
    const char *built_in = sn_run(scenario, "--in-process --set rule.beta=0.2").folder;
    const char *rules[] = {"name: my-fm", "formula: p * (1 - beta + beta * target / sir)",
                           "formula: p * (1 - beta + beta * target * interference / (gain * p_reported))"};
    for (size_t i = 0; i < SN_COUNT(rules); i++) {
        const char *options = sn_textf("--plugin my_fm.so --set 'rule={%s, beta: 0.2}'", rules[i]);
        sn_expect_same_trace(sn_run(scenario, options).folder, built_in, "power_w");
    }
}
