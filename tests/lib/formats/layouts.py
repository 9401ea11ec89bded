"""Writes a random network in every format and layout. Prints a line for each: its group, a tab, and the scenario.
The scenarios of one group must give one fingerprint; see layouts.c."""
import json
import sys

import numpy as np
import scipy.io
import scipy.sparse

rng = np.random.default_rng(int(sys.argv[1]))
n = int(rng.integers(3, 8))
names = [f"node {i}" for i in range(n)]
own = np.eye(n, dtype=bool)
# Multiples of a power of two, so that squares and changes of unit are exact.
h = (rng.integers(1, 20, (n, n)) + 1j * rng.integers(1, 20, (n, n)) + 300 * own) / 256
gains = h.real ** 2 + h.imag ** 2
decibels = np.round(10 * np.log10(gains), 2)
noise_mw = rng.integers(1, 9, n) * 125.0
delays_ms = rng.integers(1, 40, (n, n)) * 125.0
trace_ms = np.r_[250, rng.integers(1, 40, 9) * 125.0, 500]
lost = np.isin(np.arange(11), rng.choice(np.arange(1, 10), 3))
sites, mobiles = rng.integers(2, 16, (2, 2)) * 125.0, rng.integers(2, 16, (n, 2)) * 62.5
stack = rng.uniform(1e-11, 1e-9, (n, 2, 4))  # mobile, site, drop
files = []


def name(ending):
    files.append(f"{len(files)}.{ending}")
    return files[-1]


def table(rows, header=None, ending="csv"):
    """In a random dialect."""
    separator, mark = [(",", "."), (";", ","), ("\t", ".")][rng.integers(3)]
    lines = [separator.join(cell if isinstance(cell, str) else str(cell).replace(".", mark) for cell in row)
             for row in ([header] if header else []) + list(rows)]
    if len(rows[0]) == 1:
        lines = [line.replace(",", ".") for line in lines]
    with open(name(ending), "w", encoding=rng.choice(["utf-8", "utf-8-sig", "utf-16"]),
              newline=rng.choice(["\n", "\r\n"])) as file:
        file.write("\n".join(lines) + "\n")
    return files[-1]


def labelled(matrix, corner, rows, columns):
    order = rng.permutation(n)
    return table([[label, *row[order]] for label, row in zip(rows, matrix)], [corner, *(columns[i] for i in order)])


def wide(columns):
    """Rows and columns in a random order."""
    header = list(rng.permutation(list(columns)))
    rows = list(zip(*(columns[heading] for heading in header)))
    return table([rows[i] for i in rng.permutation(len(rows))], header)


def edges(heading, matrix, **others):
    to, source = np.indices((n, n)).reshape(2, -1)
    return wide({"src": source, "dst": to, heading: matrix.ravel(), **others})


def arrays(array):
    np.save(name("npy"), array)
    np.savez_compressed(name("npz"), G=array, other=np.ones((2, 2)))
    scipy.io.savemat(name("mat"), {"sim": {"G": array, "n": n}})
    return [files[-3], files[-2] + ":G", files[-1] + ":sim.G"]


def networkx(matrix):
    with open(name("txt"), "w") as file:
        file.writelines(f"{j} {i} {dict(weight=float(value))}\n" for (i, j), value in np.ndenumerate(matrix))
    return files[-1]


def market(matrix):
    scipy.io.mmwrite(name("mtx"), scipy.sparse.coo_matrix(matrix), precision=17)
    return files[-1]


def emit(group, network, **rest):
    network = {"noise_mw": noise_mw.tolist(), "target_sir": 2, **network}
    print(group, json.dumps({"model": "power-control", "slots": 30, "stop": "never",
                             "network": {key: value for key, value in network.items() if value}, **rest}), sep="\t")


numbers = list(range(n))
tx, rx = [f"Tx{i}" for i in numbers], [f"Rx{i}" for i in numbers]
for source in [gains.tolist(), table(gains), table(gains, numbers), labelled(gains, "", names, names),
               labelled(gains, "", numbers, numbers), labelled(gains, "", rx, tx), labelled(gains.T, "", tx, rx),
               labelled(gains.T, "src", numbers, numbers), labelled(gains.T, "transmitter", names, names),
               edges("gain", gains, loss=[0.5] * n * n), networkx(gains), market(gains), *arrays(gains)]:
    emit("linear", {"gains": source})
for source in (table(gains.T), labelled(gains.T, "", tx, rx)):
    emit("linear", {"gains": source, "transpose": True})
for source in (table(h), *arrays(h)):
    emit("linear", {"coefficients": source})
for source in (table(noise_mw[:, None], [0]), table([noise_mw], numbers),
               table(noise_mw[:, None] / 1000, ["Noise (W)"]),
               wide({"link": names, "room": ["lab"] * n, "noise_w": noise_mw / 1000, "target_db": noise_mw})):
    emit("linear", {"gains": labelled(gains, "", names, names), "noise_mw": source})

emit("decibels", {"gains_db": decibels.tolist()})
emit("decibels", {"gains_db": edges("rssi", decibels, loss=[0.5] * n * n)})
emit("decibels", {"gains": edges("gain_db", decibels)})
emit("decibels", {"path_loss_db": edges("path_loss_db", -decibels, weight_kg=[1] * n * n)})
emit("decibels", {"path_loss_db": table(-decibels, numbers)})

blank = np.where(own, "", delays_ms.astype(int).astype(str))
for source in [(np.ceil(delays_ms / 1000) * 1000).tolist(), table(delays_ms),
               labelled(blank.T, "from", numbers, numbers),
               edges("latency (s)", delays_ms / 1000, loss=[0] * n * n), edges("rtt_us", 2000 * delays_ms),
               *arrays(np.where(own, np.nan, delays_ms))]:
    emit("delays", {"gains": gains.tolist()}, slot_ms=1000, links={"delay_ms": source})

with open(name("txt"), "w") as log:
    log.writelines(f"64 bytes from 192.0.2.1: icmp_seq={i + 1} ttl=60 time={2 * trace_ms[i]:g} ms\n"
                   for i in np.flatnonzero(~lost))
gaps = np.where(lost, np.nan, trace_ms)
for source in [files[-1], np.where(lost, -1, trace_ms).tolist(), table(gaps[:, None] / 1000, ["delay_s"]),
               wide({"seq": np.flatnonzero(~lost), "delay_ms": trace_ms[~lost], "host": ["lab"] * 11}), *arrays(gaps)]:
    emit("trace", {"gains": gains.tolist()}, slot_ms=1000, links={"delay_ms": {"trace": source}})

for write in (np.ndarray.tolist, table, lambda xy: table(xy[:, ::-1] / 1000, ["y (km)", "x (km)"]),
              lambda xy: table([[10 + i, "NR", *row, 30] for i, row in enumerate(xy)], ["id", "radio", "x", "y", "z"]),
              lambda xy: table((xy @ [1, 1j])[:, None]), lambda xy: arrays(xy @ [1, 1j])[2]):
    emit("positions", {"layout": {"sites": write(sites), "mobiles": write(mobiles)}})

emit("stack", {"gains": stack.transpose(2, 0, 1).tolist(), "axes": ["drop", "mobile", "site"]})
for source in arrays(stack):
    emit("stack", {"gains": source, "axes": ["mobile", "site", "drop"]})
