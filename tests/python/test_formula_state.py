"""A formula's states, against the same rules in NumPy."""
import numpy as np
import pytest

import sirnet
from helpers import FOUR, PAIR, command

PI = {"formula": "p * exp(kp * (log(r) - last) + ki * log(r)) * exp(kq * sum)", "kp": 0.1, "ki": 0.2, "kq": 0.01,
      "state": {"last": {"start": "log(r)", "next": "log(r)"}, "sum": {"next": "sum + log(r)"}}}
# Holt's predictor. The trend's formula reads the level from before the update.
PREDICTOR = {"formula": "max(level + trend + k * (needed - level - trend), p / 2)", "k": 0.5,
             "state": {"level": {"start": "needed", "next": "level + trend + k * (needed - level - trend)"},
                       "trend": {"start": 0, "next": "trend + 0.1 * (needed - level - trend)"}}}
DRAWING = {"formula": "p * r^mix", "state": {"mix": {"start": "uniform()", "next": "(mix + uniform()) / 2"}}}
LOSSY = {"links": {"delay": {"uniform": [0, 3]}, "loss": 0.25}, "trials": 77, "slots": 24}
CARRIERS = {"model": "power-control", "slots": 12, "trials": 9,
            "network": {"random": "gaussian", "links": 5, "carriers": 3, "max_power_w": 100}}


def remembering(starts, step):
    """`step` gives the answer and the next states, which a node keeps only when it fires."""
    def rule(seen):
        fired = seen.memory.get("fired", False)
        kept = np.where(fired, seen.memory.get("kept", 0), np.broadcast_arrays(*starts(seen)))
        answer, *after = step(seen, *kept)
        seen.memory.update(fired=fired | seen["fires"], kept=np.where(seen["fires"], after, kept))
        return answer

    return rule


def pi_step(seen, last, total):
    error = np.log(seen["r"])
    return seen["p"] * np.exp(0.1 * (error - last) + 0.2 * error + 0.01 * total), error, total + error


def predictor_step(seen, level, trend):
    miss = seen["needed"] - level - trend
    return np.maximum(level + trend + miss / 2, seen["p"] / 2), level + trend + miss / 2, trend + miss / 10


@pytest.mark.parametrize("schedule", ["sync", "random", "shuffle", "round-robin"])
@pytest.mark.parametrize("links", [{}, {**LOSSY["links"], "report_delay": 1}])
@pytest.mark.parametrize("formula, function", [
    (PI, remembering(lambda seen: (np.log(seen["r"]), 0), pi_step)),
    (PREDICTOR, remembering(lambda seen: (seen["needed"], 0), predictor_step)),
])
def test_a_controller_and_a_predictor_follow_numpy(formula, function, links, schedule):
    settings = {**LOSSY, "links": links, "schedule": schedule, "stop": "never"}
    np.testing.assert_allclose(sirnet.run(FOUR, set={**settings, "rule": formula}).final,
                               sirnet.run(FOUR, set=settings, rule=function).final, rtol=1e-11)


@pytest.mark.parametrize("rule", [PI, DRAWING])
def test_every_placement_and_the_saved_scenario_give_one_result(rule, tmp_path):
    settings = {**LOSSY, "schedule": "random", "rule": rule}
    local = sirnet.run(FOUR, set=settings)
    local.save(tmp_path / "run")
    assert local.summary["formula_state"].keys() == rule["state"].keys()
    for processes in (2, 4):
        assert sirnet.run(FOUR, set=settings, processes=processes).fingerprint == local.fingerprint
    assert command("run", tmp_path / "run" / "scenario.yaml", "--threads=1")["fingerprint"] == local.fingerprint


def test_a_live_run_replays(tmp_path):
    sirnet.run(FOUR, set={"rule": PI, "slots": 1}).save(tmp_path / "run")
    live = command("run", tmp_path / "run" / "scenario.yaml", "--set=schedule=free", "--set=slots=20",
                   "--out", tmp_path / "live")
    assert command("replay", tmp_path / "live")["fingerprint"] == live["fingerprint"]


