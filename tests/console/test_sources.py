"""The console shows a source whose comments are not UTF-8."""

from strobe import Message, Society


def test_a_stored_traceback_and_a_scratch_error_show_the_line(sqlite_location, on_store):
    source = b"(define (f) (car 1)) ; Jos\xe9".decode(errors="surrogateescape")
    with Society(store=sqlite_location) as society:
        society.agent("shop", source)
        for content in ("(define kept 1)", "(f)"):
            society.ask(Message("order", sender="ann", receiver="shop", content=content))
    client, names = on_store(sqlite_location), ["shop", "ann", None]
    assert "Jos\ufffd" in client("conversation", names=names)["turns"][-1]["traceback"]
    assert "Jos\ufffd" in client("evaluate", names=names, source="(f)")["error"]
