/* The user's own gains in place of a layout: a stack of matrices, a mobile-by-site matrix, or a matrix that fades. */
#include "models/power/cellular/cellular.h"
#include "models/power/rates/rates.h"

#include <string.h>

enum { DROP, SLOT, MOBILE, SITE, CARRIER, ROLES };

static const struct axis {
    const char *name;
    int role;
    bool of_pairs;
} axes[] = {
    {"slot", SLOT},     {"drop", DROP},
    {"trial", DROP},    {"carrier", CARRIER},
    {"mobile", MOBILE}, {"receiver", MOBILE, true},
    {"site", SITE},     {"transmitter", SITE, true},
};

/* Each role's length, and its stride among the user's values. */
typedef struct shape {
    size_t length[ROLES], stride[ROLES];
    const struct axis *axis[ROLES];
} shape;

static const struct axis *find_axis(const sn_value *name)
{
    for (size_t i = 0; name->kind == SN_SCALAR && i < SN_COUNT(axes); i++) {
        if (g_ascii_strcasecmp(name->text, axes[i].name) == 0) {
            return &axes[i];
        }
    }
    return NULL;
}

static shape read_shape(sn_scenario *scenario, const sn_matrix *gains)
{
    sn_default(scenario, "network.axes", "[mobile, site]");
    const sn_value *names = sn_raw(scenario, "network.axes");
    const size_t count = names && names->kind == SN_LIST ? sn_value_length(names) : 0;
    const size_t rank = sn_matrix_rank(gains);
    const size_t shown = CLAMP(count, rank, SN_MAX_RANK);
    size_t lengths[SN_MAX_RANK];
    size_t strides[SN_MAX_RANK];
    sn_matrix_axes(gains, shown, lengths, strides);
    shape found = {{[DROP] = 1, [SLOT] = 1, [CARRIER] = 1}};
    bool good = count >= 2 && count <= SN_MAX_RANK;
    for (size_t i = 0; good && i < count; i++) {
        const struct axis *axis = find_axis(sn_value_item(names, i));
        good = axis && !found.axis[axis->role];
        if (good) {
            found.axis[axis->role] = axis;
            found.length[axis->role] = lengths[i];
            found.stride[axis->role] = strides[i];
        }
    }
    if (!good || !found.axis[MOBILE] || !found.axis[SITE] ||
        found.axis[MOBILE]->of_pairs != found.axis[SITE]->of_pairs) {
        sn_reject(scenario, "network.axes",
                  "network.axes must name each axis once, in order: receiver and transmitter, or mobile and site; and "
                  "for a stack, up to two of slot, drop and carrier. For example [slot, receiver, transmitter]");
    } else if (count < rank) {
        g_autofree char *size = sn_shape_text(lengths, rank);
        const char *outer = rank == 3 ? "drop" : gains->layers_last ? "slot, drop" : "drop, slot";
        sn_reject(scenario, "network.axes",
                  gains->layers_last
                      ? "the gains are a stack, %s; name all %s axes, as in network.axes: [mobile, site, %s]"
                      : "the gains are a stack, %s; name all %s axes, as in network.axes: [%s, mobile, site]",
                  size, rank == 3 ? "three" : "four", outer);
    } else if (found.axis[SITE]->of_pairs && found.length[MOBILE] != found.length[SITE]) {
        sn_reject(scenario, "network.axes",
                  "by network.axes the gains have %zu receivers but %zu transmitters; check the order of the axes",
                  found.length[MOBILE], found.length[SITE]);
    }
    return found;
}

static void read_layers(sn_experiment *experiment, size_t layers, bool by_slot, sn_channel *channel)
{
    sn_scenario *scenario = experiment->scenario;
    if (layers == 1) {
        return;
    }
    const char *path = by_slot ? "slots" : "trials";
    size_t most = layers;
    if (by_slot) {
        channel->step_slots = (uint32_t)sn_number(scenario, "network.hold_slots");
        most = layers * channel->step_slots - 1;
        experiment->most_slots = (uint32_t)SN_MIN(most, SN_MAX_SLOTS);
    }
    sn_default(scenario, path, "%zu", SN_MIN(most, SN_MAX_SLOTS));
    if (sn_number(scenario, path) > (double)most) {
        sn_reject(scenario, path, "%s is %.0f, but the stack of %zu %s reaches only to %zu; lower it%s", path,
                  sn_number(scenario, path), layers, by_slot ? "matrices" : "drops", most,
                  by_slot ? ", or raise network.hold_slots" : "");
    }
}

