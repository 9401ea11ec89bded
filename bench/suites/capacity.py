"""Memories with random patterns for each trial: speed beside NumPy and JAX, and the loads at which recall fails."""
import csv
from functools import partial
from typing import Iterator

import numpy as np

from harness import PEERS, ROOT, Bench, Row, Sample

EXAMPLE = ROOT / "examples" / "capacity.yaml"


def race(bench: Bench, rule: str, trials: int = 1000, neurons: int = 200, patterns: int = 30, slots: int = 50) -> Row:
    """Every tool steps every slot, though sirnet keeps a trial's fields while its outputs stay the same.

    They draw different patterns, so their mean overlaps agree only roughly.
    """
    settings = {"rule": rule, "trials": trials, "network.hebb.neurons": neurons, "network.hebb.random": patterns,
                "slots": slots, "stop": "never", "record.trials": 0}

    def ours() -> Sample:
        summary = bench.sirnet("run", EXAMPLE, "--in-process",
                               *(f"--set={key}={value}" for key, value in settings.items())).summary
        return Sample(trials * neurons * slots / summary["run"]["seconds"], summary["trials"]["overlap"]["mean"])

    peers = {name: partial(bench.peer, bench.python, PEERS / "capacity_study.py", name.lower(), rule, trials, neurons,
                           patterns, slots) for name in ("NumPy", "JAX")}
    work = f"{trials:,} trials of {neurons} neurons, each with its own {patterns} patterns, `{rule}`, {slots} slots"
    return bench.race(work, ours, {**peers}, 2, tolerance=0.03)


def half_way_loads(bench: Bench) -> Iterator[Row]:
    path = bench.write("load.yaml", "{model: sir-network, rule: hopfield, slots: 100, trials: 200, "
                       "network: {hebb: {neurons: 1000}}, start: {probes: {distance: 0}}}")
    ran = bench.sirnet("sweep", path, "--vary", "network.hebb.random=80,90,100,110,120,140,150,160,170,180")
    with open(ran.folder / "sweep.csv") as file:
        points = list(csv.DictReader(file))[::-1]
    for measure, words, target in (("retrieved", "keep an overlap above 0.9", 0.16), ("recalled", "are exact", 0.10)):
        shares = np.maximum.accumulate([float(point[f"{measure}_mean"]) for point in points])
        load = float(np.interp(0.5, shares, [float(point["exact_load"]) for point in points]))
        yield Row(f"The load at which half the trials of 1,000 neurons {words}", f"{load:.3f}", "", "",
                  f"{target:.2f} within 0.01", abs(load - target) <= 0.01)


def rows(bench: Bench) -> Iterator[Row]:
    yield race(bench, "hopfield")
    yield race(bench, "sigmoid")
    yield from half_way_loads(bench)
