"""What a rule is given in one slot."""
from __future__ import annotations

from typing import Any, Callable, Iterator, Mapping, Sequence


class Seen(Mapping[str, Any]):
    """Arrays of [trial, node], named as a formula's quantities, and the rule's parameters as numbers.

    `memory` is a dict for whatever the rule keeps between slots. It is empty whenever new trials begin.
    """

    def __init__(self, names: Sequence[str], read: Callable[[str], Any], memory: dict[str, Any]) -> None:
        self._names, self._read = names, read
        self._values: dict[str, Any] = {}
        self.memory = memory

    def __getitem__(self, name: str) -> Any:
        if name not in self._values:
            if name not in self._names:
                raise KeyError(f"there is no {name!r} here; ask for one of: {', '.join(self._names)}")
            self._values[name] = self._read(name)
        return self._values[name]

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __repr__(self) -> str:
        return f"<sirnet.Seen of {', '.join(self._names)}>"
