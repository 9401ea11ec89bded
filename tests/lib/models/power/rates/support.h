/* What the tests of the sum rate share. */
#pragma once

#include "formats/npy.h"
#include "support/command.h"
#include "support/in_memory.h"

static inline double sn_reference_gain(int carrier, int i, int j)
{
    const double base =
        ((7919 * i + 104729 * j + 31 * i * j + carrier * (1299709 + 17 * i + 613 * j)) % 1000 + 1) / 1000.0;
    return i == j ? 4 * base + 1 : base;
}

/* The start of a scenario with those gains. More keys of its `network` may follow, indented by two spaces. */
static inline const char *sn_reference_network(int links, int carriers)
{
    const char *file = sn_textf("%s/gains-%d-%d.npy", sn_scratch(), links, carriers);
    char header[SN_NPY_HEADER];
    const size_t shape[] = {(size_t)carriers, (size_t)links, (size_t)links};
    sn_npy_header(header, shape + (carriers == 1), carriers == 1 ? 2 : 3, false);
    g_autoptr(GString) bytes = g_string_new_len(header, sizeof header);
    for (int at = 0; at < carriers * links * links; at++) {
        const double gain = sn_reference_gain(at / links / links, at / links % links, at % links);
        g_string_append_len(bytes, (const char *)&gain, sizeof gain);
    }
    cr_assert(g_file_set_contents(file, bytes->str, (gssize)bytes->len, NULL));
    return sn_textf("model: power-control\nnetwork:\n  gains: %s\n%s  noise_w: 0.1\n  max_power_w: 1\n", file,
                    carriers > 1 ? "  axes: [carrier, receiver, transmitter]\n" : "");
}

/* The mean of a measure over a run's trials, and its standard error. */
static inline double sn_mean_of(sn_ran ran, const char *measure)
{
    return sn_number_at(ran.summary, sn_textf("trials.%s.mean", measure));
}

static inline double sn_error_of(sn_ran ran, const char *measure)
{
    return sn_number_at(ran.summary, sn_textf("trials.%s.sd", measure)) /
           sqrt(sn_number_at(ran.summary, sn_textf("trials.%s.count", measure)));
}
