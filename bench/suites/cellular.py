"""A cellular study under fading, beside the same work in NumPy and JAX. sirnet is timed as a whole command."""
from functools import partial
from typing import Iterator

from harness import PEERS, Bench, Row, Sample

DROPS, SLOTS, MOBILES = 100, 1000, 190
SCENARIO = f"""\
model: power-control
rule: log
network:
  layout: {{name: hex, rings: 2, users_per_cell: 10}}
  processing_gain: 128
  shadowing: {{sd_db: 8}}
  fading: {{name: rayleigh, doppler_hz: 30}}
  target_sir_db: 3
trials: {DROPS}
slots: {SLOTS}
measure: {{distributions: false}}
record: {{trials: 0}}
"""


def ours(bench: Bench, *options: object) -> Sample:
    done = bench.sirnet("run", bench.write("cells.yaml", SCENARIO), "--in-process", *options)
    return Sample(DROPS * SLOTS * MOBILES / done.seconds, done.summary["trials"]["sum_rate_bps_hz"]["mean"] / MOBILES)


def rows(bench: Bench) -> Iterator[Row]:
    peer = partial(bench.peer, bench.python, PEERS / "cellular_study.py")
    work = f"19 cells of 10 users, fading, {DROPS} drops of {SLOTS:,} slots"
    tolerance = 0.01  # of a user's mean rate, in bit/s/Hz: each tool has its own drops
    yield bench.race(work, partial(ours, bench),
                     {"NumPy": partial(peer, "numpy", DROPS, SLOTS), "JAX": partial(peer, "jax", DROPS, SLOTS)}, 3,
                     tolerance, against="NumPy")
    yield bench.race(f"{work}, one thread", partial(ours, bench, "--threads", 1),
                     {"NumPy": partial(peer, "numpy", DROPS, SLOTS)}, None, tolerance)
