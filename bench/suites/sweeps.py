"""A delay study: 100 points of 1,000 trials and 500 slots, on 16 nodes with random delay and loss."""
import csv
from functools import partial
from typing import Iterator

import numpy as np

from harness import ROOT, Bench, Row, Sample
from network import ARRAY_PEERS, array_peers, scenario

NODES, TRIALS, SLOTS = 16, 1000, 500
LONGEST_DELAYS = range(1, 11)
LOSSES = [step / 20 for step in range(1, 11)]
SAMPLE = (5, 0.25)  # the grid's middle: a peer's time follows the delay, and would be minutes for every point


def whole_sweep(bench: Bench) -> Sample:
    """Validation, the tables and the report count too. The checksum is the mean size of the sample's final states."""
    delays = ",".join(f"{{uniform: [0, {longest}]}}" for longest in LONGEST_DELAYS)
    ran = bench.sirnet("sweep", scenario(bench, NODES, TRIALS, SLOTS), "--vary", f"links.delay={delays}",
                       "--vary", "links.loss=" + ",".join(map(str, LOSSES)))
    finals = np.load(ran.folder / "final.npy").reshape(len(LONGEST_DELAYS), len(LOSSES), TRIALS, NODES)
    sample = finals[LONGEST_DELAYS.index(SAMPLE[0]), LOSSES.index(SAMPLE[1])]
    return Sample(finals.size * SLOTS / ran.seconds, np.abs(sample).mean())


def memory(bench: Bench) -> Iterator[Row]:
    def peak_mb(points: int, trials: int) -> float:
        ran = bench.sirnet("sweep", ROOT / "examples" / "four-links.yaml", "--vary", f"seed=1:{points}",
                           "--set", f"trials={trials}", "--set", "links.loss=0.1", "--set", "record.trials=0")
        with open(ran.folder / "sweep.csv", newline="") as table:
            assert sum(int(row["trials"]) for row in csv.DictReader(table)) == points * trials
        return ran.peak_mb

    few, many = peak_mb(2, 30000), peak_mb(2, 300000)
    yield Row("Peak memory of a sweep, 300,000 trials a point", f"{many:.1f} MB", f"30,000 trials {few:.1f} MB",
              f"{many / few:.2f}x", "at most 1.1x", many <= 1.1 * few)
    few, many = peak_mb(300, 10), peak_mb(3000, 10)
    each_kb = (many - few) * 1024 / 2700
    yield Row("Peak memory of a sweep, 3,000 points", f"{many:.1f} MB", f"300 points {few:.1f} MB",
              f"{each_kb:.1f} kB a point", "under 10 kB a point", each_kb < 10)


def rows(bench: Bench) -> Iterator[Row]:
    peers = array_peers(bench, ARRAY_PEERS, NODES, SLOTS, TRIALS, f"0:{SAMPLE[0]}", SAMPLE[1])
    yield bench.race("Sweep of 100 points by 1,000 trials by 500 slots, 16 nodes, random delay and loss: updates a "
                     "second, whole command (the peers step only the middle point)",
                     partial(whole_sweep, bench), peers, 4, tolerance=0.02)
    yield from memory(bench)
