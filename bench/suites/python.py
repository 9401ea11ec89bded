"""The Python package: what a call costs beside the command, and the environment beside NumPy and JAX."""
import statistics
import sys
from functools import partial
from typing import Iterator

from harness import PEERS, ROOT, Bench, Row

STEPS = 1000


def rows(bench: Bench) -> Iterator[Row]:
    ours = partial(bench.peer, "env", f"PYTHONPATH={ROOT / 'build' / 'python'}", sys.executable,
                   ROOT / "bench" / "python_calls.py")
    four = ROOT / "examples" / "four-links.yaml"
    command_ms = 1e3 * statistics.median(bench.sirnet("run", four, "--in-process").seconds
                                         for _ in range(bench.repeats))
    for work, mode, most_ms in (("`sirnet.run` on four links", "run", 2),
                                ("The same with a Python rule", "rule", None)):
        ms = 1e3 / ours(mode).rate
        yield Row(work, f"{ms:.2f} ms", f"the command {command_ms:.1f} ms", f"{command_ms / ms:.1f}x",
                  f"under {most_ms} ms" if most_ms else "", ms < most_ms if most_ms else None)
    peers = {engine: partial(bench.peer, bench.python, PEERS / "learning_study.py", engine, 20, STEPS // 4, 256)
             for engine in ("numpy", "jax")}
    yield bench.race("`Env`: 20 fading links, 256 trials, 5 neighbours; every array", partial(ours, "env", STEPS),
                     peers, 4)
    yield bench.race("The same, with only the peers' arrays", partial(ours, "env-few", STEPS), peers, 4)
    kilobytes = ours("leak", 1_000_000).rate
    yield Row("Growth of peak memory in a million steps of `Env`", f"{kilobytes:.0f} kB", "", "", "under 1 MB",
              kilobytes < 1000)
