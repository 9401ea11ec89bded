import ctypes
import gc
import sys

import numpy as np

import sirnet
from helpers import LOSSY, PAIR, fm, unless_sanitized


class MallocInfo(ctypes.Structure):
    _fields_ = [(name, ctypes.c_size_t) for name in
                "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost".split()]


def held():
    """Bytes from malloc, and Python's own blocks."""
    gc.collect()
    libc = ctypes.CDLL(None)
    libc.mallinfo2.restype = MallocInfo
    info = libc.mallinfo2()
    return np.array([info.uordblks + info.hblkhd, sys.getallocatedblocks()])


def growth(work, repeats):
    for _ in range(5):
        work()
    before = held()
    for _ in range(repeats):
        work()
    return held() - before


@unless_sanitized
def test_a_million_steps_of_trials_leak_nothing():
    env = sirnet.Env(PAIR, trials=128, set={**LOSSY, "slots": 200, "stop": "never"})

    def episode():
        seen, done = env.reset(), False
        while not done:
            seen, _, done = env.step(fm(seen))
        env.result().final

    assert (growth(episode, 40) < [16_000, 200]).all()  # 8,000 calls


@unless_sanitized
def test_nor_do_runs():
    def runs():
        sirnet.run(PAIR, set={"slots": 10}, rule=fm).trials["outcome"]

    assert (growth(runs, 400) < [16_000, 200]).all()


@unless_sanitized
def test_a_large_array_is_kept_once_as_given_and_once_in_the_experiment():
    def held_by(gains):
        before = held()[0]
        with sirnet.Env({**PAIR, "network": {**PAIR["network"], "gains": gains}}, trials=1):
            return (held()[0] - before) / (8 * gains.size)

    gains = np.eye(600) + 1e-5
    assert held_by(gains) < 2.5 and held_by(gains.T.astype(np.float32)) < 2.5
