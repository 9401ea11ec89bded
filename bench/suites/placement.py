"""The default placement, and set-ups whose cost must follow the job."""
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import Iterator

import numpy as np

from harness import SIRNET, Bench, Row
from network import scenario


def default_placement(bench: Bench, nodes: int = 200, trials: int = 1000, slots: int = 1000) -> Row:
    path = scenario(bench, nodes, trials, slots)
    ways: list[tuple[object, ...]] = [(), ("--trial", 0, "--processes", nodes), ("--in-process",)]
    times = [[bench.sirnet("run", path, *options).seconds for options in ways] for _ in range(bench.repeats)]
    default, one, inside = (statistics.median(column) for column in zip(*times))
    ratio = default / (one + inside)
    return Row(f"{nodes} nodes by {trials:,} trials with the default placement, whole command", f"{default:.2f} s",
               f"one trial as processes {one:.2f} s; all in process {inside:.2f} s", f"{ratio:.2f}x",
               "at most 1.2x their sum", ratio <= 1.2)


def seconds_to_start(bench: Bench, path: Path) -> float:
    """The first checkpoint holds only what the run is for. It grows once there is an engine's state to save."""
    folder = bench.scratch / "started"
    shutil.rmtree(folder, ignore_errors=True)
    checkpoint = folder / "checkpoint"
    start = time.perf_counter()
    with subprocess.Popen([SIRNET, "run", path, "--in-process", "--checkpoint", "0.001", "-q", "-o", folder]) as run:
        while not checkpoint.exists() or checkpoint.stat().st_size < 1000:
            if run.poll() is not None:
                raise SystemExit(f"{path} ended before its first checkpoint")
            time.sleep(0.01)
        run.kill()
        return time.perf_counter() - start


def many_pairs(bench: Bench, pairs: int = 100000) -> Row:
    path = bench.write("pairs.yaml", f"""
model: power-control
network: {{layout: {{name: pairs, pairs: {pairs}, side_m: {100 * pairs ** 0.5:.0f}}}, interferers: 8}}
slots: 1000
stop: never
record: {{trials: 0}}
""")
    seconds = statistics.median(seconds_to_start(bench, path) for _ in range(bench.repeats))
    return Row(f"{pairs:,} pairs with 8 interferers, until the first slot", f"{seconds:.1f} s", "", "",
               "within 10 s", seconds <= 10)


def ring(bench: Bench, nodes: int, outages: int) -> Path:
    """Each link hears the next, and each outage cuts one of those paths. The loss gives every path a mailbox."""
    own = np.arange(1, nodes + 1)
    entries = np.vstack([np.column_stack([own, own, np.ones(nodes)]),
                         np.column_stack([own, own % nodes + 1, np.full(nodes, 0.5)])])
    np.savetxt(bench.scratch / "ring.mtx", entries, fmt="%d %d %g", comments="",
               header=f"%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {len(entries)}")
    cuts = "".join(f"  - {{from: {to + 1}, to: {to}, slots: [2, 5]}}\n" for to in range(outages))
    return bench.write("ring.yaml", """
model: power-control
network: {gains: ring.mtx, noise_w: 1, target_sir: 1}
slots: 10
record: {trials: 0}
links:
  loss: 0.01
""" + (f"  outages:\n{cuts}" if outages else ""))


def many_outages(bench: Bench, nodes: int = 100000, outages: int = 25000) -> Row:
    without, cut = (bench.sirnet("run", ring(bench, nodes, count), "--in-process").peak_mb for count in (0, outages))
    return Row(f"Peak memory with {outages:,} outages on {nodes:,} nodes", f"{cut:.0f} MB", f"none {without:.0f} MB",
               f"{cut - without:.0f} MB more", "under 50 MB more", cut - without < 50)


def rows(bench: Bench) -> Iterator[Row]:
    yield default_placement(bench)
    yield many_pairs(bench)
    yield many_outages(bench)
