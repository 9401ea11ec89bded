"""Trials in step, whose nodes take their next states from you."""
from __future__ import annotations

from typing import Any, Iterable, Mapping, Optional

import numpy as np

from ._function import Function, Rule
from ._library import Handle, lib, whole_number
from ._scenario import Plugins, Scenario, Source
from ._stepper import Stepper, env_options
from .errors import InputError
from .results import Result
from .seen import Seen

STEADY = ("node", "nodes", "pi", "trial", "neighbour")  # through an episode


def _chosen(what: str, names: Optional[Iterable[str]], known: list[str]) -> list[str]:
    chosen = known if names is None else [names] if isinstance(names, str) else list(dict.fromkeys(names))
    for name in chosen:
        if name not in known:
            raise InputError(f"{what} has {name!r}; choose from: {', '.join(known)}")
    return chosen


class Env:
    """Steps `trials` trials of a scenario together; by default, as many as the scenario has.

    What nodes see comes through the scenario's delay, loss and schedule. One thread at a time may use it.

    neighbours: how many of its strongest interferers each node knows.
    sends: how many values a node sends in `step`. By default it is one, and the arrays have no axis for it.
    price: a function of `seen` for the prices that links send, in place of those of the scenario's rule.
    observe, truths: the names to return. By default they are all; fewer are faster.
    """

    def __init__(self, scenario: Scenario, trials: Optional[int] = None, *, set: Optional[Mapping[str, Any]] = None,
                 neighbours: int = 0, sends: Optional[int] = None, observe: Optional[Iterable[str]] = None,
                 truths: Optional[Iterable[str]] = None, first_trial: int = 0, threads: Optional[int] = None,
                 price: Optional[Rule] = None, plugins: Plugins = ()) -> None:
        context, opened = Source.of(scenario, set, plugins).open()
        options = env_options(neighbours, sends, threads, first_trial)
        options.gives_prices = price is not None
        self._price = None if price is None else Function(price)
        pointer = lib.sirnet_env_new(opened, 0 if trials is None else whole_number("trials", trials, 1), options)
        stepper = Stepper(context, Handle(context.require(pointer), lib.sirnet_env_free), options)
        self._open: Optional[Stepper] = stepper
        self.trials, self.nodes = stepper.shape
        self._names = _chosen("observe", observe, stepper.names)
        self._truths = _chosen("truths", truths, stepper.truths)
        self._steady: dict[str, Any] = {}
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

    def _give_prices(self) -> None:
        if self._price:
            self._stepper.price(self._price.ask(self._stepper, self._memory))

    def _read(self, truths: list[str]) -> tuple[Seen, dict[str, np.ndarray]]:
        values, truth = self._stepper.read_many([name for name in self._names if name not in self._steady], truths)
        return Seen(self._names, {**self._steady, **values}.__getitem__, self._memory), truth

    def reset(self) -> Seen:
        """Starts the next trials, and returns what their nodes see in slot 0."""
        stepper = self._stepper
        stepper.context.succeed(lib.sirnet_env_reset(stepper.handle))
        self._memory = {}
        self._give_prices()
        self._steady = {name: stepper.read(name) for name in self._names
                        if name in (*STEADY, "neighbour_sent") or name not in stepper.quantities}
        for value in self._steady.values():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False  # every slot shares it
        return self._read([])[0]

    def step(self, states: Any, send: Any = None) -> tuple[Seen, dict[str, np.ndarray], bool]:
        """Gives the nodes that fire their next states, and perhaps values to send, each as [trial, node].

        Returns what nodes then see, what is really so (for rewards, not for the policy), and whether they are done.
        """
        self._stepper.step(states, send)
        self._give_prices()
        if send is not None:
            self._steady.pop("neighbour_sent", None)
        return (*self._read(self._truths), self._stepper.done)

    def result(self) -> Result:
        """Once done: the results of these trials, as `run` gives them but with no trace."""
        return Result(self._stepper.context, lib.sirnet_env_result(self._stepper.handle))

    def close(self) -> None:
        self._open = None

    def __enter__(self) -> Env:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
