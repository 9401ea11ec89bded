"""Gymnasium environments. Each takes the keywords of `sirnet.learning.Task`. An episode is cut off at the last slot."""
from __future__ import annotations

from typing import Any, Optional

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from ._scenario import Scenario
from .errors import InputError
from .learning import LARGEST_FEATURE, Task


def spaces(task: Task) -> tuple[Box, Box]:
    """Of one agent's observations and actions."""
    return Box(-LARGEST_FEATURE, LARGEST_FEATURE, (task.observation_size,)), Box(-1, 1, (task.action_size,))


class Env(gymnasium.Env):
    """One trial at a time, with one agent for all its nodes."""

    def __init__(self, scenario: Scenario, **options: Any) -> None:
        if options.get("per_node"):
            raise InputError("per_node makes several agents; use sirnet.gym.VectorEnv")
        self.task = Task(scenario, 1, **options)
        self.observation_space, self.action_space = spaces(self.task)

    def reset(self, *, seed: Optional[int] = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        return self.task.reset(seed)[0], {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        observations, rewards, done = self.task.step(action)
        return observations[0], float(rewards[0]), False, done, {}

    def close(self) -> None:
        self.task.env.close()


class VectorEnv(gymnasium.vector.VectorEnv):
    """Many trials in step. All end together, and the step after that resets them."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, scenario: Scenario, trials: int, **options: Any) -> None:
        self.task = Task(scenario, trials, **options)
        self.num_envs = self.task.agents
        self.single_observation_space, self.single_action_space = spaces(self.task)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._done = False

    def reset(self, *, seed: Optional[int] = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._done = False
        return self.task.reset(seed), {}

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        if self._done:
            observations, rewards = self.reset()[0], np.zeros(self.num_envs)
        else:
            observations, rewards, self._done = self.task.step(actions)
        return observations, rewards, np.zeros(self.num_envs, bool), np.full(self.num_envs, self._done), {}

    def close_extras(self, **_: Any) -> None:
        self.task.env.close()


gymnasium.register("sirnet/Network-v0", entry_point=Env)
