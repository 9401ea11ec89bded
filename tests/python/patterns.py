"""Delay patterns worked out again with NumPy alone, for the tests of the worst case."""
import csv
import json

import numpy as np
import yaml


def linear(matrix, step=1.0, **links):
    offset = np.cos(1.0 + 2.0 * np.arange(len(matrix)))
    return {"model": "linear", "rule": {"name": "relax", "step": step}, "links": links,
            "network": {"matrix": np.asarray(matrix).tolist(), "offset": offset.tolist()}}


def radius(matrix):
    return np.abs(np.linalg.eigvals(matrix)).max()


def signed(random, nodes, size):
    """The spectral radius of its absolute values is `size`."""
    weights = random.uniform(-1, 1, (nodes, nodes)) * (1 - np.eye(nodes))
    return size * weights / radius(np.abs(weights))


def delay_table(rows, nodes, slots, usual):
    """[slot, to, from], from a script's rows. None stands for all."""
    table = np.full((slots, nodes, nodes), usual)
    for slot, sender, receiver, delay in sorted(rows, key=lambda row: row[0]):
        table[slot:, slice(None) if receiver is None else receiver, slice(None) if sender is None else sender] = delay
    return table


def firing_table(rows, nodes, slots):
    table = np.zeros((slots, nodes), bool)
    for slot, node in rows:
        table[slot, slice(None) if node is None else node] = True
    return table


def read_rows(path):
    with open(path) as file:
        return [[int(field) if field else None for field in row] for row in list(csv.reader(file))[1:]]


def read_witness(folder, nodes):
    """Its delays and firings, for one period."""
    scenario = yaml.safe_load((folder / "witness.yaml").read_text())
    links, schedule = scenario["links"], scenario["schedule"]
    rows = read_rows(folder / links["script"]) if "script" in links else []
    slots = links.get("script_period") or schedule.get("period") or max([row[0] for row in rows], default=0) + 1
    fires = firing_table(read_rows(folder / schedule["file"]), nodes, slots) if "file" in schedule else None
    return delay_table(rows, nodes, slots, links["delay"]), fires


def longest_run(flags):
    """Of true values along the first axis of a table that repeats."""
    run, longest = np.zeros(flags.shape[1:], int), 0
    for row in np.concatenate([flags] * 8):
        run = (run + 1) * row
        longest = max(longest, run.max())
    return longest


def ages_in(delays, slot, oldest):
    ages = np.full(delays.shape[1:], oldest)
    for age in range(oldest, -1, -1):
        delay = delays[(slot - age) % len(delays)]
        ages[(delay >= 0) & (delay <= age)] = age
    return ages * (1 - np.eye(len(ages), dtype=int))


def growth(h, delays, oldest, fires=None):
    """From the eigenvalues of one period's product of matrices."""
    nodes = len(h)
    product = np.eye(nodes * (oldest + 1))
    for slot in range(len(delays)):
        ages = ages_in(delays, slot, oldest)
        step = np.eye(len(product), k=-nodes)
        step[:nodes] = np.hstack([h * (ages == age) for age in range(oldest + 1)])
        if fires is not None:
            step[:nodes][~fires[slot]] = np.eye(nodes, len(product))[~fires[slot]]
        product = step @ product
    return radius(product) ** (1 / len(delays))


def check_certificate(folder, h, oldest):
    """Against the test's own matrix, so that nothing but z and v is taken on trust. Returns z."""
    certificate = json.loads((folder / "certificate.json").read_text())
    z, v = certificate["z"], np.array(certificate["v"])
    own = np.diag(np.diag(h))
    assert 0 < z <= 1 and (v > 0).all()
    assert ((np.abs(own) / z + np.abs(h - own) / z ** (oldest + 1)) @ v < v).all()
    return z
