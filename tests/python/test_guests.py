import socket
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sirnet
from helpers import FOUR, LOSSY, RATES, ROOT, attempt, averaging, fm

LOCAL = "ipc://guest.socket"


def run_with_guest(scenario, settings, rule, endpoint=LOCAL, node=None, guest_key=None, **placement):
    with ThreadPoolExecutor() as pool:
        run = pool.submit(sirnet.run, scenario, set=settings, listen=endpoint, guests=1, join_timeout=30, **placement)
        sirnet.serve(rule, endpoint, key=guest_key, node=node, wait=30)
        return run.result()


def test_one_guest_over_tcp_follows_the_built_in_rule_and_replays():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        endpoint = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    attempt("keygen", "keys")
    settings = {**LOSSY, "trials": 2, "slots": 50, "schedule": "random", "rule.beta": 0.5, "links.report_delay": 1}
    result = run_with_guest(FOUR, settings, fm, endpoint, 2, "keys/node.key", key="keys/coordinator.key", out="run")
    assert result.summary["live"]["guests"] == [2]
    np.testing.assert_allclose(result.final, sirnet.run(FOUR, set=settings).final, rtol=1e-12)
    assert attempt("replay", "run").returncode == 0


def test_a_rule_with_memory_gives_a_guest_the_bits_that_it_gives_a_run():
    settings = {**LOSSY, "trials": 3, "slots": 30}
    served = run_with_guest(FOUR, settings, averaging, processes=1)
    assert served.fingerprint == sirnet.run(FOUR, set=settings, rule=averaging).fingerprint


@pytest.mark.parametrize("links", [{}, {"delay": 2, "loss": 0.3}, {"delay": 1, "threshold_db": 1}])
def test_a_guest_sees_each_carriers_cost(links):
    settings = {"network.carriers": 3, "links": links, "trials": 2}
    served = run_with_guest(RATES, settings, lambda seen: 1 / (1 / seen["p_max"] + seen["cost"]), node=3)
    np.testing.assert_allclose(served.final, sirnet.run(RATES, set=settings).final, rtol=1e-12)


def test_complex_states_pass_both_ways():
    path, settings = ROOT / "examples" / "papers" / "m-and-f.yaml", {"slots": 3, "stop": "never", "record.trials": 0}

    def turning(seen):
        return 1j * seen["state"] + seen["field_im"]

    np.testing.assert_array_equal(run_with_guest(path, settings, turning, processes=1).final,
                                  sirnet.run(path, set=settings, rule=turning).final)


@pytest.mark.parametrize("rule, error", [(lambda seen: 1 / 0, ZeroDivisionError),
                                         (lambda seen: seen["p"] * np.nan, sirnet.InputError)])
def test_a_failing_rule_raises_and_tells_the_coordinator(rule, error):
    with ThreadPoolExecutor() as pool:
        run = pool.submit(sirnet.run, FOUR, listen=LOCAL, guests=1, join_timeout=30)
        with pytest.raises(error):
            sirnet.serve(rule, LOCAL, wait=30)
        with pytest.raises(sirnet.RunError, match="rule failed"):
            run.result()


def test_tcp_needs_a_key():
    with pytest.raises(sirnet.InputError, match="always encrypted"):
        sirnet.serve(fm, "tcp://127.0.0.1:5555")
