"""Distributed power control and neural networks under message delay, loss and asynchrony.

A scenario is the path of a YAML file, or a dict that may hold NumPy arrays. The guide is docs/python.md.
"""
from ._library import VERSION as __version__
from .env import Env
from .errors import Error, InputError, RunError
from .guest import serve
from .results import Check, Result, Table, load
from .seen import Seen
from .studies import check, limit, run, sweep, worst

__all__ = ["Check", "Env", "Error", "InputError", "Result", "RunError", "Seen", "Table", "__version__", "check",
           "limit", "load", "run", "serve", "sweep", "worst"]
