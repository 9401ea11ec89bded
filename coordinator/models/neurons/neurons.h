/* The sir-network model: what its files share. */
#pragma once

#include "base/isa.h"
#include "measures/judge.h"

typedef struct sn_neurons {
    const sn_matrix *starts; /* a row for each trial, or NULL */
    bool uniform;
    double low, high;
} sn_neurons;

SN_SIMD_DECLARE(const sn_judge, sn_neuron_judge, );
