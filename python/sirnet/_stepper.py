"""Reads and steps a sirnet_env, for both Env and a rule that is a function."""
from __future__ import annotations

import ctypes
from typing import Any, List, Optional, Sequence, Tuple

import numpy as np

from ._library import Context, EnvArray, EnvOptions, encode, from_texts, lib, whole_number
from .errors import InputError

WHOLE_STATES = ("state", "answer")
TYPES = {"fires": bool, "running": bool, "neighbour": int}  # the library gives every array as doubles
NO_BYTES = ctypes.c_char * 0

Form = Tuple[Tuple[int, ...], type]  # an array's shape, and the type of its elements
Request = Tuple[List[Form], Any, List[EnvArray]]  # and the library's list of those arrays, whole and by entry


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
        self._requests: dict[Any, Request] = {}

    @property
    def slot(self) -> int:
        return lib.sirnet_env_slot(self.handle)

    @property
    def done(self) -> bool:
        return lib.sirnet_env_done(self.handle)

    def _form(self, name: str) -> Form:
        if name in WHOLE_STATES:
            return self.state_shape, self.state_type
        if name in ("neighbour_gain", "neighbour_output"):
            return (*self.shape, self._neighbours, *self.state_shape[2:]), self.state_type
        if name.startswith("neighbour"):
            return (*self.shape, self._neighbours, *(self._sends if name == "neighbour_sent" else ())), float
        return self.state_shape if name in self._by_carrier else self.shape, float

    def _request(self, quantities: Sequence[str], truths: Sequence[str]) -> Request:
        """The same names are read in every slot, so all but the arrays' addresses is worked out once."""
        key = tuple(quantities), tuple(truths)
        if key not in self._requests:
            forms = [*map(self._form, quantities), *[(self.shape, float)] * len(truths)]
            wanted = (EnvArray * len(forms))(*(
                EnvArray(name.encode(), place >= len(quantities), None, np.empty(*forms[place]).nbytes // 8)
                for place, name in enumerate([*quantities, *truths])))
            self._requests[key] = forms, wanted, list(wanted)
        return self._requests[key]

    def read_many(self, quantities: Sequence[str], truths: Sequence[str] = ()) -> tuple[dict[str, Any], dict[str, Any]]:
        forms, wanted, entries = self._request(quantities, truths)
        arrays: list[Any] = [np.empty(*form) for form in forms]
        for entry, values in zip(entries, arrays):
            entry.values = ctypes.addressof(NO_BYTES.from_buffer(values))  # far quicker than values.ctypes.data
        self.context.succeed(lib.sirnet_env_read_many(self.handle, wanted, len(wanted)))
        seen, truth = dict(zip(quantities, arrays)), dict(zip(truths, arrays[len(quantities):]))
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
