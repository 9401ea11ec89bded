/* Scenarios, through to a plan; and formulas. */
#include "experiment/experiment.h"
#include "experiment/formula/formula.h"
#include "fuzz/targets/targets.h"

#include <string.h>

bool sn_fuzz_may_leave_folder(const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (text[i] == '\\' || (text[i] == '/' && (!i || !g_ascii_isalnum(text[i - 1])))) {
            return true;
        }
    }
    return false;
}

bool sn_fuzz_has_large_number(const char *text)
{
    static GRegex *large;
    if (!large) {
        large = g_regex_new("(?<![.\\w])(\\d{4}|[\\d.]+[eEpP]\\+?\\d|0[xX])", G_REGEX_RAW, 0, NULL);
    }
    return g_regex_match(large, text, 0, NULL);
}

/* What is saved must read back the same. */
static void check_round_trip(const sn_value *root)
{
    g_autoptr(GString) first = g_string_new(NULL);
    g_autoptr(GString) second = g_string_new(NULL);
    sn_error err = {0};
    sn_value_write(root, 0, first);
    g_autoptr(sn_value) again = sn_value_parse(first->str, first->len, "saved", &err);
    g_assert_cmpstr(err.message, ==, "");
    sn_value_write(again, 0, second);
    g_assert_cmpstr(first->str, ==, second->str);
}

bool sn_fuzz_scenario(char *bytes, size_t length)
{
    sn_error err = {0};
    g_autoptr(sn_scenario) scenario = sn_scenario_parse(bytes, length, "input.yaml", &err);
    if (!sn_fuzz_verdict(scenario, &err) || sn_fuzz_may_leave_folder(bytes, length) ||
        sn_fuzz_has_large_number(bytes)) {
        return false;
    }
    g_autoptr(sn_experiment) experiment = sn_experiment_new(scenario, &err);
    if (experiment) {
        check_round_trip(experiment->scenario->root);
    }
    return sn_fuzz_verdict(experiment, &err);
}

bool sn_fuzz_formula(char *bytes, size_t length)
{
    bool accepted = false;
    for (size_t i = 0; sn_model_at(i); i++) {
        const sn_quantity *quantities = sn_model_at(i)->quantities;
        g_autofree sn_formula *formula = g_new0(sn_formula, 1);
        if (quantities) {
            const bool compiled = sn_formula_compile(bytes, quantities, formula);
            g_assert(compiled ? formula->length > 0 : *formula->fault && formula->fault_offset <= length);
            accepted |= compiled;
        }
    }
    return accepted;
}
