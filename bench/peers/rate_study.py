"""Sum-rate power control on batches of channels, as a researcher who cares for speed would vectorise it.

Usage: rate_study.py numpy|jax float64|float32 gaussian CHANNELS LINKS
       rate_study.py numpy|jax float64|float32 cells DROPS SLOTS

`gaussian` draws the channels and runs 100 rounds of WMMSE. `cells` runs damped pricing on the multi-cell downlink, with
every price late by 0 to 3 slots and one in ten lost. Both use batches that stay in the cache. With float64 they
have sirnet's precision: random gains and fading are drawn in single, and all else is double. Compilation is not timed.
"""
import os
import sys
import time
from typing import Any, Callable

import numpy as np

Array = Any
Real = Any  # a NumPy dtype
ROUNDS = 100
BATCH_BYTES = 800_000
SILENT = 1e-15  # a lower power would make single precision's numbers subnormal, and slow

# The cells' powers are shares of the budget, and their gains are in units of the noise.
SITES, USERS, SPACING_M, NEAREST_M, CORRELATION = 10, 20, 800.0, 35.0, 0.643
BUDGET_OVER_NOISE_DB, FLOOR, MOST_SIR, STEP = 38 + 114, 1e-6, 1e3, 0.5
DELAYS, LOSS, MEASURED = 4, 0.1, 50


def numpy_wmmse(gains: Array) -> float:
    """`gains` is [receiver, transmitter, channel], so that every operation runs along the channels."""
    links = np.arange(len(gains))
    own = gains[links, links].copy()
    gains[links, links] = 0
    power = np.ones_like(own)
    field, price, cost, spare = np.empty((4, *own.shape), own.dtype)
    for _ in range(ROUNDS):
        np.einsum("ijc,jc->ic", gains, power, out=field)
        field += 1
        np.multiply(own, power, out=price)
        np.add(field, price, out=spare)
        spare *= field
        price /= spare
        np.einsum("ijc,ic->jc", gains, price, out=cost)
        price *= own
        cost += price
        cost *= field
        np.divide(own, cost, out=cost)
        power *= np.square(cost, out=cost)
        np.clip(power, SILENT, 1, out=power)
    return float(np.log2(1 + own * power / (1 + np.einsum("ijc,jc->ic", gains, power))).sum())


