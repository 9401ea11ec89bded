#include "cli/commands.h"
#include "cli/options.h"
#include "wire/key.h"

static error_t parse(int key, char *text, struct argp_state *state)
{
    return sn_option_argument(key, text, state, state->input, "name a folder for the keys, as in 'sirnet keygen keys'");
}

static const struct argp keygen_argp = {
    NULL,
    parse,
    "DIR",
    "Writes DIR/coordinator.key and DIR/node.key, for nodes that are started by hand. Both are secret.\v"
    "Example:\n"
    "  sirnet keygen keys\n"
    "  sirnet run cell.yaml --listen 'tcp://*:5555' --key keys/coordinator.key\n"
    "  sirnet-node --connect tcp://lab1:5555 --key node.key    # on each host",
};

sn_status sn_command_keygen(int argc, char **argv, sn_error *err)
{
    const char *folder = NULL;
    argp_parse(&keygen_argp, argc, argv, 0, NULL, &folder);
    const char *roles[] = {"coordinator", "node"};
    g_autofree char *coordinator = g_build_filename(folder, "coordinator.key", NULL);
    g_autofree char *node = g_build_filename(folder, "node.key", NULL);
    const char *paths[] = {coordinator, node};
    sn_keys keys[2];
    for (size_t i = 0; i < 2; i++) {
        if (g_file_test(paths[i], G_FILE_TEST_EXISTS)) {
            return sn_fail(err, SN_BAD_INPUT, "%s exists already, and keys are never written over; name another folder",
                           paths[i]);
        }
        sn_keys_make(&keys[i]);
    }
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        return sn_fail(err, SN_FAILED, "cannot make %s: %m", folder);
    }
    for (size_t i = 0; i < 2; i++) {
        char text[SN_KEY_FILE_ROOM];
        memcpy(keys[i].peer, keys[1 - i].public, SN_KEY_BYTES);
        sn_keys_file_text(&keys[i], roles[i], text);
        g_autoptr(GError) failure = NULL;
        if (!g_file_set_contents_full(paths[i], text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, &failure)) {
            return sn_fail(err, SN_FAILED, "%s", failure->message);
        }
    }
    printf("Wrote %s, which stays here, and %s, to copy to each host. Keep both secret.\n", coordinator, node);
    return SN_OK;
}
