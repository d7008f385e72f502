"""Moving stored conversations to a new source."""

import logging

import pytest

import strobe
from tests.agents.storage.shop import SHOP, contents, order, tell

NEWER = SHOP.replace("version 1", "version 2").replace("(+ total n)", "(+ total (* 10 n))")


@pytest.fixture
def upgraded(start):
    """Takes turns on the old source, upgrades, and gives Ann's conflicts and a way to ask after a further restart."""

    def upgrade(old, turns, new, *, knowledge=(None, None)):
        society, _ = start(old, knowledge=knowledge[0])
        for turn in turns:
            assert society.ask(order(turn)).performative != "failure"
        report = start(new, knowledge=knowledge[1])[1].upgrade()
        assert (report.upgraded, report.failed) == ([("ann", None)], {})
        society, _ = start(new, knowledge=knowledge[1])
        return report.conflicts.get(("ann", None), []), lambda content: society.ask(order(content)).content

    return upgrade


def test_what_was_untouched_follows_the_source_and_the_rest_is_kept(upgraded):
    turns = ["(add! 5)", "(define (twice! n) (add! n) (add! n))"]
    conflicts, ask = upgraded(SHOP, turns, f"{NEWER} (define extra 7)")
    assert (conflicts, ask("(list version extra total (twice! 1))")) == ([], "(2 7 5 25)")


def test_a_name_that_the_source_has_dropped_goes_unless_it_was_changed(upgraded):
    conflicts, ask = upgraded("(define a 1) (define b 2)", ["(set! b 3)"], "(define c 4)")
    assert (conflicts, ask("(list (environment-bound? (interaction-environment) 'a) b c)")) == (["b"], "(#f 3 4)")


@pytest.mark.parametrize(
    ("old", "turn", "new", "look", "seen"),
    [
        ("(define x 1)", "(set! x 2)", "(define x 3)", "x", "2"),
        ("", "(define x 2)", "(define x 3)", "x", "2"),
        ("(define x (list 1 2))", "(set-car! x 5)", "(define x (list 1 2 3))", "x", "(5 2)"),
        ("(define x (vector (list 1)))", "(set-car! (vector-ref x 0) 5)", "(define x 0)", "x", "#((5))"),
        ("(define x (make-string 2 #\\a))", "(string-set! x 0 #\\b)", '(define x "c")', "x", '"ba"'),
        ("(define x (make-hash-table))", "(hash-table-set! x 1 2)", "(define x '())", "(hash-table-ref x 1)", "2"),
        (
            "(define x (let ((n 0)) (lambda () (set! n (+ n 1)) n)))",
            "(x) (x)",
            "(define x (let ((n 0)) (lambda () (set! n (+ n 10)) n)))",
            "(x)",
            "3",
        ),
        (
            "(define (x) (let ((a (amb 1 2))) a))",
            "(constrain! x '(require (= a 2)))",
            "(define (x) (let ((a (amb 1 2 3))) a))",
            "(all-solutions (x))",
            "(2)",
        ),
    ],
)
def test_where_both_changed_a_name_the_conversation_s_stands(upgraded, old, turn, new, look, seen):
    conflicts, ask = upgraded(f"(define version 1) {old}", [turn], f"(define version 2) {new}")
    assert (conflicts, ask(look), ask("version")) == (["x"], seen, "2")


def test_changes_and_references_reach_the_new_source_s_own_objects(upgraded):
    source = """(define stock (make-hash-table)) (define items (list (list 'tea 3) (list 'jam 4)))
                (define next! (let ((n 0)) (lambda () (set! n (+ n 1)) n)))"""
    turns = ["(hash-table-set! stock 'tea 1) (define liked (cadr items)) (next!)"]
    newer = (
        f";; moved down\n(define version 2) {source} (define count (let ((t stock)) (lambda () (hash-table-size t))))"
    )
    conflicts, ask = upgraded(source, turns, newer)
    assert (conflicts, ask("(list (count) (eq? liked (cadr items)) (next!))")) == ([], "(1 #t 2)")


ITEM = "(define-record-type item (item name) item? (name item-name))"


@pytest.mark.parametrize(
    ("new", "look", "seen", "conflicts"),
    [
        (f"(define before (iota 50)) {ITEM}", "(item? mine)", "#t", []),
        (
            "(define-record-type item (item name size) item? (name item-name) (size item-size))",
            "(list (item-size mine) (item-size (item 'jam 2)))",
            "(#f 2)",
            [],
        ),
        (
            "(define-record-type item (item size name) item? (size item-size) (name item-name))",
            "(item? mine)",
            "#t",
            ["item", "item-name", "item?"],
        ),
    ],
)
def test_records_go_with_their_type(upgraded, new, look, seen, conflicts):
    found, ask = upgraded(ITEM, ["(define mine (item 'tea))"], new)
    assert (found, ask(look), ask("(item-name mine)")) == (conflicts, seen, "tea")


def test_prolog_is_merged_a_predicate_at_a_time(upgraded):
    old = ":- dynamic likes/1, owes/1. likes(tea). owes(1). price(tea, 3). gone."
    new = ":- dynamic likes/1, owes/1. likes(tea). owes(2). price(tea, 4). fresh."
    turn = '(prolog-all "assertz(likes(jam)), retract(likes(tea)), assertz(owes(5)), assertz(mine(1))") 1'
    conflicts, ask = upgraded("", [turn], "", knowledge=(old, new))
    query = "findall(X, (likes(X) ; owes(X) ; price(_, X) ; mine(X)), L), fresh, \\\\+ current_predicate(gone/0)"
    assert conflicts == ["owes/1"]
    assert "jam 1 5 4 1" in ask(f'(prolog-all "{query}")')


