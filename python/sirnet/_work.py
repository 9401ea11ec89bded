"""Long calls of the library.

Python handles Ctrl-C only between its own instructions, so the library works on another thread while the caller's
waits. The caller's thread still calls the rule, so that debuggers and settings such as numpy.errstate apply to it.
"""
from __future__ import annotations

import ctypes
import queue
import threading
from dataclasses import dataclass, field
from typing import Any, Optional

from ._function import Function
from ._library import Context, EnvOptions, Options, Path, Play, decode, encode, lib, to_texts, whole_number
from ._progress import REDRAW_S, Progress
from ._scenario import Source
from ._stepper import Stepper, env_options
from .errors import CANCELLED, FAILED, InputError
from .results import Result


@dataclass
class Work:
    """A run, sweep or search, whichever way it is then carried out."""

    command: str
    source: Source
    vary: list[str] = field(default_factory=list)  # each KEY=VALUES
    choices: dict[str, str] = field(default_factory=dict)  # options of the sweep block
    functions: dict[str, Function] = field(default_factory=dict)  # by declaration
    threads: Optional[int] = None
    out: Optional[Path] = None
    resume: bool = False
    progress: Optional[bool] = None
    price: Optional[Function] = None
    neighbours: int = 0
    sends: Optional[int] = None
    shard: int = 0
    shards: int = 0
    shard_folders: list[str] = field(default_factory=list)  # of a limit

    def options(self) -> Options:
        return Options(size=ctypes.sizeof(Options), resume=self.resume, shard=self.shard, shards=self.shards,
                       threads=0 if self.threads is None else whole_number("threads", self.threads, 1),
                       folder=None if self.out is None else encode(self.out), vary=to_texts(self.vary),
                       choices=to_texts(text for choice in self.choices.items() for text in choice),
                       shard_folders=to_texts(self.shard_folders))

    def perform(self) -> Result:
        """In this process."""
        context, scenario = self.source.open()
        env = env_options(self.neighbours, self.sends, self.threads)
        env.gives_prices = self.price is not None
        call = Call(context, self.progress, self.functions, env, self.price)
        options = self.options()
        if self.functions:
            options.play, options.env = Play(call.ask_to_play), ctypes.pointer(env)
        return call.result(getattr(lib, "sirnet_" + self.command), scenario, options)


class Call:
    """One call of the library that gives results."""

    def __init__(self, context: Context, progress: Optional[bool], functions: Optional[dict[str, Function]] = None,
                 env: EnvOptions = EnvOptions(), price: Optional[Function] = None) -> None:
        self._context, self._functions, self._env, self._price = context, functions or {}, env, price
        self._progress = Progress(progress, lambda: lib.sirnet_context_progress(context))
        self._requests: queue.SimpleQueue[Optional[tuple[str, int]]] = queue.SimpleQueue()  # None once it has ended
        self._statuses: queue.SimpleQueue[int] = queue.SimpleQueue()
        self._ended = threading.Event()
        self._result: Optional[Result] = None

    def ask_to_play(self, _player: Any, declaration: bytes, env: int) -> int:
        self._requests.put((decode(declaration), env))
        return self._statuses.get()

    def _work(self, function: Any, *arguments: Any) -> None:
        try:
            pointer = function(*arguments)
            self._result = Result(self._context, pointer) if pointer else None
        finally:
            self._ended.set()
            self._requests.put(None)

    def _play(self, declaration: str, env: int) -> None:
        if declaration not in self._functions:
            raise InputError(f"rule.function is {declaration}, which was not given; pass that function as the rule")
        self._functions[declaration].play(Stepper(self._context, env, self._env), self._price, self._progress.draw)
        self._statuses.put(0)

    def _attend(self) -> None:
        while True:
            try:
                request = self._requests.get(timeout=REDRAW_S)
            except queue.Empty:
                self._progress.draw()
                continue
            if request is None:
                return
            self._play(*request)

    def result(self, function: Any, *arguments: Any) -> Result:
        worker = threading.Thread(target=self._work, args=(function, *arguments), name="sirnet", daemon=True)
        with self._progress:
            try:
                worker.start()
                self._attend()
            except BaseException as error:
                lib.sirnet_context_cancel(self._context)
                self._statuses.put(FAILED if isinstance(error, Exception) else CANCELLED)
                if worker.ident is not None:
                    self._ended.wait()  # for the checkpoint; a second Ctrl-C ends the wait
                raise
        if self._result is None:
            raise self._context.failure()
        return self._result
