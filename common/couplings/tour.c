/* The travelling salesman's coupling, worked out from the distances: its n^2 by n^2 matrix is never stored.
 *
 * The outputs are a table with a row for each city, whose columns are (position, lane). The distance term is then one
 * matrix product, taken in strips of eight columns. Each sum runs over ascending cities or positions, and skips only
 * terms that are exactly 0, so its bits depend on neither the block nor the lanes. */
#include "couplings/tour.h"

#include "couplings/cells.h"

enum { TILE_ROWS = 12 / SN_CHUNK_VECTORS };

typedef struct tour {
    size_t cities, columns;
    const double *distance;
    double *row_sum;    /* [city][grid->step]; with one lane, eight copies */
    double *total;      /* [grid->step], likewise */
    double *neighbours; /* [kept][SN_CHUNK]: a city's outputs at the positions before and after the strip's */
    int32_t *offsets;   /* [kept]: where that city's distances start */
} tour;

typedef struct strip {
    size_t column, lane, kept;
    sn_vec column_sum[SN_CHUNK_VECTORS];
} strip;

static bool accepts(const sn_plan *plan, const sn_term *term)
{
    const double cities = term->n_data > SN_TOUR_DISTANCES ? term->data[SN_TOUR_CITIES] : 0;
    return cities >= SN_LEAST_CITIES && cities <= SN_MAX_CITIES && (size_t)cities * (size_t)cities == plan->nodes &&
           term->n_data == SN_TOUR_DISTANCES + (size_t)plan->nodes && !plan->n_row_start;
}

static void declare(const sn_bound_term *bound, sn_store *store)
{
    tour *self = bound->self;
    self->cities = (size_t)bound->term->data[SN_TOUR_CITIES];
    self->columns = self->cities * bound->grid->lanes;
    self->distance = bound->term->data + SN_TOUR_DISTANCES;
    sn_store_scratch(store, self->row_sum, self->cities * bound->grid->step);
    sn_store_scratch(store, self->total, bound->grid->step);
    sn_store_scratch(store, self->neighbours, self->cities * SN_CHUNK);
    sn_store_scratch(store, self->offsets, self->cities);
}

static void sum_rows_of_one_lane(const tour *self, const double *view)
{
    enum { ROWS = 4 }; /* at once, to hide the latency of each sum */
    const size_t n = self->cities;
    for (size_t first = 0; first < n; first += ROWS) {
        double sums[ROWS] = {0};
        for (size_t position = 0; position < n; position++) {
            for (size_t r = 0; r < ROWS; r++) {
                sums[r] += view[SN_MIN(first + r, n - 1) * n + position];
            }
        }
        for (size_t i = 0; i < SN_MIN(ROWS, n - first) * SN_CHUNK; i++) {
            self->row_sum[first * SN_CHUNK + i] = sums[i / SN_CHUNK];
        }
    }
}

/* to[0 .. 7] = the sum of `count` chunks that lie `stride` apart. */
SN_INLINE void add_chunks(double *to, const double *from, size_t count, size_t stride)
{
    sn_vec sum[SN_CHUNK_VECTORS] = {0};
    for (size_t i = 0; i < count; i++) {
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            sum[v] += sn_load(from + i * stride + v * SN_WIDTH);
        }
    }
    for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
        sn_put(to + v * SN_WIDTH, sum[v]);
    }
}

static void sum_rows(const tour *self, const sn_grid *grid, const double *view)
{
    if (grid->lanes == 1) {
        sum_rows_of_one_lane(self, view);
    }
    for (size_t lane = 0; lane < grid->step; lane += SN_CHUNK) {
        for (size_t city = 0; grid->lanes > 1 && city < self->cities; city++) {
            add_chunks(self->row_sum + city * grid->step + lane, view + city * self->columns + lane, self->cities,
                       grid->lanes);
        }
        add_chunks(self->total + lane, self->row_sum + lane, self->cities, grid->step);
    }
}

/* `wraps`: the eight columns, or their neighbours, do not lie side by side. Only so with one lane. */
SN_INLINE void pack(const tour *self, const double *view, size_t lanes, strip *at, bool wraps)
{
    int32_t index[3][SN_CHUNK]; /* before, here and after */
    for (size_t side = 0; side < 3; side++) {
        for (size_t i = 0; i < (wraps ? SN_CHUNK : 1); i++) {
            index[side][i] = (int32_t)((at->column + i + self->columns + side * lanes - lanes) % self->columns);
        }
    }
    sn_vec column_sum[SN_CHUNK_VECTORS] = {0};
    size_t kept = 0;
    for (size_t city = 0; city < self->cities; city++, view += self->columns) {
        sn_bits used = {0};
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            sn_vec values[3];
            for (size_t side = 0; side < 3; side++) {
                values[side] =
                    wraps ? sn_gather(view, index[side] + v * SN_WIDTH) : sn_load(view + index[side][0] + v * SN_WIDTH);
            }
            column_sum[v] += values[1];
            sn_put(self->neighbours + kept * SN_CHUNK + v * SN_WIDTH, values[0] + values[2]);
            used |= (sn_bits)(values[0] + values[2]);
        }
        uint64_t any = 0;
        for (size_t i = 0; i < SN_WIDTH; i++) {
            any |= used[i];
        }
        self->offsets[kept] = (int32_t)(city * self->cities);
        kept += any != 0;
    }
    at->kept = kept;
    memcpy(at->column_sum, column_sum, sizeof column_sum);
}

