"""Seeded fault runs: no hang, orphan, crash or false success, and every recovered run is the undisturbed one.

Usage: PATH=build/bin:$PATH deploy/netns-lan python3 tests/coordinator/cluster/faults.py [--runs 200] [--first 0]
A seed picks the placement, the fault, the phase and the policy; the exact moment is left to the clock.
"""
import argparse
import array
import collections
import itertools
import json
import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Callable

COMMON = """
model: power-control
rule: onebit
links: {delay: {uniform: [1, 4]}, loss: 0.2}
stop: never
trials: 3
record: {trials: 1}
"""
GAINS = [[1, .1, .2, .3], [.2, 1, .1, .1], [.2, .1, 1, .1], [.1, .1, .1, 1]]
LAYERS = 8000  # so that each process's part of the stack travels in pieces
SCENARIOS = {
    "cell": COMMON + f"slots: 1500\nnetwork: {{gains: {GAINS}, noise_mw: 0.1, target_sir: 2}}",
    "stack": COMMON + "slots: 700\nnetwork: {gains: stack.npy, axes: [slot, receiver, transmitter], noise_mw: 0.1,"
                      " target_sir: 2}",
}
HOSTS = ("h2", "h3", "h4")
FAULTS = ("kill node", "freeze node", "kill coordinator", "short cut", "long cut", "suspension", "slow link",
          "full disk", "memory cap")
HARMLESS = ("short cut", "suspension", "slow link")
SHORTAGES = ("full disk", "memory cap")  # a restart is no cure for these
PHASES = ("joining", "running", "finishing")
SILENCE_S = 3
DEADLINE_S = 90


class Broken(Exception):
    """A promise was not kept."""


def require(holds: object, promise: str) -> None:
    if not holds:
        raise Broken(promise)


def wait_for(condition: Callable[[], object], promise: str, pause_s: float) -> None:
    deadline = time.monotonic() + DEADLINE_S
    while not condition():
        require(time.monotonic() < deadline, promise)
        time.sleep(pause_s)


def nodes() -> list[int]:
    """The LAN has its own process ids, so every live sirnet-node here was started by this run."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            name, state = Path("/proc", pid, "stat").read_text().split()[1:3]
        except (OSError, ValueError):
            continue
        if name == "(sirnet-node)" and state != "Z":
            found.append(int(pid))
    return found


def has_begun(pid: int) -> bool:
    """A remote process that is frozen before it has even been loaded cannot arrange its own end."""
    try:
        return len(os.listdir(f"/proc/{pid}/task")) > 1 or bool(Path(f"/proc/{pid}/task/{pid}/children").read_text())
    except OSError:
        return False


def send(pid: int, number: int) -> bool:
    try:
        os.kill(pid, number)
        return True
    except ProcessLookupError:
        return False


def cap_memory(pid: int, spare_bytes: int) -> bool:
    """Lets a process grow by only so much. A sanitizer's own memory cannot be capped."""
    try:
        size = int(Path(f"/proc/{pid}/statm").read_text().split()[0]) * resource.getpagesize()
        if 0 < size < 1 << 40:
            resource.prlimit(pid, resource.RLIMIT_AS, (size + spare_bytes,) * 2)
        return 0 < size < 1 << 40
    except OSError:
        return False


def write_stack(path: Path) -> None:
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': ({LAYERS}, 4, 4)}}".ljust(117) + "\n"
    chance = random.Random(0)
    gains = array.array("d", (gain * chance.uniform(0.8, 1.2) for _ in range(LAYERS) for row in GAINS for gain in row))
    path.write_bytes(b"\x93NUMPY\1\0" + len(header).to_bytes(2, "little") + header.encode() + gains.tobytes())


def summary_of(folder: Path) -> dict:
    return json.loads((folder / "summary.json").read_text()) if (folder / "summary.json").exists() else {}


def results(folder: Path) -> tuple:
    return summary_of(folder)["fingerprint"], *((folder / name).read_bytes() for name in ("trace.csv", "trials.csv"))


