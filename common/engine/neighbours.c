#include "engine/neighbours.h"

#include "engine/parts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PROBED_NODES = 2048 };

/* A place is one neighbour of one unit, at unit * count + rank. */
struct sn_neighbours {
    const sn_engine *engine;
    sn_store store; /* holds the arrays below */
    uint32_t count, sends, width;
    size_t units, places;
    bool has_sent;
    int32_t *sender;  /* [place] */
    uint32_t *cell;   /* [place]: its link, in the engine's grid */
    double *weights;  /* [component][cell], then their sizes, then room for a view and a field */
    sn_history gains; /* [slot][place][component], back to the oldest report that can arrive */
    sn_history sent;  /* [slot][unit][send], back to the oldest message that can arrive */
    double *gain;     /* [place][component]: what the node holds, as is the next */
    double *received; /* [place][send] */
    double *sending;  /* [unit][send] */
};

static uint32_t gain_slots(const sn_plan *plan)
{
    return sn_power_of_two_from(sn_plan_most_report_delay(plan) + 1);
}

static uint32_t sent_slots(const sn_plan *plan)
{
    return sn_power_of_two_from(sn_plan_most_delay(plan) + sn_plan_most_lag(plan) + 1);
}

double sn_neighbours_bytes(const sn_plan *plan, uint32_t lanes, uint32_t count, uint32_t sends)
{
    const double cells = plan->n_row_start ? (double)plan->n_senders : (double)plan->nodes * plan->nodes;
    const double each =
        (double)count * (1 + (1.0 + gain_slots(plan)) * plan->width + sends) + (sent_slots(plan) + 1.0) * sends;
    return count ? sizeof(double) * lanes * (cells * (plan->width + 1) + each * plan->nodes) : 0;
}

/* A coupling that lists no weights shows them as its field when one node alone sends 1. */
static void probe_weights(const sn_engine *engine, size_t term, double *weights)
{
    const sn_grid *grid = &engine->grid;
    double *view = weights + grid->cells;
    double *field = view + grid->units + SN_CHUNK;
    for (uint32_t sender = 0; sender < grid->nodes; sender++) {
        memset(view, 0, 2 * (grid->units + SN_CHUNK) * sizeof *view);
        for (uint32_t lane = 0; lane < grid->lanes; lane++) {
            view[(size_t)sender * grid->lanes + lane] = 1;
        }
        const sn_sum sum = {.view = view, .own = view, .base = field, .field = field, .end = grid->units};
        engine->couplings[term]->sum_shared(&engine->terms[term], &sum);
        for (size_t unit = 0; unit < (size_t)grid->nodes * grid->lanes; unit++) {
            weights[sn_grid_chunk(grid, unit).cell + sender * grid->step] = field[unit];
        }
    }
}

static void read_weights(const sn_engine *engine, size_t term, double *weights, sn_error *err)
{
    if (engine->couplings[term]->plain_weights) {
        sn_grid_spread(&engine->grid, engine->plan->terms[term]->weights, weights);
    } else if (engine->grid.nodes <= MOST_PROBED_NODES && !engine->grid.row_start) {
        probe_weights(engine, term, weights);
    } else {
        sn_fail(err, SN_BAD_INPUT, "this model has neighbours only in networks of up to %d nodes; ask for none",
                MOST_PROBED_NODES);
    }
}

/* The links at the start of a batch. */
typedef struct links {
    const double *mean;  /* [cell]: the size of this ranks them */
    const double *gains; /* [component][cell] */
    size_t stride;       /* 0 if all components have the same */
} links;

