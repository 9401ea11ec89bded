/* What a power-control run found: whether the targets can be met and were, and each link beside its optimum. */
#include "report/drawing.h"

enum { MOST_LINKS = 500 };

static void state_verdict(sn_report *report, const sn_saved_run *run)
{
    const sn_wording verdicts[] = {{"feasible", "all targets can be met"},
                                   {"power-limited", "the power limits keep some link from its target"},
                                   {"infeasible", "no powers can meet all targets"}};
    const double drop = sn_run_number(run, "exact.drop");
    const char *verdict = sn_look_up(verdicts, SN_COUNT(verdicts), sn_run_text(run, "exact.verdict"), NULL);
    const bool changes =
        sn_value_find(run->scenario, "network.events") || sn_value_find(run->scenario, "network.fading");
    if (verdict && isnan(drop)) {
        sn_report_finding(report, "In theory%s, %s.", changes ? ", at the scenario's own gains and targets" : "",
                          verdict);
    } else if (verdict) {
        sn_report_finding(report,
                          "In theory %s in drop %.0f (one random placing of the users), at its mean gains in slot 0.",
                          verdict, drop);
    }
    const double drops = sn_run_number(run, "trials.feasible.count");
    if (drops > 1) {
        sn_report_finding(report, "At their true gains in slot 0, with any fading, %.0f of %.0f drops are feasible.",
                          drops * sn_run_number(run, "trials.feasible.mean"), drops);
    }
}

static void state_targets(sn_report *report, const sn_saved_run *run)
{
    const double count = sn_run_number(run, "trials.targets_met.count");
    const double met = count * sn_run_number(run, "trials.targets_met.mean");
    if (count > 1) {
        sn_report_finding(report, "Every link held its target in %.0f of %.0f trials.", met, count);
    } else if (count == 1) {
        sn_report_finding(report, "%s link held its target in the measured slots.", met == 1 ? "Every" : "Not every");
    }
}

static void tabulate_links(sn_report *report, const sn_saved_run *run)
{
    const struct {
        const char *heading, *path;
        double scale;
    } columns[] = {{"power (mW)", "final.power_w", 1e3},
                   {"rate (bit/s/Hz)", "final.rate_bps_hz", 1},
                   {"optimum (mW)", "exact.power_w", 1e3},
                   {"SIR (dB)", "final.sir_db", 1},
                   {"target (dB)", "final.target_sir_db", 1}};
    const size_t links = json_array_size(sn_run_json(run, "final.power_w"));
    const char *caption = sn_run_textf(
        run, "Trial %.0f in its last slot. SIR is signal over interference and noise.%s%s", sn_run_number(run, "trial"),
        !sn_run_json(run, "exact.power_w") ? ""
        : sn_run_json(run, "exact.drop")   ? " The optimum holds for this drop's mean gains in slot 0 only."
                                           : " The optimum is the exact equilibrium.",
        links > MOST_LINKS ? " These are the first links; the run's folder has them all." : "");
    json_t *table = sn_report_table(report, "links", "Each link at the end", caption, "link");
    for (size_t c = 0; c < SN_COUNT(columns); c++) {
        if (json_array_size(sn_run_json(run, columns[c].path))) {
            sn_add_cell(table, "%s", columns[c].heading);
        }
    }
    for (size_t link = 0; link < SN_MIN(links, MOST_LINKS); link++) {
        sn_add_row(table, sn_run_node_label(run, link));
        for (size_t c = 0; c < SN_COUNT(columns); c++) {
            const json_t *values = sn_run_json(run, columns[c].path);
            if (json_array_size(values)) {
                sn_add_number(table, columns[c].scale * sn_json_item(values, link), 5);
            }
        }
    }
}

static void tabulate_baselines(sn_report *report, const sn_saved_run *run)
{
    const char *const figures[] = {"sum_rate_bps_hz", "total_power_w", "outage"};
    json_t *table = sn_report_table(report, "baselines", "Beside the baselines",
                                    "Means over drops, with 95% intervals. A baseline sets all powers centrally; WMMSE "
                                    "searches for the best sum rate.",
                                    "policy|drops|sum rate (bit/s/Hz)|total power (W)|outage");
    const char *policy;
    json_t *entry;
    json_object_foreach((json_t *)sn_run_json(run, "baselines"), policy, entry)
    {
        sn_add_row(table, strcmp(policy, "rule") == 0 ? sn_run_text(run, "rule") : policy);
        sn_add_number(table, sn_json_get(entry, "drops"), 9);
        for (size_t i = 0; i < SN_COUNT(figures); i++) {
            sn_add_estimate(table, json_object_get(entry, figures[i]));
        }
    }
}

void sn_state_power_control(sn_report *report, const sn_saved_run *run)
{
    if (!sn_run_json(run, "final.power_w")) {
        return;
    }
    state_targets(report, run);
    if (report->count == 1) {
        state_verdict(report, run);
    }
    if (json_object_size(sn_run_json(run, "baselines")) > 1) {
        tabulate_baselines(report, run);
    }
    tabulate_links(report, run);
}
