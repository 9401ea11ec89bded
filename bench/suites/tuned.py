"""Whole commands beside an expert's own loop, which has a fixed delay and records nothing, and beside each other."""
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import SIRNET, Bench, Row, Sample
from network import scenario

SLOTS, POINTS, LOSS = 1000, 32, 0.1
FIXED, RANDOM = 3, "{uniform: [0, 8]}"
CELLS = """
model: power-control
rule: {name: 3gpp, mode: accumulate}
network:
  layout: {name: hex, rings: 2, sectors: 3, users_per_cell: 4}
  propagation: uma
  bandwidth_hz: 180000
  speed_kmh: 30
  fading: rayleigh
  target_sir_db: 0
links: {report_delay: 1}
measure: {baseline_drops: 0}
record: {trials: 0}
"""


def tuned(bench: Bench, nodes: int, trials: int) -> Sample:
    """Its draws are not ours, so its checksum is no check."""
    return Sample(bench.peer(SIRNET.with_name("tuned_study"), nodes, SLOTS, trials, FIXED, LOSS).rate)


def whole(bench: Bench, command: str, path: Path, work: int, *options: object) -> Sample:
    return Sample(work / bench.sirnet(command, path, *options).seconds)


def links(delay: object) -> tuple[str, str]:
    return "--set", f"links={{delay: {delay}, loss: {LOSS}}}"


def sweeps(bench: Bench) -> Iterator[Row]:
    for nodes, trials in ((16, 1024), (64, 128)):
        sweep = partial(whole, bench, "sweep", scenario(bench, nodes, trials, SLOTS), POINTS * nodes * trials * SLOTS,
                        *links(RANDOM), "--vary", f"rule.alpha=0.01:{POINTS / 100}:0.01")
        yield bench.race(f"Sweep of {POINTS} step sizes, {nodes} nodes, delay 0 to 8 and 10% loss: updates a second",
                         sweep, {"tuned loop": partial(tuned, bench, nodes, POINTS * trials)}, 2)
    trials = 32
    cells = partial(whole, bench, "sweep", bench.write("cells.yaml", CELLS), POINTS * trials * SLOTS,
                    "--set", f"trials={trials}", "--set", f"slots={SLOTS}")
    yield bench.race("Sweep of 8 P0 by 4 alpha on 57 fading sectors: slots a second",
                     partial(cells, "--vary", "rule.p0_dbm=-110:-75:5", "--vary", "rule.alpha=0.4,0.6,0.8,1"),
                     {"one by one, each with its own seed": partial(cells, "--vary", f"seed=1:{POINTS}")}, 4)


def runs(bench: Bench) -> Iterator[Row]:
    for nodes, trials in ((16, 16384), (64, 2048)):
        run = partial(whole, bench, "run", scenario(bench, nodes, trials, SLOTS), nodes * trials * SLOTS,
                      "--in-process")
        fixed = partial(run, *links(FIXED))
        yield bench.race(f"One run, {nodes} nodes, delay {FIXED} and 10% loss: updates a second", fixed,
                         {"tuned loop": partial(tuned, bench, nodes, trials)}, 0.7)
        yield bench.race(f"One run, {nodes} nodes, delay 0 to 8 and 10% loss: updates a second",
                         partial(run, *links(RANDOM)), {f"delay {FIXED}": fixed}, 0.7)


def rows(bench: Bench) -> Iterator[Row]:
    yield from sweeps(bench)
    yield from runs(bench)
