"""The search for the worst pattern of delays: the best known growth on signed matrices, and a large sparse network."""
from typing import Iterator

import numpy as np

from harness import Bench, Row

# Nodes, step, the spectral radius of |B|, the longest delay, and the largest growth that simpler searches found.
KNOWN = [(8, 1, 1.2, 1, 1.1371), (32, 1, 1.2, 1, 1.1320), (8, 0.5, 1.5, 2, 0.9665), (8, 0.5, 1.5, 4, 1.0444),
         (32, 0.5, 1.5, 2, 0.8602), (32, 0.5, 1.5, 4, 1.0091), (32, 0.5, 1.5, 8, 1.0686)]
SPARSE_NODES, DEGREE = 10000, 8


def scenario(matrix_file: str, step: float, delay: int) -> str:
    return (f"model: linear\nrule: {{name: relax, step: {step}}}\nnetwork: {{matrix: {matrix_file}}}\n"
            f"links: {{delay: {{uniform: [0, {delay}]}}}}\n")


def known_rows(bench: Bench) -> Iterator[Row]:
    for nodes, step, size, delay, best in KNOWN:
        i, j = np.indices((nodes, nodes))
        weights = ((7919 * i + 104729 * j + 31 * i * j) % 2001 - 1000) / 1000 * (i != j)
        np.save(bench.scratch / "b.npy", size * weights / np.abs(np.linalg.eigvals(np.abs(weights))).max())
        ran = bench.sirnet("worst", bench.write("known.yaml", scenario("b.npy", step, delay)))
        found = ran.summary["worst"]["found"]
        yield Row(f"Worst growth, {nodes} nodes, step {step}, delays to {delay}", f"{found:.4f}", f"{best:.4f}",
                  f"{ran.seconds:.1f} s", "within 0.002, under 10 s", found >= best - 0.002 and ran.seconds < 10)


def sparse_rows(bench: Bench) -> Iterator[Row]:
    random = np.random.default_rng(1)
    edges = [(int(node + 1 + ahead) % SPARSE_NODES, node, random.uniform(-2, 2) / DEGREE)
             for node in range(SPARSE_NODES) for ahead in random.choice(SPARSE_NODES - 1, DEGREE, replace=False)]
    for size, verdict in ((0.9, "proved"), (1.2, "broken")):
        bench.write("edges.csv", "from,to,weight\n" + "".join(f"{a},{b},{size * weight}\n" for a, b, weight in edges))
        ran = bench.sirnet("worst", bench.write("sparse.yaml", scenario("edges.csv", 1, 4)))
        found = ran.summary["worst"]["verdict"]
        yield Row(f"Verdict on {SPARSE_NODES:,} nodes with {DEGREE} signed links each, delays to 4", found, "",
                  f"{ran.seconds:.1f} s", f"{verdict}, within 60 s", found == verdict and ran.seconds < 60)


def rows(bench: Bench) -> Iterator[Row]:
    yield from known_rows(bench)
    yield from sparse_rows(bench)
