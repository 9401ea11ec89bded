/* From the scenario's gains, weights and budgets to a plan whose goal is rate. */
#include "experiment/build.h"
#include "math/scalar.h"
#include "models/power/rates/rates.h"

#define FLOOR_BELOW_BUDGET 1e-6
#define FAIR_SPANS 40

static const sn_quantity quantities[] = {
    {"price", "the value that it sends in this slot", SN_OP_PRICE},
    {"cost", "the others' prices as it holds them, each times the gain to their receiver", SN_OP_COST},
    {"p", "the link's power on this carrier, in W", SN_OP_STATE},
    {"weight", "the weight of its rate", SN_OP_INPUT, SN_IN_WEIGHT},
    {"signal", "the reported signal, in W", .definition = "gain * p_reported"},
    {"sir", "the reported SIR, as a ratio", .definition = "gain * p_reported / interference"},
    SN_REPORT_QUANTITIES,
    {"p_min", "the least power on a carrier, in W", SN_OP_INPUT, SN_IN_LOW},
    {"p_max", "the budget for all carriers, in W", SN_OP_INPUT, SN_IN_HIGH},
    SN_COMMON_QUANTITIES,
    {0},
};

void sn_read_carriers(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    uint32_t carriers = (uint32_t)sn_number_or(scenario, "network.carriers", 1);
    if (carriers > 1 && !experiment->rule->any_width) {
        sn_reject(scenario, "network.carriers",
                  "%s sets one power for each link; for carriers use wmmse, pricing, waterfilling, a formula, or a "
                  "plug-in with the trait SIRNET_CARRIERS",
                  experiment->rule->name);
    }
    sn_plan_set_rule(&experiment->plan, experiment->rule, sn_failed(scenario) ? 1 : carriers);
}

/* WMMSE can never leave a power of 0, so a network that changes needs a floor. */
static void read_limits(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_plan *plan = &experiment->plan;
    if (!sn_has(scenario, "network.max_power") && sn_has(scenario, "network.layout")) {
        sn_default(scenario, "network.max_power_dbm", "%d", SN_HANDSET_MAX_DBM);
    } else if (!sn_has(scenario, "network.max_power") && sn_has(scenario, "network.random")) {
        sn_default(scenario, "network.max_power_w", "1");
    } else if (!sn_has(scenario, "network.max_power")) {
        sn_reject(scenario, "network",
                  "the sum rate needs a budget for each link; give network.max_power_w (or _mw, or _dbm)");
    }
    sn_read_input(experiment, SN_IN_HIGH, "network.max_power");
    const double *budget_w = sn_input_of(experiment, SN_IN_HIGH);
    double *low_w = sn_input_of(experiment, SN_IN_LOW);
    const bool changes = plan->varying || plan->absences || plan->rates->fair_slots > 0;
    if (sn_has(scenario, "network.min_power")) {
        sn_read_input(experiment, SN_IN_LOW, "network.min_power");
    } else if (changes || sn_rule_has(experiment, SN_TRAIT_OVERSHOOTS)) {
        for (uint32_t link = 0; link < plan->nodes; link++) {
            low_w[link] = FLOOR_BELOW_BUDGET * budget_w[link];
        }
        sn_note(experiment, "No power falls more than 60 dB below its budget, so that a silent link can come back; "
                            "network.min_power_w sets another floor.");
    }
    for (uint32_t link = 0; link < plan->nodes && !sn_failed(scenario); link++) {
        if (!isfinite(budget_w[link])) {
            sn_reject(scenario, "network.max_power",
                      "link %u has no budget, so its rate has no bound; give a finite one", link);
        } else if (plan->width * low_w[link] > budget_w[link]) {
            sn_reject(scenario, "network.min_power",
                      "link %u's least power, %g W on each of %u carrier%s, passes its budget of %g W; lower it", link,
                      low_w[link], plan->width, plan->width == 1 ? "" : "s", budget_w[link]);
        }
    }
}

static void read_start(sn_experiment *experiment)
{
    const size_t links = experiment->plan.nodes;
    const double *low_w = sn_input_of(experiment, SN_IN_LOW);
    const double *budget_w = sn_input_of(experiment, SN_IN_HIGH);
    const double *total_w = sn_has(experiment->scenario, "start.power")
                                ? sn_per_node(experiment->scenario, "start.power", links)
                                : budget_w;
    double *start_w = sn_input_of(experiment, SN_IN_START);
    for (size_t at = 0; at < sn_state_length(experiment); at++) {
        start_w[at] = total_w[at % links] / experiment->plan.width;
        if (total_w[at % links] > budget_w[at % links]) {
            sn_reject(experiment->scenario, "start.power",
                      "link %zu starts at %g W, above its budget of %g W; lower it", at % links, total_w[at % links],
                      budget_w[at % links]);
        }
    }
    sn_perturb_start(experiment);
    for (size_t at = 0; at < sn_state_length(experiment); at++) {
        start_w[at] = CLAMP(start_w[at], low_w[at % links], budget_w[at % links]);
    }
}

