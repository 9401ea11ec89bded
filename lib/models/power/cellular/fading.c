/* `network.fading`: from a speed, a Doppler shift or a correlation to the filters that an engine runs. */
#include "channel/jakes.h"
#include "math/scalar.h"
#include "models/power/cellular/cellular.h"

#include <math.h>

#define LIGHT_M_PER_S 299792458.0
#define MOST_CYCLES_A_SLOT 1e4
#define SAMPLES_PER_CYCLE 3
#define MATCHED_CYCLES 3 /* the correlation is J0's for at least so many */

/* A white part, 40 dB down. Without it the spectrum has a gap, and the prediction's equations are all but singular. */
#define WHITE_SHARE 1e-4

enum { NO_FADING, RAYLEIGH, RICIAN };
enum { JAKES, GAUSS_MARKOV };

/* The mean of cos(x sin t) over a period. The midpoint rule is exact to rounding once it has more points than x. */
double sn_j0(double x)
{
    const int points = (int)fabs(x) + 16;
    double sum = 0;
    for (int i = 0; i < points; i++) {
        sum += sn_cos(x * sn_sin(SN_PI / 2 * (i + 0.5) / points));
    }
    return sum / points;
}

/* Levinson and Durbin's recursion, which gives the predictor of each order from the one before. */
static void design_prediction(sn_channel *channel, double cycles_per_sample)
{
    double correlation[SN_JAKES_ORDER + 1];
    channel->prediction[0] = 1;
    for (uint32_t order = 1; order <= SN_JAKES_ORDER; order++) {
        const double *last = sn_jakes_prediction(channel, order - 1);
        double *next = channel->prediction + (size_t)order * (SN_JAKES_ORDER + 1);
        double unexplained = correlation[order] = sn_j0(2 * SN_PI * cycles_per_sample * order) / (1 + WHITE_SHARE);
        for (uint32_t back = 1; back < order; back++) {
            unexplained -= last[back] * correlation[order - back];
        }
        next[order] = unexplained / last[0];
        for (uint32_t back = 1; back < order; back++) {
            next[back] = last[back] - next[order] * last[order - back];
        }
        next[0] = last[0] * (1 - next[order] * next[order]);
    }
}

/* The weights with the least mean square error, by Gauss-Jordan elimination on the taps' correlations with each other
 * and with each phase. LAPACK's bits would differ between machines. */
static void design_interpolation(sn_channel *channel)
{
    enum { TAPS = SN_JAKES_TAPS, COLUMNS = TAPS + SN_JAKES_PHASES + 1, BEFORE = TAPS / 2 - 1 };
    double by_distance[(TAPS - 1) * SN_JAKES_PHASES + 1];
    for (size_t i = 0; i < SN_COUNT(by_distance); i++) {
        by_distance[i] = sn_j0(2 * SN_PI * (double)i / (SAMPLES_PER_CYCLE * SN_JAKES_PHASES));
    }
    double system[TAPS][COLUMNS];
    for (int tap = 0; tap < TAPS; tap++) {
        for (int column = 0; column < COLUMNS; column++) {
            const int time = column < TAPS ? column * SN_JAKES_PHASES : BEFORE * SN_JAKES_PHASES + column - TAPS;
            system[tap][column] = by_distance[ABS(time - tap * SN_JAKES_PHASES)];
        }
    }
    for (int pivot = 0; pivot < TAPS; pivot++) {
        for (int tap = 0; tap < TAPS; tap++) {
            const double factor = tap == pivot ? 0 : system[tap][pivot] / system[pivot][pivot];
            for (int column = pivot; column < COLUMNS; column++) {
                system[tap][column] -= factor * system[pivot][column];
            }
        }
    }
    for (int phase = 0; phase <= SN_JAKES_PHASES; phase++) {
        for (int tap = 0; tap < TAPS; tap++) {
            channel->interpolation[phase * TAPS + tap] = system[tap][TAPS + phase] / system[tap][tap];
        }
    }
}

static void design_jakes(sn_scenario *scenario, sn_channel *channel, double cycles_per_slot)
{
    /* A sample in every slot saves interpolating, if the samples that a path keeps then reach back far enough. */
    const bool every_slot = SN_JAKES_ORDER * cycles_per_slot >= MATCHED_CYCLES;
    channel->samples_per_slot = every_slot ? 1 : SAMPLES_PER_CYCLE * cycles_per_slot;
    channel->prediction = sn_new(scenario, double, channel->n_prediction = SN_JAKES_PREDICTION_LENGTH);
    channel->interpolation = sn_new(scenario, double, channel->n_interpolation = SN_JAKES_INTERPOLATION_LENGTH);
    design_prediction(channel, every_slot ? cycles_per_slot : 1.0 / SAMPLES_PER_CYCLE);
    design_interpolation(channel);
}

static void read_doppler(sn_scenario *scenario, sn_channel *channel)
{
    channel->doppler_hz =
        sn_has(scenario, "network.fading.doppler_hz")
            ? sn_number(scenario, "network.fading.doppler_hz")
            : sn_speed_m_per_s(scenario) * sn_number(scenario, "network.carrier_ghz") * 1e9 / LIGHT_M_PER_S;
    const double cycles = channel->doppler_hz * sn_slot_s(scenario);
    sn_default(scenario, "network.fading.spectrum", "jakes");
    if (cycles > MOST_CYCLES_A_SLOT) {
        sn_reject(scenario, "network.fading",
                  "the Doppler shift makes %g cycles in a slot; check slot_ms, or write network.fading.correlation: 0",
                  cycles);
    } else if (sn_choice(scenario, "network.fading.spectrum") == JAKES) {
        design_jakes(scenario, channel, cycles);
    } else {
        channel->correlation = sn_j0(2 * SN_PI * cycles);
    }
}

bool sn_wants_fading(sn_scenario *scenario)
{
    if (sn_has(scenario, "network.fading.k_db")) {
        sn_default(scenario, "network.fading.name", "rician");
    }
    return sn_has(scenario, "network.fading") && sn_choice(scenario, "network.fading.name") != NO_FADING;
}

void sn_read_fading(sn_scenario *scenario, sn_channel *channel)
{
    channel->fading = sn_wants_fading(scenario);
    if (!channel->fading) {
        return;
    }
    if (sn_choice(scenario, "network.fading.name") == RICIAN) {
        channel->rice_factor = sn_from_db(sn_number(scenario, "network.fading.k_db"));
    }
    const bool correlated = sn_has(scenario, "network.fading.correlation");
    if (sn_has(scenario, "network.fading.doppler_hz") || (sn_has(scenario, "network.speed_kmh") && !correlated)) {
        read_doppler(scenario, channel);
    } else if (sn_has(scenario, "network.fading.spectrum") && sn_choice(scenario, "network.fading.spectrum") == JAKES) {
        sn_reject(scenario, "network.fading.spectrum",
                  "Jakes's spectrum needs network.speed_kmh or network.fading.doppler_hz, and no "
                  "network.fading.correlation; give one of the two, or write spectrum: gauss-markov");
    } else if (correlated) {
        channel->correlation = sn_number(scenario, "network.fading.correlation");
    }
}
