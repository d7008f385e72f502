import collections
import enum
import io
import json


def show(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except (TypeError, ValueError) as error:
        print(type(error).__name__, error)


class Level(enum.IntEnum):
    HIGH = 2


class Sets(json.JSONEncoder):
    def default(self, o):
        return sorted(o) if isinstance(o, set) else super().default(o)


class Tagged(json.JSONDecoder):
    def __init__(self, *, tag):
        super().__init__(object_hook=lambda members: (tag, members))


data = {"b": [1, 2.5, None, True, (), {}], "a": {"é\n😀\x7f": -(10**30), "": [[1e22]]}}
for options in ({}, {"indent": 2}, {"indent": "\t", "sort_keys": True}, {"separators": (",", ":")}, {"indent": 0},
                {"ensure_ascii": False}):  # fmt: skip
    print(json.dumps(data, **options))
    print(json.dumps([data, {3, 1}, collections.OrderedDict(z=1, y={2})], cls=Sets, **options))
show(json.dumps, {1: 1, 2.5: 2, None: 3, False: 4, Level.HIGH: Level.HIGH})
show(json.dumps, {10: 1, 9: 2}, sort_keys=True)
show(json.dumps, {(1,): 1, "a": 2}, skipkeys=True)
show(json.dumps, {(1,): 1})
show(json.dumps, [float("nan"), -float("inf")])
show(json.dumps, {"a": [b"x"]})
show(json.dumps, {"a": [b"x", 1j]}, default=str)
show(json.dumps, collections.namedtuple("Point", "x y")(1, 2))
show(json.dumps, object(), default=lambda o: [o])
cycle = [1]
cycle.append({"a": cycle})
show(json.dumps, cycle)
deep = []
for _ in range(300):
    deep = [deep]
print(json.dumps(deep) == "[" * 301 + "]" * 301, json.dumps(json.loads(json.dumps(deep))) == json.dumps(deep))

for text in (' {"a": [1, -0, -0.0, 1E2, 12345678901234567890], "a": {"b": null}} ', r'"\ud83d\ude00\ud83d\/\t"', "NaN",
             "[-Infinity]", b'"\xc3\xa9"', '"é"'.encode("utf-16"), "", "[1 2]", '{"a" 1}', "{1}", '\n "a', '"\n"',
             r'"\x"', r'"\u12"', "01", "[1]]", "tru", "-", "\ufeff1", None):  # fmt: skip
    show(json.loads, text)
show(json.loads, '"\n"', strict=False)
show(json.loads, '[1, 2.50, NaN, {"a": 1, "a": {}}]', parse_int=str, parse_float=str, parse_constant=len)
show(json.loads, '{"a": 1, "a": {"b": []}}', object_pairs_hook=list)
show(json.loads, ' [{"a": {}}] ', cls=Tagged, tag="t")
show(json.loads, "{} x", object_hook=len)
show(json.JSONDecoder().raw_decode, 'see {"a": 1} here', 4)
try:
    json.loads('{\n  "a": ?}')
except json.JSONDecodeError as error:
    print(error.msg, error.pos, error.lineno, error.colno, error.doc, isinstance(error, json.decoder.JSONDecodeError))

file = io.StringIO()
json.dump(data, file, indent=1)
file.seek(0)
print(json.load(file), "".join(json.JSONEncoder(sort_keys=True).iterencode(data)))
