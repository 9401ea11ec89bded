/* The error of the witness beside that of random trials. Where a certificate gives a rate, the error is the one that it
 * bounds: the largest distance from the fixed point, in units of v. Otherwise it is the model's own. */
#include "math/scalar.h"
#include "worst/worst.h"

enum { MOST_TRIALS = 100, MOST_POINTS = 2000 };
#define LEAST_ERROR 1e-6 /* of the first; the fixed point is itself known to about a thousandth of this */

typedef struct band {
    const sn_worst *worst;
    const sn_experiment *experiment;
    bool weighted;
    uint32_t points, every; /* slots between points, if weighted */
    double *least, *most;   /* [point]; NAN where no trial has a value */
} band;

static void add(const band *self, uint32_t point, double error)
{
    self->least[point] = fmin(self->least[point], error);
    self->most[point] = fmax(self->most[point], error);
}

static void watch(void *context, const sn_frame *frame, uint32_t lane)
{
    const band *self = context;
    const uint32_t slot = (uint32_t)frame->slot;
    if (!frame->detail || slot % self->every || slot / self->every >= self->points) {
        return;
    }
    double error = 0;
    for (uint32_t node = 0; node < frame->nodes; node++) {
        const double apart = sn_frame_at(frame, frame->state, 0, node, lane) - self->worst->fixed_point[node];
        error = fmax(error, fabs(apart) / self->worst->certificate.v[node]);
    }
    add(self, slot / self->every, error);
}

static sn_status take_curve(void *context, const sn_result *result, G_GNUC_UNUSED sn_error *err)
{
    const band *self = context;
    for (uint32_t point = 0;
         !self->weighted && point < self->points && self->experiment->curve_slots[point] <= result->slots; point++) {
        add(self, point, sn_result_curve(result, self->experiment)[point]);
    }
    return SN_OK;
}

/* Returns the largest first error. */
static double write_band(band self, const char *name, uint32_t first, uint32_t count, GString *csv, sn_error *err)
{
    self.points = self.weighted ? MOST_POINTS : self.experiment->curve_points;
    g_autofree double *room = g_new0(double, 2 * self.points + 1);
    for (size_t i = 0; i < (size_t)2 * self.points; i++) {
        room[i] = NAN;
    }
    self.least = room;
    self.most = room + self.points;
    for (uint32_t trial = first; trial < first + count && err->status == SN_OK; trial++) {
        sn_job job = {
            self.experiment, trial, 1, .deliver = take_curve, .context = &self, .watch = self.weighted ? watch : NULL,
            .watcher = &self};
        sn_worst_run(self.worst, &job, err);
    }
    const double floor = self.weighted ? LEAST_ERROR * self.most[0] : 0;
    for (uint32_t point = 0; point < self.points; point++) {
        if (self.most[point] >= floor) {
            g_string_append_printf(csv, "%s,%u,", name,
                                   self.weighted ? point * self.every : (uint32_t)self.experiment->curve_slots[point]);
            sn_append_double(csv, fmax(self.least[point], floor));
            sn_append_double(g_string_append_c(csv, ','), self.most[point]);
            g_string_append_c(csv, '\n');
        }
    }
    return self.most[0];
}

const char *sn_worst_curves(sn_worst *worst, const sn_experiment *witness, GString *csv, sn_error *err)
{
    const sn_experiment *experiment = worst->space->experiment;
    const double slots = worst->end.row.values[SN_COLUMN_SLOTS];
    band self = {.worst = worst,
                 .experiment = witness,
                 .weighted = worst->certificate.has_rate && worst->rests && experiment->plan.judge_every == 1,
                 .every = (uint32_t)slots / MOST_POINTS + 1};
    g_string_append(csv, "curve,slot,least,most\n");
    double first = write_band(self, "witness", worst->pattern->trial, 1, csv, err);
    const double affordable = worst->options.budget / 20 / (sn_slot_work(worst) * (experiment->plan.slots + 1));
    const uint32_t trials = (uint32_t)CLAMP(affordable, 1, MOST_TRIALS);
    self.experiment = experiment;
    /* Where trials have starts or networks of their own, only those of the scenario exist. */
    first =
        fmax(first, write_band(self, "random", 0,
                               sn_inputs_differ(experiment) ? SN_MIN(trials, experiment->trials) : trials, csv, err));
    for (uint32_t slot = 0; self.weighted && slot <= (uint32_t)slots; slot += self.every) {
        const double share = sn_pow(worst->certificate.z, slot);
        if (share >= LEAST_ERROR) {
            sn_append_double(g_string_append(csv, "bound,"), slot);
            sn_append_double(g_string_append(csv, ",,"), first * share);
            g_string_append_c(csv, '\n');
        }
    }
    return self.weighted ? "distance from the fixed point, weighted" : experiment->error_name;
}
