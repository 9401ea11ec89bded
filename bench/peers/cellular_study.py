"""Uplink power control over 19 wrapped CDMA cells under Rayleigh fading, as a researcher would vectorise it.

Usage: cellular_study.py numpy|jax DROPS SLOTS

It does what bench/suites/cellular.py asks of sirnet, but for the baselines and CDFs: drops, fading on every path
between a mobile and a site, the log rule, and the sum rate over the last quarter. It keeps to mobile-by-site gains and
single precision throughout. Compilation is not timed.
"""
import sys
import time
from typing import Any

import numpy as np

Array = Any
SITES, USERS, SPACING_M, NEAREST_M, SHADOWING_DB = 19, 10, 500.0, 35.0, 8.0
MOBILES = SITES * USERS
SPREADING, TARGET, LOW_W, HIGH_W = 128.0, 10**0.3, 1e-7, 10**-0.7
NOISE_W = 10**((-174 + 7 - 30) / 10) * 1e7
KEPT = float(np.mean(np.cos(2 * np.pi * 30e-3 * np.sin(np.linspace(0, np.pi, 64, endpoint=False)))))  # J0
FRESH = (1 - KEPT**2)**0.5


def make_drops(drops: int, rng: np.random.Generator) -> Array:
    """Mean gains, as [drop, site, mobile]."""
    turn = np.exp(1j * np.pi / 3)
    sites = SPACING_M * np.array([a + b * turn for a in range(-2, 3) for b in range(-2, 3) if abs(a + b) <= 2])
    images = np.append(SPACING_M * (3 + 2 * turn) * turn**np.arange(6), 0)
    x, y = rng.random((2, 2 * drops * MOBILES)) - 0.5
    offsets = SPACING_M * (x + 1j * y / 0.75**0.5)[(abs(x) / 2 + abs(y) <= 0.5)]
    mobiles = offsets[abs(offsets) >= NEAREST_M][:drops * MOBILES].reshape(drops, MOBILES) + np.repeat(sites, USERS)
    distance_m = np.min([abs(mobiles[:, None, :] - (sites + image)[:, None]) for image in images], axis=0)
    loss_db = 128.1 + 37.6 * np.log10(distance_m / 1000) + SHADOWING_DB * rng.standard_normal(distance_m.shape)
    return (10**(-loss_db / 10)).astype(np.float32)


def numpy_batch(mean: Array, slots: int, rng: np.random.Generator) -> float:
    drop, serving = np.arange(len(mean))[:, None], mean.argmax(1)
    own_at = (drop * SITES + serving) * MOBILES + np.arange(MOBILES)
    site_at = drop * SITES + serving
    h = np.zeros((2, *mean.shape), np.float32)
    draws, part, gain = np.empty_like(h), np.empty_like(mean), np.empty_like(mean)
    radius, angle = draws
    power_w = np.full((len(mean), MOBILES), 1e-3, np.float32)
    rate = 0.0
    for slot in range(slots + 1):
        # Box and Muller's method on NumPy's vectorised functions is faster than its own normal draws.
        rng.random(dtype=np.float32, out=draws)
        np.log(np.subtract(1, radius, out=radius), out=radius)
        np.sqrt(np.multiply(radius, -FRESH**2 if slot else -1, out=radius), out=radius)
        angle *= 2 * np.pi
        h *= KEPT
        h[0] += np.multiply(np.cos(angle, out=part), radius, out=part)
        h[1] += np.multiply(np.sin(angle, out=part), radius, out=part)
        np.square(h[0], out=gain)
        gain += np.square(h[1], out=part)
        gain *= mean
        signal_w = gain.take(own_at) * power_w
        sir = SPREADING * signal_w / (np.maximum((gain @ power_w[..., None]).take(site_at) - signal_w, 0) + NOISE_W)
        if slot >= slots - slots // 4:
            rate += float(np.log2(1 + sir).sum())
        power_w = np.clip(power_w * np.sqrt(TARGET / sir), LOW_W, HIGH_W)
    return rate


def run_numpy(drops: int, slots: int) -> tuple[float, float]:
    start = time.perf_counter()
    rng = np.random.Generator(np.random.SFC64(0))
    mean = make_drops(drops, rng)
    batch = 10  # which stays in the cache
    rate = sum(numpy_batch(mean[first:first + batch], slots, rng) for first in range(0, drops, batch))
    return rate, time.perf_counter() - start


def run_jax(drops: int, slots: int) -> tuple[float, float]:
    import jax
    import jax.numpy as jnp

    def study(mean: Array) -> Array:
        serving = mean.argmax(1)

        def step(carry: Array, slot: Array) -> tuple[Array, Array]:
            h, power_w = carry
            noise = jax.random.normal(jax.random.fold_in(jax.random.key(0), slot), h.shape) * 0.5**0.5
            h = KEPT * h + jnp.where(slot > 0, FRESH, 1) * noise
            received_w = mean * (h[0]**2 + h[1]**2) * power_w[:, None, :]
            signal_w = jnp.take_along_axis(received_w, serving[:, None, :], 1)[:, 0]
            others_w = jnp.maximum(jnp.take_along_axis(received_w.sum(2), serving, 1) - signal_w, 0)
            sir = SPREADING * signal_w / (others_w + NOISE_W)
            return (h, jnp.clip(power_w * jnp.sqrt(TARGET / sir), LOW_W, HIGH_W)), jnp.log2(1 + sir).sum()

        first = jnp.zeros((2, *mean.shape)), jnp.full((drops, MOBILES), 1e-3)
        return jax.lax.scan(step, first, jnp.arange(slots + 1))[1][slots - slots // 4:].sum()

    compiled = jax.jit(study).lower(jnp.zeros((drops, SITES, MOBILES))).compile()
    start = time.perf_counter()
    rate = float(compiled(make_drops(drops, np.random.default_rng(0))))
    return rate, time.perf_counter() - start


def main() -> None:
    drops, slots = int(sys.argv[2]), int(sys.argv[3])
    rate, seconds = {"numpy": run_numpy, "jax": run_jax}[sys.argv[1]](drops, slots)
    print("updates_per_s", drops * slots * MOBILES / seconds)
    print("checksum", rate / (drops * (slots // 4 + 1) * MOBILES))


if __name__ == "__main__":
    main()
