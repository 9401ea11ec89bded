/* If (|own| / z + |weight| / z^(age + 1)) v <= v for a positive v and z < 1, then by induction each node's error in
 * slot k is at most C v z^k, whatever the delays. With z = 1 and strict inequality, every bounded schedule converges
 * too (Chazan and Miranker). Power iteration looks for v, and a last check, with room for rounding, decides. */
#include "math/scalar.h"
#include "util/statistics.h"
#include "worst/form.h"

#define MARGIN 1e-9
#define LEAST_SHARE 1e-150 /* of the largest, in v */

/* An old value weighs most while errors shrink, and a new one while they grow. */
static uint32_t worst_age(const sn_linear_form *form, size_t link, double z)
{
    const sn_fate_bounds *bounds = &form->space->bounds[form->fate[link]];
    return z <= 1 ? sn_oldest_age(bounds) : (uint32_t)SN_MAX(bounds->least, 0);
}

/* Returns the extent of the ratios of the image to v. */
static sn_extent apply(const sn_linear_form *form, double z, const double *v, double *image)
{
    sn_extent found = {INFINITY, 0};
    uint32_t age = 0;
    double scale = 1 / z;
    for (uint32_t node = 0; node < form->nodes; node++) {
        double sum = fabs(form->own[node]) / z * v[node];
        for (size_t link = form->start[node]; link < form->start[node + 1]; link++) {
            if (worst_age(form, link, z) != age) {
                age = worst_age(form, link, z);
                scale = sn_pow(z, -1.0 - age);
            }
            sum += fabs(form->weight[link]) * scale * v[form->sender[link]];
        }
        image[node] = sum;
        const double ratio = v[node] > 0 && !isnan(sum) ? sum / v[node] : INFINITY;
        found = (sn_extent){SN_MIN(found.low, ratio), SN_MAX(found.high, ratio)};
    }
    return found;
}

/* Averaging with the old vector keeps a periodic matrix from cycling. */
static void move_towards(double *v, const double *image, size_t nodes)
{
    double largest = 0;
    for (size_t node = 0; node < nodes; node++) {
        v[node] += image[node];
        largest = SN_MAX(largest, v[node]);
    }
    for (size_t node = 0; node < nodes; node++) {
        v[node] = SN_MAX(v[node] / largest, LEAST_SHARE);
    }
}

/* Lowers z by as much as the ratios allow, whatever a link's age. It pauses at 1, where the worst ages change. */
static double descend(const sn_linear_form *form, double *v, double *image, double work)
{
    enum { MOST_ROUNDS = 20000, LEAST_ROUNDS = 30 };
    const double rounds = CLAMP(work / (3.0 * (double)form->links + 8.0 * form->nodes), LEAST_ROUNDS, MOST_ROUNDS);
    uint32_t ages[2] = {0, 0}; /* the greatest for z up to 1, and above it */
    for (size_t link = 0; link < form->links; link++) {
        ages[0] = SN_MAX(ages[0], worst_age(form, link, 1));
        ages[1] = SN_MAX(ages[1], worst_age(form, link, 2));
    }
    const double lowest = fmax(1e-6, sn_pow(1e-100, 1 / (1.0 + ages[0])));
    double z = fmax(apply(form, 1, v, image).high, 1);
    for (uint32_t round = 0;
         round < (uint32_t)rounds && z > lowest && !sn_cancelled(form->space->experiment->scenario->context); round++) {
        const sn_extent found = apply(form, z, v, image);
        if (found.low > 1 - 1e-11) {
            break;
        }
        move_towards(v, image, form->nodes);
        if (found.high < 1) {
            z = fmax(z * sn_pow(fmax(found.high, 1e-100), 1 / (1.0 + ages[z > 1])), z > 1 ? 1 : lowest);
        }
    }
    return z;
}

/* Each slot updates every node from values no older than the bounds say. */
static bool keeps_pace(const sn_linear_form *form)
{
    const sn_space *space = form->space;
    const int kind = space->experiment->plan.schedule->kind;
    return !form->slopes.saturates && (kind == SN_SYNC || (kind == SN_RANDOM && !space->varies[SN_FIRING_FATES]));
}

sn_certificate sn_certify(const sn_linear_form *form, double work)
{
    sn_certificate found = {.v = g_new(double, form->nodes)};
    g_autofree double *image = g_new(double, form->nodes);
    for (uint32_t node = 0; node < form->nodes; node++) {
        found.v[node] = 1;
    }
    found.z = descend(form, found.v, image, work) * (1 + MARGIN);
    found.holds = apply(form, 1, found.v, image).high < 1 - MARGIN;
    found.has_rate =
        found.holds && keeps_pace(form) && found.z < 1 && apply(form, found.z, found.v, image).high < 1 - MARGIN / 10;
    return found;
}

json_t *sn_certificate_json(const sn_linear_form *form, const sn_certificate *certificate)
{
    json_t *to = json_array();
    json_t *from = json_array();
    json_t *ages = json_array();
    for (uint32_t node = 0; node < form->nodes; node++) {
        for (size_t link = form->start[node]; link < form->start[node + 1]; link++) {
            json_array_append_new(to, json_integer(node));
            json_array_append_new(from, json_integer(form->sender[link]));
            json_array_append_new(ages, json_integer(worst_age(form, link, 1)));
        }
    }
    return json_pack(
        "{ss sf sb so so so so so so}", "claim",
        "v > 0, and for each node i: |own[i]| v[i] / z + the sum over links with to = i of |weight| v[from] / "
        "z^(age + 1) < v[i]",
        "z", certificate->has_rate ? certificate->z : 1, "is_rate", certificate->has_rate, "v",
        sn_json_numbers(certificate->v, form->nodes), "own", sn_json_numbers(form->own, form->nodes), "to", to, "from",
        from, "weight", sn_json_numbers(form->weight, form->links), "age", ages);
}
