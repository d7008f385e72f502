"""The one place where tests reach past a society's public methods."""


def kernel_of(society):
    return society._kernel


def state_of(society):
    return kernel_of(society).state


def store_of(society):
    return kernel_of(society).journal._buffer.store
