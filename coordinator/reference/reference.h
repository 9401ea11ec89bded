/* The tables of keys as help, as a page of the docs and as a JSON Schema. */
#pragma once

#include "experiment/experiment.h"

/* Each describes one model's scenarios or, given NULL, every model's. */
void sn_keys_as_text(const sn_model *model, GString *text);
void sn_keys_as_markdown(const sn_model *model, GString *text);
/* Every spelling of every key, one to a line. */
void sn_keys_as_names(const sn_model *model, GString *text);
void sn_keys_as_schema(const sn_model *model, GString *text);
