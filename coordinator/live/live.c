#include "live/live.h"

#include <math.h>

sn_status sn_live_prepare(sn_live *live, sn_experiment *experiment, const sn_placement *placement, bool one_trial,
                          sn_error *err)
{
    live->experiment = experiment;
    if (placement->guests > experiment->plan.nodes) {
        return sn_fail(err, SN_BAD_INPUT, "--guests is %u, but the network has only %u nodes", placement->guests,
                       experiment->plan.nodes);
    }
    if (experiment->plan.schedule->kind != SN_FREE) {
        sn_show_prepare(&live->show, experiment);
        return SN_OK;
    }
    const char *fault = placement->in_process ? "needs node processes; leave out --in-process and --threads"
                        : experiment->trials > 1 && !one_trial
                            ? "is one trial; pick it with --trial N, or add --set trials=1"
                        : live->show.pace ? "is in real time already; leave out --pace, and set slot_ms"
                                          : NULL;
    return fault ? sn_fail(err, SN_BAD_INPUT, "a run with 'schedule: free' %s", fault) : SN_OK;
}

sn_status sn_run_live(sn_hub *hub, const sn_job *job, sn_error *err)
{
    sn_live *live = job->live;
    const bool runs_free = job->experiment->plan.schedule->kind == SN_FREE;
    if (!live) {
        return sn_fail(err, SN_BAD_INPUT, "%s needs a record of its own, so only a new 'sirnet run' can have one",
                       runs_free ? "a free schedule" : "a guest");
    }
    /* Guests may take part, and nothing shows whether one draws random numbers. */
    live->experiment->plan.links->whole_reports = true;
    live->experiment->random = true;
    json_t *facts =
        json_pack("{sI sI s[]}", "first_trial", (json_int_t)job->first, "trials", (json_int_t)job->count, "guests");
    json_object_set_new(live->summary, "live", facts);
    if (sn_events_create(&live->events, job->experiment, live->folder, err) != SN_OK) {
        return err->status;
    }
    g_autofree bool *guests = g_new0(bool, job->experiment->plan.nodes);
    if (runs_free) {
        sn_run_free(hub, job, guests, facts, err);
    } else {
        sn_run_with_guests(hub, job, guests, err);
    }
    for (uint32_t node = 0; node < job->experiment->plan.nodes; node++) {
        if (guests[node]) {
            json_array_append_new(json_object_get(facts, "guests"), json_integer(node));
        }
    }
    return err->status;
}

sn_status sn_live_finish(sn_live *live, sn_error *err)
{
    sn_events_close(&live->events, err);
    if (live->delays.counts) {
        json_t *facts = json_object_get(live->summary, "live");
        json_object_set_new(facts, "delay", sn_delays_json(&live->delays));
        if (err->status == SN_OK) {
            sn_run_simulated(live->experiment, &live->delays, live->folder, facts, err);
        }
    }
    return sn_delays_close(&live->delays, err);
}

void sn_live_describe(const json_t *summary, GString *text)
{
    const json_t *facts = json_object_get(summary, "live");
    const json_t *ticks = json_object_get(facts, "ticks");
    const json_t *delay = json_object_get(facts, "delay");
    const json_t *simulated = json_object_get(json_object_get(facts, "simulated"), "trials");
    const size_t guests = json_array_size(json_object_get(facts, "guests"));
    if (guests) {
        g_string_append_printf(text, "%zu of the nodes took their steps from guests.\n", guests);
    }
    if (ticks) {
        g_string_append_printf(text, "Ticks of %g ms: %.0f of %.0f missed", sn_json_get(facts, "slot_ms"),
                               sn_json_get(ticks, "missed"), sn_json_get(ticks, "due"));
        g_string_append_printf(text,
                               sn_json_get(ticks, "away") > 0 ? ", and %.0f more while nodes were away.\n" : ".\n",
                               sn_json_get(ticks, "away"));
    }
    if (sn_json_get(delay, "count") > 0) {
        g_string_append_printf(text, "Measured delay: mean %.3g ms (%.3g slots), longest %.3g ms; see delays.csv.\n",
                               sn_json_get(delay, "mean_ms"), sn_json_get(delay, "mean_slots"),
                               sn_json_get(delay, "max_ms"));
    }
    if (simulated) {
        const double settled_slot = sn_json_get(json_object_get(simulated, "settled_slot"), "mean");
        g_string_append_printf(text, "Simulated beside it: %.0f of %.0f trials settled",
                               sn_json_get(simulated, "settled"), sn_json_get(simulated, "count"));
        g_string_append_printf(text, isnan(settled_slot) ? ".\n" : ", in %.1f slots on average.\n", settled_slot);
    }
    if (facts) {
        g_string_append(text,
                        "This run cannot be repeated, but 'sirnet replay' recomputes it from " SN_EVENTS_FILE ".\n");
    }
}
