/* The simulated study that a free run is compared with. */
#include "engine/fate.h"
#include "live/live.h"
#include "record/pipeline.h"
#include "report/report.h"

enum { SAMPLES = 10000, MOST_TRIALS = 100 };
#define MOST_MESSAGES 3e7 /* keeps it under a second */

/* Evenly spaced quantiles of the measured delays, each plus a draw of the scenario's own delay. */
static void write_samples(const sn_delays *delays, const sn_plan *plan, GString *text)
{
    g_string_append(text, "delay_slots\n");
    const sn_law *law = plan->links->laws[0];
    const sn_odds odds = sn_odds_for(law, NULL);
    uint32_t slots = 0;
    uint64_t below = g_array_index(delays->counts, uint64_t, 0);
    for (uint32_t i = 0; i < SAMPLES; i++) {
        while ((double)below < (i + 0.5) / SAMPLES * (double)delays->count) {
            below += g_array_index(delays->counts, uint64_t, ++slots);
        }
        const sn_draws draws = sn_draw((sn_address){plan->seed, SN_STREAM_DELAY, .slot = i});
        const sn_messages sent = {.slot = (int32_t)i,
                                  .delay_word = (sn_words){0} + draws.word[0],
                                  .table_delay = sn_splat_ints(sn_table_delay(&odds, draws.word[0]))};
        const bool lost = law->n_trace && law->trace[i % law->n_trace] < 0;
        const int32_t drawn = sn_fates_under(&odds, &sent).delay[0];
        g_string_append_printf(text, "%d\n", lost ? -1 : SN_MIN((int32_t)slots + drawn, SN_MAX_DELAY));
    }
}

static void set_schedule(sn_scenario *scenario, const json_t *ticks, sn_error *err)
{
    const json_t *shares = json_object_get(ticks, "made_share_by_node");
    g_autoptr(GString) text = g_string_new("schedule={name: random, probability: [");
    for (size_t node = 0; node < json_array_size(shares); node++) {
        g_string_append(text, node ? ", " : "");
        sn_append_double(text, CLAMP(json_number_value(json_array_get(shares, node)), 1e-3, 1));
    }
    g_string_append(text, "]}");
    sn_scenario_assign(scenario, sn_json_get(ticks, "missed") > 0 ? text->str : "schedule=sync", err);
}

static void set_delays(sn_scenario *scenario, const char *path, sn_error *err)
{
    g_autoptr(sn_value) form = sn_value_parse_option("{samples: file}", "the measured delays", err);
    sn_value *file = sn_value_child(form, "samples");
    g_free(file->text);
    file->text = g_strdup(path);
    sn_scenario_set(scenario, "links.delay", form, err);
}

sn_status sn_run_simulated(const sn_experiment *experiment, const sn_delays *delays, const char *folder, json_t *live,
                           sn_error *err)
{
    const sn_plan *plan = &experiment->plan;
    /* One list of samples cannot stand for links whose simulated laws differ. */
    const bool measured = delays->count && plan->links->n_laws == 1;
    g_autoptr(sn_scenario) scenario = sn_scenario_copy(experiment->scenario);
    g_autofree char *samples = g_build_filename(folder, "measured-delays.csv", NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    if (measured) {
        write_samples(delays, plan, text);
        sn_file_put(folder, "measured-delays.csv", text->str, text->len, err);
        set_delays(scenario, samples, err);
    }
    set_schedule(scenario, json_object_get(live, "ticks"), err);
    const double affordable = MOST_MESSAGES / ((double)sn_plan_links(plan) * plan->slots + 1);
    g_string_printf(text, "trials=%d", (int)CLAMP(affordable, 1, MOST_TRIALS));
    sn_scenario_assign(scenario, text->str, err);
    sn_scenario_assign(scenario, "record={trials: 0}", err);

    g_autofree char *inner = g_build_filename(folder, "simulated", NULL);
    g_autoptr(sn_sink) sink = sn_sink_folder(inner);
    const sn_request request = {sink, .observer = {.draw = sn_report_write}};
    g_autoptr(json_t) summary = err->status == SN_OK ? sn_pipeline_run(scenario, &request, err) : NULL;
    if (summary) {
        json_object_set_new(live, "simulated",
                            json_pack("{sb sO sO}", "measured_delays", measured, "trials",
                                      json_object_get(summary, "trials"), "messages",
                                      json_object_get(summary, "messages")));
    }
    remove(samples); /* simulated/data has its copy */
    return err->status;
}