def test_a_forked_environment_keeps_its_own_changes(upgraded):
    turns = ["(define inner (fork-environment)) (eval '(set-car! x 5) inner)"]
    _, ask = upgraded("(define x (list 1)) (define y 1)", turns, "(define x (list 2)) (define y 2)")
    assert ask("(list x (eval '(list x y) inner))") == "((2) ((5) 2))"


@pytest.mark.parametrize("changed", ["(+ 0 answer)", "(+ 1000 answer)"])
def test_a_pending_question_goes_on_and_sees_the_new_definitions(start, changed):
    source = "(define (rate) {}) (define (quote!) (let ((answer (ask 'desk 'query-ref 'n))) (* (rate) {})))"
    society, _ = start(source.format(1, "(+ 0 answer)"), reach=["desk"])
    society.send(order("(quote!)"))
    (question,) = society.run()
    society.close()
    society, shop = start(source.format(10, changed), reach=["desk"])
    assert shop.upgrade().upgraded == [("ann", None)]
    society.send(question.reply("inform", "4"))
    assert contents(society.run()) == ["40"]


def test_a_dry_run_reports_and_changes_nothing(start, store):
    society, _ = start()
    tell(society, "(set! version 9)")
    tell(society, "(add! 1)", "bob")
    before = store.records("conversation")
    society, shop = start(NEWER)
    report = shop.upgrade(dry_run=True)
    assert (
        str(report)
        == "2 conversations would be upgraded\n'version' changed on both sides, and stays in 1 conversation: 'ann'"
    )
    assert (store.records("conversation"), tell(society, "version", "bob")) == (before, 1)
    assert (shop.upgrade().conflicts, shop.upgrade().upgraded) == (report.conflicts, [])


def test_the_society_says_once_how_many_are_on_an_older_source(start, caplog):
    society, _ = start()
    society.ask_many([order("(add! 1)", name) for name in ("ann", "bob")])
    with caplog.at_level(logging.WARNING):
        start()
        society, shop = start(NEWER)
        tell(society, "(add! 1)")
        shop.upgrade()
        start(NEWER)
    assert caplog.messages == ["'shop' has 2 conversations on an older source; its upgrade() moves them"]


def test_the_turns_before_an_upgrade_stay_and_it_can_be_taken_back(start, store):
    tell(start()[0], "(add! 5)")
    society, shop = start(NEWER)
    handle = shop.environment("ann")
    shop.upgrade()
    assert [turn.performative for turn in shop.turns("ann")] == ["order", "upgrade"]
    assert handle.diff(shop.at("ann", 1)).changed == ["add!", "version"]
    shop.adopt("ann", shop.at("ann", 1))
    society, shop = start(NEWER)
    assert tell(society, "(list version total)") == [1, 5]
    shop.upgrade()
    for _ in range(40):
        tell(society, "(add! 1)")
    assert len(store.owners_of_bases()) == 1


def test_an_interrupted_upgrade_leaves_each_conversation_whole(start, refuse_commits, monkeypatch):
    names = [f"p{number}" for number in range(10)]
    start()[0].ask_many([order("(add! 1)", name) for name in names])
    society, shop = start(NEWER)
    with refuse_commits(society), pytest.raises(strobe.StoreError):
        shop.upgrade()
    assert [tell(society, "(list version (add! 1))", name) for name in names] == [[1, 2]] * 10
    assert len(shop.upgrade().upgraded) == 10
    assert [tell(start(NEWER)[0], "(list version (add! 1))", name) for name in names] == [[2, 12]] * 10


def test_a_damaged_conversation_is_reported_and_the_others_move(start, store):
    start()[0].ask_many([order("(add! 1)", name) for name in ("ann", "bob")])
    record = store.records("conversation")[0]
    (digest,) = store.owners_of_bases()
    base = strobe.store.records.Base(digest, store.base(digest))
    store.commit([strobe.store.records.Change(record.key, record.revision, record.data[:-1], 0, base)], 7)
    report = start(NEWER)[1].upgrade()
    assert report.upgraded == [("bob", None)]
    assert "damaged" in report.failed["ann", None]


def test_an_upgrade_does_not_put_off_expiry(start):
    clock = strobe.VirtualClock()
    tell(start(clock=clock, expire_after=100)[0], "(add! 1)")
    clock.advance(90)
    _, shop = start(NEWER, clock=clock, expire_after=100)
    shop.upgrade()
    clock.advance(20)
    assert shop.conversations() == []


def test_without_a_store_there_is_nothing_to_move():
    with strobe.Society() as society:
        shop = society.agent("shop", SHOP)
        tell(society, "(add! 1)")
        assert str(shop.upgrade()) == "0 conversations upgraded"


def test_a_partner_gets_the_grants_that_the_new_source_needs(start):
    tell(start("(define (f) 1)", grants=lambda partner: {"rate": 1})[0], "(set! rate 2)")
    grants = {"rate": 5, "tier": 3, "current-date": lambda: 4}
    report = start("(define (f) (list rate tier (current-date)))", grants=lambda partner: grants)[1].upgrade()
    assert (report.conflicts, tell(start(grants=lambda partner: grants)[0], "(f)")) == ({}, [2, 3, 4])
