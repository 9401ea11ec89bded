"""Each model through each command, with default settings, at a usual size and at ten times that.

The sweep and the search each try two seeds, so they should cost about two runs.
"""
import json
from typing import Any, Callable, Iterator

import numpy as np

from harness import Bench, Row, short, whole_seconds

Scenario = dict[str, Any]
RANDOM = np.random.default_rng(7)


def saved(bench: Bench, name: str, values: Any) -> str:
    np.save(bench.scratch / name, values)
    return name


def gains(bench: Bench, links: int, trials: int = 1) -> Scenario:
    matrix = RANDOM.uniform(0, 0.7 / links, (links, links)) + np.eye(links)
    return {"model": "power-control", "trials": trials,
            "network": {"gains": saved(bench, "gains.npy", matrix), "noise_mw": 0.1, "target_sir": 2}}


def lossy_trials(bench: Bench, trials: int) -> Scenario:
    return {**gains(bench, 10, trials), "links": {"loss": 0.1}}


def long_run(bench: Bench, slots: int) -> Scenario:
    return {**gains(bench, 10), "rule": "onebit", "links": {"loss": 0.1}, "slots": slots}


def cells(_: Bench, users: int) -> Scenario:
    return {"model": "power-control", "slots": 200, "trials": 4, "network": {
        "layout": {"name": "hex", "rings": 2, "spacing_m": 500, "users_per_cell": users // 19},
        "propagation": "uma", "speed_kmh": 3, "fading": "rayleigh", "target_sir_db": -20}}


def neurons(bench: Bench, count: int) -> Scenario:
    weights = RANDOM.normal(0, 0.2 / count ** 0.5, (count, count)) * (1 - np.eye(count))
    return {"model": "sir-network", "network": {"weights": saved(bench, "w.npy", weights + weights.T), "bias": 0.3}}


def memory(bench: Bench, count: int) -> Scenario:
    prototypes = saved(bench, "prototypes.npy", RANDOM.choice([-1.0, 1.0], (8, count)))
    return {"model": "sir-network", "rule": "hopfield", "network": {"hebb": {"prototypes": prototypes}},
            "start": {"probes": {"distance": count // 4, "count": 100}}}


def complex_memory(bench: Bench, pixels: int) -> Scenario:
    return {"model": "complex-memory",
            "network": {"input": saved(bench, "input.npy", RANDOM.choice([-1.0, 1.0], pixels)), "tau": 0.1}}


def knapsack(bench: Bench, items: int) -> Scenario:
    pairs = np.triu(-RANDOM.integers(0, 9, (items, items)), 1).astype(float)
    weights = RANDOM.integers(1, 30, items).tolist()
    return {"model": "gqkp", "trials": 8, "network": {
        "p": saved(bench, "p.npy", pairs + pairs.T), "q": (-RANDOM.integers(1, 9, items)).tolist(),
        "constraints": [{"row": weights, "at_most": sum(weights) // 3}]}}


def tour(bench: Bench, count: int) -> Scenario:
    cities = RANDOM.uniform(0, 100, (round(count ** 0.5), 2))
    return {"model": "tsp", "trials": 8, "network": {"cities": saved(bench, "cities.npy", cities)}}


CASES: list[tuple[str, Callable[[Bench, int], Scenario], int]] = [
    ("`power-control`, {:,} links", gains, 300),
    ("The same with 10 links and loss, {:,} trials", lossy_trials, 10000),
    ("The same with `onebit`, {:,} slots", long_run, 100000),
    ("Cells with fading, {:,} users", cells, 190),
    ("`sir-network`, {:,} neurons", neurons, 300),
    ("A Hebb memory, {:,} neurons", memory, 1000),
    ("`complex-memory`, {:,} pixels", complex_memory, 1000),
    ("`gqkp`, {:,} items", knapsack, 30),
    ("`tsp`, {:,} neurons", tour, 625),
]


def commands(bench: Bench, scenario: Scenario) -> tuple[str, str]:
    path = bench.write("tenfold.yaml", json.dumps(scenario))
    times = {"check": whole_seconds("check", path)}
    ran = bench.sirnet("run", path, "--in-process")
    stepping = ran.summary["run"]
    times |= {"run": ran.seconds, "report": whole_seconds("report", ran.folder),
              "replay": whole_seconds("replay", ran.folder),
              "sweep": bench.sirnet("sweep", path, "--vary", "seed=1,2").seconds,
              "limit": bench.sirnet("limit", path, "--find", "seed=1:2", "--max-doublings", 0).seconds}
    return ("; ".join(f"{name} {spent:.2f} s" for name, spent in times.items()),
            f"{short(stepping['updates_per_s'])}, for {stepping['seconds'] / ran.seconds:.0%} of the run")


def rows(bench: Bench) -> Iterator[Row]:
    for words, build, usual in CASES:
        for size in (usual, 10 * usual):
            times, rate = commands(bench, build(bench, size))
            yield Row(words.format(size), times, "", rate, "", None)
