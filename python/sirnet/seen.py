"""What a rule is given in one slot."""
from __future__ import annotations

from typing import Any, Callable, Sequence

from ._lazy import LazyMapping


class Seen(LazyMapping[Any]):
    """Arrays of [trial, node], named as a formula's quantities, and the rule's parameters as numbers.

    `memory` is a dict for whatever the rule keeps between slots. It is empty whenever new trials begin.
    """

    def __init__(self, names: Sequence[str], read: Callable[[str], Any], memory: dict[str, Any]) -> None:
        super().__init__(names, read)
        self.memory = memory
