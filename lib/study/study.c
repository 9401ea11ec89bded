#include "study/study.h"

#include "experiment/own_rule.h"
#include "formats/run_folder.h"
#include "plugin/plugin.h"
#include "study/defaults.h"
#include "study/rows.h"
#include "study/saved.h"
#include "util/limits.h"
#include "util/threads.h"

#include <math.h>
#include <string.h>

enum { LEAST_FIRST_ROUND = 32, DEFAULT_MAX_TRIALS = 16384, LEAST_TRACED_SLOTS = 16 };

static const sn_measure own_quantities[SN_FIRST_MEASURE] = {{"success", true},
                                                            {"settled", true},
                                                            {"settled_slot", .range = SN_AT_LEAST(0)},
                                                            {"mean_age", .range = SN_AT_LEAST(0)},
                                                            {"mean_report_age", .range = SN_AT_LEAST(0)},
                                                            {"growth_per_slot", .range = SN_AT_LEAST(0)}};

/* Every point's distinct notes could be thousands. */
__attribute__((format(printf, 2, 3))) static void note(sn_study *study, const char *format, ...)
{
    enum { MOST_NOTES = 12 };
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (study->notes->len < MOST_NOTES && !g_ptr_array_find_with_equal_func(study->notes, text, g_str_equal, NULL)) {
        g_ptr_array_add(study->notes, g_utf8_make_valid(text, -1));
    }
}

sn_experiment *sn_study_build(const sn_study *study, uint32_t point, const GPtrArray *settings, sn_error *err)
{
    sn_error fault = {0};
    g_autoptr(sn_scenario) scenario = sn_point_scenario(study->sweep, point, settings, &fault);
    if (scenario && study->precision > 0) {
        g_autoptr(sn_value) cap = sn_value_new(SN_SCALAR, (sn_where){"--precision", 0});
        cap->text = g_strdup_printf("%u", study->max_trials);
        sn_scenario_set(scenario, "trials", cap, &fault);
    }
    sn_experiment *experiment = scenario ? sn_experiment_new(scenario, &fault) : NULL;
    if (!experiment) {
        g_autoptr(GString) where = g_string_new(NULL);
        sn_point_describe(study->sweep, point, where);
        sn_fail(err, fault.status, where->len ? "%s\n  at point %u: %s" : "%s", fault.message, point, where->str);
    }
    return experiment;
}

size_t sn_quantity_named(const sn_study *study, const char *name)
{
    size_t quantity = 0;
    while (quantity < study->quantity_count && strcmp(study->quantities[quantity].name, name) != 0) {
        quantity++;
    }
    return quantity;
}

char *sn_quantity_column(const sn_study *study, size_t quantity)
{
    return g_strconcat(study->quantities[quantity].name, quantity <= SN_SETTLING ? "_share" : "_mean", NULL);
}

static void read_precision(sn_study *study, sn_error *err)
{
    sn_sweep *sweep = study->sweep;
    const char *text = sn_sweep_option(sweep, "precision");
    const char *cap = sn_sweep_option(sweep, "max_trials");
    if (!text) {
        if (cap) {
            sn_sweep_reject(sweep, "max_trials", err, "it caps --precision, so give that too, or set trials instead");
        }
        return;
    }
    const sn_value *trials = sn_value_child(sweep->base->root, "trials");
    uint32_t given = 1;
    const char *equals = strchr(text, '=');
    if (!sn_parse_number(equals ? equals + 1 : text, &study->precision) || !(study->precision > 0)) {
        sn_sweep_reject(sweep, "precision", err, "write a half width above 0, such as 0.02 or rms_error_db=0.1");
    } else if (sn_sweep_axis(sweep, "trials") || (trials && !sn_parse_count(trials->text, 1, SN_MAX_TRIALS, &given))) {
        sn_sweep_reject(sweep, "precision", err, "it adds to the scenario's trials, so give one whole number there");
    } else if (cap && !sn_parse_count(cap, given, SN_MAX_TRIALS, &study->max_trials)) {
        sn_sweep_reject(sweep, "max_trials", err, "write a whole number from the scenario's %u trials to %d", given,
                        SN_MAX_TRIALS);
    } else if (!cap) {
        study->max_trials = (uint32_t)CLAMP(4.0 * given, DEFAULT_MAX_TRIALS, SN_MAX_TRIALS);
        g_autofree char *digits = g_strdup_printf("%u", study->max_trials);
        sn_sweep_choose(sweep, "max_trials", digits);
    }
    study->first_round = SN_MIN(SN_MAX(given, LEAST_FIRST_ROUND), study->max_trials);
}

