/* Loads a plug-in, and checks all that it declares. */
#include "plugin/plugin.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <float.h>
#include <math.h>
#include <sirnet/plugin.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

_Static_assert(SIRNET_MAX_PARAMETERS == SN_MAX_PARAMETERS, "the published limit");

const sn_plugin *sn_plugin_at(const sn_context *context, size_t index)
{
    return context && index < SN_MAX_PLUGINS ? context->plugins[index] : NULL;
}

const sn_rule *sn_context_rule_at(const sn_context *context, size_t index)
{
    size_t others = 0;
    while (others <= index && sn_rule_at(others)) {
        others++;
    }
    if (index < others) {
        return sn_rule_at(index);
    }
    const sn_plugin *plugin = sn_plugin_at(context, index - others);
    return plugin ? &plugin->rule : NULL;
}

const sn_rule *sn_context_rule_find(const sn_context *context, const char *model, const char *name)
{
    const sn_plugin *plugin;
    for (size_t i = 0; (plugin = sn_plugin_at(context, i)); i++) {
        if (strcmp(plugin->rule.name, name) == 0 && strcmp(plugin->rule.model, model) == 0) {
            return &plugin->rule;
        }
    }
    return sn_rule_find(model, name);
}

const sn_plugin *sn_plugin_lacking(const sn_context *context, char *const *hashes, size_t count)
{
    const sn_plugin *plugin;
    for (size_t i = 0; (plugin = sn_plugin_at(context, i)); i++) {
        size_t at = 0;
        while (at < count && strcmp(hashes[at], plugin->sha256) != 0) {
            at++;
        }
        if (at == count) {
            break;
        }
    }
    return plugin;
}

#define LETTERS "abcdefghijklmnopqrstuvwxyz0123456789"
static const char *const BAD_NAME = "its .name must be lower-case letters, digits and -, and no other rule's";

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

static bool is_name(const char *text, const char *letters)
{
    return text && *text && strlen(text) <= 60 && !text[strspn(text, letters)];
}

