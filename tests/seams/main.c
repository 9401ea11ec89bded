/* A node that also knows the test-only model. */
#include "node/node.h"
#include "seams/twin.h"

int main(int argc, char **argv)
{
    sn_twin_register_engine();
    return sn_node_main(argc, argv);
}
