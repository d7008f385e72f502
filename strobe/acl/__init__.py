"""Messages as text: FIPA's string form, KQML's keyword form, and JSON."""

from strobe.acl.forms import dumps, loads

__all__ = ["dumps", "loads"]
