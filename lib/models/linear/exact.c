/* What theory says of H = (1 - step) I + step B. All of this is reported only, so it may use LAPACK. */
#include "models/linear/linear.h"
#include "perron/perron.h"

enum { MOST_EIGENVALUES = 300, MOST_LISTED = 8 };

static double diagonal_of(const sn_plan *plan, double step, uint32_t node)
{
    const sn_term *term = plan->terms[0];
    return 1 - step + (term->n_self ? step * term->self[node] : 0);
}

/* H with its diagonal and its zeros left out. */
static sn_csr off_diagonal(const sn_plan *plan, double step)
{
    const size_t most = sn_plan_links(plan) + 1;
    sn_csr h = {(int)plan->nodes, g_new0(int, plan->nodes + 1), g_new(int, most), g_new(double, most)};
    int count = 0;
    for (uint32_t row = 0; row < plan->nodes; row++) {
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            h.column[count] = (int)sn_plan_sender(plan, row, link);
            h.value[count] = step * plan->terms[0]->weights[link];
            count += h.value[count] != 0;
        }
        h.start[row + 1] = count;
    }
    return h;
}

static double largest_eigenvalue(const sn_csr *h, const double *diagonal)
{
    const size_t n = (size_t)h->rows;
    if (n > MOST_EIGENVALUES) {
        return NAN;
    }
    g_autofree double *dense = g_new0(double, (n + 2) * n);
    for (size_t row = 0; row < n; row++) {
        dense[row * n + row] = diagonal[row];
        for (int at = h->start[row]; at < h->start[row + 1]; at++) {
            dense[row * n + (size_t)h->column[at]] = h->value[at];
        }
    }
    return sn_eigenvalues(dense, n, dense + n * n);
}

/* Of |H|, into which it turns H. The bracket is only for a matrix with no diagonal; an even one just adds to it. */
static double radius_without_signs(sn_csr *h, double *diagonal)
{
    for (int at = 0; at < h->start[h->rows]; at++) {
        h->value[at] = fabs(h->value[at]);
    }
    bool even = true;
    for (int row = 0; row < h->rows; row++) {
        diagonal[row] = fabs(diagonal[row]);
        even &= diagonal[row] == diagonal[0];
    }
    if (!even) {
        return largest_eigenvalue(h, diagonal);
    }
    const sn_bracket bracket = sn_perron_root(h, 0);
    return sn_is_closed(bracket) ? diagonal[0] + bracket.high : NAN;
}

static void add_radii(const sn_plan *plan, double step, json_t *exact)
{
    g_auto(sn_csr) h = off_diagonal(plan, step);
    g_autofree double *diagonal = g_new(double, plan->nodes);
    for (uint32_t row = 0; row < plan->nodes; row++) {
        diagonal[row] = diagonal_of(plan, step, row);
    }
    const sn_extent own = sn_extent_of(diagonal, plan->nodes);
    const sn_extent heard = sn_extent_of(h.value, (size_t)h.start[h.rows]);
    if (fmin(own.low, heard.low) <= -1e150 || fmax(own.high, heard.high) >= 1e150) {
        return;
    }
    const bool has_signs = own.low < 0 || heard.low < 0;
    const double signed_radius = has_signs ? largest_eigenvalue(&h, diagonal) : NAN;
    const double radius = radius_without_signs(&h, diagonal);
    json_object_set_new(exact, "spectral_radius", sn_json_number(has_signs ? signed_radius : radius));
    json_object_set_new(exact, "abs_spectral_radius", sn_json_number(radius));
}

/* Under a fixed delay, the states plus what is on its way keep their sum. Until the first message, the start is. */
static double consensus_value(const sn_experiment *experiment, double step)
{
    const sn_plan *plan = &experiment->plan;
    const sn_links *links = plan->links;
    if (plan->schedule->kind != SN_SYNC || !sn_plan_shares_view(plan) || links->quantise_bits || step > 1) {
        return NAN;
    }
    double sum = 0;
    double total = 0;
    for (uint32_t node = 0; node < plan->nodes; node++) {
        const double weight = 1 + sn_plan_most_delay(plan) * (1 - diagonal_of(plan, step, node));
        sum += weight * sn_input_of(experiment, SN_IN_START)[node];
        total += weight;
    }
    return sum / total;
}

void sn_linear_exact(const sn_experiment *experiment, json_t *exact)
{
    const sn_plan *plan = &experiment->plan;
    const sn_linear *linear = experiment->data;
    const bool relaxes = sn_rule_has(experiment, SN_TRAIT_AFFINE) && !(plan->rule->decay_slots > 0);
    if (relaxes) {
        add_radii(plan, plan->rule->parameters[0], exact);
    }
    if (!linear->consensus) {
        json_object_set_new(exact, "solution",
                            linear->solution ? sn_json_numbers(linear->solution, plan->nodes) : json_null());
        return;
    }
    const double value = relaxes && linear->connected ? consensus_value(experiment, plan->rule->parameters[0]) : NAN;
    json_object_update_new(exact, json_pack("{sb so so}", "connected", linear->connected, "mean",
                                            sn_json_number(linear->mean), "consensus_value", sn_json_number(value)));
}

void sn_linear_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text)
{
    const sn_linear *linear = experiment->data;
    const json_t *exact = json_object_get(summary, "exact");
    if (linear->consensus) {
        const double value = sn_json_get(exact, "consensus_value");
        g_string_append_printf(text, "The mean of the start is %.9g.", linear->mean);
        g_string_append_printf(text, isnan(value) ? "" : " In theory the nodes agree on %.9g.", value);
        g_string_append(text, linear->connected ? "\n" : " The graph is not connected, so its parts need not agree.\n");
        return;
    }
    const char *const radii[][2] = {{"spectral_radius", "H = (1 - step) I + step B"},
                                    {"abs_spectral_radius", "|H|, without its signs,"}};
    for (size_t i = 0; i < SN_COUNT(radii); i++) {
        if (!isnan(sn_json_get(exact, radii[i][0]))) {
            g_string_append_printf(text, "The spectral radius of %s is %.6g.\n", radii[i][1],
                                   sn_json_get(exact, radii[i][0]));
        }
    }
    if (!linear->solution) {
        g_string_append(text,
                        "No single solution of x = B x + c was found, so the error is the largest |B x + c - x|.\n");
        return;
    }
    g_string_append(text, "Solution:");
    for (uint32_t node = 0; node < SN_MIN(experiment->plan.nodes, MOST_LISTED); node++) {
        g_string_append_printf(text, " %.6g", linear->solution[node]);
    }
    g_string_append(text, experiment->plan.nodes > MOST_LISTED ? " ...\n" : "\n");
}
