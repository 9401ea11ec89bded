"""Each feature through the command, C and Python, with default settings, at a usual size and at ten times that.

The command also starts a process, writes a folder and draws its report. Python also reads every table and array.
"""
import json
import statistics
import sys
from pathlib import Path
from typing import Any, Callable, Iterator

from harness import ROOT, SIRNET, Bench, Row, whole_seconds
from suites.tenfold import CASES, gains

Study = tuple[Path, dict[str, Any]]  # a scenario, and settings for it
Builder = Callable[[Bench, int], Study]
RANDOM_LINKS = {"delay": {"lognormal": {"median": 2, "sigma": 0.5}}, "loss": 0.05}


def example(name: str, key: str, **more: Any) -> Builder:
    """The size is the key's value."""
    return lambda _, size: (ROOT / "examples" / f"{name}.yaml", {key: size, **more})


def written(build: Callable[[Bench, int], dict[str, Any]], **more: Any) -> Builder:
    return lambda bench, size: (bench.write("study.yaml", json.dumps(build(bench, size))), more)


def many_points(_: Bench, points: int) -> Study:
    steps = [0.1 + point / points for point in range(points)]
    return ROOT / "examples" / "four-links.yaml", {"trials": 20, "links": RANDOM_LINKS, "sweep": {"rule.beta": steps}}


def consensus(_: Bench, nodes: int) -> dict[str, Any]:
    return {"model": "linear", "network": {"consensus": {"grid": [10, nodes // 10]}}, "links": RANDOM_LINKS,
            "start": {"state": [node % 7 for node in range(nodes)]}, "slots": 2000}


def sectors(_: Bench, users: int) -> dict[str, Any]:
    return {"model": "power-control", "rule": "3gpp", "trials": 20, "network": {
        "layout": {"name": "hex", "rings": 2, "sectors": 3, "users_per_cell": users // 57, "indoor_share": 0.8},
        "propagation": "umi", "target_sir_db": 0}}


def indoor_pairs(_: Bench, pairs: int) -> dict[str, Any]:
    return {"model": "power-control", "slots": 200, "network": {
        "layout": {"name": "pairs", "pairs": pairs, "side_m": 100 * pairs ** 0.5, "indoor_share": 0.5},
        "propagation": "umi", "interferers": 8, "target_sir_db": 0}}


def carriers(_: Bench, links: int) -> dict[str, Any]:
    return {"model": "power-control", "rule": "waterfilling", "slots": 200, "trials": 20, "network": {
        "layout": {"name": "pairs", "pairs": links}, "carriers": 8, "fading": "rayleigh", "max_power_dbm": 20}}


FEATURES: list[tuple[str, str, Builder, int]] = [
    *((words, "run", written(build), usual) for words, build, usual in CASES),
    ("A formula, {:,} trials", "run", example("formula", "trials", links=RANDOM_LINKS), 10000),
    ("Shuffled updates, {:,} links", "run", written(gains, schedule="shuffle", trials=20), 100),
    ("Random report delays, {:,} links", "run",
     written(gains, rule="sigmoid", trials=100, links={"report_delay": RANDOM_LINKS["delay"]}), 30),
    ("Bursts of loss, {:,} links", "run",
     written(gains, trials=20, links={"loss": {"burst": {"enter": 0.05, "leave": 0.3}}}), 30),
    ("Consensus, {:,} nodes", "run", written(consensus), 500),
    ("WMMSE on Gaussian channels, {:,} trials", "run", example("gaussian-channel", "trials"), 10000),
    ("WMMSE on pairs, {:,} trials", "run", example("d2d-pairs", "trials"), 300),
    ("Pricing in cells, {:,} trials", "run", example("multi-cell-downlink", "trials"), 200),
    ("Water-filling, {:,} links", "run", written(carriers), 10),
    ("Sectors, {:,} users", "run", written(sectors), 114),
    ("Indoor pairs, {:,} of them", "run", written(indoor_pairs), 500),
    ("3GPP calibration, {:,} trials", "run", example("calibration-uma", "trials"), 10),
    ("Picture recall, {:,} probes of each", "run", example("picture-memory", "start.probes.count"), 100),
    ("`check`, {:,} links", "check", written(gains), 300),
    ("A sweep of {:,} step sizes", "sweep", many_points, 100),
    ("A sweep of rules under delay, {:,} trials", "sweep", example("rules-under-delay", "trials"), 200),
    ("A sweep of rules under fading, {:,} trials", "sweep", example("rules-under-fading", "trials"), 64),
    ("A sweep of memory capacity, {:,} trials", "sweep", example("capacity", "trials"), 20),
    ("A sweep of P0 by alpha, {:,} trials", "sweep", example("open-loop-cells", "trials"), 5),
    ("`limit` of the step size, {:,} links", "limit", written(gains, sweep={"find": "rule.beta=0.1:2"}), 100),
    ("The same with delay and loss, {:,} links", "limit",
     written(gains, trials=64, links=RANDOM_LINKS, sweep={"find": "rule.beta=0.1:3"}), 6),
    ("`worst`, {:,} links", "worst", written(gains, links={"delay": {"uniform": [0, 3]}}, **{"rule.beta": 1.4}), 10),
]


def timers(bench: Bench, command: str, study: Study) -> dict[str, Callable[[], float]]:
    path, settings = study
    pairs = [(key, json.dumps(value)) for key, value in settings.items()]
    options = [word for key, value in pairs for word in ("--set", f"{key}={value}")]
    options += ["--in-process"] if command == "run" else []
    python = ("env", f"PYTHONPATH={ROOT / 'build' / 'python'}", sys.executable, ROOT / "bench" / "python_calls.py")
    return {
        "command": lambda: whole_seconds(command, path, *options) if command == "check"
        else bench.sirnet(command, path, *options).seconds,
        "C": lambda: 1 / bench.peer(SIRNET.with_name("library_call"), command, path, *sum(pairs, ())).rate,
        "Python": lambda: 1 / bench.peer(*python, "study", command, path, json.dumps(settings)).rate}


def rows(bench: Bench) -> Iterator[Row]:
    for words, command, build, usual in FEATURES:
        before = 0.0
        for size in (usual, 10 * usual):
            seconds = {name: statistics.median(timer() for _ in range(bench.repeats))
                       for name, timer in timers(bench, command, build(bench, size)).items()}
            yield Row(words.format(size), "; ".join(f"{name} {1e3 * spent:,.0f} ms" for name, spent in seconds.items()),
                      "", f"{seconds['C'] / before:.1f}x the usual size's time" if before else "", "", None)
            before = seconds["C"]
