#include "models/power/direct.h"

#include <math.h>
#include <string.h>

enum { MOST_ENTRIES = 8000000, MOST_ROUNDS = 500, MOST_TRIES = 200, USUAL_ROUNDS = 2, USUAL_TRIES = 8 };

static void add_entry(const sn_radio *radio, uint32_t link, int column, double gain, GArray *columns, GArray *values)
{
    const double value = gain / radio->own[link] * radio->target[link];
    if (value > 0 && radio->present[column] > 0) {
        g_array_append_val(columns, column);
        g_array_append_val(values, value);
    }
}

/* Appends a link's row of F. `gains` is room for [link]. */
static void add_row(const sn_radio *radio, uint32_t link, double *gains, GArray *columns, GArray *values)
{
    const sn_paths *paths = radio->paths;
    if (!(radio->present[link] > 0)) {
        return;
    }
    if (paths && paths->channel->paired) { /* a path's source is a link, so those that are kept are the whole row */
        for (size_t column = 0; column < paths->cross.columns; column++) {
            const size_t path = column * paths->cross.units + sn_receiver_unit(paths, link, 0);
            add_entry(radio, link, paths->source[path], sn_path_gains(paths, &paths->cross)[path], columns, values);
        }
    } else if (paths) {
        const uint32_t *members = paths->channel->members;
        const uint32_t *start = paths->channel->member_start + paths->channel->resource[link];
        SN_SIMD_PICK(sn_paths_row)(paths, link, 0, gains);
        for (uint32_t at = start[0]; at < start[1]; at++) {
            add_entry(radio, link, (int)members[at], gains[members[at]], columns, values);
        }
    } else if (radio->row_start) {
        for (uint32_t at = radio->row_start[link]; at < radio->row_start[link + 1]; at++) {
            add_entry(radio, link, (int)radio->senders[at], radio->cross[at], columns, values);
        }
    } else {
        for (size_t other = 0; other < radio->links; other++) {
            add_entry(radio, link, (int)other, radio->cross[link * radio->links + other], columns, values);
        }
    }
}

/* Rows of F: none if they would hold too many entries. */
static sn_csr sparse_f(const sn_radio *radio)
{
    g_autofree double *gains = sn_radio_array(radio);
    GArray *columns = g_array_sized_new(false, false, sizeof(int), 1);
    GArray *values = g_array_sized_new(false, false, sizeof(double), 1);
    int *start = g_new0(int, radio->links + 1);
    for (uint32_t link = 0; link < radio->links && values->len <= MOST_ENTRIES; link++) {
        add_row(radio, link, gains, columns, values);
        start[link + 1] = (int)values->len;
    }
    const int rows = values->len <= MOST_ENTRIES ? (int)radio->links : 0;
    return (sn_csr){.rows = rows,
                    .start = start,
                    .column = (void *)g_array_free(columns, false),
                    .value = (void *)g_array_free(values, false)};
}

/* F's arrays grow by doubling. Unless it is given up, a block of it is copied, scaled, ordered and filed as well. */
static double entry_bytes(double entries)
{
    enum { COPIES_BYTES = 36 };
    return exp2(ceil(log2(entries + 1))) * (sizeof(int) + sizeof(double)) +
           (entries <= MOST_ENTRIES ? entries * COPIES_BYTES : 0);
}

double sn_direct_most_bytes(size_t links)
{
    const double entries = MIN((double)links * (double)links, MOST_ENTRIES);
    return 2 * entry_bytes(entries); /* the factors take less than the entries do */
}

double sn_direct_bytes(const sn_radio *radio, double room)
{
    g_autofree double *gains = sn_radio_array(radio);
    g_autoptr(GArray) columns = g_array_new(false, false, sizeof(int));
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    double entries = 0;
    for (uint32_t link = 0; link < radio->links && entries <= MOST_ENTRIES; link++) {
        add_row(radio, link, gains, g_array_set_size(columns, 0), g_array_set_size(values, 0));
        entries += values->len;
    }
    if (entries > MOST_ENTRIES || entry_bytes(entries) > room) {
        return entry_bytes(entries);
    }
    g_auto(sn_csr) f = sparse_f(radio);
    return entry_bytes(entries) + sn_elimination_fill_bytes(&f);
}

