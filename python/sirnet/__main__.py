"""The sirnet command that came with this package."""
import os
import sys

from ._library import installed


def main() -> None:
    program = installed("bin/sirnet")
    os.execv(program, [program, *sys.argv[1:]])


if __name__ == "__main__":
    main()
