"""Hebb memories beside JAX: every probe of Uykan's second example, and a picture memory.

JAX computes every slot. By default sirnet ends a trial that is at rest; one row is without that.
"""
import csv
import json
from functools import partial
from pathlib import Path
from typing import Any, Iterator, Optional

import numpy as np

from harness import PEERS, ROOT, Bench, Row, Sample


def column(folder: Path, name: str) -> Any:
    with open(folder / "trials.csv") as file:
        return np.array([int(row[name]) for row in csv.DictReader(file)])


def race(bench: Bench, work: str, prototypes: Any, probes: dict[str, object], rules: tuple[str, ...], slots: int,
         counted: int, target: Optional[float], stop: str) -> Row:
    """Every tool gets the same probes, and must recall as many of the first `counted`."""
    files = [bench.scratch / f"{name}.npy" for name in ("prototypes", "probes", "sources")]
    np.save(files[0], prototypes)
    path = bench.write("memory.yaml", json.dumps({
        "model": "sir-network", "network": {"hebb": {"prototypes": files[0].name}}, "start": {"probes": probes},
        "slots": slots, "stop": stop, "record": {"trials": 0}}))
    begun = bench.sirnet("run", path, "--in-process", "--set", "slots=0")
    starts = np.load(begun.folder / "final.npy")
    np.save(files[1], starts)
    np.save(files[2], column(begun.folder, "source"))

    def ours() -> Sample:
        seconds, recalled = 0.0, 0
        for rule in rules:
            ran = bench.sirnet("run", path, "--in-process", "--set", f"rule={rule}")
            seconds += ran.summary["run"]["seconds"]
            recalled += column(ran.folder, "recalled")[:counted].sum()
        return Sample(starts.size * slots * len(rules) / seconds, recalled)

    peers = {f"JAX {form}": partial(bench.peer, bench.python, PEERS / "memory_study.py", form, *files, slots, counted,
                                    *rules) for form in ("dense", "factored")}
    return bench.race(work, ours, {**peers}, target)


def rows(bench: Bench) -> Iterator[Row]:
    stripes = np.array([[(-1.0) ** (node // run) for node in range(16)] for run in (8, 4, 2, 1)])
    # Recall at distance 4 rests on rounding, so the checksum takes the 2,784 nearer probes.
    for stop, words, target in (("settled", "", 1.5), ("never", ", with `stop: never`", None)):
        yield race(bench, f"All 10,064 probes of 16 neurons, three rules, 200 slots{words}", stripes,
                   {"distance": [1, 2, 3, 4]}, ("sigmoid", "onebit", "hopfield"), 200, 2784, target, stop)
    files = sorted((ROOT / "examples" / "pictures").glob("*.pbm"))
    pictures = np.array([[1.0 - 2 * int(bit) for bit in "".join(file.read_text().split()[3:])] for file in files])
    yield race(bench, "1,000 probes of a 32 by 32 picture memory, 50 slots", pictures,
               {"distance": 400, "count": 1000}, ("sigmoid",), 50, 1000, None, "never")
