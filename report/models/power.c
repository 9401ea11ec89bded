/* Each link's last power beside the exact optimum. */
#include "report/models/models.h"

#include <math.h>

/* With few links, the plot of power against slot shows it. */
enum { FEW = 8 };

static double dbm(const json_t *powers_w, size_t link)
{
    return 30 + 10 * log10(json_number_value(json_array_get(powers_w, link)));
}

void sn_plot_power_control(sn_report *report, const sn_saved_run *run)
{
    const json_t *last_w = sn_run_json(run, "final.power_w");
    const json_t *optimum_w = sn_run_json(run, "exact.power_w");
    const size_t links = json_array_size(last_w);
    if (links <= FEW || json_array_size(optimum_w) != links) {
        return;
    }
    sn_plot *plot = sn_report_plot(report, "optimum", "Last power beside the optimum");
    plot->x = (sn_plot_axis){"exact optimum (dBm)"};
    plot->y = (sn_plot_axis){"power in the last slot (dBm)"};
    sn_series *equal = sn_plot_series(plot, (sn_style){"equal", SN_LINE, SN_INK, .dashed = true});
    sn_series *last = sn_plot_series(plot, (sn_style){"a link", SN_DOTS});
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t link = 0; link < links; link++) {
        const double optimum = dbm(optimum_w, link);
        sn_series_add(last, optimum, dbm(last_w, link));
        least = isfinite(optimum) ? fmin(least, optimum) : least;
        most = fmax(most, optimum);
    }
    sn_series_add(equal, least, least);
    sn_series_add(equal, most, most);
}
