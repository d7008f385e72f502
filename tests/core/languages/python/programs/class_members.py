"""A class's members cannot be changed through a view of them, and no look-up goes stale."""

import copy


class Point:
    x: int = 1


point, members = Point(), vars(Point)
for view in members, members.keys(), members.values(), members.items(), members.keys().mapping:
    print(hasattr(view, "_mapping"), hasattr(view, "_dict"))

print(point.x, members["x"], point.__annotations__)
Point.x, Point.y, Point.__annotations__ = 2, 3, {"y": str}
print(point.x, members["x"], members.get("y"), "y" in members, [*members][-1], point.__annotations__)
print(members == dict(members), (members | {"x": 5})["x"], ({"x": 5} | members)["x"], Point.x)
try:
    copy.copy(members)
except TypeError as error:
    print(error)

table = {"a": 1}
proxy = type(members)(table)
keys, table["b"] = proxy.keys(), 2
print(proxy, keys, "b" in keys, ("b", 2) in proxy.items(), keys & {"a"}, hasattr(proxy, "_mapping"))
