"""Programs that put the object model to uses that nobody meant."""

import pytest

from strobe import ConversionError, Environment, EvalError, Limits, StrobeError
from tests.hardening.fuzz.python_internals import load_internals


@pytest.fixture
def env():
    return Environment(language="python", limits=Limits(fuel=2_000_000))


@pytest.mark.heavy("recurs without end")
@pytest.mark.parametrize(
    "source",
    [
        "class D(dict): __missing__ = dict.__getitem__\nD()[1]",
        "class S(str): __set__ = object.__setattr__\nS.x = S('x'); S('x').x = 1",
        "class S(str): __delete__ = object.__delattr__\nS.x = S('x'); del S('x').x",
        "apply = compiled['_apply']; call = [apply, None, None]; call[1] = call; apply(*call)",
        "again = compiled['_call_native']; call = [again, None]; call[1] = call; again(*call)",
    ],
)
def test_compiled_functions_that_call_each_other_do_not_fill_the_c_stack(env, source):
    load_internals()
    with pytest.raises(StrobeError, match=r"out of|RecursionError"):
        env.eval(f"from internals import compiled\n{source}")


@pytest.mark.parametrize(
    ("member", "use", "message"),
    [
        ("__len__ = str.upper", "len(A('a'))", "'str' object cannot be interpreted as an integer"),
        ("__iter__ = str.upper", "iter(A('a'))", "non-iterator"),
    ],
)
def test_the_result_of_a_compiled_method_in_another_s_place_is_checked(env, member, use, message):
    with pytest.raises(EvalError, match=f"TypeError: .*{message}"):
        env.eval(f"class A(str): {member}\n{use}")


def test_membership_is_a_bool_whatever_the_method_gives(env):
    assert env.eval("class A(list): __contains__ = list.count\nrepr((1 in A([1, 1]), 2 in A()))") == "(True, False)"


def test_an_exception_keeps_its_own_private_attributes(env):
    env.eval(
        "error = KeyError(); error._traceback = error._condition = 'mine'\ntry: raise error\nexcept KeyError: pass"
    )
    assert env.eval("vars(error)") == {"_traceback": "mine", "_condition": "mine"}


@pytest.mark.parametrize(
    "source",
    [
        "class Meta(type):\n def __eq__(*_): raise Odd\nclass Odd(Exception, metaclass=Meta): pass\nraise Odd",
        "class Odd(Exception):\n def __getattribute__(*_): raise Odd\nraise ExceptionGroup('Odd', [Odd()])",
    ],
)
def test_an_exception_that_resists_description_is_still_reported(env, source):
    with pytest.raises(EvalError, match="Odd"):
        env.eval(source)


def test_a_default_that_stands_for_no_argument_is_shown_as_an_ellipsis(env):
    assert env.eval("import string; string.Template.substitute.__defaults__, complex.__new__.__defaults__") == (
        (...,),
        (0.0, ...),
    )


def test_a_borrowed_operation_with_a_huge_name_is_refused_in_the_guest(env):
    load_internals()
    with pytest.raises(EvalError, match="ValueError: a name is not known"):
        env.eval("from internals import compiled; compiled['_borrow'](1 << 20_000)")


def test_keys_that_the_host_cannot_compare_do_not_cross(env):
    env.eval("""
class Distinct(tuple):
    __eq__, __hash__ = object.__eq__, object.__hash__

def key():
    made = ()
    for _ in range(990):
        made = (made,)
    return Distinct(made)
""")
    with pytest.raises(ConversionError, match="two keys"):
        env.eval("{key(), key()}")


@pytest.mark.parametrize(
    "source",
    [
        "x = []; x.append(x); x",
        "x = {}; x[1] = x; x",
        "echo(cyclic())",
        "eval('1' + '+1' * 100_000)",
        "eval('x' + '.a' * 100_000)",
        "eval('[1 ' + 'for a in [1] ' * 1500 + ']')",
        "x = ()\nfor _ in range(10_000): x = (x,)\nhash(x), x == (x,)",
    ],
)
def test_deep_input_gives_a_value_or_an_error_on_a_small_thread_stack(python_output, source):
    assert python_output(f"""
        import contextlib, os, threading, strobe

        def run():
            env, cyclic = strobe.Environment(language="python"), []
            cyclic.append({{1: cyclic}})
            env["cyclic"], env["echo"] = lambda: cyclic, lambda value: value
            with contextlib.suppress(strobe.StrobeError):
                env.eval({source!r})
            print(env.eval("1 + 2"))

        # AddressSanitizer makes frames several times as large.
        threading.stack_size((8 if "ASAN_OPTIONS" in os.environ else 1) << 20)
        threading.Thread(target=run).start()
    """) == ["3"]
