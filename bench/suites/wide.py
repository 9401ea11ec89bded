"""Every rule, schedule and link effect as a whole command with default recording, to find slow corners."""
import csv
from pathlib import Path
from typing import Iterator

import numpy as np

from harness import Bench, Row, short

LIMITS = "network.min_power_mw=0.001 network.max_power_mw=1000"
SETTINGS = [
    *(f"rule={rule}" for rule in ("fm", "log", "sigmoid", "onebit", "alp")),
    *(f"rule={rule} {LIMITS}" for rule in ("second-order", "maxmin")),
    'rule={formula:"p*r^0.5"}',
    "schedule=round-robin", "schedule=shuffle", "schedule=random", "schedule={name:periodic,period:2}",
    "links.delay=4", "links.loss=0.1", "links.delay={uniform:[0,8]}", "links.delay={geometric:{mean:3}}",
    "links.delay={pareto:{least:1}}", "links.delay={trace:[1,3,2,-1]}", "links.delay=delays.npy",
    "links.delay={uniform:[0,8]} links.in_order=true", "links.delay={uniform:[0,8]} links.per=sender",
    "links.loss={burst:{enter:0.05,leave:0.3}}", "links.outages=[{from:0,slots:[5,20]}]",
    "links.stalls=[{nodes:0,slots:[5,20]}]", "links.quantise.bits=8", "links.threshold_db=0.001",
    "rule.beta=0.2 links.report_delay=2", "rule.beta=0.2 links.report_delay={uniform:[0,3]}",
]
SIZES = ((12, 4000), (120, 40), (600, 1))  # links and trials


def scenario(bench: Bench, links: int, trials: int) -> Path:
    rng = np.random.default_rng(links)
    np.save(bench.scratch / "gains.npy", rng.uniform(0, 0.7 / links, (links, links)) + np.eye(links))
    np.save(bench.scratch / "delays.npy", rng.integers(0, 5, (links, links)))
    return bench.write("wide.yaml", f"""
model: power-control
network: {{gains: gains.npy, noise_mw: 0.1, target_sir: 2}}
trials: {trials}
""")


def cost(bench: Bench, path: Path, setting: str) -> str:
    as_yaml = [word.replace(":", ": ").replace("delays.npy", str(bench.scratch / "delays.npy"))
               for word in setting.split()]
    ran = bench.sirnet("run", path, "--in-process", *(f"--set={word}" for word in as_yaml))
    with open(ran.folder / "trials.csv") as file:
        updates = ran.summary["nodes"] * sum(float(row["updates_per_node"]) for row in csv.DictReader(file))
    return f"{short(updates / ran.seconds)} ({ran.seconds:.2f} s)"


def rows(bench: Bench) -> Iterator[Row]:
    costs: dict[str, list[str]] = {setting: [] for setting in SETTINGS}
    for links, trials in SIZES:
        path = scenario(bench, links, trials)
        for setting in SETTINGS:
            costs[setting].append(cost(bench, path, setting))
    for setting, found in costs.items():
        yield Row(f"`{setting.replace(' ' + LIMITS, '')}`", "; ".join(found), "", "", "", None)
