"""Importing this loads Prolog's library. The core does so when it first needs it."""

from strobe import _core
from strobe.environment import library_file

_core.load_logic_library([(name, library_file(f"logic/{name}")) for name in library_file("logic/index.txt").split()])
