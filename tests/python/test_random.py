"""package.c writes the scenarios into the working directory."""
from pathlib import Path

import pytest

import sirnet
from helpers import command

SCENARIOS = sorted(Path.cwd().glob("random-*.yaml"))


@pytest.mark.parametrize("path", SCENARIOS, ids=lambda path: path.stem)
def test_python_writes_what_the_command_does(path):
    summary = command("run", path, "--in-process", "--out", "theirs")
    result = sirnet.run(path)
    assert result.fingerprint == summary["fingerprint"]
    result.save("ours")
    for name in set(result.files) - {"summary.json"}:
        assert Path("ours", name).read_bytes() == Path("theirs", name).read_bytes(), name


def test_there_are_scenarios():
    assert len(SCENARIOS) > 20
