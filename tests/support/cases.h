/* Scenarios that many tests start from. */
#pragma once

/* The four-link teaching example after M. Chiang, Networked Life. */
#define SN_FOUR_LINKS                                                                                                  \
    "model: power-control\n"                                                                                           \
    "network:\n"                                                                                                       \
    "  gains: [[1, .1, .2, .3], [.2, 1, .1, .1], [.2, .1, 1, .1], [.1, .1, .1, 1]]\n"                                  \
    "  noise_mw: 0.1\n"                                                                                                \
    "  target_sir: [2, 2.5, 1.5, 2]\n"                                                                                 \
    "start: {power_mw: 1}\n"
