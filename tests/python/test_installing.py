"""These pack the build that is under test, since a new one takes minutes."""
import subprocess
import sys
from pathlib import Path

import sirnet
from helpers import FOUR, ROOT, SIRNET, unless_sanitized

pytestmark = unless_sanitized  # with its runtime preloaded, programs such as cmake may hang as they start
BUILD = Path(SIRNET).parents[1]
USE = f"import sirnet; print(sirnet.__file__, sirnet.run({str(FOUR)!r}, processes=2).fingerprint)"


def output(*words):
    ran = subprocess.run(list(map(str, words)), capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def expect_working_package(folder):
    found = output("env", f"PYTHONPATH={folder}", sys.executable, "-c", USE).split()
    assert found == [str(Path(folder, "sirnet", "__init__.py").absolute()), sirnet.run(FOUR).fingerprint]


def test_pip_builds_a_wheel_offline_and_installs_it():
    pip = sys.executable, "-m", "pip", "--no-cache-dir", "--disable-pip-version-check"
    output(*pip, "wheel", "--no-index", "--no-deps", f"--config-settings=build-dir={BUILD}", ROOT)
    output(*pip, "install", "--no-index", "--no-deps", "--target=site", *Path().glob("sirnet-*.whl"))
    expect_working_package("site")
    assert "model: power-control" in output("env", "PYTHONPATH=site", "site/bin/sirnet", "example", "four-links")


def test_the_debian_layout_finds_its_library():
    for component in ("python", "library"):
        output("cmake", "--install", BUILD, "--component", component, "--prefix", "usr")
    Path("usr/bin").symlink_to(BUILD / "bin")
    expect_working_package("usr/lib/python3/dist-packages")
