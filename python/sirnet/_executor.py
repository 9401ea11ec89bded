"""Work shared out by a concurrent.futures executor. A task is a shard: some points, or a range of trials."""
from __future__ import annotations

import os
import tempfile
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from dataclasses import replace
from typing import Optional

from ._library import Context, lib, to_texts, whole_number
from ._progress import REDRAW_S, Progress
from ._work import Call, Work
from .errors import InputError
from .results import Files, Result, pack, unpack

TASKS = 32


def run_shard(work: Work) -> Files:
    """Runs in a worker. The files travel back as its result, so no disk need be shared."""
    with tempfile.TemporaryDirectory(prefix="sirnet-") as scratch:
        replace(work, out=scratch).perform()
        return pack(scratch)


def _gather(executor: Executor, shard: Work, folders: list[str], progress: Optional[bool]) -> None:
    waiting: dict[Future[Files], str] = {}
    with Progress(progress, lambda: 1 - len(waiting) / len(folders)) as bar:
        try:
            for index, folder in enumerate(folders):
                waiting[executor.submit(run_shard, replace(shard, shard=index))] = folder
            while waiting:
                for future in wait(waiting, REDRAW_S, FIRST_COMPLETED).done:
                    unpack(future.result(), waiting.pop(future))
                bar.draw()
        finally:
            for future in waiting:
                future.cancel()


def perform(work: Work, executor: Executor, tasks: Optional[int]) -> Result:
    if work.resume:
        raise InputError("an executor's work cannot be resumed; leave out resume, and give a new folder")
    if work.out is not None and os.path.exists(work.out) and (os.path.isfile(work.out) or os.listdir(work.out)):
        raise InputError(f"{os.fspath(work.out)} is in use; give a new or empty folder")  # before the work, not after
    count = TASKS if tasks is None else whole_number("tasks", tasks, 1)
    source = replace(work.source, path=work.source.path and os.path.abspath(work.source.path), folder=os.getcwd())
    shard = replace(work, source=source, shards=count, threads=work.threads or 1, progress=False)
    with tempfile.TemporaryDirectory(prefix="sirnet-") as scratch:
        folders = [os.path.join(scratch, str(index)) for index in range(count)]
        _gather(executor, shard, folders, work.progress)
        if work.command == "limit":
            return replace(work, source=source, shard_folders=folders).perform()
        context = Context(source.plugins)
        return Call(context, progress=False).result(lib.sirnet_merge, context, to_texts(folders), work.options())
