"""Free nodes against the clock, and a user's rule beside the built-in one."""
import random
import statistics
import subprocess
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import ROOT, Bench, Row, Sample


def mobiles(bench: Bench, links: int) -> Path:
    """A feasible network: each row of cross gains sums to about 0.4, and the target is 2."""
    draw = random.Random(links)
    gains = [[1 if i == j else round(draw.uniform(0, 0.8 / (links - 1)), 6) for j in range(links)]
             for i in range(links)]
    return bench.write(f"mobiles{links}.yaml", "model: power-control\nstop: never\n"
                       f"network: {{gains: {gains}, noise_mw: 0.1, target_sir: 2}}\n")


def free(bench: Bench) -> Row:
    runs = [bench.sirnet("run", mobiles(bench, 32), "--set", "schedule=free", "--set", "slot_ms=2", "--set",
                         "slots=2500").summary["live"] for _ in range(bench.repeats)]
    missed = statistics.median(run["ticks"]["missed_share"] for run in runs)
    delay_ms = statistics.median(run["delay"]["mean_ms"] for run in runs)
    return Row("`free`, 32 node processes, a 2 ms slot", f"mean delay {delay_ms:.2f} ms", "",
               f"{missed:.2%} of ticks missed", "under 1%", missed < 0.01)


def rate(bench: Bench, scenario: Path, rule: str, *options: object) -> Sample:
    summary = bench.sirnet("run", scenario, "--threads", 1, "--set", "record.trials=0", "--set", f"rule={rule}",
                           *options).summary
    return Sample(summary["run"]["updates_per_s"], summary["measures"]["total_power_w"])


def own_rules(bench: Bench) -> Iterator[Row]:
    plugin = bench.scratch / "my_fm.so"
    subprocess.run(["cc", "-O3", "-ffp-contract=off", "-shared", "-fPIC", "-I", str(ROOT / "include"),
                    str(ROOT / "examples" / "plugin" / "my_fm.c"), "-o", str(plugin)], check=True)
    for links, trials, slots in ((4, 16384, 1000), (64, 1024, 400), (4, 1, 1000000)):
        size = ("--set", f"trials={trials}", "--set", f"slots={slots}")
        run = partial(rate, bench, mobiles(bench, links))
        built_in = {"built-in": partial(run, "{name: fm, beta: 0.7}", *size)}
        work = f"{links} links, {trials:,} trial{'s' * (trials > 1)}"
        yield bench.race(f"`fm` as a plug-in, {work}",
                         partial(run, "{name: my-fm, beta: 0.7}", "--plugin", plugin, *size), built_in, 0.834, 1e-12)
        yield bench.race(f"`fm` as a formula, {work}",
                         partial(run, "{formula: p * (1 - beta + beta * r), beta: 0.7}", *size), built_in, 0.5, 1e-12)


def rows(bench: Bench) -> Iterator[Row]:
    yield free(bench)
    yield from own_rules(bench)