/* A complex weight is what a real output adds to each part of the field. Those with the first term's lag count. */
static links read_complex_links(const sn_neighbours *self, sn_error *err)
{
    const sn_plan *plan = self->engine->plan;
    const size_t cells = self->engine->grid.cells;
    for (uint32_t c = 0; c < self->width; c++) {
        memset(self->weights + c * cells, 0, cells * sizeof *self->weights);
        for (size_t i = 0; i < plan->n_terms; i++) {
            if (plan->terms[i]->from == 0 && plan->terms[i]->to == c && plan->terms[i]->lag == plan->terms[0]->lag) {
                read_weights(self->engine, i, self->weights + c * cells, err);
                break;
            }
        }
    }
    double *squares = self->weights + self->width * cells;
    for (size_t cell = 0; cell < cells; cell++) {
        squares[cell] = 0;
        for (size_t at = cell; at < self->width * cells; at += cells) {
            squares[cell] += self->weights[at] * self->weights[at];
        }
    }
    return (links){.mean = squares, .gains = self->weights, .stride = cells};
}

static links read_links(const sn_neighbours *self, sn_error *err)
{
    const sn_engine *engine = self->engine;
    const sn_coupling *coupling = engine->couplings[0];
    if (coupling->weights) {
        const double *mean = coupling->weights(&engine->terms[0], true, self->weights);
        const double *gains = self->width > 1 ? coupling->weights(&engine->terms[0], false, self->weights) : mean;
        return (links){.mean = mean, .gains = gains, .stride = engine->grid.cells};
    }
    if (self->width > 1 && !engine->plan->rates) {
        return read_complex_links(self, err);
    }
    read_weights(engine, 0, self->weights, err);
    return (links){.mean = self->weights, .gains = self->weights};
}

/* By insertion, so that the lower-numbered of two equals comes first. */
static void choose(sn_neighbours *self, size_t unit, const double *weights)
{
    const sn_grid *grid = &self->engine->grid;
    const uint32_t row = (uint32_t)(unit / grid->lanes);
    const size_t first_cell = sn_grid_chunk(grid, unit).cell;
    int32_t *senders = self->sender + unit * self->count;
    uint32_t *cells = self->cell + unit * self->count;
    uint32_t found = 0;
    for (uint32_t column = 0; column < sn_grid_degree(grid, row); column++) {
        const uint32_t sender = sn_grid_sender(grid, sn_grid_first_link(grid, row), column);
        const size_t cell = first_cell + column * grid->step;
        if (sender == row || weights[cell] == 0) {
            continue;
        }
        uint32_t rank = found;
        found = SN_MIN(found + 1, self->count);
        for (; rank > 0 && fabs(weights[cell]) > fabs(weights[cells[rank - 1]]); rank--) {
            if (rank < found) {
                senders[rank] = senders[rank - 1];
                cells[rank] = cells[rank - 1];
            }
        }
        if (rank < found) {
            senders[rank] = (int32_t)sender;
            cells[rank] = (uint32_t)cell;
        }
    }
    for (uint32_t rank = 0; rank < self->count; rank++) {
        senders[rank] = rank < found ? senders[rank] : -1;
    }
}

/* From [component][cell] to [place][component]. */
static void take_gains(const sn_neighbours *self, const double *weights, size_t stride, double *to)
{
    const size_t width = self->width;
    for (size_t c = 0; c < width; c++, weights += stride) {
        for (size_t place = 0; place < self->places; place++) {
            to[place * width + c] = self->sender[place] < 0 ? 0 : weights[self->cell[place]];
        }
    }
}

static bool allocate(sn_neighbours *self)
{
    const sn_grid *grid = &self->engine->grid;
    sn_store *store = &self->store;
    self->gains = (sn_history){.mask = gain_slots(self->engine->plan) - 1, .row = self->places * self->width};
    self->sent = (sn_history){.mask = sent_slots(self->engine->plan) - 1, .row = self->units * self->sends};
    sn_store_scratch(store, self->sender, self->places);
    sn_store_scratch(store, self->cell, self->places);
    sn_store_scratch(store, self->weights, (self->width + 1) * grid->cells + 2 * (grid->units + SN_CHUNK));
    sn_store_scratch(store, self->gains.values, (self->gains.mask + 1) * self->gains.row);
    sn_store_scratch(store, self->sent.values, (self->sent.mask + 1) * self->sent.row);
    sn_store_scratch(store, self->gain, self->gains.row);
    sn_store_scratch(store, self->received, self->places * self->sends);
    sn_store_scratch(store, self->sending, self->sent.row);
    return grid->cells <= UINT32_MAX && sn_store_allocate(store, &(sn_error){0}) == SN_OK;
}