/* Where a model lists its own trials, as with probes or a matrix of starts, the first few are no fair sample. */
static void refuse_listed_trials(const sn_study *study, sn_error *err)
{
    g_autoptr(sn_scenario) scenario = sn_point_scenario(study->sweep, 0, NULL, &(sn_error){0});
    if (!scenario) {
        return;
    }
    g_ptr_array_remove(scenario->root->items, sn_value_child(scenario->root, "trials"));
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario, &(sn_error){0});
    if (experiment && experiment->trials > 1 && !experiment->draws_trials) {
        sn_sweep_reject(
            study->sweep, "precision", err,
            "the scenario's starts fix its %u trials, so none can be added; remove it, or draw the starts at random",
            experiment->trials);
    }
}

/* By its name or its column's; faults the option if there is none. */
static size_t find_quantity(const sn_study *study, const char *option, const char *name, sn_error *err)
{
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t quantity = 0; quantity < study->quantity_count; quantity++) {
        g_autofree char *column = sn_quantity_column(study, quantity);
        if (strcmp(name, column) == 0 || strcmp(name, study->quantities[quantity].name) == 0) {
            return quantity;
        }
        sn_append_item(known, "%s", study->quantities[quantity].name);
    }
    sn_sweep_reject(study->sweep, option, err, "name one of: %s", known->str);
    return 0;
}

static void find_precise(sn_study *study, sn_error *err)
{
    const char *text = sn_sweep_option(study->sweep, "precision");
    if (text && strchr(text, '=')) {
        g_autofree char *name = g_strstrip(g_strndup(text, strcspn(text, "=")));
        study->precise = find_quantity(study, "precision", name, err);
    }
}

static void find_shown(sn_study *study, sn_error *err)
{
    const char *text = sn_sweep_option(study->sweep, "show");
    g_auto(GStrv) names = g_strsplit(text ? text : "", ",", SN_MAX_QUANTITIES);
    for (char **name = names; *name; name++) {
        study->shown[study->shown_count++] = find_quantity(study, "show", g_strstrip(*name), err);
    }
    if (study->shown_count || study->searches) {
        return;
    }
    size_t measure = SN_FIRST_MEASURE;
    while (measure < study->quantity_count && (study->quantities[measure].yes_no || study->quantities[measure].given)) {
        measure++;
    }
    const size_t usual[] = {SN_SUCCESS, SN_SETTLED_SLOT, study->precise >= SN_GROWTH ? study->precise : measure};
    memcpy(study->shown, usual, sizeof usual);
    study->shown_count = usual[2] < study->quantity_count ? 3 : 2;
}

/* No setting is ignored in silence. */
static void check_recording(sn_study *study, const sn_experiment *experiment, sn_error *err)
{
    sn_scenario *scenario = experiment->scenario;
    const sn_value *gains = sn_value_find(scenario->root, "record.gains");
    if (gains) {
        sn_fail_at(err, SN_BAD_INPUT, gains->where,
                   "a study saves no gains; remove record.gains, and give it to 'sirnet run --point N'");
    }
    if (experiment->binary_trace) {
        sn_fail(err, SN_BAD_INPUT,
                "a study's trace is always trace.csv; remove record.format, or trace one point with 'sirnet run'");
    }
    if (study->searches) {
        if (sn_has(scenario, "record.every")) {
            note(study, "A search keeps no trace, whatever record.every says; each command in probes.csv writes one.");
        }
    } else if (!g_strv_equal(experiment->trace_columns, study->first->trace_columns)) {
        study->traces = false;
        note(study, "The points trace different columns, so there is no trace.csv; 'sirnet run --point N' traces one.");
    } else if (!sn_has(scenario, "record.every") &&
               (double)study->sweep->points * experiment->plan.nodes * experiment->traced_trials * LEAST_TRACED_SLOTS >
                   SN_TRACE_ROWS) {
        study->traces = false;
        note(study, "A trace of every point would be large, so there is no trace.csv; set record.every to get one.");
    }
}

