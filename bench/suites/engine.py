"""The engine in process, beside the array peers and beside itself."""
from functools import partial
from typing import Iterator

from harness import Bench, Row
from network import ARRAY_PEERS, array_peers, ours, scenario

SLOTS = 200


def plain(bench: Bench) -> Iterator[Row]:
    for nodes, trials, slots, target in ((16, 4096, SLOTS, 1.6), (64, 1024, SLOTS, 1.6), (1024, 256, 50, 0.85),
                                         (64, 1, 100000, 1.2)):
        run = partial(ours, bench, scenario(bench, nodes, trials, slots), "--in-process")
        # The network is chaotic, so over a long run rounding parts any two tools.
        tolerance = 1e-4 if slots <= SLOTS else float("inf")
        yield bench.race(f"No loss, {nodes:,} nodes, {trials:,} trial{'s' * (trials > 1)}", run,
                         array_peers(bench, ["JAX"], nodes, slots, trials), target, tolerance)
    run = partial(ours, bench, scenario(bench, 64, 1024, SLOTS), "--in-process")
    yield bench.race("No loss, 64 nodes, 1,024 trials", run, array_peers(bench, ["NumPy"], 64, SLOTS, 1024), 4)


def lossy(bench: Bench) -> Iterator[Row]:
    for words, delay, setting, target in (("Delay 3", "3", "3", 10), ("Delay 0 to 8", "0:8", "{uniform: [0, 8]}", 5)):
        for nodes, trials, slots in ((16, 1024, SLOTS), (64, 256, 100)):
            run = partial(ours, bench, scenario(bench, nodes, trials, slots), "--in-process", "--set",
                          f"links={{delay: {setting}, loss: 0.1}}", statistic=True)
            yield bench.race(f"{words} and 10% loss on each link, {nodes} nodes, {trials:,} trials", run,
                             array_peers(bench, ARRAY_PEERS, nodes, slots, trials, delay, 0.1), target, 0.03)


def schedules(bench: Bench) -> Iterator[Row]:
    for nodes, trials in ((16, 4096), (256, 128)):
        sync = partial(ours, bench, scenario(bench, nodes, trials, SLOTS), "--in-process")
        for name in ("round-robin", "shuffle"):
            run = partial(ours, bench, scenario(bench, nodes, trials, SLOTS * nodes), "--in-process", "--set",
                          f"schedule={name}")
            yield bench.race(f"`{name}`, {nodes} nodes", run, {"`sync`": sync}, 0.25, float("inf"))


def rows(bench: Bench) -> Iterator[Row]:
    yield from plain(bench)
    yield from lossy(bench)
    yield from schedules(bench)
    run = partial(ours, bench, scenario(bench, 64, 8192, SLOTS), "--threads")
    yield bench.race("Two threads, 64 nodes, 8,192 trials", partial(run, 2), {"one thread": partial(run, 1)}, 1.8, 0)
