"""A Hebb memory's probes in JAX, as a researcher would vectorise them, in doubles.

Run: memory_study.py dense|factored PROTOTYPES.npy STARTS.npy SOURCES.npy SLOTS COUNTED RULE...

Each rule takes every probe through SLOTS synchronous slots, and recall is read from the last alone. "factored" never
forms the weights. Set-up and compilation are not timed. The checksum is how many of the first COUNTED were recalled.
"""
import sys
import time
from typing import Any, Callable

import jax
import jax.numpy as jnp
import numpy as np

jax.config.update("jax_enable_x64", True)


def recaller(form: str, rule: str, prototypes: Any) -> Callable[..., Any]:
    a = len(prototypes)
    weights = prototypes.T @ prototypes - a * np.eye(prototypes.shape[1])

    def field(y: Any) -> Any:
        return weights @ y if form == "dense" else prototypes.T @ (prototypes @ y) - a * y

    def update(_: Any, x: Any) -> Any:
        if rule == "hopfield":
            drive = field(x)
            return jnp.where(drive == 0, x, jnp.sign(drive))
        error = field(jnp.tanh(x)) - a * x
        return x + 0.1 * (jnp.tanh(5 * error) if rule == "sigmoid" else jnp.sign(error) * (jnp.abs(error) > 1e-9))

    return jax.jit(lambda x, signs, slots: (jax.lax.fori_loop(0, slots, update, x) * signs > 1e-6).all(0))


def main(form: str, prototypes_file: str, starts_file: str, sources_file: str, slots: str, counted: str,
         *rules: str) -> None:
    prototypes = np.load(prototypes_file)
    starts = jnp.asarray(np.load(starts_file).T)
    signs = jnp.asarray(prototypes[np.load(sources_file)].T)
    seconds, recalled = 0.0, 0
    for rule in rules:
        recall = recaller(form, rule, prototypes)
        recall(starts, signs, 1).block_until_ready()
        began = time.perf_counter()
        recalled += int(np.asarray(recall(starts, signs, int(slots)))[:int(counted)].sum())
        seconds += time.perf_counter() - began
    print(f"checksum {recalled}")
    print(f"updates_per_s {starts.size * int(slots) * len(rules) / seconds:.0f}")


if __name__ == "__main__":
    if len(sys.argv) < 8 or sys.argv[1] not in ("dense", "factored"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
