/* Makes, starts, saves and narrows engines: everything that knows which arrays an engine has. */
#include "engine/parts.h"
#include "rules/formula.h"

#include <stdlib.h>
#include <string.h>

uint32_t sn_engine_sent_width(const sn_plan *plan)
{
    return plan->output_width + sn_plan_gates_sending(plan);
}

static void declare_history(sn_history *history, sn_store *store, uint32_t slots, uint32_t width, size_t stride)
{
    const uint32_t depth = sn_power_of_two_from(slots);
    *history = (sn_history){.mask = depth - 1, .stride = stride, .row = width * stride};
    sn_store_state(store, history->values, depth * history->row);
}

/* NULL unless each link has a lag of its own. */
static const uint32_t *link_lags(const sn_plan *plan)
{
    for (size_t i = 0; i < plan->n_terms; i++) {
        if (plan->terms[i]->n_lags) {
            return plan->terms[i]->lags;
        }
    }
    return NULL;
}

static void declare_views(sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    const sn_links *links = plan->links;
    const uint32_t lag = sn_plan_most_lag(plan);
    /* With one lane, a block's last chunk may reach past the end of the network. */
    const size_t stride = sn_units(plan->nodes, engine->grid.lanes) + (engine->grid.lanes == 1 ? SN_CHUNK : 0);
    const uint32_t slots = engine->summed ? 1 : sn_plan_most_delay(plan) + lag + 1;
    declare_history(&engine->outputs, &engine->store, slots, engine->sent_width, stride);
    if (links->quantise_bits) {
        declare_history(&engine->quantised, &engine->store, slots, engine->sent_width, stride);
    }
    if (link_lags(plan)) {
        sn_store_scratch(&engine->store, engine->lagged_view, engine->grid.cells);
        sn_store_scratch(&engine->store, engine->lagged_own, engine->grid.units);
    }
    if (engine->shared_view || engine->summed) {
        return;
    }
    if (links->per_sender) {
        sn_grid_declare_diagonal(&engine->sender_grid, 0, plan->nodes, &engine->store);
    }
    engine->view_count = lag ? 2 : 1;
    for (uint32_t i = 0; i < engine->view_count; i++) {
        engine->views[i] = (sn_mailbox){
            .grid = links->per_sender ? &engine->sender_grid : &engine->grid,
            .source = &engine->messages,
            .width = engine->view_width - engine->view_first,
            .gate = engine->gated ? (int)(engine->sent_width - engine->view_first) - 1 : -1,
            .laws = links->laws,
            .law_count = links->n_laws,
            .link_law = links->n_link_law ? links->link_law : NULL,
            .script = links->script,
            .seed = plan->seed,
            .streams = SN_STREAM_DELAY,
            .lag = i ? lag : 0,
            .link_lags = i ? link_lags(plan) : NULL,
            .in_order = links->in_order,
            .tally_first = plan->first,
            .tally_count = plan->count,
        };
        sn_mailbox_declare(&engine->views[i], &engine->store);
    }
}

static void declare_reports(sn_engine *engine)
{
    const sn_links *links = engine->plan->links;
    const uint32_t width = sn_report_width(engine->plan);
    const uint32_t most = sn_plan_most_report_delay(engine->plan);
    sn_grid_declare_diagonal(&engine->report_grid, engine->grid.first, engine->grid.count, &engine->store);
    declare_history(&engine->reports, &engine->store, most + 1, width, engine->grid.units);
    engine->report_box = (sn_mailbox){
        .grid = &engine->report_grid,
        .source = &engine->reports,
        .width = width,
        .gate = -1,
        .laws = &links->report,
        .law_count = 1,
        .script = links->report_script,
        .seed = engine->plan->seed,
        .streams = SN_STREAM_REPORT_DELAY,
        .shift = (int32_t)most + 1, /* reports are under way before slot 0 */
    };
    sn_mailbox_declare(&engine->report_box, &engine->store);
    sn_store_state(&engine->store, engine->report_used, engine->grid.units);
    if (links->whole_reports) {
        sn_store_scratch(&engine->store, engine->reported,
                         SN_REPORTED_PARTS * engine->grid.units * engine->plan->width);
    }
}

/* Whether the field is just the bias plus one fixed coupling, which allows some short cuts. */
static bool is_one_term(const sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    const sn_term *term = plan->terms[0];
    return plan->n_terms == 1 && plan->field_width == 1 && !term->from && !plan->varying && !term->lag &&
           !term->n_self && !term->instant;
}

static bool is_one_matrix(const sn_engine *engine)
{
    return is_one_term(engine) && engine->couplings[0]->plain_weights;
}

/* With delay, what a node sees is an earlier true field only if the sum has no weight on its own output. */
static bool can_reuse_field(const sn_engine *engine)
{
    return engine->shared_view && !engine->plan->links->quantise_bits && !engine->plan->prices &&
           (engine->delay == 0 || (is_one_matrix(engine) && engine->plan->judge_every == 1));
}

