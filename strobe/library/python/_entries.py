"""What the host calls in a Python environment, in place of the procedures of Scheme's library: `a_b` for `%a-b`.

Open questions and the callbacks of protocols are kept where Scheme keeps them, so what tidies those needs no entry.
"""

import _literals

import strobe
from strobe import _finished, _is_evaluator_replaced  # most turns then look up no attribute of a module

text_to_content = _literals.read
content_to_text = repr
call_to_text = _literals.write_call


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


def receive(performative, sender, text, language):
    return strobe._outgoing(strobe.evaluate_message(strobe._incoming(performative, sender, text, language or "python")))


# While the evaluator is the standard one, its reply is known but for the content. These two then give that text alone.


def receive_assertion(performative, sender, text, language):
    if _is_evaluator_replaced():
        return receive(performative, sender, text, language)
    _finished(_evaluate(False, text))
    return "None"


def receive_expression(performative, sender, text, language):
    if _is_evaluator_replaced():
        return receive(performative, sender, text, language)
    value = _finished(_evaluate(False, text))
    # `Message.call` cannot know that it names an asynchronous host function.
    return repr(_run_main(value) if type(value) is _ToolCall else value)


def is_evaluator_replaced():
    return _is_evaluator_replaced()


def receive_in_protocol(performative, sender, text, language):
    function = _global(f"on_{performative.replace('-', '_')}")
    if function is _absent:
        raise NameError(f"the agent no longer has a function for {performative}")
    return strobe._outgoing(function(strobe._incoming(performative, sender, text, language or "python")))


def receive_text_in_protocol(performative, sender, text, language):
    return receive_in_protocol(performative, sender, text, language or "unknown")


def answer_by_evaluator(performative, sender, text, language):
    if performative == "query-if" and not _is_evaluator_replaced():
        return repr(bool(strobe.evaluate(text)))
    messages = strobe._messages_in(strobe.evaluate_message(strobe._incoming("request", sender, text, "python")))
    for index, message in enumerate(messages):
        if message.performative == "answer":
            content = repr(bool(message.value)) if performative == "query-if" else message.content
            messages[index] = strobe._message("inform", message.sender, message.receiver, content, message.language)
    return strobe._outgoing(messages)


def protocol_decide(id, round, bids):
    return strobe.protocols._decide(id, round, bids)


def protocol_update(id, update):
    return strobe.protocols._update(id, update)


def protocol_done(id, outcomes):
    return strobe.protocols._done(id, outcomes)


def timer_fire(id, is_last):
    return _import("strobe.timers")._fire(id, is_last)


def call_for_proof(function, *arguments):
    """For logic.scm, with Scheme's values. `function` is the name of one in `_predicates`."""
    return _import("_predicates").guarded(function, arguments)


def inspected_text(value):
    return _import("_commands").inspected_text(value)


def make_probe(message):
    return _import("_commands").make_probe(message)


def raise_probe():
    _import("_commands").raise_probe()


def evaluate_for_model(text):
    value = _finished(_evaluate(False, text))
    return "" if value is None else repr(value)


def run_action(text, callee, ending, names):
    return _import("_actions").run(text, callee, ending, names)


def define_tools(callee, tools, record_name, record):
    _import("_tools").define(callee, tools, record_name, record)


def forwarders(names, callee):
    return _import("_tools").forwarders(names)


def describe_bindings(names):
    return [_import("_bindings").describe(name, True) for name in names]


def outline_bindings(names):
    return [_import("_bindings").describe(name, False) for name in names]
