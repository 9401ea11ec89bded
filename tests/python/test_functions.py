import os
import shlex
import threading
from functools import partial

import numpy as np
import pytest

import sirnet
from helpers import FOUR, LOSSY, PAIR, RATES, ROOT, attempt, averaging, fm


def random_links(seed):
    rng = np.random.default_rng(seed)
    return {"seed": seed, "trials": int(rng.integers(1, 150)), "slots": 120, "record.trials": 70,
            "rule.beta": rng.uniform(0.1, 0.5), "schedule": ["sync", "shuffle", "random", "round-robin"][seed % 4],
            "links": {"delay": {"uniform": [0, rng.integers(1, 6)]}, "loss": rng.uniform(0, 0.5),
                      "report_delay": rng.integers(0, 3), "report_loss": rng.uniform(0, 0.3)}}


@pytest.mark.parametrize("seed", range(8))
def test_fm_follows_the_built_in_rule(seed):
    settings = random_links(seed)
    built_in, ours = sirnet.run(FOUR, set=settings), sirnet.run(FOUR, set=settings, rule=fm)
    np.testing.assert_allclose(ours.trace["power_w"], built_in.trace["power_w"], rtol=1e-12)
    with sirnet.Env(FOUR, set=settings) as env:
        seen, done = env.reset(), False
        while not done:
            seen, _, done = env.step(fm(seen, seen["beta"]))
        np.testing.assert_allclose(env.result().final, built_in.final, rtol=1e-12)


def test_under_stale_interference_it_has_the_same_bits_for_any_number_of_trials():
    settings = {**LOSSY, "trials": 2500, "slots": 40}
    assert sirnet.run(FOUR, set=settings, rule=fm).fingerprint == sirnet.run(FOUR, set=settings).fingerprint


@pytest.mark.parametrize("example, settings", [("picture-memory", {}), ("tour", {"rule": "clip", "trials": 3}),
                                               ("knapsack", {"rule": "clip", "trials": 3}),
                                               ("papers/m-and-f", {})])
def test_every_model_takes_a_function(example, settings):
    path, settings = ROOT / "examples" / f"{example}.yaml", {**settings, "slots": 20}
    ours = sirnet.run(path, set=settings, rule=lambda seen: seen["answer"])
    np.testing.assert_array_equal(ours.final, sirnet.run(path, set=settings).final)


@pytest.mark.parametrize("settings", [{"trials": 1}, {"trials": 70, "network.carriers": 3, "schedule": "random"},
                                      {"trials": 9, "links": {"delay": {"uniform": [0, 2]}, "loss": 0.3,
                                                              "report_delay": 1}}])
def test_its_prices_act_as_a_formulas_do(settings):
    def rule(seen):
        return 1 / (1 / seen["p_max"] + seen["cost"])

    def price(seen, scale=1.0):
        return scale * seen["sir"] / (seen["signal"] + seen["interference"])

    expected, silent = sirnet.run(RATES, set=settings).final, {**settings, "rule.send": "0"}
    np.testing.assert_allclose(sirnet.run(RATES, set=silent, rule=rule, price=price).final, expected, rtol=1e-12)
    assert not np.allclose(sirnet.run(RATES, set={**silent, "rule.scale": 0}, rule=rule, price=price).final, expected)
    env = sirnet.Env(RATES, set=silent, price=price)
    seen, done = env.reset(), False
    while not done:
        seen, truth, done = env.step(rule(seen))
    np.testing.assert_allclose(env.result().final, expected, rtol=1e-12)
    np.testing.assert_array_equal(truth["rate"], truth["rate_bps_hz"])


@pytest.mark.parametrize("scenario, price, words", [(PAIR, fm, "sends no prices"),
                                                    (RATES, lambda seen: seen["cost"], "must wait"),
                                                    (RATES, lambda seen: np.nan, "NaN")])
def test_a_wrong_price_is_named(scenario, price, words):
    with pytest.raises(sirnet.InputError, match=words):
        sirnet.run(scenario, rule=lambda seen: seen["p"], price=price)