static void declare_nodes(sn_engine *engine)
{
    sn_store *store = &engine->store;
    const sn_plan *plan = engine->plan;
    const size_t units = engine->grid.units;
    sn_store_state(store, engine->progress, store->lanes);
    sn_store_state(store, engine->input, sn_plan_inputs(plan) * units);
    sn_store_state(store, engine->state, engine->states * units);
    sn_store_state(store, engine->output, engine->sent_width * units);
    sn_store_state(store, engine->informed, units);
    sn_store_state(store, engine->tally, SN_TALLIES * engine->grid.step);
    sn_store_state(store, engine->moved, engine->grid.step);
    sn_store_state(store, engine->last_sent, plan->links->threshold > 0 ? engine->view_width * units : 0);
    sn_store_state(store, engine->updated, plan->prices && engine->gated ? units : 0);
    sn_store_state(store, engine->before, engine->rule->rescale ? units : 0);
    sn_store_state(store, engine->order, plan->schedule->kind == SN_SHUFFLE ? (size_t)plan->nodes * store->lanes : 0);
    declare_history(&engine->fields, store, engine->reuses_field ? engine->delay + 1 : 1, plan->field_width, units);
    sn_store_scratch(store, engine->next, engine->states * units);
    sn_store_scratch(store, engine->seen, plan->field_width * units);
    sn_store_scratch(store, engine->age, units);
    sn_store_scratch(store, engine->traced_age, units);
    sn_store_scratch(store, engine->fired, units);
    sn_store_scratch(store, engine->oldest, units);
    sn_store_scratch(store, engine->degree, units);
    sn_store_scratch(store, engine->last_word, plan->schedule->kind == SN_RANDOM ? units : 0);
    sn_store_scratch(store, engine->frame_tally, (SN_TALLIES + 1) * (size_t)store->lanes);
}

static bool can_pick(const sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    const sn_links *links = plan->links;
    return plan->schedule->kind == SN_SHUFFLE && engine->grid.lanes > 1 && engine->shared_view && is_one_term(engine) &&
           engine->couplings[0]->sum_picked && !links->quantise_bits && !links->report &&
           !(links->report_noise_db > 0) && !plan->n_pauses && !plan->absences;
}

/* If this allocation fails, the engine uses the general path, which gives the same states. */
static void declare_picked(sn_engine *engine)
{
    sn_engine *picked = engine->picked = calloc(1, sizeof *picked);
    if (!picked) {
        return;
    }
    sn_store *store = &engine->store;
    const size_t lanes = store->lanes;
    picked->plan = engine->plan;
    picked->rule = engine->rule;
    picked->states = engine->states;
    picked->grid = (sn_grid){.count = 1, .lanes = store->lanes, .units = lanes, .step = lanes};
    picked->shared_view = true;
    picked->delay = engine->delay;
    sn_store_state(store, picked->input, sn_plan_inputs(engine->plan) * lanes);
    sn_store_state(store, engine->uneven_inputs, lanes);
    sn_store_scratch(store, engine->picked_units, lanes);
    sn_store_scratch(store, picked->grid.node, lanes);
    sn_store_scratch(store, picked->state, engine->states * lanes);
    sn_store_scratch(store, picked->next, engine->states * lanes);
    sn_store_scratch(store, picked->output, engine->sent_width * lanes);
    sn_store_scratch(store, picked->seen, lanes);
    sn_store_scratch(store, picked->fired, lanes);
    sn_store_scratch(store, picked->degree, lanes);
    sn_store_scratch(store, picked->informed, lanes);
}

/* An input that is the same at every node need not be gathered each slot. */
static void start_picked(sn_engine *engine)
{
    const sn_grid *grid = &engine->grid;
    uint32_t uneven = 0;
    for (size_t input = 0; input < sn_plan_inputs(engine->plan); input++) {
        const double *values = engine->input + input * grid->units;
        memcpy(engine->picked->input + input * grid->lanes, values, grid->lanes * sizeof *values);
        uneven |= (uint32_t)(memcmp(values, values + grid->lanes, (grid->units - grid->lanes) * sizeof *values) != 0)
                  << input;
    }
    for (size_t lane = 0; lane < grid->lanes; lane++) {
        engine->uneven_inputs[lane] = uneven & ~(1U << SN_IN_START);
    }
}

