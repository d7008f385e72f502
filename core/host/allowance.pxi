# For a host function whose work should count against the turn that called it.

def host_allowance():
    """The fuel, bytes and seconds (or None) that the turn has left. None outside a host function."""
    cdef Turn turn = current_host()
    if turn is None:
        return None
    cdef int64_t held = 0 if turn.segment is None else turn.segment.total - turn.inherited.total
    if turn.vm != NULL:
        held += turn_words(turn.vm)
    return (max(turn.fuel if turn.vm == NULL else fuel_left(turn.vm), 0),
            max(turn.budget.memory_words - held, 0) * sizeof(Value), turn.deadline - monotonic() if turn.deadline else None)


def host_charge(fuel):
    """If that is more than the turn has, it ends when the function returns."""
    cdef Turn turn = current_host()
    cdef int64_t units = min(max(fuel, 0), 1 << 50)
    if turn is not None and turn.vm == NULL:
        turn.fuel -= units
    elif turn is not None:
        set_fuel(turn.vm, fuel_left(turn.vm) - units, turn.vm.fuel)
