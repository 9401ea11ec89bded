"""From paths, dicts and arrays to the library's scenario, and to the texts that --set and --vary take."""
from __future__ import annotations

import ctypes
import json
import os
from dataclasses import dataclass
from typing import Any, Iterable, Mapping, Optional, Union

import numpy as np

from ._library import Context, Handle, Path, encode, lib
from .errors import InputError

Scenario = Union[Path, Mapping[str, Any]]
Plugins = Union[Path, Iterable[Path]]

LONGEST_LIST = 16  # a shorter row is written out, since keys such as a range take no file
SCRIPTS = ("links.script", "links.report_script", "schedule.file")  # these take rows, and no .npy file


def _plain(value: Any, key: str, arrays: Optional[dict[str, np.ndarray]]) -> Any:
    """What JSON can hold. Large arrays go into `arrays` under their dotted keys, unless that is None."""
    if value is None or isinstance(value, (str, bool, int, float)):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(name): _plain(item, f"{key}.{name}" if key else str(name), None if name == "sweep" else arrays)
                for name, item in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [_plain(item, f"{key}.{index}", arrays) for index, item in enumerate(value)]
    if isinstance(value, complex):
        return f"{float(value.real)!r}{float(value.imag):+}j"
    if callable(value):
        raise InputError(f"{key} is a function; give that as the keyword rule, or among the values of vary['rule']")
    if np.ma.is_masked(value):
        raise InputError(f"{key} has masked values; fill them in, as by array.filled(0)")
    if not hasattr(value, "__array__"):
        raise InputError(f"{key} is a {type(value).__name__}; give a number, text, list, dict or NumPy array")
    array = np.asarray(value)
    is_short = array.ndim <= 1 and array.size <= LONGEST_LIST
    if arrays is None or array.dtype.kind not in "biufc" or is_short or key.lower().endswith(SCRIPTS):
        return _plain(array.astype(float).tolist() if array.dtype.kind == "f" else array.tolist(), key, None)
    arrays[key] = array
    return 0


def as_doubles(array: np.ndarray) -> np.ndarray:
    """As the library takes it. Any copy is made late, so that it is gone before the work begins."""
    return np.ascontiguousarray(array, complex if array.dtype.kind == "c" else float)


def as_yaml(value: Any, key: str, arrays: Optional[dict[str, np.ndarray]] = None) -> str:
    return json.dumps(_plain(value, key, arrays), ensure_ascii=False)


def as_option(value: Any, key: str, arrays: Optional[dict[str, np.ndarray]] = None) -> str:
    """Text passes as it is, as on the command line."""
    return value if isinstance(value, str) else as_yaml(value, key, arrays)


@dataclass
class Source:
    """A scenario as the user gave it, in a form that can be sent to another process."""

    path: Optional[str]
    text: str  # if there is no path
    settings: list[tuple[str, Union[str, np.ndarray]]]  # to apply in order
    plugins: list[str]
    folder: Optional[str] = None  # of the files that the text names, if not the working directory

    @classmethod
    def of(cls, scenario: Scenario, settings: Optional[Mapping[str, Any]], plugins: Plugins) -> Source:
        plugins = [plugins] if isinstance(plugins, (str, os.PathLike)) else plugins
        source = cls(None, "", [], [os.path.abspath(plugin) for plugin in plugins])
        arrays: dict[str, np.ndarray] = {}
        if isinstance(scenario, Mapping):
            source.text = as_yaml(scenario, "", arrays)
            source.settings += arrays.items()
        elif isinstance(scenario, (str, os.PathLike)):
            source.path = os.fspath(scenario)
        else:
            raise InputError(f"the scenario is a {type(scenario).__name__}; give the path of a file, or a dict")
        if not isinstance(settings or {}, Mapping):
            raise InputError("set must be a dict, such as {'links.delay': 4}")
        for key, value in (settings or {}).items():
            arrays = {}
            source.settings += [(key, as_option(value, key, arrays)), *arrays.items()]
        return source

    def open(self) -> tuple[Context, Handle]:
        context = Context(self.plugins)
        if self.path is None:
            pointer = lib.sirnet_scenario_parse(context, encode(self.text), self.folder and encode(self.folder))
        else:
            pointer = lib.sirnet_scenario_load(context, encode(self.path))
        scenario = Handle(context.require(pointer), lib.sirnet_scenario_free)
        for key, value in self.settings:
            if isinstance(value, str):
                context.succeed(lib.sirnet_scenario_set(scenario, encode(key), encode(value)))
            else:
                value = as_doubles(value)
                is_complex = value.dtype == complex
                give = lib.sirnet_scenario_set_complex_array if is_complex else lib.sirnet_scenario_set_array
                shape = (ctypes.c_size_t * value.ndim)(*value.shape)
                context.succeed(give(scenario, encode(key), value.ctypes.data, value.ndim, shape))
        return context, scenario