static void add_point(sn_study *study, const sn_experiment *experiment, sn_error *err)
{
    for (const sn_measure *measure = experiment->measures; measure->name; measure++) {
        if (sn_quantity_named(study, measure->name) < study->quantity_count) {
            continue;
        }
        if (study->quantity_count == SN_MAX_QUANTITIES) {
            sn_fail(err, SN_BAD_INPUT, "the points have over %d measures between them; sweep one model at a time",
                    SN_MAX_MEASURES);
            return;
        }
        study->quantities[study->quantity_count] = *measure;
        study->quantities[study->quantity_count++].name = sn_intern(measure->name);
    }
    sn_refuse_free_schedule(experiment, err);
    const sn_experiment *first = study->first;
    study->keeps_finals &=
        experiment->plan.nodes == first->plan.nodes && sn_state_length(experiment) == sn_state_length(first);
    study->random = study->random || sn_sampling_of(experiment) == SN_DRAWN;
    study->loose_criterion = study->loose_criterion ? study->loose_criterion : experiment->loose_criterion;
    study->most_trials = SN_MAX(study->most_trials, experiment->trials);
    study->most_bytes = SN_MAX(study->most_bytes, experiment->trial_bytes);
    study->reports |= experiment->plan.links->report != NULL;
    study->most_nodes = SN_MAX(study->most_nodes, experiment->plan.nodes);
    const sn_plugin *plugin = sn_plugin_of(experiment->rule);
    if (plugin && !g_ptr_array_find(study->plugins, plugin, NULL)) {
        g_ptr_array_add(study->plugins, (void *)plugin);
    }
    study->uneven |= experiment->trials != first->trials;
    for (size_t i = 0; i < experiment->notes->len; i++) {
        note(study, "%s", (const char *)experiment->notes->pdata[i]);
    }
}

static sn_point_facts facts_of(const sn_study *study, const sn_experiment *experiment)
{
    enum { OPERATIONS_PER_NODE = 100, ROW_BYTES = 200 };
    const sn_plan *plan = &experiment->plan;
    const double trials = experiment->trials;
    const double likely_trials = study->precision > 0 ? sqrt(study->first_round * trials) : trials;
    const double trace_rows =
        sn_has(experiment->scenario, "record.every")
            ? (double)experiment->traced_trials * plan->nodes * plan->slots / SN_MAX(plan->trace_every, 1)
            : (double)SN_TRACE_ROWS / study->sweep->points;
    return (sn_point_facts){.grouping = sn_grouping_of(experiment),
                            .trials = experiment->trials,
                            .own_slots =
                                sn_value_find(experiment->scenario->root, "slots")->where.file ? plan->slots : 0,
                            .operations = likely_trials * plan->slots * plan->width *
                                          ((double)sn_plan_links(plan) + (double)OPERATIONS_PER_NODE * plan->nodes),
                            .row_bytes = (trials + trace_rows + experiment->curve_points) * ROW_BYTES +
                                         trials * (double)(sn_state_length(experiment) * sizeof(double)),
                            .by_function = sn_function_of(experiment),
                            .error_name = sn_intern(experiment->error_name)};
}

/* Threads build the points side by side, and inspect them in order. */
typedef struct survey {
    sn_study *study;
    const char *const *variants;
    uint32_t rounds;
    sn_shared_settings *common;
    sn_defaults *defaults;
} survey;

static void *build_point(void *context, uint32_t turn, G_GNUC_UNUSED uint32_t thread, sn_error *err)
{
    const survey *all = context;
    g_autoptr(GPtrArray) settings = g_ptr_array_new();
    if (all->variants) {
        g_ptr_array_add(settings, (void *)all->variants[turn % all->rounds]);
    }
    if (sn_check_cancelled(all->study->sweep->base->context, err) != SN_OK) {
        return NULL;
    }
    return sn_study_build(all->study, turn / all->rounds, settings, err);
}

static void inspect_point(void *context, uint32_t turn, void *item, sn_error *err)
{
    const survey *all = context;
    const sn_experiment *built = item;
    const uint32_t point = turn / all->rounds;
    add_point(all->study, built, err);
    check_recording(all->study, built, err);
    sn_defaults_add(all->defaults, point, built);
    sn_point_facts facts = facts_of(all->study, built);
    if (turn % all->rounds && !sn_can_group(&facts.grouping, &all->study->facts[point].grouping)) {
        facts.grouping.most = 0; /* the search's key changes the fates or the channel */
    }
    all->study->facts[point] = facts;
    sn_shared_settings_add(all->common, built->scenario);
}

