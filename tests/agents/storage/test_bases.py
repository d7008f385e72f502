"""Finding the bases that nothing needs, in a store with many agents."""

import strobe
from tests.agents.internals import kernel_of, store_of
from tests.agents.storage.shop import order


def fill(society, agents, version=0):
    for number in range(agents):
        society.agent(f"a{number}", f"(define id '({version} {number}))")


def use(society, agents):
    society.ask_many(strobe.Message("order", sender="ann", receiver=f"a{n}", content="1") for n in range(agents))


def count_bases(store):
    return store._query("SELECT count(*) FROM strobe_bases")[0][0]


def test_adding_an_agent_takes_sqlite_as_many_steps_however_many_are_stored(tmp_path):
    def steps_among(agents):
        with strobe.Society(store=tmp_path / f"{agents}.db") as society:
            fill(society, agents)
            use(society, agents)
            steps = []
            store_of(society)._links.main.connection.set_progress_handler(lambda: steps.append(None), 1)
            society.agent("shop")
            count = len(steps)
            assert society.ask(order("1")).value == 1
            return count

    assert 0 < steps_among(200) < 1.2 * steps_among(20)


def test_the_next_start_deletes_the_bases_that_many_agents_have_left(location, store):
    with strobe.Society(store=location) as society:
        fill(society, 40)
        use(society, 40)
        for number in range(1, 40):
            kernel_of(society).agents[f"a{number}"].facade.close("ann")
        kernel_of(society).journal.drop_unused_bases()
    assert count_bases(store) == 40
    with strobe.Society(store=location) as society:
        fill(society, 40, version=1)
        assert count_bases(store) == 1
        kernel_of(society).agents["a0"].facade.close("ann")
        kernel_of(society).journal.drop_unused_bases()
        assert count_bases(store) == 0
