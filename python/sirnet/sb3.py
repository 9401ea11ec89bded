"""An environment for Stable-Baselines3."""
from __future__ import annotations

from typing import Any, Optional

import numpy as np
from stable_baselines3.common import vec_env

from ._scenario import Scenario
from .gym import spaces
from .learning import Task


class VecEnv(vec_env.VecEnv):
    """Many trials in step. It takes the keywords of `sirnet.learning.Task`."""

    render_mode = None

    def __init__(self, scenario: Scenario, trials: int, **options: Any) -> None:
        self.task = Task(scenario, trials, **options)
        self._actions: Optional[np.ndarray] = None
        super().__init__(self.task.agents, *spaces(self.task))

    def reset(self) -> np.ndarray:
        seed = self._seeds[0]
        self._reset_seeds()
        return self.task.reset(seed)

    def step_async(self, actions: np.ndarray) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict[str, Any]]]:
        observations, rewards, done = self.task.step(self._actions)
        infos = [{"terminal_observation": last, "TimeLimit.truncated": True} if done else {} for last in observations]
        if done:
            observations = self.task.reset()
        return observations, rewards.astype(np.float32), np.full(self.num_envs, done), infos

    def close(self) -> None:
        self.task.env.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self, attr_name, value)

    def env_method(self, method_name: str, *method_args: Any, indices: Any = None, **method_kwargs: Any) -> list[Any]:
        """The agents share one task, so its method is called once."""
        returned = getattr(self.task, method_name)(*method_args, **method_kwargs)
        return [returned for _ in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
