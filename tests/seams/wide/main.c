/* The model's row and the rule's. The test builds of sirnet and sirnet-node link this, and know no more of either. */
#include "seams/rows.h"
#include "seams/wide/wide.h"

__attribute__((constructor)) static void add_rows(void)
{
    sn_test_add_model(&sn_model_wide);
    sn_rule_register(&sn_rule_wide_pricing);
}
