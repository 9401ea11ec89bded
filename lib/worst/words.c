/* What the search found, for the summary and in words. */
#include "worst/worst.h"

static const char *const verdicts[] = {"open", "proved", "broken"};

static bool links_differ(const sn_space *space)
{
    const sn_fate_bounds *first = NULL;
    for (const sn_fate_bounds *link = space->bounds; link < space->bounds + space->first[SN_REPORT_FATES]; link++) {
        if (link->from == link->to) {
            continue;
        }
        first = first ? first : link;
        if (link->least != first->least || link->most != first->most || link->most_lost != first->most_lost) {
            return true;
        }
    }
    return false;
}

static void describe_bounds(const sn_space *space, GString *text)
{
    const sn_plan *plan = &space->experiment->plan;
    const bool loses = space->loses[SN_MESSAGE_FATES] || space->loses[SN_REPORT_FATES];
    const uint32_t least = sn_plan_least_delay(plan);
    const uint32_t most = sn_plan_most_delay(plan);
    g_string_append_printf(text, least < most ? "delays of %u to %u slots" : "a delay of %u", least, most);
    if (plan->links->report && sn_plan_most_report_delay(plan) > 0) {
        g_string_append_printf(text, ", report delays of up to %u", sn_plan_most_report_delay(plan));
    }
    if (loses) {
        g_string_append_printf(text, ", at most %u lost in a row", space->most_losses);
    } else if (space->most_losses == 0 && !space->has_dead_links) {
        g_string_append(text, ", none lost");
    }
    if (links_differ(space)) {
        g_string_append(text, ", each link within its own bounds");
    }
    if (plan->schedule->kind == SN_RANDOM) {
        g_string_append_printf(text, ", no node idle for over %u slots", space->most_idle);
    }
}

static void describe_verdict(const sn_worst *worst, GString *text)
{
    if (worst->verdict == SN_BROKEN) {
        const int outcome = (int)worst->end.row.values[SN_COLUMN_OUTCOME];
        g_string_append_printf(
            text, "Broken: under the witness the trial %s %s, and fails the criterion '%s'.%s",
            outcome == SN_SETTLED ? "has" : "is", outcome == SN_NOT_SETTLED ? "not settled" : sn_outcome_names[outcome],
            worst->criterion_text,
            worst->fails_anyway ? " It also fails with the least delay and loss that the bounds allow." : "");
    } else if (worst->verdict == SN_PROVED) {
        g_string_append_printf(
            text, "Proved: every such pattern converges and, given enough slots, meets the criterion '%s'.",
            worst->criterion_text);
        const uint32_t slots = worst->space->experiment->plan.slots;
        if (worst->end.undecided || worst->end.slots > slots) {
            g_string_append_printf(text, " The scenario's %u slots are not enough for the worst one found.", slots);
        }
    } else {
        g_string_append_printf(text, "Open: %s, which proves nothing. There is no proof, as %s.",
                               worst->end.undecided ? "the worst pattern found had not settled, but may only be slow"
                               : worst->saw_failure ? "the witness meets the criterion"
                                                    : "no pattern that was tried fails",
                               worst->obstacle);
    }
}

json_t *sn_worst_json(const sn_worst *worst)
{
    const sn_space *space = worst->space;
    const sn_pattern *pattern = worst->pattern;
    g_autoptr(GString) sentence = g_string_new(NULL);
    g_autoptr(GString) bounds = g_string_new(NULL);
    g_autoptr(GString) conclusion = g_string_new(NULL);
    sn_describe_pattern(space, pattern, sentence);
    describe_bounds(space, bounds);
    describe_verdict(worst, conclusion);
    const bool has_bound = worst->certificate.has_rate && worst->column == SN_COLUMN_GROWTH;
    return json_pack("{ss so so so ss sb ss so so so sI so sI sI sI sf}", "verdict", verdicts[worst->verdict], "found",
                     sn_json_number(worst->found), "bound", sn_json_number(has_bound ? worst->certificate.z : NAN),
                     "local_bound", sn_json_number(worst->local_bound), "column",
                     sn_trial_column_name(worst->column, space->experiment->measures), "exact", worst->found_exactly,
                     "criterion", worst->criterion_text, "conclusion", sn_json_string(conclusion->str), "bounds",
                     sn_json_string(bounds->str), "pattern", sn_json_string(sentence->str), "rows",
                     (json_int_t)sn_witness_rows(space, pattern), "period",
                     pattern->repeats ? json_integer(pattern->length) : json_null(), "trial",
                     (json_int_t)pattern->trial, "max_losses", (json_int_t)space->most_losses, "max_idle",
                     (json_int_t)space->most_idle, "budget", worst->options.budget);
}

