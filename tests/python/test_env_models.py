"""The environment where a state is not one real number, or the messages are prices."""
import numpy as np
import pytest

import sirnet
from sirnet.learning import Task

LINKS = 5
LATE = {"delay": {"uniform": [0, 3]}, "loss": 0.3}
FADING = {"layout": {"name": "pairs", "pairs": LINKS}, "fading": {"correlation": 0.6}}
NETWORKS = [FADING, {"layout": FADING["layout"]}, {"random": "gaussian", "links": LINKS},
            {"gains": np.eye(LINKS) + np.random.default_rng(0).random((LINKS, LINKS)), "noise_w": 0.1}]


def rates(network, carriers, rule="waterfilling", links=None):
    return {"model": "power-control", "rule": rule, "slots": 8, "links": links or {},
            "network": {**network, "carriers": carriers, "max_power_w": 1}}


def episode(env):
    history, done = [env.reset()], False
    while not done:
        seen, _, done = env.step(history[-1]["answer"])
        history.append(seen)
    return history


@pytest.mark.parametrize("links", [{}, {"delay": 2}, LATE])
@pytest.mark.parametrize("carriers, trials", [(1, 9), (3, 1), (3, 9)])
@pytest.mark.parametrize("network", NETWORKS)
def test_the_neighbours_make_up_each_carriers_interference(network, carriers, trials, links):
    for seen in episode(sirnet.Env(rates(network, carriers, links=links), trials, neighbours=LINKS - 1)):
        assert seen["p"].shape == seen["state"].shape
        np.testing.assert_allclose(seen["noise"] + (seen["neighbour_gain"] * seen["neighbour_output"]).sum(axis=2),
                                   seen["interference"], rtol=1e-6)


def test_carriers_have_the_neighbours_of_their_mean_gain_and_a_late_report_hides_their_fading():
    prompt, late, still = (episode(sirnet.Env(rates(network, 3, links=links), 9, neighbours=2))
                           for network, links in ((FADING, {}), (FADING, {"report_delay": 3}), (NETWORKS[1], {})))
    np.testing.assert_array_equal(prompt[0]["neighbour"], still[0]["neighbour"])
    for slot, seen in enumerate(late):
        np.testing.assert_array_equal(seen["neighbour_gain"], prompt[max(slot - 3, 0)]["neighbour_gain"])


@pytest.mark.parametrize("links", [{}, {"delay": 2}, LATE])
def test_a_neighbours_output_is_its_price_if_the_rule_sends_one(links):
    history = episode(sirnet.Env(rates(FADING, 3, "pricing", links), 9, neighbours=2))
    prices = np.array([seen["price"] for seen in history])
    for slot, seen in enumerate(history):
        sent_in = slot - seen["neighbour_age"].astype(int)
        np.testing.assert_array_equal(seen["neighbour_output"],
                                      prices[sent_in, np.arange(9)[:, None, None], seen["neighbour"]])


def test_the_rate_has_every_carrier_and_the_gap_and_a_learner_gets_it():
    scenario = rates({**FADING, "rate": {"gap_db": 10}}, 3)
    env = sirnet.Env(scenario, 2)
    seen, truth, _ = env.step(env.reset()["answer"])
    np.testing.assert_allclose(truth["rate"], np.log2(1 + seen["sir"] / 10).sum(axis=2))
    task = Task(scenario, 2, neighbours=2)
    observations, rewards, _ = task.step(np.zeros((2, LINKS * 3)))
    assert observations.shape == (2, task.observation_size) and (rewards > 0).all()


@pytest.mark.parametrize("links", [{}, LATE])
def test_complex_neighbours_have_complex_weights_and_outputs(links):
    weights = np.array([[0, 0.1, 0.3j], [0.2 - 0.2j, 0, 0.25], [-0.1j, 0, 0]])
    scenario = {"model": "complex-memory", "slots": 8, "network": {"a": weights, "b": 0, "input": np.full(3, 0.1j)},
                "links": links, "start": {"state": np.array([1, 0.5j, -0.3 + 0.2j])}}
    for seen in episode(sirnet.Env(scenario, 9, neighbours=2)):
        assert seen["neighbour"][0].tolist() == [[2, 1], [0, 2], [0, -1]]
        assert seen["neighbour_gain"][0].tolist() == [[0.3j, 0.1], [0.2 - 0.2j, 0.25], [-0.1j, 0]]
        np.testing.assert_allclose((seen["neighbour_gain"] * seen["neighbour_output"]).sum(axis=2),
                                   seen["field"] + 1j * seen["field_im"] - 0.1j, atol=1e-14)
