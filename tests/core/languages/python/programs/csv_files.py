import csv
import io


def show(function, *args, **kwargs):
    try:
        print(repr(function(*args, **kwargs)))
    except (csv.Error, TypeError, ValueError) as error:
        print(type(error).__name__, str(error).partition(" - ")[0])


def read(lines, *args, **options):
    return list(csv.reader(lines, *args, **options))


def written(rows, *args, **options):
    file = io.StringIO()
    csv.writer(file, *args, **options).writerows(rows)
    return file.getvalue()


rows = [["a", 'b"c', "d,e", "f\r\ng", None, 1, 2.5, "ş"], [], [""], iter("xy")]
show(written, rows)
for options in ({"quoting": csv.QUOTE_ALL}, {"quoting": csv.QUOTE_NONNUMERIC}, {"dialect": "excel-tab"},
                {"quoting": csv.QUOTE_NONE}, {"quoting": csv.QUOTE_NONE, "escapechar": "\\"},
                {"doublequote": False, "escapechar": "\\"}):  # fmt: skip
    show(written, rows[:2], **options)
show(written, [1])
show(read, io.StringIO(written(rows[:3]), newline=""))
show(read, ['1,"2",,3.5'], quoting=csv.QUOTE_NONNUMERIC)
show(read, ["x"], quoting=csv.QUOTE_NONNUMERIC)
show(read, ['a; "b;c"', '"open'], delimiter=";", skipinitialspace=True)
for lines in (['"a"b'], ['"a'], ["a\rb"], [b"a"]):
    show(read, lines, strict=True)
for options in ({"delimiter": ",,"}, {"quoting": 9}, {"dialect": "none"}, {"lineterminator": 1}):
    show(read, [], **options)
print(csv.field_size_limit(3))
show(read, ['"ab\n', 'c"'])
print(csv.field_size_limit(131072))

csv.register_dialect("pipes", csv.unix_dialect, delimiter="|")
print(csv.list_dialects(), written([[1, "a"]], "pipes"), csv.get_dialect("pipes").delimiter)
csv.unregister_dialect("pipes")
show(csv.get_dialect, "pipes")

reader = csv.DictReader(["x,y", "", "1", "1,2,3"], restkey="more", restval="?")
print(reader.fieldnames, list(reader), reader.line_num, list(csv.DictReader([])))
file = io.StringIO()
writer = csv.DictWriter(file, ["x", "y"], restval="-")
print(writer.writeheader(), writer.writerows([{"y": 1}]), repr(file.getvalue()))
show(writer.writerow, {"z": 1})

for sample in (
    "name,age\nAnn,31\nBob,4\n",
    'a;"b;c";d\n1;"2 ""x"" 3";3\n',
    "1\t2\n3\t4\n",
    "'a', 'b'\n'c', 'd'\n",
    "a|b\nc|d",
):
    dialect = csv.Sniffer().sniff(sample)
    print(repr(dialect.delimiter), dialect.quotechar, dialect.skipinitialspace, csv.Sniffer().has_header(sample))
show(csv.Sniffer().sniff, "a b\nc d", ",;")
