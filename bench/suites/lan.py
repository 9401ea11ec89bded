"""What it costs to spread a run: joining, TCP, CURVE, and the coordinator's limit."""
import json
import os
import shutil
import statistics
import subprocess
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Iterator

from harness import SIRNET, Bench, Row, Sample, short
from network import scenario

GIGABIT_BYTES_PER_S = 125e6
FRAMING_BYTES = 130  # of a message: Ethernet, IP, TCP, ZMTP and CURVE


@dataclass
class ByHand:
    rate: float
    coordinator_cpu_s: float


def by_hand(bench: Bench, path: Path, processes: int, endpoint: str, encrypted: bool = True) -> ByHand:
    """The nodes are no children of the coordinator, so its processor time is its own."""
    folder, keys = bench.scratch / "out", bench.scratch / "keys"
    shutil.rmtree(folder, ignore_errors=True)
    if not keys.exists():
        subprocess.run([SIRNET, "keygen", keys], check=True, stdout=subprocess.DEVNULL)
    hub_key, node_key = ([f"--key={keys}/{role}.key"] * encrypted for role in ("coordinator", "node"))
    hub = subprocess.Popen([SIRNET, "run", path, "--out", folder, "--processes", str(processes), "--listen", endpoint,
                            *hub_key], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    assert hub.stderr
    address = hub.stderr.readline().split(" on ")[1].split(" for ")[0]
    nodes = [subprocess.Popen([SIRNET.with_name("sirnet-node"), "--connect", address, "--wait", "60", *node_key],
                              stdout=subprocess.DEVNULL) for _ in range(processes)]
    said = hub.stderr.read()
    _, hub.returncode, usage = os.wait4(hub.pid, 0)
    if any([node.wait() for node in nodes]) or hub.returncode:
        raise SystemExit(said)
    return ByHand(json.loads((folder / "summary.json").read_text())["run"]["updates_per_s"],
                  usage.ru_utime + usage.ru_stime)


def joining(bench: Bench) -> Row:
    path, folder = scenario(bench, 1000, 1, 2), bench.scratch / "out"
    seconds = []
    for _ in range(bench.repeats):
        shutil.rmtree(folder, ignore_errors=True)
        ran = subprocess.run(["prlimit", "--nofile=1024", SIRNET, "run", path, "--processes", "1000", "--out", folder,
                              "--json"], check=True, stdout=subprocess.PIPE)
        seconds.append(json.loads(ran.stdout)["run"]["startup_seconds"])
    median = statistics.median(seconds)
    return Row("1,000 node processes join, with `ulimit -n 1024`", f"{median:.2f} s", "", "", "5 s", median < 5)


def transports(bench: Bench) -> Iterator[Row]:
    def over(path: Path, endpoint: str, encrypted: bool) -> Sample:
        return Sample(by_hand(bench, path, 16, endpoint, encrypted).rate)

    for words, trials, slots in (("one trial", 1, 600), ("256 trials", 256, 150)):
        run = partial(over, scenario(bench, 16, trials, slots))
        plain, curve = (partial(run, f"ipc://{bench.scratch}/hub", encrypted) for encrypted in (False, True))
        yield bench.race(f"CURVE's cost, 16 processes, {words}", curve, {"unencrypted ipc": plain}, None)
        yield bench.race(f"TCP's cost on loopback, 16 processes, {words}", partial(run, "tcp://127.0.0.1:*", True),
                         {"CURVE over ipc": curve}, None)


NODES = 100


def exchange_s(bench: Bench, processes: int, trials: int, slots: int) -> float:
    """The coordinator's processor time for one exchange, less what a run of one slot takes."""
    def cpu_s(count: int) -> float:
        return by_hand(bench, scenario(bench, NODES, trials, count), processes, "tcp://127.0.0.1:*").coordinator_cpu_s

    return statistics.median((cpu_s(slots + 1) - cpu_s(1)) / slots for _ in range(bench.repeats))


def exchange_bytes(processes: int, trials: int) -> float:
    """Everyone's outputs go to each process; each node sends back its output, state and field."""
    return 8 * NODES * trials * (processes + 3)


def hub_model(bench: Bench) -> Iterator[Row]:
    """Time = a * processes + b * bytes. Two runs with 10 processes give a and b, and the others test them."""
    light, heavy = exchange_s(bench, 10, 1, 1500), exchange_s(bench, 10, 128, 200)
    byte_s = (heavy - light) / (exchange_bytes(10, 128) - exchange_bytes(10, 1))
    process_s = (light - byte_s * exchange_bytes(10, 1)) / 10
    yield Row("The coordinator's cost for an exchange, over TCP with CURVE",
              f"{process_s * 1e6:.1f} us a process, {byte_s * 1e9:.2f} ns a byte", "", "", "", None)
    for hosts, trials, slots in ((10, 32, 400), (100, 1, 150), (100, 32, 60)):
        model = process_s * hosts + byte_s * exchange_bytes(hosts, trials)
        measured = exchange_s(bench, hosts, trials, slots)
        link = GIGABIT_BYTES_PER_S / (hosts * (8 * NODES * trials + FRAMING_BYTES))
        yield Row(f"Its limit in exchanges a second: {hosts} hosts, {NODES} nodes, {trials} trial{'s' * (trials > 1)}",
                  short(1 / measured), f"the model {short(1 / model)}; a 1 Gbit/s link {short(link)}",
                  f"{model / measured:.2f}x the model", "within 1.5x", 1 / 1.5 <= model / measured <= 1.5)


def rows(bench: Bench) -> Iterator[Row]:
    yield joining(bench)
    yield from transports(bench)
    yield from hub_model(bench)
