"""Large networks, long runs, recording, and the smallest run."""
import os
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Callable, Iterator

import numpy as np

from harness import ROOT, Bench, Row, Sample
from network import scenario

NEIGHBOURS = 20


def sparse_scenario(bench: Bench, nodes: int) -> Path:
    """Each node hears 20 others, drawn from the whole network."""
    rng = np.random.default_rng(1)
    receivers = np.repeat(np.arange(nodes), NEIGHBOURS)
    gaps = rng.integers(1, nodes // NEIGHBOURS, (nodes, NEIGHBOURS))
    senders = (receivers + gaps.cumsum(axis=1).ravel()) % nodes
    entries = np.column_stack([receivers + 1, senders + 1, rng.uniform(-0.9, 0.9, len(senders))])
    np.savetxt(bench.scratch / f"sparse{nodes}.mtx", entries, fmt="%d %d %.4f", comments="",
               header=f"%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {len(entries)}")
    return bench.write(f"sparse{nodes}.yaml", f"""
model: sir-network
network: {{weights: sparse{nodes}.mtx}}
links: {{delay: {{uniform: [0, 8]}}, loss: 0.1}}
slots: {10000000 // nodes}
stop: never
record: {{trials: 0}}
""")


def speed(bench: Bench, path: Path) -> Sample:
    return Sample(bench.sirnet("run", path, "--in-process").summary["run"]["updates_per_s"])


def large(bench: Bench) -> Iterator[Row]:
    small, big = sparse_scenario(bench, 10000), sparse_scenario(bench, 100000)
    work = "100,000 nodes with 20 neighbours, delay 0 to 8 and loss"
    yield bench.race(work, partial(speed, bench, big), {"10,000 nodes": partial(speed, bench, small)}, 0.5)
    peak_mb = bench.sirnet("run", big, "--in-process").peak_mb
    yield Row("The same, peak memory", f"{peak_mb:.0f} MB", "", "", "under 1 GB", peak_mb < 1024)


def recording(bench: Bench) -> Iterator[Row]:
    slots = 5000
    rows = 64 * (slots + 1)
    path = scenario(bench, 64, 1, slots)
    traced = ("--in-process", "--set", "links.delay=1", "--set", "record={trials: 1, every: 1}")
    table = np.genfromtxt(bench.sirnet("run", path, *traced).folder / "trace.csv", delimiter=",", skip_header=1)

    def ours(*options: str) -> Sample:
        return Sample(rows / bench.sirnet("run", path, *traced, *options).summary["run"]["seconds"])

    def timed(save: partial) -> Sample:
        start = time.perf_counter()
        save()
        return Sample(rows / (time.perf_counter() - start))

    as_text = partial(np.savetxt, bench.scratch / "peer.csv", table, fmt="%.17g", delimiter=",")
    yield bench.race("Rows of trace.csv, stepping included", ours, {"numpy.savetxt": partial(timed, as_text)}, 3)

    def on_disk(write: Callable[[], tuple[Path, float]]) -> Sample:
        os.sync()
        file, seconds = write()
        with open(file, "rb") as written:
            start = time.perf_counter()
            os.fsync(written.fileno())
        return Sample(file.stat().st_size / (seconds + time.perf_counter() - start))

    def our_binary() -> tuple[Path, float]:
        ran = bench.sirnet("run", path, *traced, "--set", "record.format=npy")
        return ran.folder / "trace.npy", ran.summary["run"]["seconds"]

    def plain_write() -> tuple[Path, float]:
        file = bench.scratch / "peer.npy"
        file.unlink(missing_ok=True)
        return file, rows / timed(partial(np.save, file, table)).rate

    yield bench.race("Bytes of trace.npy a second, stepping included, until they are on the disk",
                     partial(on_disk, our_binary), {"numpy.save": partial(on_disk, plain_write)}, None)


def small(bench: Bench) -> Iterator[Row]:
    demo = ROOT / "examples" / "four-links.yaml"
    seconds = statistics.median(bench.sirnet("run", demo).seconds for _ in range(bench.repeats))
    yield Row("The demo, whole command", f"{seconds:.3f} s", "", "", "under 0.2 s", seconds < 0.2)
    short, long = (bench.sirnet("run", demo, "--in-process", "--set", "stop=never", "--set", f"slots={slots}").peak_mb
                   for slots in (100000, 1000000))
    yield Row("Peak memory for 1,000,000 slots", f"{long:.1f} MB", f"100,000 slots {short:.1f} MB",
              f"{long / short:.2f}x", "at most 1.1x", long <= 1.1 * short)


def rows(bench: Bench) -> Iterator[Row]:
    yield from large(bench)
    yield from recording(bench)
    yield from small(bench)
