"""FIPA's interaction protocols, as functions from the state and an event to the steps that follow.

Nothing here takes a lock, does I/O, changes the state or calls the user's code. The last argument of each transition is
the state, so `partial` makes a step of it.
"""