def numpy_gaussian(channels: int, links: int, real: Real) -> Callable[[], float]:
    def study() -> float:
        rng = np.random.Generator(np.random.SFC64(0))
        batch = max(BATCH_BYTES // real.itemsize // links**2, 8)
        sizes = [min(batch, channels - first) for first in range(0, channels, batch)]
        drawn = (rng.standard_exponential((links, links, size), np.float32) for size in sizes)
        return sum(numpy_wmmse(gains.astype(real, copy=False)) for gains in drawn) / channels

    return study


def jax_gaussian(channels: int, links: int, real: Real) -> Callable[[], float]:
    import jax
    import jax.numpy as jnp
    batch = max(size for size in range(1, max(BATCH_BYTES // real.itemsize // links**2, 8) + 1) if channels % size == 0)

    def solve(key: Array) -> Array:
        drawn = jax.random.exponential(key, (links, links, batch), jnp.float32).astype(real)
        own = jnp.diagonal(drawn).T
        gains = drawn * (1 - jnp.eye(links, dtype=real))[..., None]

        # XLA fuses these unrolled sums with the arithmetic around them, which beats its own batched products.
        def hear(power: Array) -> Array:
            return 1 + sum(gains[:, j] * power[j] for j in range(links))

        def one_round(_: Array, power: Array) -> Array:
            field = hear(power)
            price = own * power / (field * (field + own * power))
            cost = sum(gains[i] * price[i] for i in range(links))
            return jnp.clip(power * (own / (field * (cost + own * price)))**2, SILENT, 1)

        power = jax.lax.fori_loop(0, ROUNDS, one_round, jnp.ones_like(own))
        return jnp.log2(1 + own * power / hear(power)).sum()

    keys = jax.random.split(jax.random.key(0), channels // batch)
    compiled = jax.jit(lambda keys: jax.lax.map(solve, keys).sum()).lower(keys).compile()
    return lambda: float(compiled(keys)) / channels


def make_drops(drops: int, rng: np.random.Generator, real: Real) -> tuple[Array, Array]:
    """Mean gains as [drop, user, site], and each user's site."""
    turn = np.exp(1j * np.pi / 3)
    sites = SPACING_M * np.array([0, *turn**np.arange(6), 2 - turn, 2, 1 + turn])
    x, y = rng.random((2, 2 * drops * USERS + 100)) - 0.5
    offsets = SPACING_M * (x + 1j * y / 0.75**0.5)[abs(x) / 2 + abs(y) <= 0.5]
    serving = rng.integers(SITES, size=(drops, USERS))
    users = offsets[abs(offsets) >= NEAREST_M][:drops * USERS].reshape(drops, USERS) + sites[serving]
    loss_db = 128.1 + 37.6 * np.log10(abs(users[..., None] - sites) / 1000)
    return (10**((BUDGET_OVER_NOISE_DB - loss_db + 10 * rng.standard_normal(loss_db.shape)) / 10)).astype(real), serving


def numpy_pricing(mean: Array, serving: Array, slots: int, rng: np.random.Generator) -> float:
    """Arrays over pairs of links are [drop, receiver, transmitter]; a price goes from the one to the other."""
    drops, links = len(mean), np.arange(USERS)
    rows = np.arange(drops * USERS).reshape(drops, USERS, 1)
    path_at = rows * SITES + serving[:, None, :]
    h = np.zeros((2, *mean.shape), np.float32)
    power = np.ones((drops, USERS), mean.dtype)
    due = np.zeros((DELAYS, drops, USERS, USERS), np.int16)  # the newest message that arrives in each coming slot
    newest, held = np.zeros_like(due[0]), np.empty(due[0].shape, mean.dtype)
    prices = np.zeros((DELAYS, drops, USERS, 1), mean.dtype)
    kept = round(65536 * (1 - LOSS))
    rate = 0.0
    for slot in range(slots + 1):
        # Box and Muller's method on NumPy's vectorised functions is faster than its own normal draws.
        radius, angle = rng.random(h.shape, np.float32)
        radius = np.sqrt(np.log(1 - radius) * np.float32(CORRELATION**2 - 1 if slot else -1))
        angle *= np.float32(2 * np.pi)
        h *= CORRELATION
        h[0] += radius * np.cos(angle)
        h[1] += radius * np.sin(angle)
        gains = (mean * (h[0]**2 + h[1]**2)).take(path_at)
        own = gains[:, links, links]
        gains[:, links, links] = 0
        field = 1 + (gains @ power[..., None])[..., 0]
        signal = own * power
        prices[slot % DELAYS, ..., 0] = signal / field / (field + signal)
        if slot > slots - MEASURED:
            rate += float(np.log2(1 + np.minimum(signal / field, MOST_SIR)).sum())
        if slot == 0:
            held[:] = prices[0]
        words = rng.bit_generator.random_raw(held.size // 4).view(np.uint16).reshape(held.shape)
        sent, delay = (words < kept) * np.int16(slot), words & (DELAYS - 1)  # one draw settles both
        for wait in range(DELAYS):
            np.maximum(due[(slot + wait) % DELAYS], (delay == wait) * sent, out=due[(slot + wait) % DELAYS])
        arrived = due[slot % DELAYS]
        fresh = prices.take((arrived & (DELAYS - 1)) * np.intp(drops * USERS) + rows)
        held = np.where(arrived > newest, fresh, held)
        np.maximum(newest, arrived, out=newest)
        cost = np.einsum("dij,dij->dj", gains, held)
        power = (1 - STEP) * power + STEP * np.clip(1 / cost - field / own, FLOOR, 1)
    return rate


def numpy_cells(drops: int, slots: int, real: Real) -> Callable[[], float]:
    def study() -> float:
        rng = np.random.Generator(np.random.SFC64(0))
        mean, serving = make_drops(drops, rng, real)
        batch = 50
        return sum(numpy_pricing(mean[first:first + batch], serving[first:first + batch], slots, rng)
                   for first in range(0, drops, batch)) / (drops * MEASURED)

    return study


def jax_cells(drops: int, slots: int, real: Real) -> Callable[[], float]:
    import jax
    import jax.numpy as jnp
    batch = max(size for size in range(1, 101) if drops % size == 0)
    pairs = (batch, USERS, USERS)

    def run(given: Array) -> Array:
        mean, serving, key = given

        def step(carry: Array, slot: Array) -> tuple[Array, Array]:
            h, power, prices, fates, newest, held = carry
            fading_key, fate_key = jax.random.split(jax.random.fold_in(key, slot))
            kept = jnp.where(slot > 0, CORRELATION, 0).astype(h.dtype)
            h = kept * h + jnp.sqrt((1 - kept**2) / 2) * jax.random.normal(fading_key, h.shape, h.dtype)
            paths = mean * (h[0]**2 + h[1]**2)
            own = jnp.take_along_axis(paths, serving[..., None], 2)[..., 0]
            gains = jnp.take_along_axis(paths, serving[:, None, :], 2) * (1 - jnp.eye(USERS, dtype=real))
            field = 1 + (gains * power[:, None, :]).sum(2)
            signal = own * power
            prices = [signal / field / (field + signal), *prices[:-1]]  # by age, like the fates
            words = jax.random.bits(fate_key, (batch, USERS, USERS // 2), jnp.uint32)
            words = jax.lax.bitcast_convert_type(words, jnp.uint16).reshape(pairs)
            fate = jnp.where(words < round(65536 * (1 - LOSS)), words % DELAYS, DELAYS).astype(jnp.int8)
            fates = [jnp.where(slot > 0, fate, 0), *fates[:-1]]
            for age in reversed(range(DELAYS)):
                arrives = (fates[age] == age) & (slot - age > newest)
                held = jnp.where(arrives, prices[age][..., None], held)
                newest = jnp.where(arrives, slot - age, newest)
            wanted = jnp.clip(1 / (gains * held).sum(1) - field / own, FLOOR, 1)
            rate = jnp.log2(1 + jnp.minimum(signal / field, MOST_SIR)).sum()
            return (h, (1 - STEP) * power + STEP * wanted, prices, fates, newest, held), rate

        power = jnp.ones((batch, USERS), real)
        first = (jnp.zeros((2, *mean.shape), jnp.float32), power, [jnp.zeros_like(power)] * DELAYS,
                 [jnp.full(pairs, DELAYS, jnp.int8)] * DELAYS, jnp.full(pairs, -1, jnp.int32), jnp.zeros(pairs, real))
        return jax.lax.scan(step, first, jnp.arange(slots + 1, dtype=jnp.int32))[1][-MEASURED:].sum()

    def arguments() -> tuple[Array, Array, Array]:
        mean, serving = make_drops(drops, np.random.default_rng(0), real)
        return mean.reshape(-1, batch, USERS, SITES), serving.reshape(-1, batch, USERS), keys

    keys = jax.random.split(jax.random.key(0), drops // batch)
    compiled = jax.jit(lambda given: jax.lax.map(run, given).sum()).lower(arguments()).compile()
    return lambda: float(compiled(arguments())) / (drops * MEASURED)


def main() -> None:
    tool, precision, kind = sys.argv[1:4]
    trials, size = map(int, sys.argv[4:])
    os.environ["JAX_ENABLE_X64"] = str(precision == "float64")
    makers: dict[str, Callable[[int, int, Real], Callable[[], float]]] = {
        "numpy gaussian": numpy_gaussian, "jax gaussian": jax_gaussian,
        "numpy cells": numpy_cells, "jax cells": jax_cells}
    study = makers[f"{tool} {kind}"](trials, size, np.dtype(precision))
    start, cpu_start = time.perf_counter(), time.process_time()
    rate = study()
    print("updates_per_s", trials * size * (ROUNDS if kind == "gaussian" else USERS) / (time.perf_counter() - start))
    print("checksum", rate)
    print("cpu_s", time.process_time() - cpu_start)


if __name__ == "__main__":
    main()
