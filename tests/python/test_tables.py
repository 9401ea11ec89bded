"""Whole columns, held against Python's own reading of the same file."""
import csv
import pickle
import random
import shutil

import numpy as np
import pytest

import sirnet
from helpers import FOUR

CELLS = {
    "whole": lambda rng, row: str(rng.randrange(10 ** rng.randrange(1, 19))),
    "real": lambda rng, row: rng.choice(["", "-7", "5e-324", repr(rng.gauss(0, 1) * 10 ** rng.randrange(-30, 30))]),
    "word": lambda rng, row: rng.choice(["settled", "", "x" * rng.randrange(150)]),
    "late": lambda rng, row: "µ¬" if row == 5000 else "12",  # 0xAC is a comma but for its top bit
    "digest": lambda rng, row: "0123e4",
    "empty": lambda rng, row: "",
    "quoted": lambda rng, row: rng.choice(['a, "b"', "two\nlines", "plain"]),
}


@pytest.mark.parametrize("seed, count", enumerate([0, 1, 30, 8000, 8000, 8000, 8000]))
def test_columns_are_the_files_in_whatever_order_they_are_read(tmp_path, seed, count):
    rng = random.Random(seed)
    names = rng.sample([name for name in CELLS if name != "quoted" or seed % 2 == 0], 6 + (seed % 2 == 0))
    rows = [[CELLS[name](rng, row) for name in names] for row in range(count)]
    sirnet.run(FOUR).save(tmp_path / "run")
    with open(tmp_path / "run" / "extra.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file, lineterminator="\n").writerows([names, *rows])
        file.write("1,2,3")  # cut short, so not a row
    table = sirnet.load(tmp_path / "run").read_table("extra")
    for name in rng.sample(names, len(names)):
        cells = [row[names.index(name)] for row in rows]
        try:
            expected = np.array(cells, str) if name == "digest" else np.array([float(cell or "nan") for cell in cells])
        except ValueError:
            expected = np.array(cells, str)
        assert table[name].dtype == expected.dtype and table[name].tobytes() == expected.tobytes(), name


@pytest.mark.parametrize("replaced", [False, True])
def test_a_result_never_reads_a_later_run_in_its_folder(replaced):
    fresh = sirnet.run(FOUR, set={"trials": 3}, out="run")
    loaded = sirnet.load("run")
    assert len(loaded.trials["slots"]) == 3
    shutil.rmtree("run")
    if replaced:
        assert len(sirnet.run(FOUR, set={"trials": 5}, out="run").trials["slots"]) == 5
    assert len(loaded.trials["slots"]) == 3
    for result in fresh, loaded:
        for read in lambda: result.trials["outcome"], lambda: result.curves, lambda: result.save("copy"):
            with pytest.raises(sirnet.RunError, match="still there, unchanged"):
                read()
        for name in "final", "report":
            with pytest.raises(sirnet.InputError):
                getattr(result, name)


@pytest.mark.parametrize("name", ["node", "slot", "trial"])
def test_an_axis_with_the_name_of_an_index_keeps_its_fractions(name):
    table = sirnet.sweep(FOUR, set={"sweep": {"rule.beta": [f"${name}"], name: [0.5, 1.25]}}).table
    assert list(table[name]) == [0.5, 1.25] and table["point"].dtype == int


def test_a_table_can_be_pickled():
    table = sirnet.run(FOUR, set={"trials": 3}).trials
    copy = pickle.loads(pickle.dumps(table))
    assert type(copy) is type(table) and list(copy) == list(table)
    for name in table:
        assert (copy[name].dtype, copy[name].tobytes()) == (table[name].dtype, table[name].tobytes())
