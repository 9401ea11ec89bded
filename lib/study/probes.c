#include "study/probes.h"

#include "experiment/own_rule.h"
#include "plugin/plugin.h"
#include "util/threads.h"

/* Adds the horizon to the probe's settings. */
static sn_experiment *build_probe(const sn_prober *prober, sn_probe *probe, sn_error *err)
{
    g_autoptr(sn_experiment) plain = sn_study_build(prober->study, prober->point, probe->settings, err);
    if (!plain) {
        return NULL;
    }
    const double slots = SN_MIN((double)(1U << probe->doublings) * plain->plan.slots, plain->most_slots);
    probe->most_slots = plain->most_slots;
    probe->at_most_slots = slots == plain->most_slots;
    if (slots == plain->plan.slots) {
        return g_steal_pointer(&plain);
    }
    g_ptr_array_add(probe->settings, g_strdup_printf("slots=%.0f", slots));
    if (sn_has(plain->scenario, "measure.from_slot")) {
        g_ptr_array_add(probe->settings, g_strdup_printf("measure.from_slot=%.0f",
                                                         floor(slots / plain->plan.slots * plain->measure_from)));
    }
    return sn_study_build(prober->study, prober->point, probe->settings, err);
}

static sn_status run_trials(const sn_prober *prober, sn_probe *const *probes, sn_experiment *const *experiments,
                            uint32_t count, uint32_t threads, sn_error *err)
{
    if (count && err->status == SN_OK) {
        prober->scorer->score(prober->scorer->context, probes, experiments, count, threads, err);
    }
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        const sn_score *score = &probes[i]->score;
        probes[i]->passes = sn_reaches_share(prober->search, score->successes[SN_SUCCESS], score);
        probes[i]->lasting = score->longest < (uint64_t)experiments[i]->measure_from;
    }
    return err->status;
}

/* An unstable network stays put if it starts at its equilibrium, and can converge if its start shares its symmetry.
 * So a success counts only if a slightly different start, the last of its settings, does not spoil it. */
static void perturb(const sn_prober *prober, sn_probe *const *probes, uint32_t count, uint32_t threads, sn_error *err)
{
    sn_experiment *experiments[SN_MAX_MEMBERS] = {0};
    sn_probe *others[SN_MAX_MEMBERS] = {0};
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        others[i] = g_memdup2(probes[i], sizeof *probes[i]);
        experiments[i] = sn_study_build(prober->study, prober->point, probes[i]->settings, err);
    }
    run_trials(prober, others, experiments, count, threads, err);
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        sn_probe *probe = probes[i];
        probe->lasting &= others[i]->lasting;
        if (!others[i]->passes && others[i]->score.outcomes[SN_SETTLED] < probe->score.outcomes[SN_SETTLED]) {
            *probe = *others[i];
        } else {
            g_ptr_array_remove_index(probe->settings, probe->settings->len - 1);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        sn_experiment_free(experiments[i]);
        g_free(others[i]);
    }
}

bool sn_starts_settled(const sn_score *score)
{
    const sn_moments *slots = &score->samples[SN_SETTLED_SLOT].moments;
    return slots->count > 0 && slots->most == 0;
}

/* A function or a plug-in counts as random for all we know, so only its trials can show that chance disturbs them. */
static bool may_lack_chance(const sn_experiment *experiment, const sn_score *score)
{
    const sn_moments *slots = &score->samples[SN_SETTLED_SLOT].moments;
    return (sn_function_of(experiment) || sn_plugin_of(experiment->rule)) && slots->count > 0 &&
           slots->least == slots->most;
}

sn_status sn_run_probes(const sn_prober *prober, sn_probe *const *probes, uint32_t count, uint32_t threads,
                        sn_error *err)
{
    sn_experiment *experiments[SN_MAX_MEMBERS] = {0};
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        experiments[i] = build_probe(prober, probes[i], err);
    }
    run_trials(prober, probes, experiments, count, threads, err);
    sn_probe *doubtful[SN_MAX_MEMBERS];
    uint32_t doubts = 0;
    for (uint32_t i = 0; i < count && err->status == SN_OK; i++) {
        sn_probe *probe = probes[i];
        probe->can_perturb = experiments[i]->perturbation;
        const bool left_undisturbed =
            !probe->score.drawn || sn_starts_settled(&probe->score) || may_lack_chance(experiments[i], &probe->score);
        if (probe->passes && probe->can_perturb && left_undisturbed &&
            !g_str_has_prefix(prober->search->key, "start.")) {
            g_ptr_array_add(probe->settings, g_strdup(experiments[i]->perturbation));
            doubtful[doubts++] = probe;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        sn_experiment_free(experiments[i]);
    }
    perturb(prober, doubtful, doubts, threads, err);
    return err->status;
}

typedef struct side_by_side {
    const sn_prober *prober;
    sn_probe **probes;
    uint32_t threads_each;
} side_by_side;

static void *run_one(void *context, uint32_t index, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    const side_by_side *all = context;
    sn_run_probes(all->prober, all->probes + index, 1, all->threads_each, err);
    return NULL;
}

bool sn_run_ahead(const sn_prober *prober, GPtrArray *probes, uint32_t likely, sn_error *err)
{
    sn_probe **list = (sn_probe **)probes->pdata;
    const sn_room room = prober->scorer->room(prober->scorer->context, list[0]->doublings);
    const sn_grouping *grouping = &prober->study->facts[prober->point].grouping;
    const uint32_t with_guesses = SN_MAX(likely, SN_MIN(probes->len, SN_CHUNK));
    uint32_t count = SN_MIN(grouping->sharing == SN_SHARES_MOST ? with_guesses : likely, room.together);
    const uint32_t at_once = SN_MIN(likely, room.side_by_side);
    sn_error fault = {0};
    if (grouping->sharing != SN_SHARES_LITTLE && count >= grouping->least) {
        sn_run_probes(prober, list, count, room.threads, &fault);
    } else if (at_once > 1) {
        count = likely;
        side_by_side all = {prober, list, room.threads / at_once};
        sn_ordered_run(&(sn_ordered){&all, run_one, .end = count, .ahead = count}, at_once, &fault);
    } else {
        count = 0;
    }
    g_ptr_array_set_size(probes, fault.status == SN_OK ? (int)count : 0);
    if (fault.status == SN_INTERRUPTED) {
        *err = fault;
    }
    return fault.status == SN_OK;
}
