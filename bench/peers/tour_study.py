"""The travelling salesman network by its structured formula, with all restarts in one array, in doubles.

Usage: tour_study.py numpy|jax DISTANCES.npy STARTS.npy SLOTS

The starts have a row of n^2 outputs for each restart. Set-up and compilation are not timed.
"""
import sys
import time
from typing import Any, Callable

import numpy as np

Array = Any
Engine = Callable[[Array, int], Array]
C = 1e-5


def constants(distances: Array) -> tuple[Array, float, float, float, Array]:
    """The scaled distances, A, B, the bias and each city's step."""
    n = len(distances)
    e = distances / distances.max()
    b = 3 + C
    a = b - e[~np.eye(n, dtype=bool)].min()
    return e, a, b, C * n + 3, 1 / ((a + b) * (n - 1) + C * n * n + 2 * e.sum(1))[:, None, None]


def numpy_engine(distances: Array) -> Engine:
    e, a, b, bias, step = constants(distances)
    travel, keep = step[:, 0] * e, 1 + (a + b) * step

    def run(v: Array, slots: int) -> Array:  # [city, position, restart], so that one product serves all
        near, move = np.empty_like(v), np.empty_like(v)
        for _ in range(slots):
            np.add(v[:, :-2], v[:, 2:], out=near[:, 1:-1])
            np.add(v[:, -1], v[:, 1], out=near[:, 0])
            np.add(v[:, -2], v[:, 0], out=near[:, -1])
            np.matmul(travel, near.reshape(len(v), -1), out=move.reshape(len(v), -1))
            rows = v.sum(1, keepdims=True)
            move += np.multiply(step, b * v.sum(0), out=near)
            v *= keep
            v -= move
            v += step * (bias - a * rows - C * rows.sum(0))
            np.clip(v, 0, 1, out=v)
        return v

    return run


def jax_engine(distances: Array) -> Engine:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    e, a, b, bias, step = constants(distances)

    def update(_: Array, v: Array) -> Array:
        rows = v.sum(1, keepdims=True)
        travel = jnp.tensordot(e, jnp.roll(v, 1, 1) + jnp.roll(v, -1, 1), 1)
        return jnp.clip(v + step * (bias - a * (rows - v) - b * (v.sum(0) - v) - C * rows.sum(0) - travel), 0, 1)

    compiled = jax.jit(lambda v, slots: jax.lax.fori_loop(0, slots, update, v))
    return lambda v, slots: np.asarray(compiled(v, slots))


def main(engine: str, distances_file: str, starts_file: str, slots: str) -> None:
    distances = np.load(distances_file)
    n = len(distances)
    v = np.ascontiguousarray(np.load(starts_file).T.reshape(n, n, -1))
    run = {"numpy": numpy_engine, "jax": jax_engine}[engine](distances)
    run(v.copy(), 1)
    start = time.perf_counter()
    v = run(v, int(slots))
    seconds = time.perf_counter() - start
    print(f"checksum {np.square(v).sum() / v.shape[2]:.9f}")
    print(f"updates_per_s {v.size * int(slots) / seconds:.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 5 or sys.argv[1] not in ("numpy", "jax"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
