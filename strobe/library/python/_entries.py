"""What the host calls in a Python environment, in place of the procedures of Scheme's library: `a_b` for `%a-b`."""


def resume(answer):
    return _granted("%resume")(answer)


def set_arguments(arguments):
    _import("sys").argv = arguments


def run_program(file, text):
    _import("_commands").run_program(file, text)


def evaluate_for_repl(text):
    return _import("_commands").evaluate_for_repl(text)


def attribute_names(dotted_name):
    return dir(eval(dotted_name, _main_globals()))
