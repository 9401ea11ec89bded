/* Loads a plug-in, and checks all that it declares. */
#include "plugin/plugin.h"

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <sirnet/plugin.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

_Static_assert(SIRNET_MAX_PARAMETERS == SN_MAX_PARAMETERS, "the published limit");

static sn_plugin plugins[SN_MAX_PLUGINS];
static size_t loaded;

const sn_plugin *sn_plugin_at(size_t index)
{
    return index < loaded ? &plugins[index] : NULL;
}

const sn_plugin *sn_plugin_find(const char *model, const char *name)
{
    for (size_t i = 0; i < loaded; i++) {
        if (strcmp(plugins[i].rule.name, name) == 0 && strcmp(plugins[i].rule.model, model) == 0) {
            return &plugins[i];
        }
    }
    return NULL;
}

const sn_plugin *sn_plugin_lacking(char *const *hashes, size_t count)
{
    for (size_t i = 0; i < loaded; i++) {
        size_t at = 0;
        while (at < count && strcmp(hashes[at], plugins[i].sha256) != 0) {
            at++;
        }
        if (at == count) {
            return &plugins[i];
        }
    }
    return NULL;
}

static bool hash_file(sn_plugin *plugin)
{
    FILE *file = fopen(plugin->path, "rbe");
    if (!file) {
        return false;
    }
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    unsigned char bytes[1 << 14];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, file)) > 0;) {
        crypto_hash_sha256_update(&state, bytes, count);
    }
    const bool whole = !ferror(file);
    fclose(file);
    uint32_t hash[SN_HASH_WORDS];
    crypto_hash_sha256_final(&state, (unsigned char *)hash);
    sodium_bin2hex(plugin->sha256, sizeof plugin->sha256, (unsigned char *)hash, sizeof hash);
    for (size_t i = 0; i < SN_HASH_WORDS; i++) {
        plugin->words[i] = hash[i];
    }
    return whole;
}

static bool is_name(const char *text, char joint)
{
    for (const char *at = text; at && *at; at++) {
        if (!(*at >= 'a' && *at <= 'z') && !(*at >= '0' && *at <= '9') && *at != joint) {
            return false;
        }
    }
    return text && *text && strlen(text) <= 60;
}

/* Each of these returns what is wrong, or NULL. */
static const char *adopt_parameters(sn_plugin *plugin)
{
    for (size_t i = 0; i < SN_MAX_PARAMETERS && plugin->theirs->parameters[i].key; i++) {
        const sirnet_parameter *theirs = &plugin->theirs->parameters[i];
        const bool any = theirs->low == 0 && theirs->high == 0;
        if (!is_name(theirs->key, '_') || strcmp(theirs->key, "name") == 0 || strcmp(theirs->key, "decay") == 0 ||
            strcmp(theirs->key, "formula") == 0) {
            return "a parameter's key must be lower-case letters, digits and _, and not name, decay or formula";
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(plugin->rule.parameters[earlier].key, theirs->key) == 0) {
                return "two parameters have the same key; rename one";
            }
        }
        if (!any &&
            (!(theirs->low <= theirs->high) || theirs->fallback < theirs->low || theirs->fallback > theirs->high)) {
            return "a parameter needs low <= fallback <= high; write INFINITY for no upper bound";
        }
        /* To us, a `high` of 0 means no bound. */
        const double high = any || isinf(theirs->high) ? 0 : theirs->high == 0 ? DBL_TRUE_MIN : theirs->high;
        plugin->rule.parameters[i] = (sn_parameter){.key = theirs->key,
                                                    .help = theirs->help ? theirs->help : "a number",
                                                    .fallback = theirs->fallback,
                                                    .low = any ? -DBL_MAX : theirs->low,
                                                    .high = high,
                                                    .step_size = theirs->step_size};
    }
    return NULL;
}