sn_neighbours *sn_neighbours_new(const sn_engine *engine, uint32_t count, uint32_t sends, sn_error *err)
{
    const size_t units = (size_t)engine->grid.count * engine->grid.lanes;
    sn_neighbours *self = malloc(sizeof *self);
    if (self) {
        *self = (sn_neighbours){.engine = engine,
                                .count = count,
                                .sends = sends,
                                .width = engine->plan->width,
                                .units = units,
                                .places = units * count};
    }
    if (!self || !allocate(self)) {
        sn_fail(err, SN_FAILED, "no memory for %u neighbours of each node; ask for fewer, or for fewer trials", count);
        sn_neighbours_destroy(&self);
        return NULL;
    }
    const links found = read_links(self, err);
    if (err->status != SN_OK) {
        sn_neighbours_destroy(&self);
        return NULL;
    }
    for (size_t unit = 0; unit < units; unit++) {
        choose(self, unit, found.mean);
    }
    take_gains(self, found.gains, found.stride, self->gain);
    return self;
}

void sn_neighbours_destroy(sn_neighbours **neighbours)
{
    if (*neighbours) {
        sn_store_free(&(*neighbours)->store);
        free(*neighbours);
        *neighbours = NULL;
    }
}

/* The newest messages. Each is at its link's cell, or else at its sender's unit. */
typedef struct messages {
    const double *output;
    size_t stride;        /* between its components */
    const int32_t *stamp; /* when each was sent; NULL if all were in `slot` */
    int32_t slot;
    bool by_link;
} messages;

static messages messages_of(const sn_engine *engine)
{
    const sn_term *term = engine->plan->terms[0];
    if (!engine->shared_view) {
        const sn_mailbox *box = &engine->views[term->lag > 0];
        return (messages){
            .output = box->held, .stride = box->grid->cells, .stamp = box->stamp, .by_link = !box->grid->diagonal};
    }
    const int32_t slot = SN_MAX(sn_slot(engine) - (int32_t)SN_MAX(engine->delay, term->lag), 0);
    return (messages){
        .output = sn_history_at(&engine->messages, slot), .stride = engine->messages.stride, .slot = slot};
}

static size_t sender_unit(const sn_neighbours *self, size_t place, size_t lane)
{
    return (size_t)self->sender[place] * self->engine->grid.lanes + lane;
}

/* Where a place's newest message is. */
SN_INLINE size_t message_at(const sn_neighbours *self, const messages *newest, size_t place, size_t lane)
{
    return newest->by_link ? self->cell[place] : sender_unit(self, place, lane);
}

static void observe_gains(sn_neighbours *self)
{
    const sn_engine *engine = self->engine;
    const int32_t slot = sn_slot(engine);
    const bool reported = engine->plan->links->report;
    const double *weights = engine->couplings[0]->weights(&engine->terms[0], false, self->weights);
    const size_t length = (size_t)self->count * self->width;
    take_gains(self, weights, engine->grid.cells, reported ? sn_history_at(&self->gains, slot) : self->gain);
    for (size_t unit = 0; reported && unit < self->units; unit++) {
        const int32_t measured = SN_MAX(engine->report_box.stamp[unit] - engine->report_box.shift, 0);
        if (slot - measured <= (int32_t)self->gains.mask) { /* an older one was taken when it arrived */
            memcpy(self->gain + unit * length, sn_history_at(&self->gains, measured) + unit * length,
                   length * sizeof *self->gain);
        }
    }
}

