#include "cli/commands.h"
#include "cli/invocation.h"

static const struct argp_option sweep_options[] = {
    {"compare", SN_OPT_COMPARE, "KEY", 0, "the varied key whose values get paired differences (default: rule)"},
    {"shard", SN_OPT_SHARD, "I/N", 0,
     "run every Nth point from point I, or a range of one point's trials if N is more than the points; 'sirnet merge' "
     "joins shards 0 to N-1"},
    {0},
};
static const struct argp_child children[] = {{&sn_study_argp}, {0}};
static const struct argp sweep_argp = {
    sweep_options,
    sn_parse_work,
    NULL,
    "Runs a grid of settings on common random numbers, and gives each result with a 95% interval.\v"
    "Examples:\n"
    "  sirnet sweep cell.yaml --vary links.delay=0,1,2,4,8\n"
    "  sirnet sweep cell.yaml --vary rule=fm,log --vary links.loss=0:0.9:0.1 \\\n"
    "      --set trials=1000 --criterion 'settled_slot<100'\n"
    "  sirnet sweep --resume runs/cell-20270102-093000",
    children,
};

sn_status sn_command_sweep(int argc, char **argv, sn_error *err)
{
    return sn_invoke("sweep", sirnet_sweep, &sweep_argp, argc, argv, err);
}
