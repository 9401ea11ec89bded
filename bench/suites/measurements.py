"""Reading ping logs and pictures."""
import struct
import zlib
from typing import Iterator

import numpy as np

from harness import Bench, Row, whole_seconds


def checked(bench: Bench, what: str, name: str, scenario: str) -> Row:
    megabytes = (bench.scratch / name).stat().st_size / 1e6
    spent = whole_seconds("check", bench.write("read.yaml", scenario))
    return Row(f"`check` of {what} from {name}", f"{megabytes:.2g} MB in {spent:.3f} s", "", "", "", None)


def ping_log(bench: Bench, pings: int) -> Row:
    times = np.random.default_rng(1).uniform(1, 80, pings)
    bench.write("ping.txt", "PING 192.0.2.1 (192.0.2.1) 56(84) bytes of data.\n" + "".join(
        f"64 bytes from 192.0.2.1: icmp_seq={(i + 1) % 65536} ttl=60 time={time:.3g} ms\n"
        for i, time in enumerate(times)))
    return checked(bench, f"{pings:,} pings", "ping.txt", """
model: power-control
network: {gains: [[1, 0.1], [0.1, 1]], noise_mw: 0.1, target_sir_db: 4}
slot_ms: 1
links: {delay_ms: {trace: ping.txt}}
""")


def png_chunk(kind: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def pictures(bench: Bench, side: int) -> Iterator[Row]:
    black = np.random.default_rng(1).integers(0, 2, (side, side), np.uint8)
    np.savetxt(bench.scratch / "plain.pbm", black, fmt="%d", delimiter="", header=f"P1\n{side} {side}", comments="")
    (bench.scratch / "raw.pbm").write_bytes(f"P4\n{side} {side}\n".encode() + np.packbits(black, axis=1).tobytes())
    lines = np.pad(255 * (1 - black), ((0, 0), (1, 0))).tobytes()  # each starts with the number of its filter
    (bench.scratch / "grey.png").write_bytes(
        b"\x89PNG\r\n\x1a\n" + png_chunk(b"IHDR", struct.pack(">2I5B", side, side, 8, 0, 0, 0, 0))
        + png_chunk(b"IDAT", zlib.compress(lines)) + png_chunk(b"IEND", b""))
    for name in ("plain.pbm", "raw.pbm", "grey.png"):
        yield checked(bench, f"{side * side:,} pixels", name,
                      f"{{model: sir-network, network: {{hebb: {{prototypes: {name}}}}}}}")


def rows(bench: Bench) -> Iterator[Row]:
    for pings in (100000, 1000000):
        yield ping_log(bench, pings)
    for side in (81, 256):  # the second has ten times the pixels
        yield from pictures(bench, side)
