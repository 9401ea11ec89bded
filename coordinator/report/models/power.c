/* Each link's last power beside the exact optimum. */
#include "report/models/models.h"

#include <math.h>

/* With few links, the plot of power against slot shows it. */
enum { FEW = 8, MOST_NAMED = 32 };

void sn_plot_power_control(sn_report *report, const sn_saved_run *run)
{
    const json_t *last_w = sn_run_json(run, "final.power_w");
    const json_t *optimum_w = sn_run_json(run, "exact.power_w");
    const size_t links = json_array_size(last_w);
    if (links <= FEW || json_array_size(optimum_w) != links) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "optimum", "Last power beside the optimum");
    plot->x = (sn_plot_axis){"link", .whole = true};
    plot->y = (sn_plot_axis){"power (dBm)"};
    sn_series *optimum = sn_plot_series(plot, (sn_style){"exact optimum", SN_DOTS, SN_GREY, SN_DIAMOND, .size = 1.3});
    sn_series *last = sn_plot_series(plot, (sn_style){"last slot", SN_DOTS});
    for (size_t link = 0; link < links; link++) {
        const char *name = json_string_value(json_array_get(sn_run_json(run, "names"), link));
        const double x = name && links <= MOST_NAMED ? sn_axis_category(&plot->x, name) : (double)link;
        sn_series_add(optimum, x, 30 + 10 * log10(json_number_value(json_array_get(optimum_w, link))));
        sn_series_add(last, x, 30 + 10 * log10(json_number_value(json_array_get(last_w, link))));
    }
}