/* A table's labels may say what its rows are. Which of a mobile and a site transmits, they cannot. */
static void heed_labels(sn_scenario *scenario, const char *path, const sn_matrix *gains, const shape *found)
{
    static const char *const names[] = {"", "receiver", "transmitter", "mobile", "site"};
    const struct axis *rows = found->axis[found->stride[MOBILE] > found->stride[SITE] ? MOBILE : SITE];
    const bool of_pairs = gains->rows_are == SN_RECEIVERS || gains->rows_are == SN_TRANSMITTERS;
    if (gains->layers > 1 || gains->columns == 1 || !sn_peek(scenario, sn_spelt(scenario, path))->file) {
        return;
    }
    sn_reading_of(scenario, path)->orientation = sn_format(scenario, "rows are %ss, by network.axes", rows->name);
    if (gains->rows_are && of_pairs == rows->of_pairs && strcmp(names[gains->rows_are], rows->name) != 0) {
        sn_reject(scenario, "network.axes",
                  "by network.axes the rows are %ss, but %s labels them as %ss; write axes: [%s, %s]", rows->name,
                  gains->file, names[gains->rows_are], names[gains->rows_are], rows->name);
    }
}

/* Decibels of the wrong sign make even the weakest path amplify by a thousand or more. */
static void refuse_amplifiers(sn_scenario *scenario, const char *path, const sn_matrix *gains)
{
    for (size_t i = 0; i < gains->count; i++) {
        if (gains->values[i] > 0 && gains->values[i] < 1e3) {
            return;
        }
    }
    const char *key = sn_spelt(scenario, path);
    if (g_str_has_suffix(key, "_db") && gains->values[0] > 0) {
        sn_reject(scenario, path,
                  "by %s every path amplifies by over 30 dB; check the sign, or name the key network.%s", key,
                  strstr(key, "loss") ? "gains_db" : "path_loss_db");
    }
}

static void read_carriers(sn_experiment *experiment, size_t carriers)
{
    sn_scenario *scenario = experiment->scenario;
    if (!experiment->plan.rates) {
        sn_reject(scenario, "network.axes",
                  "carriers need a rule that seeks rate, such as wmmse, pricing or waterfilling");
    } else if (sn_has(scenario, "network.carriers") && experiment->plan.width != carriers) {
        sn_reject(scenario, "network.carriers",
                  "network.carriers is %u, but by network.axes the gains have %zu; check the order of the axes",
                  experiment->plan.width, carriers);
    } else {
        sn_default(scenario, "network.carriers", "%zu", carriers);
        sn_read_carriers(experiment);
    }
}

/* The channel holds the mean over the carriers, by which mobiles choose their sites. */
static void copy_gains(sn_scenario *scenario, const sn_matrix *gains, const shape *found, sn_channel *channel)
{
    const size_t carriers = found->length[CARRIER];
    const size_t count = gains->count / carriers;
    channel->gains = sn_new(scenario, double, count);
    channel->n_shares = carriers > 1 ? gains->count : 0;
    channel->shares = sn_new(scenario, double, channel->n_shares);
    for (size_t layer = 0; layer < found->length[DROP] * channel->steps; layer++) {
        const double *matrix =
            gains->values + layer / channel->steps * found->stride[DROP] + layer % channel->steps * found->stride[SLOT];
        for (size_t mobile = 0; mobile < found->length[MOBILE]; mobile++) {
            for (size_t site = 0; site < found->length[SITE]; site++, channel->n_gains++) {
                const double *path = matrix + mobile * found->stride[MOBILE] + site * found->stride[SITE];
                double *mean = &channel->gains[channel->n_gains];
                for (size_t c = 0; c < carriers; c++) {
                    *mean += path[c * found->stride[CARRIER]] / (double)carriers;
                }
                for (size_t c = 0; carriers > 1 && *mean > 0 && c < carriers; c++) {
                    channel->shares[c * count + channel->n_gains] = path[c * found->stride[CARRIER]] / *mean;
                }
            }
        }
    }
}

