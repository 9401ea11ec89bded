"""Times sirnet beside its peers and prints the table. Each file in suites/ offers rows(bench)."""
import argparse
import importlib
import os
import tempfile
from pathlib import Path

from harness import ROOT, Bench


def main() -> None:
    known = sorted(path.stem for path in (ROOT / "bench" / "suites").glob("*.py"))
    parser = argparse.ArgumentParser(prog="bench/run", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"any of: {', '.join(known)} (default: all)")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each, of which the median counts")
    asked = parser.parse_args()
    if not set(asked.suites) <= set(known):
        parser.error(f"the suites are: {', '.join(known)}")
    print("| Work | sirnet | Peers | Result | Target | Met |\n|---|---|---|---|---|---|")
    for suite in asked.suites or known:
        with tempfile.TemporaryDirectory(prefix="sirnet-bench-") as scratch:
            bench = Bench(Path(scratch), os.environ["SIRNET_PEER_PYTHON"], asked.repeats)
            for row in importlib.import_module(f"suites.{suite}").rows(bench):
                met = {True: "yes", False: "**no**", None: ""}[row.met]
                print(f"| {row.work} | {row.ours} | {row.peers} | {row.result} | {row.target} | {met} |", flush=True)


if __name__ == "__main__":
    main()
