/* The papers' networks, and ways to read a trace. */
#pragma once

#include "support/command.h"

#define SN_PROTOTYPES_1 "['++++----', '++--++--', '+-+-+-+-']"
#define SN_PROTOTYPES_2 "['++++++++--------', '++++----++++----', '++--++--++--++--', '+-+-+-+-+-+-+-+-']"
#define SN_EXAMPLE_1 "model: sir-network\nnetwork: {hebb: {prototypes: " SN_PROTOTYPES_1 "}}\n"
#define SN_EXAMPLE_2 "model: sir-network\nnetwork: {hebb: {prototypes: " SN_PROTOTYPES_2 "}}\n"
/* Example 1's first prototype with neuron 0 flipped. */
#define SN_FROM_P SN_EXAMPLE_1 "start: {state: [-1, 1, 1, 1, -1, -1, -1, -1]}\n"

#define SN_M "['#.....#', '##...##', '#.#.#.#', '#..#..#', '#.....#', '#.....#', '#.....#', '#.....#']"
#define SN_F "['#######', '#......', '#......', '#####..', '#......', '#......', '#......', '#......']"
#define SN_DRIVEN_BY(input) "model: complex-memory\nnetwork:\n  input: " input "\n"

/* In process, and without a trace. */
#define SN_QUICKLY "--in-process --set record.trials=0 "

/* In a trace that holds every slot of one trial. */
static inline double sn_traced(sn_ran ran, const sn_csv *trace, size_t slot, size_t node, const char *column)
{
    const size_t row = slot * (size_t)sn_number_at(ran.summary, "nodes") + node;
    cr_assert(row < trace->rows && sn_csv_number(trace, row, "slot") == (double)slot);
    return sn_csv_number(trace, row, column);
}

/* How many trials have a yes-or-no measure. */
static inline double sn_count_of(sn_ran ran, const char *measure)
{
    return round(sn_number_at(ran.summary, sn_textf("trials.%s.mean", measure)) *
                 sn_number_at(ran.summary, "trials.count"));
}
