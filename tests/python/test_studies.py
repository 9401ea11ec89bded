import csv
import gc
import html
import os
import pickle
import signal
import threading
from pathlib import Path

import numpy as np
import pytest

import sirnet
from helpers import FOUR, LOSSY, PAIR, ROOT, as_options, attempt, command

ENDLESS = {"slots": 100_000_000, "stop": "never", "record.trials": 0, **LOSSY}


def test_a_dict_with_arrays_settles_where_theory_says_and_writes_nothing():
    result = sirnet.run(PAIR, set={"trials": np.int64(3), "network.target_sir": np.array([2, 2])})
    np.testing.assert_allclose(result.final, np.full((3, 2), 0.4), rtol=1e-8)
    assert list(result.trials["outcome"]) == ["settled"] * 3
    assert sirnet.check(PAIR)["exact"]["spectral_radius"] == pytest.approx(0.5)
    assert os.listdir() == []


@pytest.mark.parametrize("layout", [np.asfortranarray, lambda gains: gains.astype(">f4"), lambda gains: gains.tolist()])
def test_rows_are_receivers_however_the_array_is_laid_out(layout):
    gains = np.array([[1, 0.125], [0.25, 1]])
    least_w = np.linalg.solve(np.eye(2) - 2 * (gains - np.eye(2)), [0.2, 0.2])
    np.testing.assert_allclose(sirnet.run(PAIR, set={"network.gains": layout(gains)}).final[0], least_w, rtol=1e-8)


def test_a_saved_folder_runs_again_and_loads():
    result = sirnet.run(PAIR, set=LOSSY)
    result.save("saved")
    assert command("run", "saved/scenario.yaml", "--in-process", "--out", "again")["fingerprint"] == result.fingerprint
    loaded = sirnet.load("again")
    np.testing.assert_array_equal(loaded.final, np.load("saved/final.npy"))
    with open("again/trials.csv") as file:
        rows = list(csv.DictReader(file))
    assert list(loaded.trials["digest"]) == [row["digest"] for row in rows]
    assert list(loaded.trials["settled_slot"]) == [float(row["settled_slot"]) for row in rows]
    with pytest.raises(sirnet.InputError):
        result.save("again")


def test_a_result_can_be_pickled():
    result = sirnet.run(PAIR, set=LOSSY)
    copy = pickle.loads(pickle.dumps(result))
    assert (copy.fingerprint, copy.text) == (result.fingerprint, result.text)
    np.testing.assert_array_equal(copy.final, result.final)


def test_a_trace_reads_alike_in_either_format():
    text, binary = (sirnet.run(PAIR, set={"record.format": kind}).trace for kind in ("csv", "npy"))
    assert list(text) == list(binary)
    for name in text:
        np.testing.assert_array_equal(text[name], binary[name])


def test_arrays_outlive_their_result_and_cannot_change_it():
    final = sirnet.run(PAIR, set={"trials": 5000}).final
    gc.collect()
    sirnet.run(FOUR, set={"trials": 5000})
    np.testing.assert_allclose(final, 0.4, rtol=1e-8)
    with pytest.raises(ValueError):
        final[0] = 0


def test_a_sweep_is_the_commands():
    theirs = command("sweep", FOUR, *as_options(LOSSY), "--vary=rule=fm,log", "--vary=rule.beta=0.5,1", "--out=theirs",
                     "--criterion=settled_slot<60")
    ours = sirnet.sweep(FOUR, vary={"rule": ["fm", "log"], "rule.beta": np.array([0.5, 1])}, set=LOSSY,
                        criterion="settled_slot<60")
    assert ours.fingerprint == theirs["fingerprint"]
    assert list(ours.table["rule"]) == ["fm", "fm", "log", "log"]
    np.testing.assert_array_equal(ours.table["success_share"], sirnet.load("theirs").table["success_share"])


def test_a_limit_is_where_theory_puts_it():
    # The error is multiplied by 1 - beta (1 + 1/2) in a slot.
    assert sirnet.limit(PAIR, find={"rule.beta": (0.1, 2)}, set={"start.power_w": [0.39, 0.41]}).summary[
        "limit"]["value"] == pytest.approx(4 / 3, rel=0.005)


def test_errors_are_the_commands():
    with pytest.raises(sirnet.InputError) as caught:
        sirnet.run(FOUR, set={"links.los": 0.1})
    assert attempt("run", FOUR, "--set", "links.los=0.1").stderr == f"sirnet: {caught.value}\n"


