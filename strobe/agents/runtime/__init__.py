"""Who takes turns, and when: a caller of `ask` at once, or the leading caller of `run` from the queue."""
