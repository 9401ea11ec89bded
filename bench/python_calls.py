"""Times the Python package, for suites/python.py.

Usage: python_calls.py run | rule | env STEPS | env-few STEPS | leak STEPS
"""
import json
import resource
import statistics
import sys
import time
import timeit
from typing import Any

import numpy as np

import sirnet
from harness import ROOT

LINKS, TRIALS = 20, 256
FADING = {"model": "power-control", "stop": "never", "slot_ms": 20, "links": {"delay": 2, "loss": 0.1},
          "network": {"layout": {"name": "pairs", "pairs": LINKS},
                      "fading": {"name": "rayleigh", "doppler_hz": 10, "spectrum": "gauss-markov"}},
          "measure": {"baseline_drops": 0}}
AS_THE_PEER: Any = {"observe": ["gain", "interference", "neighbour_gain", "neighbour_output"], "truths": ["rate"]}


def calls_per_s(**options: Any) -> float:
    path = ROOT / "examples" / "four-links.yaml"
    return 1 / statistics.median(timeit.repeat(lambda: sirnet.run(path, **options).final, number=1, repeat=200))


def updates_per_s(steps: int, **options: Any) -> float:
    env = sirnet.Env(FADING, TRIALS, set={"slots": steps}, neighbours=5, **options)
    power_w, done = np.full((TRIALS, LINKS), 0.01), False
    began = time.perf_counter()
    env.reset()
    while not done:
        _, _, done = env.step(power_w)
    return LINKS * TRIALS * steps / (time.perf_counter() - began)


def growth_kb(steps: int) -> float:
    env = sirnet.Env(FADING, 1, set={"slots": 1000}, neighbours=5, **AS_THE_PEER)
    peaks = []
    for _ in range(1 + steps // 1000):
        env.reset()
        for _ in range(1000):
            env.step(0.01, send=1.0)
        peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
    return peaks[-1] - peaks[0]


def studies_per_s(command: str, path: str, settings: str) -> float:
    """One call, and the reading of every table and array that it gives."""
    began = time.perf_counter()
    result = getattr(sirnet, command)(path, set=json.loads(settings))
    for name in [] if command == "check" else result.files:
        if name.endswith(".csv") and "/" not in name:
            dict(result.read_table(name.removesuffix(".csv")))
        elif name.endswith(".npy") and "/" not in name:
            result.read_array(name.removesuffix(".npy"))
    return 1 / (time.perf_counter() - began)


if __name__ == "__main__":
    if sys.argv[1] in ("run", "rule"):
        print("updates_per_s", calls_per_s(rule=(lambda seen: seen["needed"]) if sys.argv[1] == "rule" else None))
    elif sys.argv[1] == "study":
        print("updates_per_s", studies_per_s(*sys.argv[2:]))
    elif sys.argv[1] == "leak":
        print("updates_per_s", growth_kb(int(sys.argv[2])))  # the line that the harness reads
    else:
        print("updates_per_s", updates_per_s(int(sys.argv[2]), **(AS_THE_PEER if sys.argv[1] == "env-few" else {})))
