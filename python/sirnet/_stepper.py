"""Reads and steps a sirnet_env, for both Env and a rule that is a function."""
from __future__ import annotations

import ctypes
from typing import Any, Optional, Sequence

import numpy as np

from ._library import Context, EnvArray, EnvOptions, encode, from_texts, lib, whole_number
from .errors import InputError

WHOLE_STATES = ("state", "answer")
TYPES = {"fires": bool, "running": bool, "neighbour": int}  # the library gives every array as doubles


def env_options(neighbours: int, sends: Optional[int], threads: Optional[int], first_trial: int = 0) -> EnvOptions:
    return EnvOptions(size=ctypes.sizeof(EnvOptions), first_trial=whole_number("first_trial", first_trial, 0),
                      neighbours=whole_number("neighbours", neighbours, 0),
                      sends=0 if sends is None else whole_number("sends", sends, 1),
                      threads=0 if threads is None else whole_number("threads", threads, 1))


def as_states(answer: Any, shape: tuple[int, ...], kind: type, what: str = "the next states") -> np.ndarray:
    """A rule's answer, checked and laid out for the library. One number stands for every node's."""
    states = np.asarray(answer)
    if states.dtype.kind not in ("biufc" if kind is complex else "biuf"):
        found = "None" if answer is None else f"of type {states.dtype}"
        raise InputError(f"{what} are {found}; give an array of {kind.__name__} with shape {shape}")
    if states.shape not in (shape, ()):
        raise InputError(f"{what} have shape {states.shape}; give {shape}, which is [trial, node"
                         f"{', component' * (len(shape) - 2)}]")
    return np.ascontiguousarray(states if states.ndim else np.full(shape, states), kind)


class Stepper:
    def __init__(self, context: Context, handle: Any, options: EnvOptions) -> None:
        self.context, self.handle = context, handle
        self.shape = lib.sirnet_env_trials(handle), lib.sirnet_env_nodes(handle)
        self.state_type = complex if lib.sirnet_env_is_complex(handle) else float
        width = lib.sirnet_env_width(handle)
        self.state_shape = self.shape if width == 1 or self.state_type is complex else (*self.shape, width)
        self._neighbours, self._sends = options.neighbours, (options.sends,) if options.sends else ()
        self.parameters = {key: lib.sirnet_env_parameter(handle, encode(key))
                           for key in from_texts(lib.sirnet_env_parameters(handle))}
        self.quantities = from_texts(lib.sirnet_env_quantities(handle))
        self._by_carrier = {name for name in self.quantities
                            if lib.sirnet_env_quantity_width(handle, encode(name)) > 1}
        self.names = list(dict.fromkeys([*self.quantities, "trial", *self.parameters]))
        self.truths = from_texts(lib.sirnet_env_truths(handle))

    @property
    def slot(self) -> int:
        return lib.sirnet_env_slot(self.handle)

    @property
    def done(self) -> bool:
        return lib.sirnet_env_done(self.handle)

    def _room(self, name: str) -> np.ndarray:
        if name in WHOLE_STATES:
            return np.empty(self.state_shape, self.state_type)
        if name in ("neighbour_gain", "neighbour_output"):
            return np.empty((*self.shape, self._neighbours, *self.state_shape[2:]), self.state_type)
        if name.startswith("neighbour"):
            return np.empty((*self.shape, self._neighbours, *(self._sends if name == "neighbour_sent" else ())))
        return np.empty(self.state_shape if name in self._by_carrier else self.shape)

    def read_many(self, quantities: Sequence[str], truths: Sequence[str] = ()) -> tuple[dict[str, Any], dict[str, Any]]:
        seen = {name: self._room(name) for name in quantities}
        truth = {name: np.empty(self.shape) for name in truths}
        wanted = [EnvArray(name.encode(), arrays is truth, values.ctypes.data, values.nbytes // 8)
                  for arrays in (seen, truth) for name, values in arrays.items()]
        self.context.succeed(lib.sirnet_env_read_many(self.handle, (EnvArray * len(wanted))(*wanted), len(wanted)))
        for name in TYPES.keys() & seen.keys():
            seen[name] = seen[name].astype(TYPES[name])
        return seen, truth

    def read(self, name: str) -> Any:
        if name == "trial":
            return np.indices(self.shape)[0] + lib.sirnet_env_first_trial(self.handle)
        return self.read_many([name])[0][name] if name in self.quantities else self.parameters[name]

    def step(self, answer: Any, send: Any = None) -> None:
        states = as_states(answer, self.state_shape, self.state_type)
        if send is not None:
            values = as_states(send, self.shape + self._sends, float, "the values to send")
            self.context.succeed(lib.sirnet_env_send(self.handle, values.ctypes.data, values.size))
        self.context.succeed(lib.sirnet_env_step(self.handle, states.ctypes.data, states.nbytes // 8))

    def price(self, answer: Any) -> None:
        prices = as_states(answer, self.state_shape, float, "the prices")
        self.context.succeed(lib.sirnet_env_price(self.handle, prices.ctypes.data, prices.size))
