"""<sirnet/sirnet.h> through ctypes, which releases the interpreter's lock during every call."""
from __future__ import annotations

import ctypes
import itertools
import os
import weakref
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_size_t, c_uint32, c_void_p
from typing import Any, Iterable, Union

from ._prefix import PREFIX
from .errors import InputError, failure

Path = Union[str, "os.PathLike[str]"]
Texts = POINTER(c_char_p)
Play = ctypes.CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p)


class Shape(ctypes.Structure):
    _fields_ = [("axes", c_size_t), ("lengths", c_size_t * 4), ("is_complex", c_bool)]


class EnvOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("first_trial", c_uint32), ("neighbours", c_uint32), ("sends", c_uint32),
                ("threads", c_uint32), ("gives_prices", c_bool)]


class EnvArray(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("is_truth", c_bool), ("values", c_void_p), ("count", c_size_t)]


class Options(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("threads", c_uint32), ("resume", c_bool), ("folder", c_char_p), ("vary", Texts),
                ("choices", Texts), ("shard", c_uint32), ("shards", c_uint32), ("play", Play), ("player", c_void_p),
                ("env", POINTER(EnvOptions)), ("shard_folders", Texts)]


# What each function returns, and then what it takes.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "context_new": (c_void_p,),
    "context_free": (None, c_void_p),
    "context_load_plugin": (c_int, c_void_p, c_char_p),
    "context_status": (c_int, c_void_p),
    "context_error": (c_char_p, c_void_p),
    "context_cancel": (None, c_void_p),
    "context_progress": (c_double, c_void_p),
    "scenario_parse": (c_void_p, c_void_p, c_char_p, c_char_p),
    "scenario_load": (c_void_p, c_void_p, c_char_p),
    "scenario_free": (None, c_void_p),
    "scenario_set": (c_int, c_void_p, c_char_p, c_char_p),
    "scenario_set_array": (c_int, c_void_p, c_char_p, c_void_p, c_size_t, POINTER(c_size_t)),
    "scenario_set_complex_array": (c_int, c_void_p, c_char_p, c_void_p, c_size_t, POINTER(c_size_t)),
    "check": (c_void_p, c_void_p),
    "run": (c_void_p, c_void_p, POINTER(Options)),
    "sweep": (c_void_p, c_void_p, POINTER(Options)),
    "limit": (c_void_p, c_void_p, POINTER(Options)),
    "worst": (c_void_p, c_void_p, POINTER(Options)),
    "merge": (c_void_p, c_void_p, Texts, POINTER(Options)),
    "results_load": (c_void_p, c_void_p, c_char_p),
    "results_save": (c_int, c_void_p, c_char_p),
    "results_free": (None, c_void_p),
    "results_summary": (c_char_p, c_void_p),
    "results_text": (c_char_p, c_void_p),
    "results_fingerprint": (c_char_p, c_void_p),
    "results_report": (c_char_p, c_void_p),
    "results_files": (Texts, c_void_p),
    "results_columns": (Texts, c_void_p, c_char_p),
    "results_array": (c_void_p, c_void_p, c_char_p, POINTER(Shape)),
    "results_is_text": (c_bool, c_void_p, c_char_p),
    "results_characters": (c_void_p, c_void_p, c_char_p, POINTER(Shape)),
    "env_new": (c_void_p, c_void_p, c_uint32, POINTER(EnvOptions)),
    "env_free": (None, c_void_p),
    "env_trials": (c_size_t, c_void_p),
    "env_nodes": (c_size_t, c_void_p),
    "env_width": (c_size_t, c_void_p),
    "env_first_trial": (c_uint32, c_void_p),
    "env_parameters": (Texts, c_void_p),
    "env_parameter": (c_double, c_void_p, c_char_p),
    "env_is_complex": (c_bool, c_void_p),
    "env_reset": (c_int, c_void_p),
    "env_slot": (c_int32, c_void_p),
    "env_done": (c_bool, c_void_p),
    "env_quantities": (Texts, c_void_p),
    "env_truths": (Texts, c_void_p),
    "env_read_many": (c_int, c_void_p, POINTER(EnvArray), c_size_t),
    "env_send": (c_int, c_void_p, c_void_p, c_size_t),
    "env_quantity_width": (c_size_t, c_void_p, c_char_p),
    "env_price": (c_int, c_void_p, c_void_p, c_size_t),
    "env_step": (c_int, c_void_p, c_void_p, c_size_t),
    "env_result": (c_void_p, c_void_p),
}


_PREFIX = os.path.abspath(os.path.join(os.path.dirname(__file__), PREFIX))


def installed(relative: str) -> str:
    """A file that was built or installed with this package, such as bin/sirnet."""
    return os.path.join(_PREFIX, relative)


def _open() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(installed("lib/libsirnet.so.0"))
    except OSError as error:
        raise ImportError(f"cannot load libsirnet: {error}; install sirnet with pip, or run scripts/build and set "
                          "PYTHONPATH=build/python") from None
    for name, (returns, *takes) in PROTOTYPES.items():
        function = getattr(library, "sirnet_" + name)
        function.restype, function.argtypes = returns, takes
    return library


lib = _open()
VERSION: str = lib.sirnet_version().decode()


def encode(text: Path) -> bytes:
    encoded = os.fsencode(text)
    if b"\0" in encoded:
        raise InputError(f"{text!r} holds a null character; remove it")
    return encoded


def decode(text: bytes) -> str:
    return text.decode(errors="replace")


def to_texts(texts: Iterable[str]) -> Any:
    """A list that ends with NULL; NULL itself for none."""
    encoded = [encode(text) for text in texts]
    return (c_char_p * (len(encoded) + 1))(*encoded) if encoded else None


def from_texts(texts: Any) -> list[str]:
    return [decode(text) for text in itertools.takewhile(lambda text: text is not None, texts)]


def whole_number(name: str, value: Any, least: int) -> int:
    """ctypes would wrap a number that does not fit."""
    if not hasattr(value, "__index__") or not least <= value < 2**32:
        raise InputError(f"{name} is {value!r}; give a whole number from {least} to {2**32 - 1}")
    return int(value)


class Handle:
    """Owns a pointer of the library. ctypes takes it wherever the pointer is wanted."""

    def __init__(self, pointer: int, free: Any) -> None:
        self._as_parameter_ = c_void_p(pointer)
        # At exit a thread may still be using it.
        weakref.finalize(self, free, pointer).atexit = False


class Context(Handle):
    """Holds plug-ins and the last error. Each call of the package has one of its own."""

    def __init__(self, plugins: Iterable[Path] = ()) -> None:
        super().__init__(lib.sirnet_context_new(), lib.sirnet_context_free)
        for plugin in plugins:
            self.succeed(lib.sirnet_context_load_plugin(self, encode(plugin)))

    def failure(self) -> BaseException:
        return failure(lib.sirnet_context_status(self), decode(lib.sirnet_context_error(self)))

    def succeed(self, status: int) -> None:
        if status:
            raise self.failure()

    def require(self, pointer: Any) -> Any:
        if not pointer:
            raise self.failure()
        return pointer
