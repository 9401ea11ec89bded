/* How fast a repeating pattern makes the errors of a linear form grow, and the search for the fastest.
 *
 * The search starts from structured patterns, and from those that push every field up for some slots and then down. It
 * improves one by its gradient: errors run forwards and their influence backwards, which prices each age of each link
 * in each slot, and each link then takes its best sequence of ages. */
#include "math/scalar.h"
#include "worst/form.h"

#include <string.h>

enum { LEAST_STRIDES = 12, LEAST_SLOTS = 144, MOST_PERIOD = 96, MOST_STEERED_AGE = 64, MOST_ASCENTS = 16 };

typedef struct orbit {
    const sn_linear_form *form;
    const sn_pattern *pattern;
    sn_budget *budget;
    uint32_t period, depth; /* a state is the errors of `depth` slots */
    uint32_t stride;        /* slots between measurements: whole periods */
    uint32_t mask;
    uint32_t *ages; /* [slot of the period][link] */
    double *errors; /* [slot & mask][node] */
    uint32_t now;   /* a multiple of the period, between strides */
} orbit;

static void orbit_clear(orbit *self)
{
    g_free(self->ages);
    g_free(self->errors);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(orbit, orbit_clear)

static double *row_of(const orbit *self, double *ring, uint32_t slot)
{
    return ring + (size_t)(slot & self->mask) * self->form->nodes;
}

static const sn_fate_bounds *bounds_of(const orbit *self, size_t link)
{
    return &self->form->space->bounds[self->form->fate[link]];
}

/* A view is the most recently sent message that has arrived. */
static void find_ages(orbit *self)
{
    const sn_linear_form *form = self->form;
    const uint32_t period = self->period;
    for (size_t link = 0; link < form->links; link++) {
        uint32_t *ages = self->ages + link;
        for (uint32_t slot = 0; slot < period; slot++) {
            ages[slot * form->links] = self->depth - 1;
        }
        for (uint32_t sent = 0; sent < period; sent++) {
            const int32_t delay = self->pattern->fates[sent * self->pattern->count + form->fate[link]];
            uint32_t *age = ages + (sent + (uint32_t)delay) % period * form->links;
            *age = delay == SN_LOST ? *age : SN_MIN(*age, (uint32_t)delay);
        }
        for (uint32_t turn = 0, last = self->depth; turn < 2; turn++) {
            for (uint32_t slot = 0; slot < period; slot++) {
                last = ages[slot * form->links] = SN_MIN(ages[slot * form->links], last + 1);
            }
        }
    }
}

static orbit orbit_of(const sn_linear_form *form, const sn_pattern *pattern, sn_budget *budget)
{
    orbit self = {.form = form,
                  .pattern = pattern,
                  .budget = budget,
                  .period = pattern->length,
                  .depth = form->space->oldest + 1};
    self.stride = (uint32_t)sn_round_up(SN_MAX(self.depth, 8), self.period);
    self.mask = sn_power_of_two_from(self.depth + self.period + 1) - 1;
    self.ages = g_new(uint32_t, self.period * form->links + 1);
    self.errors = g_new(double, ((size_t)self.mask + 1) * form->nodes);
    for (size_t i = 0; i < ((size_t)self.mask + 1) * form->nodes; i++) {
        self.errors[i] = (double)((uint32_t)(i + 1) * 2654435761U >> 8) * 0x1p-24 - 0.25; /* with no symmetry */
    }
    find_ages(&self);
    sn_spend(budget, 12.0 * self.period * (double)pattern->count + 500);
    return self;
}

static bool fires(const orbit *self, const int32_t *fates, uint32_t node)
{
    const sn_space *space = self->form->space;
    return !space->varies[SN_FIRING_FATES] || fates[space->first[SN_FIRING_FATES] + node] != SN_LOST;
}

static void charge(const orbit *self, double slots)
{
    sn_spend(self->budget, slots * ((double)self->form->links + 5.0 * self->form->nodes + 10));
}

static void step(orbit *self)
{
    const sn_linear_form *form = self->form;
    const uint32_t now = self->now++;
    const uint32_t *ages = self->ages + now % self->period * form->links;
    const int32_t *fates = sn_fates_in(self->pattern, now);
    const double *errors = self->errors;
    const double *present = row_of(self, self->errors, now);
    double *next = row_of(self, self->errors, now + 1);
    const size_t nodes = form->nodes;
    for (uint32_t node = 0; node < nodes; node++) {
        double sum = form->own[node] * present[node];
        for (size_t link = form->start[node]; link < form->start[node + 1]; link++) {
            sum += form->weight[link] * errors[((now - ages[link]) & self->mask) * nodes + form->sender[link]];
        }
        next[node] = fires(self, fates, node) ? sum : present[node];
    }
}

/* Scales the ring so that the largest size in `depth` slots up to `slot` is 1, and returns what it was. */
static double normalise(const orbit *self, double *ring, uint32_t slot)
{
    double size = 0;
    for (uint32_t age = 0; age < self->depth; age++) {
        const double *row = row_of(self, ring, slot - age);
        for (uint32_t node = 0; node < self->form->nodes; node++) {
            size = fabs(row[node]) <= size ? size : isnan(row[node]) ? INFINITY : fabs(row[node]);
        }
    }
    for (size_t i = 0; size > 1e-290 && i < ((size_t)self->mask + 1) * self->form->nodes; i++) {
        ring[i] *= 1 / size;
    }
    return size;
}

static uint32_t strides_for(const orbit *self, uint32_t effort)
{
    return SN_MAX(LEAST_STRIDES, LEAST_SLOTS / self->stride) * effort;
}

/* A smooth weight over the run takes out both the start and any beat between modes. */
static double measure(orbit *self, uint32_t effort)
{
    const uint32_t strides = strides_for(self, effort);
    double sum = 0;
    double total = 0;
    charge(self, (double)strides * self->stride);
    for (uint32_t stride = 0; stride < strides; stride++) {
        for (uint32_t slot = 0; slot < self->stride; slot++) {
            step(self);
        }
        const double gain = normalise(self, self->errors, self->now);
        if (!(gain > 1e-290 && gain < INFINITY)) {
            return gain < 1 ? 0 : INFINITY;
        }
        const double share = (stride + 1.0) / (strides + 1);
        const double bump = share * share * share * (1 - share) * (1 - share);
        sum += bump * bump * sn_log(gain);
        total += bump * bump;
    }
    return sn_exp(sum / total / self->stride);
}

double sn_pattern_growth(const sn_linear_form *form, const sn_pattern *pattern, uint32_t effort, sn_budget *budget)
{
    g_auto(orbit) self = orbit_of(form, pattern, budget);
    return measure(&self, effort);
}

/* The delays that give the orbit's ages. A message that no view takes comes as late as it can, or not at all. */
static sn_pattern *pattern_of_ages(const orbit *self)
{
    const sn_linear_form *form = self->form;
    const uint32_t period = self->period;
    sn_pattern *pattern = sn_pattern_copy(self->pattern);
    for (size_t link = 0; link < form->links; link++) {
        const uint32_t most = (uint32_t)bounds_of(self, link)->most;
        const uint32_t *ages = self->ages + link;
        for (uint32_t sent = 0; sent < period; sent++) {
            sn_fates_in(pattern, sent)[form->fate[link]] =
                ages[(sent + most) % period * form->links] > most ? SN_LOST : (int32_t)most;
        }
        for (uint32_t slot = 0; slot < period; slot++) {
            const uint32_t age = ages[slot * form->links];
            if (age <= most && age <= ages[(slot + period - 1) % period * form->links]) {
                sn_fates_in(pattern, slot + period - age % period)[form->fate[link]] = (int32_t)age;
            }
        }
    }
    return sn_pattern_confine(form->space, pattern);
}

/* Each link takes the usable value that pushes its receiver's field furthest. */
static void push(orbit *self, double direction)
{
    const sn_linear_form *form = self->form;
    uint32_t *ages = self->ages + self->now % self->period * form->links;
    const uint32_t *last = self->ages + (self->now + self->period - 1) % self->period * form->links;
    for (size_t link = 0; link < form->links; link++) {
        const sn_fate_bounds *bounds = bounds_of(self, link);
        const uint32_t held = last[link] + 1;
        double best = -INFINITY;
        for (uint32_t age = (uint32_t)bounds->least; age <= SN_MIN(held, sn_oldest_age(bounds)); age++) {
            const double value =
                direction * form->weight[link] * row_of(self, self->errors, self->now - age)[form->sender[link]];
            if (value >= best && (age == held || age <= (uint32_t)bounds->most)) {
                best = value;
                ages[link] = age;
            }
        }
    }
}

static sn_pattern *pushed_pattern(const sn_linear_form *form, uint32_t period, sn_budget *budget)
{
    g_autofree sn_pattern *earliest = sn_pattern_new(form->space, period);
    g_auto(orbit) self = orbit_of(form, earliest, budget);
    const uint32_t strides = strides_for(&self, 1) / 2;
    charge(&self, (2.0 + self.depth) * strides * self.stride);
    for (uint32_t stride = 0; stride < strides; stride++) {
        for (uint32_t slot = 0; slot < self.stride; slot++) {
            push(&self, slot % period < period / 2 ? 1 : -1);
            step(&self);
        }
        normalise(&self, self.errors, self.now);
    }
    return pattern_of_ages(&self);
}

/* Passes the influence of slot + 1 on to the errors that made it. */
static void step_back(const orbit *self, double *influence, uint32_t slot)
{
    const sn_linear_form *form = self->form;
    const uint32_t *ages = self->ages + slot % self->period * form->links;
    const int32_t *fates = sn_fates_in(self->pattern, slot);
    const double *later = row_of(self, influence, slot + 1);
    memset(row_of(self, influence, slot + 1 - self->depth), 0, form->nodes * sizeof *influence);
    for (uint32_t node = 0; node < form->nodes; node++) {
        const bool fired = fires(self, fates, node);
        row_of(self, influence, slot)[node] += fired ? form->own[node] * later[node] : later[node];
        for (size_t link = form->start[node]; fired && link < form->start[node + 1]; link++) {
            row_of(self, influence, slot - ages[link])[form->sender[link]] += form->weight[link] * later[node];
        }
    }
}

/* The influence of each error on the growth, in the period that ends at `now`, with the sign that helps it. */
static double *find_influence(const orbit *self)
{
    const size_t size = ((size_t)self->mask + 1) * self->form->nodes;
    const uint32_t strides = strides_for(self, 1) / 2;
    const uint32_t end = self->now - self->period;
    double *influence = g_new0(double, size);
    uint32_t slot = end + strides * self->stride;
    memcpy(row_of(self, influence, slot), row_of(self, self->errors, self->now), self->form->nodes * sizeof *influence);
    charge(self, 2.0 * strides * self->stride);
    while (slot > end) {
        for (uint32_t i = 0; i < self->stride; i++) {
            step_back(self, influence, --slot);
        }
        normalise(self, influence, slot);
    }
    double agreement = 0;
    for (uint32_t age = 0; age < self->depth; age++) {
        for (uint32_t node = 0; node < self->form->nodes; node++) {
            agreement += row_of(self, influence, end - age)[node] * row_of(self, self->errors, end - age)[node];
        }
    }
    for (size_t i = 0; agreement < 0 && i < size; i++) {
        influence[i] = -influence[i];
    }
    return influence;
}

/* Dynamic programming over three periods, of which the middle one is kept. An age grows by 1, or else falls to that of
 * a message which has just arrived. */
static void choose_ages(orbit *self, double *influence, uint32_t node, size_t link)
{
    const sn_fate_bounds *bounds = bounds_of(self, link);
    const uint32_t least = (uint32_t)bounds->least;
    const uint32_t oldest = sn_oldest_age(bounds);
    const uint32_t period = self->period;
    double value[MOST_STEERED_AGE + 1] = {0};
    uint8_t came_from[3 * MOST_PERIOD][MOST_STEERED_AGE + 1];
    for (uint32_t turn = 0; turn < 3 * period; turn++) {
        const uint32_t slot = self->now - period + turn % period;
        const double price = row_of(self, influence, slot + 1)[node] * self->form->weight[link];
        double best_older = -INFINITY;
        uint32_t older = oldest;
        for (uint32_t age = oldest + 1; age-- > least;) {
            if (value[age] > best_older) {
                best_older = value[age];
                older = age;
            }
            const bool holds = age > least && (age > (uint32_t)bounds->most || value[age - 1] >= best_older);
            came_from[turn][age] = (uint8_t)(holds ? age - 1 : older);
            value[age] = (holds ? value[age - 1] : best_older) +
                         price * row_of(self, self->errors, slot - age)[self->form->sender[link]];
        }
    }
    uint32_t age = least;
    for (uint32_t other = least; other <= oldest; other++) {
        age = value[other] > value[age] ? other : age;
    }
    for (uint32_t slot = period; slot-- > 0;) {
        age = came_from[2 * period + slot][age];
    }
    for (uint32_t slot = period; slot-- > 0; age = came_from[period + slot][age]) {
        self->ages[slot * self->form->links + link] = age;
    }
}

typedef struct search {
    const sn_linear_form *form;
    sn_budget *budget;
    sn_rng rng;
    sn_pattern *best;
    double growth, rough; /* the best's, closely and roughly */
    double enough;
} search;

static bool goes_on(const search *self)
{
    return self->growth < self->enough && sn_can_spend(self->budget);
}

/* A pattern must be better by more than a close measurement's error, or a simple one would lose to noise. */
static void offer(search *self, const sn_pattern *pattern, double rough, double slack)
{
    if (self->best && !(rough > self->rough + 1e-6 - slack)) {
        return;
    }
    const double growth = sn_pattern_growth(self->form, pattern, SN_CLOSE, self->budget);
    if (!self->best || growth > self->growth + 1e-5) {
        sn_pattern_replace(&self->best, sn_pattern_copy(pattern));
        self->growth = growth;
        self->rough = rough;
    }
}

/* Frees the pattern. */
static void try(search *self, sn_pattern *pattern, double slack)
{
    offer(self, pattern, sn_pattern_growth(self->form, pattern, SN_ROUGH, self->budget), slack);
    g_free(pattern);
}

/* After a step that loses, only some of the nodes take the next. Frees the pattern. */
static void ascend(search *self, sn_pattern *pattern)
{
    const sn_linear_form *form = self->form;
    g_autofree sn_pattern *top = NULL;
    double top_growth = -1;
    for (uint32_t ascent = 0, losses = 0; ascent < MOST_ASCENTS && losses < 3 && goes_on(self); ascent++) {
        g_auto(orbit) path = orbit_of(form, pattern, self->budget);
        const double growth = measure(&path, SN_ROUGH);
        losses = growth > top_growth + 1e-5 ? 0 : losses + 1;
        if (!losses) {
            sn_pattern_replace(&top, sn_pattern_copy(pattern));
            top_growth = growth;
        }
        g_autofree double *influence = find_influence(&path);
        for (uint32_t node = 0; node < form->nodes; node++) {
            const bool moves = sn_rng_below(&self->rng, 1U << losses) == 0;
            for (size_t link = form->start[node]; moves && link < form->start[node + 1]; link++) {
                choose_ages(&path, influence, node, link);
            }
        }
        charge(&path, 6.0 * path.period * (path.depth + 2));
        sn_pattern_replace(&pattern, pattern_of_ages(&path));
    }
    g_free(pattern);
    if (top) {
        offer(self, top, top_growth, 0.003);
    }
}

/* Tries every pattern of each period, for as long as that takes under half of the work that is left. */
static void enumerate(search *self)
{
    const sn_space *space = self->form->space;
    const double each = 2.0 * LEAST_SLOTS * ((double)self->form->links + 5.0 * self->form->nodes + 10);
    double count = sn_patterns_per_slot(space);
    for (uint32_t period = 1; count > 1 && goes_on(self) && count * each < self->budget->limit - self->budget->spent;
         period++) {
        g_autofree sn_pattern *table = sn_pattern_new(space, period);
        while (sn_next_pattern(space, table) && goes_on(self)) {
            try(self, sn_pattern_confine(space, sn_pattern_copy(table)), 0.003);
        }
        count *= sn_patterns_per_slot(space);
    }
}

/* From the best pattern, a pushed one or a random one. */
static void ascend_afresh(search *self, uint32_t round, uint32_t longest)
{
    const uint32_t period = 1 + sn_rng_below(&self->rng, round % 4 == 3 ? SN_MIN(longest, 4) : longest);
    if (round % 4 == 0 && self->best->length <= longest) {
        const uint32_t times = round ? 1 + sn_rng_below(&self->rng, longest / self->best->length) : 1;
        ascend(self, sn_pattern_cut(self->best, times * self->best->length));
    } else if (round % 4 == 1) {
        ascend(self, pushed_pattern(self->form, period, self->budget));
    } else {
        sn_spend(self->budget, 40.0 * period * (double)self->form->space->count);
        ascend(self, sn_random_pattern(self->form->space, period, true, &self->rng));
    }
}

sn_pattern *sn_steepest_pattern(const sn_linear_form *form, double enough, sn_budget *budget)
{
    enum { MUTATIONS = 12 };
    const sn_space *space = form->space;
    search self = {.form = form, .budget = budget, .rng = {space->experiment->plan.seed}, .enough = enough};
    try(&self, sn_seed_pattern(space, 0), 0);
    sn_pattern *seed;
    for (uint32_t index = 1; sn_can_spend(budget) && (seed = sn_seed_pattern(space, index)); index++) {
        try(&self, seed, 0.02);
    }
    const uint32_t longest = SN_MIN(SN_MIN(3 * space->oldest + 10, MOST_PERIOD), space->longest);
    const bool steers = space->varies[SN_MESSAGE_FATES] && !space->experiment->plan.links->per_sender &&
                        space->oldest <= MOST_STEERED_AGE && !space->has_dead_links;
    for (uint32_t period = 2; steers && period <= longest && goes_on(&self); period++) {
        try(&self, pushed_pattern(form, period, budget), 0.003);
    }
    enumerate(&self);
    for (uint32_t round = 0; sn_space_varies(space) && goes_on(&self); round++) {
        if (steers) {
            ascend_afresh(&self, round, longest);
        }
        for (int i = 0; i < MUTATIONS && goes_on(&self); i++) {
            try(&self, sn_mutated_pattern(space, self.best, &self.rng), 0);
        }
    }
    return self.best;
}
