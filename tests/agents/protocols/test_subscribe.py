"""Subscribe, with Python in both roles."""

import asyncio
import gc

import pytest

from strobe.agents.runtime.driver import Wait
from tests.agents.ways import only


@pytest.fixture
def sensor(scripted):
    return scripted("sensor", subscribe="agree ok")


def test_updates_come_in_order_until_the_cancel(society, sensor, clock, leftovers):
    seen, start = [], clock.now()
    subscription = society.subscribe("monitor", "sensor", "heat", on_update=lambda update: seen.append(update.value))
    assert (subscription.done, subscription.states) == (False, {"sensor": "active"})
    assert [society.publish("sensor", "heat", str(degrees)) for degrees in (21, 22)] == [1, 1]
    assert society.publish("sensor", "damp", "87") == 0
    assert subscription.cancel().wait().states == {"sensor": "cancelled"}
    assert society.publish("sensor", "heat", "23") == 0
    assert (seen, leftovers(), clock.now()) == ([21, 22], {}, start)


def test_an_update_that_crosses_the_cancel_is_not_taken_for_its_answer(society, sensor):
    seen = []
    subscription = society.subscribe("monitor", "sensor", "heat", on_update=seen.append).cancel()
    society.publish("sensor", "heat", "21")
    assert subscription.wait().replies["sensor"].content == "(cancelled)"
    assert [update.value for update in seen] == [21]


def test_an_inform_serves_as_agreement(society, scripted):
    scripted("sensor", subscribe="inform 20")
    seen = []
    assert society.subscribe("monitor", "sensor", "heat", on_update=seen.append).states == {"sensor": "active"}
    assert [update.value for update in seen] == [20]


@pytest.mark.parametrize(
    ("script", "outcome"), [(["refuse no"], "refused"), ([], "silent"), (["agree ok", "failure broken"], "failed")]
)
def test_subscriptions_that_end_by_themselves(society, scripted, leftovers, script, outcome):
    scripted("sensor", subscribe=script)
    assert society.subscribe("monitor", "sensor", "heat", on_update=print).wait().states == {"sensor": outcome}
    assert (society.publish("sensor", "heat", "1"), leftovers()) == (0, {})


def test_a_callback_that_raises_misses_no_later_update(society, sensor):
    seen = []
    subscription = society.subscribe("monitor", "sensor", "heat", on_update=lambda m: seen.append(1 / m.value))
    for degrees in "02":
        society.publish("sensor", "heat", degrees)
    with pytest.raises(ZeroDivisionError):
        subscription.cancel().wait()
    assert seen == [0.5]


def test_async_updates_keep_their_order(society, sensor):
    seen = []

    async def note(update):
        for _ in range(update.value):
            await asyncio.sleep(0)
        seen.append(update.value)

    async def main():
        subscription = await society.subscribe_async("monitor", "sensor", "heat", on_update=note)
        for pause in "531":
            society.publish("sensor", "heat", pause)
        return await subscription.cancel().wait_async()

    assert asyncio.run(main()).done
    assert seen == [5, 3, 1]


def test_resetting_the_conversation_ends_the_subscription(society, leftovers):
    sensor = society.agent("sensor", "(define (on-subscribe m) (reply m 'agree 'ok))")
    subscription = society.subscribe("monitor", "sensor", "heat", on_update=print)
    sensor.reset("monitor")
    assert subscription.wait().states == {"sensor": "failed"}
    assert leftovers() == {}


@only("plain")
def test_waiting_again_and_again_takes_no_room(society, sensor):
    def waits():
        gc.collect()
        return sum(type(each) is Wait for each in gc.get_objects())

    subscription, before = society.subscribe("monitor", "sensor", "heat", on_update=print), waits()
    for _ in range(5):
        subscription.wait()
    assert waits() <= before
