"""The agent that most of these tests talk to."""

import strobe

SHOP = "(define version 1) (define total 0) (define (add! n) (set! total (+ total n)) total)"


def order(content, sender="ann", **parameters):
    return strobe.Message("order", sender=sender, receiver="shop", content=content, **parameters)


def tell(society, content, sender="ann", **parameters):
    return society.ask(order(content, sender, **parameters)).value


def contents(messages):
    return [message.content for message in messages]
