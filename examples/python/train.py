"""Trains a small power-control policy on fading links, and then sweeps it against report delay beside fm.

Usage: train.py [GENERATIONS]

Every link runs the same policy on what it alone knows. The cross-entropy method trains it: draw some weights, keep
those that hold the SIRs closest to their target, and draw again near them. It needs only NumPy.
"""
import sys

import numpy as np

import sirnet

LINKS = {
    "model": "power-control",
    "network": {"layout": {"name": "pairs", "pairs": 8, "side_m": 1000, "distance_m": [10, 50]},
                "fading": {"name": "rayleigh", "doppler_hz": 10}, "target_sir_db": 5},
    "slot_ms": 1,
    "measure": {"baseline_drops": 0},
}
FEATURES, HIDDEN = 4, 3
WEIGHTS = FEATURES + (FEATURES + 1) * HIDDEN
CANDIDATES, KEPT, TRIALS, SLOTS, SETTLING_SLOTS = 40, 8, 32, 150, 30


def next_power(weights: np.ndarray, seen: sirnet.Seen) -> np.ndarray:
    """A linear term and one small hidden layer give the step, in the logarithm of the power."""
    power, wanted = np.log(seen["p"]), np.log(seen["target"] * seen["interference"] / seen["gain"])
    trend = wanted - seen.memory.get("wanted", wanted)
    features = np.stack([wanted - power, power - np.log(seen["p_reported"]), 3 * trend,
                         3 * (trend - seen.memory.get("trend", trend))], axis=-1)
    seen.memory.update(wanted=wanted, trend=trend)
    linear, layer = weights[:FEATURES], weights[FEATURES:].reshape(FEATURES + 1, HIDDEN)
    step = features @ linear + np.tanh(features @ layer[:-1]) @ layer[-1]
    return np.clip(seen["p"] * np.exp(step.clip(-3, 3)), 1e-12, None)


def error_db(weights: np.ndarray, generation: int) -> float:
    """All of a generation's candidates meet the same trials, under one of three delays."""
    settings = {"seed": 1, "slots": SLOTS, "links.report_delay": (1, 2, 4)[generation % 3]}
    env = sirnet.Env(LINKS, TRIALS, set=settings, first_trial=generation * TRIALS, truths=["sir_db", "target_sir_db"],
                     observe=["p", "p_reported", "target", "interference", "gain"])
    seen, done, squares = env.reset(), False, []
    while not done:
        seen, truth, done = env.step(next_power(weights, seen))
        squares.append(np.mean((truth["sir_db"] - truth["target_sir_db"]) ** 2))
    return float(np.sqrt(np.mean(squares[SETTLING_SLOTS:])))


def train(generations: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    mean, spread = np.zeros(WEIGHTS), np.full(WEIGHTS, 0.4)
    for generation in range(generations):
        candidates = rng.normal(mean, spread, (CANDIDATES, WEIGHTS))
        errors = np.array([error_db(weights, generation) for weights in candidates])
        best = candidates[np.argsort(errors)[:KEPT]]
        mean, spread = (mean + best.mean(axis=0)) / 2, (spread + best.std(axis=0)) / 2 + 0.005
        if generation % 6 == 1:
            print(f"Generation {generation}: the best RMS error is {errors.min():.2f} dB")
    return mean


def main() -> None:
    weights = train(int(sys.argv[1]) if len(sys.argv) > 1 else 45)

    def learned(seen: sirnet.Seen) -> np.ndarray:
        return next_power(weights, seen)

    # The formula is fm as it would be if it took the gain and interference from the report, as the policy may.
    rules = ["fm", {"label": "fm by report", "formula": "target * interference / gain"}, learned]
    print(sirnet.sweep(LINKS, vary={"rule": rules, "links.report_delay": [0, 1, 2, 4, 8]},
                       set={"seed": 2, "trials": 128, "slots": 400}, criterion="rms_error_db<3", show="rms_error_db"))


if __name__ == "__main__":
    main()
