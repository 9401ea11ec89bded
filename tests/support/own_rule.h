/* For tests that hold a formula, a plug-in or a guest against a built-in rule. */
#pragma once

#define SN_LOSSY_LINKS "links: {delay: {uniform: [0, 3]}, loss: 0.2}\nslots: 30\nstop: never\n"
#define SN_THREE_NEURONS                                                                                               \
    "model: sir-network\nnetwork: {weights: [[0, .3, -.2], [.3, 0, .4], [-.2, .4, 0]], a: [1, 2, 1.5], bias: 0.2}\n"

/* Each builds NAME.so in the scratch folder: from source that follows the header, or from examples/plugin. */
void sn_build_plugin(const char *name, const char *source);
void sn_build_example_plugin(const char *name);
/* Writes a guest into the scratch folder, and returns the command that runs it: examples/python-node, whose rule is
 * replaced by the Python expression in `node`, `parameters`, `fm` (the example's own answer) and `os`. */
const char *sn_write_guest(const char *name, const char *expression);
/* A column of two runs' traces must agree in every row, to a relative 1e-12. */
void sn_expect_same_trace(const char *folder, const char *other, const char *column);