/* Everything but the memory. */
static sn_engine *declare(const sn_plan *plan, uint32_t lanes, const sn_engine *lead, bool summed)
{
    sn_engine *engine = calloc(1, sizeof *engine);
    if (!engine) {
        return NULL;
    }
    engine->plan = plan;
    engine->lead = lead;
    engine->summed = summed;
    engine->rule = sn_rule_for(plan->rule);
    for (size_t i = 0; i < plan->n_terms; i++) {
        engine->couplings[i] = sn_coupling_find(plan->terms[i]->coupling);
    }
    engine->store.lanes = lanes;
    engine->states = plan->width + sn_own_states(engine->rule, plan);
    engine->view_first = plan->prices ? plan->width : 0;
    engine->view_width = sn_plan_view_width(plan);
    engine->pieces = sn_pieces_of(plan);
    engine->sent_width = engine->pieces.sent;
    engine->delay = sn_plan_least_delay(plan);
    engine->shared_view = sn_plan_shares_view(plan);
    engine->gated = sn_plan_gates_sending(plan);
    engine->reuses_field = can_reuse_field(engine);
    engine->counts_are_known = engine->shared_view && plan->schedule->kind == SN_SYNC && !plan->links->report &&
                               !plan->n_pauses && !plan->absences;
    sn_grid_declare(&engine->grid, plan, &engine->store);
    declare_nodes(engine);
    declare_views(engine);
    if (plan->links->report) {
        declare_reports(engine);
    }
    for (size_t i = 0; i < plan->n_terms; i++) {
        const sn_coupling *coupling = engine->couplings[i];
        engine->terms[i] = (sn_bound_term){.plan = plan, .term = plan->terms[i], .grid = &engine->grid};
        engine->terms[i].first = &engine->terms[0];
        if (sn_follows(engine, i)) {
            engine->terms[i].self = lead->terms[i].self;
            continue;
        }
        engine->terms[i].self = calloc(1, coupling->size + 1);
        if (!engine->terms[i].self) {
            sn_engine_destroy(&engine);
            return NULL;
        }
        if (coupling->declare) {
            coupling->declare(&engine->terms[i], &engine->store);
        }
    }
    if (can_pick(engine)) {
        declare_picked(engine);
    }
    return engine;
}

static void build(sn_engine *engine)
{
    const sn_plan *plan = engine->plan;
    const sn_grid *grid = &engine->grid;
    sn_grid_build(&engine->grid);
    sn_grid_build(&engine->sender_grid);
    sn_grid_build(&engine->report_grid);
    for (size_t i = 0; i < SN_MAX_LAGS; i++) {
        sn_mailbox_build(&engine->views[i]);
    }
    sn_mailbox_build(&engine->report_box);
    /* If the history is one slot of this block alone, the rule can write its outputs straight into it. */
    if (!engine->outputs.mask && engine->outputs.stride == grid->units) {
        engine->output = engine->outputs.values;
    }
    engine->messages = plan->links->quantise_bits ? engine->quantised : engine->outputs;
    engine->messages.values += engine->view_first * engine->messages.stride;
    engine->views[0].tally = engine->tally;
    if (engine->view_count && !plan->links->per_sender && grid->lanes > 1 && is_one_matrix(engine)) {
        engine->views[0].weights = plan->terms[0]->weights;
        engine->views[0].base = engine->input + sn_input_row(plan, SN_IN_BIAS) * grid->units;
        engine->views[0].field = engine->seen;
    }
    for (size_t i = 0; i < plan->rule->n_parameters; i++) {
        engine->parameters[i] = plan->rule->parameters[i];
    }
    for (uint32_t row = 0; row < grid->count; row++) {
        const uint32_t degree = plan->links->per_sender ? 1 : sn_grid_degree(grid, row) - !grid->row_start;
        engine->links += degree;
        for (size_t unit = (size_t)row * grid->lanes; unit < (size_t)(row + 1) * grid->lanes; unit++) {
            engine->degree[unit] = (int32_t)degree;
            if (plan->schedule->kind == SN_RANDOM) {
                const uint64_t chance = sn_chance(plan->schedule->probability[grid->first + row]);
                engine->last_word[unit] = (int32_t)(uint32_t)(SN_MAX(chance, 1) - 1);
            }
        }
    }
    for (size_t i = 0; i < plan->n_terms; i++) {
        engine->terms[i].input = engine->input;
        if (engine->couplings[i]->build && !sn_follows(engine, i)) {
            engine->couplings[i]->build(&engine->terms[i]);
        }
    }
    engine->frame = (sn_frame){.nodes = grid->count,
                               .lanes = grid->lanes,
                               .stride = grid->units,
                               .moved = grid->lanes > 1 ? engine->moved : engine->frame_tally + SN_TALLIES,
                               .engine = engine,
                               .tally = engine->frame_tally,
                               .tally_lanes = sn_tally_lanes(&engine->pieces, grid->lanes),
                               .state = engine->state,
                               .output = engine->output,
                               .input = engine->input,
                               .age = engine->traced_age};
}

/* Delivery indexes histories with 32 bits. */
static bool history_fits(const sn_history *history)
{
    return ((size_t)history->mask + 1) * history->row <= INT32_MAX;
}

