"""A teacher tells a student a procedure, and then a new performative, which changes how the student interprets."""

from typing import NamedTuple

from strobe.cli.demos.stage import Stage

CLASSMATES = ("ann", "bob")

# The student builds its next evaluator around the source of the one that it has.
LESSON = """\
(define learn-broadcast-code
  (let* ((source (procedure-source evaluate-kqmlmsg))
         (message (car (cadr source))))
    (eval
     `(lambda (,message)
        (if (eq? (message-performative ,message) 'broadcast)
            (let ((content (message-content ,message)))
              (map (lambda (partner)
                     (kqmlmsg (car content) (self) partner (cadr content)))
                   (delete (message-sender ,message) (partners))))
            (let () ,@(cddr source)))))))"""
PYTHON_LESSON = """\
import strobe
BROADCAST = '''
        case "broadcast":
            performative, content = message.value
            return [strobe.Message(performative, receiver=partner, content=content)
                    for partner in strobe.partners() if partner != message.sender]'''
dispatch = "match message.performative:"
exec(strobe.source(strobe.evaluate_message).replace(dispatch, dispatch + BROADCAST))"""


class Lines(NamedTuple):
    square: str
    broadcast: str
    lesson: str
    switch: str


LINES = {
    "scheme": Lines(
        "(define (square x) (* x x))", "(order (square 3))", LESSON, "(set! evaluate-kqmlmsg learn-broadcast-code)"
    ),
    "python": Lines(
        "def square(x): return x * x",
        '"order", "square(3)"',
        PYTHON_LESSON,
        "strobe.evaluate_message = evaluate_message",
    ),
}


def play(stage: Stage) -> None:
    square, broadcast, lesson, switch = LINES[stage.language]
    stage.cast("student", "", reach=lambda partner: CLASSMATES if partner == "teacher" else ())
    for classmate in CLASSMATES:
        stage.cast(classmate, square)

    stage.narrate("Here is the definition of square.")
    stage.say("assertion", "teacher", "student", square)
    stage.narrate("Broadcast this to all your correspondents.")
    stage.say("broadcast", "teacher", "student", broadcast)
    stage.narrate("Here is how to add broadcast to the performatives that you know.")
    stage.say("assertion", "teacher", "student", lesson)
    stage.say("order", "teacher", "student", switch)
    stage.narrate("Now broadcast it.")
    stage.say("broadcast", "teacher", "student", broadcast)
    stage.narrate("Ann asks for the same, in her own conversation with the student.")
    stage.say("broadcast", "ann", "student", broadcast)
