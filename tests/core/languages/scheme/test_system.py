"""Files, the standard ports, the clock and the process: refused by default, and working once granted."""

import io
import json
import time

import pytest

import strobe
from strobe.system import grant_system


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    granted = strobe.Environment()
    grant_system(granted, ["program.scm", "é"])
    return granted


@pytest.mark.parametrize(
    "call",
    [
        *(f'({name} "a")' for name in ["open-input-file", "open-output-file", "file-exists?", "delete-file", "load"]),
        *(
            f'({name} "a")'
            for name in ["open-binary-input-file", "open-binary-output-file", "get-environment-variable"]
        ),
        *(f'({name} "a" list)' for name in ["call-with-output-file", "with-input-from-file"]),
        *(f"({name})" for name in ["read-line", "read", "current-second", "current-jiffy", "command-line"]),
        *(f"({name})" for name in ["get-environment-variables", "exit", "emergency-exit"]),
        "(display 1 (current-error-port))",
    ],
)
@pytest.mark.usefixtures("env")  # a grant to one environment is none to another
def test_nothing_is_granted_by_default(call):
    message = strobe.Environment().eval(f"(guard (e (#t (error-object-message e))) {call})")
    assert message.startswith(call.strip("()").split()[0] + ": access to ")
    assert message.endswith("was not granted")


def test_output_is_discarded_by_default(capsys):
    strobe.Environment().eval('(display "unseen") (flush-output-port)')
    assert capsys.readouterr().out == ""


def test_output_before_a_failure_is_seen(env, capsys):
    with pytest.raises(strobe.EvalError):
        env.fork().eval('(display "out") (display "error" (current-error-port)) (car 0)')
    assert tuple(capsys.readouterr()) == ("out", "error")


def test_a_port_in_memory_forks_and_rolls_back():
    parent = strobe.Environment()
    parent.eval('(define in (open-input-string "abc")) (define out (open-output-string)) (write 1 out)')
    child = parent.fork()
    child.eval("(write-char (read-char in) out)")
    with pytest.raises(strobe.EvalError):
        parent.eval("(write (read in) out) (car 0)")
    state = "(list (read-line in) (get-output-string out))"
    assert (parent.eval(state), child.eval(state)) == (["abc", "1"], ["bc", "1a"])


def test_files_round_trip(env, tmp_path):
    env.eval("""
    (with-output-to-file "text" (lambda () (write '(é "🚆")) (newline)))
    (call-with-port (open-binary-output-file "bytes") (lambda (port) (write-bytevector #u8(13 10 255) port)))
    """)
    assert (tmp_path / "text").read_bytes() == '(é "🚆")\n'.encode()
    assert env.eval('(call-with-input-file "text" read)') == [strobe.Symbol("é"), "🚆"]
    assert env.eval('(read-bytevector 9 (open-binary-input-file "bytes"))') == b"\r\n\xff"
    assert env.eval('(list (file-exists? "text") (begin (delete-file "text") (file-exists? "text")))') == [True, False]


@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("\ufeff", "\n"), ("", "\r\n"), ("\ufeff", "\r")])
def test_text_files_read_alike_however_they_were_saved(env, tmp_path, mark, line_end):
    source = '; café\n(define word "thé\nvert")\n'
    (tmp_path / "saved.scm").write_bytes((mark + source.replace("\n", line_end)).encode())
    assert env.eval('(with-input-from-file "saved.scm" (lambda () (read-string 99)))') == source
    assert env.fork().eval('(load "saved.scm") word') == "thé\nvert"
    assert env.eval('(load "saved.scm" (interaction-environment)) word') == "thé\nvert"


@pytest.mark.parametrize(
    ("call", "reason"),
    [
        ('(open-input-file "absent")', "No such file"),
        ('(delete-file "absent")', "No such file"),
        ('(open-output-file ".")', "directory"),
        ('(open-input-file "a\\x0;b")', "null"),
        ('(open-input-file "latin")', "not UTF-8"),
    ],
)
def test_a_file_error_gives_the_reason_and_the_name(env, tmp_path, call, reason):
    (tmp_path / "latin").write_bytes("é".encode("latin-1"))
    message, name = env.eval(
        f"(guard (e ((file-error? e) (cons (error-object-message e) (error-object-irritants e)))) {call})"
    )
    assert reason in message
    assert name == env.eval(f"(cadr '{call})")


