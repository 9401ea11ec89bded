"""Lets pip build the Python package (PEP 517): CMake builds the library and programs, and they go into one wheel.

    pip wheel . --no-deps [--config-settings build-dir=build]

The wheel uses the system's shared libraries, so it suits machines with the same distribution.
"""
import base64
import hashlib
import os
import re
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path
from typing import Any, Dict, Optional

ROOT = Path(__file__).resolve().parent.parent
VERSION = re.findall(r"project\(sirnet VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
NAME = f"sirnet-{VERSION}"
TAG = "py3-none-" + re.sub(r"[-.]", "_", sysconfig.get_platform())
BUILT = ("bin/sirnet", "bin/sirnet-node", "lib/libsirnet.so.0", "libexec/sirnet/sirnet-read-mat",
         "libexec/sirnet/sirnet-convert-svg")
METADATA = f"""\
Metadata-Version: 2.1
Name: sirnet
Version: {VERSION}
Summary: Distributed power control and neural networks under message delay, loss and asynchrony
License: MIT
Requires-Python: >=3.9
Requires-Dist: numpy
Provides-Extra: pandas
Requires-Dist: pandas; extra == "pandas"
Provides-Extra: gymnasium
Requires-Dist: gymnasium; extra == "gymnasium"
Provides-Extra: sb3
Requires-Dist: stable-baselines3; extra == "sb3"
"""


def compile_into(build: Path) -> None:
    try:
        subprocess.run(["cmake", "-S", str(ROOT), "-B", str(build), "-G", "Ninja"], check=True)
    except (OSError, subprocess.CalledProcessError):
        raise SystemExit("sirnet needs the tools and libraries in scripts/packages/build.txt; on Debian, "
                         "'scripts/setup build' installs them") from None
    subprocess.run(["cmake", "--build", str(build), "--target", "sirnet", "libsirnet"], check=True)


def files_under(folder: str, prefix: str) -> Dict[str, Path]:
    paths = {path.relative_to(ROOT / folder): path for path in sorted((ROOT / folder).rglob("*")) if path.is_file()}
    return {f"{prefix}/{name}": path for name, path in paths.items() if not {"__pycache__", "runs"} & {*name.parts}}


def contents(build: Path) -> Dict[str, bytes]:
    """The programs find their other files from their own place, so sirnet/native is laid out as a prefix."""
    paths = {**files_under("python/sirnet", "sirnet"),
             **files_under("include", "sirnet/native/include"),
             **files_under("examples", "sirnet/native/share/sirnet/examples"),
             **{f"sirnet/native/{name}": build / name for name in BUILT},
             f"{NAME}.dist-info/LICENSE": ROOT / "LICENSE"}
    texts = {"sirnet/_prefix.py": 'PREFIX = "native"\n',
             f"{NAME}.dist-info/METADATA": METADATA,
             f"{NAME}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: sirnet\nRoot-Is-Purelib: false\nTag: {TAG}\n",
             f"{NAME}.dist-info/entry_points.txt": "[console_scripts]\nsirnet = sirnet.__main__:main\n"}
    return {**{name: path.read_bytes() for name, path in paths.items()},
            **{name: text.encode() for name, text in texts.items()}}


def record_line(name: str, data: bytes) -> str:
    return f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"


def build_wheel(wheel_directory: str, config_settings: Optional[Dict[str, Any]] = None,
                metadata_directory: Optional[str] = None) -> str:
    """`build-dir` names a finished build to pack, in place of a new one."""
    finished = (config_settings or {}).get("build-dir")
    with tempfile.TemporaryDirectory(prefix="sirnet-wheel-") as scratch:
        if not finished:
            compile_into(Path(scratch))
        files = contents(Path(finished or scratch))
    record = f"{NAME}.dist-info/RECORD"
    files[record] = ("".join(record_line(*file) for file in files.items()) + f"{record},,\n").encode()
    wheel = f"{NAME}-{TAG}.whl"
    with zipfile.ZipFile(os.path.join(wheel_directory, wheel), "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if name.endswith(BUILT) else 0o100644) << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel


def build_sdist(sdist_directory: str, config_settings: Optional[Dict[str, Any]] = None) -> str:
    """Of the last commit."""
    sdist = f"{NAME}.tar.gz"
    subprocess.run(["git", "archive", f"--prefix={NAME}/", f"--add-virtual-file={NAME}/PKG-INFO:{METADATA}",
                    f"--output={os.path.abspath(os.path.join(sdist_directory, sdist))}", "HEAD"], cwd=ROOT, check=True)
    return sdist