def test_memory_is_kept_by_trial_and_node_and_starts_afresh():
    def counting(seen):
        seen.memory["count"] = seen.memory.get("count", 0) + seen["fires"]
        return seen.memory["count"] + 100 * seen["trial"] + seen["node"] / 10

    final = sirnet.run(PAIR, set={"trials": 2500, "slots": 7}, rule=counting).final
    np.testing.assert_allclose(final, 7 + 100 * np.arange(2500)[:, None] + [0, 0.1])


def test_a_sweep_varies_its_parameters_and_sets_it_beside_other_rules():
    def named(seen, share=1.0):
        return fm(seen, share)

    ours = sirnet.sweep(FOUR, {"rule.share": [0.5, 1]}, set=LOSSY, rule=named)
    assert ours.fingerprint == sirnet.sweep(FOUR, {"rule.beta": [0.5, 1]}, set=LOSSY).fingerprint
    table = sirnet.sweep(FOUR, {"rule": ["fm", named, averaging]}, set=LOSSY).table
    assert list(table["rule"]) == ["fm", "named", "averaging"]
    assert table["settled_slot_mean"][0] == table["settled_slot_mean"][1] < table["settled_slot_mean"][2]


def test_a_limit_finds_its_parameter():
    found = sirnet.limit(PAIR, {"rule.gain": (0.1, 2)}, set={"start.power_w": [0.39, 0.41]}, max_doublings=1,
                         tolerance=0.02, rule=lambda seen, gain: fm(seen, gain))
    assert found.summary["limit"]["value"] == pytest.approx(4 / 3, rel=0.03)


def test_a_symmetric_start_does_not_hide_its_limit():
    """Equal powers converge for any beta below 4, but unequal ones only below 2 / (1 + rho)."""
    found = sirnet.limit(PAIR, {"rule.beta": (0.5, 3)}, set={"slots": 200}, max_doublings=0, tolerance=0.05, rule=fm)
    assert found.summary["limit"]["value"] == pytest.approx(4 / 3, rel=0.06)


def test_a_saved_run_says_that_it_cannot_replay_and_claims_no_theory():
    result = sirnet.run(PAIR, rule=averaging)
    assert result.summary["rule"] == "function" and "beta_limit" in sirnet.check(PAIR)["exact"]
    assert result.summary["exact"].get("beta_limit") is None
    result.save("saved")
    for words in (["replay", "saved"], ["run", "saved/scenario.yaml"]):
        ran = attempt(*words)
        assert ran.returncode == 2 and "cannot be run or replayed" in ran.stderr
    assert sirnet.run("saved/scenario.yaml", rule=averaging).fingerprint == result.fingerprint


@pytest.mark.parametrize("rule, words", [
    (lambda seen: seen["p"][0], r"shape \(2,\); give \(3, 2\)"),
    (lambda seen: seen["p"].T, r"shape \(2, 3\)"),
    (lambda seen: seen["p"] * np.nan, "NaN, in slot 0"),
    (lambda seen: seen["p"] * 1j, "complex"),
    (lambda seen: None, "None"),
    (lambda seen, gain: 1, "rule.gain"),
    (lambda seen: seen.memory.setdefault("old", seen)["p" if seen["slot"][0, 0] == 0 else "sir"], "has passed"),
    (lambda seen, decay=0.5: 1, "rule.decay means something else"),
    (lambda seen, state=0.5: 1, "rule.state means something else"),
    (lambda seen: seen["p"] * (np.nan if seen["slot"][0, 0] == 2 else 2), "NaN, in slot 2"),
    ("fm", "give a function"),
])
def test_a_wrong_rule_is_named(rule, words):
    with pytest.raises(sirnet.InputError, match=words):
        sirnet.run(PAIR, set={"trials": 3}, rule=rule)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_rule_that_runs_away_to_nan_diverges_as_its_formula_does():
    def rule(seen, beta=1.0):
        return seen["p"] * (1 - beta + beta * seen["r"])

    vary, settings = {"rule.beta": [0.5, 3]}, {"trials": 70, "links.loss": 0.1, "slots": 200}
    ours = sirnet.sweep(PAIR, vary, set=settings, rule=rule).trials
    formula = sirnet.sweep(PAIR, vary, set={**settings, "rule.formula": "p * (1 - beta + beta * r)"}).trials
    assert list(ours["outcome"]) == list(formula["outcome"]) == ["settled"] * 70 + ["diverging"] * 70
    np.testing.assert_array_equal(ours["slots"][70:], formula["slots"][70:])


