"""Reads and steps a sirnet_env, for both Env and a rule that is a function."""
from __future__ import annotations

from typing import Any

import numpy as np

from ._library import Context, encode, from_texts, lib
from .errors import InputError

WHOLE_STATES = ("state", "answer")
FLAGS = ("fires", "running")


def as_states(answer: Any, shape: tuple[int, ...], kind: type) -> np.ndarray:
    """A rule's answer, checked and laid out for the library. One number stands for every node's."""
    states = np.asarray(answer)
    if states.dtype.kind not in ("biufc" if kind is complex else "biuf"):
        found = "None" if answer is None else f"of type {states.dtype}"
        raise InputError(f"the next states are {found}; give an array of {kind.__name__} with shape {shape}")
    if states.shape not in (shape, ()):
        raise InputError(f"the next states have shape {states.shape}; give {shape}, which is [trial, node"
                         f"{', component' * (len(shape) - 2)}]")
    return np.ascontiguousarray(states if states.ndim else np.full(shape, states), kind)


class Stepper:
    def __init__(self, context: Context, handle: Any) -> None:
        self.context, self.handle = context, handle
        self.shape = lib.sirnet_env_trials(handle), lib.sirnet_env_nodes(handle)
        self.state_type = complex if lib.sirnet_env_is_complex(handle) else float
        width = lib.sirnet_env_width(handle)
        self.state_shape = self.shape if width == 1 or self.state_type is complex else (*self.shape, width)
        self.parameters = {key: lib.sirnet_env_parameter(handle, encode(key))
                           for key in from_texts(lib.sirnet_env_parameters(handle))}
        self.quantities = from_texts(lib.sirnet_env_quantities(handle))
        self.names = list(dict.fromkeys([*self.quantities, "trial", *self.parameters]))
        self.truths = from_texts(lib.sirnet_env_truths(handle))

    @property
    def slot(self) -> int:
        return lib.sirnet_env_slot(self.handle)

    @property
    def done(self) -> bool:
        return lib.sirnet_env_done(self.handle)

    def read(self, name: str) -> Any:
        if name == "trial":
            return np.indices(self.shape)[0] + lib.sirnet_env_first_trial(self.handle)
        if name not in self.quantities:
            return self.parameters[name]
        values = np.empty(self.state_shape, self.state_type) if name in WHOLE_STATES else np.empty(self.shape)
        self.context.succeed(lib.sirnet_env_read(self.handle, name.encode(), values.ctypes.data, values.nbytes // 8))
        return values != 0 if name in FLAGS else values

    def truth(self, name: str) -> np.ndarray:
        values = np.empty(self.shape)
        self.context.succeed(lib.sirnet_env_truth(self.handle, name.encode(), values.ctypes.data, values.size))
        return values

    def step(self, answer: Any) -> None:
        states = as_states(answer, self.state_shape, self.state_type)
        self.context.succeed(lib.sirnet_env_step(self.handle, states.ctypes.data, states.nbytes // 8))

    def step_by_rule(self) -> None:
        self.context.succeed(lib.sirnet_env_step(self.handle, None, 0))
