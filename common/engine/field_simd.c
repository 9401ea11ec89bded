/* Fields: the bias, then each term in the plan's order. */
#include "engine/parts.h"
#include "math/vec_math.h"

#include <math.h>

static void add_own_outputs(const sn_engine *engine, const double *self, const sn_sum *sum)
{
    const sn_grid *grid = &engine->grid;
    for (size_t u = sum->begin; u < sum->end; u += SN_WIDTH) {
        int32_t rows[SN_WIDTH];
        for (size_t i = 0; i < SN_WIDTH; i++) {
            rows[i] = grid->node[u + i] - (int32_t)grid->first;
        }
        sn_put(sum->field + u, sn_fma(sn_gather(self, rows), sn_load(sum->own + u), sn_load(sum->field + u)));
    }
}

typedef struct shared_sum {
    void (*add_up)(const sn_bound_term *bound, const sn_sum *sum);
    const sn_bound_term *bound;
    const sn_sum *sum;
} shared_sum;

static void sum_part(void *context, uint32_t part, uint32_t parts)
{
    const shared_sum *job = context;
    sn_sum sum = *job->sum;
    sum.begin = sn_part_start(job->sum->end, job->bound->grid->step, part, parts);
    sum.end = sn_part_start(job->sum->end, job->bound->grid->step, part + 1, parts);
    job->add_up(job->bound, &sum);
}

/* With a lag for each link, no two receivers read the same outputs, so each gets a view of its own. */
static void gather_lagged(const sn_engine *engine, const sn_term *term, bool truly, sn_sum *sum)
{
    const sn_grid *grid = &engine->grid;
    const size_t from = term->from + sum->component;
    const size_t offset = from * engine->outputs.stride;
    const sn_history *history = !truly && engine->plan->links->quantise_bits ? &engine->quantised : &engine->outputs;
    const uint32_t delay = truly ? 0 : engine->delay;
    const bool delivered = !truly && !engine->shared_view;
    const size_t lanes = grid->lanes;
    for (size_t row = sum->begin / lanes; row < SN_MIN(sum->end / lanes, grid->count); row++) {
        const uint32_t *lags = term->lags + row * grid->nodes;
        const size_t node = grid->first + row;
        const double *own = sn_history_at(&engine->outputs, sum->slot - (int32_t)lags[node]) + offset;
        memcpy(engine->lagged_own + row * lanes, own + node * lanes, lanes * sizeof *own);
        double *cells = engine->lagged_view + sn_grid_chunk(grid, row * lanes).cell;
        for (size_t sender = 0; sender < (delivered ? 0 : grid->nodes); sender++) {
            const double *sent = sn_history_at(history, sum->slot - (int32_t)SN_MAX(delay, lags[sender])) + offset;
            memcpy(cells + sender * grid->step, sent + sender * lanes, lanes * sizeof *sent);
        }
    }
    sum->own = engine->lagged_own;
    sum->view = delivered ? engine->views[1].held + from * grid->cells : engine->lagged_view;
}

/* Adds one component of term i. With `truly` it reads the true outputs, and otherwise the nodes' views. */
SN_INLINE void add_term(const sn_engine *engine, size_t i, bool truly, sn_sum *sum)
{
    const sn_plan *plan = engine->plan;
    const sn_term *term = plan->terms[i];
    const size_t from = term->from + sum->component;
    const size_t offset = from * engine->outputs.stride;
    sum->view = sn_history_at(&engine->outputs, sum->slot - (int32_t)term->lag) + offset;
    sum->own = sum->view + sn_own_offset(engine);
    bool shared = true;
    if (term->n_lags) {
        gather_lagged(engine, term, truly, sum);
        shared = false;
    } else if (!truly && engine->shared_view) {
        const sn_history *history = plan->links->quantise_bits ? &engine->quantised : &engine->outputs;
        sum->view = sn_history_at(history, sum->slot - (int32_t)SN_MAX(engine->delay, term->lag)) + offset;
    } else if (!truly && !engine->summed) {
        const sn_mailbox *box = &engine->views[term->lag > 0];
        sum->view = box->held + (from - engine->view_first) * box->grid->cells;
        shared = box->grid->diagonal;
    }
    const sn_coupling *coupling = engine->couplings[i];
    shared_sum job = {shared ? coupling->sum_shared : coupling->sum_links, &engine->terms[i], sum};
    if (engine->pool && coupling->reentrant && sum->end - sum->begin == engine->grid.units) {
        engine->pool->run(engine->pool, sum_part, &job);
    } else if (truly || !engine->summed) {
        job.add_up(job.bound, sum);
    }
    if (term->n_self) {
        add_own_outputs(engine, term->self, sum);
    }
}