static void share_defaults(const survey *all)
{
    sn_study *study = all->study;
    sn_defaults_share(all->defaults, study->sweep);
    study->slots = sn_defaults_slots(all->defaults);
    g_autoptr(GString) shared = g_string_new(NULL);
    g_autoptr(GString) unshared = g_string_new(NULL);
    sn_defaults_list(all->defaults, shared, unshared);
    if (shared->len) {
        note(study, "The points share the default that the most demanding needs, so a lone run may differ, for: %s.",
             shared->str);
    }
    if (unshared->len) {
        note(study, "These defaults follow what is varied; to hold one fixed, set it: %s.", unshared->str);
    }
}

static void survey_points(sn_study *study, const char *const *variants, uint32_t threads, sn_error *err)
{
    enum { MOST_THREADS = 8 }; /* each holds a whole experiment, and they take turns anyway */
    g_autoptr(sn_shared_settings) common = sn_shared_settings_new();
    g_autoptr(sn_defaults) defaults = sn_defaults_new(study->sweep);
    survey all = {study, variants, variants ? g_strv_length((char **)variants) : 1, common, defaults};
    study->first = build_point(&all, 0, 0, err);
    if (study->first) {
        inspect_point(&all, 0, study->first, err);
    }
    sn_ordered pool = {&all,          build_point,
                       inspect_point, (GDestroyNotify)sn_experiment_free,
                       .next = 1,     .end = study->sweep->points * all.rounds,
                       .ahead = 1,    .in_order = true};
    if (err->status == SN_OK) {
        const bool is_capped = isfinite(sn_address_space_left()); /* and how large the points are is not known yet */
        sn_ordered_run(&pool, is_capped ? 1 : SN_MIN(sn_thread_count(threads), MOST_THREADS), err);
    }
    study->threads = sn_threads_that_fit(threads, study->most_bytes);
    if (err->status == SN_OK) {
        share_defaults(&all);
        study->saved = sn_scenario_copy(study->sweep->base);
        sn_shared_settings_apply(common, study->sweep, study->saved);
    }
}

static void read_criterion(sn_study *study, sn_error *err)
{
    const bool chosen = sn_sweep_option(study->sweep, "criterion");
    const char *usual = study->first->criterion;
    if (!chosen && study->loose_criterion) {
        sn_sweep_choose(study->sweep, "criterion", study->loose_criterion);
        note(study,
             "The usual criterion, %s, does not suit a network that keeps moving, so it is %s here; --criterion "
             "sets another.",
             usual, study->loose_criterion);
    } else if (!chosen) {
        sn_sweep_choose(study->sweep, "criterion", sn_usable_criterion(usual, study->measures));
    }
    g_autofree char *remedy =
        sn_criterion_parse(&study->criterion, sn_sweep_option(study->sweep, "criterion"), study->measures);
    if (remedy) {
        sn_sweep_reject(study->sweep, "criterion", err, "%s", remedy);
    }
}

static void choose_compared(sn_study *study, sn_error *err)
{
    const sn_sweep *sweep = study->sweep;
    const char *key = sn_sweep_option(sweep, "compare");
    const sn_axis *rules = sn_sweep_axis(sweep, sn_sweep_axis(sweep, "rule") ? "rule" : "rule.name");
    const sn_axis *axis = key ? sn_sweep_axis(sweep, key) : rules;
    study->compared = axis && axis->levels->len > 1 ? axis : NULL;
    if (key && !study->compared) {
        sn_sweep_reject(sweep, "compare", err, "name a key that is varied over two values or more");
    }
    const sn_value *section = sn_value_child(sweep->base->root, "rule");
    const char *own = sn_section_name(sweep->base, "rule");
    for (size_t i = 0; rules && own && section && section->kind == SN_MAP && i < sn_value_length(section); i++) {
        const char *parameter = sn_value_item(section, i)->key;
        if (strcmp(parameter, "name") != 0 && !sn_is_shared_by_rules(parameter)) {
            note(study,
                 "The scenario's rule parameters apply only where %s is plain '%s'; the other values of %s "
                 "start from their defaults.",
                 rules->key, own, rules->key);
        }
    }
}

