"""The dialogues, message for message."""

import pytest

from strobe.cli.demos.teacher_student import LESSON, PYTHON_LESSON


def messages(process):
    """Each message that was printed, on one line with single spaces."""
    assert (process.returncode, process.stderr) == (0, "")
    found = []
    for line in process.stdout.splitlines():
        if " -> " in line:
            found.append(line)
        elif line.startswith(" "):
            found[-1] += line
    return [" ".join(message.split()) for message in found]


def test_the_student_learns_broadcast_from_the_teacher_and_for_the_teacher(command):
    assert messages(command("demo")) == [
        "teacher -> student assertion (define (square x) (* x x))",
        "student -> teacher ack (*.*)",
        "teacher -> student broadcast (order (square 3))",
        "student -> teacher answer (no-such-performative broadcast)",
        f"teacher -> student assertion {' '.join(LESSON.split())}",
        "student -> teacher ack (*.*)",
        "teacher -> student order (set! evaluate-kqmlmsg learn-broadcast-code)",
        "student -> teacher executed #!unspecified",
        "teacher -> student broadcast (order (square 3))",
        "student -> ann order (square 3)",
        "student -> bob order (square 3)",
        "ann -> student executed 9",
        "bob -> student executed 9",
        "ann -> student broadcast (order (square 3))",
        "student -> ann answer (no-such-performative broadcast)",
    ]


def test_the_student_learns_broadcast_in_python(command):
    assert messages(command("demo", "teacher-student", "--language", "python")) == [
        "teacher -> student assertion def square(x): return x * x",
        "student -> teacher ack None",
        'teacher -> student broadcast "order", "square(3)"',
        "student -> teacher answer ['no-such-performative', 'broadcast']",
        f"teacher -> student assertion {' '.join(PYTHON_LESSON.split())}",
        "student -> teacher ack None",
        "teacher -> student order strobe.evaluate_message = evaluate_message",
        "student -> teacher executed None",
        'teacher -> student broadcast "order", "square(3)"',
        "student -> ann order square(3)",
        "student -> bob order square(3)",
        "ann -> student executed 9",
        "bob -> student executed 9",
        'ann -> student broadcast "order", "square(3)"',
        "student -> ann answer ['no-such-performative', 'broadcast']",
    ]
    assert "and support play in Python" in command("demo", "tickets", "--language", "python").stderr


def test_the_client_narrows_the_search_for_a_ticket(command):
    assert messages(command("demo", "tickets")) == [
        "client -> sncf assertion (require (eq? depart montpellier))",
        "sncf -> client ack (*.*)",
        "client -> sncf assertion (require (eq? dest paris))",
        "sncf -> client ack (*.*)",
        "client -> sncf assertion (require (< date *demain10H*))",
        "sncf -> client ack (*.*)",
        "client -> sncf order (find-ticket)",
        "sncf -> client executed ((depart montpellier) (destination paris) (prix 150) (date 930))",
        "client -> sncf assertion (require (< prix 100))",
        "sncf -> client ack (*.*)",
        "client -> sncf order (find-ticket)",
        "sncf -> client executed ((depart montpellier) (destination paris) (prix 95) (date 841))",
        "client -> sncf order (try-again)",
        "sncf -> client executed ((depart montpellier) (destination paris) (prix 98) (date 915))",
    ]


def test_an_unknown_demo_lists_the_known_ones(command):
    process = command("demo", "opera")
    assert process.returncode == 2
    assert "teacher-student" in process.stderr
    assert "tickets" in process.stderr


def test_the_carrier_that_won_the_first_load_has_no_room_for_the_second(command):
    process = command("demo", "contract-net")
    first, second = "(deliver paris lyon 500)", "(deliver paris lyon 400)"
    assert messages(process) == [
        *(f"bakery -> {carrier} cfp {first}" for carrier in ("alpha", "bravo", "charlie")),
        "alpha -> bakery propose 120",
        "bravo -> bakery propose 150",
        "charlie -> bakery refuse (room-for 300)",
        f"bakery -> bravo reject-proposal {first}",
        f"bakery -> alpha accept-proposal {first}",
        "alpha -> bakery inform (booked 500)",
        *(f"brewery -> {carrier} cfp {second}" for carrier in ("alpha", "bravo", "charlie")),
        "alpha -> brewery refuse (room-for 300)",
        "bravo -> brewery propose 120",
        "charlie -> brewery refuse (room-for 300)",
        f"brewery -> bravo accept-proposal {second}",
        "bravo -> brewery inform (booked 400)",
    ]
    assert process.stdout.endswith("Room left: alpha 300 kg, bravo 1600 kg, charlie 300 kg.\n")


def test_the_monitor_hears_each_change_until_it_cancels(command):
    process = command("demo", "subscribe")
    assert [message for message in messages(process) if "monitor" in message] == [
        "monitor -> sensor subscribe humidity",
        "sensor -> monitor refuse (measures temperature)",
        "monitor -> sensor subscribe temperature",
        "sensor -> monitor agree temperature",
        "sensor -> monitor inform 21",
        "sensor -> monitor inform 23",
        "monitor -> sensor cancel temperature",
        "sensor -> monitor inform (cancelled)",
    ]
    assert process.stdout.endswith("The monitor heard 21 and 23.\n")


@pytest.mark.parametrize(
    ("options", "call"), [((), "find_order(1002)"), (("--language", "scheme"), "(find-order 1002)")]
)
def test_the_refund_waits_across_a_restart_and_nothing_runs_twice(command, tmp_path, options, call):
    for package in ("pydantic", "httpx", "anyio"):  # which the base install lacks
        (tmp_path / f"{package}.py").write_text("raise ImportError")
    process = command("demo", "support", *options)
    assert (process.returncode, process.stderr, call in process.stdout) == (0, "", True)
    assert [line.strip() for line in process.stdout.partition("runs it.")[2].splitlines() if line] == [
        "looking up order 1002",
        *(f"asking {carrier} about 9 kg" for carrier in ("post", "courier", "freight")),
        "; 3 quotes were under way at once. The program now waits for approval of:",
        "refund(order=1002, amount=261)",
        "; The desk has stopped. A new one opens its store, and a manager approves what is waiting there.",
        "paying 261 euros for order 1002",
        "; Calls of tools: 4 before the restart, and 1 after. Ann is told:",
        "refunded 261 euros for the espresso machine",
    ]
