/* What the names of measures, exact answers and axes mean. */
#include "report/drawing.h"

static const struct {
    const char *name, *meaning;
} terms[] = {
    {"settled_slot", "the slot from which a trial stayed at its goal or at rest"},
    {"growth_per_slot", "the factor by which the moves grew in a slot; below 1 they shrank"},
    {"mean_age", "how old the values that an update used were"},
    {"mean_report_age", "how old a link's report of its own SIR was when used"},
    {"messages", "one is overtaken if a newer one arrives first"},
    {"criterion", "what a trial must meet to count as a success"},
    {"links.delay", "how late news of the other nodes arrives"},
    {"links.report_delay", "how late a link learns its own SIR"},
    /* Power control. */
    {"sir_db", "a link's signal over its interference and noise"},
    {"targets_met", "every link was at or above its target, within the tolerance, in every measured slot"},
    {"rms_error_db", "the root mean square distance of the SIRs from their goal"},
    {"outage", "the share of links and slots that fell below target by more than the margin"},
    {"sum_rate_bps_hz", "the sum over links of log2(1 + SIR)"},
    {"share_at_max_power", "the share of links and slots at the power limit"},
    {"sir_p5_db", "5% of the links are below it, so it stands for the cell edge"},
    {"largest_dip_db", "the furthest that a link fell below its target once it had met it"},
    {"admitted_slot", "the slot by which every link present had met its target"},
    {"feasible", "at the true gains of slot 0, some powers within the limits meet every target"},
    {"verdict", "whether the problem has a solution that meets every target or constraint"},
    {"spectral_radius", "the largest size of an eigenvalue of the matrix that couples the nodes: the factor by which "
                        "a plain, undelayed round scales an error. Convergence, and SIR targets, need it below 1"},
    {"max_min_sir", "the largest SIR that all links can have at once"},
    {"max_min_sir_db", "the largest SIR that all links can have at once"},
    {"max_min_power_w", "the powers that give all links the largest common SIR"},
    {"missing_links", "those that miss their target even at the optimum"},
    {"wmmse_sum_rate_bps_hz", "the sum rate found by WMMSE, a central search for the best one"},
    {"wmmse_power_w", "the powers found by WMMSE, a central search for the best sum rate"},
    {"loop_gain", "beta: the share of its error that a link corrects in one update"},
    {"loop_theory_holds", "where the theory of a link's feedback on its own SIR applies"},
    {"beta_limit", "the largest loop gain at which small errors still die away"},
    {"rate_per_slot", "the factor by which a small error shrinks in a slot"},
    {"drop", "one random placing of the users, with its gains; each trial has its own"},
    {"total_power_w", "the sum of all links' transmit powers"},
    {"sir_median_db", "half of the links are below it"},
    {"coupling_loss_db", "all that a signal loses between a user and its cell, antenna gains included"},
    {"geometry_db", "a user's downlink SIR when every cell sends at one power"},
    {"geometry_without_noise_db", "a user's downlink SIR when every cell sends at one power and there is no noise"},
    /* Sum rate. */
    {"weighted_sum_rate_bps_hz", "the sum over links of each one's weight times its rate"},
    {"least_rate_bps_hz", "the mean rate of the link that got least"},
    {"fairness", "Jain's index: 1 if all rates are equal, and 1/N if one of N links has it all"},
    {"sum_log_rate", "the sum of the logarithms of the rates, which proportional fairness raises"},
    {"messages_per_slot", "one is counted for each sender and receiver"},
    {"share_of_wmmse", "the rule's weighted sum rate over that of WMMSE, a central search for the best one"},
    {"sampled_rate_bps_hz", "the rule's sum rate in the slots in which the baselines were computed"},
    {"baseline_wmmse_bps_hz", "a central search for the best sum rate, which may end at a local optimum"},
    {"baseline_late_wmmse_bps_hz", "the same search as WMMSE, on gains that are out of date"},
    {"baseline_fplinq_bps_hz", "the links to which WMMSE gives over a quarter of their budget are on, the rest off"},
    {"baseline_greedy_bps_hz", "links are turned on, strongest first, if that raises the sum rate"},
    {"baseline_random_bps_hz", "each power is drawn uniformly"},
    {"baseline_full_power_bps_hz", "every link spends its whole budget"},
    {"baseline_best_on_off_bps_hz", "the best of all ways to turn links on or off"},
    {"carriers", "the frequency bands over which a link spreads its power"},
    {"waterfilling_radius", "the spectral radius (largest size of an eigenvalue) of the largest cross to own gains"},
    {"waterfilling_condition_holds", "that radius is below 1, so water-filling converges under any bounded delay"},
    /* The linear model. */
    {"solved", "the states ended within the tolerance of the solution"},
    {"solution", "the x for which x = B x + c"},
    {"abs_spectral_radius", "the same with the matrix's signs dropped; below 1, no bounded delay stops convergence"},
    {"agreed", "all states ended within the tolerance of each other"},
    {"disagreement", "the largest state less the smallest"},
    {"bias", "how far the mean of the states moved from that of the start"},
    {"connected", "a path of links joins every two nodes"},
    {"consensus_value", "the value on which theory says that the nodes agree"},
    /* Memories. */
    {"load", "stored patterns P over neurons N"},
    {"overlap", "the mean of each final sign times the pattern's: 1 is exact recall, and 0 is chance"},
    {"retrieved", "the final signs' overlap with the pattern is above 0.9"},
    {"sir_error", "the mean over neurons of |1 - SIR|, which is 0 in balance"},
    {"one_step_error", "the chance that one step of Hopfield's rule from a stored pattern turns a given sign"},
    {"v", "the sum over neurons of |I - a x|, for input field I, state x and leak a"},
    {"fictitious SIR", "a neuron's a x over its input field I; it is 1 in balance"},
    {"balanced", "the imbalance V ended near 0; under Hopfield's rule, no neuron would change"},
    {"recalled", "the trial ended on the pattern that its start was made from"},
    {"other", "it ended on another stored pattern, or on the negative of one"},
    {"spurious", "it ended on a pattern that was never stored"},
    {"undecided", "some state ended at 0"},
    {"flickering", "some sign was still changing"},
    {"recall_slot", "the slot from which every sign stayed right"},
    {"wrong_signs", "how many final signs differ from the pattern's"},
    {"wrong_input_signs", "how many signs were wrong in the input"},
    {"signs_right", "every final sign is the pattern's"},
    {"residual", "how fast the states were still moving at the end"},
    {"distance", "how many signs were flipped to make the start"},
    {"tied", "the start was as near to another stored pattern, or to a negated one"},
    {"condition_14", "Uykan's bound on the step. With (15) it proves that the imbalance V falls; recall needs neither"},
    {"condition_15", "Uykan's bound on the weights, under which there is one equilibrium; no memory meets it"},
    {"step_gain", "the left side of condition (14), which asks for 1 or less"},
    {"largest_safe_step", "the largest step that meets condition (14)"},
    {"overshoot_below", "a step overshoots any error smaller than this"},
    {"weakest_neuron", "the one furthest from meeting condition (15)"},
    {"weakest_a", "that neuron's leak a"},
    {"weakest_a_needed", "the leak that condition (15) asks of it"},
    {"prototypes", "the stored patterns"},
    {"fixed_prototypes", "those that give no neuron a field of the wrong sign"},
    {"stored_size", "the size of each state at a stored pattern"},
    {"sync_multiplier", "what one step of all neurons does to a small error; below -1 it grows into a swing"},
    {"input_condition", "the input is strong enough that exact recall is proved"},
    {"threshold", "the size of input that the proof of exact recall needs"},
    {"margin", "by how much the input passes that threshold"},
    {"dt_limit", "the largest stable time step"},
    {"tau_steps", "the network's own delay, in steps"},
    /* Optimisation. */
    {"valid", "the answer is a tour, or meets every constraint"},
    {"gap", "the share by which an answer is worse than the optimum"},
    {"polished_gap", "the same after a local search"},
    {"objective", "the cost to be made least"},
    {"baseline", "the answer of a simple classical method"},
    {"energy", "the function of all outputs that the network lowers"},
    {"energy_floor", "taken from the energy before it is plotted"},
    {"energy_scale", "multiplies the energy before it is plotted"},
    {"saddle", "the outputs at which every neuron's input is 0, so that the network has no way to prefer"},
    {"a", "the weight of the penalty on visiting a city twice"},
    {"b", "the weight of the penalty on two cities at one stop"},
    {"c", "the weight of the penalty on the wrong number of stops: penalty.c"},
    {"phi", "the weight of each constraint's squared penalty"},
    {"beta", "the weight of each constraint's linear penalty"},
};

const char *sn_meaning(const char *name)
{
    for (size_t i = 0; i < SN_COUNT(terms); i++) {
        if (strcmp(terms[i].name, name) == 0) {
            return terms[i].meaning;
        }
    }
    return NULL;
}

void sn_explain(sn_plot *plot, const char *name)
{
    if (sn_meaning(name)) {
        g_autofree char *words = sn_bare_words(name);
        *words = g_ascii_toupper(*words);
        plot->meaning = sn_plot_textf(plot, "%s: %s.", words, sn_meaning(name));
    }
}