class Run:
    def __init__(self, seed: int, expected: dict[str, tuple]):
        self.chance = random.Random(seed)
        kinds = list(itertools.product(PHASES, FAULTS))
        self.phase, self.fault = kinds[seed * 7 % len(kinds)]
        needs_link = "cut" in self.fault or "link" in self.fault
        self.placement = self.chance.choice(("ssh", "by hand") + (() if needs_link else ("local",)))
        self.restarts = self.chance.random() < 0.7
        self.scenario = "stack" if self.fault == "slow link" else self.chance.choice(list(SCENARIOS))
        self.expected = expected[self.scenario]
        self.folder = Path("disk", f"run{seed}")
        self.log = Path(f"run{seed}.log")
        self.by_hand: list[subprocess.Popen] = []
        self.mend: Callable[[], object] = lambda: None

    def __str__(self) -> str:
        policy = "restart" if self.restarts else "stop"
        return f"{self.fault} while {self.phase}, {self.scenario}, {self.placement}, {policy}"

    def start(self, resume: bool) -> subprocess.Popen:
        options = {"local": [], "ssh": ["--hosts", os.environ["LAN_HOSTS"]],
                   "by hand": ["--listen", "tcp://*:5555", "--key", "keys/coordinator.key", "--processes", "3"]}
        line = ["sirnet", "run", f"{self.scenario}.yaml", "--out", str(self.folder), "--checkpoint", "0.05",
                *options[self.placement]]
        if resume:
            line += ["--resume"]
        else:
            line += ["--silence", str(SILENCE_S), "--join-timeout", "5"]
            line += ["--on-failure", "restart"] if self.restarts else []
            line[:0] = ["prlimit", f"--as={1 << 47}"] if self.fault == "memory cap" else []  # lowered later
            line += ["--fill"] if self.restarts and self.placement == "by hand" else []
        with self.log.open("a") as log:
            coordinator = subprocess.Popen(line, stdout=log, stderr=log)
            for host in HOSTS if self.placement == "by hand" else ():
                node = ["sirnet-node", "--connect", "tcp://h1:5555", "--key", "keys/node.key", "--wait", "6"]
                self.by_hand.append(subprocess.Popen(["on", host, *node], stdout=log, stderr=log))
        return coordinator

    def await_phase(self, coordinator: subprocess.Popen) -> None:
        trace, whole = self.folder / "trace.csv", len(self.expected[1])
        size = self.chance.uniform(0.1, 0.7) * whole if self.phase == "running" else 0.93 * whole

        def reached() -> bool:
            if self.phase == "joining" and self.fault in SHORTAGES:
                return self.folder.exists()
            if self.phase == "joining":
                return any(self.fault != "freeze node" or has_begun(pid) for pid in nodes())
            return trace.exists() and trace.stat().st_size >= size

        wait_for(lambda: reached() or coordinator.poll() is not None, "hang before the fault", 0.003)
        time.sleep(self.chance.uniform(0, 0.01))

    def strike(self, coordinator: subprocess.Popen) -> bool:
        """Returns whether its victim was still there."""
        if coordinator.poll() is not None:
            return False
        if self.fault == "kill coordinator":
            coordinator.kill()
        elif self.fault == "suspension":
            self.suspend(coordinator)
        elif self.fault == "full disk":
            self.fill_disk()
        elif self.fault == "memory cap":
            victim = self.chance.choice([coordinator.pid, self.chance.choice(nodes() or [coordinator.pid])])
            return cap_memory(victim, int(2 ** self.chance.uniform(12, 28 if self.phase == "joining" else 22)))
        elif "node" in self.fault:
            victims = [pid for pid in nodes() if self.fault == "kill node" or has_begun(pid)]
            victim = self.chance.choice(victims) if victims else 0
            if self.placement == "by hand":  # nothing else can end a frozen process that we started ourselves
                self.mend = lambda: victim and send(victim, signal.SIGCONT)
            return bool(victim) and send(victim, signal.SIGKILL if self.fault == "kill node" else signal.SIGSTOP)
        else:
            self.spoil_link(coordinator)
        return True

    def suspend(self, coordinator: subprocess.Popen) -> None:
        """Stops the whole run for longer than the silence, as a scheduler does."""
        stopped: list[int] = []
        while running := [pid for pid in (coordinator.pid, *nodes()) if pid not in stopped]:
            for pid in running:
                send(pid, signal.SIGSTOP)
            stopped += running
        time.sleep(SILENCE_S + 0.5)
        self.chance.shuffle(stopped)
        for pid in stopped:
            send(pid, signal.SIGCONT)

    def fill_disk(self) -> None:
        ballast = Path("disk", "ballast")
        self.mend = ballast.unlink
        spare = self.chance.choice((0, int(2 ** self.chance.uniform(12, 19))))
        with ballast.open("wb", buffering=0) as file:
            file.write(bytes(shutil.disk_usage("disk").free - spare))

    def spoil_link(self, coordinator: subprocess.Popen) -> None:
        host = self.chance.choice(HOSTS)
        subprocess.run(["slow-link", host, "500kbit"] if self.fault == "slow link" else ["cut-link", host], check=True)
        self.mend = lambda: subprocess.run(["heal-link", host], check=True)
        if self.fault != "long cut":
            end = time.monotonic() + (SILENCE_S + 1 if self.fault == "slow link" else self.chance.uniform(0.1, 0.5))
            wait_for(lambda: time.monotonic() > end or coordinator.poll() is not None, "hang", 0.05)
            self.mend_once()

    def mend_once(self) -> None:
        mend, self.mend = self.mend, lambda: None
        mend()

    def finish(self, coordinator: subprocess.Popen) -> int:
        wait_for(lambda: coordinator.poll() is not None, "hang", 0.01)
        if self.fault != "long cut":
            self.mend_once()
        wait_for(lambda: not nodes(), "orphan", 0.02)
        self.mend_once()
        while self.by_hand:
            self.by_hand.pop().wait(DEADLINE_S)
        complete = summary_of(self.folder).get("complete")
        require(complete or coordinator.returncode != 0, "false success: status 0 with no complete summary")
        require(not complete or results(self.folder) == self.expected, "false success: wrong results")
        return coordinator.returncode

    def play(self) -> str:
        coordinator = self.start(resume=False)
        try:
            self.await_phase(coordinator)
            struck = self.strike(coordinator)
            status = self.finish(coordinator)
            if status == 0:
                replaced = summary_of(self.folder)["run"]["restarts"] or "this machine" in self.log.read_text()
                require(not replaced or self.fault not in HARMLESS, "a healthy node was declared lost")
                return "recovered by restart" if replaced else "unharmed" if struck else "over before the fault"
            allowed = (-signal.SIGKILL,) if self.fault == "kill coordinator" else (3,)
            require(status in allowed or (status == 2 and self.fault in SHORTAGES), f"crash: status {status}")
            require(status < 0 or "sirnet: " in self.log.read_text(), "it failed with no message")
            may_stop = self.fault in SHORTAGES or not (self.restarts or self.fault in HARMLESS)
            require(status < 0 or may_stop, "it did not recover")
            coordinator = self.start(resume=True)
            require(self.finish(coordinator) == 0, "it did not resume")
            return "recovered by --resume"
        finally:
            coordinator.kill()
            self.mend_once()
            shutil.rmtree(self.folder, ignore_errors=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--first", type=int, default=0)
    asked = parser.parse_args()
    if "LAN_HOSTS" not in os.environ:
        parser.error("run this under deploy/netns-lan")
    os.environ["PATH"] = os.pathsep.join(map(os.path.abspath, os.get_exec_path()))
    outcomes: collections.Counter[str] = collections.Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        os.mkdir("disk")
        subprocess.run("sirnet keygen keys >/dev/null && mount -t tmpfs -o size=8m none disk", shell=True, check=True)
        write_stack(Path("stack.npy"))
        for name, text in SCENARIOS.items():
            Path(f"{name}.yaml").write_text(text)
            subprocess.run(["sirnet", "run", f"{name}.yaml", "--in-process", "-q", "--out", name], check=True)
        expected = {name: results(Path(name)) for name in SCENARIOS}
        for seed in range(asked.first, asked.first + asked.runs):
            run = Run(seed, expected)
            try:
                outcome = detail = run.play()
            except Broken as broken:
                outcome, detail = "broken", f"BROKEN: {broken}\n{run.log.read_text()}"
                for pid in nodes():
                    send(pid, signal.SIGKILL)
            outcomes[outcome] += 1
            print(f"{seed}: {run}: {detail}", flush=True)
        subprocess.run(["umount", "--lazy", "disk"], check=True)
    print(f"{asked.runs} runs, {outcomes['broken']} broken; {dict(outcomes)}")
    return 1 if outcomes["broken"] else 0


if __name__ == "__main__":
    sys.exit(main())
