"""Closed-loop uplink control in TR 38.901's urban macro under fading, as a researcher would vectorise it.

Usage: sector_study.py numpy|jax DROPS SLOTS

It does what bench/suites/sectors.py asks of sirnet: 57 sectors with one user on each of 10 resources, 80% of them
indoors, Jakes's spectrum on every path, accumulated TPC commands, and the sum rate over the last quarter. Fading is
made as in cellular_study.py, and all the slots between two samples are interpolated in one matrix product. It keeps to
single precision, and compilation is not timed.
"""
import sys
import time

import numpy as np

from cellular_study import ORDER, TAPS, Array, make_filters

SITES, CELLS, USERS, SPACING_M, NEAREST_M, MAST_M, GHZ = 19, 57, 10, 500.0, 35.0, 25.0, 6.0
P0_DBM, ALPHA, LOW_DBM, HIGH_DBM = -90.0, 0.8, -40.0, 23.0
NOISE_MW = 10**((-174 + 5) / 10) * 180e3
SAMPLES_PER_SLOT = 3 * 16.7e-3
F = np.float32


def high_term(ground_m: Array, height_m: Array) -> Array:
    rise = (np.maximum(height_m - 13, 0) / 10)**1.5
    return rise * (ground_m > 18) * F(1.25e-6) * ground_m * ground_m * ground_m * np.exp(ground_m / -150)


def draw_gains(count: int, rng: np.random.Generator) -> Array:
    """Mean gains of users anywhere in the wrapped world, as [user, cell]."""
    turn = np.exp(1j * np.pi / 3)
    sites = SPACING_M * np.array([a + b * turn for a in range(-2, 3) for b in range(-2, 3) if abs(a + b) <= 2])
    x, y = rng.random((2, 2 * count)) - 0.5
    offsets = SPACING_M * (x + 1j * y / 0.75**0.5)[(abs(x) / 2 + abs(y) <= 0.5)]
    users = offsets[abs(offsets) >= NEAREST_M][:count] + rng.choice(sites, count)
    direct = to = (users[:, None] - sites).astype(np.complex64)
    ground = abs(to)
    for image in (SPACING_M * (3 + 2 * turn) * turn**np.arange(6)).astype(np.complex64):
        distance = abs(direct + image)
        to, ground = np.where(distance < ground, direct + image, to), np.minimum(distance, ground)

    indoor, coated = rng.random((count, 1)) < 0.8, rng.integers(2, size=(count, 1))
    height = (1.5 + 3 * indoor * rng.integers(rng.integers(4, 9, (count, 1)))).astype(F)
    depth = (indoor * 25 * rng.random((2, count, 1)).min(0)).astype(F)
    glass, coating, concrete = 10**(-np.array([2 + 0.2 * GHZ, 23 + 0.3 * GHZ, 5 + 4 * GHZ]) / 10)
    walls = 5 - 10 * np.log10([0.3 * glass + 0.7 * concrete, 0.7 * coating + 0.3 * concrete])
    wall = indoor * (walls[coated] + depth / 2 + np.array([4.4, 6.5])[coated] * rng.standard_normal((count, 1)))

    draws = rng.random((3, *ground.shape), F)
    outdoors = np.maximum(ground - depth, 18)
    chance = 18 / outdoors + np.exp(outdoors / -63) * (1 - 18 / outdoors)
    sight = draws[0] < chance * (1 + high_term(outdoors, height))
    raised = 12 + 3 * np.floor(draws[2] * (height - 10.5) / 3)
    base = np.where(draws[1] * (1 + high_term(ground, height)) < 1, 1, raised)
    breakpoint_m = F(4 * GHZ / 0.3) * (MAST_M - base) * (height - base)
    above = MAST_M - height
    slant = np.hypot(ground, above)
    decades, carrier_db = np.log10(slant), F(20 * np.log10(GHZ))
    clear = 28 + np.where(ground <= breakpoint_m, 22 * decades, 40 * decades - 9 * np.log10(breakpoint_m**2 + above**2))
    loss = carrier_db + np.where(sight, clear, np.maximum(clear, 13.54 + 39.08 * decades - 0.6 * (height - 1.5)))
    loss += wall + np.where(indoor, F(7), np.where(sight, F(4), F(6))) * rng.standard_normal(ground.shape, F)

    half_phase = (above / slant - F(np.sin(np.radians(12)))) * F(np.pi / 2) + F(1e-12)
    column = (np.sin(10 * half_phase) / np.sin(half_phase))**2 / 10
    off = abs(np.angle(to, deg=True)[..., None] - np.array([30, 150, -90], F))
    angles = np.degrees(np.arcsin(above / slant))[..., None]**2 + np.minimum(off, 360 - off)**2
    element = 8 - np.minimum(F(12 / 65**2) * angles, 30)
    return (np.exp((element - loss[..., None]) * F(np.log(10) / 10)) * column[..., None]).reshape(count, CELLS)


