"""Node processes on one machine, beside a bare libzmq hub, pyzmq and Open MPI."""
from functools import partial
from typing import Callable, Iterator

from harness import PEERS, SIRNET, Bench, Row, Sample
from network import ours, scenario

MPIRUN = ("mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca oob_tcp_if_include lo "
          "--mca btl_tcp_if_include lo").split()
CROWDED = "--mca mpi_yield_when_idle 1".split()
TCP = "--mca btl self,tcp --mca coll basic,libnbc,self".split()  # gather and broadcast: its fastest way here
SHARED_MEMORY = "--mca btl self,vader".split()
CHAOS = float("inf")  # over a long run, rounding parts any two tools


def sirnet(bench: Bench, nodes: int, trials: int, slots: int, *options: object) -> Callable[[], Sample]:
    """A process for each node, unless the options say otherwise."""
    return partial(ours, bench, scenario(bench, nodes, trials, slots), "--processes", nodes, *options)


def floor(bench: Bench, *arguments: int) -> Callable[[], Sample]:
    """The arguments, here and for MPI, are nodes, exchanges, trials and delay."""
    return partial(bench.peer, SIRNET.with_name("zmq_floor"), *arguments)


def mpi(bench: Bench, ranks: int, options: list[str], *arguments: int) -> Callable[[], Sample]:
    return partial(bench.peer, *MPIRUN, *options, "-np", ranks, SIRNET.with_name("mpi_rounds"), *arguments)


def rows(bench: Bench) -> Iterator[Row]:
    for nodes in (16, 64):
        exchanges = 12800 // nodes
        each = f"A process each, {nodes} nodes"
        yield bench.race(f"{each}, one trial", sirnet(bench, nodes, 1, exchanges),
                         {"bare libzmq": floor(bench, nodes, exchanges)}, 0.95, 1e-4 if exchanges <= 200 else CHAOS)
        wide = sirnet(bench, nodes, 256, exchanges // 2)
        yield bench.race(f"{each}, 256 trials (sirnet shares memory, and the peer does not)", wide,
                         {"bare libzmq": floor(bench, nodes, exchanges // 2, 256)}, 0.95, 1e-4 if nodes > 16 else CHAOS)
        delayed = sirnet(bench, nodes, 1, 8 * exchanges, "--set", "links.delay=7")
        bare = floor(bench, nodes, exchanges, 1, 7)
        yield bench.race(f"{each}, delay 7", delayed, {"bare libzmq": bare}, 0.95, CHAOS)
        pyzmq = partial(bench.peer, "env", "OPENBLAS_NUM_THREADS=1", "/usr/bin/python3", PEERS / "pyzmq_rounds.py",
                        nodes, exchanges // 2)
        yield bench.race(f"{each}, delay 7", delayed, {"pyzmq": pyzmq}, 6, CHAOS)
        over_tcp = {"Open MPI over TCP": mpi(bench, nodes, CROWDED + TCP, nodes, exchanges // 2),
                    "the same with lookahead": mpi(bench, nodes, CROWDED + TCP, nodes, exchanges // 2, 1, 7)}
        yield bench.race(f"{each}, delay 7", delayed, over_tcp, 2, CHAOS, against="Open MPI over TCP")
    yield bench.race("Two packed processes, 64 nodes, 256 trials", sirnet(bench, 64, 256, 1000, "--processes", 2),
                     {"Open MPI over shared memory": mpi(bench, 2, SHARED_MEMORY, 64, 1000, 256)}, 1, CHAOS)
