#include "plan/plan.h"

bool sn_plan_traces(const sn_plan *plan, int32_t slot)
{
    uint64_t every = plan->trace_every;
    if (plan->trace_full && (uint32_t)slot >= plan->trace_full) {
        /* Odd, or it would show only one half of the commonest cycle, which has period 2. */
        every = (every << (32 - __builtin_clz((uint32_t)slot / plan->trace_full))) + 1;
    }
    return every == 1 || (uint64_t)slot % every == 0;
}

uint32_t sn_plan_least_delay(const sn_plan *plan)
{
    uint32_t least = plan->links->script ? plan->links->script->least : UINT32_MAX;
    for (size_t i = 0; i < plan->links->n_laws; i++) {
        least = SN_MIN(least, plan->links->laws[i]->least);
    }
    return least;
}

uint32_t sn_plan_most_delay(const sn_plan *plan)
{
    uint32_t most = plan->links->script ? plan->links->script->most : 0;
    for (size_t i = 0; i < plan->links->n_laws; i++) {
        most = SN_MAX(most, plan->links->laws[i]->most);
    }
    return most;
}

uint32_t sn_plan_most_report_delay(const sn_plan *plan)
{
    const sn_links *links = plan->links;
    return SN_MAX(links->report ? links->report->most : 0, links->report_script ? links->report_script->most : 0);
}

uint32_t sn_plan_script_period(const sn_plan *plan)
{
    const sn_script *scripts[] = {plan->links->script, plan->links->report_script, plan->schedule->script};
    uint32_t period = 0;
    for (size_t i = 0; i < SN_COUNT(scripts); i++) {
        period = SN_MAX(period, scripts[i] ? scripts[i]->period : 0);
    }
    return period;
}

uint32_t sn_plan_most_lag(const sn_plan *plan)
{
    uint32_t most = 0;
    for (size_t i = 0; i < plan->n_terms; i++) {
        most = SN_MAX(most, plan->terms[i]->lag);
    }
    return most;
}

uint32_t sn_plan_view_width(const sn_plan *plan)
{
    uint32_t last = 0;
    for (size_t i = 0; i < plan->n_terms; i++) {
        last = SN_MAX(last, plan->terms[i]->from + plan->terms[i]->more_components);
    }
    return last + 1;
}

uint32_t sn_plan_widest_window(const sn_plan *plan)
{
    /* A slot's true field needs that slot's gains, and a balancing rule its scale, before the next can start. */
    if (plan->varying || plan->rule->rescales) {
        return 1;
    }
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (plan->terms[i]->instant) {
            return 1;
        }
    }
    return sn_plan_least_delay(plan) + 1;
}

bool sn_plan_gates_sending(const sn_plan *plan)
{
    for (size_t i = 0; i < plan->n_pauses; i++) {
        if (!plan->pauses[i]->absent) {
            return true;
        }
    }
    return plan->links->on_update || plan->links->threshold > 0;
}

bool sn_law_is_random(const sn_law *law)
{
    return law->least != law->most || law->loss > 0 || law->burst_enter > 0 || law->n_trace > 0;
}

bool sn_plan_shares_view(const sn_plan *plan)
{
    const sn_law *law = plan->links->laws[0];
    return plan->links->n_laws == 1 && !sn_law_is_random(law) && !law->n_outages && !law->capped &&
           !plan->links->script && !sn_plan_gates_sending(plan);
}

size_t sn_plan_links(const sn_plan *plan)
{
    return sn_plan_first_link(plan, plan->count);
}

void sn_plan_slice(const sn_plan *whole, uint32_t first, uint32_t count, sn_slice *slice)
{
    const size_t begin = sn_plan_first_link(whole, first);
    const size_t links = sn_plan_first_link(whole, first + count) - begin;
    sn_plan *plan = &slice->plan;
    *plan = *whole;
    plan->first = first;
    plan->count = count;
    if (whole->n_row_start) {
        plan->row_start += first;
        plan->n_row_start = count + 1;
        plan->n_senders = links;
        plan->senders = links ? whole->senders + begin : NULL;
    }
    slice->links = *whole->links;
    plan->links = &slice->links;
    if (slice->links.n_link_law && !slice->links.per_sender) {
        slice->links.link_law += begin;
        slice->links.n_link_law = links;
    }
    plan->terms = slice->term_pointers;
    for (size_t i = 0; i < whole->n_terms; i++) {
        sn_term *term = slice->term_pointers[i] = &slice->terms[i];
        *term = *whole->terms[i];
        if (term->n_weights) {
            term->weights += begin;
            term->n_weights = links;
        }
        if (term->n_lags) {
            term->lags += begin;
            term->n_lags = links;
        }
        if (term->n_self) {
            term->self += first;
            term->n_self = count;
        }
    }
}