sn_bracket sn_direct_radius(const sn_radio *radio, double pivot)
{
    g_auto(sn_csr) f = sparse_f(radio);
    return f.rows ? sn_perron_root(&f, pivot) : (sn_bracket){0, INFINITY};
}

/* p = clip(scale (F p + u)), where a limit that is NULL is none. */
typedef struct equations {
    const sn_radio *radio;
    sn_csr f;
    sn_elimination *elimination;
    double work, scale;
    const double *low_w, *high_w;
} equations;

static void clear_equations(equations *self)
{
    sn_elimination_free(self->elimination);
    sn_csr_clear(&self->f);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(equations, clear_equations)

static bool prepare(equations *self, const sn_radio *radio, int uses)
{
    *self = (equations){.radio = radio, .f = sparse_f(radio), .work = SN_ELIMINATION_WORK, .scale = 1};
    self->elimination = self->f.rows ? sn_elimination_new(&self->f, uses, &self->work) : NULL;
    return self->elimination;
}

static double noise_term_w(const equations *self, int link)
{
    const sn_radio *radio = self->radio;
    return radio->present[link] > 0 ? self->scale * radio->target[link] * radio->noise_w[link] / radio->own[link] : 0;
}

static double needed_w(const equations *self, const double *power_w, int link)
{
    double sum_w = 0;
    for (int at = self->f.start[link]; at < self->f.start[link + 1]; at++) {
        sum_w += self->f.value[at] * power_w[self->f.column[at]];
    }
    return self->scale * sum_w + noise_term_w(self, link);
}

/* Gives the linear equations that hold if the links which these powers put at a limit stay there. Returns whether the
 * powers are the answer already. */
static bool linearise(const equations *self, const double *power_w, double *values, double *constant_w)
{
    bool holds = true;
    for (int link = 0; link < self->f.rows; link++) {
        const double wanted_w = needed_w(self, power_w, link);
        const double low_w = self->low_w ? self->low_w[link] * self->radio->present[link] : 0;
        const double next_w = CLAMP(wanted_w, low_w, self->high_w ? self->high_w[link] : INFINITY);
        const bool pinned = next_w != wanted_w;
        constant_w[link] = pinned ? next_w : noise_term_w(self, link);
        for (int at = self->f.start[link]; at < self->f.start[link + 1]; at++) {
            values[at] = pinned ? 0 : self->f.value[at];
        }
        holds &= fabs(next_w - power_w[link]) <= 1e-12 * power_w[link];
    }
    return holds;
}

/* Newton's method, which here is policy iteration. */
static sn_factors solve(equations *self, double *power_w)
{
    g_autofree double *values = g_new(double, self->f.start[self->f.rows] + 1);
    g_autofree double *next_w = sn_radio_array(self->radio);
    for (int round = 0; round < MOST_ROUNDS; round++) {
        if (linearise(self, power_w, values, next_w) && round > 0) {
            return SN_FACTORED;
        }
        const sn_factors factors = sn_elimination_factor(self->elimination, values, self->scale);
        if (factors != SN_FACTORED) {
            return factors;
        }
        if (!sn_elimination_solve(self->elimination, next_w)) {
            return SN_FACTORS_OVERFLOW;
        }
        memcpy(power_w, next_w, self->radio->links * sizeof *power_w);
    }
    return SN_OUT_OF_WORK;
}

bool sn_direct_least_power(const sn_radio *radio, double *power_w)
{
    g_auto(equations) system = {0};
    if (!prepare(&system, radio, USUAL_ROUNDS)) {
        return false;
    }
    system.low_w = radio->low_w;
    system.high_w = radio->high_w;
    const sn_factors outcome = solve(&system, power_w);
    if (outcome == SN_FACTORED || outcome == SN_OUT_OF_WORK) {
        return outcome == SN_FACTORED;
    }
    /* The guess left too many links below their most power. From above, that cannot happen. */
    memcpy(power_w, radio->high_w, radio->links * sizeof *power_w);
    return isfinite(radio->high_w[0]) && solve(&system, power_w) == SN_FACTORED;
}

void sn_direct_perron_vector(const sn_radio *radio, double radius, double *power_w)
{
    enum { SOLVES = 3 };
    g_auto(equations) system = {0};
    g_autofree double *next_w = g_memdup2(radio->present, radio->links * sizeof *next_w);
    if (!prepare(&system, radio, 1) ||
        sn_elimination_factor(system.elimination, system.f.value, (1 - 1e-11) / radius) != SN_FACTORED) {
        return;
    }
    for (int i = 0; i < SOLVES && sn_elimination_solve(system.elimination, next_w); i++) {
        memcpy(power_w, next_w, radio->links * sizeof *power_w);
    }
}

/* What the links need, as a share of what they may have. */
static double load_of(const equations *self, double budget_w, const double *power_w)
{
    double load = 0;
    for (int link = 0; link < self->f.rows; link++) {
        const double wanted_w = needed_w(self, power_w, link);
        load = budget_w > 0 ? load + wanted_w / budget_w : MAX(load, wanted_w / self->radio->high_w[link]);
    }
    return load;
}

/* The load of the least powers for an SIR c grows at least as c does, so the answer lies between c and c / load. The
 * gap between those two is nearly linear in c, which suits the secant method. */
sn_bracket sn_direct_common_sir(const sn_radio *radio, double budget_w, sn_bracket sir, double *power_w)
{
    const double tolerance = 1e-11;
    g_auto(equations) system = {0};
    if (!isfinite(sir.high) || !prepare(&system, radio, USUAL_TRIES)) {
        return sir;
    }
    system.low_w = budget_w > 0 ? NULL : radio->low_w;
    g_autofree double *within_w = sn_radio_array(radio);
    g_autofree double *tried_w = sn_radio_array(radio);
    bool any_within = false;
    double last = NAN;
    double last_gap = NAN;
    double guess = sir.low * (1 - tolerance);
    for (int turn = 0; turn < MOST_TRIES && sir.high - sir.low > 4 * tolerance * sir.high; turn++) {
        system.scale = guess;
        memcpy(tried_w, within_w, radio->links * sizeof *tried_w); /* policy iteration must start from below */
        const sn_factors outcome = solve(&system, tried_w);
        if (outcome == SN_OUT_OF_WORK) {
            break;
        }
        const double reach = outcome == SN_FACTORED ? guess / load_of(&system, budget_w, tried_w) : 0;
        if (reach >= guess) {
            memcpy(within_w, tried_w, radio->links * sizeof *tried_w);
            any_within = true;
        }
        sir = sn_overlap_of(sir, (sn_bracket){MIN(guess, reach), MAX(guess, reach)});
        const double gap = outcome == SN_FACTORED ? reach - guess : NAN;
        const double secant = guess - gap * (guess - last) / (gap - last_gap);
        last = isnan(gap) ? last : guess;
        last_gap = isnan(gap) ? last_gap : gap;
        const bool usable = secant >= sir.low && secant <= sir.high && turn % 8 != 7;
        guess =
            usable ? CLAMP(secant, sir.low * (1 + tolerance), sir.high * (1 - tolerance)) : (sir.low + sir.high) / 2;
    }
    system.scale = sir.low * (1 - tolerance);
    if (any_within && sn_is_closed(sir) && solve(&system, within_w) == SN_FACTORED) {
        memcpy(power_w, within_w, radio->links * sizeof *power_w);
    }
    return sir;
}
