#include "seams/rows.h"

#include <string.h>

/* NOLINTBEGIN: the linker chooses these names */
const sn_model *__real_sn_model_at(size_t index);
const sn_coupling *__real_sn_coupling_find(const char *name);

static const sn_model *added_model;
static const sn_coupling *added_coupling;

const sn_model *__wrap_sn_model_at(size_t index)
{
    const bool follows_last = index > 0 && __real_sn_model_at(index - 1) && !__real_sn_model_at(index);
    return follows_last ? added_model : __real_sn_model_at(index);
}

const sn_coupling *__wrap_sn_coupling_find(const char *name)
{
    return added_coupling && strcmp(added_coupling->name, name) == 0 ? added_coupling : __real_sn_coupling_find(name);
}
/* NOLINTEND */

void sn_test_add_model(const sn_model *model)
{
    added_model = model;
}

void sn_test_add_coupling(const sn_coupling *coupling)
{
    added_coupling = coupling;
}
