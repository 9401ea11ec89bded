"""check, run, sweep and limit: the commands of those names, with the same bits."""
from __future__ import annotations

import json
from concurrent.futures import Executor
from typing import Any, Iterable, Mapping, Optional, Sequence, Union

from . import _command, _executor
from ._function import Function, Rule
from ._library import Path, lib
from ._scenario import Plugins, Scenario, Source, as_option, as_yaml
from ._work import Call, Work
from .errors import InputError
from .results import Check, Result

Settings = Optional[Mapping[str, Any]]


def check(scenario: Scenario, *, set: Settings = None, plugins: Plugins = ()) -> Check:
    """Validates a scenario, and gives what theory says of it under "exact"."""
    context, opened = Source.of(scenario, set, plugins).open()
    result = Call(context, progress=False).result(lib.sirnet_check, opened)
    checked = Check(result.summary)
    checked.text = result.text
    return checked


def run(scenario: Scenario, *, set: Settings = None, rule: Optional[Rule] = None, **how: Any) -> Result:
    """Runs the scenario's trials.

    set: dotted keys and their values, as --set takes them, or as numbers, lists, dicts and arrays.
    rule: a function from what nodes see (a `Seen`) to their next states, as [trial, node].
    price: a function like the rule, for the prices that links send, from what they have just measured.
    neighbours, sends: as in `Env`. The rule may then return a pair: the states, and the values to send.

    The other keywords say how the work is done, and never change a result:

    out: a new folder to write to as the work goes. With resume=True, unfinished work in it goes on.
    plugins: files with rules written in C.
    threads: how many to use; by default, one for each core.
    progress: whether to show a bar; by default, in a terminal or a notebook.
    executor: a concurrent.futures executor to share the work between; `tasks` says into how many parts.
    processes, hosts, launcher, listen, guests and the command's other placement options: nodes are then processes.
    """
    return perform("run", scenario, set, rule, None, {}, **how)


def sweep(scenario: Scenario, vary: Settings = None, *, set: Settings = None, rule: Optional[Rule] = None,
          criterion: Optional[str] = None, precision: Union[float, str, None] = None, max_trials: Optional[int] = None,
          compare: Optional[str] = None, show: Union[str, Iterable[str], None] = None, **how: Any) -> Result:
    """Runs a grid of settings on common random numbers. The result's `table` has a row for each point.

    vary: each key's values, as a list or as --vary takes them. Those of "rule" may be names and functions.
    The rest are as in `run` and in `sirnet sweep --help`.
    """
    choices = {"criterion": criterion, "precision": precision, "max_trials": max_trials, "compare": compare,
               "show": _names(show)}
    return perform("sweep", scenario, set, rule, vary, choices, **how)


def limit(scenario: Scenario, find: Union[str, Mapping[str, Sequence[float]], None] = None, *, vary: Settings = None,
          set: Settings = None, rule: Optional[Rule] = None, criterion: Optional[str] = None,
          precision: Union[float, str, None] = None, max_trials: Optional[int] = None, share: Optional[float] = None,
          tolerance: Optional[float] = None, max_doublings: Optional[int] = None,
          show: Union[str, Iterable[str], None] = None, worst: bool = False, max_losses: Optional[int] = None,
          max_idle: Optional[int] = None, budget: Optional[float] = None, **how: Any) -> Result:
    """Finds the value of one key at which trials stop succeeding.

    find: {KEY: (FROM, TO)} or {KEY: (FROM, TO, STEP)}.
    worst: adds `proved` and `broken`, the limits under every pattern of delays, to summary["limit"].
    The rest are as in `sweep` and in `sirnet limit --help`.
    """
    choices = {"find": _range(find), "criterion": criterion, "precision": precision, "max_trials": max_trials,
               "share": share, "tolerance": tolerance, "max_doublings": max_doublings, "show": _names(show),
               "worst": "true" if worst else None, "max_losses": max_losses, "max_idle": max_idle, "budget": budget}
    return perform("limit", scenario, set, rule, vary, choices, **how)


