"""A Python function as the rule."""
from __future__ import annotations

import functools
import inspect
import math
import numbers
import re
from typing import Any, Callable, Optional

from ._stepper import Stepper
from .errors import InputError
from .seen import Seen

Rule = Callable[..., Any]


def _arguments_of(rule: Rule) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(rule).parameters.values())
    except ValueError:  # a function written in C may not say
        return []


class Function:
    """A rule and its parameters: the arguments after the first whose defaults are numbers, or that have none.

    Those that functools.partial has bound keep their values.
    """

    def __init__(self, rule: Rule) -> None:
        if not callable(rule):
            raise InputError(f"the rule is {rule!r}; give a function, or name a built-in rule as set={{'rule': NAME}}")
        self.rule = rule
        named, bound = (rule.func, rule.keywords) if isinstance(rule, functools.partial) else (rule, {})
        self.name = re.sub(r"[^\w.-]", "", getattr(named, "__name__", type(named).__name__))
        self.defaults: dict[str, Any] = {}
        for argument in _arguments_of(rule)[1:]:
            is_number = isinstance(argument.default, numbers.Real) and not isinstance(argument.default, bool)
            is_number = is_number and math.isfinite(argument.default)
            by_name = argument.kind in (argument.POSITIONAL_OR_KEYWORD, argument.KEYWORD_ONLY)
            if by_name and argument.name not in bound and (is_number or argument.default is argument.empty):
                self.defaults[argument.name] = argument.default if is_number else None
        self.declared = self.defaults  # and those of its price function
        self.varied: list[str] = []  # the keys that a study varies for this rule alone
        self._names_read: set[str] = set()

    @property
    def declaration(self) -> str:
        """The value of rule.function."""
        keys = [key.lower() + ("" if value is None else f"={float(value)!r}") for key, value in self.declared.items()]
        return f"{self.name}({', '.join(keys)})" if keys else self.name

    def arguments(self, parameters: dict[str, float]) -> dict[str, Any]:
        """Those of the scenario's parameters that the rule takes. Whole numbers stay whole if their defaults are."""
        given = {key: parameters[key.lower()] for key in self.defaults if key.lower() in parameters}
        return {key: int(value) if isinstance(self.defaults[key], numbers.Integral) and value.is_integer() else value
                for key, value in given.items()}

    def ask(self, stepper: Stepper, memory: dict[str, Any]) -> Any:
        """Its answer in the current slot."""
        slot = _Slot(stepper)
        try:
            return self.rule(Seen(stepper.names, slot.read, memory), **self.arguments(stepper.parameters))
        finally:
            slot.has_passed = True
            self._names_read |= slot.names_read

    def _refuse_unused(self, stepper: Stepper) -> None:
        """A parameter of the rule that this replaces would give a flat curve. Neurons' and prices' act on messages."""
        if "p" not in stepper.names or "cost" in stepper.names or "answer" in self._names_read:
            return
        used = {*map(str.lower, self.declared), *self._names_read}
        for key in stepper.parameters.keys() - used:
            if f"rule.{key}" in self.varied:
                raise InputError(f"rule.{key} is varied, but the function {self.name} does not use it; give it an "
                                 f"argument {key}, or vary one that it has")

    def play(self, stepper: Stepper, price: Optional[Function], each_slot: Callable[[], None]) -> None:
        """Steps the trials to their end."""
        memory: dict[str, Any] = {}
        while True:
            if price:
                stepper.price(price.ask(stepper, memory))
            if stepper.done:
                self._refuse_unused(stepper)
                return
            answer = self.ask(stepper, memory)
            if isinstance(answer, tuple) and len(answer) == 2:
                stepper.step(*answer)
            else:
                stepper.step(answer)
            each_slot()


class _Slot:
    """Reads only what the rule asks for, and so only while the rule runs."""

    def __init__(self, stepper: Stepper) -> None:
        self.stepper, self.has_passed = stepper, False
        self.names_read: set[str] = set()

    def read(self, name: str) -> Any:
        if self.has_passed:
            raise InputError(f"the slot of this {name!r} has passed; keep the arrays that you need, or dict(seen)")
        self.names_read.add(name)
        return self.stepper.read(name)
