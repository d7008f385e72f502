"""A guest reaches nothing outside its environment unless the host granted it."""

import pytest

import strobe


@pytest.mark.parametrize(
    "source",
    [
        "(read (open-input-file path))",
        "(open-binary-input-file path)",
        "(open-output-file path)",
        "(call-with-output-file path list)",
        "(with-input-from-file path read)",
        "(file-exists? path)",
        "(delete-file path)",
        "(load path)",
        "(current-second)",
        "(current-jiffy)",
        '(get-environment-variable "PATH")',
        "(get-environment-variables)",
        "(command-line)",
        "(read-line)",
        "(display 1 (current-error-port))",
        "(exit 3)",
        "(emergency-exit 3)",
        '(include "{path}")',
        "(import (scheme file)) (delete-file path)",
        "(eval (list 'delete-file path) (environment '(scheme file)))",
    ],
)
def test_files_the_clock_and_the_process_are_out_of_reach(env, tmp_path, source):
    file = tmp_path / "private.scm"
    file.write_text("42")
    env["path"] = str(file)
    with pytest.raises(strobe.EvalError):
        env.eval(source.format(path=file))
    assert file.read_text() == "42"


def test_output_is_discarded(env, capfd):
    assert env.eval('(display "out") (newline) 1') == 1
    assert capfd.readouterr() == ("", "")


def test_a_guest_runs_no_method_of_an_opaque_object(env):
    touched = []

    class Private:
        __repr__ = __str__ = __eq__ = __hash__ = __len__ = __bool__ = lambda *_: touched.append(True)

    env["a"], env["b"] = Private(), Private()
    assert env.eval("""
        (let ((table (make-hash-table)))
          (hash-table-set! table a 1)
          (write a (open-output-string))
          (list (if a 1 0) (equal? a b) (hash-table-ref/default table b 0) (hash-table-ref table a)))
    """) == [1, False, 0, 1]
    with pytest.raises(strobe.EvalError):
        env.eval("(car a)")
    assert touched == []


def test_a_grant_to_a_fork_reaches_neither_its_parent_nor_its_siblings(env):
    env.eval("(define (use) (secret))")
    trusted, other = env.fork(), env.fork()
    trusted["secret"] = lambda: 42
    assert trusted.call("use") == 42
    for outsider in (env, other):
        with pytest.raises(strobe.EvalError, match="secret"):
            outsider.call("use")
