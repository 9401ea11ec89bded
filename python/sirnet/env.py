"""Trials in step, whose nodes take their next states from you."""
from __future__ import annotations

import ctypes
from typing import Any, Mapping, Optional

import numpy as np

from ._library import EnvOptions, Handle, lib, whole_number
from ._scenario import Plugins, Scenario, Source
from ._stepper import Stepper
from .errors import InputError
from .results import Result
from .seen import Seen


class Env:
    """Steps `trials` trials of a scenario together; by default, as many as the scenario has.

    What nodes see comes through the scenario's delay, loss and schedule. One thread at a time may use it.
    """

    def __init__(self, scenario: Scenario, trials: Optional[int] = None, *, set: Optional[Mapping[str, Any]] = None,
                 first_trial: int = 0, plugins: Plugins = ()) -> None:
        context, opened = Source.of(scenario, set, plugins).open()
        options = EnvOptions(ctypes.sizeof(EnvOptions), whole_number("first_trial", first_trial, 0))
        pointer = lib.sirnet_env_new(opened, 0 if trials is None else whole_number("trials", trials, 1), options)
        self._open: Optional[Stepper] = Stepper(context, Handle(context.require(pointer), lib.sirnet_env_free))
        self.trials, self.nodes = self._open.shape
        self._memory: dict[str, Any] = {}

    @property
    def _stepper(self) -> Stepper:
        if self._open is None:
            raise InputError("this environment is closed; make a new one")
        return self._open

    @property
    def slot(self) -> int:
        """The current slot; -1 before the first reset."""
        return self._stepper.slot

    def _seen(self) -> Seen:
        values = {name: self._stepper.read(name) for name in self._stepper.names}
        return Seen(self._stepper.names, values.__getitem__, self._memory)

    def reset(self) -> Seen:
        """Starts the next trials, and returns what their nodes see in slot 0."""
        self._stepper.context.succeed(lib.sirnet_env_reset(self._stepper.handle))
        self._memory = {}
        return self._seen()

    def step(self, states: Any) -> tuple[Seen, dict[str, np.ndarray], bool]:
        """Gives the nodes that fire their next states, as [trial, node].

        Returns what nodes then see, what is really so (for rewards, not for the policy), and whether they are done.
        """
        stepper = self._stepper
        stepper.step(states)
        return self._seen(), {name: stepper.truth(name) for name in stepper.truths}, stepper.done

    def result(self) -> Result:
        """Once done: the results of these trials, as `run` gives them but with no trace."""
        return Result(self._stepper.context, lib.sirnet_env_result(self._stepper.handle))

    def close(self) -> None:
        self._open = None

    def __enter__(self) -> Env:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
