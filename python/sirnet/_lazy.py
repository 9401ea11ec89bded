"""A mapping whose values are read when first asked for."""
from __future__ import annotations

from typing import Callable, Iterator, Mapping, Sequence, TypeVar

Value = TypeVar("Value")


class LazyMapping(Mapping[str, Value]):
    _missing = "there is no {!r} here"

    def __init__(self, names: Sequence[str], read: Callable[[str], Value]) -> None:
        self._names, self._read = names, read
        self._values: dict[str, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            if name not in self._names:
                raise KeyError(f"{self._missing.format(name)}; ask for one of: {', '.join(self._names)}")
            self._values[name] = self._read(name)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<sirnet.{type(self).__name__} of {', '.join(self._names)}>"
