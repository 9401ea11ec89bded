#!/usr/bin/env python3
"""A guest node: it takes one node's place in a sirnet run, with the rule below. See README.md."""
import argparse
import os
import socket
import sys
import time
from typing import Any, Mapping

import zmq
from sirnet_pb2 import PROTOCOL, Answer, Hello, Message


def rule(node: Any, parameters: Mapping[str, float]) -> float:
    """The mobile's next power in watts, by the rule of Foschini and Miljanic. Write yours here."""
    needed = node.target * node.field[0] / node.own  # the power, times the target over the reported SIR
    beta = parameters.get("beta", 1.0)
    return (1 - beta) * node.state[0] + beta * needed


def connect(endpoint: str, key_file: str) -> Any:
    line = zmq.Context().socket(zmq.DEALER)
    line.linger = 0
    line.ipv6 = "[" in endpoint
    line.routing_id = b"g" + os.urandom(15)  # so that a broken connection can be taken up again
    if key_file:
        with open(key_file) as file:
            keys = dict(row.split() for row in file)
        line.curve_publickey, line.curve_secretkey, line.curve_serverkey = (
            bytes.fromhex(keys[name]) for name in ("public", "secret", "peer"))
    line.connect(endpoint)
    return line


def serve(line: Any, hello: Any, silence_s: float) -> str:
    """Answers until the run ends. Returns why it ended, or nothing if it ended well."""
    line.send(Message(hello=hello).SerializeToString())
    quiet_s, spoke = 0.0, time.monotonic()
    answer = Message()
    while quiet_s < silence_s:
        quiet_s += 0.05  # counted, not read from the clock, so that time spent suspended is left out
        if line.poll(50):
            message = Message.FromString(line.recv())
            quiet_s, kind = 0.0, message.WhichOneof("body")
            if kind == "stop":
                return message.stop.reason
            if kind == "welcome":
                hello.again, silence_s = True, message.welcome.silence_ms / 1000
            if kind == "question":
                if message.sequence != answer.sequence:  # a repeated question gets the same answer
                    states = [rule(node, message.question.parameters) for node in message.question.nodes]
                    answer = Message(sequence=message.sequence, answer=Answer(state=states))
                line.send(answer.SerializeToString())
                spoke = time.monotonic()
        if hello.again and time.monotonic() - spoke > silence_s / 10:  # a sign of life; it recovers a lost question
            line.send(Message(hello=hello).SerializeToString())
            spoke = time.monotonic()
    return f"the coordinator said nothing for {silence_s:g} s; check the address and the key"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--connect", required=True, metavar="ENDPOINT", help="as in tcp://lab1:5555")
    parser.add_argument("--key", metavar="FILE", help="node.key from 'sirnet keygen'")
    parser.add_argument("--node", type=int, help="the node to take (default: any)")
    parser.add_argument("--name", default="", help="what the coordinator calls this process")
    parser.add_argument("--wait", type=float, default=120, help="seconds to wait for the coordinator")
    asked = parser.parse_args()
    if not asked.key and not asked.connect.startswith("ipc://"):
        parser.error("TCP is always encrypted; add --key node.key")
    hello = Hello(protocol=PROTOCOL, guest=True, host=socket.gethostname(), pid=os.getpid(),
                  label=asked.name, node=asked.node)
    sys.exit(serve(connect(asked.connect, asked.key), hello, asked.wait) or 0)


if __name__ == "__main__":
    main()
