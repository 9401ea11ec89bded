"""Uplink power control over 19 wrapped CDMA cells under Rayleigh fading, as a researcher would vectorise it.

Usage: cellular_study.py numpy|jax DROPS SLOTS

It does what bench/suites/cellular.py asks of sirnet, but for the baselines and CDFs: drops, fading on every path
between a mobile and a site, the log rule, and the sum rate over the last quarter. Jakes's spectrum is made as sirnet
makes it, by an autoregression at three samples a Doppler period and interpolation between them, which takes less work
than a sum of sinusoids. It keeps to mobile-by-site gains and single precision throughout. Compilation is not timed.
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
SAMPLES_PER_SLOT, ORDER, TAPS = 3 * 30e-3, 12, 8


def correlation(lags: Array) -> Array:
    """J0, for lags in samples."""
    return np.cos(2 * np.pi / 3 * lags[..., None] * np.sin(np.linspace(0, np.pi, 64, endpoint=False))).mean(-1)


def make_filters(slots: int, samples_per_slot: float = SAMPLES_PER_SLOT) -> tuple[Array, Array, Array, Array]:
    """By order, the weights of the last samples and the fresh draw's variance; by slot, the samples drawn so far and
    the weights of the newest."""
    times = np.arange(ORDER + 1)
    matrix = (correlation(times[:, None] - times) + 1e-4 * np.eye(ORDER + 1)) / (1 + 1e-4)
    prediction, variance = np.zeros((ORDER + 1, ORDER), np.float32), np.ones(ORDER + 1, np.float32)
    for order in range(1, ORDER + 1):
        weights = np.linalg.solve(matrix[:order, :order], matrix[order, :order])
        prediction[order, -order:], variance[order] = weights, 1 - weights @ matrix[order, :order]
    whole, phase = np.divmod(np.arange(slots + 1) * samples_per_slot, 1)
    taps = np.arange(TAPS) - (TAPS // 2 - 1)
    interpolation = np.linalg.solve(correlation(taps[:, None] - taps), correlation(taps[:, None] - phase)).T
    return prediction, variance, whole.astype(int) + TAPS, interpolation.astype(np.float32, order="C")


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


def numpy_batch(mean: Array, slots: int, filters: tuple[Array, ...], rng: np.random.Generator) -> float:
    drop, serving = np.arange(len(mean))[:, None], mean.argmax(1)
    own_at = (drop * SITES + serving) * MOBILES + np.arange(MOBILES)
    site_at = drop * SITES + serving
    h = np.zeros((2, *mean.shape), np.float32)
    draws, part, gain = np.empty_like(h), np.empty_like(mean), np.empty_like(mean)
    radius, angle = draws
    prediction, variance, needed, interpolation = filters
    samples, drawn = np.zeros((ORDER, h.size), np.float32), 0
    power_w = np.full((len(mean), MOBILES), 1e-3, np.float32)
    rate = 0.0
    for slot in range(slots + 1):
        while drawn < needed[slot]:
            # Box and Muller's method on NumPy's vectorised functions is faster than its own normal draws.
            rng.random(dtype=np.float32, out=draws)
            np.log(np.subtract(1, radius, out=radius), out=radius)
            np.sqrt(np.multiply(radius, -variance[min(drawn, ORDER)], out=radius), out=radius)
            angle *= 2 * np.pi
            np.dot(prediction[min(drawn, ORDER)], samples, out=h.reshape(-1))
            h[0] += np.multiply(np.cos(angle, out=part), radius, out=part)
            h[1] += np.multiply(np.sin(angle, out=part), radius, out=part)
            for place in range(ORDER - 1):
                samples[place] = samples[place + 1]
            samples[-1] = h.reshape(-1)
            drawn += 1
        np.dot(interpolation[slot], samples[-TAPS:], out=h.reshape(-1))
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
    filters = make_filters(slots)
    batch = 10  # which stays in the cache
    rate = sum(numpy_batch(mean[first:first + batch], slots, filters, rng) for first in range(0, drops, batch))
    return rate, time.perf_counter() - start


def run_jax(drops: int, slots: int) -> tuple[float, float]:
    import jax
    import jax.numpy as jnp

    def study(mean: Array) -> Array:
        serving = mean.argmax(1)

        prediction, variance, needed, interpolation = map(jnp.asarray, make_filters(slots))

        def draw(sample: Array, samples: Array) -> Array:
            order = jnp.minimum(sample, ORDER)
            noise = jax.random.normal(jax.random.fold_in(jax.random.key(0), sample), samples.shape[1:])
            h = sum(prediction[order, place] * samples[place] for place in range(ORDER))
            return jnp.concatenate([samples[1:], (h + jnp.sqrt(variance[order] / 2) * noise)[None]])

        def step(carry: Array, slot: Array) -> tuple[Array, Array]:
            samples, power_w = carry
            samples = jax.lax.fori_loop(jnp.where(slot > 0, needed[slot - 1], 0), needed[slot], draw, samples)
            h: Array = sum(interpolation[slot, tap] * samples[tap - TAPS] for tap in range(TAPS))
            received_w = mean * (h[0]**2 + h[1]**2) * power_w[:, None, :]
            signal_w = jnp.take_along_axis(received_w, serving[:, None, :], 1)[:, 0]
            others_w = jnp.maximum(jnp.take_along_axis(received_w.sum(2), serving, 1) - signal_w, 0)
            sir = SPREADING * signal_w / (others_w + NOISE_W)
            return (samples, jnp.clip(power_w * jnp.sqrt(TARGET / sir), LOW_W, HIGH_W)), jnp.log2(1 + sir).sum()

        first = jnp.zeros((ORDER, 2, *mean.shape)), jnp.full((drops, MOBILES), 1e-3)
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
