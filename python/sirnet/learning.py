"""An Env as a task for a learner: features in, actions from -1 to 1, and rewards. The adapters share it."""
from __future__ import annotations

from typing import Any, Callable, Iterable, Mapping, Optional, Union

import numpy as np

from ._scenario import Scenario
from .env import Env
from .errors import InputError
from .seen import Seen

Reward = Callable[[Seen, Mapping[str, np.ndarray]], np.ndarray]
Action = Callable[[Seen, np.ndarray], np.ndarray]

LARGEST_FEATURE = 1000.0
WORST_ERROR_DB = 100.0
# Powers, gains and ratios span many decades, so a learner gets their logarithms.
LOGARITHMIC = ("p", "r", "sir", "target", "needed", "interference", "gain", "p_reported", "noise", "p_min", "p_max",
               "neighbour_gain", "neighbour_output")

# Each gives [trial, node].
REWARDS: dict[str, Reward] = {
    "target": lambda _, truth: -np.fmin(np.abs(truth["sir_db"] - truth["target_sir_db"]), WORST_ERROR_DB) / 10,
    "outage": lambda _, truth: -1.0 * (truth["sir_db"] < truth["target_sir_db"]),
    "rate": lambda _, truth: truth["rate"],
    "sum-rate": lambda _, truth: truth["rate"].sum(axis=1, keepdims=True) + 0 * truth["rate"],
}


def _level(seen: Seen, action: np.ndarray) -> np.ndarray:
    if not np.isfinite(seen["p_max"]).all():
        raise InputError("the action 'level' needs a most power; give network.max_power_w, or use the action 'step'")
    return seen["p_min"] + (action + 1) / 2 * (seen["p_max"] - seen["p_min"])


ACTIONS: dict[str, Action] = {
    "step": lambda seen, action: seen["p"] * 2.0 ** action,  # up to 3 dB either way
    "level": _level,
    "state": lambda _, action: action,
}


def _named(what: str, choice: Any, table: Mapping[str, Any]) -> Any:
    if not callable(choice) and choice not in table:
        raise InputError(f"the {what} is {choice!r}; give a function, or one of: {', '.join(table)}")
    return choice if callable(choice) else table[choice]


class Task:
    """The keywords that every adapter takes. The others go to `Env`, such as `set` and `neighbours`.

    features: the names in `seen` that a node's policy gets. By default, a mobile's r, sir, p, gain and interference,
        or a neuron's state and field; and what it knows of its neighbours.
    action: a name in ACTIONS, or a function from `seen` and the actions to the next states.
    reward: a name in REWARDS, or a function from `seen` and `truth` to [trial, node]. By default it is the
        scenario's goal: "target" or "sum-rate".
    per_node: each node is an agent, and all share one policy. Otherwise one agent sees and moves all the nodes of a
        trial, and gets the mean of their rewards.
    """

    def __init__(self, scenario: Scenario, trials: int, *, features: Optional[Iterable[str]] = None,
                 action: Union[str, Action, None] = None, reward: Union[str, Reward, None] = None,
                 per_node: bool = False, **options: Any) -> None:
        self._scenario, self._options = scenario, options
        self.env = Env(scenario, trials, **options)
        self._seen = self.env.reset()
        self._is_radio = "p" in self._seen
        if not self._is_radio and not callable(reward):
            raise InputError("the named rewards are for power control; give a function of seen and truth")
        usual = ["r", "sir", "p", "gain", "interference"] if self._is_radio else ["state", "field", "field_im", "g"]
        usual += ["neighbour_gain", "neighbour_output", "neighbour_age"]
        self._features = [name for name in usual if name in self._seen] if features is None else list(features)
        self._action = _named("action", action or ("step" if self._is_radio else "state"), ACTIONS)
        self._reward = _named("reward", reward or ("sum-rate" if "weight" in self._seen else "target"), REWARDS)
        self._per_node = per_node
        self._is_fresh = True  # the reset above serves as the first
        self.agents = trials * self.env.nodes if per_node else trials
        self.observation_size = self._observe().shape[1]
        self.action_size = self._seen["state"].view(float).size // self.agents

    def features(self, seen: Seen) -> np.ndarray:
        """What the policy gets, as [trial, node, feature]."""
        columns = []
        for name in self._features:
            values = np.asarray(seen[name])
            values = values.view(float) if values.dtype == complex else values.astype(float)
            values = values if values.ndim else np.full(seen["fires"].shape, values)
            if self._is_radio and name in LOGARITHMIC:
                values = np.log10(np.clip(values, 1e-30, 1e30))
            columns.append(values.reshape(*seen["fires"].shape, -1))
        return np.nan_to_num(np.concatenate(columns, 2)).clip(-LARGEST_FEATURE, LARGEST_FEATURE).astype(np.float32)

    def _states(self, seen: Seen, actions: Any) -> np.ndarray:
        state = seen["state"]
        actions = np.clip(np.asarray(actions, float), -1, 1)
        if actions.size != state.view(float).size:
            raise InputError(f"the actions have shape {actions.shape}; give {self.action_size} for each agent")
        return self._action(seen, actions.ravel().view(state.dtype).reshape(state.shape))

    def _observe(self) -> np.ndarray:
        return self.features(self._seen).reshape(self.agents, -1)

    def reset(self, seed: Optional[int] = None) -> np.ndarray:
        """A seed takes the place of the scenario's, and starts its trials again from the first."""
        if seed is not None:
            self._options["set"] = {**(self._options.get("set") or {}), "seed": seed}
            self.env = Env(self._scenario, self.env.trials, **self._options)
        if seed is not None or not self._is_fresh:
            self._seen = self.env.reset()
        self._is_fresh = False
        return self._observe()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, bool]:
        """Gives each agent's observation and reward, and whether the episode is over."""
        self._is_fresh = False
        self._seen, truth, done = self.env.step(self._states(self._seen, actions))
        rewards = np.asarray(self._reward(self._seen, truth), float)
        if rewards.shape != self._seen["fires"].shape:
            raise InputError(f"the rewards have shape {rewards.shape}; give {self._seen['fires'].shape}")
        return self._observe(), rewards.reshape(self.agents, -1).mean(axis=1), done

    def rule(self, policy: Callable[[np.ndarray], Any]) -> Callable[[Seen], np.ndarray]:
        """A rule for `run` or `sweep`, from a trained function of [agent, feature] that gives the actions."""
        def learned(seen: Seen) -> np.ndarray:
            return self._states(seen, policy(self.features(seen).reshape(-1, self.observation_size)))

        return learned
