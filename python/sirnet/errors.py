"""Failures, with the command's own messages."""

BAD_INPUT, FAILED, CANCELLED = 2, 3, 130


class Error(Exception):
    """Any failure of sirnet."""


class InputError(Error, ValueError):
    """A scenario, a file, an argument or a rule's answer is wrong. The command's exit status would be 2."""


class RunError(Error, RuntimeError):
    """The work failed on its way. The command's exit status would be 3."""


def failure(status: int, message: str) -> BaseException:
    """The exception for a status of the library or of the command."""
    if status == CANCELLED:
        return KeyboardInterrupt()
    return InputError(message) if status == BAD_INPUT else RunError(message)
