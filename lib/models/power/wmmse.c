/* The weighted minimum mean square error method for the sum rate (Shi, Razaviyayn, Luo and He), with one antenna at
 * each end. Each round sets the receivers, their weights and then the transmitters to their best, so the rate never
 * falls. */
#include "math/scalar.h"
#include "models/power/radio.h"
#include "rules/rates.h"

#include <glib.h>
#include <math.h>

double sn_sum_rate(const double *sir, size_t links)
{
    double nats = 0;
    for (size_t link = 0; link < links; link++) {
        nats += sir[link] > 0 ? sn_log1p(sir[link]) : 0;
    }
    return nats / G_LN2;
}

void sn_radio_wmmse(const sn_radio *radio, size_t rounds, double *power_w)
{
    g_autofree double *heard_w = sn_radio_array(radio);
    g_autofree double *weights = sn_radio_array(radio);
    g_autofree double *caused = sn_radio_array(radio);
    for (size_t i = 0; i < radio->links; i++) {
        power_w[i] = radio->present[i] * radio->high_w[i];
    }
    bool moved = true;
    for (size_t round = 0; moved && round < rounds; round++) {
        sn_radio_cross(radio, power_w, heard_w);
        for (size_t i = 0; i < radio->links; i++) {
            const double signal_w = radio->own[i] * power_w[i];
            heard_w[i] += radio->noise_w[i];
            weights[i] = SN_PRICE(1, signal_w, heard_w[i]);
        }
        sn_radio_cross_back(radio, weights, caused);
        moved = false;
        for (size_t i = 0; i < radio->links; i++) {
            const double growth = SN_WMMSE_GROWTH(1, radio->own[i], heard_w[i], weights[i], caused[i]);
            const double best_w = CLAMP(power_w[i] * growth * growth, radio->low_w[i], radio->high_w[i]);
            const double next_w = power_w[i] > 0 && best_w > SN_SILENT_SHARE * radio->high_w[i]
                                      ? best_w
                                      : radio->present[i] * radio->low_w[i];
            moved |= fabs(next_w - power_w[i]) > 1e-7 * next_w;
            power_w[i] = next_w;
        }
    }
}
