#include "engine/mailbox.h"

enum { MOST_LOOKUPS = 8 };

void sn_mailbox_declare(sn_mailbox *box, sn_store *store)
{
    uint32_t least = box->script ? box->script->least : UINT32_MAX;
    uint32_t most = SN_MAX(box->lag, box->script ? box->script->most : 0);
    bool bursts = false;
    size_t tables = 0;
    for (size_t i = 0; i < box->law_count; i++) {
        least = SN_MIN(least, box->laws[i]->least);
        most = SN_MAX(most, box->laws[i]->most);
        bursts |= box->laws[i]->burst_enter > 0;
        tables += box->laws[i]->n_thresholds > 0;
    }
    box->lead = box->link_lags ? least : SN_MAX(least, box->lag);
    box->spread = most - box->lead;
    box->in_order &= box->spread > 0;

    const sn_grid *grid = box->grid;
    sn_store_state(store, box->held, box->width * grid->cells);
    sn_store_state(store, box->stamp, grid->cells);
    sn_store_scratch(store, box->age, grid->units);
    sn_store_scratch(store, box->oldest, grid->units);
    sn_store_scratch(store, box->odds, box->law_count);
    sn_store_scratch(store, box->lookups, SN_MIN(tables, MOST_LOOKUPS) * SN_LOOKUP_LENGTH);
    if (box->spread) {
        box->entry_bits = sn_power_of_two_from(32 - (uint32_t)__builtin_clz(box->spread));
        box->ring_words = (box->spread * box->entry_bits + 31) / 32;
        sn_store_state(store, box->due, box->ring_words * grid->cells);
    }
    if (box->link_lags) {
        sn_store_scratch(store, box->lags, grid->cells);
    }
    if (box->in_order) {
        sn_store_state(store, box->arrival, grid->cells);
    }
    if (box->script) {
        sn_store_state(store, box->scripted, grid->cells);
    }
    if (bursts) {
        sn_store_state(store, box->bad, grid->cells);
    }
}

static void spread_lags(const sn_mailbox *box)
{
    const sn_grid *grid = box->grid;
    for (size_t unit = 0; unit < (size_t)grid->count * grid->lanes; unit++) {
        const sn_chunk chunk = sn_grid_chunk(grid, unit);
        const uint32_t *lags = box->link_lags + sn_grid_first_link(grid, (uint32_t)(unit / grid->lanes));
        for (uint32_t column = 0; column < chunk.columns; column++) {
            box->lags[chunk.cell + column * grid->step] = (int32_t)lags[column];
        }
    }
}

void sn_mailbox_build(sn_mailbox *box)
{
    if (box->link_lags) {
        spread_lags(box);
    }
    size_t lookups = 0;
    for (size_t i = 0; i < box->law_count; i++) {
        const sn_law *law = box->laws[i];
        box->odds[i] = sn_odds_for(
            law, law->n_thresholds && lookups < MOST_LOOKUPS ? box->lookups + lookups++ * SN_LOOKUP_LENGTH : NULL);
        box->tables |= law->n_thresholds > 0;
        box->draws_loss |= box->odds[i].loss.possible || law->burst_enter > 0;
        box->draws_delay |= (law->least != law->most || law->capped) && !law->n_trace;
        box->plain = i == 0 && !law->n_trace && !law->n_outages && (!box->spread || box->lag <= law->least);
    }
    box->plain &= !box->bad && !box->script && box->gate < 0 && !box->in_order && !box->lags;
}

void sn_mailbox_start(sn_mailbox *box)
{
    const sn_grid *grid = box->grid;
    const double *values = sn_history_at(box->source, 0);
    for (size_t cell = 0; cell < grid->cells; cell++) {
        box->stamp[cell] = SN_NO_LINK;
    }
    for (uint32_t row = 0; row < grid->count; row++) {
        const size_t first_cell = sn_grid_chunk(grid, (size_t)row * grid->lanes).cell;
        const size_t link = sn_grid_first_link(grid, row);
        const uint32_t degree = sn_grid_degree(grid, row);
        for (uint32_t column = 0; column < degree; column++) {
            const size_t sender = grid->diagonal ? row : sn_grid_sender(grid, link, column);
            if (!grid->diagonal && sender == grid->first + row) {
                continue;
            }
            const size_t cell = first_cell + column * grid->step;
            for (uint32_t lane = 0; lane < grid->lanes; lane++) {
                box->stamp[cell + lane] = 0;
            }
            for (uint32_t c = 0; c < box->width; c++) {
                for (uint32_t lane = 0; lane < grid->lanes; lane++) {
                    box->held[c * grid->cells + cell + lane] =
                        values[c * box->source->stride + sender * grid->lanes + lane];
                }
            }
        }
    }
}