def make_drops(drops: int, rng: np.random.Generator) -> Array:
    """Mean gains as [drop and resource, receiving cell, sending user], where cell i is the best for user i."""
    wanted = drops * USERS
    gains = draw_gains(CELLS * int(wanted + 6 * wanted**0.5 + 10), rng)
    best = gains.argmax(1)
    return np.stack([gains[np.flatnonzero(best == cell)[:wanted]] for cell in range(CELLS)], axis=2)


def open_loop_dbm(xp: Array, own: Array) -> Array:
    return P0_DBM - ALPHA * 10 * xp.log10(own)


def close_loop(xp: Array, wanted_dbm: Array, power_dbm: Array, sir: Array) -> tuple[Array, Array]:
    """Obeys a command of -1, 0, 1 or 3 dB towards a target of 0 dB, but not beyond a limit."""
    up = ((sir < 10**-0.05) + F(2) * (sir < 10**-0.3)) * (power_dbm < HIGH_DBM)
    wanted_dbm = wanted_dbm + up - ((sir > 10**0.05) & (power_dbm > LOW_DBM))
    return wanted_dbm, xp.minimum(xp.maximum(wanted_dbm, LOW_DBM), HIGH_DBM)


def numpy_batch(mean: Array, slots: int, filters: tuple[Array, ...], rng: np.random.Generator) -> float:
    prediction, variance, needed, interpolation = filters
    own = mean.diagonal(axis1=1, axis2=2)
    wanted_dbm = open_loop_dbm(np, own)
    power_dbm = np.clip(wanted_dbm, LOW_DBM, HIGH_DBM)
    # Sample n is in place n % ORDER, times the path's mean amplitude.
    samples, draws = np.zeros((ORDER, 2, mean.size), F), np.empty((2, mean.size), F)
    radius, angle = draws
    part, fresh = np.empty(mean.size, F), np.empty((2, mean.size), F)
    h = np.empty((int(1 / SAMPLES_PER_SLOT) + 2, 2, mean.size), F)
    rate = 0.0
    for sample in range(needed[-1]):
        rng.random(dtype=F, out=draws)
        np.log(np.subtract(1, radius, out=radius), out=radius)
        radius *= mean.reshape(-1)
        np.sqrt(np.multiply(radius, -variance[min(sample, ORDER)], out=radius), out=radius)
        angle *= 2 * np.pi
        np.dot(np.roll(prediction[min(sample, ORDER)], sample), samples.reshape(ORDER, -1), out=fresh.reshape(-1))
        np.add(fresh[0], np.multiply(np.cos(angle, out=part), radius, out=part), out=samples[sample % ORDER, 0])
        np.add(fresh[1], np.multiply(np.sin(angle, out=part), radius, out=part), out=samples[sample % ORDER, 1])
        block = np.flatnonzero(needed == sample + 1)
        weights = np.roll(np.pad(interpolation[block], ((0, 0), (ORDER - TAPS, 0))), sample + 1, 1)
        np.dot(weights, samples.reshape(ORDER, -1), out=h[:len(block)].reshape(len(block), 2 * mean.size))
        for slot, parts in zip(block, h):
            np.square(parts, out=parts)
            gain = np.add(parts[0], parts[1], out=part).reshape(mean.shape)
            diagonal = gain.reshape(len(mean), -1)[:, ::CELLS + 1]
            power_mw = np.exp(power_dbm * F(np.log(10) / 10))
            signal_mw = diagonal * power_mw
            diagonal[:] = 0
            sir = signal_mw / ((gain @ power_mw[..., None])[..., 0] + NOISE_MW)
            if slot >= slots - slots // 4:
                rate += float(np.log2(1 + sir).sum())
            wanted_dbm, power_dbm = close_loop(np, wanted_dbm, power_dbm, sir)
    return rate


