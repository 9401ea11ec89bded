"""A progress bar on standard error."""
from __future__ import annotations

import sys
import time
from typing import Callable, Optional

REDRAW_S, WIDTH = 0.25, 30


class Progress:
    """By default it shows in a terminal or a notebook, once the work has taken a moment."""

    def __init__(self, wanted: Optional[bool], share: Callable[[], float]) -> None:
        watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._wanted, self._share = watched if wanted is None else wanted, share
        self._began = self._drawn = time.monotonic()
        self._length = 0

    def draw(self) -> None:
        now = time.monotonic()
        if self._wanted and now - self._drawn >= REDRAW_S:
            self._drawn, share = now, self._share()
            line = f"[{'#' * int(share * WIDTH):{WIDTH}}] {share:4.0%}"
            if share > 0:
                line += "  {}:{:02} left".format(*divmod(int((now - self._began) * (1 - share) / share), 60))
            print(f"\r{line:{self._length}}", end="", file=sys.stderr, flush=True)
            self._length = max(self._length, len(line))

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._length:
            print(f"\r{'':{self._length}}\r", end="", file=sys.stderr, flush=True)
