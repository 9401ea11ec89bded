"""The benchmark network, as a scenario and in the array peers."""
from functools import partial
from pathlib import Path
from typing import Callable, Iterable

import numpy as np

from harness import PEERS, Bench, Sample
from peers.array_study import starts, weights

ARRAY_PEERS = ("JAX", "Numba", "NumPy")


def scenario(bench: Bench, nodes: int, trials: int, slots: int) -> Path:
    np.save(bench.scratch / f"w{nodes}.npy", weights(nodes))
    np.save(bench.scratch / f"x{nodes}-{trials}.npy", starts(nodes, trials).T)
    return bench.write(f"network-{nodes}-{trials}-{slots}.yaml", f"""
model: sir-network
rule: {{name: sigmoid, alpha: 0.1, sigma1: 10, sigma2: 2}}
network: {{a: 1, weights: w{nodes}.npy}}
start: {{state: x{nodes}-{trials}.npy}}
slots: {slots}
stop: never
record: {{trials: 0}}
""")


def ours(bench: Bench, path: Path, *options: object, statistic: bool = False) -> Sample:
    """The checksum is the sum of trial 0's final outputs or, as a statistic, the mean size of all final states."""
    ran = bench.sirnet("run", path, *options)
    checksum = np.abs(np.load(ran.folder / "final.npy")).mean() if statistic else sum(ran.summary["final"]["output"])
    return Sample(ran.summary["run"]["updates_per_s"], checksum)


def array_peers(bench: Bench, names: Iterable[str], *arguments: object) -> dict[str, Callable[[], Sample]]:
    """The arguments are array_study.py's: nodes, slots, trials, delay and loss."""
    return {name: partial(bench.peer, bench.python, PEERS / "array_study.py", name.lower(), *arguments)
            for name in names}
