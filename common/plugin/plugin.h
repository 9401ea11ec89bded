/* Rules from shared libraries. Only the command line loads one: never a scenario, and never a message. */
#pragma once

#include "rules/rule.h"

#include <argp.h>

enum { SN_MAX_PLUGINS = 8, SN_HASH_WORDS = 8, SN_HASH_DIGITS = 64 };

typedef struct sn_plugin {
    sn_rule rule;
    const struct sirnet_rule *theirs;
    char *path; /* absolute */
    char sha256[SN_HASH_DIGITS + 1];
    double words[SN_HASH_WORDS]; /* the hash again, as a plan's rule `data`: no other file's rule accepts that plan */
} sn_plugin;

/* --plugin FILE, which loads it at once or ends the program with status 2. It takes no input. */
extern const struct argp sn_plugin_argp;

/* Adds the file's rule, for as long as the program runs. Call it before any thread starts. */
sn_status sn_plugin_load(const char *path, sn_error *err);
/* Walks the loaded plug-ins, which lie in one array; NULL after the last. */
const sn_plugin *sn_plugin_at(size_t index);
/* NULL if no plug-in gave that rule. */
const sn_plugin *sn_plugin_find(const char *model, const char *name);

/* The first loaded plug-in whose hash is not among these; NULL if all are. */
const sn_plugin *sn_plugin_lacking(char *const *hashes, size_t count);

/* adapt_simd.c: a rule whose functions hand each block to the plug-in that the block's plan names. */
SN_SIMD_DECLARE(const sn_rule, sn_plugin_adapter, );
