"""What the host calls in a Python environment, in place of the procedures of Scheme's library: `a_b` for `%a-b`."""


def resume(answer):
    return _granted("%resume")(answer)
