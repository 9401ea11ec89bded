#include "worst/pattern.h"

#include <string.h>

bool sn_draws_patterns(const sn_plan *plan)
{
    bool random = plan->schedule->kind == SN_RANDOM || (plan->links->report && sn_law_is_random(plan->links->report));
    for (size_t i = 0; i < plan->links->n_laws; i++) {
        random |= sn_law_is_random(plan->links->laws[i]);
    }
    return random;
}

static bool is_possible(const sn_law *law, int32_t delay)
{
    const size_t place = (uint32_t)delay - law->least;
    if (law->n_trace) {
        size_t i = 0;
        while (i < law->n_trace && law->trace[i] != delay) {
            i++;
        }
        return i < law->n_trace;
    }
    return place == 0 || place >= law->n_thresholds || law->thresholds[place] > law->thresholds[place - 1];
}

static sn_fate_bounds bounds_of(const sn_law *law, uint32_t most_losses)
{
    enum { MOST_SCANNED = 1 << 22 };
    size_t lost = 0;
    for (size_t i = 0; i < law->n_trace; i++) {
        lost += law->trace[i] == SN_LOST;
    }
    const bool bursts = law->burst_enter > 0;
    if ((law->n_trace && lost == law->n_trace) || (law->loss >= 1 && (!bursts || law->burst_loss >= 1))) {
        return (sn_fate_bounds){.least = SN_LOST, .most = SN_LOST};
    }
    bool gaps = (law->most - law->least) * law->n_trace > MOST_SCANNED;
    for (uint32_t delay = law->least; delay < law->most && !gaps; delay++) {
        gaps = !is_possible(law, (int32_t)delay);
    }
    return (sn_fate_bounds){.least = (int32_t)law->least,
                            .most = (int32_t)law->most,
                            .most_lost = lost || law->loss > 0 || (bursts && law->burst_loss > 0) ? most_losses : 0,
                            .law = gaps ? law : NULL};
}

static void bound_messages(sn_space *space)
{
    const sn_plan *plan = &space->experiment->plan;
    const sn_links *links = plan->links;
    g_autofree sn_fate_bounds *by_law = g_new(sn_fate_bounds, links->n_laws);
    for (size_t i = 0; i < links->n_laws; i++) {
        by_law[i] = bounds_of(links->laws[i], space->most_losses);
    }
    uint32_t row = 0;
    for (size_t link = 0; link < space->first[SN_REPORT_FATES]; link++) {
        while (!links->per_sender && link >= sn_plan_first_link(plan, row + 1)) {
            row++;
        }
        const int32_t from = (int32_t)(links->per_sender ? link : sn_plan_sender(plan, row, link));
        const int32_t to = links->per_sender ? SN_ALL_NODES : (int32_t)row;
        sn_fate_bounds *bounds = &space->bounds[link];
        *bounds = from == to ? (sn_fate_bounds){0} : by_law[links->n_link_law ? links->link_law[link] : 0];
        bounds->from = from;
        bounds->to = to;
    }
}

static void bound_nodes(sn_space *space)
{
    const sn_plan *plan = &space->experiment->plan;
    const sn_script *script = plan->links->report_script;
    const sn_fate_bounds report =
        plan->links->report ? bounds_of(plan->links->report, space->most_losses) : (sn_fate_bounds){0};
    for (size_t fate = space->first[SN_REPORT_FATES]; fate < space->count; fate++) {
        const size_t node = (fate - space->first[SN_REPORT_FATES]) % plan->nodes;
        sn_fate_bounds *bounds = &space->bounds[fate];
        if (fate >= space->first[SN_FIRING_FATES]) {
            bounds->most_lost = plan->schedule->probability[node] < 1 ? space->most_idle : 0;
        } else {
            *bounds = report;
            if (script && script->n_usual && report.most != SN_LOST) {
                bounds->least = bounds->most = (int32_t)script->usual[node];
            }
        }
        bounds->from = (int32_t)node;
        bounds->to = SN_ALL_NODES;
    }
}