/* What a neuron's field falls short of its base. Each sum comes with the neuron's own stale output in it. */
SN_INLINE sn_vec inhibition(const double *data, sn_vec travel, sn_vec row, sn_vec column, sn_vec total, sn_vec stale,
                            sn_vec own)
{
    const sn_vec cost = sn_fma(sn_splat(data[SN_TOUR_A]), row - stale, travel);
    return sn_fma(sn_splat(data[SN_TOUR_C]), total + (own - stale),
                  sn_fma(sn_splat(data[SN_TOUR_B]), column - stale, cost));
}

/* Eight fields of one city. */
SN_INLINE void combine(const sn_bound_term *bound, const strip *at, size_t city, const sn_vec *travel,
                       const double *view, const double *own, const double *base, double *field)
{
    const tour *self = bound->self;
    const double *row_sum = self->row_sum + city * bound->grid->step + at->lane;
    for (size_t v = 0, i = 0; v < SN_CHUNK_VECTORS; v++, i += SN_WIDTH) {
        sn_put(field + i, sn_load(base + i) - inhibition(bound->term->data, travel[v], sn_load(row_sum + i),
                                                         at->column_sum[v], sn_load(self->total + at->lane + i),
                                                         sn_load(view + i), sn_load(own + i)));
    }
}

/* With one lane, a row's eight columns may reach past its end, or past the units wanted. */
static void combine_some(const sn_bound_term *bound, const sn_sum *sum, const strip *at, size_t city,
                         const sn_vec *travel)
{
    const tour *self = bound->self;
    const size_t start = city * self->columns + at->column;
    const size_t first = bound->grid->first;
    const size_t from = SN_MAX(start, first + sum->begin);
    const size_t to = SN_MIN(SN_MIN(start + SN_CHUNK, (city + 1) * self->columns), first + sum->end);
    double view[SN_CHUNK] = {0};
    double own[SN_CHUNK] = {0};
    double field[SN_CHUNK] = {0};
    for (size_t node = from; node < to; node++) {
        view[node - start] = sum->view[node];
        own[node - start] = sum->own[node - first];
        field[node - start] = sum->base[node - first];
    }
    combine(bound, at, city, travel, view, own, field, field);
    for (size_t node = from; node < to; node++) {
        sum->field[node - first] = field[node - start];
    }
}

SN_INLINE void tile(const sn_bound_term *bound, const sn_sum *sum, const strip *at, size_t first_city, size_t rows)
{
    const tour *self = bound->self;
    sn_vec travel[TILE_ROWS][SN_CHUNK_VECTORS] = {0};
    for (size_t k = 0; k < at->kept; k++) {
        const double *distance = self->distance + self->offsets[k] + first_city;
#pragma GCC unroll 12
        for (size_t r = 0; r < rows; r++) {
            for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
                const sn_vec outputs = sn_load(self->neighbours + k * SN_CHUNK + v * SN_WIDTH);
                travel[r][v] = sn_fma(sn_splat(distance[r]), outputs, travel[r][v]);
            }
        }
    }
    const size_t offset = (size_t)bound->grid->first * bound->grid->lanes;
#pragma GCC unroll 12
    for (size_t r = 0; r < rows; r++) {
        const size_t start = (first_city + r) * self->columns + at->column;
        sn_vec found[SN_CHUNK_VECTORS]; /* a copy, so that `travel` has no address and stays in registers */
        for (size_t v = 0; v < SN_CHUNK_VECTORS; v++) {
            found[v] = travel[r][v];
        }
        if (at->column + SN_CHUNK <= self->columns && start >= offset + sum->begin &&
            start + SN_CHUNK <= offset + sum->end) {
            const size_t unit = start - offset;
            combine(bound, at, first_city + r, found, sum->view + start, sum->own + unit, sum->base + unit,
                    sum->field + unit);
        } else {
            combine_some(bound, sum, at, first_city + r, found);
        }
    }
}

