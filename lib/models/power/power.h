/* The power-control model: what its files share. */
#pragma once

#include "base/isa.h"
#include "channel/channel.h"
#include "experiment/judge.h"
#include "models/power/radio.h"
#include "rules/radio.h"
#include "util/statistics.h"

#include <string.h>

/* Under a balancing rule, the largest common SIR. */
#define SN_IN_GOAL (SN_IN_EXTRA + 1)

enum { SN_HANDSET_MIN_DBM = -40, SN_HANDSET_MAX_DBM = 23 };

typedef enum sn_power_measure {
    SN_TARGETS_MET,
    SN_RMS_ERROR_DB,
    SN_OUTAGE,
    SN_TOTAL_POWER_W,
    SN_SUM_RATE,
    SN_SHARE_AT_MAX,
    /* The rest are in use only in some scenarios. */
    SN_SIR_P5_DB,
    SN_SIR_MEDIAN_DB,
    SN_ADMITTED_SLOT,
    SN_LARGEST_DIP_DB,
    SN_REMOVED_SHARE,
    SN_LEFT_OUT_DB,
    SN_LEFT_OUT_BOUND_DB,
    SN_FEASIBLE,
    SN_POWER_OVER_LEAST_DB,
    SN_MAX_MIN_SIR_DB,
    SN_WMMSE_SUM_RATE,
    SN_POWER_MEASURES,
} sn_power_measure;

typedef struct sn_link_event {
    int32_t slot;
    uint32_t link;
    bool joins;
} sn_link_event;

typedef struct sn_power {
    const sn_channel *channel; /* NULL if the plan holds one fixed matrix */
    uint64_t channel_hash;     /* the same for the points of a sweep that meet the same drops */
    double goal_scale;         /* the rule aims at this times the target, */
    bool balances;             /* or else at SN_IN_GOAL */
    bool has_targets;          /* if not, a balancing rule's goal stands in */
    double band;               /* tolerance_db, as a ratio */
    double outage_margin;
    double budget_w;
    double bandwidth_hz; /* of the thermal noise; 0 if the noise was given as a power */
    double blocks_hz;    /* the width of the resource blocks for which the rule sets its power; 0 if it has none */
    bool has_integrator; /* the rule's own state can move while its power is held at a limit */
    bool restless;       /* it may move by chance at any time */
    bool capped;         /* it keeps to a most power of its own, as the network has none */
    bool removes;
    const sn_link_event *events; /* in order of slot */
    size_t event_count;

    bool distributions;
    bool has_geometry;                        /* they include each mobile's coupling loss and geometry */
    double site_power_w;                      /* for the geometry; 0 for the link's most power */
    const struct sn_calibration *calibration; /* 3GPP's results to set them beside; or NULL */
    uint32_t baseline_drops;
    enum { SN_SAVE_NO_GAINS, SN_SAVE_DROPS, SN_SAVE_SLOTS } saves;
    int column[SN_MAX_MEASURES]; /* each measure's place in a result; -1 if it is not in use */
} sn_power;

typedef struct sn_optional_measure {
    sn_measure measure;
    bool used;
} sn_optional_measure;

static inline void sn_put_measure(const sn_power *power, sn_result *result, size_t measure, double value)
{
    if (power->column[measure] >= 0) {
        result->measures[power->column[measure]] = value;
    }
}

SN_SIMD_DECLARE(const sn_judge, sn_power_judge, );

/* Rows of both goals' tables of quantities. */
/* clang-format off */
#define SN_REPORT_QUANTITIES \
    {"interference", "the reported interference plus noise, in W", SN_OP_REPORTED, SN_REPORTED_MEASURED_FIELD}, \
    {"gain", "the reported gain of its own link, with any processing gain", SN_OP_REPORTED, SN_REPORTED_GAIN}, \
    {"p_reported", "the power at which the report was measured, in W", SN_OP_REPORTED, SN_REPORTED_STATE}, \
    {"noise", "the receiver's noise, in W", SN_OP_INPUT, SN_IN_BIAS}
/* clang-format on */

extern const sn_key sn_power_keys[];
/* model.c: what the goal of rate (rates/) reads in the same way. */
void sn_read_input_or(sn_experiment *experiment, sn_input input, const char *path, double absent);
void sn_read_noise(sn_experiment *experiment, sn_power *power);
void sn_perturb_start(sn_experiment *experiment);
void sn_read_reports(sn_experiment *experiment);
/* gains.c: sets the nodes and the plan's term. Returns its channel, if it has one. */
const sn_channel *sn_read_gains(sn_experiment *experiment);
/* tpc.c: the 3gpp rule's mode and commands. */
void sn_read_tpc(sn_experiment *experiment, sn_power *power);
/* Where that rule's own band and limits differ from the network's. */
void sn_describe_tpc(const sn_experiment *experiment, GString *text);
/* events.c */
void sn_read_events(sn_experiment *experiment, sn_power *power);
/* Puts 0 in `present` for the links that events keep away in a slot. */
void sn_mark_absent(const sn_plan *plan, int32_t slot, double *present);
/* measures.c */
void sn_use_measures(sn_experiment *experiment, const sn_optional_measure *all, size_t count);
void sn_choose_measures(sn_experiment *experiment, sn_power *power);
/* distributions.c */
/* The mean of values from 0 to `most`, with its interval if the trials are drawn. */
json_t *sn_json_mean(const sn_experiment *experiment, sn_sample sample, double most);
extern const sn_accumulator sn_power_accumulator;
/* channel_files.c: layout.csv and gains.npy, for trials first .. first + count - 1, if files are wanted. */
void sn_read_saving(sn_experiment *experiment, sn_power *power);
sn_status sn_save_channel(const sn_experiment *experiment, uint32_t first, uint32_t count, const sn_tables *tables,
                          sn_error *err);
/* exact.c: for the first drop, and for any. */
void sn_power_exact(const sn_experiment *experiment, json_t *exact);
void sn_power_exact_of(const sn_experiment *experiment, uint32_t trial, json_t *exact);
/* delay_theory.c: adds "loop_gain", "rate_per_slot" and "beta_limit" to the exact answers, each where it is known. They
 * hold only near the optimum, as "loop_theory_holds" says. */
void sn_add_delay_theory(const sn_experiment *experiment, const sn_radio *radio, json_t *exact);
void sn_describe_delay_theory(const json_t *exact, GString *text);
bool sn_power_slopes(const sn_experiment *experiment, const double *inputs, sn_slopes *slopes);
/* exact_text.c, results_text.c */
enum { SN_MOST_LISTED = 16 };
void sn_list_links(const sn_experiment *experiment, const json_t *links, GString *text);
void sn_power_describe_exact(const sn_experiment *experiment, const json_t *summary, GString *text);
void sn_power_describe_results(const sn_experiment *experiment, const json_t *summary, GString *text);
