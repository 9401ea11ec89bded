import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from sirnet._library import installed

ROOT = Path(__file__).resolve().parents[2]
FOUR = ROOT / "examples" / "four-links.yaml"
SIRNET = installed("bin/sirnet")
# p = 2 (p / 4 + 0.1) gives 0.4 W.
PAIR = {"model": "power-control",
        "network": {"gains": np.array([[1, 0.25], [0.25, 1]]), "noise_w": 0.1, "target_sir": 2}}
RATES = {"model": "power-control", "slots": 12, "stop": "never", "measure": {"baseline_drops": 0},
         "network": {"layout": {"name": "pairs", "pairs": 5, "side_m": 100}},
         "rule": {"formula": "1 / (1 / p_max + cost) + 0 * p", "send": "sir / (signal + interference)"}}
LOSSY = {"links.delay": "{uniform: [0, 3]}", "links.loss": 0.25, "trials": 20}
unless_sanitized = pytest.mark.skipif("libasan" in os.environ.get("LD_PRELOAD", ""),
                                      reason="it needs a build without AddressSanitizer")


def as_options(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def attempt(*words):
    return subprocess.run([SIRNET, *map(str, words)], capture_output=True, text=True)


def command(*words):
    ran = attempt(*words, "--json")
    assert ran.returncode == 0, ran.stderr
    return json.loads(ran.stdout)


def fm(seen, beta=1.0):
    return (1 - beta) * seen["p"] + beta * seen["needed"]


def averaging(seen):
    """It keeps a number for each trial and node."""
    last = seen.memory.get("needed", seen["needed"])
    seen.memory["needed"] = seen["needed"]
    return (last + seen["needed"]) / 2
