#pragma once

#include "report/drawing.h"
#include "report/paper/paper.h"

/* Appends the plot as the panel asks, `width_px` wide, and returns its height. `letter` may be 0. */
double sn_draw_panel(const sn_plot *plot, const sn_panel *panel, char letter, double width_px, GString *svg,
                     sn_error *err);
/* Appends one of the report's tables as a LaTeX `table`. */
void sn_append_latex_table(GString *text, const json_t *table);
