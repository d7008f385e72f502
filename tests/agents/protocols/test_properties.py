"""Properties in the directory, and the search of another process's directory."""

import asyncio
import random

import pytest

import strobe
from strobe import Message
from strobe.agents import management
from strobe.agents.entries import Entry, Search
from tests.agents.ways import only

VAN = {"region": "North", "tons": 3.5, "cooled": True, "goods": ["pianos", "fine art"]}
SOURCES = {
    "scheme": """
        (register-service 'haulage '((region . North) (tons . 7/2) (cooled . #t) (goods pianos "fine art")))
        (define (move region) (register-service 'haulage `((region . ,region))))
        (define (names goods) (map symbol->string (find-service 'haulage `((goods . ,goods)))))
        (define (regions entries) (and entries (map (lambda (each) (cdr (assq 'region (caddr each)))) entries)))
        (define (nearby) (regions (find-entries #f)))
        (define (abroad)
          (start-directory-search 'far 'haulage '((tons . 20))
                                  (lambda (found) (kqmlmsg 'inform (self) 'ann (regions found)))))""",
    "python": f"""
from strobe import Message, protocols
protocols.register_service("haulage", {VAN})
def move(region): protocols.register_service("haulage", dict(region=region))
def names(goods): return protocols.find_service("haulage", dict(goods=goods))
def regions(entries): return entries is not None and [properties["region"] for _, _, properties in entries]
def nearby(): return regions(protocols.find_entries())
def abroad():
    protocols.start_directory_search("far", "haulage", dict(tons=20),
                                     lambda found: Message("inform", receiver="ann", content=regions(found)))""",
}
# With what another platform adds: a lease, a service that was not asked for, and its own form for several values.
RESULT = """((result (action (agent-identifier :name df@far) (search (df-agent-description) (search-constraints)))
  (sequence (df-agent-description :name (agent-identifier :name lorry@far :addresses (sequence http://far/acc))
    :lease-time 20300101T000000000Z :services (set (service-description :name store :type storage)
      (service-description :name big-lorry :type Haulage :ownership acme :properties (set
        (property :name region :value south) (property :name tons :value "20")
        (multi-value-property :name goods :value (sequence sand coal)))))))))"""


@pytest.fixture(params=SOURCES)
def add_shop(request):
    return lambda society, **options: society.agent("shop", SOURCES[request.param], language=request.param, **options)


def call(society, function, *arguments):
    return strobe.Society.ask(society, Message.call(function, *arguments, sender="ann", receiver="shop"))


def test_a_search_needs_every_value_that_it_names(society):
    directory = society.directory
    directory.register("van", "haulage", VAN), directory.register("lorry", "haulage", {"Region": "south", "tons": 20})
    directory.register("van", "storage", {"region": "north"})
    searches = [
        {},
        {"REGION": "north"},
        {"tons": 20.0},
        {"goods": ["fine art", "pianos"]},
        {"cooled": True, "tons": 20},
    ]
    found = [directory.search("haulage", each) for each in searches]
    assert found == [["van", "lorry"], ["van"], ["lorry"], ["van"], []]
    assert [each.service for each in directory.entries(properties={"region": "north"})] == ["haulage", "storage"]


def test_registering_again_changes_only_the_properties_that_are_given(society):
    directory = society.directory
    directory.register("van", "haulage", VAN), directory.register("lorry", "haulage")
    directory.entries()[0].properties["goods"].clear()
    directory.register("van", "haulage")
    assert directory.entries() == [("van", "haulage", VAN), ("lorry", "haulage", {})]
    directory.register("van", "haulage", {"tons": 1})
    assert directory.entries() == [("van", "haulage", {"tons": 1}), ("lorry", "haulage", {})]


@only("plain")
@pytest.mark.parametrize(
    "properties",
    [
        [],
        {1: 1},
        {"a": None},
        {"a": []},
        {"a": [[1]]},
        {"a": 1, "A": 2},
        {"a": float("nan")},
        {"a": 10**400},
        {"a": "x" * 501},
        {"a": list(range(33))},
    ],
    ids=lambda properties: str(properties)[:20],
)
def test_bad_properties(society, properties):
    with pytest.raises((TypeError, ValueError), match="propert"):
        society.directory.register("van", "haulage", properties)
    assert society.directory.entries() == []


