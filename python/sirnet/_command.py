"""Work whose nodes are processes. The sirnet command starts them, and its folder is then loaded."""
from __future__ import annotations

import os
import signal
import subprocess
import tempfile
from typing import Any, Mapping

import numpy as np

from ._library import installed
from ._scenario import as_doubles
from ._work import Work
from .errors import InputError, failure
from .results import Result, load_temporary

PLACEMENT = ("processes", "no_lookahead", "node_program", "hosts", "launcher", "launch_with", "advertise", "listen",
             "key", "join_timeout", "fill", "guests", "on_failure", "silence")


def flags(options: Mapping[str, Any]) -> list[str]:
    """From {"join_timeout": 5, "fill": True} to --join-timeout=5 --fill."""
    return ["--" + name.replace("_", "-") + ("" if value is True else f"={value}")
            for name, value in options.items() if value is not None and value is not False]


def program_failure(program: str, status: int, errors: str) -> BaseException:
    """The exception for a program's exit status, with what it wrote after its name."""
    message = errors.rpartition(f"{program}: ")[2].partition("\nTry `")[0].strip()
    return failure(status, message or f"{program} ended with status {status}")


def _arguments(work: Work, scratch: str) -> list[str]:
    source = work.source
    arguments = [f"--plugin={plugin}" for plugin in source.plugins] + [f"--vary={axis}" for axis in work.vary]
    for index, (key, value) in enumerate(source.settings):
        if not isinstance(value, str):
            path = os.path.join(scratch, str(index), f"{key}.npy")
            os.mkdir(os.path.dirname(path))
            np.save(path, as_doubles(value))
            value = path
        arguments.append(f"--set={key}={value}")
    arguments += flags({**work.choices, "worst": "worst" in work.choices, "threads": work.threads,
                        "resume": work.resume})
    return [*arguments, "--", "-" if source.path is None else source.path]


def perform(work: Work, placement: Mapping[str, Any]) -> Result:
    if work.functions:
        raise InputError("a Python rule runs in this process, so it takes no placement; to make it one of a run's "
                         "nodes, use sirnet.serve")
    scratch = tempfile.TemporaryDirectory(prefix="sirnet-")
    folder = os.path.join(scratch.name, "results") if work.out is None else os.fspath(work.out)
    command = [installed("bin/sirnet"), work.command, f"--out={folder}", *flags(placement),
               *_arguments(work, scratch.name)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace") as process:
        try:
            text, errors = process.communicate(work.source.text)
        except BaseException:
            process.send_signal(signal.SIGINT)  # it stops its nodes, and leaves a checkpoint
            process.communicate()
            raise
    if process.returncode:
        raise program_failure("sirnet", process.returncode, errors)
    return load_temporary(folder, scratch, text.rpartition("Fingerprint ")[0])
