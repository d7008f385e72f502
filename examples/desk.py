"""The support desk as a server. Its tools are in strobe/cli/demos/desk.py, and `strobe demo support` plays it.

    cd examples
    strobe serve desk:society --mcp
    strobe serve desk:society --a2a

A program can look up an order, ask three carriers at once, and refund. A refund above 100 waits for approval in
desk.db, so the server may be stopped and started again before anyone decides.
"""

import sys

import strobe
from strobe.cli.demos.desk import Tools, add_desk

society = strobe.Society(store="desk.db")
add_desk(society, Tools(lambda line: print(line, file=sys.stderr)))
