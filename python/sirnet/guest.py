"""A rule as a guest of a run elsewhere. `sirnet-node --guest` keeps the connection, and passes on each question."""
from __future__ import annotations

import itertools
import subprocess
from typing import IO, Any, Optional

import numpy as np

from ._command import flags, program_failure
from ._function import Function, Rule
from ._library import Path, installed
from ._stepper import as_states
from .errors import InputError
from .seen import Seen

LEAVING_S = 3


class _Question:
    """Laid out as in a run, for one trial. The nodes that are not asked about have NaN."""

    def __init__(self, heading: str, lines: IO[str]) -> None:
        self.trial, self.slot, self.nodes, is_complex = map(int, heading.split()[1:])
        rows = map(str.split, itertools.takewhile(str.strip, lines))
        self.rows: dict[str, Any] = {name: np.array(values, float) for name, *values in rows}
        self.asked = self.rows.pop("asked").astype(int)
        self.parameters = {name[5:]: float(self.rows.pop(name)[0]) for name in list(self.rows) if name[:5] == "rule."}
        self.state_type = complex if is_complex else float
        self.rows["state"] = self.rows["state"].view(self.state_type)
        for name, values in self.rows.items():
            self.rows[name] = values if len(values) == len(self.asked) else values.reshape(len(self.asked), -1)
        self.names = list(dict.fromkeys([*self.rows, "fires", "running", "trial", *self.parameters]))

    def read(self, name: str) -> Any:
        shape = 1, self.nodes
        same_for_all = {"trial": self.trial, "running": True}
        if name in same_for_all:
            return np.full(shape, same_for_all[name])
        if name == "fires":
            return np.isin(np.arange(self.nodes), self.asked)[None]
        if name not in self.rows:
            return self.parameters[name]
        values = np.full(shape + self.rows[name].shape[1:], np.nan, self.rows[name].dtype)
        values[0, self.asked] = self.rows[name]
        if name in ("slot", "node"):  # known of every node
            values[:] = self.slot if name == "slot" else np.indices(values.shape)[1]
        return values

    def answer(self, states: Any) -> str:
        own = as_states(states, (1, self.nodes, *self.rows["state"].shape[1:]), self.state_type)[0, self.asked]
        if np.isnan(own).any():
            raise InputError(f"a next state is NaN, in slot {self.slot}; give a number, and use only a node's own "
                             "column, since a guest sees NaN in the others'")
        return " ".join(map(repr, own.view(float).ravel().tolist()))


def _answer_all(function: Function, questions: IO[str], answers: IO[str]) -> None:
    trial, slot = -1, -1
    memory: dict[str, Any] = {}
    for heading in questions:
        question = _Question(heading, questions)
        if question.trial != trial or question.slot < slot:
            memory = {}
        trial, slot = question.trial, question.slot
        states = function.rule(Seen(question.names, question.read, memory), **function.arguments(question.parameters))
        print(question.answer(states), file=answers, flush=True)


def serve(rule: Rule, endpoint: str, key: Optional[Path] = None, *, node: Optional[int] = None,
          name: Optional[str] = None, wait: Optional[int] = None) -> None:
    """Takes a place in the run that listens at `endpoint`, and answers by the rule until that run ends.

    key: node.key from `sirnet keygen`; TCP needs it.
    node: the node to take; by default, any that is free.
    name: what the coordinator calls this guest.
    wait: how many seconds to wait for the coordinator to appear.
    """
    function = Function(rule)
    options = flags({"guest": True, "connect": endpoint, "key": key, "node": node, "name": name, "wait": wait})
    pipe = subprocess.PIPE
    with subprocess.Popen([installed("bin/sirnet-node"), *options], stdin=pipe, stdout=pipe, stderr=pipe,
                          encoding="utf-8", errors="replace") as process:
        assert process.stdin and process.stdout
        try:
            _answer_all(function, process.stdout, process.stdin)
        except KeyboardInterrupt:
            process.kill()
            raise
        finally:
            try:  # its input ends, so it tells the coordinator that it is leaving
                errors = process.communicate(timeout=LEAVING_S)[1]
            except subprocess.TimeoutExpired:
                process.kill()
                errors = ""
    if process.returncode:
        raise program_failure("sirnet-node", process.returncode, errors)
