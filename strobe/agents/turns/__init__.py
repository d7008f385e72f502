"""Everything between a message and its outcome. It runs outside the kernel's lock, on one `MessageTurn`.

`delivery` decides what a message leads to, and `turn` runs it in its conversation. Whoever made the `MessageTurn`
commits the outcome and closes it.
"""
