"""TR 38.901's urban macro under closed-loop control, beside NumPy and JAX. sirnet is timed as a whole command."""
from functools import partial
from typing import Iterator

from harness import PEERS, Bench, Finished, Row, Sample

DROPS, SLOTS, MOBILES = 100, 1000, 570
SCENARIO = f"""\
model: power-control
rule: {{name: 3gpp, mode: accumulate, p0_dbm: -90, alpha: 0.8}}
network:
  layout: {{name: hex, rings: 2, sectors: 3, users_per_cell: 10, indoor_share: 0.8}}
  propagation: uma
  carrier_ghz: 6
  bandwidth_hz: 180000
  noise_figure_db: 5
  fading: {{name: rayleigh, doppler_hz: 16.7}}  # 3 km/h
  target_sir_db: 0
trials: {DROPS}
slots: {SLOTS}
measure: {{distributions: false}}
record: {{trials: 0}}
"""


def run(bench: Bench) -> Finished:
    return bench.sirnet("run", bench.write("sectors.yaml", SCENARIO), "--in-process")


def ours(bench: Bench) -> Sample:
    done = run(bench)
    return Sample(DROPS * SLOTS * MOBILES / done.seconds, done.summary["trials"]["sum_rate_bps_hz"]["mean"] / MOBILES)


def rows(bench: Bench) -> Iterator[Row]:
    peer = partial(bench.peer, bench.python, PEERS / "sector_study.py")
    tolerance = 0.01  # of a user's mean rate, in bit/s/Hz: each tool has its own drops
    yield bench.race(f"57 sectors of 10 users, fading and a closed loop, {DROPS} drops of {SLOTS:,} slots",
                     partial(ours, bench),
                     {"NumPy": partial(peer, "numpy", DROPS, SLOTS), "JAX": partial(peer, "jax", DROPS, SLOTS)}, 5,
                     tolerance)
    peak_mb = run(bench).peak_mb
    yield Row("The same, peak memory", f"{peak_mb:.0f} MB", "", "", "under 300 MB", peak_mb < 300)
