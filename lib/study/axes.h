/* A scenario with keys that vary: the `sweep:` block and --vary, read into axes whose combinations are the points. */
#pragma once

#include "scenario/scenario.h"

enum { SN_MAX_POINTS = 100000, SN_MAX_AXES = 16 };

/* One value of an axis. */
typedef struct sn_level {
    char *label;
    sn_value *settings; /* a map from dotted paths to values */
} sn_level;

typedef struct sn_axis {
    char *key;
    GPtrArray *levels;
    uint32_t stride; /* points from one level to the next; the last axis varies fastest */
} sn_axis;

typedef struct sn_sweep {
    sn_scenario *base; /* without its block */
    sn_value *block;   /* a map: each axis's list under its dotted key, and the study's options */
    sn_axis axes[SN_MAX_AXES];
    uint32_t axis_count, points;
} sn_sweep;

/* `varied` holds each "KEY=A,B,C", which adds an axis or replaces the block's, and then NULL. It may itself be NULL.
 * With no axis there is one point. The caller owns the result. Returns NULL and fills err on failure. */
sn_sweep *sn_sweep_new(const sn_scenario *scenario, const char *const *varied, sn_error *err);
void sn_sweep_free(sn_sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(sn_sweep, sn_sweep_free)

/* Sets an option, as --NAME TEXT does. */
void sn_sweep_choose(sn_sweep *sweep, const char *name, const char *text);
/* The option's text, or NULL. */
const char *sn_sweep_option(const sn_sweep *sweep, const char *name);
/* Whether the text, which may be NULL, is a whole number within these bounds. */
bool sn_parse_count(const char *text, uint32_t least, uint32_t most, uint32_t *count);
/* Faults an option where it was written. Returns err->status. */
__attribute__((format(printf, 4, 5))) sn_status sn_sweep_reject(const sn_sweep *sweep, const char *name, sn_error *err,
                                                                const char *format, ...);

static inline uint32_t sn_level_index(const sn_axis *axis, uint32_t point)
{
    return point / axis->stride % axis->levels->len;
}

static inline const sn_level *sn_level_at(const sn_axis *axis, uint32_t point)
{
    return axis->levels->pdata[sn_level_index(axis, point)];
}

/* A value as written, or "value PLACE" if that is long. The caller frees it. */
char *sn_level_label(const sn_value *value, size_t place);
/* {label: LABEL, NAME: VALUE}. It takes the value. */
sn_value *sn_labelled(const char *label, const char *name, sn_value *value);
/* NULL if the key is not varied. */
const sn_axis *sn_sweep_axis(const sn_sweep *sweep, const char *key);
/* Whether any level sets the key, or renames the section. */
bool sn_axis_varies(const sn_axis *axis, const char *path);
bool sn_sweep_varies(const sn_sweep *sweep, const char *path);
/* Appends "rule=fm, links.delay=4". */
void sn_point_describe(const sn_sweep *sweep, uint32_t point, GString *text);

/* The scenario of one point, with each "KEY=VALUE" of `settings` (which may be NULL) applied last. The caller owns
 * it. Returns NULL and fills err on failure. */
sn_scenario *sn_point_scenario(const sn_sweep *sweep, uint32_t point, const GPtrArray *settings, sn_error *err);
/* The name that the base scenario gives `section` (rule or schedule), or its default; NULL if that is unknown. */
const char *sn_section_name(const sn_scenario *scenario, const char *section);
/* Whether a key of the rule's section is no parameter of one rule, and so goes with every rule of a sweep. */
bool sn_is_shared_by_rules(const char *key);
