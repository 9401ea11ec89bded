/* A node may learn its own field through reports, which can be noisy, late or lost. A report is the ratio
 * own * state / field, which for a radio link is its SIR. The rule is handed the field that gives that ratio with the
 * present state and own gain, so no built-in rule knows of noise, loop delay or compensation. A user's own rule could
 * use that gain alone, so it gets the whole report in their place. */
#include "engine/parts.h"
#include "math/vec_random.h"

void SN_SIMD(sn_add_noise)(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    const sn_vkey key = sn_vkey_of(engine->plan->seed);
    for (uint32_t c = 0; c < engine->plan->width; c++) {
        for (size_t u = 0; u < grid->units; u += SN_INTS) {
            const sn_vdraws draws = sn_vdraw(&key, SN_STREAM_REPORT_NOISE, sn_load_ints(grid->trial + u),
                                             sn_load_ints(grid->node + u), (uint32_t)sn_slot(engine), c);
            for (int half = 0; half < 2; half++) {
                const size_t at = c * grid->units + u + (size_t)half * SN_WIDTH;
                const sn_vec error_db =
                    engine->plan->links->report_noise_db * sn_vnormal(draws.word[0], draws.word[1], half);
                sn_put(engine->seen + at, sn_load(engine->field_in_use + at) * sn_vfrom_db(error_db));
            }
        }
    }
    engine->field_in_use = engine->seen;
}

/* The length of an array that is as wide as the state. */
static size_t length_of(const sn_engine *engine)
{
    return engine->plan->width * engine->grid.units;
}

static const double *own_gains(const sn_engine *engine)
{
    return engine->input + sn_own_row(engine->plan) * engine->grid.units;
}

/* A report is field / scale: the inverse ratio or, with compensation, that for a state of 1. A rule that seeks rate
 * may use a power of 0, so its report is the field itself. */
SN_INLINE sn_vec scale_at(const sn_engine *engine, const double *gain, size_t at)
{
    const sn_vec own = sn_load(gain + at);
    if (engine->plan->rates && engine->reported) {
        return sn_splat(1);
    }
    return engine->plan->links->compensate ? own : own * sn_load(engine->state + at);
}

static void write_reports(const sn_engine *engine, double *row)
{
    const size_t units = engine->grid.units;
    const size_t length = length_of(engine);
    const double *gain = own_gains(engine);
    double *value = row + SN_REPORT_VALUE * units;
    for (size_t at = 0; at < length; at += SN_WIDTH) {
        sn_put(value + at, sn_load(engine->field_in_use + at) / scale_at(engine, gain, at));
    }
    for (size_t u = 0; u < units; u++) {
        row[SN_REPORT_OLDEST * units + u] = engine->oldest[u];
    }
    if (engine->reported) {
        double *measured = value + length;
        memcpy(measured + SN_REPORTED_GAIN * length, gain, length * sizeof *row);
        memcpy(measured + SN_REPORTED_MEASURED_FIELD * length, engine->field_in_use, length * sizeof *row);
        memcpy(measured + SN_REPORTED_STATE * length, engine->state, length * sizeof *row);
    }
}

/* The field that gives the reported ratio with these gains. */
SN_INLINE void write_field(const sn_engine *engine, const double *gain, double *field)
{
    const double *value = engine->report_box.held + SN_REPORT_VALUE * engine->grid.units;
    for (size_t at = 0; at < length_of(engine); at += SN_WIDTH) {
        sn_put(field + at, sn_load(value + at) * scale_at(engine, gain, at));
    }
}

static void read_reports(sn_engine *engine)
{
    const size_t length = length_of(engine);
    write_field(engine, own_gains(engine), engine->seen);
    engine->field_in_use = engine->seen;
    double *reported = engine->reported;
    if (reported) {
        memcpy(reported, engine->report_box.held + SN_REPORT_VALUE * engine->grid.units + length,
               SN_REPORTED_FIELD * length * sizeof *reported);
        write_field(engine, reported + SN_REPORTED_GAIN * length, reported + SN_REPORTED_FIELD * length);
    }
}

void SN_SIMD(sn_report_slot)(sn_engine *engine)
{
    if (engine->plan->links->report_noise_db > 0) {
        SN_SIMD(sn_add_noise)(engine);
    }
    if (!engine->plan->links->report) {
        return;
    }
    sn_mailbox *box = &engine->report_box;
    const int32_t now = sn_slot(engine) + box->shift;
    if (sn_slot(engine) == 0) { /* before slot 0, all was as in slot 0 */
        for (uint32_t row = 0; row <= engine->reports.mask; row++) {
            write_reports(engine, sn_history_at(&engine->reports, (int32_t)row));
        }
        sn_mailbox_start(box);
        for (int32_t earlier = 1; earlier < now; earlier++) {
            SN_PICK_FOR(sn_mailbox_deliver, engine->grid.lanes)(box, earlier, NULL);
        }
    }
    write_reports(engine, sn_history_at(&engine->reports, now));
    SN_PICK_FOR(sn_mailbox_deliver, engine->grid.lanes)(box, now, NULL);
    read_reports(engine);

    int32_t *mask = SN_SIMD(sn_firing_mask)(engine);
    for (size_t u = engine->firing.begin; u < engine->firing.end; u += SN_INTS) {
        const sn_ints stamp = sn_load_ints(box->stamp + u);
        const sn_ints used = sn_load_ints(engine->report_used + u);
        const sn_ints fires = sn_load_ints(mask + u) & (stamp > used);
        sn_put_ints(mask + u, fires);
        sn_put_ints(engine->report_used + u, sn_select_ints(fires, stamp, used));
    }
}