@pytest.mark.parametrize("call, words", [
    (lambda: sirnet.run("absent.yaml"), "absent.yaml"),
    (lambda: sirnet.run(4), "path of a file, or a dict"),
    (lambda: sirnet.run(PAIR, set={"network.gains": np.ones((2, 3))}), "network.gains"),
    (lambda: sirnet.run(PAIR, set={"network.gains": np.full((2, 2), np.nan)}), "network.gains"),
    (lambda: sirnet.run(PAIR, set={"links.delay": object()}), "links.delay is a"),
    (lambda: sirnet.run(PAIR, threads=-1), "threads is -1"),
    (lambda: sirnet.run(PAIR, processes=0), "--processes is"),
    (lambda: sirnet.run(PAIR, set={"links.loss": 2}, processes=2), "links.loss is 2"),
    (lambda: sirnet.sweep(PAIR, {"links.delay": [0, 1]}, set={"links.delay": 2}), "is varied"),
    (lambda: sirnet.sweep(PAIR, {"links.delay": 1}), "give a list"),
    (lambda: sirnet.run(PAIR).read_table("pairs"), "no pairs.csv"),
    (lambda: sirnet.load("absent"), "absent"),
])
def test_bad_input_is_named(call, words):
    with pytest.raises(sirnet.InputError, match=words):
        call()


def test_node_processes_give_the_same_bits():
    Path("noise.csv").write_text("0.1\n0.2\n")
    scenario = {**PAIR, "network": {**PAIR["network"], "noise_w": "noise.csv"}, "links": {"loss": 0.5}, "trials": 4}
    placed = sirnet.run(scenario, processes=2)
    assert placed.summary["run"]["processes"] == 2
    assert placed.fingerprint == sirnet.run(scenario).fingerprint
    np.testing.assert_array_equal(placed.final, sirnet.run(scenario).final)
    vary = {"links.loss": [0, 0.25]}
    assert sirnet.sweep(scenario, vary, processes=2).fingerprint == sirnet.sweep(scenario, vary).fingerprint
    assert os.listdir() == ["noise.csv"]


@pytest.mark.parametrize("placement", [{}, {"processes": 2}])
def test_ctrl_c_stops_the_work_and_leaves_a_folder_to_resume(placement):
    def interrupt():  # it runs only if the library has let go of the interpreter's lock
        while not os.path.exists("long/checkpoint"):
            threading.Event().wait(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        sirnet.run(FOUR, set=ENDLESS, out="long", **placement)
    assert sirnet.load("long").summary["complete"] is False


def test_progress_shows_and_is_wiped(capsys):
    def slow(seen):
        threading.Event().wait(0.004)
        return seen["needed"]

    sirnet.run(PAIR, set={"slots": 140, "stop": "never"}, rule=slow, progress=True)
    shown = capsys.readouterr().err
    assert "[###" in shown and "left" in shown and shown.endswith(" \r")


def test_a_notebook_gets_the_report_and_pandas_gets_the_table():
    result = sirnet.sweep(PAIR, {"links.delay": range(3)})
    assert "<svg" in result.report and html.escape(result.report) in result._repr_html_()
    pandas = pytest.importorskip("pandas")
    result.save("saved")
    columns = ["point", "links.delay", "success_share", "settled_slot_mean"]
    pandas.testing.assert_frame_equal(result.to_pandas()[columns], pandas.read_csv("saved/sweep.csv")[columns],
                                      check_dtype=False)


def test_the_binding_names_only_what_the_header_declares():
    header = (ROOT / "include" / "sirnet" / "sirnet.h").read_text()
    for name, (_, *takes) in sirnet._library.PROTOTYPES.items():
        declared = header.partition(f"sirnet_{name}(")[2].partition(");")[0]
        assert len(takes) == (0 if declared == "void" else declared.count(",") + 1), name


@pytest.mark.parametrize("key, transpose", [("gains", False), ("gains", True), ("gains_db", False),
                                            ("coefficients", False)])
def test_the_points_of_a_sweep_share_an_array_and_leave_it_as_it_was(key, transpose):
    gains = np.array([[1, 0.25], [0.125, 1]])
    given = {"gains": gains, "gains_db": 10 * np.log10(gains), "coefficients": np.sqrt(gains)}[key]
    network = {key: given.T if transpose else given, "transpose": transpose, "noise_w": 0.1, "target_sir": 2}
    swept = sirnet.sweep({"model": "power-control", "network": network}, {"rule.beta": [0.5, 0.75, 1]})
    optimum = np.linalg.solve(3 * np.eye(2) - 2 * gains, [0.2, 0.2])
    np.testing.assert_allclose(swept.final, [optimum] * 3, rtol=1e-9)
    np.testing.assert_array_equal(swept.read_array(f"data/0-network.{key}"), network[key])


def test_a_script_may_be_an_array():
    rows = [[0, 0, 1, 3], [4, 1, 0, -1], [9, 1, 0, 2]]
    ours = sirnet.run(PAIR, set={"links.script": np.array(rows)}).fingerprint
    assert ours == sirnet.run(PAIR, set={"links.script": rows}).fingerprint != sirnet.run(PAIR).fingerprint


@pytest.mark.parametrize("settings, words", [({"network.gains.0.1": 0.2}, "one item cannot be set"),
                                             ({"rule": abs}, "as the keyword rule"),
                                             ({"network.gains": np.ma.masked_equal(np.eye(2), 0)}, "masked values")])
def test_a_setting_that_cannot_be_made_says_why(settings, words):
    with pytest.raises(sirnet.InputError, match=words):
        sirnet.run(PAIR, set=settings)
