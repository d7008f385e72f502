"""FIPA's interaction protocols, as tables from a state and a performative to the next state.

A table describes the exchange between the initiator and one participant, and both of them follow it. A state
that has no row is an end, and names the outcome.
"""

from typing import Final, TypeAlias

Table: TypeAlias = dict[str, dict[str, str]]

REQUEST: Final = "fipa-request"
QUERY: Final = "fipa-query"
CONTRACT_NET: Final = "fipa-contract-net"
ITERATED_CONTRACT_NET: Final = "fipa-iterated-contract-net"
SUBSCRIBE: Final = "fipa-subscribe"

# No act belongs to both roles but not-understood, so a performative tells who speaks.
INITIATOR_ACTS: Final = frozenset(
    {"request", "query-if", "query-ref", "cfp", "accept-proposal", "reject-proposal", "subscribe", "cancel"}
)

_ANSWERING: Table = {
    "asked": {"agree": "agreed", "refuse": "refused", "inform": "done", "failure": "failed"},
    "agreed": {"inform": "done", "failure": "failed"},
}

_BIDDING: Table = {
    # A bid that comes after the deadline finds no exchange, and is still owed its rejection.
    "start": {"cfp": "called", "propose": "bid"},
    "called": {"propose": "bid", "refuse": "refused", "failure": "failed"},
    "bid": {"accept-proposal": "awarded", "reject-proposal": "rejected"},
    "awarded": {"inform": "done", "failure": "failed"},
}

TABLES: Final[dict[str, Table]] = {
    REQUEST: {"start": {"request": "asked"}, **_ANSWERING},
    QUERY: {"start": {"query-if": "asked", "query-ref": "asked"}, **_ANSWERING},
    CONTRACT_NET: _BIDDING,
    ITERATED_CONTRACT_NET: {**_BIDDING, "bid": {**_BIDDING["bid"], "cfp": "called"}},
    SUBSCRIBE: {
        "start": {"subscribe": "asked"},
        "asked": {"agree": "active", "inform": "active", "refuse": "refused", "failure": "failed"},
        "active": {"inform": "active", "failure": "failed"},
    },
}

# The cancel meta-protocol runs beside the other, because a message of that one may cross the `cancel`.
CANCEL: Final[Table] = {
    "start": {"cancel": "cancelling"},
    "cancelling": {"inform": "cancelled", "failure": "start"},
}

# States in which the participant owes its first answer, and those in which it owes a result.
OWES_ANSWER: Final = frozenset({"asked", "called"})
OWES_RESULT: Final = frozenset({"agreed", "awarded"})
OWES: Final = OWES_ANSWER | OWES_RESULT
