"""The Contract Net workload: one buyer puts many loads out to tender at once, and ten carriers bid for each."""

CARRIERS = 10
# A call and a bid for each carrier, an acceptance or a rejection of each bid, and the winner's report.
MESSAGES_PER_TENDER = 3 * CARRIERS + 1


def price(carrier, load):
    """No two carriers ask the same for one load, and the cheapest changes with the load."""
    return 100 + (7 * carrier + 3 * load) % 11


def report(carrier, load):
    return f"(delivered {load} {carrier})"


def expected_reports(count):
    return [report(min(range(CARRIERS), key=lambda carrier: price(carrier, load)), load) for load in range(count)]