def test_read_takes_from_standard_input_only_the_lines_it_needs(env, monkeypatch):
    data = [
        '(a ; )\n "b)\\"\n" #\\) |c)|\n #|)#|\n)|#|# [d])',
        "'\nx",
        "#;(\n) #u8(1\n2)",
        "#0=\n(#0#)",
        "#!fold-case\nY",
    ]
    for datum in data:
        lines = io.StringIO(f"{datum} rest\nunread\n")
        monkeypatch.setattr("sys.stdin", lines)
        assert env.eval("(lambda (text) (equal? (read) (read (open-input-string text))))")(datum) is True
        assert (env.eval("(read-line)"), lines.read()) == (" rest", "unread\n")


def test_standard_input_across_lines_and_at_its_end(env, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO('\ufeffa\nb\n{"k":\n [1]}\n) 5 (unfinished'))
    attempt = '(guard (e ((read-error? e) "bad")) (read))'
    results = env.eval(f"(list (read-string 3) (json-read) {attempt} (read) {attempt} (eof-object? (read-char)))")
    assert results == ["a\nb", {"k": [1]}, "bad", 5, "bad", True]


def test_a_long_value_of_json_takes_no_line_too_many_from_standard_input(env, monkeypatch):
    value = [{"text": '"]}\\', "n": n} for n in range(2000)]
    stream = io.StringIO(json.dumps(value, indent=1) + ' [\n1]\n#date"2024-03-01" [2,\n')
    monkeypatch.setattr("sys.stdin", stream)
    assert env.eval("(json-read)") == value
    assert stream.getvalue()[stream.tell() :].startswith("1]")
    assert env.eval("(list (json-read) (date-day (read)))") == [[1], 1]
    with pytest.raises(strobe.ReadError, match="expected a value, got the end of the text"):
        env.eval("(json-read)")


def test_process_and_clock(env, monkeypatch):
    monkeypatch.setenv("STROBE_TEST", "oui")
    monkeypatch.delenv("STROBE_ABSENT", raising=False)
    assert env.eval("(command-line)") == ["program.scm", "é"]
    assert env.eval('(map get-environment-variable \'("STROBE_TEST" "STROBE_ABSENT"))') == ["oui", False]
    assert time.time() <= env.eval("(current-second)") <= time.time()
    assert env.eval("(<= (current-jiffy) (current-jiffy))") is True


@pytest.mark.parametrize(
    ("call", "status", "text"),
    [
        ("(exit)", 0, "body after"),
        ("(exit #f)", 1, "body after"),
        ("(exit 7)", 7, "body after"),
        ("(exit 256)", 1, "body after"),
        ("(emergency-exit 3)", 3, "body"),
    ],
)
def test_exit_unwinds_and_flushes(env, tmp_path, call, status, text):
    with pytest.raises(SystemExit) as raised:
        env.eval(f"""
        (define port (open-output-file "log"))
        (guard (e (#t 'caught))
          (dynamic-wind list (lambda () (display "body" port) {call}) (lambda () (display " after" port))))
        """)
    assert (raised.value.code, (tmp_path / "log").read_text()) == (status, text)


def test_load_adds_the_usual_ending_only_if_it_must(env, tmp_path):
    (tmp_path / "part.scm").write_text("1")
    assert env.eval('(load "part")') == 1
    (tmp_path / "part").write_text("2")
    assert env.eval('(load "part")') == 2


@pytest.mark.parametrize("header", ["#!/bin/strobe run", "#!/bin/guile \\\n-e main -s\n!#", "\ufeff#!/bin/guile\r\n!#"])
def test_a_script_s_header_is_a_comment(env, header):
    assert env.eval(f"{header}\n(+ 1 2)") == 3
