"""The files of a run folder, as NumPy arrays."""
from __future__ import annotations

import ctypes
import html
import json
import math
import pathlib
import tempfile
import threading
from functools import cached_property
from typing import Any, Callable, Dict, Sequence

import numpy as np

from ._lazy import LazyMapping
from ._library import Context, Handle, Path, Shape, decode, encode, from_texts, lib
from .errors import InputError

INDEX_COLUMNS = ("point", "trial", "slot", "node")
Files = Dict[str, bytes]  # a folder, in a form that can travel between processes with no shared disk


def _are_whole(column: np.ndarray) -> bool:
    """An axis of a sweep may have the name of an index, and any values."""
    return bool(((column == np.trunc(column)) & (abs(column) < 2 ** 53)).all())


class Table(LazyMapping[np.ndarray]):
    """The columns of a CSV file, by name. Each is read when first asked for. An empty field is NaN, or "" in text."""

    _missing = "there is no column {!r}"

    def __init__(self, names: Sequence[str], read: Callable[[str], np.ndarray]) -> None:
        def read_column(name: str) -> np.ndarray:
            column = read(name)
            is_index = name in INDEX_COLUMNS and column.dtype == float and _are_whole(column)
            return column.astype(int) if is_index else column

        super().__init__(names, read_column)

    def to_pandas(self) -> Any:
        """A pandas.DataFrame."""
        import pandas

        return pandas.DataFrame(dict(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (list(self), dict(self).__getitem__)


def _texts(characters: np.ndarray) -> np.ndarray:
    """From UTF-8 as [row, byte]. NumPy keeps four bytes for each character, so ASCII needs only widening."""
    if characters.max(initial=0) > 127:
        return np.array([decode(row.tobytes().rstrip(b"\0")) for row in characters], str)
    longest = max(characters.shape[1] - 1, 1)
    return characters[:, :longest].astype(np.uint32).view(f"U{longest}").reshape(-1)


class Check(Dict[str, Any]):
    """What `sirnet check --json` prints. `text` is the same in words."""

    text = ""


class Result:
    """What a run, sweep or limit gave. Arrays are read-only views of the library's memory, and keep it alive."""

    def __init__(self, context: Context, pointer: int) -> None:
        self._context = context
        self._handle = Handle(context.require(pointer), lib.sirnet_results_free)
        self._lock = threading.Lock()
        self._scratch: Any = None  # a temporary folder that the files are in

    def _call(self, function: Any, *arguments: Any) -> Any:
        with self._lock:
            return self._context.require(function(self._handle, *arguments))

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As summary.json."""
        return json.loads(self._call(lib.sirnet_results_summary))

    @cached_property
    def text(self) -> str:
        """What the command would print; empty for a loaded result."""
        return decode(lib.sirnet_results_text(self._handle))

    @property
    def fingerprint(self) -> str:
        """A digest of every trial's result: equal fingerprints mean equal bits."""
        return decode(self._call(lib.sirnet_results_fingerprint))

    @property
    def files(self) -> list[str]:
        """The names of the files that `save` would write, but for the report."""
        return from_texts(self._call(lib.sirnet_results_files))

    @property
    def report(self) -> str:
        """As report.html."""
        return decode(self._call(lib.sirnet_results_report))

    @property
    def trials(self) -> Table:
        """As trials.csv."""
        return self.read_table("trials")

    @property
    def curves(self) -> Table:
        """As curves.csv."""
        return self.read_table("curves")

    @property
    def trace(self) -> Table:
        """As trace.csv, or trace.npy."""
        if "trace.npy" not in self.files:
            return self.read_table("trace")
        names, rows = self.summary["trace"]["columns"], self.read_array("trace")
        return Table(names, lambda name: rows[:, names.index(name)])

    @property
    def table(self) -> Table:
        """The main table: limit.csv, sweep.csv or trials.csv."""
        return self.read_table(next((name for name in ("limit", "sweep") if f"{name}.csv" in self.files), "trials"))

    @property
    def final(self) -> np.ndarray:
        """As final.npy: the final states, as [trial, node]."""
        return self.read_array("final")

    def read_table(self, name: str) -> Table:
        """Any CSV file of the results, such as "pairs" or "probes"."""
        self._require_file(f"{name}.csv")
        names = from_texts(self._call(lib.sirnet_results_columns, encode(name)))
        return Table(names, lambda column: self._column(f"{name}.{column}"))

    def read_array(self, name: str) -> np.ndarray:
        """Any .npy file of the results."""
        self._require_file(f"{name}.npy")
        return self._view(name)

    def _require_file(self, name: str) -> None:
        if name not in self.files:
            raise InputError(f"these results have no {name}; they have {', '.join(self.files)}")

    def _column(self, name: str) -> np.ndarray:
        with self._lock:
            is_text = lib.sirnet_results_is_text(self._handle, encode(name))
        return _texts(self._view(name, lib.sirnet_results_characters, np.uint8)) if is_text else self._view(name)

    def _view(self, name: str, read: Any = lib.sirnet_results_array, element: type = float) -> np.ndarray:
        shape = Shape()
        address = self._call(read, encode(name), shape)
        lengths = shape.lengths[:shape.axes]
        kind: np.dtype = np.dtype(complex if shape.is_complex else element)
        memory: Any = (ctypes.c_char * (math.prod(lengths) * kind.itemsize)).from_address(address)
        memory.owner = self._handle
        return np.frombuffer(memoryview(memory).toreadonly(), kind).reshape(lengths)

    def save(self, folder: Path) -> None:
        """Writes the command's own folder, which must be new or empty."""
        with self._lock:
            self._context.succeed(lib.sirnet_results_save(self._handle, encode(folder)))

    def to_pandas(self) -> Any:
        """The main table, as a pandas.DataFrame."""
        return self.table.to_pandas()

    def __reduce__(self) -> tuple[Any, ...]:
        with tempfile.TemporaryDirectory(prefix="sirnet-") as scratch:
            self.save(scratch)
            return _unpickle, (pack(scratch), self.text)

    def __str__(self) -> str:
        return self.text.rstrip() or repr(self)

    def __repr__(self) -> str:
        return f"<sirnet.Result {self.summary.get('fingerprint') or 'incomplete'}>"

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and script apart from the notebook's.
        return (f'<iframe sandbox="allow-scripts allow-downloads" style="width: 100%; height: 80vh; border: 0" '
                f'title="sirnet report" srcdoc="{html.escape(self.report)}"></iframe>')


def load(folder: Path) -> Result:
    """Opens a folder that the command or `Result.save` wrote."""
    context = Context()
    return Result(context, lib.sirnet_results_load(context, encode(folder)))


def load_temporary(folder: str, scratch: Any, text: str) -> Result:
    """Opens a folder that may lie in `scratch`, a TemporaryDirectory, which then lasts as long as the result."""
    result = load(folder)
    result.text, result._scratch = text, scratch
    return result


def pack(folder: str) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in pathlib.Path(folder).rglob("*") if path.is_file()}


def unpack(files: Files, folder: str) -> None:
    for name, contents in files.items():
        path = pathlib.Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)


def _unpickle(files: Files, text: str) -> Result:
    scratch = tempfile.TemporaryDirectory(prefix="sirnet-")
    unpack(files, scratch.name)
    return load_temporary(scratch.name, scratch, text)
