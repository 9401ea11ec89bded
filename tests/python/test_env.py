import subprocess
import sys

import numpy as np
import pytest

import sirnet
from helpers import FOUR, ROOT, unless_sanitized

NODES = 6
FADING = {"model": "power-control", "slots": 30, "slot_ms": 10, "stop": "never", "measure": {"baseline_drops": 0},
          "network": {"layout": {"name": "pairs", "pairs": NODES}, "fading": {"name": "rayleigh", "doppler_hz": 10}}}
LINKS = [{}, {"delay": 3}, {"delay": {"uniform": [0, 5]}, "loss": 0.6}, {"delay": 1, "loss": 0.5, "per": "sender"}]


def episode(env, rule):
    seen, done = env.reset(), False
    history = [seen]
    while not done:
        seen, _, done = env.step(*rule(seen))
        history.append(seen)
    return history


def wandering(seen):
    return 0.01 * (2 + np.sin(seen["slot"] + seen["node"] + seen["trial"])), 1000 * seen["trial"] + seen["node"]


def of_sender(history, name, seen):
    """Each neighbour's own value in the slot in which it sent its message."""
    sent_in = (seen["slot"][..., None] - seen["neighbour_age"]).astype(int)
    trial = np.arange(len(sent_in))[:, None, None]
    return np.array([past[name] for past in history])[sent_in, trial, seen["neighbour"]]


@pytest.mark.parametrize("trials", [1, 70])
@pytest.mark.parametrize("links", LINKS)
def test_all_the_neighbours_make_up_the_interference_that_a_node_sees(links, trials):
    env = sirnet.Env(FADING, trials, set={"links": links}, neighbours=NODES - 1)
    history = episode(env, wandering)
    for seen in history:
        heard = seen["noise"] + (seen["neighbour_gain"] * seen["neighbour_output"]).sum(axis=2)
        np.testing.assert_allclose(heard, seen["interference"], rtol=1e-6)
        np.testing.assert_array_equal(seen["neighbour_output"], of_sender(history, "p", seen))
    assert (history[-1]["neighbour_age"].max() > 0) == bool(links)


@pytest.mark.parametrize("links", LINKS)
def test_sent_values_travel_with_the_outputs(links):
    def rule(seen):
        return wandering(seen)[0], np.stack([wandering(seen)[0], -wandering(seen)[0]], axis=-1)

    env = sirnet.Env(FADING, 9, set={"links": links, "schedule": "random", "start.power_w": 0.1}, neighbours=3, sends=2)
    for seen in episode(env, rule):
        expected = np.where(seen["neighbour_output"] == 0.1, 0, seen["neighbour_output"])
        np.testing.assert_array_equal(seen["neighbour_sent"], np.stack([expected, -expected], axis=-1))


def test_a_late_report_hides_the_present_gains():
    prompt, late = (episode(sirnet.Env(FADING, 9, set={"links.report_delay": delay}, neighbours=2), wandering)
                    for delay in (0, 3))
    for slot, seen in enumerate(late):
        np.testing.assert_array_equal(seen["neighbour_gain"], prompt[max(slot - 3, 0)]["neighbour_gain"])


def test_neighbours_are_the_strongest_by_mean_gain():
    seen = sirnet.Env(FOUR, 1, neighbours=4).reset()
    assert seen["neighbour"][0].tolist() == [[3, 2, 1, -1], [0, 2, 3, -1], [0, 1, 3, -1], [0, 1, 2, -1]]
    assert seen["neighbour_gain"][0, 0].tolist() == [0.3, 0.2, 0.1, 0]
    faded, still = (sirnet.Env(FADING, 9, set=settings, neighbours=3).reset()
                    for settings in ({}, {"network.fading": "none"}))
    np.testing.assert_array_equal(faded["neighbour"], still["neighbour"])
    assert (np.diff(still["neighbour_gain"]) <= 0).all() and (np.diff(faded["neighbour_gain"]) > 0).any()


def test_a_neurons_neighbours_make_up_its_field():
    patterns = np.where(np.random.default_rng(0).random((2, 80)) < 0.5, -1, 1)
    scenario = {"model": "sir-network", "network": {"hebb": {"prototypes": patterns}},
                "start": {"state": np.linspace(-1, 1, 80)}}
    seen = sirnet.Env(scenario, 1, neighbours=79).reset()
    np.testing.assert_allclose(seen["bias"] + (seen["neighbour_gain"] * seen["neighbour_output"]).sum(axis=2),
                               seen["field"], atol=1e-12)


def test_threads_and_neighbours_change_no_result_and_a_run_shows_a_rule_the_same():
    def rule(seen):
        return 0.01 + 0.5 * seen["neighbour_sent"].mean(axis=2), seen["p"]

    settings, prints = {"links": LINKS[2], "trials": 700, "slots": 8}, set()
    for threads in (1, 2):
        env = sirnet.Env(FADING, set=settings, neighbours=2, threads=threads)
        episode(env, rule)
        prints.add(env.result().fingerprint)
    assert prints == {sirnet.run(FADING, set=settings, rule=rule, neighbours=2).fingerprint}
    env = sirnet.Env(FADING, set={"trials": 9}, neighbours=2)
    episode(env, lambda seen: [seen["answer"]])
    assert env.result().fingerprint == sirnet.run(FADING, set={"trials": 9}).fingerprint


def test_the_truth_is_not_what_a_node_sees():
    env = sirnet.Env(FOUR, 2, set={"links.delay": 4}, observe=["sir"], truths=["sir", "rate"])
    before = env.reset()
    seen, truth, _ = env.step(0.002)
    assert list(seen) == ["sir"] and seen["sir"][0, 0] == pytest.approx(2 * before["sir"][0, 0])
    assert truth["sir"][0, 0] == pytest.approx(2 / 1.3) and truth["rate"][0, 0] == pytest.approx(np.log2(1 + 2 / 1.3))
    with pytest.raises(sirnet.InputError, match="have none"):
        env.step(0.002, send=1)


def test_the_truth_in_decibels_has_the_bits_of_the_trace():
    settings = {"trials": 67, "slots": 3, "record.trials": 67, "record.every": 1, "network.layout.pairs": 5}
    trace = sirnet.run(FADING, set=settings).trace
    env = sirnet.Env(FADING, set=settings)
    _, truth, _ = env.step(env.reset()["answer"])
    for name in ("sir", "sir_db", "target_sir_db"):
        assert truth[name].tobytes() == trace[name][trace["slot"] == 1].tobytes()
    assert truth["sir_db"] == pytest.approx(10 * np.log10(truth["sir"]))


@unless_sanitized
def test_the_training_example_runs():
    printed = subprocess.check_output([sys.executable, ROOT / "examples" / "python" / "train.py", "2"], text=True)
    assert "Generation 1" in printed and "learned - fm" in printed


def test_neighbours_show_their_prices_and_faded_gains_where_the_goal_is_rate():
    gains = np.random.default_rng(1).exponential(size=(5, 5))
    network = {"gains": gains, "fading": "rayleigh", "noise_w": 0.1, "max_power_w": 1}
    seen = sirnet.Env({"model": "power-control", "rule": "pricing", "network": network}, trials=2, neighbours=4).reset()
    senders = seen["neighbour"]
    np.testing.assert_array_equal(senders[0], np.argsort(-gains * (1 - np.eye(5)))[:, :4])
    np.testing.assert_array_equal(seen["neighbour_output"][1], seen["price"][1][senders[1]])
    np.testing.assert_allclose(0.1 + seen["neighbour_gain"].sum(2), seen["interference"], rtol=1e-12)
