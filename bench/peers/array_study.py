"""The benchmark network in one process, as a researcher would vectorise it, in doubles.

Usage: array_study.py numpy|numba|jax NODES SLOTS [TRIALS=1 [DELAY=0 [LOSS=0]]]

x_i += 0.1 tanh(5 (sum_j w_ij y_j - x_i)), y = tanh x, where y_j is the most recently sent value that has arrived.
DELAY is a number of slots, or LEAST:MOST for a uniform delay drawn for each link, slot and trial. Each link loses a
share LOSS of its messages. Set-up and compilation are not timed.
"""
import sys
import time
from typing import Any, Callable

import numpy as np

Array = Any
Engine = Callable[[Array, Array, int], Array]


def numpy_engine(least: int, most: int, loss: float) -> Engine:
    depth = most + 1

    def run(w: Array, x: Array, slots: int) -> Array:
        rng = np.random.default_rng(0)
        ring = np.repeat(np.tanh(x)[None], depth, 0)
        held = np.repeat(ring[:1], len(w), 0) if loss or least < most else ring  # [receiver, sender, trial]
        # For each coming slot, the newest message that will have arrived by then.
        newest = np.zeros((depth if least < most else 0, *held.shape), np.int16)
        source = np.arange(x.size).reshape(x.shape)
        for k in range(slots):
            ring[k % depth] = np.tanh(x)
            if least < most:
                delay = rng.integers(least, depth, held.shape, np.uint8)
                if loss:
                    delay |= np.left_shift((rng.random(held.shape, np.float32) < loss).view(np.uint8), 7)
                before = newest[(k - 1) % depth].copy()
                newest[(k - 1) % depth] = newest[(k - 2) % depth]
                for wait in range(least, depth):
                    due = newest[(k + wait) % depth]
                    np.maximum(due, (delay <= wait) * np.int16(k), out=due)
                stamp = newest[k % depth]
                np.copyto(held, ring.take((stamp % depth).astype(np.intp) * x.size + source), where=stamp > before)
            elif loss:
                np.copyto(held, ring[max(k - most, 0) % depth], where=rng.random(held.shape, np.float32) >= loss)
            field = w @ ring[max(k - most, 0) % depth] if held is ring else np.einsum("ij,ijl->il", w, held)
            x += 0.1 * np.tanh(5 * (field - x))
        return x

    return run


def numba_engine(least: int, most: int, loss: float) -> Engine:
    import numba

    depth, spread, lost_below = most + 1, most - least + 1, np.uint64(loss * 2**32)

    @numba.njit(parallel=True, fastmath=True)
    def run(w: Array, x: Array, slots: int) -> Array:
        nodes, trials = x.shape
        for trial in numba.prange(trials):
            state, field = x[:, trial].copy(), np.empty(nodes)
            ring, held = np.empty((depth, nodes)), np.empty((nodes, nodes))
            ring[:] = held[:] = np.tanh(state)
            due, stamp = np.zeros((depth, nodes, nodes), np.int32), np.zeros((nodes, nodes), np.int32)
            for k in range(slots):
                now = k % depth
                ring[now] = np.tanh(state)
                y = ring[max(k - most, 0) % depth]
                for i in range(nodes):
                    total = 0.0
                    if spread > 1:
                        for j in range(nodes):
                            bits = np.uint64(np.random.random() * 2**52)  # one draw serves both loss and delay
                            if bits >> np.uint64(20) >= lost_below:
                                place = now + least + (np.int64(bits & np.uint64(0xFFFFF)) * spread >> 20)
                                due[place - depth if place >= depth else place, i, j] = k
                            if due[now, i, j] > stamp[i, j]:
                                stamp[i, j] = due[now, i, j]
                                held[i, j] = ring[now - (k - stamp[i, j]), j]
                            total += w[i, j] * held[i, j]
                    elif loss > 0:
                        for j in range(nodes):
                            if np.random.random() >= loss:
                                held[i, j] = y[j]
                            total += w[i, j] * held[i, j]
                    else:
                        for j in range(nodes):
                            total += w[i, j] * y[j]
                    field[i] = total
                for i in range(nodes):
                    state[i] += 0.1 * np.tanh(5 * (field[i] - state[i]))
            x[:, trial] = state
        return x

    return run


def jax_engine(least: int, most: int, loss: float) -> Engine:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)
    depth = most + 1

    @jax.jit
    def compiled(w: Array, x: Array, slots: int) -> Array:
        def step(k: Array, carry: Array) -> Array:
            x, ring, held, newest = carry
            y = ring[(k + 1) % depth]
            if loss or least < most:
                bits = jax.random.bits(jax.random.key(k, impl="rbg"), held.shape,
                                       jnp.uint32 if least < most else jnp.uint16)
                arrives = bits.astype(jnp.uint16) >= round(loss * 65536)
                if least < most:
                    delay = least + ((bits >> 16) * (most - least + 1) >> 16)
                    later = jnp.concatenate([newest[1:], newest[-1:]])
                    soon = arrives & (delay <= jnp.arange(depth, dtype=jnp.uint32)[:, None, None, None])
                    before, newest = newest[0], jnp.where(soon, k.astype(jnp.int16), later)
                    arrives, y = newest[0] > before, jnp.take_along_axis(ring, newest[0] % depth, 0)
                held = jnp.where(arrives, y, held)
                field = (w[:, :, None] * held).sum(1)
            else:
                field = w @ y
            x = x + 0.1 * jnp.tanh(5 * (field - x))
            return x, ring.at[(k + 1) % depth].set(jnp.tanh(x)), held, newest

        y = jnp.tanh(x)[None]
        held = jnp.repeat(y, len(w) if loss or least < most else 0, 0)
        newest = jnp.zeros((depth if least < most else 0, *held.shape), jnp.int16)
        return jax.lax.fori_loop(0, slots, step, (x, jnp.repeat(y, depth, 0), held, newest))[0]

    return lambda w, x, slots: np.asarray(compiled(w, x, slots))


def weights(nodes: int) -> Array:
    i, j = np.indices((nodes, nodes))
    return ((i * 7919 + j * 104729 + 31 * i * j) % 2001 - 1000) / 1000 * 4 / np.sqrt(nodes) * (i != j)


def starts(nodes: int, trials: int) -> Array:
    return 0.5 * np.sin(np.arange(nodes)[:, None] + 1.0 + np.arange(trials))


def main(engine: str, nodes: str, slots: str, trials: str = "1", delay: str = "0", loss: str = "0") -> None:
    bounds = [int(bound) for bound in delay.split(":")]
    engines = {"numpy": numpy_engine, "numba": numba_engine, "jax": jax_engine}
    run = engines[engine](bounds[0], bounds[-1], float(loss))
    w, x = weights(int(nodes)), starts(int(nodes), int(trials))
    run(w, x.copy(), 1)
    start = time.perf_counter()
    x = run(w, x, int(slots))
    seconds = time.perf_counter() - start
    # With random links each tool has its own draws, so only a mean over the trials can be compared.
    random = float(loss) or bounds[0] < bounds[-1]
    print(f"checksum {np.abs(x).mean() if random else np.tanh(x[:, 0]).sum():.9f}")
    print(f"updates_per_s {x.size * int(slots) / seconds:.0f}")


if __name__ == "__main__":
    if not 4 <= len(sys.argv) <= 7 or sys.argv[1] not in ("numpy", "numba", "jax"):
        sys.exit(__doc__)
    main(*sys.argv[1:])
