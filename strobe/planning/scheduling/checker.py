"""Checks a schedule against the durations and capacities that it states."""

from math import isfinite

from strobe.planning.errors import InvalidPlan
from strobe.planning.scheduling.plan import TOLERANCE, Schedule


def check_schedule(schedule: Schedule) -> None:
    """Checks the times, the resources, the slack and the critical path of a plan that is itself valid."""
    if len(schedule.slots) != len(schedule.plan.steps):
        raise InvalidPlan(f"there are {len(schedule.slots)} slots for {len(schedule.plan.steps)} steps")
    slots = dict(enumerate(schedule.slots, 1))
    margin = TOLERANCE * schedule.makespan
    for number, slot in slots.items():
        if not all(
            isfinite(value) and value >= 0 for value in (slot.start, slot.duration, slot.slack, *slot.uses.values())
        ):
            raise InvalidPlan(f"step {number} has a time or an amount that is negative or not finite")
    waits = {*schedule.plan.orderings, *schedule.handovers}
    latest_ends = dict.fromkeys(slots, schedule.makespan)
    for first, second in sorted(waits):
        if first not in slots or second not in slots:
            raise InvalidPlan(f"the handover {first} to {second} is not between two steps")
        if slots[second].start < slots[first].end - margin:
            raise InvalidPlan(f"step {second} starts at {slots[second].start:.12g}, before step {first} has ended")
        latest_ends[first] = min(latest_ends[first], slots[second].start + slots[second].slack)
    _check_capacities(schedule, [slot.start for slot in schedule.slots], margin, "")
    for number, slot in slots.items():
        if abs(slot.end + slot.slack - latest_ends[number]) > margin:
            raise InvalidPlan(
                f"step {number} has a slack of {latest_ends[number] - slot.end:.12g}, not {slot.slack:.12g}"
            )
    _check_capacities(schedule, [slot.start + slot.slack for slot in schedule.slots], margin, "if all slack is used, ")
    time, previous = 0.0, None
    for number in schedule.critical_path:
        if (
            number not in slots
            or abs(slots[number].start - time) > margin
            or (previous and (previous, number) not in waits)
        ):
            raise InvalidPlan(f"the critical path breaks at step {number}")
        time, previous = slots[number].end, number
    if abs(time - schedule.makespan) > margin:
        raise InvalidPlan("the critical path does not reach the end")


def _check_capacities(schedule: Schedule, starts: list[float], margin: float, circumstance: str) -> None:
    changes = sorted(
        change
        for start, slot in zip(starts, schedule.slots, strict=True)
        if slot.duration > margin
        for name, amount in slot.uses.items()
        for change in ((name, start, amount), (name, start + slot.duration - margin, -amount))
    )
    in_use = dict.fromkeys((name for name, _, _ in changes), 0.0)
    for name, time, amount in changes:
        in_use[name] += amount
        if not in_use[name] <= (capacity := schedule.capacities.get(name, 0)) * (1 + TOLERANCE):
            raise InvalidPlan(
                f"{circumstance}{in_use[name]:.12g} of {name} are in use at {time:.12g}, of {capacity:.12g}"
            )
