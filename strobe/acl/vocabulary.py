"""FIPA's acts and parameters, and how what FIPA has no word for travels inside them."""

ACTS = frozenset(
    {
        "accept-proposal",
        "agree",
        "cancel",
        "cfp",
        "confirm",
        "disconfirm",
        "failure",
        "inform",
        "inform-if",
        "inform-ref",
        "not-understood",
        "propagate",
        "propose",
        "proxy",
        "query-if",
        "query-ref",
        "refuse",
        "reject-proposal",
        "request",
        "request-when",
        "request-whenever",
        "subscribe",
    }
)

# The parameters whose value is any text, with the fields of a Message that hold them.
TEXT_FIELDS = {
    ":content": "content",
    ":reply-with": "reply_with",
    ":in-reply-to": "in_reply_to",
    ":encoding": "encoding",
    ":language": "language",
    ":ontology": "ontology",
    ":protocol": "protocol",
    ":conversation-id": "conversation_id",
}
PARAMETERS = (":sender", ":receiver", ":reply-to", *TEXT_FIELDS, ":reply-by")

# Strobe's own user-defined parameters. The protocol goes in one only when it is no word.
OWN_PERFORMATIVE = ":X-strobe-performative"
OWN_ID = ":X-strobe-id"
OWN_PROTOCOL = ":X-strobe-protocol"
OWN_PRIORITY = ":X-strobe-priority"
OWN_FIELDS = {
    OWN_PERFORMATIVE.lower(): "performative",
    OWN_ID.lower(): "id",
    OWN_PROTOCOL.lower(): "protocol",
    OWN_PRIORITY.lower(): "priority",
}


def carrier_of(performative: str) -> str:
    """The standard act that a performative travels as."""
    if performative in ACTS:
        return performative
    return "inform" if performative in ("assertion", "ack", "answer", "executed") else "request"
