"""Many Contract Nets at once, against the same exchange in SPADE, and at ten times as many."""

import gc
import json
import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest

import strobe
from bench.agents import tenders
from bench.report import rounded
from bench.timing import equals, timed

ROOT = Path(__file__).parents[2]
# SPADE's embedded server probes the network, so it gets one of its own, with nothing on it.
ISOLATED = ["unshare", "-n", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


def carrier(number):
    def handle(message):
        if message.performative == "cfp":
            return message.reply("propose", str(tenders.price(number, int(message.content))))
        if message.performative == "accept-proposal":
            return message.reply("inform", tenders.report(number, int(message.content)))
        return None

    return handle


def cheapest(bids):
    return min(bids, key=lambda bid: int(bid.content))


def on_strobe(count):
    society = strobe.Society(max_queued=count * tenders.MESSAGES_PER_TENDER)
    names = [society.agent(f"carrier{number}", handler=carrier(number)).name for number in range(tenders.CARRIERS)]
    nets = [
        society.contract_net("buyer", names, str(load), choose=cheapest, deadline=600, wait=False)
        for load in range(count)
    ]
    society.run()
    return [net.result.content for net in nets]


def rate(count, seconds):
    return count * tenders.MESSAGES_PER_TENDER / seconds


@pytest.fixture
def count(full):
    # Neither side should pay for Python's collector walking over what other benchmarks left.
    gc.collect()
    gc.freeze()
    yield 1_000 if full else 200
    gc.unfreeze()


@pytest.fixture
def seconds_on_spade(count, peer, tmp_path):
    try:
        subprocess.run([*ISOLATED, "true"], check=True, capture_output=True)
    except (OSError, subprocess.CalledProcessError):
        pytest.skip("does not apply where `unshare -n` or `ip` fails, as SPADE runs only in a namespace of its own")
    peer("spade", version("spade"))

    def run():
        command = [*ISOLATED, sys.executable, "-m", "bench.agents.spade_tenders", str(count)]
        environment = {**os.environ, "PYTHONPATH": ROOT}
        output = subprocess.run(command, cwd=tmp_path, env=environment, stdout=subprocess.PIPE, check=True, timeout=600)
        result = json.loads(output.stdout)
        equals(tenders.expected_reports(count))(result["reports"])
        return result["seconds"]

    return run


def test_contract_nets(race, figure, count, seconds_on_spade):
    check = equals(tenders.expected_reports(count))
    ours, theirs = race(lambda: on_strobe(count), seconds_on_spade, rounds=(2, 5), check=check)
    detail = f"{rounded(rate(count, ours))} messages a second; SPADE {rounded(rate(count, theirs))}"
    figure(f"{count:,} Contract Nets of 10 bidders, speed over SPADE's", theirs / ours, "×", detail, at_least=3)


def test_ten_times_the_contract_nets(race, figure, count):
    many = 10 * count
    few = timed(lambda: on_strobe(count), equals(tenders.expected_reports(count)))
    at_many, at_few = race(lambda: on_strobe(many), few, rounds=(1, 3), check=equals(tenders.expected_reports(many)))
    at_many, at_few = rate(many, at_many), rate(count, at_few)
    detail = f"{rounded(at_many)} messages a second, against {rounded(at_few)}"
    figure(f"{many:,} Contract Nets, rate over {count:,}", 100 * at_many / at_few, "%", detail, at_least=70)