sn_engine *sn_engine_new(const sn_plan *plan, uint32_t lanes, sn_error *err)
{
    return sn_follower_new(plan, lanes, NULL, false, err);
}

sn_engine *sn_follower_new(const sn_plan *plan, uint32_t lanes, const sn_engine *lead, bool summed, sn_error *err)
{
    if (sn_plan_check(plan, err) != SN_OK) {
        return NULL;
    }
    if (lanes != 1 && (!lanes || lanes % SN_CHUNK || lanes > SN_MAX_LANES)) {
        sn_fail(err, SN_FAILED, "a batch cannot have %u lanes", lanes);
        return NULL;
    }
    sn_engine *engine = declare(plan, lanes, lead, summed);
    if (!engine || !history_fits(&engine->outputs) || !history_fits(&engine->reports)) {
        sn_fail(err, SN_FAILED, "no room for the history of %u nodes; use fewer nodes or a shorter delay", plan->nodes);
    } else if (sn_store_allocate(&engine->store, err) == SN_OK) {
        build(engine);
        return engine;
    }
    sn_engine_destroy(&engine);
    return NULL;
}

void sn_engine_destroy(sn_engine **engine)
{
    if (*engine) {
        for (size_t i = 0; i < SN_MAX_TERMS; i++) {
            if ((*engine)->terms[i].self && !sn_follows(*engine, i)) {
                free((*engine)->terms[i].self);
            }
        }
        sn_store_free(&(*engine)->store);
        free((*engine)->picked);
        free(*engine);
        *engine = NULL;
    }
}

/* Destroys an engine that was only declared. */
static size_t bytes_declared(sn_engine *engine)
{
    const size_t bytes = engine ? engine->store.bytes + engine->store.scratch_bytes : SIZE_MAX;
    sn_engine_destroy(&engine);
    return bytes;
}

size_t sn_engine_bytes(const sn_plan *plan, uint32_t lanes)
{
    return bytes_declared(declare(plan, lanes, NULL, false));
}

size_t sn_follower_bytes(const sn_plan *plan, uint32_t lanes, bool summed)
{
    static const sn_engine any_lead;
    return bytes_declared(declare(plan, lanes, &any_lead, summed));
}

void sn_engine_start(sn_engine *engine, const uint32_t *trials, const double *inputs, size_t stride, bool traced)
{
    const sn_grid *grid = &engine->grid;
    sn_store_clear(&engine->store);
    engine->progress->traced = traced;
    sn_grid_start(&engine->grid, trials);
    sn_grid_start(&engine->sender_grid, trials);
    sn_grid_start(&engine->report_grid, trials);
    const size_t used = (size_t)grid->count * grid->lanes;
    for (size_t input = 0; input < sn_plan_inputs(engine->plan); input++) {
        double *to = engine->input + input * grid->units;
        memcpy(to, inputs + input * stride, used * sizeof *to);
        for (size_t unit = used; unit < grid->units; unit++) {
            to[unit] = to[used - 1]; /* ordinary numbers, which keep the padding's arithmetic fast */
        }
    }
    for (size_t i = 0; i < engine->plan->n_terms; i++) {
        if (sn_follows(engine, i)) {
            engine->couplings[i]->follow(&engine->terms[i], &engine->lead->terms[i]);
        } else if (engine->couplings[i]->start) {
            engine->couplings[i]->start(&engine->terms[i]);
        }
    }
    memcpy(engine->state, engine->input + SN_IN_START * grid->units,
           engine->plan->width * grid->units * sizeof *engine->state);
    if (engine->rule->init) {
        sn_block block = sn_engine_block(engine, 0, grid->units);
        block.next = engine->state;
        engine->rule->init(&block);
    }
    sn_project(engine, 0, grid->units, engine->state);
    if (engine->picked) {
        start_picked(engine);
    }
    sn_send(engine, 0, grid->units);
}

unsigned char *sn_engine_snapshot(sn_engine *engine, size_t *bytes)
{
    *bytes = engine->store.bytes;
    return engine->store.state;
}

sn_status sn_engine_compact(sn_engine **engine, const uint32_t *keep, uint32_t lanes, sn_error *err)
{
    sn_engine *narrow = sn_engine_new((*engine)->plan, lanes, err);
    if (!narrow) {
        return err->status;
    }
    sn_store_take_lanes(&narrow->store, &(*engine)->store, keep);
    *narrow->progress = *(*engine)->progress;
    narrow->pool = (*engine)->pool;
    narrow->defers_field = (*engine)->defers_field;
    narrow->shows_all = (*engine)->shows_all;
    sn_engine_hook_step(narrow, (*engine)->hook, (*engine)->hook_context);
    sn_engine_destroy(engine);
    *engine = narrow;
    return SN_OK;
}