/* A power limit, for one, moves the point that every pattern approaches. */
static void describe_missed_goal(const sn_worst *worst, GString *text)
{
    if (worst->certificate.holds && !worst->form->slopes.goal && worst->space->experiment->criterion) {
        g_string_append_printf(text, "That is towards the rule's fixed point, which need not meet '%s'.\n",
                               worst->space->experiment->criterion);
    }
}

void sn_describe_worst(const sn_worst *worst, const json_t *found, GString *text)
{
    g_string_append_printf(text, "\nThe worst case with %s:\n%s\n", sn_json_text(found, "bounds"),
                           sn_json_text(found, "conclusion"));
    g_string_append_printf(text, "%s: %s\n", worst->verdict == SN_BROKEN ? "The witness" : "The worst pattern found",
                           sn_json_text(found, "pattern"));
    if (worst->margin && worst->column == SN_COLUMN_GROWTH && !isnan(worst->end.row.values[worst->margin->column])) {
        g_string_append_printf(text, "Its %s is %.6g.\n",
                               sn_trial_column_name(worst->margin->column, worst->space->experiment->measures),
                               worst->end.row.values[worst->margin->column]);
    }
    if (worst->column != SN_COLUMN_GROWTH) {
        g_string_append_printf(
            text, isnan(worst->found) ? "Its %s is undefined.\n" : "Its %s is %.9g; another pattern may reach more.\n",
            sn_json_text(found, "column"), worst->found);
    } else if (!isnan(worst->found)) {
        g_string_append_printf(text, "Under it, %s by a factor of %s%.*g a slot.\n",
                               !worst->found_exactly                    ? "the moves change"
                               : worst->space->experiment->plan.clipped ? "a small error changes"
                                                                        : "the error changes",
                               worst->found_exactly ? "" : "about ", worst->found_exactly ? 8 : 4, worst->found);
    }
    if (!isnan(worst->steepest)) {
        g_string_append_printf(text, "A longer pattern reaches %.4f; --maximise growth_per_slot gives that one.\n",
                               worst->steepest);
    }
    if (worst->certificate.has_rate) {
        g_string_append_printf(
            text, "No pattern shrinks the error more slowly than by %.8g a slot; certificate.json has the proof.\n",
            worst->certificate.z);
    } else if (worst->certificate.holds) {
        g_string_append(text, "certificate.json proves convergence, but gives no rate.\n");
    } else if (worst->verdict == SN_OPEN && !isnan(worst->local_bound)) {
        g_string_append_printf(
            text, "Near the fixed point, no pattern should exceed a factor of %.6g a slot. That is only an estimate.\n",
            worst->local_bound);
    }
    describe_missed_goal(worst, text);
}

void sn_add_worst_bound(const sn_experiment *experiment, json_t *summary, GString *text)
{
    sn_worst_options options = SN_WORST_DEFAULTS;
    options.budget /= 10;
    g_autoptr(sn_worst) worst = sn_draws_patterns(&experiment->plan) && experiment->model->slopes
                                    ? sn_worst_new(experiment, &options, &(sn_error){0})
                                    : NULL;
    if (!worst) {
        return;
    }
    /* Chance puts no bound on a run of losses, or of idle slots. */
    const bool has_rate = worst->certificate.has_rate && !worst->space->loses[SN_MESSAGE_FATES];
    json_object_set_new(summary, "all_patterns",
                        json_pack("{sb so}", "converge", worst->certificate.holds, "bound",
                                  sn_json_number(has_rate ? worst->certificate.z : NAN)));
    if (has_rate) {
        g_string_append_printf(
            text,
            "Under every pattern of these delays, the error shrinks at least by a factor of %.*f a slot. Random trials "
            "do not give this bound.\n",
            worst->certificate.z > 0.999999 ? 12 : 6, worst->certificate.z);
    } else if (worst->certificate.holds) {
        g_string_append(
            text,
            "It converges under every pattern of bounded delays, losses and idling. Random trials do not show this.\n");
    } else {
        g_string_append(
            text,
            "Random trials do not show that every pattern is safe, and there is no proof here; try 'sirnet worst'.\n");
    }
    describe_missed_goal(worst, text);
}
