/* A scenario as a linear map of errors, and the certificates that follow from that.
 *
 * A node that fires takes the error  own[i] e[i] + the sum over its links of  weight e[sender],  each as old as its
 * view. */
#pragma once

#include "worst/pattern.h"

typedef struct sn_linear_form {
    const sn_space *space;
    uint32_t nodes;
    size_t links;
    double *own;
    size_t *start; /* [node + 1]: where each receiver's links begin */
    uint32_t *sender;
    size_t *fate;
    double *weight;
    sn_slopes slopes; /* without their arrays; all false for a local form */
} sn_linear_form;

/* One whose sizes bound the error from any start. NULL if there is none, and then `obstacle` says why. */
sn_linear_form *sn_global_form(const sn_space *space, const char **obstacle);
/* By differences at a fixed point ([node]). NULL if the rule or the network has no such slopes. */
sn_linear_form *sn_local_form(const sn_space *space, const double *state);
void sn_form_free(sn_linear_form *form);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_linear_form, sn_form_free)
/* What keeps any form from describing the scenario, as a phrase; or NULL. */
const char *sn_form_obstacle(const sn_space *space);

/* certificate.c: a positive v with (|own| / z + |weight| / z^(age + 1)) v <= v. */
typedef struct sn_certificate {
    bool holds;    /* every pattern converges */
    bool has_rate; /* and its error shrinks by at least z a slot */
    double z;      /* no pattern of the form under `sync` grows faster, whether or not that is below 1 */
    double *v;     /* the caller frees it */
} sn_certificate;

sn_certificate sn_certify(const sn_linear_form *form, double work);
/* All that is needed to check one that holds. */
json_t *sn_certificate_json(const sn_linear_form *form, const sn_certificate *certificate);

/* growth.c: the factor by which a repeating pattern makes the error grow in a slot. A higher `effort`, from 1, runs
 * longer for more digits. */
double sn_pattern_growth(const sn_linear_form *form, const sn_pattern *pattern, uint32_t effort, sn_budget *budget);
enum { SN_ROUGH = 1, SN_CLOSE = 6, SN_PRECISE = 40 };
/* Searches for the largest, until it has `enough` or the budget is spent. The caller frees the pattern. */
sn_pattern *sn_steepest_pattern(const sn_linear_form *form, double enough, sn_budget *budget);
