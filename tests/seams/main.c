/* A node that also knows the test-only models. */
#include "node/node.h"
#include "seams/drift.h"

int main(int argc, char **argv)
{
    sn_drift_register_engine();
    return sn_node_main(argc, argv);
}