sn_space *sn_space_new(const sn_experiment *experiment, uint32_t most_losses, uint32_t most_idle)
{
    enum { MOST_FATES = 1 << 21, MOST_SLOTS = 4096, LEAST_SLOTS = 3 };
    const sn_plan *plan = &experiment->plan;
    const size_t reports = plan->links->per_sender ? plan->nodes : sn_plan_links(plan);
    const size_t firings = reports + (plan->links->report ? plan->nodes : 0);
    const size_t count = firings + (plan->schedule->kind == SN_RANDOM ? plan->nodes : 0);
    sn_space *space = g_malloc0(sizeof *space + (count + 1) * sizeof *space->bounds);
    *space =
        (sn_space){experiment, {0, reports, firings, count}, count, .most_losses = most_losses, .most_idle = most_idle};
    space->longest = (uint32_t)CLAMP(MOST_FATES / (space->count + 1), LEAST_SLOTS, MOST_SLOTS);
    bound_messages(space);
    bound_nodes(space);
    for (size_t kind = 0; kind < SN_FATE_KINDS; kind++) {
        for (size_t fate = space->first[kind]; fate < space->first[kind + 1]; fate++) {
            const sn_fate_bounds *bounds = &space->bounds[fate];
            space->loses[kind] |= bounds->most_lost > 0;
            space->varies[kind] |= bounds->most_lost > 0 || bounds->least < bounds->most;
            space->has_dead_links |= bounds->most == SN_LOST;
            space->oldest = SN_MAX(space->oldest, sn_oldest_age(bounds));
        }
    }
    return space;
}

sn_pattern *sn_pattern_new(const sn_space *space, uint32_t length)
{
    sn_pattern *pattern = g_malloc(sizeof *pattern + length * space->count * sizeof(int32_t));
    *pattern = (sn_pattern){.length = length, .repeats = true, .count = space->count};
    for (uint32_t slot = 0; slot < length; slot++) {
        int32_t *fates = sn_fates_in(pattern, slot);
        for (size_t fate = 0; fate < space->count; fate++) {
            fates[fate] = space->bounds[fate].least;
        }
    }
    return pattern;
}

sn_pattern *sn_pattern_cut(const sn_pattern *pattern, uint32_t length)
{
    const size_t row = pattern->count * sizeof(int32_t);
    sn_pattern *cut = g_malloc(sizeof *cut + length * row);
    *cut = *pattern;
    cut->length = length;
    cut->repeats |= length == 1;
    for (uint32_t slot = 0; slot < length; slot++) {
        memcpy(sn_fates_in(cut, slot), sn_fates_in(pattern, slot), row);
    }
    return cut;
}

void sn_pattern_replace(sn_pattern **old, sn_pattern *pattern)
{
    g_free(*old);
    *old = pattern;
}

void sn_pattern_fill(sn_pattern *pattern, uint32_t from, uint32_t to, size_t begin, size_t end, int32_t fate)
{
    for (uint32_t slot = from; slot < to; slot++) {
        int32_t *fates = sn_fates_in(pattern, slot);
        for (size_t i = begin; i < end; i++) {
            fates[i] = fate;
        }
    }
}

/* Going twice round a cycle catches a run that spans its end. */
static void end_losses(const sn_fate_bounds *bounds, sn_pattern *pattern, size_t fate)
{
    uint32_t run = 0;
    bool delivers = false;
    for (uint32_t slot = 0; slot < pattern->length * (pattern->repeats ? 2 : 1); slot++) {
        int32_t *value = sn_fates_in(pattern, slot) + fate;
        const bool last_chance = slot + 1 == pattern->length && !(pattern->repeats && delivers);
        if (*value == SN_LOST && (run == bounds->most_lost || last_chance)) {
            *value = bounds->most;
        }
        run = *value == SN_LOST ? run + 1 : 0;
        delivers |= *value != SN_LOST;
    }
}

sn_pattern *sn_pattern_confine(const sn_space *space, sn_pattern *pattern)
{
    for (uint32_t slot = 0; slot < pattern->length; slot++) {
        int32_t *fates = sn_fates_in(pattern, slot);
        for (size_t fate = 0; fate < space->count; fate++) {
            const sn_fate_bounds *bounds = &space->bounds[fate];
            if (fates[fate] == SN_LOST) {
                fates[fate] = bounds->most_lost ? SN_LOST : bounds->most;
                continue;
            }
            fates[fate] = CLAMP(fates[fate], bounds->least, bounds->most);
            while (bounds->law && fates[fate] < bounds->most && !is_possible(bounds->law, fates[fate])) {
                fates[fate]++;
            }
        }
    }
    for (size_t fate = 0; fate < space->count; fate++) {
        if (space->bounds[fate].most_lost) {
            end_losses(&space->bounds[fate], pattern, fate);
        }
    }
    return pattern;
}

void sn_spend(sn_budget *budget, double work)
{
    const double before = SN_MIN(budget->spent, budget->total);
    budget->spent += work;
    if (budget->progress) {
        atomic_fetch_add(budget->progress, (uint64_t)SN_MIN(budget->spent, budget->total) - (uint64_t)before);
    }
}