sn_channel *sn_read_random(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_channel *channel = sn_new_message(scenario, Channel, channel);
    sn_choice(scenario, "network.random");
    channel->random = channel->paired = true;
    channel->sites = (uint32_t)sn_number(scenario, "network.links");
    channel->steps = 1;
    sn_set_nodes(experiment, channel->sites, "network.links");
    if (sn_wants_fading(scenario) || sn_has(scenario, "network.interferers")) {
        sn_reject(scenario, "network.random",
                  "random gains are one draw of Rayleigh fading on every path, so they take no network.fading or "
                  "network.interferers; for those, give a matrix of mean gains");
    }
    if (!sn_has(scenario, "network.noise") && !sn_has(scenario, "network.bandwidth_hz")) {
        sn_default(scenario, "network.noise_w", "1");
    }
    return sn_failed(scenario) ? NULL : channel;
}

sn_channel *sn_read_given(sn_experiment *experiment, const char *path)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_matrix *gains = sn_shared_numbers(scenario, path, SN_FORM_GRID, 0);
    const shape found = gains ? read_shape(scenario, gains) : (shape){0};
    if (!gains || !found.axis[SITE] || sn_failed(scenario)) {
        return NULL;
    }
    if (found.axis[CARRIER]) {
        read_carriers(experiment, found.length[CARRIER]);
    }
    heed_labels(scenario, path, gains, &found);
    refuse_amplifiers(scenario, path, gains);
    sn_channel *channel = sn_new_message(scenario, Channel, channel);
    sn_set_nodes(experiment, found.length[MOBILE], path);
    if (gains->layers == 1 && found.stride[MOBILE] > found.stride[SITE]) {
        experiment->labels = scenario->labels = gains->labels;
    }
    channel->paired = found.axis[SITE]->of_pairs;
    channel->sites = (uint32_t)found.length[SITE];
    channel->steps = (uint32_t)found.length[SLOT];
    copy_gains(scenario, gains, &found, channel);
    read_layers(experiment, found.length[DROP], false, channel);
    read_layers(experiment, found.length[SLOT], true, channel);
    return sn_failed(scenario) ? NULL : channel;
}

sn_channel *sn_channel_of_matrix(sn_experiment *experiment)
{
    sn_scenario *scenario = experiment->scenario;
    sn_plan *plan = &experiment->plan;
    const size_t links = plan->nodes;
    if ((double)links * (double)links > SN_MAX_PATHS) {
        sn_reject(scenario, "network.fading",
                  "a matrix that fades may have %.0f entries, not %zu by %zu; use fewer links", SN_MAX_PATHS, links,
                  links);
        return NULL;
    }
    sn_channel *channel = sn_new_message(scenario, Channel, channel);
    double *weights = plan->terms[0]->weights;
    channel->paired = true;
    channel->sites = plan->nodes;
    channel->steps = 1;
    channel->n_gains = links * links;
    channel->gains = plan->row_start ? sn_new(scenario, double, channel->n_gains) : weights;
    for (size_t link = 0; link < links; link++) {
        channel->gains[link * links + link] = sn_input_of(experiment, SN_IN_OWN)[link];
    }
    for (size_t link = 0; plan->row_start && link < links; link++) { /* a sparse matrix keeps only its own paths */
        for (size_t i = plan->row_start[link]; i < plan->row_start[link + 1]; i++) {
            channel->gains[link * links + plan->senders[i]] = weights[i];
        }
        channel->interferers =
            SN_MAX(channel->interferers, SN_MAX(plan->row_start[link + 1] - plan->row_start[link], 1));
    }
    plan->n_terms = plan->n_row_start = plan->n_senders = 0;
    plan->row_start = plan->senders = NULL;
    return channel;
}
