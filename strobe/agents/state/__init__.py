"""A society's state, as plain tables that take no lock and do no I/O. Only changes alter what they remember.

Each table has one primary collection. Its indexes and counters follow from that, and `rebuild` makes them again
after a change was interrupted.
"""
