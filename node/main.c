#include "node/node.h"

int main(int argc, char **argv)
{
    return sn_node_main(argc, argv);
}