static void sum_shared(const sn_bound_term *bound, const sn_sum *wanted)
{
    const tour *self = bound->self;
    const size_t lanes = bound->grid->lanes;
    const size_t columns = self->columns;
    const size_t offset = bound->grid->first * lanes;
    sn_sum sum = *wanted;
    sum.end = SN_MIN(sum.end, bound->grid->count * lanes);
    sum_rows(self, bound->grid, sum.view);
    for (size_t column = 0; column < columns; column += SN_CHUNK) {
        /* The cities whose part of this strip holds a unit that is wanted. */
        size_t city = (offset + sum.begin + columns - SN_MIN(column + SN_CHUNK, columns)) / columns;
        const size_t end = (offset + sum.end + columns - 1 - column) / columns;
        if (city >= end) {
            continue;
        }
        strip at = {column, column % bound->grid->step};
        if (lanes == 1 && (column == 0 || column + SN_CHUNK >= columns)) {
            pack(self, sum.view, lanes, &at, true);
        } else {
            pack(self, sum.view, lanes, &at, false);
        }
        for (; city + TILE_ROWS <= end; city += TILE_ROWS) {
            tile(bound, &sum, &at, city, TILE_ROWS);
        }
        for (; city + 2 <= end; city += 2) {
            tile(bound, &sum, &at, city, 2);
        }
        if (city < end) {
            tile(bound, &sum, &at, city, 1);
        }
    }
}

static void sum_picked(const sn_bound_term *bound, const sn_sum *sum, const int32_t *nodes)
{
    const tour *self = bound->self;
    const int32_t n = (int32_t)self->cities;
    const int32_t lanes = (int32_t)bound->grid->lanes;
    sum_rows(self, bound->grid, sum->view);
    for (int32_t lane = 0; lane < lanes; lane += SN_WIDTH) {
        int32_t city[SN_WIDTH];
        int32_t row[SN_WIDTH];
        int32_t unit[SN_WIDTH];
        int32_t columns[3][SN_WIDTH]; /* before, here and after */
        for (int32_t k = 0; k < SN_WIDTH; k++) {
            city[k] = nodes[lane + k] / n;
            row[k] = city[k] * lanes + lane + k;
            unit[k] = nodes[lane + k] * lanes + lane + k;
            for (int32_t side = 0; side < 3; side++) {
                columns[side][k] = (nodes[lane + k] + n + side - 1) % n * lanes + lane + k;
            }
        }
        sn_vec travel = {0};
        sn_vec column_sum = {0};
        for (size_t y = 0; y < self->cities; y++) {
            const double *view = sum->view + y * self->columns;
            column_sum += sn_gather(view, columns[1]);
            travel = sn_fma(sn_gather(self->distance + y * self->cities, city),
                            sn_gather(view, columns[0]) + sn_gather(view, columns[2]), travel);
        }
        sn_put(sum->field + lane,
               sn_load(sum->base + lane) - inhibition(bound->term->data, travel, sn_gather(self->row_sum, row),
                                                      column_sum, sn_load(self->total + lane),
                                                      sn_gather(sum->view, unit), sn_load(sum->own + lane)));
    }
}

/* With a view for each link, a neuron weighs each of its n^2 links in turn. */
static void sum_links(const sn_bound_term *bound, const sn_sum *sum)
{
    const tour *self = bound->self;
    const sn_grid *grid = bound->grid;
    const double *data = bound->term->data;
    const size_t n = self->cities;
    for (size_t unit = sum->begin; unit < sum->end; unit += SN_WIDTH) {
        const double *held = sum->view + sn_grid_chunk(grid, unit).cell;
        int32_t city[SN_WIDTH];
        sn_vec x;
        sn_vec i;
        for (size_t k = 0; k < SN_WIDTH; k++) {
            city[k] = grid->node[unit + k] / (int32_t)n;
            x[k] = city[k];
            i[k] = grid->node[unit + k] % (int32_t)n;
        }
        const sn_vec zero = {0};
        sn_vec cost = data[SN_TOUR_C] * sn_load(sum->own + unit);
        for (size_t y = 0; y < n; y++) {
            const sn_mask same_city = x == (double)y;
            const sn_vec distance = sn_gather(self->distance + y * n, city);
            const sn_vec apart = data[SN_TOUR_C] + sn_select(same_city, sn_splat(data[SN_TOUR_A]), zero);
            const sn_vec level = sn_select(same_city, zero, sn_splat(data[SN_TOUR_C] + data[SN_TOUR_B]));
            for (size_t j = 0; j < n; j++, held += grid->step) {
                const sn_vec gap = sn_abs(i - (double)j);
                const sn_vec weight = sn_select((gap == 1.0) | (gap == (double)n - 1), apart + distance, apart);
                cost = sn_fma(sn_select(gap == 0.0, level, weight), sn_load(held), cost);
            }
        }
        sn_put(sum->field + unit, sn_load(sum->base + unit) - cost);
    }
}

const sn_coupling SN_SIMD(sn_coupling_tour) = {
    .name = "tour",
    .size = sizeof(tour),
    .accepts = accepts,
    .declare = declare,
    .sum_shared = sum_shared,
    .sum_links = sum_links,
    .sum_picked = sum_picked,
};