static void sum_terms(const sn_engine *engine, int32_t slot, bool truly, double *field, size_t begin, size_t end)
{
    const sn_plan *plan = engine->plan;
    const size_t units = engine->grid.units;
    const double *bias = engine->input + sn_input_row(plan, SN_IN_BIAS) * units;
    const uint32_t measured = truly ? 0 : engine->view_first; /* before the prices were made */
    for (uint32_t c = 0; c < measured; c++) {
        memcpy(field + c * units + begin, engine->fields.values + c * units + begin, (end - begin) * sizeof *field);
    }
    for (uint32_t c = measured; c < (truly ? sn_plan_true_width(plan) : plan->field_width); c++) {
        sn_sum sum = {.base = bias + c * units, .field = field + c * units, .begin = begin, .end = end, .slot = slot};
        for (size_t i = 0; i < plan->n_terms; i++) {
            const sn_term *term = plan->terms[i];
            if (c >= term->to && c - term->to <= term->more_components) {
                sum.component = c - term->to;
                add_term(engine, i, truly || term->instant, &sum);
                sum.base = sum.field;
            }
        }
        if (sum.base != sum.field) { /* no term feeds it */
            memcpy(sum.field + begin, sum.base + begin, (end - begin) * sizeof *field);
        }
    }
}

void SN_SIMD(sn_true_field)(const sn_engine *engine, int32_t slot, double *field)
{
    sum_terms(engine, slot, true, field, 0, engine->grid.units);
}

void SN_SIMD(sn_seen_field)(const sn_engine *engine, size_t begin, size_t end)
{
    if (begin < end) {
        sum_terms(engine, sn_slot(engine), false, engine->seen, begin, end);
    }
}

/* The nearest of 2^bits even levels, ends included; on a log scale they are even in dB, and 0 stays 0. */
void SN_SIMD(sn_quantise)(const sn_engine *engine, int32_t slot)
{
    const sn_links *links = engine->plan->links;
    const bool in_db = sn_plan_has_powers(engine->plan);
    const sn_vec low = sn_splat(in_db ? sn_log(links->quantise_low) : links->quantise_low);
    const sn_vec high = sn_splat(in_db ? sn_log(links->quantise_high) : links->quantise_high);
    const sn_vec gap = (high - low) / (ldexp(1, (int)links->quantise_bits) - 1);
    const double *from = sn_history_at(&engine->outputs, slot);
    double *to = sn_history_at(&engine->quantised, slot);
    const size_t values = engine->view_width * engine->outputs.stride;
    for (size_t i = 0; i < values; i += SN_WIDTH) {
        const sn_vec exact = sn_load(from + i);
        const sn_vec steps = (sn_clamp(in_db ? sn_vlog(exact) : exact, low, high) - low) / gap;
        const sn_vec level = sn_fma((steps + 0x1p52) - 0x1p52, gap, low);
        sn_put(to + i, in_db ? sn_select(exact > 0.0, sn_vexp(level), exact) : level);
    }
    memcpy(to + values, from + values, (engine->outputs.row - values) * sizeof *to);
}
