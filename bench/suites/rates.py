"""The sum rate's benchmarks: their speed beside NumPy and JAX, and every figure that docs/sum-rate.md quotes.
sirnet is timed as a whole command."""
import math
from functools import partial
from typing import Callable, Iterator

from harness import PEERS, ROOT, Bench, Row, Sample

CHANNELS, DROPS, SLOTS, USERS = 10000, 2000, 200, 20
RATE = "sum_rate_bps_hz"
BY_DELAY = {"wmmse": (2.12, 2.05, 2.03, 2.02),
            "{name: pricing, step: 1}": (2.23, 1.44, 2.07, 1.56),
            "{name: pricing, step: 0.5}": (2.24, 2.22, 2.22, 2.21)}


def run(bench: Bench, example: str, *settings: str) -> tuple[dict[str, dict[str, float]], float]:
    options = [word for setting in ("record.trials=0", *settings) for word in ("--set", setting)]
    done = bench.sirnet("run", ROOT / "examples" / f"{example}.yaml", "--in-process", *options)
    return done.summary["trials"], done.seconds


def ours(bench: Bench, updates: int, example: str, *settings: str) -> Sample:
    """No trial stops early, so that every update that counts was computed."""
    trials, seconds = run(bench, example, "measure.baseline_drops=0", "stop=never", *settings)
    return Sample(updates / seconds, trials[RATE]["mean"])


def race(bench: Bench, work: str, sirnet: Callable[[], Sample], study: tuple[str, int, int], target: float,
         tolerance: float) -> Row:
    """The peers that count use doubles, as sirnet does. The same in single precision are shown beside them."""
    def peers(precision: str, suffix: str) -> dict[str, Callable[[], Sample]]:
        return {name + suffix: partial(bench.peer, bench.python, PEERS / "rate_study.py", name.lower(), precision,
                                       *study) for name in ("NumPy", "JAX")}

    return bench.race(work, sirnet, peers("float64", ""), target, tolerance,
                      beside=peers("float32", " in single precision"))


def speeds(bench: Bench) -> Iterator[Row]:
    for links in (10, 30):
        yield race(bench, f"100 rounds of WMMSE on {CHANNELS:,} Gaussian channels of {links} links",
                   partial(ours, bench, CHANNELS * links * 100, "gaussian-channel", f"network.links={links}"),
                   ("gaussian", CHANNELS, links), 2, tolerance=0.05)
    yield race(bench, f"Pricing with random delay and loss, {DROPS:,} multi-cell drops of {SLOTS} slots",
               partial(ours, bench, DROPS * SLOTS * USERS, "multi-cell-downlink", f"trials={DROPS}",
                       "links={delay: {uniform: [0, 3]}, loss: 0.1}"),
               ("cells", DROPS, SLOTS), 8, tolerance=1)


def figure(work: str, moments: dict[str, float], scale: float, published: float, interval: float) -> Row:
    """`interval` is half of the published figure's 95% interval."""
    mean, error = scale * moments["mean"], scale * moments["sd"] / math.sqrt(moments["count"])
    apart = abs(mean - published) / math.hypot(error, interval / 1.96)
    return Row(work, f"{mean:.4g} ± {1.96 * error:.2g}", f"{published:g} ± {interval:g}",
               f"{apart:.1f} standard errors", "4", apart <= 4)


def figures(bench: Bench) -> Iterator[Row]:
    for links, solved, full in ((10, 2.835, 1.42725), (20, 3.652, 1.43893), (30, 4.163, 1.44104)):
        for rule, published, interval in (("wmmse", solved, 0.011), ("fixed", full, 0.0)):
            trials, _ = run(bench, "gaussian-channel", f"network.links={links}", f"rule={rule}")
            yield figure(f"gaussian-channel, {links} links, {rule}", trials[RATE], 1, published, interval)
    trials, _ = run(bench, "d2d-pairs")
    yield figure("d2d-pairs, FPLinQ (Mbit/s)", trials["baseline_fplinq_bps_hz"], 5, 385.4, 4.3)
    yield figure("d2d-pairs, all on (Mbit/s)", trials["baseline_full_power_bps_hz"], 5, 209.3, 2.3)
    trials, _ = run(bench, "multi-cell-downlink", "trials=1000", "measure.baseline_drops=1000")
    yield figure("multi-cell-downlink, central WMMSE", trials["baseline_wmmse_bps_hz"], 1 / USERS, 2.29, 0.012)
    yield figure("multi-cell-downlink, full power", trials["baseline_full_power_bps_hz"], 1 / USERS, 0.654, 0.008)
    for rule, rates in BY_DELAY.items():
        for delay, rate in enumerate(rates):
            trials, _ = run(bench, "multi-cell-downlink", "trials=1000", "measure.baseline_drops=0", f"rule={rule}",
                            f"links.delay={delay}")
            yield figure(f"multi-cell-downlink, {rule}, delay {delay}", trials[RATE], 1 / USERS, rate,
                         0.07 if rate < 2 else 0.04)


def rows(bench: Bench) -> Iterator[Row]:
    yield from speeds(bench)
    yield from figures(bench)