/* Each of these returns what is wrong, or NULL. */
static const char *adopt_parameters(sn_plugin *plugin)
{
    for (size_t i = 0; i < SN_MAX_PARAMETERS && plugin->theirs->parameters[i].key; i++) {
        const sirnet_parameter *theirs = &plugin->theirs->parameters[i];
        const bool any = theirs->low == 0 && theirs->high == 0;
        if (!is_name(theirs->key, LETTERS "_") || strcmp(theirs->key, "name") == 0 ||
            strcmp(theirs->key, "decay") == 0 || strcmp(theirs->key, "formula") == 0) {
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
    const volatile double tiny = DBL_MIN;
    if (!(tiny / 2 > 0)) {
        return "loading it changed how this process rounds; link it without -ffast-math or -Ofast";
    }
    const sirnet_rule *theirs = plugin->theirs;
    if (!theirs) {
        return "it defines no 'const sirnet_rule sirnet_plugin'; see <sirnet/plugin.h>";
    }
    if (theirs->abi != SIRNET_PLUGIN_ABI) {
        return "it was built for another version of sirnet; rebuild it against this <sirnet/plugin.h>, with .abi = "
               "SIRNET_PLUGIN_ABI";
    }
    const uint64_t none[SN_COUNT(theirs->reserved)] = {0};
    if ((theirs->traits & ~(SIRNET_DETERMINISTIC | SIRNET_CARRIERS)) ||
        memcmp(theirs->reserved, none, sizeof none) != 0) {
        return "it has traits or fields that this sirnet lacks; use the sirnet that it was built for";
    }
    const sn_rule *sibling;
    for (size_t i = 0; (sibling = sn_rule_at(i)) && !(theirs->model && strcmp(sibling->model, theirs->model) == 0);) {
        i++;
    }
    if (!sibling) {
        return "its .model is unknown; 'sirnet rules' lists the models";
    }
    if (!is_name(theirs->name, LETTERS "-")) {
        return BAD_NAME;
    }
    if (!theirs->step || theirs->own_states > SIRNET_MAX_STATES) {
        return "it needs a .step, and at most SIRNET_MAX_STATES states of its own";
    }
    sn_rule *rule = &plugin->rule;
    *rule = *SN_SIMD_PICK(sn_plugin_adapter);
    rule->hash = plugin->words;
    rule->model = theirs->model;
    rule->name = theirs->name;
    rule->summary = theirs->summary ? theirs->summary : "a plug-in";
    rule->width = sibling->width;
    rule->any_width = sibling->any_width || (theirs->traits & SIRNET_CARRIERS);
    rule->traits = theirs->price || (theirs->traits & SIRNET_CARRIERS) ? SN_TRAIT_RATE : 0;
    rule->price = theirs->price ? rule->price : NULL;
    rule->own_states = theirs->own_states;
    rule->draws = !(theirs->traits & SIRNET_DETERMINISTIC);
    rule->project = theirs->project ? rule->project : NULL;
    rule->init = theirs->init ? rule->init : NULL;
    rule->output = theirs->output ? rule->output : NULL;
    rule->wild_output = theirs->output != NULL;
    return adopt_parameters(plugin);
}

/* The plug-in that this process made of that file, with that hash unless it is NULL. */
static const sn_plugin *loaded_from(const char *path, const char *sha256)
{
    for (size_t i = 0; sn_added_rule_at(i); i++) {
        const sn_plugin *plugin = sn_plugin_of(sn_added_rule_at(i));
        if (plugin && strcmp(plugin->path, path) == 0 && (!sha256 || strcmp(plugin->sha256, sha256) == 0)) {
            return plugin;
        }
    }
    return NULL;
}

/* For a path or a file that it has seen, dlopen gives the old code, whatever that holds now. So a rebuilt plug-in is
 * loaded from a copy in memory, whose descriptor stays open so that its number never names another. */
static void *open_rebuilt(const char *path, size_t bytes)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    const int copy = memfd_create("sirnet-plugin", MFD_CLOEXEC);
    const bool whole = sendfile(copy, file, NULL, bytes) == (ssize_t)bytes;
    close(file);
    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", whole ? copy : -1);
    return dlopen(name, RTLD_NOW | RTLD_LOCAL);
}

/* Sets `loaded` to `fresh`, or to the plug-in that an earlier call made of the same file. */
static const char *open_library(sn_plugin *fresh, const char *path, const sn_plugin **loaded)
{
    struct stat info;
    if (!(fresh->path = realpath(path, NULL)) || stat(fresh->path, &info) != 0 || !S_ISREG(info.st_mode) ||
        !hash_file(fresh)) {
        return "there is no such file to read; give the path of a library built with 'cc -shared -fPIC'";
    }
    if ((*loaded = loaded_from(fresh->path, fresh->sha256))) {
        return NULL;
    }
    void *library = loaded_from(fresh->path, NULL) ? open_rebuilt(fresh->path, (size_t)info.st_size)
                                                   : dlopen(fresh->path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        return dlerror();
    }
    fresh->theirs = dlsym(library, "sirnet_plugin");
    const char *fault = adopt(fresh);
    if (!fault && !sn_rule_register(&fresh->rule)) {
        fault = "this process has loaded too many; start it again";
    }
    if (fault) {
        dlclose(library);
    } else {
        *loaded = fresh;
    }
    return fault;
}

sn_status sn_plugin_load(sn_context *context, const char *path, sn_error *err)
{
    size_t count = 0;
    while (context->plugins[count]) {
        count++;
    }
    if (count == SN_MAX_PLUGINS) {
        return sn_fail(err, SN_BAD_INPUT, "at most %d plug-ins can be loaded; leave some out", SN_MAX_PLUGINS);
    }
    sn_plugin *fresh = calloc(1, sizeof *fresh);
    if (!fresh) {
        return sn_fail(err, SN_FAILED, "out of memory");
    }
    const sn_plugin *loaded = NULL;
    const char *fault = open_library(fresh, path, &loaded);
    if (loaded != fresh) {
        free(fresh->path);
        free(fresh);
    }
    if (!fault && sn_context_rule_find(context, loaded->rule.model, loaded->rule.name)) {
        fault = BAD_NAME;
    }
    if (fault) {
        return sn_fail_at(err, SN_BAD_INPUT, (sn_where){path, 0}, "cannot load this plug-in: %s", fault);
    }
    context->plugins[count] = loaded;
    return SN_OK;
}
