# Branches of a conversation, and making one its live state.
#
# A conversation's environment has its agent as its `origin`, and counts the commits that change it in `revision`. A fork
# has the conversation as its origin, and the revision that it was taken at. Its own forks have the same.

def mark_conversation(Environment environment not None, agent):
    environment.origin, environment.is_conversation = agent, True


def branch_from(Environment version not None, origin, uint32_t revision):
    """A fork of the version that counts as taken from that origin at that revision."""
    cdef Environment child = fork_as(version, type(version), version.limits)
    child.origin, child.revision = origin, revision
    return child


def set_origin(Environment environment not None, origin):
    """Has `origin_of` give that for the environment, which is no conversation, and for its later forks."""
    environment.origin = origin


def origin_of(Environment environment not None):
    """The origin and the revision of a branch, or the agent and the revision of a conversation."""
    return environment.origin, environment.revision


def is_conversation(Environment environment not None):
    return bool(environment.is_conversation)


def prepare_adoption(Turn turn not None, Environment adopted not None, Environment source not None):
    """
    Prepares a turn that has been admitted, so that it leaves the state of `adopted`, a descendant of `source`. The
    environment is then charged as `source` would be for that state, and its earlier handles lapse.
    """
    cdef Environment environment = turn.environment
    cdef Segment shared = common_ancestor(source.segment, adopted.segment)
    cdef int layer
    if turn.parent is not environment:
        raise face.EvalError("a conversation cannot be replaced during one of its own turns")
    turn.start(environment, free_of_charge, None)
    cdef Machine* vm = turn.vm
    vm.roots, turn.segment, turn.kept = adopted.roots, adopted.segment, None
    vm.roots.exports = NIL
    turn.inherited = Inheritance(min(source.inherited.total, 0 if shared is None else shared.total), source.inherited.serial)
    for layer in range(environment.layer + 1, LAYERS):
        push_leaves(vm, vm.roots.layers[layer])
        vm.roots.layers[layer] = NIL
        while vm.work.count:
            put_binding(vm, pop(&vm.work))
    turn.count_memory()
    # A pending handle is found again by its serial, which another object may have in this state.
    pending, environment.handles.pending = environment.handles.pending, None
    try:
        turn.prepare()
    finally:
        environment.handles.pending = pending
    turn.adopted = pending and pending.copy()
