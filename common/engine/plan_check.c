/* What a plan must satisfy before an engine indexes anything by it. */
#include "couplings/coupling.h"
#include "engine/engine.h"

static bool is_chance(double value)
{
    return value >= 0 && value <= 1;
}

static bool law_holds(const sn_law *law)
{
    for (size_t i = 0; i < law->n_trace; i++) {
        if (law->trace[i] != -1 && ((uint32_t)law->trace[i] < law->least || (uint32_t)law->trace[i] > law->most)) {
            return false;
        }
    }
    return law->least <= law->most && law->most <= SN_MAX_DELAY && law->n_outages % 2 == 0 &&
           (!law->n_thresholds || law->n_thresholds == law->most - law->least) && is_chance(law->loss) &&
           is_chance(law->burst_enter) && is_chance(law->burst_leave) && is_chance(law->burst_loss);
}

static bool graph_holds(const sn_plan *plan)
{
    if (!plan->n_row_start) {
        return !plan->n_senders;
    }
    if (plan->n_row_start != (size_t)plan->count + 1) {
        return false;
    }
    for (uint32_t row = 0; row < plan->count; row++) {
        if (plan->row_start[row] > plan->row_start[row + 1]) {
            return false;
        }
    }
    return plan->n_senders == sn_plan_links(plan) && sn_all_below(plan->senders, plan->n_senders, plan->nodes);
}

static bool links_hold(const sn_plan *plan)
{
    const sn_links *links = plan->links;
    for (size_t i = 0; i < links->n_laws; i++) {
        if (!law_holds(links->laws[i])) {
            return false;
        }
    }
    const size_t classed = links->per_sender ? plan->nodes : sn_plan_links(plan);
    return links->n_laws > 0 && (!links->n_link_law || links->n_link_law == classed) &&
           sn_all_below(links->link_law, links->n_link_law, links->n_laws) && links->quantise_bits <= 32 &&
           sn_script_holds(links->script, plan->nodes, true) &&
           sn_script_holds(links->report_script, plan->nodes, true) && (!links->report || law_holds(links->report)) &&
           (plan->field_width == 1 || plan->rates || !(links->report || links->report_noise_db > 0));
}

static bool schedule_holds(const sn_plan *plan)
{
    const sn_schedule *schedule = plan->schedule;
    for (size_t i = 0; i < schedule->n_probability; i++) {
        if (!is_chance(schedule->probability[i])) {
            return false;
        }
    }
    for (size_t i = 0; i < schedule->n_period; i++) {
        if (!schedule->period[i]) {
            return false;
        }
    }
    for (size_t i = 0; i < plan->n_pauses; i++) {
        if (plan->pauses[i]->node >= plan->nodes) {
            return false;
        }
    }
    return (unsigned)schedule->kind <= SN_SCRIPTED && (schedule->kind != SN_SCRIPTED || schedule->script) &&
           sn_script_holds(schedule->script, plan->nodes, false) &&
           (schedule->kind != SN_RANDOM || schedule->n_probability == plan->nodes) &&
           (schedule->kind != SN_PERIODIC || (schedule->n_period == plan->nodes && schedule->n_phase == plan->nodes));
}

/* Whether the plan says of the rule what sn_plan_set_rule would. */
static bool traits_hold(const sn_plan *plan, const sn_rule *rule)
{
    return plan->width >= 1 && plan->width <= SN_MAX_WIDTH &&
           (rule->any_width || plan->width == SN_MAX(rule->width, 1)) &&
           plan->output_width == plan->width * (1 + rule->extra_outputs + !!plan->prices) &&
           plan->field_width == plan->width * (1 + rule->extra_fields + !!plan->prices) &&
           plan->rule->rescales == (rule->rescale != NULL) && plan->rule->wild_output == rule->wild_output &&
           plan->rule->sends_state == (rule->output == NULL);
}

/* A lag for each link needs a view for each link. All terms that have a lag share one view, and so their lags. */
static bool lags_hold(const sn_plan *plan, const sn_term *term)
{
    for (size_t i = 0; term->lag && i < plan->n_terms; i++) {
        const sn_term *other = plan->terms[i];
        if (other->lag && (other->lag != term->lag || other->n_lags != term->n_lags)) {
            return false;
        }
    }
    return !term->n_lags ||
           (term->lag && !plan->n_row_start && term->n_lags == sn_plan_links(plan) &&
            sn_all_below(term->lags, term->n_lags, term->lag + 1) && sn_coupling_find(term->coupling)->sum_links &&
            (!plan->links->per_sender || sn_plan_shares_view(plan)));
}

/* The first term is measured, and the second sums the prices. */
static bool prices_hold(const sn_plan *plan, const sn_rule *rule)
{
    if (plan->rates && (rule->extra_outputs || rule->extra_fields || rule->rescale)) {
        return false;
    }
    if (!plan->prices) {
        return !(rule->traits & SN_TRAIT_RATE) || (plan->rates && !rule->price);
    }
    return plan->rates && rule->price && (!rule->is_formula || plan->rule->n_price_program) && plan->n_terms == 2 &&
           plan->terms[0]->instant && plan->terms[1]->from == plan->width && !sn_plan_most_lag(plan);
}

static bool terms_hold(const sn_plan *plan)
{
    for (size_t i = 0; i < plan->n_terms; i++) {
        const sn_term *term = plan->terms[i];
        const sn_coupling *coupling = sn_coupling_find(term->coupling);
        if (!coupling || (uint64_t)term->from + term->more_components >= plan->output_width ||
            (uint64_t)term->to + term->more_components >= plan->field_width || term->lag > SN_MAX_DELAY ||
            !lags_hold(plan, term) || (term->n_self && term->n_self != plan->count) || !coupling->accepts(plan, term) ||
            !(coupling->sum_links || plan->links->per_sender || sn_plan_shares_view(plan))) {
            return false;
        }
    }
    return plan->n_terms >= 1 && plan->n_terms <= SN_MAX_TERMS;
}

static const char *faulty_part(const sn_plan *plan)
{
    if (!plan->rule || !plan->schedule || !plan->links || !plan->count || plan->nodes > SN_MAX_NODES ||
        (uint64_t)plan->first + plan->count > plan->nodes || plan->slots > SN_MAX_SLOTS || !plan->judge_every ||
        !plan->trace_every) {
        return "outline";
    }
    const sn_rule *rule = sn_rule_for(plan->rule);
    if (!rule || !traits_hold(plan, rule) || !sn_rule_accepts(rule, plan->rule)) {
        return "rule";
    }
    if (!graph_holds(plan)) {
        return "graph";
    }
    if (!links_hold(plan)) {
        return "links";
    }
    if (!schedule_holds(plan)) {
        return "schedule";
    }
    if (!terms_hold(plan) || !prices_hold(plan, rule)) {
        return "terms";
    }
    return plan->window >= 1 && plan->window <= sn_plan_widest_window(plan) ? NULL : "window";
}

sn_status sn_plan_check(const sn_plan *plan, sn_error *err)
{
    const char *part = faulty_part(plan);
    return part ? sn_fail(err, SN_FAILED, "the plan cannot be run, because of its %s", part) : SN_OK;
}
