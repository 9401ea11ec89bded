"""What a call from Python costs, beside the command."""
import os
import statistics
import subprocess
import sys
from typing import Iterator

from harness import ROOT, Bench, Row

FOUR_LINKS = ROOT / "examples" / "four-links.yaml"
TIMING = """
import statistics, sys, timeit, sirnet
print(statistics.median(timeit.repeat(lambda: sirnet.run(sys.argv[1], {}).final, number=1, repeat=200)))
"""


def call_ms(keywords: str) -> float:
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "build" / "python")}
    return 1e3 * float(subprocess.check_output([sys.executable, "-c", TIMING.format(keywords), FOUR_LINKS],
                                               env=environment))


def rows(bench: Bench) -> Iterator[Row]:
    command_ms = 1e3 * statistics.median(bench.sirnet("run", FOUR_LINKS, "--in-process").seconds
                                         for _ in range(bench.repeats))
    for work, keywords, most_ms in (("`sirnet.run` on four links", "", 2),
                                    ("The same with a Python rule", "rule=lambda seen: seen['needed']", None)):
        ms = call_ms(keywords)
        yield Row(work, f"{ms:.2f} ms", f"the command {command_ms:.1f} ms", f"{command_ms / ms:.1f}x",
                  f"under {most_ms} ms" if most_ms else "", ms < most_ms if most_ms else None)
