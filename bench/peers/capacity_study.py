"""Memory capacity in NumPy and JAX: each trial stores random patterns of its own by Hebb's rule, and starts on one.

Run: capacity_study.py numpy|jax RULE TRIALS NEURONS PATTERNS SLOTS

Neither forms the weights. Trials go in groups whose patterns stay in the cache through all the slots, and the fastest
of several group sizes counts. Hopfield's rule has whole numbers only, so it runs in single precision; the sigmoid rule
runs in doubles. Drawing the patterns is timed, and compilation is not. The checksum is the mean final overlap.
"""
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def step(xp: Any, rule: str, patterns: Any, x: Any) -> Any:
    """`patterns` is [trial, pattern, neuron], and `x` is [trial, neuron]."""
    count = patterns.shape[1]
    y = x if rule == "hopfield" else xp.tanh(x)
    field = ((patterns @ y[:, :, None]).transpose(0, 2, 1) @ patterns)[:, 0] - count * y
    if rule == "hopfield":
        return xp.sign(field + 0.5 * x)  # a field of 0 keeps x
    return x + 0.1 * xp.tanh(5 * (field - count * x))


def with_numpy(rule: str, slots: int, patterns: Any) -> Any:
    x = patterns[:, 0]
    for _ in range(slots):
        x = step(np, rule, patterns, x)
    return (np.sign(x) * patterns[:, 0]).mean(1)


@partial(jax.jit, static_argnums=(0, 1))
def with_jax(rule: str, slots: int, patterns: Any) -> Any:
    x = jax.lax.fori_loop(0, slots, lambda _, x: step(jnp, rule, patterns, x), patterns[:, 0])
    return (jnp.sign(x) * patterns[:, 0]).mean(1)


def main(tool: str, rule: str, trials: int, neurons: int, count: int, slots: int) -> None:
    def run(size: int, seed: int) -> Any:
        data = np.random.default_rng(seed).bytes(size * count * neurons // 8 + 1)
        bits = np.unpackbits(np.frombuffer(data, np.uint8), count=size * count * neurons).view(np.int8)
        patterns = (1 - 2 * bits).reshape(size, count, neurons).astype(np.float32 if rule == "hopfield" else float)
        return np.asarray((with_jax if tool == "jax" else with_numpy)(rule, slots, patterns))

    best = 0.0
    for size in (10, 25, 100):
        run(size, 0)
        for threads in {1, len(os.sched_getaffinity(0))}:
            began = time.perf_counter()
            with ThreadPoolExecutor(threads) as pool:
                overlaps = np.concatenate(list(pool.map(partial(run, size), range(-(-trials // size)))))
            best = max(best, overlaps.size * neurons * slots / (time.perf_counter() - began))
    print(f"checksum {overlaps.mean()}")
    print(f"updates_per_s {best:.0f}")


if __name__ == "__main__":
    if len(sys.argv) != 7 or sys.argv[1] not in ("numpy", "jax"):
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