static void read_noise(sn_experiment *experiment, sn_power *power)
{
    sn_scenario *scenario = experiment->scenario;
    const size_t links = experiment->plan.nodes;
    if (sn_has(scenario, "network.layout") && !sn_has(scenario, "network.noise")) {
        sn_default(scenario, "network.bandwidth_hz", "10000000");
    }
    const double *given_w = sn_has(scenario, "network.noise") ? sn_per_node(scenario, "network.noise", links) : NULL;
    for (size_t link = 0; given_w && link < links; link++) {
        if (given_w[link] == 0) {
            sn_reject(scenario, "network.noise", "link %zu has no noise, so its rate has no bound; give some", link);
        }
    }
    sn_read_noise(experiment, power);
    double *noise_w = sn_input_of(experiment, SN_IN_BIAS);
    for (size_t at = links; at < sn_state_length(experiment); at++) {
        noise_w[at] = noise_w[at - links];
    }
}

/* A silent link comes back only once its average rate has fallen by many orders of magnitude. */
static void allow_for_fairness(sn_experiment *experiment)
{
    const double needed = ceil(FAIR_SPANS * experiment->plan.rates->fair_slots);
    experiment->rounds = (uint32_t)CLAMP(needed, experiment->rounds, SN_MAX_SLOTS);
    if (sn_has(experiment->scenario, "slots") && sn_number(experiment->scenario, "slots") < needed) {
        sn_note(experiment,
                "Fair weights can take %d times network.fair_slots to bring a silent link back, so weak links may "
                "look starved in this run; raise 'slots' to %.0f, and measure late.",
                FAIR_SPANS, needed);
    }
}

static void warn_of_equal_carriers(sn_experiment *experiment, const sn_channel *channel)
{
    const bool differ = channel && (channel->fading || channel->random || channel->n_shares);
    if (experiment->plan.width > 1 && !differ) {
        sn_note(experiment, "The carriers have the same gains, so powers that start even stay even, and central WMMSE "
                            "never divides the carriers among the links. start.perturb_db lets the rule do so.");
    }
}

static void read_rates(sn_experiment *experiment, sn_rate_goal *goal)
{
    sn_scenario *scenario = experiment->scenario;
    Sirnet__Rates *rates = experiment->plan.rates;
    rates->gap = sn_from_db(sn_number(scenario, "network.rate.gap_db"));
    rates->most_sir = sn_from_db(sn_number_or(scenario, "network.rate.max_sir_db", INFINITY));
    rates->fair_slots = sn_number_or(scenario, "network.fair_slots", 0);
    if (rates->fair_slots > 0 && !experiment->plan.prices) {
        sn_reject(scenario, "network.fair_slots",
                  "weights act through prices, and %s sends none; use wmmse, pricing, or a rule of your own that does",
                  experiment->rule->name);
    }
    goal->weighted = sn_has(scenario, "network.weights");
    sn_read_input_or(experiment, SN_IN_GIVEN_WEIGHT, "network.weights", 1);
    sn_read_input_or(experiment, SN_IN_WEIGHT, "network.weights", 1);
}

/* A built-in rule that tracks a target may be judged by rate too. */
static bool tracks_target(const sn_experiment *experiment)
{
    return !experiment->plan.links->whole_reports && !sn_rule_has(experiment, SN_TRAIT_CONSTANT);
}

/* No price of the built-in rules is above the weight over the noise. */
static void default_price_range(sn_experiment *experiment)
{
    double most = 0;
    for (uint32_t link = 0; link < experiment->plan.nodes; link++) {
        most = fmax(most, sn_input_of(experiment, SN_IN_WEIGHT)[link] / sn_input_of(experiment, SN_IN_BIAS)[link]);
    }
    sn_default(experiment->scenario, "links.quantise.range", "[%.6g, %.6g]", 1e-9 * most, most);
}

static void build(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_rate_goal *goal = experiment->data = sn_new(scenario, sn_rate_goal, 1);
    experiment->plan.clipped = experiment->bounded = true;
    experiment->rounds = 1000;
    sn_read_carriers(experiment);
    goal->power.channel = sn_read_gains(experiment);
    if (sn_failed(scenario)) {
        return;
    }
    sn_add_rate_terms(experiment);
    if (tracks_target(experiment) || sn_has(scenario, "network.target_sir")) {
        sn_read_input(experiment, SN_IN_TARGET, "network.target_sir");
    }
    sn_read_events(experiment, &goal->power);
    read_rates(experiment, goal);
    allow_for_fairness(experiment);
    warn_of_equal_carriers(experiment, goal->power.channel);
    read_noise(experiment, &goal->power);
    read_limits(experiment);
    read_start(experiment);
    sn_choose_rate_measures(experiment, goal);
    sn_read_saving(experiment, &goal->power);
    if (goal->power.saves != SN_SAVE_NO_GAINS && experiment->plan.width > 1) {
        sn_reject(scenario, "record.gains", "gains.npy holds one carrier; remove record.gains, or network.carriers");
    }
    experiment->error_name = goal->weighted ? "weighted sum rate (bit/s/Hz)" : "sum rate (bit/s/Hz)";
    experiment->curve_rises = true;
    experiment->judge = SN_WIDE_PICK(sn_rate_judge);
    if (experiment->plan.prices && sn_has(scenario, "links.quantise")) {
        default_price_range(experiment);
    }
}

