/* The states in slot 0, given or drawn. */
#include "math/random.h"
#include "patterns/patterns.h"

void sn_read_starts(sn_experiment *experiment, sn_starts *starts)
{
    sn_scenario *scenario = experiment->scenario;
    sn_patterns *states = &starts->states;
    if (!sn_has(scenario, "start.state")) {
        starts->range = sn_range(scenario, "start.uniform");
        return;
    }
    if (!sn_read_patterns(experiment, "start.state", states)) {
        return;
    }
    if (starts->may_be_bits) {
        sn_bits_as_signs(experiment, "start.state", states);
    }
    const size_t parts = sn_state_length(experiment);
    if (parts == 1) { /* a column is a row for each trial here */
        *states = (sn_patterns){states->count * states->length, 1, states->values};
    }
    if (states->length != 1 && sn_round_up(states->length, experiment->plan.width) != parts) {
        sn_reject(scenario, "start.state",
                  "start.state has %zu value%s for each trial, but the %u neurons need %zu; give that many, or one for "
                  "all",
                  states->length, states->length == 1 ? "" : "s", experiment->plan.nodes, parts);
        return;
    }
    starts->range = sn_extent_of(states->values, states->count * states->length);
    if (states->count > 1 && sn_has(scenario, "trials") && sn_number(scenario, "trials") < (double)states->count) {
        sn_note(experiment, "start.state has %zu rows, and the trials use only the first %.0f.", states->count,
                sn_number(scenario, "trials"));
    } else if (states->count > 1) {
        sn_trial_for_each(experiment, states->count, "rows of start.state");
    }
}

void sn_write_start(const sn_experiment *experiment, const sn_starts *starts, uint32_t trial, double *inputs)
{
    const sn_patterns *states = &starts->states;
    const size_t parts = sn_state_length(experiment);
    const double *state = states->count ? sn_pattern(states, trial % states->count) : NULL;
    for (uint32_t part = 0; part < parts; part++) {
        double *start = inputs + sn_part_place(experiment, SN_IN_START, part);
        if (state) {
            *start = state[SN_MIN(part, states->length - 1)];
        } else {
            const double share = sn_draw_uniform((sn_address){experiment->plan.seed, SN_STREAM_START, trial, part});
            *start = starts->range.low + share * (starts->range.high - starts->range.low);
        }
    }
}