def test_an_argument_that_partial_binds_keeps_its_value():
    rules = [partial(fm, beta=0.25), partial(fm, beta=1)]
    ours = sirnet.sweep({**PAIR, "rule": {"name": "fm", "beta": 0.5}}, {"rule": rules}).table
    assert list(ours["rule"]) == ["fm", "fm-2"]
    expected = sirnet.sweep(PAIR, {"rule.beta": [0.25, 1]}).table
    np.testing.assert_array_equal(ours["settled_slot_mean"], expected["settled_slot_mean"])


def test_a_parameter_that_the_function_ignores_cannot_be_varied():
    with pytest.raises(sirnet.InputError, match="averaging does not use it"):
        sirnet.sweep(PAIR, {"rule.beta": [0.5, 3]}, rule=averaging)
    with pytest.raises(sirnet.InputError, match="averaging does not use it"):
        sirnet.limit(PAIR, {"rule.beta": (0.5, 3)}, rule=averaging)
    uneven = {"slots": 100, "start.power_w": [1, 2]}
    for rule in (lambda seen: seen["answer"], lambda seen: fm(seen, seen["beta"])):
        table = sirnet.sweep(PAIR, {"rule.beta": [0.5, 3]}, set=uneven, rule=rule).table
        assert list(table["success_share"]) == [1, 0]


def test_commands_are_suggested_only_where_they_can_run():
    swept = sirnet.sweep(PAIR, {"rule": [averaging, "fm"]}, set={"slots": 3})
    assert list(swept.table["failing_trial"]) == [0, 0] and swept.table["rerun"][0] == ""
    assert swept.text.count("sirnet run") == 1
    swept.save("swept")
    os.chdir("swept")
    assert attempt(*shlex.split(swept.table["rerun"][1])[1:]).returncode == 0
    found = sirnet.limit(PAIR, {"rule.beta": (0.5, 3)}, set={"slots": 60}, rule=fm, max_doublings=0, tolerance=0.2)
    assert found.summary["limit"]["hi"] and "sirnet run" not in found.text
    broken = sirnet.worst(PAIR, set={"links.report_delay": 1, "slots": 3}, rule=averaging)
    assert "sirnet run" not in broken.text and "with the same function" in broken.text


def test_a_mistyped_parameter_is_refused():
    with pytest.raises(sirnet.InputError, match="bta"):
        sirnet.run(PAIR, set={"rule.bta": 1}, rule=fm)


@pytest.mark.parametrize("error", [ZeroDivisionError("mine"), KeyboardInterrupt()])
def test_its_own_exception_comes_through_from_the_callers_thread(error):
    def failing(seen):
        assert threading.current_thread() is threading.main_thread()
        raise error

    with pytest.raises(type(error)) as caught:
        sirnet.sweep(PAIR, {"links.delay": [0, 1]}, rule=failing)
    assert caught.value is error and caught.traceback[-1].name == "failing"


def test_an_environment_names_its_misuse():
    env = sirnet.Env(PAIR, trials=3)
    with pytest.raises(sirnet.InputError, match="reset"):
        env.step(1.0)
    env.reset()
    with pytest.raises(sirnet.InputError, match="shape"):
        env.step(np.ones((2, 3)))
    with pytest.raises(sirnet.InputError, match="NaN"):
        env.step(np.full((3, 2), np.nan))
    env.close()
    with pytest.raises(sirnet.InputError, match="closed"):
        env.step(1.0)
