/* The solution of x = B x + c. Errors are measured from it, so it uses no LAPACK. */
#include "math/dense.h"
#include "models/linear/linear.h"

#include <string.h>

enum { MOST_ELIMINATED = 300 };
#define ITERATION_WORK 1e9

/* to = (I - B) from. */
static void apply(const sn_plan *plan, const double *from, double *to)
{
    const sn_term *term = plan->terms[0];
    for (uint32_t row = 0; row < plan->nodes; row++) {
        double sum = term->n_self ? term->self[row] * from[row] : 0;
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            sum += term->weights[link] * from[sn_plan_sender(plan, row, link)];
        }
        to[row] = from[row] - sum;
    }
}

static bool eliminate(const sn_plan *plan, const double *offset, double *x)
{
    const size_t n = plan->nodes;
    const sn_term *term = plan->terms[0];
    g_autofree double *a = g_new0(double, 2 * n * n);
    for (uint32_t row = 0; row < n; row++) {
        for (size_t link = sn_plan_first_link(plan, row); link < sn_plan_first_link(plan, row + 1); link++) {
            a[row * n + sn_plan_sender(plan, row, link)] = -term->weights[link];
        }
        a[row * n + row] = 1 - (term->n_self ? term->self[row] : 0);
        x[row] = offset[row];
    }
    return sn_eliminate(a, x, n, a + n * n);
}

/* Up to `steps` of van der Vorst's BiCGSTAB, from x and its residual r. Returns how many it took. */
static size_t reduce_residual(const sn_plan *plan, double *x, double *r, double goal, size_t steps)
{
    const size_t n = plan->nodes;
    g_autofree double *room = g_new0(double, 4 * n);
    double *shadow = memcpy(room, r, n * sizeof *r);
    double *p = memcpy(room + n, r, n * sizeof *r);
    double *v = room + 2 * n;
    double *t = room + 3 * n;
    double rho = sn_dot(r, r, n);
    size_t step = 0;
    while (step++ < steps && sn_dot(r, r, n) > goal) {
        apply(plan, p, v);
        const double alpha = rho / sn_dot(shadow, v, n);
        if (!isfinite(alpha) || alpha == 0) {
            break;
        }
        for (size_t i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * v[i];
        }
        apply(plan, r, t);
        const double omega = sn_dot(t, r, n) / sn_dot(t, t, n);
        if (!isfinite(omega) || omega == 0) {
            break;
        }
        for (size_t i = 0; i < n; i++) {
            x[i] += omega * r[i];
            r[i] -= omega * t[i];
        }
        const double next_rho = sn_dot(shadow, r, n);
        for (size_t i = 0; i < n; i++) {
            p[i] = r[i] + next_rho / rho * alpha / omega * (p[i] - omega * v[i]);
        }
        rho = next_rho;
    }
    return step;
}

/* Starts again from the true residual whenever the method breaks down or believes that it is done. */
static bool iterate(const sn_plan *plan, const double *offset, double *x)
{
    enum { MOST_STARTS = 8 };
    const size_t n = plan->nodes;
    g_autofree double *r = g_new(double, n);
    size_t steps = (size_t)(ITERATION_WORK / (double)(2 * sn_plan_links(plan) + 16 * n)) + 50;
    const double size = sn_dot(offset, offset, n);
    for (int start = 0;; start++) {
        apply(plan, x, r);
        for (size_t i = 0; i < n; i++) {
            r[i] = offset[i] - r[i];
        }
        const double left = sn_dot(r, r, n);
        if (left <= 1e-28 * size || start == MOST_STARTS || !steps) {
            return left <= 1e-18 * size;
        }
        const size_t taken = reduce_residual(plan, x, r, 1e-30 * size, steps);
        steps -= SN_MIN(taken, steps);
    }
}

double *sn_solve_linear(sn_experiment *experiment)
{
    const sn_plan *plan = &experiment->plan;
    const double *offset = sn_input_of(experiment, SN_IN_BIAS);
    double *x = sn_new(experiment->scenario, double, plan->nodes);
    const bool found = plan->nodes <= MOST_ELIMINATED ? eliminate(plan, offset, x) : iterate(plan, offset, x);
    return found && isfinite(sn_dot(x, x, plan->nodes)) ? x : NULL;
}