static const char *adopt(sn_plugin *plugin)
{
    const sirnet_rule *theirs = plugin->theirs;
    if (!theirs) {
        return "it defines no 'const sirnet_rule sirnet_plugin'; see <sirnet/plugin.h>";
    }
    if (theirs->abi != SIRNET_PLUGIN_ABI) {
        return "it was built for another version of sirnet; rebuild it against this <sirnet/plugin.h>, with .abi = "
               "SIRNET_PLUGIN_ABI";
    }
    const uint64_t none[SN_COUNT(theirs->reserved)] = {0};
    if ((theirs->traits & ~SIRNET_DETERMINISTIC) || memcmp(theirs->reserved, none, sizeof none) != 0) {
        return "it has traits or fields that this sirnet lacks; use the sirnet that it was built for";
    }
    const sn_rule *sibling;
    for (size_t i = 0; (sibling = sn_rule_at(i)) && !(theirs->model && strcmp(sibling->model, theirs->model) == 0);) {
        i++;
    }
    if (!sibling) {
        return "its .model is unknown; 'sirnet rules' lists the models";
    }
    if (!is_name(theirs->name, '-') || sn_rule_find(theirs->model, theirs->name)) {
        return "its .name must be lower-case letters, digits and -, and no other rule's";
    }
    if (!theirs->step || theirs->own_states > SIRNET_MAX_STATES) {
        return "it needs a .step, and at most SIRNET_MAX_STATES states of its own";
    }
    sn_rule *rule = &plugin->rule;
    *rule = *SN_SIMD_PICK(sn_plugin_adapter);
    rule->model = theirs->model;
    rule->name = theirs->name;
    rule->summary = theirs->summary ? theirs->summary : "a plug-in";
    rule->width = sibling->width;
    rule->any_width = sibling->any_width;
    rule->own_states = theirs->own_states;
    rule->draws = !(theirs->traits & SIRNET_DETERMINISTIC);
    rule->project = theirs->project ? rule->project : NULL;
    rule->init = theirs->init ? rule->init : NULL;
    rule->output = theirs->output ? rule->output : NULL;
    rule->wild_output = theirs->output != NULL;
    return adopt_parameters(plugin);
}

static const char *open_library(sn_plugin *plugin, const char *path)
{
    struct stat info;
    if (!(plugin->path = realpath(path, NULL)) || stat(plugin->path, &info) != 0 || !S_ISREG(info.st_mode) ||
        !hash_file(plugin)) {
        return "there is no such file to read; give the path of a library built with 'cc -shared -fPIC'";
    }
    void *library = dlopen(plugin->path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return dlerror();
    }
    const volatile double tiny = DBL_MIN;
    if (!(tiny / 2 > 0)) {
        return "loading it changed how this process rounds; link it without -ffast-math or -Ofast";
    }
    plugin->theirs = dlsym(library, "sirnet_plugin");
    return adopt(plugin);
}

sn_status sn_plugin_load(const char *path, sn_error *err)
{
    if (loaded == SN_MAX_PLUGINS) {
        return sn_fail(err, SN_BAD_INPUT, "at most %d plug-ins can be loaded; leave some out", SN_MAX_PLUGINS);
    }
    sn_plugin *plugin = &plugins[loaded];
    const char *fault = open_library(plugin, path);
    if (fault || !sn_rule_register(&plugin->rule)) {
        free(plugin->path);
        *plugin = (sn_plugin){0};
        return sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "cannot load this plug-in: %s",
                          fault ? fault : "there are too many rules");
    }
    loaded++;
    return SN_OK;
}

enum { PLUGIN = 0x700 };

static error_t parse(int key, char *text, struct argp_state *state)
{
    sn_error err = {0};
    if (key == PLUGIN && sn_plugin_load(text, &err) != SN_OK) {
        argp_failure(state, err.status, 0, "%s", err.message);
    }
    return key == PLUGIN ? 0 : ARGP_ERR_UNKNOWN;
}

static const struct argp_option options[] = {
    {"plugin", PLUGIN, "FILE", 0, "load a rule from a shared library; every host needs the same file"},
    {0},
};

const struct argp sn_plugin_argp = {options, parse};