def test_a_random_start_is_drawn_once_and_apart_from_other_draws():
    rule = {"formula": "1 + uniform() - mine", "state": {"mine": {"start": "uniform()", "next": "mine"}}}
    final = sirnet.run(PAIR, set={"rule": rule, "slots": 1, "trials": 2000}).final
    assert final.var() == pytest.approx(1 / 6, rel=0.1)
    early, late = (sirnet.run(PAIR, set={"rule": {**rule, "formula": "mine"}, "slots": last}).final for last in (1, 9))
    np.testing.assert_array_equal(early, late)


def test_a_pause_is_not_taken_for_rest():
    rule = {"formula": "if(count < 60, p, needed)", "state": {"count": {"next": "count + 1"}}}
    result = sirnet.run(PAIR, set={"rule": rule, "slots": 200})
    np.testing.assert_allclose(result.final, 0.4)
    assert result.summary["outcome"] == "settled" and result.summary["settled_slot"] > 60


def test_a_state_that_is_no_number_ends_the_trial():
    rule = {"formula": "needed", "state": {"left": {"start": 3, "next": "left - 1 + 0 * sqrt(left)"}}}
    result = sirnet.run(PAIR, set={"rule": rule})
    assert result.summary["outcome"] == "diverging" and result.trials["slots"][0] == 5


def test_each_carrier_has_its_own_states_and_the_price_reads_them():
    """A state that holds the node's own last answer is its power, since the budget is never reached."""
    def final(power, **more):
        answer = f"gain / (1 + gain + cost + {power})"
        state = {"state": {"mine": {"start": "p", "next": answer}}} if more else {}
        return sirnet.run(CARRIERS, set={"rule": {"formula": answer, "send": f"{power} / 9", **state}}).final

    assert np.ptp(final("p"), axis=2).min() > 0
    np.testing.assert_array_equal(final("mine", state=True), final("p"))


def test_neurons_keep_states_too():
    neurons = {"model": "sir-network", "network": {"weights": [[0, 0.3], [0.3, 0]], "a": 1}, "slots": 10}
    rule = {"formula": "b", "state": {"older": {"next": "b"}, "b": {"start": 1, "next": "older + b"}}}
    assert sirnet.run(neurons, set={"rule": rule}).final.tolist() == [[55, 55]]  # Fibonacci's


def test_a_sweep_varies_a_start_and_leaves_the_states_out_of_other_rules():
    rule = {"formula": "needed * share", "state": {"share": {"start": "first", "next": "share"}}, "first": 1}
    table = sirnet.sweep(PAIR, set={"rule": rule}, vary={"rule.first": [1, 0.5]}).table
    assert table["success_share"].tolist() == [1, 0]
    table = sirnet.sweep({**PAIR, "rule": {**rule, "first": 0.5}}, vary={"rule": ["fm", "formula"]}).table
    assert table["success_share"].tolist() == [1, 0]


def test_a_parameter_may_be_called_state():
    np.testing.assert_allclose(sirnet.run(PAIR, set={"rule": {"formula": "state", "state": 2}}).final, 2)


@pytest.mark.parametrize("state, message", [
    ({"s": {"start": 1}}, "rule.state.s.next is missing"),
    ({"s": 1}, "rule.state.s.next is missing"),
    ({"s": {"next": "s", "strat": 1}}, "did you mean 'rule.state.s.start'"),
    ({"s": {"next": "s +"}}, "rule.state.s.next, column 4"),
    ({"s": {"next": "s * b"}}, "'b' has no value"),
    ({"s": {"next": "s", "start": "s"}}, "a start cannot use a state"),
    ({"k": {"next": 1}}, "k is one of its states"),
    *(({name: {"next": 1}}, "cannot name a state") for name in ("sir", "exp", "and", "2", "a b", "a+b")),
    ({f"s{i}": {"next": 1} for i in range(9)}, "may have 8 states"),
    ({f"s{i}": {"next": "+".join("p" * 100)} for i in range(3)}, "may have 512 operations"),
])
def test_faults_are_named(state, message):
    with pytest.raises(sirnet.InputError, match=message):
        sirnet.check(PAIR, set={"rule": {"formula": "needed * k", "k": 1, "state": state}})