def worst(scenario: Scenario, *, set: Settings = None, rule: Optional[Rule] = None, criterion: Optional[str] = None,
          maximise: Optional[str] = None, max_losses: Optional[int] = None, max_idle: Optional[int] = None,
          budget: Optional[float] = None, out: Optional[Path] = None, plugins: Plugins = (),
          progress: Optional[bool] = None) -> Result:
    """Finds a pattern of delays that breaks the rule, or proves that none can.

    The result is a run of the worst pattern found, and summary["worst"] has the verdict. The arguments are as in `run`
    and in `sirnet worst --help`.
    """
    choices = {"criterion": criterion, "maximise": maximise, "max_losses": max_losses, "max_idle": max_idle,
               "budget": budget}
    return perform("worst", scenario, set, rule, None, choices, out=out, plugins=plugins, progress=progress)


def _names(names: Union[str, Iterable[str], None]) -> Optional[str]:
    return names if names is None or isinstance(names, str) else ",".join(names)


def _range(find: Union[str, Mapping[str, Sequence[float]], None]) -> Optional[str]:
    if find is None or isinstance(find, str):
        return find
    if not isinstance(find, Mapping) or len(find) != 1:
        raise InputError("find takes one key and its range, such as {'rule.beta': (0.1, 2)}")
    (key, ends), = find.items()
    return f"{key}={as_option(ends, key).strip('[]').replace(', ', ':')}"


def _declare(work: Work, rule: Rule) -> Function:
    function = Function(rule)
    function.declared = {**(work.price.defaults if work.price else {}), **function.defaults}
    if any(function.name == other.name for other in work.functions.values()):
        function.name += f"-{len(work.functions) + 1}"
    work.functions[function.declaration] = function
    return function


def _axis(work: Work, key: str, values: Any) -> str:
    if isinstance(values, str):
        return f"{key}={values}"
    if isinstance(values, Mapping) or not isinstance(values, Iterable):
        raise InputError(f"vary gives {key} one value; give a list, such as [0, 1, 2]")
    levels = []
    for value in values:
        if key == "rule" and callable(value):
            function = _declare(work, value)
            value = {"label": function.name, "set": {"rule.function": function.declaration}}
        levels.append(as_yaml(value, key))
    return f"{key}={', '.join(levels)}"


def perform(command: str, scenario: Scenario, settings: Settings, rule: Optional[Rule], vary: Settings,
            choices: Mapping[str, Any], *, out: Optional[Path] = None, resume: bool = False, plugins: Plugins = (),
            threads: Optional[int] = None, progress: Optional[bool] = None,
            executor: Optional[Executor] = None, tasks: Optional[int] = None, neighbours: int = 0,
            sends: Optional[int] = None, price: Optional[Rule] = None, **placement: Any) -> Result:
    """What the commands share. `choices` are options of the sweep block; those that are None are left out."""
    for name in placement:
        if name not in _command.PLACEMENT:
            raise TypeError(f"{command}() got an unexpected keyword argument {name!r}; a scenario's keys go in set")
    if resume and out is None:
        raise InputError("resume needs the folder to go on with; give it as out")
    if not isinstance(vary or {}, Mapping):
        raise InputError("vary must be a dict, such as {'links.delay': [0, 1, 2]}")
    work = Work(command, Source.of(scenario, settings, plugins), threads=threads, out=out, resume=resume,
                progress=progress, neighbours=neighbours, sends=sends)
    work.price = None if price is None else Function(price)
    work.choices = {name: as_option(value, name) for name, value in choices.items() if value is not None}
    work.vary = [_axis(work, key, values) for key, values in (vary or {}).items()]
    varied = [*(vary or {}), work.choices.get("find", "").partition("=")[0]]
    for key in varied:
        if key in (settings or {}):
            raise InputError(f"{key} is varied, so setting it would have no effect; remove it from set")
    if rule is not None:
        if "rule" in (vary or {}):
            raise InputError("the rule is varied, so give the function among its values: vary={'rule': ['fm', yours]}")
        function = _declare(work, rule)
        function.varied = [key.lower() for key in varied]
        work.source.settings.append(("rule.function", json.dumps(function.declaration)))
    if (neighbours or price) and not work.functions:
        raise InputError("neighbours and price are for a Python rule; give one, or leave them out")
    placement = {name: value for name, value in placement.items() if value is not None and value is not False}
    if executor is not None and placement:
        raise InputError(f"an executor runs the nodes inside its workers; leave out {', '.join(placement)}")
    if executor is not None:
        return _executor.perform(work, executor, tasks)
    if tasks is not None:
        raise InputError("tasks is for an executor; give one, or leave it out")
    return _command.perform(work, placement) if placement else work.perform()