def test_guests_register_and_search_within_reach(society, add_shop):
    add_shop(society, reach=["df", "shop", "lorry"])
    for name in ("lorry", "hidden"):
        society.directory.register(name, "haulage", {"region": "south", "goods": "sand"})
    assert society.directory.entries()[0] == ("shop", "haulage", VAN)
    assert [call(society, "names", goods).value for goods in ("Pianos", "sand")] == [["shop"], ["lorry"]]
    assert "at most 500" in call(society, "move", "x" * 501).content
    call(society, "move", "east")
    assert call(society, "nearby").value == ["east", "south"]


@only("store")
def test_properties_are_durable(open_society, add_shop):
    with open_society() as society:
        add_shop(society, reach=["df"])
        for name in ("van", "lorry"):
            society.directory.register(name, "storage", {"rooms": 1})
        society.directory.register("van", "storage", VAN), society.directory.register("shop", "haulage")
    for expected in (VAN, {"region": "east"}):
        with open_society() as society:
            add_shop(society, reach=["df"])
            assert society.directory.entries("storage") == [("van", "storage", VAN), ("lorry", "storage", {"rooms": 1})]
            assert society.directory.entries("haulage") == [("shop", "haulage", expected)]
            call(society, "move", "east")


def test_the_host_searches_another_directory(society, scripted):
    heard = scripted("far", request=["agree x", f"inform {RESULT}"])
    properties = {"ownership": "acme", "name": "big-lorry", "region": "south", "tons": "20", "goods": ["sand", "coal"]}
    assert society.search_directory("ann", "far", "haulage", {"tons": 20}) == [("lorry@far", "haulage", properties)]
    assert len(asyncio.run(society.search_directory_async("ann", "far"))) == 2
    assert (heard[0].language, heard[0].ontology, heard[0].content) == (
        "fipa-sl0",
        "FIPA-Agent-Management",
        "((action (agent-identifier :name far) (search (df-agent-description :services (set (service-description"
        " :type haulage :properties (set (property :name tons :value 20))))) (search-constraints :max-results 100))))",
    )


@pytest.mark.parametrize(
    ("answer", "cause"), [([], "silent"), ("refuse (unauthorised)", "unauthorised"), ("inform ((done x))", "no result")]
)
def test_a_search_that_fails(society, scripted, add_shop, answer, cause):
    scripted("far", request=answer), add_shop(society, reach=["far"])
    with pytest.raises(strobe.StrobeError, match=cause):
        society.search_directory("ann", "far", "haulage")
    call(society, "abroad")
    assert [each.value for each in society.run()] == [False]


def test_a_guest_searches_another_directory_if_that_is_within_reach(society, scripted, add_shop):
    reach = []
    scripted("far", request=f"inform {RESULT}"), add_shop(society, reach=lambda partner: reach)
    assert "not-permitted" in call(society, "abroad").content
    reach.append("far")
    call(society, "abroad")
    assert [each.value for each in society.run()] == [["south"]]


def request(content):
    return Message("request", content=content, language="fipa-sl0", ontology="fipa-agent-management")


def test_any_text_stays_text_both_ways():
    choices = random.Random(1)
    for _ in range(300):
        name, text = ("".join(choices.choices('a1 ()":#\\é\n', k=choices.randint(1, 6))) for _ in range(2))
        search = Search(name, {name: [text, "true", "7", 7, -2.5e-7, False]})
        query = management.read_query(request(management.write_search(text, search)))
        result = management.write_result(query, [(text, [], [entry := Entry(text, *search)])])
        assert (query.searches, management.read_result(result, search)) == ([search], [entry])


def test_damaged_content_is_an_error_of_its_own_kind():
    choices, search, refused = random.Random(2), Search("haulage", VAN), 0
    for text in [RESULT, management.write_search("df", search)] * 500:
        words = text.replace("(", "( ").replace(")", " )").split()
        words[choices.randrange(len(words))] = choices.choice(["", "()", "(set)", "(x)", '""', ":name", "7", "(7 8)"])
        try:
            content = " ".join(words)
            management.read_result(content, search) if text is RESULT else management.read_query(request(content))
        except (strobe.ReadError, management.Objection):
            refused += 1
    assert 500 < refused < 1000


@pytest.mark.parametrize(("constraint", "count"), [("", 1), (":max-results 3", 3), (":max-results -1", 100)])
def test_results_are_bounded(constraint, count):
    content = f"((action df (search (df-agent-description) (search-constraints {constraint}))))"
    query = management.read_query(request(content))
    for properties, most in [({}, count), ({"a": ["x" * 500] * 32}, min(count, 30))]:
        found = [(f"a{number}", [], [Entry("", "haulage", properties)]) for number in range(150)]
        assert len(management.read_result(management.write_result(query, found), Search(None, {}))) == most