/* An axis may have a name of the user's own, but two columns of one name would mislead whatever reads the tables. */
static void check_names(const sn_study *study, sn_error *err)
{
    g_autoptr(GString) columns = g_string_new(",point,baseline,pairs,rerun,value,lo,hi,doublings");
    sn_score_header(study, columns);
    g_string_append_c(columns, ',');
    for (uint32_t a = 0; a < study->sweep->axis_count; a++) {
        const char *key = study->sweep->axes[a].key;
        g_autofree char *field = g_strconcat(",", key, ",", NULL);
        if (strstr(columns->str, field)) {
            sn_fail_at(err, SN_BAD_INPUT, sn_value_child(study->sweep->block, key)->where,
                       "the results have a column named %s already; call the axis something else", key);
        }
    }
}

sn_study *sn_study_new(sn_sweep *sweep, const char *const *variants, uint32_t threads, sn_error *err)
{
    g_autoptr(sn_study) study = g_new(sn_study, 1);
    *study = (sn_study){.sweep = sweep,
                        .measures = study->quantities + SN_FIRST_MEASURE,
                        .quantity_count = SN_FIRST_MEASURE,
                        .searches = variants,
                        .traces = !variants,
                        .keeps_finals = true,
                        .facts = g_new0(sn_point_facts, sweep->points),
                        .plugins = g_ptr_array_new(),
                        .notes = g_ptr_array_new_with_free_func(g_free)};
    memcpy(study->quantities, own_quantities, sizeof own_quantities);
    choose_compared(study, err);
    read_precision(study, err);
    if (study->precision > 0) {
        refuse_listed_trials(study, err);
    }
    if (err->status == SN_OK) {
        survey_points(study, variants, threads, err);
    }
    if (err->status != SN_OK) {
        return NULL;
    }
    read_criterion(study, err);
    find_precise(study, err);
    find_shown(study, err);
    check_names(study, err);
    if (!study->keeps_finals && !variants) {
        note(study, "The points differ in their number of nodes, so there is no final.npy.");
    }
    sn_value_put(study->saved->root, "sweep", sn_value_copy(sweep->block));
    study->identity = sn_scenario_identity(study->saved, study->plugins, err);
    return err->status == SN_OK ? g_steal_pointer(&study) : NULL;
}

void sn_study_free(sn_study *study)
{
    sn_experiment_free(study->first);
    sn_scenario_free(study->saved);
    sn_sweep_free(study->sweep);
    g_ptr_array_unref(study->notes);
    g_ptr_array_unref(study->plugins);
    g_free(study->facts);
    g_free(study->identity);
    g_free(study);
}

json_t *sn_study_summary(const sn_study *study)
{
    const sn_sweep *sweep = study->sweep;
    json_t *keys = json_array();
    json_t *values = json_object();
    for (const sn_axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        json_t *labels = json_array();
        for (size_t i = 0; i < axis->levels->len; i++) {
            json_array_append_new(labels, json_string(((const sn_level *)axis->levels->pdata[i])->label));
        }
        json_array_append_new(keys, json_string(axis->key));
        json_object_set_new(values, axis->key, labels);
    }
    json_t *measures = json_array();
    for (const sn_measure *measure = study->measures; measure->name; measure++) {
        json_array_append_new(measures, json_string(measure->name));
    }
    json_t *about = json_pack("{so so si ss so ss? ss? ss}", "keys", keys, "values", values, "points",
                              (int)sweep->points, "criterion", sn_sweep_option(sweep, "criterion"), "measures",
                              measures, "compare", study->compared ? study->compared->key : NULL, "precision",
                              sn_sweep_option(sweep, "precision"), "identity", study->identity);
    json_t *others = json_object(); /* the points whose curves show something else than the first's */
    for (uint32_t point = 1; point < sweep->points; point++) {
        if (study->facts[point].error_name != study->facts[0].error_name) {
            g_autofree char *number = g_strdup_printf("%u", point);
            json_object_set_new(others, number, json_string(study->facts[point].error_name));
        }
    }
    json_object_set_new(about, "other_error_names", others);
    return json_pack("{si ss si ss ss so so}", "format", SN_FORMAT, "version", SN_VERSION, "numerics", SN_NUMERICS,
                     "model", study->first->model->name, "error_name", study->first->error_name, "notes",
                     sn_json_texts((char **)study->notes->pdata, study->notes->len), "sweep", about);
}
