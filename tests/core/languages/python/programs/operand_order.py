"""Which operand of `+` and `*` is asked first, when the left one is a built-in sequence."""


class Both:
    def __radd__(self, other):
        return "reflected"

    __rmul__ = __radd__

    def __index__(self):
        return 2

    def __iter__(self):
        return iter([5])


class Count(int):
    def __rmul__(self, other):
        print("asked")
        return NotImplemented


def in_place(left, right, multiplies):
    if multiplies:
        left *= right
    else:
        left += right
    return left


for kind, value in [(list, [1]), (tuple, [1]), (str, "a"), (bytes, b"a"), (bytearray, b"a")]:

    class Plain(kind):
        pass

    class Reflects(kind):
        def __radd__(self, other):
            return "reflected"

    class Declines(kind):
        def __radd__(self, other):
            print("asked")
            return NotImplemented

    class Own(kind):
        def __add__(self, other):
            return "own"

    for left in kind, Plain, Own:
        for right in Reflects(value), Declines(value):
            print(kind(left(value) + right) if type(right) is Declines and left is not Own else left(value) + right)
        print(left(value) + Both(), in_place(left(value), Reflects(value), False) == "reflected")
    for left in kind, Plain:
        print(left(value) * Both(), in_place(left(value), Both(), True), len(left(value) * Count(2)))
        print(len(in_place(left(value), Count(2), True)), len(in_place(left(value), Declines(value), False)))

row = same = [1]
row += type("Declines", (list,), {"__radd__": lambda self, other: NotImplemented})([2])
print(row, row is same, in_place([1], Both(), False))
