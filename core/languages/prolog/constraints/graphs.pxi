# Directed graphs for the global constraints. Their arrays are in the nursery, where they last until the next collection.

cdef enum:
    NO_NODE = -1

# The edges from a node are in a buffer of the machine's, from its start up to that of the next node.
cdef struct Digraph:
    int64_t count
    int64_t* starts
    Buffer* edges


cdef int64_t* filled_array(Machine* vm, int64_t count, int64_t value) noexcept nogil:
    cdef int64_t index
    charge(vm, 1 + (count >> 2))
    cdef int64_t* made = allocate(vm, count + 1)
    for index in range(count):
        made[index] = value
    return made

cdef inline Digraph new_graph(Machine* vm, int64_t count, Buffer* edges) noexcept nogil:
    """Add the edges of each node in turn, with `end_node` after each, and empty the buffer when the graph is done with."""
    edges.count = 0
    return Digraph(count, filled_array(vm, count + 1, 0), edges)

cdef inline void end_node(Digraph* graph, int64_t node) noexcept nogil:
    graph.starts[node + 1] = graph.edges.count

cdef int64_t* strong_components(Machine* vm, Digraph* graph) noexcept nogil:
    """Returns for each node a number that it shares with just the nodes of its strongly connected component (Tarjan)."""
    cdef int64_t* component = filled_array(vm, graph.count, NO_NODE)
    cdef int64_t* order = filled_array(vm, graph.count, NO_NODE)
    cdef int64_t* lowest = filled_array(vm, graph.count, 0)
    cdef int64_t* next_edge = filled_array(vm, graph.count, 0)
    cdef int64_t* parent = filled_array(vm, graph.count, NO_NODE)
    cdef int64_t* stack = filled_array(vm, graph.count, 0)
    cdef int64_t root, node, other, visited = 0, depth = 0
    charge(vm, 2 * graph.count + graph.edges.count)
    for root in range(graph.count):
        node = root if order[root] == NO_NODE else NO_NODE
        while node != NO_NODE:
            if order[node] == NO_NODE:
                order[node] = lowest[node] = visited
                stack[depth], next_edge[node], depth, visited = node, graph.starts[node], depth + 1, visited + 1
            if next_edge[node] < graph.starts[node + 1]:
                other = graph.edges.data[next_edge[node]]
                next_edge[node] += 1
                if order[other] == NO_NODE:
                    parent[other], node = node, other
                elif component[other] == NO_NODE:
                    lowest[node] = min(lowest[node], order[other])
                continue
            while lowest[node] == order[node] and component[node] == NO_NODE:
                depth -= 1
                component[stack[depth]] = node
            other, node = node, parent[node]
            if node != NO_NODE:
                lowest[node] = min(lowest[node], lowest[other])
    return component