def run_numpy(drops: int, slots: int) -> tuple[float, float]:
    start = time.perf_counter()
    rng = np.random.Generator(np.random.SFC64(0))
    mean = make_drops(drops, rng)
    filters = make_filters(slots, SAMPLES_PER_SLOT)
    batch = USERS  # one drop, which stays in the cache
    rate = sum(numpy_batch(mean[first:first + batch], slots, filters, rng) for first in range(0, len(mean), batch))
    return rate, time.perf_counter() - start


def run_jax(drops: int, slots: int) -> tuple[float, float]:
    import jax
    import jax.numpy as jnp

    prediction, variance, needed, interpolation = make_filters(slots, SAMPLES_PER_SLOT)
    # For each sample, the slots that follow it, padded with -1.
    blocks = np.full((needed[-1], int(1 / SAMPLES_PER_SLOT) + 1), -1)
    for sample, row in enumerate(blocks):
        block = np.flatnonzero(needed == sample + 1)
        row[:len(block)] = block

    def study(mean: Array, key: Array) -> Array:
        own = mean.diagonal(axis1=1, axis2=2)
        cross = mean * (1 - jnp.eye(CELLS))

        def step(carry: Array, given: Array) -> tuple[Array, Array]:
            (wanted_dbm, power_dbm), (slot, fade) = carry, given
            power_mw = jnp.exp(power_dbm * F(np.log(10) / 10))
            sir = own * fade.diagonal(axis1=1, axis2=2) * power_mw / (
                (cross * fade * power_mw[:, None]).sum(2) + NOISE_MW)
            after = jax.tree.map(lambda new, old: jnp.where(slot < 0, old, new),
                                 close_loop(jnp, wanted_dbm, power_dbm, sir), carry)
            return after, jnp.log2(1 + sir).sum() * (slot >= slots - slots // 4)

        def draw(samples: Array, sample: Array) -> Array:
            order = jnp.minimum(sample, ORDER)
            noise = jax.random.normal(jax.random.fold_in(key, sample), samples.shape[1:])
            h = jnp.tensordot(jnp.asarray(prediction)[order], samples, 1)
            return jnp.concatenate([samples[1:], (h + jnp.sqrt(jnp.asarray(variance)[order] / 2) * noise)[None]])

        def run_block(carry: Array, sample: Array) -> tuple[Array, Array]:
            samples, block = draw(carry[0], sample), jnp.asarray(blocks)[sample]
            h = jnp.tensordot(jnp.asarray(interpolation)[block], samples[-TAPS:], 1)
            powers, rates = jax.lax.scan(step, carry[1], (block, h[:, 0]**2 + h[:, 1]**2))
            return (samples, powers), rates.sum()

        samples = jax.lax.fori_loop(0, TAPS - 1, lambda n, old: draw(old, n), jnp.zeros((ORDER, 2, *mean.shape)))
        wanted_dbm = open_loop_dbm(jnp, own)
        first = samples, (wanted_dbm, jnp.clip(wanted_dbm, LOW_DBM, HIGH_DBM))
        return jax.lax.scan(run_block, first, jnp.arange(TAPS - 1, len(blocks)))[1].sum()

    compiled = jax.jit(study).lower(jnp.zeros((USERS, CELLS, CELLS)), jax.random.key(0)).compile()
    start = time.perf_counter()
    mean = make_drops(drops, np.random.default_rng(0)).reshape(drops, USERS, CELLS, CELLS)
    rates = [compiled(one, jax.random.key(drop)) for drop, one in enumerate(mean)]
    return sum(map(float, rates)), time.perf_counter() - start


def main() -> None:
    drops, slots = int(sys.argv[2]), int(sys.argv[3])
    rate, seconds = {"numpy": run_numpy, "jax": run_jax}[sys.argv[1]](drops, slots)
    print("updates_per_s", drops * slots * CELLS * USERS / seconds)
    print("checksum", rate / (drops * (slots // 4 + 1) * CELLS * USERS))


if __name__ == "__main__":
    main()
