"""A folder as a dict of its files, so that it can travel between processes with no shared disk."""
from __future__ import annotations

import pathlib
from typing import Dict

Files = Dict[str, bytes]


def pack(folder: str) -> Files:
    return {str(path.relative_to(folder)): path.read_bytes()
            for path in pathlib.Path(folder).rglob("*") if path.is_file()}


def unpack(files: Files, folder: str) -> None:
    for name, contents in files.items():
        path = pathlib.Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents)
