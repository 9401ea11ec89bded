/* Rules from shared libraries. Only the user loads one: never a scenario, and never a message. */
#pragma once

#include "base/context.h"
#include "rules/rule.h"

enum { SN_HASH_WORDS = 8, SN_HASH_DIGITS = 64 };

typedef struct sn_plugin {
    sn_rule rule;
    const struct sirnet_rule *theirs;
    char *path; /* absolute */
    char sha256[SN_HASH_DIGITS + 1];
    double words[SN_HASH_WORDS]; /* the hash again, as a plan's rule `data`: no other file's rule accepts that plan */
} sn_plugin;

/* Adds the file's rule to the context, which no other thread may be using. The file stays loaded until the process
 * ends, but no other context sees its rule. */
sn_status sn_plugin_load(sn_context *context, const char *path, sn_error *err);
/* Walks the context's plug-ins; NULL after the last. */
const sn_plugin *sn_plugin_at(const sn_context *context, size_t index);
/* The context's first plug-in whose hash is not among these; NULL if all are. */
const sn_plugin *sn_plugin_lacking(const sn_context *context, char *const *hashes, size_t count);

/* NULL if no plug-in gave that rule. */
static inline const sn_plugin *sn_plugin_of(const sn_rule *rule)
{
    return rule->hash ? (const sn_plugin *)rule : NULL;
}

/* As sn_rule_at and sn_rule_find, with the context's plug-ins after the other rules. */
const sn_rule *sn_context_rule_at(const sn_context *context, size_t index);
const sn_rule *sn_context_rule_find(const sn_context *context, const char *model, const char *name);

/* adapt_simd.c: a rule whose functions hand each block to the plug-in that the block's plan names. */
SN_SIMD_DECLARE(const sn_rule, sn_plugin_adapter, );
