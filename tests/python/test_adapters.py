"""Gymnasium and Stable-Baselines3 are not in Debian, so these run only where they have been installed."""
import numpy as np
import pytest

import sirnet
from helpers import FOUR, PAIR, ROOT
from sirnet.learning import Task

SHORT = {"slots": 5, "links.loss": 0.3, "links.report_noise_db": 1}


def test_actions_rewards_and_features_are_as_documented():
    start = {"start.power_w": 0.1, "network.max_power_w": 0.8}
    rewards = {"target": -np.log10(2 / (4 / 3)), "outage": -1, "rate": np.log2(7 / 3), "sum-rate": 2 * np.log2(7 / 3)}
    for name, expected in rewards.items():
        for action, value in (("step", 1), ("level", -0.5)):
            task = Task(PAIR, 3, set=start, features=["p"], action=action, reward=name, per_node=True)
            task.reset()
            observed, reward, _ = task.step(np.full((6, 1), value))
            np.testing.assert_allclose(observed, np.full((6, 1), np.log10(0.2)), rtol=1e-6)
            np.testing.assert_allclose(reward, np.full(6, expected))


def test_a_policy_becomes_a_rule():
    task = Task(PAIR, 1, features=["r"], per_node=True)
    np.testing.assert_allclose(sirnet.run(PAIR, rule=task.rule(lambda seen: seen / np.log10(2))).final, 0.4, rtol=1e-6)


@pytest.mark.parametrize("scenario, options", [
    (FOUR, {"set": SHORT, "neighbours": 2}),
    (ROOT / "examples" / "tour.yaml", {"set": {"slots": 5}, "reward": lambda seen, _: seen["v"]}),
])
def test_gymnasiums_checker_passes(scenario, options):
    gymnasium = pytest.importorskip("gymnasium")
    from gymnasium.utils.env_checker import check_env
    check_env(gymnasium.make("sirnet.gym:sirnet/Network-v0", scenario=scenario, **options).unwrapped)


def test_a_vector_env_resets_on_the_step_after_the_last():
    gymnasium = pytest.importorskip("gymnasium")
    from sirnet.gym import VectorEnv
    env = gymnasium.wrappers.vector.RecordEpisodeStatistics(VectorEnv(FOUR, 3, set=SHORT, per_node=True))
    assert env.reset(seed=1)[0] in env.observation_space
    steps = [env.step(env.action_space.sample()) for _ in range(11)]
    assert [step[3].all() for step in steps] == [False] * 4 + [True] + [False] * 5 + [True]
    assert (steps[10][4]["episode"]["l"] == np.full(12, 5)).all()


def test_stable_baselines_checks_it_and_learns_from_it():
    baselines = pytest.importorskip("stable_baselines3")
    from stable_baselines3.common.env_checker import check_env
    from sirnet.gym import Env
    from sirnet.sb3 import VecEnv
    check_env(Env(FOUR, set=SHORT))
    env = VecEnv(FOUR, 4, set=SHORT, per_node=True)
    model = baselines.PPO("MlpPolicy", env, n_steps=8, n_epochs=1, seed=0).learn(256)
    rule = env.task.rule(lambda features: model.predict(features, deterministic=True)[0])
    assert sirnet.run(FOUR, set=SHORT, rule=rule).summary["slots"] == 5
