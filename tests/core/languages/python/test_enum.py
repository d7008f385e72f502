"""What a host of 3.11 cannot confirm about enumerations."""

from strobe import Environment


def test_a_member_does_not_hide_a_method_of_the_other_members():
    env = Environment(language="python")
    env.eval("import enum\nColumn = enum.StrEnum('Column', 'author title')")
    assert env.eval("repr(Column.title) + Column.author.title()") == "<Column.title: 'title'>Author"


def test_combining_a_library_s_flags_leaves_its_class_alone():
    env = Environment(language="python")
    env.eval("import re\nbefore = len(re.RegexFlag._value2member_map_)")
    assert env.eval("int(re.I | re.M | re.S)") == 26
    assert env.eval("len(re.RegexFlag._value2member_map_) - before") == 0
