"""A model writes several programs for one task. Each runs in a fork of the conversation, which adopts the best.

    python examples/best_of_n.py

With STROBE_LLM_URL and STROBE_LLM_MODEL set, that model writes them. Otherwise a script stands in for it.
"""

from collections.abc import Callable, Iterable
from itertools import cycle

import click

import strobe
from strobe.llm import LanguageModel, extract_code

WAREHOUSE = """
parcels = []  # the kilos of each parcel that is still to be loaded
vans = []     # for each van, a list of the kilos of its parcels
"""
PARCELS = [3, 4, 5, 2, 7, 6, 8, 5]
CAPACITY = 10
TASK = f"""Write Python that moves every number from the list `parcels` to `vans`, which is an empty list of lists.
No van may hold more than {CAPACITY} in all. Use as few vans as you can. Now parcels == {PARCELS}."""
SCRIPT = [
    """for kilos in parcels:
    if not vans or sum(vans[-1]) + kilos > 10:
        vans.append([])
    vans[-1].append(kilos)
parcels.clear()""",
    """while parcels:
    vans.append([parcels[0]])""",
    """for kilos in sorted(parcels, reverse=True):
    van = next((each for each in vans if sum(each) + kilos <= 10), None)
    if van is None:
        vans.append(van := [])
    van.append(kilos)
parcels.clear()""",
    """vans.append(parcels.copy())
parcels.clear()""",
]
LIMITS = strobe.Limits(fuel=200_000)


def vans_used(branch: strobe.Environment) -> int:
    """Judges a branch by a copy of its data, which no program can tamper with. Raises if the loading is wrong."""
    vans = branch["vans"]
    if branch["parcels"] or sorted(kilos for van in vans for kilos in van) != sorted(PARCELS):
        raise ValueError("the vans do not hold just the parcels")
    if any(sum(van) > CAPACITY for van in vans):
        raise ValueError("a van is overloaded")
    return len(vans)


def best_of(live: strobe.Environment, programs: Iterable[str]) -> strobe.Environment | None:
    """Returns the fork that needs the fewest vans. Whatever the programs do, `live` stays as it is."""
    scores = {}
    for number, program in enumerate(programs, 1):
        branch = live.fork()
        try:
            branch.eval(program, limits=LIMITS)
            scores[number] = vans_used(branch), number, branch
        except (strobe.StrobeError, KeyError, TypeError, ValueError) as error:
            click.echo(f"Program {number} is out: {str(error).splitlines()[0]}")
        else:
            click.echo(f"Program {number} needs {scores[number][0]} vans.")
    return min(scores.values())[2] if scores else None


def configured_model() -> Callable[[str], str]:
    if (model := LanguageModel.from_environ()) is not None:
        return model.prompt
    click.echo("No language model is configured, so a script stands in for one.")
    replies = cycle(SCRIPT)
    return lambda _: next(replies)


@click.command()
@click.option("-n", "tries", type=click.IntRange(1), default=len(SCRIPT), help="How many programs to try.")
def main(tries: int) -> None:
    """Loads Ann's parcels by the best of several programs."""
    prompt = configured_model()
    with strobe.Society() as society:
        warehouse = society.agent("warehouse", WAREHOUSE, language="python")

        def order(content: str) -> object:
            return society.ask(strobe.Message("order", sender="ann", receiver="warehouse", content=content)).value

        order(f"parcels += {PARCELS}")
        winner = best_of(warehouse.environment("ann"), (extract_code(prompt(TASK)) for _ in range(tries)))
        click.echo(f"Ann's conversation still has: {order('parcels, vans')}")
        if winner is None:
            raise click.ClickException("no program loaded the vans")
        warehouse.adopt("ann", winner)
        click.echo(f"With the winner adopted, it has: {order('parcels, vans')}")


if __name__ == "__main__":
    main()