static void observe_sent(sn_neighbours *self)
{
    const int32_t slot = sn_slot(self->engine);
    const messages newest = messages_of(self->engine);
    memcpy(sn_history_at(&self->sent, slot), self->sending, self->sent.row * sizeof *self->sending);
    for (size_t unit = 0; unit < self->units; unit++) {
        const size_t lane = unit % self->engine->grid.lanes;
        for (size_t place = unit * self->count; place < (unit + 1) * self->count && self->sender[place] >= 0; place++) {
            const size_t from = sender_unit(self, place, lane);
            const int32_t stamp = newest.stamp ? newest.stamp[message_at(self, &newest, place, lane)] : newest.slot;
            if (slot - stamp <= (int32_t)self->sent.mask) {
                memcpy(self->received + place * self->sends, sn_history_at(&self->sent, stamp) + from * self->sends,
                       self->sends * sizeof *self->received);
            }
        }
    }
}

void sn_neighbours_observe(sn_neighbours *neighbours)
{
    if (neighbours->engine->plan->varying && neighbours->engine->couplings[0]->weights) {
        observe_gains(neighbours);
    }
    if (neighbours->has_sent) {
        observe_sent(neighbours);
    }
}

void sn_neighbours_send(sn_neighbours *neighbours, const double *values, uint32_t lanes)
{
    const sn_grid *grid = &neighbours->engine->grid;
    const size_t sends = neighbours->sends;
    neighbours->has_sent = true;
    for (size_t node = 0; node < grid->count; node++) {
        for (size_t lane = 0, unit = node * grid->lanes; lane < lanes; lane++, unit++) {
            if (sn_fires(&neighbours->engine->firing, unit)) {
                memcpy(neighbours->sending + unit * sends, values + (lane * grid->count + node) * sends,
                       sends * sizeof *values);
            }
        }
    }
}

/* One unit's part, from its first place on. Each part has its own loop, since reading is much of a step's time. */
SN_INLINE void read_unit(const sn_neighbours *self, sn_neighbour_part part, const messages *newest, size_t first,
                         size_t lane, double *restrict to)
{
    const size_t count = self->count;
    const size_t width = self->width;
    const int32_t *sender = self->sender + first;
    if (part == SN_NEIGHBOUR_GAIN) {
        memcpy(to, self->gain + first * width, count * width * sizeof *to);
    } else if (part == SN_NEIGHBOUR_SENT) {
        memcpy(to, self->received + first * self->sends, count * self->sends * sizeof *to);
    } else if (part == SN_NEIGHBOUR_NODE) {
        for (size_t i = 0; i < count; i++) {
            to[i] = sender[i];
        }
    } else if (part == SN_NEIGHBOUR_OUTPUT) {
        for (size_t c = 0; c < width; c++) {
            const double *output = newest->output + c * newest->stride;
            for (size_t i = 0; i < count; i++) {
                to[i * width + c] = sender[i] < 0 ? 0 : output[message_at(self, newest, first + i, lane)];
            }
        }
    } else {
        const int32_t slot = sn_slot(self->engine);
        for (size_t i = 0; i < count; i++) {
            to[i] = sender[i] < 0 ? 0
                                  : slot - (newest->stamp ? newest->stamp[message_at(self, newest, first + i, lane)]
                                                          : newest->slot);
        }
    }
}

void sn_neighbours_read(const sn_neighbours *neighbours, sn_neighbour_part part, double *values, uint32_t lanes)
{
    const sn_grid *grid = &neighbours->engine->grid;
    const messages newest = messages_of(neighbours->engine);
    const size_t length = neighbours->count * sn_neighbour_width(neighbours->engine->plan, part, neighbours->sends);
    for (size_t node = 0; node < grid->count; node++) {
        for (size_t lane = 0; lane < lanes; lane++) {
            read_unit(neighbours, part, &newest, (node * grid->lanes + lane) * neighbours->count, lane,
                      values + (lane * grid->count + node) * length);
        }
    }
}
