"""The travelling salesman network: restarts beside the array peers, a large tour, and a process for each neuron.

If SIRNET_TSPLIB names a folder that holds berlin52.tsp and burma14.tsp, they stand in for random cities.
"""
import json
import os
from functools import partial
from pathlib import Path
from typing import Iterator

import numpy as np

from harness import PEERS, Bench, Row, Sample

RESTARTS = 64
SLOTS = 1400  # about what a run of 52 cities takes to settle


def scenario(bench: Bench, cities: int, instance: str = "") -> tuple[str, Path]:
    folder = instance and os.environ.get("SIRNET_TSPLIB")
    key, value = ("file", str(Path(folder, f"{instance}.tsp").resolve())) if folder else ("random_cities", cities)
    text = json.dumps({"model": "tsp", "network": {key: value}})
    return instance if folder else f"{cities} random cities", bench.write(f"tour{cities}.yaml", text)


def restarts(bench: Bench) -> Row:
    """Every tool runs the same slots from the same starts."""
    name, path = scenario(bench, 52, "berlin52")
    options = ["--in-process", "--set", f"trials={RESTARTS}", "--set", "record.trials=0", "--set", "stop=never"]
    options += ["--set", "start.noise=1e-6"]  # large enough that rounding cannot part the tools
    begun = bench.sirnet("run", path, *options, "--set", "slots=0")
    places = np.array(begun.summary["exact"]["places"])
    distances = np.linalg.norm(places[:, None] - places, axis=2)
    files = bench.scratch / "distances.npy", bench.scratch / "starts.npy"
    np.save(files[0], np.floor(distances + 0.5) if name == "berlin52" else distances)
    np.save(files[1], np.load(begun.folder / "final.npy"))

    def ours() -> Sample:
        ran = bench.sirnet("run", path, *options, "--set", f"slots={SLOTS}")
        outputs = np.load(ran.folder / "final.npy")
        return Sample(ran.summary["run"]["updates_per_s"], np.square(outputs).sum() / RESTARTS)

    peers = {peer: partial(bench.peer, bench.python, PEERS / "tour_study.py", peer.lower(), *files, SLOTS)
             for peer in ("NumPy", "JAX")}
    return bench.race(f"Tour of {name}, {RESTARTS} restarts", ours, {**peers}, 3, 1e-3, against="NumPy")


def large(bench: Bench) -> Row:
    name, path = scenario(bench, 200)
    ran = bench.sirnet("run", path, "--in-process")
    valid = ran.summary["measures"]["valid"] == 1
    return Row(f"Tour of {name} (40,000 neurons), one trial", f"{ran.seconds:.2f} s, {ran.summary['slots']:,} slots",
               "", f"{ran.peak_mb:.0f} MB{'' if valid else ', invalid'}", "under 200 MB", valid and ran.peak_mb < 200)


def processes(bench: Bench) -> Row:
    name, path = scenario(bench, 14, "burma14")
    alone = bench.sirnet("run", path, "--in-process")
    apart = bench.sirnet("run", path)
    same = apart.summary["fingerprint"] == alone.summary["fingerprint"]
    count = apart.summary["run"]["processes"]
    return Row(f"Tour of {name} as {count} processes", f"{apart.seconds:.2f} s", f"in process {alone.seconds:.2f} s",
               "same fingerprint" if same else "another fingerprint", "same fingerprint", same and count == 196)


def rows(bench: Bench) -> Iterator[Row]:
    yield restarts(bench)
    yield large(bench)
    yield processes(bench)
