class Node:
    kind = "node"

    def __init__(self, value):
        self.value = value


class Slotted:
    __slots__ = ("value",)


class Watched(Node):
    @property
    def visited(self):
        return "property"

    @visited.setter
    def visited(self, value):
        print("set", value)


first, second = Node(1), Node(2)
first.visited = True
first.kind = "leaf"
first.value += 1
print(first.visited, hasattr(second, "visited"), first.kind, second.kind, vars(first), vars(second))
second.depth = 2
del second.value
second.value = 3
print(vars(second), "visited" in dir(second))
watched = Watched(0)
watched.visited = 1
print(watched.visited, vars(watched))
try:
    Slotted().visited = True
except AttributeError as error:
    print(error)

row = list(range(6))
row[1:3] = row
row[::3] = (7, 8, 9, 10)
print(row, row[::-2], tuple(row)[-3:], row[100:])
for bounds in slice(None, None, 0), slice(None, None, 2), slice("a", None):
    try:
        row[bounds] = [1]
    except (TypeError, ValueError) as error:
        print(error)
