"""What the benchmark suites share: running sirnet and its peers, and racing them."""
import json
import os
import shutil
import statistics
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Mapping, Optional

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench" / "peers"
SIRNET = ROOT / "build" / "bin" / "sirnet"


@dataclass
class Sample:
    rate: float  # work done in a second
    checksum: Optional[float] = None  # equal checksums show equal work


@dataclass
class Row:
    work: str
    ours: str
    peers: str
    result: str
    target: str
    met: Optional[bool]  # None where there is no target


@dataclass
class Finished:
    summary: Any
    seconds: float  # of the whole command
    peak_mb: float
    folder: Path  # until the next command


def short(rate: float) -> str:
    for size, suffix in ((1e9, " G"), (1e6, " M"), (1e3, " k")):
        if rate >= size:
            return f"{rate / size:.3g}{suffix}"
    return f"{rate:.3g}"


def whole_seconds(*words: object) -> float:
    """Times a command that writes no folder of its own."""
    start = time.perf_counter()
    subprocess.run([str(word) for word in (SIRNET, *words)], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


@dataclass
class Bench:
    scratch: Path
    python: str  # an interpreter with NumPy, Numba and JAX
    repeats: int

    def write(self, name: str, text: str) -> Path:
        path = self.scratch / name
        path.write_text(text)
        return path

    def sirnet(self, command: str, scenario: Path, *options: object) -> Finished:
        """Runs a command that writes a run folder."""
        folder, peak = self.scratch / "out", self.scratch / "peak"
        shutil.rmtree(folder, ignore_errors=True)
        line = ["time", "-f", "%M", "-o", peak, SIRNET, command, scenario, "--out", folder, "--quiet", *options]
        start = time.perf_counter()
        subprocess.run([str(word) for word in line], check=True)
        seconds = time.perf_counter() - start
        summary = json.loads((folder / "summary.json").read_text())
        return Finished(summary, seconds, int(peak.read_text()) / 1024, folder)

    def peer(self, *line: object) -> Sample:
        """Runs a peer, which prints "updates_per_s NUMBER" and perhaps "checksum NUMBER"."""
        # Left set, these would hold OpenBLAS to an old kernel.
        environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
        out = subprocess.run([str(word) for word in line], check=True, stdout=subprocess.PIPE, text=True,
                             env=environment).stdout
        found = dict(row.split(maxsplit=1) for row in out.splitlines() if " " in row)
        return Sample(float(found["updates_per_s"]), float(found["checksum"]) if "checksum" in found else None)

    def race(self, work: str, ours: Callable[[], Sample], peers: Mapping[str, Callable[[], Sample]],
             target: Optional[float], tolerance: float = 1e-6, against: Optional[str] = None,
             beside: Optional[Mapping[str, Callable[[], Sample]]] = None) -> Row:
        """Alternates the runners and compares medians, with the peer named by `against` or else the fastest.
        Those `beside` do other work, so they are only shown."""
        shown = {**peers, **(beside or {})}
        runners = {"sirnet": ours, **shown}
        samples: dict[str, list[Sample]] = {name: [] for name in runners}
        for _ in range(self.repeats):
            for name, run in runners.items():
                samples[name].append(run())
        expected = samples["sirnet"][0].checksum
        for name in shown:
            got = samples[name][0].checksum
            if expected is not None and got is not None and abs(got - expected) > tolerance:
                raise SystemExit(f"{work}: {name} has checksum {got}, but sirnet has {expected}")
        rates = {name: statistics.median(sample.rate for sample in found) for name, found in samples.items()}
        ratio = rates["sirnet"] / (rates[against] if against else max(rates[name] for name in peers))
        return Row(work, short(rates["sirnet"]), "; ".join(f"{name} {short(rates[name])}" for name in shown),
                   f"{ratio:.2f}x" + (f" {against}" if against else ""), f"{target:g}x" if target else "",
                   ratio >= target if target else None)
