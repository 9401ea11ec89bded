/* The Python package's tests are pytest's, a file to each test here. */
#include "support/page.h"
#include "support/random_scenario.h"

TestSuite(python, .timeout = 300);

static void run_pytest(const char *topic)
{
    const sn_ran ran = sn_shell(
        "python3 -m pytest -q -rs --tb=short -p no:cacheprovider --basetemp=pytest '%s/tests/python/test_%s.py'",
        SN_SOURCE_DIR, topic);
    cr_assert_eq(ran.status, 0, "%s%s", ran.out + SN_MAX((long)strlen(ran.out) - 6000, 0), ran.err);
    const char *skipped = strstr(ran.out, "SKIPPED");
    fputs(skipped ? skipped : "", stderr);
}

Test(python, random_scenarios_give_the_commands_bits)
{
    for (uint32_t seed = 0; seed < 24; seed++) {
        sn_write(sn_textf("random-%u.yaml", seed), sn_random_scenario(seed));
    }
    run_pytest("random");
}

Test(python, studies)
{
    run_pytest("studies");
}

Test(python, tables)
{
    run_pytest("tables");
}

Test(python, functions_as_rules)
{
    run_pytest("functions");
}

Test(python, environment)
{
    run_pytest("env");
}

Test(python, environment_of_carriers_and_complex_states)
{
    run_pytest("env_models");
}

Test(python, adapters)
{
    run_pytest("adapters");
}

Test(python, scripts_and_the_linear_model)
{
    run_pytest("scripts");
}

Test(python, the_worst_case)
{
    run_pytest("worst");
}

Test(python, the_guide_to_the_worst_case_runs)
{
    sn_run_page("docs/worst-case.md");
}

Test(python, formula_states_follow_numpy)
{
    run_pytest("formula_state");
}

Test(python, guests)
{
    run_pytest("guests");
}

Test(python, executors)
{
    run_pytest("executors");
}

Test(python, memory)
{
    run_pytest("memory");
}

Test(python, installing)
{
    run_pytest("installing");
}

Test(python, the_guide_runs)
{
    sn_run_page("docs/python.md");
}
