"""Every example through each command, and every reader on a large file, as whole commands with default settings."""
from typing import Iterator

import numpy as np
import scipy.io
import scipy.sparse

from harness import ROOT, Bench, Row, whole_seconds


def examples(bench: Bench) -> Iterator[Row]:
    for path in sorted((ROOT / "examples").rglob("*.yaml")):
        text = path.read_text()
        if "schedule: free" in text:  # it runs in real time
            continue
        command = "limit" if " find:" in text else "sweep" if "\nsweep:" in text else "run"
        ran = bench.sirnet(command, path)
        times = {command: ran.seconds, "check": whole_seconds("check", path),
                 "report": whole_seconds("report", ran.folder)}
        if command == "run":
            times["replay"] = whole_seconds("replay", ran.folder)
        yield Row(f"`{path.stem}`", "; ".join(f"{name} {spent:.2f} s" for name, spent in times.items()), "", "", "",
                  None)


def readers(bench: Bench, nodes: int) -> Iterator[Row]:
    weights = np.random.default_rng(1).uniform(-1, 1, (nodes, nodes)) * (1 - np.eye(nodes))
    np.savetxt(bench.scratch / "w.csv", weights, delimiter=",")
    np.save(bench.scratch / "w.npy", weights)
    np.savez(bench.scratch / "w.npz", W=weights)
    scipy.io.savemat(bench.scratch / "w.mat", {"W": weights})
    to, source = np.nonzero(weights > 0.5)
    edges = np.column_stack([source, to, weights[to, source]])
    np.savetxt(bench.scratch / "edges.csv", edges, fmt="%d,%d,%.17g", header="from,to,weight", comments="")
    np.savetxt(bench.scratch / "w.mtx", edges + [1, 1, 0], fmt="%d %d %.17g", comments="",
               header=f"%%MatrixMarket matrix coordinate real general\n{nodes} {nodes} {len(edges)}")
    for name in ("w.csv", "w.npy", "w.npz", "w.mat", "edges.csv", "w.mtx"):
        path = bench.write("read.yaml", f"{{model: sir-network, network: {{weights: {name}}}}}")
        megabytes, spent = (bench.scratch / name).stat().st_size / 1e6, whole_seconds("check", path)
        yield Row(f"`check` of {nodes:,} nodes from {name}", f"{megabytes:.0f} MB in {spent:.2f} s", "",
                  f"{megabytes / spent:.0f} MB/s", "", None)


def traces(bench: Bench, count: int) -> Iterator[Row]:
    delays = np.random.default_rng(1).uniform(1, 40, count)
    np.savetxt(bench.scratch / "column.csv", delays, fmt="%.3f", header="delay_ms", comments="")
    np.savetxt(bench.scratch / "seq.csv", np.c_[np.arange(count), delays], fmt="%d,%.3f", header="seq,delay_ms",
               comments="")
    for name in ("column.csv", "seq.csv"):
        path = bench.write("read.yaml", "{model: sir-network, network: {weights: [[0, 1], [1, 0]]}, slot_ms: 1, "
                           f"links: {{delay_ms: {{trace: {name}}}}}}}")
        yield Row(f"`check` of {count:,} delays from {name}", f"{whole_seconds('check', path):.2f} s", "", "", "", None)


def exact_answers(bench: Bench, side: int) -> Row:
    """A grid near the edge of feasibility, where iteration is slow and elimination takes over."""
    path = scipy.sparse.diags([0.1, 0.1], [-1, 1], shape=(side, side))
    scipy.io.mmwrite(bench.scratch / "grid.mtx", scipy.sparse.kronsum(path, path) + scipy.sparse.identity(side * side),
                     symmetry="general")
    target = 0.999 / (0.4 * np.cos(np.pi / (side + 1)))
    scenario = bench.write("grid.yaml", "{model: power-control, "
                           f"network: {{gains: grid.mtx, noise_mw: 0.1, target_sir: {target}}}}}")
    return Row(f"`check` of a {side} by {side} grid at rho 0.999", f"{whole_seconds('check', scenario):.2f} s", "", "",
               "", None)


def small_report(bench: Bench) -> Row:
    folder = bench.sirnet("run", ROOT / "examples" / "four-links.yaml").folder
    start = min(whole_seconds("--version") for _ in range(10))
    drawn = min(whole_seconds("report", folder) for _ in range(10))
    pdf = whole_seconds("report", folder, "--figure", "both", "--plot", "sir", "--plot", "power")
    return Row("`report` of `four-links`", f"{1e3 * drawn:.1f} ms, of which {1e3 * start:.1f} ms is the start; "
               f"a two-panel PDF {pdf:.2f} s", "", "", "under 30 ms", drawn < 0.03)


def rows(bench: Bench) -> Iterator[Row]:
    yield small_report(bench)
    yield from examples(bench)
    yield from (exact_answers(bench, side) for side in (63, 200))
    for nodes in (475, 1500):  # the second has ten times the entries
        yield from readers(bench, nodes)
    yield from traces(bench, 1000000)
