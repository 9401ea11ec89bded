#include "study/criterion.h"

#include <string.h>

static bool find_outcome(const char *name, double *outcome)
{
    g_autofree char *dashed = g_strdelimit(g_strdup(name), "_", '-');
    for (int i = 0; i < SN_OUTCOMES; i++) {
        if (strcmp(dashed, sn_outcome_names[i]) == 0) {
            *outcome = i;
            return true;
        }
    }
    return false;
}

static char *parse_test(struct sn_test *test, const char *text, const sn_measure *measures)
{
    const char *sign = text + strcspn(text, "<>=!");
    g_autofree char *name = g_strstrip(g_strndup(text, (size_t)(sign - text)));
    g_autofree char *relation = g_strndup(sign, strspn(sign, "<>=!"));
    g_autofree char *bound = g_strstrip(g_strdup(sign + strlen(relation)));
    *test = (struct sn_test){.equal = true, .bound = 1};
    if (!*sign && find_outcome(name, &test->bound)) {
        return NULL;
    }
    g_autofree char *known = sn_find_trial_column(name, measures, &test->column);
    if (known) {
        return g_strdup_printf("there is no column '%.60s'; name an outcome, such as settled, or test one of: %s", name,
                               known);
    }
    if (!*sign) {
        return test->column >= SN_COLUMN_MEASURES && measures[test->column - SN_COLUMN_MEASURES].yes_no
                   ? NULL
                   : g_strdup_printf("%s is no yes or no; write a test, such as '%s<1'", name, name);
    }
    test->below = *relation == '<' || *relation == '!';
    test->above = *relation == '>' || *relation == '!';
    test->equal = strchr(relation, '=') && *relation != '!';
    if (!g_strv_contains((const char *[]){"<", "<=", "=", "==", "!=", ">=", ">", NULL}, relation)) {
        return g_strdup("compare with <, <=, =, !=, >= or >");
    }
    if (test->column == SN_COLUMN_OUTCOME) {
        return find_outcome(bound, &test->bound) && test->below == test->above
                   ? NULL
                   : g_strdup("compare outcome by = or != with settled, oscillating, fluctuating, diverging or "
                              "not-settled");
    }
    return sn_parse_number(bound, &test->bound)
               ? NULL
               : g_strdup_printf("compare %s with a number, and join tests with 'and'", name);
}

char *sn_criterion_parse(sn_criterion *criterion, const char *text, const sn_measure *measures)
{
    g_auto(GStrv) parts = g_strsplit(text, " and ", -1);
    criterion->count = g_strv_length(parts);
    if (criterion->count < 1 || criterion->count > SN_MAX_TESTS) {
        return g_strdup_printf("give 1 to %d tests, such as 'settled and rms_error_db<1'", SN_MAX_TESTS);
    }
    char *remedy = NULL;
    for (size_t i = 0; i < criterion->count && !remedy; i++) {
        remedy = parse_test(&criterion->tests[i], parts[i], measures);
    }
    return remedy;
}

const char *sn_usable_criterion(const char *usual, const sn_measure *measures)
{
    g_autofree char *remedy = usual ? sn_criterion_parse(&(sn_criterion){0}, usual, measures) : NULL;
    return usual && !remedy ? usual : "settled";
}

bool sn_criterion_met(const sn_criterion *criterion, const sn_trial_row *row)
{
    const bool diverged = row->values[SN_COLUMN_OUTCOME] == SN_DIVERGING;
    bool met = true;
    for (const struct sn_test *test = criterion->tests; test < criterion->tests + criterion->count; test++) {
        const double value = row->values[test->column];
        met &= (test->below && value < test->bound) || (test->equal && value == test->bound) ||
               (test->above && value > test->bound);
        met &= !diverged || test->column == SN_COLUMN_OUTCOME || test->column == SN_COLUMN_GROWTH;
    }
    return met;
}

bool sn_criterion_can_wait(const sn_criterion *criterion, int32_t slots)
{
    const int32_t judged = slots - slots / 4; /* a trial that is on its goal from here on counts as settled */
    bool can = true;
    for (const struct sn_test *test = criterion->tests; test < criterion->tests + criterion->count; test++) {
        can &= test->column != SN_COLUMN_SETTLED_SLOT || test->above || test->bound > judged;
    }
    return can;
}