static void tune(sn_experiment *experiment)
{
    sn_read_reports(experiment);
    if (experiment->plan.links->compensate && experiment->plan.links->whole_reports) {
        sn_reject(
            experiment->scenario, "rule.compensate",
            "a rule that seeks rate is told the interference itself, so there is nothing to compensate; remove this");
    }
}

double sn_rate_of(const sn_plan *plan, double signal_w, double field_w)
{
    return sn_log1p(SN_MIN(signal_w / field_w, plan->rates->most_sir) / plan->rates->gap) / G_LN2;
}

/* With carriers, the power and the price are totals, and the SIR is the one that would give the same capacity on all.
 */
static void trace_row(const sn_experiment *experiment, const sn_frame *frame, uint32_t node, uint32_t lane,
                      double *values)
{
    const sn_plan *plan = &experiment->plan;
    double rate = 0;
    double total_w = 0;
    double sir = 0;
    double nats = 0;
    double price = plan->prices ? 0 : NAN;
    for (uint32_t c = 0; c < plan->width; c++) {
        const double power_w = sn_frame_at(frame, frame->output, c, node, lane);
        const double signal_w = sn_frame_at(frame, frame->input, (uint32_t)sn_own_row(plan) + c, node, lane) * power_w;
        const double field_w = sn_frame_at(frame, frame->field, c, node, lane);
        rate += sn_rate_of(plan, signal_w, field_w);
        total_w += power_w;
        sir = signal_w / field_w;
        nats += plan->width > 1 ? sn_log1p(sir) : 0;
        price += plan->prices ? sn_frame_at(frame, frame->output, plan->width + c, node, lane) : 0;
    }
    values[0] = rate;
    values[1] = total_w;
    values[2] = plan->width > 1 ? sn_exp(nats / plan->width) - 1 : sir;
    values[3] = sn_to_db(values[2]);
    values[4] = price;
}

static void trace_network(const sn_experiment *experiment, const sn_frame *frame, uint32_t lane, double *values)
{
    values[0] = 0;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        double row[SN_MAX_TRACE_COLUMNS];
        trace_row(experiment, frame, node, lane, row);
        values[0] += row[0];
    }
}

#define RATE_MODEL                                                                                                     \
    .name = "power-control", .keys = sn_power_keys,                                                                    \
    .trace_columns = {"rate_bps_hz", "power_w", "sir", "sir_db", "price", "sum_rate_bps_hz"}, .network_columns = 1,    \
    .output_column = "power_w", .node_word = "link", .build = build, .tune = tune, .trace_row = trace_row,             \
    .trace_network = trace_network, .exact = sn_rate_exact, .describe_exact = sn_rate_describe_exact,                  \
    .describe_results = sn_rate_describe_results, .accumulator = &sn_rate_accumulator

static const sn_model with_prices = {RATE_MODEL, .messages_word = "Prices", .quantities = quantities};
static const sn_model with_powers = {RATE_MODEL, .messages_word = "Others' powers (stale interference)",
                                     .quantities = quantities + SN_PRICE_QUANTITIES};

void sn_choose_goal(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_rule *rule = experiment->rule;
    const bool prices = rule->is_formula ? sn_peek(scenario, "rule.send") != NULL : rule->price != NULL;
    const bool seeks_rate = prices || sn_rule_has(experiment, SN_TRAIT_RATE);
    const bool untargeted = sn_peek(scenario, "network.random") && !sn_has(scenario, "network.target_sir");
    const bool implied =
        seeks_rate || untargeted || sn_peek(scenario, "network.carriers") || sn_peek(scenario, "network.weights");
    if (!(sn_peek(scenario, "network.goal") ? sn_choice(scenario, "network.goal") == 1 : implied)) {
        if (seeks_rate) {
            sn_reject(scenario, "network.goal", "%s seeks rate and knows no target; remove network.goal", rule->name);
        }
        return;
    }
    if (rule->rescale || sn_rule_has(experiment, SN_TRAIT_TPC)) {
        sn_reject(scenario, "rule.name",
                  "%s cannot take the goal sum-rate, weights or carriers; remove them, and read its sum_rate_bps_hz",
                  rule->name);
    }
    experiment->plan.rates = sn_new_message(scenario, Rates, rates);
    experiment->plan.prices = prices;
    experiment->model = prices ? &with_prices : &with_powers;
    experiment->quantities = experiment->model->quantities;
}
