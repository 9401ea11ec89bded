"""A batched learning environment for power control in single precision, as a researcher would vectorise it.

Usage: learning_study.py numpy|jax LINKS STEPS TRIALS

A step takes the powers, moves Gauss-Markov fading on every path, and gives each link's rate, gain and interference,
and the gains and powers of its five strongest interferers. Those powers are two slots late, and a tenth are lost.
"""
import sys
import time
from typing import Any

import numpy as np

MEMORY, NEIGHBOURS, LOSS = 0.64, 5, 0.1


def main(engine: str, links: int, steps: int, trials: int) -> None:
    rng = np.random.default_rng(0)
    others = 10 ** rng.uniform(-2, 1, (trials, links, links)) * (1 - np.eye(links))
    mean = (others + 100 * np.eye(links)).astype(np.float32)
    neighbour = np.argsort(-others)[..., :NEIGHBOURS]
    power = np.ones((trials, links), np.float32)

    def advance(xp: Any, state: Any, power: Any, innovation: Any, chance: Any) -> Any:
        amplitude, held, two_ago, one_ago = state
        amplitude = MEMORY * amplitude + ((1 - MEMORY ** 2) / 2) ** 0.5 * innovation
        gain = mean * (amplitude[0] ** 2 + amplitude[1] ** 2)
        own = xp.einsum("tii->ti", gain)
        interference = 1 + xp.einsum("tij,tj->ti", gain, power) - own * power
        held = xp.where(chance < LOSS, held, xp.take_along_axis(two_ago[:, None, :], neighbour, -1))
        rate = xp.log2(1 + own * power / interference)
        shown = rate, own, interference, xp.take_along_axis(gain, neighbour, -1), held
        return (amplitude, held, one_ago, power), shown

    def by_numpy(state: Any, power: Any, _: int) -> Any:
        return advance(np, state, power, rng.standard_normal(state[0].shape, np.float32),
                       rng.random(neighbour.shape, np.float32))

    def by_jax(state: Any, power: Any, slot: int) -> Any:
        keys = jax.random.split(jax.random.key(slot))
        return advance(jax.numpy, state, power, jax.random.normal(keys[0], state[0].shape),
                       jax.random.uniform(keys[1], neighbour.shape))

    step: Any = by_numpy
    if engine == "jax":
        import jax
        step = jax.jit(by_jax)
    state = rng.standard_normal((2, *mean.shape), np.float32), np.ones(neighbour.shape, np.float32), power, power
    step(state, power, 0)
    began = time.perf_counter()
    for slot in range(steps):
        state, shown = step(state, power, slot)
        for array in shown:
            np.asarray(array)
    print("updates_per_s", links * trials * steps / (time.perf_counter() - began))


if __name__ == "__main__":
    main(sys.argv[1], *map(int, sys.argv[2:]))
